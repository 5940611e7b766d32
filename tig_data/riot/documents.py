"""The parts of Riot's match and timeline documents that we use."""

from typing import Annotated, Any

import msgspec

from tig_data.game import Point
from tig_data.schema.state import Side

SIDE_OF_TEAM: dict[int | None, Side] = {100: "blue", 200: "red"}
SLOTS: dict[Side, range] = {"blue": range(1, 6), "red": range(6, 11)}
SIDE_OF_SLOT: dict[int | None, Side] = {slot: side for side, slots in SLOTS.items() for slot in slots}
TIERS = (
    "IRON", "BRONZE", "SILVER", "GOLD", "PLATINUM", "EMERALD", "DIAMOND", "MASTER", "GRANDMASTER", "CHALLENGER",
)  # fmt: skip
USED_EVENTS = frozenset(
    ["CHAMPION_KILL", "BUILDING_KILL", "TURRET_PLATE_DESTROYED", "ELITE_MONSTER_KILL", "ITEM_PURCHASED", "GAME_END"]
)

Amount = Annotated[int, msgspec.Meta(ge=0, le=10**8)]
Coordinate = Annotated[float, msgspec.Meta(ge=-1e5, le=1e5)]


class Document(msgspec.Struct, rename="camel", gc=False):
    pass


class Position(Document):
    x: Coordinate
    y: Coordinate

    @property
    def point(self) -> Point:
        return self.x, self.y


class Event(Document):
    type: str
    timestamp: Amount
    position: Position | None = None
    participant_id: int | None = None
    killer_id: int | None = None
    killer_team_id: int | None = None
    victim_id: int | None = None
    assisting_participant_ids: list[int] | None = None
    victim_damage_dealt: list[Document] | None = None
    team_id: int | None = None  # on a building or plate, the side that lost it
    building_type: str | None = None
    monster_type: str | None = None
    monster_sub_type: str | None = None
    winning_team: int | None = None


class ChampionStats(Document):
    health: float
    health_max: float
    power: float = 0
    power_max: float = 0
    movement_speed: float = 0


class PlayerFrame(Document):
    champion_stats: ChampionStats
    position: Position
    level: Amount
    total_gold: Amount
    current_gold: Annotated[int, msgspec.Meta(le=10**8)]
    minions_killed: int
    jungle_minions_killed: int


class Frame(Document):
    timestamp: Amount
    participant_frames: dict[int, PlayerFrame]
    events: list[Event] = []


class Participant(Document):
    participant_id: int
    puuid: str | None = None
    champion_name: str | None = None
    team_position: str | None = None
    win: bool | None = None
    tier: Any = None  # not Riot's own field: crawlers add it
    game_ended_in_surrender: bool = False
    game_ended_in_early_surrender: bool = False


class Match(Document):
    participants: list[Participant]
    game_mode: str | None = None
    game_version: str | None = None
    map_id: int | None = None
    queue_id: int | None = None


class Timeline(Document):
    frames: list[Frame]
    participants: list[Participant] = []


def decode_timeline(text: bytes | msgspec.Raw) -> Timeline:
    try:
        timeline = msgspec.json.decode(text, type=Timeline, strict=False)
    except msgspec.ValidationError:
        # A new kind of event may use a field that we know for something else.
        loose = msgspec.json.decode(text)
        for frame in loose["frames"]:
            if isinstance(frame, dict) and isinstance(events := frame.get("events"), list):
                frame["events"] = [e for e in events if not isinstance(e, dict) or str(e.get("type")) in USED_EVENTS]
        timeline = msgspec.convert(loose, Timeline, strict=False)
    for frame in timeline.frames:
        frame.events = sorted((e for e in frame.events if e.type in USED_EVENTS), key=lambda e: e.timestamp)
    return timeline


def skill_of(tier: object) -> float | None:
    """A ladder tier, with or without its division, from 0 (Iron) to 1 (Challenger)."""
    name = str(tier).upper().replace("_", " ").strip().partition(" ")[0]
    return round(TIERS.index(name) / (len(TIERS) - 1), 3) if name in TIERS else None
