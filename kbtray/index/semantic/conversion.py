"""This module turns a sentence-transformers repository into an 8-bit ONNX graph, with no PyTorch.

The table of token vectors, which is most of a multilingual model, stays outside the graph. It is mapped from disk, so
only the tokens in use take memory.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from onnx import TensorProto, helper, numpy_helper, save_model
from safetensors import SafetensorError, safe_open

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.semantic.model import CARD, GRAPH, PIECES, TOKENIZER, TOKENS, WEIGHTS, ModelInfo
from kbtray.index.storage.segments import checksum
from kbtray.storage.atomic import storage_errors

_RUNTIME = "com.microsoft"
_MOST_TOKENS = 128  # Longer inputs blur into their average, and cost more.
_ROWS_AT_ONCE = 20_000
# WORKAROUND: Weights get only seven bits, since processors without VNNI overflow when they multiply full bytes.
_WEIGHT_RANGE = 63


def convert(source: Path, target: Path, name: str, fingerprint: str) -> None:
    """Write the installed form of the model in `source` into the empty folder `target`."""
    with storage_errors(target):
        _convert(source, target, name, fingerprint)


def _convert(source: Path, target: Path, name: str, fingerprint: str) -> None:
    try:
        config = _read_json(source / "config.json")
        if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
            raise KbtrayError(
                tr("{model} is not a BERT model, the only kind that kbtray can run.", model=name)
            )
        with safe_open(source / WEIGHTS, "numpy") as weights:
            graph = _Graph(weights, config)
            save_model(graph.build(), target / GRAPH)
            graph.save_tokens(target / TOKENS)
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise KbtrayError(tr("The files of {model} are damaged or incomplete.", model=name)) from error
    vocabulary = PIECES if (source / PIECES).exists() else TOKENIZER
    shutil.copyfile(source / vocabulary, target / vocabulary)
    prompts = _read_json(source / "config_sentence_transformers.json").get("prompts") or {}
    if "e5-" in name.lower():  # The E5 repositories name their prompts only in prose.
        prompts = {"query": "query: ", "passage": "passage: "}
    longest = _read_json(source / "sentence_bert_config.json").get("max_seq_length", _MOST_TOKENS)
    info = ModelInfo(
        fingerprint=fingerprint,
        checksum=checksum(target),
        dimensions=config["hidden_size"],
        most_tokens=min(longest, _MOST_TOKENS),
        pools_first_token=_read_json(source / "1_Pooling/config.json").get("pooling_mode_cls_token", False),
        query_prompt=prompts.get("query", ""),
        passage_prompt=prompts.get("passage", prompts.get("document", "")),
    )
    (target / CARD).write_bytes(msgspec.json.encode(info))


def _read_json(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.exists() else {}


class _Graph:
    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        self._weights = weights
        self._config = config
        self._prefix = "bert." if any(key.startswith("bert.") for key in list(weights.keys())) else ""
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def build(self) -> Any:
        """Return a graph from token vectors and their positions, for texts of one length, to the last layer."""
        places = self._tensor("embeddings.position_embeddings.weight")[:_MOST_TOKENS]
        places = places + self._tensor("embeddings.token_type_embeddings.weight")[0]
        placed = self._node("Gather", self._constant(places), "positions")
        state = self._normalised("tokens", placed, "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            state = self._layer(state, f"encoder.layer.{number}")
        shape = ["texts", "length", self._config["hidden_size"]]
        inputs = [
            helper.make_tensor_value_info("tokens", TensorProto.FLOAT, shape),
            helper.make_tensor_value_info("positions", TensorProto.INT64, shape[:2]),
        ]
        outputs = [helper.make_tensor_value_info(state, TensorProto.FLOAT, shape)]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)

    def save_tokens(self, file: Path) -> None:
        table = self._weights.get_slice(f"{self._prefix}embeddings.word_embeddings.weight")
        count, width = table.get_shape()
        rows = np.lib.format.open_memmap(file, "w+", [("scale", "f4"), ("values", "i1", width)], (count,))
        for start in range(0, count, _ROWS_AT_ONCE):
            part = slice(start, min(start + _ROWS_AT_ONCE, count))
            rows["values"][part], rows["scale"][part] = _quantised(table[part], 127)
        rows.flush()

    def _layer(self, state: str, name: str) -> str:
        parts = [self._dense(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *parts, domain=_RUNTIME, num_heads=heads)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        state = self._normalised(attended, state, f"{name}.attention.output")
        inner = self._node("Gelu", self._dense(state, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self._normalised(self._dense(inner, f"{name}.output.dense"), state, f"{name}.output")

    def _dense(self, state: str, name: str) -> str:
        values, scales = _quantised(self._tensor(f"{name}.weight"), _WEIGHT_RANGE)
        arguments = (self._constant(values.T), self._constant(scales), "")
        bias = self._constant(self._tensor(f"{name}.bias"))
        return self._node("DynamicQuantizeMatMul", state, *arguments, bias, domain=_RUNTIME)

    def _normalised(self, state: str, skipped: str, name: str) -> str:
        arguments = [self._constant(self._tensor(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias")]
        options = {"domain": _RUNTIME, "epsilon": self._config["layer_norm_eps"]}
        return self._node("SkipLayerNormalization", state, skipped, *arguments, **options)

    def _tensor(self, name: str) -> Any:
        return self._weights.get_tensor(self._prefix + name).astype(np.float32)

    def _constant(self, values: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(values, name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name


def _quantised(rows: Any, largest: int) -> tuple[Any, Any]:
    scales = np.maximum(np.abs(rows).max(axis=1).astype(np.float32), 1e-12) / np.float32(largest)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales
