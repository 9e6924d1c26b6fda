"""Read a Word document as it stands with its tracked changes accepted."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from slqa.documents.document import Document
from slqa.documents.errors import UnreadableError
from slqa.documents.extraction import Extraction, raise_digits
from slqa.documents.formats import CONVERT, LARGEST_TEXT, check_size
from slqa.documents.typography import looks_like_heading

# A fallback repeats a text box for older programs. Properties hold tab stops, which are not tabs.
_UNREAD = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"})
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HEADING_STYLE = re.compile(r"heading ?([1-9])")
_BOLD_LEVEL = 10  # a short bold paragraph is a heading below all that have a style
_PAGE_NUMBER = re.compile(r"[\s–-]*+(?:page)?\s*+\d{0,3}\s*+(?:(?:of|/)\s*+\d{0,3})?[\s–-]*+", re.I)
_LONGEST_CELL = 1500  # characters; a table with a longer cell only lays out the page
_WIDEST_SPAN = 63
_NOT_BY_WORD = "damaged: not built as Word builds a DOCX file"


def read(data: bytes, name: str) -> Document:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _Reader(_Package(archive, name)).read()
    except UnreadableError:
        raise
    except (zipfile.BadZipFile, zlib.error, ParseError, EOFError, LookupError, ValueError) as error:
        raise UnreadableError(name, f"damaged: not a whole DOCX file ({error})") from None
    except RuntimeError:  # too deep, or zipped in a way that is not known
        raise UnreadableError(name, _NOT_BY_WORD) from None


class _Package:
    """The XML parts of the zip file, which between them may unzip to no more than the limit."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self.name = name
        self._archive = archive
        self._entries = {entry.filename.lower(): entry for entry in archive.infolist()}
        self._unzipped = 0

    def parse(self, part: str) -> Element:
        """A part without namespaces, which differ between strict and transitional files."""
        entry = self._entries.get(part.lower())
        if entry is None:
            return Element("missing")
        if entry.flag_bits & 1:
            raise UnreadableError(self.name, "encrypted: save a copy without the password")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableError(self.name, _NOT_BY_WORD)
        self._unzipped += entry.file_size
        check_size(self._unzipped, LARGEST_TEXT, self.name)
        with self._archive.open(entry) as file:
            root = fromstring(file.read(entry.file_size))  # no further, if the size is a lie
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            if element.attrib:
                element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
        return root

    def find_related(self, part: str) -> dict[str, list[str]]:
        """The names of the parts that `part` refers to, by type. The package itself is ""."""
        folder, file = posixpath.split(part)
        related: dict[str, list[str]] = {}
        for link in self.parse(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))
            related.setdefault(link.get("Type", "").rpartition("/")[2], []).append(target[1:])
        return related


class _Reader:
    def __init__(self, package: _Package) -> None:
        self.package = package
        [main, *_] = package.find_related("").get("officeDocument", ["word/document.xml"])
        body = package.parse(main).find("body")
        if body is None:
            reason = f"unsupported type (a zip file that is not a DOCX); {CONVERT}"
            raise UnreadableError(package.name, reason)
        self.body = body
        self.related = package.find_related(main)
        self.styles = {style.get("styleId"): style for style in self._children("styles")}
        self.notes = {
            (f"{note.tag}Reference", note.get("id")): note
            for note in self._children("footnotes", "endnotes")
        }
        self.asides: list[Element] = []  # notes and text boxes, which follow their paragraph
        self.extraction = Extraction()

    def read(self) -> Document:
        self._read_blocks(self.body)
        self.extraction.outline.close(0)
        margins = Element("margins")
        margins.extend(self._children("header", "footer"))
        for text in dict.fromkeys(self._text_of(paragraph) for paragraph in margins.iter("p")):
            if not _PAGE_NUMBER.fullmatch(text):
                self.extraction.add(text)
        for tag, what in (("altChunk", "embedded documents"), ("OLEObject", "embedded objects")):
            if count := sum(1 for _ in self.body.iter(tag)):
                self.extraction.warnings.append(f"{what} were not read ({count})")
        if not self.extraction.outline.blocks and "image" in self.related:
            raise UnreadableError(self.package.name, "scanned: it holds only pictures; run OCR")
        title = self.package.parse("docProps/core.xml").findtext("title")
        return self.extraction.finish(self.extraction.outline.title or title)

    def _children(self, *kinds: str) -> Iterator[Element]:
        for kind in kinds:
            for part in self.related.get(kind, []):
                yield from self.package.parse(part)

    def _read_blocks(self, parent: Element) -> None:
        carried = ""  # a paragraph whose mark was deleted runs on into the next
        for block in _find(parent, "p", "tbl"):
            if block.tag == "tbl":
                self.extraction.add(carried)
                carried = ""
                self._read_table(block)
            elif block.find("pPr/rPr/del") is not None:
                carried += self._text_of(block)
            elif not self._style_name(block).startswith("toc "):
                text, carried = carried + self._text_of(block), ""
                for paragraph in text.split("\n\n"):
                    self.extraction.add(paragraph, self._level(block, text.strip()))
            asides, self.asides = self.asides, []
            for aside in asides:
                self._read_blocks(aside)
        self.extraction.add(carried)

    def _read_table(self, table: Element) -> None:
        rows = [row for row in _find(table, "tr") if row.find("trPr/del") is None]
        cells = [cell for row in rows for cell in _find(row, "tc")]
        if len(cells) == len(rows) or any(map(_is_layout, cells)):
            for cell in cells:
                self._read_blocks(cell)
            return
        if len(list(_find(rows[0], "tc"))) == 1:  # a title across the top
            self._read_blocks(rows.pop(0))
        grid: list[list[str]] = []
        for row in rows:
            texts = [""] * _number(row, "trPr/gridBefore", 0)
            for cell in _find(row, "tc"):
                text = " ".join(map(self._text_of, _find(cell, "p")))
                merge = cell.find("tcPr/vMerge")
                if merge is not None and merge.get("val") != "restart" and grid:
                    text = "".join(grid[-1][len(texts) : len(texts) + 1])
                texts += [text] + [""] * (_number(cell, "tcPr/gridSpan", 1) - 1)
            grid.append(texts)
        marked = len(rows) > 1 and (
            _is_on(rows[0], "trPr/tblHeader") or (_is_bold(rows[0]) and not _is_bold(rows[1]))
        )
        self.extraction.add_table(grid, marked or None)

    def _text_of(self, element: Element) -> str:
        pieces = []
        for child in element:
            if child.tag == "t":
                pieces.append((child.text or "").replace("\n", " "))
            elif child.tag in _CHARACTERS:
                pieces.append(_CHARACTERS[child.tag])
            elif child.tag == "txbxContent":
                self.asides.append(child)
            elif (key := (child.tag, child.get("id"))) in self.notes:
                self.asides.append(self.notes.pop(key))
            elif not _is_unread(child):
                text = self._text_of(child)
                raised = _value(child, "rPr/vertAlign") == "superscript" or child.tag == "sup"
                pieces.append(raise_digits(text) if raised else text)
        return "".join(pieces)

    def _style_name(self, paragraph: Element) -> str:
        key = _value(paragraph, "pPr/pStyle") or ""
        return (_value(self.styles[key], "name") or key if key in self.styles else key).lower()

    def _level(self, paragraph: Element, text: str) -> int | None:
        name = self._style_name(paragraph)
        if name == "title":
            return 0
        if match := _HEADING_STYLE.fullmatch(name):
            return int(match[1])
        source, parent = paragraph, _value(paragraph, "pPr/pStyle")
        for _ in range(10):  # styles may be based on each other in a ring
            if source.find("pPr/outlineLvl") is not None or parent not in self.styles:
                break
            source, parent = self.styles[parent], _value(self.styles[parent], "basedOn")
        if not looks_like_heading(text):  # contracts give whole clauses an outline level
            return None
        level = _number(source, "pPr/outlineLvl", 9) + 1
        return level if level <= 9 else _BOLD_LEVEL if _is_bold(paragraph) else None


def _find(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, through content controls and other wrappers."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif not _is_unread(child):
            yield from _find(child, *tags)


def _is_unread(element: Element) -> bool:
    if element.tag == "sdt":
        return _is_on(element, "sdtPr/showingPlcHdr")  # "Click here to enter text"
    return element.tag in _UNREAD or (element.tag == "r" and _is_on(element, "rPr/vanish"))


def _is_layout(cell: Element) -> bool:
    length = sum(len(text.text or "") for text in cell.iter("t"))
    return length > _LONGEST_CELL or cell.find(".//tbl") is not None


def _is_bold(element: Element) -> bool:
    runs = [run for run in element.iter("r") if (run.findtext("t") or "").strip()]
    return bool(runs) and all(_is_on(run, "rPr/b") for run in runs)


def _is_on(element: Element, path: str) -> bool:
    return element.find(path) is not None and _value(element, path) not in ("0", "false", "off")


def _value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val")


def _number(element: Element, path: str, default: int) -> int:
    value = _value(element, path) or ""
    return min(int(value), _WIDEST_SPAN) if value.isdecimal() else default
