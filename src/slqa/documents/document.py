"""What every file reader returns."""

from dataclasses import dataclass

#: Every passage carries the headings above it, so each is cut to this many characters.
LONGEST_HEADING = 300

#: The level at which a table's header row stands over its other rows, below every real heading.
COLUMNS = 100


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, list item, table row or heading: `text[start:end]`."""

    start: int
    end: int
    headings: tuple[str, ...] = ()  # those above it, outermost first
    is_heading: bool = False
    opens_record: bool = False  # it has nothing to do with the block before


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


class Outline:
    """Collects the blocks of a document in order, and tells each the headings above it."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.title: str | None = None  # the heading that the document begins with, if it does
        self._levels: tuple[int, ...] = ()
        self._headings: tuple[str, ...] = ()

    def add(self, start: int, end: int, *, opens_record: bool = False) -> None:
        self.blocks.append(Block(start, end, self._headings, False, opens_record))

    def add_heading(self, start: int, end: int, words: str, level: int) -> None:
        """Add a heading, which ends those of its own level or a higher number."""
        words = " ".join(words[:LONGEST_HEADING].split())
        if not self.blocks and level != COLUMNS:
            self.title = words
        self.close(level)
        self.blocks.append(Block(start, end, self._headings, True))
        self._levels += (level,)
        self._headings += (words,)

    def close(self, level: int) -> None:
        """End the headings of `level` and those under them."""
        kept = sum(above < level for above in self._levels)
        self._levels, self._headings = self._levels[:kept], self._headings[:kept]
