"""The routes that the web page calls. They are no part of the public surface."""

from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Query, Request

from slqa.documents import plain
from slqa.documents.errors import UnreadableError
from slqa.documents.loading import DocumentLoader
from slqa.errors import InputError
from slqa.explaining.explanation import explain
from slqa.reading.reader import Reader
from slqa.server import limits
from slqa.server.collection import Collection
from slqa.server.fields import Body, Texts, check_length
from slqa.server.quotations import quote
from slqa.server.replies import Reply
from slqa.server.uploads import Upload, Uploads
from slqa.server.workers import Workers

UPLOAD_PATH = "/page/files"

_ANSWERS = 3
_KEPT_WARM = 2  # sets of files, and pasted texts; each keeps up to 90 MB of encodings


class _Question(Body):
    """With neither `text` nor `files`, it is for the index."""

    question: str
    text: str | None = None
    files: Texts | None = None


class _Passage(Body):
    question: str
    context: str


def routes(
    reader: Reader,
    index: Collection | None,
    workers: Workers,
    loader: DocumentLoader,
    parsers: Workers,
) -> APIRouter:
    """Files are read by `parsers`, so that one which hangs its parser holds up no question."""
    router = APIRouter(include_in_schema=False)
    uploads = Uploads()

    @lru_cache(_KEPT_WARM)
    def of_files(files: tuple[Upload, ...]) -> Collection:
        return Collection.of(((file.name, file.document) for file in files), reader)

    @lru_cache(_KEPT_WARM)
    def of_text(text: str) -> Collection:
        # Always as plain text, even if it looks like HTML, and with no guess at its encoding.
        return Collection.of(
            [("", plain.read(text.encode("utf-8-sig", "replace"), "text"))], reader
        )

    def chosen(body: _Question) -> Collection:
        if body.text is not None:
            return of_text(body.text)
        if body.files is not None:
            return of_files(tuple(map(uploads.get, dict.fromkeys(body.files))))
        if index is None:
            raise InputError("this server was started without --index")
        return index

    def keep(data: bytes, name: str) -> dict[str, object]:
        try:
            document = loader.load_bytes(data, name)
        except UnreadableError as error:
            raise InputError(error.reason) from error
        return {
            "id": uploads.add(Upload(name, document)),
            "pages": len(document.page_starts),
            "warnings": document.warnings,
        }

    @router.get("/page/about")
    async def about(request: Request) -> Reply:
        fixed = {"largest_file": limits.LARGEST_UPLOAD}
        return await workers.reply(request, lambda: fixed | {"passages": index and index.count()})

    @router.post(UPLOAD_PATH)
    async def upload(name: Annotated[str, Query(max_length=1000)], request: Request) -> Reply:
        data = await request.body()
        return await parsers.reply(request, lambda: keep(data, name))

    @router.delete(UPLOAD_PATH + "/{id}")
    async def forget(id: str) -> Reply:
        uploads.remove(id)
        of_files.cache_clear()
        return Reply({})

    @router.post("/page/ask")
    async def ask(body: _Question, request: Request) -> Reply:
        selection = reader.selection(_ANSWERS, None)
        return await workers.reply(request, lambda: quote(chosen(body), body.question, selection))

    @router.post("/page/attention")
    async def attention(body: _Passage, request: Request) -> Reply:
        check_length([body.context])
        return await workers.reply(
            request, lambda: {"html": explain(body.question, body.context, model=reader).html()}
        )

    return router
