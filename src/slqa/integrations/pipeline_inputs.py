"""The many ways in which `transformers` 4 lets a caller give questions and their contexts."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import GeneratorType
from typing import Any

from slqa.errors import InputError

KEYWORDS = frozenset({"question", "context", "X", "data"})


@dataclass(frozen=True, slots=True)
class Sample:
    """A question and its context, under the names that a `SquadExample` gives them."""

    question_text: str
    context_text: str


def find_inputs(arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """What a call asks: one item, or an iterable of them."""
    if len(arguments) == 2 and all(isinstance(argument, str) for argument in arguments):
        return Sample(*arguments)
    if arguments:
        return arguments[0] if len(arguments) == 1 else arguments
    for name in ("X", "data"):
        if name in keywords:
            return keywords[name]
    if "question" in keywords and "context" in keywords:
        return pair_up(keywords["question"], keywords["context"])
    raise InputError("give both question=... and context=...")


def is_stream(inputs: object) -> bool:
    """Whether results are made as they are asked for: from a generator or a PyTorch data set."""
    data = sys.modules.get("torch.utils.data")  # whoever has such a data set has imported it
    return isinstance(inputs, GeneratorType) or bool(data and isinstance(inputs, data.Dataset))


def stream_items(stream: Any) -> Iterable[Any]:
    """A PyTorch data set may have only a length and an index."""
    return stream if isinstance(stream, Iterable) else (stream[n] for n in range(len(stream)))


def gather(inputs: Any) -> Sample | list[Sample]:
    """A list of one counts as its item, except in a dict of lists, as `transformers` has it."""
    if isinstance(inputs, Mapping):
        found = pair_up(*_fields(inputs))
        return sample_of(found) if isinstance(found, Sample) else _samples(found)
    if isinstance(inputs, str | bytes) or not isinstance(inputs, Iterable):
        return sample_of(inputs)
    items = list(inputs)
    return sample_of(items[0]) if len(items) == 1 else _samples(items)


def pair_up(question: Any, context: Any) -> Sample | list[Sample]:
    """Several questions may share one context."""
    if not _is_column(question):
        return Sample(question, context)
    questions = list(question)
    contexts = list(context) if _is_column(context) else [context] * len(questions)
    if len(questions) != len(contexts):
        raise InputError(
            f"the lists of questions ({len(questions)}) and contexts ({len(contexts)}) differ "
            "in length; give a context for each question, or one text for all"
        )
    return list(map(Sample, questions, contexts))


def sample_of(item: Any) -> Sample:
    question, context = _fields(item)
    for name, text in (("question", question), ("context", context)):
        if not isinstance(text, str):
            raise InputError(f"the {name} must be text, not {type(text).__name__}")
        if not text:
            raise InputError(f"the {name} is empty")
    return Sample(question, context)


def _samples(items: Iterable[Any]) -> list[Sample]:
    samples = []
    for number, item in enumerate(items):
        try:
            samples.append(sample_of(item))
        except InputError as error:
            raise InputError(f"pair {number}: {error}") from error
    return samples


def _fields(item: Any) -> tuple[Any, Any]:
    if isinstance(item, Mapping):
        for key in ("question", "context"):
            if key not in item:
                raise InputError(f"an input lacks the key {key!r}")
        return item["question"], item["context"]
    if hasattr(item, "question_text") and hasattr(item, "context_text"):
        return item.question_text, item.context_text
    raise InputError(
        f"an input is a dict with the keys 'question' and 'context', not {type(item).__name__}"
    )


def _is_column(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
