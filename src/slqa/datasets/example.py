"""One question about one text, whatever file it came from."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Example:
    id: str
    question: str
    context: str
    #: The references. Empty where the context has no answer; None where the row has no label.
    answers: tuple[str, ...] | None
    #: Half-open code-point offsets of the references that were found in the context.
    spans: tuple[tuple[int, int], ...]
    #: The same for rows of one article or file, so that they can be held out together.
    document: str
    #: TriviaQA's kind of label: the references are aliases, and the spans are all their mentions.
    distant: bool = False
