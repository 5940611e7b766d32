"""Small, valid states and rows, written out by hand."""

import json


def state(clock_ms=61_000, **changes):
    return {
        "clock_ms": clock_ms,
        "side": "blue",
        "main_player": {
            "name": "Daji", "role": "mid", "alive": True, "level": 3, "health_pct": 80, "zone": "mid_lane",
            "x": -5.0, "y": -4.5,
        },
        "allies": [{"name": "Arthur", "role": "top", "alive": False, "respawn_in_s": 9}],
        "enemies": [
            {"name": "Luna", "role": "jungle", "alive": True, "visible": False},
            {"name": "Nuwa", "role": "mid", "alive": True, "visible": True, "level": 4, "x": 3.0, "y": 2.0},
        ],
        "towers": [{"team": "ally", "lane": "mid", "tier": "outer", "standing": True, "health_pct": 70}],
        "monsters": [{"kind": "tyrant", "zone": "bot_river", "alive": False, "spawns_in_s": 179}],
        "score": {"ally": {"kills": 0}, "enemy": {"kills": 1}},
        "recent_events": [{"seconds_ago": 2, "team": "enemy", "kind": "kill", "target": "Arthur"}],
    } | changes  # fmt: skip


def row(second=61, **changes):
    return {
        "match_id": "m1", "player_id": 1, "time_ms": 1000 * second, "action": "mid_minions",
        "state": state(1000 * second), "game": "hok", "won": True,
    } | changes  # fmt: skip


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(each, ensure_ascii=False) + "\n" for each in rows), encoding="utf-8")
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]
