"""How indexing time, question time and memory grow from 20,000 passages to 200,000.

    python benchmarks/scale.py squad/train-v1.1.json.gz squad/dev-v1.1.json.gz

The small collection is SQuAD's paragraphs, an article a file. The large one adds copies in which
all the sentences are shuffled, so every word is in about ten times as many passages. Both are asked
the same questions. Each is measured in a fresh process, with an empty cache of encodings.
"""

import argparse
import json
import os
import random
import re
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

from memory import peak_megabytes

SENTENCE_GAP = re.compile(r"(?<=[a-z0-9)][.!?])\s+(?=[A-Z])")


def write_collections(options: argparse.Namespace, folder: Path) -> list[str]:
    """Write `small/` and `large/`, and return the questions to ask of them."""
    from slqa.datasets.files import read_examples

    examples = [example for path in options.data for example in read_examples(path)]
    titles = dict(islice({e.context: e.document for e in examples}.items(), options.passages))
    if len(titles) < options.passages:
        sys.exit(f"these files have {len(titles)} paragraphs; name more, or lower --passages")
    articles: dict[str, list[list[str]]] = {}
    for context, title in titles.items():
        name = re.sub(r"\W+", "_", title)
        articles.setdefault(name, []).append(SENTENCE_GAP.split(" ".join(context.split())))

    def write(path: Path, paragraphs: list[list[str]]) -> None:
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n\n".join(map(" ".join, paragraphs)), "utf-8")

    for name, paragraphs in articles.items():
        for size in "small", "large":
            write(folder / size / f"{name}.txt", paragraphs)
    chance = random.Random(0)
    sentences = [s for article in articles.values() for paragraph in article for s in paragraph]
    for copy in range(1, options.times):
        drawn = iter(chance.sample(sentences, len(sentences)))
        for number, paragraphs in enumerate(articles.values()):
            made = [list(islice(drawn, len(paragraph))) for paragraph in paragraphs]
            write(folder / "large" / f"made{copy}n{number}.txt", made)
    return chance.sample([e.question for e in examples if e.context in titles], options.questions)


def measure(options: argparse.Namespace, folder: Path, questions: list[str]) -> dict[str, float]:
    from slqa import Index, Reader
    from slqa.index.answering import DEPTH
    from slqa.index.kept import KeptEncodings

    def mean_ms(ask) -> float:
        ask("Which question warms things up?")
        times = []
        for question in questions:
            started = time.perf_counter()
            ask(question)
            times.append(time.perf_counter() - started)
        return 1000 * statistics.fmean(times)

    reader = None if options.search_only else Reader.load(options.model, options.threads)
    os.environ["SLQA_CACHE"] = str(folder.with_suffix(".cache"))
    path = folder.with_suffix(".slqa")
    read: set[str] = set()
    with Index.open(path) as index:
        started = time.perf_counter()
        index.add(folder)
        figures = {
            "indexing, s": time.perf_counter() - started,
            "passages": len(index),
            "index file, MB": path.stat().st_size / 1e6,
            "search alone, ms": mean_ms(
                lambda question: read.update(near.text for near in index.search(question, DEPTH))
            ),
        }
    if reader:
        for name in "question, first time, ms", "question, encodings kept, ms":
            with Index.open(path, reader) as index:  # anew, so that only the disk keeps anything
                figures[name] = mean_ms(index.ask)
        words = sum(len(text.split()) for text in read)
        figures["kept per 150 words, KB"] = KeptEncodings().path.stat().st_size / words * 0.15
    return figures | {"peak memory, MB": peak_megabytes()}


def in_fresh_process(work, *arguments):
    """A child's peak memory starts from its parent's, so the parent does no work of its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", nargs="+", type=Path, help="SQuAD files")
    parser.add_argument("--passages", type=int, default=20_000, help="in the small collection")
    parser.add_argument("--times", type=int, default=10, help="how much larger the other is")
    parser.add_argument("--questions", type=int, default=200)
    parser.add_argument("--model")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--search-only", action="store_true", help="load no reader")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        questions = in_fresh_process(write_collections, options, Path(scratch))
        small, large = (
            in_fresh_process(measure, options, Path(scratch, size), questions)
            for size in ("small", "large")
        )
    if options.json:
        print(json.dumps({"small": small, "large": large}, indent=2))
        return
    print("| Measure | Small | Large | Ratio |\n|---|---:|---:|---:|")
    for name, value in small.items():
        shown = [f"{x:,}" if isinstance(x, int) else f"{x:,.1f}" for x in (value, large[name])]
        print("|", " | ".join([name, *shown, f"{large[name] / value:.2f}"]), "|")


if __name__ == "__main__":
    main()
