"""The one reader and writer, as `tigdata relabel` uses them."""

import codecs
import gzip
import json
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import pytest
from support.commands import tigdata
from support.rows import read_jsonl, row, write_jsonl

from tig_data import GameState
from tig_data.files.lines import MAX_LINE_BYTES

ROWS = [
    {"match_id": "007", "player_id": "01", "time_ms": 0, "action": None},
    {"match_id": "007", "player_id": "01", "time_ms": 9000, "action": "lord"},
    {"match_id": "7", "player_id": "01", "time_ms": 0, "action": None},
    {"match_id": "1e3", "player_id": "NA", "time_ms": 0, "action": "recall"},
]
EXPECTED = [("007", "lord"), ("007", "lord"), ("7", "none"), ("1e3", "recall")]
LINES = "".join(json.dumps(each) + "\n" for each in ROWS)
SHEET = pl.DataFrame(ROWS).write_csv()
TIGDATA = [sys.executable, "-c", "from tig_data.cli import main; main()"]


def relabelled(*arguments):
    tigdata("relabel", *arguments, "-o", "out.jsonl")
    return read_jsonl(Path("out.jsonl"))


def labels(*arguments):
    return [(each["match_id"], each["label"]) for each in relabelled(*arguments)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("in.jsonl", LINES),
        ("in.JSONL", "\ufeff" + LINES.replace("\n", "\r\n\r\n").rstrip()),
        ("in.json", LINES),
        ("in.json", json.dumps(ROWS)),
        ("in.json", json.dumps(ROWS, indent=2)),
        ("in.csv", SHEET),
        ("in.tsv", SHEET.replace(",", "\t")),
        ("in.csv", "\ufeff" + SHEET.replace(",", ";").replace("\n", "\r\n")),
        ("in.csv", SHEET.replace("\n", "\r")),
        ("in.csv", "Scrims, week 3\n,,,\n" + SHEET.replace("\n", "\n\n") + ",,,\n"),
        ("in.csv", SHEET.replace("time_ms,action", "Time MS,ACTION").replace(",", ", ")),
        ("in.csv", SHEET.replace("9000", "9000.0").replace(",\n", ",NULL\n")),
        ("in.csv", SHEET.replace("9000", "９\xa0０００")),
    ],
    ids=range(13),
)
@pytest.mark.parametrize("zipped", [False, True])
def test_every_form_gives_the_same_labels_and_keeps_ids(name, text, zipped):
    path = Path(name + ".gz" * zipped)
    path.write_bytes(gzip.compress(text.encode()) if zipped else text.encode())
    assert labels(path) == EXPECTED


@pytest.mark.parametrize("given", [["parts"], ["parts/*"], ["parts/a.parquet", "parts"]])
def test_a_match_may_be_spread_over_files_of_several_formats(given):
    Path("parts").mkdir()
    pl.DataFrame(ROWS[:1]).write_parquet("parts/a.parquet")
    write_jsonl(Path("parts/b.jsonl"), ROWS[1:2])
    pl.DataFrame(ROWS[2:]).write_csv("parts/c.csv")
    assert labels(*given) == EXPECTED


@pytest.mark.parametrize("middle", ["m.parquet", "m.jsonl", "m.json", "m.jsonl.gz"])
def test_own_columns_pass_through_untouched(middle):
    own = [{"note": 1, "big": 2**70, "tags": {"a": [1, "x"]}}, {"note": "1", "big": 1, "tags": {"b": None}}]
    rows = [row(second, state={"own": "form"}) | extra for second, extra in enumerate(own)]
    tigdata("relabel", write_jsonl(Path("in.jsonl"), rows), "-o", middle)
    assert [{name: each[name] for name in rows[0]} for each in relabelled(middle)] == rows


def test_valid_states_become_parquets_own_structs():
    tigdata("relabel", write_jsonl(Path("in.jsonl"), [row()]), "-o", "out.parquet")
    assert GameState(**pl.read_parquet("out.parquet")["state"][0]) == GameState(**row()["state"])


def test_a_header_alone_gives_no_rows():
    Path("in.csv").write_text(SHEET.splitlines()[0])
    assert labels("in.csv") == []


def test_a_column_first_seen_late_is_kept():
    rows = [ROWS[0] | {"time_ms": time} for time in range(1000)]
    rows[-1] |= {"patch": "16.1"}
    assert relabelled(write_jsonl(Path("in.jsonl"), rows))[-1]["patch"] == "16.1"


def test_foreign_column_names():
    Path("in.csv").write_text(SHEET.replace("time_ms,action", "t,label"))
    assert "--column time_ms=NAME" in tigdata("relabel", "in.csv", "-o", "out.csv", status=1).stderr
    assert "no column 'x'" in tigdata("relabel", "in.csv", "-o", "out.csv", "--column", "time_ms=x", status=1).stderr
    rows = relabelled("in.csv", "--column", "time_ms=t", "--column", "action=label")
    assert [(each["t"], each["action"], each["label"]) for each in rows[:2]] == [
        (0, None, "lord"),
        (9000, "lord", "lord"),
    ]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("in.jsonl", LINES.encode("utf-16"), "UTF-16"),
        ("in.csv", (SHEET + "x,1,0,主宰\n").encode("gbk"), "line 6: not UTF-8"),
        ("in.jsonl", LINES.encode() + b'{"match_id": ', "line 5: broken JSON"),
        ("in.jsonl", b'{"a":' + b"[" * 100_000, "nested deeper than the limit"),
        ("in.jsonl", b"x" * (MAX_LINE_BYTES + 1), "line 1: longer than the limit"),
        ("in.csv", codecs.BOM_UTF8 + SHEET.encode() * 20 + b"x" * MAX_LINE_BYTES + b"\n", "line 101: longer than"),
        ("in.csv", b"m,1,0,lord\r" * (MAX_LINE_BYTES // 10), "bare carriage return"),
        ("in.jsonl.gz", gzip.compress(LINES.encode())[:-12], "damaged gzip"),
        ("in.parquet", b"PAR1 not really", "not a readable Parquet file"),
        ("in.csv", b"", "empty"),
        ("in.jsonl", b"", "no rows"),
        ("in.xlsx", b"PK", "unknown format"),
    ],
    ids=range(12),
)
def test_an_unreadable_file_gets_its_cause(name, data, message):
    Path(name).write_bytes(data)
    error = tigdata("relabel", name, "-o", "out.parquet", status=1).stderr
    assert name in error
    assert message in error


def test_text_does_not_become_a_formula():
    write_jsonl(Path("in.jsonl"), [ROWS[0] | {"note": "=HYPERLINK(A1)"}])
    assert "formula" in tigdata("relabel", "in.jsonl", "-o", "out.csv", status=1).stderr
    assert not Path("out.csv").exists()


def test_an_output_never_replaces_its_input():
    Path("in.csv").write_text(SHEET)
    Path("link.csv").symlink_to("in.csv")
    for output in ("in.csv", "link.csv"):
        assert "its own input" in tigdata("relabel", "in.csv", "-o", output, status=1).stderr
    assert Path("in.csv").read_text() == SHEET


@pytest.mark.parametrize(("command", "output"), [("relabel", "out.parquet"), ("relabel", "out.jsonl"), ("bundle", "b")])
def test_a_full_disk_leaves_earlier_output_intact(command, output, bundle, labelled):
    if command == "bundle":
        shutil.copytree(bundle.folder, output)
    else:
        Path(output).write_text("earlier")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    result = subprocess.run(
        [*TIGDATA, command, labelled, "-o", output],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    assert result.returncode == 1
    assert f"{output}: not written" in result.stderr
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_killed_run_leaves_earlier_output_intact_and_is_resumed(stop):
    Path("out.parquet").write_text("earlier")
    with subprocess.Popen([*TIGDATA, "simulate", "--matches", "50", "--workers", "1", "-o", "out.parquet"]) as process:
        while not list(Path().glob(".unfinished-*/[!.]*")) and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(stop)
        process.wait(30)
    assert process.returncode != 0
    assert [(path.name, path.read_text()) for path in Path().glob("[!.]*")] == [("out.parquet", "earlier")]

    Path("bad.jsonl").write_text("{")
    tigdata("relabel", "bad.jsonl", "-o", "out.parquet", status=1)
    assert "Skipped 1 of 1 shards" in tigdata("simulate", "--matches", 1, "-o", "out.parquet").stderr
    assert pl.read_parquet("out.parquet")["match_id"].unique().to_list() == ["sim-0-0"]
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        (LINES.replace("\n", "\r"), "bare carriage return"),
        (LINES.replace("9000", "-Infinity"), "write null"),
        (f"```json\n{LINES}```", "Markdown fence"),
        (f"// scrims\n{LINES}", "no comments"),
    ],
)
def test_broken_json_gets_its_likely_cause(text, hint):
    Path("in.jsonl").write_text(text, newline="")
    assert hint in tigdata("relabel", "in.jsonl", "-o", "out.jsonl", status=1).stderr
