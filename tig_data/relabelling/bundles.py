"""Relabel a bundle from the detections that it keeps."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

from tig_data.bundle.horizon import labels_from
from tig_data.bundle.reading import Bundle, checksum_problem
from tig_data.bundle.writing import Saved, check_bundle_output, save_file, write_bundle
from tig_data.errors import TigError
from tig_data.labelling.columns import as_text
from tig_data.labelling.settings import settle
from tig_data.priorities import Priorities
from tig_data.relabelling.summary import RelabelSummary, Tally, summary, tally
from tig_data.schema.documents import DataFile, Labelling
from tig_data.shards.pieces import Shelf
from tig_data.shards.running import Workers, start_run
from tig_data.windows import Window


def relabel_bundle(
    bundle: Bundle,
    output: Path,
    priorities: Priorities | None,
    fill: str | None,
    overwrite: str | None,
    workers: Workers | int | None,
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
    settings = settle("paper" if priorities is None else priorities, fill, overwrite, manifest.game)
    for window in map(Window.parse, (settings.fill, settings.overwrite)):
        if window.in_frames or window.size > manifest.horizon_ms:
            raise TigError(
                f"{bundle.folder}: a window of {window} needs the frames; the bundle keeps each row's detections "
                f"for {Window(manifest.horizon_ms)}, by time"
            )
    check_bundle_output(output, bundle.paths)
    with start_run(workers, output) as run:
        [folder] = run.reachable([bundle.folder])
        jobs = [(folder / file.path, file) for file in manifest.files]
        results = run.map("Labelling", _relabel_data_file, jobs, settings, kind="stream")
        # Under other labels it is no longer the published bundle of that name.
        manifest = manifest.model_copy(update={"labelling": settings, "name": None})
        write_bundle([saved for saved, _ in results], manifest, output, bundle.paths)
    return summary(settings, [counts for _, counts in results])


def _relabel_data_file(shelf: Shelf, job: tuple[Path, DataFile], settings: Labelling) -> tuple[Saved, Tally]:
    path, file = job
    if problem := checksum_problem(path.parents[1], file):
        raise TigError(f"{path}: {problem}")
    rows = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    flat = rows.select("detections", "label").collect()
    labels = labels_from(flat["detections"], settings)
    new = pl.concat([rows.drop("label"), as_text(labels.lazy().select("label"))], how="horizontal")
    saved = save_file(shelf, file.split, new.select(cs.by_name(rows.collect_schema())), flat.height)
    return saved, tally(flat["label"], labels)
