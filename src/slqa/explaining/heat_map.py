"""A matrix of words by words, as a picture with a pixel a cell.

An element a cell would be 150,000 of them for one window's self-attention. The picture shows with
scripts off, and page.js reads the values back out of it.
"""

import base64
import struct
import zlib

import numpy as np
from numpy.typing import NDArray

from slqa.arrays import Floats
from slqa.explaining.excerpt import Excerpt, escape
from slqa.explaining.figures import figure, legend, running_text

_POSITIVE, _NEGATIVE = (59, 110, 246), (234, 110, 20)  # `--heat` and `--cold` of page.css
_ZERO = 128  # the level of the value 0. Levels go as its square root, which keeps small weights
_MOST_LABELLED_ROWS = _MOST_UNSCROLLED_COLUMNS = 48
_MOST_ROOMY_WORDS = 32
_ROOMY, _TIGHT = 28, 19  # pixels a cell, as in page.css


def heat_map(
    title: str, rows: Excerpt, columns: Excerpt, values: Floats, arrow: str, row: int | None = None
) -> str:
    """`arrow` says who attends to whom, between a row's word and a column's.

    With `row`, the columns' text is shown too, shaded by that row until another is chosen.
    """
    top = max(float(np.abs(values).max()), 1e-30)
    levels = _ZERO + np.rint(np.sign(values) * np.sqrt(np.abs(values) / top) * (_ZERO - 1))
    height, width = values.shape
    size, cell = ("roomy", _ROOMY) if max(height, width) <= _MOST_ROOMY_WORDS else ("tight", _TIGHT)
    full = top
    if height > _MOST_LABELLED_ROWS:
        # At a pixel a cell, a map that is scaled to its one strongest cell looks blank.
        size, cell, full = "overview", 1, float(np.quantile(np.abs(values), 0.99)) or top
    elif width > _MOST_UNSCROLLED_COLUMNS:
        title += f", over {width:,} words: scroll sideways"
    picture = base64.b64encode(_png(levels.astype(np.uint8), top / full)).decode()
    first = row if row is not None else int(values.argmax()) // width
    grid = (
        f'<div class="grid" tabindex="0" role="group" aria-label="{title}">'
        f'<div class="columns">{_labels(columns)}</div><div class="rows">{_labels(rows)}</div>'
        f'<div class="cells"><img width="{width * cell}" height="{height * cell}" '
        f'alt="A heat map of {height} by {width} words" src="data:image/png;base64,{picture}">'
        "</div></div><output></output>"
    )
    parts = figure(title, grid, legend(-full if values.min() < 0 else 0, full, beyond=full < top))
    if row is not None:
        chosen = f'Where “<b class="chosen">{escape(rows.words[row])}</b>” looks'
        parts += figure(chosen, running_text(columns, values[row]))
    kind = f"map {size} square" if rows is columns else f"map {size}"
    data = f'data-top="{top:.6g}" data-arrow="{arrow}" data-row="{first}"'
    return f'<div class="{kind}" {data}>{parts}</div>'


def _labels(text: Excerpt) -> str:
    return "".join(
        f'<span class="marked">{word}</span>' if place in text.marked else f"<span>{word}</span>"
        for place, word in enumerate(map(escape, text.words))
    )


def _png(levels: NDArray[np.uint8], gain: float) -> bytes:
    """One colour at a level's opacity, so that it suits a light page and a dark one."""
    height, width = levels.shape
    roots = (np.arange(256) - _ZERO) / (_ZERO - 1)
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0),  # 8 bits into a palette
        b"PLTE": bytes(_NEGATIVE * _ZERO + _POSITIVE * _ZERO),
        b"tRNS": np.rint(np.minimum(roots**2 * gain, 1) * 255).astype(np.uint8).tobytes(),
        b"IDAT": zlib.compress(np.pad(levels, ((0, 0), (1, 0))).tobytes()),  # a row's filter: none
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )
