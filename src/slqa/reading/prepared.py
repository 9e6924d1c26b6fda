"""Everything about a text that needs no network: shared by training and answering."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from slqa.arrays import Ints
from slqa.errors import InputError
from slqa.reading.features import SENTENCE, find_traits
from slqa.runtime.description import ReadingSettings
from slqa.runtime.language_model import LanguageModel, Pieces
from slqa.text.sentences import number_sentences
from slqa.text.windows import Window, plan_windows
from slqa.text.words import Words, split_words

MOST_QUESTION_PIECES = 256
_MOST_QUESTION_CHARACTERS = 100_000  # refused unread


@dataclass(frozen=True, slots=True)
class PreparedText:
    words: Words
    pieces: Pieces
    traits: Ints

    def windows(self, language_model: LanguageModel, reading: ReadingSettings) -> list[Window]:
        return shared_windows({language_model: self}, reading)


def shared_windows(
    text: Mapping[LanguageModel, PreparedText], reading: ReadingSettings
) -> list[Window]:
    """Windows over one text that each of these language models can hold."""
    size = min(reading.window_pieces, *(model.most_pieces for model in text))
    counts = np.max([prepared.pieces.counts for prepared in text.values()], axis=0)
    sentences = next(iter(text.values())).traits[:, SENTENCE]
    return plan_windows(counts, sentences, size, reading.overlap_words)


def prepare(text: str, language_model: LanguageModel) -> PreparedText:
    words = split_words(text)
    traits = find_traits(words, number_sentences(words))
    return PreparedText(words, language_model.split(words), traits)


def prepare_question(question: str, language_model: LanguageModel) -> PreparedText:
    if not isinstance(question, str):
        raise InputError(f"a question must be text, not {type(question).__name__}")
    limit = min(MOST_QUESTION_PIECES, language_model.most_pieces)
    prepared = prepare(question[:_MOST_QUESTION_CHARACTERS], language_model)
    if len(prepared.pieces.ids) > limit or len(question) > _MOST_QUESTION_CHARACTERS:
        raise InputError(
            f"the question is longer than the limit of {limit} word pieces (about "
            f"{limit * 3 // 4} words); shorten it, or check that it was not swapped with the text"
        )
    if not prepared.words:
        raise InputError("the question is empty")
    return prepared
