"""A cross-encoder to compare rankers with: fused by ONNX Runtime's own optimiser, and in int8."""

import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from slqa.runtime.cache import cache_root

NAME = "cross-encoder/ms-marco-MiniLM-L6-v2"
INPUTS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}


class CrossEncoder:
    def __init__(self, threads: int) -> None:
        self._tokenizer = Tokenizer.from_file(hf_hub_download(NAME, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(512)
        path = cache_root() / "benchmarks" / "cross-encoder-int8.onnx"
        if not path.exists():
            _export(path)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def scores(self, query: str, texts: list[str], batch: int = 1) -> list[float]:
        """Pairs are batched in order of length, so that there is little padding."""
        encoded = [self._tokenizer.encode(query, text) for text in texts]
        order, scores = np.argsort(list(map(len, encoded))), np.empty(len(texts))
        for start in range(0, len(texts), batch):
            some = [encoded[row] for row in order[start : start + batch]]
            for pair in some:
                pair.pad(len(some[-1]))
            inputs = {name: np.array([getattr(p, a) for p in some]) for name, a in INPUTS.items()}
            scores[order[start : start + batch]] = self._session.run(None, inputs)[0][:, 0]
        return scores.tolist()


def _export(path: Path) -> None:
    import onnx
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model
    from transformers import AutoModelForSequenceClassification

    model = AutoModelForSequenceClassification.from_pretrained(NAME, attn_implementation="eager")
    ids = torch.tensor([[1] * 19 + [0]] * 2)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        plain, fused, rounded = (Path(scratch, f"{n}.onnx") for n in range(3))
        torch.onnx.export(
            model.eval(),
            tuple(ids.clone() for _ in INPUTS),
            plain,
            input_names=list(INPUTS),
            dynamic_axes={name: {0: "batch", 1: "pieces"} for name in INPUTS},
            opset_version=17,
            dynamo=False,
        )
        optimised = optimize_model(str(plain), "bert", 12, 384, opt_level=0)
        counts = optimised.get_fused_operator_statistics()
        assert counts["Attention"] == 6, f"the peer would run unfused: {counts}"
        optimised.save_model_to_file(str(fused))
        types = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(fused, rounded, per_channel=True, reduce_range=True, extra_options=types)
        rounded.replace(path)
