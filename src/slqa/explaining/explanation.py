"""`explain`: what a network attended to, as numbers and as a page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from slqa.arrays import Floats, Ints
from slqa.errors import InputError
from slqa.explaining.matcher_page import matcher_page
from slqa.explaining.matcher_trace import MatcherTrace, trace_matcher
from slqa.explaining.reader_page import reader_page
from slqa.explaining.reader_trace import ReaderTrace, trace_reader
from slqa.matching.matcher import Matcher
from slqa.matching.results import Match
from slqa.reading.answer import Answer
from slqa.reading.reader import Reader
from slqa.runtime.folder import MatcherFolder, Model, open_any


@dataclass(frozen=True, slots=True, eq=False, repr=False, kw_only=True)
class Explanation:
    """Make one with `explain`. A part that the model lacks is None.

    In the shapes, Q counts `question_words` and C counts `context_words`.
    """

    question_words: list[str]
    context_words: list[str]  # of a long context, one window's

    # From a reader.
    answer: Answer | None = None  # None where it abstains
    offsets: Ints | None = None  # (C, 2): where each word starts and ends in the context
    context_to_question: Floats | None = None  # (C, Q), equation 4
    question_to_context: Floats | None = None  # (Q, C), equation 6
    context_gates: Floats | None = None  # (C,), equation 11
    question_gates: Floats | None = None  # (Q,), equation 12
    self_attention: Floats | None = None  # (C, C), equation 14
    self_gates: Floats | None = None  # (C,), equation 16
    pooling: Floats | None = None  # (Q,), equation 18
    start: Floats | None = None  # (C,), equation 20; "no answer" has what its sum lacks of 1
    end: Floats | None = None  # (C,), equation 21; likewise

    # From a matcher.
    match: Match | None = None
    alignments: Floats | None = None  # (2, Q, C): BiMPM's cosines, rightward and leftward
    word_weights: Floats | None = None  # (C,): an answer selector's

    _trace: ReaderTrace | MatcherTrace = field(repr=False)

    def html(self) -> str:
        """One page that loads nothing from outside."""
        trace = self._trace
        return reader_page(trace) if isinstance(trace, ReaderTrace) else matcher_page(trace)

    def __repr__(self) -> str:
        sizes = f"{len(self.question_words)} by {len(self.context_words)} words"
        return f"<Explanation of {sizes}: {self.answer or self.match or 'no answer'}>"

    def _repr_html_(self) -> str:
        """In a frame with an origin of its own, so that page and notebook cannot touch."""
        return (
            '<iframe title="Attention" sandbox="allow-scripts" '
            'style="width:100%;height:720px;border:0;resize:vertical" '
            f'srcdoc="{escape(self.html())}"></iframe>'
        )


def explain(
    question: str, context: str, model: Reader | Matcher | Model | Sequence[Model] | None = None
) -> Explanation:
    """Run a model on a question and a context, and keep what it attended to.

    `model` is a reader, a matcher, or what `Reader.load` or `Matcher.load` takes. None is the
    shipped reader. For a matcher, the question is the first text and the context the second.
    """
    for name, text in (("question", question), ("context", context)):
        if not isinstance(text, str):
            raise InputError(f"the {name} must be text, not {type(text).__name__}")
    loaded = _load(model)
    trace: ReaderTrace | MatcherTrace
    found: dict[str, Any]
    if isinstance(loaded, Matcher):
        trace = trace_matcher(loaded, question, context)
        found = {
            "match": trace.match,
            "alignments": trace.alignments,
            "word_weights": trace.weights,
        }
    else:
        trace = trace_reader(loaded, question, context)
        found = {"answer": trace.answer, "offsets": trace.offsets, **trace.maps}
    return Explanation(
        question_words=trace.question.words,
        context_words=trace.context.words,
        _trace=trace,
        **found,
    )


def _load(model: Reader | Matcher | Model | Sequence[Model] | None) -> Reader | Matcher:
    if isinstance(model, Reader | Matcher):
        return model
    if model is None or (isinstance(model, Sequence) and not isinstance(model, str)):
        return Reader.load(model)
    folder = open_any(model)
    return Matcher(folder) if isinstance(folder, MatcherFolder) else Reader([folder])
