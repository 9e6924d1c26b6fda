"""`POST /v2/rerank`: Cohere's shape."""

import threading
import uuid
from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field

from slqa.errors import SlqaError
from slqa.matching.matcher import Matcher
from slqa.matching.prepared import MOST_WORDS, opening
from slqa.server.fields import Body, Texts
from slqa.server.replies import Reply, unavailable
from slqa.server.workers import Workers

_EXAMPLE: Any = {"query": "When did it open?", "documents": ["Boil rice.", "It opened in 1932."]}


class Reranking(Body):
    """Cohere's other keys are accepted, and have no effect. The server chooses the model."""

    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    query: str
    documents: Texts
    top_n: int | None = Field(None, ge=1, description="Give only this many results.")
    max_tokens_per_doc: int | None = Field(
        None, ge=1, description=f"Words to read of each document; never more than {MOST_WORDS:,}."
    )


class Result(BaseModel):
    index: int = Field(description="The document's position in the request.")
    relevance_score: float = Field(description="From 0 to 1.")


class Meta(BaseModel):
    warnings: list[str] = Field(description="Says how many documents were cut short, if any were.")


class Ranking(BaseModel):
    id: str
    results: list[Result] = Field(description="Best first.")
    meta: Meta


class CohereProblem(BaseModel):
    message: str = Field(description="One line that names the cause.")


class _Ranker:
    """Loads its model at the first request, since most servers never get one."""

    def __init__(self, model: str | None, threads: int) -> None:
        self._model, self._threads = model, threads
        self._matcher: Matcher | None = None
        self._lock = threading.Lock()

    def rank(self, body: Reranking) -> dict[str, object]:
        most = min(body.max_tokens_per_doc or MOST_WORDS, MOST_WORDS)
        # Cohere's clients count on a long document being cut, where `Matcher` would refuse it.
        texts = [opening(document, most) for document in body.documents]
        cut = sum(text != whole for text, whole in zip(texts, body.documents, strict=True))
        warning = f"{cut} of the documents ran past {most:,} words, and the rest was not read"
        return Ranking(
            id=str(uuid.uuid4()),
            results=[
                Result(index=row.index, relevance_score=row.score)
                for row in self._load().rank(body.query, texts, body.top_n)
            ],
            meta=Meta(warnings=[warning] if cut else []),
        ).model_dump()

    def _load(self) -> Matcher:
        with self._lock:
            try:
                self._matcher = self._matcher or Matcher.load(self._model, self._threads)
            except (SlqaError, OSError) as error:
                raise unavailable("the ranker cannot be loaded", error) from error
            return self._matcher


def routes(model: str | None, threads: int, workers: Workers) -> APIRouter:
    router = APIRouter(responses={"4XX": {"model": CohereProblem}})
    ranker = _Ranker(model, threads)

    @router.post("/v2/rerank", summary="Rank texts as Cohere does", response_model=Ranking)
    async def rerank(body: Reranking, request: Request) -> Reply:
        """For `cohere.ClientV2`. Orders the documents by how well each answers the query."""
        return await workers.reply(request, lambda: ranker.rank(body))

    return router
