"""The one reader of tables: Parquet, JSON Lines, JSON arrays, CSV and TSV; gzip, folders and globs."""

import io
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
import polars as pl
import polars.selectors as cs

from tig_data.errors import TigError, did_you_mean
from tig_data.files.inputs import Paths, as_paths, find_files, read_bytes, suffix_of
from tig_data.files.json_records import MAX_ARRAY_BYTES, Record, json_records
from tig_data.files.sheets import MISSING, Header, find_header, parse_number, parse_truth, sheet_records
from tig_data.files.table import Part, Table, match_names
from tig_data.privacy import shown
from tig_data.schema.base import FORMAT_VERSION
from tig_data.schema.columns import frame_columns
from tig_data.schema.publish import types_of
from tig_data.spelling import fold

PARQUET = (".parquet", ".pq")
JSON = (".jsonl", ".ndjson", ".json")
SHEET = (".csv", ".tsv")
NOTES_KEY = "think_in_games"
NESTED = ("state", "detections")


class NewerFormatError(TigError):
    def __init__(self, path: Path, version: object) -> None:
        super().__init__(
            f"{path}: format version {version} is newer than this release reads ({FORMAT_VERSION}); upgrade it"
        )


def read_table(paths: Paths, columns: Mapping[str, str] | None = None, keep_going: bool = False) -> Table:
    """Read files as one table. `columns` maps our names to theirs. With `keep_going`, broken lines are listed."""
    columns = columns or {}
    check_mapping(columns)
    files = find_files(paths, PARQUET + JSON + SHEET)
    if not files:
        raise TigError(f"{', '.join(map(str, as_paths(paths)))}: no Parquet, JSON or CSV file found")
    table = _concat([_read_file(file, columns) for file in files])
    for ours, theirs in columns.items():
        if fold(table.names.get(ours, "")) != fold(theirs):
            present = ", ".join(map(shown, table.rows.collect_schema().names()[:30]))
            raise TigError(f"{table}: no column {shown(theirs)} to read as {ours}. The columns are {present}")
    for part in () if keep_going else table.parts:
        if part.broken:
            raise TigError(f"{part.path}, line {part.broken[0][0]}: {part.broken[0][1]}")
    return table


def check_mapping(columns: Mapping[str, str]) -> None:
    if unknown := next((name for name in columns if name not in frame_columns()), None):
        hint = did_you_mean(unknown, {name: name for name in frame_columns()})
        raise TigError(f"--column takes OURS=THEIRS, and {shown(unknown)} is not one of our columns{hint}")


def text_records(path: Path, header: Header | None) -> Iterator[Record]:
    return sheet_records(path, header) if header else json_records(path)


def scan_parquet(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(_parquet_source(path), glob=False, hive_partitioning=False)


def _parquet_source(path: Path) -> Path | io.BytesIO:
    # Of a .parquet.gz, pandas compresses the inside and gzip the whole.
    return io.BytesIO(read_bytes(path, MAX_ARRAY_BYTES)) if path.suffix.lower() == ".gz" else path


def _read_file(path: Path, columns: Mapping[str, str]) -> Table:
    suffix = suffix_of(path)
    if suffix in PARQUET:
        return _read_parquet(path, columns)
    if suffix in JSON:
        return _read_records(path, None, columns)
    if suffix in (*SHEET, ".txt"):
        wanted = {fold(name) for name in (*frame_columns(), *columns.values())}
        return _read_records(path, find_header(path, lambda name: fold(name) in wanted), columns)
    raise TigError(f"{path}: unknown format; a table's name ends in .parquet, .jsonl, .json, .csv or .tsv")


def _read_parquet(path: Path, columns: Mapping[str, str]) -> Table:
    try:
        rows, source = scan_parquet(path), _parquet_source(path)
        schema, height = rows.collect_schema(), rows.select(pl.len()).collect().item()
        with source.open("rb") if isinstance(source, Path) else source as file:
            notes = json.loads(pl.read_parquet_metadata(file).get(NOTES_KEY, "{}"))
    except (pl.exceptions.PolarsError, ValueError) as error:
        raise TigError(f"{path}: not a readable Parquet file ({str(error).splitlines()[0]})") from None
    if notes.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise NewerFormatError(path, notes["format_version"])
    names = match_names(schema.names(), notes.get("columns", {}) | dict(columns))
    as_text = {names[c] for c in NESTED if c in names} | set(notes.get("json_columns", ()))
    json_columns = {name for name in as_text if schema.get(name) == pl.String}
    return Table(rows, [Part(path, range(1, height + 1), "row", notes=notes)], names, json_columns)


def _read_records(path: Path, header: Header | None, columns: Mapping[str, str]) -> Table:
    lines: list[int] = []
    broken: list[tuple[int, str]] = []
    cells: dict[str, list[Any]] = {name: [] for name in header.names if name} if header else {}
    for line, _, values, problem in text_records(path, header):
        if values is None:
            broken.append((line, problem))
            continue
        for name, value in values.items():
            column = cells.setdefault(name, [])
            column += [None] * (len(lines) - len(column))
            # As text, a state takes a tenth of the memory.
            column.append(msgspec.Raw(msgspec.json.encode(value)) if isinstance(value, dict | list) else value)
        lines.append(line)

    names = match_names(list(cells), columns)
    our_names = {theirs: ours for ours, theirs in names.items()}
    series, json_columns = [], set()
    for name, column in cells.items():
        column += [None] * (len(lines) - len(column))
        ours = our_names.get(name)
        if header is not None and ours:
            column = _parse_cells(column, ours)
        typed = None if ours in NESTED else _losslessly_typed(column)
        if typed is None:
            json_columns.add(name)
            typed = pl.Series([v if v is None else msgspec.json.encode(v).decode() for v in column], dtype=pl.String)
        series.append(typed.alias(name))
    return Table(pl.LazyFrame(series), [Part(path, lines, "line", broken, header=header)], names, json_columns)


def _parse_cells(cells: list[str | None], column: str) -> list[Any]:
    """A sheet has only text, so the schema says what the cells of our columns mean. Ids stay text."""
    types = types_of(frame_columns()[column])

    def parse(cell: str) -> Any:
        if not cell or (cell.lower() in MISSING and not column.endswith("id")):
            return None
        if column in NESTED:
            return msgspec.Raw(cell.encode())
        return cell if "string" in types else parse_truth(cell) if "boolean" in types else parse_number(cell)

    parsed = {cell: parse((cell or "").strip()) for cell in set(cells)}
    return [parsed[cell] for cell in cells]


def _losslessly_typed(values: list[Any]) -> pl.Series | None:
    kinds = set(map(type, values)) - {type(None)}
    try:
        if kinds == {msgspec.Raw}:
            texts = pl.Series([v if v is None else bytes(v).decode() for v in values])
            decoded = texts.str.json_decode(infer_schema_length=None)
            unchanged = msgspec.json.encode(decoded.to_list()) == msgspec.json.encode(values)
            return decoded if unchanged and "Struct({})" not in str(decoded.dtype) else None
        if kinds == {int, float}:
            floats = pl.Series(values, dtype=pl.Float64, strict=False)
            return floats if floats.to_list() == values else None
        return pl.Series(values, dtype=pl.Int64 if kinds == {int} else None) if len(kinds) < 2 else None
    except (pl.exceptions.PolarsError, TypeError, OverflowError):
        return None


def _concat(tables: list[Table]) -> Table:
    """Join files. Our columns take the first spelling seen, and a column whose types differ becomes JSON text."""
    names = {ours: theirs for table in reversed(tables) for ours, theirs in table.names.items()}
    parts = [part for table in tables for part in table.parts]
    frames, kinds = [], []
    for table in tables:
        renames = {theirs: names[ours] for ours, theirs in table.names.items()}
        frames.append(table.rows.rename(renames))
        as_json = {renames.get(name, name) for name in table.json_columns}
        kinds.append({n: "json" if n in as_json else d for n, d in frames[-1].collect_schema().items() if d != pl.Null})

    json_columns = set()
    for name in {name for kind in kinds for name in kind}:
        seen = {kind[name] for kind in kinds if name in kind}
        if "json" in seen or (len(seen) > 1 and not all(isinstance(d, pl.DataType) and d.is_numeric() for d in seen)):
            json_columns.add(name)
    frames = [
        frame.with_columns(json_text(name) for name in json_columns if kind.get(name, "json") != "json")
        for frame, kind in zip(frames, kinds, strict=True)
    ]
    return Table(pl.concat(frames, how="diagonal_relaxed"), parts, names, json_columns)


def json_text(column: str) -> pl.Expr:
    wrapped = pl.struct(v=cs.by_name(column)).struct.json_encode()
    text = wrapped.str.strip_prefix('{"v":').str.strip_suffix("}")
    return pl.when(cs.by_name(column).is_not_null()).then(text).alias(column)
