"""`slqa mcp`."""

import os
import signal
from pathlib import Path
from typing import Annotated

import typer

from slqa.cli.options import ModelOption, ThreadsOption, load_reader
from slqa.extras import require


def mcp(
    index_file: Annotated[
        Path, typer.Option("--index", metavar="FILE", help="An index that `slqa index` made.")
    ],
    model: ModelOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Let an assistant ask an index: an MCP server on standard input and output."""
    require("mcp")
    from slqa.index.index import Index

    # A client starts this with no shell to expand a `~`.
    model = list(map(os.path.expanduser, model or []))
    # Otherwise the first question loads the reader: a download could outlast a client's handshake.
    reader = load_reader(model, threads) if model or threads else None
    with Index.open(os.path.expanduser(index_file), reader, create=False) as index:  # noqa: PTH111
        from slqa.integrations.mcp_server import make_server

        # Python would wait for the SDK's thread, which waits for input. There is nothing to save.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        make_server(index).run("stdio")
