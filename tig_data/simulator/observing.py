"""The world as each team's game state."""

import math
from functools import cache

from tig_data import fog
from tig_data.game import SIDES, Point
from tig_data.schema import state
from tig_data.schema.state import Ally, GameState, MonsterKind, Side, Zone
from tig_data.simulator.rules import DRAGONS, HOK, ROADS, RULES
from tig_data.simulator.world import Hero, Monster, Wave, World


def team_states(world: World) -> dict[Side, GameState]:
    leading = [waves[0] for waves in world.waves.values() if waves]
    snapshot = fog.Snapshot(
        time_ms=1000 * world.now_s,
        heroes={side: [_hero(hero, world.now_s) for hero in team] for side, team in world.teams.items()},
        standing={b: math.ceil(100 * tower.health / RULES.tower.health[b.tier]) for b, tower in world.towers.items()},
        monsters={side: [_monster(monster, side, world) for monster in world.monsters] for side in SIDES},
        announcements=world.announcements,
        waves=[_wave(wave) for wave in leading],
    )
    return {side: fog.team_state(HOK, snapshot, side) for side in SIDES}


def seated(team_state: GameState, seat: int) -> GameState:
    """A team's state with another of its heroes as the main player."""
    heroes = [team_state.main_player, *team_state.allies]
    return team_state.model_copy(update={"main_player": heroes.pop(seat), "allies": heroes})


def _hero(hero: Hero, now_s: int) -> Ally:
    x, y = at = _rounded(hero.at)
    return Ally(
        name=hero.name,
        role=hero.role,
        alive=hero.respawn_s is None,
        respawn_in_s=None if hero.respawn_s is None else hero.respawn_s - now_s + 1,
        level=hero.level,
        health_pct=math.ceil(100 * hero.health),
        zone=HOK.zone(at, hero.side),
        x=x,
        y=y,
        gold=int(hero.gold),
        kills=hero.kills,
        deaths=hero.deaths,
        buffs=sorted(hero.buffs),
    )


def _wave(wave: Wave) -> fog.Wave:
    progress = min(round(100 * wave.walked / ROADS[wave.lane].length), 100)
    return fog.Wave(
        wave.side, wave.lane, wave.minions, _rounded(wave.at), progress if wave.side == "blue" else 100 - progress
    )


def _monster(monster: Monster, side: Side, world: World) -> state.Monster:
    """A dragon's death is announced. Of the others, a team knows what it last saw."""
    kind, zone, due_s = monster.spawn.kind, HOK.zone(monster.at, side), monster.known_due_s[side]
    if monster.spawn.until_s and max(due_s, world.now_s) >= monster.spawn.until_s:
        return _described(kind, zone, False, None)
    if due_s > world.now_s:
        return _described(kind, zone, False, due_s - world.now_s)
    if kind in DRAGONS or any(math.dist(h.at, monster.at) <= HOK.ranges.hero_sight for h in world.living[side]):
        return _described(kind, zone, True, None)
    return _described(kind, zone, None, None)


@cache
def _described(kind: MonsterKind, zone: Zone, alive: bool | None, spawns_in_s: int | None) -> state.Monster:
    return state.Monster(kind=kind, zone=zone, alive=alive, spawns_in_s=spawns_in_s)


def _rounded(point: Point) -> Point:
    return round(point[0]), round(point[1])
