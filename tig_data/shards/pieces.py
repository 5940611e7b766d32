"""Rows that one job leaves on disk for another."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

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
    is_stream: bool = False


class Shelf:
    """A job's folder. It is filled under another name, and gets its own when the job is done."""

    def __init__(self, draft: Path, final: Path) -> None:
        self._draft, self._final, self._files = draft, final, 0

    def reserve(self) -> tuple[Path, Path]:
        """Where to write a file, and where it will be."""
        self._files += 1
        return self._draft / f"{self._files}.part", self._final / f"{self._files}.part"

    def save(self, rows: pl.DataFrame) -> Piece:
        draft, final = self.reserve()
        batch = _WIDE_BATCH if any(dtype.is_nested() for dtype in rows.dtypes) else None
        with draft.open("wb", buffering=0) as file:
            rows.write_ipc(file, compression=_compression(rows), record_batch_size=batch)
            return Piece(str(final), 0, file.tell(), rows.height, _keys(rows))

    def save_all(self, frames: Iterable[pl.DataFrame]) -> list[Piece]:
        """In one file, because shared file systems are slow with many. As streams, which cost less to open."""
        (draft, final), pieces = self.reserve(), []
        with draft.open("wb", buffering=0) as file:
            for rows in frames:
                offset = file.tell()
                rows.write_ipc_stream(file, compression=_compression(rows))
                pieces.append(Piece(str(final), offset, file.tell() - offset, rows.height, _keys(rows), is_stream=True))
        return pieces


def load(pieces: Iterable[Piece]) -> pl.DataFrame:
    frames = []
    for piece in pieces:
        with Path(piece.path).open("rb") as file:
            file.seek(piece.offset)
            data = file.read(piece.size)
        frames.append(pl.read_ipc_stream(data) if piece.is_stream else pl.read_ipc(data))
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


def _compression(rows: pl.DataFrame) -> Literal["uncompressed", "lz4"]:
    """Numbers alone are small, and compressing them would cost more than computing them did."""
    return "uncompressed" if all(dtype.is_numeric() or dtype == pl.Enum for dtype in rows.dtypes) else "lz4"


def _keys(rows: pl.DataFrame) -> tuple[int, int] | None:
    if not rows.height or rows.schema.get(KEY) != pl.UInt64:
        return None
    return rows[KEY].min(), rows[KEY].max()  # type: ignore[return-value]
