"""TriviaQA's evidence folder, read a question at a time and never held."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path

from slqa.datasets.example import Example
from slqa.datasets.mentions import find_mentions
from slqa.datasets.paragraphs import select_paragraphs
from slqa.datasets.triviaqa import Page, TriviaQuestion
from slqa.errors import InputError
from slqa.text.encodings import decode

logger = logging.getLogger(__name__)


class Evidence:
    """The folder `evidence`, beside a file of questions or beside the folder that holds it."""

    def __init__(self, questions_file: Path) -> None:
        self._source = questions_file
        as_named = Path(os.path.abspath(questions_file))  # noqa: PTH100 (`qa` may be a link)
        paths = as_named, questions_file.resolve()
        places = [home / "evidence" for path in paths for home in (path.parent.parent, path.parent)]
        self._folder = next((place for place in places if place.is_dir()), places[0])

    def check(self, questions: Iterable[TriviaQuestion]) -> None:
        """Refuse a name that leads outside, and count missing files, before any long work."""
        pages = dict.fromkeys(page for question in questions for page in question.pages)
        missing = [page for page in pages if not self._find(page)]
        if len(missing) == len(pages):
            raise InputError(
                f"{self._source}: none of its evidence files is in {self._folder}; "
                "keep TriviaQA's qa and evidence folders side by side"
            )
        if missing:
            logger.warning(
                "%s: evidence files missing from %s: %d of %d (such as %r)",
                *(self._source, self._folder, len(missing), len(pages), missing[0].name),
            )

    def example(self, question: TriviaQuestion) -> Example:
        """The question with its best paragraphs, which are chosen without its answers."""
        documents = (_read(path) for page in question.pages if (path := self._find(page)))
        context = "\n\n".join(select_paragraphs(question.question, documents))
        return Example(
            id=question.id,
            question=question.question,
            context=context,
            answers=question.answers,
            spans=tuple(find_mentions(context, question.answers or ())),
            document=question.question_id,
            distant=True,
        )

    def _find(self, page: Page) -> Path | None:
        folder, name = (self._folder / page.folder).resolve(), Path(page.name)
        if not name.anchor and ".." not in name.parts:
            try:
                path = (folder / name).resolve()  # a link may lead outside too
                if path.is_relative_to(folder):
                    return path if path.is_file() else None
            except (OSError, ValueError, RuntimeError):  # no file can have this name
                return None
        raise InputError(
            f"{self._source}: the evidence file {page.name!r} lies outside {folder}; "
            "move it there, and name it from there"
        )


def _read(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}; check the file") from error
