"""What the benchmarks do with a SQuAD file: sample it, save it, and score and time answers."""

import argparse
import os
import random
import time
from pathlib import Path
from statistics import fmean

from slqa.datasets.example import Example
from slqa.metrics.squad import exact_match, f1
from slqa.reading.calibration import RIGHT_F1


def parser(description: str, questions: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="a SQuAD file")
    parser.add_argument("--questions", type=int, default=questions)
    parser.add_argument("--model")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    return parser


def sample(examples: list[Example], count: int, seed: int = 0) -> list[Example]:
    return random.Random(seed).sample(examples, min(count, len(examples)))


def halves(examples: list[Example]) -> tuple[list[Example], list[Example]]:
    """Every other article, and the rest."""
    first = set(list(dict.fromkeys(example.document for example in examples))[::2])
    return [e for e in examples if e.document in first], [
        e for e in examples if e.document not in first
    ]


def save_articles(examples: list[Example], folder: Path, named: bool = True) -> Path:
    """A file an article, named for it; or else a file a paragraph, with a number for a name."""
    files: dict[str, list[str]] = {}
    for number, (context, title) in enumerate({e.context: e.document for e in examples}.items()):
        name = "".join(c if c.isalnum() else "_" for c in title) if named else f"p{number:06}"
        files.setdefault(name, []).append(context)
    folder.mkdir(parents=True)
    for name, paragraphs in files.items():
        (folder / f"{name}.txt").write_text("\n\n".join(paragraphs), "utf-8")
    return folder


def scores(answers: list[str], examples: list[Example]) -> tuple[float, float]:
    """Exact match and F1, from 0 to 100."""
    pairs = list(zip(answers, examples, strict=True))
    return tuple(100 * fmean(m(a, e.answers) for a, e in pairs) for m in (exact_match, f1))


def is_right(answer: str, example: Example) -> bool:
    """What a score estimates: F1 of at least a half against one reference, the first."""
    return f1(answer, example.answers[:1]) >= RIGHT_F1


def text_of(answers: list) -> str:
    return answers[0].answer if answers else ""


def timed(work, *arguments, **options):
    """What `work` returns, and the milliseconds that it took."""
    began = time.perf_counter()
    return work(*arguments, **options), 1000 * (time.perf_counter() - began)
