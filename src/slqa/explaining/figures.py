"""Figures with one number a word: shaded text, and bars."""

from collections.abc import Iterable, Sequence

import numpy as np

from slqa.arrays import Floats
from slqa.explaining.excerpt import Excerpt, escape
from slqa.explaining.page import SHADES

_LEADERS = 3


def number(value: float) -> str:
    """Two decimals, or three where two would say little. page.js does the same."""
    return f"{value:.3f}" if abs(value) < 0.095 else f"{value:.2f}"


def running_text(text: Excerpt, values: Floats | None = None, low: float = 0.0) -> str:
    """The words with the answer marked, and shaded from `low` to the greatest of `values`."""
    words = list(map(escape, text.words))
    if values is not None:
        shades = np.rint((values - low) / max(float(values.max()) - low, 1e-30) * SHADES)
        words = [
            f'<span class="s{shade:.0f}" title="{number(value)}">{word}</span>'
            for word, shade, value in zip(words, shades, values.tolist(), strict=True)
        ]
    if text.marked:
        words[text.marked[0]] = f"<mark>{words[text.marked[0]]}"
        words[text.marked[-1]] += "</mark>"
    joined = "".join(" " * gap + word for gap, word in zip(text.spaced, words, strict=True))
    return f'<p class="{"text" if values is None else "text shaded"}">{joined}</p>'


def shaded(title: str, text: Excerpt, values: Floats, low: float = 0.0, above: str = "") -> str:
    key = legend(low, float(values.max()))
    return figure(title, above + running_text(text, values, low), key)


def leaders(text: Excerpt, values: Floats) -> list[tuple[str, float]]:
    order = np.argsort(-values, kind="stable")[:_LEADERS]
    return [(text.words[word], float(values[word])) for word in order]


def bars(rows: Iterable[tuple[str, float]], rest: Sequence[tuple[str, float]] = ()) -> str:
    """Values from 0 to 1. The names in `rest` are the page's own, and are set apart as such."""
    named = [(escape(name), value) for name, value in rows]
    named += [(f"<i>{name}</i>", value) for name, value in rest]
    cells = "".join(
        f'<tr><th scope="row">{name}</th><td><svg aria-hidden="true">'
        f'<rect width="{value:.1%}" height="100%"/></svg></td><td>{number(value)}</td></tr>'
        for name, value in named
    )
    return f'<table class="bars">{cells}</table>'


def columns(text: Excerpt, values: Floats) -> str:
    """An upright bar over each word, at full height for the greatest value."""
    heights = values / max(float(values.max()), 1e-30)
    items = "".join(
        f'<li><span>{escape(word)}</span><svg aria-hidden="true">'
        f'<rect width="100%" height="{height:.1%}"/></svg><small>{number(value)}</small></li>'
        for word, height, value in zip(text.words, heights, values.tolist(), strict=True)
    )
    return f'<ul class="upright">{items}</ul>'


def legend(low: float, top: float, beyond: bool = False) -> str:
    """With `beyond`, some values pass `top`, and have its colour."""
    ramp = "ramp signed" if low < 0 else "ramp"
    least, most = number(low) if low else "0", "≥ " * beyond + number(top)
    return f'<span class="legend">{least}<span class="{ramp}"></span>{most}</span>'


def figure(title: str, content: str, key: str = "") -> str:
    return f"<figure><figcaption><span>{title}</span>{key}</figcaption>{content}</figure>"
