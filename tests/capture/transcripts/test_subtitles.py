"""A page's own tracks and its feed's transcript follow the note. Every address is on loopback."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from kbtray.capture import browser
from kbtray.capture.captures import Capture
from kbtray.capture.drawn_intake import save_drawn_page
from kbtray.capture.job_kinds import IMPORTED_SUBTITLES, SUBTITLES
from kbtray.text.highlighting import with_highlights
from kbtray.text.highlights import Highlight
from kbtray.vault.edits import new_version_of
from kbtray.vault.highlights import add_highlight
from kbtray.vault.note import Edit
from tests.support import screen
from tests.support.instance import wait_for
from tests.support.site import article
from tests.support.subtitles import paragraphs_of, scripted_player, srt, timed, video_page, vtt, words_of

CUES = [(0, 3, "Welcome to the talk."), (754, 757, "Zebrafish regrow their hearts.")]
CHAPTERS = [(0, 700, "Opening"), (700, 800, "Regeneration")]
PLAYER = '<video src="/v.mp4"><track src="/en.vtt" srclang="en"><track kind="chapters" src="/ch.vtt"></video>'


@pytest.fixture
def talk(site):
    site.serve("/en.vtt", vtt(CUES), "text/vtt")
    site.serve("/ch.vtt", vtt(CHAPTERS), "text/vtt")
    return site.serve("/talk", video_page(PLAYER))


def test_a_track_becomes_paragraphs_under_chapters_and_a_hit_opens_its_moment(kb, site, talk):
    assert kb.json("add", talk)[0]["status"] == "ok"
    (note,) = kb.notes("")
    assert note.body.endswith(
        f"## Transcript\n\n### Opening\n\n[0:00]({site.base}/v.mp4#t=0) Welcome to the talk.\n\n"
        f"### Regeneration\n\n[12:34]({site.base}/v.mp4#t=754) Zebrafish regrow their hearts."
    )
    assert note.is_untouched and "/v.mp4" not in site.paths
    moments = {
        words: kb.json("search", words)[0][0]["moment"] for words in ("hearts", "regeneration", "blurb")
    }
    assert moments == dict.fromkeys(["hearts", "regeneration"], f"{site.base}/v.mp4#t=754") | {"blurb": ""}
    assert f"{site.base}/v.mp4#t=754\n" in kb.run("search", "zebrafish").stdout
    assert "The blurb. Opening Welcome to" in kb.json("list")[0]["summary"]


def test_a_page_with_little_but_a_player_is_not_a_short_page(site, talk, capture):
    note = capture(site.serve("/bare", f"<title>Bare</title><h1>Bare</h1>{PLAYER}"))
    assert (note.status, words_of(note.body)[0]) == ("", "Welcome")


@pytest.mark.parametrize(("title", "chosen"), [("混合检索", "zh"), ("Hybrid search", "en")])
def test_a_persons_track_in_the_spoken_language_is_chosen(site, capture, title, chosen):
    labels = {
        "fr": ("fr", ""),
        "auto": ("zh", "中文（自动生成）"),
        "zh": ("zh-CN", "中文"),
        "en": ("en-GB", ""),
    }
    tracks = ""
    for name, (language, label) in labels.items():
        tracks += (
            f'<track src="{site.serve(f"/{name}", srt(timed([name])))}" srclang="{language}" label="{label}">'
        )
    assert words_of(capture(site.serve("/a", video_page(f"<video>{tracks}</video>", title))).body) == [chosen]


def test_no_subtitles_are_no_problem_and_a_sidebars_video_is_not_the_pages(app, site, talk, capture):
    silent = capture(site.serve("/silent", video_page('<video src="/v.mp4"></video>')))
    beside = capture(
        site.serve("/news", article("News").replace("</body>", f"<aside>{PLAYER}</aside></body>"))
    )
    assert "Transcript" not in silent.body + beside.body
    assert not app.ledger.unfinished() and "/v.mp4" not in site.paths


def test_the_setting_turns_it_off(kb, site, talk, capture):
    kb.set(capture__save_transcripts=False)
    assert "Transcript" not in capture(talk).body and site.paths == ["/talk"]


@pytest.mark.parametrize("answer", [{"status": 503}, {"status": 404}, {"body": "<html>Not subtitles"}])
def test_a_failure_leaves_the_note_whole_and_a_retry_completes_it(kb, site, talk, answer):
    site.serve("/en.vtt", **answer)
    assert "Transcript: " in kb.run("add", talk).stderr
    (note,) = kb.notes("")
    assert "Transcript" not in note.text and "The blurb." in note.body
    assert [problem["is_quiet"] for problem in kb.json("status")[0]["problems"]] == [True]
    site.serve("/en.vtt", vtt(CUES))
    kb.run("retry")
    assert len(paragraphs_of(kb.notes()[0].body)) == 2


def test_a_copied_public_page_cannot_have_a_private_track_fetched(app, web, site, capture):
    track = site.serve("/secret.vtt", vtt(CUES))
    note = capture(web.serve("http://talks.example/a", video_page(f'<video><track src="{track}"></video>')))
    assert "Transcript" not in note.body and not site.requests
    assert "private address" in app.ledger.error_about([note.id])


def test_words_from_a_trusted_host_make_a_public_note_private(web, site, trust, capture):
    trust(site)
    track = site.serve("/secret.vtt", vtt(CUES))
    note = capture(web.serve("http://talks.example/a", video_page(f'<video><track src="{track}"></video>')))
    assert note.is_private and "Zebrafish" in note.body


def test_fetching_again_keeps_the_transcript_and_its_highlights(kb, app, site, talk, capture):
    note = capture(talk)
    add_highlight(app.vault, note.path, "regrow their hearts", "Really?")
    site.serve("/talk", video_page(PLAYER).replace("The blurb.", "The blurb. Now longer."))
    kb.run("refetch", note.id)
    (note,) = kb.notes()
    assert "Now longer" in note.body and note.body.count("Zebrafish") == 1
    assert [(each.text, each.comment) for each in note.highlights] == [("regrow their hearts", "Really?")]
    assert site.paths.count("/en.vtt") == 1


def test_a_deleted_transcript_stays_deleted_until_it_is_asked_for(kb, talk, capture):
    note = capture(talk)
    kb.write(note.path, note.text.partition("## Transcript")[0] + "My own words.\n")
    kb.run("refetch", "--force", note.id)
    assert "Zebrafish" not in kb.app.vault.find(note.id).body
    kb.run("transcribe", note.id)
    assert "My own words.\n\n## Transcript" in kb.app.vault.find(note.id).body
    assert "already has" in kb.run("transcribe", note.id, code=1).stderr


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("## Transcript\n", "## Transcript\n\nMy own words about all that follows here.\n"),
        ("### Regeneration", "> My own words\n\n- and a list of them\n\n### Regeneration"),
        ("Zebrafish", "Zebra fish"),
    ],
)
def test_a_transcript_that_the_user_has_edited_is_still_one_and_no_new_version(
    kb, site, talk, capture, finish, old, new
):
    note = capture(talk)
    kb.write(note.path, note.text.replace(old, new))
    assert "already has" in kb.run("transcribe", note.id, code=1).stderr
    kb.run("refetch", note.id)
    finish(save_drawn_page(kb.app, Capture("browser", talk), "text/html", video_page(PLAYER).encode()).id)
    assert not kb.app.ledger.problems()
    assert [each.body for each in kb.notes()] == [note.body.replace(old, new)]


def test_a_page_that_has_changed_is_still_a_new_version_of_an_edited_note(kb, site, talk, capture):
    note = capture(talk)
    kb.write(note.path, note.text.replace("Zebrafish", "Zebra fish"))
    site.serve("/talk", video_page(PLAYER).replace("The blurb.", "The blurb. Now longer."))
    kb.run("refetch", note.id)
    assert "Now longer" in kb.app.vault.read(new_version_of(note.path)).body


def test_advice_and_then_the_transcript_stand_ahead_of_quoted_highlights(app, site, talk, capture, finish):
    site.serve("/en.vtt", status=503)
    note = capture(talk)
    app.vault.edit(
        note.path, lambda now: Edit(body=with_highlights(now.body, [Highlight("Not on the page")]))
    )
    for answer, late in [({"status": 401}, "*Transcript: "), ({"body": vtt(CUES)}, "## Transcript")]:
        site.serve("/en.vtt", **answer)
        app.ledger.retry(app.ledger.problems())
        note = finish(note.id)
        assert note.body.count("Transcript") == 1 and note.body.index(late) < note.body.index("## Highlights")
        assert note.is_untouched and [each.text for each in note.highlights] == ["Not on the page"]


def test_a_hit_opens_the_notes_own_recording_whatever_else_the_page_links_to(kb, site, talk, capture):
    clip = '<p><a href="https://other.example/watch?v=1&t=65">1:05</a> A clip about newts</p>'
    capture(site.serve("/a", article("Show notes").replace("</p>", f"</p>{clip}{PLAYER}", 1)))
    assert kb.json("search", "zebrafish")[0][0]["moment"] == f"{site.base}/v.mp4#t=754"


def test_an_imports_subtitles_wait_their_turn(kb, app, site, trust, talk, tmp_path):
    trust(site)
    (links := tmp_path / "links.txt").write_text(talk)
    kb.run("import", links)
    assert len(app.ledger.unfinished(IMPORTED_SUBTITLES)) == 1 and "/en.vtt" not in site.paths


@pytest.mark.parametrize(
    "identity",
    ["<link>{page}?utm_source=rss</link>", '<enclosure url="{base}/2.mp3"/>', "<title>A Talk!</title>"],
)
@pytest.mark.parametrize("is_json", [False, True])
def test_an_episode_gets_its_own_transcript_from_the_feed(site, capture, identity, is_json):
    segments = [{"startTime": start, "endTime": end, "body": text} for start, end, text in CUES]
    site.serve("/2.txt", json.dumps({"segments": segments}) if is_json else srt(CUES))
    site.serve("/1.txt", srt(timed(["Another episode"])))
    site.serve("/2.json", json.dumps({"chapters": [{"startTime": 700, "title": "Hearts"}]}))
    kind = "application/json" if is_json else "application/x-subrip"
    feed = f"""<?xml version="1.0"?><rss xmlns:podcast="https://podcastindex.org/namespace/1.0"><channel>
        <item><title>First & best</title><podcast:transcript url="/1.txt" type="{kind}"/></item>
        <item>{identity}<podcast:transcript url="/2.html" type="text/html"/>
        <podcast:transcript url="/2.txt" type="{kind}"/><podcast:chapters url="/2.json"/></item></channel></rss>"""
    site.serve("/feed", feed.format(page=f"{site.base}/2", base=site.base), "application/rss+xml")
    head = '<meta property="og:audio" content="/2.mp3"><link rel=alternate type="application/rss+xml" href="/feed">'
    note = capture(site.serve("/2", video_page("", head=head)))
    assert note.body.endswith(
        f"### Hearts\n\n[12:34]({site.base}/2.mp3#t=754) Zebrafish regrow their hearts."
    )
    assert site.paths == ["/2", "/feed", "/2.txt", "/2.json"]


def test_an_articles_feed_is_not_fetched(site, capture):
    link = '<link rel=alternate type="application/rss+xml" href="/feed"></head>'
    capture(site.serve("/a", article("News").replace("</head>", link)))
    assert site.paths == ["/a"]


@pytest.mark.skipif(sys.platform != "linux", reason="closes an X window")
@pytest.mark.usefixtures("desktop")
def test_a_track_behind_a_sign_in_says_so_and_is_fetched_with_it_for_own_links_alone(
    kb, app, web, capture, finish
):
    base = "http://talks.example"

    def for_members(request):
        is_member = "member=1" in request.headers.get("Cookie", "")
        request.reply(vtt(CUES) if is_member else "", status=200 if is_member else 401)

    web.handle(f"{base}/en.vtt", for_members)
    web.serve(f"{base}/login", "<title>Welcome</title>", headers={"Set-Cookie": "member=1; HttpOnly"})
    own = [
        capture(web.serve(f"{base}/{number}", video_page(player, f"Talk {number}")), "clipboard")
        for number, player in enumerate([PLAYER, scripted_player("/en.vtt")])
    ]
    others = capture(web.serve(f"{base}/shared", video_page(PLAYER, "Shared")), "feishu")
    for note in own:
        assert note.body.endswith("run: kbtray sign-in talks.example*") and not (
            note.status or note.is_private
        )
    assert "Copy this link yourself" in others.body
    assert "kbtray sign-in talks.example" in kb.run("doctor").stdout

    with ThreadPoolExecutor() as pool:
        signing_in = pool.submit(browser.sign_in, app, f"{base}/login")
        wait_for(lambda: f"{base}/login" in web.paths and screen.focused_title().startswith("Sign in"))
        screen.press("alt+F4")
        assert {note.id for note in own} <= set(signing_in.result(60))
    for note in (finish(note.id) for note in own):
        assert "Zebrafish" in note.body and "sign-in" not in note.body and note.is_private
    assert "Zebrafish" not in finish(others.id).body
    assert [job.key for job in app.ledger.unfinished(SUBTITLES)] == [others.id]
    assert "Zebrafish" in capture(others.source, "clipboard").body


def test_another_host_learns_only_the_site_of_the_page(web, capture):
    track = web.serve("http://cdn.example/en.vtt", vtt(CUES))
    page = video_page(f'<video><track src="{track}"></video>')
    capture(web.serve("http://talks.example/plans?token=0123456789abcdef", page))
    assert [sent["Referer"] for url, sent in web.requests if url == track] == ["http://talks.example/"]


@pytest.mark.parametrize(("file", "words"), [("/2.mp3", []), ("/1.mp3", ["Old"])])
def test_an_episode_that_the_feed_lacks_does_not_get_that_of_a_namesake(site, capture, file, words):
    site.serve("/1.srt", srt(timed(["Old"])))
    site.serve(
        "/feed",
        f"""<rss xmlns:podcast="https://podcastindex.org/namespace/1.0"><channel><item><title>Mailbag</title>
        <link>{site.base}/?p=1</link><enclosure url="{site.base}/counted/1.mp3?from=rss"/>
        <podcast:transcript url="/1.srt" type="application/srt"/></item></channel></rss>""",
    )
    head = f'<meta property="og:audio" content="{file}"><link type="application/rss+xml" href="/feed">'
    assert words_of(capture(site.serve("/mailbag", video_page("", "Mailbag", head))).body) == words
