import copy
import json
import shutil
from pathlib import Path

import jsonschema
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import tigdata
from support.rows import row, state, write_jsonl

from tig_data import validate

FRAME = jsonschema.Draft202012Validator(
    json.loads((Path(__file__).parents[2] / "schemas/frame.schema.json").read_bytes())
)
SCHEMA_RULES = ("schema", "outcome-in-state")
ACCOUNT = "a1B2-c3D4_" * 7 + "e5F6g7H8"
ODD_VALUES = [None, True, 0, -1, 1.0, 1.5, 101, 2**31, 2**64, "", "7", "Lord", "lord", "blue", [], [1], {}, {"a": 1}]


def found(rows, name="in.jsonl"):
    if name.endswith("parquet"):
        pl.DataFrame(rows, infer_schema_length=None).write_parquet(name)
    else:
        write_jsonl(Path(name), rows)
    return [(finding.rule, finding.row, finding.field) for finding in validate(name).findings]


def places(value, path=()):
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, member in members:
        yield *path, step
        yield from places(member, (*path, step))


@st.composite
def mutated_rows(draw):
    mutated = row(draw(st.integers(0, 99)), skill=0.5, label="lord")
    *steps, last = draw(st.sampled_from(list(places(mutated))))
    parent = mutated
    for step in steps:
        parent = parent[step]
    change = draw(st.sampled_from(["set", "set", "set", "delete", "add"]))
    if change == "delete":
        del parent[last]
    else:
        name = "extra" if change == "add" and isinstance(parent, dict) else last
        parent[name] = copy.deepcopy(draw(st.sampled_from(ODD_VALUES)))
    return mutated


@settings(max_examples=150)
@given(st.lists(mutated_rows(), min_size=1, max_size=8))
def test_agrees_with_jsonschema_on_json(rows):
    rows = [row(100), *rows]
    refused = {number for rule, number, _ in found(rows) if rule in SCHEMA_RULES}
    assert refused == {number for number, each in enumerate(rows, 1) if not FRAME.is_valid(each)}


@settings(max_examples=150)
@given(mutated_rows())
def test_agrees_with_jsonschema_on_parquet(mutated):
    try:
        pl.DataFrame([mutated]).write_parquet("in.parquet")
    except (pl.exceptions.PolarsError, TypeError, OverflowError):
        return  # Parquet cannot hold this row
    [stored] = pl.read_parquet("in.parquet").to_dicts()
    assert any(f.rule in SCHEMA_RULES for f in validate("in.parquet").findings) != FRAME.is_valid(without_nulls(stored))


def without_nulls(value):
    """In Parquet, a null field is an absent one."""
    if isinstance(value, dict):
        return {name: without_nulls(member) for name, member in value.items() if member is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def tower(standing, tier="outer"):
    return [{"team": "ally", "lane": "mid", "tier": tier, "standing": standing}]


@pytest.mark.parametrize("name", ["in.jsonl", "in.parquet"])
@pytest.mark.parametrize(
    ("rows", "rule", "field"),
    [
        (
            [row(2, state=state(enemies=[{"alive": True, "visible": False, "x": 1.0}]))],
            "unseen-enemy",
            "state.enemies[0].x",
        ),
        ([row(2, state=state(won=True))], "outcome-in-state", "state.won"),
        ([row(2, state=state(label="lord"))], "outcome-in-state", "state.label"),
        ([row(2, state=state(puuid=ACCOUNT))], "account-details", "state.puuid"),
        (
            [row(2, state=state(allies=[{"name": "Faker#KR1", "alive": True}]))],
            "account-details",
            "state.allies[0].name",
        ),
        ([row(2, summonerName="someone")], "account-details", "summonerName"),
        ([row(1)], "duplicate-row", None),
        ([row(2, id="a"), row(3, id="a")], "duplicate-id", "id"),
        ([row(2, label="lord"), row(2, match_id="m2", label="recall")], "conflicting-labels", "label"),
        ([row(2, state=state(towers=tower(False))), row(3)], "tower-returns", "state.towers"),
        ([row(2), row(3, won=False)], "won-changes", "won"),
        ([row(2, game="lol")], "one-game", "game"),
        ([row(2, split="train"), row(3, split="test")], "match-in-two-splits", "match_id"),
        ([row(2, action="Lord")], "schema", "action"),
    ],
)
def test_each_rule_finds_its_fault_and_no_other(rows, rule, field, name):
    assert found([row(1), *rows], name) == [(rule, 1 + len(rows), field)]


def test_rules_follow_the_game():
    rows = [row(n, game="lol", state=state(n, towers=tower(n != 2, "inhibitor"))) for n in (1, 2, 3)]
    assert found([*rows, row(4, game="lol", action="void_spirit")]) == [("action-not-in-game", 4, "action")]


@pytest.mark.parametrize("value", [1.5, "3", True])
def test_nothing_is_coerced_into_an_integer(value):
    rows = [row(1), row(2, time_ms=value), row(3, state=state(main_player={"alive": True, "level": value}))]
    assert found(rows) == [("schema", 2, "time_ms"), ("schema", 3, "state.main_player.level")]


def test_a_field_first_seen_late_is_reported():
    assert found([*map(row, range(999)), row(999, state=state(1, weather="rain"))]) == [
        ("schema", 1000, "state.weather")
    ]


def test_a_finding_says_what_to_fix_and_shows_no_account():
    rows = [row(1, action="Mid Minions"), row(2, state=state(side=ACCOUNT)), row(3, player_id=ACCOUNT), row(4, skill=7)]
    write_jsonl(Path("in.jsonl"), rows)
    summary, as_json = (tigdata("validate", "in.jsonl", *flag, status=1).stdout for flag in ([], ["--json"]))
    assert (
        "in.jsonl, line 1, action: found 'Mid Minions', expected an action's key; did you mean 'mid_minions'?"
        in summary
    )
    assert "line 4, skill: found 7, expected a number from 0 to 1" in summary
    assert ACCOUNT[:20] not in summary + as_json
    report = json.loads(as_json)
    assert (report["valid"], report["rows"], len(report["findings"])) == (False, 4, 4)
    assert report["findings"][0].keys() >= {"rule", "row", "field", "message"}


def test_broken_lines_are_located_and_the_two_piles_equal_the_input():
    lines = [json.dumps(row(1)), "{broken", json.dumps(row(2, won="yes")), "[]", json.dumps(row(3)), '{"match_id": "m']
    Path("in.jsonl").write_text("\n".join(lines))
    report = validate("in.jsonl", sort_into="sorted")
    assert [(f.rule, f.row) for f in report.findings] == [
        ("unreadable", 2),
        ("schema", 3),
        ("unreadable", 4),
        ("unreadable", 6),
    ]
    good, rejected = (Path("sorted", pile, "in.jsonl").read_text().splitlines() for pile in ("good", "rejected"))
    assert (good, rejected) == (lines[::4], [*lines[1:4], lines[5]])
    assert validate("sorted/good").valid


@pytest.mark.parametrize(
    ("name", "read"), [("in.parquet", pl.read_parquet), ("in.csv", pl.read_csv), ("in.json", pl.read_json)]
)
def test_piles_keep_their_format(name, read):
    rows = pl.DataFrame([row(1), row(2, action="dance"), row(3)]).drop("state")
    getattr(rows, f"write_{name.partition('.')[2]}")(name)
    tigdata("validate", name, "--sort-into", "sorted", status=1)
    assert read(f"sorted/good/{name}").equals(rows[[0, 2]])
    assert read(f"sorted/rejected/{name}").equals(rows[1])


def test_skew_is_only_a_warning():
    report = validate(write_jsonl(Path("in.jsonl"), [row(second, label="lord") for second in range(30)]))
    assert report.valid
    assert {warning.rule for warning in report.warnings} == {"skewed-wins", "skewed-labels"}


def test_simulated_frames_are_valid(labelled):
    assert "Valid frames" in tigdata("validate", labelled).stdout


def test_a_single_state():
    Path("state.json").write_text(json.dumps(state(), indent=2))
    assert "Valid state" in tigdata("validate", "state.json").stdout
    Path("state.json").write_text(json.dumps(state(enemies=[{"alive": True, "visible": False, "level": 2}])))
    assert [(f.rule, f.field) for f in validate("state.json").findings] == [("unseen-enemy", "enemies[0].level")]


@pytest.mark.parametrize("form", ["yaml", "csv"])
def test_a_priority_table(form):
    path = Path(f"table.{form}")
    path.write_text(tigdata("priorities", "--format", form).stdout)
    assert "Valid priority table" in tigdata("validate", path).stdout
    path.write_text(path.read_text().replace("tyrant", "tyrnat"))
    assert [(f.rule, f.row) for f in validate(path).findings] == [("priority-table", 4 if form == "yaml" else 3)]


def test_a_bundle_is_held_to_its_manifest(bundle):
    shutil.copytree(bundle.folder, "b")
    train, _, test = (Path("b") / file.path for file in bundle.manifest.files)
    moved = pl.read_parquet(train)
    moved[1:].write_parquet(train)
    pl.concat([pl.read_parquet(test), moved[0]]).write_parquet(test)
    findings = [(f.rule, f.field) for f in validate("b").findings]
    assert findings == [("manifest", "rows"), ("manifest", "sha256")] * 2 + [("match-in-two-splits", "match_id")]


def test_a_newer_format_is_named(bundle):
    shutil.copytree(bundle.folder, "b")
    Path("b/manifest.json").write_text(json.dumps({"format_version": 2}))
    assert [finding.rule for finding in validate("b").findings] == ["format-version"]
    assert "upgrade" in tigdata("relabel", "b", "-o", "other", status=1).stderr
