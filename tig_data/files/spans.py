"""Stretches of files, each of which a worker can read by itself."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tig_data.errors import TigError
from tig_data.files.formats import JSON
from tig_data.files.inputs import MAX_LINE_BYTES, TOO_LONG, is_gzip, open_bytes, suffix_of
from tig_data.files.json_records import is_array, is_document

SPAN_BYTES = 32 * 2**20


class Span(NamedTuple):
    path: Path
    load: float  # its share of one job
    start: int = 0  # a byte of JSON Lines, or a row of Parquet
    stop: int | None = None  # None for a whole file


def text_spans(path: Path) -> list[Span]:
    """Only plain JSON Lines can be entered in the middle."""
    size = path.stat().st_size
    if size <= SPAN_BYTES or suffix_of(path) not in JSON or is_gzip(path) or is_array(path) or is_document(path):
        return [Span(path, size / SPAN_BYTES)]
    return [Span(path, 1, start, start + SPAN_BYTES) for start in range(0, size, SPAN_BYTES)]


def jobs_of(spans: Iterable[Span]) -> list[list[Span]]:
    """Small files share a job."""
    jobs: list[list[Span]] = []
    load = 0.0
    for span in spans:
        if not jobs or load + span.load > 1:
            jobs.append([])
            load = 0
        jobs[-1].append(span)
        load += span.load
    return jobs


def span_lines(path: Path, start: int, stop: int) -> Iterator[tuple[int, bytes]]:
    """The lines that follow each newline from `start` up to `stop`, numbered from 1. The first span has line 1 too."""
    with open_bytes(path) as stream:
        if start:
            stream.seek(start)
            stream.readline(MAX_LINE_BYTES + 1)
        number, position = 0, stream.tell()
        while position <= stop and (line := stream.readline(MAX_LINE_BYTES + 1)):
            number, position = number + 1, position + len(line)
            if len(line) > MAX_LINE_BYTES:
                raise TigError(f"{path}, line {lines_before(path, start) + number}: {TOO_LONG}")
            yield number, line


def lines_before(path: Path, start: int) -> int:
    """Of the span at `start`. Counting takes a pass over the file, so it is left until a line has to be named."""
    changed = path.stat().st_ctime_ns if start else 0
    return sum(_newlines(path.absolute(), at, changed) for at in range(0, start, SPAN_BYTES)) + bool(start)


@lru_cache(maxsize=2**16)
def _newlines(path: Path, start: int, changed: int) -> int:
    with path.open("rb") as file:
        file.seek(start)
        return file.read(SPAN_BYTES).count(b"\n")
