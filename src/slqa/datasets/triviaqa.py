"""TriviaQA's files of questions, `qa/*.json` (Joshi et al., 2017). Their evidence lies apart."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from slqa.datasets.json_stream import JsonStream
from slqa.datasets.opening import open_text
from slqa.datasets.records import objects, text_of
from slqa.errors import InputError

_FOLDERS = {"EntityPages": "wikipedia", "SearchResults": "web"}


class Page(NamedTuple):
    folder: str  # within `evidence`
    name: str  # as the data gives it, so not to be trusted
    verified: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class TriviaQuestion:
    """What one prediction answers: a question with all its pages, or on the web with one."""

    id: str  # the key of that prediction
    question_id: str
    question: str
    answers: tuple[str, ...] | None  # the aliases; None in a test file
    pages: tuple[Page, ...]


def is_triviaqa(path: Path) -> bool:
    """Reads no further than the first question."""
    with open_text(path) as text:
        stream = JsonStream(text)
        for key in stream.keys() if stream.peek() == "{" else ():
            if key == "Data" and stream.peek() == "[":
                first = next(stream.items(), None)
                return isinstance(first, dict) and "QuestionId" in first and _has_pages(first)
            if stream.peek() in ("[", "{"):
                break
            stream.value()
    return False


def read_questions(path: Path) -> list[TriviaQuestion]:
    """The questions that the official script scores, under its keys."""
    header: dict[str, Any] = {}
    records: list[tuple[TriviaQuestion, bool]] = []
    with open_text(path) as text:
        stream = JsonStream(text)
        for key in stream.keys():  # noqa: SIM118 (not a dictionary)
            if key == "Data":
                records += (_read(record, n) for n, record in enumerate(stream.items(), 1))
            else:
                header[key] = stream.value()
        if stream.peek():
            raise InputError(
                "more follows its JSON object; keep each TriviaQA list in its own file"
            )
        if not isinstance(domain := header.get("Domain"), str):
            raise InputError('it has no "Domain"; set that to "Wikipedia" or "Web"')
        verified_only = header.get("VerifiedEval") is True
        questions = [question for question, verified in records if verified or not verified_only]
        if domain.casefold() != "wikipedia":
            questions = [one for question in questions for one in _by_page(question, verified_only)]
        if not questions:
            raise InputError("it lists no question with evidence; check that it is the right file")
    return list({question.id: question for question in questions}.values())


def _has_pages(record: dict[str, Any]) -> bool:
    return any(key in record for key in _FOLDERS)


def _read(record: object, number: int) -> tuple[TriviaQuestion, bool]:
    """A question with all its pages, and whether it is on the verified list."""
    try:
        if not isinstance(record, dict) or not record.get("QuestionId"):
            raise InputError('it has no "QuestionId"')
        question_id = text_of(record["QuestionId"], "QuestionId").strip()
        pages = (
            Page(folder, name, page.get("DocPartOfVerifiedEval") is True)
            for key, folder in _FOLDERS.items()
            for page in objects(record.get(key), key)
            if (name := text_of(page.get("Filename"), "Filename"))
        )
        question = TriviaQuestion(
            id=question_id,
            question_id=question_id,
            question=text_of(record.get("Question"), "Question"),
            answers=tuple(_aliases(record.get("Answer"))) or None,
            pages=tuple(dict.fromkeys(pages)),
        )
    except InputError as error:
        raise InputError(f"record {number}: {error}") from None
    return question, record.get("QuestionPartOfVerifiedEval") is True


def _aliases(answer: object) -> Iterator[str]:
    for labels in objects(answer, "Answer"):
        for key in ("NormalizedAliases", "HumanAnswers"):
            aliases = labels.get(key) or []
            if not isinstance(aliases, list):
                raise InputError(f'"{key}" should be a list of texts')
            yield from (text_of(alias, "alias") for alias in aliases)


def _by_page(question: TriviaQuestion, verified_only: bool) -> Iterator[TriviaQuestion]:
    for page in question.pages:
        if page.verified or not verified_only:
            yield replace(question, id=f"{question.id}--{page.name}", pages=(page,))
