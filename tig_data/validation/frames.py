"""Run every rule on a table."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl
import polars.selectors as cs

from tig_data.files.read import json_text
from tig_data.files.table import Table, missing_columns
from tig_data.privacy import is_account_field
from tig_data.schema.documents import BundleManifest
from tig_data.schema.publish import json_schema
from tig_data.validation.consistency import consistency_hits, skews, state_digest
from tig_data.validation.leaks import Hit, account_hits, schema_hit, state_hits
from tig_data.validation.report import Finding, Report

IN_EVERY_BUNDLE_ROW = ("id", "state", "label")
_COMPARED = ("id", "match_id", "player_id", "time_ms", "action", "label", "game", "won")


def check_table(table: Table, manifest: BundleManifest | None = None) -> tuple[Report, set[int]]:
    """The report, and the indices of the rows to reject."""
    report = Report("bundle" if manifest else "frames", table.height + sum(len(part.broken) for part in table.parts))
    for part in table.parts:
        report.findings += [Finding("unreadable", line, None, cause, str(part.path)) for line, cause in part.broken]
    if not table.height:
        report.findings = report.findings or [Finding("unreadable", None, None, "it holds no rows", str(table))]
        report.rejected = report.rows
        return report, set()

    hits = [schema_hit(index, fault) for column in table.names for index, fault in table.faults(column)]
    faulty = {(hit.row, hit.field.partition(".")[0].partition("[")[0]) for hit in hits}
    required = [*json_schema("frame")["required"], *(IN_EVERY_BUNDLE_ROW if manifest else ())]
    missing = [column for column in required if column not in table.names]
    present = table.rows.collect_schema().names()
    hits += [Hit(0, "schema", column, missing_columns([column], table.names, present)) for column in missing]
    for column in set(IN_EVERY_BUNDLE_ROW) - set(missing) if manifest else ():
        empty = table.rows.select(pl.col(table.names[column]).is_null().arg_true()).collect().to_series()
        hits += [Hit(index, "schema", column, "found null; every row of a bundle needs one") for index in empty]

    # A faulty cell becomes null, so that it sets off no other rule and the rest of its row is still checked.
    sound = _without(table, faulty)
    typed = sound.rows.select(
        *map(sound.typed, (*_COMPARED, "state")), split=_splits(table, manifest), others=_other_columns_hash(table)
    ).with_row_index()
    rows = typed.with_columns(state_digest(pl.col("state"))).collect()
    is_whole = ~pl.col("index").is_in([index for index, _ in faulty]) & (not missing)
    rows = rows.with_columns(content=pl.when(is_whole).then(pl.struct(*_COMPARED[1:], "state", "others").hash()))

    def place(index: int) -> str:
        part, number = table.locate(index)
        return f"{part.unit} {number}" + (f" of {part.path.name}" if len(table.parts) > 1 else "")

    hits += state_hits(typed)
    hits += _account_columns(sound)
    hits += consistency_hits(rows, place, *((manifest.game, manifest.candidates) if manifest else (None, None)))
    for hit in hits:
        part, number = table.locate(hit.row)
        report.findings.append(Finding(hit.rule, number, hit.field or None, hit.message, str(part.path)))
    report.findings.sort(key=lambda finding: (finding.file, finding.row or 0))
    report.warnings = [Finding(rule, None, field, message, str(table)) for rule, field, message in skews(rows)]
    rejected = set(range(table.height)) if missing else {hit.row for hit in hits}
    report.rejected = len(rejected) + report.rows - table.height
    return report, rejected


def _without(table: Table, cells: set[tuple[int, str]]) -> Table:
    masks = [
        pl.when(~pl.int_range(pl.len()).is_in(indices)).then(pl.col(name)).alias(name)
        for name in table.names.values()
        if (indices := [index for index, column in cells if column == name])
    ]
    return replace(table, rows=table.rows.with_columns(masks))


def _splits(table: Table, manifest: BundleManifest | None) -> pl.Expr:
    if manifest:
        split_of = {file.path.rpartition("/")[2]: file.split for file in manifest.files}
        return pl.lit(pl.concat(pl.repeat(split_of[p.path.name], len(p.numbers), eager=True) for p in table.parts))
    return pl.col("split") if table.rows.collect_schema().get("split") == pl.String else pl.lit(None, pl.String)


def _other_columns_hash(table: Table) -> pl.Expr:
    compared = {table.names.get(column) for column in (*_COMPARED, "state")}
    others = [name for name in table.rows.collect_schema() if name not in compared]
    return pl.struct(cs.by_name(others)).hash() if others else pl.lit(0)


def _account_columns(table: Table) -> Iterator[Hit]:
    # A match may well be named like a Riot ID, such as "final#2024".
    exempt = {table.names.get(column) for column in ("match_id", "id", "state", "detections")}
    for name, dtype in table.rows.collect_schema().items():
        if name not in exempt and dtype != pl.Binary:
            text = json_text(name) if dtype.is_nested() else cs.by_name(name).cast(pl.String)
            is_json = dtype.is_nested() or name in table.json_columns
            if is_json or is_account_field(name) or dtype in (pl.String, pl.Categorical, pl.Enum):
                yield from account_hits(table.rows.select(text).collect().to_series(), is_json)
