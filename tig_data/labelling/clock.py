"""All players' times end to end on one clock, so that one sorted search serves them all."""

from typing import NamedTuple

import numpy as np
import polars as pl


class Clock(NamedTuple):
    moment: pl.Series  # of each row, with players further apart than any window
    never: int  # a moment out of every row's reach
    windows: list[pl.Series]  # cut to the length of the data, which changes no result


def one_clock(rows: pl.DataFrame, column: str, *windows: int) -> Clock:
    time, starts = rows[column], player_runs(rows)
    ids = rows["match_id", "player_id"][starts].with_row_index("run")
    players = ids.select(pl.min("run").over("match_id", "player_id")).to_series().to_numpy().astype(np.int64)
    player = pl.Series(players.repeat(np.diff(starts, append=rows.height)))

    start, end = (int(value or 0) for value in (time.min(), time.max()))  # type: ignore[arg-type]
    stride = 2 * (length := end - start) + 1
    dtype = pl.Int64 if (never := stride * len(starts)) < 2**63 else pl.Int128
    step, zero, *cut = (pl.Series([n], dtype=dtype) for n in (stride, start, *(min(w, length) for w in windows)))
    return Clock(player.cast(dtype) * step + (time.cast(dtype) - zero), never, cut)


def player_runs(rows: pl.DataFrame) -> np.typing.NDArray[np.intp]:
    """Where each run of one player's rows starts. Rows mostly come in long runs, which saves looking up each."""
    match, player = rows["match_id"], rows["player_id"]
    changes = (match[1:] != match[:-1]) | (player[1:] != player[:-1])
    return np.append(0, changes.arg_true().to_numpy() + 1)[: rows.height]
