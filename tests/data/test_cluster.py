"""The commands on a real Dask scheduler with two workers, which stand in another folder."""

import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import polars as pl
import pytest
from distributed import Client
from support.commands import tigdata
from support.riot_match import match, timeline, write
from support.rows import row, write_jsonl

from tig_data import TigError, Workers, simulate

pytestmark = pytest.mark.xdist_group("cluster")
DASK = Path(sys.executable).with_name("dask")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address, its process, and those of the workers."""
    folder = tmp_path_factory.mktemp("dask")
    common = [
        "--host=127.0.0.1",
        "--no-dashboard",
        "--dashboard-address=127.0.0.1:0",
        "--scheduler-file=scheduler.json",
    ]
    commands = [["scheduler", "--port=0"], *[["worker", "--nthreads=1", "--no-nanny"]] * 2]
    with ExitStack() as stack:
        processes = [stack.enter_context(subprocess.Popen([DASK, *each, *common], cwd=folder)) for each in commands]
        for process in processes:
            stack.callback(process.kill)
        with Client(scheduler_file=folder / "scheduler.json", timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address, processes[0], processes[1:]


def test_results_equal_the_local_ones(cluster, frames):
    write(Path("riot"), match=match(), timeline=timeline())
    write_jsonl(Path("faulty.jsonl"), [row(1), row(2, action="Lord"), row(1)])
    pl.read_parquet(frames).sample(fraction=1, shuffle=True, seed=1).write_parquet("unsorted.parquet")

    def run_all(folder, *options):
        printed = [
            tigdata("import", "riot", "riot", "-o", f"{folder}/riot.parquet", *options),
            tigdata("relabel", "unsorted.parquet", "-o", f"{folder}/labelled", *options),
            tigdata("bundle", f"{folder}/labelled", "-o", f"{folder}/bundle", *options),
            tigdata("relabel", f"{folder}/bundle", "-o", f"{folder}/other", "--fill", "5s", *options),
            tigdata("validate", f"{folder}/bundle", *options),
            tigdata("validate", "faulty.jsonl", "--json", *options, status=1),
        ]
        files = {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
        return [result.stdout for result in printed], files

    assert run_all("remote", "--scheduler", cluster[0]) == run_all("local")
    assert not list(Path().rglob(".*"))


def test_a_workers_error_reaches_the_user(cluster):
    write_jsonl(Path("in.jsonl"), [row(1), row(2, action="lrod")])
    result = tigdata("relabel", "in.jsonl", "-o", "out.jsonl", "--scheduler", cluster[0], status=1)
    assert "in.jsonl, line 2: unknown action 'lrod'" in result.stderr


def test_a_killed_worker_loses_nothing(cluster, frames):
    address, _, workers = cluster
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(simulate, "out.parquet", 6, 14, state_every_s=20, workers=Workers(scheduler=address))
        while len(list(Path().glob(".unfinished-*/.draft-*"))) < 2:  # both are in the middle of a match
            assert not running.done()
            time.sleep(0.01)
        workers[0].kill()
        running.result(120)
    assert pl.read_parquet("out.parquet").equals(pl.read_parquet(frames))


def test_a_run_resumes_after_its_scheduler_is_lost(cluster):
    address, scheduler, _ = cluster
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(simulate, "out.parquet", 3, state_every_s=60, workers=Workers(scheduler=address))
        while not list(Path().glob(".unfinished-*/[!.]*")):
            assert not running.done()
            time.sleep(0.01)
        scheduler.kill()
        with pytest.raises(TigError, match="lost the Dask scheduler"):
            running.result(120)
    assert "Skipped" in tigdata("simulate", "--matches", 3, "--state-every", 60, "-o", "out.parquet").stderr


def test_an_absent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("tig_data.shards.pools.CONNECT_S", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        result = tigdata("simulate", "-o", "out.parquet", "--scheduler", address, status=1)
    assert f"no Dask scheduler answers at {address}" in result.stderr
    assert not list(Path().iterdir())
