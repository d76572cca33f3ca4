"""The door that every message passes, from history or from an event. Past it, the message is on disk."""

from collections.abc import Iterable
from datetime import datetime

import msgspec

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.feishu.inbox import kinds
from kbtray.feishu.inbox.message import Message
from kbtray.feishu.inbox.writer import UNFINISHED
from kbtray.jobs.ledger import Job
from kbtray.vault.note import Note
from kbtray.vault.store import Vault

NAMES = "feishu.names"


class Arrival(msgspec.Struct, frozen=True, omit_defaults=True):
    """The payload of the job that writes the note."""

    message: Message
    is_backlog: bool = False  # from a chat's first reading, rather than sent since
    is_event: bool = False

    @classmethod
    def of(cls, job: Job) -> "Arrival":
        return msgspec.convert(job.payload, cls)

    @property
    def needs_a_call(self) -> bool:
        # An event has only the flattened form of a card, without the addresses of its buttons.
        return self.message.kind == "merge_forward" or (self.is_event and self.message.kind == "interactive")


def accept(
    context: Context, messages: Iterable[Message], *, is_backlog: bool = False, is_event: bool = False
) -> list[Message]:
    """Queues those that are new or edited, and returns them."""
    since = start_ms(context.settings.feishu.since)
    wanted = [each for each in messages if each.is_wanted and not 0 < each.created_ms < since]
    _learn_names(context, wanted)
    jobs = context.ledger.about([message.note_id for message in wanted])
    queued = {job.key: Arrival.of(job).message.edited_ms for job in jobs if job.kind in kinds.SAVING}
    arrivals = [
        Arrival(message, is_backlog, is_event)
        for message in wanted
        if message.edited_ms > queued.get(message.note_id, -1)
        and _is_news(context.vault, message, is_backlog)
    ]
    if arrivals:
        context.ledger.add(*map(_job, arrivals))
    return [arrival.message for arrival in arrivals]


def start_ms(since: str) -> int:
    return int(max(datetime.fromisoformat(since), datetime(2000, 1, 1)).timestamp() * 1000) if since else 0


def is_outdated(note: Note, message: Message) -> bool:
    if not message.edited_ms or note.front.is_broken:
        return False
    try:
        return datetime.fromisoformat(note.get("modified_at")).timestamp() * 1000 < message.edited_ms - 0.5
    except ValueError:
        return True


def _is_news(vault: Vault, message: Message, is_backlog: bool) -> bool:
    try:
        if not vault.knows(message.note_id):
            return True
        if not ((message.edited_ms or is_backlog) and (entry := vault.catalogue.entry(message.note_id))):
            return False
        # The ledger may have been lost with downloads in it.
        note = vault.read(entry.path)
        return is_outdated(note, message) or (is_backlog and UNFINISHED in note.body)
    except KbtrayError:
        return True  # the vault is away. The job waits for it, and looks again.


def _job(arrival: Arrival) -> Job:
    kind = kinds.BUNDLE if arrival.needs_a_call else kinds.BACKLOG if arrival.is_backlog else kinds.MESSAGE
    return Job(kind, arrival.message.note_id, msgspec.to_builtins(arrival))


def _learn_names(context: Context, messages: Iterable[Message]) -> None:
    """History names the sender, and an event does not."""
    if names := {message.sender_id: message.sender_name for message in messages if message.sender_name}:
        known = context.ledger.recall(NAMES, {})
        if known | names != known:
            context.ledger.remember(NAMES, known | names)
