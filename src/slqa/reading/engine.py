"""From texts to logits: the language model and the network, run a window at a time."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from slqa.arrays import Floats, Ints
from slqa.reading.features import manual_features
from slqa.reading.passage import Layout, Passage
from slqa.reading.prepared import PreparedText, prepare, prepare_question
from slqa.runtime.cache import digest
from slqa.runtime.description import ReadingSettings
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.network import Encoding, Network
from slqa.text.windows import Window

T = TypeVar("T")
R = TypeVar("R")

_POOL_NAME = "slqa-engine"
_TEXT_VERSION = "1"  # raise it whenever words, traits or windows come out differently


class Question(NamedTuple):
    text: str
    traits: Ints
    words: Floats  # (words, width), encoded


class Reading(NamedTuple):
    """One question's logits over one text."""

    layout: Layout
    logits: Floats  # (2, words)

    def past(self, offset: int) -> "Reading":
        """Without the text before `offset`, which then has informed the logits and no more."""
        layout = self.layout
        first = int(layout.starts.searchsorted(offset))
        edges = layout.starts[first:] - offset, layout.ends[first:] - offset
        rest = Layout(
            layout.text[offset:], *edges, layout.traits[first:], layout.paragraphs[first:]
        )
        return Reading(rest, self.logits[..., first:])


@dataclass(frozen=True)
class Engine:
    """No call holds two texts at once, so no result depends on what else is being read."""

    language_model: LanguageModel
    network: Network
    settings: ReadingSettings
    threads: int

    @cached_property
    def key(self) -> str:
        """Differs whenever the encoding of some text would."""
        windows = f"{self.settings.window_pieces} {self.settings.overlap_words}"
        return digest(_TEXT_VERSION, self.language_model.key, self.network.key, windows)

    def question(self, text: str) -> Question:
        prepared = prepare_question(text, self.language_model)
        words = self.network.encode(*self.language_model.read(prepared.pieces))
        return Question(text, prepared.traits, words)

    def encode(self, text: str) -> Passage:
        prepared, windows = self._prepare(text)
        encodings = self.side_by_side(lambda window: self._encode(prepared, window), windows)
        return Passage(
            _layout(text, prepared), list(zip(windows, encodings, strict=True)), self.key
        )

    def read(self, question: Question, passage: Passage) -> Reading:
        layout = passage.layout
        parts = self.side_by_side(
            lambda pair: self._match(question, layout, *pair), passage.windows
        )
        return Reading(layout, _join(parts))

    def read_once(self, questions: Sequence[Question], text: str) -> list[Reading]:
        """`encode` and `read` for a text too long to hold: each window is dropped once read."""
        prepared, windows = self._prepare(text)
        layout = _layout(text, prepared)

        def read_window(window: Window) -> list[Floats]:
            encoding = self._encode(prepared, window)
            return [self._match(question, layout, window, encoding) for question in questions]

        parts = self.side_by_side(read_window, windows)
        return [Reading(layout, _join([p[n] for p in parts])) for n in range(len(questions))]

    def side_by_side(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """`map` on this engine's threads. ONNX Runtime releases the interpreter while it works."""
        nested = threading.current_thread().name.startswith(_POOL_NAME)
        if self.threads == 1 or len(items) < 2 or nested:
            return list(map(work, items))
        pool = ThreadPoolExecutor(self.threads, _POOL_NAME)
        try:
            return list(pool.map(work, items))
        finally:
            pool.shutdown(cancel_futures=True)  # Ctrl-C must not wait for the whole queue

    def _prepare(self, text: str) -> tuple[PreparedText, list[Window]]:
        prepared = prepare(text, self.language_model)
        return prepared, prepared.windows(self.language_model, self.settings)

    def _encode(self, text: PreparedText, window: Window) -> Encoding:
        states = self.language_model.read(text.pieces.of_words(window.start, window.end))
        return self.network.project(self.network.encode(*states))

    def _match(self, question: Question, text: Layout, window: Window, kept: Encoding) -> Floats:
        features = manual_features(question.traits, text.traits[window.start : window.end])
        logits = self.network.match(question.words, kept, features)
        return logits[:, window.keep_start - window.start : window.keep_end - window.start]


def _layout(text: str, prepared: PreparedText) -> Layout:
    words = prepared.words
    return Layout(text, words.starts, words.ends, prepared.traits, np.cumsum(words.breaks))


def _join(parts: list[Floats]) -> Floats:
    return np.concatenate(parts, axis=1) if parts else np.empty((2, 0), np.float32)
