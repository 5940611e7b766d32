"""From labelled frames to a bundle."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from tig_data.bundle.reading import Bundle
from tig_data.bundle.sampling import balance_limits
from tig_data.bundle.shuffling import shuffled_files
from tig_data.bundle.steps import WIDE_ROWS, add_states, check_block, sample_shard
from tig_data.bundle.writing import check_bundle_output, write_bundle
from tig_data.errors import TigError
from tig_data.files.inputs import PathLike, Paths
from tig_data.files.read import find_tables, read_table
from tig_data.files.table import Table
from tig_data.files.write import WIDE_GROUP
from tig_data.game import Game, load_game
from tig_data.labelling.settings import settle
from tig_data.schema.base import FORMAT_VERSION
from tig_data.schema.documents import BundleManifest, Filters, Labelling
from tig_data.shards.matches import survey
from tig_data.shards.pieces import SHARD_ROWS, Piece
from tig_data.shards.regrouping import key_range, regroup
from tig_data.shards.running import Run, Workers, start_run
from tig_data.sources import candidates, known_sources
from tig_data.windows import Window


def make_bundle(
    frames: Paths,
    output: PathLike,
    seed: int = 0,
    min_skill: float | None = None,
    max_rows_per_match: int | None = None,
    columns: Mapping[str, str] | None = None,
    horizon: str | None = None,
    name: str | None = None,
    workers: Workers | int | None = None,
) -> Bundle:
    """Sample labelled frames into a bundle. `horizon` is the longest window it can later be relabelled with."""
    files = find_tables(frames, columns := columns or {})
    filters = Filters(min_skill=min_skill, max_rows_per_match=max_rows_per_match)
    check_bundle_output(output := Path(output), files)
    with start_run(workers, output) as run:
        table = read_table(run, files, columns)
        table.require("match_id", "player_id", "time_ms", "state")
        if "label" not in table.names:
            raise TigError(
                f"{table}: no column 'label'; run `tigdata relabel` first, or map yours with --column label=NAME"
            )
        game, labelling = load_game(survey(run, table).game), _noted_labelling(table)
        horizon_ms = _horizon_ms(horizon, game, labelling) if "action" in table.names else None
        presumed = None if horizon_ms is None else labelling or settle("paper", None, None, game.key)

        flat = _flat_rows(run, table, game, filters)
        samples = run.map("Sampling", sample_shard, regroup(run, flat, SHARD_ROWS), seed, filters, horizon_ms or 0)
        draws = defaultdict(list)
        for outcome, piece in (each for sample in samples for each in sample.draws):
            draws[outcome].append(piece)
        shards = regroup(run, (sample.rows for sample in samples), WIDE_ROWS)
        jobs = [(shard, table.slice(low, high + 1)) for shard in shards for low, high in [key_range(shard)]]
        limits = list(balance_limits(run, draws).items())
        filled = run.map("Adding states", add_states, jobs, limits, game.key, presumed)
        if not any(each.splits for each in filled):
            raise TigError(f"{table}: a bundle has as many won as lost rows in each split, and no split has both")

        sources = {source for each in filled for source in each.sources}
        offered = {key for source in sources for key in candidates(game, source)}.union(*(f.actions for f in filled))
        manifest = BundleManifest(
            format_version=FORMAT_VERSION,
            name=name,
            game=game.key,
            source="+".join(sorted(filter(None, sources))) or None,
            simulated=any(source.simulated for source in known_sources(sources)),
            candidates=[key for key in game.actions if key in offered],
            labelling=(presumed or labelling) if all(each.labels_follow for each in filled) else None,
            horizon_ms=horizon_ms,
            filters=filters,
            seed=seed,
            files=[],
        )
        return write_bundle(shuffled_files(run, [each.splits for each in filled]), manifest, output, files)


def _flat_rows(run: Run, table: Table, game: Game, filters: Filters) -> list[Piece]:
    is_json = table.names["state"] in table.json_columns
    blocks = run.map(
        "Checking", check_block, table.blocks(2 * WIDE_GROUP), game.key, filters, kind="python" if is_json else "polars"
    )
    if not any(block.living for block in blocks):
        raise TigError(f"{table}: no row has a state with a living main player")
    if filters.min_skill is not None and (best := max(block.best_skill for block in blocks)) < filters.min_skill:
        raise TigError(f"{table}: no player has a skill of {filters.min_skill}; the best has {best}")
    return [block.rows for block in blocks]


def _noted_labelling(table: Table) -> Labelling | None:
    """The settings that `tigdata relabel` noted in the files, if all agree."""
    notes = [part.notes.get("labelling") for part in table.parts]
    return Labelling(**notes[0]) if notes[0] and notes.count(notes[0]) == len(notes) else None


def _horizon_ms(horizon: str | None, game: Game, labelling: Labelling | None) -> int:
    wanted = Window.parse(horizon or game.windows.horizon)
    if wanted.in_frames:
        raise TigError(f"the horizon is a duration, like 60s, and not {horizon}")
    windows = map(Window.parse, (labelling.fill, labelling.overwrite) if labelling else ())
    return min(max([wanted.size, *(window.size for window in windows if not window.in_frames)]), 2**31 - 1)
