"""Two texts to compare, whatever file they came from."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Pair:
    first: str  # a query, a premise, or either of two paraphrases
    second: str
    label: str | None  # in lower case; None where nobody labelled the pair
    group: str  # the same for the candidates of one query
    id: str  # unique within its group
    document: str = ""  # the same for pairs that should be held out together
