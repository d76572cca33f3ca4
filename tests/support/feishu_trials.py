"""The long runs. The tests make them small, and benchmarks/feishu_inbox.py makes them in full."""

import random
import time
from collections import Counter

from kbtray.feishu.inbox.message import note_id_of
from kbtray.feishu.inbox.writer import UNFINISHED
from tests.support.fake_feishu import mixed
from tests.support.fake_feishu.chats import UPGRADE
from tests.support.fake_feishu.samples import forward_cards
from tests.support.feishu_inbox import point_at, saved_ids, wait_until, wanted_ids

DAY = 86400


def storm(kb, fake, count, kills, seed):
    """Mixed messages pour in on a daemon that meets every quick fault, and is killed again and again."""
    chat, dice = fake.group(), random.Random(seed)
    point_at(kb, fake, chat)
    kb.set(sources__feishu=True)
    fake.events.split, fake.events.shuffle_parts = 2, True
    fake.events.client_config["ReconnectInterval"] = 1
    fake.faults.random(seed, rate=0.08)
    kill_after = set(dice.sample(range(10, count), kills))
    daemon = kb.start_daemon()
    wait_until(lambda: fake.events.connections)
    for number, _ in enumerate(mixed(chat, count, seed)):
        time.sleep(dice.choice([0, 0, 0.01, 0.06]))
        if number % 100 == 20:
            forward_cards(chat, f"bundle {number}", breaks_full_form=True)
        if number in kill_after:
            _await_writing(kb, chat)
            time.sleep(dice.uniform(0, 0.02))
            daemon.kill()
            daemon.wait()
            daemon = kb.start_daemon()
    kb.run("feishu", "poll")
    fake.faults.clear()
    kb.run("feishu", "poll")
    saved, wanted = Counter(saved_ids(kb)), wanted_ids(chat)
    return {
        "wanted": len(wanted),
        "lost": [each for each in wanted if not saved[each]],
        "doubled": [each for each, copies in saved.items() if copies > 1],
        "unwanted": sorted(saved.keys() - set(wanted)),
        "unfinished": [note.path for note in kb.notes() if UNFINISHED in note.body or UPGRADE in note.body],
        "faults": dict(Counter(fake.faults.injected)),
    }


def _await_writing(kb, chat):
    """So that the kill falls on a daemon at work."""
    before = sum(1 for _ in kb.vault.rglob("*.md"))
    chat.text("one more")
    deadline = time.monotonic() + 5
    while sum(1 for _ in kb.vault.rglob("*.md")) == before and time.monotonic() < deadline:
        time.sleep(0.005)


def month(inbox, chat, *, days, with_socket, a_day=20, seed=1):
    """Steps the real poller through simulated days. Returns how many seconds each message took to arrive."""
    fake, dice, clock = inbox.fake, random.Random(seed), inbox.fake.clock
    inbox.kb.set(feishu__long_connection=with_socket)
    poller, start = inbox.poller(), clock()
    poller.step()
    if with_socket:
        wait_until(lambda: poller.step() and "Connected" in poller.state().detail)
    times = sorted(
        start + day * DAY + dice.uniform(8, 23) * 3600 for day in range(days) for _ in range(a_day)
    )
    posts, waiting, delays = mixed(chat, len(times), seed), [], []
    while (now := clock()) < start + days * DAY:
        if times and now >= times[0]:
            times.pop(0)
            known = len(chat.messages)
            next(posts)
            wanted = set(wanted_ids(chat))
            waiting += [message for message in chat.messages[known:] if message.id in wanted]
            wait_until(lambda: not with_socket or all(event.acked for event in fake.events.published[-3:]))
        wait = poller.step()
        inbox.work()
        arrived = [message for message in waiting if inbox.app.vault.knows(note_id_of(message.id))]
        delays += [clock() - message.create_ms / 1000 for message in arrived]
        waiting = [message for message in waiting if message not in arrived]
        clock.advance(max(0.01, min([wait, *(when - clock() for when in times[:1])])))
    return delays
