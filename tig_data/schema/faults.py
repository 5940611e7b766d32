"""Where a value breaks a schema, in words that tell its author what to fix."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import jsonschema_rs
import polars as pl

from tig_data.actions import KEYS
from tig_data.errors import did_you_mean
from tig_data.files.json_records import decode_json
from tig_data.privacy import shown
from tig_data.schema.columns import breaks, frame_columns
from tig_data.schema.publish import Schema, types_of
from tig_data.schema.screens import passes
from tig_data.spelling import action_names, find_action, fold

BATCH_ROWS = 10_000

_TYPE_NAMES = {
    "integer": "an integer",
    "number": "a number",
    "string": "text",
    "boolean": "true or false",
    "object": "an object",
    "array": "a list",
    "null": "null",
}


class Fault(NamedTuple):
    field: str
    message: str
    unknown_name: str | None = None  # set if the fault is a field that the schema doesn't have
    value: Any = None


class Checker:
    def __init__(self, schema: Schema, root: str = "") -> None:
        self.schema, self.root = schema, root
        self.validator = jsonschema_rs.Draft202012Validator(schema)

    def faults(self, value: Any) -> list[Fault]:
        """One fault for each faulty field."""
        if self.validator.is_valid(value):
            return []
        places = dict.fromkeys(
            (tuple(error.instance_path), error.schema_path[-1]) for error in self.validator.iter_errors(value)
        )
        faults = (fault for path, keyword in places for fault in self._describe(value, path, str(keyword)))
        return list({fault.field: fault for fault in faults}.values())

    def _describe(self, value: Any, path: Sequence[str | int], keyword: str) -> Iterator[Fault]:
        schema, field = self.schema, self.root
        for step in path:
            if isinstance(value, list):
                value, schema, field = value[int(step)], schema["items"], f"{field}[{step}]"
            else:
                value, field = value[str(step)], _child(field, str(step))
                schema = schema.get("properties", {}).get(step) or schema["additionalProperties"]
        if keyword == "required":
            for name in schema["required"]:
                if name not in value:
                    yield Fault(_child(field, name), f"missing; expected {_expected(schema['properties'][name])}")
        elif keyword == "additionalProperties":
            known = {name: name for name in schema["properties"]}
            for name in value:
                if name not in known:
                    message = f"unknown field, with {shown(value[name], name)}{did_you_mean(name, known)}"
                    yield Fault(_child(field, name), message, name, value[name])
        else:
            found = "missing or null" if value is None else f"found {shown(value, field)}"
            yield Fault(field, f"{found}, expected {_expected(schema)}{_hint(value, schema)}")


def column_faults(rows: pl.LazyFrame, name: str, ours: str, is_json: bool) -> Iterator[tuple[int, Fault]]:
    """The faults of a column, by row index. Polars or msgspec screens it, and only suspects are explained."""
    schema, value = frame_columns()[ours], pl.col("value")
    cells = rows.select(value=pl.col(name)).with_row_index()
    if is_json:
        filled = cells.drop_nulls() if "null" in types_of(schema) else cells
        suspects = [(index, text) for index, text in filled.collect().iter_rows() if not passes(ours, text or "null")]
        batches: Iterable[Iterable[Any]] = [suspects]
    else:
        faulty = cells.collect().filter(breaks(value, rows.collect_schema()[name], schema))
        batches = (batch.iter_rows() for batch in faulty.iter_slices(BATCH_ROWS))
    checker = Checker(schema, name)
    for batch in batches:
        for index, cell in batch:
            try:
                value = decode_json(cell.encode()) if is_json and cell is not None else _as_json(cell)
            except ValueError as error:
                yield index, Fault(name, str(error))
                continue
            for fault in checker.faults(value):
                yield index, fault


def _as_json(value: Any) -> Any:
    """A Parquet value as JSON. A struct has every field in every row, so a null field is an absent one."""
    if isinstance(value, dict):
        return {name: _as_json(field) for name, field in value.items() if field is not None}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    # JSON has no NaN, date or bytes. Each becomes a value that its field is sure to refuse.
    return {type(value).__name__: True} if not isinstance(value, float) else str(value)


def _child(field: str, name: str) -> str:
    name = name if name.isidentifier() and len(name) < 40 else shown(name)
    return f"{field}.{name}" if field else name


def _expected(schema: Schema) -> str:
    if "enum" in schema:
        options = [option for option in schema["enum"] if option is not None]
        return "an action's key" if tuple(options) == KEYS else f"one of {', '.join(options)}"

    def with_limits(kind: str) -> str:
        if kind in ("integer", "number") and "minimum" in schema:
            top = schema.get("maximum")
            return f"{_TYPE_NAMES[kind]} from {schema['minimum']:g}" + (f" to {top:,.0f}" if top else "")
        if kind == "array" and "maxItems" in schema:
            return f"a list of at most {schema['maxItems']}"
        if kind == "string" and "pattern" in schema:
            return f"text of the form {schema['pattern']}"
        return "non-empty text" if kind == "string" and "minLength" in schema else _TYPE_NAMES[kind]

    return " or ".join(map(with_limits, types_of(schema)))


def _hint(value: Any, schema: Schema) -> str:
    options = {option: option for option in schema.get("enum", ()) if option}
    if tuple(options) == KEYS and isinstance(value, str | int | float):
        key = find_action(value)
        return f"; did you mean '{key}'?" if key else did_you_mean(fold(str(value)), action_names())
    return did_you_mean(value.lower(), options) if isinstance(value, str) else ""
