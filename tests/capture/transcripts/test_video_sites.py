"""With the real yt-dlp. It is given only pages on loopback, or behind the proxy that stands in for the web."""

from datetime import date, timedelta
from importlib import import_module
from unittest import mock

import pytest
import requests
import urllib3

from kbtray.capture.transcripts import video_sites
from kbtray.capture.transcripts.recording import Recording
from kbtray.core.errors import ErrorCode, KbtrayError
from tests.support.isolation import CHECKOUT
from tests.support.subtitles import rolling_vtt, scripted_player, srt, timed, video_page, vtt, words_of

LINES = ["so today we talk", "about how zebrafish", "regrow their hearts"]
WORDS = " ".join(LINES).split()


def scripted(track):
    return video_page(scripted_player(track))


def test_it_gives_a_transcript_and_never_asks_for_the_video(kb, site):
    site.serve("/en.vtt", rolling_vtt(timed(LINES)))
    kb.run("add", site.serve("/talk", scripted("/en.vtt")), as_process=True)
    assert words_of(kb.notes()[0].body) == WORDS
    assert site.paths == ["/talk", "/talk", "/en.vtt"]


def test_a_streams_subtitles_are_pieced_together(site, capture):
    site.serve(
        "/all.m3u8",
        '#EXTM3U\n#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="English",LANGUAGE="en",URI="en.m3u8"\n'
        '#EXT-X-STREAM-INF:BANDWIDTH=1000,SUBTITLES="s"\nvideo.m3u8\n',
    )
    site.serve("/en.m3u8", "#EXTM3U\n#EXTINF:5,\n1.vtt\n#EXTINF:5,\n2.vtt\n#EXT-X-ENDLIST\n")
    site.serve("/video.m3u8", "#EXTM3U\n#EXTINF:10,\n1.ts\n#EXT-X-ENDLIST\n")
    site.serve("/1.vtt", vtt(timed(LINES)[:2]))
    site.serve("/2.vtt", vtt(timed(LINES)[1:]))
    player = (
        "<script>var p = videojs('p'); p.src({src: '/all.m3u8', type: 'application/x-mpegURL'});</script>"
    )
    note = capture(site.serve("/talk", video_page(player)))
    assert words_of(note.body) == WORDS and f"[0:00]({site.base}/talk#t=0)" in note.body
    assert "/1.ts" not in site.paths


@pytest.mark.parametrize(
    "player",
    [
        '<meta name="twitter:player" content="{base}/watch">',
        '<script type="application/ld+json">{{"@context": "https://schema.org", "@type": "VideoObject", '
        '"contentUrl": "{base}/watch"}}</script>',
        "",
    ],
)
def test_an_address_that_may_be_the_videos_own_is_not_followed(app, site, capture, player):
    capture(site.serve("/talk", video_page(player.format(base=site.base))))
    assert site.paths == ["/talk", "/talk"] and not app.ledger.unfinished()


@pytest.mark.parametrize("way", ["directly", "by a redirect", "by ftp"])
def test_it_takes_the_systems_proxy_and_reaches_no_private_address(app, web, site, capture, way):
    track = site.serve("/en.vtt", vtt(timed(LINES)))
    if way == "by a redirect":
        track = web.redirect("http://talks.example/en.vtt", track)
    elif way == "by ftp":
        track = web.redirect("http://talks.example/en.vtt", track.replace("http:", "ftp:"))
    note = capture(web.serve("http://talks.example/talk", scripted(track)), "clipboard")
    assert web.paths.count(note.source) == 2 and not site.requests
    assert (note.status, "Transcript" in note.body) == ("", False)
    assert way == "by ftp" or "private address" in app.ledger.error_about([note.id])


def test_a_huge_track_is_refused(app, site, capture):
    site.serve("/en.vtt", b"WEBVTT" + b" " * 21_000_000)
    assert "limit of 20 MB" in app.ledger.error_about([capture(site.serve("/talk", scripted("/en.vtt"))).id])


@pytest.fixture
def read(monkeypatch, tmp_path):
    """Reads the subtitles of a video that an extractor describes so, in the form that yt-dlp documents."""
    # Importing yt-dlp patches these libraries, which would change how every other test's requests use a proxy.
    with mock.patch.dict(vars(requests.adapters)), mock.patch.dict(vars(urllib3.util.url)):
        in_child = import_module("kbtray.capture.transcripts.in_child")

    def read(video, warning="", language=""):
        def extract_info(reader, *_, **__):
            reader.report_warning(warning)
            return {"webpage_url": "https://www.bilibili.com/video/BV1?p=2", "formats": [{}], **video}

        monkeypatch.setattr(in_child._Reader, "extract_info", extract_info)
        visit = video_sites.VideoVisit(Recording("http://127.0.0.1/", language=language), ["127.0.0.1"], [])
        return in_child.read_subtitles(visit, tmp_path / "subtitles")

    return read


def track(text):
    return [{"ext": "srt", "data": srt(timed([text]))}]


def test_scrolling_comments_are_no_transcript_and_a_sign_in_is_asked_for(read, site):
    subtitles = {"danmaku": [{"ext": "xml", "url": f"{site.base}/comments.xml"}]}
    assert not read({"subtitles": subtitles}).cues
    with pytest.raises(KbtrayError) as failure:
        read({"subtitles": subtitles}, "Subtitles are only available when logged in. Use --cookies")
    assert failure.value.code is ErrorCode.SIGN_IN
    subtitles |= {"ai-en": track("machine"), "ai-zh": track("机器")}
    found = read({"subtitles": subtitles, "chapters": [{"start_time": 0, "title": "开场"}]}, language="zh")
    assert (found.cues[0].text, found.chapters[0].text) == ("机器", "开场")
    assert found.stem == "https://www.bilibili.com/video/BV1?p=2&t=" and not site.requests


def test_the_original_language_wins_and_an_empty_track_gives_way(read, site):
    machine = {
        "de": [{"ext": "vtt", "url": f"{site.base}/machine?lang=ja&tlang=de"}],
        "ja-orig": [{"ext": "vtt", "url": site.serve("/machine", vtt(timed(["機械"])))}],
    }
    formats = [{"language": "de", "language_preference": -1}, {"language": "ja", "language_preference": 10}]
    video = {"automatic_captions": machine, "formats": formats, "subtitles": {"en": track("person")}}
    assert read(video, language="en").cues[0].text == "機械"
    video["subtitles"]["ja"] = track("人")
    assert read(video).cues[0].text == "人"
    video["subtitles"]["ja"] = [{"ext": "vtt", "url": site.serve("/empty")}]
    assert read(video).cues[0].text == "機械"


@pytest.mark.parametrize(("age", "code"), [(10, ErrorCode.NONE), (40, ErrorCode.OLD_YT_DLP)])
@pytest.mark.parametrize(
    ("video", "warning"),
    [({}, "There are missing subtitles languages."), ({"formats": []}, "Not available.")],
)
def test_what_a_site_withholds_is_a_failure_that_blames_only_an_old_copy(
    read, monkeypatch, age, code, video, warning
):
    monkeypatch.setattr(video_sites, "release_day", lambda: date.today() - timedelta(age))
    with pytest.raises(KbtrayError, match="could not read") as failure:
        read(video, warning)
    assert failure.value.code is code


def test_the_note_and_doctor_say_how_to_cure_an_old_copy(kb, site, capture, finish, monkeypatch, tmp_path):
    def pretend_age(days):
        """The child reads the version too, so it is changed where the installer records it."""
        (record := tmp_path / "old" / "yt_dlp-0.dist-info").mkdir(parents=True, exist_ok=True)
        (record / "METADATA").write_text(
            f"Name: yt-dlp\nVersion: {date.today() - timedelta(days):%Y.%m.%d}\n"
        )
        monkeypatch.syspath_prepend(record.parent)
        kb.env["PYTHONPATH"] = f"{record.parent}:{CHECKOUT}"
        monkeypatch.setenv("PYTHONPATH", kb.env["PYTHONPATH"])

    def check():
        return next(each for each in kb.json("doctor") if each["name"] == "subtitles")

    pretend_age(40)
    site.serve("/en.vtt", "")
    note = capture(site.serve("/talk", scripted("/en.vtt")))
    assert note.body.endswith("Run kbtray doctor to see how to update it.*") and not note.status
    assert (check()["status"], "Run: " in check()["detail"]) == ("warning", True)
    pretend_age(1)
    site.serve("/en.vtt", vtt(timed(LINES)))
    kb.app.ledger.retry(kb.app.ledger.problems())
    assert "doctor" not in (note := finish(note.id)).body and words_of(note.body) == WORDS
    assert check()["status"] == "ok"


@pytest.mark.parametrize(("kind", "visits"), [("product", 1), ("article", 1), ("website", 2), ("", 2)])
def test_a_page_that_calls_itself_something_else_is_not_a_videos(site, capture, kind, visits):
    head = f'<meta property="og:type" content="{kind}">'
    head += '<script type="application/ld+json">{"@type": "VideoObject", "name": "A clip"}</script>'
    capture(site.serve("/mug", video_page("", "A mug", head).replace("The blurb.", "It is blue. " * 30)))
    assert site.paths == ["/mug"] * visits


def test_the_first_of_several_videos_is_not_taken_for_the_pages(app, site, capture):
    site.serve("/en.vtt", vtt(timed(LINES)))
    others = '<video src="/1.mp4"><track src="/en.vtt" srclang="en"></video><video src="/2.mp4"></video>'
    note = capture(site.serve("/talk", video_page(f"<div id=player></div><aside>{others}</aside>")))
    assert "Transcript" not in note.body and not app.ledger.problems()
