"""A table as it was read: nothing coerced or dropped, and every row traceable to its file and line."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from tig_data.errors import RowError, TigError
from tig_data.files.formats import unit_of
from tig_data.files.lines import lines_before
from tig_data.privacy import shown
from tig_data.schema.columns import conform, dtype_of, frame_columns
from tig_data.schema.decoding import decode_column
from tig_data.schema.faults import Fault, column_faults
from tig_data.schema.frame import Frame
from tig_data.spelling import fold

INDEX = "\0index"  # no user's column has this name


@dataclass
class Part:
    """A stretch of one file."""

    path: Path
    rows: pl.LazyFrame
    numbers: Sequence[int]  # of each row: its row in Parquet, or its line in a span of text
    span_start: int = 0
    notes: dict[str, Any] = field(default_factory=dict)  # what we recorded in a Parquet file's metadata


@dataclass
class Table:
    rows: pl.LazyFrame  # under the file's own column names
    parts: list[Part]
    names: dict[str, str]  # for each of our columns that is there, its name in the file
    json_columns: set[str]  # columns that hold JSON text, because no one type would keep their values
    offset: int = 0  # of a slice, in the whole table

    @property
    def height(self) -> int:
        return self.starts[-1]

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(part.path for part in self.parts))

    @cached_property
    def starts(self) -> list[int]:
        """Of each part, and the end."""
        return [0, *accumulate(len(part.numbers) for part in self.parts)]

    def __str__(self) -> str:
        return title_of(self.paths)

    def slice(self, start: int, stop: int) -> "Table":
        """Rows that a worker can read without touching the other files."""
        parts = []
        for number in range(bisect_right(self.starts, start) - 1, bisect_left(self.starts, min(stop, self.height))):
            part, first = self.parts[number], self.starts[number]
            numbers = part.numbers[(skip := max(start - first, 0)) : stop - first]
            parts.append(replace(part, rows=part.rows.slice(skip, len(numbers)), numbers=numbers))
        if len(self.parts) == len(parts) == 1:
            return replace(self, rows=parts[0].rows, parts=parts, offset=start)
        frames = [pl.LazyFrame(schema=self.rows.collect_schema()), *(part.rows for part in parts)]
        return replace(self, rows=pl.concat(frames, how="diagonal"), parts=parts, offset=start)

    def blocks(self, rows: int) -> list["Table"]:
        """Slices of one size; at least one."""
        return self.slices([*range(0, self.height or 1, rows), self.height])

    def slices(self, cuts: Sequence[int]) -> list["Table"]:
        return [self.slice(start, stop) for start, stop in pairwise(cuts)]

    @contextmanager
    def naming_places(self) -> Iterator[None]:
        """Make errors about a row name its file and line."""
        try:
            yield
        except RowError as error:
            part = self.parts[number := bisect_right(self.starts, error.index) - 1]
            line = lines_before(part.path, part.span_start) + part.numbers[error.index - self.starts[number]]
            raise TigError(f"{part.path}, {unit_of(part.path)} {line}: {error.problem}") from None

    def require(self, *columns: str) -> None:
        if problem := missing_columns(columns, self.names, self.rows.collect_schema().names()):
            raise TigError(f"{self}: {problem}")

    def plain(self, *columns: str, **dtypes: pl.DataType) -> pl.DataFrame:
        """Those of our flat columns that are there, under our names, with JSON text as plain text."""
        wanted = {ours: self.names[ours] for ours in columns if ours in self.names}
        rows = self.rows.select(
            (pl.col(theirs).str.json_path_match("$") if theirs in self.json_columns else pl.col(theirs)).alias(ours)
            for ours, theirs in wanted.items()
        )
        return rows.cast(pl.Schema(dtypes)).collect()

    def in_memory(self) -> "Table":
        """So that several questions cost one reading."""
        return replace(self, rows=self.rows.collect().lazy())

    def take(self, indices: pl.Series) -> "Table":
        """Only these rows, in memory. Its places are still those of the whole table."""
        return replace(self, rows=rows_at(self.rows, indices).lazy())

    def faults(self, column: str) -> Iterator[tuple[int, Fault]]:
        """How one of our columns breaks the schema, by row index."""
        theirs = self.names[column]
        return column_faults(self.rows, theirs, column, theirs in self.json_columns)

    def typed(self, column: str) -> pl.Expr:
        """One of our columns in the schema's type, for rows without faults. Null if it isn't there."""
        target = dtype_of(frame_columns()[column])
        if column not in self.names:
            return pl.lit(None, target).alias(column)
        theirs = self.names[column]
        value, dtype = pl.col(theirs), self.rows.collect_schema()[theirs]
        if column in ("player_id", "id"):  # a number or text, so both as text
            is_json = theirs in self.json_columns
            plain = value.str.json_path_match("$") if is_json else conform(value, dtype, pl.String())
            return plain.alias(column)
        if theirs not in self.json_columns:
            return conform(value, dtype, target).alias(column)
        return value.map_batches(partial(decode_column, dtype=target), target, is_elementwise=True).alias(column)


def rows_at(rows: pl.LazyFrame, indices: pl.Series) -> pl.DataFrame:
    """In the order of the indices, which may repeat. The other rows are never all in memory."""
    indices = indices.cast(pl.UInt32)
    taken = rows.with_row_index(INDEX).filter(pl.col(INDEX).is_in(indices.implode())).collect(engine="streaming")
    is_in_order = taken[INDEX].equals(indices)
    return (taken if is_in_order else taken[taken[INDEX].search_sorted(indices)]).drop(INDEX)


def title_of(files: Sequence[Path]) -> str:
    return f"{files[0]}" + (f" and {len(files) - 1} more" if len(files) > 1 else "")


def json_text(column: str) -> pl.Expr:
    wrapped = pl.struct(v=cs.by_name(column)).struct.json_encode()
    text = wrapped.str.strip_prefix('{"v":').str.strip_suffix("}")
    return pl.when(cs.by_name(column).is_not_null()).then(text).alias(column)


def match_names(present: Sequence[str], mapping: Mapping[str, str]) -> dict[str, str]:
    """Our name for each column that has one: by the user's mapping, else by its own name in any spelling."""
    by_spelling = {fold(name): name for name in reversed(present)}

    def find(name: str) -> str | None:
        return name if name in present else by_spelling.get(fold(name))

    mapped = {ours: found for ours, theirs in mapping.items() if (found := find(theirs))}
    own = {ours: found for ours in Frame.model_fields if (found := find(ours)) and found not in mapped.values()}
    return own | mapped


def missing_columns(wanted: Sequence[str], found: Mapping[str, str] | Sequence[str], present: Sequence[str]) -> str:
    missing = [column for column in wanted if column not in found]
    if not missing:
        return ""
    if not present:
        return "it holds no rows"
    return (
        f"no column {', '.join(map(repr, missing))}. The columns are {', '.join(map(shown, present[:30]))}; "
        f"map your own with --column {missing[0]}=NAME"
    )
