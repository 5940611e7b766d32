"""Everything that is on the map."""

from dataclasses import dataclass, field
from random import Random

from tig_data.fog import Announcement
from tig_data.game import LANES, SIDES, Building, Point, Spawn
from tig_data.schema.state import Lane, MonsterKind, Role, Side
from tig_data.simulator.rules import HOK, RULES


@dataclass(slots=True, eq=False)
class Hero:
    slot: int
    side: Side
    role: Role
    name: str
    at: Point
    gold: float = RULES.gold.start
    experience: float = 0
    level: int = 1
    power: float = 1
    health: float = 1  # as a share of full health
    respawn_s: int | None = None  # None while alive
    kills: int = 0
    deaths: int = 0
    buffs: dict[MonsterKind, int] = field(default_factory=dict)  # when each ends
    hit_by: dict["Hero", int] = field(default_factory=dict)  # when each enemy last did
    attacked_s: int = -99
    recalling_s: int = 0


@dataclass(slots=True, eq=False)
class Wave:
    side: Side
    lane: Lane
    at: Point
    strength: float
    health: float
    walked: float = 0
    besieging: bool = False

    @property
    def minions(self) -> int:
        return int(self.health / (RULES.wave.health * self.strength) * RULES.wave.minions + 0.999)


@dataclass(slots=True, eq=False)
class Tower:
    building: Building
    at: Point
    health: float


@dataclass(slots=True, eq=False)
class Monster:
    spawn: Spawn
    at: Point
    due_s: int  # when it appears, or last did
    known_due_s: dict[Side, int]  # the same, as each team last saw it
    health: float = 1  # as a share of full health
    hit_s: int = -99

    def is_up(self, now_s: int) -> bool:
        return self.due_s <= now_s < (self.spawn.until_s or now_s + 1)


class World:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.now_s = 0
        self.winner: Side | None = None
        self.announcements: list[Announcement] = []
        picks = {role: random.sample(list(names), 2) for role, names in HOK.heroes.items()}
        self.teams = {
            side: [
                Hero(5 * team + seat, side, role, names[team], HOK.fountains[side])
                for seat, (role, names) in enumerate(picks.items(), 1)
            ]
            for team, side in enumerate(SIDES)
        }
        self.heroes = [*self.teams["blue"], *self.teams["red"]]
        self.living = {side: list(team) for side, team in self.teams.items()}
        self.waves: dict[tuple[Side, Lane], list[Wave]] = {(side, lane): [] for side in SIDES for lane in LANES}
        self.monsters = [Monster(s, s.at, s.first_s, dict.fromkeys(SIDES, s.first_s)) for s in HOK.monsters]
        self.towers = {b: Tower(b, b.at, RULES.tower.health[b.tier]) for b in HOK.buildings}
        self.fronts = self.find_fronts()

    def find_fronts(self) -> dict[tuple[Side, Lane], Tower]:
        """In each lane, the one building that can be harmed: its first standing tower, and then the crystal."""
        fronts: dict[tuple[Side, Lane], Tower] = {}
        for building, tower in self.towers.items():
            for lane in [building.lane] if building.lane else LANES:
                fronts.setdefault((building.side, lane), tower)
        return fronts

    def announce(self, gained_by: Side, kind: str, target: str) -> None:
        self.announcements.append(Announcement(1000 * self.now_s, gained_by, kind, target))  # type: ignore[arg-type]
