"""Requests to Riot's API that keep to its rate limits and outlast its hiccups."""

import re
import sys
import time
from collections import defaultdict
from typing import Any
from urllib.parse import quote

import requests
from tqdm import tqdm

from tig_data.errors import TigError

ATTEMPTS = 6
FIRST_RETRY_S = 1.0
TIMEOUT_S = 30
LONGEST_WAIT_S = 3600


class RiotApi:
    """No message names a URL or quotes a reply, because both can hold accounts."""

    def __init__(self, key: str, base_url: str | None = None) -> None:
        self._session = requests.Session()
        self._session.headers["X-Riot-Token"] = key
        self._base_url = base_url
        self._opened: dict[tuple[str, str, int], float] = {}  # when each limit's window began, at the latest
        self._free_at: defaultdict[tuple[str, str], float] = defaultdict(float)

    def get(self, host: str, route: str, *parts: str, **query: str | int) -> Any:
        """The reply's JSON, or None if Riot doesn't have it. `parts` fill the route's braces."""
        base = (self._base_url or f"https://{host}.api.riotgames.com").rstrip("/")
        url, cause = base + route.format(*(quote(part, safe="") for part in parts)), ""
        for attempt in range(ATTEMPTS):
            self._wait(host, route)
            pause = FIRST_RETRY_S * 2**attempt
            try:
                # A redirect would carry the key to another host.
                reply = self._session.get(url, params=query, timeout=TIMEOUT_S, allow_redirects=False)
                self._note_limits(host, route, reply)
                status = reply.status_code
                if status in (200, 404):
                    return reply.json() if status == 200 else None
                if status in (401, 403):
                    raise TigError(
                        f"Riot refused the key in RIOT_API_KEY (status {status}). A development key expires after "
                        "24 hours: renew it at https://developer.riotgames.com and run this again to resume"
                    )
                cause = f"status {status}"
                if status != 429 and status < 500:
                    break
                pause = float(asked) if (asked := reply.headers.get("Retry-After", "")).isdecimal() else pause
            except requests.RequestException as error:
                cause = type(error).__name__
            self._free_at[host, route] = max(self._free_at[host, route], time.monotonic() + pause)
        raise TigError(f"Riot's API failed on {route.replace('{}', '...')} ({cause}); run this again to resume")

    def _note_limits(self, host: str, route: str, reply: requests.Response) -> None:
        """Limits and counts come as `requests:seconds` pairs, for the key as a whole and for each route."""
        now = time.monotonic()
        for header, scope in (("X-App-Rate-Limit", ""), ("X-Method-Rate-Limit", route)):
            limits, counts = (_pairs(reply.headers.get(name, "")) for name in (header, f"{header}-Count"))
            for seconds, count in counts.items():
                window = (host, scope, seconds)
                if count == 1 or self._opened.get(window, -seconds) + seconds <= now:
                    self._opened[window] = now
                if count >= limits.get(seconds, count + 1):
                    self._free_at[host, scope] = max(self._free_at[host, scope], self._opened[window] + seconds)

    def _wait(self, host: str, route: str) -> None:
        seconds = max(self._free_at[host, ""], self._free_at[host, route]) - time.monotonic()
        if seconds > LONGEST_WAIT_S:
            raise TigError(f"Riot asks to wait {seconds / 3600:.1f} hours; run this again then to resume")
        if seconds > 5:
            tqdm.write(f"Waiting {seconds:.0f} s for Riot's API.", file=sys.stderr)
        time.sleep(max(seconds, 0))


def _pairs(header: str) -> dict[int, int]:
    return {int(seconds): int(count) for count, seconds in re.findall(r"(\d+):(\d+)", header)}
