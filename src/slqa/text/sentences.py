"""Find where sentences begin, among words that are already split."""

import numpy as np

from slqa.arrays import Ints
from slqa.text.words import Words

_TERMINALS = frozenset(".!?。")
_CLOSERS = frozenset("\"')]")
_ABBREVIATIONS = frozenset(
    """approx apr art aug ca capt cf ch co col corp dec dept dr est etc feb fig gen gov inc jan jr
    jul jun lt ltd mr mrs ms mt no nov oct pp prof rep rev sec sen sep sept sgt sr st vol vs
    """.split()  # noqa: SIM905
)


def number_sentences(words: Words) -> Ints:
    """Give each word the number of its sentence, from 0. A single line end does not end one."""
    forms = words.forms
    begins = words.breaks.copy()
    for mark, form in enumerate(forms):
        if form not in _TERMINALS or mark == 0:
            continue
        after = mark + 1
        while after < len(forms) and forms[after] in _CLOSERS and not words.spaced[after]:
            after += 1
        if after < len(forms) and words.spaced[after]:
            begins[after] |= _ends_sentence(forms[mark - 1], form, forms[after])
    return np.cumsum(begins, dtype=np.int64)


def _ends_sentence(before: str, mark: str, after: str) -> bool:
    if mark != ".":
        return not after[:1].islower()
    if before.lower() in _ABBREVIATIONS or (len(before) == 1 and before.isalpha()):
        return False
    return not after[:1].islower() or len(before) > 3
