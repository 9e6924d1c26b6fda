"""Serve the files of the page and of the API's docs, under a policy that allows nothing else."""

from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, Response
from starlette.exceptions import HTTPException

from slqa.explaining.page import CONTENT_SECURITY_POLICY as ATTENTION_POLICY

# Not `mimetypes`, which on Windows reads the registry and may call a script plain text.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def _policy() -> str:
    """A frame made from a string inherits this policy, so the attention view's own must fit in."""
    allowed = {f"{kind}-src": ["'self'"] for kind in ("script", "style", "img", "connect")}
    for name, *sources in filter(None, map(str.split, ATTENTION_POLICY.split(";"))):
        if name in allowed:
            allowed[name] += [source for source in sources if source != "'none'"]
    forbidden = ("default-src", "base-uri", "form-action", "frame-ancestors")
    rules = {name: ["'none'"] for name in forbidden} | allowed
    return "; ".join(" ".join([name, *sources]) for name, sources in rules.items())


def routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    headers = {"Content-Security-Policy": _policy(), "Referrer-Policy": "same-origin"}
    # Read now, so that no name from a client ever reaches the file system.
    assets = {
        file.name: (file.read_bytes(), kind)
        for file in (files("slqa.server") / "static").iterdir()
        if (kind := _TYPES.get(PurePath(file.name).suffix))
    }

    @router.get("/static/{name}")
    async def asset(name: str) -> Response:
        if name not in assets:
            raise HTTPException(404)
        content, kind = assets[name]
        return Response(content, media_type=kind, headers=headers)

    @router.api_route("/", methods=["GET", "HEAD"])
    async def page() -> Response:
        return await asset("index.html")

    @router.get("/docs")
    async def docs() -> Response:
        return await asset("docs.html")

    return router
