"""A text as the reader holds it between questions."""

from dataclasses import dataclass, field

from slqa.arrays import Ints
from slqa.reading.answer import Mention
from slqa.reading.features import SENTENCE
from slqa.runtime.network import Encoding
from slqa.text.windows import Window

_SENTENCE_REACH = 100  # words quoted on each side of an answer, where no sentence ends sooner


@dataclass(frozen=True, slots=True, eq=False)
class Layout:
    """Where a text's words are."""

    text: str
    starts: Ints
    ends: Ints
    traits: Ints
    paragraphs: Ints  # each word's, counted from 0; an answer stays within one

    def quote(self, first: int, last: int) -> str:
        return self.text[self.starts[first] : self.ends[last]]

    def mention(self, first: int, last: int) -> Mention:
        """Words `first` to `last`, both included."""
        low = max(first - _SENTENCE_REACH, 0)
        sentences = self.traits[low : last + 1 + _SENTENCE_REACH, SENTENCE]
        opening = low + int(sentences.searchsorted(sentences[first - low]))
        closing = low + int(sentences.searchsorted(sentences[last - low], "right")) - 1
        return Mention(
            answer=self.quote(first, last),
            start=int(self.starts[first]),
            end=int(self.ends[last]),
            sentence=self.quote(opening, closing),
            sentence_start=int(self.starts[opening]),
        )


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    """A text that `Reader.encode` has read. It serves any number of questions, in any thread."""

    layout: Layout = field(repr=False)
    windows: list[tuple[Window, list[Encoding]]] = field(repr=False)  # an encoding a member
    model: str  # the key of the model that encoded it

    @property
    def text(self) -> str:
        return self.layout.text
