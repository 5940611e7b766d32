"""Put a bundle's rows in their shuffled order, and cut them into files."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, get_args

from tig_data.bundle.steps import WIDE_ROWS
from tig_data.bundle.writing import ROWS_PER_FILE, Saved, save_file
from tig_data.schema.documents import Split
from tig_data.shards.pieces import KEY, Piece, Shelf, height, scan
from tig_data.shards.regrouping import regroup, save_sorted
from tig_data.shards.running import Run


class _File(NamedTuple):
    split: Split
    pieces: list[Piece]
    skip: int  # rows of the first piece, which the file before has
    rows: int


def shuffled_files(run: Run, shards: Sequence[Mapping[str, Piece]]) -> list[Saved]:
    """Each shard has a piece for each of its splits."""
    files: list[_File] = []
    for split in get_args(Split):
        groups = regroup(run, (shard[split] for shard in shards if split in shard), WIDE_ROWS)
        files += _cut(split, run.map("Shuffling", save_sorted, groups))
    return run.map("Writing", _write, files, kind="stream")


def _cut(split: Split, pieces: list[Piece]) -> Iterator[_File]:
    held: list[Piece] = []
    skip = 0
    for piece in pieces:
        held.append(piece)
        while height(held) - skip >= ROWS_PER_FILE:
            yield _File(split, held, skip, ROWS_PER_FILE)
            held, skip = [piece], skip + ROWS_PER_FILE - height(held[:-1])
    if rest := height(held) - skip:
        yield _File(split, held, skip, rest)


def _write(shelf: Shelf, file: _File) -> Saved:
    return save_file(shelf, file.split, scan(file.pieces).slice(file.skip, file.rows).drop(KEY), file.rows)
