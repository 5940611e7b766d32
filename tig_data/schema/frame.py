"""A row of a frames table or of a bundle."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from tig_data.schema.base import ActionKey, Count, Long, Model, Text
from tig_data.schema.state import GameState

LabelSource = Literal["detected", "filled", "overwritten", "none"]


class Detection(Model):
    """An action detected at or after a row's time."""

    after_ms: Count
    """Milliseconds from the row's time."""
    action: ActionKey
    """The action's key."""


class Frame(Model):
    """One moment of one player's match. Columns of the user's own are allowed."""

    model_config = ConfigDict(extra="allow")

    match_id: Text
    """The match."""
    player_id: Long | Text
    """The main player's slot in the match, never an account."""
    time_ms: Long
    """Game time in milliseconds."""
    action: ActionKey | None = None
    """The action detected at this moment."""
    state: GameState | None = None
    """What the player could see. Null in a row that only carries a detection."""
    game: Text | None = None
    """The game's key: hok or lol. A table holds one game."""
    won: bool | None = None
    """Whether the player's team won the match."""
    skill: Annotated[float, Field(ge=0, le=1)] | None = None
    """The player's skill, from 0 (weakest) to 1 (best)."""
    source: Text | None = None
    """What recorded the match, such as riot or simulator."""
    frame: Long | None = None
    """The frame's number, for windows that are counted in frames."""
    label: ActionKey | None = None
    """The action that relabelling gave this row."""
    label_source: LabelSource | None = None
    """Which step of relabelling gave the label."""
    label_time_ms: Long | None = None
    """When the label's action was detected."""
    label_frame: Long | None = None
    """In which frame the label's action was detected, for windows that are counted in frames."""
    id: Text | Long | None = None
    """A unique name for the row. Every row of a bundle has one."""
    detections: list[Detection] | None = None
    """In a bundle, the player's detections from this row's time up to the manifest's horizon."""
