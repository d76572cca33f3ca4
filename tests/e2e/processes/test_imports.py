"""Imports run beside other processes, and are killed."""

import time

import pytest

from kbtray.capture.imports import importing
from kbtray.capture.job_kinds import IMPORTED_PAGE
from tests.support.instance import wait_for
from tests.support.site import article


def export(tmp_path, *rows):
    file = tmp_path / "export.csv"
    file.write_text("url,title,tags,note,created\n" + "\n".join(rows), "utf-8")
    return file


def test_a_host_is_not_hurried_and_a_fresh_capture_does_not_wait_its_turn(kb, site, trust, tmp_path):
    trust(site)
    times = []
    urls = [
        site.handle(
            f"/{n}", lambda request: times.append(time.monotonic()) or request.reply(article(request.path))
        )
        for n in range(300)
    ]
    kb.start_daemon()
    kb.run("import", export(tmp_path, *urls), "--no-wait")
    wait_for(lambda: len(times) >= 6)
    # Counted over several, since the first wait for their process to start.
    assert times[5] - times[0] > 1
    (last,) = [job for job in kb.app.ledger.unfinished() if job.kind == IMPORTED_PAGE.name][-1:]
    assert kb.json("add", last.payload["url"])[0]["status"] == "ok"
    assert len(times) < 200


def test_a_command_that_is_importing_gives_way_to_a_fresh_capture(kb, site, other_site, trust, tmp_path):
    trust(site)
    hanging = site.handle("/hangs", lambda _: site.closing.wait())
    kb.start("import", export(tmp_path, hanging))
    wait_for(lambda: site.requests)
    assert kb.json("add", other_site.serve("/a", article("新文章")))[0]["status"] == "ok"
    assert [note.source for note in kb.notes("pending")] == [hanging]


def test_two_imports_at_once_both_finish(kb, site, other_site, trust, tmp_path):
    trust(site, other_site)
    commands = []
    for server in (site, other_site):
        slow = server.handle("/slow", lambda request: site.closing.wait(1) or request.reply(article("慢")))
        (folder := tmp_path / str(server.server_port)).mkdir()
        commands.append(kb.start("import", export(folder, slow)))
    assert [command.wait(60) for command in commands] == [0, 0]
    assert len(kb.notes("")) == 2


@pytest.mark.parametrize(
    ("total", "kills"), [(250, [100]), pytest.param(600, [100, 250, 400], marks=pytest.mark.slow)]
)
def test_links_survive_kills_with_none_lost_or_doubled(kb, app, site, tmp_path, total, kills):
    urls = [f"{site.base}/{n}" for n in range(total)]
    file = export(tmp_path, *urls)
    assert importing.import_file(app, file).added == total
    assert importing.import_file(app, file).added == 0
    for count in kills:
        command = kb.start("import", file, "--no-wait")
        wait_for(lambda count=count: len(list(kb.vault.rglob("*.md"))) >= count, interval=0.005)
        command.kill()
        command.wait()
    kb.run("import", file, "--no-wait")
    assert sorted(note.source for note in kb.notes()) == sorted(urls)
    assert sum(job.kind == IMPORTED_PAGE.name for job in app.ledger.unfinished()) == total
