"""Turn a BERT-style checkpoint into the files that `Transformer` runs."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from slqa.arrays import Floats
from slqa.errors import ModelError
from slqa.runtime.architectures import ACTIVATIONS, WEIGHT_NAMES, Architecture, read_architecture
from slqa.runtime.graph import Graph, integers
from slqa.runtime.pretrained import CHECKPOINT, CONFIG
from slqa.runtime.pruning import NarrowLayer, read_pruning
from slqa.runtime.vocabulary import write_tokenizer

_EMBEDDINGS = "embeddings.word_embeddings.weight"


def convert(
    files: dict[str, Path], layers: Sequence[int], int8: bool, pruning: Path | None, folder: Path
) -> None:
    """Write the graph, the embedding table, the tokenizer and the model's limits into `folder`."""
    source = files[CONFIG].parent
    config = read_architecture(files[CONFIG], str(source))
    if max(layers) > config.num_hidden_layers:
        raise ModelError(
            f"language_model.layers asks for layer {max(layers)}, "
            f"but {source} has {config.num_hidden_layers}"
        )
    try:
        with safe_open(files[CHECKPOINT], "numpy") as file:
            checkpoint = _Checkpoint(file, read_pruning(pruning) if pruning else [])
            graph, (embedded, *states), _, positions = _build(config, checkpoint, max(layers), int8)
            chosen = [states[number] for number in layers]
            stacked = graph.op("Concat", *chosen, axis=0) if chosen[1:] else chosen[0]
            graph.save(folder / "graph.onnx", [embedded, stacked])
            checkpoint.write_table(folder / "embeddings.npy")
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        raise ModelError(f"{source} is not a BERT-style checkpoint ({error!r})") from error
    write_tokenizer(files, folder / "tokenizer.json")
    limits = {"positions": positions, "state_width": config.hidden_size}
    (folder / "limits.json").write_text(json.dumps(limits), "utf-8")


def write_probe(
    files: dict[str, Path], depth: int, int8: bool, pruning: Sequence[NarrowLayer], path: Path
) -> None:
    """A graph that returns the input, neurons and output of each feed-forward layer in turn."""
    config = read_architecture(files[CONFIG], str(files[CONFIG].parent))
    with safe_open(files[CHECKPOINT], "numpy") as file:
        graph, _, probes, _ = _build(config, _Checkpoint(file, pruning), depth, int8)
    graph.save(path, probes)


class _Checkpoint:
    """Weights by BERT's names, without their task's prefix (`roberta.`).

    NumPy can read bfloat16 here because importing `onnx` teaches it that type.
    """

    def __init__(self, file: Any, pruning: Sequence[NarrowLayer]) -> None:
        self._file, self._names, stored = file, {}, file.keys()
        prefix = next((n.removesuffix(_EMBEDDINGS) for n in stored if n.endswith(_EMBEDDINGS)), "")
        for name in stored:
            plain = name.removeprefix(prefix)
            for theirs, berts in WEIGHT_NAMES.items():
                plain = plain.replace(theirs, berts)
            self._names[plain] = name
        self._pruned: dict[str, Floats] = {}
        for number, narrow in enumerate(pruning):
            layer = f"encoder.layer.{number}"
            for part, refitted in (("weight", narrow.weight), ("bias", narrow.bias)):
                widening = f"{layer}.intermediate.dense.{part}"
                self._pruned[widening] = self[widening][narrow.kept]
                self._pruned[f"{layer}.output.dense.{part}"] = refitted

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Floats:
        if name in self._pruned:
            return self._pruned[name]
        return np.asarray(self._file.get_tensor(self._names[name]), np.float32)

    def write_table(self, path: Path, step: int = 4096) -> None:
        """Copy the embeddings as float16, a block at a time to keep first use small in memory."""
        table = self._file.get_slice(self._names[_EMBEDDINGS])
        rows, width = table.get_shape()
        with path.open("wb") as file:
            header = {"descr": "<f2", "fortran_order": False, "shape": (rows, width)}
            np.lib.format.write_array_header_1_0(file, header)
            for first in range(0, rows, step):
                file.write(table[first : min(first + step, rows)].astype("<f2").tobytes())


def _build(
    config: Architecture, weights: _Checkpoint, depth: int, int8: bool
) -> tuple[Graph, list[str], list[str], int]:
    """A graph that takes embedded pieces, (1, pieces, width).

    With it come its input and each layer's states, the tensors for `write_probe`, and the most
    pieces.
    """
    graph, probes = Graph(), []
    project = graph.linear_int8 if int8 else graph.linear

    def linear(inputs: str, name: str) -> str:
        return project(inputs, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def attend(inputs: str, name: str, distance_bias: str) -> str:
        weight, bias = (
            np.concatenate([weights[f"{name}.{role}.{part}"] for role in ("query", "key", "value")])
            for part in ("weight", "bias")
        )
        heads = config.num_attention_heads
        if int8 and not distance_bias:
            return graph.attention_int8(inputs, weight, bias, heads)
        roles = graph.ops("Split", 3, project(inputs, weight, bias), axis=2)
        added = ("", "", distance_bias) if distance_bias else ()
        return graph.op("com.microsoft.MultiHeadAttention", *roles, *added, num_heads=heads)

    def add_and_normalise(inputs: str, residual: str, name: str) -> str:
        gain, bias = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
        total = graph.op("Add", inputs, residual)
        return graph.op("LayerNormalization", total, gain, bias, epsilon=config.layer_norm_eps)

    positions = weights["embeddings.position_embeddings.weight"][config.first_position :]
    if config.model_type not in ("distilbert", "mpnet"):
        positions = positions + weights["embeddings.token_type_embeddings.weight"][0]

    embedded = graph.half_input("embedded", 1, "pieces", positions.shape[1])
    length = graph.op("Shape", embedded, start=1, end=2)
    placed = graph.op("Slice", positions[None], integers(0), length, integers(1))
    states = [add_and_normalise(embedded, placed, "embeddings")]
    if "embeddings_project.weight" in weights:  # ELECTRA's embeddings may be narrower
        states = [linear(states[0], "embeddings_project")]
    distance_bias = ""
    if config.model_type == "mpnet":
        table = weights["encoder.relative_attention_bias.weight"]
        distance_bias = _distance_bias(graph, table, length, len(positions))
    for number in range(depth):
        layer = f"encoder.layer.{number}"
        attended = attend(states[-1], f"{layer}.attention.self", distance_bias)
        attended = linear(attended, f"{layer}.attention.output.dense")
        attended = add_and_normalise(attended, states[-1], f"{layer}.attention.output")
        widened = linear(attended, f"{layer}.intermediate.dense")
        widened = graph.op(ACTIVATIONS[config.hidden_act], widened)
        narrowed = linear(widened, f"{layer}.output.dense")
        states.append(add_and_normalise(narrowed, attended, f"{layer}.output"))
        probes += [attended, widened, narrowed]
    return graph, [embedded, *states], probes, len(positions)


def _distance_bias(graph: Graph, table: Floats, length: str, positions: int) -> str:
    """MPNet's term in each attention score: (1, heads, pieces, pieces), from (buckets, heads).

    Each side has 16 buckets: one for each distance below 8, and then two for each doubling.
    """
    ahead = np.arange(positions) - np.arange(positions)[:, None]
    edges = [*range(1, 8), *8 * 2 ** (np.arange(8) / 2)]
    buckets = (np.digitize(abs(ahead), edges) + 16 * (ahead > 0)).astype(np.int32)
    square = graph.op("Concat", length, length, axis=0)
    return graph.op(
        "Gather", table.T[None], graph.op("Slice", buckets, integers(0, 0), square), axis=2
    )
