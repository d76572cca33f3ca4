"""This module turns texts into unit vectors, on ONNX Runtime. Only children and commands run it, never the tray."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.loading import import_lock
from kbtray.index.semantic import vocabulary
from kbtray.index.semantic.model import GRAPH, TOKENS, ModelInfo, read_info
from kbtray.index.semantic.records import restored, unit
from kbtray.index.storage.segments import Numbers

_TOKENS_AT_ONCE = 256


def _open_session(graph: Path, threads: int) -> Any:
    with import_lock:
        import onnxruntime  # noqa: PLC0415
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _damaged() -> KbtrayError:
    return KbtrayError(tr("The search model is damaged. Run `kbtray model install` again."))


def installed_info(folder: Path) -> ModelInfo:
    """Return what is known of the model in this folder, or raise that it is damaged."""
    if not (info := read_info(folder)):
        raise _damaged()
    return info


class Encoder:
    """An Encoder turns texts into vectors with an installed model, which it holds in memory."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        self.card = installed_info(folder)
        try:
            with ThreadPoolExecutor(1) as beside:
                session = beside.submit(_open_session, folder / GRAPH, threads)
                self.tokenize = vocabulary.open_tokenizer(folder)
            self._session = session.result()
            self._table = np.load(folder / TOKENS, mmap_mode="r")
        except Exception as error:  # Each library has errors of its own, with no common base.
            raise _damaged() from error

    def encode(self, texts: Sequence[str], prompt: str = "") -> Numbers:
        """Return a unit vector for each text. Texts of equal length run together, which needs no padding."""
        vectors = np.empty((len(texts), self.card.dimensions), np.float32)
        by_length = defaultdict(list)
        for place, text in enumerate(texts):
            *ids, end = self.tokenize(prompt + text)
            ids = [*ids[: self.card.most_tokens - 1], end]
            by_length[len(ids)].append((place, ids))
        for length, group in by_length.items():
            step = max(_TOKENS_AT_ONCE // length, 1)
            for start in range(0, len(group), step):
                places, rows = zip(*group[start : start + step], strict=True)
                vectors[list(places)] = self._run(np.array(rows))
        return unit(vectors)

    def _run(self, ids: Numbers) -> Numbers:
        positions = np.tile(np.arange(ids.shape[1], dtype=np.int64), (len(ids), 1))
        inputs = {"tokens": restored(self._table[ids]), "positions": positions}
        states: Numbers = self._session.run(None, inputs)[0]
        return states[:, 0] if self.card.pools_first_token else states.mean(axis=1)
