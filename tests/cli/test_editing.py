"""`edit`, `refetch` and `versions`."""

import os
import time
from pathlib import Path

import pytest

from kbtray.capture.pages import redo, stored_pages
from kbtray.engine.job_waiter import JobWaiter
from kbtray.vault.versions import KEPT_DAYS
from tests.support.essays import essay

FOR_SALE = essay("This domain is for sale", paragraphs=1)


def saved(kb, *arguments):
    return kb.app.vault.find(kb.json("add", *arguments)[0]["id"])


def redone(app, request, note):
    request(app, note.id)
    JobWaiter(app).finish([note.id])
    return app.vault.find(note.id)


def test_edit_takes_paths_ids_and_titles_and_the_users_own_files(kb):
    text = saved(kb, "一句随手记", "--tag", "旧", "--note", "先写的")
    own = kb.write("日记/一月.md", "---\ntags: [旧, Keep] # mine\n---\n# 新年\n正文\n")
    plain = kb.write("plain.md", "no front matter\n")
    kb.run(
        "edit", text.id, "新年", plain, "--tag", "新 标签", "--untag", "#旧", "--note", "后写的", "--private"
    )
    assert (
        own.read_text()
        == "---\ntags: [Keep, 新-标签] # mine\nremark: 后写的\nprivate: true\n---\n# 新年\n正文\n"
    )
    assert plain.read_text().endswith("---\nno front matter\n")
    (shown,) = kb.json("edit", text.path, "--title", "改过: 的标题", "--not-private")
    assert [shown[key] for key in ("title", "tags", "remark", "private")] == [
        *("改过: 的标题", ["新-标签"], "先写的\n后写的", False)
    ]
    assert len(kb.titles_found("tag:新-标签")) == 3


def test_edit_refuses_what_is_unclear_and_still_edits_the_rest(kb, tmp_path):
    kb.app.vault.layout.check()
    files = [kb.write(path, "# Same\n") for path in ("a.md", "b.md")]
    (outside := tmp_path / "outside.md").write_text("x")
    errors = kb.run("edit", "Same", "missing", outside, "a.md", "--tag", "t", code=1).stderr
    assert ("Several notes" in errors, errors.count("has no note")) == (True, 2)
    assert ["tags" in file.read_text() for file in (*files, outside)] == [True, False, False]
    kb.run("edit", "a.md", code=2)
    kb.run("edit", "a.md", "--title", " ", code=2)


@pytest.mark.parametrize("page", [FOR_SALE, essay("Essay", "Subscribe to read on.", paragraphs=1)])
def test_a_page_that_shares_little_replaces_nothing_unasked(kb, app, site, page):
    note = saved(kb, site.serve("/a", first := essay("Essay")))
    site.serve("/a", page)
    assert redone(app, redo.fetch_again, note).text == note.text
    assert stored_pages.load_page(app, note.id).body == first.encode()


def test_a_forced_text_can_be_taken_back_with_its_page_and_keywords(kb, app, site):
    note = saved(kb, site.serve("/a", essay("Essay")), "--tag", "mine")
    assert kb.json("versions", note.id) == []
    site.serve("/a", FOR_SALE)
    assert "--force" in kb.run("refetch", "Essay", code=1).stderr
    assert kb.json("status")[0]["problems"] == []
    assert kb.json("refetch", note.id, "--force")[0]["title"] == "This domain is for sale"
    (version,) = kb.json("versions", note.id)
    assert (version["version"], Path(version["path"]).read_text()) == (1, note.text)
    assert not Path(version["path"]).is_relative_to(kb.vault)

    kb.run("edit", note.id, "--tag", "later")
    kb.run("versions", note.id, "--restore", 1)
    back = app.vault.find(note.id)
    assert (back.title, back.body, back.get("keywords")) == (note.title, note.body, note.get("keywords"))
    assert (back.tags, back.is_untouched, kb.titles_found("Essay")) == (["mine", "later"], True, ["Essay"])
    assert [each["title"] for each in kb.json("versions", note.id)] == ["This domain is for sale", "Essay"]
    assert redone(app, redo.extract_again, back).body == note.body
    assert "no version 9" in kb.run("versions", note.id, "--restore", 9, code=1).stderr


def test_a_corrected_page_is_taken_at_once_and_its_earlier_text_kept_for_a_year(kb, app, site, monkeypatch):
    note = saved(kb, site.serve("/a", essay("Essay", "The first ending.")))
    assert "the same as before" in kb.run("refetch", note.id).stderr
    site.serve("/a", essay("Essay", "A second ending."))
    kb.run("refetch", note.id)
    assert "second ending" in app.vault.find(note.id).body
    now = time.time()
    for days, count in ((KEPT_DAYS - 1, 1), (KEPT_DAYS + 1, 0)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86_400)
        stored_pages.prune_if_due(app)
        assert len(app.vault.versions.of(note)) == count


def test_a_text_that_has_only_grown_is_kept_too(kb, site):
    note = saved(kb, site.serve("/a", essay("Essay")))
    site.serve("/a", essay("Essay", "A correction was added later."))
    kb.run("refetch", note.id)
    assert "correction" in kb.app.vault.find(note.id).body
    kb.run("versions", note.id, "--restore", 1)
    assert kb.app.vault.find(note.id).body == note.body


def test_a_link_that_now_gives_another_file_is_asked_about(kb, app, site):
    note = saved(kb, site.serve("/paper.txt", "the paper's own words", "text/plain"))
    site.serve("/paper.txt", "withdrawn", "text/plain")
    kb.run("refetch", note.id, code=1)
    kb.run("refetch", note.id, "--force")
    assert "withdrawn" in app.vault.find(note.id).body
    kb.run("versions", note.id, "--restore", 1)
    assert redone(app, redo.extract_again, note).body == note.body


@pytest.mark.parametrize("again", [redo.fetch_again, redo.extract_again])
def test_corrected_values_outlast_a_new_version_and_kbtrays_own_are_renewed(kb, app, site, again):
    def page(author):
        dates = "<meta property=article:published_time content=2020-01-02>"
        return essay("Essay", head=f'<meta name=author content="{author}">{dates}')

    note = saved(kb, site.serve("/a", page("Ann Lee")))
    typed = note.text.replace(note.front.source_of("keywords"), "keywords: [mine]\nstatus: reading\n")
    kb.write(note.path, typed.replace(note.front.source_of("published"), ""))
    site.serve("/a", page("Bo Chen"))
    after = redone(app, again, note)
    assert [after.get(key) for key in ("keywords", "status", "published")] == ["mine", "reading", ""]
    assert after.get("author") == ("Bo Chen" if again is redo.fetch_again else "Ann Lee")


def test_a_retry_keeps_what_was_typed_into_a_failed_note_and_gives_it_its_title(kb, app, site):
    (failed,) = kb.json("add", site.base + "/a", code=1)
    file = Path(failed["path"])
    typed = "author: Me\npublished: 1999\nkeywords: [mine]"
    file.write_text(file.read_text().replace("keywords: []", typed) + "\n我自己写的一段话\n")
    site.serve("/a", "<title>短页</title><p>只有一句话。")
    kb.run("retry")
    (note,) = kb.notes()
    assert [note.get(key) for key in ("author", "published", "keywords", "error")] == [
        "Me",
        "1999",
        "mine",
        "",
    ]
    assert (note.status, kb.titles_found("我自己写的")) == ("", ["短页"])


@pytest.mark.parametrize("status", ["pending", "failed", "review"])
def test_a_status_that_the_user_types_replaces_nothing(kb, site, status):
    note = saved(kb, site.serve("/a", essay("Essay")))
    kb.write(note.path, typed := note.text.replace("tags: []", f"tags: []\nstatus: {status}"))
    site.serve("/a", FOR_SALE)
    kb.run("retry")
    kb.run("refetch", note.id, code=1)
    assert [each.text for each in kb.notes()] == [typed]


def test_a_type_and_status_of_the_users_own_do_not_stop_a_fetch(kb, site):
    (failed,) = kb.json("add", site.base + "/a", code=1)
    file = Path(failed["path"])
    file.write_text(
        file.read_text().replace("type: web", "type: paper").replace("status: failed", "status: to-read")
    )
    site.serve("/a", essay("Essay"))
    kb.run("retry")
    kb.run("refetch", failed["id"])
    assert [kb.notes()[0].get(key) for key in ("title", "type", "status")] == ["Essay", "paper", "to-read"]


def test_a_title_that_the_user_gave_stays_while_the_text_is_renewed(kb, site, tmp_path):
    kb.set(capture__trusted_hosts=["127.0.0.1"])
    (file := tmp_path / "a.csv").write_text(f"url,title\n{site.base}/a,Recommended by a friend")
    kb.run("import", file)
    note = saved(kb, site.serve("/a", essay("Essay")))
    assert note.title == "Recommended by a friend"
    kb.run("edit", note.id, "--title", "Mine")
    site.serve("/a", essay("Essay", "A new ending."))
    kb.run("refetch", note.id)
    assert [(each.title, "A new ending." in each.body) for each in kb.notes()] == [("Mine", True)]


def test_force_holds_for_one_try_and_only_for_the_note_that_was_named(kb, site):
    note = saved(kb, site.serve("/a", essay("Essay")))
    site.serve("/a", status=503)
    kb.run("refetch", note.id, "--force", code=1)
    site.serve("/a", FOR_SALE)
    kb.run("retry")
    assert "a copy of" in kb.run("refetch", kb.write("mine.md", note.text), "--force", code=1).stderr
    assert [each.text for each in kb.notes()] == [note.text] * 2


def test_only_a_links_note_can_be_fetched_again(kb):
    kb.app.vault.layout.check()
    kb.write("own.md", "---\nsource: http://127.0.0.1:9/a\n---\n")
    for name in (saved(kb, "text").id, "own.md"):
        assert "not made from a link" in kb.run("refetch", name, code=1).stderr


def test_versions_are_owner_only(kb, site):
    note = saved(kb, site.serve("/a", essay("Essay")))
    site.serve("/a", FOR_SALE)
    kb.run("refetch", note.id, "--force")
    assert Path(kb.json("versions", note.id)[0]["path"]).is_relative_to(kb.folders.data)
    assert os.name == "nt" or kb.folders.data.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("text", "title", "tags", "kept"),
    [
        ("---\n\nA first paragraph.\n\n---\nThe rest.", "a", [], "A first paragraph."),
        ("---\ntitle: Rye: a study\ntags: [x, y]\n---\nText.", "Rye: a study", ["x", "y"], "Text."),
        ("---\nsource: https://b.example/1\nreview: splendid\n---\nText.", "a", [], "review: splendid"),
        ("\n---\ntitle: Late\ntags: x # mine\n---\nText.", "Late", ["x"], "# mine"),
    ],
)
def test_an_added_markdown_file_keeps_every_word(kb, tmp_path, text, title, tags, kept):
    (file := tmp_path / "a.md").write_text(text)
    note = saved(kb, file)
    assert (note.title, note.tags, kept in note.body) == (title, tags, True)
