"""A game state as numbers, for the baselines. They see nothing but the state."""

from typing import Any, get_args

import polars as pl

from tig_data.game import LANES, Game
from tig_data.schema.state import MonsterKind, Role, Side, Zone

PHASES = ("early", "middle", "late")
_TEAMS = ("ally", "enemy")


def phase_starts(game: Game) -> list[int]:
    return [60_000 * minute for minute in game.phases_from_minute]


def phase(clock_ms: pl.Expr, game: Game) -> pl.Expr:
    """An index into PHASES."""
    return pl.sum_horizontal(clock_ms >= start for start in phase_starts(game))


def features(states: pl.Series, game: Game) -> pl.DataFrame:
    rows = states.struct.unnest().with_row_index("row")
    me, size = pl.col("main_player").struct, game.bounds[1] - game.bounds[0]
    # Seen from the own side, the two halves of the data teach each other: this mirrors along the river.
    is_red, middle = pl.col("side") == "red", sum(game.bounds)

    def depth(x: pl.Expr, y: pl.Expr) -> pl.Expr:
        return pl.when(is_red).then(2 * middle - x - y).otherwise(x + y)

    own = rows.select(
        "row",
        "clock_ms",
        _code(pl.col("side"), Side),
        _code(me["role"], Role),
        _code(me["zone"], Zone),
        me.field("level", "health_pct", "mana_pct", "gold", "unspent_gold", "x", "y"),
        depth(me["x"], me["y"]).alias("depth"),
        (me["y"] - me["x"]).alias("across"),
        me["buffs"].list.len(),
        *(
            (pl.col("score").struct["ally"].struct[name] - pl.col("score").struct["enemy"].struct[name]).alias(
                f"{name} lead"
            )
            for name in ("kills", "towers", "dragons", "gold")
        ),
        pl.col("recent_events").list.first().struct["seconds_ago"],
    )

    def summed(name: str, *measures: pl.Expr) -> pl.DataFrame:
        items = rows.select("row", "side", name, my_x=me["x"], my_y=me["y"]).explode(name).unnest(name)
        return items.group_by("row").agg(measure.alias(f"{name} {number}") for number, measure in enumerate(measures))

    distance = ((pl.col("x") - pl.col("my_x")) ** 2 + (pl.col("y") - pl.col("my_y")) ** 2).sqrt() / size
    across, deep, health = pl.col("y") - pl.col("x"), depth(pl.col("x"), pl.col("y")), pl.col("health_pct")
    alive, nearest = pl.col("alive"), distance == distance.filter("alive").min()
    hero_measures = [
        alive.sum(),
        *((alive & (distance < reach)).sum() for reach in (0.1, 0.2)),
        health.filter(alive & (distance < 0.15)).sum(),
        *(value.filter(nearest).mean() for value in (distance, health, across, deep)),
        *(value.filter(alive).mean() for value in (across, deep)),
    ]
    of_lane = [(pl.col("team") == team) & (pl.col("lane") == lane) for team in _TEAMS for lane in LANES]
    wait = pl.when(alive).then(0).otherwise(pl.col("spawns_in_s").fill_null(-1))
    is_own = pl.col("zone") != "enemy_jungle"
    parts = [
        summed("allies", *hero_measures),
        summed("enemies", *hero_measures),
        summed("towers", *((pl.col("standing") & here).sum() for here in of_lane)),
        summed("minion_waves", *(pl.col("progress_pct").filter(here).mean() for here in of_lane)),
        summed("monsters", *(wait.filter((pl.col("kind") == kind) & is_own).min() for kind in get_args(MonsterKind))),
    ]
    for part in parts:
        own = own.join(part, on="row", how="left", maintain_order="left")
    return own.drop("row").cast(pl.Float32)


def _code(value: pl.Expr, options: Any) -> pl.Expr:
    return value.cast(pl.Enum(get_args(options))).to_physical()
