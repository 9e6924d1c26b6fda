"""`POST /ask`."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field

from slqa.errors import InputError
from slqa.index.answering import Nearby
from slqa.reading.answer import Answer
from slqa.reading.reader import Reader
from slqa.server.collection import Collection
from slqa.server.fields import Body, TextOrTexts, TopK, check_length
from slqa.server.replies import Problem, Reply
from slqa.server.workers import Workers

_EXAMPLE: Any = {"question": "When did the bridge open?", "context": "The bridge opened in 1932."}


class Asking(Body):
    # A misspelt `context` would otherwise be answered from the index.
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [_EXAMPLE]})

    question: str = Field(description="In plain English.")
    context: TextOrTexts | None = Field(
        None, description="What to read. Without it, the server's index is searched."
    )
    top_k: TopK = Field(1, description="Give up to this many answers.")
    min_score: float | None = Field(
        None, ge=0, le=1, description="Give no answer that scores lower. 0 never abstains."
    )


class Answers(BaseModel):
    question: str
    answers: list[Answer] = Field(description="Best first. Empty if there is no answer.")
    nearest: list[Nearby] = Field(
        default_factory=list, description="Only from the index, and only with no answer."
    )


def routes(reader: Reader, index: Collection | None, workers: Workers) -> APIRouter:
    router = APIRouter(responses={"4XX": {"model": Problem}})

    def answer(body: Asking) -> dict[str, object]:
        nearest: list[Nearby] = []
        if body.context is not None:
            answers = reader.answer(body.question, body.context, body.top_k, body.min_score)
        elif index is not None:
            inquiry = index.inquire(body.question)
            answers = inquiry.answers(reader.selection(body.top_k, body.min_score))
            nearest = [] if answers else inquiry.nearest()
        else:
            raise InputError("give a context, since this server was started without --index")
        result: dict[str, object] = {"question": body.question, "answers": [*map(asdict, answers)]}
        return result | ({"nearest": [*map(asdict, nearest)]} if nearest else {})

    @router.post("/ask", summary="Answer a question", response_model=Answers)
    async def ask(body: Asking, request: Request) -> Reply:
        """Quotes a context, or the index. The reply is what `slqa ask --json` prints. Offsets count
        code points, so `context[start:end] == answer` in Python."""
        check_length([body.context] if isinstance(body.context, str) else body.context or [])
        return await workers.reply(request, lambda: answer(body))

    return router
