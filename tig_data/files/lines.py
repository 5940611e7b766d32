"""A text file's lines. Python touches them a block at a time, which matters where they are short."""

import io
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

from tig_data.errors import TigError
from tig_data.files.inputs import open_bytes

MAX_LINE_BYTES = 4 * 2**20
SPAN_BYTES = 32 * 2**20
CHUNK_ROWS = 100_000
_BLOCK_BYTES = 2**18

Line = tuple[int, bytes]  # its number, and its text with its ending


def read_lines(path: Path, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
    """Those that follow each newline from byte `start` up to `stop`. From byte 0, the first line too."""
    return chain.from_iterable(_blocks(path, start, 2**63 if stop is None else stop))


def chunks(lines: Iterator[Line]) -> Iterator[list[Line]]:
    """At least one, if only an empty one. No line is read ahead."""
    chunk, size, is_first = list[Line](), 0, True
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


def _blocks(path: Path, start: int, stop: int) -> Iterator[list[bytes]]:
    with open_bytes(path) as stream:
        if start:
            stream.seek(start)
            stream.readline(MAX_LINE_BYTES + 1)
        count = 0
        while (left := stop - stream.tell()) >= 0:
            block = stream.read(min(left, _BLOCK_BYTES)) + stream.readline(MAX_LINE_BYTES + 1)
            if not (lines := io.BytesIO(block).readlines()):
                return
            count += len(lines)
            if len(lines[-1]) > MAX_LINE_BYTES:
                line = lines_before(path, start) + count
                raise TigError(f"{path}, line {line}: longer than the limit of {MAX_LINE_BYTES // 2**20} MiB")
            yield lines


@lru_cache(maxsize=2**16)
def _newlines(path: Path, start: int, changed: int) -> int:
    with path.open("rb") as file:
        file.seek(start)
        return file.read(SPAN_BYTES).count(b"\n")
