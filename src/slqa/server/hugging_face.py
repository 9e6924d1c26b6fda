"""`POST /`: Hugging Face's question-answering shape."""

from typing import Annotated, Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field, Tag

from slqa.integrations.pipelines import QuestionAnswering
from slqa.reading.reader import Reader
from slqa.server import limits
from slqa.server.fields import BY_NUMBER, ONE, SEVERAL, Body, TopK, check_length
from slqa.server.replies import Problem, Reply
from slqa.server.workers import Workers

_EXAMPLE: Any = {"inputs": {"question": "Who wrote it?", "context": "Ottoline Marsh wrote it."}}


class Pair(Body):
    question: str
    context: str


class Parameters(Body):
    """Hugging Face's other parameters are accepted, and have no effect."""

    top_k: TopK | None = Field(None, description="Over 1, the reply is a list.")
    handle_impossible_answer: bool | None = Field(
        None, description="Allow an empty answer, which means that there is none."
    )
    max_answer_len: int | None = Field(None, ge=1, description="The longest answer to give.")


class Inference(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    inputs: Annotated[
        Annotated[Pair, Tag(ONE)]
        | Annotated[list[Pair], Field(max_length=limits.MOST_TEXTS), Tag(SEVERAL)],
        BY_NUMBER,
    ]
    parameters: Parameters | None = None


class Span(BaseModel):
    answer: str
    score: float
    start: int
    end: int


def routes(reader: Reader, workers: Workers) -> APIRouter:
    router = APIRouter(responses={"4XX": {"model": Problem}})
    pipeline = QuestionAnswering(reader)

    @router.post(
        "/", summary="Answer as Hugging Face does", response_model=Span | list[Span | list[Span]]
    )
    async def question_answering(body: Inference, request: Request) -> Reply:
        """For `huggingface_hub.InferenceClient`, and other clients of an Inference Endpoint."""
        pairs = body.inputs if isinstance(body.inputs, list) else [body.inputs]
        check_length(pair.context for pair in pairs)
        options = {name: value for name, value in body.parameters or () if value is not None}
        return await workers.reply(request, lambda: pipeline([*map(dict, pairs)], **options))

    return router
