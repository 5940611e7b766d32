"""Bring rows with the same key together, however many there are and wherever they lie."""

from collections import defaultdict
from collections.abc import Iterable

import polars as pl

from tig_data.shards.pieces import KEY, Piece, Shelf, batched, height, load
from tig_data.shards.running import Run

MAX_BUCKETS = 128  # in one pass; more would make pieces too small to be read fast


def regroup(run: Run, pieces: Iterable[Piece], max_rows: int) -> list[list[Piece]]:
    """Shards of at most `max_rows`, in the order of their keys. The rows of one key stay together, in their order."""
    pieces = [piece for piece in pieces if piece.rows]
    if height(pieces) <= max_rows:
        return [pieces] if pieces else []
    low, high = key_range(pieces)
    if low == high:
        return [pieces]
    # Buckets come out uneven, so they are planned with room to spare.
    width = (high - low) // min(height(pieces) * 5 // (max_rows * 4) + 1, MAX_BUCKETS) + 1
    buckets = defaultdict(list)
    for scattered in run.map("Regrouping", _scatter, list(batched(pieces, max_rows)), low, width):
        for piece in scattered:
            buckets[(key_range([piece])[0] - low) // width].append(piece)
    return [shard for number in sorted(buckets) for shard in regroup(run, buckets[number], max_rows)]


def save_sorted(shelf: Shelf, pieces: list[Piece]) -> Piece:
    return shelf.save(load(pieces).sort(KEY))


def nth_key(run: Run, pieces: Iterable[Piece], rank: int, max_rows: int) -> int:
    """From 0, in ascending order."""
    shards = iter(regroup(run, pieces, max_rows))
    while rank >= height(shard := next(shards)):
        rank -= height(shard)
    return int(load(shard)[KEY].sort()[rank])


def key_range(pieces: Iterable[Piece]) -> tuple[int, int]:
    keys = [key for piece in pieces for key in piece.keys or ()]
    return min(keys), max(keys)


def _scatter(shelf: Shelf, pieces: list[Piece], low: int, width: int) -> list[Piece]:
    bucket = (pl.col(KEY) - pl.lit(low, pl.UInt64)) // pl.lit(width, pl.UInt64)
    return shelf.save_all(load(pieces).with_columns(bucket=bucket).partition_by("bucket", include_key=False))
