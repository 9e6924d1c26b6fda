"""Carry a translator's recipe from parallel text to a test set's BLEU."""

import logging
from dataclasses import dataclass
from pathlib import Path

import torch

from slqa.files import replacing
from slqa.networks.seq2seq import EncoderDecoder
from slqa.runtime.cache import digest
from slqa.training.loop import fit, open_run
from slqa.training.processes import Processes
from slqa.training.recipe_files import dotted
from slqa.training.translation.alignment import plot_alignment
from slqa.training.translation.corpus import Vocabulary, read_parallel
from slqa.training.translation.recipe import TranslatorRecipe
from slqa.training.translation.task import TranslationTask, bleu

TRANSLATIONS = "translations.txt"
ALIGNMENT = "alignment.png"

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class TranslatorOutcome:
    dev_bleu: float  # of the checkpoint that it chose
    test_bleu: float
    weights: int


def train_translator(
    recipe: TranslatorRecipe, out: Path, processes: Processes
) -> TranslatorOutcome | None:
    """Train, or resume, the run in `out`, and translate the test set. The leader reports."""
    data, settings = recipe.data, recipe.network
    train, dev, test = (read_parallel(data, name) for name in (data.train, data.dev, data.test))
    identity = {key: value for key, value in dotted(recipe).items() if not key.startswith("data.")}
    identity["data"] = digest(*train.sources, *train.targets, *dev.sources, *dev.targets)
    state = open_run(out, identity)
    logger.info("Training on %d sentences.", len(train.sources))

    afresh = processes.leads and not state.step
    with processes.leader_first():
        source = Vocabulary(out / "source-pieces.json", train.sources, settings.vocabulary, afresh)
        target = Vocabulary(out / "target-pieces.json", train.targets, settings.vocabulary, afresh)
    torch.manual_seed(recipe.training.seed)
    network = EncoderDecoder(
        source.size, target.size, settings.hidden, settings.attention, recipe.training.dropout
    )
    task = TranslationTask(network, recipe.training, (source, target), train, dev)
    fit(task, recipe.training, state, out, processes, choose_by="bleu")
    if not processes.leads:
        return None

    translations = task.translate(test.sources, torch.device("cpu"))
    with replacing(out / TRANSLATIONS) as draft:
        draft.write_text("".join(f"{line}\n" for line in translations), "utf-8")
    if settings.attention:
        plot_alignment(network, (source, target), test.sources[0], out / ALIGNMENT)
    weights = sum(weight.numel() for weight in network.parameters())
    return TranslatorOutcome(state.best("bleu")["bleu"], bleu(translations, test.targets), weights)
