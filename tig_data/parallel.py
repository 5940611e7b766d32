"""Run one function over many jobs on local processes, in order and with progress."""

import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import TypeVar

import loky
from tqdm import tqdm

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_order(
    work: Callable[[Job], Result], jobs: Sequence[Job], title: str, chunk: int, workers: int | None = None
) -> Iterator[Result]:
    """The result of each job. A chunk of jobs should take some tenths of a second."""
    chunks = [jobs[start : start + chunk] for start in range(0, len(jobs), chunk)]
    # Starting a process costs about as much as a few chunks.
    workers = workers or min(loky.cpu_count(), len(chunks) // 4)
    results = _on_processes(work, chunks, workers) if workers > 1 else map(work, jobs)
    yield from tqdm(results, title, len(jobs), leave=False, delay=1, mininterval=0.5 if sys.stderr.isatty() else 15)


def _on_processes(work: Callable[[Job], Result], chunks: list[Sequence[Job]], workers: int) -> Iterator[Result]:
    # loky neither forks, after which Polars can deadlock, nor runs the user's script again.
    executor = loky.get_reusable_executor(workers)
    running: deque[Future[list[Result]]] = deque()
    try:
        for chunk in chunks:
            running.append(executor.submit(_each, work, chunk))
            if len(running) > 2 * workers:  # finished work must not pile up before a slow reader
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    finally:
        if running:
            executor.shutdown(wait=False, kill_workers=True)


def _each(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    return [work(job) for job in jobs]
