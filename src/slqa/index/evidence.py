"""What the search knows and the reader does not: whether a passage is about the right thing."""

import re
from collections.abc import Set
from dataclasses import dataclass

from slqa.index.search import Found, Hit
from slqa.reading.calibration import logistic, logit

_CODE = re.compile(r"([a-z]+)(\d+)\w*")  # X200 or A-17, as a search term

# Added to the logit of every span in a passage, for each unit of a field of `Relevance`.
_BEHIND, _MISSING_NAMES, _ELSEWHERE, _WRONG_CODE = -8.0, -4.0, -4.0, -12.0

#: Weights for `Relevance.terms`, from `benchmarks/fit_index.py`.
WEIGHTS = (1.0545, -0.4982, 1.3806, -0.7727, 0.0, 0.0, -0.4023)
# Look-alike documents are too rare in that data to fit these, so they are rules. The first takes an
# answer that would score 0.95 under 0.05, and the second to about a half.
_WRONG_CODE_WEIGHT, _NAMESAKE_WEIGHT = -6.0, -3.0


@dataclass(frozen=True, slots=True)
class Relevance:
    behind: float  # the share by which the passage's search score trails the best
    in_passage: float  # the share of the question's terms that it has, weighted by rarity
    in_document: float  # the same for its whole document
    missing_names: float  # the share of the question's names that its document lacks
    elsewhere: bool  # another document has one of those names among its labels
    wrong_code: bool  # one of those names is a code, and the document is about another
    namesake: bool  # it opens with part of a full name and lacks the rest, which opens another

    @property
    def prior(self) -> float:
        shares = _BEHIND * self.behind + _MISSING_NAMES * self.missing_names
        return shares + _ELSEWHERE * self.elsewhere + _WRONG_CODE * self.wrong_code

    def terms(self, reader_score: float) -> tuple[float, ...]:
        shares = self.behind, self.in_passage, self.in_document, self.missing_names
        return logit(reader_score), *shares, float(self.elsewhere), 1.0

    def chance(self, reader_score: float) -> float:
        weights = *WEIGHTS, _WRONG_CODE_WEIGHT, _NAMESAKE_WEIGHT
        return logistic(weights, (*self.terms(reader_score), self.wrong_code, self.namesake))


def weigh_hits(found: Found) -> list[Relevance]:
    labelled = {term for hit in found.hits for term in hit.label_terms}
    names = found.names
    subjects = names & labelled if names else labelled  # a question may be typed in lower case
    codes = [code for name in names if (code := _CODE.fullmatch(name))]
    best = max((hit.score for hit in found.hits), default=0.0)

    def share(terms: Set[str], among: Set[str] = found.rarity.keys()) -> float:
        total = sum(rarity for term, rarity in found.rarity.items() if term in among)
        return sum(rarity for t, rarity in found.rarity.items() if t in terms) / (total or 1)

    return [
        Relevance(
            behind=1 - hit.score / best if best else 0.0,
            in_passage=share(hit.terms | hit.label_terms),
            in_document=share(hit.document_terms),
            missing_names=share(names - hit.document_terms, names),
            elsewhere=bool(subjects - hit.document_terms),
            wrong_code=any(
                code[0] in labelled or _has_rival(hit, code)
                for code in codes
                if code[0] not in hit.document_terms
            ),
            namesake=any(
                name & hit.label_terms and name - hit.document_terms for name in found.full_names
            ),
        )
        for hit in found.hits
    ]


def _has_rival(hit: Hit, code: re.Match[str]) -> bool:
    """Whether the passage is about an X300 or a K150, say, where the question asks of an X200.

    Lacking a code is not enough: a report may write "third quarter" for Q3.
    """
    return any(
        other[1] == code[1] or (other[0] in hit.all_label_terms and _alike(other, code))
        for term in hit.all_terms | hit.all_label_terms
        if (other := _CODE.fullmatch(term))
    )


def _alike(one: re.Match[str], other: re.Match[str]) -> bool:
    return len(one[1]) == len(other[1]) and abs(len(one[2]) - len(other[2])) <= 1
