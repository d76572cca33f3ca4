"""Speech is transcribed on request, by a fake service on loopback. The sound is really decoded and cut."""

import threading

import pytest

from kbtray.capture.extraction import extract
from kbtray.core import installation
from kbtray.jobs.shared_kinds import TRANSCRIPTION
from kbtray.speech import workspace
from tests.support.fake_speech import said, speech
from tests.support.site import article
from tests.support.subtitles import paragraphs_of, scripted_player, timed, video_page, vtt, words_of

LONG = range(300)  # ten minutes


def body_of(kb, note_id):
    return kb.app.vault.find(note_id).body


def assert_whole_and_on_time(body, numbers, leeway=1):
    assert words_of(body) == said(numbers)
    for time, text in paragraphs_of(body):
        minutes, seconds = map(int, time.split(":"))
        assert abs(60 * minutes + seconds - 2 * int(text.split()[0][4:])) <= leeway


@pytest.mark.parametrize(("name", "container"), [("a.mp3", "mp3"), ("a.opus", "ogg"), ("a.m4a", "mp4")])
def test_a_file_is_transcribed_only_on_request_and_its_words_find_it(kb, service, add, name, container):
    note_id = add(name, speech([1, 2, 3], container, 48_000))
    assert not service.requests
    kb.run("transcribe", note_id)
    note = kb.app.vault.find(note_id)
    link = f"../{note.attachment}"
    assert note.body == f"[{name}]({link})\n\n## Transcript\n\n[0:00]({link}#t=0) word1 word2 word3"
    assert kb.titles_found("word2") == ["a"] and not list(kb.folders.data.glob("speech/*"))
    assert "already has" in kb.run("transcribe", note_id, code=1).stderr


def test_a_recording_whose_parts_differ_is_heard_whole(kb, service, add):
    note_id = add("a.mp3", speech([1, 2], "mp3", 44_100) + speech([3, 4], "mp3", 22_050))
    kb.run("transcribe", note_id)
    assert words_of(body_of(kb, note_id)) == said([1, 2, 3, 4])


@pytest.mark.parametrize(("most_seconds", "gives_times"), [(1400, True), (30, True), (1400, False)])
def test_long_sound_is_cut_at_pauses_to_the_services_limits(kb, service, add, most_seconds, gives_times):
    service.most_seconds, service.gives_times = most_seconds, gives_times
    kb.run("transcribe", note_id := add("a.wav", speech(LONG)))
    assert_whole_and_on_time(body_of(kb, note_id), LONG, leeway=1 if gives_times else 15)
    assert len(service.files) >= 3 and round(service.seconds_heard) == 600
    assert len(service.requests) - len(service.files) <= 3


def test_it_resumes_after_a_failure_and_after_the_daily_cap(kb, service, add):
    service.faults = {2: 500}
    kb.set(llm__daily_calls=2)
    note_id = add("a.wav", speech(LONG))
    before = body_of(kb, note_id)
    assert "HTTP 500" in kb.run("transcribe", note_id, code=1).stderr
    assert "llm.daily_calls" in kb.run("retry", code=1).stderr
    assert (body_of(kb, note_id), len(service.files)) == (before, 2)
    kb.set(llm__daily_calls=3)
    kb.run("retry")
    assert_whole_and_on_time(body_of(kb, note_id), LONG)
    assert round(service.seconds_heard) == 600


def test_it_resumes_after_a_kill(kb, service, add):
    reached = threading.Event()
    service.faults = {2: lambda _: reached.set() or service.closing.wait()}
    command = kb.start("transcribe", note_id := add("a.wav", speech(LONG)))
    assert reached.wait(60)
    command.kill()
    command.wait()
    kb.run("retry")
    assert_whole_and_on_time(body_of(kb, note_id), LONG)
    assert round(service.seconds_heard) == 600


def test_the_sound_of_a_deleted_note_is_not_kept(kb, app, service, add):
    service.faults = {2: 500}
    kb.run("transcribe", note_id := add("a.wav", speech(LONG)), code=1)
    workspace.prune(app)
    assert workspace.minutes_heard(app, note_id) == (3, 10)
    (kb.vault / app.vault.find(note_id).path).unlink()
    kb.run("retry")
    workspace.prune(app)
    assert not list(kb.folders.data.glob("speech/*")) and len(service.requests) == 2


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"not a recording" * 100, "damaged"),
        (speech([None] * 3), "heard no words"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nADDRESS\n#EXT-X-ENDLIST\n", "damaged"),
        (b"ffconcat version 1.0\nfile other.wav\n", "damaged"),
    ],
    ids=["damaged", "silent", "playlist", "list of files"],
)
def test_a_file_with_nothing_to_hear_sends_nothing(kb, service, site, add, data, cause):
    note_id = add("a.mp3", data.replace(b"ADDRESS", site.serve("/a.mp3", speech([1], "mp3")).encode()))
    kb.write("attachments/other.wav", speech([1]))
    before = body_of(kb, note_id)
    assert cause in kb.run("transcribe", note_id, code=1).stderr
    assert body_of(kb, note_id) == before and not (service.requests or site.requests)


def test_own_files_and_private_notes_go_to_a_remote_model_only_where_allowed(kb, remote_service, add):
    note_id = add("a.wav", speech([1]))
    assert "llm.send_own_files" in kb.run("transcribe", note_id, code=1).stderr
    kb.set(llm__send_own_files=True)
    kb.run("edit", note_id, "--private")
    kb.run("transcribe", note_id, code=1)
    assert not remote_service.files and not kb.json("status")[0]["problems"]
    kb.run("edit", note_id, "--not-private")
    kb.run("transcribe", note_id)
    assert len(remote_service.files) == 1


def test_a_local_language_model_does_not_make_a_remote_speech_model_local(kb, model, remote_service, add):
    kb.run("transcribe", add("a.wav", speech([1])), code=1)
    assert not remote_service.files


def test_the_language_models_key_goes_only_to_its_own_address(kb, service, site, add):
    kb.set(llm__base_url=f"{site.base}/v1")
    kb.run("secret", "set", "llm.api_key", stdin="chat-key")
    kb.run("transcribe", add("1.wav", speech([1])))
    kb.run("secret", "set", "llm.speech_api_key", stdin="speech-key")
    kb.run("transcribe", add("2.wav", speech([2])))
    kb.run("secret", "delete", "llm.speech_api_key")
    kb.set(llm__base_url=service.base_url, llm__speech_base_url="")
    kb.run("secret", "set", "llm.api_key", stdin="shared-key")
    kb.run("transcribe", add("3.wav", speech([3])))
    assert service.keys == ["", "speech-key", "shared-key"] and not kb.files_holding("speech-key")


def test_a_copied_podcast_is_transcribed_on_request_with_times_that_link_to_it(
    kb, web, remote_service, capture
):
    sound = web.serve("http://cdn.example/7.mp3", speech([1, 2], "mp3"), "audio/mpeg")
    page = video_page("", head=f'<meta property="og:audio" content="{sound}">')
    note = capture(web.serve("http://podcast.example/episode/7", page), "clipboard")
    assert sound not in web.paths
    kb.run("transcribe", note.id)
    assert body_of(kb, note.id).endswith(f"[0:00]({sound}#t=0) word1 word2")


def test_yt_dlp_downloads_only_the_sound_of_a_video(kb, service, site, capture):
    stream = (
        '#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1000,CODECS="avc1.4d401f,mp4a.40.2",AUDIO="a"\nvideo.m3u8\n'
    )
    site.serve("/all.m3u8", stream)
    note = capture(site.serve("/talk", video_page('<video src="/all.m3u8"></video>')))
    assert "never downloads" in kb.run("transcribe", note.id, code=1).stderr
    site.serve("/all.m3u8", f'{stream}#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="sound",URI="sound.m3u8"\n')
    site.serve("/sound.m3u8", "#EXTM3U\n#EXTINF:4,\n1.aac\n#EXTINF:2,\n2.aac\n#EXT-X-ENDLIST\n")
    site.serve("/1.aac", speech([1, 2], "adts"))
    site.serve("/2.aac", speech([3], "adts"))
    kb.run("transcribe", note.id)
    assert words_of(body_of(kb, note.id)) == said([1, 2, 3]) and "/video.m3u8" not in site.paths


def test_subtitles_are_taken_before_any_money_is_spent(kb, service, site, capture):
    kb.set(capture__save_transcripts=False)
    site.serve("/en.vtt", vtt(timed(["From the track"])))
    note = capture(site.serve("/talk", video_page('<video src="/v.mp4"><track src="/en.vtt"></video>')))
    kb.run("transcribe", note.id)
    assert words_of(body_of(kb, note.id)) == ["From", "the", "track"]
    assert not service.requests and "/v.mp4" not in site.paths


def test_a_request_that_cannot_be_met_is_answered_and_leaves_no_problem(kb, app, service, site, capture):
    page = capture(site.serve("/a", article("News")))
    assert "No video or podcast" in kb.run("transcribe", page.id, code=1).stderr
    assert (
        "no video, podcast or sound" in kb.run("transcribe", kb.json("add", "words")[0]["id"], code=1).stderr
    )
    kb.set(llm__speech_model="")
    talk = capture(site.serve("/talk", video_page('<video src="/v.mp4"></video>')))
    assert "llm.speech_model" in kb.run("transcribe", talk.id, code=1).stderr
    assert not app.ledger.unfinished(TRANSCRIPTION) and "/v.mp4" not in site.paths


def test_without_the_extra_a_short_file_goes_as_it_is_and_a_long_one_names_the_cure(
    kb, service, add, monkeypatch
):
    monkeypatch.setattr(installation, "has_decoder", lambda: False)
    kb.run("transcribe", note_id := add("a.opus", voice := speech([1, 2], "ogg")))
    assert service.files == [("sound.ogg", voice)] and words_of(body_of(kb, note_id)) == said([1, 2])
    assert "speech extra" in kb.run("transcribe", add("b.wav", speech(LONG)), code=1).stderr
    assert len(service.files) == 1


def test_a_one_time_link_is_not_opened_again(kb, service, site, capture):
    note = capture(site.serve("/login/verify?token=abcdef0123456789abcdef0123456789", video_page("")))
    assert "one-time link" in kb.run("transcribe", note.id, code=1).stderr
    assert len(site.paths) == 1 and not kb.app.ledger.problems()


def test_a_silent_decoration_is_not_taken_for_the_recording(kb, service, site, capture):
    site.serve("/a.mp3", speech([1], "mp3"), "audio/mpeg")
    players = '<video src="/hero.mp4" muted autoplay loop></video><audio src="/a.mp3"></audio>'
    note = capture(site.serve("/a", article("Episode").replace("</body>", f"{players}</body>")))
    kb.run("transcribe", note.id)
    assert words_of(body_of(kb, note.id)) == said([1]) and "/hero.mp4" not in site.paths


def test_subtitles_that_only_yt_dlp_finds_are_taken_before_the_file(kb, service, site, capture):
    kb.set(capture__save_transcripts=False)
    site.serve("/en.vtt", vtt(timed(["Free"])))
    head = '<meta property="og:type" content="video.other"><meta property="og:audio" content="/a.mp3">'
    note = capture(site.serve("/talk", video_page(scripted_player("/en.vtt"), head=head)))
    kb.run("transcribe", note.id)
    assert words_of(body_of(kb, note.id)) == ["Free"] and not service.requests


def test_words_that_were_paid_for_are_kept_though_their_times_cannot_be_read(kb, service, add):
    reply = '{"text": "Hello there", "segments": [{"text": "Hello there", "start": null, "end": null}]}'
    service.faults = {1: lambda request: request.reply(reply, "application/json")}
    kb.run("transcribe", note_id := add("a.wav", speech([1])))
    assert words_of(body_of(kb, note_id)) == ["Hello", "there"] and len(service.requests) == 1


def test_fetching_a_sound_file_again_leaves_its_note_as_it_is(kb, service, site, capture):
    note = capture(site.serve("/a.mp3", speech([1], "mp3"), "audio/mpeg"))
    kb.run("transcribe", note.id)
    before = body_of(kb, note.id)
    kb.run("refetch", note.id)
    assert body_of(kb, note.id) == before


def test_a_video_sites_page_in_a_player_is_not_taken_for_a_file():
    page = video_page('<video><source type="video/youtube" src="https://www.youtube.com/watch?v=a"></video>')
    assert extract(page.encode(), "https://blog.example/a").recording.file == ""
