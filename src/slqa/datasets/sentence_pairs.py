"""Ranking data from reading data: a question's candidates are the sentences of its context."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from slqa.datasets.example import Example
from slqa.datasets.pair import Pair
from slqa.text.sentences import number_sentences
from slqa.text.words import split_words


def sentence_pairs(examples: Iterable[Example]) -> Iterator[Pair]:
    """A sentence is relevant if a reference answer lies in it, wholly or in part."""
    for context, questions in groupby(examples, lambda example: example.context):
        sentences = [(start, end, context[start:end]) for start, end in _sentence_spans(context)]
        for example in questions:
            labelled = example.answers == () or bool(example.spans)
            for number, (start, end, sentence) in enumerate(sentences):
                relevant = any(first < end and start < last for first, last in example.spans)
                yield Pair(
                    first=example.question,
                    second=sentence,
                    label=str(int(relevant)) if labelled else None,
                    group="_".join(example.id.split()),
                    id=str(number),
                    document=example.document,
                )


def _sentence_spans(text: str) -> list[tuple[int, int]]:
    words = split_words(text)
    edges = np.flatnonzero(np.diff(number_sentences(words), prepend=-1, append=-1))
    starts, ends = words.starts[edges[:-1]], words.ends[edges[1:] - 1]
    return list(zip(starts.tolist(), ends.tolist(), strict=True))
