"""Run a reader, and keep its attention over the window that holds its answer."""

from dataclasses import dataclass

import numpy as np

from slqa.arrays import Floats, Ints
from slqa.explaining.excerpt import Excerpt
from slqa.reading.answer import Answer
from slqa.reading.engine import Member
from slqa.reading.features import manual_features
from slqa.reading.prepared import PreparedText, prepare, prepare_question, shared_windows
from slqa.reading.reader import Reader
from slqa.runtime.description import NetworkSettings
from slqa.text.windows import Window
from slqa.text.words import Words

#: From the graph's names for its tensors to those of `Explanation`.
_ATTENTION = {
    "to_question": "context_to_question",
    "to_passage": "question_to_context",
    "self_attention": "self_attention",
}
_GATES = {
    "passage_fusion": "context_gates",
    "question_fusion": "question_gates",
    "self_fusion": "self_gates",
}


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class ReaderTrace:
    question: Excerpt
    context: Excerpt
    offsets: Ints
    maps: dict[str, Floats]  # as `Explanation` names them
    best: Answer | None  # however low its score
    min_score: float
    settings: NetworkSettings
    members: int  # of which the first is traced
    window: Window
    total_words: int

    @property
    def answer(self) -> Answer | None:
        return self.best if self.best and self.best.score >= self.min_score else None


def trace_reader(reader: Reader, question: str, context: str) -> ReaderTrace:
    best = next(iter(reader.answer(question, context, min_score=0)), None)
    engine, member = reader.engine, reader.engine.members[0]
    # Only one window is encoded again: a whole `Passage` of a long text would not fit in memory.
    prepared = {model: prepare(context, model) for model in engine.language_models}
    asked, told = prepare_question(question, member.language_model), prepared[member.language_model]
    window, marked, maps = Window(0, 0, 0, 0), range(0), {}
    if best:
        first, stop = told.words.starts.searchsorted([best.start, best.end]).tolist()
        window = next(w for w in shared_windows(prepared, engine.settings) if first < w.keep_end)
        marked = range(first - window.start, min(stop, window.end) - window.start)
        maps = _maps(member, asked, told, window)
    shown = slice(window.start, window.end)
    return ReaderTrace(
        question=_excerpt(question, asked.words, slice(None)),
        context=_excerpt(context, told.words, shown, marked),
        offsets=np.column_stack([told.words.starts[shown], told.words.ends[shown]]),
        maps=maps,
        best=best,
        min_score=engine.settings.min_score,
        settings=member.network.settings,
        members=len(engine.members),
        window=window,
        total_words=len(told.words),
    )


def _maps(
    member: Member, asked: PreparedText, told: PreparedText, window: Window
) -> dict[str, Floats]:
    language_model, network = member
    question = network.encode(*language_model.read(asked.pieces))
    passage = network.encode(*language_model.read(told.pieces.of_words(window.start, window.end)))
    features = manual_features(asked.traits, told.traits[window.start : window.end])
    seen = network.inspect(question, network.project(passage), features)

    maps = {ours: seen[name] for name, ours in _ATTENTION.items() if name in seen}
    for name in _GATES.keys() & seen.keys():
        # By the kernel, a gate is one number for all words, one a word, or one for each unit.
        words = len(question if name == "question_fusion" else passage)
        maps[_GATES[name]] = np.full(words, seen[name].mean(axis=-1), np.float32)
    if "pooling" in seen:
        maps["pooling"] = seen["pooling"][0]
    logits = seen["logits"]
    with_no_answer = np.logaddexp(np.logaddexp.reduce(logits, axis=1, dtype=np.float64), 0)
    maps["start"], maps["end"] = np.exp(logits - with_no_answer[:, None]).astype(np.float32)
    return maps


def _excerpt(text: str, words: Words, shown: slice, marked: range = range(0)) -> Excerpt:
    edges = zip(words.starts[shown], words.ends[shown], strict=True)
    return Excerpt([text[start:end] for start, end in edges], words.spaced[shown].tolist(), marked)
