"""Write a bundle's folder."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, get_args

import polars as pl

from tig_data.bundle.card import card
from tig_data.bundle.reading import MANIFEST, Bundle, bundle_folder, checksum, open_bundle
from tig_data.files.outputs import check_folder, check_output, new_folder
from tig_data.schema.documents import BundleManifest, DataFile, Split
from tig_data.schema.publish import MODELS, write_schemas
from tig_data.shards.pieces import Shelf

ROWS_PER_FILE = 250_000
ROW_GROUP = 10_000


class Saved(NamedTuple):
    """A data file among a run's shards."""

    path: str
    split: Split
    rows: int
    sha256: str


def save_file(shelf: Shelf, split: Split, rows: pl.LazyFrame, height: int) -> Saved:
    draft, final = shelf.reserve()
    rows.sink_parquet(draft, row_group_size=ROW_GROUP)
    return Saved(str(final), split, height, checksum(draft))


def write_bundle(saved: Sequence[Saved], manifest: BundleManifest, output: Path, inputs: Iterable[Path]) -> Bundle:
    """The manifest's list of files is filled in."""
    with new_folder(output, inputs, _own_files(output)) as folder:
        (folder / "data").mkdir()
        files, rows = [], {}
        for split in get_args(Split):
            own = [file for file in saved if file.split == split]
            for number, file in enumerate(own):
                path = f"data/{split}-{number:05}-of-{len(own):05}.parquet"
                shutil.copyfile(file.path, folder / path)
                files.append(DataFile(path=path, split=split, rows=file.rows, sha256=file.sha256))
            if own:
                rows[split] = pl.scan_parquet([file.path for file in own], glob=False, hive_partitioning=False)
        manifest = manifest.model_copy(update={"files": files})
        (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8", newline="\n")
        (folder / "README.md").write_text(card(manifest, rows), encoding="utf-8", newline="\n")
        write_schemas(folder / "schemas")
    return Bundle(output, manifest)


def check_bundle_output(output: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse now what would be refused after all the work."""
    check_output(output, inputs)
    check_folder(output, _own_files(output))


def _own_files(folder: Path) -> list[Path]:
    """What an earlier bundle in this folder consists of."""
    if bundle_folder(folder.absolute()) is None:
        return []
    data = [file.path for file in open_bundle(folder.absolute()).manifest.files]
    schemas = [f"schemas/{name}.schema.json" for name in MODELS]
    return [folder / name for name in (MANIFEST, "README.md", *schemas, *data)]
