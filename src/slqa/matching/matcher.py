"""`Matcher`: rank texts against a query, or say how two texts relate."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any, overload

import msgspec

from slqa.datasets.pair_labels import affirmative
from slqa.errors import InputError
from slqa.matching.engine import MatchingEngine, Text, text_of
from slqa.matching.prepared import MOST_QUERY_WORDS, check_text, is_blank
from slqa.matching.probabilities import probabilities
from slqa.matching.results import Match, Ranked, Sentence
from slqa.reading.calibration import in_other_script
from slqa.reading.selection import check_top_k
from slqa.runtime.cache import digest
from slqa.runtime.cores import cores_for
from slqa.runtime.folder import DEFAULT_RANKER, MatcherFolder, Model, open_matcher
from slqa.runtime.pickling import load_again

logger = logging.getLogger(__name__)


class Matcher:
    """Make one with `Matcher.load`. Threads can share it, and it pickles as its model's path."""

    def __init__(self, folder: MatcherFolder, threads: int | None = None) -> None:
        self.description = folder.description
        self.labels = folder.description.labels
        self.engine = MatchingEngine(folder, cores_for(threads))
        #: Differs whenever some result would.
        self.key = digest(self.engine.key, msgspec.json.encode(folder.description))
        self._arguments = folder.reference, threads, self.key

    @classmethod
    def load(cls, model: Model | None = None, threads: int | None = None) -> "Matcher":
        """Load a shipped model by name, or a model folder. `threads` defaults to every core."""
        return cls(open_matcher(DEFAULT_RANKER if model is None else model), threads)

    @overload
    def encode(self, texts: str) -> Sentence: ...  # type: ignore[overload-overlap]
    @overload
    def encode(self, texts: Iterable[str]) -> list[Sentence]: ...
    def encode(self, texts: str | Iterable[str]) -> Sentence | list[Sentence]:
        """Do the part of matching that needs no query, for one text or for each of several."""
        if isinstance(texts, str):
            return self.engine.encode(_checked(texts, "the text"))
        return self.engine.side_by_side(self.engine.encode, _candidates(texts))

    def rank(self, query: Text, texts: Iterable[Text], top_k: int | None = None) -> list[Ranked]:
        """The `top_k` best of `texts`, or all of them, best first. A blank text scores 0."""
        if top_k is not None:
            check_top_k(top_k)
        check_text(text_of(query), "the query", MOST_QUERY_WORDS)
        if is_blank(text_of(query)):
            raise InputError("the query is empty")
        candidates = _candidates(texts)
        scores = self.relevance([(query, candidate) for candidate in candidates])
        best = sorted(range(len(scores)), key=lambda index: -scores[index])[:top_k]
        return [Ranked(index, scores[index], text_of(candidates[index])) for index in best]

    def predict(self, pairs: Iterable[tuple[Text, Text]]) -> list[Match]:
        """The likeliest label for each pair, such as (premise, hypothesis), and every label's."""
        checked = []
        for number, pair in enumerate(_listed(pairs, "(first, second) pairs")):
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise InputError(f"pair {number} is not two texts; give a list of (first, second)")
            first, second = (_checked(text, f"a text of pair {number}") for text in pair)
            checked.append((first, second))
        return [
            Match(self.labels[row.index(max(row))], dict(zip(self.labels, row, strict=True)))
            for row in self._probabilities(checked)
        ]

    def relevance(self, pairs: Sequence[tuple[Text, Text]]) -> list[float]:
        """The score that `rank` gives each (query, candidate). Their texts are already checked."""
        label = affirmative(self.labels)
        if label is None:
            raise InputError(
                f"this model cannot rank, since no one of its labels ({', '.join(self.labels)}) "
                "says that two texts match; use a ranker, or compare pairs"
            )
        rows = zip(pairs, self._probabilities(pairs), strict=True)
        return [0.0 if is_blank(text_of(second)) else row[label] for (_, second), row in rows]

    def __reduce__(self) -> tuple[Any, ...]:
        return load_again, (Matcher.load, *self._arguments)

    def _probabilities(self, pairs: Sequence[tuple[Text, Text]]) -> list[list[float]]:
        if not pairs:
            return []
        if any(in_other_script(text_of(text)) for pair in pairs for text in pair):
            logger.warning("This model reads English, and met text in another script.")
        rows = probabilities(self.engine.outputs(pairs), self.description.calibration)
        return list(rows.tolist())


def _listed(items: Iterable[Any], kind: str) -> list[Any]:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InputError(f"give a list of {kind}, not one {type(items).__name__}")
    return list(items)


def _candidates(texts: Iterable[Text]) -> list[Text]:
    return [_checked(text, f"text {n}") for n, text in enumerate(_listed(texts, "texts"))]


def _checked(text: Text, name: str) -> Text:
    if not isinstance(text, Sentence):
        check_text(text, name)
    return text
