"""A sheet's cells as columns of text, a chunk of rows at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tig_data.files.json_records import Record
from tig_data.files.lines import Line, chunks
from tig_data.files.sheets import Header, lines_under, parse_lines


class Cells(NamedTuple):
    rows: pl.DataFrame  # null where a cell is empty
    lines: Sequence[int]
    broken: list[Record]


def sheet_cells(path: Path, header: Header) -> Iterator[Cells]:
    """A column without a name is there only if it has a cell."""
    lines = lines_under(path, header)
    for chunk in chunks(lines):
        # A quoted cell may run on past the chunk's last line.
        cells = _tidy(chunk, header) or _any(parse_lines(path, header, chain(chunk, lines), len(chunk)), header)
        kept = (column for column in cells.rows if column.name in header.names or column.count())
        yield cells._replace(rows=pl.DataFrame(list(kept)))


def _tidy(chunk: list[Line], header: Header) -> Cells | None:
    """Polars is far faster than `csv`, but passes over faults. So it reads only chunks that are sure to have none."""
    if not chunk or header.is_padded or not header.separator.isascii():
        return None
    separator, width = pl.escape_regex(header.separator), len(header.names)
    cell = rf'(?:[^"\r\n{separator}]*|"(?:[^"\r\n]|"")*")'
    row = rf"{cell}(?:{separator}{cell}){{{width - 1}}}"
    text = b"".join([text for _, text in chunk])
    try:
        if not pl.Series([text]).cast(pl.String).str.contains(rf"\A(?:{row}\r?\n)*(?:{row})?\z").item():
            return None
        # A row goes first, as Polars would take some first bytes for a mark of encoding or compression.
        first, schema = f"{header.separator.join('-' * width)}\n".encode(), dict.fromkeys(header.columns, pl.String)
        rows = pl.read_csv(first + text, has_header=False, separator=header.separator, schema=schema)[1:]
    except pl.exceptions.PolarsError:
        return None
    rows = pl.DataFrame([column.set((column == "").fill_null(False), None) for column in rows])
    is_filled = rows.select(pl.any_horizontal(pl.all().str.contains(r"\S")).fill_null(False)).to_series()
    is_whole = rows.height == len(chunk) and is_filled.all()
    return Cells(rows, range(chunk[0][0], chunk[-1][0] + 1), []) if is_whole else None


def _any(parsed: Iterator[Record], header: Header) -> Cells:
    records = list(parsed)
    rows = [record.values for record in records if record.values is not None]
    columns = [pl.Series(name, [row.get(name) for row in rows], pl.String) for name in header.columns]
    lines = [record.line for record in records if record.values is not None]
    return Cells(pl.DataFrame(columns), lines, [record for record in records if record.problem])
