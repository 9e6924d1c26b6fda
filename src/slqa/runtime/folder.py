"""Model folders: `model.json` and `weights.safetensors`. No pickle, and no code."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import safetensors.numpy

from slqa.arrays import Floats
from slqa.errors import InputError, ModelError
from slqa.files import replacing
from slqa.runtime.description import FORMAT_VERSION, ReaderDescription
from slqa.runtime.pretrained import sha256_of

DESCRIPTION = "model.json"
WEIGHTS = "weights.safetensors"
CARD = "README.md"
DEFAULT_READER = "reader"

Model: TypeAlias = str | os.PathLike[str]

_SHIPPED = Path(__file__).resolve().parent.parent / "models"


@dataclass(frozen=True, slots=True)
class ModelFolder:
    path: Path
    description: ReaderDescription

    @property
    def reference(self) -> str:
        """What opens this model again: a shipped one is found by name on any machine."""
        return self.path.name if self.path.parent == _SHIPPED else str(self.path)

    def weights(self) -> dict[str, Floats]:
        return safetensors.numpy.load_file(self.path / WEIGHTS)


def open_one(model: Model | Sequence[Model] | None) -> ModelFolder:
    """What a user's choice of model means: the shipped reader where there is none."""
    models = [model] if isinstance(model, str | os.PathLike) else model or [DEFAULT_READER]
    if len(models) > 1:
        raise InputError(f"{len(models)} models were named, and a reader takes one")
    return open_folder(models[0])


def open_folder(model: Model) -> ModelFolder:
    """Open a shipped model by name, or a folder. Write `./reader` for a folder of such a name."""
    shipped = sorted(path.parent.name for path in _SHIPPED.glob(f"*/{DESCRIPTION}"))
    path = _SHIPPED / model if model in shipped else Path(model)
    if not path.is_dir():
        raise ModelError(
            f"{model} is neither a folder nor a shipped model ({', '.join(shipped)}); "
            "name a folder that `slqa train` or `slqa download` wrote"
        )
    remedy = "reinstall slqa" if model in shipped else "copy, download or train the model again"
    try:
        data = (path / DESCRIPTION).read_bytes().removeprefix(b"\xef\xbb\xbf")
        _check_version(path, msgspec.json.decode(data, type=dict[str, Any]))
        description = msgspec.json.decode(data, type=ReaderDescription)
        intact = sha256_of(path / WEIGHTS) == description.weights_sha256
    except OSError as error:
        raise ModelError(f"cannot read {error.filename} ({error.strerror}); {remedy}") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ModelError(f"{path / DESCRIPTION} is damaged ({error}); {remedy}") from error
    if not intact:
        raise ModelError(f"{path / WEIGHTS} is damaged (its SHA-256 differs); {remedy}")
    with safetensors.safe_open(path / WEIGHTS, "numpy") as weights:
        names = weights.keys()
        mixed = weights.get_slice("mix.scores").get_shape() if "mix.scores" in names else None
    layers = len(description.language_model.layers)
    if mixed != ([layers] if description.network.language_model else None):
        raise ModelError(f"{path / DESCRIPTION} does not describe its weights; {remedy}")
    return ModelFolder(path.resolve(), description)


def write_weights(folder: Path, weights: dict[str, Floats]) -> str:
    """Save `weights` into `folder`, and return the hash that its description must record."""
    data = safetensors.numpy.save(weights)
    with replacing(folder / WEIGHTS) as draft:
        draft.write_bytes(data)
    return hashlib.sha256(data).hexdigest()


def write_description(folder: Path, description: ReaderDescription) -> None:
    with replacing(folder / DESCRIPTION) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(description)) + b"\n")


def _check_version(path: Path, description: dict[str, Any]) -> None:
    version = description.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ModelError(
            f"{path} has format version {version}, and this slqa reads up to {FORMAT_VERSION}; "
            "upgrade slqa"
        )
