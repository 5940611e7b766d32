"""Rules that compare rows with each other, or with their game."""

from collections.abc import Callable, Collection, Iterator
from itertools import product
from typing import get_args

import polars as pl

from tig_data.game import LANES, Game, all_games, find_game, load_game
from tig_data.privacy import shown
from tig_data.schema.state import Tier
from tig_data.validation.leaks import Hit

MIN_ROWS_FOR_SKEW = 20
PLAYER = ("match_id", "player_id")
_TOWERS = list(product(("ally", "enemy"), (*LANES, "-"), get_args(Tier)))

Place = Callable[[int], str]


def state_digest(state: pl.Expr) -> list[pl.Expr]:
    """All that these rules need of a state, so that states needn't stay in memory. Towers are bits."""
    tower = pl.element().struct
    name = pl.concat_str(tower["team"], tower["lane"].fill_null("-"), tower["tier"], separator=" ")
    bit = name.replace_strict({" ".join(key): 2**number for number, key in enumerate(_TOWERS)}, return_dtype=pl.Int64)
    towers = state.struct["towers"].list
    return [
        pl.when(state.is_not_null()).then(state.hash()).alias("state"),
        state.struct["clock_ms"],
        towers.eval(bit * tower["standing"]).list.unique().list.sum().alias("standing"),
        towers.eval(bit * ~tower["standing"]).list.unique().list.sum().alias("fallen"),
    ]


def consistency_hits(
    rows: pl.DataFrame, place: Place, game: str | None, candidates: Collection[str] | None
) -> Iterator[Hit]:
    """`rows` has `index`, the flat columns with faulty cells as null, a `state_digest`, `content` and `split`."""
    names = rows["game"].drop_nulls().value_counts(sort=True)["game"]
    known = next((name for name in ([game] if game else names) if find_game(name)), None)
    rules = load_game(known)
    for index, name in (
        rows.filter(pl.col("game").is_in([n for n in names if find_game(n) is not rules]))
        .select("index", "game")
        .rows()
    ):
        expected = rules.key if find_game(name) else " or ".join(g.key for g in all_games())
        yield Hit(index, "one-game", "game", f"found {shown(name)}, expected {expected}; a table holds one game")
    for column in ("action", "label"):
        offered = [key for key in rules.actions if candidates is None or key in candidates]
        for index, key in rows.filter(~pl.col(column).is_in(offered)).select("index", column).rows():
            cause = (
                f"{rules.name} has no {key}"
                if key in rules.lacks_actions
                else f"{key} is not among the manifest's candidates"
            )
            yield Hit(index, "action-not-in-game", column, cause)

    repeats = _repeats(rows, "content")
    for index, first in repeats:
        yield Hit(index, "duplicate-row", "", f"the same as {place(first)}")
    rows = rows.filter(~pl.col("index").is_in([index for index, _ in repeats]))
    for index, first in _repeats(rows, "id"):
        yield Hit(index, "duplicate-id", "id", f"{place(first)} has this id too")

    # Before anyone has moved, different matches may well look the same.
    start = pl.when(pl.col("clock_ms") == 0).then(pl.concat_str(PLAYER, separator="\0")).otherwise(pl.lit(""))
    for index, value, usual, other in _dissent(rows.with_columns(start=start), "label", "state", "start"):
        yield Hit(index, "conflicting-labels", "label", f"{value}, but the same state is {usual} in {place(other)}")
    for index, value, _, other in _dissent(rows, "won", *PLAYER):
        yield Hit(
            index,
            "won-changes",
            "won",
            f"{shown(value)}, but {shown(not value)} for this player and match in {place(other)}",
        )
    for index, value, usual, other in _dissent(rows, "split", "match_id"):
        yield Hit(
            index, "match-in-two-splits", "match_id", f"in {shown(value)} here, and in {shown(usual)} in {place(other)}"
        )
    yield from _returning_towers(rows, rules, place)


def skews(rows: pl.DataFrame) -> Iterator[tuple[str, str, str]]:
    """Warnings, as rule, field and message. Where there are states, only their rows count."""
    rows = rows.drop_nulls("state") if rows["state"].count() else rows
    won, labels = rows["won"].drop_nulls(), rows["label"].drop_nulls()
    if len(won) >= MIN_ROWS_FOR_SKEW and not 0.4 <= (share := won.sum() / len(won)) <= 0.6:
        yield "skewed-wins", "won", f"{share:.0%} of {len(won):,} rows are from winners"
    if len(labels) >= MIN_ROWS_FOR_SKEW:
        label, count = labels.value_counts(sort=True).row(0)
        if count > len(labels) / 2:
            yield "skewed-labels", "label", f"{count / len(labels):.0%} of {len(labels):,} labels are {label}"


def _repeats(rows: pl.DataFrame, column: str) -> list[tuple[int, int]]:
    firsts = rows.drop_nulls(column).select("index", first=pl.col("index").min().over(column))
    return firsts.filter(pl.col("index") != pl.col("first")).rows()


def _dissent(rows: pl.DataFrame, column: str, *keys: str) -> list[tuple[int, object, object, int]]:
    """Rows that differ from most of their group (of equals, from the first): index, value, the usual, and its row."""
    rows = rows.select("index", column, *keys).drop_nulls()
    votes = rows.group_by(*keys, column).agg(votes=pl.len(), other=pl.col("index").min())
    usual = votes.sort("votes", "other", descending=[True, False]).unique(keys, keep="first").rename({column: "usual"})
    return (
        rows.join(usual, on=keys)
        .filter(pl.col(column) != pl.col("usual"))
        .select("index", column, "usual", "other")
        .rows()
    )


def _returning_towers(rows: pl.DataFrame, game: Game, place: Place) -> Iterator[Hit]:
    gone_for_good = sum(2**number for number, (*_, tier) in enumerate(_TOWERS) if tier not in game.rebuilt_after_s)
    ordered = (
        rows.select("index", *PLAYER, "time_ms", "standing", "fallen").drop_nulls().sort(*PLAYER, "time_ms", "index")
    )
    is_same_player = pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in PLAYER)
    returned = pl.when(is_same_player).then(pl.col("standing") & pl.col("fallen").shift() & gone_for_good)
    for index, bits, earlier in (
        ordered.select("index", bits=returned, earlier=pl.col("index").shift()).filter(pl.col("bits") > 0).rows()
    ):
        name = " ".join(part for part in _TOWERS[bits.bit_length() - 1] if part != "-")
        yield Hit(
            index, "tower-returns", "state.towers", f"the {name} tower stands, but had fallen in {place(earlier)}"
        )
