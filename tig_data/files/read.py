"""The one reader of tables: Parquet, JSON Lines, JSON arrays, CSV and TSV; gzip, folders and globs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tig_data.errors import TigError, did_you_mean
from tig_data.files.formats import JSON, PARQUET, SHEET
from tig_data.files.inputs import Paths, as_paths, find_files, suffix_of
from tig_data.files.joining import concat
from tig_data.files.lines import lines_before
from tig_data.files.parquet import read_parquet
from tig_data.files.spans import Span, jobs_of, text_spans
from tig_data.files.table import Part, Table, match_names, title_of
from tig_data.files.text import read_text
from tig_data.privacy import shown
from tig_data.schema.frame import Frame
from tig_data.shards.pieces import Piece, Shelf, scan
from tig_data.shards.running import Run
from tig_data.spelling import fold


class _Chunk(NamedTuple):
    path: Path
    start: int
    rows: Piece
    lines: list[int] | int  # only the first, if there is no gap
    json_columns: set[str]


def check_mapping(columns: Mapping[str, str]) -> None:
    """It maps our names to theirs."""
    if unknown := next((name for name in columns if name not in Frame.model_fields), None):
        hint = did_you_mean(unknown, {name: name for name in Frame.model_fields})
        raise TigError(f"--column takes OURS=THEIRS, and {shown(unknown)} is not one of our columns{hint}")


def find_tables(paths: Paths, columns: Mapping[str, str]) -> list[Path]:
    check_mapping(columns)
    files = find_files(paths, PARQUET + JSON + SHEET)
    if not files:
        raise TigError(f"{', '.join(map(str, as_paths(paths)))}: no Parquet, JSON or CSV file found")
    return files


def read_table(run: Run, files: Sequence[Path], columns: Mapping[str, str]) -> Table:
    """Files as one table, which lasts as long as the run. Text is parsed once, and kept among the run's shards."""
    files = run.reachable(files)
    jobs = jobs_of(span for path in files if suffix_of(path) not in PARQUET for span in text_spans(path))
    parsed = defaultdict(list)
    for job in run.map("Parsing", _parse, jobs, columns, kind="python"):
        for chunk in job:
            parsed[chunk.path].append(_stored(chunk, columns))
    table = concat([table for path in files for table in parsed.get(path) or [read_parquet(path, columns)]])
    check_mapped(files, columns, table.names, table.rows.collect_schema().names())
    return table


def check_mapped(
    files: Sequence[Path], columns: Mapping[str, str], names: Mapping[str, str], present: Sequence[str]
) -> None:
    for ours, theirs in columns.items():
        if fold(names.get(ours, "")) != fold(theirs):
            listed = ", ".join(map(shown, present[:30]))
            raise TigError(f"{title_of(files)}: no column {shown(theirs)} to read as {ours}. The columns are {listed}")


def _parse(shelf: Shelf, spans: list[Span], columns: Mapping[str, str]) -> list[_Chunk]:
    parsed = []
    for span in spans:
        for table, broken, _ in read_text(span, columns):
            if broken:
                line = lines_before(span.path, span.start) + broken[0].line
                raise TigError(f"{span.path}, line {line}: {broken[0].problem}")
            lines = table.parts[0].numbers
            brief = lines[0] if lines and lines[-1] - lines[0] == len(lines) - 1 else list(lines)
            parsed.append(_Chunk(span.path, span.start, shelf.save(table.rows.collect()), brief, table.json_columns))
    return parsed


def _stored(chunk: _Chunk, columns: Mapping[str, str]) -> Table:
    rows = scan([chunk.rows])
    lines = range(chunk.lines, chunk.lines + chunk.rows.rows) if isinstance(chunk.lines, int) else chunk.lines
    names = match_names(rows.collect_schema().names(), columns)
    return Table(rows, [Part(chunk.path, rows, lines, chunk.start)], names, chunk.json_columns)
