"""The frame of every page: one fixed style, one fixed script, and a policy that allows no other."""

import base64
import hashlib
from collections.abc import Iterable
from importlib.resources import files
from typing import NamedTuple

from slqa.explaining.excerpt import Excerpt, escape

#: A word's shade is a class from `s0` to this, since the policy allows no `style` attribute.
#: page.js has the same number.
SHADES = 20

_LONGEST_HEADING = 2000

_STYLE = files(__package__).joinpath("page.css").read_text("utf-8") + "".join(
    f".s{shade}{{--shade:{shade / SHADES}}}" for shade in range(1, SHADES + 1)
)
_SCRIPT = files(__package__).joinpath("page.js").read_text("utf-8")


def _source(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"


#: `data:` is for the heat maps, which are pictures within the page.
CONTENT_SECURITY_POLICY = (
    f"default-src 'none'; style-src {_source(_STYLE)}; script-src {_source(_SCRIPT)}; "
    "img-src data:; base-uri 'none'; form-action 'none'"
)


class Section(NamedTuple):
    """Each part is HTML."""

    title: str
    source: str  # where its paper defines it
    guide: str  # how to read it
    figures: str


def page(model: str, question: Excerpt, summary: str, sections: Iterable[Section]) -> str:
    body = "\n".join(
        f'<section>\n<div class="title"><h2>{title}</h2><span>{source}</span></div>\n'
        f'<p class="guide">{guide}</p>\n{figures}\n</section>'
        for title, source, guide, figures in sections
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{CONTENT_SECURITY_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Attention: {escape(question.text.strip())}</title>
<style>{_STYLE}</style>
</head>
<body>
<main>
<header>
<p class="model">Inside {model}</p>
<h1>{escape(question.text.strip(), _LONGEST_HEADING)}</h1>
{summary}
</header>
{body}
</main>
<script>{_SCRIPT}</script>
</body>
</html>
"""


def note(sentence: str) -> str:
    return f'<p class="note">{sentence}</p>'


def side_by_side(*figures: str) -> str:
    return f'<div class="beside">{"".join(figures)}</div>'
