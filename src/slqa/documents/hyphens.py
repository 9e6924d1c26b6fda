"""Tell a word that was broken at a line end (reim-bursed) from a compound (well-known)."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_SUSPENDED = re.compile(r"(?:and|or|to)\s+\w+-")

# Words that begin or end compounds far more often than they are a syllable of another word.
_FIRST = frozenset(
    """best better cross eight eighty far fifty first five forty fourth full half high ill large
    long low middle nine ninety non old one open part quasi second self seven seventy short six
    sixty small so third thirty three twenty two well
    """.split()  # noqa: SIM905
)
_LAST = frozenset(
    """based built century class day driven free friendly known level made month of off old
    owned party related scale sized speaking specific style term up year
    """.split()  # noqa: SIM905
)


def find_compounds(breaks: Sequence[tuple[str, str]], text: str) -> list[bool]:
    """For the two halves of each word broken at a hyphen, whether the hyphen belongs to it.

    The document is the dictionary. `text` is all of it, with the halves still apart. A word that
    it does not spell elsewhere follows its habit: some writers break only at real hyphens.
    """
    if not breaks:
        return []
    words: Counter[str] = Counter()
    for word, count in Counter(match[0] for match in _WORD.finditer(text.lower())).items():
        parts = word.split("-")
        for form in (*parts, *map("-".join, pairwise(parts))):
            words[form] += count
    words.subtract(half.lower() for halves in breaks for half in halves)
    verdicts = [_judge(left, right, words) for left, right in breaks]
    compounds = verdicts.count(True)
    habit = compounds >= 3 and compounds >= verdicts.count(None) and False not in verdicts
    return [habit if verdict is None else verdict for verdict in verdicts]


def is_suspended(following: str) -> bool:
    """Whether the hyphen before this text ends a word, as in "short- and long-term"."""
    return _SUSPENDED.match(following) is not None


def _judge(left: str, right: str, words: Counter[str]) -> bool | None:
    first, last = left.lower(), right.lower()
    if words[first + last] > 0:
        return False
    if words[f"{first}-{last}"] > 0 or first in _FIRST or last in _LAST:
        return True
    if not (left[-1:].isalpha() and right[:1].isalpha()) or len(left) == 1:
        return True  # 1990-1995, e-mail
    if left[-1].isupper() != right[0].isupper():
        return True  # Anglo-Saxon, US-based
    return True if all(len(half) > 3 and words[half] > 0 for half in (first, last)) else None
