"""Transformers that read a question and its passage together, as the readers to compare with.

They get the leanest path that still starts from text: a fast tokenizer, little or no padding,
windows of 384 pieces, and span search in NumPy.
"""

from collections.abc import Sequence

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from exporting import int8_session
from slqa.runtime.cores import side_by_side

DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
TINYROBERTA = "deepset/tinyroberta-squad2"
LONGEST_ANSWER = 30  # pieces


class Peer:
    def __init__(self, threads: int, name: str = DISTILBERT, pytorch: bool = False) -> None:
        self._tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(384, stride=128, strategy="only_second")
        self._logits = (_on_pytorch if pytorch else _on_onnx_runtime)(name, threads)

    def answer(self, question: str, context: str) -> tuple[str, float]:
        """The best span, and the sum of its start and end logits."""
        return self.answer_batch([(question, context)])[0]

    def answer_batch(
        self, pairs: Sequence[tuple[str, str]], size: int = 1, streams: int = 1
    ) -> list[tuple[str, float]]:
        """Windows are batched in order of length, and `streams` batches run side by side."""
        encoded = (self._tokenizer.encode(*pair) for pair in pairs)
        windows = [(n, w) for n, first in enumerate(encoded) for w in (first, *first.overflowing)]
        windows.sort(key=lambda row: -len(row[1]))
        batches = [windows[first : first + size] for first in range(0, len(windows), size)]

        def read(batch: list) -> list:
            ids, mask = np.zeros((2, len(batch), len(batch[0][1])), np.int64)
            for row, (_, window) in enumerate(batch):
                ids[row, : len(window)], mask[row, : len(window)] = window.ids, 1
            rows = zip(batch, *self._logits(ids, mask), strict=True)
            return [(n, _best_span(pairs[n][1], window, *logits)) for (n, window), *logits in rows]

        best = [("", -np.inf)] * len(pairs)
        for spans in side_by_side(read, batches, streams):
            for number, span in spans:
                best[number] = max(best[number], span, key=lambda found: found[1])
        return best


def _best_span(context: str, window, starts, ends) -> tuple[str, float]:
    inside = np.flatnonzero(np.array(window.sequence_ids) == 1)
    length = inside - inside[:, None]
    allowed = (length >= 0) & (length < LONGEST_ANSWER)
    totals = np.where(allowed, starts[inside, None] + ends[inside], -np.inf)
    first, last = inside[list(np.unravel_index(totals.argmax(), totals.shape))]
    offsets = window.offsets
    return context[offsets[first][0] : offsets[last][1]], totals.max()


def _on_pytorch(name: str, threads: int):
    import torch
    from transformers import AutoModelForQuestionAnswering

    torch.set_num_threads(threads)
    model = AutoModelForQuestionAnswering.from_pretrained(name).eval()

    @torch.inference_mode()
    def logits(ids, mask):
        output = model(torch.from_numpy(ids), torch.from_numpy(mask))
        return output.start_logits.numpy(), output.end_logits.numpy()

    return logits


def _on_onnx_runtime(name: str, threads: int):
    inputs = ["input_ids", "attention_mask"]
    session = int8_session(name, "AutoModelForQuestionAnswering", inputs, threads)
    return lambda *arrays: session.run(None, dict(zip(inputs, arrays, strict=True)))
