"""The scripted players' judgement: what is worth doing in a situation, most urgent first."""

import math
from collections.abc import Iterator

from tig_data.detection import building_action, fight_action, group_action, monster_action
from tig_data.game import LANES
from tig_data.schema.state import Lane, Role
from tig_data.simulator.rules import DRAGONS, HOK, RULES
from tig_data.simulator.situation import Situation, near

LANING_ENDS_S = 540
LOW_HEALTH, FIT_HEALTH = 35, 60
HOME_LANE: dict[Role | None, Lane] = {"top": "top", "mid": "mid", "bot": "bot", "support": "bot"}


def options(s: Situation) -> Iterator[str]:
    for tactic in (survive, finish, hold_base, siege, fight, hold_towers, press, take_dragon, team_up, farm):
        yield from tactic(s)


def survive(s: Situation) -> Iterator[str]:
    is_healing = s.me.health < 90 and HOK.in_fountain(s.me.at, s.state.side)
    is_outmatched = near(s.foes, s.me.at, 10) and s.me.health < FIT_HEALTH and s.odds(s.me.at) < 0.7
    if s.me.health < LOW_HEALTH or is_healing or is_outmatched:
        yield "recall"


def finish(s: Situation) -> Iterator[str]:
    for lane in LANES:
        front = s.fronts["enemy", lane]
        if front.tier == "crystal" and s.distance(front.at) < 30 and s.odds(front.at, 22) > 1:
            if s.wave_distance("ally", lane, front.at) < 10 or s.numbers >= 2:
                yield "crystal"
            elif s.numbers >= 0:
                yield (
                    "enemy_high_ground_minions"
                    if s.wave_distance("enemy", lane, s.me.at) < 20
                    else "enemy_high_ground_group"
                )


def hold_base(s: Situation) -> Iterator[str]:
    invaders = [foe for foe in s.foes if foe.zone == "ally_base"]
    if invaders and (len(invaders) > 1 or s.is_nearest(invaders[0].at, 2)):
        if s.distance(invaders[0].at) > 60:
            yield "recall"
        for lane in LANES:
            if near(invaders, s.fronts["ally", lane].at, 9):
                yield f"defend_{building_action(s.fronts['ally', lane])}"
        yield "ally_high_ground_hero" if s.odds(invaders[0].at, 22) > 0.9 else "ally_high_ground_group"


def siege(s: Situation) -> Iterator[str]:
    """Having reached a tower that nobody guards, take it before chasing anyone."""
    for lane in LANES:
        tower = s.fronts["enemy", lane]
        is_open = s.wave_distance("ally", lane, tower.at) < 10 and not near(s.foes, tower.at, 10)
        if is_open and s.distance(tower.at) < 20:
            yield building_action(tower)


def fight(s: Situation) -> Iterator[str]:
    close = near(s.foes, s.me.at, 14 if s.me.role != "jungle" or s.seconds >= LANING_ENDS_S else 24)
    if not close:
        return
    foe = min(close, key=lambda foe: s.distance(foe.at))
    odds = s.odds(foe.at, max(16, s.distance(foe.at)))
    if odds > (1.35 if s.seconds < LANING_ENDS_S else 1.1):
        yield fight_action(foe.zone)
    elif odds < 0.6 and s.distance(foe.at) < 13 and s.odds(s.me.at) < 0.7:
        shelter = min((s.fronts["ally", lane] for lane in LANES), key=lambda tower: s.distance(tower.at))
        yield f"defend_{building_action(shelter)}"


def hold_towers(s: Situation) -> Iterator[str]:
    for lane in LANES:
        tower = s.fronts["ally", lane]
        attackers = near(s.foes, tower.at, 11)
        if attackers and s.distance(tower.at) < 55 and s.is_nearest(tower.at, len(attackers)):
            yield f"defend_{building_action(tower)}"
        wave = s.waves.get(("enemy", lane))
        if wave and (wave.progress_pct or 0) < 18 and s.is_nearest((wave.x or 0, wave.y or 0)):
            yield "ally_high_ground_minions"


def take_dragon(s: Situation) -> Iterator[str]:
    """With numbers, gather at the pit and then start. Early on, only those nearby go."""
    dragons = [(spawn, m) for spawn, m in s.monsters if spawn.kind in DRAGONS and (m.spawns_in_s or 0) < 12]
    for spawn, monster in sorted(dragons, key=lambda pair: DRAGONS.index(pair[0].kind)):
        is_early, is_contested = s.seconds < LANING_ENDS_S, near(s.foes, spawn.at, 10)
        is_ready = s.numbers >= (0 if is_contested or s.gold_lead > -0.02 or spawn.kind == "dragon_king" else 1)
        if is_ready and s.me.health >= 50 and (s.me.role == "jungle" or s.is_nearest(spawn.at, 3 if is_early else 4)):
            has_company = len(near(s.team, spawn.at, 14)) >= (2 if is_early else 3)
            yield spawn.kind if monster.alive and has_company else group_action(monster.zone)
            return


def press(s: Situation) -> Iterator[str]:
    """After a won fight, or with the Lord's waves, go for the nearest tower."""
    if any(spawn.kind == "dragon_king" and monster.alive for spawn, monster in s.monsters):
        return  # it is worth more than a tower
    has_waves = bool({"lord", "dragon_king"} & set(s.state.main_player.buffs or ()))
    if s.seconds > 240 and s.numbers >= (0 if has_waves else 2):
        lane = min(LANES, key=lambda lane: _push_cost(s, lane))
        yield from _push(s, lane)


def team_up(s: Situation) -> Iterator[str]:
    """After laning, all but the clash laner move as one while the jungle is bare: pushing if ahead, else lying low."""
    if s.seconds < LANING_ENDS_S or s.me.role == "top" or (s.me.role == "jungle" and any(_camps(s, "ally_jungle"))):
        return
    unseen = s.living_foes - len(s.foes)
    if s.numbers <= -2:
        yield (
            "ally_high_ground_group" if s.fronts["ally", "mid"].tier in ("base", "crystal") else "allied_jungle_group"
        )
    elif s.gold_lead > 0 or s.numbers > 0:
        lane = min(LANES, key=lambda lane: _push_cost(s, lane))
        wave_away = s.wave_distance("ally", lane, s.fronts["enemy", lane].at)
        can_ambush = s.gold_lead > 0.05 or sum(mate.zone == "enemy_jungle" for mate in s.team) >= 2
        if unseen >= 2 and can_ambush and wave_away > 14:
            yield "enemy_jungle_group"
        if wave_away > 20:
            yield f"{lane}_grouping"
        yield from _push(s, lane)
    elif unseen >= 4 and s.me.role != "mid":
        yield "allied_jungle_group"


def farm(s: Situation) -> Iterator[str]:
    if s.me.health < 50 and not near(s.foes, s.me.at, 14):
        yield "recall"
    if s.me.role == "jungle":
        rival = next((enemy for enemy in s.state.enemies if enemy.role == "jungle"), None)
        can_invade = rival is not None and (not rival.alive or rival.visible) and s.seconds > 90
        yield from _camps(s, "ally_jungle", *["enemy_jungle"] * can_invade)
        if s.seconds > RULES.tower.protected_until_s and s.gold_lead > -0.03:
            yield from _camps(s, "enemy_jungle")
    lane = HOME_LANE.get(s.me.role) or HOK.nearest_lane(s.me.at)
    if s.wave_distance("enemy", lane, s.me.at) > 14:  # nothing to clear, so there is time for a monster nearby
        yield from _camps(s, "top_river", "bot_river", "enemy_jungle", within=24 if s.seconds > 25 else 0)
    yield from _push(s, lane)


def _push(s: Situation, lane: Lane) -> Iterator[str]:
    tower = s.fronts["enemy", lane]
    if s.wave_distance("ally", lane, tower.at) < 12 and s.odds(tower.at, 14) >= 0.7 + 0.5 * bool(
        near(s.foes, tower.at, 14)
    ):
        yield building_action(tower)
    yield f"{lane}_minions"


def _push_cost(s: Situation, lane: Lane) -> float:
    """How far the team and its wave are from a lane's tower. Deeper towers are worth a longer way."""
    tower = s.fronts["enemy", lane]
    walk = sum([math.dist(mate.at, tower.at) for mate in s.team]) / len(s.team)
    return walk + min(s.wave_distance("ally", lane, tower.at), 60) / 2 - 15 * (tower.tier == "crystal")


def _camps(s: Situation, *zones: str, within: float = 70) -> Iterator[str]:
    """The small monsters that may be there by the time we are, nearest first."""
    found = [
        (distance, spawn.kind, monster.zone)
        for spawn, monster in s.monsters
        if monster.zone in zones and spawn.kind not in DRAGONS and (distance := s.distance(spawn.at)) < within
        if monster.alive is not False
        or (monster.spawns_in_s or 999) < distance / RULES.hero.speed + (20 if s.seconds < 30 else 3)
    ]
    for _, kind, zone in sorted(found):
        yield monster_action(kind, zone == "ally_jungle")
