"""Relabel a frames file or a bundle, and sum up what changed."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import polars as pl

from tig_data.actions import KEYS
from tig_data.bundle.horizon import labels_from
from tig_data.bundle.reading import Bundle, bundle_folder, open_bundle
from tig_data.bundle.writing import write_bundle
from tig_data.errors import TigError
from tig_data.files.inputs import PathLike, Paths, as_paths, suffix_of
from tig_data.files.read import PARQUET, read_table
from tig_data.files.write import check_format, write_table
from tig_data.labelling import LABEL_COLUMNS, as_text, label_rows, needed_columns, settle
from tig_data.priorities import Priorities
from tig_data.schema.documents import Labelling
from tig_data.schema.frame import LabelSource
from tig_data.spelling import find_action
from tig_data.windows import Window


@dataclass(frozen=True)
class RelabelSummary:
    settings: Labelling
    by_source: dict[str, int]
    before: dict[str, int]  # the earlier labels or, if there were none, the detections
    after: dict[str, int]

    def __str__(self) -> str:
        rows = sum(self.by_source.values())
        sources = ", ".join(f"{self.by_source.get(source, 0):,} {source}" for source in get_args(LabelSource))
        keys = sorted((k for k in KEYS if k in self.before or k in self.after), key=lambda k: -self.after.get(k, 0))
        return "\n".join(
            [
                f"Labelled {rows:,} rows (fill {self.settings.fill}, overwrite {self.settings.overwrite}): {sources}.",
                f"{'label':<26}{'before':>11}{'after':>11}",
                *(f"{key:<26}{self.before.get(key, 0):>11,}{self.after.get(key, 0):>11,}" for key in keys),
            ]
        )


def relabel_file(
    source: Paths,
    output: PathLike,
    priorities: Priorities | None = None,
    fill: str | None = None,
    overwrite: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> RelabelSummary:
    """Relabel frames into a file, or a bundle into a bundle. A bundle keeps the settings that aren't given."""
    paths, output = as_paths(source), Path(output)
    table_file = [Path(priorities)] if priorities and not isinstance(priorities, Mapping) else []
    if len(paths) == 1 and bundle_folder(paths[0]):
        return _relabel_bundle(open_bundle(paths[0]), output, priorities, fill, overwrite)
    check_format(output)
    table = read_table(paths, columns)
    with table.naming_places():
        games = table.plain("game").get_column("game", default=None)
        settings = settle("paper" if priorities is None else priorities, fill, overwrite, games)
        table.require(*needed_columns(settings))
        flat = table.plain(*needed_columns(settings), "label")
        labels = label_rows(flat, settings)

    if suffix_of(output) in PARQUET:
        table = table.with_typed_states()
    # A column that is read as an input must survive, even if its name is that of an output.
    inputs = {ours: theirs for ours, theirs in table.names.items() if ours not in LABEL_COLUMNS}
    renames = {theirs: ours for ours, theirs in inputs.items() if theirs in LABEL_COLUMNS}
    kept = table.rows.rename(renames).drop(LABEL_COLUMNS, strict=False)
    write_table(
        pl.concat([kept, as_text(labels.lazy())], how="horizontal"),
        output,
        [*table.paths, *table_file],
        {renames.get(name, name) for name in table.json_columns} - set(LABEL_COLUMNS),
        {
            "labelling": settings.model_dump(),
            "columns": {ours: theirs for ours, theirs in inputs.items() if theirs not in (ours, *renames)},
        },
    )
    return _summary(settings, flat["label" if "label" in flat else "action"], labels)


def _relabel_bundle(
    bundle: Bundle, output: Path, priorities: Priorities | None, fill: str | None, overwrite: str | None
) -> RelabelSummary:
    manifest, earlier = bundle.manifest, bundle.manifest.labelling
    if manifest.horizon_ms is None:
        raise TigError(f"{bundle.folder}: its frames had no `action` column, so it has nothing to relabel from")
    if output.suffix.lower() in (".parquet", ".jsonl", ".json", ".csv", ".tsv", ".gz"):
        raise TigError(f"{output}: relabelling a bundle gives a bundle, so the output names a folder")
    if earlier:
        priorities = earlier.priorities if priorities is None else priorities
        if not Window.parse(earlier.fill).in_frames:
            fill, overwrite = fill or earlier.fill, overwrite or earlier.overwrite
    settings = settle("paper" if priorities is None else priorities, fill, overwrite, pl.Series([manifest.game]))
    for window in map(Window.parse, (settings.fill, settings.overwrite)):
        if window.in_frames or window.size > manifest.horizon_ms:
            raise TigError(
                f"{bundle.folder}: a window of {window} needs the frames; the bundle keeps each row's detections "
                f"for {Window(manifest.horizon_ms)}, by time"
            )
    rows = pl.concat(bundle.rows(split).with_columns(split=pl.lit(split)) for split in bundle.splits).collect()
    labels = labels_from(rows["detections"], settings)
    # Under other labels it is no longer the published bundle of that name.
    manifest = manifest.model_copy(update={"labelling": settings, "name": None})
    write_bundle(rows.with_columns(labels["label"].cast(pl.String)), manifest, output, bundle.paths)
    return _summary(settings, rows["label"], labels)


def _summary(settings: Labelling, before: pl.Series, labels: pl.DataFrame) -> RelabelSummary:
    earlier: dict[str, int] = {}
    for spelling, count in before.drop_nulls().value_counts().iter_rows():
        if key := find_action(spelling):
            earlier[key] = earlier.get(key, 0) + count
    by_source, after = (dict(labels[name].value_counts().iter_rows()) for name in ("label_source", "label"))
    return RelabelSummary(settings, by_source, earlier, after)
