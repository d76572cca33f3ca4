"""Transcripts through the real tray on a real desktop."""

from tests.support.fake_speech import FakeSpeech, speech
from tests.support.gui.driver import TOAST
from tests.support.instance import wait_for
from tests.support.subtitles import video_page, vtt


def test_a_copied_video_gets_its_subtitles_and_a_hit_plays_from_its_moment(kb, site, opened, start_tray):
    site.serve("/en.vtt", vtt([(0, 3, "Welcome. " * 9), (754, 757, "Zebrafish regrow their hearts.")]))
    tray = start_tray(kb)
    tray.copy(site.serve("/talk", video_page('<video src="/v.mp4"><track src="/en.vtt"></video>')))
    (path,) = wait_for(lambda: [note.path for note in kb.notes() if "Zebrafish" in note.body])
    tray.search("zebrafish", path)
    tray.choose_in_popup("Play from 12:34")
    assert opened() == f"{site.base}/v.mp4#t=754"


def test_transcribing_is_asked_for_in_the_popup_and_announced(kb, site, start_tray):
    site.serve("/7.mp3", speech([1, 2], "mp3"))
    kb.run("add", site.serve("/7", video_page("", head='<meta property="og:audio" content="/7.mp3">')))
    (note,), tray = kb.notes(), start_tray(kb)
    tray.search("blurb", note.path)
    tray.choose_in_popup("Transcribe")
    tray.await_text(TOAST, "llm.speech_model")
    assert not kb.app.ledger.problems()
    with FakeSpeech() as service:
        kb.set(llm__speech_model="whisper", llm__speech_base_url=service.base_url)
        tray.choose_in_popup("Transcribe")
        tray.await_text(TOAST, "Transcript added")
    assert "word1 word2" in kb.notes()[0].body
