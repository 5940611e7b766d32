"""A table as it was read: nothing coerced or dropped, and every row traceable to its file and line."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

import polars as pl

from tig_data.errors import RowError, TigError
from tig_data.files.sheets import Header
from tig_data.privacy import shown
from tig_data.schema.columns import conform, dtype_of, frame_columns
from tig_data.schema.faults import Fault, column_faults
from tig_data.spelling import fold


@dataclass
class Part:
    """One file of a table."""

    path: Path
    numbers: Sequence[int]  # of each row: its line in a text file, its row in Parquet
    unit: str
    broken: list[tuple[int, str]] = field(default_factory=list)  # lines that hold no row, and why
    notes: dict[str, Any] = field(default_factory=dict)  # what we recorded in a Parquet file's metadata
    header: Header | None = None  # of a sheet


@dataclass
class Table:
    rows: pl.LazyFrame  # under the file's own column names
    parts: list[Part]
    names: dict[str, str]  # for each of our columns that is there, its name in the file
    json_columns: set[str]  # columns that hold JSON text, because no one type would keep their values

    @property
    def height(self) -> int:
        return sum(len(part.numbers) for part in self.parts)

    @property
    def paths(self) -> list[Path]:
        return [part.path for part in self.parts]

    def __str__(self) -> str:
        return f"{self.paths[0]}" + (f" and {len(self.parts) - 1} more" if len(self.parts) > 1 else "")

    def locate(self, index: int) -> tuple[Part, int]:
        number = bisect_right(self._starts, index) - 1
        return self.parts[number], self.parts[number].numbers[index - self._starts[number]]

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(part.numbers) for part in self.parts)]

    @contextmanager
    def naming_places(self) -> Iterator[None]:
        """Make errors about a row name its file and line."""
        try:
            yield
        except RowError as error:
            part, number = self.locate(error.index)
            raise TigError(f"{part.path}, {part.unit} {number}: {error.problem}") from None

    def require(self, *columns: str) -> None:
        if problem := missing_columns(columns, self.names, self.rows.collect_schema().names()):
            raise TigError(f"{self}: {problem}")

    def plain(self, *columns: str) -> pl.DataFrame:
        """Those of our flat columns that are there, under our names, with JSON text as plain text."""
        wanted = {ours: self.names[ours] for ours in columns if ours in self.names}
        return self.rows.select(
            (pl.col(theirs).str.json_path_match("$") if theirs in self.json_columns else pl.col(theirs)).alias(ours)
            for ours, theirs in wanted.items()
        ).collect()

    def take(self, indices: pl.Series) -> "Table":
        """Only these rows, in memory. Its places are still those of the whole table."""
        return replace(self, rows=self.rows.filter(pl.int_range(pl.len()).is_in(indices.implode())).collect().lazy())

    def with_typed_states(self) -> "Table":
        """States that came as JSON text, in the schema's type. If any breaks the schema, all stay as they came."""
        theirs = self.names.get("state")
        if theirs not in self.json_columns or any(self.faults("state")):
            return self
        rows = self.rows.with_columns(self.typed("state").alias(theirs))
        return replace(self, rows=rows, json_columns=self.json_columns - {theirs})

    def faults(self, column: str) -> Iterator[tuple[int, Fault]]:
        """How one of our columns breaks the schema, by row index."""
        theirs = self.names[column]
        return column_faults(self.rows, theirs, frame_columns()[column], theirs in self.json_columns)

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
        decoded = value.str.json_decode(target) if theirs in self.json_columns else conform(value, dtype, target)
        return decoded.alias(column)


def match_names(present: Sequence[str], mapping: Mapping[str, str]) -> dict[str, str]:
    """Our name for each column that has one: by the user's mapping, else by its own name in any spelling."""
    by_spelling = {fold(name): name for name in reversed(present)}

    def find(name: str) -> str | None:
        return name if name in present else by_spelling.get(fold(name))

    mapped = {ours: found for ours, theirs in mapping.items() if (found := find(theirs))}
    own = {ours: found for ours in frame_columns() if (found := find(ours)) and found not in mapped.values()}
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
