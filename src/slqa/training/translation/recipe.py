"""The recipe of a translator."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta

from slqa.runtime.description import Positive, Settings
from slqa.training.loop_settings import LoopSettings
from slqa.training.recipe_files import parse_table, read_table


class TranslatorSettings(Settings, frozen=True, kw_only=True):
    attention: bool = True  # without it, the decoder sees one fixed vector
    hidden: Positive = 96  # units a direction in the encoder; everything else is twice as wide
    vocabulary: Annotated[int, Meta(ge=16)] = 4000  # word pieces in each language


class ParallelDataSettings(Settings, frozen=True, kw_only=True):
    """Each set is two files, such as `train.en` and `train.de`, gzipped or not."""

    folder: str = "."
    train: str = "train"
    dev: str = "val"  # chooses the checkpoint
    test: str = "test"  # is translated once, at the end
    languages: tuple[str, str] = ("en", "de")  # from, to
    source: str = ""  # where to get the files, said when they are missing
    most_pairs: Positive | None = None  # of each set, to try a setting quickly


class TranslatorTrainingSettings(LoopSettings, frozen=True, kw_only=True):
    batch_size: Positive = 64


class TranslatorRecipe(Settings, frozen=True, kw_only=True):
    kind: Literal["translator"] = "translator"
    network: TranslatorSettings = TranslatorSettings()
    data: ParallelDataSettings = ParallelDataSettings()
    training: TranslatorTrainingSettings = TranslatorTrainingSettings()


def load_translator_recipe(name: str, overrides: Sequence[str] = ()) -> TranslatorRecipe:
    return parse_table(name, read_table(name, overrides), TranslatorRecipe)
