"""The one writer of tables. The output's suffix picks the format."""

import gzip
import io
import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from tig_data.errors import TigError
from tig_data.files.formats import JSON, NOTES_KEY, PARQUET, SHEET
from tig_data.files.inputs import suffix_of
from tig_data.files.outputs import check_file, new_file
from tig_data.files.table import json_text
from tig_data.schema.base import FORMAT_VERSION

# Rows with states are wide, and a reader holds a few groups at a time. With smaller ones, the writer's notes pile up.
WIDE_GROUP = 25_000
WIDE_BATCH = 2500
WIDE_FILE: dict[str, Any] = {"row_group_size": WIDE_GROUP, "compression": "zstd", "compression_level": 1}
FLAT_FILE: dict[str, Any] = {"row_group_size": 250_000, "compression": "snappy"}  # a fifth larger, and faster
FORMULA = r"^\s*(=.|@.*\(|[+-].*[(|!])"


def check_table_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse now what would be refused after all the work."""
    if suffix_of(path) not in JSON + SHEET and path.suffix.lower() not in PARQUET:
        raise TigError(f"{path}: unknown format; name the output .parquet, .jsonl, .json, .csv or .tsv")
    check_file(path, inputs)


def write_table(
    rows: pl.LazyFrame,
    path: Path,
    from_sheets: bool = False,
    json_columns: Collection[str] = (),
    notes: dict[str, Any] | None = None,
    as_text: Collection[str] = (),
) -> None:
    """Write rows whole or not at all. Only Parquet keeps `notes`. `as_text` names enums to store as plain text."""
    with new_file(path) as temporary:
        if suffix_of(path) in PARQUET:
            write_parquet(rows, temporary, json_columns, notes, as_text)
            return
        rows = rows.cast(dict.fromkeys(as_text, pl.String))
        if suffix_of(path) in SHEET:
            chunks = _sheet(rows, path, json_columns, from_sheets)
        else:
            chunks = _json(rows, json_columns, as_array=suffix_of(path) == ".json")
        is_zipped = path.suffix.lower() == ".gz"
        with (
            gzip.open(temporary, "wb", 3) if is_zipped else temporary.open("wb") as stream,
            _batches(rows, json_columns),
        ):
            for chunk in chunks:
                stream.write(chunk.encode())


def write_parquet(
    rows: pl.LazyFrame,
    path: Path,
    json_columns: Collection[str] = (),
    notes: dict[str, Any] | None = None,
    as_text: Collection[str] = (),
) -> None:
    notes = {"format_version": FORMAT_VERSION, "json_columns": sorted(json_columns), **(notes or {})}
    # Parquet stores an enum as text anyway, and faster. Only the Arrow schema in the file's metadata tells them apart.
    schema, sample = rows.cast(dict.fromkeys(as_text, pl.String)).collect_schema(), io.BytesIO()
    pl.DataFrame(schema=schema).write_parquet(sample)
    sample.seek(0)
    metadata = pl.read_parquet_metadata(sample) | {NOTES_KEY: json.dumps(notes)}
    with _batches(rows, json_columns):
        rows.sink_parquet(path, metadata=metadata, **WIDE_FILE if _is_wide(rows, json_columns) else FLAT_FILE)


def _is_wide(rows: pl.LazyFrame, json_columns: Collection[str]) -> bool:
    return bool(json_columns) or any(dtype.is_nested() for dtype in rows.collect_schema().dtypes())


def _batches(rows: pl.LazyFrame, json_columns: Collection[str]) -> AbstractContextManager[object]:
    """Polars limits its queues by batches, so short ones keep few wide rows waiting in memory."""
    return pl.Config(streaming_chunk_size=WIDE_BATCH) if _is_wide(rows, json_columns) else nullcontext()


def _json(rows: pl.LazyFrame, json_columns: Collection[str], as_array: bool) -> Iterator[str]:
    members = [
        pl.lit(json.dumps(name, ensure_ascii=False) + ":")
        + (cs.by_name(name).as_expr() if name in json_columns else json_text(name)).fill_null("null")
        for name in rows.collect_schema()
    ]
    lines = rows.select(pl.lit("{") + pl.concat_str(members, separator=",") + pl.lit("}"))
    separator, before = (",\n", "[\n") if as_array else ("\n", "")
    for batch in lines.collect_batches(chunk_size=2 * WIDE_BATCH):
        if batch.height:
            yield before + batch.to_series().str.join(separator).item()
            before = separator
    yield ("\n]\n" if before == separator else "[]\n") if as_array else before


def _sheet(rows: pl.LazyFrame, path: Path, json_columns: Collection[str], from_sheets: bool) -> Iterator[str]:
    schema = rows.collect_schema()
    if nested := next((name for name, dtype in schema.items() if dtype.is_nested()), None):
        raise TigError(f"{path}: CSV cannot hold the nested column '{nested}'; write .parquet or .jsonl")
    texts = (cs.by_name(name).as_expr() for name in json_columns)
    rows = rows.with_columns(pl.coalesce(text.str.json_path_match("$"), text) for text in texts)
    separator = "\t" if suffix_of(path) == ".tsv" else ","
    yield pl.DataFrame(schema=schema).write_csv(separator=separator)
    for batch in rows.collect_batches():
        # Escaping would change the user's values. Cells that came from a sheet go back as they were.
        for column in () if from_sheets else batch.select(pl.col(pl.String)):
            if column.str.contains(FORMULA).any():
                raise TigError(
                    f"{path}: column '{column.name}' holds text that a spreadsheet would run as a formula; "
                    "write .parquet or .jsonl"
                )
        yield batch.write_csv(separator=separator, include_header=False)
