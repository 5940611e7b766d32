"""From everything that is true at one moment to the part of it that one team knows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from tig_data.game import OPPONENT, Building, Game, Point
from tig_data.schema.state import (
    Ally,
    Enemy,
    Event,
    GameState,
    Lane,
    MinionWave,
    Monster,
    Score,
    Side,
    Team,
    TeamScore,
    Tier,
    Tower,
)

RECENT_MS = 60_000
MAX_EVENTS = 5

Eye = tuple[Point, float]  # a place, and how far one sees from it


class Announcement(NamedTuple):
    time_ms: int
    gained_by: Side
    kind: Literal["kill", "tower", "monster"]
    target: str | None


class Wave(NamedTuple):
    side: Side
    lane: Lane
    minions: int
    at: Point
    progress_pct: int  # from the blue crystal


@dataclass
class Snapshot:
    """The whole truth. Each hero is given as its own team sees it."""

    time_ms: int
    heroes: Mapping[Side, Sequence[Ally]]
    standing: Mapping[Building, int | None]  # with health in percent, where it is recorded
    monsters: Mapping[Side, list[Monster]]  # what each team knows of them
    announcements: Sequence[Announcement]  # all so far, oldest first
    waves: Sequence[Wave] | None = None  # None where minions, and so true vision, are not recorded
    revealed: Mapping[Side, Sequence[Eye]] = field(default_factory=dict)  # further sight, such as of later waves


def sees(eyes: Sequence[Eye], point: Point) -> bool:
    for at, reach in eyes:  # noqa: SIM110 - twice as fast as any() here
        if math.dist(at, point) <= reach:
            return True
    return False


def team_state(game: Game, world: Snapshot, side: Side) -> GameState:
    """The state of a team's first hero. Teammates' states differ only in who the main player is."""
    allies, enemies = world.heroes[side], world.heroes[OPPONENT[side]]
    eyes = [(_position(hero), game.ranges.hero_sight) for hero in allies if hero.alive]
    eyes += [(b.at, game.ranges.tower_sight) for b in world.standing if b.side == side]
    eyes += [(wave.at, game.ranges.minion_sight) for wave in world.waves or () if wave.side == side]
    vision = None if world.waves is None else sorted({game.zone(at, side) for at, _ in eyes})
    eyes += world.revealed.get(side, ())

    def tower(building: Building) -> Tower:
        health = world.standing.get(building)
        own = building.side == side
        known = own or (health is not None and sees(eyes, building.at))
        standing = building in world.standing
        return _tower(own, building.lane, building.tier, standing, health if known else None)

    recent = [a for a in world.announcements[-MAX_EVENTS:] if world.time_ms - a.time_ms <= RECENT_MS]
    return GameState(
        clock_ms=world.time_ms,
        side=side,
        main_player=allies[0],
        allies=list(allies[1:]),
        enemies=[_enemy(game, hero, side, eyes) for hero in enemies],
        towers=[tower(building) for building in game.buildings],
        minion_waves=None
        if world.waves is None
        else [_wave(wave, side) for wave in world.waves if wave.side == side or sees(eyes, wave.at)],
        monsters=world.monsters[side],
        vision=vision,
        score=Score(ally=_score(world, side, True), enemy=_score(world, OPPONENT[side], game.shows_enemy_gold)),
        recent_events=[
            Event(
                seconds_ago=max(world.time_ms - a.time_ms, 0) // 1000,
                team=_team(a.gained_by == side),
                kind=a.kind,
                target=a.target,
            )
            for a in reversed(recent)
        ],
    )


def building_name(building: Building) -> str:
    return f"{building.lane} {building.tier}" if building.lane else building.tier


def _position(hero: Ally) -> Point:
    return hero.x or 0.0, hero.y or 0.0


def _team(own: bool) -> Team:
    return "ally" if own else "enemy"


@cache
def _tower(own: bool, lane: Lane | None, tier: Tier, standing: bool, health_pct: int | None) -> Tower:
    return Tower(team=_team(own), lane=lane, tier=tier, standing=standing, health_pct=health_pct)


def _enemy(game: Game, hero: Ally, side: Side, eyes: Sequence[Eye]) -> Enemy:
    at = _position(hero)
    if not (hero.alive and sees(eyes, at)):
        return Enemy(name=hero.name, role=hero.role, alive=hero.alive, respawn_in_s=hero.respawn_in_s, visible=False)
    return Enemy(
        name=hero.name,
        role=hero.role,
        alive=True,
        visible=True,
        level=hero.level,
        health_pct=hero.health_pct,
        zone=game.zone(at, side),
        x=hero.x,
        y=hero.y,
    )


def _wave(wave: Wave, side: Side) -> MinionWave:
    return MinionWave(
        team=_team(wave.side == side),
        lane=wave.lane,
        count=wave.minions,
        progress_pct=wave.progress_pct if side == "blue" else 100 - wave.progress_pct,
        x=wave.at[0],
        y=wave.at[1],
    )


def _score(world: Snapshot, side: Side, with_gold: bool) -> TeamScore:
    gains = [a.kind for a in world.announcements if a.gained_by == side]
    return TeamScore(
        kills=gains.count("kill"),
        towers=gains.count("tower"),
        dragons=gains.count("monster"),
        gold=sum([hero.gold or 0 for hero in world.heroes[side]]) if with_gold else None,
    )
