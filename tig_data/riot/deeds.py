"""What players did between two frames: read from events, or inferred from the frames' difference."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tig_data.detection import Target, stands_in_group
from tig_data.game import OPPONENT, Point
from tig_data.riot.documents import SIDE_OF_SLOT, SIDE_OF_TEAM, SLOTS, Event, Frame
from tig_data.riot.history import History, building_of, monster_kind
from tig_data.riot.played import LEAGUE
from tig_data.schema.state import Side

FIRST_SHOPPING_MS = 100_000
ONE_VISIT_MS = 30_000
NEAR_NEXUS = 1800
# How long after a death a purchase is still that death's: by the end of minute 10, 20, 30, and later.
SHOPPING_AFTER_DEATH_MS = (40_000, 60_000, 70_000, 80_000)
SHOPS_ANYWHERE = "Ornn"


class Deed(NamedTuple):
    slot: int
    target: Target
    at: Point


class Witness:
    """Call `of_event` before the history takes that event, and `between` after it has taken all of a frame's."""

    def __init__(self, history: History) -> None:
        self.history, self.played = history, history.played
        self._shopped_ms: dict[int, int] = {}

    def of_event(self, event: Event, before: Frame, after: Frame) -> Iterator[Deed]:
        if event.type == "ITEM_PURCHASED":
            yield from self._recall(event, before)
        elif event.type == "GAME_END":
            yield from self._final_blow(after)
        elif event.position is None:
            return
        elif event.type == "CHAMPION_KILL" and (victim_side := SIDE_OF_SLOT.get(event.victim_id)):
            yield from _credit(event, OPPONENT[victim_side], "hero", event.position.point)
            if event.victim_damage_dealt and event.victim_id:
                yield Deed(event.victim_id, "hero", event.position.point)
        elif event.type == "ELITE_MONSTER_KILL" and (kind := monster_kind(event)):
            side = SIDE_OF_TEAM.get(event.killer_team_id) or SIDE_OF_SLOT.get(event.killer_id)
            yield from _credit(event, side, kind, event.position.point)
        elif event.type in ("BUILDING_KILL", "TURRET_PLATE_DESTROYED") and (building := building_of(event)):
            yield from _credit(event, OPPONENT[building.side], "building", building.at)

    def between(self, before: Frame, after: Frame) -> Iterator[Deed]:
        epic_score: Counter[int | None] = Counter()  # epic monsters add to the jungle count too
        for event in after.events:
            if event.type == "ELITE_MONSTER_KILL":
                epic_score[event.killer_id] += 2 if event.monster_type == "HORDE" else 4
        for side, slots in SLOTS.items():
            living = {s: after.participant_frames[s].position.point for s in slots if self.history.is_alive(s, after)}
            for slot in slots:
                old, new = before.participant_frames[slot], after.participant_frames[slot]
                places = (new.position.point, old.position.point)
                if new.minions_killed > old.minions_killed:
                    yield Deed(slot, "minion", self._minion_place(side, places, after.timestamp))
                if new.jungle_minions_killed - epic_score[slot] > old.jungle_minions_killed:
                    yield Deed(slot, "camp", _camp_place(side, places))
                if slot in living and stands_in_group(LEAGUE, side, living[slot], list(living.values())):
                    yield Deed(slot, "teammates", living[slot])

    def _recall(self, purchase: Event, before: Frame) -> Iterator[Deed]:
        """A purchase shows a recall, unless the player was there already or a death brought them there."""
        slot, time = purchase.participant_id or 0, purchase.timestamp
        side = SIDE_OF_SLOT.get(slot)
        if side is None or self.played.participants[slot].champion_name == SHOPS_ANYWHERE:
            return
        at_shop_ms = self._shopped_ms.get(slot, 0)
        if LEAGUE.in_fountain(before.participant_frames[slot].position.point, side):
            at_shop_ms = max(at_shop_ms, before.timestamp)
        self._shopped_ms[slot] = time
        death = self.history.last_death.get(slot)
        if death and time - death.timestamp < SHOPPING_AFTER_DEATH_MS[min(death.timestamp // 600_000, 3)]:
            return
        if time >= FIRST_SHOPPING_MS and time - at_shop_ms >= ONE_VISIT_MS:
            yield Deed(slot, "fountain", LEAGUE.fountains[side])

    def _final_blow(self, last: Frame) -> Iterator[Deed]:
        """No event says who hit the nexus. Unless the losers gave up, the winners who stood at it did."""
        winner = self.played.winner
        if winner is None or any(player.game_ended_in_surrender for player in self.played.participants.values()):
            return
        nexus = next(b for b in LEAGUE.buildings if b.tier == "crystal" and b.side != winner)
        for slot in SLOTS[winner]:
            is_near = math.dist(last.participant_frames[slot].position.point, nexus.at) < NEAR_NEXUS
            if is_near and self.history.is_alive(slot, last):
                yield Deed(slot, "building", nexus.at)

    def _minion_place(self, side: Side, places: tuple[Point, Point], time_ms: int) -> Point:
        """Where minions were likeliest. One who stands in an unbreached base is only walking out of it."""

        def doubt(at: Point) -> int:
            zone = LEAGUE.zone(at, side)
            if zone == "ally_base":
                if LEAGUE.in_fountain(at, side):
                    return 2
                return 0 if sum(b.side == side and b.tier == "base" for b in self.history.standing(time_ms)) < 3 else 2
            return 0 if zone.endswith(("lane", "base")) else 1

        if not doubt(places[0]):
            return places[0]
        at = min(places, key=doubt)
        if doubt(at) < 2:
            return at
        lane = LEAGUE.nearest_lane(at)
        return next(b.at for b in LEAGUE.buildings if (b.side, b.lane, b.tier) == (side, lane, "inner"))


def _camp_place(side: Side, places: tuple[Point, Point]) -> Point:
    (x, y), (old_x, old_y) = places
    in_jungle = (at for at in places if LEAGUE.zone(at, side).endswith("jungle"))
    return next(in_jungle, ((x + old_x) / 2, (y + old_y) / 2))


def _credit(event: Event, side: Side | None, target: Target, at: Point) -> Iterator[Deed]:
    """The killer and assistants of one side. Slot 0 is nobody, and enemies are listed as assistants too."""
    for slot in (event.killer_id, *(event.assisting_participant_ids or ())):
        if slot and side and SIDE_OF_SLOT.get(slot) == side:
            yield Deed(slot, target, at)
