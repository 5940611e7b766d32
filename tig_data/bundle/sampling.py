"""Which frames enter a bundle, in which split and order.

Every draw is a hash of the seed and the row's identity, so neither the input's order nor a library's version matters.
"""

import hashlib
from collections.abc import Mapping

import polars as pl

from tig_data.schema.documents import Filters, Split
from tig_data.shards.pieces import SHARD_ROWS, Piece, height
from tig_data.shards.regrouping import nth_key
from tig_data.shards.running import Run

MINUTE_MS = 60_000
_FRAME, _CAP, _BALANCE, _SHUFFLE = range(4)

Outcome = tuple[str, bool]  # a split, and `won`


def split_of(match_id: str) -> Split:
    tenth = _hash(match_id) % 10
    return "test" if tenth == 9 else "validation" if tenth == 8 else "train"


def sample(living: pl.DataFrame, seed: int, filters: Filters) -> pl.DataFrame:
    """Choose among whole matches' rows, by `match_id`, `player_id`, `time_ms`, `won` and `skill`.

    They get their `split`, and two draws for the steps that span all matches: `balance` and `shuffle`.
    """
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
    return rows.with_columns(balance=_draw(_BALANCE), shuffle=_draw(_SHUFFLE)).drop("luck")


def balance_limits(run: Run, draws: Mapping[Outcome, list[Piece]]) -> dict[Outcome, int]:
    """The highest `balance` to keep of each split's winners and losers, so that there are as many of both."""
    limits = {}
    for (split, won), pieces in draws.items():
        if rank := min(height(pieces), height(draws.get((split, not won), ()))):
            limits[split, won] = nth_key(run, pieces, rank - 1, SHARD_ROWS)
    return limits


def is_in_balance(limits: Mapping[Outcome, int]) -> pl.Expr:
    kept = (
        (pl.col("split") == split) & (pl.col("won") == won) & (pl.col("balance") <= pl.lit(limit, pl.UInt64))
        for (split, won), limit in limits.items()
    )
    return pl.any_horizontal(pl.col("won").is_null(), *kept)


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
