"""A real daemon takes in files."""

from tests.support import sample_files
from tests.support.instance import wait_for


def test_dropped_files_are_captured_once_and_left_in_place(kb, app, tmp_path):
    folder = tmp_path / "inbox"
    (folder / "sub").mkdir(parents=True)
    (folder / "before.txt").write_text("there before the start")
    kb.set(sources__drop_folder=True, capture__drop_folder=str(folder))
    kb.start_daemon()
    (folder / "film.mp4.crdownload").write_text("unfinished")
    (folder / "sub/after.txt").write_text("dropped later")
    wait_for(lambda: len(kb.notes("")) == 2)

    (deleted,) = [note for note in kb.notes() if note.title == "before"]
    app.vault.trash(deleted.path)
    (folder / "before.txt").rename(folder / "a-renamed.txt")
    (folder / "last.txt").write_text("the last")
    wait_for(
        lambda: "last" in [note.title for note in kb.notes("")] and not app.ledger.counts().get("running")
    )
    assert sorted(note.title for note in kb.notes()) == ["after", "last"]
    assert len([path for path in folder.rglob("*") if path.is_file()]) == 4


def test_the_worker_outlives_bad_files(kb, tmp_path):
    kb.start_daemon()
    deep = "<div>" * 50_000 + "最深处的正文。" * 40
    contents = {"a.pdf": b"%PDF-1.7\nbroken", "b.png": sample_files.huge_png(), "c.html": deep.encode()}
    for name, data in (contents | {"good.pdf": sample_files.pdf(["A readable page."])}).items():
        (tmp_path / name).write_bytes(data)
    *bad, good = kb.json("add", *(tmp_path / name for name in [*contents, "good.pdf"]), code=1)
    assert [each["status"] for each in (*bad, good)] == ["failed", "failed", "failed", "ok"]
    assert "deep" in bad[2]["error"]
    assert kb.titles_found("readable") == ["good"]
