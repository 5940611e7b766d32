"""Find input files and open them."""

import codecs
import glob
import gzip
import io
import os
import unicodedata
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tig_data.errors import TigError

NOT_UTF8 = 'not UTF-8 text; save it as UTF-8 (in a spreadsheet, "CSV UTF-8")'

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def suffix_of(path: Path) -> str:
    """The suffix that names the format, in lower case and without .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def find_files(paths: Paths, suffixes: Collection[str] | None = None) -> list[Path]:
    """Each file that the paths, folders and globs name, once. In folders, only those with the suffixes count."""
    found: dict[Path, Path] = {}
    for given in as_paths(paths):
        matches = [given] if given.exists() else sorted(map(Path, glob.glob(str(given), recursive=True)))  # noqa: PTH207
        if not matches:
            raise TigError(f"{given}: no such file or folder")
        for match in matches:
            inside = (f for f in _walk(match) if suffixes is None or suffix_of(f) in suffixes)
            for file in inside if match.is_dir() else [match]:
                found.setdefault(file.resolve(), file)
    return list(found.values())


def _walk(folder: Path) -> Iterator[Path]:
    # glob follows links to folders and leaves out hidden files, our own unfinished outputs among them.
    names = sorted(glob.glob("**", root_dir=folder, recursive=True))  # noqa: PTH207
    return (folder / name for name in names if (folder / name).is_file())


@contextmanager
def open_bytes(path: Path) -> Iterator["io.BufferedReader[io.FileIO] | gzip.GzipFile"]:
    """A file's content, unzipped if it is gzip, and past any byte-order mark."""
    try:
        with io.BufferedReader(io.FileIO(path), 2**16) as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            start = stream.peek(4)
            if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or start[1:4:2] == b"\0\0":
                raise TigError(f"{path}: UTF-16, {NOT_UTF8}")
            if start.startswith(codecs.BOM_UTF8):
                stream.read(3)
            yield stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise TigError(f"{path}: damaged gzip file ({error})") from None


def is_gzip(path: Path) -> bool:
    with open_bytes(path) as stream:
        return isinstance(stream, gzip.GzipFile)


def read_bytes(path: Path, limit: int) -> bytes:
    with open_bytes(path) as stream:
        data = bytearray()
        while len(data) <= limit and (chunk := stream.read(2**20)):
            data += chunk
    if len(data) > limit:
        raise TigError(f"{path}: larger than the limit of {limit // 2**20} MiB for this kind of file")
    return bytes(data)


def plain_yaml(text: str) -> str:
    """Tabs, no-break spaces and full-width colons are not YAML, but editors put them in."""
    return unicodedata.normalize("NFKC", text).expandtabs(2)
