"""A matcher's page: its verdict on a pair, then its alignments or its word weights."""

from collections.abc import Iterator

from slqa.explaining.excerpt import escape
from slqa.explaining.figures import bars, leaders, number, running_text, shaded
from slqa.explaining.heat_map import heat_map
from slqa.explaining.matcher_trace import MatcherTrace
from slqa.explaining.page import Section, note, page, side_by_side

_MOST_WORDS_ABREAST = 14  # two maps as wide as this fit side by side

#: Each answer selector's equation, and how to read its weights.
_SELECTORS = {
    "oarnn": (
        "s = softmax(w · tanh(W h + W r<sub>q</sub>))",
        "Attention after the GRU: the second text's states are averaged with these weights, "
        "which sum to 1.",
    ),
    "iarnn-word": (
        "α = σ(r<sub>q</sub> M x)",
        "Attention before the GRU: each word is scaled by its weight, from 0 to 1, as it goes in.",
    ),
    "iarnn-context": (
        "α = σ((M h + M r<sub>q</sub>) · x)",
        "Attention before the GRU: each word is scaled by its weight, from 0 to 1, which also "
        "depends on what has been read. This is the mean of the two directions.",
    ),
    "iarnn-gate": (
        "z = σ(W x + W h + M r<sub>q</sub>)",
        "Attention inside the GRU: the first text shifts its gates. A word's weight is how far "
        "the update gate opens for it, from 0 to 1, as a mean over units and directions.",
    ),
}


def matcher_page(trace: MatcherTrace) -> str:
    model = "BiMPM" if trace.model == "bimpm" else trace.model.upper()
    return page(
        f"the matcher, {model}", trace.question, "\n".join(_summary(trace)), _sections(trace)
    )


def _summary(trace: MatcherTrace) -> Iterator[str]:
    if trace.match is None:
        yield note("The second text has no words, so there is nothing to attend to.")
        return
    label, scores = trace.match.label, trace.match.scores
    yield running_text(trace.context)
    yield (
        f'<p class="verdict"><strong><mark>{escape(label)}</mark></strong> '
        f"probability {number(scores[label])}</p>"
    )
    yield bars(scores.items())
    if trace.model == "gru":
        yield note("The plain GRU has no attention: it weighs every word alike.")


def _sections(trace: MatcherTrace) -> Iterator[Section]:
    if trace.alignments is not None:
        maps = [
            heat_map(f"From the LSTM that reads {way}", trace.question, trace.context, cosines, "↔")
            for way, cosines in zip(("rightward", "leftward"), trace.alignments, strict=True)
        ]
        short = len(trace.context.words) <= _MOST_WORDS_ABREAST
        yield Section(
            "Alignments",
            "α<sub>ij</sub> = cosine(h<sub>i</sub>, h<sub>j</sub>)",
            "How alike each word of the first text (a row) is to each of the second (a column), "
            "from −1 to 1. Attentive matching compares a word with the other text's mean under "
            "these weights, and max-attentive matching with its strongest cell.",
            side_by_side(*maps) if short else "".join(maps),
        )
    if trace.weights is not None:
        low = 0.0 if trace.model == "oarnn" else float(trace.weights.min())
        above = bars(leaders(trace.context, trace.weights))
        weights = shaded("The second text", trace.context, trace.weights, low, above)
        yield Section("Word weights", *_SELECTORS[trace.model], weights)
