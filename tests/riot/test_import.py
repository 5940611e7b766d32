import gzip
import json
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import tigdata
from support.riot_match import match, timeline, write

from tig_data import import_riot, make_bundle, relabel, validate


def imported(**documents):
    import_riot(write(Path("in"), **documents), "frames.parquet")
    return pl.read_parquet("frames.parquet")


def states(rows):
    return rows.drop_nulls("state").select("player_id", "time_ms", "state")


def test_events_become_the_actions_of_those_who_took_part():
    rows = imported(m=match(), t=timeline())
    detections = rows.filter(pl.col("time_ms") % 10_000 == 0).drop_nulls("action").sort("time_ms", "player_id")
    assert detections.select("time_ms", "player_id", "action").rows() == [
        (200_000, 4, "recall"),
        (250_000, 2, "mid_hero"),
        (250_000, 3, "mid_hero"),
        (250_000, 8, "mid_hero"),  # the victim fought back; the purchase after this death is no recall
        (320_000, 2, "tyrant"),
        (320_000, 5, "tyrant"),  # and not the enemy who is listed as an assistant
        (400_000, 3, "mid_tower"),  # the killer was nobody
    ]
    inferred = rows.filter(time_ms=30_010).select("player_id", "action").rows()
    assert inferred[:4] == [(1, "top_minions"), (2, "allied_camps"), (3, "mid_minions"), (4, "bot_minions")]
    assert validate("frames.parquet").findings == []


def test_a_state_holds_what_the_team_knows():
    rows = imported(m=match(), t=timeline())
    assert states(rows).height == 10 * 10  # the last frame gives none
    row = rows.filter(player_id=8, time_ms=7 * 60_020).row(0, named=True)
    state, me = row["state"], row["state"]["main_player"]
    assert (row["match_id"], row["won"], row["skill"], state["side"]) == ("KR_1", False, None, "red")
    assert (me["name"], me["role"], me["zone"], me["health_pct"], me["deaths"]) == ("Lux", "mid", "mid_lane", 50, 1)
    assert [(t["team"], t["lane"], t["tier"]) for t in state["towers"] if not t["standing"]] == [
        ("ally", "mid", "outer")
    ]
    assert state["score"]["enemy"] == {"kills": 1, "towers": 1, "dragons": 1, "gold": None}
    assert (state["monsters"][1]["spawns_in_s"], state["minion_waves"]) == (200, None)
    assert b"secret" not in rows.write_ndjson().encode()


@settings(max_examples=9)
@given(st.integers(1, 9))
def test_cutting_a_match_short_changes_no_earlier_state(last):
    cut = timeline()
    del cut["info"]["frames"][last + 1 :]
    whole, short = states(imported(m=match(), t=timeline())), states(imported(m=match(), t=cut))
    assert short.equals(whole.filter(pl.col("time_ms") < last * 60_020))


def test_moving_an_unseen_enemy_changes_no_state_of_the_other_team():
    def blue_states(x, y):
        moved = timeline()
        for frame in moved["info"]["frames"]:
            frame["participantFrames"]["7"] |= {"position": {"x": x, "y": y}, "level": x % 17, "totalGold": x}
        return states(imported(m=match(), t=moved)).filter(pl.col("player_id") <= 5)

    assert blue_states(11_000, 7000).equals(blue_states(7000, 11_000))
    assert not blue_states(11_000, 7000).equals(blue_states(7000, 7000))  # in sight


@settings(max_examples=15)
@given(st.integers(59_000, 71_300), st.integers(-1, 1))
def test_a_label_comes_from_something_later_than_its_state(gap_ms, offset):
    kill = {"type": "CHAMPION_KILL", "killerId": 1, "victimId": 6, "position": {"x": 2000, "y": 13_000}}
    rows = relabel(
        imported(m=match(), t=timeline(gap_ms=gap_ms, extra_events=[kill | {"timestamp": 2 * gap_ms + offset}]))
    )
    labelled = rows.drop_nulls(["state", "label_time_ms"])
    assert (labelled["label_time_ms"] - labelled["time_ms"]).is_between(1, 60_000).all()
    at_the_kill = labelled.filter(player_id=1, time_ms=2 * gap_ms).row(0, named=True)
    assert (at_the_kill["state"]["main_player"]["kills"], at_the_kill["label"]) == (
        (0, "top_hero") if offset > 0 else (1, "top_minions")
    )


def test_files_are_paired_by_content_and_each_match_comes_once():
    expected = imported(m=match(), t=timeline(), m2=match(2), t2=timeline(2))
    write(
        Path("crawl/a"),
        timeline=match(),
        KR_1=timeline(2),
        copy=timeline(),
        both={"match": match(2), "timeline": timeline(2)},
    )
    Path("crawl/b.json.gz").write_bytes(gzip.compress(json.dumps(timeline()).encode()))
    report = import_riot("crawl", "crawl.parquet")
    assert pl.read_parquet("crawl.parquet").equals(expected)
    assert {skip.reason for skip in report.skipped} == {"duplicate"}


@pytest.mark.parametrize("document", [timeline(), timeline()["info"]], ids=["plain", "professional"])
def test_a_timeline_alone_imports_with_what_is_known(document):
    rows = imported(t=document).drop_nulls("state")
    assert rows["state"].struct["main_player"].struct["name"].is_null().all()
    assert (rows["won"] == (rows["player_id"] <= 5)).all()


def test_unknown_events_and_actor_0_are_harmless():
    odd = [
        {"type": "NEW_THING", "timestamp": 70_000, "position": "north", "killerId": [1]},
        {"type": "ITEM_PURCHASED", "timestamp": 150_000, "participantId": 0},
        {
            "type": "ELITE_MONSTER_KILL",
            "timestamp": 90_000,
            "killerId": 1,
            "monsterType": "NEW",
            "position": {"x": 1, "y": 1},
        },
    ]
    assert imported(m=match(), t=timeline(extra_events=odd)).equals(imported(m=match(), t=timeline()))


def test_skill_is_the_rank():
    assert set(imported(m=match(tier="Diamond II"), t=timeline())["skill"]) == {0.667}


def test_what_cannot_be_used_is_named_with_its_reason():
    v4 = {"gameId": 6, "participants": [], "participantIdentities": []}
    write(Path("in"), t=timeline(), v4=v4, error={"status": {"status_code": 429}}, lonely=match(7), other=[1])
    write(
        Path("in"), aram=match(2, gameMode="ARAM", mapId=12), t2=timeline(2), bots=match(3, queueId=850), t3=timeline(3)
    )
    write(Path("in"), remake=timeline(4, minutes=3))
    Path("in/cut.json").write_text(json.dumps(timeline(5))[:5000])
    report = import_riot("in", "frames.parquet")
    assert report.matches == 1
    assert {skip.path.stem: skip.reason for skip in report.skipped} == {
        "v4": "match-v4", "error": "API error body", "lonely": "no timeline", "other": "not a Riot match file",
        "aram": "other mode", "t2": "other mode", "bots": "bot game", "t3": "bot game", "remake": "remake",
        "cut": "broken file",
    }  # fmt: skip
    assert "Skipped 2 files: bot game" in str(report)


def test_importing_nothing_is_an_error():
    write(Path("in"), remake=timeline(minutes=3))
    assert "remake" in tigdata("import", "riot", "in", "-o", "frames.parquet", status=1).stderr
    assert not Path("frames.parquet").exists()


def test_only_what_the_source_can_produce_is_offered():
    relabel(imported(m=match(), t=timeline())).write_parquet("labelled.parquet")
    candidates = make_bundle("labelled.parquet", "bundle").manifest.candidates
    assert len(candidates) == 38
    assert "allied_red" not in candidates
