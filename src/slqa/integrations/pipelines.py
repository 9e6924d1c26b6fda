"""`pipeline("question-answering")`, called and answering as that of `transformers` 4 does."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from numbers import Integral
from operator import itemgetter
from typing import Any, TypeAlias

from slqa.errors import InputError
from slqa.integrations import pipeline_inputs
from slqa.integrations.models import load_reader
from slqa.integrations.no_answer import no_answer_score
from slqa.integrations.pipeline_inputs import Sample
from slqa.reading.answer import Answer
from slqa.reading.reader import Reader
from slqa.runtime.folder import Model

logger = logging.getLogger(__name__)

Result: TypeAlias = dict[str, Any] | list[dict[str, Any]]

TASK = "question-answering"

#: Arguments of `transformers` that choose a device, a download, a tokenizer or its windows.
_IGNORED = frozenset(
    {"device", "device_map", "dtype", "torch_dtype", "framework", "batch_size", "num_workers"}
    | {"revision", "token", "use_auth_token", "trust_remote_code", "model_kwargs", "modelcard"}
    | {"use_fast", "feature_extractor", "image_processor", "processor", "binary_output"}
    | {"doc_stride", "max_seq_len", "max_question_len", "padding", "align_to_words"}
)


def pipeline(
    task: str | None = None,
    model: Reader | Model | Sequence[Model] | None = None,
    config: object = None,
    tokenizer: object = None,
    *,
    threads: int | None = None,
    **options: Any,
) -> "QuestionAnswering":
    """Stand in for `transformers.pipeline`. `options` become the defaults of each call.

    `model` is a `Reader`, or what `Reader.load` takes. `config` and `tokenizer` are ignored.
    """
    if task not in (TASK, None):
        raise InputError(f"slqa's one pipeline is {TASK!r}, not {task!r}")
    reader = model if isinstance(model, Reader) else load_reader(model, threads)
    return QuestionAnswering(reader, **options)


@dataclass(frozen=True, slots=True)
class _Options:
    top_k: int = 1
    max_answer_len: int | None = None  # in words; None is the model's own
    handle_impossible_answer: bool = False

    def updated(self, keywords: Mapping[str, Any]) -> "_Options":
        """None leaves an option as it is. `transformers` takes any name, so none is refused."""
        given = {name: value for name, value in keywords.items() if value is not None}
        if "topk" in given:
            given.setdefault("top_k", given.pop("topk"))
        for name in ("top_k", "max_answer_len"):
            if not isinstance(value := given.get(name, 1), Integral) or value < 1:
                raise InputError(f"{name} must be a whole number from 1, not {value!r}")
        known = {name: given.pop(name) for name in self.__dataclass_fields__ if name in given}
        if unknown := given.keys() - _IGNORED - pipeline_inputs.KEYWORDS:
            logger.warning("The pipeline ignores these arguments: %s.", ", ".join(sorted(unknown)))
        return replace(self, **known)


class QuestionAnswering:
    """Make one with `pipeline`. Threads can share it, and it pickles as its reader does."""

    task = TASK

    def __init__(self, reader: Reader, **options: Any) -> None:
        self._reader, self._options = reader, _Options().updated(options)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        """Answer `question=` from `context=`: texts, lists of them, or dicts with those keys.

        A result is `{"score", "start", "end", "answer"}`, or a list of them if `top_k` is over
        1. Several questions give a list of results, and a generator or data set an iterable.
        """
        options = self._options.updated(keywords)
        inputs = pipeline_inputs.find_inputs(arguments, keywords)

        def answer_one(item: object) -> Result:
            sample = pipeline_inputs.sample_of(item)
            self._reader.check(sample.question_text)  # so that an error does not speak of pairs
            return self._answer([sample], options)[0]

        if pipeline_inputs.is_stream(inputs):
            results = _Results(inputs, answer_one)
            return results if isinstance(inputs, Sized) else iter(results)
        found = pipeline_inputs.gather(inputs)
        return answer_one(found) if isinstance(found, Sample) else self._answer(found, options)

    def predict(self, X: Any) -> Any:
        """The same as a call, under scikit-learn's names."""
        return self(X)

    transform = predict

    @staticmethod
    def create_sample(
        question: str | Sequence[str], context: str | Sequence[str]
    ) -> Sample | list[Sample]:
        """An input for a later call, or a list of them."""
        return pipeline_inputs.pair_up(question, context)

    def _answer(self, samples: list[Sample], options: _Options) -> list[Result]:
        pairs = [(sample.question_text, sample.context_text) for sample in samples]
        # No answer is longer than a window, as in `transformers`: scoring one costs its square.
        window = self._reader.engine.settings.window_pieces
        longest = options.max_answer_len and min(options.max_answer_len, window)
        found = self._reader.answer_pairs(pairs, self._reader.selection(options.top_k, 0), longest)
        return [self._result(answers, options) for answers in found]

    def _result(self, answers: list[Answer], options: _Options) -> Result:
        rows = [_row(answer.score, answer.start, answer.end, answer.answer) for answer in answers]
        if options.handle_impossible_answer or not rows:  # a blank context has nothing to quote
            rows.append(_row(no_answer_score(answers, self._reader.engine.settings.min_score)))
            rows = sorted(rows, key=itemgetter("score"), reverse=True)[: options.top_k]
        return rows[0] if options.top_k == 1 else rows


@dataclass(frozen=True, slots=True)
class _Results:
    """Made as they are asked for. A data set's have its length, which progress bars read."""

    _stream: Any
    _answer: Callable[[object], Result]

    def __iter__(self) -> Iterator[Result]:
        return map(self._answer, pipeline_inputs.stream_items(self._stream))

    def __len__(self) -> int:
        return len(self._stream)


def _row(score: float, start: int = 0, end: int = 0, answer: str = "") -> dict[str, Any]:
    return {"score": score, "start": start, "end": end, "answer": answer}
