"""Write a table's good and rejected rows apart, each exactly as it came."""

import os
from pathlib import Path

import polars as pl

from tig_data.files.inputs import suffix_of
from tig_data.files.json_records import is_array
from tig_data.files.outputs import new_folder
from tig_data.files.read import JSON, PARQUET, scan_parquet, text_records
from tig_data.files.table import Part, Table
from tig_data.files.write import write_table

PILES = ("good", "rejected")


def write_sorted(table: Table, rejected: set[int], output: Path) -> None:
    """Each input file appears under good/ and under rejected/, unzipped."""
    root = os.path.commonpath([path.absolute().parent for path in table.paths])
    names = [path.absolute().relative_to(root) for path in table.paths]
    names = [
        name.with_suffix("") if name.suffix.lower() == ".gz" and name.with_suffix("") not in names else name
        for name in names
    ]
    with new_folder(output, table.paths, [output / pile / name for pile in PILES for name in names]) as folder:
        start = 0
        for part, name in zip(table.parts, names, strict=True):
            indices = {index for index in range(len(part.numbers)) if start + index in rejected}
            for pile in PILES:
                (folder / pile / name).parent.mkdir(parents=True, exist_ok=True)
                write = _write_parquet if suffix_of(part.path) in PARQUET else _write_text
                write(part, indices, pile == "rejected", folder / pile / name)
            start += len(part.numbers)


def _write_parquet(part: Part, indices: set[int], are_wanted: bool, path: Path) -> None:
    rows = scan_parquet(part.path).filter(pl.int_range(pl.len()).is_in(indices) == are_wanted)
    write_table(rows, path, notes=part.notes)


def _write_text(part: Part, indices: set[int], are_wanted: bool, path: Path) -> None:
    lines = {part.numbers[index] for index in indices} | {line for line, _ in part.broken}
    texts = (r.text for r in text_records(part.path, part.header) if (r.line in lines) == are_wanted)
    with path.open("wb") as file:
        if suffix_of(part.path) in JSON and is_array(part.path):
            file.write(b"[\n" + b",\n".join(texts) + b"\n]\n")
        else:
            file.write(part.header.text.encode() if part.header else b"")
            file.writelines(text if text.endswith((b"\n", b"\r")) else text + b"\n" for text in texts)
