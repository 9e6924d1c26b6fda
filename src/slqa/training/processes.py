"""One process, or the several that `torchrun` starts, behind the same few operations."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from slqa.errors import InputError

T = TypeVar("T")

_CPU = torch.device("cpu")
_PATIENCE = timedelta(hours=12)  # the others wait while the leader reads a whole corpus


@dataclass(frozen=True, slots=True)
class Processes:
    rank: int = 0
    count: int = 1
    device: torch.device = _CPU

    @property
    def leads(self) -> bool:
        """Whether this is the one process that writes files and reports."""
        return self.rank == 0

    def share(self, items: Sequence[T]) -> Sequence[T]:
        first, end = (len(items) * rank // self.count for rank in (self.rank, self.rank + 1))
        return items[first:end]

    def add_up(self, tensors: Sequence[Tensor]) -> None:
        """Replace each tensor by its sum over all processes."""
        if self.count > 1:
            flat = torch.cat([tensor.flatten() for tensor in tensors])
            distributed.all_reduce(flat)
            totals = torch.split(flat, [tensor.numel() for tensor in tensors])
            for tensor, total in zip(tensors, totals, strict=True):
                tensor.copy_(total.view_as(tensor))

    def gather(self, value: T) -> list[T]:
        values: list[Any] = [value] * self.count
        if self.count > 1:
            distributed.all_gather_object(values, value)
        return values

    @contextmanager
    def leader_first(self) -> Iterator[None]:
        """Let the leader fill a cache before the others read it."""
        if self.count > 1 and not self.leads:
            distributed.barrier()
        yield
        if self.count > 1 and self.leads:
            distributed.barrier()


@contextmanager
def joined_processes() -> Iterator[Processes]:
    """Each process takes a GPU where there is one."""
    device = _CPU
    if torch.cuda.is_available():
        local_rank = int(os.environ.get("LOCAL_RANK", "0"))
        if local_rank >= torch.cuda.device_count():
            raise InputError(
                f"there are more processes than GPUs ({torch.cuda.device_count()}); lower "
                '--nproc-per-node, or set CUDA_VISIBLE_DEVICES="" to train on the CPU'
            )
        device = torch.device("cuda", local_rank)
        torch.cuda.set_device(device)
    with ExitStack() as undo:
        # Gradients that fade through an LSTM would slow a CPU severalfold.
        torch.set_flush_denormal(True)
        undo.callback(torch.set_flush_denormal, False)
        if int(os.environ.get("WORLD_SIZE", "1")) == 1:
            yield Processes(device=device)
            return
        nccl = device.type == "cuda" and distributed.is_nccl_available()
        distributed.init_process_group("nccl" if nccl else "gloo", timeout=_PATIENCE)
        undo.callback(distributed.destroy_process_group)
        yield Processes(distributed.get_rank(), distributed.get_world_size(), device)
