"""Read reStructuredText in place, line by line. No directive is run and no file is included."""

import re
from bisect import bisect_left

from slqa.documents.document import COLUMNS, Document
from slqa.documents.markup import hide, keep_literal, keep_text, punctuate_row, unshield
from slqa.documents.overlay import Overlay, find_lines
from slqa.text.encodings import decode

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1++")
_DIRECTIVE = re.compile(r"\.\. ++(?:([\w:-]+?) ?::(?: |$)|(\[[^\]]++\])(?: |$))")
_UNREAD_DIRECTIVES = frozenset(
    """autosummary contents currentmodule highlight image include index literalinclude meta module
    raw role sectnum toctree
    """.split()  # noqa: SIM905
)
_CODE_DIRECTIVES = frozenset({"code", "code-block", "doctest", "math", "sourcecode"})
_FIELD = re.compile(r":(?=[^:`\s][^:`]*+:(?: |$))")
_ITEM = re.compile(r"(?:[-*+•|] ++)++|\(?(?:\d{1,3}|#)[.)] ")
_GRID_RULE = re.compile(r"\+(?:[-=]++\+)++")
_SIMPLE_RULE = re.compile(r"=++(?: ++=++)++")
_SIGN = re.compile(r"[`\\*|_]|::")
_INLINE = [
    (r"``(?P<text>\S.{0,500}?)``(?!`)", keep_literal),
    (r"\\(?P<text>\S|)(?:(?<=\\) )?", keep_literal),
    (r"(?::[\w:+.-]{1,40}:)?`(?P<text>[^`<]*[^`<\s])\s++<[^`<>]++>`_{0,2}", keep_literal),
    (r"(?::[\w:+.-]{1,40}:[`][~!]?|`<?)(?P<text>[^`]+?)>?`_{0,2}", keep_literal),
    (r"(?<![\w*])(\*{1,2})(?![\s*])(?P<text>[^*]++)(?<!\s)\1(?!\w)", keep_text),
    (r"(?<!\w)\|(?P<text>\w[\w -]{0,40}+)(?<! )\|_{0,2}", keep_text),
    (r" ?\[(?:\d++|#[\w-]*+|\*)\]_|(?<=[^\W_]|\])__?(?=[\s.,;:!?)]|\Z)", lambda m: hide(m[0])),
    (r"(?<=\S:):\Z|(?<!\S)::\Z", lambda match: hide(match[0])),
]
_PATTERNS = [(re.compile(pattern, re.DOTALL), replace) for pattern, replace in _INLINE]


def read(data: bytes, name: str) -> Document:
    return _Reader(decode(data)).read()


class _Reader:
    """Each `_read_*` takes the number of a line, and returns that of the first it has not read."""

    def __init__(self, text: str) -> None:
        self.overlay = Overlay(text)
        self.lines: list[str] = []  # without the spaces around them
        self.starts: list[int] = []
        self.indents: list[int] = []
        for start, end in [*find_lines(text), (len(text), len(text))]:
            line = text[start:end].lstrip()
            self.lines.append(line.rstrip().replace("\t", " "))
            self.starts.append(end - len(line))
            self.indents.append(len(text[start : end - len(line)].expandtabs()))
        self.styles: list[tuple[str, bool]] = []  # a heading's level is the rank of its adornment

    def read(self) -> Document:
        at = 0
        while at < len(self.lines) - 1:
            line = self.lines[at]
            if _GRID_RULE.fullmatch(line) or _SIMPLE_RULE.fullmatch(line):
                at = self._read_table(at)
            elif line == ".." or line.startswith((".. ", "__ ")):
                at = self._read_directive(at)
            elif not line or (_ADORNMENT.fullmatch(line) and line != "::"):
                at += 1
            elif _ADORNMENT.fullmatch(below := self.lines[at + 1]) and len(below) >= min(
                len(line), 3
            ):
                style = below[0], at > 0 and self.lines[at - 1] == below
                if style not in self.styles:
                    self.styles.append(style)
                self.overlay.add(self.starts[at], _read_inline(line), self.styles.index(style))
                at += 2
            else:
                at = self._read_paragraph(at)
        return self.overlay.finish()

    def _read_paragraph(self, first: int, skip: int = 0) -> int:
        mark = _FIELD.match(self.lines[first]) or _ITEM.match(self.lines[first])
        after = first + 1
        while (line := self.lines[after]) and not line.startswith(".. "):
            listed = mark or skip or self.indents[after] > self.indents[first]
            if _FIELD.match(line) or (listed and _ITEM.match(line)):
                break
            after += 1
        start = self.starts[first] + (mark.end() if mark else skip)
        source = self.overlay.text[start : self._end(after - 1)]
        self.overlay.add(start, _read_inline(source))
        margin = self.indents[first] + (mark.end() if mark else 3 if skip else 0)
        return self._read_code(after, margin) if source.endswith("::") else after

    def _read_directive(self, at: int) -> int:
        match = _DIRECTIVE.match(self.lines[at])
        kind = (match[1] or "").lower() if match else ""
        if match is None or kind in _UNREAD_DIRECTIVES:  # a comment or a target, if no match
            return self._find_dedent(at + 1, self.indents[at])
        is_code = kind in _CODE_DIRECTIVES
        after = at + 1
        if match.end() < len(self.lines[at]) and not is_code and kind != "figure":
            after = self._read_paragraph(at, match.end())
        while kind and self.lines[after] and _FIELD.match(self.lines[after]):  # its options
            after += 1
        return self._read_code(after, self.indents[at]) if is_code else after

    def _read_code(self, first: int, indent: int) -> int:
        after = self._find_dedent(first, indent)
        if after > first:
            start = self.starts[first]
            self.overlay.add(start, self.overlay.text[start : self._end(after - 1)])
        return after

    def _read_table(self, top: int) -> int:
        """Read a row a line. The rows above the first rule of `=` are the header."""
        rule = self.lines[top]
        is_grid = rule.startswith("+")
        edges = [gap.end() - 1 for gap in re.finditer(r"\+" if is_grid else " +", rule)]
        at = top + 1
        while line := self.lines[at]:
            if not line.strip("+-= "):
                at += 1
                continue
            shift = self.indents[at] - self.indents[top]
            cells = list(line)
            for edge in edges[bisect_left(edges, shift) : bisect_left(edges, shift + len(cells))]:
                if cells[edge - shift] in "| ":
                    cells[edge - shift] = "\0"
            below = self.lines[at + 1]
            heads = at == top + 1 and "=" in below and not below.strip("+= ") and self.lines[at + 2]
            row = punctuate_row(_read_inline("".join(cells)))
            self.overlay.add(self.starts[at], row, COLUMNS if heads else None)
            at += 1
        self.overlay.outline.close(COLUMNS)
        return at

    def _find_dedent(self, at: int, indent: int) -> int:
        while at < len(self.lines) - 1 and (not self.lines[at] or self.indents[at] > indent):
            at += 1
        return at

    def _end(self, at: int) -> int:
        return self.starts[at] + len(self.lines[at])


def _read_inline(source: str) -> str:
    for pattern, replace in _PATTERNS if _SIGN.search(source) else ():
        source = pattern.sub(replace, source)
    return unshield(source)
