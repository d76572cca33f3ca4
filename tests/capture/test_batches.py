"""Many links at once, and jobs that outlast a change of vault."""

from datetime import UTC, datetime

from kbtray.capture import discarding, intake
from kbtray.capture.captures import Capture
from kbtray.engine.job_waiter import JobWaiter
from kbtray.links.link_finding import Link
from kbtray.vault.note import Note
from tests.support.essays import essay

LINKS = [Link(f"http://host{n}.example/a") for n in range(12)]
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def make_notes(app, batch):
    (job,) = app.ledger.about([batch.key])
    assert not app.attempt(job).error


def test_a_batch_is_one_job_and_its_pages_wait_their_turn_as_copied_links(kb, app):
    batch = intake.save_batch(app, LINKS, Capture("clipboard"))
    assert (len(app.ledger.unfinished()), kb.notes()) == (1, [])
    make_notes(app, batch)
    assert [(job.kind, job.urgent, job.payload["via"]) for job in app.ledger.about(batch.ids)] == [
        ("imported-page", False, "clipboard")
    ] * len(LINKS)


def test_a_batch_brings_a_deleted_note_back_but_not_when_its_job_is_repeated(kb, app):
    app.vault.trash(intake.save_link(app, Capture("cli", LINKS[0].url, collected_at=LONG_AGO)).note.path)
    make_notes(app, batch := intake.save_batch(app, LINKS, Capture("clipboard")))
    assert len(kb.notes()) == len(LINKS)
    app.vault.trash(kb.notes()[0].path)
    make_notes(app, batch)
    assert len(kb.notes()) == len(LINKS) - 1


def test_undoing_a_batch_spares_the_links_that_were_saved_before(kb, app):
    earlier = intake.save_link(app, Capture("cli", LINKS[0].url, collected_at=LONG_AGO)).note
    make_notes(app, batch := intake.save_batch(app, LINKS, Capture("clipboard")))
    assert len(discarding.undo_batch(app, batch).titles) == len(LINKS) - 1
    assert [note.id for note in kb.notes()] == [earlier.id]
    assert {job.key for job in app.ledger.unfinished()} == {earlier.id}


def test_imported_links_are_finished_where_they_are_when_the_vault_is_changed(kb, web, tmp_path):
    rows = [f"{web.serve(link.url, essay(link.url))},Mine,tag,remark,2015-05-06" for link in LINKS[:3]]
    (file := tmp_path / "a.csv").write_text("\n".join(["url,title,tags,note,created", *rows]))
    kb.run("import", file, "--no-wait")
    kb.run("config", "set", "vault", tmp_path / "new")
    kb.run("retry")
    assert [(note.status, note.title, note.tags) for note in kb.notes()] == [("", "Mine", ["tag"])] * 3
    assert list((tmp_path / "new").rglob("*.md")) == []


def test_they_are_made_again_whole_if_their_vault_has_gone(kb, app, web, tmp_path):
    url = web.serve(LINKS[0].url, essay("Essay"))
    (file := tmp_path / "a.csv").write_text(f"url,title,tags,note,created\n{url},Mine,tag,remark,2015-05-06")
    kb.run("import", file, "--no-wait")
    kb.vault.rename(tmp_path / "unplugged")
    app.choose_vault(tmp_path / "new")
    JobWaiter(app).finish([job.key for job in app.ledger.unfinished()])
    (note,) = [Note("", each.read_text()) for each in (tmp_path / "new").rglob("*.md")]
    assert (note.status, note.title, note.tags, note.get("remark")) == ("", "Mine", ["tag"], "remark")
    assert note.collected_at.year == 2015
