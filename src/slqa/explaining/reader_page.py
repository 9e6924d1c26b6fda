"""A reader's page: the answer, then each layer in the order that the network runs them."""

from collections.abc import Iterator

from slqa.arrays import Floats
from slqa.explaining.excerpt import Excerpt, escape
from slqa.explaining.figures import bars, columns, figure, leaders, number, running_text, shaded
from slqa.explaining.heat_map import heat_map
from slqa.explaining.page import Section, note, page, side_by_side
from slqa.explaining.reader_trace import ReaderTrace

_LONGEST_ANSWER = 1000
_GATE_EQUATIONS = {"scalar": 23, "vector": 24, "matrix": 25}


def reader_page(trace: ReaderTrace) -> str:
    sections = [*_co_attention(trace), *_refinement(trace), *_pointers(trace)] if trace.maps else []
    return page("the reader, SLQA", trace.question, "\n".join(_summary(trace)), sections)


def _summary(trace: ReaderTrace) -> Iterator[str]:
    best, window = trace.best, trace.window
    if best is None:
        yield '<p class="verdict"><strong>No answer</strong></p>'
        yield note("The passage has no words, so there is nothing to attend to.")
        return
    quote, score = escape(best.answer, _LONGEST_ANSWER), number(best.score)
    if trace.answer:
        yield f'<p class="verdict"><strong><mark>{quote}</mark></strong> score {score}</p>'
    else:
        yield (
            f'<p class="verdict"><strong>No answer</strong> The reader abstains: its best guess, '
            f"<mark>{quote}</mark>, scores {score}, below its threshold of "
            f"{number(trace.min_score)}.</p>"
        )
    yield running_text(trace.context)
    if window.end - window.start < trace.total_words:
        yield note(
            "This passage is read in windows. Shown here is the one that holds the "
            f"{'answer' if trace.answer else 'best guess'}: words {window.start + 1:,} to "
            f"{window.end:,} of {trace.total_words:,}."
        )
    if trace.members > 1:
        yield note(
            "The answer and its score are those of an ensemble. "
            f"The figures are those of member 1 of {trace.members}."
        )


def _co_attention(trace: ReaderTrace) -> Iterator[Section]:
    maps, question, context = trace.maps, trace.question, trace.context
    scores = "3" if trace.settings.attention == "bilinear" else "3 (as varied in table 5)"
    yield Section(
        "Co-attention: the passage looks at the question",
        f"Equations {scores}, 4 and 5",
        "Each passage word shares out a weight of 1 among the question's words. Read down a "
        "column: a strong cell is the question word that it takes most from.",
        heat_map("Weights α", question, context, maps["context_to_question"].T, "←"),
    )
    if (weights := maps.get("question_to_context")) is not None:
        nearest_answer = int(weights[:, context.marked].sum(axis=1).argmax())
        yield Section(
            "Co-attention: the question looks at the passage",
            f"Equations {scores}, 6 and 7",
            "The same scores, normalised the other way. Read along a row: each question word "
            "shares out a weight of 1 among the passage's words.",
            heat_map("Weights β", question, context, weights, "→", nearest_answer),
        )
    if "context_gates" in maps:
        figures = _gates(trace, "Passage", context, maps["context_gates"])
        if "question_gates" in maps:
            figures += _gates(trace, "Question", question, maps["question_gates"])
        yield Section(
            "Fusion gates",
            f"Equations 8 to 12, and {_GATE_EQUATIONS[trace.settings.fusion]}",
            "A gate blends each word with what it attended to. At 0 the word stays as it was; "
            "at 1 it is replaced by its comparison with the other text.",
            figures,
        )


def _refinement(trace: ReaderTrace) -> Iterator[Section]:
    maps, context = trace.maps, trace.context
    if "self_attention" in maps:
        weights = maps["self_attention"]
        figures = heat_map("Weights L", context, context, weights, "→", context.marked[0])
        if "self_gates" in maps:
            figures += _gates(trace, "The gate that follows", context, maps["self_gates"])
        yield Section(
            "Self-attention",
            "Equations 14 to 16",
            "The passage, which now knows the question, looks at itself. Each row is a word that "
            "shares out a weight of 1, so an upright stripe is a word that many others consult.",
            figures,
        )
    if "pooling" in maps:
        yield Section(
            "The question as one vector",
            "Equations 18 and 19",
            "The question's words are averaged with these weights, which sum to 1. The result is "
            "what each passage word is matched against.",
            figure("Weights γ", columns(trace.question, maps["pooling"])),
        )


def _pointers(trace: ReaderTrace) -> Iterator[Section]:
    def pointer(name: str) -> str:
        chances = trace.maps[name]
        rest = [("no answer", max(1 - float(chances.sum()), 0))]
        above = bars(leaders(trace.context, chances), rest)
        return shaded(name.capitalize(), trace.context, chances, above=above)

    matched = trace.settings.bilinear_match
    yield Section(
        "Where the answer starts and ends",
        "Equations 20 and 21" + ("" if matched else ", without the question's vector"),
        "Each word's chance of being the answer's first, and its last. “No answer” competes with "
        "the words shown, and takes what they leave.",
        side_by_side(pointer("start"), pointer("end")),
    )


def _gates(trace: ReaderTrace, title: str, text: Excerpt, gates: Floats) -> str:
    if trace.settings.fusion == "scalar":
        return note(f"{title}: one learned share for every word, {number(float(gates[0]))}.")
    if trace.settings.fusion == "matrix":
        title += ", as the mean of each word's gates"
    if text is trace.question:
        return figure(title, columns(text, gates))
    return shaded(title, text, gates, low=float(gates.min()))
