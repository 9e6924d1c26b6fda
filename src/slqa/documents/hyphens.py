"""Tell a word that was broken at a line end (reim-bursed) from a compound (well-known)."""

import re
from collections.abc import Sequence

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")

# Words that begin or end compounds far more often than they are a syllable of another word.
_FIRST = frozenset(
    """best better cross eight eighty far fifty first five forty fourth full half high ill large
    long low middle nine ninety non old one open part quasi second self seven seventy short six
    sixty small so third thirty three twenty two well
    """.split()  # noqa: SIM905
)
_LAST = frozenset(
    """and based built century class day driven free friendly known level made month of off old
    owned party related scale sized speaking specific style term the to up year
    """.split()  # noqa: SIM905
)


def find_compounds(breaks: Sequence[tuple[str, str]], text: str) -> list[bool]:
    """For the two halves of each word broken at a hyphen, whether the hyphen belongs to it.

    The document is the dictionary. `text` is all of it, with the halves still apart. A word that
    it does not spell elsewhere follows its habit: some writers break only at real hyphens.
    """
    if not breaks:
        return []
    words: set[str] = set()
    for word in {match[0] for match in _WORD.finditer(text.lower())}:
        parts = word.split("-")
        words.update(parts, map("-".join, zip(parts, parts[1:], strict=False)))  # noqa: RUF007
    verdicts = [_look_up(left, right, words) for left, right in breaks]
    habit = verdicts.count(True) >= 2 and verdicts.count(True) > 4 * verdicts.count(False)
    return [
        verdict if verdict is not None else habit or _looks_compound(left, right)
        for verdict, (left, right) in zip(verdicts, breaks, strict=True)
    ]


def _look_up(left: str, right: str, words: set[str]) -> bool | None:
    if f"{left}{right}".lower() in words:
        return False
    return True if f"{left}-{right}".lower() in words else None


def _looks_compound(left: str, right: str) -> bool:
    if not (left[-1:].isalpha() and right[:1].isalpha()) or len(left) == 1:
        return True  # 1990-1995, e-mail
    if left[-1].isupper() != right[0].isupper():
        return True  # Anglo-Saxon, US-based
    return left.lower() in _FIRST or right.lower() in _LAST
