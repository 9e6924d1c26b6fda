"""JSON replies, and a status and one line for whatever is refused."""

import json
import logging
from collections.abc import Mapping
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from slqa.errors import InputError
from slqa.server.fields import ONE, SEVERAL

logger = logging.getLogger(__name__)

_LONGEST_KEY = 60  # characters of a client's own key to repeat in a message


class Reply(JSONResponse):
    """In ASCII, which unlike UTF-8 can carry a lone surrogate back to the client that sent it."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


class Problem(BaseModel):
    error: str = Field(description="One line that names the cause.")


def busy() -> HTTPException:
    return HTTPException(429, "the server is busy; try again in a moment", {"Retry-After": "1"})


def stopping() -> HTTPException:
    """For a request that uvicorn cancels, since it has outlasted the grace of a shutdown."""
    return HTTPException(503, "the server is stopping")


def unavailable(what: str, cause: Exception) -> HTTPException:
    """The cause goes only to the log, because it may name the server's files."""
    logger.error("%s", cause)
    return HTTPException(503, f"{what}; the server's log gives the cause")


def refusal(path: str, error: HTTPException) -> Reply:
    """Cohere's clients look for `message`, and Hugging Face's for `error`."""
    key = "message" if path.startswith("/v2/") else "error"
    return Reply({key: error.detail}, error.status_code, error.headers)


async def refuse(request: Request, error: Exception) -> Reply:
    """The handler for each class in `REFUSED`."""
    if isinstance(error, RequestValidationError):
        error = _invalid(error.errors()[0])
    if not isinstance(error, HTTPException):
        error = HTTPException(400, str(error))
    return refusal(request.scope["path"], error)


REFUSED = (HTTPException, RequestValidationError, InputError)


def _invalid(fault: Mapping[str, Any]) -> HTTPException:
    if fault["type"] == "json_invalid":
        where = f"{fault['ctx']['error']}, at character {fault['loc'][-1]}"
        return HTTPException(400, f"the body is not JSON ({where})")
    steps = [str(step)[:_LONGEST_KEY] for step in fault["loc"][1:] if step not in (ONE, SEVERAL)]
    place = " ".join(".".join(steps).split()) or "the body"
    if fault["type"] == "too_long":
        limit = fault["ctx"]["max_length"]
        return HTTPException(413, f"{place}: more than the limit of {limit:,}; send fewer at once")
    said = {
        "missing": "this is required",
        "extra_forbidden": "no such key; see /docs",
        "model_attributes_type": "this should be a JSON object",
        "model_type": "this should be a JSON object",
    }.get(fault["type"], fault["msg"].replace("Input should", "this should", 1))
    return HTTPException(400, f"{place}: {said}")
