"""The recipe of the built-in bundle."""

import math
from itertools import count, islice
from pathlib import Path

from tig_data.bundle.building import make_bundle
from tig_data.bundle.reading import Bundle
from tig_data.bundle.sampling import split_of
from tig_data.bundle.writing import check_bundle_output
from tig_data.files.inputs import PathLike
from tig_data.relabelling.frames import relabel_file
from tig_data.shards.running import Workers, start_run
from tig_data.simulator.simulating import match_id, simulate_named

NAME = "hok-sim-v1"  # raise the version whenever the simulator's matches change
SEED = 2027
MATCHES = {"train": 900, "validation": 100, "test": 520}
SKILL = (0.7, 1.0)
ROWS_PER_MATCH = 30
STATE_EVERY_S = 29  # a bundle keeps one state a minute, so recording every second would be waste


def simulate_bundle(
    output: PathLike, seed: int = SEED, scale: float = 1, workers: Workers | int | None = None
) -> Bundle:
    """Simulate, relabel and bundle. The defaults give the built-in bundle."""
    check_bundle_output(Path(output))
    # A match's id decides its split, so only the ids that each split needs are played.
    ids: list[str] = []
    for split, matches in MATCHES.items():
        fitting = (name for number in count() if split_of(name := match_id(seed, number)) == split)
        ids += islice(fitting, math.ceil(matches * scale))
    with start_run(workers, Path(output)) as run:
        frames, labelled = run.folder / "frames.parquet", run.folder / "labelled.parquet"
        simulate_named(ids, frames, SKILL, STATE_EVERY_S, workers)
        relabel_file(frames, labelled, workers=workers)
        title = NAME if (seed, scale) == (SEED, 1) else None
        return make_bundle(labelled, output, seed, SKILL[0], ROWS_PER_MATCH, name=title, workers=workers)
