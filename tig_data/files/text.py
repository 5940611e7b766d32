"""JSON and sheets as tables, a chunk of rows at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import polars as pl

from tig_data.errors import TigError
from tig_data.files.cells import sheet_cells
from tig_data.files.flat_json import decode_flat, read_tidy
from tig_data.files.formats import JSON, SHEET
from tig_data.files.inputs import suffix_of
from tig_data.files.json_records import Record, decode_json, decode_records, is_array, is_document, json_texts
from tig_data.files.lines import BLOCK_BYTES, Line, chunks, read_blocks, read_lines
from tig_data.files.sheets import Header, find_header
from tig_data.files.spans import Span
from tig_data.files.table import Part, Table, match_names
from tig_data.files.values import Column, column_of_cells, column_of_typed, column_of_values
from tig_data.schema.frame import Frame
from tig_data.spelling import fold

ASIDE = "\ud800"  # a key that no file can hold
MAX_KEYS = 2000  # each is a column, so ids as keys would take memory with the square of the rows

Decode = Callable[[bytes], Any]


class Chunk(NamedTuple):
    table: Table
    broken: list[Record]  # the lines that hold no row
    aside: list[Any]  # for each row, what `decode` put under ASIDE; empty if it saw none of the rows


def header_of(path: Path, columns: Mapping[str, str]) -> Header | None:
    """None for JSON."""
    if suffix_of(path) in JSON:
        return None
    if suffix_of(path) not in (*SHEET, ".txt"):
        raise TigError(f"{path}: unknown format; a table's name ends in .parquet, .jsonl, .json, .csv or .tsv")
    wanted = {fold(name) for name in (*Frame.model_fields, *columns.values())}
    return find_header(path, lambda name: fold(name) in wanted)


def decode_row(text: bytes) -> Any:
    row = decode_json(text)
    return {name: compact(value) for name, value in row.items()} if isinstance(row, dict) else row


def compact(value: object) -> object:
    """As text, a state takes a tenth of the memory."""
    return msgspec.Raw(msgspec.json.encode(value)) if type(value) in (dict, list) else value


def read_text(span: Span, columns: Mapping[str, str], decode: Decode = decode_row) -> Iterator[Chunk]:
    """At least one chunk. `decode` gets the lines of JSON, unless all of a chunk's are flat objects."""
    if header := header_of(span.path, columns):
        for cells, lines, broken in sheet_cells(span.path, header):
            yield Chunk(_table(span, lines, cells.to_dict(), column_of_cells, columns), broken, [])
    elif span.stop is None and (is_array(span.path) or is_document(span.path)):
        yield from _json_chunks(span, iter(json_texts(span.path)), columns, decode)
    else:
        yield from _json_lines(span, columns, decode)


def _json_lines(span: Span, columns: Mapping[str, str], decode: Decode) -> Iterator[Chunk]:
    done = 0
    for block in read_blocks(span.path, BLOCK_BYTES, span.start, span.stop):
        if (rows := read_tidy(block)) is None:
            break
        lines = range(done + 1, (done := done + rows.height) + 1)
        yield Chunk(_table(span, lines, rows.to_dict(), column_of_typed, columns), [], [])
    else:
        if done:  # an empty span still needs its one chunk
            return
    rest = islice(read_lines(span.path, span.start, span.stop), done, None)
    for chunk in _json_chunks(span, enumerate(rest, done + 1), columns, decode):
        if chunk.table.height or chunk.broken or not done:
            yield chunk


def _json_chunks(span: Span, texts: Iterator[Line], columns: Mapping[str, str], decode: Decode) -> Iterator[Chunk]:
    for chunk in chunks(texts):
        rows, lines, broken, aside = _json_rows(chunk, decode)
        # Without any column, empty rows would vanish.
        present = list(dict.fromkeys(chain.from_iterable(rows))) or ["match_id"] * bool(rows)
        if len(present) > MAX_KEYS:
            raise TigError(f"{span.path}: its rows have over {MAX_KEYS:,} different keys, which is the limit")
        values = {name: [row.get(name) for row in rows] for name in present}
        yield Chunk(_table(span, lines, values, column_of_values, columns), broken, aside)


def _json_rows(chunk: list[Line], decode: Decode) -> tuple[list[Any], Sequence[int], list[Record], list[Any]]:
    try:
        return [decode_flat(text) for _, text in chunk], [line for line, _ in chunk], [], []
    except (msgspec.DecodeError, UnicodeDecodeError):
        records = list(decode_records(chunk, decode))
    rows = [record.values for record in records if record.values is not None]
    lines = [record.line for record in records if record.values is not None]
    return rows, lines, [record for record in records if record.problem], [row.pop(ASIDE, None) for row in rows]


def _table(
    span: Span,
    lines: Sequence[int],
    values: Mapping[str, Any],
    column_of: Callable[[Any, str | None], Column],
    columns: Mapping[str, str],
) -> Table:
    names = match_names(list(values), columns)
    our_names = {theirs: ours for ours, theirs in names.items()}
    typed = {name: column_of(own, our_names.get(name)) for name, own in values.items()}
    frame = pl.LazyFrame([column.values.alias(name) for name, column in typed.items()])
    json_columns = {name for name, column in typed.items() if column.is_json}
    return Table(frame, [Part(span.path, frame, lines, span.start)], names, json_columns)
