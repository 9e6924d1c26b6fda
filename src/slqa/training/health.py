"""Watch for the stall that loss alone does not show: one-hot attention and saturated fusion."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from statistics import fmean

import torch
from torch import Tensor, nn

from slqa.networks.slqa import SLQA
from slqa.training.processes import Processes

_SATURATED = 0.99


@contextmanager
def watching(network: SLQA) -> Iterator[dict[str, list[float]]]:
    """Collect one reading a batch, over the passage's real words, while the block runs."""
    readings: dict[str, list[float]] = defaultdict(list)
    keep = torch.empty(0)

    def record(name: str, by_word: Tensor) -> None:
        readings[name].append(float((by_word * keep).sum() / keep.sum()))

    def co_attention(_: nn.Module, inputs: tuple[Tensor, ...], output: tuple[Tensor, ...]) -> None:
        nonlocal keep
        keep = inputs[2]
        record("co_attention_entropy", torch.special.entr(output[0]).sum(dim=-1))

    def self_attention(_: nn.Module, __: object, output: Tensor) -> None:
        record("self_attention_entropy", torch.special.entr(output).sum(dim=-1))

    def fusion(_: nn.Module, __: object, output: Tensor) -> None:
        record("fusion_saturation", (output.abs() > _SATURATED).float().mean(dim=-1))

    watchers: dict[str, Callable[..., None]] = {
        "co_attention": co_attention,
        "self_attention": self_attention,
        "passage_fusion.squash": fusion,
    }
    with ExitStack() as hooks:
        for name, module in network.named_modules():
            if name in watchers:
                hooks.enter_context(module.register_forward_hook(watchers[name]))
        yield readings


def mean_readings(readings: dict[str, list[float]], processes: Processes) -> dict[str, float]:
    """Over every process. The leader always has a batch, so it has each kind of reading."""
    shares = processes.gather(dict(readings))
    return {name: fmean(v for s in shares for v in s.get(name, [])) for name in shares[0]}
