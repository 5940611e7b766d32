"""Walk through a timeline once, and record its states and detections."""

from itertools import pairwise

from tig_data.detection import detect
from tig_data.fog import Snapshot, team_state
from tig_data.game import SIDES
from tig_data.recording import Player, Recording
from tig_data.riot.deeds import Deed, Witness
from tig_data.riot.documents import SIDE_OF_SLOT, SLOTS, Frame, skill_of
from tig_data.riot.history import History
from tig_data.riot.played import LEAGUE, PlayedMatch
from tig_data.schema.state import Ally


def replay(match_id: str, played: PlayedMatch, skill: float | None) -> Recording:
    recording = Recording(match_id, LEAGUE.key, "riot")
    for slot, player in played.participants.items():
        side, own_skill = SIDE_OF_SLOT[slot], skill_of(player.tier)
        won = side == played.winner if played.winner else None
        recording.players.append(Player(slot, side, won, skill if own_skill is None else own_skill))

    history = History(played)
    witness = Witness(history)

    def record(deed: Deed, time_ms: int) -> None:
        standing = history.standing(time_ms) if deed.target == "hero" else ()
        action = detect(LEAGUE, SIDE_OF_SLOT[deed.slot], deed.target, deed.at, standing)
        recording.detections.add((deed.slot, time_ms, action))

    # The last frame gives no state: its clock would betray the end, and it has no future to label.
    for before, after in pairwise(played.timeline.frames):
        start, end = before.timestamp, after.timestamp
        has_room = end - start > 1
        if has_room:
            snapshot = _snapshot(history, before)
            for side in SIDES:
                recording.add_state(team_state(LEAGUE, snapshot, side))
        for event in after.events:
            # Strictly between the frames, so that no state is labelled by what it already shows.
            for deed in witness.of_event(event, before, after) if has_room else ():
                record(deed, min(max(event.timestamp, start + 1), end - 1))
            history.add(event)
        for deed in witness.between(before, after) if has_room else ():
            record(deed, (start + end) // 2)
    return recording


def _snapshot(history: History, frame: Frame) -> Snapshot:
    return Snapshot(
        time_ms=frame.timestamp,
        heroes={side: [_hero(history, frame, slot) for slot in slots] for side, slots in SLOTS.items()},
        standing=dict.fromkeys(history.standing(frame.timestamp)),
        monsters=dict.fromkeys(SIDES, history.monsters(frame.timestamp)),
        announcements=history.announcements,
    )


def _hero(history: History, frame: Frame, slot: int) -> Ally:
    player, alive = frame.participant_frames[slot], history.is_alive(slot, frame)
    stats = player.champion_stats
    return Ally(
        name=history.played.participants[slot].champion_name,
        role=history.played.roles.get(slot),
        alive=alive,
        level=player.level,
        health_pct=_percent(max(stats.health, stats.health_max / 100), stats.health_max) if alive else 0,
        mana_pct=_percent(stats.power, stats.power_max),
        zone=LEAGUE.zone(player.position.point, SIDE_OF_SLOT[slot]),
        x=player.position.x,
        y=player.position.y,
        gold=player.total_gold,
        unspent_gold=max(player.current_gold, 0),  # some runes lend gold
        kills=history.kills[slot],
        deaths=history.deaths[slot],
    )


def _percent(part: float, whole: float) -> int | None:
    return round(100 * min(max(part / whole, 0), 1)) if whole > 0 else None
