"""Parts that the requests of several routes share."""

from collections.abc import Iterable
from typing import Annotated, TypeAlias

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag
from starlette.exceptions import HTTPException

from slqa.server import limits

ONE, SEVERAL = "(one)", "(several)"
#: Chooses a side of `X | list[X]`. A plain union would report how a wrong value fails both.
BY_NUMBER = Discriminator(lambda value: SEVERAL if isinstance(value, list) else ONE)

Texts: TypeAlias = Annotated[list[str], Field(max_length=limits.MOST_TEXTS)]
TextOrTexts: TypeAlias = Annotated[
    Annotated[str, Tag(ONE)] | Annotated[Texts, Tag(SEVERAL)], BY_NUMBER
]
TopK: TypeAlias = Annotated[int, Field(ge=1, le=limits.MOST_ANSWERS)]


class Body(BaseModel):
    """Nothing is converted: `"3"` and `true` are not numbers, and neither is NaN."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)


def check_length(contexts: Iterable[str]) -> None:
    if sum(map(len, contexts)) > limits.MOST_CHARACTERS:
        raise HTTPException(
            413,
            f"the context is longer than the limit of {limits.MOST_CHARACTERS:,} characters; "
            "send a part of it, or index it and serve the index",
        )
