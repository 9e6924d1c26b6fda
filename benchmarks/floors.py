"""Each path's time as a multiple of what its matrix products alone would take on this machine.

A stage's floor is its multiplications at the rate of a large product in ONNX Runtime, or its
weights' bytes at the rate of memory, whichever is longer. It counts for the paper's full network,
with attention and the two input projections in float32, and all else in int8.
"""

import tempfile
from pathlib import Path
from statistics import fmean

import numpy as np
import onnx

from sampling import parser, sample, timed
from slqa import Reader
from slqa.datasets.files import read_examples
from slqa.reading.members import open_members
from slqa.reading.prepared import prepare
from slqa.runtime.cores import side_by_side
from slqa.runtime.graph import Graph
from slqa.runtime.session import Session

SIDE = 1024
MANY = 20


def best_of(work, *arguments, **options) -> float:
    return min(timed(work, *arguments, **options)[1] for _ in range(15))


def product_rate(int8: bool, threads: int) -> float:
    """Multiplications a millisecond."""
    square, graph = np.random.default_rng(0).random((SIDE, SIDE), np.float32), Graph()
    linear = graph.linear_int8 if int8 else graph.linear
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "product.onnx")
        graph.save(path, [linear(graph.input("rows", SIDE, SIDE), square, square[0])])
        return SIDE**3 / best_of(Session(path, threads), rows=square)


def memory_rate(threads: int) -> float:
    """Bytes a millisecond."""
    blocks = np.ones((threads, 2**24), np.int64)
    return blocks.nbytes / best_of(side_by_side, np.bitwise_or.reduce, list(blocks), threads)


class Floors:
    def __init__(self, reader: Reader, weights: dict, threads: int) -> None:
        (self._model,), self._weights = reader.engine.language_models, weights
        graph = onnx.load(self._model._states._session._path).graph
        matrices = (t for t in graph.initializer if t.data_type == onnx.TensorProto.INT8)
        self._int8 = sum(np.prod(matrix.dims) for matrix in matrices)
        self._depth = sum(node.op_type == "QAttention" for node in graph.node)
        self.rates = product_rate(True, threads), product_rate(False, threads), memory_rate(threads)

    def encode(self, text: str) -> float:
        (int8, floats, memory), pieces = self.rates, prepare(text, self._model).pieces
        count, words = len(pieces.ids) + 2, len(pieces.counts)
        attention = 2 * self._depth * count**2 * self._model.shape.state_width
        in_floats = attention + words * self._size("vectors", "states")
        a_word = self._size("encoder", "co_attention") + self._size("passage_fusion") / 4
        transformer = max(count * self._int8 / int8, self._int8 / memory)
        return transformer + words * a_word / int8 + in_floats / floats

    def match(self, question: str, text: str) -> float:
        asked, told = (len(prepare(each, self._model).words) for each in (question, text))
        width = len(self._weights["co_attention.project.weight"])
        state = len(self._weights["self_attention.bilinear.weight"])
        a_word = self._size("passage_reader", "self_attention", "passage_rereader")
        a_word += self._size("passage_fusion") / 4 + self._size("self_fusion") * 3 / 4
        attention = told * (4 * asked * width + 2 * told * state)
        of_question = self._size("question_fusion") * 3 / 4 + self._size("question_reader")
        int8, floats, _ = self.rates
        return (told * a_word + asked * of_question) / int8 + attention / floats

    def _size(self, *layers: str) -> int:
        named = self._weights.items()
        return sum(w.size for name, w in named if name.split(".")[0] in layers and w.ndim == 2)


def main() -> None:
    options = parser(__doc__, questions=100).parse_args()
    examples, reader = read_examples(options.data), Reader.load(options.model, options.threads)
    floors = Floors(reader, open_members(options.model)[0].weights(), options.threads)
    chosen = sample(list({e.context: e for e in examples}.values()), 2 * options.questions)
    rows = [(e.question, e.context) for e in chosen[: options.questions]]
    others = {e.context for e in chosen[options.questions :]}
    batch = [(e.question, e.context) for e in examples if e.context in others]
    reader.answer("Who?", ["Ana.", "Bo."])

    def asking(question: str, *texts: str) -> float:
        return floors.encode(question) + sum(floors.match(question, text) for text in texts)

    def measure(pairs: list) -> float:
        return fmean(timed(reader.answer, *pair, min_score=0)[1] for pair in pairs)

    unseen = measure(rows), fmean(asking(*row) + floors.encode(row[1]) for row in rows)
    passages = [reader.encode(text) for _, text in rows]
    questions, texts = zip(*rows, strict=True)
    encoded = (
        measure(list(zip(questions, passages, strict=True))),
        fmean(map(asking, questions, texts)),
    )
    starts = range(0, len(rows), MANY)
    many = measure([(questions[n], passages[n : n + MANY]) for n in starts])
    many = many, fmean(asking(questions[n], *texts[n : n + MANY]) for n in starts)
    total = sum(asking(*row) for row in batch) + sum(map(floors.encode, others))
    batched = timed(reader.answer_batch, batch, min_score=0)[1] / len(batch), total / len(batch)

    int8, floats, memory = (rate / 1e6 for rate in floors.rates)
    print(f"{2 * int8:.0f} GOP/s in int8, {2 * floats:.0f} in float32; memory {memory:.0f} GB/s\n")
    print("| Work | Mean ms | Floor | Multiple |\n|---|--:|--:|--:|")
    for label, (ms, floor) in (
        ("One question, unseen paragraph", unseen),
        ("One question, encoded paragraph", encoded),
        (f"One question, {MANY} encoded paragraphs", many),
        ("A question in a batch, from text", batched),
    ):
        print(f"| {label} | {ms:.1f} | {floor:.1f} | {ms / floor:.2f} |")


if __name__ == "__main__":
    main()
