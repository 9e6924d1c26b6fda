"""Labelled examples as a network trains on them: windows, and questions that point into them."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from slqa.arrays import Ints
from slqa.datasets.example import Example
from slqa.errors import InputError
from slqa.reading.features import manual_features
from slqa.reading.prepared import PreparedText, prepare, prepare_question
from slqa.runtime.cache import digest
from slqa.runtime.description import ReadingSettings
from slqa.runtime.language_model import LanguageModel, Pieces
from slqa.text.windows import Window
from slqa.text.words import Words

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class TrainingWindow:
    pieces: Pieces
    traits: Ints
    context: str
    starts: Ints  # each word's offsets in `context`
    ends: Ints

    def quote(self, first: int, last: int) -> str:
        return self.context[self.starts[first] : self.ends[last]]


@dataclass(frozen=True, slots=True)
class TrainingQuestion:
    text: str
    pieces: Pieces
    traits: Ints
    window: int
    span: tuple[int, int] | None  # first and last word in the window; None for no answer
    answers: tuple[str, ...]
    distant: bool  # as in `Example`


@dataclass(slots=True)
class Corpus:
    windows: list[TrainingWindow] = field(default_factory=list)
    questions: list[TrainingQuestion] = field(default_factory=list)


def draw(*key: str) -> float:
    """A number in [0, 1) that looks random but depends only on `key`, not on the order of rows."""
    return int(digest(*key)[:12], 16) / 16**12


def hold_out(examples: Sequence[Example], share: float) -> tuple[list[Example], list[Example]]:
    """Split by document, or by context if there is only one, into training and held-out rows."""
    keys = [example.document for example in examples]
    if len(set(keys)) < 2:
        keys = [example.context for example in examples]
    held = held_out_keys(keys, share)
    return (
        [example for example, key in zip(examples, keys, strict=True) if key not in held],
        [example for example, key in zip(examples, keys, strict=True) if key in held],
    )


def held_out_keys(keys: Iterable[str], share: float) -> set[str]:
    """About `share` of the distinct keys: at least one, and never all."""
    documents = sorted(set(keys), key=draw)
    if len(documents) < 2:
        raise InputError("training needs at least two different contexts, so one can be held out")
    return set(documents[: min(max(round(share * len(documents)), 1), len(documents) - 1)])


def sample(examples: Sequence[Example], most: int | None) -> list[Example]:
    """A fixed sample of at most `most` rows that keeps a context's questions together."""
    if most is None or len(examples) <= most:
        return list(examples)
    order = {context: draw(context) for context in {example.context for example in examples}}
    return sorted(examples, key=lambda example: order[example.context])[:most]


def build_corpus(
    examples: Sequence[Example],
    language_model: LanguageModel,
    reading: ReadingSettings,
    casual_share: float = 0.0,
) -> Corpus:
    by_context: dict[str, list[Example]] = {}
    for example in examples:
        by_context.setdefault(example.context, []).append(example)
    corpus = Corpus()
    unusable: list[str] = []
    for context, rows in by_context.items():
        text = prepare(context, language_model)
        windows = text.windows(language_model, reading)
        for row in rows:
            casual = draw("casual", row.question) < casual_share
            wording = row.question.lower().replace("?", "") if casual else row.question
            try:
                question = prepare_question(wording, language_model)
                number, span = _place(row, question, text, windows)
            except InputError as error:
                unusable.append(f"question {row.id}: {error}")
                continue
            labels = len(corpus.windows) + number, span, row.answers or (), row.distant
            corpus.questions.append(
                TrainingQuestion(wording, question.pieces, question.traits, *labels)
            )
        corpus.windows += [_cut(context, text, window) for window in windows]
    report_unusable(unusable, len(corpus.questions))
    lengths = [q.span[1] - q.span[0] + 1 for q in corpus.questions if q.span]
    too_long = sum(length > reading.max_answer_words for length in lengths)
    if too_long > len(lengths) / 10:
        logger.warning(
            "%d of %d answers are longer than reading.max_answer_words (%d); consider raising it.",
            *(too_long, len(lengths), reading.max_answer_words),
        )
    return corpus


def report_unusable(reasons: Sequence[str], usable: int) -> None:
    if reasons and not usable:
        raise InputError(f"no row can be used for training; {reasons[0]}")
    if reasons:
        logger.warning("Left out %d rows that cannot be used; %s", len(reasons), reasons[0])


def words_of_span(words: Words, start: int, end: int) -> tuple[int, int]:
    """The first and last word that the characters `start:end` touch."""
    return int(words.ends.searchsorted(start, "right")), int(words.starts.searchsorted(end)) - 1


def _place(
    row: Example, question: PreparedText, text: PreparedText, windows: list[Window]
) -> tuple[int, tuple[int, int] | None]:
    """Choose the window that a question is trained on, and find its answer's words there."""
    if not windows:
        raise InputError("its context is empty")
    if not row.answers or (row.distant and not row.spans):
        # The window most like the question is the most instructive.
        traits = (text.traits[window.start : window.end] for window in windows)
        return int(np.argmax([manual_features(question.traits, t)[0, -1] for t in traits])), None
    for start, end in row.spans:
        first, last = words_of_span(text.words, start, end)
        holding = [n for n, w in enumerate(windows) if w.start <= first <= last < w.end]
        if holding:
            number = max(
                holding, key=lambda n: min(first - windows[n].start, windows[n].end - last)
            )
            return number, (first - windows[number].start, last - windows[number].start)
    raise InputError("its answer is not in the context, or does not fit in one window")


def _cut(context: str, text: PreparedText, window: Window) -> TrainingWindow:
    words = slice(window.start, window.end)
    pieces = text.pieces.of_words(window.start, window.end)
    starts, ends = text.words.starts[words], text.words.ends[words]
    return TrainingWindow(pieces, text.traits[words], context, starts, ends)
