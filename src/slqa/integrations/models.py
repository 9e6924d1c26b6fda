"""Load the model that ported code names, which is often still one of `transformers`."""

import os
from collections.abc import Sequence
from pathlib import Path

from slqa.errors import ModelError
from slqa.reading.reader import Reader
from slqa.runtime.folder import DESCRIPTION, Model, shipped_models


def load_reader(model: Model | Sequence[Model] | None, threads: int | None) -> Reader:
    """As `Reader.load`, with an error that tells someone who is porting what to change."""
    if _is_foreign(model):
        named = model if isinstance(model, str | os.PathLike) else f"a {type(model).__name__}"
        raise ModelError(
            f"{named} is not an slqa model, and slqa does not run those of transformers; leave "
            "out `model` to use the shipped reader, or name a folder that `slqa train` wrote"
        )
    return Reader.load(model, threads)


def _is_foreign(model: object) -> bool:
    if isinstance(model, str | os.PathLike):
        return model not in shipped_models() and not Path(model, DESCRIPTION).exists()
    return model is not None and not isinstance(model, Sequence)
