"""The relabelling rule: from sparse detections to a label for every row."""

from collections.abc import Mapping
from typing import TypeVar, get_args

import polars as pl

from tig_data.actions import BY_KEY, KEYS, NONE
from tig_data.errors import RowError, TigError
from tig_data.files.table import missing_columns
from tig_data.game import find_game, load_game
from tig_data.priorities import Priorities, load_priorities
from tig_data.privacy import shown
from tig_data.schema.documents import Labelling
from tig_data.schema.frame import LabelSource
from tig_data.spelling import find_action, unknown_action
from tig_data.windows import Window

ACTION = pl.Enum(KEYS)
LABEL_SOURCE = pl.Enum(get_args(LabelSource))
LABEL_COLUMNS = ("label", "label_source", "label_time_ms", "label_frame")

Frames = TypeVar("Frames", pl.DataFrame, pl.LazyFrame)


def relabel(
    frames: Frames, priorities: Priorities = "paper", fill: str | None = None, overwrite: str | None = None
) -> Frames:
    """Add `label`, `label_source` and `label_time_ms` to every row, keeping the rows' order.

    `priorities` is a preset's name, a file or a mapping. Windows are written like "15s" or "15frames", and
    default to those of the game in the `game` column.
    """
    present = frames.collect_schema().names()
    games = frames.lazy().select("game").collect().to_series() if "game" in present else None
    settings = settle(priorities, fill, overwrite, games)
    if problem := missing_columns(needed_columns(settings), present, present):
        raise TigError(problem)
    labels = label_rows(frames.lazy().select(needed_columns(settings)).collect(), settings)
    stale = [name for name in LABEL_COLUMNS if name in present and name not in labels.columns]
    return frames.drop(stale).with_columns(as_text(labels.lazy()).collect())


def settle(priorities: Priorities, fill: str | None, overwrite: str | None, games: pl.Series | None) -> Labelling:
    """The full settings, with the game's defaults for windows that aren't given."""
    game = only_game(games)
    if fill is None or overwrite is None:
        defaults = load_game(game).windows
        fill, overwrite = (
            defaults.fill if fill is None else fill,
            defaults.overwrite if overwrite is None else overwrite,
        )
    windows = [Window.parse(fill), Window.parse(overwrite)]
    if len({window.in_frames for window in windows if window.size}) > 1:
        raise TigError(f"fill is {fill} and overwrite is {overwrite}; give both in frames, or both as durations")
    in_frames = any(window.in_frames for window in windows if window.size) or all(w.in_frames for w in windows)
    fill, overwrite = (str(Window(window.size, in_frames)) for window in windows)
    return Labelling(priorities=load_priorities(priorities), fill=fill, overwrite=overwrite)


def only_game(games: pl.Series | None) -> str | None:
    """The one game that a `game` column names."""
    if games is None:
        return None
    keys = {
        name: game.key if (game := find_game(name)) else str(name)
        for name in games.drop_nulls().unique(maintain_order=True)
    }
    first = next(iter(keys.values()), None)
    if other := next((name for name, key in keys.items() if key != first), None):
        raise RowError(_first(games == other), f"game {shown(other)} after {shown(first)}; a table holds one game")
    return first


def needed_columns(settings: Labelling) -> list[str]:
    return ["match_id", "player_id", "frame" if Window.parse(settings.fill).in_frames else "time_ms", "action"]


def label_rows(rows: pl.DataFrame, settings: Labelling) -> pl.DataFrame:
    """The three label columns for rows that have the `needed_columns`."""
    clock = needed_columns(settings)[2]
    windows = Window.parse(settings.fill).size, Window.parse(settings.overwrite).size
    time, action = whole_numbers(rows[clock]), action_keys(rows["action"])
    moment, (fill, overwrite) = one_clock(player_numbers(rows), time, *windows)

    detections = (
        pl.DataFrame({"moment": moment, "action": action})
        .filter(pl.col("action") != NONE)
        .with_columns(weakness=_weakness(settings.priorities).gather(action.filter(action != NONE).to_physical()))
        .sort("moment", "weakness", "action")
    )
    found = detections["moment"]
    earliest = found.search_sorted(moment, "left")
    # One more entry, out of every window's reach, for rows after the last detection.
    moments = found.extend_constant(None, 1)
    wait = moments.gather(earliest) - moment
    earliest = earliest.set(~(wait <= fill).fill_null(False), None)
    count = found.search_sorted(moment + overwrite, "right") - earliest
    winner = _strongest(detections["weakness"], earliest, count)

    delay = pl.col("delay")
    source = {name: pl.lit(name, LABEL_SOURCE) for name in get_args(LabelSource)}
    return pl.DataFrame(
        {"label": detections["action"].gather(winner), "delay": moments.gather(winner) - moment, "wait": wait}
    ).select(
        pl.col("label").fill_null(NONE),
        pl.when(delay == 0)
        .then(source["detected"])
        .when(delay == pl.col("wait"))
        .then(source["filled"])
        .when(delay.is_not_null())
        .then(source["overwritten"])
        .otherwise(source["none"])
        .alias("label_source"),
        (delay.cast(pl.Int64) + time).alias(f"label_{clock}"),
    )


def as_text(labels: pl.LazyFrame) -> pl.LazyFrame:
    return labels.with_columns(pl.col(pl.Enum).cast(pl.String))


def one_clock(player: pl.Series, time: pl.Series, *windows: int) -> tuple[pl.Series, list[pl.Series]]:
    """Lay all players' times end to end, further apart than any window, so that one sorted search serves all.

    The windows come back cut to the length of the data, which changes no result.
    """
    start, end, players = (int(value or 0) for value in (time.min(), time.max(), player.max()))  # type: ignore[arg-type]
    length = end - start
    stride = 2 * length + 1
    dtype = pl.Int64 if stride * (players + 1) < 2**63 else pl.Int128
    step, zero, *cut = (pl.Series([n], dtype=dtype) for n in (stride, start, *(min(w, length) for w in windows)))
    return player.cast(dtype) * step + (time.cast(dtype) - zero), cut


def player_numbers(rows: pl.DataFrame) -> pl.Series:
    """A number for each match and player."""
    for name in ("match_id", "player_id"):
        if rows[name].has_nulls():
            raise RowError(_first(rows[name].is_null()), f"{name} is empty")
        if rows[name].dtype.is_nested():
            raise RowError(0, f"{name} holds lists or objects; expected text or a number")
    # Rows mostly come in runs of one player, so only the first of each run is looked up.
    ids = pl.col("match_id", "player_id")
    starts = rows.select(pl.any_horizontal(ids.ne_missing(ids.shift()))).to_series()
    runs = rows.select(ids).filter(starts).with_row_index().select(pl.col("index").min().over("match_id", "player_id"))
    return runs.to_series().gather(starts.cum_sum() - 1)


def whole_numbers(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        numbers = column.str.strip_chars().str.strip_suffix(".0").cast(pl.Int64, strict=False)
    elif column.dtype.is_numeric():
        numbers = column.cast(pl.Int64, strict=False)
        numbers = numbers if column.dtype.is_integer() else numbers.set((numbers != column).fill_null(True), None)
    else:
        numbers = pl.Series([None] * len(column), dtype=pl.Int64)
    if numbers.has_nulls():
        index = _first(numbers.is_null())
        raise RowError(index, f"{column.name} is {shown(column[index])}; expected a whole number, like 1500")
    return numbers


def action_keys(column: pl.Series) -> pl.Series:
    """Actions given by key, id or name, as an enum of keys."""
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


def _weakness(priorities: Mapping[str, float]) -> pl.Series:
    """By action id: 0 for the highest priority, 1 for the next, and so on."""
    levels = sorted(set(priorities.values()), reverse=True)
    return pl.Series([levels.index(priorities[key]) if key != NONE else 0 for key in BY_KEY], dtype=pl.UInt64)


def _strongest(weakness: pl.Series, start: pl.Series, count: pl.Series) -> pl.Series:
    """The index of the strongest, then first, of `count` detections from `start`; `start` itself for none.

    `best` holds the winner of every run of 2, then 4, then 8 detections. Two such runs cover any range.
    """
    size = len(weakness)
    best = weakness * size + pl.int_range(size, dtype=pl.UInt64, eager=True)
    winner, run = start.clone(), 1
    contested = (count > 1).arg_true()
    while len(contested):
        best = pl.select(pl.min_horizontal(best, best.shift(-run))).to_series()
        run *= 2
        is_covered = count.gather(contested) < 2 * run
        rows, contested = contested.filter(is_covered), contested.filter(~is_covered)
        first = start.gather(rows)
        pair = pl.select(pl.min_horizontal(best.gather(first), best.gather(first + count.gather(rows) - run)))
        winner.scatter(rows, (pair.to_series() % size).cast(winner.dtype))
    return winner


def _first(mask: pl.Series) -> int:
    return int(mask.arg_true()[0]) if mask.any() else 0
