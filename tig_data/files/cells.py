"""A sheet's cells as columns of text, a chunk of rows at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tig_data.files.json_records import Record
from tig_data.files.lines import all_lines_match, chunks
from tig_data.files.sheets import Header, blocks_under, parse_blocks


class Cells(NamedTuple):
    rows: pl.DataFrame  # null where a cell is empty
    lines: Sequence[int]
    broken: list[Record]


def sheet_cells(path: Path, header: Header) -> Iterator[Cells]:
    """At least one chunk. Polars is far faster than `csv` but passes over faults, so it reads only the tidy start."""
    blocks, first_line = blocks_under(path, header), header.line + 1
    for block in blocks:
        if (rows := _read_tidy(block, header)) is None:
            blocks = chain([block], blocks)
            break
        yield _without_blanks(rows, first_line, header)
        first_line += rows.height
    for records in chunks(parse_blocks(path, header, blocks, first_line)):
        whole = {record.line: record.values for record in records if record.values is not None}
        columns = (pl.Series(name, [row.get(name) for row in whole.values()], pl.String) for name in header.columns)
        if records or first_line == header.line + 1:
            yield Cells(_named_or_used(columns, header), list(whole), [record for record in records if record.problem])


def _read_tidy(block: bytes, header: Header) -> pl.DataFrame | None:
    """A row for each line, if each is empty or has all its cells, rightly quoted."""
    if header.is_padded or not header.separator.isascii():
        return None
    separator, width = pl.escape_regex(header.separator), len(header.names)
    cell = rf'(?:[^"\r\n{separator}]*|"(?:[^"\r\n]|"")*")'
    line = rf"(?:{cell}(?:{separator}{cell}){{{width - 1}}})?"
    # A row goes first, as Polars would take some first bytes for a mark of encoding or compression.
    first, schema = f"{header.separator.join('-' * width)}\n".encode(), dict.fromkeys(header.columns, pl.String)
    try:
        if not all_lines_match(block, line):
            return None
        rows = pl.read_csv(first + block, has_header=False, separator=header.separator, schema=schema)[1:]
    except pl.exceptions.PolarsError:
        return None
    return pl.DataFrame([column.set(column.eq_missing(""), None) for column in rows]) if b'"' in block else rows


def _without_blanks(rows: pl.DataFrame, first_line: int, header: Header) -> Cells:
    # Comparing is far cheaper than matching, and rules out nearly every row.
    blank = (~rows.to_series().is_between(pl.lit("!"), pl.lit("~"))).fill_null(True).arg_true()
    for column in rows:
        blank = blank.filter(~column.gather(blank).str.contains(r"\S").fill_null(False))
    lines: Sequence[int] = range(first_line, first_line + rows.height)
    if len(blank):
        kept = (~pl.int_range(rows.height, eager=True).is_in(blank.implode())).arg_true()
        rows, lines = rows[kept], (kept.cast(pl.Int64) + first_line).to_list()
    return Cells(_named_or_used(rows, header), lines, [])


def _named_or_used(columns: Iterable[pl.Series], header: Header) -> pl.DataFrame:
    return pl.DataFrame([column for column in columns if column.name in header.names or column.count()])
