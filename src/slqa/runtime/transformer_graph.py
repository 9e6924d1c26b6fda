"""Turn a BERT-style checkpoint into the files that `LanguageModel` runs."""

import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from slqa.arrays import Floats
from slqa.errors import ModelError
from slqa.runtime.graph import Graph, integers

_MODEL_TYPES = ("bert", "roberta", "xlm-roberta")
_EMBEDDINGS = "embeddings.word_embeddings.weight"
_OLD_NAMES = {"LayerNorm.gamma": "LayerNorm.weight", "LayerNorm.beta": "LayerNorm.bias"}


def convert(files: dict[str, Path], layers: Sequence[int], int8: bool, folder: Path) -> None:
    """Write the graph, the embedding table, the tokenizer and the model's limits into `folder`."""
    source = files["config.json"].parent
    try:
        config = json.loads(files["config.json"].read_bytes())
        _check(config, layers, source)
        with safe_open(files["model.safetensors"], "numpy") as checkpoint:
            names = _plain_names(checkpoint.keys())

            def weight(name: str) -> Floats:
                return np.asarray(checkpoint.get_tensor(names[name]), np.float32)

            positions = _write_graph(config, weight, layers, int8, folder / "graph.onnx")
            table = checkpoint.get_slice(names[_EMBEDDINGS])
            _write_table(table, folder / "embeddings.npy")
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        raise ModelError(f"{source} is not a BERT-style checkpoint ({error!r})") from error
    shutil.copyfile(files["tokenizer.json"], folder / "tokenizer.json")
    (folder / "limits.json").write_text(json.dumps({"positions": positions}), "utf-8")


def _check(config: dict[str, Any], layers: Sequence[int], source: Path) -> None:
    plain = config.get("position_embedding_type", "absolute") == "absolute"
    if config.get("model_type") not in _MODEL_TYPES or config["hidden_act"] != "gelu" or not plain:
        raise ModelError(
            f"{source} holds a {config.get('model_type')} model that slqa cannot run; use one of "
            f"{', '.join(_MODEL_TYPES)}, with GELU and absolute positions"
        )
    if max(layers) > config["num_hidden_layers"]:
        raise ModelError(
            f"language_model.layers asks for layer {max(layers)}, "
            f"but {source} has {config['num_hidden_layers']}"
        )


def _plain_names(stored: Sequence[str]) -> dict[str, str]:
    """Map each name without its task's prefix (`roberta.`) to the name in the file."""
    prefix = next((n.removesuffix(_EMBEDDINGS) for n in stored if n.endswith(_EMBEDDINGS)), "")
    names = {}
    for name in stored:
        plain = name.removeprefix(prefix)
        for old, new in _OLD_NAMES.items():
            plain = plain.replace(old, new)
        names[plain] = name
    return names


def _write_table(table: Any, path: Path, step: int = 4096) -> None:
    """Copy the embeddings as float16, a block at a time to keep first use small in memory."""
    rows, width = table.get_shape()
    with path.open("wb") as file:
        header = {"descr": "<f2", "fortran_order": False, "shape": (rows, width)}
        np.lib.format.write_array_header_1_0(file, header)
        for first in range(0, rows, step):
            file.write(table[first : min(first + step, rows)].astype("<f2").tobytes())


def _write_graph(
    config: dict[str, Any],
    weight: Callable[[str], Floats],
    layers: Sequence[int],
    int8: bool,
    path: Path,
) -> int:
    """Embedded pieces (1, pieces, width) in, one output a layer. Returns the most pieces."""
    graph = Graph()
    project = graph.linear_int8 if int8 else graph.linear

    def linear(inputs: str, *names: str) -> str:
        joined = (np.concatenate([weight(f"{n}.{p}") for n in names]) for p in ("weight", "bias"))
        return project(inputs, *joined)

    def add_and_normalise(inputs: str, residual: str, name: str) -> str:
        gain, bias = weight(f"{name}.LayerNorm.weight"), weight(f"{name}.LayerNorm.bias")
        total = graph.op("Add", inputs, residual)
        return graph.op("LayerNormalization", total, gain, bias, epsilon=config["layer_norm_eps"])

    # RoBERTa numbers positions from one past its padding id.
    first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    positions = weight("embeddings.position_embeddings.weight")[first:]
    positions = positions + weight("embeddings.token_type_embeddings.weight")[0]

    embedded = graph.input("embedded", 1, "pieces", config["hidden_size"])
    length = graph.op("Shape", embedded, start=1, end=2)
    placed = graph.op("Slice", positions[None], integers(0), length, integers(1))
    states = [add_and_normalise(embedded, placed, "embeddings")]
    for number in range(max(layers)):
        layer = f"encoder.layer.{number}"
        parts = (f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))
        attended = graph.op(
            "com.microsoft.MultiHeadAttention",
            *graph.ops("Split", 3, linear(states[-1], *parts), axis=2),
            num_heads=config["num_attention_heads"],
        )
        attended = linear(attended, f"{layer}.attention.output.dense")
        attended = add_and_normalise(attended, states[-1], f"{layer}.attention.output")
        widened = graph.op("com.microsoft.Gelu", linear(attended, f"{layer}.intermediate.dense"))
        narrowed = linear(widened, f"{layer}.output.dense")
        states.append(add_and_normalise(narrowed, attended, f"{layer}.output"))
    graph.save(path, [graph.op("Concat", *(states[number] for number in layers), axis=0)])
    return len(positions)
