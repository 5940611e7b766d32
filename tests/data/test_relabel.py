from datetime import date
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import tigdata

from tig_data import ACTIONS, TigError, load_priorities, relabel, relabel_file

IDS = {action.key: action.id for action in ACTIONS}
SOME = ["lord", "tyrant", "mid_tower", "top_hero", "mid_minions", "recall"]
LABELS = ["label", "label_source", "label_time_ms"]
EXAMPLE = [None] * 4 + ["mid_minions", None, "lord", None]


def table(actions, **columns):
    times = [1000 * second for second in range(len(actions))]
    return pl.DataFrame({"match_id": "m", "player_id": 1, "time_ms": times, "action": actions} | columns)


def naive_label(row, rows, priorities, fill, overwrite):
    now = row[2]
    later = [(r[2], r[3]) for r in rows if r[:2] == row[:2] and r[2] >= now and r[3] not in (None, "none")]
    if not later or (earliest := min(later)[0]) > now + fill:
        return "none", "none", None
    candidates = [(time, action) for time, action in later if time == earliest or time <= now + overwrite]
    time, action = min(candidates, key=lambda found: (-priorities[found[1]], found[0], IDS[found[1]]))
    return action, "detected" if time == now else "filled" if time == earliest else "overwritten", time


@settings(max_examples=300)
@given(
    rows=st.lists(
        st.tuples(st.sampled_from("ab"), st.integers(1, 2), st.integers(0, 25), st.sampled_from([None, "none", *SOME])),
        max_size=50,
    ),
    levels=st.fixed_dictionaries(dict.fromkeys(SOME, st.integers(-1, 2))),
    fill=st.integers(0, 30),
    overwrite=st.integers(0, 30),
    gap=st.sampled_from([0, 0, 2**63 - 26]),
)
def test_agrees_with_a_naive_reference(rows, levels, fill, overwrite, gap):
    rows = [(match, player, time + (gap if time > 12 else -gap), action) for match, player, time, action in rows]
    schema = {"match_id": pl.String, "player_id": pl.Int8, "time_ms": pl.Int64, "action": pl.String}
    frames, priorities = pl.DataFrame(rows, schema, orient="row"), load_priorities() | levels
    labelled = relabel(frames, priorities, f"{fill}ms", f"{overwrite}ms")
    assert labelled.drop(LABELS).equals(frames)
    assert labelled.select(LABELS).rows() == [naive_label(row, rows, priorities, fill, overwrite) for row in rows]


def test_worked_example():
    labelled = relabel(table(EXAMPLE), "paper", "3s", "2s")
    assert labelled["label"].to_list() == ["none", *["mid_minions"] * 3, *["lord"] * 3, "none"]
    assert labelled["label_source"].to_list() == ["none", *["filled"] * 3, "overwritten", "filled", "detected", "none"]


def test_windows_in_frames_run_on_the_frame_column():
    frames = table(EXAMPLE, frame=range(8)).drop("time_ms")
    labelled = relabel(frames, "paper", "3frames", "2frames")
    assert labelled["label_frame"].to_list() == [None, 4, 4, 4, 6, 6, 6, None]
    with pytest.raises(TigError, match="both in frames"):
        relabel(frames, "paper", "3frames", "2s")


@pytest.mark.parametrize(("columns", "filled"), [({}, 16), ({"game": "hok"}, 16), ({"game": "lol"}, 61)])
def test_default_windows_are_the_games(columns, filled):
    assert (relabel(table([None] * 99 + ["lord"], **columns))["label"] == "lord").sum() == filled


def test_priorities_decide_between_pushing_and_defending():
    frames = table(["mid_tower", "defend_top_tower"])
    assert relabel(frames)["label"][0] == "mid_tower"
    assert relabel(frames.lazy(), "defense-first").collect()["label"][0] == "defend_top_tower"


def test_actions_come_by_id_or_name_and_stay_as_written():
    written = ["1", "MID minions", "主宰", "Baron or Herald"]
    labelled = relabel(table(written), fill="0s", overwrite="0s")
    assert labelled["label"].to_list() == ["lord", "mid_minions", "lord", "lord"]
    assert labelled["action"].to_list() == written


@pytest.mark.parametrize("dtype", [pl.Int64, pl.UInt8, pl.Float64, pl.String])
def test_a_file_may_give_actions_by_id(dtype):
    table([IDS["recall"], None, IDS["lord"]]).cast({"action": dtype}).write_parquet("in.parquet")
    relabel_file("in.parquet", "out.parquet", fill="0s", overwrite="0s")
    assert pl.read_parquet("out.parquet")["label"].to_list() == ["recall", "none", "lord"]


@pytest.mark.parametrize("value", [99, -1, True, 1.5, [1], date(2026, 1, 1)])
def test_other_values_are_no_actions(value):
    table([value]).write_parquet("in.parquet")
    with pytest.raises(TigError, match=r"in\.parquet, row 1: .*action"):
        relabel_file("in.parquet", "out.parquet")


def test_relabelling_again_replaces_the_labels():
    once = relabel(table(EXAMPLE), "paper", "3s", "2s")
    assert relabel(once, "paper", "1s", "0s").equals(relabel(table(EXAMPLE), "paper", "1s", "0s"))


def test_the_command_ends_with_a_summary():
    table(EXAMPLE).write_csv("in.csv")
    lines = tigdata("relabel", "in.csv", "-o", "out.csv", "--fill", "3s", "--overwrite", "2s").stdout.splitlines()
    assert "1 detected, 4 filled, 1 overwritten, 2 none" in lines[0]
    assert ["lord", "1", "3"] in [line.split() for line in lines]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("m,1,2000,mid_minoins", "in.csv, line 3: unknown action 'mid_minoins'; did you mean 'mid_minions'?"),
        ("m,1,1.5,lord", "in.csv, line 3: time_ms is"),
        ("m,1,,lord", "in.csv, line 3: time_ms is null"),
        (",1,2000,lord", "in.csv, line 3: match_id is empty"),
        ("m,1,2000,lord,extra", "in.csv, line 3: 5 cells under a header of 4"),
    ],
)
def test_bad_data_names_its_place(line, message):
    Path("in.csv").write_text(f"match_id,player_id,time_ms,action\nm,1,0,lord\n{line}\n")
    assert message in tigdata("relabel", "in.csv", "-o", "out.csv", status=1).stderr
    assert not Path("out.csv").exists()


def test_a_window_without_a_unit_is_bad_usage():
    assert "like 15s" in tigdata("relabel", "in.csv", "-o", "out.csv", "--fill", "15", status=2).stderr
