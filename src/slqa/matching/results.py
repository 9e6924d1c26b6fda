"""What a `Matcher` returns."""

from dataclasses import dataclass, field

from slqa.arrays import Floats


@dataclass(frozen=True, slots=True)
class Ranked:
    index: int  # the candidate's position among those given
    score: float  # from 0 to 1
    text: str


@dataclass(frozen=True, slots=True)
class Match:
    label: str  # the likeliest
    scores: dict[str, float]  # each label's probability


@dataclass(frozen=True, slots=True, eq=False)
class Sentence:
    """A text that `Matcher.encode` has read. It serves any number of queries, in any thread."""

    text: str
    length: int = field(repr=False)  # in words; the parts go on, with the last word repeated
    parts: list[Floats] = field(repr=False)
    model: str = field(repr=False)  # the key of the model that encoded it


@dataclass(frozen=True, slots=True, eq=False)
class Inspection:
    """What a network attended to in one pair."""

    #: BiMPM's cosines, from its rightward and leftward LSTM: (2, first, second).
    alignments: Floats | None
    #: An answer selector's weight for each word, as in `networks.iarnn.Selection`: (second,).
    weights: Floats | None
