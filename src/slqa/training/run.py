"""Carry a recipe from a data file to a model folder."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from msgspec.structs import replace

from slqa.arrays import Floats
from slqa.datasets.example import Example
from slqa.datasets.files import read_examples
from slqa.errors import InputError
from slqa.networks.slqa import SLQA
from slqa.reading.engine import Engine
from slqa.runtime.cache import digest
from slqa.runtime.description import Calibration, ReaderDescription
from slqa.runtime.folder import WEIGHTS, ModelFolder, open_folder, write_description, write_weights
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.network import Network
from slqa.runtime.pretrained import with_hashes
from slqa.runtime.session import usable_cores
from slqa.training.batches import Collator
from slqa.training.checkpoint import read_state
from slqa.training.corpus import Corpus, build_corpus, draw, hold_out, sample
from slqa.training.loop import CHECKPOINT, fit
from slqa.training.processes import Processes
from slqa.training.reading_task import ReadingTask
from slqa.training.recipe import Recipe
from slqa.training.trials import calibrate, mean_f1, run_trials
from slqa.training.variation import vary

logger = logging.getLogger(__name__)

_OTHER_TEXT_DOCUMENTS = 0.25  # of `data.calibration`; the rest stay unseen, for measuring
_OTHER_TEXT_QUESTIONS = 200


@dataclass(frozen=True, slots=True)
class Outcome:
    """How the model does on held-out questions."""

    questions: int
    f1: float
    f1_before: float | None  # of the model that the run started from


def train(recipe: Recipe, out: Path, processes: Processes) -> Outcome | None:
    """Train, or resume, the run in `out`, and leave a model folder there. The leader reports."""
    examples, other_text = _read_data(recipe), _read_other_text(recipe)
    training, held_out = hold_out(examples, recipe.data.held_out)
    training = sample(training, recipe.data.most_questions)
    recipe = replace(recipe, language_model=with_hashes(recipe.language_model))
    start = open_folder(recipe.start_from) if recipe.start_from else None
    if (out / WEIGHTS).exists() and not (out / CHECKPOINT).exists():
        raise InputError(f"{out} holds a model, which training would replace; choose another --out")
    state = read_state(out / CHECKPOINT, _identity(recipe, examples))
    out.mkdir(parents=True, exist_ok=True)
    logger.info("Training on %d questions, with %d held out.", len(training), len(held_out))

    with processes.leader_first():
        # Texts are read side by side, one a core, which is quicker than sharing cores within one.
        language_model = LanguageModel(recipe.language_model, 1, start.path if start else None)
        validation = sample(held_out, recipe.data.validation_questions)
        valid = build_corpus(validation, language_model, recipe.reading)
        training = vary(training, recipe.data.titled_passages, recipe.data.distracted_passages)
        corpus = build_corpus(
            training, language_model, recipe.reading, recipe.data.casual_questions
        )
        task = _make_task(recipe, corpus, valid, language_model, start)
    fit(task, recipe.training, state, out, processes)
    if not processes.leads:
        return None
    weights = {name: tensor.numpy() for name, tensor in task.network.state_dict().items()}
    return _finish(recipe, weights, out, valid, other_text, language_model, start)


def _finish(
    recipe: Recipe,
    weights: dict[str, Floats],
    out: Path,
    valid: Corpus,
    other_text: list[Example],
    language_model: LanguageModel,
    start: ModelFolder | None,
) -> Outcome:
    """Calibrate, write the model folder, and measure."""
    sha256 = write_weights(out, weights)
    network = Network(recipe.network, lambda: weights, sha256, 1)
    engine = Engine(language_model, network, recipe.reading, usable_cores())
    trials, other_trials = run_trials(engine, valid), []
    if other_text:
        any_length = replace(recipe.reading, max_answer_words=recipe.reading.window_pieces)
        other_trials = run_trials(engine, build_corpus(other_text, language_model, any_length))
    prior = start.description.calibration if start else Calibration()
    description = ReaderDescription(
        language_model=recipe.language_model,
        network=recipe.network,
        reading=recipe.reading,
        calibration=calibrate(trials + other_trials, prior),
        weights_sha256=sha256,
    )
    write_description(out, description)
    before = None
    if start:
        first = start.description
        network = Network(first.network, start.weights, first.weights_sha256, 1)
        engine = Engine(language_model, network, first.reading, usable_cores())
        before = mean_f1(run_trials(engine, valid, False), prior, first.reading.min_score)
    after = mean_f1(trials, description.calibration, recipe.reading.min_score)
    return Outcome(len(valid.questions), after, before)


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


def _read_other_text(recipe: Recipe) -> list[Example]:
    if not recipe.data.calibration:
        return []
    path = Path(recipe.data.calibration).expanduser()
    if not path.is_file():
        logger.warning("data.calibration (%s) is missing; using held-out rows alone.", path)
        return []
    labelled = [example for example in read_examples(path) if example.answers is not None]
    chosen = hold_out(labelled, _OTHER_TEXT_DOCUMENTS)[1]
    return sorted(chosen, key=lambda e: draw(e.question, e.context))[:_OTHER_TEXT_QUESTIONS]


def _identity(recipe: Recipe, examples: list[Example]) -> dict[str, Any]:
    """Every setting by its dotted name. The data counts by its content, so that it can move."""
    identity = {"start_from": recipe.start_from}
    for section, settings in msgspec.to_builtins(recipe).items():
        if isinstance(settings, dict):
            identity |= {f"{section}.{key}": value for key, value in settings.items()}
    contexts = dict.fromkeys(example.context for example in examples)
    identity["data.train"] = digest(*contexts, *(f"{e.question} {e.spans}" for e in examples))
    del identity["data.calibration"], identity["data.source"]  # neither bears on a checkpoint
    return identity


def _make_task(
    recipe: Recipe,
    training: Corpus,
    validation: Corpus,
    language_model: LanguageModel,
    start: ModelFolder | None,
) -> ReadingTask:
    train, valid = (Collator(c, language_model, usable_cores()) for c in (training, validation))
    torch.manual_seed(recipe.training.seed)
    network = SLQA(recipe.network, language_model.shape, recipe.training.dropout)
    if start:
        network.load_state_dict({name: torch.tensor(w) for name, w in start.weights().items()})
    elif recipe.network.language_model:
        spaced_out = train.window_states[:: len(train.window_states) // 200 + 1]
        network.mix.standardise_to(torch.from_numpy(np.concatenate(spaced_out, axis=1)).float())
    return ReadingTask(network, recipe, train, valid)
