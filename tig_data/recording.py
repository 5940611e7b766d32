"""What a source hands over for one match, and how that becomes rows of a frames table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tig_data.schema.columns import frame_dtypes
from tig_data.schema.decoding import decode_column
from tig_data.schema.state import GameState, Side
from tig_data.shards.output import Layout, stacked, write_rows
from tig_data.shards.pieces import Piece, Shelf, height
from tig_data.shards.running import Run

COLUMNS = ("match_id", "player_id", "time_ms", "action", "state", "game", "won", "skill", "source")


class Player(NamedTuple):
    slot: int
    side: Side
    won: bool | None
    skill: float | None


@dataclass
class Recording:
    match_id: str
    game: str
    source: str
    players: list[Player] = field(default_factory=list)  # each team in the order of its states
    team_states: list[bytes] = field(default_factory=list)
    detections: set[tuple[int, int, str]] = field(default_factory=set)  # slot, time in ms, action

    def add_state(self, state: GameState) -> None:
        """Keep one state for the whole team. As JSON, it is small, and quick to turn into columns."""
        self.team_states.append(state.__pydantic_serializer__.to_json(state, exclude_none=True))


def save_recordings(shelf: Shelf, recordings: Sequence[Recording]) -> list[Piece]:
    """A shard's matches as frames, for `write_frames`."""
    return [shelf.save(to_frames(recordings))] if recordings else []


def write_frames(run: Run, pieces: Sequence[Piece], output: Path) -> int:
    """Write the shards, and count their rows."""
    write_rows(run, [stacked(pieces)], Layout(list(COLUMNS)), output)
    return height(pieces)


def to_frames(recordings: Sequence[Recording]) -> pl.DataFrame:
    """Rows by match, player and time. A detection shares the row of a state of the same time."""
    dtypes = frame_dtypes(*COLUMNS)
    players = pl.DataFrame(
        [(match, r.match_id, *p, r.game, r.source) for match, r in enumerate(recordings) for p in r.players],
        schema={"match": pl.Int64, "match_id": pl.String, "player_id": pl.Int64, "side": pl.String}
        | frame_dtypes("won", "skill", "game", "source"),
        orient="row",
    ).with_columns(seat=pl.int_range(pl.len()).over("match", "side"))
    texts = pl.Series([state for r in recordings for state in r.team_states], dtype=pl.Binary).cast(pl.String)
    teams = decode_column(texts, dtypes["state"]).struct.unnest()
    key = ["match", "player_id", "time_ms"]
    moments = teams.select(
        "side",
        match=pl.Series([match for match, r in enumerate(recordings) for _ in r.team_states]),
        time_ms="clock_ms",
        team=pl.int_range(pl.len()),
        nth=pl.lit(0, pl.Int64),
    ).join(players.select("match", "side", "player_id", "seat"), on=["match", "side"])
    detections = pl.DataFrame(
        [(match, *found) for match, r in enumerate(recordings) for found in sorted(r.detections)],
        schema={"match": pl.Int64} | frame_dtypes("player_id", "time_ms", "action"),
        orient="row",
    ).with_columns(nth=pl.int_range(pl.len()).over(key))
    rows = (
        moments.join(detections, on=[*key, "nth"], how="full", coalesce=True)
        .join(players.drop("side", "seat"), on=["match", "player_id"])
        .sort(*key, "nth")
    )
    return rows.with_columns(state=_seat_states(teams).gather(rows["seat"] * teams.height + rows["team"])).select(
        COLUMNS
    )


def _seat_states(teams: pl.DataFrame) -> pl.Series:
    """All team states with the first hero as main player, then all with the second, and so on."""
    heroes = [pl.col("main_player"), *(pl.col("allies").list.get(seat) for seat in range(4))]
    seats = [
        teams.with_columns(main_player=hero, allies=pl.concat_list(heroes[:seat] + heroes[seat + 1 :]))
        for seat, hero in enumerate(heroes)
    ]
    return pl.concat(seats, rechunk=True).to_struct()
