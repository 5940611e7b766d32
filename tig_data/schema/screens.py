"""What the JSON Schemas mean for msgspec, which checks JSON as it decodes it.

A screen passes only valid values. It stops a few valid ones too, like 1.0 for an integer, so a validator judges those.
"""

from functools import cache, reduce
from operator import or_
from types import GenericAlias
from typing import Annotated, Any, Literal

import msgspec

from tig_data.schema.columns import frame_columns
from tig_data.schema.publish import Schema, types_of

STOPPED = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


@cache
def screen(column: str) -> Any:
    """The type of one of a frame's columns."""
    return _type_of(frame_columns()[column])


def passes(column: str, text: str) -> bool:
    try:
        _decoder(column).decode(text)
    except STOPPED:
        return False
    return True


@cache
def _decoder(column: str) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(screen(column))


def _type_of(schema: Schema) -> Any:
    return reduce(or_, (_kind(kind, schema) for kind in types_of(schema)))


def _kind(kind: str, schema: Schema) -> Any:
    match kind:
        case "object":
            fields = [
                (name, _type_of(field)) if name in schema.get("required", ()) else (name, _type_of(field), None)
                for name, field in schema["properties"].items()
            ]
            return msgspec.defstruct("Screen", fields, kw_only=True, forbid_unknown_fields=True, gc=False)
        case "array":
            return _limited(GenericAlias(list, _type_of(schema["items"])), max_length=schema.get("maxItems"))
        case "integer" | "number":
            return _limited(int if kind == "integer" else float, ge=schema["minimum"], le=schema["maximum"])
        case "string" if "enum" in schema:
            return Literal[tuple(filter(None, schema["enum"]))]
        case "string":
            return _limited(str, min_length=schema.get("minLength"))
        case _:
            return {"boolean": bool, "null": None}[kind]


def _limited(kind: Any, **limits: Any) -> Any:
    return Annotated[kind, msgspec.Meta(**limits)]
