"""SQuAD 1.1 and 2.0, and the data sets and labelling tools that borrow their layout."""

from collections.abc import Iterator, Mapping
from typing import Any

from slqa.datasets.records import objects, read_record, text_of
from slqa.datasets.row import Row


def is_article(record: Mapping[str, Any]) -> bool:
    """Whether `record` is an article, or a paragraph that stands alone."""
    return "paragraphs" in record or "qas" in record


def read_article(article: Mapping[str, Any], number: int) -> Iterator[Row]:
    for paragraph in objects(article.get("paragraphs", article), "paragraphs"):
        title = article.get("title") or paragraph.get("document_id") or f"article {number}"
        shared = {"context": paragraph.get("context"), "title": text_of(title, "title")}
        for question in objects(paragraph.get("qas"), "qas"):
            yield read_record(question | shared)
