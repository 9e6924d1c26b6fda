"""A pair from named values: a JSON object or a table's row, under the names that people use."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from slqa.datasets import records
from slqa.datasets.pair import Pair
from slqa.datasets.pair_labels import tidy_label

_NAMES = {
    "first": "sentence1 premise question1 text1 texta sentencea first q1 question query",
    "second": "sentence2 hypothesis question2 text2 textb sentenceb second q2 "
    "sentence candidate answer passage text document context",
    "label": "goldlabel label labels isduplicate duplicate relevant relevance correct class target",
    "group": "questionid queryid qid",
    "id": "pairid sentenceid candidateid answerid passageid docid id idx documentid",
    "document": "documenttitle title documentid",
}


@lru_cache(maxsize=64)
def _roles(names: tuple[str, ...]) -> Mapping[str, str]:
    given = {records.plain_name(name): name for name in reversed(names)}
    synonyms = {role: [w for w in words.split() if w in given] for role, words in _NAMES.items()}
    return {role: given[found[0]] for role, found in synonyms.items() if found}


def used_columns(names: Iterable[str]) -> Iterable[str]:
    return _roles(tuple(names)).values()


def first_column(names: Iterable[str]) -> str:
    return records.plain_name(_roles(tuple(names)).get("first", ""))


def only_labels(names: Iterable[str]) -> bool:
    """Whether there is a label's column, and no other that a reader would take for the answer."""
    names = tuple(names)
    label = _roles(names).get("label")
    return label is not None and records.roles(names).get("answer", label) == label


def names_a_pair(names: Iterable[str]) -> bool:
    """A question, a context and an answer are not a pair, unless a label says how they match."""
    names = tuple(names)
    roles = _roles(names).keys()
    answered = {"question", "context", "answer"} <= records.roles(names).keys()
    return {"first", "second"} <= roles and ("label" in roles or not answered)


def read_pair(record: Mapping[str, Any]) -> Pair:
    """Its `group` and `id` are empty where the record has none."""
    names = _roles(tuple(record))
    texts = {role: records.text_of(record[name], f'"{name}"') for role, name in names.items()}
    return Pair(
        first=texts.get("first", ""),
        second=texts.get("second", ""),
        label=tidy_label(texts.get("label", "")),
        group="_".join(texts.get("group", "").split()),  # spaces part the columns of a run file
        id="_".join(texts.get("id", "").split()),
        document=texts.get("document", "").strip(),
    )
