"""A run's rows as one file or, for large runs, as a folder of Parquet files that the workers write."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import polars as pl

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


def write_rows(
    run: Run,
    tables: Sequence[Table],
    combine: Callable[..., pl.LazyFrame],
    output: Path,
    from_sheets: bool = False,
    **options: Any,
) -> None:
    """`combine` makes the output's rows from those of the tables, which are equally long."""
    if not is_folder(output):
        write_table(combine(*(table.rows for table in tables)), output, from_sheets, **options)
        return
    blocks = zip(*(table.blocks(ROWS_PER_PART) for table in tables), strict=True)
    jobs = [(combine(*(table.rows for table in block)), block) for block in blocks]
    parts = run.map("Writing", _write_part, jobs, options, kind="stream")
    with new_folder(output) as folder:
        for number, part in enumerate(parts):
            shutil.copyfile(part, folder / f"part-{number:05}.parquet")


def _write_part(shelf: Shelf, job: tuple[pl.LazyFrame, Sequence[Table]], options: dict[str, Any]) -> str:
    """The tables only name the job."""
    draft, final = shelf.reserve()
    write_parquet(job[0], draft, **options)
    return str(final)
