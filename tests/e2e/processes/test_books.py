"""These tests bring in books with real processes: commands that are killed, and the daemon."""

import random

import pytest

from tests.support.book_exports import clipping, omnivore
from tests.support.book_trials import kill_when, tally, weread_trial
from tests.support.fake_weread import FakeWeRead
from tests.support.instance import wait_for


@pytest.mark.slow
def test_weread_loses_and_doubles_nothing_through_paging_throttling_an_expired_key_and_kills(kb):
    result = weread_trial(kb, books=130, kills=12)
    assert (result.lost, result.doubled, result.out_of_order, result.calls_when_unchanged) == (0, 0, 0, 1)
    assert result.kills > 6 and result.throttled > 2


@pytest.mark.slow
@pytest.mark.parametrize("source", ["kindle", "omnivore"])
def test_an_import_that_is_killed_carries_on(kb, web, tmp_path, source):
    wanted = {f"Page {n}": [(f"Sentence {k} of {n}.", f"Note {k}") for k in range(5)] for n in range(150)}
    if source == "kindle":
        export = "".join(
            clipping(text, k * 10, book=title) + clipping(note, k * 10, "Note", title)
            for title, marks in wanted.items()
            for k, (text, note) in enumerate(marks)
        ).encode()
    else:
        articles = ("".join(f"<p>{text} More.</p>" for text, _ in marks) for marks in wanted.values())
        quotes = ("\n\n".join(f"> {text} \n\n{note}" for text, note in marks) for marks in wanted.values())
        export = omnivore(
            *zip((f"http://gone.example/{n}" for n in range(150)), articles, quotes, strict=True)
        )
    (file := tmp_path / "export").write_bytes(export)
    chance = random.Random(1)
    for count in range(10, 100, 15):
        kill_when(kb, ["import", file], lambda n=count: len(list(kb.vault.glob("2*/*.md"))) >= n, chance)
    kb.run("import", file, as_process=True)
    result = tally(kb, wanted)
    assert (result.lost, result.doubled, result.out_of_order, web.paths) == (0, 0, 0, [])


def test_the_daemon_syncs_weread_once_it_is_switched_on(kb):
    with FakeWeRead() as weread:
        weread.connect(kb)
        weread.underline("三体", "给岁月以文明")
        kb.start_daemon()
        kb.run("config", "set", "sources.weread", "true")
        wait_for(lambda: "weread: on Books: 1, synced" in kb.run("status").stdout)
        assert kb.titles_found("岁月") == ["三体"]
