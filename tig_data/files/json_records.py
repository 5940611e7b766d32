"""The rows of JSON Lines files and JSON arrays, each with its place and its own text."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tig_data.errors import TigError
from tig_data.files.inputs import NOT_UTF8, open_bytes, read_bytes, suffix_of
from tig_data.files.lines import BARE_RETURNS, Line, read_lines

MAX_NESTING = 128
MAX_ARRAY_BYTES = 2**30
TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"

_NOT_BRACKETS = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++', re.DOTALL)
_HINTS = {
    rb"NaN|Infinity": "JSON has no NaN or Infinity: write null",
    rb"\}\r\{": BARE_RETURNS,
    rb"^```": "remove the Markdown fence",
    rb"^(//|#)": "JSON has no comments",
}


class Record(NamedTuple):
    """One row of a text file: its values, or why it has none."""

    line: int
    text: bytes
    values: dict[str, Any] | None
    problem: str = ""


def decode_json(text: bytes) -> Any:
    """The value of a JSON text. A ValueError says what is wrong with it, without quoting it."""
    if text.count(b"[") + text.count(b"{") > MAX_NESTING:
        depths = accumulate(1 if bracket in b"[{" else -1 for bracket in _NOT_BRACKETS.sub(b"", text))
        if any(depth > MAX_NESTING for depth in depths):
            raise ValueError(TOO_DEEP)
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ValueError(explain_broken(error, text)) from None


def is_array(path: Path) -> bool:
    """Whether a file is one JSON array, whatever its suffix, and not a row on each line."""
    with open_bytes(path) as stream:
        start = stream.read(4096).lstrip()
    return start.startswith(b"[") and (suffix_of(path) == ".json" or bool(re.match(rb'\[\s*\{\s*"', start)))


def is_document(path: Path) -> bool:
    """Whether a .json file is one object, and not a row on each line."""
    if suffix_of(path) != ".json" or is_array(path):
        return False
    lines = [line.strip() for line in islice((line for line in read_lines(path) if line.strip()), 3)]
    return len(lines) == 1 or (len(lines) > 1 and not any(line[:1] + line[-1:] == b"{}" for line in lines))


def json_records(path: Path) -> Iterator[Record]:
    return decode_records(json_texts(path), decode_json)


def json_texts(path: Path) -> Iterable[Line]:
    """Each row's line and text."""
    if is_array(path):
        return _array_items(path)
    return [(1, read_bytes(path, MAX_ARRAY_BYTES))] if is_document(path) else enumerate(read_lines(path), 1)


def decode_records(texts: Iterable[Line], decode: Callable[[bytes], Any]) -> Iterator[Record]:
    for line, text in texts:
        if not text or text.isspace():
            continue
        try:
            values = decode(text)
        except ValueError as error:
            yield Record(line, text, None, str(error))
        else:
            is_object = isinstance(values, dict)
            yield Record(line, text, values if is_object else None, "" if is_object else "not a JSON object")


def _array_items(path: Path) -> Iterator[Line]:
    data = read_bytes(path, MAX_ARRAY_BYTES)
    try:
        items = [bytes(item) for item in msgspec.json.decode(data, type=list[msgspec.Raw])]
    except (msgspec.DecodeError, RecursionError) as error:
        raise TigError(f"{path}: {explain_broken(error, data)}") from None
    lines, line, offset = [], 1, 0
    for item in items:
        start = data.index(item, offset)
        lines.append(line := line + data.count(b"\n", offset, start))
        line, offset = line + item.count(b"\n"), start + len(item)
    # Where items share a line, the line would not tell them apart, so they are numbered.
    return zip(lines, items, strict=True) if len(set(lines)) == len(lines) else enumerate(items, 1)


def explain_broken(error: Exception, text: bytes) -> str:
    """Why a text could not be decoded, and where."""
    if isinstance(error, RecursionError | UnicodeDecodeError):
        return TOO_DEEP if isinstance(error, RecursionError) else NOT_UTF8
    cause = re.fullmatch(r"(?:JSON is malformed: )?(.*?)(?: \(byte (\d+)\))?", str(error), re.DOTALL)
    if not cause or not cause[2]:
        return f"broken JSON: {str(error).lower()}"
    offset = int(cause[2])
    line, column = text.count(b"\n", 0, offset) + 1, offset - text.rfind(b"\n", 0, offset)
    place = f"line {line}, column {column}" if b"\n" in text.strip() else f"column {column}"
    near = text[max(offset - 3, 0) : offset + 10]
    hint = next((f" ({hint})" for sign, hint in _HINTS.items() if re.search(sign, near)), "")
    return f"broken JSON at {place}: {cause[1]}{hint}"
