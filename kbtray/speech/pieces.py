"""This module cuts a long sound into pieces, at pauses, so that no word is cut in two."""

import io
import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kbtray.speech.workspace import RATE, SAMPLE_BYTES

Samples = NDArray[np.int16]

_PAUSE = RATE * 3 // 10
_SEARCHED = 4  # The pause is looked for in the last quarter.
_FAINTEST = 30  # of 32,767


def piece_at(sound: Path, start: int, most_seconds: int) -> Samples:
    """Return the samples from `start` to the sound's end, or else to the quietest moment near the limit."""
    most = most_seconds * RATE
    samples = np.fromfile(sound, np.int16, count=most + 1, offset=start * SAMPLE_BYTES)
    if len(samples) <= most:
        return samples
    searched_from = most - most // _SEARCHED
    loudness = np.abs(samples[searched_from:most].astype(np.int64)).cumsum()
    return samples[: searched_from + int((loudness[_PAUSE:] - loudness[:-_PAUSE]).argmin()) + _PAUSE // 2]


def is_silent(samples: Samples) -> bool:
    """Return whether there is nothing to hear. Given silence, speech models make words up."""
    return bool(samples.min() > -_FAINTEST and samples.max() < _FAINTEST)


def as_wav(samples: Samples) -> bytes:
    """Return a WAV file, which is the one format that every service and local server takes."""
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, SAMPLE_BYTES, RATE, 0, "NONE", ""))
        writer.writeframes(samples.tobytes())
    return file.getvalue()
