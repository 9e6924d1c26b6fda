"""Take running headers, footers and page numbers out of a PDF's pages."""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median

from slqa.documents.pdf_layout import group_rows
from slqa.documents.pdf_pages import Page, Run

_DEEPEST = 3  # rows that a header or a footer may have
# Where a page's number stands in a line: at either end, after "page", or set off by a mark.
_NUMBER = re.compile(r"\b\d{1,5}$|(?:^|(?<=(?i:page) )|(?<=\W )|(?<=[(\[-]))\d{1,5}\b")
_PAGE_NUMBER = re.compile(
    r"\W*(?:page |p\. ?)?(\d{1,5}|[ivx]{1,6})(?: ?(?:of|/) ?\d{1,5})?\W*", re.IGNORECASE
)
_FRONT_PAGES = 50  # how far the printed number in a line of text may be from the page's own

Key = tuple[int, str]


def remove_running_text(pages: list[Page]) -> list[tuple[int, str]]:
    """Remove what repeats at the top or bottom of pages, where it would interrupt paragraphs.

    It may hold a fact, such as an invoice's number, so each text is returned once, with the number
    of the first page that has it. Watermarks and stamps at an angle are treated alike.
    """
    sizes = [run.size for page in pages for run in page.runs]
    body_size = median(sizes) if sizes else 0
    margins = {page.number: list(_find_margins(page, body_size)) for page in pages}
    counts: Counter[Key] = Counter()
    for number, sides in margins.items():
        runs = (run for rows in sides for row in rows for run in row)
        counts.update({key for run in runs for key in _keys(run, number)})
    enough = 2 if len(pages) <= 5 else 3

    kept: list[tuple[int, str]] = []
    seen: set[Key] = set()
    for page in pages:
        removed: set[int] = set()
        for rows in margins[page.number]:
            for row in rows:  # from the edge inward
                keys = [max(_keys(run, page.number), key=counts.__getitem__) for run in row]
                numbered = [_is_page_number(run, page.number) for run in row]
                if not any(numbered) and all(counts[key] < enough for key in keys):
                    break
                for run, key in zip(row, keys, strict=True):
                    if key not in seen and not _PAGE_NUMBER.fullmatch(run.text):
                        kept.append((page.number, run.text))
                    seen.add(key)
                    removed.add(id(run))
        for run in _find_stamps(page):
            if (0, run.text) not in seen:
                kept.append((page.number, run.text))
            seen.add((0, run.text))
            removed.add(id(run))
        page.runs = [run for run in page.runs if id(run) not in removed]
    return kept


def _find_stamps(page: Page) -> list[Run]:
    """A line or two at another angle than the rest. More are a table or a page on its side."""
    turns = Counter(run.turn for run in page.runs)
    upright = _find_upright(page)
    return [run for run in page.runs if run.turn != upright and turns[run.turn] <= 2]


def _find_upright(page: Page) -> int:
    lengths: Counter[int] = Counter()
    for run in page.runs:
        lengths[run.turn] += len(run.text)
    return max(lengths, key=lengths.__getitem__, default=0)


def _find_margins(page: Page, body_size: float) -> Iterator[list[list[Run]]]:
    """At the top and at the bottom, the outer rows that a wide space parts from the rest."""
    upright = _find_upright(page)
    rows = group_rows([run for run in page.runs if run.turn == upright])
    for side in (rows, rows[::-1]):
        depth = 0
        for place, row in enumerate(side[:_DEEPEST]):
            if max(run.size for run in row) > 1.25 * body_size:  # a heading
                break
            inner = side[place + 1] if place + 1 < len(side) else None
            wide = 2.5 if inner and min(len(row), len(inner)) > 1 else 1.6  # tables are airy
            if inner is None or abs(row[0].y - inner[0].y) > wide * row[0].size:
                depth = place + 1
        yield side[:depth]


def _keys(run: Run, page: int) -> list[Key]:
    """What a run has in common with its repeats: its height and text, less the page's number."""
    height = round(run.y / 4)
    keys = [(height, run.text)]
    alone = _PAGE_NUMBER.fullmatch(run.text)
    for match in _NUMBER.finditer(run.text):
        lead = int(match[0]) - page
        if alone or abs(lead) <= _FRONT_PAGES:
            keys.append((height, f"{run.text[: match.start()]}\0{lead}\0{run.text[match.end() :]}"))
    return keys


def _is_page_number(run: Run, page: int) -> bool:
    match = _PAGE_NUMBER.fullmatch(run.text)
    return match is not None and (match[1] == str(page) or match[1].islower())
