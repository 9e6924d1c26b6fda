"""Answer questions by quoting your own documents: on a CPU, offline, in milliseconds.

The names in `__all__` are the public surface. Each is imported when first used, so that the
command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from slqa.errors import InputError, MissingExtraError, ModelError, SlqaError

if TYPE_CHECKING:
    from slqa.documents.formats import extract_text
    from slqa.explaining.explanation import Explanation, explain
    from slqa.index.index import Index
    from slqa.integrations.pipelines import pipeline
    from slqa.matching.matcher import Matcher
    from slqa.matching.results import Match, Ranked, Sentence
    from slqa.reading.answer import Answer, Mention
    from slqa.reading.passage import Passage
    from slqa.reading.reader import Reader

__version__ = "0.1.0"
__all__ = [
    "Answer",
    "Explanation",
    "Index",
    "InputError",
    "Match",
    "Matcher",
    "Mention",
    "MissingExtraError",
    "ModelError",
    "Passage",
    "Ranked",
    "Reader",
    "Sentence",
    "SlqaError",
    "explain",
    "extract_text",
    "pipeline",
]

_HOMES = {
    "Answer": "reading.answer",
    "Explanation": "explaining.explanation",
    "Index": "index.index",
    "Match": "matching.results",
    "Matcher": "matching.matcher",
    "Mention": "reading.answer",
    "Passage": "reading.passage",
    "Ranked": "matching.results",
    "Reader": "reading.reader",
    "Sentence": "matching.results",
    "explain": "explaining.explanation",
    "extract_text": "documents.formats",
    "pipeline": "integrations.pipelines",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'slqa' has no attribute {name!r}")
    return getattr(import_module(f"slqa.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
