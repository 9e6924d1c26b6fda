"""Turn ELMo's options and weights into the graphs that `Elmo` runs.

ONNX's LSTM has neither a projection nor ELMo's clipping, so a cell is a graph of one step. Each
graph is a file of its own, so that building or loading never holds the whole model twice.
"""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from slqa.errors import ModelError
from slqa.runtime.elmo_files import LstmOptions, Options, Weights, open_weights, read_options
from slqa.runtime.graph import Graph, integers
from slqa.runtime.pretrained import ELMO_OPTIONS, ELMO_WEIGHTS

_CHARACTER_IDS = 261


def convert(files: dict[str, Path], layers: Sequence[int], folder: Path) -> None:
    options = read_options(files[ELMO_OPTIONS])
    if max(layers) > options.lstm.n_layers:
        raise ModelError(
            f"language_model.layers asks for layer {max(layers)}, but the ELMo in "
            f"{files[ELMO_OPTIONS].parent} has layers 0 to {options.lstm.n_layers}"
        )
    with open_weights(files[ELMO_WEIGHTS]) as weight:
        characters = weight("char_embed", _CHARACTER_IDS, options.char_cnn.embedding.dim)
        np.save(folder / "characters.npy", characters)
        _write_word_layer(options, weight, folder / "words.onnx")
        for direction in range(2):
            for layer in range(max(layers)):
                _write_cell(options.lstm, weight, direction, layer, folder)
    (folder / ELMO_OPTIONS).write_bytes(msgspec.json.encode(options))


def _write_word_layer(options: Options, weight: Weights, path: Path) -> None:
    """Embedded characters (words, characters, width) in, and (words, projection) out."""
    graph, cnn, projection = Graph(), options.char_cnn, options.lstm.projection_dim
    embedded = graph.input("embedded", "words", cnn.max_characters_per_token, cnn.embedding.dim)
    embedded = graph.op("Transpose", embedded, perm=[0, 2, 1])
    pooled = []
    for number, (span, count) in enumerate(cnn.filters):
        kernel = weight(f"CNN/W_cnn_{number}", 1, span, cnn.embedding.dim, count)[0].T
        convolved = graph.op("Conv", embedded, kernel, weight(f"CNN/b_cnn_{number}", count))
        pooled.append(graph.op("ReduceMax", convolved, axes=[2], keepdims=0))
    words = graph.op(cnn.activation.capitalize(), graph.op("Concat", *pooled, axis=1))
    width = sum(count for _, count in cnn.filters)

    def linear(inputs: str, group: str, name: str, outputs: int) -> str:
        matrix = weight(f"{group}/W_{name}", width, outputs)
        return graph.linear(inputs, matrix.T, weight(f"{group}/b_{name}", outputs))

    for number in range(cnn.n_highway):
        gate = graph.op("Sigmoid", linear(words, f"CNN_high_{number}", "carry", width))
        changed = graph.op("Relu", linear(words, f"CNN_high_{number}", "transform", width))
        words = graph.op("Add", words, graph.op("Mul", gate, graph.op("Sub", changed, words)))
    graph.save(path, [linear(words, "CNN_proj", "proj", projection)])


def _write_cell(
    options: LstmOptions, weight: Weights, direction: int, layer: int, folder: Path
) -> None:
    """Write the inputs' share of the gates, which all steps work out at once, and one step."""
    name = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
    units, width = options.dim, options.projection_dim
    of_inputs, of_state = np.split(weight(f"{name}/W_0", 2 * width, 4 * units), 2)
    bias = weight(f"{name}/B", 4 * units)
    bias[2 * units : 3 * units] += 1  # TensorFlow adds this to the forget gate as it runs

    graph = Graph()
    gates = graph.linear(graph.input("inputs", "words", width), of_inputs.T, bias)
    graph.save(folder / f"gates-{direction}-{layer}.onnx", [gates])

    graph = Graph()

    def clip(values: str, limit: float | None) -> str:
        if not limit:
            return values
        return graph.op("Clip", values, np.array(-limit, np.float32), np.array(limit, np.float32))

    recurrent = graph.linear(graph.input("state", "sentences", width), of_state.T)
    gates = graph.op("Add", graph.input("gates", "sentences", 4 * units), recurrent)
    write, candidate, forget, output = graph.ops("Split", 4, gates, integers(*[units] * 4), axis=1)
    kept = graph.op("Mul", graph.op("Sigmoid", forget), graph.input("cell", "sentences", units))
    written = graph.op("Mul", graph.op("Sigmoid", write), graph.op("Tanh", candidate))
    cell = clip(graph.op("Add", kept, written), options.cell_clip)
    shown = graph.op("Mul", graph.op("Sigmoid", output), graph.op("Tanh", cell))
    state = clip(graph.linear(shown, weight(f"{name}/W_P_0", units, width).T), options.proj_clip)
    graph.save(folder / f"step-{direction}-{layer}.onnx", [state, cell])
