"""What workers do to make a bundle. Rows are chosen by their flat columns, and only the chosen get their states."""

from typing import NamedTuple

import polars as pl

from tig_data.bundle.horizon import detections_after, labels_from
from tig_data.bundle.sampling import Outcome, is_in_balance, sample
from tig_data.errors import RowError
from tig_data.files.table import Table
from tig_data.game import load_game
from tig_data.labelling.columns import action_keys, check_ids, whole_numbers
from tig_data.schema.documents import Filters, Labelling
from tig_data.shards.matches import keyed_by_match
from tig_data.shards.pieces import KEY, Piece, Shelf, load
from tig_data.validation.leaks import account_hits, column_leaks
from tig_data.windows import Window

WIDE_ROWS = 40_000  # a shard of rows with states
SEE_ALL = "`tigdata validate` lists every fault"


class Checked(NamedTuple):
    rows: Piece  # flat, by match
    living: int
    best_skill: float


class Sampled(NamedTuple):
    rows: Piece  # by their index in the table
    draws: list[tuple[Outcome, Piece]]


class Filled(NamedTuple):
    splits: dict[str, Piece]  # finished rows, by their place in the shuffle
    sources: list[str | None]
    actions: set[str]
    labels_follow: bool  # from the presumed settings


def check_block(shelf: Shelf, block: Table, game: str, filters: Filters) -> Checked:
    """A bundle is made to be shared and trusted, so it takes no account and no impossible action."""
    block, rules = block.in_memory(), load_game(game)
    with block.naming_places():
        flat = _flat_columns(block)
        for hit in account_hits(flat["player_id"].cast(pl.String)):
            raise RowError(hit.row, f"{hit.field}: {hit.message}. {SEE_ALL}")
        for column in (flat["action"], flat["label"]):
            for row in column.is_in(rules.lacks_actions).arg_true():
                raise RowError(row, f"{column.name}: {rules.name} has no {column[row]}")
        for row in (flat["alive"] & flat["label"].is_null()).arg_true():
            raise RowError(row, "label is empty")
        for row in (flat["alive"] & flat["skill"].is_null()).arg_true() if filters.min_skill is not None else ():
            raise RowError(row, "skill is unknown, so --min-skill cannot be applied")
    skills = flat.filter("alive")["skill"]
    useful = keyed_by_match(flat, block).filter(pl.col("alive") | pl.col("action").is_not_null())
    return Checked(shelf.save(useful), len(skills), max(skills.drop_nulls().unique(), default=0.0))


def sample_shard(shelf: Shelf, pieces: list[Piece], seed: int, filters: Filters, horizon_ms: int) -> Sampled:
    flat = load(pieces).with_row_index("place")
    chosen = sample(flat.filter("alive"), seed, filters)
    chosen = chosen.with_columns(detections_after(flat, chosen["place"], horizon_ms), pl.col("index").alias(KEY))
    outcomes = chosen.select("split", "won", pl.col("balance").alias(KEY)).drop_nulls()
    draws = outcomes.sort("split", "won").partition_by("split", "won", include_key=False, as_dict=True)
    return Sampled(shelf.save(chosen), list(zip(draws, shelf.save_all(draws.values()), strict=True)))


def add_states(
    shelf: Shelf,
    job: tuple[list[Piece], Table],
    limits: list[tuple[Outcome, int]],
    game: str,
    presumed: Labelling | None,
) -> Filled:
    pieces, block = job
    chosen = load(pieces).filter(is_in_balance(dict(limits))).sort("index")
    taken = block.take(places := chosen["index"] - block.offset)
    states = taken.rows.select(taken.typed("state")).collect().to_series()
    with block.naming_places():
        for hit in column_leaks(states):
            raise RowError(places[hit.row], f"{hit.field}: {hit.message}. {SEE_ALL}")
    rows = chosen.select(
        pl.concat_str("match_id", "player_id", "time_ms", separator=":").alias("id"),
        "match_id",
        "player_id",
        "time_ms",
        pl.lit(game).alias("game"),
        "won",
        states,
        pl.col("label").cast(pl.String),
        "detections",
        "split",
        pl.col("shuffle").alias(KEY),
    )
    splits = rows.partition_by("split", include_key=False, as_dict=True)
    detected = chosen["detections"].explode().struct["action"].drop_nulls().unique()
    return Filled(
        {split: shelf.save(part) for (split,), part in splits.items()},
        chosen["source"].unique().to_list(),
        {*rows["label"].unique(), *detected},
        _labels_follow(chosen, presumed),
    )


def _flat_columns(table: Table) -> pl.DataFrame:
    for column in ("state", "won", "skill", "source"):
        for index, fault in table.faults(column) if column in table.names else ():
            raise RowError(index, f"{fault.field}: {fault.message}. {SEE_ALL}")
    check_ids(plain := table.plain("match_id", "player_id", "time_ms", "action", "label"))
    if (state := table.names["state"]) in table.json_columns:
        alive = pl.col(state).str.json_path_match("$.main_player.alive") == "true"
    else:
        alive = table.typed("state").struct["main_player"].struct["alive"]
    facts = table.rows.with_columns(*map(table.typed, ("won", "skill", "source")), alive=alive)
    return (
        facts.select("won", "skill", "source", "alive")
        .collect()
        .with_columns(
            plain["match_id"].cast(pl.String),
            plain["player_id"].cast(pl.Int64 if plain["player_id"].dtype.is_integer() else pl.String),
            whole_numbers(plain["time_ms"]),
            action_keys(plain["label"]),
            action_keys(plain.get_column("action", default=pl.repeat(None, plain.height, eager=True).alias("action"))),
        )
    )


def _labels_follow(rows: pl.DataFrame, settings: Labelling | None) -> bool:
    """Settings are recorded only if they give the labels. Those in frames cannot be checked."""
    if settings is None or Window.parse(settings.fill).in_frames:
        return True
    return (labels_from(rows["detections"], settings)["label"] == rows["label"]).all()
