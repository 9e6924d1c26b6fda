"""`Reader`: answer a question by quoting a text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, TypeAlias

import msgspec

from slqa.errors import InputError, ModelError
from slqa.reading.answer import Answer, Mention
from slqa.reading.calibration import chance
from slqa.reading.candidates import Place, find_candidates
from slqa.reading.engine import Engine, Question, Reading
from slqa.reading.passage import Passage
from slqa.reading.prepared import prepare_question
from slqa.reading.recent import RecentPassages
from slqa.reading.selection import Selection
from slqa.runtime.cache import digest
from slqa.runtime.folder import Model, ModelFolder, open_one
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.network import Network
from slqa.runtime.session import usable_cores

Context: TypeAlias = str | Passage | Sequence[str | Passage]

_RECENT_WORDS = 20_000  # about 60 MB of encodings
_LONGEST_HELD = 60_000  # characters; a longer text is read through without being kept
_QUESTIONS_A_PASS = 64  # over such a text; each holds 8 bytes a word


class Reader:
    """Make one with `Reader.load`. Threads can share it, and it pickles as its model's path."""

    def __init__(self, folder: ModelFolder, threads: int | None = None) -> None:
        if threads is not None and (not isinstance(threads, Integral) or threads < 1):
            raise InputError(f"threads must be a whole number from 1, not {threads!r}")
        cores = min(threads or usable_cores(), usable_cores())
        self.description = description = folder.description
        self.engine = Engine(
            LanguageModel(description.language_model, cores, folder.path),
            Network(description.network, folder.weights, description.weights_sha256, cores),
            description.reading,
            cores,
        )
        #: Differs whenever some answer would.
        self.key = digest(self.engine.key, msgspec.json.encode(description))
        self._arguments = folder.reference, threads, self.key
        self._recent = RecentPassages(_RECENT_WORDS)

    @classmethod
    def load(
        cls, model: Model | Sequence[Model] | None = None, threads: int | None = None
    ) -> "Reader":
        """Load a shipped model by name, or a model folder. `threads` defaults to every core."""
        return cls(open_one(model), threads)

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
        selection, rows = self.selection(top_k, min_score), list(pairs)
        groups: dict[tuple[str | Passage, ...], list[int]] = {}
        for number, row in enumerate(rows):
            try:
                if not isinstance(row, tuple | list) or len(row) != 2:
                    raise InputError("it is not a (question, context)")
                self.check(row[0])
                groups.setdefault(self._texts(row[1]), []).append(number)
            except InputError as error:
                raise InputError(f"pair {number}: {error}") from error
        results: list[list[Answer]] = [[] for _ in rows]

        def answer_group(group: tuple[tuple[str | Passage, ...], list[int]]) -> None:
            texts, numbers = group
            for first in range(0, len(numbers), _QUESTIONS_A_PASS):
                some = numbers[first : first + _QUESTIONS_A_PASS]
                questions = [self.engine.question(rows[number][0]) for number in some]
                by_text = [self._read(questions, text) for text in texts]
                for number, question, *readings in zip(some, questions, *by_text, strict=True):
                    results[number] = self._answers(question, readings, rows[number][1], selection)

        self.engine.side_by_side(answer_group, list(groups.items()))
        return results

    def check(self, question: str) -> None:
        """Refuse now a question that `answer` would refuse, before any long work."""
        prepare_question(question, self.engine.language_model)

    def selection(self, top_k: int, min_score: float | None) -> Selection:
        default = self.description.reading.min_score
        return Selection(top_k, default if min_score is None else min_score)

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_again, self._arguments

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
        self, question: Question, readings: list[Reading], context: Context, selection: Selection
    ) -> list[Answer]:
        def mention(place: Place) -> Mention:
            found = readings[place.reading].layout.mention(place.first, place.last)
            listed = isinstance(context, list | tuple)
            return replace(found, source=place.reading) if listed else found

        return selection.answers(
            question.text,
            find_candidates(readings, self.description.reading.max_answer_words),
            lambda candidate: chance(candidate, self.description.calibration),
            mention,
        )


def _load_again(reference: str, threads: int | None, key: str) -> Reader:
    reader = Reader.load(reference, threads)
    if reader.key != key:
        raise ModelError(
            f"{reference} is not the model that this reader was made with; "
            "give every machine the same model and the same version of slqa"
        )
    return reader
