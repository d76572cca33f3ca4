"""`kbtray mcp` as a child process, with the SDK's own client."""

import json
import os
import sys
from datetime import datetime
from pathlib import Path

import anyio.from_thread
import pytest
from mcp import Client, StdioServerParameters

from kbtray.core.errors import KbtrayError
from kbtray.core.paths import own_command
from kbtray.mcp.tools import Tools
from kbtray.recall.digests.writing import Digest
from kbtray.vault.note import Edit
from tests.support.instance import wait_for
from tests.support.sample_articles import ARTICLES, capture, write_own
from tests.support.site import article


class Assistant:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def call(self, name, **arguments):
        result = self._portal.call(self._client.call_tool, name, arguments)
        assert not result.is_error, result.content
        return json.loads(result.content[0].text)

    def refusal(self, name, **arguments):
        result = self._portal.call(self._client.call_tool, name, arguments)
        assert result.is_error
        return result.content[0].text

    def titles(self, name, **arguments):
        return [note["title"] for note in self.call(name, **arguments)["notes"]]


@pytest.fixture
def assistant(kb, notes):
    program, *arguments = own_command("mcp")
    client = Client(StdioServerParameters(command=program, args=arguments, env=kb.env))
    with (
        anyio.from_thread.start_blocking_portal() as portal,
        portal.wrap_async_context_manager(client) as connected,
    ):
        yield Assistant(portal, connected)


def test_search_read_related_and_recent(app, assistant):
    tools = assistant.tools()
    assert list(tools) == ["search", "read", "related", "recent", "save"]
    assert [tool.annotations.read_only_hint for tool in tools.values()] == [True] * 4 + [False]
    (hit,) = assistant.call("search", query="倒排索引", limit=1)["notes"]
    assert assistant.call("read", path=hit["path"])["text"] == ARTICLES["混合检索入门"]
    assert assistant.titles("related", path=hit["path"]) == ["混合检索的重排序"]
    long = capture(app, "很长的笔记", "长" * 25_000 + "完", at="2099-01-01T00:00+00:00")
    assert assistant.titles("recent", limit=1) == ["很长的笔记"]
    rest = assistant.call(
        "read", path=long.path, offset=assistant.call("read", path=long.path)["next_offset"]
    )
    assert rest["text"].endswith("完") and rest["next_offset"] is None
    assert "limit" in assistant.refusal("recent", limit=0)
    assert "1000" in assistant.refusal("search", query="长" * 1001)


def test_it_reads_only_notes_inside_the_vault(kb, assistant, tmp_path):
    kb.set(mcp__send_own_files=True, mcp__send_private=True, search__excluded_folders=["diary"])
    (outside := tmp_path / "outside.md").write_text("外面的秘密")
    (kb.vault / "link.md").symlink_to(outside)
    for path in ("diary/a.md", ".hidden/a.md", "a.txt", "mine.md"):
        kb.write(path, "外面的秘密" if path != "mine.md" else "mine")
    for path in (
        str(outside),
        "../../outside.md",
        "link.md",
        "diary/a.md",
        ".hidden/a.md",
        "a.txt",
        "",
        "a\0.md",
    ):
        assert "no such note" in assistant.refusal("read", path=path)
    assert assistant.titles("search", query="外面的秘密") == []
    assert assistant.call("read", path="mine.md")["text"] == "mine"


def test_private_notes_and_own_files_need_the_users_leave(kb, app, notes, assistant):
    secrets = [capture(app, f"机密{n}", ARTICLES["混合检索入门"] + str(n), private=True) for n in range(3)]
    write_own(kb, "日记.md", ARTICLES["混合检索入门"])
    assert assistant.titles("search", query="倒排索引", limit=1) == ["混合检索入门"]
    assert assistant.titles("related", path=notes["混合检索入门"].path) == ["混合检索的重排序"]
    assert set(assistant.titles("recent")) == set(notes)
    assert assistant.refusal("read", path=secrets[0].path) == assistant.refusal("read", path="absent.md")
    assert "机密" not in str(assistant.call("save", url=secrets[0].source))
    kb.set(mcp__send_private=True)
    assert assistant.call("read", path=secrets[0].path)["title"] == "机密0"
    assert "no such note" in assistant.refusal("read", path="日记.md")


def test_saved_text_is_found_and_loads_no_picture(kb, site, assistant):
    text = f"鸭嘴兽会下蛋。!![a]({site.base}/a.png) <IMG\nsrc='{site.base}/b.png'>"
    saved = assistant.call("save", text=text, title="鸭嘴兽", tags=["动物"])
    note = kb.app.vault.find(saved["id"])
    assert (
        (note.get("via"), note.tags) == ("mcp", ["动物"])
        and "![" not in note.body
        and "<IMG" not in note.body
    )
    assert assistant.titles("search", query="鸭嘴兽会下蛋")[0] == "鸭嘴兽"
    assert "either" in assistant.refusal("save")
    kb.set(mcp__save=False)
    assert "mcp.save" in assistant.refusal("save", text="more")


def test_a_link_from_an_assistant_is_untrusted(kb, site, assistant):
    url = site.serve("/a", article("内网文章"))
    assert "private address" in assistant.refusal("save", url=url)
    assert "not a valid" in assistant.refusal("save", url=(kb.vault / "a.md").as_uri())
    kb.set(capture__trusted_hosts=["127.0.0.1"])
    assert "one-time" in assistant.refusal(
        "save", url=f"{site.base}/reset-password?token=Zk3v9QpL2mXw8RtY5nBc7HdA"
    )
    assert not site.paths and not kb.files_holding("Zk3v9QpL2mXw8RtY5nBc7HdA")
    assert kb.app.vault.find(assistant.call("save", url=url)["id"]).title == "内网文章"
    elsewhere = site.redirect("/b", f"http://localhost:{site.server_port}/c")
    assert "private address" in kb.app.vault.find(assistant.call("save", url=elsewhere)["id"]).get("error")
    assert "/c" not in site.paths


def test_a_digest_gives_away_no_note_that_is_withheld(kb, app, notes):
    review = Digest(app, app.indexer.searcher, "weekly", "", datetime.now().astimezone()).write().note
    app.vault.edit(notes["混合检索入门"].path, lambda _: Edit({"private": True}))
    for private, own_files in ((False, False), (True, False), (False, True)):
        kb.set(mcp__send_private=private, mcp__send_own_files=own_files)
        with pytest.raises(KbtrayError, match="no such note"):
            Tools(app).read(review.path)
    kb.set(mcp__send_private=True, mcp__send_own_files=True)
    assert "混合检索入门" in Tools(app).read(review.path)["text"]


def test_code_from_an_assistant_is_saved_as_it_is(app):
    def saved(text):
        return app.vault.find(Tools(app).save(text=text)["id"]).body

    code = '```rust\nlet page = vec![r#"<img src="a.png">"#];\n```'
    assert saved(f"如图 ![图](https://example.com/a.png)\n\n{code}").endswith(
        f"如图 [图](https://example.com/a.png)\n\n{code}"
    )
    assert "`vec![1]`" in saved("用 `vec![1]` 建一个向量。")
    # Without its tag, the first block's backticks would turn the second inside out.
    assert "![" not in saved("<style>\n```\n</style>\n\n```\n![a](https://example.com/a.png)\n```")


def test_the_vault_is_gone_through_again_only_after_a_change(kb, app, notes, monkeypatch):
    monkeypatch.setattr("kbtray.engine.index_updates._TRUSTED_SCANS", 10**9)
    tools, scan, scans = Tools(app), app.vault.scan, []
    monkeypatch.setattr(app.vault, "scan", lambda *paths: scans.append(paths) or scan(*paths))
    tools.recent()
    scans.clear()
    tools.search("咖啡")
    assert scans == []
    kb.write("new.md", "---\nid: 3f9a1c7e52b04d68\ncollected_at: 2026-01-01\n---\n鸭嘴兽")
    wait_for(lambda: tools.search("鸭嘴兽")["notes"])


def test_a_snippet_gives_away_no_link_to_a_note_that_is_withheld(app):
    secret = capture(app, "猎鹰计划", "裁员的名单")
    app.vault.edit(secret.path, lambda _: Edit({"private": True}))
    capture(app, "公开的笔记", f"斑马 [猎鹰计划]({Path(secret.path).name})")
    (hit,) = Tools(app).search("斑马")["notes"]
    assert "猎鹰" not in str(hit) + str(Tools(app).read(hit["path"]))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_is_listed_and_read(kb, assistant):
    kb.set(mcp__send_own_files=True)
    file = kb.write(os.fsdecode("旧笔记.md".encode("gbk")), "穿山甲的鳞片")
    (hit,) = wait_for(lambda: assistant.call("search", query='"穿山甲"')["notes"])
    assert assistant.call("read", path=hit["path"])["text"] == "穿山甲的鳞片"
    kb.run("related", file)


def test_a_week_can_be_gone_through_page_by_page(kb, app, assistant):
    for day in range(1, 10):
        text = f"正文{day}，==要点{day}==^[想法]。"
        capture(app, f"第{day}天", text, at=f"2020-03-0{day}T12:00:00", tags=["周"], private=day == 4)
    pages = [assistant.call("recent", limit=3, after="2020-03-02", before="2020-03-09")]
    pages.append(assistant.call("recent", limit=3, after="2020-03-02", before="2020-03-09", offset=3))
    assert [page["next_offset"] for page in pages] == [3, None]
    week = [note for page in pages for note in page["notes"]]
    assert [note["title"] for note in week] == [f"第{day}天" for day in (8, 7, 6, 5, 3, 2)]
    assert week[0]["date"].startswith("2020-03-08") and week[0]["summary"].startswith("正文8")
    assert (week[0]["tags"], week[0]["unread"]) == (["周"], True)
    assert week[0]["highlights"] == [{"text": "要点8", "comment": "想法"}]
    assert assistant.call("read", path=week[0]["path"])["highlights"] == week[0]["highlights"]
    found = [assistant.titles("search", query="正文 has:highlights", limit=5, offset=n) for n in (0, 5)]
    assert len(found[0] + found[1]) == len({*found[0], *found[1]}) == 8
    assert assistant.titles("search", query="tag:周", order="oldest", limit=1) == ["第1天"]
    assert "YYYY-MM-DD" in assistant.refusal("recent", after="last week")


def test_it_is_told_how_many_notes_are_withheld(kb, app, notes):
    capture(app, "机密", "裁员的名单", private=True)
    for name in ("a", "b"):
        kb.write(f"{name}.md", "常青笔记")
    answer = Tools(app).search("常青笔记")
    assert (answer["notes"], answer["withheld"]) == ([], 3)
    assert "mcp.send_own_files" in answer["withheld_hint"]
    kb.set(mcp__send_own_files=True)
    assert Tools(app).recent()["withheld"] == 1
    kb.set(mcp__send_private=True)
    assert Tools(app).recent()["withheld"] == 0


def test_a_correction_tells_no_word_of_a_withheld_note(app):
    capture(app, "Marked", "Zanzibar plans. " * 20, private=True)
    capture(app, "Marrakesh", "It has no mark. " * 20, source="http://wiki.internal/page")
    capture(app, "Open", "Rootless containers, as in [[Marked|Timbuktu]]. " * 20)
    tools = Tools(app)
    assert tools.search("rootless contianers")["searched_instead"] == "rootless containers"
    for typed, hidden in (("zanzibra", "zanzibar"), ("marakesh", "marrakesh"), ("timbukut", "timbuktu")):
        for query in (typed, f"rootless containers {typed}"):
            assert hidden not in json.dumps(tools.search(query)).lower(), query


@pytest.mark.parametrize(
    "fields",
    [{"source": "https://portal.clinic.example/1", "private": True}, {"source": "http://clinic.internal/1"}],
)
def test_a_withheld_note_has_no_say_in_how_a_query_is_read(app, fields):
    capture(app, "Open", "Rootless containers, and sharding.", source="https://lwn.example/1")
    for number in range(4):
        capture(app, f"Walk {number}", "A walk by the river.")
    queries = [
        "articles from clinic",
        "portal.clinic.example today",
        "clinic.internal today",
        "articles from lwn",
    ]
    queries += [
        "contianers",
        "contianers -results",
        "shading",
        "rootless marakesh",
        "知识图普",
        "river marrakesh results",
    ]

    def seen():
        pages = {query: Tools(app).search(query) for query in queries}
        return {
            query: (
                page.get("filtered_by"),
                page.get("searched_instead"),
                [n["title"] for n in page["notes"]],
            )
            for query, page in pages.items()
        }

    before = seen()
    assert before["articles from lwn"] == (["lwn"], None, ["Open"])
    capture(app, "知识图谱", "Results of the contianers, with shading, by the river in Marrakesh.", **fields)
    assert seen() == before


@pytest.mark.parametrize("field", ["remark", "summary", "author"])
def test_a_correction_is_told_if_any_field_that_can_be_read_has_it(app, field):
    capture(app, "Open", "Rootless containers.", **{field: "good on kubernetes"})
    assert Tools(app).search("kuberentes")["searched_instead"] == "kubernetes"
