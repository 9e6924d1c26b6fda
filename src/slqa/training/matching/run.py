"""Carry a matcher's recipe from files of pairs to a model folder."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace

from slqa.arrays import Floats, Ints
from slqa.networks.matchers import MatcherNetwork, build_matcher
from slqa.runtime.cache import digest
from slqa.runtime.folder import (
    MatcherFolder,
    open_matcher,
    write_description,
    write_weights,
)
from slqa.runtime.language_model import InputShape, LanguageModel
from slqa.runtime.matcher_description import MatcherDescription
from slqa.runtime.pretrained import with_hashes
from slqa.training.logistic import fit_logistic
from slqa.training.loop import fit, open_run
from slqa.training.matching.batches import run_corpus
from slqa.training.matching.corpus import PairCorpus
from slqa.training.matching.lessons import Syllabus, read_syllabus
from slqa.training.matching.recipe import MatcherRecipe
from slqa.training.matching.task import PairTask, corpus_scores
from slqa.training.processes import Processes
from slqa.training.recipe_files import dotted

logger = logging.getLogger(__name__)

_LEAST_SLOPE = 0.01  # calibration may flatten a ranking's scores, but never reorder them


@dataclass(frozen=True, slots=True)
class MatcherOutcome:
    """How the chosen checkpoint does on the pairs that chose it."""

    pairs: int
    figure: str  # "map" or "accuracy"
    value: float
    value_before: float | None  # of the model that the run started from


def train_matcher(recipe: MatcherRecipe, out: Path, processes: Processes) -> MatcherOutcome | None:
    """Train, or resume, the run in `out`, and leave a model folder there. The leader reports."""
    start = open_matcher(recipe.start_from) if recipe.start_from else None
    same_task = start.description if start and start.description.task == recipe.task else None
    syllabus = read_syllabus(recipe, same_task.labels if same_task else ())
    same_labels = same_task is not None and same_task.labels == syllabus.labels
    recipe = replace(recipe, language_model=with_hashes(recipe.language_model))
    state = open_run(out, _identity(recipe, syllabus))
    sizes = [sum(map(len, lessons)) for lessons in (syllabus.training, syllabus.validation)]
    logger.info("Training on %d pairs, and validating on %d.", *sizes)

    with processes.leader_first():
        language_model = LanguageModel(recipe.language_model, 1, start.path if start else None)
        valid, corpus = (
            PairCorpus(lessons, language_model, recipe.network, recipe.data.most_words)
            for lessons in (syllabus.validation, syllabus.training)
        )
    ranking = recipe.task == "rank"
    network = _new_network(
        recipe, language_model.shape, corpus, 1 if ranking else len(syllabus.labels)
    )
    if start:
        _load_weights(network, start, with_output=same_labels)
    task, figure = PairTask(network, recipe, corpus, valid), "map" if ranking else "accuracy"
    before = task.validate(Processes())[figure] if same_labels and processes.leads else None
    fit(task, recipe.training, state, out, processes, choose_by=figure)
    if not processes.leads:
        return None

    outputs = run_corpus(network, network, valid, Processes())
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    description = MatcherDescription(
        language_model=recipe.language_model,
        network=recipe.network,
        task=recipe.task,
        labels=syllabus.labels,
        calibration=_calibrate(outputs, valid.labels) if ranking else (1.0, 0.0),
        weights_sha256=write_weights(out, weights),
    )
    write_description(out, description)
    return MatcherOutcome(sizes[1], figure, corpus_scores(outputs, valid, ranking)[figure], before)


def _new_network(
    recipe: MatcherRecipe, inputs: InputShape, corpus: PairCorpus, outputs: int
) -> MatcherNetwork:
    torch.manual_seed(recipe.training.seed)
    network = build_matcher(recipe.network, inputs, outputs, recipe.training.dropout)
    if corpus.states:
        spaced_out = np.concatenate(corpus.states[:: len(corpus.states) // 2000 + 1], axis=1)
        network.words.mix.standardise_to(torch.from_numpy(spaced_out).float())
    return network.eval()


def _load_weights(network: MatcherNetwork, start: MatcherFolder, with_output: bool) -> None:
    """A model that is taught other labels keeps all but its last layer."""
    weights = {name: torch.tensor(weight) for name, weight in start.weights().items()}
    fresh = {n: w for n, w in network.state_dict().items() if n.startswith("output.")}
    network.load_state_dict(weights if with_output else weights | fresh)


def _calibrate(outputs: Floats, labels: Ints) -> tuple[float, float]:
    terms = [(output, 1.0) for output in outputs[:, 0].tolist()]
    slope, offset = fit_logistic(terms, list(map(bool, labels)), prior=(1.0, 0.0), pull=0.1)
    return max(slope, _LEAST_SLOPE), offset


def _identity(recipe: MatcherRecipe, syllabus: Syllabus) -> dict[str, Any]:
    """The data counts by its content, so that it can move."""
    identity = dotted(recipe)
    for name, lessons in (("train", syllabus.training), ("dev", syllabus.validation)):
        rows = (
            f"{label} {first}\t{second}" for lesson in lessons for first, second, label in lesson
        )
        identity[f"data.{name}"] = digest(*rows)
    del identity["data.source"]
    return identity
