"""Take in a request's body, within the limits on its size and on all bodies together."""

import asyncio
from collections.abc import AsyncIterator, Mapping

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from slqa.documents.formats import MEGABYTE
from slqa.server import limits
from slqa.server.replies import busy, refusal, stopping


class Intake:
    """`larger` gives the limit of each path that takes more than the usual."""

    def __init__(self, app: ASGIApp, larger: Mapping[str, int]) -> None:
        self._app, self._larger = app, larger
        self._in_hand = 0  # bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = bytearray()
        size = 0
        try:
            async for part in _parts(scope, receive, self._larger.get(scope["path"])):
                if part and self._in_hand + len(part) > limits.MOST_BYTES_IN_HAND:
                    raise busy()
                body += part
                size += len(part)
                self._in_hand += len(part)
        except HTTPException as error:
            await refusal(scope["path"], error)(scope, receive, send)
        except ClientDisconnect:
            pass
        else:
            unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]
            body.clear()

            async def receive_again() -> Message:
                return unread.pop() if unread else await receive()

            # curl calls whatever it posts a form, and no route here takes one.
            MutableHeaders(scope=scope)["content-type"] = "application/json"
            await self._app(scope, receive_again, send)
        finally:
            self._in_hand -= size


async def _parts(scope: Scope, receive: Receive, limit: int | None) -> AsyncIterator[bytes]:
    """A chunked body declares no length, so what arrives is counted too."""
    limit = limit or limits.LARGEST_BODY
    declared, size, more = int(Headers(scope=scope).get("content-length", 0)), 0, True
    while max(declared, size) <= limit:
        if not more:
            return
        try:
            async with asyncio.timeout(limits.STALL_SECONDS):
                message = await receive()
        except TimeoutError:
            stalled = f"no more of the body came for {limits.STALL_SECONDS:g} seconds"
            raise HTTPException(408, stalled, {"Connection": "close"}) from None
        except asyncio.CancelledError:
            raise stopping() from None
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        size, more = size + len(message["body"]), message["more_body"]
        yield message["body"]
    raise HTTPException(413, f"the request is larger than the limit of {limit / MEGABYTE:g} MB")
