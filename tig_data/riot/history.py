"""What a match's events have done to the map and the scoreboard so far."""

import math
from collections import Counter
from functools import lru_cache

from tig_data.detection import nearest_building
from tig_data.fog import Announcement, building_name
from tig_data.game import OPPONENT, Building, Point, Spawn
from tig_data.riot.documents import SIDE_OF_SLOT, SIDE_OF_TEAM, Event, Frame
from tig_data.riot.played import LEAGUE, PlayedMatch
from tig_data.schema.state import Monster, MonsterKind

DRAGONS_FOR_SOUL = 4
HERALDS = 2
BODY_RANGE = 300
LONGEST_DEATH_S = 80

_MONSTERS: dict[str | None, MonsterKind] = {
    "BARON_NASHOR": "lord",
    "RIFTHERALD": "lord",
    "HORDE": "lord",
    "DRAGON": "tyrant",
    "ELDER_DRAGON": "dragon_king",
    "ATAKHAN": "dragon_king",
}


def monster_kind(event: Event) -> MonsterKind | None:
    return _MONSTERS.get(event.monster_sub_type) or _MONSTERS.get(event.monster_type)


def building_of(event: Event) -> Building | None:
    return _building_at(event.position.point, event.building_type == "INHIBITOR_BUILDING") if event.position else None


@lru_cache(maxsize=1024)
def _building_at(at: Point, is_inhibitor: bool) -> Building:
    options = (b for b in LEAGUE.buildings if (b.tier == "inhibitor") == is_inhibitor and b.tier != "crystal")
    return nearest_building(options, at)


class History:
    def __init__(self, played: PlayedMatch) -> None:
        self.played = played
        self.announcements: list[Announcement] = []
        self.kills: Counter[int | None] = Counter()
        self.deaths: Counter[int | None] = Counter()
        self.last_death: dict[int | None, Event] = {}
        self._down_until_ms: dict[int, float] = {}  # by the building's number
        self._slain_ms: dict[str | None, list[int]] = {"DRAGON": [], "RIFTHERALD": [], "BARON_NASHOR": []}
        self._dragons: Counter[int | None] = Counter()

    def add(self, event: Event) -> None:
        time = event.timestamp
        if event.type == "CHAMPION_KILL" and (side := SIDE_OF_SLOT.get(event.victim_id)):
            self.kills[event.killer_id] += 1
            self.deaths[event.victim_id] += 1
            self.last_death[event.victim_id] = event
            name = self.played.participants[event.victim_id or 0].champion_name
            self.announcements.append(Announcement(time, OPPONENT[side], "kill", name))
        elif event.type == "BUILDING_KILL" and (building := building_of(event)):
            self._down_until_ms[LEAGUE.buildings.index(building)] = time + self._rebuilding_ms(building)
            self.announcements.append(Announcement(time, OPPONENT[building.side], "tower", building_name(building)))
        elif event.type == "ELITE_MONSTER_KILL" and (kind := monster_kind(event)):
            self._slain_ms.setdefault(event.monster_type, []).append(time)
            if side := SIDE_OF_TEAM.get(event.killer_team_id) or SIDE_OF_SLOT.get(event.killer_id):
                self._dragons[event.killer_team_id] += kind == "tyrant"
                self.announcements.append(Announcement(time, side, "monster", kind))

    def is_alive(self, slot: int, frame: Frame) -> bool:
        """A frame may show health on a dead hero, so the last death is consulted too."""
        player, death = frame.participant_frames[slot], self.last_death.get(slot)
        stats = player.champion_stats
        if death is None or stats.health <= 0:
            return stats.health > 0
        since_s, shortest_timer_s = (frame.timestamp - death.timestamp) / 1000, 4 + 2 * player.level
        lies_there = death.position is not None and math.dist(death.position.point, player.position.point) < BODY_RANGE
        is_body = lies_there and since_s < LONGEST_DEATH_S and stats.health < stats.health_max / 10
        return since_s >= shortest_timer_s and not is_body

    def standing(self, time_ms: int) -> tuple[Building, ...]:
        return _all_but(frozenset([number for number, until_ms in self._down_until_ms.items() if time_ms < until_ms]))

    def monsters(self, time_ms: int) -> list[Monster]:
        """What is in the two pits, or comes next. Both teams hear of every kill there."""
        season = self.played.season or 0
        spawns = [s for s in LEAGUE.monsters if s.seasons is None or s.seasons[0] <= season <= s.seasons[1]]
        has_soul = max(self._dragons.values(), default=0) >= DRAGONS_FOR_SOUL
        dragon = next(s for s in spawns if s.kind == ("dragon_king" if has_soul else "tyrant"))
        return [
            self._upper_pit([s for s in spawns if s.kind == "lord"], time_ms),
            _timer(dragon, self._due_s(dragon, "DRAGON"), time_ms),
        ]

    def _upper_pit(self, lords: list[Spawn], time_ms: int) -> Monster:
        herald = next((spawn for spawn in lords if spawn.until_s), None)
        baron = next((spawn for spawn in lords if not spawn.until_s), None)
        if herald and len(self._slain_ms["RIFTHERALD"]) < HERALDS:
            due_s = self._due_s(herald, "RIFTHERALD")
            if max(due_s, time_ms / 1000) < (herald.until_s or 0):
                return _timer(herald, due_s, time_ms)
        if baron and (herald or time_ms >= baron.first_s * 1000):
            return _timer(baron, self._due_s(baron, "BARON_NASHOR"), time_ms)
        return Monster(kind="lord", zone="top_river")

    def _due_s(self, spawn: Spawn, monster_type: str) -> int:
        slain = self._slain_ms[monster_type]
        return slain[-1] // 1000 + spawn.respawn_s if slain else spawn.first_s

    def _rebuilding_ms(self, building: Building) -> float:
        in_season = (self.played.season or 0) >= LEAGUE.rebuilt_from_season.get(building.tier, 0)
        return 1000 * LEAGUE.rebuilt_after_s.get(building.tier, math.inf) if in_season else math.inf


@lru_cache(maxsize=1024)
def _all_but(numbers: frozenset[int]) -> tuple[Building, ...]:
    return tuple(building for number, building in enumerate(LEAGUE.buildings) if number not in numbers)


def _timer(spawn: Spawn, due_s: int, time_ms: int) -> Monster:
    wait_s = due_s - time_ms // 1000
    zone = LEAGUE.zone(spawn.at, "blue")
    return Monster(kind=spawn.kind, zone=zone, alive=wait_s <= 0, spawns_in_s=wait_s if wait_s > 0 else None)
