"""From a user's choice of one model or several to the engine that runs them."""

from collections.abc import Sequence
from statistics import fmean

import msgspec
from msgspec.structs import replace

from slqa.reading.engine import Engine, Member
from slqa.runtime.folder import DEFAULT_READER, Model, ModelFolder, open_folder
from slqa.runtime.language_model import LanguageModel
from slqa.runtime.network import Network


def open_members(model: Model | Sequence[Model] | None) -> list[ModelFolder]:
    """The shipped reader, where no model is named."""
    if isinstance(model, str) or not isinstance(model, Sequence):
        return [open_folder(DEFAULT_READER if model is None else model)]
    return [open_folder(named) for named in model or [DEFAULT_READER]]


def load_engine(folders: Sequence[ModelFolder], threads: int) -> Engine:
    """An ensemble has its first member's windows, the longest answer and the mean threshold."""
    members: list[Member] = []
    opened: dict[bytes, LanguageModel] = {}
    for folder in folders:
        own, inputs = folder.description, folder.description.language_model
        # By hashes and not by name, since copies of one language model may be anywhere.
        key = msgspec.json.encode([inputs.sha256, inputs.layers], order="sorted")
        if key not in opened or not inputs.sha256:
            opened[key] = LanguageModel(inputs, threads, folder.path)
        network = Network(own.network, folder.weights, own.weights_sha256, threads)
        members.append(Member(opened[key], network))
    readings = [folder.description.reading for folder in folders]
    settings = replace(
        readings[0],
        max_answer_words=max(reading.max_answer_words for reading in readings),
        min_score=fmean(reading.min_score for reading in readings),
    )
    return Engine(members, settings, threads)
