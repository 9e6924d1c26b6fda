"""From texts to logits: the language models and the networks, run a window at a time."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from slqa.arrays import Floats, Ints
from slqa.reading.features import manual_features
from slqa.reading.passage import Layout, Passage
from slqa.reading.prepared import PreparedText, prepare, prepare_question, shared_windows
from slqa.runtime.cache import digest
from slqa.runtime.cores import side_by_side
from slqa.runtime.description import ReadingSettings
from slqa.runtime.language_model import LanguageModel, Pieces
from slqa.runtime.network import Encoding, Network
from slqa.text.windows import Window

T = TypeVar("T")
R = TypeVar("R")

_TEXT_VERSION = "2"  # raise it whenever words, traits or windows come out differently


class Member(NamedTuple):
    """One model. Members that hold the same language model object run it once between them."""

    language_model: LanguageModel
    network: Network


class Question(NamedTuple):
    text: str
    traits: Ints
    words: list[Floats]  # (words, width), as each member encoded them


class Reading(NamedTuple):
    """One question's logits over one text."""

    layout: Layout
    logits: Floats  # (members, 2, words)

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

    members: Sequence[Member]
    settings: ReadingSettings
    threads: int

    @cached_property
    def key(self) -> str:
        """Differs whenever the encoding of some text would."""
        windows = f"{self.settings.window_pieces} {self.settings.overlap_words}"
        parts = (part.key for member in self.members for part in member)
        return digest(_TEXT_VERSION, *parts, windows)

    @cached_property
    def language_models(self) -> list[LanguageModel]:
        return list(dict.fromkeys(member.language_model for member in self.members))

    def check(self, question: str) -> list[PreparedText]:
        """The part of `question` that can refuse one, and that runs no network."""
        return [prepare_question(question, model) for model in self.language_models]

    def question(self, text: str, checked: Sequence[PreparedText] = ()) -> Question:
        prepared = checked or self.check(text)
        return Question(text, prepared[0].traits, self._words(p.pieces for p in prepared))

    def encode(self, text: str) -> Passage:
        layout, pieces, windows = self._prepare(text)
        encodings = self.side_by_side(lambda window: self._encode(pieces, window), windows)
        return Passage(layout, list(zip(windows, encodings, strict=True)), self.key)

    def project(self, words: Iterable[Floats]) -> list[Encoding]:
        """From each member's encoded words to all that it keeps of a window."""
        return [m.network.project(own) for m, own in zip(self.members, words, strict=True)]

    def read(self, question: Question, passage: Passage) -> Reading:
        layout = passage.layout
        parts = self.side_by_side(
            lambda pair: self._match(question, layout, *pair), passage.windows
        )
        return Reading(layout, self._join(parts))

    def read_once(self, questions: Sequence[Question], text: str) -> list[Reading]:
        """`encode` and `read` for a text too long to hold: each window is dropped once read."""
        layout, pieces, windows = self._prepare(text)

        def read_window(window: Window) -> list[Floats]:
            encodings = self._encode(pieces, window)
            return [self._match(question, layout, window, encodings) for question in questions]

        parts = self.side_by_side(read_window, windows)
        return [Reading(layout, self._join([p[n] for p in parts])) for n in range(len(questions))]

    def side_by_side(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        return side_by_side(work, items, self.threads)

    def _prepare(self, text: str) -> tuple[Layout, list[Pieces], list[Window]]:
        prepared = {model: prepare(text, model) for model in self.language_models}
        first = prepared[self.language_models[0]]
        words = first.words
        layout = Layout(text, words.starts, words.ends, first.traits, np.cumsum(words.breaks))
        return (
            layout,
            [p.pieces for p in prepared.values()],
            shared_windows(prepared, self.settings),
        )

    def _words(self, pieces: Iterable[Pieces]) -> list[Floats]:
        """`pieces` is one text, as each of `language_models` splits it."""
        read = {m: m.read(own) for m, own in zip(self.language_models, pieces, strict=True)}
        return [network.encode(*read[model]) for model, network in self.members]

    def _encode(self, pieces: list[Pieces], window: Window) -> list[Encoding]:
        return self.project(self._words(p.of_words(window.start, window.end) for p in pieces))

    def _match(
        self, question: Question, text: Layout, window: Window, encodings: list[Encoding]
    ) -> Floats:
        features = manual_features(question.traits, text.traits[window.start : window.end])
        members = zip(self.members, question.words, encodings, strict=True)
        logits = np.array([m.network.match(asked, told, features) for m, asked, told in members])
        return logits[..., window.keep_start - window.start : window.keep_end - window.start]

    def _join(self, parts: list[Floats]) -> Floats:
        return np.concatenate(parts or [np.empty((len(self.members), 2, 0), np.float32)], axis=2)
