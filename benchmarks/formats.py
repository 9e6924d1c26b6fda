"""Save one SQuAD article in each format, and ask its questions of each file.

    python benchmarks/formats.py --data dev-v1.1.json.gz --article Super_Bowl_50

Each writer records where it put every line of the article. An answer whose text occurs just once
in the article therefore has one right page or line, known without any of slqa's readers.
"""

import argparse
import html
import re
import tempfile
import textwrap
from bisect import bisect_right
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path

import docx
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from slqa import Index, Reader
from slqa.datasets.example import Example
from slqa.datasets.files import read_examples
from slqa.metrics.squad import squad_scores

Place = tuple[int | None, int | None]  # page, line
Placed = list[tuple[str, Place]]  # the article's text in order, without what the format added
Writer = Callable[[Path, str, list[str]], Placed]

NAME = re.compile(r"(?<= )[A-Z][a-z]+(?: [A-Z][a-z]+)+(?=[ ,.])")
YEAR = re.compile(r"(?<= )(?:1\d|20)\d\d(?=[ ,])")


def write_lines(
    path: Path, blocks: list[list[str]], mark_up: Callable[[str], str], end: str
) -> Placed:
    lines: list[str] = []
    placed: Placed = []
    for block in blocks:
        for line in block:
            lines.append(mark_up(line))
            placed.append((line, (None, len(lines))))
        lines.append("")
    path.write_bytes(end.join(lines).encode())
    return placed


def write_clean(path: Path, title: str, paragraphs: list[str]) -> Placed:
    return write_lines(path, [[text] for text in (title, *paragraphs)], str, "\n")


def write_wrapped(path: Path, title: str, paragraphs: list[str]) -> Placed:
    blocks = [textwrap.wrap(text, 72, break_long_words=False) for text in (title, *paragraphs)]
    return write_lines(path, blocks, str, "\r\n")


def decorate(text: str, link: str, bold: str, italic: str) -> str:
    """Link the first name of several words, set the next in bold, and years in italics."""
    styles = iter((link, bold))
    text = NAME.sub(
        lambda name: next(styles, "{0}").format(name[0], name[0].replace(" ", "_")), text
    )
    return YEAR.sub(lambda year: italic.format(year[0]), text)


def write_markdown(path: Path, title: str, paragraphs: list[str]) -> Placed:
    def mark_up(line: str) -> str:
        if line is title:
            return f"# {title}"
        escaped = re.sub(r"[\\*_`\[\]<]", r"\\\g<0>", line)
        return decorate(escaped, "[{0}](https://en.wikipedia.org/wiki/{1})", "**{0}**", "*{0}*")

    return write_lines(path, [[text] for text in (title, *paragraphs)], mark_up, "\n")


def write_html(path: Path, title: str, paragraphs: list[str]) -> Placed:
    styles = '<a href="/wiki/{1}">{0}</a>', "<b>{0}</b>", "<i>{0}</i>"
    body = "\n".join(f"<p>{decorate(html.escape(text), *styles)}</p>" for text in paragraphs)
    page = f"""<!doctype html><meta charset="utf-8"><title>{html.escape(title)}</title>
<style>p {{ margin: 1em }}</style><script>var founded = 2001;</script>
<nav><a href="/">Main page</a> <a href="/random">Random article</a></nav>
<h1>{html.escape(title)}</h1>\n{body}"""
    path.write_text(page, encoding="utf-8")
    return [(text, (None, None)) for text in (title, *paragraphs)]


def write_docx(path: Path, title: str, paragraphs: list[str]) -> Placed:
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "From the free encyclopedia"
    document.add_heading(title, 1)
    for text in paragraphs:
        paragraph = document.add_paragraph()
        for place, part in enumerate(re.split(f"({NAME.pattern})", text)):
            paragraph.add_run(part).bold = place % 2 == 1
    document.save(str(path))
    return [(text, (None, None)) for text in (title, *paragraphs)]


def set_lines(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    """Fill each line, breaking a word at its own hyphen or between any two small letters."""
    line = ""
    for word in text.split():
        before = f"{line} " if line else ""
        if not line or fits(before + word):
            line = before + word
            continue
        line_end, rest = line, word
        for cut in re.finditer(r"(?<=\w-)(?=\w)|(?<=[A-Za-z][a-z]{2})(?=[a-z]{3})", word):
            broken = before + word[: cut.start()].removesuffix("-") + "-"
            if fits(broken):
                line_end, rest = broken, word[cut.start() :]
        yield line_end
        line = rest
    yield line


def write_pdf(path: Path, title: str, paragraphs: list[str]) -> Placed:
    # ReportLab's own font lacks most accented and Greek letters, so matplotlib's is preferred.
    spec = find_spec("matplotlib")
    folder = spec and spec.origin and Path(spec.origin).with_name("mpl-data")
    registerFont(TTFont("Text", f"{folder}/fonts/ttf/DejaVuSans.ttf" if folder else "Vera.ttf"))
    canvas = Canvas(str(path))
    placed: Placed = [(title, (1, None))]

    def draw(text: str, x: float, y: float, size: float) -> None:
        canvas.setFont("Text", size)
        canvas.drawString(x, y, text)

    def draw_margins() -> None:
        draw(f"{title} — from the free encyclopedia", 72, 800, 9)
        draw(f"Page {canvas.getPageNumber()}", 280, 40, 9)

    draw_margins()
    draw(title, 72, 750, 18)
    y = 720.0
    for text in paragraphs:
        for line in set_lines(text, lambda line: stringWidth(line, "Text", 10) <= 450):
            if y < 72:
                canvas.showPage()
                draw_margins()
                y = 760
            draw(line, 72, y, 10)
            placed.append((line, (canvas.getPageNumber(), None)))
            y -= 13
        y -= 8
    canvas.save()
    return placed


FORMATS: dict[str, tuple[str, Writer]] = {
    "clean text": (".txt", write_clean),
    "PDF": (".pdf", write_pdf),
    "DOCX": (".docx", write_docx),
    "HTML": (".html", write_html),
    "Markdown": (".md", write_markdown),
    "wrapped CRLF text": (".txt", write_wrapped),
}


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def measure(
    reader: Reader, path: Path, placed: Placed, questions: list[Example]
) -> tuple[float, int, int]:
    """F1, the number of answers whose place can be checked, and how many of those are right."""
    pieces = [letters(text) for text, _ in placed]
    article, ends = "".join(pieces), list(accumulate(map(len, pieces)))
    results, checked, right = [], 0, 0
    with Index.open(None, reader) as index:
        index.add([path])
        for question in questions:
            answers = index.ask(question.question, min_score=0)
            quoted = answers[0].answer if answers else ""
            results.append((quoted, question.answers))
            if (key := letters(quoted)) and article.count(key) == 1:
                _, place = placed[bisect_right(ends, article.index(key))]
                checked += 1
                right += place == (answers[0].page, answers[0].line)
    return squad_scores(results)["f1"], checked, right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="SQuAD 1.1 JSON, gzipped or not")
    parser.add_argument("--article", help="its title (default: the first)")
    parser.add_argument("--questions", type=int, help="ask about this many, evenly spread")
    parser.add_argument("--model", help="a model folder (default: the shipped reader)")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()

    examples = read_examples(options.data)
    name = options.article or examples[0].document
    questions = [example for example in examples if example.document == name]
    if not questions:
        parser.error(f"no article is called {name}; the first is {examples[0].document}")
    title = name.replace("_", " ")
    contexts = dict.fromkeys(question.context for question in questions)
    paragraphs = [" ".join(context.split()) for context in contexts]
    questions = questions[:: max(len(questions) // (options.questions or len(questions)), 1)]
    reader = Reader.load(options.model, threads=options.threads)

    print(f"{title}: {len(paragraphs)} paragraphs, {len(questions)} questions\n")
    print("| Format | F1 | Against clean text | Right page or line |\n|---|--:|--:|--:|")
    clean = None
    for label, (suffix, write) in FORMATS.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"article{suffix}")
            placed = write(path, title, paragraphs)
            f1, checked, right = measure(reader, path, placed, questions)
        clean = f1 if clean is None else clean
        share = f"{right / max(checked, 1):.1%} ({right} of {checked})"
        if right == checked and placed[0][1] == (None, None):
            share = "has neither"
        print(f"| {label} | {f1:.1f} | {f1 - clean:+.1f} | {share} |", flush=True)


if __name__ == "__main__":
    main()
