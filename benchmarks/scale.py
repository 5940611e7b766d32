"""Time and peak memory for one match, at a usual size and at ten times that. Prints a table of docs/results.md."""

import re
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import click
import polars as pl
from timing import TIGDATA, seconds_and_peak

SIZES = (0, 1, 10)  # 0 stands for one match
SIMULATED = 8
FILES = 4


def multiply(matches, times):
    """Copies of Riot files, each under game ids of its own."""
    Path(f"riot-{times}").mkdir()
    for path in sorted(matches.iterdir())[: None if times else 2]:
        text, game_id = path.read_bytes(), re.search(r"_(\d+)", path.name)[1]
        for copy in range(times or 1):
            Path(f"riot-{times}", f"{copy}-{path.name}").write_bytes(
                text.replace(game_id.encode(), f"{game_id}{copy}".encode())
            )


def scatter(times):
    """Each match in several files, and out of order within them."""
    Path(f"scattered-{times}").mkdir()
    for number, rows in enumerate(pl.scan_parquet(f"labelled-{times}.parquet").collect_batches(chunk_size=200_000)):
        shuffled = rows.sample(fraction=1, shuffle=True, seed=number)
        for part, own in enumerate(shuffled.iter_slices(rows.height // FILES + 1)):
            own.write_parquet(f"scattered-{times}/{part}-{number}.parquet", compression="lz4")


def measure(work, command):
    figures = [seconds_and_peak([TIGDATA, *command(n).split()]) for n in SIZES]
    (seconds, peak), (long, high) = figures[1:]
    cells = [work, *(f"{time:.1f} s, {memory:.2f} GB" for time, memory in figures), f"{long / seconds:.1f}x"]
    print(f"| {' | '.join(cells)} | {high / peak:.2f}x |", flush=True)


@click.command()
@click.argument("matches", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
def main(matches):
    """MATCHES is a folder of Riot's files, named like KR_123.match.json. This needs twelve times its space."""
    print("| work | one match | usual size | ten times | time | memory |\n| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        measure("simulate", lambda n: f"simulate --matches {SIMULATED * n or 1} -o sim-{n}.parquet")
        for times in SIZES:
            multiply(matches, times)
        measure("import", lambda n: f"import riot riot-{n} -o frames-{n}.parquet")
        measure("relabel", lambda n: f"relabel frames-{n}.parquet -o labelled-{n}.parquet")
        for times in SIZES:
            shutil.rmtree(f"riot-{times}")
            scatter(times)
        measure("relabel, scattered", lambda n: f"relabel scattered-{n} -o again-{n}.parquet")
        measure("validate, scattered", lambda n: f"validate scattered-{n}")
        measure("bundle, scattered", lambda n: f"bundle scattered-{n} -o bundle-{n}")
        measure("relabel a bundle", lambda n: f"relabel bundle-{n} -o other-{n} --priorities defense-first")
        measure("view", lambda n: f"view labelled-{n}.parquet -o page-{n}.html")


if __name__ == "__main__":
    main()
