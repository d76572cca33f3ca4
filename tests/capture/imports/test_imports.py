"""The exports are written here, and every address that is fetched is on the test's own server."""

import io
import json
import zipfile
from datetime import UTC, datetime

import pytest

from kbtray.capture.imports.formats import read_export
from kbtray.core.errors import KbtrayError
from tests.support.site import article

URL = "https://example.com/a?x=1&y=2"
WHEN = datetime(2023, 11, 14, 22, 13, 20, tzinfo=UTC)
BOOKMARKS = """<!DOCTYPE NETSCAPE-Bookmark-file-1><TITLE>Bookmarks</TITLE><DL><p>
<DT><H3 PERSONAL_TOOLBAR_FOLDER="true">书签栏</H3><DL><p>
  <DT><H3>空</H3><DL><p></DL><p>
  <DT><H3>技术</H3><DD>about the folder<DL><p><DT><H3>搜索</H3><DL><p>
    <DT><A HREF="https://example.com/a?x=1&amp;y=2" ADD_DATE="1700000000" TAGS="甲,乙">标题</A><DD>批注
</DL><p></DL><p></DL><p></DL>"""
KARAKEEP = {
    "lists": [{"id": "1", "name": "技术"}, {"id": "2", "name": "搜索", "parentId": "1"}],
    "bookmarks": [
        {"createdAt": 1700000000, "title": "标题", "tags": ["甲", "乙"], "note": "批注", "lists": ["2"]}
        | {"content": {"type": "link", "url": URL}}
    ],
}
OMNIVORE = [{"url": URL, "title": "标题", "labels": ["甲", "乙"], "savedAt": "2023-11-14T22:13:20.000Z"}]
POCKET = f"title,url,time_added,tags,status\n标题,{URL},1700000000,甲|乙,unread"
FILED = {
    "bookmarks": BOOKMARKS,
    "karakeep": json.dumps(KARAKEEP),
    "instapaper": f'URL,Title,Selection,Folder,Timestamp,Tags\n{URL},标题,批注,技术/搜索,1700000000,"[""甲"",""乙""]"',
    "raindrop": f'id,title,note,url,folder,tags,created\n1,标题,批注,{URL},技术 / 搜索,"甲, 乙",2023-11-14T22:13:20Z',
}
UNFILED = {
    "pocket": POCKET,
    "pocket by a spreadsheet": f"My links\n\nTitle;URL;Time added;Tags\r\n标题;{URL};1,700,000,000;甲|乙\r\n;;;\r\n",
    "pocket html": f'<h1>Unread</h1><ul><li><a href="{URL}" time_added="1700000000" tags="甲,乙">标题</a></li></ul>',
    "omnivore": json.dumps(OMNIVORE),
}


def export(tmp_path, *rows):
    file = tmp_path / "export.csv"
    file.write_text("url,title,tags,note,created\n" + "\n".join(rows), "utf-8")
    return file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("name", [*FILED, *UNFILED])
def test_every_format_keeps_what_it_has(name, encoding):
    (entry,) = read_export((FILED | UNFILED)[name].encode(encoding), name)
    assert (entry.url, entry.title, entry.collected_at) == (URL, "标题", WHEN)
    filed = (("甲", "乙", "技术", "搜索"), "技术/搜索", "批注")
    assert (entry.tags, entry.folder, entry.remark) == (filed if name in FILED else (("甲", "乙"), "", ""))


def test_the_links_within_a_zipped_article_are_not_imported():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("part_000000.csv", POCKET)
        archive.writestr("metadata_0_to_20.json", json.dumps(OMNIVORE))
        archive.writestr("content/a.html", '<a href="https://example.com/cited">cited</a>')
    assert [entry.url for entry in read_export(data.getvalue(), "a.zip")] == [URL, URL]


def test_thousands_of_unclosed_items_are_all_read():
    items = "".join(f'<DT><A HREF="https://example.com/{n}">{n}</A><DD>note' for n in range(5000))
    assert len(read_export(f"<DL>{items}</DL>".encode(), "a.html")) == 5000


def test_dates_from_a_spreadsheet_are_not_guessed():
    def months(*days):
        rows = "".join(f"\n{URL},{day}" for day in days)
        return [entry.collected_at.month for entry in read_export(f"url,created{rows}".encode(), "a.csv")]

    assert months("01/02/2024", "25/03/2024", "2024/4/5") == [2, 3, 4]
    assert months("01/02/2024", "03/25/2024") == [1, 3]
    with pytest.raises(KbtrayError, match="01/02/2024"):
        months("01/02/2024")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"name,age\na,1", "No links"),
        (b'[{"url": ', "not a valid"),
        (b"PK\x03\x04x", "damaged"),
        (b"\0\xff", "No links"),
    ],
)
def test_what_is_no_export_is_refused(data, cause):
    with pytest.raises(KbtrayError, match=cause):
        read_export(data, "a")


def test_a_dry_run_lists_the_links_and_saves_nothing(kb, site, tmp_path):
    file = export(tmp_path, f"{site.base}/a,标题,甲", "javascript:void(0),小工具")
    (link,) = kb.json("import", file, "--dry-run")
    assert (link["url"], link["title"], link["tags"]) == (f"{site.base}/a", "标题", ["甲"])
    assert (kb.notes(), site.requests) == ([], [])


def test_an_import_keeps_every_link_and_fetches_those_that_it_may(kb, site, other_site, trust, tmp_path):
    trust(site)
    file = export(
        tmp_path,
        f"{site.serve('/a', article('网页的标题'))},我起的名字,甲,批注,2020-05-06T12:00:00Z",
        f"{site.base}/a?utm_source=x,,乙",
        f"{site.serve('/b', article('被截断的完整标题'))},被截断的…",
        f"{site.base}/dead,死链,丙",
        f"{site.base}/reset-password?token=a1b2c3d4e5f6,一次性",
        f"{other_site.serve('/a', article('内网'))},内网书签",
        "place:sort=8,最近",
    )
    assert "Added 5, already saved 0, skipped 1" in kb.run("import", file).stderr
    notes = {note.title: note for note in kb.notes()}
    assert {title: note.status for title, note in notes.items()} == {
        **dict.fromkeys(["我起的名字", "被截断的完整标题"], ""),
        **dict.fromkeys(["死链", "一次性", "内网书签"], "failed"),
    }
    named = notes["我起的名字"]
    assert (named.tags, named.get("remark"), named.path[:5]) == (["甲", "乙"], "批注", "2020/")
    assert kb.titles_found("死链") == ["死链"]

    kb.app.vault.trash(named.path)
    before = [note.text for note in kb.notes()]
    assert "Added 0, already saved 5" in kb.run("import", file).stderr
    assert [note.text for note in kb.notes()] == before
    assert sorted(site.paths) == ["/a", "/b", "/dead"]
    kb.run("retry", code=1)
    assert (other_site.requests, [path for path in site.paths if "reset" in path]) == ([], [])


def test_karakeeps_text_bookmarks_become_notes(kb, tmp_path):
    bookmarks = [
        {"createdAt": 1700000000, "title": None, "content": each} for each in ({"text": "随手记"}, None)
    ]
    (tmp_path / "a.json").write_text(json.dumps({"bookmarks": bookmarks}))
    assert "Added 1, already saved 0, skipped 1" in kb.run("import", tmp_path / "a.json").stderr
    assert [(note.kind, note.body) for note in kb.notes()] == [("text", "随手记")]


def test_an_import_does_not_wait_for_a_host_that_is_down(kb, site, trust, tmp_path):
    trust(site)
    done = kb.run("import", export(tmp_path, *(site.serve(f"/{n}", status=500) for n in range(30))))
    assert "Not fetched: 30" in done.stderr
    assert (len(kb.notes()), len(site.requests) < 10) == (30, True)
