"""However the work is cut, and however the rows lie, the result is that of one shard."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import tigdata
from support.rows import row, state, write_jsonl

from tig_data import TigError, Workers, make_bundle, relabel, relabel_file, simulate_bundle, validate, write_view
from tig_data.shards.pieces import KEY, Piece, Shelf, height, load
from tig_data.shards.regrouping import nth_key, regroup
from tig_data.shards.running import start_run

HOARD = []


def scattered(path):
    """Shuffled, and spread over three files."""
    Path("parts").mkdir()
    rows = pl.read_parquet(path).sample(fraction=1, shuffle=True, seed=1)
    for number, part in enumerate(rows.iter_slices(rows.height // 3 + 1)):
        part.write_parquet(f"parts/{number}.parquet")
    return rows


def save_keys(shelf: Shelf, keys: list[tuple[int, int]]) -> Piece:
    return shelf.save(pl.DataFrame(keys, {"place": pl.Int64, KEY: pl.UInt64}, orient="row"))


@settings(max_examples=40)
@given(st.lists(st.integers(0, 5) | st.integers(0, 2**64 - 1), min_size=1, max_size=60), st.integers(1, 20))
def test_regrouping_orders_keys_and_keeps_each_together(keys, max_rows):
    rows = list(enumerate(keys))
    with start_run(1) as run:
        pieces = run.map("Saving", save_keys, [rows[start : start + 7] for start in range(0, len(rows), 7)])
        shards = [load(shard) for shard in regroup(run, pieces, max_rows)]
        assert nth_key(run, pieces, height(pieces) // 2, max_rows) == sorted(keys)[len(keys) // 2]
    assert [each for shard in shards for each in shard.sort(KEY, maintain_order=True).rows()] == sorted(
        rows, key=lambda each: each[1]
    )
    assert sum(shard[KEY].n_unique() for shard in shards) == len(set(keys))
    assert all(shard.height <= max_rows or shard[KEY].n_unique() == 1 for shard in shards)


@pytest.mark.parametrize("layout", ["in order", "scattered", "one match in two places"])
def test_relabelling(frames, shrink, layout):
    rows, source = pl.read_parquet(frames), frames
    if layout == "scattered":
        rows, source = scattered(frames), "parts"
    elif layout != "in order":
        rows = pl.concat([rows[300:], rows[:300]])
        rows.write_parquet(source := "moved.parquet")
    whole = relabel_file(source, "whole.parquet")
    shrink(SHARD_ROWS=rows.height // 8)
    assert relabel_file(source, "out.parquet") == whole
    assert pl.read_parquet("out.parquet").equals(relabel(rows))


def test_a_users_columns_survive_under_any_name(frames):
    rows = pl.read_parquet(frames).drop("state").sample(fraction=1, shuffle=True, seed=0)
    rows = rows.with_columns(pl.lit(name).alias(name) for name in ("key", "index", "before", "bucket", "^.*$"))
    rows.write_parquet("in.parquet")
    relabel_file("in.parquet", "out.parquet")
    assert pl.read_parquet("out.parquet").equals(relabel(rows))


@pytest.mark.parametrize("moved", [0, 300])
def test_relabelling_in_memory(frames, shrink, moved):
    rows = pl.read_parquet(frames)
    whole = relabel(rows := pl.concat([rows[moved:], rows[:moved]]))
    shrink(SHARD_ROWS=400)
    assert relabel(rows).equals(whole)


@pytest.mark.parametrize("form", ["parquet", "jsonl"])
def test_a_folder_holds_what_a_file_would(frames, shrink, form):
    rows = pl.read_parquet(frames).head(2500)
    rows.write_parquet("in.parquet") if form == "parquet" else rows.write_ndjson("in.jsonl")
    shrink(ROWS_PER_PART=1000, SHARD_ROWS=700, JSON_STATES=300, CHUNK_ROWS=900)
    relabel_file(f"in.{form}", "out", workers=1)
    assert sorted(path.name for path in Path("out").iterdir()) == [f"part-0000{n}.parquet" for n in range(3)]
    assert pl.read_parquet("out").equals(relabel(rows))
    assert "would be lost" in tigdata("relabel", f"in.{form}", "-o", "out", status=1).stderr


@pytest.mark.parametrize("has_labels", [False, True])
def test_viewing(frames, labelled, shrink, has_labels):
    rows = scattered(labelled if has_labels else frames)
    write_view("parts", "whole.html", matches=2)
    shrink(SHARD_ROWS=rows.height // 7)
    write_view("parts", "cut.html", matches=2)
    assert Path("cut.html").read_bytes() == Path("whole.html").read_bytes()


def test_bundling(labelled, bundle, shrink):
    rows = scattered(labelled)
    shrink(SHARD_ROWS=rows.height // 5, WIDE_ROWS=rows.height // 20)
    assert make_bundle("parts", "same").manifest == bundle.manifest
    shrink(WIDE_ROWS=rows.height // 100, ROWS_PER_FILE=100)
    cut = make_bundle(labelled, "cut")
    assert max(file.rows for file in cut.manifest.files) == 100
    assert all(cut.rows(split).collect().equals(bundle.rows(split).collect()) for split in bundle.splits)


def faulty_rows():
    rows = [row(n, match_id=f"m{n % 7}", id=f"id{n}", label="lord", note=n / 2) for n in range(1, 60)]
    rows[50] = rows[3] | {"id": "other"}
    rows[51] |= {"id": "id2"}
    rows[52] |= {"won": False}
    rows[53] |= {"state": rows[4]["state"], "label": "recall"}
    rows[54] |= {"game": "lol"}
    rows[55] |= {"state": state(1, enemies=[{"alive": True, "visible": False, "x": 1.0}])}
    rows[5]["state"]["towers"][0]["standing"] = False
    return rows


@pytest.mark.parametrize("forms", [["jsonl"], ["parquet"], ["parquet", "jsonl"]])
def test_validating(forms, shrink):
    rows = faulty_rows()
    for number, form in enumerate(forms):
        own = rows[number * 30 :][: 60 // len(forms)]
        write_jsonl(Path("1.jsonl"), own) if form == "jsonl" else pl.DataFrame(own).write_parquet("0.parquet")
    whole = validate(".")
    assert [finding.rule for finding in whole.findings] == [
        "tower-returns",
        "duplicate-row",
        "duplicate-id",
        "won-changes",
        "conflicting-labels",
        "one-game",
        "unseen-enemy",
    ]
    shrink(SHARD_ROWS=10, BLOCK_ROWS=8, SPAN_BYTES=7000)
    assert validate(".", workers=1) == whole


def test_a_state_is_the_same_however_its_json_is_written():
    plain, odd = row(1), row(1, state=dict(reversed(state(1000.0, vision=None).items())))
    Path("in.jsonl").write_text("\n".join([json.dumps(row(2)), json.dumps(plain, separators=",:"), json.dumps(odd)]))
    assert [(finding.rule, finding.row) for finding in validate("in.jsonl").findings] == [("duplicate-row", 3)]


@settings(max_examples=30)
@given(st.integers(20, 400), st.integers(0, 11), st.sampled_from(["\n", "\r\n", "\n\n"]))
def test_every_line_is_read_once_and_named_rightly(shrink, span_bytes, bad, ending):
    rows = [{"match_id": "m" * (n + 1), "player_id": 1, "time_ms": n, "action": "lord"} for n in range(12)]
    rows[bad] = {"match_id": "m", "player_id": 1, "action": "lord"}
    Path("in.jsonl").write_text(ending.join(map(json.dumps, rows)), newline="")
    shrink(SPAN_BYTES=span_bytes)
    line, report = bad * ending.count("\n") + 1, validate("in.jsonl", workers=1)
    assert (report.rows, [(finding.row, finding.field) for finding in report.findings]) == (12, [(line, "time_ms")])
    with pytest.raises(TigError, match=f"in.jsonl, line {line}: time_ms is null"):
        relabel_file("in.jsonl", "out.csv", workers=1)


def test_a_rerun_skips_what_is_finished_and_notices_changes(frames, shrink):
    shrink(SHARD_ROWS=pl.read_parquet(frames).height // 3)
    shutil.copy(frames, "in.parquet")

    def run(*options, priorities="paper"):
        result = tigdata("relabel", "in.parquet", "-o", "out.parquet", "--shards", "kept", *options)
        assert pl.read_parquet("out.parquet").equals(relabel(pl.read_parquet("in.parquet"), priorities))
        return result.stderr

    assert "Skipped" not in run()
    shards = len(list(Path("kept").glob("*/*")))
    assert f"Skipped {shards} of {shards} shards" in run()
    assert f"Skipped {shards} of" not in run("--priorities", "defense-first", priorities="defense-first")
    assert len(list(Path("kept").glob("*/*"))) == shards

    times = Path("in.parquet").stat()
    pl.read_parquet(frames).with_columns(pl.col("action").shift()).write_parquet("in.parquet")
    os.utime("in.parquet", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "Skipped" not in run()


def test_more_matches_reuse_the_earlier_ones():
    options = ["--state-every", 60, "--shards", "kept", "-o", "out.parquet"]
    tigdata("simulate", "--matches", 1, *options)
    assert "Skipped 1 of 2 shards" in tigdata("simulate", "--matches", 2, *options).stderr


def test_a_stopped_simulate_bundle_resumes(monkeypatch, capsys):
    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("tig_data.simulator.simulating.write_frames", stop)
        simulate_bundle("out", scale=0.001, workers=1)
    simulate_bundle("out", scale=0.001, workers=1)
    assert "Skipped 3 of 3 shards" in capsys.readouterr().err
    assert [path.name for path in Path().iterdir()] == ["out"]


def test_a_run_on_processes_stops_without_a_traceback():
    command = [Path(sys.executable).with_name("tigdata"), "simulate", "--matches=40", "--state-every=60", "--workers=2"]
    with subprocess.Popen([*command, "-o", "out.parquet"], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not list(Path().glob(".unfinished-*/[!.]*")):
            time.sleep(0.01)
        process.terminate()
        message = process.communicate(timeout=60)[1]
    assert "the same command resumes" in message
    assert "Traceback" not in message


def die(shelf: Shelf, job: int) -> int:
    os._exit(1)


def test_a_killed_process_is_explained():
    with pytest.raises(TigError, match="a worker was killed"), start_run(Workers(2)) as run:
        run.map("Dying", die, [1, 2], kind="python")


def grow(shelf: Shelf, job: int) -> int:
    HOARD.append(b"x" * 2**24)
    time.sleep(1.1)  # loky looks at a worker's memory once a second
    return os.getpid()


def test_a_replaced_process_is_no_cause_for_alarm(monkeypatch, recwarn):
    monkeypatch.setenv("LOKY_MAX_MEMORY_LEAK_SIZE", "1")
    with start_run(Workers(2)) as run:
        assert len(set(run.map("Growing", grow, range(6), kind="python"))) > 2
    assert not recwarn.list
