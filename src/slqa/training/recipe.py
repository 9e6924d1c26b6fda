"""The recipe of a reader."""

from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from slqa.errors import InputError
from slqa.runtime.description import (
    LanguageModelSettings,
    NetworkSettings,
    Positive,
    ReadingSettings,
    Settings,
    Share,
)
from slqa.runtime.folder import open_folder
from slqa.training.loop_settings import LoopSettings, Weight
from slqa.training.recipe_files import parse_table, read_table

_FIXED_BY_WEIGHTS = ("language_model", "network")


class DataSettings(Settings, frozen=True, kw_only=True):
    train: str = ""  # a file in any format that `slqa.datasets` reads
    source: str = ""  # where to get it, said when it is missing
    calibration: str = ""  # a file of other text, since held-out rows are like the training rows
    held_out: Annotated[float, Meta(gt=0, lt=1)] = 0.05  # this share of documents validates
    most_questions: Positive | None = None  # train on a fixed sample of whole passages
    validation_questions: Positive = 1500  # of those held out, this many draw the curve
    casual_questions: Share = 0.0  # lower-cased, with no question mark
    titled_passages: Share = 0.0  # under their document's title, as an index reads them
    distracted_passages: Share = 0.0  # with made sentences that nearly answer a question
    planted_answers: Share = 0.0  # passages given made sentences that answer other questions
    short_passages: Share = 0.0  # questions asked again of their answer's sentence alone
    hard_negatives: Share = 0.4  # questions also asked of a similar passage with no answer
    easy_negatives: Share = 0.08  # or of an unrelated one


class TrainingSettings(LoopSettings, frozen=True, kw_only=True):
    batch_questions: Positive = 32
    null_weight: Weight = 0.5  # of the loss for answering from a negative
    cross_entropy_weight: Weight = 1.0
    focal_weight: Weight = 0.0
    focal_gamma: Weight = 2.0
    reinforce_weight: Weight = 0.0  # of one minus the expected F1

    def __post_init__(self) -> None:
        if not (self.cross_entropy_weight or self.focal_weight or self.reinforce_weight):
            raise ValueError("cross_entropy_weight, focal_weight and reinforce_weight are all 0")


class PruningSettings(Settings, frozen=True, kw_only=True):
    neurons: tuple[Positive, ...] = ()  # kept in each feed-forward layer of the language model
    passages: Positive = 300  # what is kept is fitted on these, and thrice as many questions


class Recipe(Settings, frozen=True, kw_only=True):
    start_from: str = ""  # a shipped model's name or a model folder
    language_model: LanguageModelSettings
    pruning: PruningSettings = PruningSettings()
    network: NetworkSettings = NetworkSettings()
    reading: ReadingSettings = ReadingSettings()
    data: DataSettings = DataSettings()
    training: TrainingSettings = TrainingSettings()

    def __post_init__(self) -> None:
        if self.network.language_model and not self.language_model.layers:
            raise ValueError("with word vectors alone, set network.language_model = false")
        depth = max(self.language_model.layers, default=0)
        if len(self.pruning.neurons) > depth:
            raise ValueError(f"pruning.neurons takes a number a layer, and {depth} are run")


def load_recipe(name: str, overrides: Sequence[str] = ()) -> Recipe:
    table = read_table(name, overrides)
    if isinstance(table.get("start_from"), str) and table["start_from"]:
        _inherit(table)
    recipe = parse_table(name, table, Recipe)
    if recipe.pruning.neurons and recipe.language_model.pruning:
        raise InputError("the language model is already pruned; leave pruning.neurons out")
    return recipe


def _inherit(table: dict[str, Any]) -> None:
    """Take what the starting model's weights fix from that model."""
    inherited = msgspec.to_builtins(open_folder(table["start_from"]).description)
    for section in _FIXED_BY_WEIGHTS:
        if section in table:
            raise InputError(f"[{section}] is fixed by the model in start_from; remove one of them")
        table[section] = inherited[section]
    reading = table.get("reading", {})
    table["reading"] = inherited["reading"] | reading if isinstance(reading, dict) else reading
