"""A question as its file gives it, before its id is made unique and its labels are checked."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Label:
    text: str
    start: int | None = None  # where the file says it is, which may be wrong


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    id: str  # empty where the file has none
    question: str
    context: str
    labels: tuple[Label, ...] | None  # empty for "no answer"; None where nobody labelled the row
    document: str  # empty where the file names none
