"""Write a bundle's folder."""

from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import polars as pl

from tig_data.bundle.card import card
from tig_data.bundle.reading import MANIFEST, Bundle, bundle_folder, checksum, open_bundle
from tig_data.files.outputs import check_folder, new_folder
from tig_data.schema.documents import BundleManifest, DataFile, Split
from tig_data.schema.publish import MODELS, write_schemas

ROWS_PER_FILE = 250_000


def write_bundle(rows: pl.DataFrame, manifest: BundleManifest, output: Path, inputs: Iterable[Path]) -> Bundle:
    """Write rows by their `split` column. The manifest's list of files is filled in."""
    with new_folder(output, inputs, _own_files(output)) as folder:
        (folder / "data").mkdir()
        files = []
        for split in get_args(Split):
            shards = list(rows.filter(split=split).drop("split").iter_slices(ROWS_PER_FILE))
            for number, shard in enumerate(shards):
                path = f"data/{split}-{number:05}-of-{len(shards):05}.parquet"
                shard.write_parquet(folder / path, row_group_size=10_000)
                files.append(DataFile(path=path, split=split, rows=shard.height, sha256=checksum(folder / path)))
        manifest = manifest.model_copy(update={"files": files})
        (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8", newline="\n")
        (folder / "README.md").write_text(card(manifest, rows), encoding="utf-8", newline="\n")
        write_schemas(folder / "schemas")
    return Bundle(output, manifest)


def check_bundle_output(output: Path) -> None:
    """Refuse now what would be refused after all the work."""
    check_folder(output, _own_files(output))


def _own_files(folder: Path) -> list[Path]:
    """What an earlier bundle in this folder consists of."""
    if bundle_folder(folder.absolute()) is None:
        return []
    data = [file.path for file in open_bundle(folder.absolute()).manifest.files]
    schemas = [f"schemas/{name}.schema.json" for name in MODELS]
    return [folder / name for name in (MANIFEST, "README.md", *schemas, *data)]
