"""The tasks on a device other than the CPU, for which PyTorch's meta device stands in."""

from contextlib import nullcontext
from functools import partial

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from slqa.datasets.example import Example
from slqa.runtime.language_model import LanguageModel
from slqa.training.batches import Collator
from slqa.training.corpus import build_corpus
from slqa.training.distant_task import DistantTask, read_case
from slqa.training.processes import Processes
from slqa.training.reading_task import ReadingTask
from slqa.training.recipe import DataSettings, Recipe, TrainingSettings
from tiny_models import random_network

META = torch.device("meta")


class StrictDevices(TorchDispatchMode):
    """Refuse to mix devices, as CUDA does, and make up the values that are copied to the CPU."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        if len({tensor.device for tensor in tensors if tensor.dim()}) > 1:
            raise RuntimeError(f"{operation} mixes devices")
        if tensors and tensors[0].is_meta:
            if operation is torch.ops.aten._local_scalar_dense.default:
                return 0.0
            if kwargs.get("device") == torch.device("cpu"):  # the first word is the likeliest
                return -99.0 * torch.arange(args[0].shape[-1]).expand(args[0].shape)
        return operation(*args, **kwargs)


@pytest.mark.parametrize("distant", [False, True])
def test_batches_go_to_the_device_and_results_come_back(tiny_language_model, monkeypatch, distant):
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # meta has none
    examples = [
        Example(id=t, question="Who", context=t, answers=(t[:2],), spans=((0, 2),), document=t)
        for t in ("Bo ran", "Cy ran off")
    ]
    recipe = Recipe(
        language_model=tiny_language_model,
        data=DataSettings(hard_negatives=0, easy_negatives=1),
        training=TrainingSettings(focal_weight=1, reinforce_weight=1),
    )
    model = LanguageModel(tiny_language_model, 1)
    collator = Collator(build_corpus(examples, model, recipe.reading), model, 1)
    task = ReadingTask(random_network().to(META), recipe, collator, collator)
    if distant:
        read = partial(read_case, language_model=model, recipe=recipe)
        task = DistantTask(task.network, recipe, read, examples, examples)
    with StrictDevices():
        loss = task.loss(0, Processes(device=META))
        loss.backward()
        assert task.validate(Processes(device=META))["f1"] == 100
        with pytest.raises(RuntimeError, match="mixes devices"):
            task.loss(0, Processes())
    assert loss.is_meta and loss.dtype == torch.float32
