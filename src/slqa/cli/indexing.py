"""`slqa index`."""

from pathlib import Path
from typing import Annotated

import typer

from slqa.cli.options import ModelOption, ThreadsOption, load_reader
from slqa.cli.terminal import one_line


def index(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files and folders to index.")
    ],
    index_file: Annotated[
        Path, typer.Option("--index", metavar="FILE", help="The index to make or update.")
    ],
    precompute: Annotated[
        bool, typer.Option("--precompute", help="Encode every passage now, not when first needed.")
    ] = False,
    model: ModelOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Make an index of documents, or bring one up to date."""
    from slqa.index.index import Index

    reader = load_reader(model, threads) if precompute or model else None
    with Index.open(index_file, reader) as opened:
        report = opened.add(paths)
        print(
            f"{report.added} added, {report.updated} updated, {report.unchanged} unchanged, "
            f"{report.removed} removed, {len(report.skipped)} skipped. "
            f"Passages in {one_line(str(index_file))}: {len(opened):,}.",
            flush=True,
        )
        if precompute:
            print(f"Passages newly encoded: {opened.precompute():,}.")
