"""`list`, `highlight` and `highlights`."""

from tests.support.indexed_vault import captured


def test_list_gives_a_line_for_each_note(kb):
    fields = {"tags": ["后端"], "summary": "两种\n算法\x1b[2J", "starred": True}
    file = kb.write("a.md", captured("限流", "正文", **fields))
    kb.write("b.md", captured("快讯", "很短", status="review", read=True, collected_at="0001-01-02T00:00Z"))
    first, second = kb.json("list")
    assert first["date"].startswith("2026-05-10T12:00:00")
    assert first.items() >= {"path": str(file), "title": "限流", "tags": ["后端"], "status": "ok"}.items()
    assert (first["unread"], first["starred"]) == (True, True)
    assert (second["unread"], second["status"], second["summary"]) == (False, "review", "很短")
    lines = kb.run("list").stdout.splitlines()
    assert len(lines) == 2
    assert lines[0].split("\t") == [
        "2026-05-10",
        "unread,starred",
        "限流",
        "#后端",
        "两种 算法[2J",
        str(file),
    ]
    assert [note["title"] for note in kb.json("list", "-has:highlights", "-is:read")] == ["限流"]
    assert "\treview\t" in kb.run("list", "很短").stdout
    assert "--offset" in kb.run("list", "-h").stdout
    kb.run("list", "--lmit", code=2)


def test_pages_of_a_list_are_stable_and_complete(kb):
    for number in range(25):
        kb.write(f"{number}.md", captured(f"n{number}", "检索 " * (number % 3 + 1)))
    for query in ([], ["检索"], ["--order", "title"]):
        whole = [note["title"] for note in kb.json("list", *query)]
        pages = [kb.json("list", *query, "--limit", 10, "--offset", start) for start in (0, 10, 20, 30)]
        assert [note["title"] for page in pages for note in page] == whole
        assert len(set(whole)) == 25
    assert whole == [f"n{number}" for number in range(25)]


def test_list_waits_for_an_engine_that_is_still_indexing(kb):
    for number in range(60):
        kb.write(f"{number}.md", "text")
    kb.start_daemon()
    assert len(kb.json("list")) == 60


def test_edit_marks_notes_and_accepts_one_suggested_tag(kb):
    file = kb.write("a.md", text := captured("甲", "正文", suggested_tags=["检索", "算法"]))
    (edited,) = kb.json("edit", file, "--read", "--star")
    assert (edited["unread"], edited["starred"]) == (False, True)
    assert len(kb.json("list", "is:read is:starred")) == 1
    kb.run("edit", file, "--unread", "--unstar")
    assert file.read_text("utf-8") == text and not kb.json("list", "is:read")
    assert "检索, 算法" in kb.run("edit", file, "--accept-tag", "别的", code=1).stderr
    (edited,) = kb.json("edit", file, "--accept-tag", "#算法")
    assert (edited["tags"], edited["suggested_tags"]) == (["算法"], ["检索"])


def test_own_notes_go_by_file_name_and_templates_and_drawing_data_stay_out(kb):
    kb.write("分工.md", "# 参考 zebra\n正文")
    kb.write("other.md", "参考 zebra\n正文")
    kb.write("Templates/Daily.md", "zebra {{date}}")
    drawing = '# Text Elements\nokapi ^abcd1234\n\n%%\n# Drawing\n```json\n{"zebra": 1}\n```\n%%'
    kb.write("图.excalidraw.md", f"---\nexcalidraw-plugin: parsed\n---\n{drawing}")
    assert [note["title"] for note in kb.json("list", "zebra")] == ["分工", "other"]
    assert len(kb.json("list", "okapi")) == 1


def test_a_tag_is_found_as_it_was_typed(kb):
    kb.run("add", "一句随手记", "--tag", "C++")
    assert [note["tags"] for note in kb.json("list", "tag:C++")] == [["Cpp"]]


def test_adding_a_link_that_another_clipper_saved_names_its_file(kb, site):
    url = f"{site.base}/a"
    file = kb.write("Clippings/a.md", f"---\nsource: {url}\n---\n正文")
    kb.run("index")
    assert [note["path"] for note in kb.json("add", url)] == [str(file)]


def test_a_highlight_is_added_listed_and_removed(kb):
    text = captured(
        "限流", "令牌桶**允许**[突发](https://a.example)流量。\n\n-5 度时允许\n停机。\n\n```\nrm -rf x\n```"
    )
    file = kb.write("a.md", text)
    kb.run("highlight", "限流", "桶允许突发", "--note", "要点\x1b[2J")
    kb.run("highlight", file, "-5 度时允许 停机")
    kb.run("highlight", file, "rm -rf x")
    first, *others = kb.json("highlights")
    assert first.items() >= {"path": str(file), "text": "桶允许突发", "comment": "要点[2J"}.items()
    assert len(others) == len(kb.run("highlights", "-要点").stdout.splitlines()) == 2
    assert kb.run("highlights", "要点").stdout == f"桶允许突发\t要点[2J\t限流\t{file}\n"
    assert "does not have" in kb.run("highlight", file, "没有这句", code=1).stderr
    assert "Several" in kb.run("highlight", file, "允许", "--remove", code=1).stderr
    kb.run("highlight", file, " ", code=2)
    for passage in ("突发", "停机", "rm -rf x"):
        kb.run("highlight", file, passage, "--remove")
    assert file.read_text("utf-8") == text and not kb.json("highlights")
