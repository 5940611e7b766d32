"""The game state: what one player's team knows at one moment."""

from typing import Annotated, Literal

from pydantic import Field

from tig_data.schema.base import Count, Long, Model, Percent

Side = Literal["blue", "red"]
Team = Literal["ally", "enemy"]
Lane = Literal["top", "mid", "bot"]
Role = Literal["top", "jungle", "mid", "bot", "support"]
Tier = Literal["outer", "inner", "base", "inhibitor", "nexus", "crystal"]
Zone = Literal[
    "top_lane",
    "mid_lane",
    "bot_lane",
    "top_river",
    "bot_river",
    "ally_jungle",
    "enemy_jungle",
    "ally_base",
    "enemy_base",
]
MonsterKind = Literal["lord", "tyrant", "dragon_king", "red", "blue", "camp", "void_spirit", "crimson_raptor"]
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]

# The fields of an enemy that are null unless the team sees that enemy.
SEEN_ONLY = ("level", "health_pct", "zone", "x", "y")


class Hero(Model):
    """What allies and enemies have in common."""

    name: str | None = None
    """The hero's name, never a player's."""
    role: Role | None = None
    """The assigned role. In Honor of Kings, top is the clash lane, bot the farm lane, support the roamer."""
    alive: bool
    """False while waiting to respawn."""
    respawn_in_s: Count | None = None
    """Seconds until a dead hero returns."""
    level: Count | None = None
    """The hero's level."""
    health_pct: Percent | None = None
    """Health as a percentage of its maximum."""
    zone: Zone | None = None
    """The part of the map, named from the main player's side."""
    x: Coordinate | None = None
    """Position in the game's map units, growing to the right."""
    y: Coordinate | None = None
    """Position in the game's map units, growing upwards."""


class Ally(Hero):
    """A hero of the main player's team."""

    mana_pct: Percent | None = None
    """Mana or energy as a percentage of its maximum."""
    gold: Count | None = None
    """Gold earned so far."""
    unspent_gold: Count | None = None
    """Gold in hand."""
    kills: Count | None = None
    """Enemy heroes killed so far."""
    deaths: Count | None = None
    """Deaths so far."""
    buffs: list[MonsterKind] | None = None
    """The monsters whose buffs the hero carries."""


class Enemy(Hero):
    """A hero of the other team. Level, health, zone and position are null unless it is visible."""

    visible: bool
    """Whether the team sees this hero now."""


class Tower(Model):
    """A tower, inhibitor or crystal."""

    team: Team
    """Whose it is."""
    lane: Lane | None = None
    """Its lane. Null for a crystal; League's two nexus turrets are top and bot."""
    tier: Tier
    """Its place in the lane, from the river inwards."""
    standing: bool
    """False while destroyed."""
    health_pct: Percent | None = None
    """Health as a percentage of its maximum. An enemy's is known only while seen."""


class MinionWave(Model):
    """The leading minions of one team in one lane. An enemy wave is listed only while seen."""

    team: Team
    """Whose it is."""
    lane: Lane
    """The lane it walks."""
    count: Count | None = None
    """Minions left in it."""
    progress_pct: Percent | None = None
    """Where it is: 0 at the main player's crystal, 100 at the enemy's."""
    x: Coordinate | None = None
    """Position in the game's map units, growing to the right."""
    y: Coordinate | None = None
    """Position in the game's map units, growing upwards."""


class Monster(Model):
    """A neutral monster, as far as the team knows."""

    kind: MonsterKind
    """In League, lord is Baron or the Herald, tyrant an elemental dragon, dragon_king the elder dragon."""
    zone: Zone
    """Where it lives."""
    alive: bool | None = None
    """Whether it is there. Null if the team cannot know."""
    spawns_in_s: Count | None = None
    """Seconds until it appears, if it is away and the team knows when it returns."""


class TeamScore(Model):
    """One team's totals so far."""

    kills: Count | None = None
    """Deaths of the other team's heroes."""
    towers: Count | None = None
    """Towers and inhibitors destroyed."""
    dragons: Count | None = None
    """Monsters of the kinds lord, tyrant and dragon_king killed."""
    gold: Count | None = None
    """Gold earned. Null for the enemy in a game that hides it."""


class Score(Model):
    """The scoreboard."""

    ally: TeamScore
    """The main player's team."""
    enemy: TeamScore
    """The other team."""


class Event(Model):
    """Something that the game announced to both teams."""

    seconds_ago: Count
    """How long before the state it happened."""
    team: Team
    """The team that gained by it."""
    kind: Literal["kill", "tower", "monster"]
    """What fell: a hero, a building or a monster."""
    target: str | None = None
    """The hero's name, the building's lane and tier, or the monster's kind."""


class GameState(Model):
    """What the main player's team can know at one moment. What a source does not record is null."""

    clock_ms: Long
    """Game time in milliseconds."""
    side: Side
    """The main player's side. Blue starts at the lower left."""
    main_player: Ally
    """The hero whose next action is asked for."""
    allies: Annotated[list[Ally], Field(max_length=4)]
    """The main player's teammates."""
    enemies: Annotated[list[Enemy], Field(max_length=5)]
    """The other team's heroes."""
    towers: list[Tower] | None = None
    """Both teams' buildings, fallen ones included."""
    minion_waves: list[MinionWave] | None = None
    """The leading waves that the team sees."""
    monsters: list[Monster] | None = None
    """Neutral monsters and their timers."""
    vision: list[Zone] | None = None
    """The zones in which the team has a living hero, a tower or a leading wave."""
    score: Score | None = None
    """Both teams' totals."""
    recent_events: list[Event] | None = None
    """Announcements of the last minute, newest first."""
