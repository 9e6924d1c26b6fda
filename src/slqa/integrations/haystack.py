"""A Haystack reader. Saved pipelines name this module and its class, so neither may move."""

import os
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, Self

from slqa.extras import require
from slqa.integrations.models import load_reader
from slqa.integrations.no_answer import no_answer_score
from slqa.reading.answer import Answer
from slqa.reading.reader import Reader
from slqa.reading.selection import check_top_k
from slqa.runtime.folder import Model

require("haystack")

from haystack import (  # noqa: E402
    Document,
    ExtractedAnswer,
    component,
    default_from_dict,
    default_to_dict,
)

__all__ = ["SlqaExtractiveReader"]


@component
class SlqaExtractiveReader:
    """Quote the answers to a query from documents, as Haystack's own extractive reader does."""

    def __init__(
        self,
        model: Model | Sequence[Model] | None = None,
        *,
        top_k: int = 20,
        score_threshold: float | None = None,
        no_answer: bool = True,
        threads: int | None = None,
    ) -> None:
        """`model` and `threads` are those of `Reader.load`. The rest are the defaults of `run`."""
        check_top_k(top_k)
        self.model, self.threads = model, threads
        self.top_k, self.score_threshold, self.no_answer = top_k, score_threshold, no_answer
        self._reader: Reader | None = None

    def warm_up(self) -> None:
        """Load the model now, not at the first query."""
        self._loaded()

    def to_dict(self) -> dict[str, Any]:
        return default_to_dict(
            self,
            model=_as_text(self.model),
            top_k=self.top_k,
            score_threshold=self.score_threshold,
            no_answer=self.no_answer,
            threads=self.threads,
        )

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return default_from_dict(cls, data)

    @component.output_types(answers=list[ExtractedAnswer])
    def run(
        self,
        query: str,
        documents: list[Document],
        top_k: int | None = None,
        score_threshold: float | None = None,
        no_answer: bool | None = None,
    ) -> dict[str, list[ExtractedAnswer]]:
        """Up to `top_k` answers, best first, of which none scores under `score_threshold`.

        With `no_answer` there is one more, whose `data` is None. It comes first just when the
        reader would abstain.
        """
        if not documents:
            return {"answers": []}
        reader = self._loaded()
        texts = [document.content or "" for document in documents]
        found = reader.answer(query, texts, self.top_k if top_k is None else top_k, min_score=0)
        answers = [_extracted(query, answer, documents) for answer in found]
        if self.no_answer if no_answer is None else no_answer:
            score = no_answer_score(found, reader.engine.settings.min_score)
            answers.append(ExtractedAnswer(query=query, score=score))
            answers.sort(key=attrgetter("score"), reverse=True)
        lowest = self.score_threshold if score_threshold is None else score_threshold
        return {"answers": [answer for answer in answers if answer.score >= (lowest or 0)]}

    def _loaded(self) -> Reader:
        self._reader = self._reader or load_reader(self.model, self.threads)
        return self._reader


def _extracted(query: str, answer: Answer, documents: list[Document]) -> ExtractedAnswer:
    assert isinstance(answer.source, int)
    document, before = documents[answer.source], answer.sentence_start
    meta = {}
    if isinstance(page := document.meta.get("page_number"), int):
        # Haystack's converters end each page with a form feed.
        meta["answer_page_number"] = page + (document.content or "").count("\f", 0, answer.start)
    return ExtractedAnswer(
        query=query,
        score=answer.score,
        data=answer.answer,
        document=document,
        document_offset=ExtractedAnswer.Span(answer.start, answer.end),
        context=answer.sentence,
        context_offset=ExtractedAnswer.Span(answer.start - before, answer.end - before),
        meta=meta,
    )


def _as_text(model: Model | Sequence[Model] | None) -> str | list[str] | None:
    """YAML holds no path objects."""
    if isinstance(model, str | os.PathLike):
        return os.fspath(model)
    return None if model is None else [os.fspath(member) for member in model]
