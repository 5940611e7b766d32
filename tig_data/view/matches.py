"""The page of `tigdata view`: label counts, and a sample of matches to step through."""

import hashlib
from collections import Counter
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
from tig_data.labelling.columns import action_keys, check_ids, whole_numbers
from tig_data.labelling.settings import settle
from tig_data.privacy import redacted, shown
from tig_data.relabelling.frames import label_table
from tig_data.schema.state import GameState
from tig_data.shards.matches import survey
from tig_data.shards.pieces import SHARD_ROWS, Shelf
from tig_data.shards.running import Run, start_run
from tig_data.sources import known_sources
from tig_data.view.page import HERE, map_of, scene, write_page

STATES_PER_PLAYER = 150

Block = tuple[Table, Table]  # rows, and their labels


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
        data = _page_data(run, read_table(run, files, columns or {}), bundle, matches, match_ids)
    write_page(HERE / "matches.html", bundle.title if bundle else files[0].name, data, Path(output), files)


def _page_data(run: Run, table: Table, bundle: Bundle | None, matches: int, match_ids: Sequence[str]) -> dict[str, Any]:
    table.require("match_id", "player_id", "time_ms", *([] if "label" in table.names else ["action"]))
    if not table.height:
        raise TigError(f"{table}: it holds no rows")
    key, cuts = survey(run, table)
    game = load_game(key)
    labels = table if "label" in table.names else label_table(run, table, cuts, settle("paper", None, None, key))[0]
    blocks = list(zip(table.blocks(SHARD_ROWS), labels.blocks(SHARD_ROWS), strict=True))
    counted = run.map("Counting", _count, blocks)
    counts = {name: sum((Counter(own[name]) for own in counted), Counter[str]()) for name in ("action", "label")}
    names, source_keys = ({value for own in counted for value in own[name]} for name in ("match_id", "source"))
    if unknown := set(match_ids) - names:
        raise TigError(f"{table}: no match {shown(min(unknown))}")
    chosen = list(match_ids) or sorted(names, key=lambda name: hashlib.sha256(name.encode()).digest())[:matches]
    sample = pl.concat(
        _rows_of(block, chosen) for block, own in zip(blocks, counted, strict=True) if own["match_id"].keys() & chosen
    ).sort("match_id", "player_id", "time_ms", maintain_order=True)

    sources = known_sources([bundle.manifest.source] if bundle else source_keys)
    notes = [source.origin.replace("**", "") for source in sources]
    notes += ["The rows had no labels, so these are the default ones."] * ("label" not in table.names)
    return {
        "map": map_of(game),
        "actions": {a.key: [game.action_name(a.key), a.category] for a in ACTIONS},
        "counts": [[a.key, counts["action"][a.key], counts["label"][a.key]] for a in ACTIONS],
        "summary": f"{game.name}: {table.height:,} rows of {len(names):,} matches. The map shows "
        f"{len(chosen)} of them, with up to {STATES_PER_PLAYER} states a player.",
        "notes": notes,
        "matches": [
            {"id": redacted(str(name)), "players": [_player(own, game) for own in rows.partition_by("player_id")]}
            for (name,), rows in sample.group_by("match_id", maintain_order=True)
        ],
    }


def _flat_rows(block: Block) -> pl.DataFrame:
    table, labels = block
    plain = table.plain("match_id", "player_id", "time_ms", "action", "source")
    plain = plain.with_columns(pl.lit(None, pl.String).alias(name) for name in {"action", "source"} - {*plain.columns})
    with table.naming_places():
        check_ids(plain)
        return plain.select(
            pl.col("match_id").cast(pl.String),
            "player_id",
            pl.col("source").cast(pl.String),
            whole_numbers(plain["time_ms"]),
            action_keys(plain["action"]),
            action_keys(labels.plain("label").to_series()),
        )


def _count(_: Shelf, block: Block) -> dict[str, dict[str, int]]:
    columns = _flat_rows(block)["match_id", "source", "action", "label"]
    return {column.name: dict(column.drop_nulls().value_counts().iter_rows()) for column in columns}


def _rows_of(block: Block, matches: list[str]) -> pl.DataFrame:
    """With their states and detections."""
    rows = _flat_rows(block).with_row_index().filter(pl.col("match_id").is_in(matches))
    part = block[0].take(rows["index"])
    with block[0].naming_places():
        for column in ("state", "detections"):
            for index, fault in part.faults(column) if column in part.names else ():
                problem = f"{fault.field}: {fault.message}. `tigdata validate` lists every fault"
                raise RowError(rows["index"][index], problem)
    return part.rows.select(*rows, part.typed("state"), part.typed("detections")).collect()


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
