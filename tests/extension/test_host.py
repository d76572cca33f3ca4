"""The host takes nothing on trust, and loses nothing that it has confirmed."""

import sys

import pytest

from kbtray.core.limits import LARGEST_DRAWN_PAGE
from kbtray.extension.messages import LARGEST_REQUEST, AnyRequest, StandBy
from kbtray.extension.session import ANSWERS
from tests.support.essays import essay
from tests.support.extension_host import Refused

URL = "http://members.example/posts/2027-report"
MALFORMED = {
    b"": None,
    b"not JSON": None,
    b"\xff\xfe{\x00": None,
    b"[]": None,
    b"[" * 100_000: None,
    b'{"x": ' + b"[" * 100_000: None,
    b'{"id": "7", "type": "prepare"}': None,
    b'{"id": 7}': 7,
    b'{"id": 7, "type": "' + b"x" * 2_000_000 + b'"}': 7,
    b'{"id": 7, "type": "save_page"}': 7,
    b'{"id": 7, "type": "save_page", "url": ["http://a.example/"]}': 7,
    b'{"id": 7, "type": "save_page", "url": "http://a.example/", "file": "not base64"}': 7,
    b'{"id": 7, "type": "finish", "note": "../../../etc/passwd"}': 7,
    b'{"id": 7, "type": "search", "query": "a", "limit": -1}': 7,
}


def test_every_request_has_its_answer():
    assert {*ANSWERS, StandBy} == set(AnyRequest.__args__)


def test_bad_messages_are_refused_and_the_next_one_works(kb, connect):
    host = connect(as_process=True)
    for message, request_id in MALFORMED.items():
        host.send_bytes(message)
        reply = host.receive()
        assert (reply["id"], reply["error"]["code"]) == (request_id, "malformed"), message[:80]
    host.send_bytes(b" " * (LARGEST_REQUEST + 1))
    assert host.receive()["error"] == {
        "code": "too-large",
        "message": "This is larger than the limit of 60 MB.",
    }
    with pytest.raises(Refused, match=r"too-large: .* 24 MB"):
        host.save(URL, "中" * (LARGEST_DRAWN_PAGE // 3 + 1))
    assert not kb.notes()
    assert host.save(URL, essay("Report"))["note"]["title"] == "Report"
    host.to_host.write((100).to_bytes(4, sys.byteorder) + b"cut off")
    host.close()
    assert host.process.returncode == 0


@pytest.mark.parametrize(
    "url", ["file:///etc/passwd", "javascript:alert(1)", "chrome://settings", "http://", ""]
)
def test_only_web_addresses_are_saved(kb, host, url):
    for kind, fields in {
        "save_page": {"html": essay("Report")},
        "save_link": {},
        "save_selection": {"text": "words"},
        "highlight": {"text": "words", "has_sent_page": True},
        "save_picture": {"address": url},
    }.items():
        with pytest.raises(Refused, match=r"failed: .*web"):
            host.ask(kind, url=url, **fields)
    assert not kb.notes()


def test_nothing_is_saved_or_told_while_the_source_is_off(kb, host):
    host.save(URL, essay("Report"))
    kb.set(sources__extension=False)
    for kind in ("prepare", "save_page", "look_up", "search"):
        with pytest.raises(Refused, match=r"switched-off: .*tray menu"):
            host.ask(kind, url=f"{URL}/2", html=essay("Second"), query="Report")
    kb.set(sources__extension=True)
    assert host.ask("look_up", url=URL) and len(kb.notes()) == 1


def test_a_note_with_more_highlights_than_fit_a_reply_is_still_described(kb, host):
    marks = "\n\n".join(f"第{number}段 =={'很长的高亮' * 200}==" for number in range(400))
    kb.write("Clipped.md", f"---\nsource: {URL}\n---\n{marks}")
    kb.app.vault.scan()
    assert 50 < len(host.ask("look_up", url=URL)["highlights"]) < 400


def test_what_a_killed_host_had_confirmed_is_finished_by_the_next(kb, connect, web):
    first = connect(as_process=True)
    pages = {f"{URL}/{number}": essay(f"Part {number}") for number in range(6)}
    for url, html in pages.items():
        first.send("save_page", url=url, html=html)
    assert all(first.receive()["result"]["is_new"] for _ in pages)
    first.process.kill()
    second = connect(as_process=True)
    second.ask("prepare")
    second.close()
    assert sorted(note.source for note in kb.notes("")) == sorted(pages) and len(kb.notes()) == len(pages)
    assert not web.requests


def test_the_host_finishes_its_saves_after_the_browser_has_gone(kb, connect):
    host = connect(as_process=True)
    host.send("save_page", url=URL, html=essay("Report"))
    host.close()
    assert [note.title for note in kb.notes("")] == ["Report"]
