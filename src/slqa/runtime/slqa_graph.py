"""`networks.slqa.SLQA` as three ONNX graphs, for one text at a time and so with no masks."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from slqa.arrays import Floats
from slqa.runtime.graph import Graph, integers

Weights = Mapping[str, Floats]


def write_graphs(weights: Weights, folder: Path) -> None:
    for name, build in (("encode", _encode), ("project", _project), ("match", _match)):
        graph = Graph()
        graph.save(folder / f"{name}.onnx", build(graph, weights))


def _encode(graph: Graph, weights: Weights) -> list[str]:
    """Equations 1 and 2, for a question or a passage."""
    layers, _, width = weights["mix.mean"].shape
    vectors = graph.input("vectors", "words", width)
    states = graph.input("states", layers, "words", width)

    def projection(inputs: str, name: str) -> str:
        inputs = graph.linear(inputs, *_affine(weights, f"{name}.linear"))
        return graph.op("LayerNormalization", inputs, *_affine(weights, f"{name}.norm"))

    shares = np.exp(weights["mix.scores"] - weights["mix.scores"].max())
    scale = (shares / shares.sum())[:, None, None] / weights["mix.spread"]
    standard = graph.op("Mul", graph.op("Sub", states, weights["mix.mean"]), scale)
    mixed = projection(graph.op("ReduceSum", standard, integers(0), keepdims=0), "states")
    inputs = graph.op("Concat", projection(vectors, "vectors"), mixed, axis=1)
    return [graph.op("Concat", _bilstm(graph, weights, "encoder", inputs), mixed, axis=1)]


def _project(graph: Graph, weights: Weights) -> list[str]:
    """The two products of a passage's full width that need no question, and so can be kept."""
    keys = weights["co_attention.project.weight"]
    words = graph.input("words", "words", len(keys))
    own, _, _, bias = _comparison(weights, "passage_fusion")
    return [graph.op("Relu", graph.linear(words, keys)), graph.linear(words, own, bias)]


def _match(graph: Graph, weights: Weights) -> list[str]:
    """Equations 3 to 21: start and end logits, (2, words)."""
    project = weights["co_attention.project.weight"]
    width, state = len(project), len(weights["self_attention.bilinear.weight"])
    read_width = weights["passage_reader.rightward.weight_ih_l0"].shape[1]
    question = graph.input("question", "question_words", width)
    passage = graph.input("passage", "words", width)
    passage_keys = graph.input("keys", "words", width)
    passage_own = graph.input("own", "words", width + 1)
    features = graph.input("features", "words", read_width - width)

    question_keys = graph.op("Relu", graph.linear(question, project))
    scores = graph.op("Gemm", passage_keys, question_keys, transB=1, alpha=width**-0.5)
    to_question = graph.op("Softmax", scores)
    to_passage = graph.op("Softmax", graph.op("Transpose", scores))

    # (W1+W4) P + α ((W2−W4) Q) + W3 (P∘Q~): only the last product is as large as the passage.
    _, other, of_product, _ = _comparison(weights, "passage_fusion")
    product = graph.op("Mul", passage, graph.op("MatMul", to_question, question))
    compared = graph.op("Gemm", to_question, graph.linear(question, other), passage_own)
    told = _blend(graph, passage, graph.op("Gemm", product, of_product.T, compared), width)
    asked = _fuse(graph, weights, "question_fusion", question, to_passage, passage)

    told = _bilstm(graph, weights, "passage_reader", graph.op("Concat", told, features, axis=1))
    queries = graph.linear(told, weights["self_attention.bilinear.weight"])
    to_itself = graph.op("Softmax", graph.op("Gemm", queries, told, transB=1, alpha=state**-0.5))
    told = _fuse(graph, weights, "self_fusion", told, to_itself, told)
    told = _bilstm(graph, weights, "passage_rereader", told)

    asked = _bilstm(graph, weights, "question_reader", asked)
    pooling = graph.op("Gemm", weights["question_pooling.score.weight"], asked, transB=1)
    asked = graph.op("MatMul", graph.op("Softmax", pooling), asked)
    pointers = graph.op("Reshape", graph.linear(asked, weights["match.weight"]), integers(2, state))
    return [graph.op("Gemm", pointers, told, transB=1)]


def _affine(weights: Weights, name: str) -> tuple[Floats, Floats]:
    return weights[f"{name}.weight"], weights[f"{name}.bias"]


def _comparison(weights: Weights, fusion: str) -> tuple[Floats, Floats, Floats, Floats]:
    """The matrices for x, y and x∘y, and the bias. The gate is the last row of each."""
    parts = zip(
        *(_affine(weights, f"{fusion}.{part}") for part in ("project", "gate")), strict=True
    )
    matrix, bias = map(np.concatenate, parts)
    own, other, of_product, difference = np.split(matrix, 4, axis=1)
    return own + difference, other - difference, of_product, bias


def _fuse(graph: Graph, weights: Weights, name: str, words: str, focus: str, others: str) -> str:
    *matrices, bias = _comparison(weights, name)
    attended = graph.op("MatMul", focus, others)
    evidence = graph.op("Concat", words, attended, graph.op("Mul", words, attended), axis=1)
    compared = graph.linear(evidence, np.concatenate(matrices, axis=1), bias)
    return _blend(graph, words, compared, len(bias) - 1)


def _blend(graph: Graph, words: str, compared: str, width: int) -> str:
    matched, gate = graph.ops("Split", 2, compared, integers(width, 1), axis=1)
    change = graph.op("Sub", graph.op("Tanh", matched), words)
    return graph.op("Add", words, graph.op("Mul", change, graph.op("Sigmoid", gate)))


def _bilstm(graph: Graph, weights: Weights, name: str, words: str) -> str:
    def both_ways(part: str) -> Floats:
        # PyTorch orders the gates input, forget, cell, output; ONNX input, output, forget, cell.
        ways = (np.split(weights[f"{name}.{way}ward.{part}_l0"], 4) for way in ("right", "left"))
        return np.stack([np.concatenate([i, o, f, c]) for i, f, c, o in ways])

    recurrent = both_ways("weight_hh")
    states = graph.op(
        "LSTM",
        graph.op("Unsqueeze", words, integers(1)),
        both_ways("weight_ih"),
        recurrent,
        np.concatenate([both_ways("bias_ih"), both_ways("bias_hh")], axis=1),
        direction="bidirectional",
        hidden_size=recurrent.shape[-1],
    )
    return graph.op("Reshape", states, integers(0, -1))
