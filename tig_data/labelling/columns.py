"""The columns that labelling reads and writes. A RowError names the first value that doesn't fit its column."""

from typing import get_args

import polars as pl

from tig_data.actions import KEYS
from tig_data.errors import RowError
from tig_data.game import find_game
from tig_data.labelling.settings import clock_column
from tig_data.privacy import shown
from tig_data.schema.documents import Labelling
from tig_data.schema.frame import LabelSource
from tig_data.spelling import find_action, unknown_action

ACTION = pl.Enum(KEYS)
LABEL_SOURCE = pl.Enum(get_args(LabelSource))
LABEL_COLUMNS = ("label", "label_source", "label_time_ms", "label_frame")


def needed_columns(settings: Labelling) -> list[str]:
    return ["match_id", "player_id", clock_column(settings), "action"]


def checked_rows(rows: pl.DataFrame, settings: Labelling) -> pl.DataFrame:
    """The `needed_columns` in their types."""
    check_ids(rows)
    time = whole_numbers(rows[clock_column(settings)])
    return rows.select("match_id", "player_id", time, action_keys(rows["action"])).rechunk()


def as_text(labels: pl.LazyFrame) -> pl.LazyFrame:
    return labels.with_columns(pl.col(pl.Enum).cast(pl.String))


def only_game(games: pl.Series) -> str | None:
    """The one game that a `game` column names."""
    keys = {
        name: game.key if (game := find_game(name)) else str(name)
        for name in games.drop_nulls().unique(maintain_order=True)
    }
    first = next(iter(keys.values()), None)
    if other := next((name for name, key in keys.items() if key != first), None):
        raise RowError(_first(games == other), f"game {shown(other)} after {shown(first)}; a table holds one game")
    return first


def check_ids(rows: pl.DataFrame) -> None:
    for name in ("match_id", "player_id"):
        if rows[name].has_nulls():
            raise RowError(_first(rows[name].is_null()), f"{name} is empty")
        if rows[name].dtype.is_nested():
            raise RowError(0, f"{name} holds lists or objects; expected text or a number")


def whole_numbers(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        numbers = column.str.strip_chars().str.strip_suffix(".0").cast(pl.Int64, strict=False)
    elif column.dtype.is_numeric():
        numbers = column.cast(pl.Int64, strict=False)
        numbers = numbers if column.dtype.is_integer() else numbers.set((numbers != column).fill_null(True), None)
    else:
        numbers = pl.Series(column.name, [None] * len(column), pl.Int64)
    if numbers.has_nulls():
        index = _first(numbers.is_null())
        raise RowError(index, f"{column.name} is {shown(column[index])}; expected a whole number, like 1500")
    return numbers


def action_keys(column: pl.Series) -> pl.Series:
    """Actions given by key, id or name, as an enum of keys."""
    if column.dtype == ACTION:
        return column
    if column.dtype.is_nested():
        raise RowError(_first(column.is_not_null()), f"{column.name} holds lists or objects; expected one action")
    text = column.fill_nan(None).cast(pl.String) if column.dtype.is_float() else column.cast(pl.String)
    keys = text.cast(ACTION, strict=False)
    if keys.null_count() == text.null_count():
        return keys
    spellings = {}
    for spelling in text.filter(keys.is_null()).drop_nulls().unique(maintain_order=True):
        spellings[spelling] = find_action(spelling)
        if spellings[spelling] is None and spelling.strip():
            raise RowError(_first(text == spelling), unknown_action(spelling))
    return text.replace(spellings).cast(ACTION)


def _first(mask: pl.Series) -> int:
    return int(mask.arg_true()[0]) if mask.any() else 0
