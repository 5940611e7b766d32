"""The suffixes of tables, and what is noted in a Parquet file."""

from pathlib import Path

from tig_data.errors import TigError
from tig_data.files.inputs import suffix_of
from tig_data.schema.base import FORMAT_VERSION

PARQUET = (".parquet", ".pq")
JSON = (".jsonl", ".ndjson", ".json")
SHEET = (".csv", ".tsv")
NOTES_KEY = "think_in_games"
NESTED = ("state", "detections")


class NewerFormatError(TigError):
    pass


def unit_of(path: Path) -> str:
    return "row" if suffix_of(path) in PARQUET else "line"


def check_version(path: Path, version: object) -> None:
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise NewerFormatError(
            f"{path}: format version {version} is newer than this release reads ({FORMAT_VERSION}); upgrade it"
        )
