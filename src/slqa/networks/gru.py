"""The GRU of Wang, Liu and Zhao (ACL 2016), with room for attention inside its cell.

    z = σ(W_xz x + W_hz h)      h~ = tanh(W_xh x + W_hh (f ∘ h))
    f = σ(W_xf x + W_hf h)      h  = (1 − z) ∘ h + z ∘ h~

`torch.nn.GRU` applies `f` after `W_hh`, so it cannot serve. Both directions take each step
together, as the leading axis "ways", and every product with `x` is taken before the loop.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from slqa.networks.recurrent import reverse_within_length


class ContextAttention(NamedTuple):
    """IARNN-CONTEXT weighs a word by `σ((of_state h + of_question) · x)`."""

    of_state: Tensor  # (ways, width, hidden)
    of_question: Tensor  # (ways, batch, width)


class BiGRU(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        # Orthogonal across both ways, so that texts start about as far apart as their inputs are.
        blocks = [nn.init.orthogonal_(torch.empty(width, 2 * hidden)) for _ in "zfh"]
        by_way = (torch.stack(block.chunk(2, dim=1)) for block in blocks)
        self.of_word = nn.Parameter(torch.cat(list(by_way), dim=-1))  # W_xz, W_xf, W_xh
        spread = 0.3 * hidden**-0.5
        self.gates = nn.Parameter(torch.randn(2, hidden, 2 * hidden) * spread)  # W_hz, W_hf
        self.candidate = nn.Parameter(torch.randn(2, hidden, hidden) * spread)  # W_hh

    def forward(
        self,
        words: Tensor,
        keep: Tensor,
        gate_offsets: Tensor | None = None,
        context: ContextAttention | None = None,
    ) -> tuple[Tensor, Tensor]:
        """From (batch, length, width) to states (batch, length, 2 * hidden), and to how much of
        each word was let in, (batch, length): its attention under `context`, or else its mean `z`.

        `gate_offsets` (ways, batch, 2 * hidden) is added to the inputs of `z` and `f`.
        """
        with torch.autocast(words.device.type, enabled=False):  # rounding would pile up over steps
            ways = torch.stack([words, reverse_within_length(words, keep)]).float()
            states, admitted = self._run(ways.transpose(1, 2).contiguous(), gate_offsets, context)
        states = torch.cat([states[0], reverse_within_length(states[1], keep)], dim=-1)
        return states, (admitted[0] + reverse_within_length(admitted[1], keep)).squeeze(-1) / 2

    def _run(
        self, words: Tensor, gate_offsets: Tensor | None, context: ContextAttention | None
    ) -> tuple[Tensor, Tensor]:
        """`words` is (ways, length, batch, width). The results are (ways, batch, length, ...)."""

        def times(matrix: Tensor) -> Tensor:
            return (words.flatten(1, 2) @ matrix.float()).view(*words.shape[:3], -1)

        hidden = self.candidate.shape[-1]
        to_gates = times(self.of_word[..., : 2 * hidden])
        if gate_offsets is not None:
            to_gates = to_gates + gate_offsets[:, None]
        inputs = [to_gates, times(self.of_word[..., 2 * hidden :])]
        if context is not None:
            asked = (words * context.of_question[:, None]).sum(dim=-1, keepdim=True)
            inputs += [times(context.of_state), asked]

        state = words.new_zeros(2, words.shape[2], hidden)
        states, admitted = [], []
        steps = zip(*(each.unbind(1) for each in inputs), strict=True)
        for to_gates, to_candidate, *attention in steps:
            if attention:  # W (α x) is α (W x)
                probe, asked = attention
                weight = ((probe * state).sum(dim=-1, keepdim=True) + asked).sigmoid()
                to_gates, to_candidate = weight * to_gates, weight * to_candidate
            update, forget = to_gates.baddbmm(state, self.gates).sigmoid().chunk(2, dim=-1)
            candidate = to_candidate.baddbmm(forget * state, self.candidate).tanh()
            state = torch.lerp(state, candidate, update)
            states.append(state)
            admitted.append(weight if attention else update.detach().mean(dim=-1, keepdim=True))
        return torch.stack(states, dim=2), torch.stack(admitted, dim=2)
