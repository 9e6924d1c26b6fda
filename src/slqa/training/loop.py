"""The one training loop, for any network and any number of processes."""

import logging
import time
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from slqa.errors import InputError
from slqa.progress import track
from slqa.runtime.folder import WEIGHTS
from slqa.training.checkpoint import (
    RunState,
    read_state,
    restore,
    restore_weights,
    save_checkpoint,
    save_weights,
)
from slqa.training.curve import plot_curve
from slqa.training.loop_settings import LoopSettings
from slqa.training.processes import Processes

CHECKPOINT = "checkpoint.safetensors"
BEST = "best-checkpoint.safetensors"
CURVE = "learning-curve.png"
_SECONDS_BETWEEN_SAVES = 60

logger = logging.getLogger(__name__)


class Task(Protocol):
    @property
    def network(self) -> nn.Module: ...

    @property
    def steps(self) -> int: ...

    def loss(self, step: int, processes: Processes) -> Tensor:
        """This process's part of the step's mean loss. The parts add up to the whole.

        The network is on `processes.device`, and the task puts its batches there.
        """

    def validate(self, processes: Processes) -> dict[str, float]: ...


def open_run(out: Path, identity: dict[str, Any]) -> RunState:
    """The state of the run in `out`, or of a new one, for which the folder is made."""
    if (out / WEIGHTS).exists() and not (out / CHECKPOINT).exists():
        raise InputError(f"{out} holds a model, which training would replace; choose another --out")
    state = read_state(out / CHECKPOINT, identity)
    out.mkdir(parents=True, exist_ok=True)
    return state


def fit(
    task: Task,
    settings: LoopSettings,
    state: RunState,
    out: Path,
    processes: Processes,
    choose_by: str | None = None,
) -> None:
    """Train `task.network` in place, going on from `state`, and leave it on the CPU.

    With `choose_by`, the leader ends with the weights of the validation that had the most of it.
    """
    if len(set(processes.gather(state.step))) > 1:
        raise InputError(f"the processes see different checkpoints; put {out} where all share it")
    network, device = task.network.to(processes.device), processes.device
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser, mixed = _optimiser(weights, settings), _is_mixed(settings, device)
    if state.step:
        restore(out / CHECKPOINT, network, optimiser)
        logger.info("Resuming after step %d of %d.", state.step, task.steps)
    validations = set(np.linspace(0, task.steps, settings.validations + 1).round().tolist())
    saved = time.monotonic()

    for step in track(range(state.step, task.steps), "Training", task.steps, state.step):
        torch.manual_seed(hash((settings.seed, step, processes.rank)))
        network.train()
        optimiser.zero_grad()
        with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
            loss = task.loss(step, processes).float()
        torch.autograd.backward(loss)
        loss = loss.detach()
        processes.add_up([loss, *(weight.grad for weight in weights if weight.grad is not None)])
        if not nn.utils.clip_grad_norm_(weights, settings.clip_norm).isfinite():
            raise InputError(f"training diverged at step {step}; lower training.learning_rate")
        for group in optimiser.param_groups:
            group["lr"] = learning_rate(step, task.steps, settings)
        optimiser.step()
        state.step = step + 1
        state.losses.append(float(loss))

        validating = state.step in validations
        if validating:
            network.eval()
            since = int(state.history[-1]["step"]) if state.history else 0
            row = {"training_loss": fmean(state.losses[since:]), **task.validate(processes)}
            state.history.append({"step": state.step, **row})
            figures = ", ".join(f"{name.replace('_', ' ')} {_figure(row[name])}" for name in row)
            logger.info("Step %d of %d: %s", state.step, task.steps, figures)
            if processes.leads and choose_by and state.best(choose_by) is state.history[-1]:
                save_weights(out / BEST, network)
        if processes.leads and (validating or time.monotonic() - saved > _SECONDS_BETWEEN_SAVES):
            save_checkpoint(out / CHECKPOINT, state, network, optimiser)
            saved = time.monotonic()
        if processes.leads and validating:
            plot_curve(state.history, out / CURVE)
    network.cpu().eval()
    if processes.leads and choose_by:
        restore_weights(out / BEST, network)


def _figure(value: float) -> str:
    return f"{value:.3f}" if abs(value) < 1 else f"{value:.2f}"


def _optimiser(weights: list[nn.Parameter], settings: LoopSettings) -> torch.optim.Optimizer:
    groups = [
        {"params": [w for w in weights if w.dim() > 1], "weight_decay": settings.weight_decay},
        {"params": [w for w in weights if w.dim() <= 1], "weight_decay": 0.0},
    ]
    if settings.optimiser == "adamw":
        return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    return (torch.optim.Adamax if settings.optimiser == "adamax" else torch.optim.Adadelta)(groups)


def _is_mixed(settings: LoopSettings, device: torch.device) -> bool:
    """Mixed precision is bfloat16, whose range needs no scaling of the loss."""
    if settings.precision != "auto":
        return settings.precision == "mixed"
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def learning_rate(step: int, steps: int, settings: LoopSettings) -> float:
    """Rise linearly through the warm-up, then fall linearly to zero."""
    rising = (step + 1) / max(settings.warm_up * steps, 1)
    falling = (steps - step) / (steps * (1 - settings.warm_up))
    return settings.learning_rate * min(rising, falling, 1)
