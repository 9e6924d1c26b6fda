"""ELMo's options, and the checks on its HDF5 file of weights."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from slqa.arrays import Floats
from slqa.errors import ModelError
from slqa.extras import require
from slqa.runtime.description import Positive
from slqa.text.encodings import decode

#: Gives a weight by its name and the shape that the options imply.
Weights = Callable[..., Floats]


class Embedding(Struct, frozen=True):
    dim: Positive


class CharacterOptions(Struct, frozen=True):
    embedding: Embedding
    filters: Annotated[list[tuple[Positive, Positive]], Meta(min_length=1)]  # span, count
    n_highway: int
    max_characters_per_token: Annotated[int, Meta(ge=3)]
    activation: Literal["relu", "tanh"]


class LstmOptions(Struct, frozen=True):
    n_layers: Positive
    dim: Positive
    projection_dim: Positive
    use_skip_connections: bool
    cell_clip: float | None = None
    proj_clip: float | None = None


class Options(Struct, frozen=True):
    char_cnn: CharacterOptions
    lstm: LstmOptions


def read_options(path: Path) -> Options:
    try:
        return msgspec.json.decode(decode(path.read_bytes()), type=Options)
    except msgspec.DecodeError as error:
        problem = str(error).replace("$.", "")
        raise ModelError(f"{path} is not ELMo's options ({problem}); copy it again") from error


@contextmanager
def open_weights(path: Path) -> Iterator[Weights]:
    require("elmo")
    import h5py

    def weight(name: str, *shape: int) -> Floats:
        try:
            stored = np.asarray(file[name], np.float32)
        except (KeyError, OSError, TypeError, ValueError) as error:
            raise ModelError(f"{path} has no {name}; use the weights of these options") from error
        if stored.shape != shape:
            raise ModelError(
                f"{path}: {name} has the shape {stored.shape}, but the options give {shape}; "
                "use the options and the weights of one model"
            )
        return stored

    try:
        file = h5py.File(path, "r", locking=False)  # network drives often have no locks
    except OSError as error:
        raise ModelError(f"{path} is not an HDF5 file, or is cut short; copy it again") from error
    with file:
        yield weight
