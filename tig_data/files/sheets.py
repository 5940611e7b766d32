"""The rows of CSV and TSV files, as spreadsheets save them and people type them."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tig_data.errors import TigError
from tig_data.files.inputs import NOT_UTF8
from tig_data.files.json_records import Record
from tig_data.files.lines import BLOCK_BYTES, MAX_LINE_BYTES, read_blocks, read_lines
from tig_data.privacy import shown

SEPARATORS = ",;\t|，"
HEADER_WITHIN_LINES = 50
MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "\\n"])

_TRUTHS = dict.fromkeys(["true", "yes", "1", "1.0"], True) | dict.fromkeys(["false", "no", "0", "0.0"], False)


class Header(NamedTuple):
    line: int
    end: int  # the bytes up to here
    text: str
    separator: str
    names: list[str]

    @property
    def columns(self) -> list[str]:
        return [name or f"column_{number}" for number, name in enumerate(self.names, 1)]

    @property
    def is_padded(self) -> bool:
        return f"{self.separator} " in self.text


def find_header(path: Path, is_wanted: Callable[[str], bool]) -> Header:
    """The line and separator that show the most wanted names. This passes over titles and empty rows."""
    top = list(islice(_lines(read_lines(path)), HEADER_WITHIN_LINES))
    headers = [
        Header(number, sum(map(len, top[:number])), line, separator, [name.strip() for name in cells])
        for number, line in enumerate(_decoded(path, top, 1), 1)
        for separator in SEPARATORS
        for cells in csv.reader([line[:100_000].rstrip("\r\n")], delimiter=separator, skipinitialspace=True)
        if any(cells)
    ]
    if not headers:
        raise TigError(f"{path}: the file is empty")
    header = max(headers, key=lambda h: (sum(map(is_wanted, h.names)), sum(map(bool, h.names))))
    if twice := next((name for name, count in Counter(header.columns).items() if count > 1), None):
        raise TigError(f"{path}, line {header.line}: two columns are named {shown(twice)}")
    return header


def sheet_records(path: Path, header: Header) -> Iterator[Record]:
    """The rows under a header. Values are text, and absent for empty cells."""
    return parse_blocks(path, header, blocks_under(path, header), header.line + 1)


def blocks_under(path: Path, header: Header) -> Iterator[bytes]:
    above = header.end
    for block in read_blocks(path, BLOCK_BYTES):
        if len(block) > above:
            yield block[above:]
        above = max(above - len(block), 0)


def parse_blocks(path: Path, header: Header, blocks: Iterable[bytes], first_line: int) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in _decoded(path, _lines(blocks), first_line):
            taken.append(line)
            yield line

    names, padded = header.columns, header.is_padded
    reader = csv.reader(remembered(), delimiter=header.separator, skipinitialspace=padded, strict=not padded)
    while True:
        line, cells, problem = first_line + reader.line_num, [], ""
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            problem = f"broken CSV row ({error}); check its quotation marks"
        if any(cell.strip() for cell in cells[len(names) :]):
            problem = f"{len(cells)} cells under a header of {len(names)}; quote text that holds a separator"
        text = "".join(taken).encode()
        taken.clear()
        if problem:
            yield Record(line, text, None, problem)
        elif "".join(cells).strip():
            yield Record(line, text, {name: cell for name, cell in zip(names, cells, strict=False) if cell})


def parse_number(cell: str) -> int | float | str:
    """A cell's number, or the cell itself if it isn't one. 1,500 and 1.500 are ambiguous, and stay text."""
    cell = unicodedata.normalize("NFKC", cell)
    if re.fullmatch(r"[+-]?\d{1,3}(( \d{3})+|(,\d{3}){2,}|(\.\d{3}){2,})", cell):
        cell = re.sub(r"[ ,.]", "", cell)
    if re.fullmatch(r"[+-]?\d{1,99}", cell):
        return int(cell)
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", cell):
        return cell
    if re.fullmatch(r"[+-]?(\d{1,18}[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", cell):
        number = float(cell.replace(",", "."))
        return int(number) if number.is_integer() else number
    return cell


def parse_truth(cell: str) -> bool | str:
    return _TRUTHS.get(cell.lower(), cell)


def _lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """They may end in a bare carriage return too."""
    return (line for block in blocks for line in block.splitlines(keepends=True))


def _decoded(path: Path, lines: Iterable[bytes], first_line: int) -> Iterator[str]:
    for number, line in enumerate(lines, first_line):
        try:
            yield line.decode()
        except UnicodeDecodeError:
            raise TigError(f"{path}, line {number}: {NOT_UTF8}") from None
