"""Stretches of files, each of which a worker can read by itself."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tig_data.files.formats import JSON
from tig_data.files.inputs import is_gzip, suffix_of
from tig_data.files.json_records import is_array, is_document
from tig_data.files.lines import SPAN_BYTES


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
