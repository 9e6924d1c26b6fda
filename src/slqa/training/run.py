"""Carry a recipe from a data file to a model folder."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace

from slqa.arrays import Floats
from slqa.datasets.example import Example
from slqa.datasets.files import read_examples
from slqa.errors import ModelError
from slqa.networks.slqa import SLQA
from slqa.reading.engine import Engine, Member
from slqa.runtime.cores import usable_cores
from slqa.runtime.description import Calibration, ReaderDescription
from slqa.runtime.folder import ModelFolder, open_folder, write_description, write_weights
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.network import Network
from slqa.runtime.pretrained import PRUNING, with_hashes
from slqa.training.checkpoint import RunState
from slqa.training.corpus import Corpus, build_corpus, draw, hold_out
from slqa.training.courses import read_course
from slqa.training.loop import fit, open_run
from slqa.training.processes import Processes
from slqa.training.pruning import pruned
from slqa.training.recipe import Recipe
from slqa.training.recipe_files import dotted
from slqa.training.states import States
from slqa.training.trials import calibrate, mean_f1, run_trials

logger = logging.getLogger(__name__)

CALIBRATION_DOCUMENTS = 0.25  # of `data.calibration`; the rest stay unseen, for measuring
_OTHER_TEXT_QUESTIONS = 200


@dataclass(frozen=True, slots=True)
class Outcome:
    """How the model does on held-out questions."""

    questions: int
    f1: float
    f1_before: float | None  # of the model that the run started from


@dataclass(frozen=True, slots=True)
class Trained:
    """A run after its last step, and before calibration."""

    recipe: Recipe  # with its language model as it was hashed and pruned
    weights: dict[str, Floats]
    history: list[dict[str, float]]  # one row a validation
    valid: Corpus
    language_model: LanguageModel
    start: ModelFolder | None


def train(recipe: Recipe, out: Path, processes: Processes) -> Outcome | None:
    """Train, or resume, the run in `out`, and leave a model folder there. The leader reports."""
    other_text = _read_other_text(recipe)
    trained = train_weights(recipe, out, processes)
    return write_model(trained, out, other_text) if processes.leads else None


def train_weights(recipe: Recipe, out: Path, processes: Processes) -> Trained:
    course = read_course(recipe)
    recipe = replace(recipe, language_model=with_hashes(recipe.language_model))
    start = open_folder(recipe.start_from) if recipe.start_from else None
    state = open_run(out, _identity(recipe, course.key))
    counts = len(course.training), len(course.held_out)
    logger.info("Training on %d questions, with %d held out.", *counts)
    weights = _finished_weights(out, state, recipe)

    with processes.leader_first():
        home = start.path if start else None
        recipe = replace(recipe, language_model=pruned(recipe, home, course.examples, out))
        # Texts are read side by side, one a core, which is quicker than sharing cores within one.
        language_model = LanguageModel(recipe.language_model, 1, home)
        valid = build_corpus(course.validation(), language_model, recipe.reading)
        network = partial(_make_network, recipe, language_model, start)
        task = None if weights else course.task(language_model, valid, network)
    if task:
        fit(task, recipe.training, state, out, processes)
        weights = {name: tensor.numpy() for name, tensor in task.network.state_dict().items()}
    return Trained(recipe, weights, state.history, valid, language_model, start)


def write_model(trained: Trained, out: Path, other_text: Sequence[Example] = ()) -> Outcome:
    """Calibrate, write the model folder, and measure."""
    recipe, weights, valid = trained.recipe, trained.weights, trained.valid
    language_model, start = trained.language_model, trained.start
    sha256 = write_weights(out, weights)
    network = Network(recipe.network, lambda: weights, sha256, 1)
    engine = Engine([Member(language_model, network)], recipe.reading, usable_cores())
    trials, other_trials = run_trials(engine, valid), []
    if other_text:
        any_length = replace(recipe.reading, max_answer_words=recipe.reading.window_pieces)
        other_trials = run_trials(engine, build_corpus(other_text, language_model, any_length))
    prior = start.description.calibration if start else Calibration()
    inputs = recipe.language_model
    description = ReaderDescription(
        language_model=replace(inputs, pruning=inputs.pruning and PRUNING),  # the folder may move
        network=recipe.network,
        reading=recipe.reading,
        calibration=calibrate(trials + other_trials, prior),
        weights_sha256=sha256,
    )
    write_description(out, description)
    before = None
    if start:
        first = start.description
        if recipe.pruning.neurons:
            language_model = LanguageModel(first.language_model, 1, start.path)
        network = Network(first.network, start.weights, first.weights_sha256, 1)
        engine = Engine([Member(language_model, network)], first.reading, usable_cores())
        before = mean_f1(run_trials(engine, valid, False), prior, first.reading.min_score)
    after = mean_f1(trials, description.calibration, recipe.reading.min_score)
    return Outcome(len(valid.questions), after, before)


def _finished_weights(out: Path, state: RunState, recipe: Recipe) -> dict[str, Floats]:
    """What an earlier run left, if it got to its end: the training rows then need no preparing."""
    if len(state.history) < recipe.training.validations:  # the last follows the last step
        return {}
    try:
        weights = open_folder(out).weights()
    except ModelError:
        return {}
    logger.info("All %d steps are already done.", state.step)
    return weights


def _read_other_text(recipe: Recipe) -> list[Example]:
    if not recipe.data.calibration:
        return []
    path = Path(recipe.data.calibration).expanduser()
    if not path.is_file():
        logger.warning("data.calibration (%s) is missing; using held-out rows alone.", path)
        return []
    labelled = [example for example in read_examples(path) if example.answers is not None]
    chosen = hold_out(labelled, CALIBRATION_DOCUMENTS)[1]
    return sorted(chosen, key=lambda e: draw(e.question, e.context))[:_OTHER_TEXT_QUESTIONS]


def _identity(recipe: Recipe, data_key: str) -> dict[str, Any]:
    """Every setting by its dotted name. The data counts by its content, so that it can move."""
    identity = dotted(recipe)
    identity["data.train"] = data_key
    del identity["data.calibration"], identity["data.source"]  # neither bears on a checkpoint
    return identity


def _make_network(
    recipe: Recipe,
    language_model: LanguageModel,
    start: ModelFolder | None,
    states: Iterable[States | Floats],
) -> SLQA:
    torch.manual_seed(recipe.training.seed)
    network = SLQA(recipe.network, language_model.shape, recipe.training.dropout)
    if start:
        network.load_state_dict({name: torch.tensor(w) for name, w in start.weights().items()})
    elif recipe.network.language_model:
        network.mix.standardise_to(torch.from_numpy(np.concatenate(list(states), axis=1)).float())
    return network
