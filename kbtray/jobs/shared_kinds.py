"""These kinds of job are queued by one feature and run by another, so they lie below both."""

from dataclasses import replace

import msgspec

from kbtray.jobs.kinds import JobKind, Lane, NoPayload


class Post(msgspec.Struct, frozen=True):
    """A Post is a review to send to the Feishu group."""

    text: str  # The first line is the title.
    notes: list[str] = []  # the ids or paths of the notes that it quotes


class Recordings(msgspec.Struct, frozen=True):
    """These are the attachments to transcribe, by name. With none, it is whatever recording the note has."""

    names: tuple[str, ...] = ()


SEND_TO_FEISHU = JobKind("feishu_send", Post, Lane.ENGINE, "kbtray.feishu.sending:send")
DESCRIBE_IMAGES = JobKind(
    "describe_images", NoPayload, Lane.ENGINE, "kbtray.feishu.inbox.pictures:describe_images"
)
SUMMARY = JobKind(
    "summary",
    NoPayload,
    Lane.BACKGROUND,
    "kbtray.recall.summaries.summarising:summarise",
    is_awaited=False,
    is_quiet=True,
)
TRANSCRIPTION = JobKind(
    "transcription", Recordings, Lane.BACKGROUND, "kbtray.speech.transcribing:transcribe", follows_note=True
)
# Voice messages queue apart, so that they do not wait behind a long podcast.
VOICE = replace(TRANSCRIPTION, name="voice", is_quiet=True)
