"""What a question returns."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Mention:
    """A quotation and its place. Offsets count code points: `text[start:end] == answer`."""

    answer: str
    start: int
    end: int
    sentence: str  # the sentence or sentences around it
    sentence_start: int
    #: A file's path, a position in a list of contexts, or None for a single context.
    source: str | int | None = None
    page: int | None = None  # from 1, where the format has pages
    line: int | None = None  # from 1, where the format has lines


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer(Mention):
    """The strongest mention of an answer."""

    score: float  # the estimated chance that the answer is right
    other_mentions: tuple[Mention, ...] = ()  # other places that give the same answer
