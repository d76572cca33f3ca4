"""The "decode-sound" child runs this module, which turns any recording into the samples that speech models take."""

from collections.abc import Iterator
from pathlib import Path

import av

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.limits import LimitError
from kbtray.speech.workspace import RATE, SAMPLE_BYTES
from kbtray.storage.atomic import storage_errors

_MOST_HOURS = 12
# A "recording" may really be a playlist, which would have FFmpeg open other files and addresses.
_NOTHING_ELSE = {"protocol_whitelist": "none"}


def decode(source: Path, target: Path) -> int:
    """Write the recording's sound as 16-bit samples of one channel, and return how many there are."""
    with storage_errors(target), source.open("rb") as recording, target.open("wb") as samples:
        try:
            with av.open(recording, "r", options=_NOTHING_ELSE) as container:
                for frame in _frames(container):
                    samples.write(bytes(frame.planes[0])[: frame.samples * SAMPLE_BYTES])
                    _check_length(samples.tell() / SAMPLE_BYTES / RATE)
        except av.FFmpegError as error:
            raise KbtrayError(
                tr("This recording is damaged, or is in a format that is not known.")
            ) from error
        if not samples.tell():
            raise KbtrayError(tr("This recording has no sound."))
        return samples.tell() // SAMPLE_BYTES


def _frames(container: av.container.InputContainer) -> Iterator[av.AudioFrame]:
    """Yield the first sound track's frames. Podcasts are pieced together from parts, which may differ or be broken."""
    if not container.streams.audio:
        return
    _check_length((container.duration or 0) / av.time_base)
    resampler, form = _resampler(), None
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            continue
        for frame in frames:
            if form != (form := (frame.sample_rate, frame.layout.name, frame.format.name)):
                yield from resampler.resample(None)
                resampler = _resampler()
            yield from resampler.resample(frame)
    yield from resampler.resample(None)


def _resampler() -> av.AudioResampler:
    return av.AudioResampler("s16", "mono", RATE)


def _check_length(seconds: float) -> None:
    if seconds > _MOST_HOURS * 3600:
        raise LimitError(tr("This recording is longer than the limit of {count} hours.", count=_MOST_HOURS))
