"""Write a table's good and rejected rows apart, each exactly as it came."""

import os
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from tig_data.files.formats import JSON, PARQUET
from tig_data.files.inputs import suffix_of
from tig_data.files.json_records import is_array, json_texts
from tig_data.files.outputs import new_folder
from tig_data.files.parquet import read_parquet
from tig_data.files.sheets import sheet_records
from tig_data.files.table import INDEX
from tig_data.files.text import header_of
from tig_data.files.write import write_table
from tig_data.validation.frames import Rejected

PILES = ("good", "rejected")


def write_sorted(rejected: Rejected, columns: Mapping[str, str], output: Path) -> None:
    """Each input file appears under good/ and under rejected/, unzipped."""
    root = os.path.commonpath([path.absolute().parent for path in rejected])
    names = [path.absolute().relative_to(root) for path in rejected]
    names = [
        name.with_suffix("") if name.suffix.lower() == ".gz" and name.with_suffix("") not in names else name
        for name in names
    ]
    with new_folder(output, rejected, [output / pile / name for pile in PILES for name in names]) as folder:
        for (source, numbers), name in zip(rejected.items(), names, strict=True):
            piles = [folder / pile / name for pile in PILES]
            for pile in piles:
                pile.parent.mkdir(parents=True, exist_ok=True)
            if suffix_of(source) in PARQUET:
                _sort_parquet(source, numbers, *piles)
            else:
                _sort_text(source, numbers, columns, *piles)


def _sort_parquet(source: Path, numbers: set[int] | None, good: Path, bad: Path) -> None:
    [part] = read_parquet(source, {}).parts
    rows = part.rows.with_row_index(INDEX, 1)
    is_bad = pl.lit(True) if numbers is None else pl.col(INDEX).is_in(numbers)
    for path, wanted in ((good, ~is_bad), (bad, is_bad)):
        write_table(rows.filter(wanted).drop(INDEX), path, notes=part.notes)


def _sort_text(source: Path, numbers: set[int] | None, columns: Mapping[str, str], good: Path, bad: Path) -> None:
    header = header_of(source, columns)
    as_array = suffix_of(source) in JSON and is_array(source)
    start = b"[\n" if as_array else header.text.encode() if header else b""
    with good.open("wb") as good_file, bad.open("wb") as bad_file:
        for file in (good_file, bad_file):
            file.write(start)
        for line, text, *_ in sheet_records(source, header) if header else json_texts(source):
            if not text.strip():
                continue
            file = bad_file if numbers is None or line in numbers else good_file
            if as_array:
                file.write(b",\n" * (file.tell() > len(start)) + text)
            else:
                file.write(text if text.endswith((b"\n", b"\r")) else text + b"\n")
        for file in (good_file, bad_file) if as_array else ():
            file.write(b"\n]\n")
