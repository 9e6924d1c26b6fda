"""An encoder and a decoder, with attention over the source or with one fixed vector.

Attention is the "general" global form of Luong, Pham and Manning (2015). It follows the decoder's
LSTM and does not feed back into it, so in training every target word is computed at once.
"""

from typing import NamedTuple, TypeAlias

import torch
from torch import Tensor, nn

from slqa.networks.masking import attend
from slqa.networks.recurrent import BiLSTM, final_states

PADDING, START, END, UNKNOWN = range(4)

State: TypeAlias = tuple[Tensor, Tensor]


class Source(NamedTuple):
    states: Tensor  # (batch, length, width)
    summary: Tensor  # (batch, width): each direction's last state
    keep: Tensor  # (batch, length)


class Decoded(NamedTuple):
    outputs: Tensor  # (batch, steps, width), for `logits`
    alignment: Tensor | None  # (batch, steps, source length)
    state: State


class EncoderDecoder(nn.Module):
    def __init__(
        self, sources: int, targets: int, hidden: int, attention: bool, dropout: float = 0.0
    ) -> None:
        """`sources` and `targets` are vocabulary sizes. The encoder has `hidden` units each way."""
        super().__init__()
        width = 2 * hidden
        self.scale: float = width**0.5
        self.source_words = nn.Parameter(torch.randn(sources, width) / self.scale)
        self.target_words = nn.Parameter(torch.randn(targets, width) / self.scale)
        self.encoder = BiLSTM(width, hidden, dropout)
        self.decoder = nn.LSTM(width, width, batch_first=True)
        self.combine = nn.Linear(2 * width, width)
        self.prior = nn.Parameter(torch.zeros(targets))
        self.dropout = nn.Dropout(dropout)
        self.attention = nn.Linear(width, width, bias=False) if attention else None

    def encode(self, words: Tensor) -> Source:
        """`words` is (batch, length) ids."""
        keep = words != PADDING
        states = self.encoder(self._embed(words, self.source_words), keep)
        return Source(states, final_states(states, keep), keep)

    def decode(self, source: Source, previous: Tensor, state: State | None = None) -> Decoded:
        """Take a step for each of `previous`, (batch, steps) ids: from `state`, or the start."""
        words = self.dropout(self._embed(previous, self.target_words))
        summary = source.summary[None]
        with torch.autocast(words.device.type, enabled=False):
            states, reached = self.decoder(words, state or (summary, summary))
        alignment, context = None, source.summary[:, None].expand_as(states)
        if self.attention is not None:
            alignment = attend(self.attention(states) @ source.states.mT, source.keep)
            context = alignment @ source.states
        outputs = self.combine(self.dropout(torch.cat([context, states], dim=-1))).tanh()
        return Decoded(self.dropout(outputs), alignment, reached)

    def logits(self, outputs: Tensor) -> Tensor:
        """(..., width) to (..., targets), through the same table that embeds target words."""
        return nn.functional.linear(outputs, self.target_words, self.prior)

    @torch.no_grad()
    def translate(self, words: Tensor) -> list[list[int]]:
        """The likeliest word at each step, up to `END`, which is left off."""
        source, state = self.encode(words), None
        limits = 2 * source.keep.sum(dim=1) + 10
        chosen = [torch.full_like(words[:, :1], START)]
        ended = torch.zeros_like(limits, dtype=torch.bool)
        while not ended.all():
            outputs, _, state = self.decode(source, chosen[-1], state)
            best = self.logits(outputs).argmax(dim=-1)
            ended |= (best[:, 0] == END) | (len(chosen) > limits)
            chosen.append(best.masked_fill(ended[:, None], END))
        return [row[: row.index(END)] for row in torch.cat(chosen[1:], dim=1).tolist()]

    def _embed(self, words: Tensor, table: Tensor) -> Tensor:
        return nn.functional.embedding(words, table) * self.scale
