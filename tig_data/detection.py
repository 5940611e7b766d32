"""The one rule set that turns what a hero hit, and where, into a macro action."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal

from tig_data.game import Building, Game, Point
from tig_data.schema.state import MonsterKind, Side, Zone

# `attacking_minion` is a minion that is hitting a building. `teammates` and `fountain` are places to stand.
Target = MonsterKind | Literal["building", "hero", "minion", "attacking_minion", "teammates", "fountain"]

GROUP_SIZE = 3

_FIGHT_AND_GROUP: dict[Zone, tuple[str, str]] = {
    "top_lane": ("top_hero", "top_grouping"),
    "mid_lane": ("mid_hero", "mid_grouping"),
    "bot_lane": ("bot_hero", "bot_grouping"),
    "top_river": ("river_top_hero", "river_top_grouping"),
    "bot_river": ("river_bot_hero", "river_bot_grouping"),
    "ally_jungle": ("allied_jungle_hero", "allied_jungle_group"),
    "enemy_jungle": ("enemy_jungle_hero", "enemy_jungle_group"),
    "ally_base": ("ally_high_ground_hero", "ally_high_ground_group"),
    "enemy_base": ("enemy_high_ground_hero", "enemy_high_ground_group"),
}
_MINIONS: dict[Zone, str] = {
    "top_lane": "top_minions",
    "mid_lane": "mid_minions",
    "bot_lane": "bot_minions",
    "ally_base": "ally_high_ground_minions",
    "enemy_base": "enemy_high_ground_minions",
}


def detect(game: Game, side: Side, target: Target, at: Point, standing: Iterable[Building] = ()) -> str:
    """The action of a hero of `side` that hit `target` at `at`, while the given buildings stood."""
    if target in ("hero", "attacking_minion"):
        own = [b for b in standing if b.side == side and math.dist(b.at, at) <= game.ranges.defence]
        if own:
            return f"defend_{building_action(nearest_building(own, at))}"
    match target:
        case "building":
            return building_action(nearest_building(game.buildings, at))
        case "hero":
            return fight_action(game.zone(at, side))
        case "teammates":
            return group_action(game.zone(at, side))
        case "minion" | "attacking_minion":
            return _MINIONS.get(game.zone(at, side)) or f"{game.nearest_lane(at)}_minions"
        case "fountain":
            return "recall"
        case _:
            return monster_action(target, game.nearest_side(at) == side)


def nearest_building(buildings: Iterable[Building], at: Point) -> Building:
    return min(buildings, key=lambda building: math.dist(building.at, at))


def building_action(building: Building) -> str:
    return "crystal" if building.tier in ("nexus", "crystal") else f"{building.lane}_tower"


def fight_action(zone: Zone) -> str:
    return _FIGHT_AND_GROUP[zone][0]


def group_action(zone: Zone) -> str:
    return _FIGHT_AND_GROUP[zone][1]


def monster_action(kind: MonsterKind, in_own_half: bool) -> str:
    if kind not in ("red", "blue", "camp"):
        return kind
    return f"{'allied' if in_own_half else 'enemy'}_{'camps' if kind == 'camp' else kind}"


def stands_in_group(game: Game, side: Side, at: Point, living_team: Sequence[Point]) -> bool:
    """Whether a hero is one of a group. Heroes who share the fountain are only shopping or respawning."""
    reach = game.ranges.group
    return sum([math.dist(at, mate) <= reach for mate in living_team]) >= GROUP_SIZE and not game.in_fountain(at, side)
