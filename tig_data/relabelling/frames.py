"""Relabel files of frames, shard by shard."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from tig_data.bundle.reading import bundle_folder, open_bundle
from tig_data.files.formats import PARQUET, SHEET
from tig_data.files.inputs import PathLike, Paths, as_paths, suffix_of
from tig_data.files.read import find_tables, read_table
from tig_data.files.table import Table
from tig_data.labelling.columns import ACTION, LABEL_COLUMNS, checked_rows, needed_columns
from tig_data.labelling.rule import label_rows
from tig_data.labelling.settings import settle
from tig_data.priorities import Priorities
from tig_data.relabelling.bundles import relabel_bundle
from tig_data.relabelling.summary import RelabelSummary, Tally, summary, tally
from tig_data.schema.documents import Labelling
from tig_data.shards.matches import keyed_by_match, survey
from tig_data.shards.output import Layout, check_rows_output, is_folder, stacked, write_rows
from tig_data.shards.pieces import KEY, SHARD_ROWS, Piece, Shelf, load
from tig_data.shards.regrouping import regroup, save_sorted
from tig_data.shards.running import Run, Workers, start_run

JSON_STATES = 10_000  # in a shard


def relabel_file(
    source: Paths,
    output: PathLike,
    priorities: Priorities | None = None,
    fill: str | None = None,
    overwrite: str | None = None,
    columns: Mapping[str, str] | None = None,
    workers: Workers | int | None = None,
) -> RelabelSummary:
    """Relabel frames into a file, or a bundle into a bundle. A bundle keeps the settings that aren't given."""
    paths, output, columns = as_paths(source), Path(output), columns or {}
    if len(paths) == 1 and bundle_folder(paths[0]):
        return relabel_bundle(open_bundle(paths[0]), output, priorities, fill, overwrite, workers)
    files = find_tables(paths, columns)
    table_file = [Path(priorities)] if priorities and not isinstance(priorities, Mapping) else []
    check_rows_output(output, [*files, *table_file])
    with start_run(workers, output) as run:
        table = read_table(run, files, columns)
        game, cuts = survey(run, table)
        settings = settle("paper" if priorities is None else priorities, fill, overwrite, game)
        table.require(*needed_columns(settings))
        labels, tallies = label_table(run, table, cuts, settings)
        states = _typed_states(run, table) if is_folder(output) or suffix_of(output) in PARQUET else []
        _write(run, table, [labels, *states], output, settings)
    return summary(settings, tallies)


def label_table(run: Run, table: Table, cuts: list[int] | None, settings: Labelling) -> tuple[Table, Sequence[Tally]]:
    """The label columns, row for row. `cuts` are the survey's."""
    if cuts:
        labels, tallies = zip(*run.map("Labelling", _label_block, table.slices(cuts), settings), strict=True)
    else:
        labels, tallies = _label_scattered(run, table, settings)
    return replace(stacked(labels), names={"label": "label"}), tallies


def _label_block(shelf: Shelf, block: Table, settings: Labelling) -> tuple[Piece, Tally]:
    rows = _needed(block, settings)
    labels = label_rows(rows, settings)
    return shelf.save(labels), tally(rows["before"], labels)


def _label_scattered(run: Run, table: Table, settings: Labelling) -> tuple[tuple[Piece, ...], tuple[Tally, ...]]:
    """Bring each match's rows together, label them, and put the labels back in the input's order."""
    shards = regroup(run, run.map("Reading", _key_block, table.blocks(SHARD_ROWS), settings), SHARD_ROWS)
    labels, tallies = zip(*run.map("Labelling", _label_shard, shards, settings), strict=True)
    return tuple(run.map("Ordering", save_sorted, regroup(run, labels, SHARD_ROWS))), tallies


def _key_block(shelf: Shelf, block: Table, settings: Labelling) -> Piece:
    return shelf.save(keyed_by_match(_needed(block, settings), block))


def _label_shard(shelf: Shelf, pieces: list[Piece], settings: Labelling) -> tuple[Piece, Tally]:
    labels = label_rows(rows := load(pieces), settings)
    return shelf.save(labels.with_columns(rows["index"].alias(KEY))), tally(rows["before"], labels)


def _needed(block: Table, settings: Labelling) -> pl.DataFrame:
    try:  # keys become an enum twice as fast while they are read
        plain = block.plain(*needed_columns(settings), "label", action=ACTION)
    except pl.exceptions.PolarsError:
        plain = block.plain(*needed_columns(settings), "label")
    with block.naming_places():
        rows = checked_rows(plain, settings)
    return rows.with_columns(before=plain.get_column("label", default=rows["action"]))


def _typed_states(run: Run, table: Table) -> list[Table]:
    """States that came as JSON text, in the schema's type. If any breaks the schema, all stay as they came."""
    if table.names.get("state") not in table.json_columns:
        return []
    pieces = run.map("Typing states", _type_block, table.blocks(JSON_STATES), kind="python")
    return [] if None in pieces else [stacked([piece for piece in pieces if piece])]


def _type_block(shelf: Shelf, block: Table) -> Piece | None:
    if any((block := block.in_memory()).faults("state")):
        return None
    return shelf.save(block.rows.select(block.typed("state").alias(block.names["state"])).collect())


def _write(run: Run, table: Table, new: list[Table], output: Path, settings: Labelling) -> None:
    """`new` holds the labels, and any column that replaces one of the table's."""
    # A column that is read as an input must survive, even if its name is that of an output.
    inputs = {ours: theirs for ours, theirs in table.names.items() if ours not in LABEL_COLUMNS}
    renames = {theirs: ours for ours, theirs in inputs.items() if theirs in LABEL_COLUMNS}
    names = [renames.get(name, name) for name in table.rows.collect_schema()]
    labels = [name for name in new[0].rows.collect_schema() if name != KEY]
    stale = {*LABEL_COLUMNS, *(name for other in new[1:] for name in other.rows.collect_schema())}
    mapping = {ours: theirs for ours, theirs in inputs.items() if theirs not in (ours, *renames)}
    write_rows(
        run,
        [table, *new],
        Layout([name for name in names if name not in LABEL_COLUMNS] + labels, renames),
        output,
        from_sheets=all(suffix_of(path) in SHEET for path in table.paths),
        json_columns={renames.get(name, name) for name in table.json_columns} - stale,
        notes={"labelling": settings.model_dump(), "columns": mapping},
        as_text=("label", "label_source"),
    )
