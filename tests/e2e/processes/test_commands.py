"""Commands and daemons run as real processes: side by side, through pipes, and killed."""

import json
import subprocess

from tests.support.instance import wait_for
from tests.support.site import article


def test_the_main_commands_work_as_processes_of_their_own(kb, site, tmp_path):
    """Elsewhere they run inside the tests' process, where every module has been imported already."""
    kb.runs_in_process = False
    kb.run("config", "set", "capture.trusted_hosts", '["127.0.0.1"]')
    url = site.serve("/1", status=503)
    assert kb.json("add", url, code=1)[0]["status"] == "failed"
    assert kb.json("status")[0]["problems"][0]["url"] == url
    site.serve("/1", article("独角鲸"))
    (saved,) = kb.json("retry")
    kb.run("edit", saved["id"], "--tag", "北极")
    (export := tmp_path / "links.csv").write_text(f"url\n{site.serve('/2', article('穿山甲'))}\n", "utf-8")
    kb.run("import", export)
    assert kb.json("index") == [{"notes": 2}]
    assert kb.titles_found("tag:北极") == ["独角鲸"]
    assert "混合检索" in kb.run("ask", "混合检索是什么").stdout
    assert "独角鲸" in kb.run("digest", "weekly").stdout
    assert "Usage:" in kb.run("nonsense", code=2).stderr


def test_search_answers_each_line_as_it_comes(kb):
    kb.write("我的笔记.md", "# 我的笔记\n知识图谱 \x1b[31m")
    process = kb.start(
        "search", "-", "--json", stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    )
    for query, titles in [
        ("图谱", ["我的笔记"]),
        ('"(*:', []),
        ("", []),
        ("长" * 1001, []),
        ("知识", ["我的笔记"]),
    ]:
        print(query, file=process.stdin, flush=True)
        assert [hit["title"] for hit in json.loads(process.stdout.readline())] == titles
    assert "\x1b" not in kb.run("search", "图谱").stdout


def test_several_commands_at_once_lose_and_double_nothing(kb, site):
    urls = [site.serve(f"/{n}", article(f"文章{n}")) for n in range(3)]
    processes = [kb.start("add", url, urls[0], stdout=subprocess.DEVNULL) for url in urls]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert sorted(note.title for note in kb.notes()) == ["文章0", "文章1", "文章2"]


def test_the_daemon_follows_edits_moves_and_deletions(kb):
    kb.start_daemon()
    file = kb.write("a/own.md", "独角鲸")
    wait_for(lambda: kb.titles_found("独角鲸") == ["own"])
    file.write_text("穿山甲")
    wait_for(lambda: kb.titles_found("穿山甲") == ["own"])
    assert kb.titles_found("独角鲸") == []
    other = kb.write("a/other.md", "鸭嘴兽")
    wait_for(lambda: kb.titles_found("鸭嘴兽"))
    other.unlink()
    wait_for(lambda: kb.titles_found("鸭嘴兽") == [])
    (kb.vault / "a").rename(kb.vault / "b")
    wait_for(lambda: [hit["path"] for hit in kb.json("search", "穿山甲")[0]] == [str(kb.vault / "b/own.md")])
    (kb.vault / "b").rename(kb.home / "trash")
    wait_for(lambda: kb.titles_found("穿山甲") == [])


def test_a_daemon_takes_over_from_a_killed_command(kb, site):
    url = site.handle("/", lambda _: site.closing.wait())
    command = kb.start("add", url)
    wait_for(lambda: site.requests)
    kb.start("daemon")
    site.serve("/", article("标题"))
    command.kill()
    assert wait_for(lambda: kb.notes(""))[0].title == "标题"


def test_pending_notes_outlive_the_ledger(kb, site):
    command = kb.start("add", site.handle("/", lambda _: site.closing.wait()))
    wait_for(lambda: site.requests)
    command.kill()
    command.wait()
    for file in kb.folders.data.glob("ledger.*"):
        file.write_bytes(b"damaged" * 1000)
    site.serve("/", article("标题"))
    kb.start_daemon()
    assert wait_for(lambda: kb.notes(""))[0].title == "标题"


def test_another_computers_pending_note_waits_for_retry(kb, new_instance, site):
    other = new_instance("other")
    other.run("config", "set", "vault", kb.vault)
    command = other.start("add", site.handle("/", lambda _: site.closing.wait()))
    wait_for(lambda: site.requests)
    command.kill()
    site.serve("/", article("标题"))
    kb.run("index")
    assert kb.app.ledger.about([kb.notes()[0].id]) == []
    assert kb.json("retry")[0]["title"] == "标题"
