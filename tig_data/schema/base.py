"""What all schema models share."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from tig_data.actions import KEYS

FORMAT_VERSION = 1

if TYPE_CHECKING:
    ActionKey = str
else:
    ActionKey = Literal[KEYS]

Count = Annotated[int, Field(ge=0, le=2**31 - 1)]
Percent = Annotated[int, Field(ge=0, le=100)]
# The largest integer that every JSON reader holds exactly.
Long = Annotated[int, Field(ge=0, le=2**53)]
Text = Annotated[str, Field(min_length=1)]


class Model(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False, defer_build=True
    )
