"""Model folders: `model.json` and `weights.safetensors`. No pickle, and no code."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeAlias, TypeVar

import msgspec
import safetensors.numpy

from slqa.arrays import Floats
from slqa.errors import InputError, ModelError
from slqa.files import replacing
from slqa.runtime import matcher_description
from slqa.runtime.description import FORMAT_VERSION, ReaderDescription
from slqa.runtime.matcher_description import MatcherDescription
from slqa.runtime.pretrained import sha256_of

DESCRIPTION = "model.json"
WEIGHTS = "weights.safetensors"
CARD = "README.md"
DEFAULT_READER = "reader"
DEFAULT_RANKER = "ranker"
DEFAULT_ENTAILMENT = "entailment"

Model: TypeAlias = str | os.PathLike[str]
Description: TypeAlias = ReaderDescription | MatcherDescription

_SHIPPED = Path(__file__).resolve().parent.parent / "models"


@dataclass(frozen=True, slots=True)
class _Folder:
    path: Path

    @property
    def reference(self) -> str:
        """What opens this model again: a shipped one is found by name on any machine."""
        return self.path.name if self.path.parent == _SHIPPED else str(self.path)

    def weights(self) -> dict[str, Floats]:
        return safetensors.numpy.load_file(self.path / WEIGHTS)


@dataclass(frozen=True, slots=True)
class ModelFolder(_Folder):
    description: ReaderDescription
    kind: ClassVar = "a reader"
    goes_with: ClassVar = "`slqa ask` or slqa.Reader"


@dataclass(frozen=True, slots=True)
class MatcherFolder(_Folder):
    description: MatcherDescription
    kind: ClassVar = "a matcher"
    goes_with: ClassVar = "`slqa rank`, `slqa match` or slqa.Matcher"


_Wanted = TypeVar("_Wanted", ModelFolder, MatcherFolder)


def shipped_models() -> list[str]:
    return sorted(path.parent.name for path in _SHIPPED.glob(f"*/{DESCRIPTION}"))


def open_folder(model: Model) -> ModelFolder:
    """Open a reader."""
    return _open_as(ModelFolder, model)


def open_matcher(model: Model) -> MatcherFolder:
    return _open_as(MatcherFolder, model)


def open_any(model: Model) -> ModelFolder | MatcherFolder:
    """Open a shipped model by name, or a folder. Write `./reader` for a folder of such a name."""
    if not isinstance(model, str | os.PathLike):
        raise InputError(f"a model is named by text or a path, not {type(model).__name__}")
    shipped = shipped_models()
    path = _SHIPPED / model if model in shipped else Path(model)
    if not path.is_dir():
        raise ModelError(
            f"{model} is neither a folder nor a shipped model ({', '.join(shipped)}); "
            "name a folder that `slqa train` or `slqa download` wrote"
        )
    remedy = "reinstall slqa" if model in shipped else "copy, download or train the model again"
    try:
        description = _read_description(path)
        intact = sha256_of(path / WEIGHTS) == description.weights_sha256
    except OSError as error:
        raise ModelError(f"cannot read {error.filename} ({error.strerror}); {remedy}") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ModelError(f"{path / DESCRIPTION} is damaged ({error}); {remedy}") from error
    if not intact:
        raise ModelError(f"{path / WEIGHTS} is damaged (its SHA-256 differs); {remedy}")
    if isinstance(description, MatcherDescription):
        return MatcherFolder(path.resolve(), description)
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


def write_description(folder: Path, description: Description) -> None:
    with replacing(folder / DESCRIPTION) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(description)) + b"\n")


def _open_as(wanted: type[_Wanted], model: Model) -> _Wanted:
    found = open_any(model)
    if not isinstance(found, wanted):
        raise ModelError(
            f"{model} is {found.kind}, and this needs {wanted.kind}; "
            f"{found.kind} goes with {found.goes_with}"
        )
    return found


def _read_description(path: Path) -> Description:
    """Each kind of model has its own run of format versions."""
    data = (path / DESCRIPTION).read_bytes().removeprefix(b"\xef\xbb\xbf")
    table = msgspec.json.decode(data, type=dict[str, Any])
    is_matcher = table.get("kind") == matcher_description.KIND
    newest = matcher_description.FORMAT_VERSION if is_matcher else FORMAT_VERSION
    version = table.get("format_version")
    if isinstance(version, int) and version > newest:
        raise ModelError(
            f"{path} has format version {version}, and this slqa reads up to {newest}; upgrade slqa"
        )
    if is_matcher:
        return msgspec.json.decode(data, type=MatcherDescription)
    return msgspec.json.decode(data, type=ReaderDescription)
