"""Voice messages are transcribed by themselves."""

import pytest

from tests.support.fake_feishu import File
from tests.support.fake_speech import FakeSpeech, speech
from tests.support.subtitles import words_of


def voice(*numbers):
    return File("", speech(numbers, "ogg"), "application/octet-stream")


@pytest.fixture
def service(kb):
    with FakeSpeech() as server:
        kb.set(llm__speech_model="whisper", llm__speech_base_url=server.base_url)
        yield server


def test_a_voice_message_gets_its_words_and_is_named_by_them(inbox, kb, chat, service):
    note = inbox.saved(chat.audio(voice(1, 2)))
    assert (note.title, words_of(note.body), note.is_untouched) == ("word1 word2", ["word1", "word2"], True)
    kb.run("index")
    assert kb.titles_found("word2") == ["word1 word2"] and len(service.files) == 1


def test_a_sound_file_waits_to_be_asked_for(inbox, kb, chat, service):
    note = inbox.saved(chat.file(File("talk.mp3", speech([3], "mp3"), "audio/mpeg")))
    assert not service.requests
    kb.run("transcribe", note.id)
    assert words_of(kb.app.vault.find(note.id).body) == ["word3"]


def test_a_failing_model_leaves_the_note_whole(inbox, chat, service):
    service.faults = {1: 500}
    note = inbox.saved(chat.audio(voice(1)))
    assert note.body.endswith(".opus)") and not note.status
    assert [(job.kind, job.state) for job in inbox.app.ledger.problems()] == [("voice", "queued")]


def test_without_a_model_it_stays_an_attachment_until_it_is_asked_for(inbox, kb, chat, service):
    kb.set(llm__speech_model="")
    note = inbox.saved(chat.audio(voice(1)))
    assert note.body.endswith(".opus)") and not inbox.app.ledger.unfinished()
    kb.set(llm__speech_model="whisper")
    kb.run("transcribe", note.id)
    assert kb.app.vault.find(note.id).title == "word1"
