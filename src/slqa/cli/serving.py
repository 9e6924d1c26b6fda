"""`slqa serve`."""

import logging
import re
from typing import Annotated

import typer

from slqa.cli.options import IndexOption, ModelOption, ThreadsOption, load_reader
from slqa.errors import InputError
from slqa.extras import require

logger = logging.getLogger(__name__)


def serve(
    index_file: IndexOption = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A name to answer to besides localhost, as a proxy's."),
    ] = None,
    api_key: Annotated[
        str | None,
        typer.Option(metavar="KEY", envvar="SLQA_API_KEY", help="Require this Bearer token."),
    ] = None,
    model: ModelOption = None,
    ranker: Annotated[
        str | None,
        typer.Option(metavar="M", help="The matcher for /v2/rerank: a name or a folder."),
    ] = None,
    threads: ThreadsOption = None,
) -> None:
    """Serve a web page and an HTTP API."""
    require("serve")
    from slqa.runtime.folder import open_matcher
    from slqa.server.app import open_app
    from slqa.server.guard import Access
    from slqa.server.listening import is_loopback, listen, server_for, url_of

    if api_key is not None and not re.fullmatch("[!-~]+", api_key):
        raise InputError("an API key must be ASCII letters, digits or punctuation, with no spaces")
    for name in allow_host or []:
        if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
            raise InputError(f"--allow-host takes a name such as qa.example.com, not {name!r}")
    if ranker is not None:
        open_matcher(ranker)  # it is loaded at need, but a wrong name should show now
    with listen(host, port) as listener:
        names = frozenset(name.lower().removesuffix(".") for name in [host, *(allow_host or [])])
        access = Access(key=api_key, loopback=is_loopback(listener), names=names)
        with open_app(load_reader(model, threads), access, index_file, ranker) as app:
            if not access.loopback and api_key is None:
                logger.warning(
                    "Anyone who can reach this machine can use the server%s. "
                    "Set SLQA_API_KEY to require a key.",
                    " and read the index" if index_file else "",
                )
            logger.info("Serving at %s (Ctrl-C stops it)", url_of(listener))
            server_for(app).run([listener])
