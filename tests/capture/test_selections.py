import pytest

from kbtray.capture.captures import Capture
from kbtray.capture.clips import save_clip
from kbtray.capture.discarding import undo_captures
from kbtray.capture.intake import save_link
from kbtray.capture.pages import redo
from kbtray.text.highlights import Highlight
from tests.support.site import article

PASSAGE = '一句<b>要点</b>，见<a href="/b">此处</a>'
PAGE = article("整篇文章", f"开头。{PASSAGE}。")


@pytest.fixture
def select(app):
    def select(url, text="一句要点，见此处", html=f"<p>{PASSAGE}</p>", **common):
        parts = {"text": text, "html": html, "source_url": url, "image_png": b"", "files": ()}
        (accepted,) = save_clip(app, Capture("tray", **common), **parts)
        return accepted

    return select


def test_a_selection_is_a_highlight_in_its_pages_note_and_outlasts_a_new_fetch(
    kb, app, site, capture, finish, select
):
    note = capture(url := site.serve("/a", PAGE))
    accepted = select(f"{url}?utm_source=x#part", tags=("限流",), remark="为什么？")
    assert (accepted.id, accepted.is_new, accepted.is_highlight) == (note.id, False, True)
    assert accepted.note.tags == ["限流"] and accepted.note.bare_body == note.body
    select(url, html="", remark="再想想")
    site.serve("/a", article("整篇文章", "新的开头。", f"{PASSAGE}。a==b 和 c==d，<mark>作者的重点</mark>"))
    redo.fetch_again(app, note.id)
    assert "新的开头" in finish(note.id).body
    assert [each.highlights for each in kb.notes()] == [[Highlight("一句要点，见此处", "为什么？\n再想想")]]


def test_a_selection_that_the_note_lacks_is_quoted_and_a_private_one_makes_it_private(site, capture, select):
    capture(url := site.serve("/a", PAGE))
    note = select(url, "评论区的话", '<p><a href="/c">评论区</a>的话</p>', is_private=True).note
    assert note.highlights == [Highlight("评论区的话", "", True)] and note.is_private and note.is_untouched
    assert note.body.endswith(f"> [评论区]({site.base}/c)的话")


def test_a_selection_waits_in_a_pending_note_for_its_page(kb, app, site, finish, select):
    pending = save_link(app, Capture("cli", url := site.serve("/a", PAGE)))
    assert select(url, remark="先记下").note.highlights[0].is_quotation
    note = finish(pending.id)
    assert note.highlights == [Highlight("一句要点，见此处", "先记下")] and "## " not in note.body
    assert (note.title, note.is_untouched, len(kb.notes())) == ("整篇文章", True, 1)


def test_another_clippers_note_takes_the_highlight_and_no_undo_trashes_it(kb, app, select):
    app.vault.layout.check()
    kb.write("Clippings/a.md", text := "---\nsource: https://example.com/a\n---\n开头。一句要点，见此处。\n")
    accepted = select("https://example.com/a", "一句要点[12]，见此处", "")
    undo_captures(app, [accepted.id])
    assert accepted.note_now(app.vault).text == text.replace("一句要点，见此处", "==一句要点，见此处==")


def test_a_selection_that_no_note_can_take_gets_its_own(kb, site, capture, select):
    capture(failed := site.serve("/gone", "gone", status=404))
    assert select(failed).is_new
    note = capture(url := site.serve("/a", PAGE))
    assert select(url, "别处的图", '<p>别处的图<img src="/a.png"></p>').is_new
    kb.write(note.path, note.text.replace("tags: []", "tags: ["))
    assert select(url, "开头", "", tags=("标签",)).note.tags == ["标签"]
    assert not any(each.highlights for each in kb.notes())
