"""These trials kill real processes while they bring in books, and count what is lost or doubled."""

import random
import subprocess
import time
from collections import Counter
from dataclasses import dataclass

from tests.support.book_exports import marks_of
from tests.support.fake_weread import THROTTLED, FakeWeRead
from tests.support.instance import wait_for


@dataclass
class Tally:
    marks: int
    lost: int
    doubled: int
    out_of_order: int  # books
    kills: int = 0
    throttled: int = 0
    calls_when_unchanged: int = 0


def tally(kb, wanted):
    """`wanted` has each book's (text, comment) pairs in reading order, by its title."""
    found = [(note.title, marks_of(note)) for note in kb.notes()]
    have = Counter((title, mark) for title, marks in found for mark in marks)
    want = Counter((title, mark) for title, marks in wanted.items() for mark in marks)
    disordered = sum(marks != wanted[title] for title, marks in found)
    return Tally(want.total(), (want - have).total(), (have - want).total(), disordered)


def kill_when(kb, arguments, condition, chance):
    """Kill a command soon after the condition holds. Return whether it was still running."""
    process = kb.start(*arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wait_for(lambda: process.poll() is not None or condition(), seconds=120, interval=0.002)
    time.sleep(chance.uniform(0, 0.02))
    was_running = process.poll() is None
    process.kill()
    process.wait()
    return was_running


def weread_trial(kb, books, kills, seed=1):
    """Sync in two rounds, between which every book gains marks and the key expires. Every 90th call is throttled."""
    chance, marks, killed, throttled = random.Random(seed), {}, 0, []

    def throttle(call):
        if len(weread.calls) % 90 == 0:
            throttled.append(call)
            return THROTTLED, 499, {}
        return None

    with FakeWeRead() as weread:
        weread.interfere = throttle
        for turn in range(2):
            for number in range(books):
                book = marks.setdefault(title := f"第{number}本", {})
                for start in chance.sample(range(turn * 50, 9000, 100), 45 if number % 25 == 0 else 4):
                    chapter, text = chance.randint(1, 5), f"{title}在{start}处的一句话。"
                    book[chapter, start] = text, (thought := f"想法{start}" * (chance.random() < 0.6))
                    weread.underline(title, text, chapter, start)
                    if thought:
                        weread.think(title, thought, text, chapter, start)
            if turn:
                weread.key = "wrk-renewed"
                assert "key has expired" in kb.run("weread", code=1, as_process=True).stderr
            weread.connect(kb)
            for _ in range(kills // 2):
                goal = len(weread.calls) + chance.randint(1, 6 * books // kills)
                killed += kill_when(kb, ["weread"], lambda goal=goal: len(weread.calls) >= goal, chance)
            kb.run("weread", as_process=True)
        result = tally(kb, {title: [book[place] for place in sorted(book)] for title, book in marks.items()})
        weread.interfere, before = lambda _: None, len(weread.calls)
        kb.run("weread", as_process=True)
        result.kills, result.throttled = killed, len(throttled)
        result.calls_when_unchanged = len(weread.calls) - before
    return result
