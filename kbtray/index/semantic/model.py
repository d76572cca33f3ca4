"""This module says where an installed model lives and what is known of it. Any process can afford to import it."""

import hashlib
import re
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from kbtray.core.i18n import tr
from kbtray.settings.search import DEFAULT_MODEL, FORMER_MODEL

if TYPE_CHECKING:
    from kbtray.context import Context

# These files are in a model's repository.
WEIGHTS, PIECES, TOKENIZER = "model.safetensors", "sentencepiece.bpe.model", "tokenizer.json"
# These files are in an installed model's folder.
CARD, GRAPH, TOKENS, BYTE_PAIRS = "card", "encoder.onnx", "tokens.npy", "byte_pairs.msgpack"


class Calibration(msgspec.Struct, frozen=True):
    """A Calibration holds what `calibration.py` has measured of a model."""

    averages: bytes = b""  # of passages and then of words, each in English and then in Chinese
    answer: float = 1  # the typical cosine of a query with a passage that answers it
    translation: float = 1  # the typical cosine of a word with its translation
    # how widely the likeness of unrelated texts varies, as a multiple of the default model's
    spread: float = 1


class ModelInfo(msgspec.Struct, frozen=True):
    """A ModelInfo describes an installed model. It is stored in the file that `CARD` names."""

    fingerprint: str  # of the weights
    checksum: int  # of the other files in the folder
    dimensions: int
    most_tokens: int
    pools_first_token: bool
    query_prompt: str
    passage_prompt: str
    calibration: Calibration = Calibration()  # An earlier kbtray installed its model without one.

    @property
    def label(self) -> str:
        """Return the name under which this model's vectors are stored. Those under any other are made again."""
        return f"{self.fingerprint}-{zlib.crc32(self.calibration.averages):x}"


class Pin(msgspec.Struct, frozen=True):
    """A Pin fixes which revision of a model is downloaded, and the hash of each of its files."""

    revision: str
    sha256: dict[str, str]


def sha256_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def model_folder(context: "Context") -> Path:
    """Return the folder of the model in use. The former default stays in use until the present one is installed."""
    return folder_of(context, FORMER_MODEL if has_former_model(context) else context.settings.search.model)


def has_former_model(context: "Context") -> bool:
    """Tell whether the former default is standing in for the present one."""
    return (
        context.settings.search.model == DEFAULT_MODEL
        and not read_info(folder_of(context, DEFAULT_MODEL))
        and bool(read_info(folder_of(context, FORMER_MODEL)))
    )


def newer_model_advice() -> str:
    return tr(
        "A search model that understands Chinese better is available. Run `kbtray model install` to get it."
    )


def folder_of(context: "Context", name: str) -> Path:
    """Return where the model of this name is installed, or would be."""
    label = re.sub(r"[^\w.-]", "-", Path(name).name, flags=re.ASCII)[:60]
    return context.folders.data / "models" / f"{label}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def local_source(context: "Context") -> Path | None:
    """Return the folder that the settings name in place of a Hugging Face id, if they name one."""
    name = context.settings.search.model
    return folder if name and (folder := Path(name).expanduser()).is_dir() else None


def read_info(folder: Path) -> ModelInfo | None:
    """Return what is known of the model in this folder, or None if no whole one is installed there."""
    try:
        return msgspec.json.decode((folder / CARD).read_bytes(), type=ModelInfo)
    except (OSError, msgspec.DecodeError):
        return None


def is_installed(context: "Context") -> bool:
    """Tell whether there is a model to search with."""
    return read_info(model_folder(context)) is not None
