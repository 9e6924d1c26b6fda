"""An ELMo of a few random weights, in the files of the real one."""

import json

import h5py
import numpy as np

from slqa.runtime.description import LanguageModelSettings

FILTERS = [[1, 2], [2, 3], [4, 2]]
UNITS, PROJECTION = 5, 3


def write_elmo(folder, activation="relu", characters=50, **lstm):
    """Its weights are large enough, and its limits small enough, for both clips to matter."""
    folder.mkdir(parents=True)
    cnn = {"embedding": {"dim": 4}, "filters": FILTERS, "n_highway": 2, "n_characters": 262}
    cnn |= {"activation": activation, "max_characters_per_token": characters}
    sizes = {"dim": UNITS, "projection_dim": PROJECTION, "n_layers": 2}
    lstm = sizes | {"cell_clip": 0.8, "proj_clip": 0.5, "use_skip_connections": True} | lstm
    (folder / "elmo_tiny_options.json").write_text(json.dumps({"char_cnn": cnn, "lstm": lstm}))

    width = sum(count for _, count in FILTERS)
    shapes = {"char_embed": (261, 4), "CNN_proj/W_proj": (width, PROJECTION)}
    shapes["CNN_proj/b_proj"] = (PROJECTION,)
    for n, (span, count) in enumerate(FILTERS):
        shapes |= {f"CNN/W_cnn_{n}": (1, span, 4, count), f"CNN/b_cnn_{n}": (count,)}
    for n in range(2):
        for part in ("carry", "transform"):
            shapes[f"CNN_high_{n}/W_{part}"] = (width, width)
            shapes[f"CNN_high_{n}/b_{part}"] = (width,)
        for direction in range(2):
            cell = f"RNN_{direction}/RNN/MultiRNNCell/Cell{n}/LSTMCell"
            shapes |= {f"{cell}/W_0": (2 * PROJECTION, 4 * UNITS), f"{cell}/B": (4 * UNITS,)}
            shapes[f"{cell}/W_P_0"] = (UNITS, PROJECTION)
    random = np.random.default_rng(0)
    with h5py.File(folder / "elmo_tiny_weights.hdf5", "w") as file:
        for name, shape in shapes.items():
            file[name] = random.normal(0, 0.5, shape).astype(np.float32)
    return LanguageModelSettings(name=str(folder), layers=(0, 1, 2))
