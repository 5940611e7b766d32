"""One match with all that its files say about it, and whether it is of use."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise

from tig_data.game import load_game
from tig_data.riot.documents import SIDE_OF_SLOT, SIDE_OF_TEAM, SLOTS, Event, Match, Participant, Timeline
from tig_data.schema.state import Role, Side

LEAGUE = load_game("lol")
RIFT_MAP_ID = 11
BOT_QUEUES = frozenset([7, 25, 31, 32, 33, 52, 800, 810, 820, 830, 840, 850, 860, 870, 880, 890])
REMAKE_MS = 300_000
START_GOLD = 500
# In the first minutes, the second-slowest hero has at most 335 in ordinary games and over 370 in URF.
URF_SPEED = 370

_ROLES: dict[str | None, Role] = {
    "TOP": "top",
    "JUNGLE": "jungle",
    "MIDDLE": "mid",
    "BOTTOM": "bot",
    "UTILITY": "support",
}


@dataclass
class PlayedMatch:
    timeline: Timeline
    match: Match | None
    started_ms: int | None

    @cached_property
    def participants(self) -> dict[int, Participant]:
        known = {p.participant_id: p for p in self.match.participants} if self.match else {}
        return {slot: known.get(slot, Participant(slot)) for side in SLOTS for slot in SLOTS[side]}

    @cached_property
    def roles(self) -> dict[int, Role]:
        """Roles of the teams that have all five. Slot order is no guide, and a partial set is Riot's guess."""
        roles: dict[int, Role] = {}
        for slots in SLOTS.values():
            team = {slot: role for slot in slots if (role := _ROLES.get(self.participants[slot].team_position))}
            roles |= team if len(set(team.values())) == len(slots) else {}
        return roles

    @cached_property
    def season(self) -> int | None:
        version = (self.match and self.match.game_version) or ""
        if (major := version.partition(".")[0]).isdecimal():
            return int(major)
        plausible = self.started_ms and 0 < self.started_ms < 10**13
        return datetime.fromtimestamp((self.started_ms or 0) / 1000, UTC).year - 2010 if plausible else None

    @cached_property
    def ending(self) -> Event | None:
        return next((event for event in self.timeline.frames[-1].events if event.type == "GAME_END"), None)

    @cached_property
    def winner(self) -> Side | None:
        winners = (SIDE_OF_SLOT[slot] for slot, player in self.participants.items() if player.win)
        return next(winners, SIDE_OF_TEAM.get(self.ending.winning_team) if self.ending else None)

    def objection(self) -> tuple[str, str] | None:
        """Why the match is not imported, as a reason and a detail."""
        frames, match = self.timeline.frames, self.match
        if match and (match.game_mode not in (None, "CLASSIC") or match.map_id not in (None, RIFT_MAP_ID)):
            return "other mode", f"{match.game_mode!s:.30} on map {match.map_id}"
        players = [*self.timeline.participants, *self.participants.values()]
        if (match and match.queue_id in BOT_QUEUES) or any(player.puuid == "BOT" for player in players):
            return "bot game", ""
        if len(frames) < 2:
            return "broken file", "the timeline has fewer than two frames"
        if frames[0].participant_frames.keys() != SIDE_OF_SLOT.keys():
            return "other mode", f"{len(frames[0].participant_frames)} players"
        if 0 < len(self.timeline.participants) < len(SIDE_OF_SLOT):
            return "bot game", f"{len(self.timeline.participants)} people"
        for number, (before, frame) in enumerate(pairwise(frames), 1):
            if frame.participant_frames.keys() != SIDE_OF_SLOT.keys():
                return "broken file", f"frame {number} lacks a player"
            if frame.timestamp < before.timestamp:
                return "broken file", f"frame {number} is earlier than the one before it"
        if not match and (mode := self._other_mode()):
            return "other mode", mode
        ended_early = self.ending is not None and self.ending.timestamp < REMAKE_MS
        if ended_early or any(player.game_ended_in_early_surrender for player in players):
            return "remake", ""
        return None

    def _other_mode(self) -> str | None:
        """A timeline doesn't name its mode, but its first frames betray it."""
        first, *later = self.timeline.frames[:4]
        gold = min(player.total_gold for player in first.participant_frames.values())
        if first.timestamp == 0 and gold != START_GOLD:
            return f"players start with {gold} gold"
        speeds = (sorted(p.champion_stats.movement_speed for p in frame.participant_frames.values()) for frame in later)
        return "players move as fast as in URF" if all(speed[1] > URF_SPEED for speed in speeds) else None
