"""What the `[training]` section of every recipe tells the loop."""

from typing import Annotated, Literal

from msgspec import Meta

from slqa.runtime.description import Positive, Settings

Rate = Annotated[float, Meta(ge=0, lt=1)]
Weight = Annotated[float, Meta(ge=0)]


class LoopSettings(Settings, frozen=True, kw_only=True):
    epochs: Annotated[float, Meta(gt=0, le=10_000)] = 2.0
    optimiser: Literal["adamw", "adamax", "adadelta"] = "adamw"
    learning_rate: Annotated[float, Meta(gt=0)] = 0.0015
    warm_up: Rate = 0.05  # share of steps; the rate then falls linearly to zero
    weight_decay: Weight = 0.01
    dropout: Rate = 0.1
    clip_norm: Annotated[float, Meta(gt=0)] = 5.0
    precision: Literal["auto", "mixed", "full"] = "auto"  # auto: mixed on a GPU that has bfloat16
    seed: Annotated[int, Meta(ge=0)] = 0
    validations: Positive = 10
