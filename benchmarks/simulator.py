"""Is the simulated game worth learning? Prints the table in docs/simulator.md, on other seeds than the shipped one."""

import statistics
import tempfile
from functools import partial
from pathlib import Path
from random import Random

import click
import polars as pl

import tig_data
from tig_bench.baselines import run_baselines
from tig_data.actions import KEYS
from tig_data.shards.pools import processes
from tig_data.simulator.match import Match
from tig_data.simulator.players import random_player, scripted_player


def duel(number, skills, seed):
    """Play the first skill against the second (None plays at random), changing sides from match to match."""
    random = Random(f"duel {seed} {skills} {number}")
    teams = skills if number % 2 == 0 else skills[::-1]
    players = [
        random_player(random) if skill is None else scripted_player(skill, random) for skill in teams for _ in range(5)
    ]
    match = Match(players, random)
    while not match.is_over:
        match.play_second()
    winner = match.world.winner
    return {"minutes": match.world.now_s / 60, "winner": winner, "first_won": winner == ("blue", "red")[number % 2]}


def duels(skills, matches, seed):
    with processes(None) as pool:
        return pl.DataFrame(list(pool.map(partial(duel, skills=skills, seed=seed), range(matches))))


def checks(seed, matches):
    even = duels((0.85, 0.85), 4 * matches, seed)
    median, blue = even["minutes"].median(), (even["winner"] == "blue").sum() / even["winner"].count()
    low, *_, high = statistics.quantiles(even["minutes"], n=10)
    yield (
        f"Median length, {even.height} matches",
        f"{median:.1f} min (80% from {low:.1f} to {high:.1f})",
        "12 to 21",
        12 <= median <= 21,
    )
    yield f"Blue wins at equal skill, {even.height} matches", f"{blue:.1%}", "45 to 55%", 0.45 <= blue <= 0.55
    for name, skill, least in (("skill 0", 0, 0.85), ("random players", None, 0.98)):
        wins = duels((1, skill), matches, seed)["first_won"].mean()
        yield (f"Skill 1 beats {name}, {matches} matches", f"{wins:.0%}", f"at least {least:.0%}", wins >= least)

    with tempfile.TemporaryDirectory() as folder:
        bundle = tig_data.simulate_bundle(Path(folder, "bundle"), seed, scale=matches / 250)
        rows = pl.concat(bundle.rows(split) for split in bundle.splits).collect()
        lookup, boosting = (
            run.estimate("acc").mean for run in run_baselines(bundle.folder, names=["lookup", "boosting"])
        )
    heroes = rows.select(
        pl.col("state").struct["main_player"].struct.field("gold", "role"), minute=pl.col("time_ms") / 60_000
    )
    for minute, reference in ((2, 1000), (10, 6000), (17, 10_000)):
        gold = heroes.filter((pl.col("minute") - minute).abs() < 0.25, pl.col("role") != "support")["gold"].mean()
        yield (
            f"Gold at {minute}:00, without the roamer",
            f"{gold:,.0f}",
            f"within 20% of {reference:,}",
            abs(gold / reference - 1) < 0.2,
        )
    shares = {key: (rows["label"] == key).mean() for key in KEYS}
    most, least = max(shares, key=shares.get), min(shares, key=shares.get)
    yield (
        f"Commonest label, {rows.height:,} rows",
        f"`{most}` {shares[most]:.1%}",
        "at most 15%",
        shares[most] <= 0.15,
    )
    yield "Rarest label", f"`{least}` {shares[least]:.2%}", "at least 0.1%", shares[least] >= 0.001
    yield (
        "Boosting against the lookup",
        f"{boosting:.1%} against {lookup:.1%}",
        "10 points more",
        boosting - lookup >= 0.1,
    )


@click.command()
@click.option("--seed", default=1)
@click.option("--matches", default=100, help="For each duel; four times as many at equal skill.")
def main(seed, matches):
    print("| check | simulated result | target | met |\n| --- | --- | --- | --- |")
    results = []
    for *cells, is_met in checks(seed, matches):
        print(f"| {' | '.join(cells)} | {'yes' if is_met else 'NO'} |", flush=True)
        results.append(is_met)
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
