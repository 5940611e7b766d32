"""Tell from its content what each file is, and which files belong to one match."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tig_data.errors import TigError
from tig_data.files.inputs import read_bytes
from tig_data.files.json_records import explain_broken
from tig_data.riot.documents import Document, skill_of

MAX_FILE_BYTES = 64 * 2**20  # an hour's timeline, indented, has about 6 MiB
SAME_START_MS = 3_600_000

Fields = dict[str, msgspec.Raw]


class Skip(NamedTuple):
    path: Path
    reason: str
    detail: str = ""


class Entry(NamedTuple):
    """A match document or a timeline, and what it says of its identity."""

    path: Path
    frames: int | None  # None for a match document
    game_id: int
    platform: str | None
    started_ms: int | None
    skill: float | None


class _Metadata(Document):
    match_id: str | None = None
    tier: Any = None


class _Outline(Document):
    """The top of a file, or of one of its wrappers. What it doesn't name is passed over at little cost."""

    metadata: _Metadata | None = None
    info: "_Outline | None" = None
    match: "_Outline | None" = None
    timeline: "_Outline | None" = None
    tier: Any = None
    status: Any = None
    http_status: Any = None
    game_id: int | None = None
    platform_id: str | None = None
    game_start_timestamp: int | None = None
    game_creation: int | None = None
    frames: list[msgspec.Raw] | None = None
    participants: list[msgspec.Raw] | None = None
    participant_identities: msgspec.Raw = msgspec.Raw()
    participant_frames: msgspec.Raw = msgspec.Raw()


class _Start(Document):
    real_timestamp: int | None = None


class _FirstFrame(Document):
    participant_frames: dict[str, Fields]
    events: list[_Start] = []


def identify(path: Path) -> list[Entry] | Skip:
    data = b""
    try:
        data = read_bytes(path, MAX_FILE_BYTES)
        top = msgspec.json.decode(data, type=_Outline, strict=False)
        parts = [part for part in (top.match, top.timeline) if part] or [top]
        found = [_entry(path, part, top, parts) for part in parts]
    except (TigError, OSError) as error:
        return Skip(path, "broken file", getattr(error, "strerror", None) or str(error).removeprefix(f"{path}: "))
    except msgspec.ValidationError as error:
        return Skip(path, "not a Riot match file", str(error))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        return Skip(path, "broken file", explain_broken(error, data))
    skips = [entry for entry in found if isinstance(entry, Skip)]
    return [entry for entry in found if isinstance(entry, Entry)] or skips[0]


def body(entry: Entry) -> msgspec.Raw:
    """An entry's document, without its wrappers."""
    text = msgspec.Raw(read_bytes(entry.path, MAX_FILE_BYTES))
    fields = msgspec.json.decode(text, type=Fields)
    if inner := fields.get("match" if entry.frames is None else "timeline"):
        text, fields = inner, msgspec.json.decode(inner, type=Fields)
    return fields.get("info", text)


def by_match(entries: Iterable[Entry]) -> Iterator[tuple[str, list[Entry]]]:
    """Each match's id and documents. Game ids repeat across platforms, which bare timelines don't name."""
    by_game: defaultdict[int, list[list[Entry]]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.platform is None):
        groups = by_game[entry.game_id]
        if group := next((group for group in groups if _same_match(group[0], entry)), None):
            group.append(entry)
        else:
            groups.append([entry])
    for game_id, groups in by_game.items():
        for group in groups:
            platform, started = group[0].platform, group[0].started_ms
            unnamed = f"{game_id}_{started}" if len(groups) > 1 else str(game_id)
            yield f"{platform}_{game_id}" if platform else unnamed, group


def _same_match(one: Entry, other: Entry) -> bool:
    if one.platform and other.platform:
        return one.platform == other.platform
    return not (one.started_ms and other.started_ms) or abs(one.started_ms - other.started_ms) < SAME_START_MS


def _entry(path: Path, part: _Outline, top: _Outline, siblings: list[_Outline]) -> Entry | Skip:
    info = part.info or part
    if info.frames is None and info.participants is None:
        if part.status is not None or part.http_status is not None:
            code = part.status.get("status_code") if isinstance(part.status, dict) else part.http_status
            return Skip(path, "API error body", f"status {code}" if isinstance(code, int) else "")
        return Skip(path, "not a Riot match file", "a lone frame" if info.participant_frames else "")

    started = info.game_start_timestamp or info.game_creation
    is_v4 = bool(info.participant_identities)
    if info.frames:
        first = msgspec.json.decode(info.frames[0], type=_FirstFrame, strict=False)
        started = next((event.real_timestamp for event in first.events), None)
        is_v4 = any("championStats" not in player for player in first.participant_frames.values())
    if is_v4:
        return Skip(path, "match-v4", "only match-v5 is read")

    names = [name for outline in (part, *siblings) if (name := _name(outline))]
    if not names:
        return Skip(path, "broken file", "it has no matchId or gameId")
    platform, game_id = next((name for name in names if name[0] and name[1] == names[0][1]), names[0])
    tiers = (info.tier, part.tier, top.tier, part.metadata and part.metadata.tier)
    skill = next((skill for tier in tiers if (skill := skill_of(tier)) is not None), None)
    return Entry(path, None if info.frames is None else len(info.frames), game_id, platform, started, skill)


def _name(outline: _Outline) -> tuple[str | None, int] | None:
    """The platform and game id."""
    info, match_id = outline.info or outline, outline.metadata and outline.metadata.match_id
    if named := re.fullmatch(r"(\w{1,30})_(\d{1,18})", match_id or ""):
        return named[1].upper(), int(named[2])
    return (info.platform_id and info.platform_id.upper(), info.game_id) if info.game_id else None
