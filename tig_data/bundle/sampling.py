"""Which frames enter a bundle, in which split and order.

Every draw is a hash of the seed and the row's identity, so neither the input's order nor a library's version matters.
"""

import hashlib

import polars as pl

from tig_data.schema.documents import Filters, Split

MINUTE_MS = 60_000
_FRAME, _CAP, _BALANCE, _SHUFFLE = range(4)


def split_of(match_id: str) -> Split:
    tenth = _hash(match_id) % 10
    return "test" if tenth == 9 else "validation" if tenth == 8 else "train"


def sample(living: pl.DataFrame, seed: int, filters: Filters) -> pl.DataFrame:
    """Choose among rows with `match_id`, `player_id`, `time_ms`, `won` and `skill`, and add their `split`."""
    if filters.min_skill is not None:
        living = living.filter(pl.col("skill") >= filters.min_skill)
    key = ["match_id", "player_id"]
    players = pl.DataFrame(
        [
            (*ids, split_of(ids[0]), _hash(f"{seed}:{ids[0]}:{ids[1]}"))
            for ids in living.select(key).unique().iter_rows()
        ],
        schema={**living.select(key).schema, "split": pl.String, "luck": pl.UInt64},
        orient="row",
    )
    rows = living.join(players, on=key, maintain_order="left")
    rows = rows.with_columns(luck=_mix(pl.col("luck") + _mix(pl.col("time_ms").cast(pl.UInt64))))

    rows = rows.filter(_rank(_FRAME).over(*key, pl.col("time_ms") // MINUTE_MS) == 1)
    if filters.max_rows_per_match is not None:
        # Winners and losers take turns, so that balancing has little left to drop.
        rows = rows.with_columns(turn=_rank(_CAP).over("match_id", "won"))
        place = pl.struct("turn", draw=_draw(_CAP)).rank("ordinal").over("match_id")
        rows = rows.filter(place <= filters.max_rows_per_match).drop("turn")
    won = pl.col("won")
    quota = pl.min_horizontal(won.sum(), (~won).sum()).over("split")
    rows = rows.filter(won.is_null() | (_rank(_BALANCE).over("split", "won") <= quota))
    return rows.sort(_draw(_SHUFFLE)).drop("luck")


def _rank(purpose: int) -> pl.Expr:
    return _draw(purpose).rank("ordinal")


def _draw(purpose: int) -> pl.Expr:
    return _mix(pl.col("luck") + pl.lit(purpose, pl.UInt64))


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])


def _mix(number: pl.Expr) -> pl.Expr:
    """SplitMix64's finaliser. Polars wraps on overflow, and has division where this wants a shift."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        number = (number ^ (number // pl.lit(2**shift, pl.UInt64))) * pl.lit(factor, pl.UInt64)
    return number
