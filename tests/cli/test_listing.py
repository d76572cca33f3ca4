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
    assert "status:review" in kb.run("list", "很短").stderr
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
