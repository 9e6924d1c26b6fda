"""`Reader`: answer a question by quoting a text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import fmean
from typing import Any, TypeAlias

import msgspec

from slqa.errors import InputError
from slqa.reading.answer import Answer, Mention
from slqa.reading.calibration import chance
from slqa.reading.candidates import Candidate, Place, find_candidates
from slqa.reading.engine import Question, Reading
from slqa.reading.members import load_engine, open_members
from slqa.reading.passage import Passage
from slqa.reading.recent import RecentPassages
from slqa.reading.selection import Selection
from slqa.runtime.cache import digest
from slqa.runtime.cores import cores_for
from slqa.runtime.folder import Model, ModelFolder
from slqa.runtime.pickling import load_again

Context: TypeAlias = str | Passage | Sequence[str | Passage]

_RECENT_WORDS = 20_000  # about 60 MB of encodings
_RECENT_QUESTIONS = 256  # of one batch, which often asks the same few of every text
_LONGEST_HELD = 60_000  # characters; a longer text is read through without being kept
_QUESTIONS_A_PASS = 64  # over such a text; each holds 8 bytes a word


class Reader:
    """Make one with `Reader.load`. Threads can share it, and it pickles as its model's path."""

    def __init__(self, folders: Sequence[ModelFolder], threads: int | None = None) -> None:
        self.engine = load_engine(folders, cores_for(threads))
        descriptions = [folder.description for folder in folders]
        self._calibrations = [description.calibration for description in descriptions]
        #: Differs whenever some answer would.
        self.key = digest(self.engine.key, msgspec.json.encode(descriptions))
        self._arguments = [folder.reference for folder in folders], threads, self.key
        self._recent = RecentPassages(_RECENT_WORDS)

    @classmethod
    def load(
        cls, model: Model | Sequence[Model] | None = None, threads: int | None = None
    ) -> "Reader":
        """Load a shipped model by name, a model folder, or a list of them as an ensemble.

        `threads` defaults to every core.
        """
        return cls(open_members(model), threads)

    def encode(self, text: str) -> Passage:
        """Do the part of reading that needs no question. The result holds about 3 KB a word."""
        if not isinstance(text, str):
            raise InputError(f"encode takes a text, not {type(text).__name__}")
        return self.engine.encode(text)

    def answer(
        self, question: str, context: Context, top_k: int = 1, min_score: float | None = None
    ) -> list[Answer]:
        """Up to `top_k` answers, best first, or none if the context does not seem to hold one.

        `min_score` defaults to the model's own threshold, and 0 never abstains. With a list of
        contexts, each answer's `source` is the position of the one it quotes.
        """
        selection, texts = self.selection(top_k, min_score), self._texts(context)
        asked = self.engine.question(question)
        readings = self.engine.side_by_side(lambda text: self._read([asked], text)[0], texts)
        return self._answers(asked, readings, context, selection)

    def answer_batch(
        self, pairs: Iterable[tuple[str, Context]], top_k: int = 1, min_score: float | None = None
    ) -> list[list[Answer]]:
        """What `answer` gives for each (question, context). Each context is encoded once."""
        return self.answer_pairs(pairs, self.selection(top_k, min_score))

    def answer_pairs(
        self, pairs: Iterable[tuple[str, Context]], selection: Selection, longest: int | None = None
    ) -> list[list[Answer]]:
        """`longest`, in words, stands in for the model's longest answer."""
        rows, checked = list(pairs), {}
        groups: dict[tuple[str | Passage, ...], list[int]] = {}
        for number, row in enumerate(rows):
            try:
                if not isinstance(row, tuple | list) or len(row) != 2:
                    raise InputError("it is not a (question, context)")
                if not isinstance(row[0], str) or row[0] not in checked:
                    checked[row[0]] = self.engine.check(row[0])
                groups.setdefault(self._texts(row[1]), []).append(number)
            except InputError as error:
                raise InputError(f"pair {number}: {error}") from error
        results: list[list[Answer]] = [[] for _ in rows]

        @lru_cache(_RECENT_QUESTIONS)
        def encoded(question: str) -> Question:
            return self.engine.question(question, checked[question])

        def answer_group(group: tuple[tuple[str | Passage, ...], list[int]]) -> None:
            texts, numbers = group
            for first in range(0, len(numbers), _QUESTIONS_A_PASS):
                some = numbers[first : first + _QUESTIONS_A_PASS]
                questions = [encoded(rows[n][0]) for n in some]
                by_text = [self._read(questions, text) for text in texts]
                for number, question, *readings in zip(some, questions, *by_text, strict=True):
                    context = rows[number][1]
                    results[number] = self._answers(question, readings, context, selection, longest)

        self.engine.side_by_side(answer_group, list(groups.items()))
        return results

    def check(self, question: str) -> None:
        """Refuse now a question that `answer` would refuse, before any long work."""
        self.engine.check(question)

    def candidates(
        self, readings: Sequence[Reading], longest: int | None = None
    ) -> Iterator[Candidate]:
        longest = longest or self.engine.settings.max_answer_words
        return find_candidates(readings, longest, self.confidence)

    def confidence(self, candidate: Candidate) -> float:
        """The mean of the members' scores."""
        return fmean(map(chance, candidate.votes, self._calibrations))

    def selection(self, top_k: int, min_score: float | None) -> Selection:
        default = self.engine.settings.min_score
        return Selection(top_k, default if min_score is None else min_score)

    def __reduce__(self) -> tuple[Any, ...]:
        return load_again, (Reader.load, *self._arguments)

    def _texts(self, context: Context) -> tuple[str | Passage, ...]:
        texts = tuple(context) if isinstance(context, list | tuple) else (context,)
        for text in texts:
            if not isinstance(text, str | Passage):
                raise InputError(
                    "a context is a text, a passage from Reader.encode, or a list of either, "
                    f"not {type(text).__name__}; to ask files, use slqa.Index"
                )
        # Another model's encoding means nothing to this one, but its text can be read again.
        return tuple(
            text.text if isinstance(text, Passage) and text.model != self.engine.key else text
            for text in texts
        )

    def _read(self, questions: list[Question], text: str | Passage) -> list[Reading]:
        if isinstance(text, str):
            if len(text) > _LONGEST_HELD:
                return self.engine.read_once(questions, text)
            text = self._recent.get(text) or self.engine.encode(text)
            self._recent.put(text.text, text)
        return [self.engine.read(question, text) for question in questions]

    def _answers(
        self,
        question: Question,
        readings: list[Reading],
        context: Context,
        selection: Selection,
        longest: int | None = None,
    ) -> list[Answer]:
        def mention(place: Place) -> Mention:
            found = readings[place.reading].layout.mention(place.first, place.last)
            listed = isinstance(context, list | tuple)
            return replace(found, source=place.reading) if listed else found

        candidates = self.candidates(readings, longest)
        return selection.answers(question.text, candidates, self.confidence, mention)
