"""The network of Wang, Yan and Wu (ACL 2018), "Multi-Granularity Hierarchical Attention Fusion"."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from slqa.networks.attention import AttentivePooling, CoAttention, SelfAttention
from slqa.networks.fusion import GatedFusion
from slqa.networks.inputs import LayerMix, Projection
from slqa.networks.masking import block
from slqa.networks.recurrent import BiLSTM, SequenceDropout
from slqa.reading.features import FEATURES
from slqa.runtime.description import NetworkSettings


class Encoded(NamedTuple):
    """A batch of texts, each read without the others."""

    words: Tensor  # (batch, length, width): `u` of equations 1 and 2
    keys: Tensor  # (batch, length, width): its side of equation 3
    keep: Tensor  # (batch, length)

    def rows(self, rows: Tensor) -> "Encoded":
        return Encoded(*(part.index_select(0, rows) for part in self))


class SLQA(nn.Module):
    """`encode` runs once a text, and `forward` once for each pair of question and passage."""

    def __init__(
        self, settings: NetworkSettings, layers: int, input_width: int, dropout: float = 0.0
    ) -> None:
        super().__init__()
        projection, hidden = settings.projection, settings.hidden
        state, width = 2 * hidden, 2 * hidden + projection
        self.mix = LayerMix(layers, input_width)
        self.vectors = Projection(input_width, projection, dropout)
        self.states = Projection(input_width, projection, dropout)
        self.encoder = BiLSTM(2 * projection, hidden, dropout)
        self.co_attention = CoAttention(width)
        self.passage_fusion = GatedFusion(width)
        self.question_fusion = GatedFusion(width)
        self.dropout = SequenceDropout(dropout)
        self.passage_reader = BiLSTM(width + len(FEATURES), hidden, 0.0)  # features are not dropped
        self.self_attention = SelfAttention(state)
        self.self_fusion = GatedFusion(state)
        self.passage_rereader = BiLSTM(state, hidden, dropout)
        self.question_reader = BiLSTM(width, hidden, dropout)
        self.question_pooling = AttentivePooling(state)
        self.match = nn.Linear(state, 2 * state, bias=False)  # W_s over W_e

    def encode(self, vectors: Tensor, states: Tensor, keep: Tensor) -> Encoded:
        """Equations 1 and 2, from (batch, length, input) and (batch, layers, length, input)."""
        mixed = self.states(self.mix(states))
        context = self.encoder(torch.cat([self.vectors(vectors), mixed], dim=-1), keep)
        words = torch.cat([context, mixed], dim=-1)
        return Encoded(words, self.co_attention.keys(words), keep)

    def forward(self, question: Encoded, passage: Encoded, features: Tensor) -> Tensor:
        """Start and end logits (batch, 2, passage). "No answer" has the fixed logit 0 beside them.

        `features` is (batch, passage, `FEATURES`).
        """
        passage_to_question, question_to_passage = self.co_attention(  # equations 3 to 7
            passage.keys, question.keys, passage.keep, question.keep
        )
        told = self.passage_fusion(passage.words, passage_to_question, question.words)  # 8, 11
        asked = self.question_fusion(question.words, question_to_passage, passage.words)  # 9, 12

        told = torch.cat([self.dropout(told), features], dim=-1)
        told = self.passage_reader(told, passage.keep)  # 13
        told = self.self_fusion(told, self.self_attention(told, passage.keep), told)  # 14 to 16
        told = self.passage_rereader(told, passage.keep)  # 17

        asked = self.question_reader(asked, question.keep)
        asked = self.question_pooling(asked, question.keep)  # 18, 19
        logits = self.match(asked).unflatten(-1, (2, -1)) @ told.mT  # 20, 21
        return block(logits, passage.keep[:, None])
