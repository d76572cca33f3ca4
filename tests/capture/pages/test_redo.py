import os
import sys
import time

import pytest

from kbtray.capture.pages import redo, stored_pages
from kbtray.core.errors import KbtrayError
from tests.support import sample_files
from tests.support.site import article

FOOTER = "<footer><nav><a href='/terms'>服务条款与页脚</a></nav></footer></body>"


def test_the_whole_page_can_be_kept_after_the_site_is_gone(kb, app, site, capture, finish):
    site.serve("/a.png", sample_files.png(), "image/png")
    first = capture(site.serve("/a", article("标题", '图<img src="/a.png">').replace("</body>", FOOTER)))
    assert "页脚" not in first.body
    site.requests.clear()
    redo.extract_again(app, first.id, whole_page=True)
    whole = finish(first.id)
    assert "页脚" in whole.body
    assert "](../attachments/" in whole.body
    redo.extract_again(app, first.id)
    assert finish(first.id).body == first.body
    assert site.requests == []


def test_a_note_says_that_it_keeps_little_until_the_whole_page_is_kept(app, site, capture, finish):
    comment = (
        '<li class="comment"><b>读者</b><p>第{}条评论。这篇写得很好，我读了两遍，还转给了同事。</p></li>'
    )
    comments = f"<ol>{''.join(map(comment.format, range(60)))}</ol></body>"
    note = capture(site.serve("/a", article("标题").replace("</body>", comments)))
    assert (note.get("kept_little"), "第59条评论" in note.body) == ("true", False)
    redo.extract_again(app, note.id, whole_page=True)
    whole = finish(note.id)
    assert (whole.get("kept_little"), "第59条评论" in whole.body) == ("", True)
    restored = redo.restore_version(app, whole, app.vault.versions.of(whole)[0])
    assert restored.get("kept_little") == "true"


def test_keeping_the_whole_page_takes_a_note_out_of_review(app, site, capture, finish):
    note = capture(site.serve("/a", "<title>短页</title><p>只有一句话。</p>"))
    assert note.path.startswith("review/")
    redo.extract_again(app, note.id, whole_page=True)
    assert (finish(note.id).status, finish(note.id).path.startswith("review/")) == ("", False)


def test_fetching_again_updates_a_note_but_never_the_users_words(kb, app, site, capture, finish):
    note = capture(site.serve("/a", article("标题", "第一版")))
    site.serve("/a", article("标题", "第二版"))
    redo.fetch_again(app, note.id)
    note = finish(note.id)
    assert "第二版" in note.body

    kb.write(note.path, edited := f"{note.text}\n我的批注\n")
    site.serve("/a.png", sample_files.png(), "image/png")
    site.serve("/a", article("标题", '第三版<img src="/a.png">'))
    redo.fetch_again(app, note.id)
    assert finish(note.id).text == edited
    (sibling,) = [each for each in kb.notes() if not each.id]
    assert "第三版" in sibling.body
    assert "](../attachments/" in sibling.body


@pytest.mark.parametrize(
    "answer",
    [
        {"body": "gone", "status": 404},
        {"body": "<title>404 Not Found</title>"},
        {"body": "<p>空"},
        {"status": 302, "headers": {"Location": "/"}},
        {"body": '{"error": "gone"}', "content_type": "application/json"},
    ],
)
def test_a_page_that_has_gone_spoils_neither_note_nor_stored_page(app, site, capture, finish, answer):
    note = capture(site.serve("/a", page := article("标题")))
    site.serve("/", article("首页"))
    site.serve("/a", **answer)
    redo.fetch_again(app, note.id)
    assert finish(note.id).text == note.text
    assert len(app.ledger.problems()) == 1
    assert stored_pages.load_page(app, note.id).body == page.encode()


def test_a_page_that_cannot_be_extracted_is_stored(app, site, capture):
    note = capture(site.serve("/a", "<div>" * 50_000 + "深处"))
    assert (note.status, "deep" in note.get("error")) == ("failed", True)
    assert stored_pages.has_page(app, note.id)


def test_stored_pages_are_private_compressed_and_expire(kb, app, site, capture):
    note = capture(site.serve("/a", page := article("标题")))
    (file,) = (kb.folders.data / "pages").iterdir()
    assert file.stat().st_size < len(page.encode())
    assert sys.platform == "win32" or file.stat().st_mode & 0o077 == 0

    os.utime(file, (time.time() - 8 * 86_400,) * 2)
    assert stored_pages.has_page(app, note.id)
    kb.set(capture__keep_pages_days=7)
    with pytest.raises(KbtrayError, match="no longer stored"):
        redo.extract_again(app, note.id)
    stored_pages.prune_if_due(app)
    assert not file.exists()

    kb.set(capture__keep_pages_days=0)
    assert not stored_pages.has_page(app, capture(site.serve("/b", article("另一篇"))).id)
