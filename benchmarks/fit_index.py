"""Fit the weights in `slqa.index.evidence`, on the articles of SQuAD train that a reader held out.

The indexes differ in size and in how files are named, and about a third of the questions have no
answer in theirs, so that the weights serve one short file as well as a large folder.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sampling import halves, is_right, parser, sample, save_articles
from slqa import Index, Reader
from slqa.datasets.files import read_examples
from slqa.index.answering import Inquiry
from slqa.training.corpus import hold_out
from slqa.training.logistic import fit_logistic
from slqa.training.recipe import load_recipe

AGAINST = 4, 5  # of `Relevance.terms`: a name that is missing, or elsewhere, must not raise a score


def held_out_examples(train: Path) -> list:
    return hold_out(read_examples(train), load_recipe("reader").data.held_out)[1]


def plan(examples: list, count: int) -> Iterator[tuple[list, bool, list]]:
    """What to index, whether files are named for their articles, and what to ask."""
    indexed, left_out = halves(examples)
    contexts = list(dict.fromkeys(example.context for example in indexed))
    dropped = set(contexts[::8])
    present = [example for example in indexed if example.context not in dropped]
    for seed, named in enumerate((True, False)):
        yield present, named, sample(indexed, count // 4, seed) + sample(left_out, count // 8, seed)
    for seed in range(count // 40):
        near = contexts[seed * 9 % len(contexts) :][: 2 + seed % 7]
        asked = sample([e for e in indexed if e.context in near], 8, seed)
        few = [example for example in indexed if example.context in near[1:]]
        yield few, seed % 2 == 0, asked + sample(left_out, 2, seed)


def inquiries(options) -> Iterator[tuple[Inquiry, object]]:
    held_out = held_out_examples(options.data)
    reader = Reader.load(options.model, options.threads)
    for present, named, asked in plan(held_out, options.questions):
        with (
            tempfile.TemporaryDirectory() as scratch,
            Index.open(Path(scratch, "i"), reader) as index,
        ):
            index.add(save_articles(present, Path(scratch, "articles"), named))
            yield from ((index.inquire(example.question), example) for example in asked)


def fit(cases) -> list[float]:
    terms, right = [], []
    for inquiry, example in cases:
        if candidate := next(inquiry.candidates(), None):
            relevance, reader_score = inquiry.evidence(candidate)
            if not relevance.wrong_code and not relevance.namesake:
                terms.append(relevance.terms(reader_score))
                right.append(is_right(inquiry.mention(candidate.places[0]).answer, example))
    rows, prior = np.array(terms), [1] + [0] * (len(terms[0]) - 1)
    while True:
        weights = fit_logistic(rows.tolist(), right, prior, pull=5)
        if not (raising := [term for term in AGAINST if weights[term] > 0]):
            return weights
        rows[:, raising] = 0  # which leaves their weights at the prior's 0


if __name__ == "__main__":
    print("WEIGHTS =", tuple(fit(inquiries(parser(__doc__, questions=1000).parse_args()))))
