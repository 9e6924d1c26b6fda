"""Take the text of each page from PDFium, in runs that know their place and their type size."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from slqa.documents.errors import UnreadableError
from slqa.documents.extraction import raise_digits, tidy

_LOCK = threading.Lock()  # PDFium is not thread-safe, even across documents

_SCANNED = "scanned: a picture with no text in it; run OCR first"
_GARBLED = "damaged: its fonts do not say which letters they draw; run OCR first"
_FEW_CHARACTERS = 100  # a scanner's stamp or a page number, on a page that is otherwise a picture
_GAP = 0.9  # ems of space that end a run: the gutter between two columns may be only one

# PDFium puts U+0002 or U+FFFE in place of a hyphen at a line end, and no line end after it.
_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?|[\x02\ufffe]")
_UNMAPPED = re.compile("[\0\x01\x03-\x08\x0e-\x1b\ue000-\uefff\ufffd]")
_SPELLING = str.maketrans(
    {"\x02": "-", "\ufffe": "-", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi\b|-mediital|cmbx|sfbx", re.IGNORECASE)


@dataclass(slots=True)
class Run:
    """Words that follow each other on one baseline. Lengths are in points, and `y` grows upward."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool = False
    turn: int = 0  # degrees from upright; the other fields are measured as the run is read
    order: int = 0  # later for what is drawn later


@dataclass(slots=True)
class Page:
    number: int
    runs: list[Run] = field(default_factory=list)
    problem: str | None = None  # why its text could not be read


def read_pages(data: bytes, name: str) -> tuple[list[Page], str]:
    """The pages, and the title among the file's properties."""
    with _LOCK:
        try:
            document = pdfium.PdfDocument(data)
        except pdfium.PdfiumError:
            if raw.FPDF_GetLastError() in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UnreadableError(name, "encrypted: save a copy without the password") from None
            raise UnreadableError(name, "damaged: not a whole PDF file") from None
        with closing(document):
            if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
                raise UnreadableError(name, "unsupported type (an XFA form); print it to a PDF")
            document.init_forms()
            pages = [_read_page(document, index) for index in range(len(document))]
            return pages, _get_text(raw.FPDF_GetMetaText, document, b"Title")


def _read_page(document: Any, index: int) -> Page:
    try:
        with closing(document[index]) as page, closing(page.get_textpage()) as text:
            count = text.count_chars()
            codes = (raw.FPDFText_GetUnicode(text.raw, place) for place in range(count))
            characters = "".join(chr(code) if code <= 0x10FFFF else "\0" for code in codes)
            if len(_UNMAPPED.findall(characters)) > 0.4 * count:
                return Page(index + 1, problem=_GARBLED)
            runs = _join_words(_find_words(text.raw, characters))
            runs += [_label(entry, label, runs) for entry, label in _find_entries(document, page)]
            scanned = count < _FEW_CHARACTERS and _is_picture(page, has_text=bool(runs))
            return Page(index + 1, runs, _SCANNED if scanned else None)
    except pdfium.PdfiumError:
        return Page(index + 1, problem="damaged: the page cannot be opened")


def _find_words(text: Any, characters: str) -> Iterator[Run]:
    matrix, box, font = raw.FS_MATRIX(), raw.FS_RECTF(), ctypes.create_string_buffer(128)
    x, y = ctypes.c_double(), ctypes.c_double()

    def origin(place: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(text, place, x, y)
        return x.value * cos + y.value * sin, y.value * cos - x.value * sin

    for match in _WORD.finditer(characters):
        first, after = match.span()
        raw.FPDFText_GetMatrix(text, first, matrix)
        angle = math.atan2(matrix.b, matrix.a)
        cos, sin = math.cos(angle), math.sin(angle)
        size = abs(raw.FPDFText_GetFontSize(text, first)) * math.hypot(matrix.c, matrix.d) or 10
        left, baseline = origin(first)
        raw.FPDFText_GetLooseCharBox(text, after - 1, box)
        right = max(box.left * cos, box.right * cos) + max(box.top * sin, box.bottom * sin)
        level = after
        while characters[level - 1].isdigit() and origin(level - 1)[1] > baseline + 0.2 * size:
            level -= 1
        word = characters[first:level] + raise_digits(characters[level:after])
        # A character beyond U+FFFF comes in two halves.
        word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if spelled := tidy(word.translate(_SPELLING)):
            raw.FPDFText_GetFontInfo(text, first, font, len(font), None)
            turn = round(math.degrees(angle) / 15) * 15 % 360
            spelled += "\xad" * word.endswith("\xad")
            bold = _BOLD.search(font.value) is not None
            yield Run(spelled, left, right, baseline, size, bold, turn, order=first)


def _join_words(words: Iterator[Run]) -> list[Run]:
    runs: list[Run] = []
    for word in words:
        run = runs[-1] if runs else word
        size = max(run.size, word.size)
        gap = (word.left - run.right) / size
        if not (
            runs and word.turn == run.turn and abs(word.y - run.y) < 0.5 * size and -1 < gap < _GAP
        ):
            runs.append(word)
            continue
        raised = word.size < 0.9 * run.size and word.y > run.y + 0.2 * size
        # A run may begin with a large initial, a bullet, a word of code or the mark of a note.
        if len(run.text) < 3 or run.size < word.size < 1.3 * run.size:
            run.y, run.size = word.y, word.size
        run.text += " " + (raise_digits(word.text) if raised else word.text)
        run.right = word.right
        run.bold &= word.bold
    return runs


def _find_entries(document: Any, page: Any) -> Iterator[tuple[Run, str]]:
    """What was filled into a form or typed onto the page, with the name of its field."""
    box = raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        kind, value, label = raw.FPDFAnnot_GetSubtype(note), "", ""
        if kind == raw.FPDF_ANNOT_FREETEXT:
            value = _get_text(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET and (form := document.formenv):
            value = _get_text(raw.FPDFAnnot_GetFormFieldValue, form, note)
            label = _get_text(raw.FPDFAnnot_GetFormFieldAlternateName, form, note)
            label = label or _get_text(raw.FPDFAnnot_GetFormFieldName, form, note)
            choices = raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON
            is_choice = raw.FPDFAnnot_GetFormFieldType(form, note) in choices
            if is_choice and not raw.FPDFAnnot_IsChecked(form, note):
                value = ""
        raw.FPDFAnnot_GetRect(note, box)
        raw.FPDFPage_CloseAnnot(note)
        if value:
            baseline = max(box.top - 15, (box.top + box.bottom) / 2 - 3)
            yield Run(value, box.left, box.right, baseline, 10), label


def _label(entry: Run, label: str, runs: list[Run]) -> Run:
    """Move an entry up beside the words printed before it, or else begin it with `label`."""
    beside = [run for run in runs if abs(run.y - entry.y) < run.size and run.left < entry.left]
    if beside:
        nearest = max(beside, key=lambda run: run.left)
        nearest.text = nearest.text.rstrip("_.: ") + ":"
        entry.left, entry.y, entry.size = nearest.right, nearest.y, nearest.size
    elif label:
        entry.text = f"{label.replace('_', ' ').rstrip(':')}: {entry.text}"
    return entry


def _is_picture(page: Any, *, has_text: bool) -> bool:
    width, height = page.get_size()
    corners = [ctypes.c_float() for _ in range(4)]
    covered = 0.0
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        raw.FPDFPageObj_GetBounds(image.raw, *corners)
        left, bottom, right, top = (corner.value for corner in corners)
        covered += (right - left) * (top - bottom)
    if has_text:
        return bool(covered > 0.6 * width * height)
    return covered > 0 or bool(raw.FPDFPage_CountObjects(page) > 50)  # letters drawn as outlines


def _get_text(getter: Any, *arguments: Any) -> str:
    """Call a function that fills a buffer with UTF-16, and first tells how long it must be."""
    length = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (length // 2 + 1))()
    getter(*arguments, buffer, length)
    return tidy(bytes(buffer).decode("utf-16-le", "replace"))
