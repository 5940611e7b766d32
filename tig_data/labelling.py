"""The relabelling rule: from sparse detections to a label for every row."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar, get_args

import numpy as np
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
BLOCK_ROWS = 250_000

# Once glibc has seen so large a block freed, it reuses NumPy's smaller ones and stops asking the system for each.
np.empty(30 * 2**20, np.uint8)

Numbers = np.typing.NDArray[np.integer[Any]]
Frames = TypeVar("Frames", pl.DataFrame, pl.LazyFrame)


def relabel(
    frames: Frames, priorities: Priorities = "paper", fill: str | None = None, overwrite: str | None = None
) -> Frames:
    """Add `label`, `label_source` and `label_time_ms` to every row, keeping the rows' order.

    `priorities` is a preset's name, a file or a mapping. Windows are written like "15s" or "15frames", and
    default to those of the game in the `game` column.
    """
    present = frames.collect_schema().names()
    game = only_game(frames.lazy().select("game").collect().to_series()) if "game" in present else None
    settings = settle(priorities, fill, overwrite, game)
    if problem := missing_columns(needed_columns(settings), present, present):
        raise TigError(problem)
    rows = checked_rows(frames.lazy().select(needed_columns(settings)).collect(), settings)
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        labels = pl.concat(pool.map(partial(label_rows, settings=settings), _blocks(rows)))
    stale = [name for name in LABEL_COLUMNS if name in present and name not in labels.columns]
    return frames.drop(stale).with_columns(as_text(labels.lazy()).collect())


def _blocks(rows: pl.DataFrame) -> list[pl.DataFrame]:
    """Of whole players, if each one's rows follow one another. Blocks fit in the processor's cache, and are faster."""
    if rows.height <= BLOCK_ROWS or not (players := player_numbers(rows)).is_sorted():
        return [rows]
    cuts = players.search_sorted(players.gather_every(BLOCK_ROWS), "left").unique(maintain_order=True)
    return [rows[start:stop] for start, stop in pairwise([*cuts, rows.height])]


def settle(priorities: Priorities, fill: str | None, overwrite: str | None, game: str | None) -> Labelling:
    """The full settings, with the game's defaults for windows that aren't given."""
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


def needed_columns(settings: Labelling) -> list[str]:
    return ["match_id", "player_id", "frame" if Window.parse(settings.fill).in_frames else "time_ms", "action"]


def checked_rows(rows: pl.DataFrame, settings: Labelling) -> pl.DataFrame:
    """The `needed_columns` in their types. A RowError names the first value that has none."""
    check_ids(rows)
    time = whole_numbers(rows[needed_columns(settings)[2]])
    return rows.select("match_id", "player_id", time, action_keys(rows["action"])).rechunk()


def label_rows(rows: pl.DataFrame, settings: Labelling) -> pl.DataFrame:
    """The three label columns for `checked_rows`."""
    clock = needed_columns(settings)[2]
    windows = Window.parse(settings.fill).size, Window.parse(settings.overwrite).size
    time, action = rows[clock], rows["action"]
    moment, (fill, overwrite) = one_clock(player_numbers(rows), time, *windows)

    is_detection = action != NONE
    detections = pl.DataFrame({"moment": moment, "time": time, "action": action}).filter(is_detection)
    if not (is_sorted := detections["moment"].is_sorted()):
        detections = detections.sort("moment")
    found = detections["moment"]
    first = found.search_sorted(moment, "left")
    nearest = found.extend_constant(None, 1).gather(first)
    has_label = (nearest <= moment + fill).fill_null(False).to_numpy()
    # The candidates are the nearest detection, those of the same time, and all others in the overwrite window.
    last_moment = pl.select(pl.max_horizontal(nearest, moment + overwrite)).to_series()
    start = first.to_numpy().astype(np.intp)
    end = np.maximum(found.search_sorted(last_moment, "right").to_numpy(), start + 1)

    # Detections of one time share a turn. Each array gets one more entry, for the rows after the last detection.
    turns = first.filter(is_detection) if is_sorted else first.filter(is_detection).sort()
    ids, times, turn = (np.append(c.to_physical(), 0) for c in (detections["action"], detections["time"], turns))
    # The lowest of these is the highest priority, then the earliest, then the lowest id.
    winner = _lowest(_weakness(settings.priorities)[ids] << 48 | turn << 8 | ids, start, end)
    label_time = times[winner >> 8 & 2**40 - 1]
    steps = (label_time != time.to_numpy()).view(np.uint8) + (label_time != times[start])  # in LabelSource's order
    return pl.DataFrame(
        {
            "label": pl.Series(winner.astype(np.uint8) * has_label).cat.to(ACTION),
            "label_source": pl.Series(np.where(has_label, steps, np.uint8(3))).cat.to(LABEL_SOURCE),
            f"label_{clock}": pl.Series(label_time).set(pl.Series(~has_label), None),
        }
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


def check_ids(rows: pl.DataFrame) -> None:
    for name in ("match_id", "player_id"):
        if rows[name].has_nulls():
            raise RowError(_first(rows[name].is_null()), f"{name} is empty")
        if rows[name].dtype.is_nested():
            raise RowError(0, f"{name} holds lists or objects; expected text or a number")


def player_numbers(rows: pl.DataFrame) -> pl.Series:
    """A number for each match and player."""
    # Rows mostly come in runs of one player, so only the first of each run is looked up.
    ids = rows.select("match_id", "player_id")
    changes = (ids["match_id"][1:] != ids["match_id"][:-1]) | (ids["player_id"][1:] != ids["player_id"][:-1])
    starts = np.append(0, np.flatnonzero(changes.to_numpy()) + 1)[: ids.height]
    firsts = ids[starts].with_row_index().select(pl.col("index").min().over("match_id", "player_id"))
    return pl.Series(firsts.to_series().to_numpy().repeat(np.diff(starts, append=ids.height)))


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


def _weakness(priorities: Mapping[str, float]) -> Numbers:
    """By action id: 0 for the highest priority, 1 for the next, and so on."""
    levels = sorted(set(priorities.values()), reverse=True)
    return np.array([levels.index(priorities[key]) if key != NONE else 0 for key in BY_KEY], np.int64)


def _lowest(values: Numbers, start: Numbers, end: Numbers) -> Numbers:
    """The minimum of each range, from those of all runs of 1, 2, 4 and more values. Two such runs cover any range."""
    sizes = end - start
    level_of = np.log2(np.arange(sizes.max(initial=1) + 1).clip(1)).astype(np.int64)
    runs = np.tile(values, (level_of[-1] + 1, 1))
    for level in range(1, len(runs)):
        half = 2 ** (level - 1)
        np.minimum(runs[level - 1, :-half], runs[level - 1, half:], out=runs[level, :-half])
    row = level_of * len(values)
    lowest: Numbers = np.minimum(runs.take(row[sizes] + start), runs.take((row - 2**level_of)[sizes] + end))
    return lowest


def _first(mask: pl.Series) -> int:
    return int(mask.arg_true()[0]) if mask.any() else 0
