"""What a pair's label means. Files write one thing as `1`, `1.0`, `TRUE`, `yes` or `duplicate`."""

import re
from collections.abc import Sequence

from slqa.errors import InputError

RANKING_LABELS = ("irrelevant", "relevant")

_YES = ("1", "true", "yes", "relevant", "duplicate", "paraphrase", "match", "entailment")
_NO = ("0", "-1", "false", "no", "irrelevant", "different")
_WHOLE = re.compile(r"\+?(-?[0-9]{1,9})(?:[.,]0*)?")


def tidy_label(text: str) -> str | None:
    """None for no label, which SNLI writes as a dash."""
    label = " ".join(text.split()).casefold()
    if whole := _WHOLE.fullmatch(label):
        return str(int(whole[1]))
    return None if label in ("", "-") else label


def is_relevant(label: str) -> bool:
    """As in `trec_eval`, any grade above zero counts."""
    if _WHOLE.fullmatch(label):
        return int(label) > 0
    if label not in _YES + _NO:
        raise InputError(
            f"a ranking cannot use the label {label[:40]!r}; "
            "mark each candidate 1 if it is relevant, and 0 if not"
        )
    return label in _YES


def is_grade(label: str) -> bool:
    """Whether it looks like a judgement of relevance, and not like an answer."""
    return label in (*_YES, *_NO, "2", "3", "4")


def affirmative(labels: Sequence[str]) -> int | None:
    """The position of the one label that says that two texts match, if there is one."""
    found = [number for number, label in enumerate(labels) if label.casefold() in _YES]
    return found[0] if len(found) == 1 else None


def label_number(label: str, labels: Sequence[str]) -> int:
    """Which of a model's `labels` a file means: by name, by yes or no, or by position."""
    names = [tidy_label(name) for name in labels]
    if label in names:
        return names.index(label)
    yes = affirmative(labels)
    by_position = label.isdigit() and "entailment" in names  # which GLUE numbers 0
    if len(labels) == 2 and yes is not None and label in _YES + _NO and not by_position:
        return yes if label in _YES else 1 - yes
    positions = [str(number) for number in range(len(labels))]
    if label in positions and not any(map(_WHOLE.fullmatch, labels)):
        return int(label)
    raise InputError(f"the label {label[:40]!r} is not one of the model's ({', '.join(labels)})")
