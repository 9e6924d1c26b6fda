"""Choose the few paragraphs of long documents that a question is asked of."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from slqa.text.terms import is_content, stem

MOST_PARAGRAPHS = 10
LONGEST_PARAGRAPH = 1000  # characters

_K1, _B = 1.2, 0.75
_WORD = re.compile(r"[^\W_]+")
# As much as fits, up to the end of a line, or else of a sentence, or else of a word.
_PARAGRAPH = re.compile(
    "|".join(
        rf"\S.{{0,{LONGEST_PARAGRAPH - 1}}}(?<=\S){end}"
        for end in (r"(?=\n|\Z)", "(?<=[.!?])(?= )", "(?= )", "")
    ),
    re.DOTALL,
)


def split_paragraphs(document: str) -> list[str]:
    """Short lines are joined and long ones cut, so that paragraphs are of like size."""
    lines = (" ".join(line.split()) for line in document.splitlines())
    return _PARAGRAPH.findall("\n\n".join(filter(None, lines)))


def select_paragraphs(question: str, documents: Iterable[str]) -> list[str]:
    """The best by BM25, in the order of the text. Of equals, the earlier is better.

    Rarity is counted within these documents (Clark and Gardner, 2018), so that their subject,
    which the question names and every paragraph repeats, counts for little.
    """
    paragraphs = [text for document in documents for text in split_paragraphs(document)]
    paragraphs = [text for text in paragraphs if _WORD.search(text)]
    counts = [_terms(text) for text in paragraphs]
    mean_length = max(sum(count.total() for count in counts), 1) / max(len(counts), 1)
    damping = [_K1 * (1 - _B + _B * count.total() / mean_length) for count in counts]
    scores = [0.0] * len(counts)
    for term in _terms(question):
        holders = [number for number, count in enumerate(counts) if term in count]
        rarity = math.log((len(counts) + 1) / (len(holders) + 0.5))
        for number in holders:
            scores[number] += (
                rarity * counts[number][term] / (counts[number][term] + damping[number])
            )
    ranked = sorted(range(len(scores)), key=lambda number: -scores[number])
    return [paragraphs[number] for number in sorted(ranked[:MOST_PARAGRAPHS])]


def _terms(text: str) -> Counter[str]:
    return Counter(filter(None, map(_term, _WORD.findall(text))))


@lru_cache(maxsize=1 << 17)
def _term(word: str) -> str:
    return stem(word) if is_content(word) else ""
