"""The network of Wang, Hamza and Florian (IJCAI 2017), "Bilateral Multi-Perspective Matching"."""

import torch
from torch import Tensor, nn

from slqa.networks.masking import block, mean_over_words
from slqa.networks.perspectives import Matching, Perspectives, unit
from slqa.networks.recurrent import BiLSTM, final_states
from slqa.networks.word_inputs import Encoded, Sentences, WordInputs
from slqa.runtime.language_model import InputShape
from slqa.runtime.matcher_description import MatcherSettings


class BiMPM(nn.Module):
    """`encode` runs once a text, and `forward` once a pair. P is a pair's first text."""

    def __init__(
        self, settings: MatcherSettings, inputs: InputShape, outputs: int, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.settings = settings
        hidden, perspectives = settings.hidden, settings.perspectives
        self.words = WordInputs(settings, inputs, settings.characters, dropout)
        self.encoder = BiLSTM(self.words.width, hidden, dropout)
        self.carry = nn.Linear(2 * hidden, settings.carried) if settings.carried else None
        self.matching = nn.ModuleList(
            Matching(hidden, perspectives, settings.strategies, leftward)
            for leftward in (False, True)
        )
        direct = list(self.words.widths.values()) if settings.direct_matching else []
        self.direct = nn.ModuleList(Perspectives(width, perspectives) for width in direct)

        matched = 2 * len(set(settings.strategies)) * perspectives + 2 * len(direct)
        self.aggregator = BiLSTM(matched + settings.carried, settings.aggregation, dropout)
        summary = 2 * settings.aggregation * len(settings.directions) + perspectives * len(direct)
        self.dropout = nn.Dropout(dropout)
        self.decide = nn.Linear(summary, 2 * settings.aggregation)
        self.output = nn.Linear(2 * settings.aggregation, outputs)

    def encode(self, texts: Sentences, first: bool) -> Encoded:
        """Both sides are read alike. The parts: context, directly matched inputs, carried."""
        words, frozen = self.words(texts)
        context = self.encoder(words, texts.keep)
        parts = [context, *(map(unit, frozen) if self.direct else ())]
        if self.carry is not None:
            parts.append(self.carry(context).tanh())
        return Encoded(tuple(parts), texts.keep)

    def forward(self, p: Encoded, q: Encoded) -> Tensor:
        """Logits: (batch, outputs)."""
        of_p, of_q, summary = [], [], []
        halves = p.parts[0].chunk(2, dim=-1), q.parts[0].chunk(2, dim=-1)
        for matching, p_states, q_states in zip(self.matching, *halves, strict=True):
            p_matches, q_matches = matching(p_states, q_states, p.keep, q.keep)
            of_p += p_matches
            of_q += q_matches
        for match, p_units, q_units in zip(self.direct, p.parts[1:], q.parts[1:], strict=False):
            cosines = p_units @ q_units.mT
            of_p.append(_best_and_mean(cosines, q.keep))
            of_q.append(_best_and_mean(cosines.mT, p.keep))
            summary.append(
                match(mean_over_words(p_units, p.keep), mean_over_words(q_units, q.keep))
            )

        for direction in self.settings.directions:
            text, matches = (p, of_p) if direction == "p-to-q" else (q, of_q)
            carried = text.parts[1 + len(self.direct) :]
            states = self.aggregator(torch.cat([*matches, *carried], dim=-1), text.keep)
            summary.append(final_states(states, text.keep))
        decided = self.decide(self.dropout(torch.cat(summary, dim=-1))).tanh()
        logits: Tensor = self.output(self.dropout(decided))
        return logits


def _best_and_mean(cosines: Tensor, keep: Tensor) -> Tensor:
    """(batch, length, other length) to (batch, length, 2)."""
    best = block(cosines, keep[:, None]).max(dim=-1).values
    return torch.stack([best, mean_over_words(cosines.mT, keep)], dim=-1)
