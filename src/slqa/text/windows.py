"""Cover a text of any length with overlapping windows that a language model can hold."""

from dataclasses import dataclass

import numpy as np

from slqa.arrays import Ints


@dataclass(frozen=True, slots=True)
class Window:
    """Words `start:end` are read together. Of those, `keep_start:keep_end` are scored here.

    The kept ranges of a text's windows cover each word exactly once, and meet near the middle of an
    overlap, so every word is scored with context on both sides. They meet between sentences if
    they can: two windows' logits differ in level, which would skew the spans that cross over.
    """

    start: int
    end: int
    keep_start: int
    keep_end: int


def plan_windows(piece_counts: Ints, sentences: Ints, size: int, overlap: int) -> list[Window]:
    """Make windows of at most `size` pieces, sharing about `overlap` words with the next.

    An edge moves onto a sentence boundary where one is near. No word may exceed `size` pieces.
    """
    count = len(piece_counts)
    pieces_before = np.concatenate([[0], np.cumsum(piece_counts)])
    windows: list[Window] = []
    start = keep_start = 0
    while keep_start < count:
        end = int(np.searchsorted(pieces_before, pieces_before[start] + size, "right")) - 1
        if end >= count:
            windows.append(Window(start, count, keep_start, count))
            break
        shared = min(overlap, (end - start) // 4)
        end = _back_to_sentence(sentences, end, shared // 2)
        following = _back_to_sentence(sentences, end - shared, shared // 2)
        keep_end = _nearest_sentence(sentences, (following + end + 1) // 2, shared // 4)
        if keep_end > keep_start:
            windows.append(Window(start, end, keep_start, keep_end))
            keep_start = keep_end
        start = following
    return windows


def _back_to_sentence(sentences: Ints, word: int, reach: int) -> int:
    first = int(np.searchsorted(sentences, sentences[word]))
    return first if word - first <= reach else word


def _nearest_sentence(sentences: Ints, word: int, reach: int) -> int:
    edges = np.searchsorted(sentences, [sentences[word], sentences[word] + 1])
    nearest = int(edges[np.abs(edges - word).argmin()])
    return nearest if abs(nearest - word) <= reach else word
