"""The network of Wang, Yan and Wu (ACL 2018), "Multi-Granularity Hierarchical Attention Fusion"."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from slqa.networks.attention import AttentivePooling, CoAttention, SelfAttention
from slqa.networks.fusion import Fusion
from slqa.networks.inputs import LayerMix, Projection
from slqa.networks.masking import block
from slqa.networks.recurrent import BiLSTM, SequenceDropout, final_states
from slqa.reading.features import FEATURES
from slqa.runtime.description import NetworkSettings
from slqa.runtime.language_model import InputShape


class Encoded(NamedTuple):
    """A batch of texts, each read without the others."""

    words: Tensor  # (batch, length, width): `u` of equations 1 and 2
    keys: Tensor  # (batch, length, width): its side of equation 3
    keep: Tensor  # (batch, length)

    def rows(self, rows: Tensor) -> "Encoded":
        return Encoded(*(part.index_select(0, rows) for part in self))


class SLQA(nn.Module):
    """`encode` runs once a text, and `forward` once for each pair of question and passage.

    A part that `settings` leaves out has no weights.
    """

    def __init__(self, settings: NetworkSettings, inputs: InputShape, dropout: float = 0.0) -> None:
        super().__init__()
        self.settings = settings
        projection, hidden = settings.projection, settings.hidden
        state, width = 2 * hidden, 2 * hidden + projection
        self.vectors = Projection(inputs.vector_width, projection, dropout)
        if settings.language_model:
            self.mix = LayerMix(inputs.layers, inputs.state_width)
            self.states = Projection(inputs.state_width, projection, dropout)
        self.encoder = BiLSTM((1 + settings.language_model) * projection, hidden, dropout)

        self.co_attention = CoAttention(width, settings.attention)
        self.passage_fusion = Fusion(width, settings.fusion)
        self.dropout = SequenceDropout(dropout)
        features = len(FEATURES) if settings.manual_features else 0  # which are never dropped
        self.passage_reader = BiLSTM(self.passage_fusion.width + features, hidden, 0.0)

        refined = state
        if not settings.multi_hop:
            self.plain_reader = BiLSTM(state, hidden, dropout)
        elif settings.self_matching:
            self.self_attention = SelfAttention(state)
            self.self_fusion = Fusion(state, settings.fusion)
            refined = self.self_fusion.width
        self.passage_rereader = BiLSTM(refined, hidden, dropout)

        if settings.bilinear_match:
            self.question_fusion = Fusion(width, settings.fusion)
            self.question_reader = BiLSTM(self.question_fusion.width, hidden, dropout)
            if settings.multi_hop:
                self.question_pooling = AttentivePooling(state)
            self.match = nn.Linear(state, 2 * state, bias=False)  # W_s over W_e
        else:
            self.pointer = nn.Linear(state, 2, bias=False)

    def encode(self, vectors: Tensor, states: Tensor, keep: Tensor) -> Encoded:
        """Equations 1 and 2, from (batch, length, input) and (batch, layers, length, input)."""
        inputs = [self.vectors(vectors)]
        if self.settings.language_model:
            inputs.append(self.states(self.mix(states)))
        context = self.encoder(torch.cat(inputs, dim=-1), keep)
        words = torch.cat([context, inputs[-1]], dim=-1)
        return Encoded(words, self.co_attention.keys(words), keep)

    def forward(self, question: Encoded, passage: Encoded, features: Tensor) -> Tensor:
        """Start and end logits (batch, 2, passage). "No answer" has the fixed logit 0 beside them.

        `features` is (batch, passage, `FEATURES`).
        """
        passage_to_question, question_to_passage = self.co_attention(  # equations 3 to 7
            passage.keys, question.keys, passage.keep, question.keep
        )
        told = self.passage_fusion(passage.words, passage_to_question, question.words)  # 8, 11
        told = self._refine(told, features, passage.keep)
        if not self.settings.bilinear_match:
            return block(self.pointer(told).mT, passage.keep[:, None])
        asked = self.question_fusion(question.words, question_to_passage, passage.words)  # 9, 12
        asked = self.question_reader(asked, question.keep)
        pool = self.question_pooling if self.settings.multi_hop else final_states
        pointers = self.match(pool(asked, question.keep)).unflatten(-1, (2, -1))  # 18, 19
        return block(pointers @ told.mT, passage.keep[:, None])  # 20, 21

    def _refine(self, told: Tensor, features: Tensor, keep: Tensor) -> Tensor:
        told = self.dropout(told)
        if self.settings.manual_features:
            told = torch.cat([told, features], dim=-1)
        told = self.passage_reader(told, keep)  # 13
        if not self.settings.multi_hop:
            told = self.plain_reader(told, keep)
        elif self.settings.self_matching:
            told = self.self_fusion(told, self.self_attention(told, keep), told)  # 14 to 16
        refined: Tensor = self.passage_rereader(told, keep)  # 17
        return refined
