"""A cross-encoder to compare rankers with, on ONNX Runtime in int8."""

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from exporting import int8_session

NAME = "cross-encoder/ms-marco-MiniLM-L6-v2"
INPUTS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}


class CrossEncoder:
    def __init__(self, threads: int) -> None:
        self._tokenizer = Tokenizer.from_file(hf_hub_download(NAME, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(512)
        kind = "AutoModelForSequenceClassification"
        self._session = int8_session(NAME, kind, list(INPUTS), threads)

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
