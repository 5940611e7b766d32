"""From labelled frames to a bundle."""

from collections.abc import Mapping
from itertools import chain
from pathlib import Path

import polars as pl

from tig_data.bundle.horizon import detections_after, labels_from
from tig_data.bundle.reading import Bundle
from tig_data.bundle.sampling import sample
from tig_data.bundle.writing import write_bundle
from tig_data.errors import RowError, TigError
from tig_data.files.inputs import PathLike, Paths
from tig_data.files.read import read_table
from tig_data.files.table import Table
from tig_data.game import Game, load_game
from tig_data.labelling import action_keys, only_game, settle, whole_numbers
from tig_data.schema.base import FORMAT_VERSION
from tig_data.schema.documents import BundleManifest, Filters, Labelling
from tig_data.sources import SOURCES, candidates
from tig_data.validation.leaks import account_hits, state_hits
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
) -> Bundle:
    """Sample labelled frames into a bundle. `horizon` is the longest window it can later be relabelled with."""
    table = read_table(frames, columns)
    table.require("match_id", "player_id", "time_ms", "state")
    if "label" not in table.names:
        raise TigError(
            f"{table}: no column 'label'; run `tigdata relabel` first, or map yours with --column label=NAME"
        )
    filters = Filters(min_skill=min_skill, max_rows_per_match=max_rows_per_match)
    with table.naming_places():
        game = load_game(only_game(table.plain("game").get_column("game", default=None)))
        flat = _flat_columns(table)
        chosen = _choose(flat, seed, filters, table)

    labelling = _noted_labelling(table)
    horizon_ms = _horizon_ms(horizon, game, labelling) if "action" in table.names else None
    detections = detections_after(flat, chosen["index"], horizon_ms or 0)
    if horizon_ms is not None:
        labelling = _if_true(labelling or settle("paper", None, None, pl.Series([game.key])), detections, chosen)

    all_states = table.rows.select(table.typed("state")).with_row_index("index")
    states = all_states.filter(pl.col("index").is_in(chosen["index"].implode())).collect()
    with table.naming_places():
        _refuse_leaks(states, flat, game)
    rows = chosen.select(
        pl.concat_str("match_id", "player_id", "time_ms", separator=":").alias("id"),
        "match_id",
        "player_id",
        "time_ms",
        pl.lit(game.key).alias("game"),
        "won",
        states["state"].gather(states["index"].search_sorted(chosen["index"])),
        pl.col("label").cast(pl.String),
        detections,
        "split",
    )
    sources = chosen["source"].unique().sort().to_list()
    offered = {key for source in sources for key in candidates(game, source)}
    offered |= {*rows["label"], *detections.explode().struct["action"].unique()}
    manifest = BundleManifest(
        format_version=FORMAT_VERSION,
        name=name,
        game=game.key,
        source="+".join(filter(None, sources)) or None,
        simulated=any(SOURCES[source].simulated for source in sources if source in SOURCES),
        candidates=[key for key in game.actions if key in offered],
        labelling=labelling,
        horizon_ms=horizon_ms,
        filters=filters,
        seed=seed,
        files=[],
    )
    return write_bundle(rows, manifest, Path(output), table.paths)


def _flat_columns(table: Table) -> pl.DataFrame:
    for column in ("state", "won", "skill", "source"):
        for index, fault in table.faults(column) if column in table.names else ():
            raise RowError(index, f"{fault.field}: {fault.message}. `tigdata validate` lists every fault")
    plain = table.plain("match_id", "player_id", "time_ms", "action", "label")
    facts = table.rows.select(
        table.typed("won"),
        table.typed("skill"),
        table.typed("source"),
        alive=table.typed("state").struct["main_player"].struct["alive"],
    ).with_row_index()
    return facts.collect().with_columns(
        plain["match_id"].cast(pl.String),
        plain["player_id"].cast(pl.Int64 if plain["player_id"].dtype.is_integer() else pl.String),
        whole_numbers(plain["time_ms"]),
        action_keys(plain["label"]),
        action_keys(plain.get_column("action", default=pl.Series("action", [None] * plain.height))),
    )


def _refuse_leaks(states: pl.DataFrame, flat: pl.DataFrame, game: Game) -> None:
    """A bundle is made to be shared and trusted, so it takes no account, hidden enemy or impossible action."""
    for hit in chain(account_hits(flat["player_id"].cast(pl.String)), state_hits(states.lazy())):
        raise RowError(hit.row, f"{hit.field}: {hit.message}. `tigdata validate` lists every fault")
    for column in ("action", "label"):
        for index, key in flat.filter(pl.col(column).is_in(game.lacks_actions)).select("index", column).head(1).rows():
            raise RowError(index, f"{column}: {game.name} has no {key}")


def _choose(flat: pl.DataFrame, seed: int, filters: Filters, table: Table) -> pl.DataFrame:
    living = flat.filter("alive")
    for name in ("match_id", "player_id", "label", *(["skill"] if filters.min_skill is not None else [])):
        if living[name].has_nulls():
            cause = "skill is unknown, so --min-skill cannot be applied" if name == "skill" else f"{name} is empty"
            raise RowError(living.filter(pl.col(name).is_null())["index"][0], cause)
    chosen = sample(living, seed, filters)
    if living.is_empty():
        raise TigError(f"{table}: no row has a state with a living main player")
    if filters.min_skill is not None and not (living["skill"] >= filters.min_skill).any():
        raise TigError(f"{table}: no player has a skill of {filters.min_skill}; the best has {living['skill'].max()!s}")
    if chosen.is_empty():
        raise TigError(f"{table}: a bundle has as many won as lost rows in each split, and no split has both")
    return chosen


def _noted_labelling(table: Table) -> Labelling | None:
    """The settings that `tigdata relabel` noted in the files, if all agree."""
    notes = [part.notes.get("labelling") for part in table.parts]
    return Labelling(**notes[0]) if notes[0] and notes.count(notes[0]) == len(notes) else None


def _if_true(labelling: Labelling, detections: pl.Series, rows: pl.DataFrame) -> Labelling | None:
    """Settings are recorded only if they give the labels. Those in frames cannot be checked."""
    if Window.parse(labelling.fill).in_frames:
        return labelling
    return labelling if (labels_from(detections, labelling)["label"] == rows["label"]).all() else None


def _horizon_ms(horizon: str | None, game: Game, labelling: Labelling | None) -> int:
    wanted = Window.parse(horizon or game.windows.horizon)
    if wanted.in_frames:
        raise TigError(f"the horizon is a duration, like 60s, and not {horizon}")
    windows = map(Window.parse, (labelling.fill, labelling.overwrite) if labelling else ())
    return min(max([wanted.size, *(window.size for window in windows if not window.in_frames)]), 2**31 - 1)
