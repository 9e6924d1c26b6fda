"""The same questions, one at a time, through slqa and through DistilBERT.

Each system has a process of its own, so that its peak memory is its own, and they take turns in
short rounds, so that a machine's changes of pace fall on all alike. No paragraph comes twice.
"""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from statistics import fmean, median

from memory import peak_megabytes
from sampling import parser, sample, scores, text_of, timed
from slqa.datasets.files import read_examples

ROUND = 10
BASELINE = "DistilBERT, onnx int8"

_system = None  # in each worker


def load(name: str, model: str | None, threads: int) -> None:
    global _system
    if name == "slqa":
        from slqa import Reader

        _system = Reader.load(model, threads)
    else:
        from peers import DistilBert

        _system = DistilBert(name, threads)


def run(name: str, rows: list[tuple[str, str]]) -> dict[str, list[tuple[str, float]]]:
    if name != "slqa":
        results = [timed(_system.answer, *row) for row in rows]
        return {f"DistilBERT, {name}": [(answer, ms) for (answer, _), ms in results]}

    def ask(question, context):
        return text_of(_system.answer(question, context, min_score=0))

    unseen = [timed(ask, *row) for row in rows]
    encoded = [(question, _system.encode(context)) for question, context in rows]
    return {
        "slqa, unseen paragraph": unseen,
        "slqa, encoded paragraph": [timed(ask, *row) for row in encoded],
    }


def main() -> None:
    options = parser(__doc__, questions=200).parse_args()
    examples = read_examples(options.data)
    one_a_paragraph = {example.context: example for example in sample(examples, len(examples))}
    chosen = sample(list(one_a_paragraph.values()), options.questions + 3)
    rows = [(example.question, example.context) for example in chosen]
    results: dict[str, list[tuple[str, float]]] = {}
    memory = {}
    with ExitStack() as stack:
        workers = {}
        for name in ("slqa", "onnx int8", "pytorch"):
            pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
            workers[name] = stack.enter_context(pool)
            pool.submit(load, name, options.model, options.threads).result()
            pool.submit(run, name, rows[:3]).result()
        for first in range(3, len(rows), ROUND):
            for name, pool in workers.items():
                time.sleep(0.1)  # until the last system's idle threads stop spinning
                for label, some in (
                    pool.submit(run, name, rows[first : first + ROUND]).result().items()
                ):
                    results.setdefault(label, []).extend(some)
                    memory[label] = pool.submit(peak_megabytes).result()

    print(f"{len(rows) - 3} questions, {options.threads} threads\n")
    print("| System | EM | F1 | Median ms | Mean ms | Speed, by medians | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    baseline = median(ms for _, ms in results[BASELINE])
    for label, pairs in results.items():
        answers, times = zip(*pairs, strict=True)
        exact, f1 = scores(answers, chosen[3:])
        speed = f"{median(times):.1f} | {fmean(times):.1f} | {baseline / median(times):.2f}×"
        print(f"| {label} | {exact:.1f} | {f1:.1f} | {speed} | {memory[label]:.0f} |")


if __name__ == "__main__":
    main()
