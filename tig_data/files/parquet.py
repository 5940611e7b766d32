"""A Parquet file as a table. Its rows stay on disk until they are asked for."""

import io
import json
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from tig_data.errors import TigError
from tig_data.files.formats import NESTED, NOTES_KEY, check_version
from tig_data.files.inputs import read_bytes
from tig_data.files.json_records import MAX_ARRAY_BYTES
from tig_data.files.table import Part, Table, match_names


def read_parquet(path: Path, columns: Mapping[str, str]) -> Table:
    # Of a .parquet.gz, pandas compresses the inside and gzip the whole.
    source = io.BytesIO(read_bytes(path, MAX_ARRAY_BYTES)) if path.suffix.lower() == ".gz" else path
    try:
        rows = pl.scan_parquet(source, glob=False, hive_partitioning=False)
        schema, height = rows.collect_schema(), rows.select(pl.len()).collect().item()
        with source.open("rb") if isinstance(source, Path) else source as file:
            notes = json.loads(pl.read_parquet_metadata(file).get(NOTES_KEY, "{}"))
    except (pl.exceptions.PolarsError, ValueError) as error:
        raise TigError(f"{path}: not a readable Parquet file ({str(error).splitlines()[0]})") from None
    check_version(path, notes.get("format_version"))
    names = match_names(schema.names(), notes.get("columns", {}) | dict(columns))
    as_text = {names[c] for c in NESTED if c in names} | set(notes.get("json_columns", ()))
    json_columns = {name for name in as_text if schema.get(name) == pl.String}
    return Table(rows, [Part(path, rows, range(1, height + 1), notes=notes)], names, json_columns)
