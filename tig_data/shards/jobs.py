"""One job, whose result stays on disk, so that a rerun skips it.

A job's folder is named by a hash of all that it depends on: the code, its arguments, and the size and times of each
file among them. So a change to any of those leaves the old result unused.
"""

import hashlib
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
import polars as pl

from tig_data.shards import pools
from tig_data.shards.pieces import Shelf

RESULT = "result.msgpack"


def do_job(code: str, place: Path, work: Callable[..., object], *arguments: object) -> bytes:
    if code != code_version():
        raise pools.WorkersLostError("a worker has another version of this toolkit or of Polars; install the same")
    if not place.parent.is_dir():
        raise pools.WorkersLostError(f"a worker cannot see {place.parent}; all machines must share the file system")
    draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=place.parent))
    (draft / RESULT).write_bytes(msgspec.msgpack.encode(work(Shelf(draft, place), *arguments), enc_hook=str))
    with suppress(OSError):  # a worker that was given up for dead may have got there first
        draft.rename(place)
    return (place / RESULT).read_bytes()


def job_name(folder: Path, *arguments: object) -> str:
    facts = msgspec.json.encode([code_version(), str(folder), arguments], enc_hook=_identity, order="deterministic")
    return hashlib.sha256(facts).hexdigest()[:32]


def _identity(value: object) -> object:
    if isinstance(value, Path):
        with suppress(OSError):  # the job will say what is wrong with it
            status = value.stat()
            return str(value), status.st_size, status.st_mtime_ns, status.st_ctime_ns
    # A scan always comes with its file's path and its rows' numbers.
    return repr(value.collect_schema() if isinstance(value, pl.LazyFrame) else value)


@cache
def code_version() -> str:
    """Polars is part of it, because its hashes decide which shard a row goes to."""
    package = Path(__file__).parents[1]
    files = sorted([*package.rglob("*.py"), *package.rglob("*.yaml")])
    return hashlib.sha256(b"".join([pl.__version__.encode(), *map(Path.read_bytes, files)])).hexdigest()
