"""A page from the browser meets a note that exists, or a fetch that comes later."""

import threading

import pytest

from kbtray.capture.captures import Capture
from kbtray.capture.drawn_intake import save_drawn_page
from kbtray.capture.extraction import extract
from kbtray.capture.intake import save_link
from kbtray.capture.job_kinds import DRAWN_PAGE, PAGE
from kbtray.capture.pages import drawn_pages
from tests.support.essays import essay
from tests.support.extension_host import Refused

URL = "http://members.example/posts/2027-report"
ENDING = "The ending is for members alone."
WHOLE = essay("Report", ENDING, paragraphs=9)
TEASER = essay("Report", "Subscribe to read on.", paragraphs=2)
SIGN_IN = "<title>Sign in</title><h1>Sign in</h1><form><input type=password></form>"


@pytest.mark.parametrize(
    ("copied", "wall"),
    [
        (URL, {"status": 403}),
        (URL, {"body": SIGN_IN}),
        (URL, {"status": 302, "headers": {"Location": "http://members.example/login?next=report"}}),
        ("http://t.cn/A6xK3bQ", {"status": 401}),
        ("http://mail.example/newsletter/open", {"status": 302, "headers": {"Location": "/subscribe"}}),
        ("http://m.members.example/posts/2027-report", {"status": 403}),
    ],
)
@pytest.mark.parametrize("seen_at", [URL, f"{URL}?signed_in=1"])
def test_saving_in_the_browser_completes_the_note_of_a_link_that_met_a_wall(
    kb, host, web, capture, copied, wall, seen_at
):
    is_mobile = "//m." in copied
    web.redirect(copied, URL)
    web.serve("http://members.example/subscribe", essay("Our plans"))
    web.serve(copied if is_mobile else URL, **wall)
    failed = capture(copied, "clipboard", tags=("work",))
    assert failed.status == "failed"
    host.save(seen_at, WHOLE)
    [note] = kb.notes()
    assert (note.id, note.status, note.tags, note.is_private) == (failed.id, "", ["work"], True)
    assert ENDING in note.body and not note.get("error") and not kb.app.ledger.unfinished()
    assert host.ask("look_up", url=seen_at)["id"] == failed.id


def test_a_rescue_finds_its_note_again_after_a_save_that_still_met_the_wall(kb, host, web, capture):
    failed = capture(web.serve(URL, status=403), "clipboard")
    host.save(f"{URL}?signed_in=1", SIGN_IN)
    host.ask("save_page", url=f"{URL}?signed_in=1", html=WHOLE)
    host.ask("highlight", url=f"{URL}?signed_in=1", text="for members alone", has_sent_page=True)
    [note] = kb.notes()
    assert note.id == failed.id and "==for members alone==" in note.body


def test_a_short_page_is_completed_too(kb, host, web, capture):
    stub = capture(web.serve(URL, "<title>Report</title><p>Only members can read this one."), "clipboard")
    host.save(f"{URL}?signed_in=1", WHOLE)
    assert stub.status == "review" and [(note.id, note.status) for note in kb.notes()] == [(stub.id, "")]


@pytest.mark.logs_errors("A drawn-page job failed")
def test_a_page_that_stops_the_extractor_holds_up_no_later_one(kb, monkeypatch):
    def fragile_extract(page, *arguments, **options):
        assert ENDING.encode() in page
        return extract(page, *arguments, **options)

    monkeypatch.setattr(drawn_pages, "extract", fragile_extract)
    capture = Capture("browser", URL, has_note=True)
    for html in (TEASER, WHOLE, WHOLE):
        note_id = save_drawn_page(kb.app, capture, "text/html", html.encode()).id
        assert kb.app.attempt(capture.job(DRAWN_PAGE, note_id)).error
        assert (ENDING in kb.notes()[0].body) is (html == WHOLE)
    assert not kb.app.attempt(capture.job(DRAWN_PAGE, note_id)).error


@pytest.mark.parametrize(
    "other", ["http://members.example/posts/2027-review", "http://else.example/posts/2027-report", f"{URL}/2"]
)
def test_another_page_does_not_complete_it(kb, host, web, capture, other):
    capture(web.serve(URL, status=403), "clipboard")
    host.save(other, WHOLE)
    assert sorted(note.status for note in kb.notes()) == ["", "failed"]


def test_the_whole_page_replaces_a_teaser_and_undo_brings_that_back(kb, host, web, capture):
    teaser = capture(web.serve(URL, TEASER), "clipboard")
    assert not teaser.is_private
    assert host.save(URL, WHOLE)["note"]["undoable_at"]
    [note] = kb.notes()
    assert ENDING in note.body and "Subscribe" not in note.body and note.is_private
    assert host.ask("undo", note=note.id)["id"] == note.id
    [note] = kb.notes()
    assert note.body == teaser.body and not note.is_from_browser


def test_no_fetch_replaces_it(kb, host, web, capture):
    web.serve(URL, essay("Report", "A longer text for strangers. " * 40, paragraphs=9))
    note_id = host.save(URL, WHOLE)["note"]["id"]
    [saved] = kb.notes()
    for via in ("clipboard", "cli", "feishu", "mcp"):
        capture(URL, via)
    for options in ([], ["--force"]):
        assert "from your browser" in kb.run("refetch", note_id, *options, code=1).stderr
    assert not web.requests and kb.notes()[0].text == saved.text


@pytest.mark.parametrize("text", [WHOLE, "<title>Report</title><p>A short post, but all of it."])
def test_a_short_link_to_it_does_not_replace_it(kb, host, web, capture, text):
    host.save(URL, text)
    [saved] = kb.notes()
    web.serve(URL, TEASER)
    capture(web.redirect("http://t.cn/A6xK3bQ", URL), "clipboard")
    [note] = kb.notes()
    assert saved.body in note.body and note.is_private and note.is_from_browser


@pytest.mark.parametrize("answer", [{"body": essay("For strangers", paragraphs=20)}, {"status": 403}])
def test_a_fetch_that_was_under_way_does_not_replace_it(kb, connect, web, answer):
    kb.start_daemon()
    asked, saved = threading.Event(), threading.Event()
    web.handle(URL, lambda request: (asked.set(), saved.wait(40), request.reply(**answer)))
    host = connect()
    note_id = host.ask("save_link", url=URL)["id"]
    assert asked.wait(40)
    host.save(URL, WHOLE)
    saved.set()
    kb.run("add", web.serve("http://members.example/later", essay("Later")))
    note = kb.app.vault.find(note_id)
    assert (
        (note.title, note.status) == ("Report", "") and ENDING in note.body and not kb.app.ledger.problems()
    )


def test_a_link_that_is_copied_while_its_page_is_held_is_not_fetched(kb, web, finish):
    note_id = save_drawn_page(
        kb.app, Capture("browser", URL, is_private=True), "text/html", WHOLE.encode()
    ).id
    save_link(kb.app, Capture("clipboard", URL))
    assert kb.app.ledger.count(DRAWN_PAGE) == 1 and not kb.app.ledger.count(PAGE)
    kb.app.ledger.cancel(note_id)  # as when the ledger is damaged
    kb.run("retry")
    assert ENDING in finish(note_id).body and not web.requests


def test_the_same_page_twice_changes_nothing(kb, host):
    host.save(URL, WHOLE)
    [first] = kb.notes()
    assert not host.ask("save_page", url=f"{URL}#part-2", html=WHOLE)["is_new"]
    host.close()
    assert [note.text for note in kb.notes()] == [first.text] and not kb.app.vault.versions.of(first)


def test_a_page_that_has_grown_replaces_its_text_and_keeps_the_highlights(kb, host):
    host.save(URL, WHOLE)
    host.ask("highlight", url=URL, text="for members alone", comment="why?")
    host.save(URL, essay("Report", ENDING, "An answer that came later.", paragraphs=9))
    [note] = kb.notes()
    assert note.body.count("The ending") == 1 and "An answer that came later." in note.body
    assert "==for members alone==^[why?]" in note.body


@pytest.mark.parametrize("signed_out", [TEASER, SIGN_IN])
def test_what_is_shown_after_signing_out_changes_nothing(kb, host, signed_out):
    host.save(URL, WHOLE)
    [first] = kb.notes()
    assert ("a sign-in" if signed_out == SIGN_IN else "note is unchanged") in host.save(URL, signed_out)[
        "error"
    ]
    assert [note.text for note in kb.notes()] == [first.text] and not kb.app.ledger.problems()


def test_an_edited_note_is_never_overwritten(kb, host):
    host.save(URL, TEASER)
    edited = kb.write(kb.notes()[0].path, kb.notes()[0].text + "\nMy own thoughts.\n")
    host.save(URL, WHOLE)
    assert "My own thoughts." in edited.read_text() and ENDING not in edited.read_text()
    [beside] = [note for note in kb.notes() if not note.id]
    assert ENDING in beside.body and beside.is_private


def test_a_mark_that_was_cleared_comes_back_with_the_next_save(host):
    note_id = host.save(URL, TEASER)["note"]["id"]
    host.ask("annotate", note=note_id, private=False)
    assert host.save(URL, WHOLE)["note"]["is_private"]


def test_undo_trashes_a_new_note_but_never_an_old_one(kb, host, web, capture):
    assert host.ask("undo", note=host.save(URL, WHOLE)["note"]["id"]) is None
    assert not kb.notes() and not list(kb.folders.data.glob("pages/*"))
    old = capture(web.serve("http://members.example/old", WHOLE), "clipboard")
    assert not host.save(old.source, WHOLE)["note"]["undoable_at"]
    with pytest.raises(Refused, match="not saved just now"):
        host.ask("undo", note=old.id)
