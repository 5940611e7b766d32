"""A game's data file: its map, buildings, monsters, names and default windows."""

import math
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from tig_data.actions import BY_KEY, KEYS
from tig_data.errors import TigError
from tig_data.privacy import shown
from tig_data.schema.base import ActionKey, Model
from tig_data.schema.state import Lane, MonsterKind, Role, Side, Tier, Zone

DEFAULT_GAME = "hok"
SIDES: tuple[Side, Side] = ("blue", "red")
OPPONENT: dict[Side, Side] = {"blue": "red", "red": "blue"}
LANES: tuple[Lane, Lane, Lane] = ("top", "mid", "bot")
GRID = 216  # zones are looked up in a grid of this many cells a side

Point = tuple[float, float]

_SEEN_FROM_RED: dict[Zone, Zone] = {
    "ally_jungle": "enemy_jungle",
    "enemy_jungle": "ally_jungle",
    "ally_base": "enemy_base",
    "enemy_base": "ally_base",
}


class Building(NamedTuple):
    side: Side
    lane: Lane | None
    tier: Tier
    at: Point


class Shape(Model):
    """All ground within `radius` of a path. Zones are named as the blue side sees them."""

    zone: Zone
    radius: float
    path: list[Point]

    def distance(self, point: Point) -> float:
        legs = pairwise(self.path) if len(self.path) > 1 else [(self.path[0], self.path[0])]
        return min(_distance_to_leg(point, start, end) for start, end in legs)


class Spawn(Model):
    """When and where a neutral monster appears."""

    kind: MonsterKind
    at: Point
    first_s: int
    respawn_s: int
    until_s: int | None = None
    seasons: tuple[int, int] | None = None


class Ranges(Model):
    hero_sight: float
    tower_sight: float
    minion_sight: float
    defence: float  # a fight this near an own building defends it
    group: float  # teammates this near stand together
    fountain: float


class Windows(Model):
    fill: str
    overwrite: str
    horizon: str


class Game(Model):
    key: str
    name: str
    name_zh: str
    aliases: list[str]
    windows: Windows
    phases_from_minute: tuple[int, int]  # where the middle and the late game begin
    lacks_actions: list[ActionKey] = []
    action_names: dict[str, tuple[str, str]] = {}
    terms: dict[str, str] = {}  # the game's own English word for a role, monster or building
    terms_zh: dict[str, str] = {}
    shows_enemy_gold: bool
    bounds: tuple[float, float]
    fountains: dict[Side, Point]
    ranges: Ranges
    zones: list[Shape]
    buildings: list[Building]
    rebuilt_after_s: dict[Tier, int] = {}
    rebuilt_from_season: dict[Tier, int] = {}
    monsters: list[Spawn]
    heroes: dict[Role, dict[str, str]] = {}  # English and Chinese names, by usual role
    simulator: dict[str, Any] | None = None

    @property
    def actions(self) -> list[str]:
        return [key for key in KEYS if key not in self.lacks_actions]

    @property
    def hero_names_zh(self) -> dict[str, str]:
        return {name: chinese for heroes in self.heroes.values() for name, chinese in heroes.items()}

    def action_name(self, key: str, chinese: bool = False) -> str:
        return self.action_names.get(key, (BY_KEY[key].name, BY_KEY[key].name_zh))[chinese]

    def zone(self, point: Point, side: Side) -> Zone:
        """The zone of a point, as `side` names it."""
        low, cell = self.bounds[0], self.cell_size
        key = (int((point[0] - low) / cell), int((point[1] - low) / cell))
        zone = self._zone_of_cell.get(key)
        if zone is None:
            zone = self._zone_of_cell[key] = self._find_zone(((key[0] + 0.5) * cell + low, (key[1] + 0.5) * cell + low))
        return zone if side == "blue" else _SEEN_FROM_RED.get(zone, zone)

    def nearest_lane(self, point: Point) -> Lane:
        return min((shape.distance(point), lane) for lane, shape in self._lane_shapes())[1]

    def nearest_side(self, point: Point) -> Side:
        return min(SIDES, key=lambda side: math.dist(point, self.fountains[side]))

    def in_fountain(self, point: Point, side: Side) -> bool:
        return math.dist(point, self.fountains[side]) <= self.ranges.fountain

    @cached_property
    def cell_size(self) -> float:
        return (self.bounds[1] - self.bounds[0]) / GRID

    @cached_property
    def _zone_of_cell(self) -> dict[tuple[int, int], Zone]:
        return {}

    def _find_zone(self, point: Point) -> Zone:
        jungle: Zone = "ally_jungle" if self.nearest_side(point) == "blue" else "enemy_jungle"
        return next((shape.zone for shape in self.zones if shape.distance(point) <= shape.radius), jungle)

    def _lane_shapes(self) -> Iterator[tuple[Lane, Shape]]:
        return ((lane, shape) for shape in self.zones for lane in LANES if shape.zone == f"{lane}_lane")


def _distance_to_leg(point: Point, start: Point, end: Point) -> float:
    dx, dy = end[0] - start[0], end[1] - start[1]
    along = ((point[0] - start[0]) * dx + (point[1] - start[1]) * dy) / (dx * dx + dy * dy or 1)
    along = min(max(along, 0), 1)
    return math.dist(point, (start[0] + along * dx, start[1] + along * dy))


@cache
def all_games() -> tuple[Game, ...]:
    files = sorted((Path(__file__).parent / "games").glob("*.yaml"))
    return tuple(Game(**yaml.load(file.read_bytes(), yaml.CSafeLoader)) for file in files)


def find_game(name: object) -> Game | None:
    wanted = str(name).strip().lower().replace("_", " ").replace("-", " ")
    return next((game for game in all_games() if wanted in (game.key, *game.aliases)), None)


def load_game(name: str | None = None) -> Game:
    """A game by its key or full name; Honor of Kings if there is none."""
    game = find_game(name or DEFAULT_GAME)
    if game is None:
        raise TigError(f"unknown game {shown(name)}; the games are {', '.join(g.key for g in all_games())}")
    return game
