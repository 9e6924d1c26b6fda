"""What a matcher's `model.json` says. Recipes use the same sections."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from slqa.runtime.description import LanguageModelSettings, Positive, Settings

FORMAT_VERSION = 1
KIND = "slqa-matcher"

#: A word is spelt by this many of its UTF-8 bytes, so a model needs no alphabet of its own.
SPELLING_BYTES = 12

Strategy: TypeAlias = Literal["full", "max-pooling", "attentive", "max-attentive"]
Direction: TypeAlias = Literal["p-to-q", "q-to-p"]
ModelName: TypeAlias = Literal["bimpm", "gru", "oarnn", "iarnn-word", "iarnn-context", "iarnn-gate"]
MatchingTask: TypeAlias = Literal["rank", "classify"]
Size = Annotated[int, Meta(ge=0)]  # 0 leaves the part out

STRATEGIES: tuple[Strategy, ...] = ("full", "max-pooling", "attentive", "max-attentive")


class MatcherSettings(Settings, frozen=True, kw_only=True):
    """What a matcher's weights fix. Save for `projection`, the defaults are BiMPM's paper's."""

    model: ModelName = "bimpm"
    word_vectors: bool = True
    language_model: bool = True  # without it, static vectors stand alone
    projection: Size = 128  # of each of those two
    hidden: Positive = 100  # units a direction in the encoder

    # BiMPM alone.
    characters: Size = 50  # units in the LSTM over a word's spelling
    perspectives: Positive = 20
    strategies: Annotated[tuple[Strategy, ...], Meta(min_length=1)] = STRATEGIES
    directions: Annotated[tuple[Direction, ...], Meta(min_length=1)] = ("p-to-q", "q-to-p")
    aggregation: Positive = 100  # units a direction in the second BiLSTM
    # Two additions to the paper.
    direct_matching: bool = False  # the frozen inputs are matched too, before any trained layer
    carried: Size = 0  # values that tell the second BiLSTM which word it was that matched

    # IARNN-WORD and IARNN-CONTEXT alone.
    occam: bool = False

    def __post_init__(self) -> None:
        if not self.word_vectors and not self.language_model:
            raise ValueError("a matcher needs word_vectors, language_model or both")
        if self.occam and self.model not in ("iarnn-word", "iarnn-context"):
            raise ValueError("occam goes only with the models iarnn-word and iarnn-context")


class MatcherDescription(Settings, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    kind: Literal["slqa-matcher"] = "slqa-matcher"
    language_model: LanguageModelSettings
    network: MatcherSettings
    task: MatchingTask
    #: A classifier has an output for each. A ranker has one output, which speaks for the second.
    labels: Annotated[tuple[str, ...], Meta(min_length=2)]
    #: The slope and offset that turn a ranker's output into log-odds.
    calibration: tuple[float, float] = (1.0, 0.0)
    weights_sha256: str
