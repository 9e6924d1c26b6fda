"""The seven models of Wang, Liu and Zhao (ACL 2016), "Inner Attention based Recurrent Networks".

Scores of attention are scaled by width, or Adam saturates their sigmoids in a few steps.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from slqa.networks.gru import BiGRU, ContextAttention
from slqa.networks.masking import attend, mean_over_words
from slqa.networks.perspectives import unit
from slqa.networks.recurrent import SequenceDropout
from slqa.networks.word_inputs import Encoded, Sentences, WordInputs
from slqa.runtime.language_model import InputShape
from slqa.runtime.matcher_description import MatcherSettings

LEAST_OCCAM = 0.05  # λ_q


class Selection(NamedTuple):
    cosine: Tensor  # (batch,): of r_q and r_a
    weights: Tensor  # (batch, length): OARNN's s, α of WORD and CONTEXT, GATE's mean z; or even
    penalty: Tensor  # (batch,): OCCAM's, or zero


class AnswerSelector(nn.Module):
    """One GRU reads the question plainly, and the answer with the model's kind of attention."""

    def __init__(self, settings: MatcherSettings, inputs: InputShape, dropout: float = 0.0) -> None:
        super().__init__()
        self.settings = settings
        self.words = WordInputs(settings, inputs, 0, dropout)
        self.dropout = SequenceDropout(dropout)
        width, hidden, state = self.words.width, settings.hidden, 2 * settings.hidden
        self.gru = BiGRU(width, hidden)
        match settings.model:
            case "oarnn":
                self.of_answer = nn.Linear(state, hidden, bias=False)  # W_hm
                self.of_question = nn.Linear(state, hidden, bias=False)  # W_qm
                self.score = nn.Linear(hidden, 1, bias=False)  # w_ms
            case "iarnn-word":
                self.of_question = nn.Linear(state, width, bias=False)  # M_qi
            case "iarnn-context":
                self.of_question = nn.Linear(state, 2 * width, bias=False)  # M_qc, for each way
                self.of_state = nn.Parameter(torch.randn(2, width, hidden) / hidden)  # M_hc
            case "iarnn-gate":
                self.of_question = nn.Linear(state, 4 * hidden, bias=False)  # M_qz, M_qf, each way
        if settings.occam:
            self.occam = nn.Linear(state, 1, bias=False)  # w_qp

    def encode(self, texts: Sentences, first: bool) -> Encoded:
        """The GRU's states, or the words of an answer that it cannot read without the question."""
        words = self.dropout(self.words(texts)[0])
        if first or not self.settings.model.startswith("iarnn"):
            words, _ = self.gru(words, texts.keep)
        return Encoded((words,), texts.keep)

    def forward(self, question: Encoded, answer: Encoded) -> Tensor:
        """Cosines: (batch, 1)."""
        return self.select(question, answer).cosine[:, None]

    def select(self, question: Encoded, answer: Encoded) -> Selection:
        asked = mean_over_words(question.parts[0], question.keep)  # r_q
        told, weights = self._read(asked, answer.parts[0], answer.keep)  # r_a
        weights = weights * answer.keep
        cosine = (unit(asked) * unit(told)).sum(dim=-1)
        if not self.settings.occam:
            return Selection(cosine, weights, torch.zeros_like(cosine))
        needed = self.occam(asked).squeeze(-1).clamp(min=LEAST_OCCAM)  # n_p
        return Selection(cosine, weights, needed * weights.sum(dim=1))

    def _read(self, asked: Tensor, answer: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        if self.settings.model == "gru":
            return mean_over_words(answer, keep), keep / keep.sum(dim=1, keepdim=True)
        guide = self.of_question(asked)
        if self.settings.model == "oarnn":
            weights = attend(self.score((self.of_answer(answer) + guide[:, None]).tanh()).mT, keep)
            return (weights @ answer).squeeze(1), weights.squeeze(1)

        scale = answer.shape[-1] ** -0.5
        if self.settings.model == "iarnn-word":
            weights = (answer @ guide[..., None] * scale).sigmoid()
            states, _ = self.gru(weights * answer, keep)
            return mean_over_words(states, keep), weights.squeeze(-1)
        by_way = torch.stack(guide.chunk(2, dim=-1))
        if self.settings.model == "iarnn-gate":
            states, weights = self.gru(answer, keep, gate_offsets=by_way)
        else:
            context = ContextAttention(self.of_state * scale, by_way * scale)
            states, weights = self.gru(answer, keep, context=context)
        return mean_over_words(states, keep), weights
