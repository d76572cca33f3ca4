"""This module is the client for speech models. It speaks to any OpenAI-compatible transcription endpoint."""

import re
import threading
from contextlib import suppress

import msgspec

from kbtray.context import Context
from kbtray.core.addresses import is_web_address, service_of
from kbtray.core.errors import KbtrayError, NoTranscriptError, PassingError
from kbtray.core.i18n import tr
from kbtray.llm.exchange import BadRequestError, Service, api_key, exchange
from kbtray.privacy import Destination, may_send
from kbtray.settings.credentials import LLM_API_KEY, SPEECH_API_KEY
from kbtray.text.folding import as_seen, one_line
from kbtray.vault.note import Note

_READ_SECONDS = 900  # A model on a laptop may be slower than the speech.
_LONGEST_REPLY = 5_000_000
_CONTROL_TOKEN = re.compile(r"<\|[^|<>]{1,30}\|>")  # SenseVoice names the language and the mood in these.


class Segment(msgspec.Struct):
    """A Segment is a stretch of what the model heard, with its seconds from the start of the sound."""

    text: str
    start: float = 0
    end: float = 0


class _Words(msgspec.Struct):
    text: str | None = None


class _Reply(_Words):
    segments: list[Segment] | None = None


class Listener:
    """A Listener sends the sounds of one note to the speech model, and remembers whether the model gives times."""

    def __init__(self, context: Context, note_id: str) -> None:
        self._context, self._note_id = context, note_id
        self._format = "verbose_json"

    def check(self) -> None:
        """Raise unless the note's sound may be sent now. The note and the settings can change between two sounds."""
        context = self._context
        if not is_set_up(context):
            raise NoTranscriptError(
                tr(
                    "No subtitles were found. To have speech transcribed, set a speech model (llm.speech_model)."
                )
            )
        if not (note := context.vault.find(self._note_id)):
            raise KbtrayError(tr("This note has been deleted."))
        if not may_hear(context, note):
            raise NoTranscriptError(
                tr(
                    "Private notes and your own files are not sent to this speech model. "
                    "Allow that with llm.send_private or llm.send_own_files, or use a model on this computer."
                )
            )

    def hear(self, file_name: str, sound: bytes, seconds: float) -> list[Segment]:
        """Return what is said in a sound that lasts so long. It is untrusted text."""
        self.check()
        try:
            reply = self._ask(file_name, sound)
        except BadRequestError:
            if self._format == "json":
                raise
            self._format = "json"  # Some models refuse to give times.
            reply = self._ask(file_name, sound)
        segments = reply.segments or [Segment(reply.text or "", 0, seconds)]
        for each in segments:
            each.text = one_line(as_seen(_CONTROL_TOKEN.sub("", each.text)))
            each.start = min(max(each.start, 0), seconds or each.start)
        return [each for each in segments if each.text]

    def _ask(self, file_name: str, sound: bytes) -> _Reply:
        service = _service(self._context)
        fields = {"model": service.model, "response_format": self._format}
        content = {"data": fields, "files": {"file": (file_name, sound)}}
        with exchange(self._context, service, content, threading.Event(), _READ_SECONDS) as response:
            body = response.raw.read(_LONGEST_REPLY, decode_content=True)
        reply = _Reply()
        # The words have been paid for, so they are kept even if their times cannot be read.
        with suppress(msgspec.DecodeError, UnicodeError):
            reply = _Reply(msgspec.json.decode(body, type=_Words).text)
            reply = msgspec.json.decode(body, type=_Reply, strict=False)
        if reply == _Reply():
            raise PassingError(tr("The speech model's answer could not be read."))
        return reply


def is_set_up(context: Context) -> bool:
    return bool(context.settings.llm.speech_model and is_web_address(context.settings.llm.speech_address))


def may_hear(context: Context, note: Note) -> bool:
    return is_set_up(context) and may_send(context, note, Destination.SPEECH)


def _service(context: Context) -> Service:
    """Return the speech service. If it has no key of its own, the language model's serves, but only at its address."""
    settings = context.settings.llm
    address, key_name = settings.speech_address, SPEECH_API_KEY
    key = api_key(context, key_name, address)
    if not key and service_of(address) == service_of(settings.base_url):
        key = api_key(context, key_name := LLM_API_KEY, address)
    root = address.rstrip("/").removesuffix("/audio/transcriptions").removesuffix("/chat/completions")
    setting = "llm.speech_base_url" if settings.speech_base_url else "llm.base_url"
    return Service(f"{root}/audio/transcriptions", settings.speech_model, key, setting, key_name)
