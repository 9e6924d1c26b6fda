"""Put the routes together, behind the guard and the limits."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Literal

from fastapi import FastAPI
from pydantic import BaseModel
from starlette.types import ASGIApp

from slqa import __version__
from slqa.documents.loading import DocumentLoader
from slqa.reading.reader import Reader
from slqa.server import asking, assets, hugging_face, limits, page, reranking
from slqa.server.collection import Collection
from slqa.server.guard import Access, Guard
from slqa.server.intake import Intake
from slqa.server.replies import REFUSED, refuse
from slqa.server.workers import Workers


class Health(BaseModel):
    status: Literal["ok"]
    version: str


@contextmanager
def open_app(
    reader: Reader, access: Access, index_file: Path | None = None, ranker: str | None = None
) -> Iterator[ASGIApp]:
    app = FastAPI(
        title="slqa",
        summary="Answers questions by quoting documents.",
        version=__version__,
        docs_url=None,  # these two load scripts from another site
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=dict.fromkeys(REFUSED, refuse),
        generate_unique_id_function=lambda route: route.name,
        # Otherwise a variable in the environment could send users' questions to a collector.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    with ExitStack() as stack:
        index = None
        if index_file is not None:
            index = stack.enter_context(closing(Collection.open(index_file, reader)))
        threads, loader = reader.engine.threads, stack.enter_context(DocumentLoader())
        workers, parsers = (stack.enter_context(closing(Workers(n))) for n in (threads, 1))
        app.include_router(asking.routes(reader, index, workers))
        app.include_router(hugging_face.routes(reader, workers))
        app.include_router(reranking.routes(ranker, threads, workers))
        app.include_router(page.routes(reader, index, workers, loader, parsers))
        app.include_router(assets.routes())

        @app.get("/health", summary="Check that the server is up")
        async def health() -> Health:
            """Needs no key, and does not wait in the queue."""
            return Health(status="ok", version=__version__)

        if access.key is not None:
            _describe_key(app)
        yield Guard(Intake(app, {page.UPLOAD_PATH: limits.LARGEST_UPLOAD}), access)


def _describe_key(app: FastAPI) -> None:
    """`Guard` checks the key where FastAPI cannot see, so the schema has to be told."""
    schema = app.openapi()  # which keeps the result
    schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for methods in schema["paths"].values():
        if "post" in methods:
            methods["post"]["security"] = [{"key": []}]
