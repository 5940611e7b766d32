"""Tell what a path holds, and validate it as that."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from tig_data.bundle.reading import MANIFEST, bundle_folder, checksum_problem, read_manifest
from tig_data.errors import TigError
from tig_data.files.formats import JSON, PARQUET, SHEET, NewerFormatError
from tig_data.files.inputs import PathLike, Paths, as_paths, find_files, read_bytes, suffix_of
from tig_data.files.json_records import MAX_ARRAY_BYTES, decode_json, is_document
from tig_data.files.parquet import read_parquet
from tig_data.files.read import check_mapping, find_tables
from tig_data.files.sheets import find_header
from tig_data.files.table import match_names
from tig_data.priorities import PriorityError, is_priority_name, load_priorities, read_entries
from tig_data.schema.documents import BundleManifest
from tig_data.schema.faults import Checker
from tig_data.schema.publish import json_schema
from tig_data.schema.screens import screen
from tig_data.schema.state import GameState
from tig_data.shards.pools import WorkersLostError
from tig_data.shards.running import Workers
from tig_data.validation.frames import Rejected, check_files
from tig_data.validation.leaks import schema_hit, state_leaks
from tig_data.validation.report import Finding, Report
from tig_data.validation.sorting import write_sorted


def validate(
    source: Paths,
    columns: Mapping[str, str] | None = None,
    sort_into: PathLike | None = None,
    workers: Workers | int | None = None,
) -> Report:
    """Check frames, a bundle, a state or a priority table. `sort_into` gets the rows in good/ and rejected/."""
    paths, columns = as_paths(source), columns or {}
    folder = bundle_folder(paths[0]) if len(paths) == 1 else None
    files = [] if folder else find_files(paths, PARQUET + JSON + SHEET)
    kind, rejected = "bundle" if folder else "frames", None
    check_mapping(columns)
    try:
        kind = _kind_of(files[0], columns) if len(files) == 1 else kind
        if folder:
            report, rejected = _check_bundle(folder, workers)
        elif kind == "frames":
            report, rejected = check_files(files or find_tables(paths, columns), columns, workers)
        else:
            report = _check_priorities(files[0]) if kind == "priority table" else check_state(files[0])
    except WorkersLostError:
        raise
    except TigError as error:
        rule = "format-version" if isinstance(error, NewerFormatError) else "unreadable"
        report = Report(
            kind, findings=[Finding(rule, None, None, str(error).removeprefix(f"{paths[0]}: "), str(paths[0]))]
        )
    if sort_into is not None:
        if rejected is None:
            raise TigError(f"{report}\nOnly the rows of a readable table can be sorted into good and rejected.")
        write_sorted(rejected, columns, Path(sort_into))
    return report


def check_state(path: Path) -> Report:
    try:
        document = decode_json(read_bytes(path, MAX_ARRAY_BYTES))
    except ValueError as error:
        return Report("state", 1, [Finding("unreadable", 1, None, str(error), str(path))], rejected=1)
    hits = [schema_hit(0, fault) for fault in Checker(json_schema("game_state")).faults(document)]
    if not hits:
        leaks = state_leaks(0, msgspec.convert(document, screen("state"), strict=False))
        hits = [hit._replace(field=hit.field.removeprefix("state.")) for hit in leaks]
    return Report(
        "state", 1, [Finding(h.rule, 1, h.field or None, h.message, str(path)) for h in hits], rejected=bool(hits) * 1
    )


def _kind_of(path: Path, columns: Mapping[str, str]) -> str:
    if suffix_of(path) in (".yaml", ".yml"):
        return "priority table"
    if suffix_of(path) in (*SHEET, ".txt"):
        names = find_header(path, lambda name: is_priority_name(name) or bool(match_names([name], columns))).names
        is_table = "match_id" not in match_names(names, columns) and sum(map(is_priority_name, names)) >= 2
        return "priority table" if is_table else "frames"
    if not is_document(path):
        return "frames"
    try:
        names = list(decode_json(read_bytes(path, MAX_ARRAY_BYTES)))
    except (ValueError, TypeError):
        return "state"
    if GameState.model_fields.keys() & set(names):
        return "state"
    if match_names(names, columns).keys() & {"match_id", "player_id", "state"}:
        return "frames"
    return "priority table" if any(map(is_priority_name, names)) else "state"


def _check_priorities(path: Path) -> Report:
    report = Report("priority table", len(read_entries(path)))
    try:
        load_priorities(path.absolute())
    except PriorityError as error:
        report.findings = [
            Finding("priority-table", p.line, p.field or None, p.message, str(path)) for p in error.problems
        ]
        report.rejected = len({problem.line for problem in error.problems} - {None})
    return report


def _check_bundle(folder: Path, workers: Workers | int | None) -> tuple[Report, Rejected | None]:
    document = read_manifest(folder)
    if faults := Checker(json_schema("bundle_manifest")).faults(document):
        findings = [Finding("schema", None, fault.field, fault.message, str(folder / MANIFEST)) for fault in faults]
        return Report("bundle", findings=findings), None
    manifest, readable, problems = BundleManifest.model_validate(document), [], []
    for file in manifest.files:
        path, problem = folder / file.path, checksum_problem(folder, file)
        try:
            rows = read_parquet(path, {}).height
            readable.append(path)
            if rows != file.rows:
                problems.append((path, "rows", f"it has {rows:,} rows, and the manifest says {file.rows:,}"))
        except TigError as error:
            problem = problem or str(error).removeprefix(f"{path}: ")
        problems += [(path, "sha256", problem)] if problem else []
    unlisted = set(folder.glob("data/[!.]*")) - {folder / file.path for file in manifest.files}
    problems += [(path, "files", "the manifest does not list this file") for path in sorted(unlisted)]
    problems += [] if manifest.files else [(folder / MANIFEST, "files", "it lists no file")]

    report, rejected = check_files(readable, {}, workers, manifest) if readable else (Report("bundle"), None)
    report.findings[:0] = [Finding("manifest", None, field, problem, str(path)) for path, field, problem in problems]
    return report, rejected
