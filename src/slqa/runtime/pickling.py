"""A reader or a matcher is pickled as a reference to its model, and loaded again from that."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from slqa.errors import ModelError


class _Keyed(Protocol):
    key: str


Loaded = TypeVar("Loaded", bound=_Keyed)


def load_again(
    load: Callable[[Any, int | None], Loaded], model: str | list[str], threads: int | None, key: str
) -> Loaded:
    loaded = load(model, threads)
    if loaded.key != key:
        raise ModelError(
            f"{model if isinstance(model, str) else ' + '.join(model)} is not the model that this "
            f"{type(loaded).__name__.lower()} was made with; "
            "give every machine the same model and the same version of slqa"
        )
    return loaded
