"""The formats that are single documents: an action, a priority table, a bundle's manifest."""

from typing import Annotated, Literal

from pydantic import Field

from tig_data.schema.base import ActionKey, Count, Long, Model, Text

Split = Literal["train", "validation", "test"]


class MacroAction(Model):
    """One of the 44 things that a player can do next."""

    id: Annotated[int, Field(ge=0, le=43)]
    """Its number in the paper's Table 5."""
    key: ActionKey
    """Its name in data."""
    category: Text
    """Its group in the paper's table."""
    name: Text
    """Its English display name."""
    name_zh: Text
    """Its Chinese display name."""


class PriorityTable(Model):
    """Which action wins when several fall within a window. It covers every action but none."""

    extends: Text | None = None
    """A preset that gives the priorities which this table leaves out."""
    priorities: dict[str, float]
    """A number for each action or category. Higher wins, and an action's entry beats its category's."""


class Labelling(Model):
    """The settings of a relabelling."""

    priorities: dict[str, float]
    """The priority of every action but none."""
    fill: Text
    """The fill window, such as 15s or 15frames."""
    overwrite: Text
    """The overwrite window."""


class Filters(Model):
    """Which rows were let into a bundle."""

    min_skill: Annotated[float, Field(ge=0, le=1)] | None = None
    """The lowest skill kept."""
    max_rows_per_match: Count | None = None
    """The cap on rows from one match."""


class DataFile(Model):
    """One Parquet file of a bundle."""

    path: Annotated[str, Field(pattern=r"^data/[A-Za-z0-9_-]+\.parquet$")]
    """Its path inside the bundle."""
    split: Split
    """The split that it belongs to."""
    rows: Long
    """Its number of rows."""
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    """The SHA-256 of its bytes."""


class BundleManifest(Model):
    """What a bundle holds and how it was made."""

    format_version: Annotated[int, Field(ge=1)]
    """The version of the bundle format."""
    name: Text | None = None
    """The name and version of a published bundle."""
    game: Text
    """The game's key."""
    source: Text | None = None
    """What recorded the matches. Several sources are joined with a plus sign."""
    simulated: bool
    """Whether any of the matches were played by scripts."""
    candidates: list[ActionKey]
    """The actions that the source can produce. Prompts offer exactly these."""
    labelling: Labelling | None = None
    """The priorities and windows behind the labels. Null if the labels were made elsewhere."""
    horizon_ms: Count | None = None
    """How far past each row its detections are kept. Null if there were none to keep."""
    filters: Filters
    """Which rows were let in."""
    seed: Long
    """The seed of the sampling and the shuffle."""
    files: list[DataFile]
    """The data files."""
