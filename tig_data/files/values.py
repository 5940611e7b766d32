"""What was read from text, as a column. No type is guessed, and no value changed."""

from typing import Any, NamedTuple

import msgspec
import polars as pl

from tig_data.files.formats import NESTED
from tig_data.files.sheets import MISSING, parse_number, parse_truth
from tig_data.schema.columns import frame_columns
from tig_data.schema.publish import types_of


class Column(NamedTuple):
    values: pl.Series
    is_json: bool = False  # as text, because no one type would keep the values


def column_of_values(values: list[Any], ours: str | None) -> Column:
    """`ours` is our name for the column, if it has one."""
    if ours not in NESTED and (typed := _losslessly_typed(values)) is not None:
        return Column(typed)
    texts = [value if value is None else msgspec.json.encode(value).decode() for value in values]
    return Column(pl.Series(texts, dtype=pl.String), is_json=True)


def column_of_typed(values: pl.Series, ours: str | None) -> Column:
    is_final = ours not in NESTED and values.null_count() < len(values)
    return Column(values) if is_final else column_of_values(values.to_list(), ours)


def column_of_cells(cells: pl.Series, ours: str | None) -> Column:
    """A sheet has only text, so the schema says what the cells of our columns mean. Ids stay text."""
    if cells.null_count() == len(cells):
        return column_of_values([None] * len(cells), ours)
    if ours is None:
        return Column(cells)
    types = types_of(frame_columns()[ours])
    is_whole = "integer" in types and "string" not in types
    if is_whole and (numbers := cells.cast(pl.Int64, strict=False)).count() == cells.count():
        return Column(numbers)

    def parse(cell: str) -> Any:
        if not cell or (cell.lower() in MISSING and not ours.endswith("id")):
            return None
        if ours in NESTED:
            return msgspec.Raw(cell.encode())
        return cell if "string" in types else parse_truth(cell) if "boolean" in types else parse_number(cell)

    distinct = cells.drop_nulls().unique()
    parsed, is_json = column_of_values([parse(cell.strip()) for cell in distinct.to_list()], ours)
    if parsed.equals(distinct, check_dtypes=True):
        return Column(cells, is_json)
    return Column(parsed.gather(cells.cast(pl.Enum(distinct)).to_physical()), is_json)


def _losslessly_typed(values: list[Any]) -> pl.Series | None:
    kinds = set(map(type, values)) - {type(None)}
    try:
        if kinds == {msgspec.Raw}:
            texts = pl.Series([v if v is None else bytes(v).decode() for v in values])
            decoded = texts.str.json_decode(infer_schema_length=None)
            unchanged = msgspec.json.encode(decoded.to_list()) == msgspec.json.encode(values)
            return decoded if unchanged and "Struct({})" not in str(decoded.dtype) else None
        if kinds == {int, float}:
            floats = pl.Series(values, dtype=pl.Float64, strict=False)
            return floats if floats.to_list() == values else None
        return pl.Series(values, dtype=pl.Int64 if kinds == {int} else None) if len(kinds) < 2 else None
    except (pl.exceptions.PolarsError, TypeError, OverflowError):
        return None
