"""Read Markdown in place: markdown-it finds the blocks, and inline markup is hidden."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt

from slqa.documents.document import COLUMNS, Document
from slqa.documents.markup import (
    hide,
    keep_entity,
    keep_literal,
    keep_text,
    punctuate_row,
    unshield,
)
from slqa.documents.overlay import Overlay, find_lines
from slqa.documents.typography import LABEL
from slqa.text.encodings import decode
from slqa.text.words import HIDDEN

_FRONT_MATTER = re.compile(
    r"[\r\n]*+(---|\+\+\+)[ \t]*+[\r\n]++(?=[\w-]++ ?[:=])"
    r"(.{0,10000}?)(?:\r\n|\r|\n)(?:\1|\.\.\.)[ \t]*+(?![^\r\n])",
    re.DOTALL,
)
_TITLE = re.compile(r"""(?<![^\r\n])(?i:title) ?[:=][ "']*+([^\r\n]*[^\s"'])""")
_LINE_START = r"(?<![^\r\n])"
_QUOTE_MARKS = re.compile(rf"{_LINE_START}(?:[ \t]*+>)++")
_ITEM_MARKS = re.compile(r"\A(?:\s*+(?:[-*+>]|\d{1,9}[.)])(?=\s))*+(?:\s++\[[ xX]\](?=\s))?")
_NOTE_LABEL = re.compile(r"\A\s*+(?:\[\^[^\]\s]++\]:|\[![A-Z]++\]|!!! \w++|:::++ ?\w*+)")
_HEADING_MARKS = re.compile(r"\A\s*+#++|(?<=\s)#++\s*+\Z|\{ ?#[\w-]++ ?\}")
_LINE_END = re.compile(r"\\?(?:\r\n|\r|\n)")
_UNREAD_HTML = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)", re.I | re.DOTALL)
_HTML_HEADING = re.compile(r"\s*<h([1-6])\b[^\r\n]*</h\1>\s*", re.IGNORECASE)
_CELL_EDGE = re.compile(r"(?<!\\)\|")

_TARGET = r"\((?:[^()]|\([^()]*+\))*+\)"
_PHRASE_TAGS = "a|abbr|b|cite|code|del|em|font|i|ins|kbd|mark|s|small|span|strong|sub|tt|u"
_BLOCK_TAGS = (
    "blockquote|br|center|dd|details|div|dl|dt|figcaption|figure|h[1-6]|hr|img|li|ol|p|picture|pre"
    "|section|source|summary|sup|table|tbody|td|th|thead|tr|ul|video"
)
_STARRED = r"(?<![*\d])(\*{1,3}+)(?![\s*])(?P<text>(?:[^*]*+\*){0,12}?[^*]++)(?<!\s)\1"
_UNDERSCORED = r"(?<!\w)(_{1,3}+)(?![\s_])(?P<text>(?:[^_]*+_){0,12}?[^_]++)(?<!\s)\1(?![^\W_])"
# In order. What may scan for a closing mark is bounded, so that no text takes quadratic time.
_INLINE: list[tuple[str, str, Callable[[re.Match[str]], str]]] = [
    ("`", r"(?<![`\\])(`{1,9}+)(?!`)(?P<text>.{1,500}?)(?<!`)\1(?!`)", keep_literal),
    ("\\", r"\\(?P<text>[!-/:-@\[-`{-~])", keep_literal),
    ("<", _UNREAD_HTML.pattern, lambda match: hide(match[0])),
    ("<", r"<(?P<text>\w++://[^\s<>]++|[\w.+-]++@[\w.-]++)>", keep_literal),
    ("<", rf"(?i)</?(?:{_PHRASE_TAGS})(?:\s[^<>]*+)?>", lambda match: hide(match[0])),
    ("<", rf"(?i)</?(?:{_BLOCK_TAGS})(?:\s[^<>]*+)?/?>", lambda match: " " * len(match[0])),
    ("[", rf"!\[[^\[\]]*+\](?:{_TARGET}|\[[^\[\]]*+\])", lambda match: hide(match[0])),
    ("[", r"\[\^[^\[\]\s]++\]", lambda match: hide(match[0])),
    ("[", r"\[\[(?:[^\[\]|]*+\|)?(?P<text>[^\[\]|]++)\]\]", keep_text),
    ("[", rf"\[(?P<text>(?:[^\[\]]|\[[^\[\]]*+\])*+)\]{_TARGET}", keep_text),
    ("&", r"&#?\w{2,32};", keep_entity),
    *2 * [("*", _STARRED, keep_text), ("_", _UNDERSCORED, keep_text)],  # twice, since they nest
    ("~", r"~~(?!\s)[^~]{1,1000}+~~", lambda match: hide(match[0])),  # struck out, so not true
]
_PATTERNS = [(sign, re.compile(pattern, re.DOTALL), how) for sign, pattern, how in _INLINE]
_REFERENCE = re.compile(r"\[(?P<text>[^\[\]]++)\](?:\[(?P<label>[^\[\]]*+)\])?")


def read(data: bytes, name: str) -> Document:
    text = decode(data)
    overlay = Overlay(text)
    title, body = None, 0
    if front := _FRONT_MATTER.match(text):
        body = front.end()
        title = (found := _TITLE.search(front[2])) and found[1]
        overlay.add(front.start(2), re.sub(r"\r(?!\n)|\n", "\u2029", front[2]))
    lines = [(body + start, body + end) for start, end in find_lines(text[body:])]

    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable("inline")
    environment: dict[str, dict[str, object]] = {}
    # CommonMark has no footnotes, and would drop a short one as the definition of a link.
    tokens = parser.parse(text[body:].replace("[^", "(^"), environment)
    references = set(map(_label_key, environment.get("references", ())))
    in_header = False
    for token in tokens:
        if token.type == "table_close":
            overlay.outline.close(COLUMNS)
        if token.type in ("thead_open", "thead_close"):
            in_header = token.nesting > 0
        if token.map is None:
            continue
        first, last = token.map[0], min(token.map[1], len(lines)) - 1
        if token.type == "heading_open" and token.markup in "=-":
            last -= 1
        if token.type == "fence":
            closed = last > first and token.markup in text[slice(*lines[last])]
            first, last = first + 1, last - closed
        if first > last:
            continue
        start = lines[first][0]
        source = text[start : lines[last][1]]
        if token.type in ("fence", "code_block"):
            overlay.add(start, source)
        elif token.type == "heading_open":
            words = _HEADING_MARKS.sub(_blank, _read_inline(source, references))
            overlay.add(start, words, int(token.tag[1]))
        elif token.type == "tr_open":
            row = _read_inline(_CELL_EDGE.sub("\0", source.replace("\0", " ")), references)
            overlay.add(start, punctuate_row(row), COLUMNS if in_header else None)
        elif token.type in ("paragraph_open", "html_block"):
            heading = _HTML_HEADING.fullmatch(source[:1000])
            level = int(heading[1]) if heading else None
            overlay.add(start, _part_lines(_read_inline(source, references)), level)
    return overlay.finish(title)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _read_inline(source: str, references: set[str]) -> str:
    for marks in (_QUOTE_MARKS, _ITEM_MARKS, _NOTE_LABEL):
        source = marks.sub(_blank, source)
    for sign, pattern, replace in _PATTERNS:
        if sign in source:
            source = pattern.sub(replace, source)
    if references:
        source = _REFERENCE.sub(lambda match: _read_reference(match, references), source)
    return unshield(source)


def _read_reference(match: re.Match[str], references: set[str]) -> str:
    """Brackets make a link only if its label is defined, so `[1][2]` may be plain text."""
    defined = _label_key(unshield(match["label"] or match["text"])) in references
    return keep_text(match) if defined else match[0]


def _label_key(label: str) -> str:
    """Without case or spaces, and without the marks that are hidden before links are looked up."""
    return re.sub(rf"[\s*_`\\{HIDDEN}]", "", label.casefold())


def _part_lines(readable: str) -> str:
    """Keep an answer from running on into a following line of the form `Label: value`."""

    def part(match: re.Match[str]) -> str:
        following = readable[match.end() : match.end() + 80].replace(HIDDEN, "").lstrip(" ")
        return (
            "\u2029".ljust(len(match[0]))
            if labelled and LABEL.match(following)
            else match[0].replace("\\", " ")
        )

    labelled = LABEL.match(readable[:80].replace(HIDDEN, "").lstrip())
    return _LINE_END.sub(part, readable)
