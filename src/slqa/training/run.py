"""Carry a recipe from a data file to a model folder."""

import logging
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from msgspec.structs import replace

from slqa.datasets.example import Example
from slqa.datasets.files import read_examples
from slqa.errors import InputError
from slqa.networks.slqa import SLQA
from slqa.runtime.cache import digest
from slqa.runtime.description import Calibration, ReaderDescription
from slqa.runtime.folder import ModelFolder, open_folder, write_description, write_weights
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.pretrained import with_hashes
from slqa.runtime.session import usable_cores
from slqa.training.batches import Collator
from slqa.training.checkpoint import read_state
from slqa.training.corpus import build_corpus, hold_out, sample
from slqa.training.loop import CHECKPOINT, fit
from slqa.training.processes import Processes
from slqa.training.reading_task import ReadingTask
from slqa.training.recipe import Recipe

logger = logging.getLogger(__name__)


def train(recipe: Recipe, out: Path, processes: Processes) -> None:
    """Train, or resume, the run in `out`, and leave a model folder there."""
    examples = _read_data(recipe)
    training, held_out = hold_out(examples, recipe.data.held_out)
    training = sample(training, recipe.data.most_questions)
    recipe = replace(recipe, language_model=with_hashes(recipe.language_model))
    start = open_folder(recipe.start_from) if recipe.start_from else None
    state = read_state(out / CHECKPOINT, _identity(recipe, examples))
    out.mkdir(parents=True, exist_ok=True)
    logger.info("Training on %d questions, with %d held out.", len(training), len(held_out))

    with processes.leader_first():
        task = _make_task(recipe, training, held_out, start)
    fit(task, recipe.training, state, out, processes)
    if processes.leads:
        weights = {name: tensor.numpy() for name, tensor in task.network.state_dict().items()}
        description = ReaderDescription(
            language_model=recipe.language_model,
            network=recipe.network,
            reading=recipe.reading,
            calibration=start.description.calibration if start else Calibration(),
            weights_sha256=write_weights(out, weights),
        )
        write_description(out, description)


def _read_data(recipe: Recipe) -> list[Example]:
    path = Path(recipe.data.train).expanduser()
    if not path.is_file():
        problem = f"{path} is missing" if recipe.data.train else "the recipe names no training data"
        source = f" ({recipe.data.source})" if recipe.data.source else ""
        raise InputError(f"{problem}; give a file with --set data.train=FILE{source}")
    examples = [example for example in read_examples(path) if example.answers is not None]
    if not any(example.spans for example in examples):
        raise InputError(f"{path} has no row whose answer is in its context")
    return examples


def _identity(recipe: Recipe, examples: list[Example]) -> dict[str, Any]:
    """Every setting by its dotted name. The data counts by its content, so that it can move."""
    identity = {"start_from": recipe.start_from}
    for section, settings in msgspec.to_builtins(recipe).items():
        if isinstance(settings, dict):
            identity |= {f"{section}.{key}": value for key, value in settings.items()}
    contexts = dict.fromkeys(example.context for example in examples)
    identity["data.train"] = digest(*contexts, *(f"{e.question} {e.spans}" for e in examples))
    return identity


def _make_task(
    recipe: Recipe, training: list[Example], held_out: list[Example], start: ModelFolder | None
) -> ReadingTask:
    # Texts are read side by side, one a core, which is quicker than sharing cores within a text.
    language_model = LanguageModel(recipe.language_model, 1, start.path if start else None)
    data, cores = recipe.data, usable_cores()
    validation = sample(held_out, data.validation_questions)
    train, valid = (
        Collator(build_corpus(rows, language_model, recipe.reading, casual), language_model, cores)
        for rows, casual in ((training, data.casual_questions), (validation, 0.0))
    )
    torch.manual_seed(recipe.training.seed)
    layers = len(recipe.language_model.layers)
    network = SLQA(recipe.network, layers, language_model.width, recipe.training.dropout)
    if start:
        network.load_state_dict({name: torch.tensor(w) for name, w in start.weights().items()})
    else:
        spaced_out = train.window_states[:: len(train.window_states) // 200 + 1]
        network.mix.standardise_to(torch.from_numpy(np.concatenate(spaced_out, axis=1)).float())
    return ReadingTask(network, recipe, train, valid)
