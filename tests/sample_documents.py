"""Make documents for tests, and see them as a model does."""

import io
import zipfile

from reportlab.pdfgen.canvas import Canvas

from slqa.documents.formats import read_bytes
from slqa.text.words import HIDDEN

WORD_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def read(content, name):
    return read_bytes(content.encode() if isinstance(content, str) else content, name)


def as_read(text):
    return " ".join(text.replace(HIDDEN, "").split())


def blocks(document):
    return [as_read(document.readable[block.start : block.end]) for block in document.blocks]


def headings_over(document, words):
    [block] = [
        b for b, text in zip(document.blocks, blocks(document), strict=True) if words in text
    ]
    return block.headings


def column(lines, x=72, top=740):
    """Things to draw for `make_pdf`: one line under another. An empty line leaves a gap."""
    return [(x, top - 13 * row, line) for row, line in enumerate(lines) if line]


def make_pdf(*pages, **options):
    """A page is a list of `(x, y, text[, size[, font]])` and of functions that take the canvas."""
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True, **options)
    for page in pages:
        for item in page:
            if callable(item):
                item(canvas)
            else:
                x, y, text, size, font = (*item, *(10, "Helvetica")[len(item) - 3 :])
                canvas.setFont(font, size)
                canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def make_zip(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def make_docx(body, **related):
    """A DOCX from the XML of its body, and of parts such as `footnotes`."""
    links = "".join(f'<Relationship Type="x/{kind}" Target="{kind}.xml"/>' for kind in related)
    parts = {
        f"word/{kind}.xml": f"<w:{kind} {WORD_NAMESPACES}>{xml}</w:{kind}>"
        for kind, xml in {"document": f"<w:body>{body}</w:body>", **related}.items()
    }
    return make_zip({**parts, "word/_rels/document.xml.rels": f"<Links>{links}</Links>"})
