"""A peer on ONNX Runtime: fused by that runtime's own optimiser, and quantised as slqa is."""

import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import onnxruntime

from slqa.runtime.cache import cache_root


def int8_session(name: str, kind: str, inputs: list[str], threads: int):
    """`kind` names the class of `transformers` that loads the model."""
    path = cache_root() / "benchmarks" / f"{name.replace('/', '--')}.onnx"
    if not path.exists():  # in another process, so that this one's memory is the runtime's alone
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(_export, name, kind, inputs, path).result()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def _export(name: str, kind: str, inputs: list[str], path: Path) -> None:
    import onnx
    import torch
    import transformers
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    model = getattr(transformers, kind).from_pretrained(name, attn_implementation="eager").eval()
    config, ids = model.config, torch.tensor([[1] * 19 + [0]] * 2)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        plain, fused, rounded = (Path(scratch, f"{n}.onnx") for n in range(3))
        torch.onnx.export(
            model,
            tuple(ids.clone() for _ in inputs),
            plain,
            input_names=inputs,
            dynamic_axes={each: {0: "batch", 1: "pieces"} for each in inputs},
            opset_version=17,
            dynamo=False,
        )
        sizes = config.num_attention_heads, config.hidden_size
        optimised = optimize_model(str(plain), "bert", *sizes, opt_level=0)
        counts = optimised.get_fused_operator_statistics()
        assert counts["Attention"] == config.num_hidden_layers, f"{name} is not fused: {counts}"
        optimised.save_model_to_file(str(fused))
        types = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(fused, rounded, per_channel=True, reduce_range=True, extra_options=types)
        rounded.replace(path)
