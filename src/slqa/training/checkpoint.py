"""A run's state in one safetensors file. Batches and dropout follow from the step's number."""

from pathlib import Path
from typing import Any

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from slqa.errors import InputError
from slqa.files import replacing

FORMAT_VERSION = 1


class RunState(msgspec.Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    identity: dict[str, Any]  # the recipe and data, which a resumed run must share
    step: int = 0
    losses: list[float] = []  # one a step
    history: list[dict[str, float]] = []  # one a validation

    def best(self, figure: str) -> dict[str, float]:
        """The first validation that had the most of `figure`."""
        return max(self.history, key=lambda row: row[figure])


def save_checkpoint(path: Path, state: RunState, network: nn.Module, optimiser: Optimizer) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for number, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{number}/{name}": tensor for name, tensor in moments.items()}
    with replacing(path) as draft:
        tensors = {name: tensor.cpu() for name, tensor in tensors.items()}
        save_file(tensors, draft, {"state": msgspec.json.encode(state).decode()})


def save_weights(path: Path, network: nn.Module) -> None:
    with replacing(path) as draft:
        save_file({name: tensor.cpu() for name, tensor in network.state_dict().items()}, draft)


def restore_weights(path: Path, network: nn.Module) -> None:
    try:
        network.load_state_dict(load_file(path))
    except (FileNotFoundError, SafetensorError) as error:
        raise InputError(f"{path} is missing or damaged; train afresh in another --out") from error


def read_state(path: Path, identity: dict[str, Any]) -> RunState:
    """The state of the run at `path`, or of a new one. Another run's checkpoint is refused."""
    identity = msgspec.json.decode(msgspec.json.encode(identity))
    if not path.exists():
        return RunState(identity=identity)
    try:
        with safe_open(path, "pt") as file:
            state = msgspec.json.decode((file.metadata() or {})["state"], type=RunState)
    except (SafetensorError, KeyError, msgspec.DecodeError) as error:
        raise InputError(f"{path} is damaged ({error}); delete it to train afresh") from error
    if state.format_version > FORMAT_VERSION:
        raise InputError(f"{path} has format version {state.format_version}; upgrade slqa")
    # A setting that only one of two releases records is no conflict.
    changed = [key for key, value in state.identity.items() if identity.get(key, value) != value]
    if changed:
        raise InputError(
            f"{path.parent} holds a run with a different {', '.join(changed)}; "
            "choose another --out, or delete that folder to train afresh"
        )
    return state


def restore(path: Path, network: nn.Module, optimiser: Optimizer) -> None:
    weights: dict[str, Tensor] = {}
    moments: dict[int, dict[str, Tensor]] = {}
    with safe_open(path, "pt") as file:
        for key in file.keys():  # noqa: SIM118 (not a dict)
            match key.split("/"):
                case ["network", name]:
                    weights[name] = file.get_tensor(key).clone()
                case ["optimiser", number, name]:
                    moments.setdefault(int(number), {})[name] = file.get_tensor(key).clone()
    network.load_state_dict(weights)
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
