"""The simulator's numbers, read from the game's data file, and the geometry of its lanes."""

import math
from bisect import bisect_right
from itertools import accumulate, pairwise

from tig_data.game import Point, load_game
from tig_data.schema.base import Model
from tig_data.schema.state import Lane, MonsterKind, Role, Side, Tier, Zone


class DeathTimer(Model):
    first: float
    per_minute: float
    longest: float


class HeroRules(Model):
    speed: float
    slowed: float
    reach: float
    recall_s: int
    regeneration: float
    fountain_healing: float
    hero_damage: float
    damage: float
    health: float
    power_per_level: float
    power_per_gold: float
    max_level: int
    death_s: DeathTimer


class RoleRules(Model):
    attack: float
    toughness: float
    monsters: float
    income: float


class GoldRules(Model):
    start: float
    per_second: float
    wave: float
    kill: float
    assist: float
    tower: float


class WaveRules(Model):
    first_s: int
    every_s: int
    minions: int
    health: float
    damage: float
    speed: float
    reach: float
    stronger_from_s: dict[int, float]


class TowerRules(Model):
    health: dict[Tier, float]
    damage: float
    damage_per_minute: float
    reach: float
    protected_until_s: int
    protection: float
    without_minions: float


class MonsterRules(Model):
    health: float
    damage: float
    gold: float
    buff_s: int = 0
    power: float = 1
    waves: float = 1


class Rules(Model):
    decide_every_s: int
    longest_match_s: int
    lanes: dict[Lane, list[Point]]
    rally_points: dict[Zone, Point]
    hero: HeroRules
    roles: dict[Role, RoleRules]
    gold: GoldRules
    wave: WaveRules
    tower: TowerRules
    monsters: dict[MonsterKind, MonsterRules]
    monster_growth: float


class Road:
    """A lane as a line from the blue crystal to the red."""

    def __init__(self, corners: list[Point]) -> None:
        self.corners = corners
        self.marks = [0.0, *accumulate(math.dist(*leg) for leg in pairwise(corners))]
        self.length = self.marks[-1]

    def point(self, side: Side, walked: float) -> Point:
        """Where one is after walking this far from `side`'s crystal."""
        mark = min(max(walked if side == "blue" else self.length - walked, 0), self.length - 1e-9)
        leg = bisect_right(self.marks, mark) - 1
        return towards(self.corners[leg], self.corners[leg + 1], mark - self.marks[leg])


def towards(start: Point, goal: Point, step: float) -> Point:
    distance = math.dist(start, goal)
    if distance <= step:
        return goal
    share = step / distance
    return start[0] + (goal[0] - start[0]) * share, start[1] + (goal[1] - start[1]) * share


HOK = load_game("hok")
RULES = Rules.model_validate(HOK.simulator)
ROADS = {lane: Road(corners) for lane, corners in RULES.lanes.items()}
DRAGONS: tuple[MonsterKind, ...] = ("dragon_king", "tyrant", "lord")
