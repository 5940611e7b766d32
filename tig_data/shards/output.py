"""A run's rows as one file or, for large runs, as a folder of Parquet files that the workers write."""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from tig_data.files.outputs import check_folder, check_output, new_folder
from tig_data.files.table import Part, Table
from tig_data.files.write import check_table_output, write_parquet, write_table
from tig_data.shards.pieces import Piece, Shelf, scan
from tig_data.shards.running import Run

ROWS_PER_PART = 1_000_000


def is_folder(output: Path) -> bool:
    return not output.suffix


def check_rows_output(output: Path, inputs: Iterable[Path] = ()) -> None:
    if is_folder(output):
        check_output(output, inputs)
        check_folder(output, ())
    else:
        check_table_output(output, inputs)


def stacked(pieces: Sequence[Piece]) -> Table:
    return Table(
        scan(pieces), [Part(Path(piece.path), scan([piece]), range(piece.rows)) for piece in pieces], {}, set()
    )


@dataclass(frozen=True)
class Layout:
    """How equally long tables make the output's rows: side by side, where a later column replaces an earlier one."""

    columns: list[str]
    renames: dict[str, str] = field(default_factory=dict)  # in the first table

    def rows(self, tables: Sequence[Table]) -> pl.LazyFrame:
        frames = [tables[0].rows.rename(self.renames), *(table.rows for table in tables[1:])]
        owners = {name: frame for frame in frames for name in frame.collect_schema()}
        chosen = (frame.select(cs.by_name([n for n in self.columns if owners[n] is frame])) for frame in frames)
        # Polars cuts all tables into the first one's batches, so the one with wide rows and short batches must lead.
        return pl.concat(chosen, how="horizontal").select(cs.by_name(self.columns))


def write_rows(
    run: Run, tables: Sequence[Table], layout: Layout, output: Path, from_sheets: bool = False, **options: Any
) -> None:
    if not is_folder(output):
        write_table(layout.rows(tables), output, from_sheets, **options)
        return
    jobs = list(zip(*(table.blocks(ROWS_PER_PART) for table in tables), strict=True))
    parts = run.map("Writing", _write_part, jobs, layout, options, kind="stream")
    with new_folder(output) as folder:
        for number, part in enumerate(parts):
            shutil.copyfile(part, folder / f"part-{number:05}.parquet")


def _write_part(shelf: Shelf, tables: Sequence[Table], layout: Layout, options: dict[str, Any]) -> str:
    draft, final = shelf.reserve()
    write_parquet(layout.rows(tables), draft, **options)
    return str(final)
