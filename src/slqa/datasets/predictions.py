"""SQuAD's prediction format: one JSON object of `{id: answer}`, with "" for no answer."""

import json
from collections.abc import Iterable
from pathlib import Path

from slqa.datasets.json_stream import JsonStream
from slqa.datasets.opening import open_text
from slqa.errors import InputError
from slqa.files import replacing

_FORMAT = 'predictions are one JSON object, {"id": "answer", ...}'


def read_predictions(path: Path) -> dict[str, str]:
    with open_text(path) as text:
        stream = JsonStream(text)
        predictions = stream.value() if stream.peek() == "{" else None
        if predictions is None or stream.peek():
            raise InputError(f"it is in another format; {_FORMAT}")
        for key, answer in predictions.items():
            if not isinstance(answer, str | None):
                raise InputError(f"the value of {key!r} is not text; {_FORMAT}")
        return {key.strip(): answer or "" for key, answer in predictions.items()}


def write_predictions(path: Path, predictions: Iterable[tuple[str, str]]) -> None:
    """Write in ASCII, because the official scripts open the file in the locale's encoding."""
    with replacing(path) as draft, draft.open("w", encoding="ascii", newline="\n") as file:
        file.write("{")
        for number, (key, answer) in enumerate(predictions):
            file.write(f"{',' if number else ''}\n{json.dumps(key)}: {json.dumps(answer)}")
        file.write("\n}\n")
