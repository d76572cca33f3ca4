"""An instance that is pointed at the fake Feishu, and shares its clock."""

import json
import time
from functools import partial

from kbtray.feishu.api.client import client_of
from kbtray.feishu.inbox import job_kinds
from kbtray.feishu.inbox.arrivals import accept
from kbtray.feishu.inbox.history import Depth
from kbtray.feishu.inbox.message import from_event, note_id_of
from kbtray.feishu.inbox.poller import Poller
from kbtray.feishu.inbox.rounds import poll_chats
from kbtray.jobs.shared_kinds import DESCRIBE_IMAGES, VOICE
from tests.support import fake_feishu

OTHER_QUIRKS = {
    "token_error_status": 200,
    "inclusive_times": False,
    "topic_replies_listed": True,
    "empty_pages": True,
    "empty_items": "null",
    "forwarded_downloads": False,
    "repeat_reaction_refused": True,
    "retry_offline_events": True,
}
INBOX_JOBS = (*job_kinds.FOR_MESSAGES, DESCRIBE_IMAGES, VOICE)
wait_until = partial(fake_feishu.wait_until, timeout=120)  # only a failure waits this long


def point_at(kb, fake, *chats):
    kb.env["KBTRAY_FEISHU_APP_SECRET"] = fake.app_secret
    kb.set(
        feishu__base_url=fake.base_url, feishu__app_id=fake.app_id, feishu__chats=[chat.id for chat in chats]
    )


def saved_ids(kb):
    """The message id of every message note, read from the files."""
    return sorted(note.get("message_id") for note in kb.notes() if note.kind == "feishu_message")


def wanted_ids(*chats):
    messages = [message for chat in chats for message in chat.messages]
    return sorted(
        each.id for each in messages if each.sender.sender_type != "app" and each.msg_type != "system"
    )


def replies_to(message):
    """The text of each reply that the bot has sent to a message."""
    chat = message.chat
    replies = [
        each for each in list(chat.messages) if each.parent_id == message.id and each.sender == chat.fake.bot
    ]
    posts = [json.loads(each.content)["content"] for each in replies]
    return ["\n".join("".join(element["text"] for element in line) for line in post) for post in posts]


class Inbox:
    def __init__(self, kb, fake, chat):
        point_at(kb, fake, chat)
        self.kb, self.app, self.fake = kb, kb.app, fake
        self.client = client_of(kb.app)
        self.client.clock.now, self.client.clock.sleep = fake.clock, getattr(fake.clock, "sleep", time.sleep)
        self._pollers = []

    def poll(self, depth=Depth.ON_REQUEST, jobs=INBOX_JOBS):
        outcome = poll_chats(self.app, depth)
        self.work(jobs)
        return outcome

    def hear(self, message, jobs=INBOX_JOBS):
        """Take a message's event as the long connection does, and return its note."""
        accept(self.app, [from_event(message.as_event())], is_event=True)
        self.work(jobs)
        return self.note(message)

    def work_ahead(self, kinds=INBOX_JOBS):
        """Give each waiting job the try that the ledger would give it later."""
        for job in self.app.ledger.unfinished(*kinds):
            if job.state == "queued":
                self.app.ledger.settle(job, self.app.attempt(job))
        self.work(kinds)

    def work(self, kinds=INBOX_JOBS):
        """Run the jobs that are due, in this thread."""
        ledger = self.app.ledger
        while job := next(filter(None, map(ledger.claim, kinds)), None):
            ledger.settle(job, self.app.attempt(job))

    def poller(self):
        """One that the test steps by hand."""
        self._pollers.append(Poller(self.app))
        return self._pollers[-1]

    def note(self, message):
        return self.app.vault.find(note_id_of(message.id))

    def saved(self, message):
        assert self.poll().problems == []
        return self.note(message)

    def close(self):
        for poller in self._pollers:
            poller.stop()
