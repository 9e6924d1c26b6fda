"""Train a matcher once, and score it from cached states."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import msgspec
import torch

from runs import once
from slqa.networks.matchers import MatcherNetwork, build_matcher
from slqa.runtime.description import LanguageModelSettings
from slqa.runtime.folder import open_matcher
from slqa.runtime.language_model import LanguageModel
from slqa.training.matching.batches import run_corpus
from slqa.training.matching.corpus import PairCorpus
from slqa.training.matching.lessons import labelled_pairs, make_lessons
from slqa.training.matching.recipe import load_matcher_recipe
from slqa.training.matching.run import train_matcher
from slqa.training.matching.task import corpus_scores
from slqa.training.processes import Processes, joined_processes


def matcher_result(
    name: str, overrides: list[str], out: Path, test: Path, more: Callable[..., dict] | None = None
) -> dict:
    """Train, then score the checkpoint that dev chose on `test`. `more` measures other things."""
    recipe = load_matcher_recipe(name, overrides)

    def work() -> dict:
        with joined_processes() as processes:
            outcome = train_matcher(recipe, out, processes)
        network, corpus = load_with_corpus(out, test)
        outputs = run_corpus(network, network, corpus, Processes())
        scores = corpus_scores(outputs, corpus, recipe.task == "rank")
        scores |= {"dev": outcome.value, "total": len(corpus.lessons)}
        return scores | (more(network, corpus) if more else {})

    return once(out, recipe, work)


def load_with_corpus(model: Path, data: Path) -> tuple[MatcherNetwork, PairCorpus]:
    """Many runs share one test set, and in PyTorch they can share its cached states too."""
    folder = open_matcher(model)
    described = folder.description
    language_model = _language_model(msgspec.json.encode(described.language_model))
    outputs = 1 if described.task == "rank" else len(described.labels)
    network = build_matcher(described.network, language_model.shape, outputs).eval()
    network.load_state_dict({name: torch.tensor(w) for name, w in folder.weights().items()})
    lessons = make_lessons(labelled_pairs(data), described.task, described.labels, data)
    return network, PairCorpus(lessons, language_model, described.network, most_words=1000)


@cache
def _language_model(settings: bytes) -> LanguageModel:
    return LanguageModel(msgspec.json.decode(settings, type=LanguageModelSettings), 1)
