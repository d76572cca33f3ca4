"""This module turns a sentence-transformers repository into an 8-bit ONNX graph, with no PyTorch.

The table of token vectors, which is most of a multilingual model, stays outside the graph. It is mapped from disk, so
only the tokens in use take memory.
"""

import json
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  # Importing it teaches NumPy to read weights in bfloat16.
import msgspec
import numpy as np
from onnx import save_model
from safetensors import SafetensorError, safe_open

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.semantic import vocabulary
from kbtray.index.semantic.calibration import calibrate
from kbtray.index.semantic.graphs import ARCHITECTURES
from kbtray.index.semantic.model import CARD, GRAPH, TOKENS, WEIGHTS, ModelInfo
from kbtray.index.semantic.records import quantised, vector_type
from kbtray.index.storage.segments import checksum
from kbtray.storage.atomic import storage_errors

_ROWS_AT_ONCE = 20_000


def convert(source: Path, target: Path, name: str, fingerprint: str) -> None:
    """Write the installed form of the model in `source` into the empty folder `target`."""
    with storage_errors(target):
        _convert(source, target, name, fingerprint)
    calibrate(target)


def _convert(source: Path, target: Path, name: str, fingerprint: str) -> None:
    try:
        config = _read_json(source / "config.json")
        kind = (config.get("model_type", ""), config.get("hidden_act") or config.get("hidden_activation", ""))
        if kind not in ARCHITECTURES:
            raise KbtrayError(
                tr("{model} is neither a BERT nor a model like Granite, so kbtray cannot run it.", model=name)
            )
        pools_first_token = _read_json(source / "1_Pooling/config.json").get("pooling_mode_cls_token", False)
        with safe_open(source / WEIGHTS, "numpy") as weights:
            graph = ARCHITECTURES[kind](weights, config, pools_first_token=pools_first_token)
            save_model(graph.build(), target / GRAPH)
            _save_tokens(graph.tensor(graph.token_table), target / TOKENS)
        vocabulary.convert(source, target)
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise KbtrayError(tr("The files of {model} are damaged or incomplete.", model=name)) from error
    prompts = _read_json(source / "config_sentence_transformers.json").get("prompts") or {}
    if "e5-" in name.lower():  # The E5 repositories name their prompts only in prose.
        prompts = {"query": "query: ", "passage": "passage: "}
    longest = _read_json(source / "sentence_bert_config.json").get("max_seq_length", graph.most_tokens)
    info = ModelInfo(
        fingerprint=fingerprint,
        checksum=checksum(target),
        dimensions=config["hidden_size"],
        most_tokens=min(longest, graph.most_tokens),
        pools_first_token=pools_first_token,
        query_prompt=prompts.get("query", ""),
        passage_prompt=prompts.get("passage", prompts.get("document", "")),
    )
    (target / CARD).write_bytes(msgspec.json.encode(info))


def _read_json(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.exists() else {}


def _save_tokens(table: Any, file: Path) -> None:
    count, width = table.shape
    rows = np.lib.format.open_memmap(file, "w+", vector_type(width), (count,))
    for start in range(0, count, _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        rows[part] = quantised(table[part])
    rows.flush()
