"""The BERT-style architectures that slqa runs, described in BERT's own terms."""

from pathlib import Path
from typing import Any

import msgspec

from slqa.errors import ModelError
from slqa.text.encodings import decode

_ROBERTAS = ("roberta", "xlm-roberta", "camembert")
MODEL_TYPES = ("bert", "distilbert", "electra", "mpnet", *_ROBERTAS)

_TANH_GELUS = ("gelu_new", "gelu_fast", "gelu_accurate", "gelu_pytorch_tanh", "gelu_python_tanh")
#: ONNX Runtime's operator for each `hidden_act`.
ACTIVATIONS = {
    **dict.fromkeys(("gelu", "gelu_python"), "com.microsoft.Gelu"),
    **dict.fromkeys(_TANH_GELUS, "com.microsoft.FastGelu"),
    "quick_gelu": "com.microsoft.QuickGelu",
    "relu": "Relu",
}
_DISTILBERT_KEYS = {
    "dim": "hidden_size",
    "n_layers": "num_hidden_layers",
    "n_heads": "num_attention_heads",
    "activation": "hidden_act",
}
#: Parts of weights' names, and what BERT calls them.
WEIGHT_NAMES = {
    # checkpoints converted from TensorFlow
    "LayerNorm.gamma": "LayerNorm.weight",
    "LayerNorm.beta": "LayerNorm.bias",
    # DistilBERT
    "transformer.layer.": "encoder.layer.",
    ".q_lin.": ".self.query.",
    ".k_lin.": ".self.key.",
    ".v_lin.": ".self.value.",
    ".out_lin.": ".output.dense.",
    ".sa_layer_norm.": ".attention.output.LayerNorm.",
    ".ffn.lin1.": ".intermediate.dense.",
    ".ffn.lin2.": ".output.dense.",
    ".output_layer_norm.": ".output.LayerNorm.",
    # MPNet
    ".attn.q.": ".self.query.",
    ".attn.k.": ".self.key.",
    ".attn.v.": ".self.value.",
    ".attn.o.": ".output.dense.",
    ".attention.LayerNorm.": ".attention.output.LayerNorm.",
}


class Architecture(msgspec.Struct, frozen=True, kw_only=True):
    """The part of `config.json` that bears on a layer's states."""

    model_type: str
    hidden_size: int
    num_hidden_layers: int
    num_attention_heads: int
    hidden_act: str = "gelu"
    layer_norm_eps: float = 1e-12
    pad_token_id: int | None = 1
    position_embedding_type: str = "absolute"
    is_decoder: bool = False

    @property
    def first_position(self) -> int:
        """RoBERTa and MPNet number positions from one past the padding id."""
        if self.model_type in _ROBERTAS:
            return (self.pad_token_id or 0) + 1
        return 2 if self.model_type == "mpnet" else 0


def read_architecture(path: Path, source: str) -> Architecture:
    """Read `config.json`, and refuse what cannot be run. `source` names the model in errors."""
    try:
        config = msgspec.json.decode(decode(path.read_bytes()), type=dict[str, Any])
        if (kind := config.get("model_type")) not in MODEL_TYPES:
            raise ModelError(
                f"{source} holds a {kind or 'kind of'} model that slqa cannot run; use ELMo, or a "
                f"model whose model_type is one of {', '.join(MODEL_TYPES)}"
            )
        if kind == "distilbert":
            config |= {ours: config[key] for key, ours in _DISTILBERT_KEYS.items() if key in config}
        architecture = msgspec.convert(config, Architecture)
    except msgspec.DecodeError as error:
        raise ModelError(f"{path} is damaged ({error}); copy it again") from error
    runnable = {
        "hidden_act": architecture.hidden_act in ACTIVATIONS,
        "position_embedding_type": architecture.position_embedding_type == "absolute",
        "is_decoder": not architecture.is_decoder,
    }
    for key in (key for key, can in runnable.items() if not can):
        raise ModelError(
            f"{source} has {key} = {config[key]}, which slqa cannot run; "
            "use an encoder with GELU or ReLU, and absolute positions"
        )
    return architecture
