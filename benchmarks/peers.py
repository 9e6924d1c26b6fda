"""DistilBERT, fine-tuned on SQuAD, as the reader to compare with.

It gets the leanest path that still starts from text: a fast tokenizer, no padding, windows of 384
pieces, and span search in NumPy. On ONNX Runtime it is fused by that runtime's own optimiser.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from slqa.runtime.cache import cache_root

NAME = "distilbert/distilbert-base-cased-distilled-squad"
LONGEST_ANSWER = 30  # pieces


class DistilBert:
    def __init__(self, runtime: str, threads: int) -> None:
        self._tokenizer = Tokenizer.from_file(hf_hub_download(NAME, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(384, stride=128, strategy="only_second")
        self._logits = {"pytorch": _on_pytorch, "onnx int8": _on_onnx_runtime}[runtime](threads)

    def answer(self, question: str, context: str) -> tuple[str, float]:
        """The best span, and the sum of its start and end logits."""
        encoded = self._tokenizer.encode(question, context)
        best = "", -np.inf
        for window in (encoded, *encoded.overflowing):
            inside = np.flatnonzero(np.array(window.sequence_ids) == 1)
            starts, ends = (row[0, inside] for row in self._logits(np.array([window.ids])))
            length = inside - inside[:, None]
            allowed = (length >= 0) & (length < LONGEST_ANSWER)
            totals = np.where(allowed, starts[:, None] + ends, -np.inf)
            first, last = inside[list(np.unravel_index(totals.argmax(), totals.shape))]
            if totals.max() > best[1]:
                best = context[window.offsets[first][0] : window.offsets[last][1]], totals.max()
        return best


def _on_pytorch(threads: int):
    import torch
    from transformers import AutoModelForQuestionAnswering

    torch.set_num_threads(threads)
    model = AutoModelForQuestionAnswering.from_pretrained(NAME).eval()

    @torch.inference_mode()
    def logits(ids):
        output = model(torch.from_numpy(ids))
        return output.start_logits.numpy(), output.end_logits.numpy()

    return logits


def _on_onnx_runtime(threads: int):
    import onnxruntime

    path = cache_root() / "benchmarks" / "distilbert-int8.onnx"
    if not path.exists():  # in another process, so that this one's memory is the runtime's alone
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(_export, path).result()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    return lambda ids: session.run(None, {"input_ids": ids, "attention_mask": np.ones_like(ids)})


def _export(path) -> None:
    import tempfile

    import onnx
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model
    from transformers import AutoModelForQuestionAnswering

    model = AutoModelForQuestionAnswering.from_pretrained(NAME, attn_implementation="eager").eval()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        plain, fused, rounded = (path.parent / scratch / f"{n}.onnx" for n in range(3))
        torch.onnx.export(
            model,
            (torch.ones(1, 20, dtype=torch.int64), torch.tensor([[1] * 19 + [0]])),
            plain,
            input_names=["input_ids", "attention_mask"],
            dynamic_axes={"input_ids": {1: "pieces"}, "attention_mask": {1: "pieces"}},
            opset_version=17,
            dynamo=False,
        )
        optimised = optimize_model(str(plain), "bert", 12, 768, opt_level=0)
        counts = optimised.get_fused_operator_statistics()
        assert counts["Attention"] == 6, f"the peer would run unfused: {counts}"
        optimised.save_model_to_file(str(fused))
        types = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(fused, rounded, per_channel=True, reduce_range=True, extra_options=types)
        rounded.replace(path)
