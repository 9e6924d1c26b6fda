"""`pruning.safetensors`: which neurons a transformer's feed-forward layers keep, and their outputs.

For layer `n` from 0, `n.kept` numbers the neurons. The matrix that follows them is
`n.levels * n.scales[:, None]`, and its bias is `n.bias`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from slqa.arrays import Floats, Ints
from slqa.files import replacing
from slqa.runtime.graph import quantise

_PARTS = "kept", "levels", "scales", "bias"


class NarrowLayer(NamedTuple):
    kept: Ints
    weight: Floats  # (width, kept)
    bias: Floats


def write_pruning(path: Path, layers: Sequence[NarrowLayer], origin: str = "") -> None:
    """`origin` identifies what the layers were made from."""
    tensors = {
        f"{number}.{part}": tensor
        for number, (kept, weight, bias) in enumerate(layers)
        for part, tensor in zip(_PARTS, (kept, *quantise(weight), bias), strict=True)
    }
    with replacing(path) as draft:
        in_order = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
        draft.write_bytes(safetensors.numpy.save(in_order, {"origin": origin}))


def origin_of(path: Path) -> str:
    """Empty where the file is missing or damaged."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return str((file.metadata() or {}).get("origin", ""))
    except (OSError, safetensors.SafetensorError):
        return ""


def read_pruning(path: Path) -> list[NarrowLayer]:
    tensors = safetensors.numpy.load_file(path)
    rows = ([tensors[f"{n}.{part}"] for part in _PARTS] for n in range(len(tensors) // len(_PARTS)))
    return [NarrowLayer(kept, levels * scale[:, None], bias) for kept, levels, scale, bias in rows]
