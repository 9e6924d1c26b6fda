"""Split text into words. Offsets are taken first, and each word is normalised after."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import regex

from slqa.arrays import Bools, Ints

#: Stands in for markup, one for one, so that offsets hold. Like a soft hyphen or any other format
#: character, it is never read, and it neither splits a word nor counts as a space.
HIDDEN = "\u2060"

#: A word is read up to this many characters. The rest of it is still part of an answer.
LONGEST_FORM = 64

_FORMAT = r"[\p{Cf}--\u200b]"
# Scripts written without spaces fall through to the last branch, a character a word.
_LETTER = r"[[\p{L}\p{N}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]"
_VISIBLE = r"[^\p{C}\p{Z}]"
_WORD = regex.compile(
    rf"""(
      https?://[{_VISIBLE}--[<>"()\[\]]]*[{_LETTER}/]
    | {_LETTER}[{_LETTER}._+\-]{{0,63}}+@[{_LETTER}\-]++(?:\.[{_LETTER}\-]++)+
    | (?:[A-Za-z]\.){{2,}}+(?!{_LETTER})                    # U.S.
    | {_LETTER}++ (?:
        (?: {_FORMAT}++
          | (?<=\d)[.,:](?=\d)                              # 1,250.50
          | ['’](?![sS](?!{_LETTER}))(?=\p{{L}})            # O'Brien, but not Ana's
        ) {_LETTER}++
      )*+
    | (?<=[{_VISIBLE}{_FORMAT}])['’][sS](?!{_LETTER})
    | {_VISIBLE} (?: [\p{{M}}\p{{Emoji_Modifier}}] | \u200d\p{{So}} )*+
    )""",
    regex.VERBOSE | regex.VERSION1,
)
_FORMAT_RUN = regex.compile(f"{_FORMAT}+", regex.VERSION1)
_BREAK = regex.compile(r"\u2029|(?>\r\n|\r|\n)[\h\p{Cf}]*+[\r\n]")
_PLAIN_QUOTES = str.maketrans("‘’‚“”„‐‑", "'''\"\"\"--")


@dataclass(frozen=True, slots=True)
class Words:
    """The words of one text. Punctuation marks are words too."""

    forms: list[str]  # normalised, as the model reads them
    starts: Ints  # code points into the text as given
    ends: Ints
    spaced: Bools  # something separates the word from the one before
    breaks: Bools  # a blank line or a paragraph separator comes before the word

    def __len__(self) -> int:
        return len(self.forms)


def split_words(text: str) -> Words:
    """Find the words of `text`. Control characters and lone surrogates count as spaces."""
    parts = _WORD.split(text)  # gaps and words in turn, with a gap at each end
    edges = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
    starts, ends = edges[:-1:2], edges[1::2]
    spaced, breaks = np.zeros((2, len(starts)), np.bool_)
    spaced[1:] = starts[1:] > ends[:-1]
    for word, gap in enumerate(parts[2:-1:2], 1):
        if gap != " " and gap:
            spaced[word] = _FORMAT_RUN.fullmatch(gap) is None
            breaks[word] = _BREAK.search(gap) is not None
    return Words(list(map(_form, parts[1::2])), starts, ends, spaced, breaks)


def find_forms(text: str) -> list[str]:
    """The `forms` of `split_words` alone."""
    return list(map(_form, _WORD.findall(text)))


def _form(word: str) -> str:
    return word[:LONGEST_FORM] if word.isascii() else _normalise(word[:1024])


@lru_cache(maxsize=4096)
def _normalise(word: str) -> str:
    form = unicodedata.normalize("NFKC", _FORMAT_RUN.sub("", word)).translate(_PLAIN_QUOTES)
    return "".join(form.split())[:LONGEST_FORM]
