from itertools import pairwise
from pathlib import Path

import pytest
from support.commands import tigdata

from tig_data import ACTIONS, TigError, load_priorities

PAPER = load_priorities("paper")
SHEET = "action,priority\n" + "".join(f"{key},{value:g}\n" for key, value in PAPER.items())


def load(name, text):
    Path(name).write_bytes(text.encode())
    return load_priorities(name)


def test_presets():
    assert PAPER["lord"] > PAPER["crystal"] > PAPER["defend_crystal"] > PAPER["mid_hero"] > PAPER["recall"]
    defence = load_priorities("defense-first")
    order = ["defend_crystal", "defend_mid_tower", "lord", "mid_hero", "mid_tower", "mid_minions"]
    assert all(defence[higher] > defence[lower] for higher, lower in pairwise(order))


@pytest.mark.parametrize("form", ["yaml", "csv"])
def test_a_printed_table_reads_back(form):
    text = tigdata("priorities", "defense-first", "--format", form).stdout
    assert load(f"table.{form}", text) == load_priorities("defense-first")


def test_an_action_beats_its_category_which_beats_the_preset():
    table = load("t.yaml", "extends: paper\npriorities:\n\ttyrant: 1.5\n  龙： 200\n")
    assert table == PAPER | {"tyrant": 1.5, "lord": 200, "dragon_king": 200}


@pytest.mark.parametrize(
    "text",
    [
        SHEET.replace(",", ";"),
        SHEET.replace(",", "\t"),
        "\ufeff" + SHEET.replace("\n", "\r\n"),
        SHEET.upper(),
        SHEET.replace(",", " , "),
        SHEET.replace("\n", "\n,\n\n"),
        "My priorities, January\n\n" + SHEET,
        "sep=;\n" + SHEET.replace(",", ";").replace("0\n", "0,0\n"),
        "动作,优先级\n" + "".join(f"{action.name_zh},{PAPER[action.key]}\n" for action in ACTIONS[1:]),
        "priority,note,action\n" + "".join(f"{PAPER[action.key]},,{action.id}\n" for action in ACTIONS[1:]),
    ],
    ids=["semicolons", "tabs", "windows", "case", "spaces", "empty rows", "title", "german", "chinese", "ids"],
)
def test_a_spreadsheets_table_reads_as_a_clean_one(text):
    assert load("t.csv", text) == PAPER


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", SHEET.replace("tyrant", "tyrnat"), "t.csv, line 3: unknown .* 'tyrnat'; did you mean 'tyrant'"),
        ("t.csv", SHEET.replace("lord,90\n", ""), "no priority for lord"),
        ("t.csv", SHEET + "Lord,1\n", "line 45: lord is given twice"),
        ("t.csv", SHEET.replace("lord,90", "lord,1.500"), "line 2: the priority of lord is '1.500'"),
        ("t.csv", "name,value\nlord,1\n", "expected the columns 'action' and 'priority'"),
        ("t.yaml", "extends: papre\n", "line 1: 'papre' is not a preset .* did you mean 'paper'"),
        ("t.yaml", "extends: paper\nlord: high\n", "line 2: the priority of lord is 'high'"),
        ("t.yaml", "extends: paper\nlord: .nan\n", "line 2: the priority of lord"),
        ("t.yaml", "lord: [1\n", "broken YAML"),
        ("t.yaml", "lord: " + "[" * 5000, "broken YAML"),
        ("t.yaml", "", "expected entries"),
    ],
    ids=range(11),
)
def test_a_faulty_table_names_its_place(name, text, message):
    with pytest.raises(TigError, match=message):
        load(name, text)
