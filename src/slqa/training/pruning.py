"""Narrow a transformer's feed-forward layers, and refit what is left by least squares.

Layers are done from the bottom up. Each is fitted to give the whole model's states from the
pruned, int8 layers below it, and so makes up for some of their error too.
"""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor

from slqa.arrays import Floats
from slqa.datasets.example import Example
from slqa.errors import InputError
from slqa.files import replacing
from slqa.progress import track
from slqa.runtime.cache import digest
from slqa.runtime.cores import usable_cores
from slqa.runtime.description import LanguageModelSettings
from slqa.runtime.pretrained import CONFIG, PRUNING, find_model, find_pruning, sha256_of
from slqa.runtime.pruning import NarrowLayer, origin_of, write_pruning
from slqa.runtime.session import Session
from slqa.runtime.transformer import Transformer
from slqa.runtime.transformer_graph import write_probe
from slqa.text.words import split_words
from slqa.training.recipe import Recipe

_RIDGE = 0.003  # of a neuron's mean variance
_DROPPED_AT_ONCE = 16
_TEXTS_A_SUM = 32
_MOST_CHARACTERS = 2000  # of one text


def pruned(
    recipe: Recipe, home: Path | None, examples: Callable[[int], list[Example]], out: Path
) -> LanguageModelSettings:
    """The language model that a run trains on. Its pruning, new or inherited, is put in `out`."""
    settings, path = recipe.language_model, (out / PRUNING).absolute()
    if inherited := find_pruning(settings, home):
        if not path.exists() or sha256_of(path) != sha256_of(inherited):
            with replacing(path) as draft:
                shutil.copyfile(inherited, draft)
    elif not recipe.pruning.neurons:
        return settings
    else:
        rows = examples(3 * recipe.pruning.passages)
        texts = [row.context[:_MOST_CHARACTERS] for row in rows[: recipe.pruning.passages]]
        texts += [row.question[:_MOST_CHARACTERS] for row in rows]
        origin = digest(*sorted(settings.sha256.values()), str(recipe.pruning.neurons), *texts)
        if origin_of(path) != origin:
            write_pruning(path, prune(settings, home, texts, recipe.pruning.neurons), origin)
    return replace(settings, pruning=str(path), sha256=settings.sha256 | {PRUNING: sha256_of(path)})


def prune(
    settings: LanguageModelSettings, home: Path | None, texts: Sequence[str], neurons: Sequence[int]
) -> list[NarrowLayer]:
    """Keep so many `neurons` in each layer. `texts` should be like those that will be read."""
    files = find_model(settings, home)
    if CONFIG not in files:
        raise InputError(f"{settings.name} is not a transformer; leave pruning.neurons out")
    model, depth = Transformer(settings, 1, home, True), len(neurons)
    embedded = [model.embed(model.split(split_words(text)))[: model.most_pieces] for text in texts]
    layers: list[NarrowLayer] = []

    def probe(upto: int, int8: bool) -> Iterator[list[list[Floats]]]:
        """For some texts at a time, the input, neurons and output of each layer."""
        with tempfile.TemporaryDirectory() as scratch:
            write_probe(files, upto, int8, layers, Path(scratch, "probe.onnx"))
            session = Session(Path(scratch, "probe.onnx"), 1)
        firsts = range(0, len(embedded), _TEXTS_A_SUM)
        with ThreadPoolExecutor(usable_cores()) as pool:
            for first in track(firsts, "Pruning", len(firsts)):
                some = embedded[first : first + _TEXTS_A_SUM]
                yield list(pool.map(lambda text: session(embedded=text[None]), some))

    wanted = [
        [_joined(some, 3 * n) + _joined(some, 3 * n + 2) for n in range(depth)]
        for some in probe(depth, False)
    ]
    for number in range(depth):
        moments = Moments()
        for some, totals in zip(probe(number + 1, True), wanted, strict=True):
            moments.add(_joined(some, -2), totals[number], _joined(some, -3))
        layers.append(moments.narrow(neurons[number]))
    return layers


def _joined(outputs: list[list[Floats]], number: int) -> Tensor:
    return torch.from_numpy(np.concatenate([text[number][0] for text in outputs]))


class Moments:
    """The sums that least squares needs, to predict `total - residual` from a layer's neurons."""

    def __init__(self) -> None:
        self._sums: list[Tensor] = []

    def add(self, neurons: Tensor, total: Tensor, residual: Tensor) -> None:
        """Each is (pieces, its width). A piece is weighed as the layer norm after it will do."""
        scale = 1 / total.std(dim=1, keepdim=True)
        inputs = torch.cat([neurons * scale, scale], dim=1)  # the last column is for the bias
        normalised = total * scale
        powers = torch.stack([(normalised**power).sum(dim=0) for power in range(3)])
        sums = [inputs.T @ inputs, inputs.T @ ((total - residual) * scale), powers]
        if self._sums:
            sums = [old + new for old, new in zip(self._sums, sums, strict=True)]
        self._sums = sums

    def narrow(self, most: int) -> NarrowLayer:
        inner, cross, (count, first, second) = (part.double() for part in self._sums)
        mean_in, mean_out = inner[-1, :-1] / inner[-1, -1], cross[-1] / inner[-1, -1]
        cross = cross[:-1] - inner[-1, :-1].outer(mean_out)
        inner = inner[:-1, :-1] - inner[-1, :-1].outer(mean_in)
        inner.diagonal().add_(_RIDGE * inner.diagonal().mean())
        spread = (second / count - (first / count) ** 2).sqrt()  # a few units are far the widest
        kept = most_useful(inner, cross / spread, most)
        weight = torch.linalg.solve(inner[kept][:, kept], cross[kept])
        bias = mean_out - mean_in[kept] @ weight
        return NarrowLayer(kept.numpy(), weight.T.float().numpy(), bias.float().numpy())


def most_useful(inner: Tensor, cross: Tensor, most: int) -> Tensor:
    """Drop the inputs whose loss the others can best make up for (Hassibi and Stork, 1992).

    `inner` is XᵀX and `cross` is XᵀY. Returns the numbers of the columns of X that are kept.
    """
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(inner))
    weight, left = inverse @ cross, torch.ones(len(inner), dtype=torch.bool)
    while (excess := int(left.sum()) - most) > 0:
        cost = torch.where(left, weight.square().sum(dim=1) / inverse.diagonal(), torch.inf)
        # Of two near twins each is cheap to lose, and both are not, so few go at a time.
        count = min(excess, _DROPPED_AT_ONCE, 1 + len(inner) // 200)
        dropped = cost.topk(count, largest=False).indices
        shift = torch.linalg.solve(inverse[dropped][:, dropped], inverse[dropped]).T
        weight.addmm_(shift, weight[dropped], alpha=-1)
        inverse.addmm_(shift, inverse[dropped], alpha=-1)
        left[dropped] = False
    return left.nonzero().flatten()
