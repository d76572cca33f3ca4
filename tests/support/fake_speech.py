"""A transcription endpoint on loopback, as OpenAI documents it. It hears a language whose words are tones."""

import email
import io
import json
import wave

import av
import numpy as np

from tests.support.site import Site

WORD_SECONDS, PAUSE_SECONDS = 1.6, 0.4
_LOWEST, _STEP = 300, 10  # hertz
_CODECS = {"wav": "pcm_s16le", "mp3": "libmp3lame", "ogg": "libopus", "mp4": "aac", "adts": "aac"}


def speech(numbers, container="wav", rate=16_000):
    """A recording that says `word7` for a 7, every two seconds, and nothing for None."""
    times, pause = np.arange(int(WORD_SECONDS * rate)) / rate, np.zeros(int(PAUSE_SECONDS * rate))
    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(_CODECS[container], rate=rate, layout="mono")
        for number in numbers:
            tone = 0 * times if number is None else np.sin(2 * np.pi * (_LOWEST + _STEP * number) * times)
            samples = (np.concatenate([tone, pause]) * 12_000).astype(np.int16)
            frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
            frame.sample_rate = rate
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return file.getvalue()


def said(numbers):
    return [f"word{number}" for number in numbers]


class FakeSpeech(Site):
    """`faults` maps a request's number, from 1, to a status or a function. A word that is cut in two is heard twice."""

    def __init__(self):
        super().__init__()
        self.base_url = self.handle("/v1/audio/transcriptions", self._answer).removesuffix(
            "/audio/transcriptions"
        )
        self.faults = {}
        self.gives_times = True
        self.most_seconds = 1400
        self.files = []  # the name and content of each file that was transcribed
        self.seconds_heard = 0

    @property
    def keys(self):
        return [headers.get("Authorization", "").removeprefix("Bearer ") for _, headers in self.requests]

    def _answer(self, request):
        body = request.rfile.read(int(request.headers["Content-Length"]))
        form = email.message_from_bytes(
            f"Content-Type: {request.headers['Content-Type']}\n\n".encode() + body
        )
        parts = {part.get_param("name", header="Content-Disposition"): part for part in form.get_payload()}
        name, sound = parts["file"].get_filename(), parts["file"].get_payload(decode=True)
        is_verbose = parts["response_format"].get_payload() == "verbose_json"

        def refuse(status, words=""):
            request.reply(json.dumps({"error": {"message": words}}), "application/json", status)

        if fault := self.faults.get(len(self.requests)):
            return fault(request) if callable(fault) else refuse(fault)
        if len(sound) > 25_000_000:
            return refuse(413)
        if name.rpartition(".")[2] not in ("flac", "mp3", "mp4", "mpeg", "mpga", "m4a", "ogg", "wav", "webm"):
            return refuse(400, "Invalid file format.")
        if is_verbose and not self.gives_times:
            return refuse(400, "response_format 'verbose_json' is not compatible with this model.")
        samples, rate = _samples(sound)
        if (seconds := len(samples) / rate) > self.most_seconds:
            return refuse(400, f"audio duration {seconds} seconds is longer than the maximum for this model")
        self.files.append((name, sound))
        self.seconds_heard += seconds
        segments = list(_words(samples, rate))
        reply = {"text": "".join(each["text"] for each in segments)} | (
            {"segments": segments} if is_verbose else {}
        )
        return request.reply(json.dumps(reply), "application/json")


def _samples(sound):
    if sound.startswith(b"RIFF"):
        with wave.open(io.BytesIO(sound)) as file:
            return np.frombuffer(file.readframes(file.getnframes()), np.int16) / 32_768, file.getframerate()
    with av.open(io.BytesIO(sound)) as file:
        frames = list(file.decode(audio=0))
        return np.concatenate([frame.to_ndarray()[0] for frame in frames]), frames[0].sample_rate


def _words(samples, rate):
    step = rate // 50
    is_loud = np.abs(samples[: len(samples) // step * step]).reshape(-1, step).mean(axis=1) > 0.05
    edges = np.flatnonzero(np.diff(np.concatenate([[0], is_loud, [0]]))) * step
    for start, end in edges.reshape(-1, 2).tolist():
        hertz = np.abs(np.fft.rfft(samples[start:end])).argmax() * rate / (end - start)
        yield {"start": start / rate, "end": end / rate, "text": f" word{round((hertz - _LOWEST) / _STEP)}"}
