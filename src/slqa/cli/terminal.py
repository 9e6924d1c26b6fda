"""Show answers to a person. A document's text is never taken for markup or terminal codes."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.text import Text

    from slqa.index.answering import Nearby
    from slqa.reading.answer import Answer, Mention

_INVISIBLE = re.compile("[\u00ad\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\ufffe]")
_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+")
_OTHER_PLACES = 3
_PASSAGE_CHARACTERS = 700


def one_line(text: str) -> str:
    return _SPACE_OR_CONTROL.sub(" ", _INVISIBLE.sub("", text))


def show_answers(answers: Sequence["Answer"], nearest: Sequence["Nearby"]) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(highlight=False)

    def indented(text: Text) -> None:
        for line in text.wrap(console, console.width - 2) if console.is_terminal else [text]:
            line.rstrip()
            console.print(Text("  ") + line, soft_wrap=True)

    for number, answer in enumerate(answers):
        heading = Text.assemble(
            (one_line(answer.answer), "bold"), (f"  ({answer.score:.2f})", "dim")
        )
        console.print(Text("\n" if number else "") + heading, soft_wrap=True)
        indented(_in_sentence(answer, coloured=bool(console.color_system)))
        if answer.source is not None:
            indented(Text(_places(answer), "cyan"))
    if not answers:
        console.print("No answer found." + (" The nearest passages are:" if nearest else ""))
    for passage in nearest:
        text = one_line(passage.text).strip()
        if len(text) > _PASSAGE_CHARACTERS:
            text = text[:_PASSAGE_CHARACTERS].rsplit(" ", 1)[0] + " ..."
        console.print(Text(f"\n{_place(passage)}", "cyan"), soft_wrap=True)
        indented(Text(text))


def _in_sentence(answer: "Answer", coloured: bool) -> "Text":
    from rich.text import Text

    before = answer.sentence[: answer.start - answer.sentence_start]
    after = answer.sentence[answer.end - answer.sentence_start :]
    quote = one_line(answer.answer) if coloured else f"[{one_line(answer.answer)}]"
    return Text.assemble(one_line(before), (quote, "bold reverse"), one_line(after))


def _places(answer: "Answer") -> str:
    first, *others = dict.fromkeys(map(_place, (answer, *answer.other_mentions)))
    if len(others) > _OTHER_PLACES:
        others[_OTHER_PLACES:] = [f"{len(others) - _OTHER_PLACES} more"]
    return f"{first} (also {'; '.join(others)})" if others else first


def _place(found: "Mention | Nearby") -> str:
    numbers = (("page", found.page), ("line", found.line))
    return one_line(", ".join([str(found.source), *(f"{k} {n}" for k, n in numbers if n)]))
