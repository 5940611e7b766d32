"""`tigdata` against its peers, side by side. Prints the table in docs/results.md."""

import json
import math
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import click
import polars as pl
from timing import TIGDATA, seconds

from tig_data import load_priorities
from tig_data.actions import KEYS

FLAT_ROWS = 20_000_000
TEXT_ROWS = 5_000_000
STATE_ROWS = 200_000
SAMPLE = 200  # jsonschema is timed on one row in this many
PEERS = (sys.executable, Path(__file__).with_name("peers.py").absolute())


def race(repeats, *commands):
    """Each command's best time. They take turns, so that all meet the same weather."""
    return map(min, zip(*([seconds(command) for command in commands] for _ in range(repeats)), strict=True))


def importing(matches, repeats):
    ours, peer = race(
        repeats, [TIGDATA, "import", "riot", matches, "-o", "frames.parquet"], [*PEERS, "json_load_loop", matches]
    )
    yield "import the matches", ours, "a loop of `json.load`", peer, 1


def check_labels():
    if not pl.read_parquet("ours.parquet").equals(pl.read_parquet("theirs.parquet")):
        sys.exit("DuckDB's labels differ from ours")


def relabelling(repeats):
    flat = pl.read_parquet("frames.parquet", columns=["match_id", "player_id", "time_ms", "action", "game"])
    copies = (flat.with_columns(pl.col("match_id") + f"-{n}") for n in range(math.ceil(FLAT_ROWS / flat.height)))
    pl.concat(copies).head(FLAT_ROWS).write_parquet("flat.parquet")
    priorities = load_priorities("paper")
    levels = sorted(set(priorities.values()), reverse=True)
    ranks = [None, *(levels.index(priorities[key]) for key in KEYS[1:])]
    settings = json.dumps({"keys": KEYS, "ranks": ranks, "fill": 60_000, "overwrite": 30_000})
    ours, duckdb, copy = race(
        repeats,
        [TIGDATA, "relabel", "flat.parquet", "-o", "ours.parquet"],
        [*PEERS, "duckdb_relabel", "flat.parquet", "theirs.parquet", settings],
        [*PEERS, "polars_copy", "flat.parquet", "copy.parquet"],
    )
    check_labels()
    yield f"relabel {FLAT_ROWS:,} flat rows", ours, "DuckDB windows", duckdb, 4
    yield "the same", ours, "copying with Polars", copy, None
    some = pl.read_parquet("flat.parquet", n_rows=TEXT_ROWS)
    for form, name, write in (("CSV", "flat.csv", some.write_csv), ("JSON Lines", "flat.jsonl", some.write_ndjson)):
        write(name)
        ours, duckdb = race(
            repeats,
            [TIGDATA, "relabel", name, "-o", "ours.parquet"],
            [*PEERS, "duckdb_relabel", name, "theirs.parquet", settings],
        )
        check_labels()
        yield f"relabel {TEXT_ROWS:,} flat rows from {form}", ours, "DuckDB windows", duckdb, 2
    ours, copy = race(
        repeats,
        [TIGDATA, "relabel", "frames.parquet", "-o", "labelled.parquet"],
        [*PEERS, "polars_copy", "frames.parquet", "copy.parquet"],
    )
    yield f"relabel {flat.height:,} frames with states", ours, "copying with Polars", copy, 1 / 1.3


def validating(repeats):
    """Every command fails unless it finds all rows valid."""
    rows = pl.read_parquet("labelled.parquet").drop_nulls("state").head(STATE_ROWS)
    rows.write_parquet("rows.parquet", row_group_size=50_000)
    rows.write_ndjson("rows.jsonl")
    rows.gather_every(SAMPLE).write_ndjson("sample.jsonl")
    lines, parquet, loop, sample = race(
        repeats,
        [TIGDATA, "validate", "rows.jsonl"],
        [TIGDATA, "validate", "rows.parquet"],
        [*PEERS, "jsonschema_rs_loop", "rows.jsonl"],
        [*PEERS, "jsonschema_loop", "sample.jsonl"],
    )
    Path("none.jsonl").touch()
    [start_up] = race(repeats, [*PEERS, "jsonschema_loop", "none.jsonl"])
    yield f"validate {rows.height:,} rows of JSON Lines", lines, "orjson and jsonschema-rs", loop, 2
    yield "the same", lines, f"`jsonschema`, scaled from 1 row in {SAMPLE}", (sample - start_up) * SAMPLE, 100
    yield "the same rows as Parquet", parquet, "orjson and jsonschema-rs", loop, 5


def helping(repeats):
    tools = [[TIGDATA.with_name(name), "--help"] for name in ("tigdata", "tigbench", "tigtrain")]
    click_alone, *ours = race(5 * repeats, [sys.executable, "-c", "import click"], *tools)
    yield "the slowest tool's `--help`", max(ours), "`import click`", click_alone, 1 / 3


@click.command()
@click.argument("matches", type=click.Path(exists=True, file_okay=False, resolve_path=True))
@click.option("--repeats", default=3)
def main(matches, repeats):
    """MATCHES is a folder of Riot's match and timeline files."""
    print("| work | ours, s | peer | peer, s | ratio | target | met |\n| --- | --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for results in (importing(matches, repeats), relabelling(repeats), validating(repeats), helping(repeats)):
            for work, ours, peer, theirs, target in results:
                verdict = f"{target:.3g}x | {'yes' if theirs / ours >= target else 'no'}" if target else " | "
                print(f"| {work} | {ours:.2f} | {peer} | {theirs:.2f} | {theirs / ours:.2f}x | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
