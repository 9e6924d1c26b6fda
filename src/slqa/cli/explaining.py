"""`slqa explain`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from slqa.errors import InputError
from slqa.files import replacing

logger = logging.getLogger(__name__)


def explain(
    question: Annotated[
        str, typer.Argument(metavar="QUESTION", help="For a matcher, the first text.")
    ],
    context: Annotated[
        str, typer.Option(metavar="TEXT", help="The text to read. For a matcher, the second text.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.html", help="The page to write.")
    ],
    model: Annotated[
        list[str] | None,
        typer.Option(
            metavar="M",
            help="A reader or a matcher, by name or folder. Repeat it for an ensemble of readers.",
        ),
    ] = None,
) -> None:
    """Write a page that shows what the network attended to."""
    from slqa.explaining import explanation
    from slqa.jobs.running import check_output

    check_output(output, [])
    named = model[0] if model and len(model) == 1 else model
    page = explanation.explain(question, context, named).html()
    try:
        with replacing(output) as draft:
            draft.write_bytes(page.encode())
    except OSError as error:  # which would name the draft
        raise InputError(f"cannot write {output} ({error.strerror})") from error
    logger.info("Wrote %s", output)
