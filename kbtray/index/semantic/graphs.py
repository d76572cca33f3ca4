"""This module builds the ONNX graph of a BERT or a ModernBERT from its weights, with most of them in 8 bits.

A graph takes the token vectors of some texts of one length, and gives the states of its last layer.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from kbtray.index.semantic.records import quantised

_RUNTIME = "com.microsoft"
# WORKAROUND: Weights get only seven bits, since processors without VNNI overflow when they multiply full bytes.
_WEIGHT_RANGE = 63


class Graph(ABC):
    """A Graph collects the nodes of one model. Each architecture is a subclass."""

    token_table = ""  # the name of the tensor that has a vector for each token
    most_tokens = 0

    def __init__(self, weights: Any, config: dict[str, Any], *, pools_first_token: bool) -> None:
        self._weights = weights
        # A model that was saved with a head has a prefix, such as "bert.", on each name.
        self._full_names = {name.partition(".")[2]: name for name in list(weights.keys())}
        self._config = config
        self._pools_first_token = pools_first_token
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def build(self) -> Any:
        state = self._encoder()
        width = self._config["hidden_size"]
        inputs = [
            helper.make_tensor_value_info("tokens", TensorProto.FLOAT, ["texts", "length", width]),
            helper.make_tensor_value_info("positions", TensorProto.INT64, ["texts", "length"]),
        ]
        outputs = [helper.make_tensor_value_info(state, TensorProto.FLOAT, ["texts", "kept", width])]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)

    def tensor(self, name: str) -> Any:
        return self._weights.get_tensor(self._full_names.get(name, name))

    @abstractmethod
    def _encoder(self) -> str:
        """Add the model's nodes, and return the name of its output."""

    def _floats(self, name: str) -> Any:
        return self.tensor(name).astype(np.float32)

    def _product(self, state: str, matrix: Any, *bias: str) -> str:
        rows = quantised(matrix, _WEIGHT_RANGE)
        arguments = (self._constant(rows["values"].T), self._constant(rows["scale"]), "", *bias)
        return self._node("DynamicQuantizeMatMul", state, *arguments, domain=_RUNTIME)

    def _attention(self, *inputs: str) -> str:
        heads = self._config["num_attention_heads"]
        return self._node("MultiHeadAttention", *inputs, domain=_RUNTIME, num_heads=heads)

    def _constant(self, values: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name


class Bert(Graph):
    """This is the graph of a BERT, such as MiniLM."""

    token_table = "embeddings.word_embeddings.weight"
    most_tokens = 128  # Longer inputs blur into their average, and cost more.

    def _encoder(self) -> str:
        places = self._floats("embeddings.position_embeddings.weight")[: self.most_tokens]
        places = places + self._floats("embeddings.token_type_embeddings.weight")[0]
        placed = self._node("Gather", self._constant(places), "positions")
        state = self._normalised("tokens", placed, "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            state = self._layer(state, f"encoder.layer.{number}")
        return state

    def _layer(self, state: str, name: str) -> str:
        parts = [self._dense(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self._dense(self._attention(*parts), f"{name}.attention.output.dense")
        state = self._normalised(attended, state, f"{name}.attention.output")
        inner = self._node("Gelu", self._dense(state, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self._normalised(self._dense(inner, f"{name}.output.dense"), state, f"{name}.output")

    def _dense(self, state: str, name: str) -> str:
        bias = self._constant(self._floats(f"{name}.bias"))
        return self._product(state, self._floats(f"{name}.weight"), bias)

    def _normalised(self, state: str, skipped: str, name: str) -> str:
        arguments = [self._constant(self._floats(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias")]
        options = {"domain": _RUNTIME, "epsilon": self._config["layer_norm_eps"]}
        return self._node("SkipLayerNormalization", state, skipped, *arguments, **options)


class ModernBert(Graph):
    """This is the graph of a ModernBERT, such as Granite. In most of its layers a token sees only those near it."""

    token_table = "embeddings.tok_embeddings.weight"
    most_tokens = 512

    def _encoder(self) -> str:
        config = self._config
        reach = config["local_attention"] // 2
        is_local = [
            bool(n % config["global_attn_every_n_layers"]) for n in range(config["num_hidden_layers"])
        ]
        # If only the first token's state is wanted, the last layers can skip the tokens that no longer reach it.
        needed = [1 if self._pools_first_token else self.most_tokens]
        for local in reversed(is_local[1:]):
            needed.insert(0, min(needed[0] + reach, self.most_tokens) if local else self.most_tokens)
        angles = {
            False: self._angles(config["global_rope_theta"]),
            True: self._angles(config["local_rope_theta"]),
        }
        window = self._window(reach)
        state, length = self._normalised("tokens", "embeddings.norm"), self.most_tokens
        for number, (local, kept) in enumerate(zip(is_local, needed, strict=True)):
            name = f"layers.{number}"
            seen = self._normalised(state, f"{name}.attn_norm") if number else state
            query, key, value = np.split(self._floats(f"{name}.attn.Wqkv.weight"), 3)
            inputs = [
                self._rotated(self._dense(self._first(seen, kept), query), kept, angles[local]),
                self._rotated(self._dense(seen, key), length, angles[local]),
                self._dense(seen, value),
            ]
            if local:
                inputs += ["", "", self._first(self._first(window, kept, axis=2), length, axis=3)]
            attended = self._dense(self._attention(*inputs), self._floats(f"{name}.attn.Wo.weight"))
            state = self._node("Add", self._first(state, kept), attended)
            state, length = self._node("Add", state, self._mlp(state, name)), kept
        return self._normalised(state, "final_norm")

    def _mlp(self, state: str, name: str) -> str:
        seen = self._normalised(state, f"{name}.mlp_norm")
        inner, gate = (self._dense(seen, half) for half in np.split(self._floats(f"{name}.mlp.Wi.weight"), 2))
        active = self._node("QuickGelu", inner, domain=_RUNTIME, alpha=1.0)  # With this alpha, it is SiLU.
        return self._dense(self._node("Mul", active, gate), self._floats(f"{name}.mlp.Wo.weight"))

    def _dense(self, state: str, matrix: Any) -> str:
        """Multiply in 8 bits, with each token scaled by itself.

        A few tokens have huge values. On one common scale they would round all the others to almost nothing.
        """
        largest = self._node("ReduceMax", self._node("Abs", state), axes=[-1])
        return self._node("Mul", self._product(self._node("Div", state, largest), matrix), largest)

    def _angles(self, base: float) -> list[str]:
        """Return the cosines and sines by which a token's query and key are turned, for each position."""
        size = self._config["hidden_size"] // self._config["num_attention_heads"]
        angles = np.outer(np.arange(self.most_tokens), base ** -(np.arange(0, size, 2) / size))
        return [self._constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]

    def _rotated(self, state: str, length: int, angles: list[str]) -> str:
        options = {"domain": _RUNTIME, "num_heads": self._config["num_attention_heads"]}
        return self._node("RotaryEmbedding", state, self._first("positions", length), *angles, **options)

    def _window(self, reach: int) -> str:
        """Return what is added to the scores of attention, so that a token sees none further away than `reach`."""
        places = self._first("positions", 1, axis=0)
        rows, columns = (self._node("Unsqueeze", places, self._constant(axes)) for axes in ([1, 3], [1, 2]))
        distances = self._node("Abs", self._node("Sub", rows, columns))
        is_far = self._node("Greater", distances, self._constant(reach))
        return self._node("Where", is_far, self._constant(np.float32(-1e9)), self._constant(np.float32(0)))

    def _first(self, state: str, count: int, axis: int = 1) -> str:
        if count >= self.most_tokens:
            return state
        return self._node("Slice", state, *(self._constant([value]) for value in (0, count, axis)))

    def _normalised(self, state: str, name: str) -> str:
        scale = self._constant(self._floats(f"{name}.weight"))
        return self._node("LayerNormalization", state, scale, epsilon=self._config["norm_eps"])


# These are the models that kbtray can run, by their `model_type` and their activation.
ARCHITECTURES: dict[tuple[str, str], type[Graph]] = {
    ("bert", "gelu"): Bert,
    ("modernbert", "silu"): ModernBert,
}
