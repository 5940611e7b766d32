import re
import time
from collections import Counter
from pathlib import Path

import polars as pl
import pytest
from support.commands import tigdata
from support.riot_match import match, puuid, timeline
from support.serving import serving

from tig_data.riot import api

KEY = "RGAPI-00000000-test"
PLAYED = {puuid(1): [1, 2], puuid(2): [2, 3], puuid(3): [4, 404], puuid(4): [5]}


class Riot:
    """Replays a ladder and its matches. `faults` has replies to give in place of the nth."""

    def __init__(self):
        self.asked, self.times, self.served, self.faults, self.headers = [], [], Counter(), {}, lambda: {}

    def __call__(self, path, headers, body):
        self.asked.append(path)
        self.times.append(time.monotonic())
        if headers["X-Riot-Token"] != KEY:
            return 403, {}, {}
        if len(self.asked) in self.faults:
            return self.faults[len(self.asked)]
        reply = self.reply(path)
        self.served[path] += 1
        return 404 if reply is None else 200, reply, self.headers()

    def reply(self, path):
        players = [{"puuid": name} for name in PLAYED]
        if path == "/lol/league/v4/challengerleagues/by-queue/RANKED_SOLO_5x5":
            return {"entries": players}
        if found := re.fullmatch(r"/lol/league/v4/entries/RANKED_SOLO_5x5/DIAMOND/(\w+)\?page=(\d)", path):
            return {("I", "1"): players[:2], ("I", "2"): players[2:3], ("III", "1"): players[3:]}.get(
                found.groups(), []
            )
        if found := re.fullmatch(r"/lol/match/v5/matches/by-puuid/(.*)/ids\?queue=420&count=20", path):
            return [f"KR_{number}" for number in PLAYED[found[1]]]
        found = re.fullmatch(r"/lol/match/v5/matches/KR_(\d)(/timeline)?", path)
        return found and (timeline if found[2] else match)(int(found[1]))


@pytest.fixture
def riot(monkeypatch):
    monkeypatch.setenv("RIOT_API_KEY", KEY)
    monkeypatch.setattr(api, "FIRST_RETRY_S", 0.01)
    server = Riot()
    with serving(server) as address:

        def download(matches, tier="diamond", status=0):
            options = ["--region", "kr", "--tier", tier, "--matches", matches, "--base-url", address]
            return tigdata("download", "riot", *options, "-o", "riot", status=status)

        server.download = download
        yield server


@pytest.mark.parametrize(("tier", "skill"), [("diamond", 0.667), ("Challenger", 1)])
def test_from_a_tier_to_a_bundle_without_accounts(riot, tier, skill):
    output = riot.download(9, tier).output
    assert "holds 5 matches" in output
    stored = output + "".join(path.read_text() for path in Path("riot").iterdir())
    assert "secret" not in stored
    assert KEY not in stored
    tigdata("import", "riot", "riot", "-o", "frames.parquet")
    assert set(pl.read_parquet("frames.parquet")["skill"]) == {skill}
    tigdata("relabel", "frames.parquet", "-o", "labelled.parquet")
    tigdata("bundle", "labelled.parquet", "-o", "bundle", "--min-skill", "0.6")


def test_an_expired_key_is_explained_and_the_next_run_fetches_nothing_twice(riot):
    riot.faults[6] = 403, {}, {}
    assert "expires after 24 hours" in riot.download(3, status=1).stderr
    assert "3 matches of this tier, 2 of them new" in riot.download(3).stdout
    assert "5 matches of this tier, 2 of them new" in riot.download(5).stdout
    assert {count for path, count in riot.served.items() if "/match/" in path} == {1}


def test_server_errors_and_empty_replies_are_retried_within_a_bound(riot):
    riot.faults = {2: (503, {}, {}), 3: (200, b"", {}), 5: (500, b"<html>", {})}
    assert "holds 1 matches" in riot.download(1).stdout
    riot.faults = dict.fromkeys(range(100), (502, {}, {}))
    error = riot.download(3, status=1).stderr
    assert "status 502" in error
    assert "secret" not in error


def test_retry_after_is_obeyed(riot):
    riot.faults[3] = 429, {}, {"Retry-After": 1}
    riot.download(1)
    assert riot.asked[3] == riot.asked[2]
    assert riot.times[3] - riot.times[2] >= 1


def test_rate_limit_headers_are_obeyed(riot):
    def headers():
        count = (len(riot.asked) - 2) % 3 + 1  # the first request goes to another of Riot's hosts
        return {"X-App-Rate-Limit": "3:1,100:120", "X-App-Rate-Limit-Count": f"{count}:1,{len(riot.asked)}:120"}

    riot.headers = headers
    riot.download(2)
    assert riot.times[4] - riot.times[1] >= 1


def test_a_missing_key_and_an_unknown_region(riot, monkeypatch):
    options = ["--tier", "gold", "--matches", "1", "-o", "riot", "--base-url", "http://127.0.0.1:1"]
    assert "did you mean 'kr'" in tigdata("download", "riot", "--region", "kor", *options, status=1).stderr
    monkeypatch.delenv("RIOT_API_KEY")
    assert "set RIOT_API_KEY" in riot.download(1, status=1).stderr
    assert riot.asked == []
