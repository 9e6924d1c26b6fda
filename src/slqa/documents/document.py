"""What every file reader returns."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, list item, table row or heading: `text[start:end]`."""

    start: int
    end: int
    headings: tuple[str, ...] = ()  # those above it, outermost first
    is_heading: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    #: What offsets index: the decoded file for text formats, the extracted text for the rest.
    text: str
    #: `text` as a model should read it, character for character. Markup and hyphens at line ends
    #: are `HIDDEN` or spaces, and blocks are parted by a blank line or by U+2029.
    readable: str
    blocks: tuple[Block, ...]
    title: str | None = None
    page_starts: tuple[int, ...] = ()  # the offset of each page, where the format has pages
    has_lines: bool = False  # whether lines of `text` are lines of the file
    warnings: tuple[str, ...] = ()  # what could not be read, such as a scanned page
