"""This module fetches a model from Hugging Face or its mirror. A child does the work, in `hub_files.py`."""

import os
import re
from collections.abc import Callable
from math import inf
from pathlib import Path

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.semantic.model import PIECES, TOKENIZER, WEIGHTS, Pin
from kbtray.processes import child
from kbtray.settings.search import DEFAULT_MODEL, FORMER_MODEL

HUB, MIRROR = "https://huggingface.co", "https://hf-mirror.com"
# This matches a valid id of a model on Hugging Face.
_MODEL_ID = re.compile(r"(?!.*(--|\.\.|\.git$))\b[\w.-]+\b/\b[\w.-]{1,96}\b", re.ASCII)
# huggingface_hub reads these when it is imported. Xet would talk to further hosts, and keep a cache of its own.
_ENVIRONMENT = {f"HF_HUB_DISABLE_{feature}": "1" for feature in ("TELEMETRY", "IMPLICIT_TOKEN", "XET")}
PINS = {
    DEFAULT_MODEL: Pin(
        "d0638e6c9b1f30388df3fd3187951b547c422883",
        {
            "config.json": "de948b0bdc6f356afad7a84b276d8dd7e7fe10fb9add1bb5e610621c28e41ebc",
            "1_Pooling/config.json": "8bc5c9a40814fcf48d2fbe7cfeff4bee6736c3c2a823ba0ce098985c59d12ab7",
            TOKENIZER: "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f",
            WEIGHTS: "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be",
        },
    ),
    FORMER_MODEL: Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        {
            "config.json": "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
            "sentence_bert_config.json": "70f4448f31320443fe3557cacea5abf2dcc4915dda8c80646bec9f3bb0aa5a1f",
            "1_Pooling/config.json": "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23",
            PIECES: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
            WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        },
    ),
}


def download(name: str, folder: Path, *, mirror: bool, progress: Callable[[int, int], object]) -> None:
    """Fetch the model's files. What `folder` already has of them is kept, so a download that broke off resumes.

    `progress(done, total)` counts the bytes of the weights, and may raise to stop the download.
    """
    if not _MODEL_ID.fullmatch(name):
        raise KbtrayError(tr("{model} is neither a folder nor a Hugging Face id.", model=name))
    pin = PINS.get(name)
    if mirror and not pin:
        message = tr("kbtray has no checksums for {model}, so it cannot take it from a mirror.", model=name)
        raise KbtrayError(message)
    site = MIRROR if mirror else os.environ.get("HF_ENDPOINT", HUB).rstrip("/")

    def report(counts: list[int]) -> None:
        progress(*counts)

    command = ("download-model", site, name, pin, folder)
    child.ask(*command, answer_type=object, seconds=inf, on_question=report, environment=_ENVIRONMENT)
