"""The recipe of a matcher."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from slqa.datasets.pair_labels import tidy_label
from slqa.errors import InputError
from slqa.runtime.description import LanguageModelSettings, Positive, Settings, Share
from slqa.runtime.folder import open_matcher
from slqa.runtime.matcher_description import MatcherSettings, MatchingTask
from slqa.training.loop_settings import LoopSettings, Weight
from slqa.training.recipe_files import parse_table, read_table


class PairDataSettings(Settings, frozen=True, kw_only=True):
    train: str = ""  # a file of pairs, or of questions about contexts
    dev: str = ""  # chooses the checkpoint. Without it, a part of `train` is held out
    source: str = ""  # where to get them, said when they are missing
    held_out: Annotated[float, Meta(gt=0, lt=1)] = 0.1  # of documents, or else of first texts
    most_pairs: Positive | None = None  # train on a fixed sample
    validation_pairs: Positive = 5000
    most_words: Positive = 100  # training reads no further into a text
    casual_questions: Share = 0.0  # first texts in lower case, with no question mark


class PairTrainingSettings(LoopSettings, frozen=True, kw_only=True):
    batch_size: Positive = 32  # pairs; in ranking, queries with their candidates
    balance_labels: bool = False  # a classifier weighs each label alike, however rare
    most_candidates: Positive = 8  # right ones a query in each step, and as many wrong ones
    list_weight: Weight = 1.0  # of BiMPM's softmax over a query's candidates
    margin: Weight = 0.15  # of an answer selector's hinge
    occam_weight: Weight = 1.0


class MatcherRecipe(Settings, frozen=True, kw_only=True):
    kind: Literal["matcher"] = "matcher"
    start_from: str = ""  # a shipped matcher's name or a model folder
    task: MatchingTask
    labels: tuple[str, ...] = ()  # a classifier's, in the order that the data numbers them
    language_model: LanguageModelSettings
    network: MatcherSettings = MatcherSettings()
    data: PairDataSettings = PairDataSettings()
    training: PairTrainingSettings = PairTrainingSettings()

    def __post_init__(self) -> None:
        if self.task == "classify" and self.network.model != "bimpm":
            raise ValueError(f"{self.network.model} only ranks; to classify, use the model bimpm")
        distinct = set(map(tidy_label, self.labels)) - {None}
        if len(self.labels) == 1 or len(distinct) < len(self.labels):
            raise ValueError("labels needs two or more different names")


def load_matcher_recipe(name: str, overrides: Sequence[str] = ()) -> MatcherRecipe:
    table = read_table(name, overrides)
    if isinstance(table.get("start_from"), str) and table["start_from"]:
        _inherit(table)
    recipe = parse_table(name, table, MatcherRecipe)
    if recipe.language_model.layers:
        return recipe
    alone = replace(recipe.network, word_vectors=True, language_model=False)
    return replace(recipe, network=alone)


def _inherit(table: dict[str, Any]) -> None:
    inherited = msgspec.to_builtins(open_matcher(table["start_from"]).description)
    table.setdefault("task", inherited["task"])
    for section in ("language_model", "network"):
        if table.setdefault(section, inherited[section]) is not inherited[section]:
            raise InputError(
                f"[{section}] is fixed by the model in start_from; "
                "remove one of them, or use the recipe fine-tune-matcher"
            )
