"""What a hit does, and what falls at the end of a second."""

import math

from tig_data.fog import building_name
from tig_data.game import LANES, OPPONENT, SIDES
from tig_data.schema.state import Side
from tig_data.simulator.rules import DRAGONS, HOK, RULES
from tig_data.simulator.world import Hero, Monster, Tower, Wave, World

Victim = Hero | Wave | Tower | Monster

ASSIST_S = 10
SHARING_RANGE = 12


def strike(world: World, hero: Hero, victim: Victim) -> None:
    role = RULES.roles[hero.role]
    force = hero.power * role.attack * (0.6 + 0.8 * world.random.random())
    damage = force * RULES.hero.damage
    if isinstance(victim, Hero):
        victim.health -= RULES.hero.hero_damage * force / (victim.power * RULES.roles[victim.role].toughness)
        victim.hit_by[hero] = victim.attacked_s = world.now_s
    elif isinstance(victim, Wave):
        share = min(damage, max(victim.health, 0)) / (RULES.wave.health * victim.strength)
        victim.health -= damage
        _share_gold(world, hero, RULES.gold.wave * share * _growth(world))
    elif isinstance(victim, Tower):
        harm_tower(world, victim, damage)
    else:
        rules, is_early = RULES.monsters[victim.spawn.kind], world.now_s < RULES.tower.protected_until_s
        if is_early and HOK.zone(victim.at, hero.side) == "enemy_jungle":
            damage *= 1 - RULES.tower.protection
        if victim.hit_s < world.now_s:  # it strikes back at one hero a second
            hurt(hero, rules.damage * _growth(world))
        victim.hit_s = world.now_s
        victim.health -= damage * role.monsters / (rules.health * _growth(world))
        if victim.health <= 0 and victim.is_up(world.now_s):
            _slay(world, hero, victim)


def hurt(hero: Hero, damage: float) -> None:
    hero.health -= damage / (RULES.hero.health * hero.power * RULES.roles[hero.role].toughness)


def harm_tower(world: World, tower: Tower, damage: float) -> None:
    rules, attacker = RULES.tower, OPPONENT[tower.building.side]
    if tower.building.tier == "outer" and world.now_s < rules.protected_until_s:
        damage *= 1 - rules.protection
    if wave_at(world, tower, attacker) is None:
        damage *= 1 - rules.without_minions
    tower.health -= damage


def wave_at(world: World, tower: Tower, side: Side) -> Wave | None:
    for lane in [tower.building.lane] if tower.building.lane else LANES:
        waves = world.waves[side, lane]
        if waves and math.dist(waves[0].at, tower.at) <= RULES.tower.reach:
            return waves[0]
    return None


def settle(world: World) -> None:
    """Remove what was destroyed. Until now it could still act, so neither side strikes first."""
    for hero in [hero for side in SIDES for hero in world.living[side] if hero.health <= 0]:
        _die(world, hero)
    for waves in world.waves.values():
        waves[:] = [wave for wave in waves if wave.health > 0]
    fallen = [tower for tower in dict.fromkeys(world.fronts.values()) if tower.health <= 0]
    for tower in sorted(fallen, key=lambda tower: tower.health):
        gainer = OPPONENT[tower.building.side]
        del world.towers[tower.building]
        world.announce(gainer, "tower", building_name(tower.building))
        for hero in world.teams[gainer]:
            earn(hero, RULES.gold.tower)
        if tower.building.tier == "crystal":
            world.winner = world.winner or gainer
        world.fronts = world.find_fronts()


def earn(hero: Hero, gold: float) -> None:
    hero.gold += gold * RULES.roles[hero.role].income
    hero.experience += gold


def _die(world: World, hero: Hero) -> None:
    timer = RULES.hero.death_s
    hero.respawn_s = world.now_s + round(min(timer.first + timer.per_minute * world.now_s / 60, timer.longest))
    hero.health, hero.deaths, hero.buffs, hero.recalling_s = 0, hero.deaths + 1, {}, 0
    world.living[hero.side].remove(hero)
    world.announce(OPPONENT[hero.side], "kill", hero.name)
    attackers = [enemy for enemy, hit_s in hero.hit_by.items() if world.now_s - hit_s <= ASSIST_S]
    killer = max(attackers, key=lambda enemy: (hero.hit_by[enemy], world.random.random()), default=None)
    for enemy in attackers:
        enemy.kills += enemy is killer
        earn(enemy, RULES.gold.kill if enemy is killer else RULES.gold.assist)
    hero.hit_by.clear()


def _slay(world: World, hero: Hero, monster: Monster) -> None:
    kind, rules = monster.spawn.kind, RULES.monsters[monster.spawn.kind]
    monster.due_s = monster.known_due_s[hero.side] = world.now_s + monster.spawn.respawn_s
    if kind in DRAGONS:
        monster.known_due_s[OPPONENT[hero.side]] = monster.due_s
        world.announce(hero.side, "monster", kind)
    for gainer in world.teams[hero.side] if kind in DRAGONS else [hero]:
        earn(gainer, rules.gold * _growth(world))
        if rules.buff_s and gainer.respawn_s is None:
            gainer.buffs[kind] = world.now_s + rules.buff_s


def _share_gold(world: World, hero: Hero, gold: float) -> None:
    """Heroes who farm together each get less, and in sum more."""
    near = [mate for mate in world.living[hero.side] if math.dist(mate.at, hero.at) <= SHARING_RANGE]
    for mate in near:
        earn(mate, gold / len(near) ** 0.5)


def _growth(world: World) -> float:
    return 1 + RULES.monster_growth * world.now_s / 60
