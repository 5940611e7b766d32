"""Valid JSON as a typed column."""

from typing import Any

import polars as pl


def decode_column(texts: pl.Series, dtype: pl.DataType) -> pl.Series:
    """Arrow decodes states four times as fast as Polars, but refuses some valid JSON, like 1.0 for an integer."""
    import pyarrow as pa
    import pyarrow.json

    def short_lists(kind: Any) -> Any:
        if pa.types.is_struct(kind):
            return pa.struct([(field.name, short_lists(field.type)) for field in kind])
        return pa.list_(short_lists(kind.value_type)) if pa.types.is_large_list(kind) else kind

    schema = pa.schema([("v", short_lists(pl.Series(dtype=dtype).to_arrow().type))])
    lines = pa.BufferReader("".join([f'{{"v":{text or "null"}}}\n' for text in texts.to_list()]).encode())
    reading = pyarrow.json.ReadOptions(use_threads=False, block_size=2**23)
    try:
        table = pyarrow.json.read_json(lines, reading, pyarrow.json.ParseOptions(explicit_schema=schema))
    except pa.ArrowInvalid:
        return texts.str.json_decode(dtype)
    return pl.Series(texts.name, table["v"])
