"""REINFORCE over answer spans, with the greedy span as its baseline (SLQA, section 4.2)."""

from collections.abc import Callable, Iterable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import pad

#: What a question, by its row, earns for a span's first and last word, or for None: no answer.
Reward = Callable[[int, tuple[int, int] | None], float]

_SAMPLES = 8  # spans for each question


def seeded_draws(seed: int, step: int, questions: Iterable[int]) -> NDArray[np.float64]:
    """The same for a question in whichever process it falls, and after a resumption."""
    randoms = (np.random.default_rng([seed, 2, step, question]) for question in questions)
    return np.array([random.random(_SAMPLES) for random in randoms])


def reinforce_loss(
    logits: Tensor, draws: NDArray[np.float64], reward: Reward, longest: int, may_abstain: bool
) -> Tensor:
    """An unbiased estimate of one minus the expected reward, and of its gradient: (questions,).

    The policy is the one that answering uses: a softmax over spans of at most `longest` words.
    `logits` is (questions, 2, length). `draws` is (questions, samples), uniform in [0, 1), and is
    the only chance involved, so a question's samples do not depend on the rest of its batch.
    """
    longest = min(longest, logits.shape[-1])
    ends = pad(logits[:, 1], (0, longest - 1), value=-torch.inf).unfold(1, longest, 1)
    spans = (logits[:, 0, :, None] + ends).flatten(1)  # (questions, length * longest)
    log_chances = pad(spans, (0, 1), value=0 if may_abstain else -torch.inf).log_softmax(dim=1)

    def earned(row: int, choice: int) -> float:
        first, further = divmod(choice, longest)
        return reward(row, None if choice == spans.shape[1] else (first, first + further))

    choices, rewards, baselines = [], [], []
    for row, chances in enumerate(log_chances.detach().cpu().double().exp().numpy()):
        cumulative = chances.cumsum()
        choices.append(cumulative.searchsorted(draws[row] * cumulative[-1], "right").tolist())
        rewards.append([earned(row, choice) for choice in choices[row]])
        baselines.append([earned(row, int(chances.argmax()))])

    sampled = log_chances.gather(1, torch.tensor(choices, device=logits.device))
    gains, baseline = logits.new_tensor(rewards), logits.new_tensor(baselines)
    # The last factor is zero, so the value stays one that a learning curve can show.
    return (1 - gains - (gains - baseline) * (sampled - sampled.detach())).mean(dim=1)
