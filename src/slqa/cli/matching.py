"""`slqa rank` and `slqa match`."""

import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from slqa.cli.options import JsonOption, MatcherOption, ThreadsOption, print_json
from slqa.cli.terminal import one_line
from slqa.errors import InputError


def rank(
    query: Annotated[str, typer.Argument(metavar="QUERY")],
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="One candidate a line. - is standard input.")
    ],
    model: MatcherOption = None,
    top_k: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Print only this many.")
    ] = None,
    threads: ThreadsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rank the lines of a file by how well they answer a query."""
    from slqa.matching.matcher import Matcher
    from slqa.matching.prepared import check_text, is_blank

    lines = [(index, line) for index, line in enumerate(_lines(file)) if not is_blank(line)]
    for index, line in lines:
        check_text(line, f"{file}: line {index + 1}")
    ranked = Matcher.load(model, threads).rank(query, [line for _, line in lines], top_k)
    if as_json:
        print_json([asdict(row) | {"index": lines[row.index][0]} for row in ranked])
        return
    for row in ranked:
        print(f"{row.score:.3f}  {one_line(row.text).strip()}")


def match(
    first: Annotated[str, typer.Argument(metavar="SENTENCE", help="For entailment, the premise.")],
    second: Annotated[str, typer.Argument(metavar="SENTENCE")],
    model: MatcherOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say how two sentences relate: by default, whether the first entails the second."""
    from slqa.matching.matcher import Matcher
    from slqa.runtime.folder import DEFAULT_ENTAILMENT

    (found,) = Matcher.load(model or DEFAULT_ENTAILMENT).predict([(first, second)])
    if as_json:
        print_json(asdict(found))
        return
    for label in sorted(found.scores, key=lambda label: -found.scores[label]):
        print(f"{found.scores[label]:.3f}  {one_line(label)}")


def _lines(file: Path) -> list[str]:
    """Only a line end ends a line, so that an index agrees with an editor's numbering."""
    from slqa.datasets.opening import open_text
    from slqa.text.encodings import decode

    if file != Path("-"):
        with open_text(file) as text:
            return [line.rstrip("\r\n") for line in text]
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("standard input holds no candidates; pipe them in, or name a file")
    return re.split(r"\r\n|\r|\n", decode(sys.stdin.buffer.read()))
