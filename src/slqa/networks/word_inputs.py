"""How a matcher represents each word, before any context of its own."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm

from slqa.networks.inputs import LayerMix, Projection
from slqa.runtime.language_model import InputShape
from slqa.runtime.matcher_description import MatcherSettings

_CHARACTER_WIDTH = 20


class Sentences(NamedTuple):
    """A batch of texts, as the frozen language model gives them."""

    vectors: Tensor  # (batch, length, width)
    states: Tensor  # (batch, layers, length, width)
    spellings: Tensor  # (distinct words, bytes), padded with zeros
    spelt: Tensor  # (batch, length): each word's row of `spellings`
    keep: Tensor  # (batch, length)


class Encoded(NamedTuple):
    """A batch of texts, each read without the others. What the parts are is up to the network."""

    parts: tuple[Tensor, ...]  # each (batch, length, its width)
    keep: Tensor  # (batch, length)


class CharacterLSTM(nn.Module):
    """A word's vector from its spelling: the last state of an LSTM (BiMPM, section 3.1)."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(256, _CHARACTER_WIDTH)
        self.lstm = nn.LSTM(_CHARACTER_WIDTH, hidden, batch_first=True)

    def forward(self, spellings: Tensor) -> Tensor:
        """(words, bytes) to (words, hidden)."""
        with torch.autocast(spellings.device.type, enabled=False):
            states: Tensor = self.lstm(self.embedding(spellings))[0]
        rows = torch.arange(len(states), device=states.device)
        return states[rows, (spellings != 0).sum(dim=1) - 1]


class Normalisation(nn.Module):
    """The scale that a `Projection` starts with, and nothing to train."""

    def forward(self, words: Tensor) -> Tensor:
        return layer_norm(words, words.shape[-1:]) / 2


class WordInputs(nn.Module):
    """Join a word's static vector, its language model's states and its spelling."""

    def __init__(
        self, settings: MatcherSettings, inputs: InputShape, characters: int, dropout: float
    ) -> None:
        super().__init__()
        #: Of each frozen source that is in use.
        self.widths = {"vectors": inputs.vector_width} if settings.word_vectors else {}
        if settings.language_model:
            self.mix = LayerMix(inputs.layers, inputs.state_width)
            self.widths["states"] = inputs.state_width
        narrow = settings.projection
        self.sources = nn.ModuleDict(
            {
                name: Projection(width, narrow, dropout) if narrow else Normalisation()
                for name, width in self.widths.items()
            }
        )
        self.characters = CharacterLSTM(characters) if characters else None
        self.width = sum(narrow or width for width in self.widths.values()) + characters

    def forward(self, texts: Sentences) -> tuple[Tensor, list[Tensor]]:
        """The words, (batch, length, `width`), and the frozen sources that they came from."""
        frozen = [self.mix(texts.states) if n == "states" else texts.vectors for n in self.widths]
        words = [layer(each) for layer, each in zip(self.sources.values(), frozen, strict=True)]
        if self.characters is not None:
            words.append(nn.functional.embedding(texts.spelt, self.characters(texts.spellings)))
        return torch.cat(words, dim=-1), frozen
