"""An encoded passage as bytes: about 300 a word, against 3,000 in memory."""

from collections.abc import Iterator
from dataclasses import astuple

import numpy as np
import safetensors.numpy

from slqa.arrays import Floats
from slqa.reading.engine import Engine
from slqa.reading.passage import Layout, Passage
from slqa.text.windows import Window

#: Raise it whenever `pack` writes something different.
PACKING_VERSION = "2"


def pack(passage: Passage) -> bytes:
    """Each word's vector is rounded to int8 with a scale of its own. The text is left out."""
    layout = passage.layout
    columns = layout.starts, layout.ends, layout.paragraphs, layout.traits
    arrays = {
        "layout": np.column_stack(columns).astype(np.uint32),
        "windows": np.array([astuple(window) for window, _ in passage.windows], np.uint32),
    }
    for number, (_, encodings) in enumerate(passage.windows):
        for member, (words, *_) in enumerate(encodings):
            scales = np.maximum(np.abs(words).max(axis=1, keepdims=True), 1e-9) / 127
            arrays[f"scales {number} {member}"] = scales
            arrays[f"levels {number} {member}"] = np.rint(words / scales).astype(np.int8)
    return safetensors.numpy.save(arrays)


def unpack(data: bytes, text: str, engine: Engine) -> Passage:
    arrays = safetensors.numpy.load(data)
    table = arrays["layout"].astype(np.int64)
    layout = Layout(text, table[:, 0], table[:, 1], table[:, 3:], table[:, 2])

    def words(number: int) -> Iterator[Floats]:
        for member in range(len(engine.members)):
            yield arrays[f"levels {number} {member}"] * arrays[f"scales {number} {member}"]

    windows = [
        (Window(*edges), engine.project(words(number)))
        for number, edges in enumerate(arrays["windows"].tolist())
    ]
    return Passage(layout, windows, engine.key)
