"""JSON and sheets as tables, a chunk of rows at a time. No type is guessed, and no value changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from tig_data.errors import TigError
from tig_data.files.formats import JSON, NESTED, SHEET
from tig_data.files.inputs import suffix_of
from tig_data.files.json_records import Record, decode_json, decode_records, json_texts
from tig_data.files.sheets import MISSING, Header, find_header, parse_number, parse_truth, sheet_records
from tig_data.files.spans import SPAN_BYTES, Span, span_lines
from tig_data.files.table import Part, Table, match_names
from tig_data.schema.columns import frame_columns
from tig_data.schema.publish import types_of
from tig_data.spelling import fold

CHUNK_ROWS = 100_000

Decode = Callable[[bytes], Any]


def header_of(path: Path, columns: Mapping[str, str]) -> Header | None:
    """None for JSON."""
    if suffix_of(path) in JSON:
        return None
    if suffix_of(path) not in (*SHEET, ".txt"):
        raise TigError(f"{path}: unknown format; a table's name ends in .parquet, .jsonl, .json, .csv or .tsv")
    wanted = {fold(name) for name in (*frame_columns(), *columns.values())}
    return find_header(path, lambda name: fold(name) in wanted)


def decode_row(text: bytes) -> Any:
    row = decode_json(text)
    return {name: compact(value) for name, value in row.items()} if isinstance(row, dict) else row


def compact(value: object) -> object:
    """As text, a state takes a tenth of the memory."""
    return msgspec.Raw(msgspec.json.encode(value)) if type(value) in (dict, list) else value


def records(span: Span, header: Header | None, decode: Decode = decode_row) -> Iterator[Record]:
    if header:
        return sheet_records(span.path, header)
    texts = json_texts(span.path) if span.stop is None else span_lines(span.path, span.start, span.stop)
    return decode_records(texts, decode)


def chunks(all_records: Iterable[Record]) -> Iterator[list[Record]]:
    """At least one, if only an empty one."""
    chunk: list[Record] = []
    size = 0
    for record in all_records:
        if len(chunk) == CHUNK_ROWS or size > SPAN_BYTES * 1.2:
            yield chunk
            chunk, size = [], 0
        chunk.append(record)
        size += len(record.text)
    yield chunk


def table_of(chunk: list[Record], span: Span, header: Header | None, columns: Mapping[str, str]) -> Table:
    """Of those records that hold a row."""
    rows = [record.values for record in chunk if record.values is not None]
    lines = [record.line for record in chunk if record.values is not None]
    layouts = dict.fromkeys([tuple(filter(None, header.names)) if header else (), *map(tuple, rows)])
    present = list(dict.fromkeys(name for layout in layouts for name in layout))
    present = present or ["match_id"] * bool(rows)  # without any column, empty rows would vanish
    names = match_names(present, columns)
    our_names = {theirs: ours for ours, theirs in names.items()}
    series, json_columns = [], set()
    for name in present:
        column, ours = [row.get(name) for row in rows], our_names.get(name)
        if header is not None and ours:
            column = _parse_cells(column, ours)
        typed = None if ours in NESTED else _losslessly_typed(column)
        if typed is None:
            json_columns.add(name)
            typed = pl.Series([v if v is None else msgspec.json.encode(v).decode() for v in column], dtype=pl.String)
        series.append(typed.alias(name))
    frame = pl.LazyFrame(series)
    return Table(frame, [Part(span.path, frame, lines, span.start)], names, json_columns)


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
