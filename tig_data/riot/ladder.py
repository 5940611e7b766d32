"""Walk a ladder tier's players, and their recent ranked matches."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tig_data.errors import TigError, did_you_mean
from tig_data.privacy import shown
from tig_data.riot.api import RiotApi
from tig_data.riot.documents import TIERS

QUEUE, QUEUE_ID = "RANKED_SOLO_5x5", 420
MATCHES_PER_PLAYER = 20
DIVISIONS = ("I", "II", "III", "IV")
UNDIVIDED_TIERS = TIERS[-3:]

# Ladders are kept by server, and matches by the server's continent.
_SERVERS = {"americas": "na1 br1 la1 la2", "asia": "kr jp1", "europe": "euw1 eun1 me1 tr1 ru", "sea": "oc1 sg2 tw2 vn2"}
CONTINENTS = {server: continent for continent, servers in _SERVERS.items() for server in servers.split()}
_NICKNAMES = {"eune": "eun1", "lan": "la1", "las": "la2", "oce": "oc1"}


class Position(NamedTuple):
    """A place on the ladder. Unlike an account id, it may be written to disk."""

    division: int = 0
    page: int = 1
    player: int = 0


def find_server(region: str) -> str:
    names = {server.rstrip("12"): server for server in CONTINENTS if server[:2] != "la"} | _NICKNAMES
    names |= {server: server for server in CONTINENTS}
    if (wanted := region.strip().lower()) not in names:
        raise TigError(
            f"unknown region {shown(region)}, not one of {', '.join(CONTINENTS)}{did_you_mean(wanted, names)}"
        )
    return names[wanted]


def find_tier(tier: str) -> str:
    if (wanted := tier.strip().upper()) not in TIERS:
        raise TigError(f"unknown tier {shown(tier)}, not one of {', '.join(TIERS).lower()}")
    return wanted


def recent_matches(api: RiotApi, server: str, tier: str, start: Position) -> Iterator[tuple[list[str], Position]]:
    """For each player from `start` on, their match ids and the position after them."""
    division, page, first = start
    while division < (1 if tier in UNDIVIDED_TIERS else len(DIVISIONS)):
        players = _players(api, server, tier, DIVISIONS[division], page)
        for number, puuid in list(enumerate(players, 1))[first:]:
            route = "/lol/match/v5/matches/by-puuid/{}/ids"
            ids = api.get(CONTINENTS[server], route, puuid, queue=QUEUE_ID, count=MATCHES_PER_PLAYER) or []
            # Ids become file names.
            yield (
                [name for name in ids if re.fullmatch(r"[A-Za-z0-9]+_\d+", str(name))],
                Position(division, page, number),
            )
        division, page, first = (division, page + 1, 0) if players else (division + 1, 1, 0)


def _players(api: RiotApi, server: str, tier: str, division: str, page: int) -> list[str]:
    if tier not in UNDIVIDED_TIERS:
        entries = api.get(server, "/lol/league/v4/entries/{}/{}/{}", QUEUE, tier, division, page=page)
    else:
        league = api.get(server, f"/lol/league/v4/{tier.lower()}leagues/by-queue/{{}}", QUEUE) if page == 1 else None
        entries = league.get("entries") if isinstance(league, dict) else None
    # Sorted, because an undivided league comes in no fixed order.
    return sorted(entry["puuid"] for entry in entries or () if isinstance(entry, dict) and entry.get("puuid"))
