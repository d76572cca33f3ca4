from dataclasses import replace

from kbtray.capture.captures import Capture
from kbtray.capture.intake import save_link
from kbtray.capture.job_kinds import PAGE
from kbtray.engine.job_waiter import JobWaiter


def test_retry_leaves_the_jobs_of_a_paused_host_for_later(kb, app, site, tmp_path):
    kb.set(capture__trusted_hosts=[site.base.partition("//")[2]], capture__use_browser=False)
    links = [site.serve(f"/{number}", status=500) for number in range(12)]
    (tmp_path / "links.txt").write_text("\n".join(links))
    kb.run("import", tmp_path / "links.txt")
    assert "Not tried yet" in kb.run("retry", code=1).stderr
    assert app.ledger.counts()["queued"] and len(kb.notes()) == 12


def test_a_command_stops_a_job_at_its_time_limit(kb, app, site, monkeypatch):
    monkeypatch.setenv("KBTRAY_HOME", str(kb.home))
    monkeypatch.setattr(JobWaiter, "uses_children", True)
    app.job_kinds[PAGE.name] = replace(PAGE, time_limit=1)
    accepted = save_link(app, Capture("cli", site.handle("/hang", lambda _: site.closing.wait())))
    JobWaiter(app).finish([accepted.id])
    assert "took too long" in kb.notes("failed")[0].get("error")
