"""Find the passages most likely to answer a question."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np

from slqa.documents.passages import Excerpt
from slqa.errors import InputError
from slqa.index import postings, ranking
from slqa.index.database import PLACE_BITS, id_range, to_blob
from slqa.index.locations import is_under
from slqa.index.search_terms import QuestionWord, question_words
from slqa.index.store import Store

#: Terms are looked up rarest first, until the next would take the passages met past this many.
#: The commoner terms still count when the shortlist is scored.
MOST_POSTINGS = 20_000

#: The shortlist has from this many to that many passages more than were asked for. It grows by one
#: for every thousand in the index, since more of them look alike by their rare terms alone.
FEWEST_SPARE, MOST_SPARE = 12, 100

_Scored = tuple[float, int, list[str], list[str]]  # score, passage, terms of text and of labels


@dataclass(frozen=True, slots=True)
class Hit:
    source: str
    lead: str  # read before the excerpt, and never quoted
    excerpt: Excerpt
    score: float  # 0 if no term is shared; compares only among the hits of one question
    terms: frozenset[str]  # the question's terms that are in the passage's text
    label_terms: frozenset[str]  # those in its file name, title or headings, or opening names
    document_terms: frozenset[str]  # those anywhere in its document
    all_terms: frozenset[str]  # every term of its text, asked about or not
    all_label_terms: frozenset[str]


@dataclass(frozen=True, slots=True)
class Found:
    hits: list[Hit]  # best first
    rarity: dict[str, float]  # the inverse document frequency of each of the question's terms
    names: frozenset[str]  # those of them that come from names
    full_names: list[frozenset[str]]  # runs of them, as in "Ada Birch", that documents open with


def search(
    store: Store,
    question: str,
    depth: int,
    within: Iterable[str | os.PathLike[str]] = (),
    fill: bool = False,
) -> Found:
    """The best `depth` passages that share a term with `question`, which is only ever words.

    `within` names the files or folders to search; with none, it is the whole index. With `fill`,
    passages that share no term make up the number, so that a short file is always read whole.
    """
    words = question_words(question)
    places = {os.fspath(path): store.locations.key(path) for path in within}
    with store.reading() as connection:
        scope = [n for path, key in places.items() for n in _documents(connection, path, key)]
        totals = postings.totals(connection)
        frequency = _question_terms(connection, words)
        rarity = {t: ranking.inverse_frequency(n, totals.passages) for t, n in frequency.items()}
        names = frozenset(t for w in words if w.is_name for t in (w.whole, *w.parts) if t in rarity)
        uses = _look_up(connection, frequency, rarity, names, scope)
        scored: list[_Scored] = []
        spare = min(FEWEST_SPARE + totals.passages // 1000, MOST_SPARE)
        context = ranking.shortlist(list(uses.values()), totals.documents, depth + spare)
        usual = totals.terms / max(totals.passages, 1)
        for passage, spaced_text, spaced_labels in postings.terms_of(connection, context):
            text, labels = spaced_text.split(" "), spaced_labels.split(" ")
            score = context[passage] + ranking.score(text, labels, rarity, usual)
            scored.append((score, passage, text, labels))
        scored.sort(key=lambda row: (-row[0], row[1]))
        if fill and len(scored) < depth:
            found = [passage for _, passage, *_ in scored]
            scored += [(0.0, n, [], []) for n in _others(connection, found, scope, depth)]
        hits = [
            _hit(store.passage(connection, row[1]), row, rarity, uses) for row in scored[:depth]
        ]
    return Found(hits, rarity, names, _full_names(words, uses))


def _full_names(words: list[QuestionWord], uses: dict[str, ranking.Uses]) -> list[frozenset[str]]:
    def opens_a_document(word: QuestionWord) -> bool:
        return word.whole in uses and len(uses[word.whole].about) > 0

    runs: list[list[str]] = []
    for word, previous in zip(words, [None, *words], strict=False):
        if opens_a_document(word):
            if not (previous and opens_a_document(previous) and previous.place + 1 == word.place):
                runs.append([])
            runs[-1].append(word.whole)
    return [frozenset(run) for run in runs if len(run) > 1]


def _hit(
    place: tuple[str, str, Excerpt],
    row: _Scored,
    asked: Iterable[str],
    uses: dict[str, ranking.Uses],
) -> Hit:
    score, passage, text, labels = row
    document = passage >> PLACE_BITS
    in_text, in_labels = frozenset(text), frozenset(labels)
    terms = in_text.intersection(asked)
    subjects = in_labels.intersection(asked) | {t for t, u in uses.items() if document in u.about}
    anywhere = terms | subjects | {t for t, use in uses.items() if document in use.documents}
    return Hit(*place, score, terms, subjects, anywhere, in_text, in_labels)


def _others(connection: Connection, found: list[int], scope: list[int], most: int) -> list[int]:
    """Passages besides `found`: first from their documents, then from the rest of `scope`."""
    query = "SELECT id FROM passages WHERE id BETWEEN ? AND ? LIMIT ?"
    documents = [*(passage >> PLACE_BITS for passage in found), *scope[:most]]
    ranges = [*map(id_range, documents), *([] if scope else [(0, 2**63 - 1)])]
    near = (n for edges in ranges for (n,) in connection.execute(query, (*edges, most)))
    return [passage for passage in dict.fromkeys(near) if passage not in found]


def _question_terms(connection: Connection, words: list[QuestionWord]) -> dict[str, int]:
    """The terms to search for, in the question's order, and how many passages have each."""
    frequency: dict[str, int] = {}
    for word in dict.fromkeys(words):
        having = postings.frequency(connection, word.whole)
        # The text may spell `X200` as `X 200`. But `X` and `200` far apart are not that name.
        in_parts = word.hyphenated or (
            not having and len(word.parts) > 1 and postings.has_phrase(connection, word.parts)
        )
        if in_parts:
            frequency |= {part: postings.frequency(connection, part) for part in word.parts}
        if having or not in_parts:
            frequency[word.whole] = having
    return frequency


def _look_up(
    connection: Connection,
    frequency: dict[str, int],
    rarity: dict[str, float],
    names: frozenset[str],
    scope: list[int],
) -> dict[str, ranking.Uses]:
    uses: dict[str, ranking.Uses] = {}
    met = 0
    for term in sorted(filter(frequency.__getitem__, frequency), key=frequency.__getitem__):
        if uses and not scope and met + frequency[term] > MOST_POSTINGS:
            break
        met += frequency[term]
        passages, in_label = postings.places(connection, term)
        if scope:
            inside = np.isin(passages >> PLACE_BITS, scope)
            passages, in_label = passages[inside], in_label[inside]
        if len(passages):
            uses[term] = ranking.Uses(rarity[term], term in names, passages, in_label)
    return uses


def _documents(connection: Connection, path: str, key: bytes) -> list[int]:
    """The ids of the documents at or under `path`, or of the text that was added by that name."""
    prefix = b"" if key.rpartition(b"/")[2] == b".." else key
    files = connection.execute(
        "SELECT id, source FROM documents WHERE is_file = 1 AND source >= ? AND source < ?",
        (prefix, prefix + b"0" if prefix else b"\xff" * 256),  # "0" is the character after "/"
    )
    found = [document for document, source in files if is_under(source, key)]
    query = "SELECT id FROM documents WHERE is_file = 0 AND source = ?"
    found += [document for (document,) in connection.execute(query, (to_blob(path),))]
    if not found:
        raise InputError(
            f"{path}: nothing in the index is at this path; check it, or index it first"
        )
    return found
