"""Where jobs run: on this machine's threads or processes, or on a Dask cluster."""

import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import polars as pl

from tig_data.errors import TigError, require_extra
from tig_data.tuning import tune_process

CONNECT_S = 10
IDLE_S = 20  # so that processes end by themselves if their parent is killed
# Polars spreads each job over the cores by itself. A few jobs at a time fill its gaps; more only take memory.
THREADS = 3

Submit = Callable[..., Future[bytes]]  # jobs that are unfinished when their pool closes are dropped


class WorkersLostError(TigError):
    """The run stopped through no fault of its input, so what it finished is worth keeping."""


@contextmanager
def threads(count: int | None) -> Iterator[Submit]:
    pool = ThreadPoolExecutor(count or min(THREADS, pl.thread_pool_size()))
    try:
        yield pool.submit
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def processes(count: int | None) -> Iterator[Submit]:
    import loky  # it neither forks, after which Polars can deadlock, nor runs the user's script again

    pool = loky.ProcessPoolExecutor(
        count or loky.cpu_count(),
        timeout=IDLE_S,
        initializer=tune_process,
        env={"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "A worker", module="loky")  # replacing an idle or grown one loses nothing
            yield pool.submit
    except BrokenExecutor:
        raise WorkersLostError("a worker was killed; if memory ran out, use fewer --workers") from None
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def cluster(address: str) -> Iterator[Submit]:
    require_extra("dask", "distributed")
    from distributed import Client, KilledWorker
    from distributed.comm import CommClosedError

    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkersLostError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker to join {address}.", file=sys.stderr)
        try:
            # Dask's `get_executor` would wait for ever if the scheduler is lost while a result is being fetched.
            yield partial(client.submit, pure=False)
        except KilledWorker:
            raise WorkersLostError("one shard killed several workers in turn; give them more memory") from None
        except ModuleNotFoundError as error:
            raise WorkersLostError(f"a worker lacks {error.name}; install the same packages on all machines") from None
        except Exception as error:
            if isinstance(error, CancelledError | CommClosedError) or client.status != "running":
                raise WorkersLostError(f"lost the Dask scheduler at {address}") from None
            raise
