"""What the search knows and the reader does not: whether a passage is about the right thing."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass

import regex

from slqa.index.search import Found
from slqa.index.search_terms import question_words
from slqa.reading.calibration import logit, sigmoid

_CODE = regex.compile(r"\p{L}+[\-‐‑]?\d")  # X200, A-17

# Added to the logit of every span in a passage, for each unit of a field of `Relevance`.
_BEHIND, _ELSEWHERE, _WRONG_CODE = -8.0, -4.0, -12.0

#: Weights for `Relevance.terms`, from `benchmarks/fit_index.py`.
WEIGHTS = (1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
# Questions about products are too rare in that data to fit this one, so it is a rule: it takes an
# answer that would score 0.95 under 0.05.
_WRONG_CODE_WEIGHT = -6.0


@dataclass(frozen=True, slots=True)
class Relevance:
    behind: float  # the share by which the passage's search score trails the best
    in_passage: float  # the share of the question's terms that it has, weighted by rarity
    in_document: float  # the same for all that was found of its document
    missing_names: float  # the share of the question's names that its document lacks
    elsewhere: bool  # another document has one of those names in its file name, title or heading
    wrong_code: bool  # one of those names is a code, such as X200

    @property
    def prior(self) -> float:
        return _BEHIND * self.behind + _ELSEWHERE * self.elsewhere + _WRONG_CODE * self.wrong_code

    def terms(self, reader_score: float) -> tuple[float, ...]:
        shares = self.behind, self.in_passage, self.in_document, self.missing_names
        return logit(reader_score), *shares, float(self.elsewhere), 1.0

    def chance(self, reader_score: float) -> float:
        weighted = (w * term for w, term in zip(WEIGHTS, self.terms(reader_score), strict=True))
        return sigmoid(sum(weighted) + _WRONG_CODE_WEIGHT * self.wrong_code)


def weigh_hits(question: str, found: Found) -> list[Relevance]:
    in_document: dict[str, set[str]] = defaultdict(set)
    for hit in found.hits:
        in_document[hit.source] |= hit.terms | hit.label_terms
    labelled = {term for hit in found.hits for term in hit.label_terms}
    names, codes = _find_names(question, found.rarity.keys())
    subjects = names & labelled if names else labelled  # a question may be typed in lower case
    best = max((hit.score for hit in found.hits), default=0.0)

    def share(terms: Set[str], among: Set[str] = found.rarity.keys()) -> float:
        total = sum(rarity for term, rarity in found.rarity.items() if term in among)
        return sum(rarity for t, rarity in found.rarity.items() if t in terms) / (total or 1)

    return [
        Relevance(
            behind=1 - hit.score / best if best else 0.0,
            in_passage=share(hit.terms | hit.label_terms),
            in_document=share(in_document[hit.source]),
            missing_names=share(names - in_document[hit.source], names),
            elsewhere=bool(subjects - in_document[hit.source]),
            wrong_code=any(not spellings & in_document[hit.source] for spellings in codes),
        )
        for hit in found.hits
    ]


def _find_names(question: str, searched: Set[str]) -> tuple[set[str], list[set[str]]]:
    """The terms of words with a capital or a digit, and for each code, terms that would show it."""
    names: set[str] = set()
    codes: list[set[str]] = []
    for place, chunk in enumerate(question.split()):
        capital = any(map(str.isupper, chunk if place else chunk[1:])) and not question.isupper()
        if capital or any(map(str.isdigit, chunk)):
            for word in question_words(chunk):
                terms = {word.whole, *word.parts} & searched
                names |= terms
                if terms and _CODE.match(word.whole):
                    codes.append({term for term in terms if not term.isalpha()})
    return names, codes
