"""What happens each second without any player: waves, towers, healing, income and respawns."""

import math

from tig_data.game import OPPONENT, SIDES
from tig_data.simulator.combat import earn, harm_tower, hurt, wave_at
from tig_data.simulator.rules import HOK, ROADS, RULES
from tig_data.simulator.world import Hero, Wave, World

MONSTER_HEALS_AFTER_S = 6


def tick(world: World) -> None:
    _spawn_waves(world)
    _march(world)
    _fire_towers(world)
    for hero in world.heroes:
        _upkeep(world, hero)
    for monster in world.monsters:
        if world.now_s - monster.hit_s > MONSTER_HEALS_AFTER_S:
            monster.health = 1
        for side, known_s in monster.known_due_s.items():
            if known_s != monster.due_s and any(_sees(hero, monster.at) for hero in world.living[side]):
                monster.known_due_s[side] = monster.due_s


def _sees(hero: Hero, point: tuple[float, float]) -> bool:
    return math.dist(hero.at, point) <= HOK.ranges.hero_sight


def _spawn_waves(world: World) -> None:
    rules = RULES.wave
    if world.now_s < rules.first_s or (world.now_s - rules.first_s) % rules.every_s:
        return
    stage = max([1, *(factor for start_s, factor in rules.stronger_from_s.items() if world.now_s >= start_s)])
    for (side, lane), waves in world.waves.items():
        strength = stage * max([1, *(RULES.monsters[buff].waves for hero in world.teams[side] for buff in hero.buffs)])
        waves.append(Wave(side, lane, ROADS[lane].point(side, 0), strength, rules.health * strength))


def _march(world: World) -> None:
    """A wave fights what stands in its way, or else walks on. One that catches up joins the wave ahead."""
    rules, walkers, blows = RULES.wave, [], []
    for (side, lane), waves in world.waves.items():
        if len(waves) > 1 and waves[0].walked - waves[1].walked < rules.speed:
            joining = waves.pop(1)
            waves[0].health += joining.health
            waves[0].strength = max(waves[0].strength, joining.strength)
        if not waves:
            continue
        lead, others, tower = waves[0], world.waves[OPPONENT[side], lane], world.fronts[OPPONENT[side], lane]
        damage = rules.damage * lead.strength * lead.minions / rules.minions
        is_blocked = bool(others) and lead.walked + others[0].walked >= ROADS[lane].length - rules.reach
        lead.besieging = not is_blocked and math.dist(lead.at, tower.at) <= rules.reach
        if is_blocked:
            blows.append((others[0], damage))
        elif lead.besieging:
            harm_tower(world, tower, damage)
        walkers += waves[1:] if is_blocked or lead.besieging else waves
    for wave, damage in blows:
        wave.health -= damage
    for wave in walkers:
        wave.walked += rules.speed
        wave.at = ROADS[wave.lane].point(wave.side, wave.walked)


def _fire_towers(world: World) -> None:
    """A tower shoots a hero who fights under it, else minions, else any hero."""
    rules = RULES.tower
    damage = rules.damage + rules.damage_per_minute * world.now_s / 60
    for tower in dict.fromkeys(world.fronts.values()):
        enemy = OPPONENT[tower.building.side]
        near = [hero for hero in world.living[enemy] if math.dist(hero.at, tower.at) <= rules.reach]
        defenders = world.living[tower.building.side]
        divers = [hero for hero in near if any(mate.hit_by.get(hero) == world.now_s for mate in defenders)]
        if not divers and (wave := wave_at(world, tower, enemy)):
            wave.health -= damage
        elif near:
            hurt((divers or near)[0], damage)
    for side in SIDES:  # nobody survives the other team's fountain
        for hero in world.living[OPPONENT[side]]:
            if HOK.in_fountain(hero.at, side):
                hero.health = 0


def _upkeep(world: World, hero: Hero) -> None:
    rules = RULES.hero
    earn(hero, RULES.gold.per_second)
    if hero.respawn_s is not None:
        if world.now_s < hero.respawn_s:
            return
        hero.respawn_s, hero.health, hero.at = None, 1, HOK.fountains[hero.side]
        world.living[hero.side].append(hero)
    if 0 < hero.health < 1:
        healing = rules.fountain_healing if HOK.in_fountain(hero.at, hero.side) else rules.regeneration
        hero.health = min(hero.health + healing, 1)
    hero.level = min(1 + int((hero.experience / 190) ** 0.72), rules.max_level)
    hero.power = 1 + rules.power_per_level * (hero.level - 1) + rules.power_per_gold * hero.gold
    if hero.buffs:
        hero.buffs = {kind: end_s for kind, end_s in hero.buffs.items() if end_s > world.now_s}
        hero.power *= math.prod(RULES.monsters[kind].power for kind in hero.buffs)
