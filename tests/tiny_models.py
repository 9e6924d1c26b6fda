"""Models of the real shape with a few random weights: instant, and with no network."""

import json
import string

import numpy as np
import safetensors.numpy
from msgspec.structs import replace
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from slqa.runtime.description import (
    Calibration,
    LanguageModelSettings,
    NetworkSettings,
    ReaderDescription,
    ReadingSettings,
)
from slqa.runtime.folder import write_description, write_weights
from slqa.runtime.language_model import InputShape
from slqa.runtime.pretrained import with_hashes

WIDTH = 16
LAYERS = (1, 2)
NETWORK = NetworkSettings(projection=12, hidden=5)
#: The full model, and every row of the paper's tables 3, 4 and 5.
VARIANTS = [
    {},
    *({"fusion": kernel} for kernel in ("concat", "projection", "scalar", "matrix")),
    *({"attention": function} for function in ("dot", "linear", "trilinear")),
    *({part: False} for part in ("manual_features", "language_model", "self_matching")),
    {"multi_hop": False},
    {"bilinear_match": False},
    {"fusion": "concat", "multi_hop": False},
    {"fusion": "concat", "bilinear_match": False},
    {"self_matching": False, "bilinear_match": False},
]


def write_language_model(folder, model_type="bert"):
    """A two-layer encoder whose pieces are letters and pairs of letters."""
    folder.mkdir(parents=True)
    letters = [*string.ascii_letters, *string.digits, *string.punctuation]
    letters += [a + b for a in string.ascii_lowercase for b in string.ascii_lowercase]
    pieces = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *letters, *(f"##{piece}" for piece in letters)]
    tokenizer = Tokenizer(models.WordPiece({p: n for n, p in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {
        "model_type": model_type,
        "vocab_size": len(pieces),
        "hidden_size": WIDTH,
        "intermediate_size": 2 * WIDTH,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "max_position_embeddings": 514,
        "type_vocab_size": 2,
        "hidden_act": "gelu",
        "layer_norm_eps": 1e-5,
        "pad_token_id": 1,
    }
    (folder / "config.json").write_text(json.dumps(config))

    tables = {"word": len(pieces), "position": 514, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (n, WIDTH) for name, n in tables.items()}
    parts = {"embeddings.LayerNorm": (WIDTH,)}
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            parts[f"{layer}.attention.{name}"] = (WIDTH, WIDTH)
        parts[f"{layer}.intermediate.dense"] = (2 * WIDTH, WIDTH)
        parts[f"{layer}.output.dense"] = (WIDTH, 2 * WIDTH)
        parts[f"{layer}.attention.output.LayerNorm"] = parts[f"{layer}.output.LayerNorm"] = (WIDTH,)
    for name, shape in parts.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    random = np.random.default_rng(0)
    weights = {
        name: random.normal(name.endswith("Norm.weight"), 0.2, shape).astype(np.float32)
        for name, shape in shapes.items()
    }
    safetensors.numpy.save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return with_hashes(LanguageModelSettings(name=str(folder), layers=LAYERS))


def random_network(seed=0, layers=2, noise=0.3, **settings):
    """No weight keeps its neat first value, so that a test notices each one."""
    import torch

    from slqa.networks.slqa import SLQA

    torch.manual_seed(seed)
    network = SLQA(replace(NETWORK, **settings), InputShape(WIDTH, layers, WIDTH)).eval()
    for name, weight in network.state_dict().items():
        weight.add_((torch.rand_like if name == "mix.spread" else torch.randn_like)(weight) * noise)
    return network


def write_reader(folder, language_model, seed=0, **reading):
    folder.mkdir(parents=True)
    weights = {name: w.numpy() for name, w in random_network(seed).state_dict().items()}
    description = ReaderDescription(
        language_model=language_model,
        network=NETWORK,
        reading=ReadingSettings(**reading),
        calibration=Calibration(),
        weights_sha256=write_weights(folder, weights),
    )
    write_description(folder, description)
    return folder
