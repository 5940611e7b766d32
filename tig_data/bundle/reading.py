"""Open a bundle."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import polars as pl

from tig_data.errors import TigError
from tig_data.files.formats import check_version
from tig_data.files.inputs import PathLike, read_bytes
from tig_data.files.json_records import decode_json
from tig_data.schema.documents import BundleManifest, DataFile, Split
from tig_data.schema.faults import Checker
from tig_data.schema.publish import json_schema

BUILTIN = "builtin"
MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: BundleManifest

    def __str__(self) -> str:
        counts = {split: sum(f.rows for f in self.manifest.files if f.split == split) for split in get_args(Split)}
        sizes = ", ".join(f"{rows:,} {split}" for split, rows in counts.items())
        warning = "" if counts["test"] else "\nNo match fell into the test split, so it cannot be scored: add matches."
        return f"Bundle {self.title}: {sizes} rows; {len(self.manifest.candidates)} candidates.{warning}"

    @property
    def splits(self) -> list[str]:
        return list(dict.fromkeys(file.split for file in self.manifest.files))

    @property
    def paths(self) -> list[Path]:
        return [self.folder / file.path for file in self.manifest.files]

    @property
    def title(self) -> str:
        """How results name this bundle: the name, a digest of the content, and whether it is simulated."""
        content = " ".join([*(file.sha256 for file in self.manifest.files), *self.manifest.candidates])
        name = f"{self.manifest.name or self.folder.resolve().name}@{hashlib.sha256(content.encode()).hexdigest()[:8]}"
        return f"{name} (simulated)" if self.manifest.simulated else name

    def rows(self, split: str) -> pl.LazyFrame:
        """A split's rows, once its files are known to be those that the manifest lists."""
        files = [file for file in self.manifest.files if file.split == split]
        if not files:
            raise TigError(f"{self.folder}: the bundle has no {split} rows; it needs more matches")
        for file in files:
            if problem := checksum_problem(self.folder, file):
                raise TigError(f"{self.folder / file.path}: {problem}")
        return pl.scan_parquet([self.folder / file.path for file in files], glob=False, hive_partitioning=False)


def bundle_folder(path: PathLike) -> Path | None:
    """The bundle that a path names, if it names one."""
    if str(path) == BUILTIN:
        return Path(__file__).parent.parent / BUILTIN
    given = Path(path).expanduser()
    folder = given.parent if given.name == MANIFEST else given
    return folder if (folder / MANIFEST).is_file() else None


def open_bundle(path: PathLike = BUILTIN) -> Bundle:
    """Open the bundle in a folder, or the one that ships, named `builtin`."""
    folder = bundle_folder(path)
    if folder is None:
        cause = f"it has no {MANIFEST}" if Path(path).exists() else "no such folder"
        raise TigError(f"{path}: not a bundle ({cause}); `tigdata bundle` makes one")
    document = read_manifest(folder)
    for fault in Checker(json_schema("bundle_manifest")).faults(document):
        raise TigError(f"{folder / MANIFEST}: {fault.field}: {fault.message}")
    return Bundle(folder, BundleManifest.model_validate(document))


def read_manifest(folder: Path) -> object:
    try:
        document = decode_json(read_bytes(folder / MANIFEST, MAX_MANIFEST_BYTES))
    except ValueError as error:
        raise TigError(f"{folder / MANIFEST}: {error}") from None
    check_version(folder / MANIFEST, document.get("format_version") if isinstance(document, dict) else None)
    return document


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum_problem(folder: Path, file: DataFile) -> str | None:
    if not (folder / file.path).is_file():
        return "the manifest lists this file, and it is missing"
    if checksum(folder / file.path) != file.sha256:
        return "its SHA-256 checksum differs from the manifest's: the file was changed or damaged"
    return None
