"""Outputs that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from polars.exceptions import ComputeError

from tig_data.errors import TigError


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    target = path.resolve()
    if any(target == file or target in file.parents for file in map(Path.resolve, inputs)):
        raise TigError(f"{path}: the output would replace its own input; choose another name")


def check_file(path: Path, inputs: Iterable[Path]) -> None:
    check_output(path, inputs)
    if path.exists() and not path.is_file():
        raise TigError(f"{path}: this is a folder or a device, and the output is a file")


def check_folder(path: Path, replaceable: Iterable[Path]) -> None:
    if path.exists() and not path.is_dir():
        raise TigError(f"{path}: this is a file, and the output is a folder")
    allowed = set(replaceable)
    if other := next((f for f in path.rglob("*") if not f.is_dir() and f not in allowed), None):
        raise TigError(f"{path}: the folder holds {other.relative_to(path)}, which would be lost; choose another")


@contextmanager
def new_file(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A place to write, which replaces `path` if the block ends well."""
    check_file(path, inputs)
    with _workspace(path) as workspace:
        yield workspace / path.name
        with (workspace / path.name).open("rb+") as written:
            os.fsync(written.fileno())  # some file systems report a full disk only now
        (workspace / path.name).replace(path.resolve())


@contextmanager
def new_folder(path: Path, inputs: Iterable[Path] = (), replaceable: Iterable[Path] = ()) -> Iterator[Path]:
    """A folder to fill, which replaces `path` if the block ends well. Only `replaceable` files may be lost."""
    check_output(path, inputs)
    check_folder(path, replaceable)
    with _workspace(path) as workspace:
        (workspace / "new").mkdir()
        yield workspace / "new"
        target = path.resolve()
        try:
            if target.exists():
                target.rename(workspace / "old")
            (workspace / "new").rename(target)
        finally:
            if not target.exists() and (workspace / "old").exists():
                (workspace / "old").rename(target)


@contextmanager
def _workspace(path: Path) -> Iterator[Path]:
    """A hidden folder beside the output, so that moving from it is atomic."""
    target = path.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        workspace = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=target.parent))
        try:
            yield workspace
        finally:
            shutil.rmtree(workspace, ignore_errors=True)
    except OSError as error:
        raise TigError(f"{path}: not written: {error.strerror or error}") from None
    except ComputeError as error:
        if "IO error" not in str(error):  # which is how the Parquet writer reports a full disk
            raise
        raise TigError(f"{path}: not written: {str(error).rpartition('IO error: ')[2]}") from None
