"""How a hero carries out a macro action: where it walks, and what it hits."""

import math
from collections.abc import Iterable
from typing import NamedTuple, TypeVar, get_args

from tig_data.actions import BY_KEY
from tig_data.detection import fight_action, group_action, monster_action
from tig_data.game import LANES, OPPONENT, Point
from tig_data.schema.state import GameState, Lane, Side, Zone
from tig_data.simulator.combat import Victim
from tig_data.simulator.rules import HOK, ROADS, RULES, towards
from tig_data.simulator.world import Hero, Monster, Tower, Wave, World

Thing = TypeVar("Thing", Hero, Wave, Tower, Monster)

_ZONES: dict[str, Zone] = {action(zone): zone for zone in get_args(Zone) for action in (fight_action, group_action)}
_ZONES |= {"ally_high_ground_minions": "ally_base", "enemy_high_ground_minions": "enemy_base"}
_LANES: dict[str, Lane] = {key: lane for key in BY_KEY for lane in LANES if lane in key and "river" not in key}


class Order(NamedTuple):
    category: str
    place: Point
    lane: Lane | None = None
    monster: Monster | None = None


class Move(NamedTuple):
    to: Point
    victim: Victim | None = None


def order_for(action: str, state: GameState, hero: Hero, world: World) -> Order:
    """Give an action its place. Of the world, this reads only what the hero's team knows."""
    category, lane, zone, side = BY_KEY[action].category, _LANES.get(action), _ZONES.get(action), hero.side
    if category in ("dragon", "buff", "jungle"):
        options = [m for m in world.monsters if monster_action(m.spawn.kind, HOK.nearest_side(m.at) == side) == action]
        monster = min(
            options, key=lambda m: max(m.known_due_s[side] - world.now_s, math.dist(m.at, hero.at) / RULES.hero.speed)
        )
        return Order(category, monster.at, monster=monster)
    if category == "hero" and (seen := [(e.x or 0, e.y or 0) for e in state.enemies if e.zone == zone]):
        return Order(category, min(seen, key=lambda at: math.dist(at, hero.at)))
    if category == "line" and lane is None:
        whose, sign = ("enemy", 1) if zone == "ally_base" else ("ally", -1)
        waves = [wave for wave in state.minion_waves or () if wave.team == whose]
        lane = min(waves, key=lambda wave: sign * (wave.progress_pct or 0)).lane if waves else "mid"
    if action == "crystal":
        lane = next((lane for lane in LANES if world.fronts[OPPONENT[side], lane].building.tier == "crystal"), "mid")
    if action == "defend_crystal":
        return Order(category, ROADS["mid"].point(side, 0))
    if lane is not None:
        return Order(
            category, world.fronts[side, lane].at if category == "defense" else _frontline(world, side, lane), lane
        )
    if zone is not None and zone.endswith("jungle"):  # lie in wait with whoever is there already
        there = [mate.at for mate in world.living[side] if HOK.zone(mate.at, side) == zone]
        if there:
            return Order(category, min(there, key=lambda at: sum(math.dist(at, other) for other in there)))
    if zone is not None:
        x, y = RULES.rally_points[zone]
        return Order(category, (x, y) if side == "blue" or zone.endswith("river") else (-x, -y))
    return Order(category, hero.at)


def next_move(order: Order, hero: Hero, world: World) -> Move:
    category, side = order.category, hero.side
    foe = _nearest(world.living[OPPONENT[side]], hero.at, HOK.ranges.hero_sight)
    if category == "recall":
        return _retreat(hero, foe, world)
    hero.recalling_s = 0
    in_reach = foe is not None and math.dist(foe.at, hero.at) <= RULES.hero.reach
    if foe and (category == "hero" or (in_reach and world.now_s - hero.attacked_s <= 1)):
        return _attack(hero, _weakest_near(hero, world) or foe, world)
    if order.monster:
        is_there = order.monster.is_up(world.now_s) and math.dist(hero.at, order.place) <= HOK.ranges.hero_sight
        return _attack(hero, order.monster, world) if is_there else _walk(hero, order.place, world, stop_short=3)
    if category == "defense":
        if foe and math.dist(foe.at, order.place) <= HOK.ranges.defence:
            return _attack(hero, foe, world)
        wave = _nearest(_enemy_waves(world, side), order.place, HOK.ranges.defence)
        return _attack(hero, wave, world) if wave else _walk(hero, order.place, world)
    if order.lane and category in ("tower", "line"):
        tower, own = world.fronts[OPPONENT[side], order.lane], world.waves[side, order.lane]
        wave = _nearest(world.waves[OPPONENT[side], order.lane][:1], hero.at, HOK.ranges.hero_sight)
        has_cover = bool(own) and own[0].besieging
        if category == "tower" and (has_cover or (not wave and not foe and hero.health > 0.7)):
            return _attack(hero, tower, world)
        if wave and (own or not has_cover) and math.dist(wave.at, tower.at) > 3:
            return _attack(hero, wave, world)
        return _walk(hero, _frontline(world, side, order.lane), world)
    return _walk(hero, order.place, world, stop_short=2)


def _retreat(hero: Hero, foe: Hero | None, world: World) -> Move:
    """Recall where it is safe to stand still, else run for home."""
    home = HOK.fountains[hero.side]
    is_chased = foe is not None and math.dist(foe.at, hero.at) <= RULES.hero.reach + RULES.hero.speed
    if is_chased or math.dist(hero.at, home) < RULES.hero.speed * RULES.hero.recall_s or _under_fire(hero, world):
        hero.recalling_s = 0
        return _walk(hero, home, world)
    hero.recalling_s += 1
    return Move(home if hero.recalling_s >= RULES.hero.recall_s else hero.at)


def _under_fire(hero: Hero, world: World) -> bool:
    return _nearest((world.fronts[OPPONENT[hero.side], lane] for lane in LANES), hero.at, RULES.tower.reach) is not None


def _attack(hero: Hero, victim: Victim, world: World) -> Move:
    to = _walk(hero, victim.at, world, stop_short=RULES.hero.reach - 2).to
    return Move(to, victim if math.dist(to, victim.at) <= RULES.hero.reach else None)


def _walk(hero: Hero, goal: Point, world: World, stop_short: float = 0) -> Move:
    speed = RULES.hero.speed * (RULES.hero.slowed if world.now_s - hero.attacked_s <= 1 else 1)
    step = min(speed, math.dist(hero.at, goal) - stop_short)
    return Move(towards(hero.at, goal, step) if step > 0.01 else hero.at)


def _frontline(world: World, side: Side, lane: Lane) -> Point:
    """Just behind the own leading wave, but no further back than the own tower, nor under the enemy's."""
    own_tower, enemy_tower = world.fronts[side, lane].at, world.fronts[OPPONENT[side], lane].at
    waves = world.waves[side, lane]
    if not waves or math.dist(waves[0].at, enemy_tower) >= math.dist(own_tower, enemy_tower):
        return own_tower
    return ROADS[lane].point(side, waves[0].walked - RULES.wave.reach)


def _weakest_near(hero: Hero, world: World) -> Hero | None:
    near = [foe for foe in world.living[OPPONENT[hero.side]] if math.dist(foe.at, hero.at) <= RULES.hero.reach]
    return min(near, key=lambda foe: foe.health, default=None)


def _enemy_waves(world: World, side: Side) -> list[Wave]:
    return [wave for lane in LANES for wave in world.waves[OPPONENT[side], lane][:1]]


def _nearest(things: Iterable[Thing], point: Point, reach: float) -> Thing | None:
    nearest = None
    for thing in things:
        if (distance := math.dist(thing.at, point)) <= reach:
            nearest, reach = thing, distance
    return nearest
