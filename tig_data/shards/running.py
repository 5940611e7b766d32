"""A command's run: its folder of shards, and the workers that fill it."""

import re
import shutil
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import Any, Literal, TypeVar, get_type_hints

import msgspec

from tig_data.errors import TigError
from tig_data.files.inputs import PathLike
from tig_data.shards import pools
from tig_data.shards.jobs import RESULT, code_version, do_job, job_name

IN_FLIGHT = 4096
WORTH_PROCESSES = 3  # jobs; starting processes costs about as much as one
PROGRESS_EVERY_S = 10

# On one machine, Python's work needs processes and Polars' only threads. A stream fills the cores by itself.
Kind = Literal["python", "polars", "stream"]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    """Who does the work. By default, this machine's cores."""

    count: int | None = None
    scheduler: str | None = None  # a Dask scheduler's address; its workers share a file system with this machine
    shards: PathLike | None = None  # a folder in which finished shards outlast the run


class Run:
    def __init__(self, workers: Workers, folder: Path, stack: ExitStack) -> None:
        self.workers, self.folder, self._stack = workers, folder, stack
        self.used: set[str] = set()
        self.skipped = 0
        self._pools: dict[object, pools.Submit] = {}
        self._reported = time.monotonic()
        self._cluster = stack.enter_context(pools.cluster(workers.scheduler)) if workers.scheduler else None

    def reachable(self, paths: Sequence[Path]) -> list[Path]:
        """A cluster's workers stand in another folder."""
        return [path.absolute() if self._cluster else path for path in paths]

    def map(
        self, title: str, work: Callable[..., Result], jobs: Sequence[Any], *settings: object, kind: Kind = "polars"
    ) -> list[Result]:
        """`work(shelf, job, *settings)` for each job, in order."""
        places = [self.folder / job_name(self.folder, work.__name__, job, settings) for job in jobs]
        todo = [(place, job) for place, job in zip(places, jobs, strict=True) if not place.exists()]
        self.used.update(place.name for place in places)
        self.skipped += len(jobs) - len(todo)
        calls = [(code_version(), place, work, job, *settings) for place, job in todo]
        pool, results = self._pool(len(todo), kind), {}
        for (place, _), result in zip(todo, _on(pool, calls) if pool else starmap(do_job, calls), strict=True):
            results[place] = result
            self._report(f"{title}: {len(results):,} of {len(todo):,} shards")
        decoder = msgspec.msgpack.Decoder(get_type_hints(work)["return"], dec_hook=lambda kind, value: kind(value))
        return [decoder.decode(results.pop(place, b"") or (place / RESULT).read_bytes()) for place in places]

    def _pool(self, jobs: int, kind: Kind) -> pools.Submit | None:
        """None if this thread may as well do the jobs."""
        count, is_python = self.workers.count, kind == "python"
        if (
            self._cluster
            or count == 1
            or kind == "stream"
            or jobs < (WORTH_PROCESSES if is_python and not count else 2)
        ):
            return self._cluster
        start = pools.processes if is_python else pools.threads
        if start not in self._pools:
            self._pools[start] = self._stack.enter_context(start(count))
        return self._pools[start]

    def _report(self, progress: str) -> None:
        if time.monotonic() - self._reported > (1 if sys.stderr.isatty() else PROGRESS_EVERY_S):
            print(progress, end="\033[K\r" if sys.stderr.isatty() else "\n", file=sys.stderr)
            self._reported = time.monotonic()


@contextmanager
def start_run(workers: Workers | int | None, output: Path | None = None) -> Iterator[Run]:
    """Shards go into a hidden folder beside the output, which stays only if the run is cut short."""
    workers = workers if isinstance(workers, Workers) else Workers(workers)
    folder, lasts = _folder(workers, output).absolute(), workers.shards is not None
    keep = lasts or _has_shards(folder)  # a mistyped option must not cost an earlier run's work
    try:
        with _naming_output(output, folder), ExitStack() as stack:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            yield (run := Run(workers, folder, stack))
        keep = lasts
    except (KeyboardInterrupt, pools.WorkersLostError):
        if keep := lasts or (output is not None and _has_shards(folder)):
            print(f"Finished shards are kept in {folder}; the same command resumes.", file=sys.stderr)
        raise
    finally:
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)
    if run.skipped:
        print(f"Skipped {run.skipped:,} of {len(run.used):,} shards, which an earlier run finished.", file=sys.stderr)
    for entry in folder.iterdir() if lasts else ():
        if entry.name not in run.used and re.fullmatch(r"[0-9a-f]{32}|\.draft-\w+", entry.name):
            shutil.rmtree(entry, ignore_errors=True)


@contextmanager
def _naming_output(output: Path | None, folder: Path) -> Iterator[None]:
    """A shard's file means nothing to the user, so a failure to write one names the output."""
    try:
        yield
    except OSError as error:
        is_input = error.filename and Path(error.filename).is_file() and not Path(error.filename).is_relative_to(folder)
        if output is None or is_input:
            raise
        raise TigError(f"{output}: not written: {error.strerror or error}") from None


def _has_shards(folder: Path) -> bool:
    """Its own, or those of a run that writes into it."""
    return any(folder.rglob(RESULT))


def _folder(workers: Workers, output: Path | None) -> Path:
    if workers.shards is not None:
        return Path(workers.shards, f"{output.resolve().name if output else 'validate'}.shards")
    if output:
        return output.resolve().with_name(f".unfinished-{output.resolve().name}")
    return Path(tempfile.mkdtemp(prefix=".unfinished-", dir="." if workers.scheduler else None))


def _on(submit: pools.Submit, calls: Sequence[tuple[Any, ...]]) -> Iterator[bytes]:
    running: deque[Future[bytes]] = deque()
    for call in calls:
        running.append(submit(do_job, *call))
        if len(running) > IN_FLIGHT:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
