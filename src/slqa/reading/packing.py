"""An encoded passage as bytes: about 300 a word, against 3,000 in memory."""

from dataclasses import astuple

import numpy as np
import safetensors.numpy

from slqa.reading.engine import Engine
from slqa.reading.passage import Layout, Passage
from slqa.text.windows import Window

#: Raise it whenever `pack` writes something different.
PACKING_VERSION = "1"


def pack(passage: Passage) -> bytes:
    """Each word's vector is rounded to int8 with a scale of its own. The text is left out."""
    layout = passage.layout
    columns = layout.starts, layout.ends, layout.paragraphs, layout.traits
    arrays = {
        "layout": np.column_stack(columns).astype(np.uint32),
        "windows": np.array([astuple(window) for window, _ in passage.windows], np.uint32),
    }
    for number, (_, encoding) in enumerate(passage.windows):
        scales = np.maximum(np.abs(encoding.words).max(axis=1, keepdims=True), 1e-9) / 127
        arrays[f"scales {number}"] = scales
        arrays[f"levels {number}"] = np.rint(encoding.words / scales).astype(np.int8)
    return safetensors.numpy.save(arrays)


def unpack(data: bytes, text: str, engine: Engine) -> Passage:
    arrays = safetensors.numpy.load(data)
    table = arrays["layout"].astype(np.int64)
    layout = Layout(text, table[:, 0], table[:, 1], table[:, 3:], table[:, 2])
    windows = [
        (Window(*edges), engine.network.project(arrays[f"levels {n}"] * arrays[f"scales {n}"]))
        for n, edges in enumerate(arrays["windows"].tolist())
    ]
    return Passage(layout, windows, engine.key)
