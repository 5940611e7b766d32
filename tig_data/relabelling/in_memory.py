"""Relabel a Polars frame."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import TypeVar

import numpy as np
import polars as pl

from tig_data.errors import TigError
from tig_data.files.table import missing_columns
from tig_data.labelling.clock import player_runs
from tig_data.labelling.columns import LABEL_COLUMNS, as_text, checked_rows, needed_columns, only_game
from tig_data.labelling.rule import label_rows
from tig_data.labelling.settings import settle
from tig_data.priorities import Priorities
from tig_data.shards.pieces import SHARD_ROWS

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
    if rows.height <= SHARD_ROWS or rows["match_id", "player_id"][starts := player_runs(rows)].is_duplicated().any():
        return [rows]
    _, firsts = np.unique(starts // SHARD_ROWS, return_index=True)
    return [rows[start:stop] for start, stop in pairwise([*starts[firsts].tolist(), rows.height])]
