import math
from random import Random

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import tigdata

from tig_data import ACTIONS, GameState, TigError, open_bundle, simulate, validate
from tig_data.game import LANES, OPPONENT, SIDES
from tig_data.schema.state import SEEN_ONLY
from tig_data.simulator.benchmark import NAME, SEED, SKILL, STATE_EVERY_S
from tig_data.simulator.match import Match
from tig_data.simulator.observing import team_states
from tig_data.simulator.players import random_player, scripted_player
from tig_data.simulator.rules import HOK
from tig_data.simulator.simulating import record, simulate_named

TIERS = ("outer", "inner", "base")


def new_match(seed, *skills):
    random = Random(seed)
    teams = ([random_player(random) if skill is None else scripted_player(skill, random)] * 5 for skill in skills)
    return Match([player for team in teams for player in team], random)


matches = st.builds(new_match, st.integers(0, 10**6), *[st.sampled_from([None, 0, 0.5, 1])] * 2)


@settings(max_examples=8)
@given(matches)
def test_towers_fall_in_order_and_the_dead_do_nothing(match):
    world = match.world
    while not match.is_over:
        dead = {hero for hero in world.heroes if hero.respawn_s is not None}
        assert not dead & {deed.hero for deed in match.play_second()}
        standing = {building[:3] for building in world.towers}
        for side in SIDES:
            lanes = [[(side, lane, tier) in standing for tier in TIERS] for lane in LANES]
            assert all(lane == sorted(lane) for lane in lanes)
            assert (side, None, "crystal") in standing or not all(map(any, lanes))
    assert world.winner is None or (OPPONENT[world.winner], None, "crystal") not in standing


@settings(max_examples=10)
@given(matches, st.integers(30, 600), st.sampled_from(SIDES))
def test_nothing_hidden_is_in_a_state(match, seconds, side):
    while match.world.now_s < seconds and not match.is_over:
        match.play_second()
    world, before = match.world, match.states[side]
    for hero, seen in zip(world.teams[OPPONENT[side]], before.enemies, strict=True):
        if seen.visible:
            eyes = [thing.at for thing in world.living[side]] + [b.at for b in world.towers if b.side == side]
            eyes += [wave.at for (owner, _), waves in world.waves.items() if owner == side for wave in waves]
            assert min(math.dist(eye, hero.at) for eye in eyes) <= HOK.ranges.hero_sight + 2
        else:
            assert [getattr(seen, name) for name in SEEN_ONLY] == [None] * len(SEEN_ONLY)
            hero.at, hero.level, hero.health, hero.buffs = (90, 90), 14, hero.health / 2, {"red": 10**6}
    for monster in world.monsters:
        monster.due_s += 50  # as if the other team had just taken it, out of sight
    assert team_states(world)[side] == before


def test_any_function_of_the_state_can_play_and_only_its_deeds_are_recorded():
    states = []

    def always_dragon_king(state):
        states.append(state)
        return "Dragon King"  # which appears after this match has ended

    random = Random(0)
    match = Match([always_dragon_king] * 5 + [scripted_player(1, random)] * 5, random)
    recording = record("m", match, state_every_s=60)
    assert match.world.winner == "red"
    assert {(type(state), state.side) for state in states} == {(GameState, "blue")}
    assert "dragon_king" not in {action for _, _, action in recording.detections}
    with pytest.raises(TigError, match="player 1 chose an unknown action 'dance'"):
        Match([lambda state: "dance"] * 10, random).play_second()


@pytest.mark.parametrize("weaker", [0, None])
def test_the_best_players_win_from_either_side(weaker):
    for seed, (skills, side) in enumerate([((1, weaker), "blue"), ((weaker, 1), "red")]):
        match = new_match(seed, *skills)
        record("m", match, state_every_s=60)
        assert match.world.winner == side


def test_a_state_is_taken_before_that_seconds_deeds():
    tigdata("simulate", "--matches", "1", "-o", "one.parquet")
    rows = pl.read_parquet("one.parquet")
    assert rows.filter(player_id=1).drop_nulls("state")["time_ms"].diff().drop_nulls().unique().to_list() == [1000]
    last_blows = rows.filter(pl.col("time_ms") == pl.col("time_ms").max()).drop_nulls("state")
    crystals = last_blows["state"].struct["towers"].explode().struct.unnest().filter(tier="crystal")
    assert crystals["standing"].all()


def test_a_seed_gives_the_same_matches_on_any_number_of_workers():
    for name, seed, workers in (("one", 4, 1), ("two", 4, 2), ("other", 5, 1)):
        simulate(f"{name}.parquet", 3, seed, state_every_s=60, workers=workers)
    one, two, other = (pl.read_parquet(f"{name}.parquet") for name in ("one", "two", "other"))
    assert one.equals(two)
    courses = pl.concat([one, other]).group_by("match_id").agg(pl.col("action").str.join())
    assert courses["action"].n_unique() == 6


def test_the_builtin_bundle_keeps_its_promises():
    builtin = open_bundle()
    assert (builtin.manifest.name, builtin.manifest.seed, builtin.manifest.simulated) == (NAME, SEED, True)
    assert sum(path.stat().st_size for path in builtin.folder.rglob("*")) <= 15_000_000
    test = builtin.rows("test").select("match_id").collect()
    assert test.height >= 10_000
    assert test.n_unique() >= 500
    labels = pl.concat(builtin.rows(split).select("label") for split in builtin.splits).collect()["label"]
    assert all(0.001 <= (labels == action.key).mean() <= 0.15 for action in ACTIONS)
    assert validate("builtin").findings == []


def test_the_simulator_still_plays_the_builtin_bundles_matches():
    """If this fails on purpose, raise the bundle's version and rebuild it."""
    rows = open_bundle().rows("test").collect()
    rows = rows.filter(match_id=rows["match_id"][0])
    simulate_named([rows["match_id"][0]], "again.parquet", SKILL, STATE_EVERY_S, 1)
    assert rows.join(pl.read_parquet("again.parquet"), on=["player_id", "time_ms", "state"], how="anti").is_empty()


def test_a_fresh_bundle_shares_no_match_with_the_builtin_one():
    tigdata("simulate-bundle", "-o", "fresh", "--seed", "1", "--scale", "0.001")
    fresh, builtin = (set(open_bundle(name).rows("test").collect()["match_id"]) for name in ("fresh", "builtin"))
    assert fresh
    assert not fresh & builtin
    assert open_bundle("fresh").manifest.name is None
