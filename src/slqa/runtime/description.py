"""What `model.json` says about a model. Recipes use the same sections."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

FORMAT_VERSION = 1

Positive = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, le=1)]
FusionKernel = Literal["concat", "projection", "scalar", "vector", "matrix"]
AttentionFunction = Literal["dot", "linear", "bilinear", "trilinear"]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The base of every section: immutable, and strict about misspelt keys."""


class LanguageModelSettings(Settings, frozen=True, kw_only=True, omit_defaults=True):
    """The frozen inputs: a transformer or ELMo, GloVe's word vectors, or one of each."""

    name: str = ""  # a Hugging Face repository, or a folder
    revision: str = "main"
    layers: tuple[Annotated[int, Meta(ge=0)], ...] = ()  # mixed; none above them is run
    vectors: str = ""  # a GloVe file. Without one, the language model's embeddings stand in
    pruning: str = ""  # a file of narrower feed-forward layers, from the model's own folder
    sha256: dict[str, str] = {}  # by file name; training records these

    def __post_init__(self) -> None:
        if bool(self.name) != bool(self.layers) or not (self.name or self.vectors):
            raise ValueError("give a language model's name and layers, or vectors, or all three")


class NetworkSettings(Settings, frozen=True, kw_only=True):
    """What a model's weights fix. The defaults are the paper's full model."""

    projection: Positive = 128  # word vectors and the layer mix are each projected to this
    hidden: Positive = 64  # units a direction in every BiLSTM
    fusion: FusionKernel = "vector"  # table 4
    attention: AttentionFunction = "bilinear"  # the function of co-attention, in table 5
    # The parts that table 3 takes away.
    manual_features: bool = True
    language_model: bool = True  # without it, word vectors are the only input
    self_matching: bool = True  # equations 14 to 16
    multi_hop: bool = True  # without it, plain BiLSTMs stand in for equations 14 to 16, 18 and 19
    bilinear_match: bool = True  # without it, the pointers ignore the question's vector


class ReadingSettings(Settings, frozen=True, kw_only=True):
    """How text is cut and answers are chosen. These may change without training again."""

    max_answer_words: Positive = 16
    window_pieces: Annotated[int, Meta(ge=32)] = 384
    overlap_words: Annotated[int, Meta(ge=0)] = 48
    min_score: Share = 0.2


class Calibration(Settings, frozen=True, kw_only=True):
    """Weights of two logistic models, whose product is an answer's score."""

    #: That the text holds an answer, from the network's strength and a constant.
    answerable: tuple[float, float] = (1.0, 0.0)
    #: That this answer is right if so, from its share, that strength and a constant.
    right: tuple[float, float, float] = (1.0, 0.0, 0.0)


class ReaderDescription(Settings, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    kind: Literal["slqa-reader"] = "slqa-reader"
    language_model: LanguageModelSettings
    network: NetworkSettings
    reading: ReadingSettings
    calibration: Calibration
    weights_sha256: str
