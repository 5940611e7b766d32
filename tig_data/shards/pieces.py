"""Rows that one job leaves on disk for another."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

SHARD_ROWS = 250_000  # of flat columns
_WIDE_BATCH = 5000  # rows with states; a streaming reader holds several batches at a time
KEY = "\0key"  # the column by which pieces are regrouped; none of a user's has this name


@dataclass(frozen=True)
class Piece:
    path: str
    offset: int
    size: int
    rows: int
    keys: tuple[int, int] | None  # the lowest and the highest


class Shelf:
    """A job's folder. It is filled under another name, and gets its own when the job is done."""

    def __init__(self, draft: Path, final: Path) -> None:
        self._draft, self._final, self._files = draft, final, 0

    def reserve(self) -> tuple[Path, Path]:
        """Where to write a file, and where it will be."""
        self._files += 1
        return self._draft / f"{self._files}.part", self._final / f"{self._files}.part"

    def save(self, rows: pl.DataFrame) -> Piece:
        return self.save_all([rows])[0]

    def save_all(self, frames: Iterable[pl.DataFrame]) -> list[Piece]:
        """In one file, because shared file systems are slow with many."""
        (draft, final), pieces = self.reserve(), []
        with draft.open("wb", buffering=0) as file:
            for rows in frames:
                keys = rows.select(low=pl.min(KEY), high=pl.max(KEY)).row(0) if _has_keys(rows) else None
                # Numbers alone are small, and compressing them would cost more than computing them did.
                is_plain = all(dtype.is_numeric() or dtype == pl.Enum for dtype in rows.dtypes)
                batch = _WIDE_BATCH if any(dtype.is_nested() for dtype in rows.dtypes) else None
                offset = file.tell()
                rows.write_ipc(file, compression="uncompressed" if is_plain else "lz4", record_batch_size=batch)
                pieces.append(Piece(str(final), offset, file.tell() - offset, rows.height, keys))
        return pieces


def load(pieces: Iterable[Piece]) -> pl.DataFrame:
    frames = []
    for piece in pieces:
        with Path(piece.path).open("rb") as file:
            file.seek(piece.offset)
            frames.append(pl.read_ipc(file.read(piece.size)))
    return pl.concat(frames)


def scan(pieces: Sequence[Piece]) -> pl.LazyFrame:
    """Pieces that were saved one by one, for streaming."""
    return pl.scan_ipc([piece.path for piece in pieces], glob=False, hive_partitioning=False)


def height(pieces: Iterable[Piece]) -> int:
    return sum(piece.rows for piece in pieces)


def batched(pieces: Iterable[Piece], max_rows: int) -> Iterator[list[Piece]]:
    batch: list[Piece] = []
    rows = 0
    for piece in pieces:
        if batch and rows + piece.rows > max_rows:
            yield batch
            batch, rows = [], 0
        batch.append(piece)
        rows += piece.rows
    if batch:
        yield batch


def _has_keys(rows: pl.DataFrame) -> bool:
    return rows.height > 0 and rows.schema.get(KEY) == pl.UInt64
