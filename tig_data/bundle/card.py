"""A bundle's dataset card."""

import re
from collections.abc import Mapping, Sequence

import polars as pl
import yaml

from tig_data.game import load_game
from tig_data.schema.documents import BundleManifest
from tig_data.sources import SOURCES


def card(manifest: BundleManifest, rows: Mapping[str, pl.LazyFrame]) -> str:
    """`rows` are by split."""
    game = load_game(manifest.game)
    splits = list(rows)
    title = f"{game.name} macro actions" + (" (simulated)" if manifest.simulated else "")
    data_files = [{"split": split, "path": f"data/{split}-*.parquet"} for split in splits]
    front = {"pretty_name": title, "configs": [{"config_name": "default", "data_files": data_files}]}

    won = pl.col("won")
    figures = (pl.len(), pl.col("match_id").n_unique(), won.sum(), won.not_().sum().alias("lost"))
    sizes = [[split, *part.select(figures).collect().row(0)] for split, part in rows.items()]
    counts = [dict(part.group_by("label").len().collect().rows()) for part in rows.values()]
    labels = [[key, *(count.get(key, 0) for count in counts)] for key in manifest.candidates]
    sections = [
        f"---\n{yaml.safe_dump(front, sort_keys=False)}---\n# {title}",
        "Each row is what one player could see (`state`), and the macro action that came next (`label`).",
        "## Where the data came from",
        *map(_origin, (manifest.source or "").split("+")),
        _method(manifest),
        "## Splits",
        _table(["split", "rows", "matches", "won", "lost"], sizes),
        "## Labels",
        _table(["label", *splits], labels),
    ]
    return "\n\n".join(sections) + "\n"


def _origin(source: str) -> str:
    if source in SOURCES:
        return SOURCES[source].origin
    plain = re.sub(r"[`\s]+", " ", source)  # inside a code span, the user's text stays text
    return f"Frames from the source `{plain}`." if source else "The frames name no source."


def _method(manifest: BundleManifest) -> str:
    labelling, filters = manifest.labelling, manifest.filters
    sentences = [
        f"Labels come from rules, with a fill window of {labelling.fill} and an overwrite window of "
        f"{labelling.overwrite}; `manifest.json` has the priorities."
        if labelling
        else "The labels came with the frames, and how they were made is not recorded.",
        f"One random living frame per player and minute is kept (seed {manifest.seed}).",
        f"Players have a skill of at least {filters.min_skill}." if filters.min_skill is not None else "",
        f"A match gives at most {filters.max_rows_per_match} rows." if filters.max_rows_per_match else "",
        "A match lies in one split, chosen by a hash of its id.",
        "`won` and `detections` tell the future: never show them to a model.",
    ]
    return " ".join(filter(None, sentences))


def _table(header: list[str], rows: Sequence[Sequence[object]]) -> str:
    lines: list[Sequence[object]] = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
