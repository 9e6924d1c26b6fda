"""From a matcher's settings to its network."""

from typing import TypeAlias

from slqa.networks.bimpm import BiMPM
from slqa.networks.iarnn import AnswerSelector
from slqa.runtime.language_model import InputShape
from slqa.runtime.matcher_description import MatcherSettings

MatcherNetwork: TypeAlias = BiMPM | AnswerSelector


def build_matcher(
    settings: MatcherSettings, inputs: InputShape, outputs: int, dropout: float = 0.0
) -> MatcherNetwork:
    if settings.model == "bimpm":
        return BiMPM(settings, inputs, outputs, dropout)
    return AnswerSelector(settings, inputs, dropout)
