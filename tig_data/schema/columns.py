"""What the JSON Schemas mean for Polars: a column's type, and an expression that finds its faulty rows."""

import polars as pl
from polars.datatypes import DataTypeClass

from tig_data.schema.publish import Schema, json_schema, types_of

Dtype = pl.DataType | DataTypeClass


def frame_columns() -> dict[str, Schema]:
    return dict(json_schema("frame")["properties"])


def frame_dtypes(*names: str) -> pl.Schema:
    return pl.Schema({name: dtype_of(frame_columns()[name]) for name in names})


def dtype_of(schema: Schema) -> pl.DataType:
    match types_of(schema)[0]:
        case "object":
            return pl.Struct({name: dtype_of(field) for name, field in schema["properties"].items()})
        case "array":
            return pl.List(dtype_of(schema["items"]))
        case "integer":
            return pl.Int32() if schema["maximum"] < 2**31 else pl.Int64()
        case "number":
            return pl.Float64()
        case "boolean":
            return pl.Boolean()
        case _:
            return pl.String()


def conform(value: pl.Expr, dtype: Dtype, target: Dtype) -> pl.Expr:
    """Give valid values the schema's own type: every field, in its order and width."""
    if dtype == target:
        return value
    if isinstance(dtype, pl.Struct) and isinstance(target, pl.Struct):
        present = dtype.to_schema()
        fields = {
            name: conform(value.struct[name], present[name], wanted) if name in present else pl.lit(None, wanted)
            for name, wanted in target.to_schema().items()
        }
        return pl.when(value.is_not_null()).then(pl.struct(**fields))  # type: ignore[call-overload]
    if isinstance(dtype, pl.List | pl.Array) and isinstance(target, pl.List):
        return value.cast(pl.List(dtype.inner)).list.eval(conform(pl.element(), dtype.inner, target.inner))
    is_text_like = dtype.is_numeric() or isinstance(dtype, pl.Categorical | pl.Enum)
    if (dtype.is_numeric() and target.is_numeric()) or (is_text_like and target == pl.String):
        return value.cast(target, strict=False)
    # In any other type, only nulls are valid.
    return pl.when(value.is_not_null()).then(pl.lit(None, target))


def breaks(value: pl.Expr, dtype: Dtype, schema: Schema) -> pl.Expr:
    """True where a typed value breaks its schema."""
    faulty = _breaks_if_present(value, dtype, schema)
    return value.is_not_null() & faulty if "null" in types_of(schema) else value.is_null() | faulty


def _breaks_if_present(value: pl.Expr, dtype: Dtype, schema: Schema) -> pl.Expr:
    types = types_of(schema)
    if isinstance(dtype, pl.Struct) and "object" in types:
        present, known = pl.Schema(dtype.to_schema()), schema["properties"]
        faults = (
            breaks(value.struct[name], inner, known[name]) if name in known else value.struct[name].is_not_null()
            for name, inner in present.items()
        )
        return pl.any_horizontal(pl.lit(any(name not in present for name in schema.get("required", ()))), *faults)
    if isinstance(dtype, pl.List | pl.Array) and "array" in types:
        items = value.cast(pl.List(dtype.inner))
        faulty = items.list.eval(breaks(pl.element(), dtype.inner, schema["items"])).list.any()
        return faulty | (items.list.len() > schema["maxItems"]) if "maxItems" in schema else faulty
    if dtype.is_numeric() and {"integer", "number"} & set(types):
        number = value if dtype.is_integer() else value.cast(pl.Float64)
        outside = ~number.is_between(schema["minimum"], schema["maximum"])
        return outside | (number % 1 != 0) if "integer" in types and not dtype.is_integer() else outside
    if isinstance(dtype, pl.String | pl.Categorical | pl.Enum) and "string" in types:
        text = value.cast(pl.String)
        return ~text.is_in(schema["enum"]) if "enum" in schema else text.str.len_chars() < schema.get("minLength", 0)
    return pl.lit(not (dtype == pl.Boolean and "boolean" in types))
