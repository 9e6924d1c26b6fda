"""Decide who may use the server, before any of a request's body is read."""

import hmac
import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from slqa.server.replies import refusal

_PUBLIC = frozenset({"/", "/docs", "/openapi.json", "/health"})  # to GET: they hold no user's text
_ON_EVERY_REPLY = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]


@dataclass(frozen=True, slots=True, kw_only=True)
class Access:
    key: str | None = None
    loopback: bool = True
    names: frozenset[str] = frozenset()  # host names to answer to, besides localhost


class Guard:
    """With a key, only that counts: another site's page cannot know it.

    Without one, any page that the user has open could post to the server, or point its own name at
    127.0.0.1 and read the replies too (DNS rebinding). A browser's headers give both away.
    """

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_ON_EVERY_REPLY]
            await send(message)

        app = self._app
        try:
            self._check(scope)
        except HTTPException as error:
            app = refusal(scope["path"], error)
        await app(scope, receive, send_marked)

    def _check(self, scope: Scope) -> None:
        access, headers, path = self._access, Headers(scope=scope), scope["path"]
        public = scope["method"] in ("GET", "HEAD") and (
            path in _PUBLIC or path.startswith("/static/")
        )
        if access.key is not None:
            if not public:
                _check_key(headers, access.key)
            return
        name = _name(f"//{headers.get('host', 'localhost')}")
        if access.loopback and not _is_direct(name) and name not in access.names:
            raise HTTPException(
                403,
                "this server answers only to localhost; "
                "behind a proxy, start it with --allow-host NAME or with an API key",
            )
        if not public and self._is_cross_site(headers):
            raise HTTPException(403, "another site's page may not use this server")

    def _is_cross_site(self, headers: Headers) -> bool:
        if site := headers.get("sec-fetch-site"):
            return site not in ("same-origin", "none")
        # Browsers leave that header out over plain HTTP to another machine. There a proxy may have
        # rewritten Host, so Origin has nothing to be compared with.
        origin = headers.get("origin")
        if origin is None or not self._access.loopback:
            return False
        proxied = _name(origin) in self._access.names and not _is_direct(_name(origin))
        return not proxied and origin.partition("://")[2] != headers.get("host")


def _check_key(headers: Headers, key: str) -> None:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    matches = hmac.compare_digest(given.strip().encode("latin-1"), key.encode())
    if scheme.lower() != "bearer" or not matches:
        raise HTTPException(
            401,
            "the API key is missing or wrong; send it as `Authorization: Bearer KEY`",
            {"WWW-Authenticate": "Bearer"},
        )


def _is_direct(name: str) -> bool:
    """Whether it is an address or localhost, neither of which another site can rebind."""
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return name.rpartition(".")[2] == "localhost"
    return True


def _name(address: str) -> str:
    try:
        return (urlsplit(address).hostname or "").removesuffix(".")
    except ValueError:
        return ""
