"""Record simulated matches as frames."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from tig_data import recording
from tig_data.detection import detect, stands_in_group
from tig_data.errors import TigError
from tig_data.files.inputs import PathLike
from tig_data.recording import Recording, save_recordings, write_frames
from tig_data.shards.output import check_rows_output
from tig_data.shards.pieces import Piece, Shelf
from tig_data.shards.running import Workers, start_run
from tig_data.simulator.match import Match
from tig_data.simulator.players import scripted_player
from tig_data.simulator.rules import HOK

SKILL_SPREAD = 0.1  # among the players of one match


def simulate(
    output: PathLike,
    matches: int = 10,
    seed: int = 0,
    skill: tuple[float, float] = (0.3, 1.0),
    state_every_s: int = 1,
    workers: Workers | int | None = None,
) -> int:
    """Write the frames of simulated matches, and count their rows. Each match draws its level from `skill`."""
    return simulate_named([match_id(seed, number) for number in range(matches)], output, skill, state_every_s, workers)


def simulate_named(
    match_ids: Sequence[str],
    output: PathLike,
    skill: tuple[float, float],
    state_every_s: int,
    workers: Workers | int | None,
) -> int:
    if not (match_ids and 0 <= skill[0] <= skill[1] <= 1 and state_every_s >= 1):
        raise TigError(
            "simulating needs at least one match, a skill range within 0 to 1, and a state every 1 s or more"
        )
    check_rows_output(output := Path(output))
    with start_run(workers, output) as run:
        shards = run.map("Simulating", _simulate_shard, match_ids, skill, state_every_s, kind="python")
        return write_frames(run, [piece for shard in shards for piece in shard], output)


def _simulate_shard(shelf: Shelf, match_id: str, skill: tuple[float, float], state_every_s: int) -> list[Piece]:
    return save_recordings(shelf, [record_scripted(match_id, skill, state_every_s)])


def match_id(seed: int, number: int) -> str:
    return f"sim-{seed}-{number}"


def record_scripted(match_id: str, skill: tuple[float, float], state_every_s: int = 1) -> Recording:
    """A match between scripted players. Its id is its seed, so any match can be played again on its own."""
    random = Random(match_id)
    level = random.uniform(*skill)
    skills = [round(min(max(level + SKILL_SPREAD * random.uniform(-1, 1), skill[0]), skill[1]), 2) for _ in range(10)]
    return record(match_id, Match([scripted_player(own, random) for own in skills], random), skills, state_every_s)


def record(
    match_id: str, match: Match, skills: Sequence[float | None] = (None,) * 10, state_every_s: int = 1
) -> Recording:
    """Play a match out. The recording holds what heroes hit and where they stood, never what they chose."""
    world, result = match.world, Recording(match_id, HOK.key, "simulator")
    first_s = Random(f"{match_id} states").randrange(state_every_s)  # so that sparse states cover all times
    while not match.is_over:
        if world.now_s % state_every_s == first_s:
            for state in match.states.values():
                result.add_state(state)
        time_ms, standing = 1000 * world.now_s, list(world.towers)
        for hero, target, at in match.play_second():
            if target is None and stands_in_group(HOK, hero.side, at, [mate.at for mate in world.living[hero.side]]):
                target = "teammates"
            if target is not None:
                result.detections.add((hero.slot, time_ms, detect(HOK, hero.side, target, at, standing)))
    for hero, skill in zip(world.heroes, skills, strict=True):
        result.players.append(recording.Player(hero.slot, hero.side, world.winner and world.winner == hero.side, skill))
    return result
