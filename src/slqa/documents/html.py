"""Read what a browser would show of an HTML page, less its navigation."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from slqa.documents.document import Document
from slqa.documents.extraction import Extraction, raise_digits
from slqa.text.encodings import decode

_UNREAD = frozenset(
    """annotation audio button canvas datalist head iframe nav noembed noframes noscript rp rt
    script select style svg template title video
    """.split()  # noqa: SIM905
)
_BLOCKS = frozenset(
    """address article aside blockquote caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu ol p pre section
    summary table td textarea th tr ul
    """.split()  # noqa: SIM905
)
_TERM = 7  # the term of a definition list is a heading below <h6>
_LEVELS = {"dt": _TERM} | {f"h{level}": level for level in range(1, 7)}
_LAYOUT = frozenset({"h1", "h2", "h3", "h4", "pre", "table"})  # never inside a table of data
_UNREAD_ROLES = frozenset({"navigation", "menu", "menubar", "search", "doc-noteref"})
_ORNAMENTS = frozenset({"headerlink", "mw-editsection", "skip-link", "sr-only", "visually-hidden"})
_MENU = re.compile(r"\b(?:nav|navbar|navigation|breadcrumbs?|menu|sidebar|toc)\b", re.IGNORECASE)
_INVISIBLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^<>]+(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.I)
_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
_AS_BROWSERS_READ = {"iso8859-1": "cp1252", "iso8859-9": "cp1254"}
# XHTML may close these in their own tag; to an HTML parser the rest of the page is then inside.
_SELF_CLOSED = re.compile(r"<(?:script|style|title|iframe|textarea)\b[^<>]*+(?<=/)>", re.IGNORECASE)
_NOTE_MARK = re.compile(r"\s*\[[^\]]{1,20}\]\s*")
_BLANK_LINE = re.compile(r"\n\s*\n")
_LONGEST_CELL = 1500  # characters; a table with a longer cell only lays out the page
_WIDEST_SPAN = 100


def read(data: bytes, name: str) -> Document:
    tree = LexborHTMLParser(_SELF_CLOSED.sub("", _decode(data)))
    extraction = Extraction()
    if tree.body is not None:
        _read_blocks(tree.body, extraction)
    title = tree.css_first("head > title")
    if not extraction.outline.blocks and tree.css_first("script, frame, iframe"):
        extraction.warnings.append("no text: the page gets its content from scripts or frames")
    return extraction.finish(None if title is None else title.text())


def _decode(data: bytes) -> str:
    """Believe a declared charset only where the bytes leave doubt: editors do not update it."""
    with suppress(UnicodeDecodeError):
        data.decode("utf-8")
        return decode(data)
    declared = _CHARSET.search(_COMMENT.sub(b"", data[:4096]))
    if declared and not data.startswith(codecs.BOM_UTF8):
        with suppress(LookupError, UnicodeError):
            encoding = codecs.lookup(declared[1].decode()).name
            if not encoding.startswith("utf"):
                return data.decode(_AS_BROWSERS_READ.get(encoding, encoding))
    return decode(data)


def _read_blocks(body: LexborNode, extraction: Extraction) -> None:
    pieces: list[str] = []
    levels: list[int] = []  # of the headings that are open
    for event in _walk(body, tables=True):
        if isinstance(event, str):
            pieces.append(event)
            continue
        node, opens = event
        for paragraph in _BLANK_LINE.split("".join(pieces)):
            extraction.add(paragraph, levels[-1] if levels else None)
        pieces.clear()
        if node.tag in _LEVELS and opens:
            levels.append(_LEVELS[node.tag])
        elif node.tag in _LEVELS:
            levels.pop()
        elif node.tag == "dl" and not opens:
            extraction.outline.close(_TERM)
        elif node.tag == "table" and opens and _holds_data(node):
            _read_table(node, extraction)


def _walk(root: LexborNode, *, tables: bool) -> Iterator[str | tuple[LexborNode, bool]]:
    """Yield visible text, and each block as it opens and closes. Data `tables` are not entered.

    Unclosed tags nest old pages thousands deep, so this does not recurse.
    """
    pending = [(root, True)]
    preformatted = 0
    while pending:
        node, opens = pending.pop()
        tag = node.tag or ""
        if tag == "-text":
            text = node.text_content or ""
            yield text if preformatted else text.replace("\n", " ")
        elif not opens:
            preformatted -= tag == "pre"
            yield node, False
        elif tag.startswith("-") or (node is not root and _is_unread(node)):
            continue
        elif tag == "br":
            yield "\n"
        elif tag == "sup" and len(mark := node.text()) < 30:
            yield "" if _NOTE_MARK.fullmatch(mark) else raise_digits(mark)
        else:
            if tag in _BLOCKS or node is root:
                preformatted += tag == "pre"
                yield node, True
                pending.append((node, False))
            if not (tables and tag == "table" and _holds_data(node)):
                pending += reversed([(child, True) for child in node.iter(include_text=True)])


def _is_unread(node: LexborNode) -> bool:
    if node.tag in _UNREAD:
        return True
    attributes = {key: value or "" for key, value in node.attributes.items()}
    if not attributes:
        return False
    classes = attributes.get("class", "")
    return (
        attributes.get("hidden", "until-found") != "until-found"
        or attributes.get("aria-hidden") == "true"
        or attributes.get("role") in _UNREAD_ROLES
        or _INVISIBLE.search(attributes.get("style", "")) is not None
        or not _ORNAMENTS.isdisjoint(classes.split())
        or (_MENU.search(f"{classes} {attributes.get('id', '')}") is not None and _is_links(node))
    )


def _is_links(node: LexborNode) -> bool:
    """Tells a site's menu from a restaurant's."""
    linked = sum(len(link.text(strip=True)) for link in node.css("a[href]"))
    return linked > 0.7 * len(node.text(strip=True))


def _holds_data(table: LexborNode) -> bool:
    return (
        table.attributes.get("role") != "presentation"
        and not any(node.tag in _LAYOUT for node in islice(table.traverse(), 1, None))
        and len(cells := table.css("td, th")) > 1
        and all(len(cell.text()) <= _LONGEST_CELL for cell in cells)
    )


def _read_table(table: LexborNode, extraction: Extraction) -> None:
    for caption in table.css("caption"):
        extraction.add(_text_of(caption))
    rows: list[list[str]] = []
    header_rows = 0
    above: dict[int, tuple[str, int]] = {}  # by column: a cell, and how many more rows it spans
    for row in table.css("tr"):
        if _is_unread(row) or (row.parent and _is_unread(row.parent)):
            continue
        cells = [cell for cell in row.iter() if cell.tag in ("td", "th") and not _is_unread(cell)]
        if len(cells) == 1 and not rows:  # a title across the top
            extraction.add(_text_of(cells[0]))
            continue
        in_head = row.parent is not None and row.parent.tag == "thead"
        heads = len(rows) == header_rows and (in_head or all(cell.tag == "th" for cell in cells))
        header_rows += heads
        placed = {column: text for column, (text, more) in above.items() if more}
        above = {column: (text, more - 1) for column, (text, more) in above.items() if more}
        column = 0
        for cell in cells:
            text = _text_of(cell)
            for step in range(_span(cell, "colspan")):
                while column in placed:
                    column += 1
                placed[column] = text if heads or not step else ""
                above[column] = placed[column], _span(cell, "rowspan") - 1
        rows.append([placed.get(column, "") for column in range(max(placed, default=-1) + 1)])
    if 1 < header_rows < len(rows):
        columns = zip(*rows[:header_rows], strict=False)
        rows[:header_rows] = [[" ".join(dict.fromkeys(column)) for column in columns]]
    extraction.add_table(rows, bool(header_rows) or None)


def _text_of(cell: LexborNode) -> str:
    return "".join(part if isinstance(part, str) else " " for part in _walk(cell, tables=False))


def _span(cell: LexborNode, name: str) -> int:
    value = (cell.attributes.get(name) or "").strip()[:4]
    return min(max(int(value), 1), _WIDEST_SPAN) if value.isdecimal() else 1
