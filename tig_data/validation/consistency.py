"""Rules that compare rows with each other, or with their game."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import polars as pl

from tig_data.game import Game, all_games, find_game, load_game
from tig_data.privacy import shown
from tig_data.shards.pieces import KEY, Piece, Shelf, load
from tig_data.validation.digests import TOWERS
from tig_data.validation.leaks import Hit

MIN_ROWS_FOR_SKEW = 20
PLAYER = ("match_id", "player_id")


class Compared(NamedTuple):
    hits: list[Hit]
    by_id: Piece  # rows that remain to be compared across matches
    by_state: Piece
    counts: list[tuple[bool, bool | None, str | None, int]]  # has a state, won, label, rows


def compare_matches(shelf: Shelf, pieces: list[Piece], game: str | None, candidates: list[str] | None) -> Compared:
    """The pieces hold whole matches, as `check_spans` left them."""
    rows, rules = load(pieces), load_game(game)
    counts = rows.group_by(pl.col("state").is_not_null(), "won", "label").len().rows()
    hits = list(_game_hits(rows, rules, candidates))
    repeats = _repeats(rows, "content")
    hits += [Hit(index, "duplicate-row", "", "the same as", first) for index, first in repeats]
    rows = rows.filter(~pl.col("index").is_in(pl.Series([index for index, _ in repeats], dtype=pl.UInt64).implode()))
    for index, value, usual, other in _dissent(rows, "won", *PLAYER):
        message = f"{shown(value)}, but {shown(usual)} for this player and match in"
        hits.append(Hit(index, "won-changes", "won", message, other))
    for index, value, usual, other in _dissent(rows, "split", "match_id"):
        message = f"in {shown(value)} here, and in {shown(usual)} in"
        hits.append(Hit(index, "match-in-two-splits", "match_id", message, other))
    hits += _returning_towers(rows, rules)

    by_id = rows.drop_nulls("id").select("index", "id", pl.col("id").hash().alias(KEY))
    # Before anyone has moved, different matches may well look the same.
    start = pl.when(pl.col("clock_ms") == 0).then(pl.struct(PLAYER).hash()).otherwise(0)
    by_state = rows.drop_nulls(["state", "label"]).select("index", "label", (pl.col("state") ^ start).alias(KEY))
    return Compared(hits, shelf.save(by_id), shelf.save(by_state), counts)


def compare_ids(_: Shelf, pieces: list[Piece]) -> list[Hit]:
    return [Hit(index, "duplicate-id", "id", "the same id as", first) for index, first in _repeats(load(pieces), "id")]


def compare_states(_: Shelf, pieces: list[Piece]) -> list[Hit]:
    return [
        Hit(index, "conflicting-labels", "label", f"{value}, but the same state is {usual} in", other)
        for index, value, usual, other in _dissent(load(pieces), "label", KEY)
    ]


def main_game(rows_by_name: Mapping[str, int]) -> str | None:
    return next((n for n in sorted(rows_by_name, key=lambda n: (-rows_by_name[n], n)) if find_game(n)), None)


def _game_hits(rows: pl.DataFrame, rules: Game, candidates: Collection[str] | None) -> Iterator[Hit]:
    others = [name for name in rows["game"].drop_nulls().unique() if find_game(name) is not rules]
    for index, name in rows.select("index", "game").filter(pl.col("game").is_in(others)).rows():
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


def skews(shards: Collection[Compared]) -> Iterator[tuple[str, str, str]]:
    """Warnings, as rule, field and message. Where there are states, only their rows count."""
    counts = [count for shard in shards for count in shard.counts]
    won, labels = Counter[bool](), Counter[str]()
    for _, has_won, label, rows in [count for count in counts if count[0]] or counts:
        won.update({} if has_won is None else {has_won: rows})
        labels.update({} if label is None else {label: rows})
    if won.total() >= MIN_ROWS_FOR_SKEW and not 0.4 <= (share := won[True] / won.total()) <= 0.6:
        yield "skewed-wins", "won", f"{share:.0%} of {won.total():,} rows are from winners"
    for label, rows in labels.most_common(1) if labels.total() >= MIN_ROWS_FOR_SKEW else ():
        if rows > labels.total() / 2:
            yield "skewed-labels", "label", f"{rows / labels.total():.0%} of {labels.total():,} labels are {label}"


def _repeats(rows: pl.DataFrame, column: str) -> list[tuple[int, int]]:
    firsts = rows.select("index", column).drop_nulls().select("index", first=pl.col("index").min().over(column))
    return firsts.filter(pl.col("index") != pl.col("first")).rows()


def _dissent(rows: pl.DataFrame, column: str, *keys: str) -> list[tuple[int, object, object, int]]:
    """Rows that differ from most of their group (of equals, from the first): index, value, the usual, and its row."""
    rows = rows.select("index", column, *keys).drop_nulls()
    hashed = pl.col(column).hash()
    rows = rows.filter(hashed.min().over(keys) != hashed.max().over(keys))  # mostly none
    votes = rows.group_by(*keys, column).agg(votes=pl.len(), other=pl.col("index").min())
    usual = votes.sort("votes", "other", descending=[True, False]).unique(keys, keep="first").rename({column: "usual"})
    return (
        rows.join(usual, on=keys)
        .filter(pl.col(column) != pl.col("usual"))
        .select("index", column, "usual", "other")
        .rows()
    )


def _returning_towers(rows: pl.DataFrame, game: Game) -> Iterator[Hit]:
    gone_for_good = sum(2**number for number, (*_, tier) in enumerate(TOWERS) if tier not in game.rebuilt_after_s)
    ordered = (
        rows.select("index", *PLAYER, "time_ms", "standing", "fallen").drop_nulls().sort(*PLAYER, "time_ms", "index")
    )
    is_same_player = pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in PLAYER)
    returned = pl.when(is_same_player).then(pl.col("standing") & pl.col("fallen").shift() & gone_for_good)
    for index, bits, earlier in (
        ordered.select("index", bits=returned, earlier=pl.col("index").shift()).filter(pl.col("bits") > 0).rows()
    ):
        name = " ".join(part for part in TOWERS[bits.bit_length() - 1] if part)
        yield Hit(index, "tower-returns", "state.towers", f"the {name} tower stands, but had fallen in", earlier)
