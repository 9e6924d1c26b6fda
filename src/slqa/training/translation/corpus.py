"""Sentences beside their translations, and the word pieces that each language is cut into."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from torch import Tensor

from slqa.datasets.opening import open_text
from slqa.errors import InputError
from slqa.files import replacing
from slqa.networks.seq2seq import END, PADDING, UNKNOWN
from slqa.training.translation.recipe import ParallelDataSettings

MOST_CHARACTERS = 2000  # in a line
_MARKS = ["<pad>", "<s>", "</s>", "<unk>"]  # in the order of their ids


class Parallel(NamedTuple):
    sources: list[str]
    targets: list[str]


def read_parallel(data: ParallelDataSettings, name: str) -> Parallel:
    paths = [Path(data.folder, f"{name}.{language}").expanduser() for language in data.languages]
    sources, targets = (_lines(path, data.source) for path in paths)
    if len(sources) != len(targets):
        raise InputError(
            f"{paths[0]} has {len(sources)} lines and {paths[1]} has {len(targets)}; "
            "each line needs its translation"
        )
    pairs = [pair for pair in zip(sources, targets, strict=True) if all(pair)][: data.most_pairs]
    if not pairs:
        raise InputError(f"{paths[0]} holds no sentence that has a translation")
    return Parallel([source for source, _ in pairs], [target for _, target in pairs])


class Vocabulary:
    """Byte-pair pieces. They are kept at `path`, so that a resumed run has the same ones."""

    def __init__(self, path: Path, sentences: Sequence[str], size: int, afresh: bool) -> None:
        if afresh:
            with replacing(path) as draft:
                _learn(sentences, size).save(str(draft))
        with open_text(path) as text:
            self._tokenizer = Tokenizer.from_str(text.read())
        self.size: int = self._tokenizer.get_vocab_size()

    def encode(self, sentences: Sequence[str]) -> list[list[int]]:
        return [[*self._tokenizer.encode(sentence).ids, END] for sentence in sentences]

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode(ids))

    def pieces(self, ids: Sequence[int]) -> list[str]:
        return [str(self._tokenizer.id_to_token(number)).lstrip("▁") for number in ids]


def padded(rows: Sequence[list[int]], device: torch.device) -> Tensor:
    longest = max(map(len, rows))
    return torch.tensor([row + [PADDING] * (longest - len(row)) for row in rows], device=device)


def _learn(sentences: Sequence[str], size: int) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE(unk_token=_MARKS[UNKNOWN]))
    tokenizer.normalizer = normalizers.NFC()
    splits = [pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(splits)
    tokenizer.decoder = decoders.Metaspace()
    trainer = trainers.BpeTrainer(vocab_size=size, special_tokens=_MARKS, show_progress=False)
    tokenizer.train_from_iterator(sentences, trainer)
    return tokenizer


def _lines(path: Path, source: str) -> list[str]:
    found = next(filter(Path.is_file, (path, path.with_name(f"{path.name}.gz"))), None)
    if found is None:
        where = f" ({source})" if source else ""
        raise InputError(f"{path} is missing; name its folder with --set data.folder=DIR{where}")
    with open_text(found) as text:
        whole = text.read().replace("\ufeff", "").rstrip("\x00\x1a")
        # Crawled text has stray CRs, and to end a line at one would shift all that follow it.
        end = "\n" if "\n" in whole.rstrip() else "\r"
        lines = [" ".join(line.split()) for line in whole.split(end)]
        for number, line in enumerate(lines, 1):
            if len(line) > MOST_CHARACTERS:
                raise InputError(
                    f"line {number} is over {MOST_CHARACTERS:,} characters; put a sentence a line"
                )
    while lines and not lines[-1]:
        lines.pop()
    return lines
