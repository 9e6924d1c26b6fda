"""Read question-answering data from a file."""

import gzip
import json
from pathlib import Path

from slqa.datasets.example import Example


def read_examples(path: Path) -> list[Example]:
    return [
        Example(
            id=str(row["id"]),
            question=row["question"],
            context=paragraph["context"],
            answers=tuple(a["text"] for a in row["answers"]),
            spans=tuple(
                (a["answer_start"], a["answer_start"] + len(a["text"])) for a in row["answers"]
            ),
            document=article["title"],
        )
        for article in json.loads(gzip.decompress(path.read_bytes()))["data"]
        for paragraph in article["paragraphs"]
        for row in paragraph["qas"]
    ]
