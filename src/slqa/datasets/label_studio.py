"""Label Studio's JSON export: tasks, each with its `data` and its `annotations`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from slqa.datasets.records import names_a_question, objects, read_labels, read_record, text_of
from slqa.datasets.row import Label, Row


def is_task(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("data"), dict) and not names_a_question(record)


def read_task(task: Mapping[str, Any]) -> Row:
    """A task that was skipped or not yet labelled has no label. One submitted with nothing marked
    has no answer. The `predictions` of a model are not labels."""
    row = read_record(task["data"])
    annotations = [
        annotation
        for annotation in objects(task.get("annotations", task.get("completions")), "annotations")
        if not annotation.get("was_cancelled") and not annotation.get("skipped")
    ]
    labels = tuple(label for each in annotations for label in _marked(each, row.context))
    return replace(
        row, id=row.id or text_of(task.get("id"), "id"), labels=labels if annotations else None
    )


def _marked(annotation: Mapping[str, Any], context: str) -> Iterator[Label]:
    for result in objects(annotation.get("result"), "result"):
        for value in objects(result.get("value"), "value"):
            text = value.get("text")
            if isinstance(text, str) and text not in context:
                text = text.replace("\\n", "\n")  # how the tool writes a line end in a span
            yield from read_labels(text, value.get("start"), value.get("end"), context)
