"""Run a matcher on one pair, and keep its attention."""

from dataclasses import dataclass

from slqa.arrays import Floats
from slqa.errors import InputError
from slqa.explaining.excerpt import Excerpt
from slqa.matching.matcher import Matcher
from slqa.matching.prepared import check_text, is_blank, sentence_words
from slqa.matching.results import Match
from slqa.runtime.matcher_description import ModelName


@dataclass(frozen=True, slots=True, eq=False)
class MatcherTrace:
    model: ModelName
    question: Excerpt  # the first text
    context: Excerpt  # the second
    match: Match | None = None  # None for a blank second text
    alignments: Floats | None = None
    weights: Floats | None = None


def trace_matcher(matcher: Matcher, first: str, second: str) -> MatcherTrace:
    check_text(first, "the question")
    check_text(second, "the context")
    if is_blank(first):
        raise InputError("the question is empty")
    model = matcher.description.network.model
    if is_blank(second):
        return MatcherTrace(model, _excerpt(first), Excerpt([], []))
    (match,) = matcher.predict([(first, second)])
    seen = matcher.engine.inspect(first, second)
    weights = None if model == "gru" else seen.weights  # the plain GRU takes an even mean
    return MatcherTrace(model, _excerpt(first), _excerpt(second), match, seen.alignments, weights)


def _excerpt(text: str) -> Excerpt:
    words = sentence_words(text)
    return Excerpt(words.forms, words.spaced.tolist())
