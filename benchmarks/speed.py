"""The same questions through slqa and through transformers, from text to answer.

Each system has a process of its own, so that its peak memory is its own, and they take turns in
short rounds, so that a machine's changes of pace fall on all alike. No paragraph comes twice.
"""

import multiprocessing
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import fmean, median, stdev

from memory import peak_megabytes
from peers import DISTILBERT, TINYROBERTA, Peer
from sampling import parser, sample, scores, text_of, timed
from slqa import Reader
from slqa.datasets.files import read_examples

ROUND = 20  # questions. The first of each is also asked of all the round's paragraphs
BASELINE = "DistilBERT, int8"
PEERS = {
    BASELINE: (DISTILBERT, False),
    "DistilBERT, PyTorch": (DISTILBERT, True),
    "TinyRoBERTa, int8": (TINYROBERTA, False),
}
STREAMS = "DistilBERT, int8, a stream a core"  # only for one question over many paragraphs
UNSEEN, ENCODED = "slqa, unseen paragraph", "slqa, encoded paragraph"

_system = None  # in each worker


def load(name: str, model: str | None, threads: int) -> None:
    global _system
    if name == STREAMS:
        _system = partial(Peer(1).answer_batch, streams=threads)
    else:
        _system = Peer(threads, *PEERS[name]) if name in PEERS else Reader.load(model, threads)


def run(name: str, rows: list[tuple[str, str]]) -> tuple[dict[str, list], list[float]]:
    """Each row's answer and time, and the time for one question over all the rows' paragraphs."""
    pairs = [(rows[0][0], context) for _, context in rows]
    if name == STREAMS:
        return {}, [timed(_system, pairs)[1]]
    if name in PEERS:
        results = [timed(_system.answer, *row) for row in rows]
        over_all = [timed(_system.answer_batch, pairs)[1]] if name == BASELINE else []
        return {name: [(answer, ms) for (answer, _), ms in results]}, over_all

    def ask(question, context):
        return text_of(_system.answer(question, context, min_score=0))

    unseen = [timed(ask, *row) for row in rows]
    encoded = [(question, _system.encode(context)) for question, context in rows]
    results = {UNSEEN: unseen, ENCODED: [timed(ask, *row) for row in encoded]}
    return results, [timed(ask, rows[0][0], [passage for _, passage in encoded])[1]]


def plot(points: dict[str, tuple[float, float, float]], path: Path) -> None:
    """Each point is a time, an F1 and its standard error."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    figure = Figure(figsize=(7, 3.4), layout="constrained")
    axes = figure.add_subplot(xscale="log")
    for label, (ms, f1, error) in points.items():
        axes.errorbar(ms, f1, error, fmt="o", color="#777" if label in PEERS else "#c2410c")
        side = -1 if label == BASELINE else 1
        place = {"xytext": (0, 5 * side), "textcoords": "offset points", "ha": "center"}
        place["va"] = "bottom" if side > 0 else "top"
        axes.annotate(label.replace(", ", ",\n"), (ms, f1 + side * error), **place)
    axes.set(xlabel="median milliseconds from text to answer", ylabel="F1, ± a standard error")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.15, 0.3)
    axes.grid(alpha=0.2, which="both")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def main() -> None:
    arguments = parser(__doc__, questions=200)
    arguments.add_argument("--chart", type=Path, help="draw F1 against time in this picture")
    options = arguments.parse_args()
    examples = read_examples(options.data)
    one_a_paragraph = {example.context: example for example in sample(examples, len(examples))}
    chosen = sample(list(one_a_paragraph.values()), options.questions + 3)
    rows = [(example.question, example.context) for example in chosen]
    results, over_all, memory = defaultdict(list), defaultdict(list), {}
    with ExitStack() as stack:
        workers = {}
        for name in ("slqa", *PEERS, STREAMS):
            pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
            workers[name] = stack.enter_context(pool)
            pool.submit(load, name, options.model, options.threads).result()
            pool.submit(run, name, rows[:3]).result()
        for first in range(3, len(rows), ROUND):
            for name, pool in workers.items():
                time.sleep(0.1)  # until the last system's idle threads stop spinning
                found, times = pool.submit(run, name, rows[first : first + ROUND]).result()
                over_all[name] += times
                for label, some in found.items():
                    results[label] += some
                    memory[label] = pool.submit(peak_megabytes).result()

    print(f"{len(rows) - 3} questions, {options.threads} threads\n")
    print("| System | EM | F1 | Median ms | Mean ms | Speed, by medians | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    baseline, points = median(ms for _, ms in results[BASELINE]), {}
    for label, pairs in results.items():
        answers, times = zip(*pairs, strict=True)
        exact, f1 = scores(answers, chosen[3:])
        each = [scores([a], [e])[1] for a, e in zip(answers, chosen[3:], strict=True)]
        points[label] = median(times), f1, stdev(each) / len(each) ** 0.5
        speed = f"{median(times):.1f} | {fmean(times):.1f} | {baseline / median(times):.2f}×"
        print(f"| {label} | {exact:.1f} | {f1:.1f} | {speed} | {memory[label]:.0f} |")
    print(f"\nOne question of {ROUND} paragraphs, which slqa has encoded\n")
    print("| System | Median ms | Speed |\n|---|--:|--:|")
    medians = {name: median(times) for name, times in over_all.items() if times}
    quickest = min(medians[BASELINE], medians[STREAMS])
    for name, ms in medians.items():
        print(f"| {name} | {ms:.1f} | {quickest / ms:.2f}× |")
    if options.chart:
        plot(points, options.chart)


if __name__ == "__main__":
    main()
