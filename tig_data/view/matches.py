"""The page of `tigdata view`: label counts, and a sample of matches to step through."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from tig_data.actions import ACTIONS, NONE
from tig_data.bundle.reading import Bundle, bundle_folder, open_bundle
from tig_data.errors import RowError, TigError
from tig_data.files.inputs import PathLike, Paths, as_paths
from tig_data.files.read import find_tables, read_table
from tig_data.files.table import Table
from tig_data.game import Game, load_game
from tig_data.labelling.columns import action_keys, check_ids, only_game, whole_numbers
from tig_data.privacy import redacted, shown
from tig_data.relabelling.in_memory import relabel
from tig_data.schema.state import GameState
from tig_data.shards.running import start_run
from tig_data.sources import known_sources
from tig_data.view.page import HERE, map_of, scene, write_page

STATES_PER_PLAYER = 150


def write_view(
    source: Paths,
    output: PathLike,
    matches: int = 5,
    match_ids: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
) -> None:
    """Write one HTML page for frames or a bundle. Counts cover all rows; the map shows a sample of matches."""
    paths = as_paths(source)
    bundle = open_bundle(paths[0]) if len(paths) == 1 and bundle_folder(paths[0]) else None
    files = find_tables(bundle.paths if bundle else paths, columns or {})
    with start_run(None) as run:
        data = _page_data(read_table(run, files, columns or {}), bundle, matches, match_ids)
    write_page(HERE / "matches.html", bundle.title if bundle else files[0].name, data, Path(output), files)


def _page_data(table: Table, bundle: Bundle | None, matches: int, match_ids: Sequence[str]) -> dict[str, Any]:
    table.require("match_id", "player_id", "time_ms", *([] if "label" in table.names else ["action"]))
    if not table.height:
        raise TigError(f"{table}: it holds no rows")
    with table.naming_places():
        rows, game = _flat_rows(table)
        names = rows["match_id"].unique().to_list()
        if unknown := set(match_ids) - set(names):
            raise TigError(f"{table}: no match {shown(min(unknown))}")
        chosen = list(match_ids) or sorted(names, key=lambda name: hashlib.sha256(name.encode()).digest())[:matches]
        sample = rows.filter(pl.col("match_id").is_in(chosen)).sort("match_id", "player_id", "time_ms", "index")
        shown_matches = _matches(table, sample, game)

    sources = known_sources([bundle.manifest.source] if bundle else rows["source"].unique())
    notes = [source.origin.replace("**", "") for source in sources]
    notes += ["The rows had no labels, so these are the default ones."] * ("label" not in table.names)
    counts = {name: dict(rows[name].value_counts().iter_rows()) for name in ("action", "label")}
    return {
        "map": map_of(game),
        "actions": {a.key: [game.action_name(a.key), a.category] for a in ACTIONS},
        "counts": [[a.key, counts["action"].get(a.key, 0), counts["label"].get(a.key, 0)] for a in ACTIONS],
        "summary": f"{game.name}: {rows.height:,} rows of {len(names):,} matches. The map shows "
        f"{len(chosen)} of them, with up to {STATES_PER_PLAYER} states a player.",
        "notes": notes,
        "matches": shown_matches,
    }


def _flat_rows(table: Table) -> tuple[pl.DataFrame, Game]:
    plain = table.plain("match_id", "player_id", "time_ms", "action", "label", "game", "source")
    absent = [name for name in ("action", "game", "source") if name not in plain]
    plain = plain.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
    check_ids(plain)
    game = load_game(only_game(plain["game"]))
    labels = plain if "label" in plain else relabel(plain)
    rows = plain.select(
        pl.col("match_id").cast(pl.String),
        "player_id",
        pl.col("source").cast(pl.String),
        whole_numbers(plain["time_ms"]),
        action_keys(plain["action"]),
        action_keys(labels["label"]),
    )
    return rows.with_row_index(), game


def _matches(table: Table, sample: pl.DataFrame, game: Game) -> list[dict[str, Any]]:
    indices = sample["index"].sort()
    part = table.take(indices)
    for column in ("state", "detections"):
        for index, fault in part.faults(column) if column in table.names else ():
            raise RowError(indices[index], f"{fault.field}: {fault.message}. `tigdata validate` lists every fault")
    nested = part.rows.select(part.typed("state"), part.typed("detections"), index=indices).collect()
    sample = sample.join(nested, on="index", maintain_order="left")
    return [
        {"id": redacted(str(match_id)), "players": [_player(own, game) for own in rows.partition_by("player_id")]}
        for (match_id,), rows in sample.group_by("match_id", maintain_order=True)
    ]


def _player(rows: pl.DataFrame, game: Game) -> dict[str, Any]:
    states = rows.drop_nulls("state")
    states = states.gather_every(-(-states.height // STATES_PER_PLAYER) or 1)
    kept = rows.select("time_ms", "detections").explode("detections").unnest("detections")
    detected = pl.concat(
        [
            rows.select("time_ms", pl.col("action").cast(pl.String)),
            kept.select(pl.col("time_ms") + pl.col("after_ms"), "action"),
        ]
    )
    return {
        "id": redacted(str(rows["player_id"][0])),
        "detected": detected.filter(pl.col("action") != NONE).unique().sort("time_ms", "action").rows(),
        "labels": rows.select("time_ms", "label").drop_nulls().unique("time_ms", maintain_order=True).rows(),
        "scenes": [
            [time, scene(GameState.model_validate(state), game)] for time, state in states["time_ms", "state"].rows()
        ],
    }
