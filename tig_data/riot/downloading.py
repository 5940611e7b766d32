"""From a ladder tier to match files on disk, without account details."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from tqdm import tqdm

from tig_data.errors import TigError
from tig_data.files.inputs import PathLike
from tig_data.files.outputs import new_file
from tig_data.privacy import is_account_field
from tig_data.riot.api import RiotApi
from tig_data.riot.ladder import CONTINENTS, Position, find_server, find_tier, recent_matches


@dataclass(frozen=True)
class DownloadReport:
    folder: Path
    wanted: int
    matches: int
    new: int

    def __str__(self) -> str:
        short = " The tier's players have no more recent matches." if self.matches < self.wanted else ""
        return f"{self.folder} holds {self.matches:,} matches of this tier, {self.new:,} of them new.{short}"


@dataclass
class _Progress:
    position: Position = field(default_factory=Position)
    ids: list[str] = field(default_factory=list)  # all that were found so far
    missing: list[str] = field(default_factory=list)  # those that Riot no longer has


def download_riot(
    region: str, tier: str, matches: int, output: PathLike, base_url: str | None = None
) -> DownloadReport:
    """Fill a folder with ranked solo matches of a tier's players. The same call resumes, or tops it up."""
    server, tier, folder = find_server(region), find_tier(tier), Path(output)
    key = os.environ.get("RIOT_API_KEY", "").strip().strip("\"'")
    if not (key.isascii() and key.isprintable() and key):
        raise TigError("set RIOT_API_KEY to your key; a free one comes from https://developer.riotgames.com")
    api, progress_file = RiotApi(key, base_url), folder / f".progress-{server}-{tier.lower()}.json"
    try:
        progress = (
            msgspec.json.decode(progress_file.read_bytes(), type=_Progress) if progress_file.exists() else _Progress()
        )
    except msgspec.DecodeError:
        raise TigError(f"{progress_file}: damaged; delete it, and the matches on disk will still be kept") from None

    ladder, known = recent_matches(api, server, tier, progress.position), set(progress.ids)
    pending = [name for name in progress.ids if name not in progress.missing and not _is_complete(folder, name)]
    held, new = len(known) - len(progress.missing) - len(pending), 0
    with tqdm(desc="Downloading", total=max(matches, held), initial=held, unit=" matches") as bar:
        while held < matches:
            if pending:
                name = pending.pop(0)
                was_there = _is_complete(folder, name)
                if was_there or _fetch(api, CONTINENTS[server], name, tier, folder):
                    held, new = held + 1, new + (not was_there)
                    bar.update()
                    continue
                progress.missing.append(name)
            elif found := next(ladder, None):
                pending = [name for name in dict.fromkeys(found[0]) if name not in known]
                known.update(pending)
                progress.ids += pending
                progress.position = found[1]
            else:
                break
            with new_file(progress_file) as path:
                path.write_bytes(msgspec.json.encode(progress))
    if not held:
        raise TigError(f"no ranked match was found for {tier.lower()} players on {server}")
    return DownloadReport(folder, matches, held, new)


def anonymous(value: Any, name: str = "") -> Any:
    """A document with every account detail replaced. Slots still tell the players apart."""
    if isinstance(value, dict):
        return {key: anonymous(member, key) for key, member in value.items()}
    if isinstance(value, list):
        return [anonymous(item, name) for item in value]
    if value != "BOT" and (is_account_field(name) or (name == "participants" and isinstance(value, str))):
        return "anonymous" if isinstance(value, str) else 0
    return value


def _is_complete(folder: Path, match_id: str) -> bool:
    return all((folder / f"{match_id}.{kind}.json").exists() for kind in ("match", "timeline"))


def _fetch(api: RiotApi, continent: str, match_id: str, tier: str, folder: Path) -> bool:
    # The timeline goes first, because a match file is of no use without one.
    for kind, route in (("timeline", "/lol/match/v5/matches/{}/timeline"), ("match", "/lol/match/v5/matches/{}")):
        if not (target := folder / f"{match_id}.{kind}.json").exists():
            document = anonymous(api.get(continent, route, match_id))
            if not (isinstance(document, dict) and isinstance(document.get("metadata"), dict)):
                return False
            document["metadata"]["tier"] = tier
            with new_file(target) as path:
                path.write_text(json.dumps(document, separators=(",", ":")), encoding="utf-8")
    return True
