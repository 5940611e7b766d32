"""What a scripted player reads from a game state."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from tig_data.game import LANES, Building, Point, Spawn
from tig_data.schema.state import GameState, Hero, Lane, Monster, Role, Team, Zone
from tig_data.simulator.rules import HOK


class Fighter(NamedTuple):
    at: Point
    zone: Zone
    role: Role | None
    health: int
    strength: float


class Situation:
    def __init__(self, state: GameState) -> None:
        self.state = state
        self.seconds = state.clock_ms // 1000
        self.me = _fighter(state.main_player)
        self.team = [self.me, *(_fighter(ally) for ally in state.allies if ally.alive)]
        self.foes = [_fighter(enemy) for enemy in state.enemies if enemy.visible]
        self.living_foes = sum([enemy.alive for enemy in state.enemies])
        self.numbers = len(self.team) - self.living_foes
        self.waves = {(wave.team, wave.lane): wave for wave in state.minion_waves or ()}
        # States list towers and monsters in the order of the game's file, which has their positions.
        self.monsters: list[tuple[Spawn, Monster]] = list(zip(HOK.monsters, state.monsters or (), strict=True))
        self.fronts: dict[tuple[Team, Lane], Building] = {}
        for building, tower in zip(HOK.buildings, state.towers or (), strict=True):
            if tower.standing:
                for lane in [tower.lane] if tower.lane else LANES:
                    self.fronts.setdefault((tower.team, lane), building)

    @property
    def gold_lead(self) -> float:
        score = self.state.score
        return (score.ally.gold or 1) / (score.enemy.gold or 1) - 1 if score else 0

    def distance(self, point: Point) -> float:
        return math.dist(self.me.at, point)

    def odds(self, point: Point, reach: float = 16) -> float:
        """Our strength at a place over theirs. A tower counts as a hero."""

        def strength(fighters: list[Fighter], team: Team) -> float:
            towers = sum([math.dist(self.fronts[team, lane].at, point) < 9 for lane in LANES])
            return sum([f.strength for f in near(fighters, point, reach)]) + min(towers, 1) * (6 + self.seconds / 120)

        return strength(self.team, "ally") / max(strength(self.foes, "enemy"), 0.1)

    def wave_distance(self, team: Team, lane: Lane, point: Point) -> float:
        wave = self.waves.get((team, lane))
        return math.dist((wave.x or 0, wave.y or 0), point) if wave else math.inf

    def is_nearest(self, point: Point, heroes: int = 1) -> bool:
        """Whether we are among the few of the team who are nearest to a place."""
        return len(near(self.team, point, self.distance(point) - 0.01)) < heroes


def near(fighters: Iterable[Fighter], point: Point, reach: float) -> list[Fighter]:
    return [fighter for fighter in fighters if math.dist(fighter.at, point) <= reach]


def _fighter(hero: Hero) -> Fighter:
    health = hero.health_pct or 0
    strength = ((hero.level or 1) + 5) * (0.25 + 0.0075 * health)
    return Fighter((hero.x or 0, hero.y or 0), hero.zone or "ally_base", hero.role, health, strength)
