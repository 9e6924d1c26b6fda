"""Turn text, file names and questions into the terms that the search table holds.

A word with parts is held both ways. `X-200`, `LeaseAgreement` and a word broken at a line end give
their parts and the parts joined, so that a question finds them however it spells them.
"""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

import regex
import Stemmer

from slqa.text.terms import STOP_WORDS, stem
from slqa.text.words import HIDDEN, LONGEST_FORM

#: Raise the number whenever a text would give other terms. An index then rebuilds its search table.
#: The stems of everyday words have changed between releases of Snowball, so its version counts too.
TERMS_VERSION = f"1, PyStemmer {Stemmer.version()}"

#: Stands between sentences in a string of terms. To SQLite it is only a separator.
SENTENCE_END = "."

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]"
_JOINER = rf"[\-‐‑'’{HIDDEN}]"
_WORD = regex.compile(rf"(?V1){_LETTER}++(?:{_JOINER}++{_LETTER}++)*+|{_UNSPACED}")
_JOINERS = regex.compile(f"{_JOINER}+")
_HYPHEN = regex.compile(r"[\-‐‑]")
_SEAM = regex.compile(
    r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})"
)
_IGNORED = regex.compile(
    rf"""(?V1)
      [\p{{Cf}}--[\u200b{HIDDEN}]]
    | ['’][sS](?!{_LETTER})                     # Ana's
    | (?<=\p{{Lu}}{{2}})s(?!{_LETTER})          # PDFs
    | (?<=\d),(?=\d{{3}}(?!\d))                 # 1,250
    """,
    regex.VERBOSE,
)
_INITIALS = regex.compile(r"\b(?:[A-Za-z]\.){2,}+")
_SIMPLE = re.compile(r'["(]?([A-Za-z][a-z]*+|[0-9]++)[").,:;!?]*+')  # most words, and quick
_FULL_STOP = re.compile(r"(?:\w{3}|[\d)])\W*[.!?]\W*$")
_SENTENCE_BREAK = re.compile(r"[。\u2029]|\n[^\S\n]*+\n")
# Stop words that, with these capitals and inside a sentence, are names: "Exhibit A", "in May".
_NAMES = frozenset({"A", "IT", "May", "US", "WHO", "Will"})
_MOST_REMEMBERED = 300_000  # about 40 MB


@dataclass(frozen=True, slots=True)
class QuestionWord:
    """`whole` is the word as one term. `parts` has several terms only if the word has parts."""

    whole: str
    parts: tuple[str, ...]
    hyphenated: bool  # two words, as in `well-known`, rather than one name, as in `X-200`
    is_name: bool  # it has a digit, or a capital that the start of the question does not explain
    place: int = field(compare=False)  # among all the question's words


def text_terms(text: str) -> str:
    """The terms of `text` in order, with spaces between them and `SENTENCE_END` after sentences."""
    if "\n" in text or not text.isascii():
        text = _SENTENCE_BREAK.sub(f" {SENTENCE_END} ", text)
    return " ".join(filter(None, map(_chunk_terms.__getitem__, text.split())))


def question_words(question: str) -> list[QuestionWord]:
    """The words worth searching for: all but the stop words, or those if there is nothing else."""
    words = _split(question)
    names = _NAMES if any(word.islower() for word in words) else frozenset()
    shouted = question.isupper()
    chosen = [
        (word, not shouted and any(map(str.isupper, word if place else word[1:])), place)
        for place, word in enumerate(words)
        if word.lower() not in STOP_WORDS or (place > 0 and word in names)
    ]
    chosen = chosen or [(word, False, place) for place, word in enumerate(words)]
    return [found for word in chosen if (found := _question_word(*word)).whole]


def _question_word(word: str, capital: bool, place: int) -> QuestionWord:
    parts = _parts(word)
    digits = any(map(str.isdigit, parts))
    hyphenated = not (digits and any(map(str.isalpha, parts))) and _HYPHEN.search(word) is not None
    searched = [part for part in parts if not (hyphenated and part.lower() in STOP_WORDS)]
    terms = tuple(filter(None, map(_term, searched or parts)))
    return QuestionWord(_term("".join(parts)), terms, hyphenated, capital or digits, place)


class _ChunkTerms(dict[str, str]):
    """The terms of each run of non-spaces. Remembering them makes indexing many times quicker."""

    def __missing__(self, chunk: str) -> str:
        if simple := _SIMPLE.fullmatch(chunk):
            terms = [_term(simple[1].lower())]
        else:
            terms = [term for word in _split(chunk) for term in _word_terms(word)]
        if chunk == SENTENCE_END or (not chunk[-1].isalnum() and _FULL_STOP.search(chunk[-12:])):
            terms.append(SENTENCE_END)
        joined = " ".join(terms)
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if len(chunk) <= LONGEST_FORM:
            self[chunk] = joined
        return joined


_chunk_terms = _ChunkTerms()


def _split(text: str) -> list[str]:
    plain = _IGNORED.sub("", unicodedata.normalize("NFKC", text.replace("™", " ")))
    return _WORD.findall(_INITIALS.sub(lambda initials: initials[0].replace(".", "") + " ", plain))


def _parts(word: str) -> list[str]:
    if word.isalpha() and word[1:].islower():
        return [word]
    return [part for segment in _JOINERS.split(word) for part in _SEAM.split(segment)]


def _word_terms(word: str) -> list[str]:
    parts = _parts(word)
    joined = *map("".join, pairwise(parts)), *_JOINERS.split(word), "".join(parts)
    forms = parts + [form for form in dict.fromkeys(joined) if form not in parts]
    return list(filter(None, map(_term, forms)))


def _term(form: str) -> str:
    return _stem(form[:LONGEST_FORM])


_stem = lru_cache(maxsize=2**15)(stem)
