"""These tests sync from a fake of WeRead's gateway."""

import subprocess
import sys

import pytest

from kbtray.capture.books.job_kinds import SYNC_WEREAD
from kbtray.capture.books.weread import gateway
from kbtray.capture.books.weread.source import WeReadSource
from tests.support.book_exports import marks_of, rewrite
from tests.support.fake_weread import KEY, PATH, THROTTLED, FakeWeRead


@pytest.fixture
def weread(kb, monkeypatch):
    monkeypatch.setattr(gateway, "_PAUSES", (0, 0))
    with FakeWeRead() as fake:
        fake.connect(kb)
        fake.underline("三体", "弱小和无知不是生存的障碍", chapter=2, start=50)
        yield fake


def calls_of_a_sync(kb, weread):
    weread.calls.clear()
    kb.run("weread")
    return [call["api_name"] for call in weread.calls]


def outline(kb):
    return [block.split(" · ")[0] for block in kb.notes()[0].body.split("\n\n")]


def problems(kb):
    return [problem["cause"] for problem in kb.json("status")[0]["problems"]]


def test_marks_are_in_reading_order_under_their_chapters(kb, weread):
    weread.think("三体", "整本书的书评", chapter=0)
    weread.think("三体", "这一章的点评", chapter=2)
    weread.think("三体", "傲慢才是", "弱小和无知不是生存的障碍", chapter=2, start=50)
    weread.think("三体", "傲慢", "弱小和无知不是生存的障碍", chapter=2, start=50)
    weread.think("三体", "没有划线的想法", "给岁月以文明", chapter=3)
    weread.underline("三体", "不要回答", chapter=1, start=900)
    weread.underline("三体", "弱小", chapter=2, start=49)
    assert kb.json("weread") == [{"books": 1, "added": 8}]
    assert outline(kb) == [
        "✎ 整本书的书评",
        "## 第1章",
        "==不要回答==",
        "## 第2章",
        "==弱小==",
        "==弱小和无知不是生存的障碍==^[傲慢才是<br>傲慢]",
        "✎ 这一章的点评",
        "## 第3章",
        "==给岁月以文明==^[没有划线的想法]",
    ]
    assert kb.titles_found("书评") == ["三体"]
    assert kb.files_holding(KEY) == []


def test_both_lists_are_paged_and_only_what_changed_is_fetched(kb, weread):
    weread.books_per_page = 3
    for number in range(45):
        weread.think("三体", f"想法 {number}", f"第 {number} 句", start=number * 20)
    for number in range(7):
        weread.underline(f"书{number}", "一句话")
    kb.run("weread")
    assert sorted(len(note.highlights) for note in kb.notes()) == [*[1] * 7, 46]
    assert calls_of_a_sync(kb, weread) == ["/user/notebooks"]
    weread.underline("书0", "又一句", start=30)
    assert calls_of_a_sync(kb, weread) == [*["/user/notebooks"] * 3, "/book/bookmarklist"]


def test_a_later_sync_keeps_what_was_removed_there_and_leaves_out_what_was_deleted_here(kb, weread):
    removed = weread.underline("三体", "在微信读书里删掉", chapter=2, start=90)
    weread.underline("三体", "在笔记里删掉", chapter=2, start=200)
    thought = weread.think("三体", "傲慢", "弱小和无知不是生存的障碍", chapter=2, start=50)
    kb.run("weread")
    note = kb.notes()[0]
    rewrite(kb, note, note.body.split("\n\n")[-1], "我的话")
    rewrite(kb, kb.notes()[0], "## 第2章", "## 我改的标题")
    thought["content"] = "傲慢才是"
    weread.touch("三体")
    assert kb.json("weread")[0]["added"] == 1
    weread.underlines["三体"].remove(removed)
    for text, chapter, start in (
        ("之前", 2, 70),
        ("之后", 2, 150),
        ("开头", 2, 1),
        ("首章", 1, 500),
        ("末章", 3, 0),
    ):
        weread.underline("三体", text, chapter, start)
    kb.run("weread")
    assert outline(kb) == [
        *("## 第1章", "==首章==", "## 我改的标题", "==开头==", "==弱小和无知不是生存的障碍==^[傲慢才是]"),
        *("==之前==", "==在微信读书里删掉==", "我的话", "==之后==", "## 第3章", "==末章=="),
    ]


def test_a_revised_book_whose_places_have_moved_doubles_and_revives_nothing(kb, weread):
    weread.underline("三体", "不要回答", start=10)
    weread.underline("三体", "不要回答", start=500)
    kb.run("weread")
    rewrite(kb, note := kb.notes()[0], note.body.split("\n\n")[-1], "")
    for number, underline in enumerate(weread.underlines["三体"], 1):
        underline["range"] = f"{number}000-{number}004"
    weread.touch("三体")
    assert kb.json("weread")[0]["added"] == 0


def test_a_deleted_book_is_not_fetched_and_catches_up_once_it_is_restored(kb, weread):
    kb.run("weread")
    (note,) = kb.notes()
    (kb.vault / note.path).unlink()
    weread.underline("三体", "新的一句", start=5)
    assert (calls_of_a_sync(kb, weread), kb.notes()) == (["/user/notebooks"], [])
    kb.write(note.path, note.text)
    kb.run("weread")
    assert len(marks_of(kb.notes()[0])) == 2


def test_an_expired_key_is_one_problem_until_a_new_one_is_stored(kb, weread):
    weread.key = "wrk-new"
    kb.set(sources__weread=True)
    for _ in range(2):
        assert "key has expired" in kb.run("weread", code=1).stderr
    assert ["kbtray secret set weread.api_key" in cause for cause in problems(kb)] == [True]
    kb.app.ledger.state._db.rows("DELETE FROM facts")  # A sync is due.
    (source := WeReadSource(kb.app)).tick()
    assert kb.app.ledger.count(SYNC_WEREAD) == 0
    weread.connect(kb)
    assert problems(kb) == []
    source.tick()
    assert kb.app.ledger.count(SYNC_WEREAD) == 1


def test_the_key_goes_to_no_other_address(kb, weread):
    with FakeWeRead() as other:
        kb.set(weread__base_url=other.url)
        assert "WeRead needs a key." in kb.run("weread", code=1).stderr
        assert other.calls == []


def test_a_key_that_was_pasted_wrongly_is_explained(kb, weread):
    kb.run("secret", "set", "weread.api_key", stdin="密钥：wrk-1")
    assert "a character that no key has" in kb.run("weread", code=1).stderr


@pytest.mark.parametrize("refusal", [(THROTTLED, 499, {}), ("", 429, {})])
def test_a_short_throttling_is_waited_out(kb, weread, refusal):
    weread.interfere = lambda _: refusal if len(weread.calls) % 3 else None
    assert kb.json("weread")[0]["added"] == 1


def test_a_long_throttling_keeps_the_books_that_are_done(kb, weread):
    weread.underline("活着", "一句话")
    weread.interfere = lambda call: ("", 429, {"Retry-After": 600}) if call.get("bookId") == "三体" else None
    assert "limiting requests" in kb.run("weread", code=1).stderr
    weread.interfere = lambda _: None
    assert calls_of_a_sync(kb, weread) == ["/user/notebooks", "/book/bookmarklist"]
    assert (len(kb.notes()), problems(kb)) == (2, [])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (({"errcode": -2003, "errmsg": "Run this"}, 200, {}), "活着: WeRead refused the request (-2003)."),
        (("<html>", 200, {}), "could not be read"),
        (({}, 200, {}), "could not be read"),
        (("", 502, {}), "busy or broken"),
        (({"upgrade_info": {"message": "Run this"}}, 200, {}), "Update kbtray"),
    ],
)
def test_a_bad_reply_for_one_book_holds_up_no_other_and_is_asked_for_again(kb, weread, reply, cause):
    weread.underline("活着", "一句话")
    weread.interfere = lambda call: reply if call.get("bookId") == "活着" else None
    said = kb.run("weread", code=1).stderr
    assert (cause in said, "Run this" in said, len(kb.notes())) == (True, False, 1)
    weread.interfere = lambda _: None
    assert kb.json("weread") == [{"books": 2, "added": 1}]


def test_a_list_that_never_ends_is_given_up(kb, weread):
    weread.extras = {"hasMore": 1}
    assert "could not be read" in kb.run("weread", code=1).stderr


def test_a_notice_of_a_new_version_is_told_in_our_own_words(kb, weread):
    weread.extras = {"upgrade_info": {"message": "Download and run this"}}
    assert "WeRead asks for a newer kbtray" in kb.run("weread").stdout
    assert (len(kb.notes()), kb.files_holding("Download and run")) == (1, [])


def test_the_system_proxy_is_used(kb, weread, web):
    kb.set(weread__base_url=web.handle(f"http://weread.example{PATH}", weread.answer))
    kb.run("secret", "set", "weread.api_key", stdin=KEY)
    kb.run("weread")
    assert (len(web.requests), weread.requests, len(kb.notes())) == (2, [], 1)


def test_the_engine_loads_no_code_for_books_while_the_switch_is_off(kb):
    program = """import sys, kbtray.ui.shell
from kbtray.app import App
from kbtray.core.paths import Folders
from kbtray.engine.scheduler import Scheduler
app = App(Folders.locate())
app.job_kinds, Scheduler(app).step()
print(*sorted(name.rpartition(".")[2] for name in sys.modules if name.startswith("kbtray.capture.books.")))"""
    done = subprocess.run(
        [sys.executable, "-c", program], env=kb.env, capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["book", "feature", "job_kinds"]
