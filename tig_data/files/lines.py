"""A text file's lines. Python touches them a block at a time, which matters where they are short."""

import io
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from tig_data.errors import TigError
from tig_data.files.inputs import open_bytes

MAX_LINE_BYTES = 4 * 2**20
BARE_RETURNS = "the lines end in a bare carriage return: save the file with LF or CRLF"
SPAN_BYTES = 32 * 2**20
BLOCK_BYTES = 4 * 2**20
CHUNK_ROWS = 100_000
_CACHED_BYTES = 2**18  # fit in the processor's cache

Line = tuple[int, bytes]  # its number, and its text with its ending
Numbered = TypeVar("Numbered", bound=tuple[Any, ...])  # starts as a Line does


def read_lines(path: Path, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
    return chain.from_iterable(map(io.BytesIO, read_blocks(path, _CACHED_BYTES, start, stop)))


def read_blocks(path: Path, size: int, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
    """The whole lines that follow each newline from byte `start` up to `stop`. From byte 0, the first line too."""
    with open_bytes(path) as stream:
        if start:
            stream.seek(start)
            stream.readline(MAX_LINE_BYTES + 1)
        while (left := size if stop is None else stop - stream.tell()) >= 0:
            block = stream.read(min(left, size, MAX_LINE_BYTES)) + stream.readline(MAX_LINE_BYTES + 1)
            if not block:
                return
            if len(block) - block.rfind(b"\n", 0, -1) - 1 > MAX_LINE_BYTES:
                hint = f" ({BARE_RETURNS})" * (b"\r" in block[-MAX_LINE_BYTES:-2])
                line = _line_at(path, stream.tell() - 1)
                raise TigError(f"{path}, line {line}: longer than the limit of {MAX_LINE_BYTES // 2**20} MiB{hint}")
            yield block


def all_lines_match(block: bytes, pattern: str) -> bool:
    """A PolarsError if the block is not UTF-8."""
    return bool(pl.Series([block]).cast(pl.String).str.contains(rf"\A(?:{pattern}\r?\n)*(?:{pattern})?\z").item())


def chunks(lines: Iterator[Numbered]) -> Iterator[list[Numbered]]:
    """At least one, if only an empty one."""
    chunk, size, is_first = list[Numbered](), 0, True
    while some := list(islice(lines, min(32, CHUNK_ROWS))):
        chunk += some
        size += sum(map(len, map(itemgetter(1), some)))
        if len(chunk) >= CHUNK_ROWS or size > SPAN_BYTES * 1.2:
            yield chunk
            chunk, size, is_first = [], 0, False
    if chunk or is_first:
        yield chunk


def lines_before(path: Path, start: int) -> int:
    """Of the span at `start`. Counting takes a pass over the file, so it is left until a line has to be named."""
    changed = path.stat().st_ctime_ns if start else 0
    return sum(_newlines(path.absolute(), at, changed) for at in range(0, start, SPAN_BYTES)) + bool(start)


def _line_at(path: Path, position: int) -> int:
    with open_bytes(path) as stream:
        blocks = iter(lambda: stream.read(min(position - stream.tell(), _CACHED_BYTES)), b"")
        return 1 + sum(block.count(b"\n") for block in blocks)


@lru_cache(maxsize=2**16)
def _newlines(path: Path, start: int, changed: int) -> int:
    with path.open("rb") as file:
        file.seek(start)
        return file.read(SPAN_BYTES).count(b"\n")
