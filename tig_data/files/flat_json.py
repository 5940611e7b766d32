"""JSON Lines whose rows are flat and alike. Polars reads them far faster than Python, but bends values to a type."""

import io
from itertools import islice

import msgspec
import polars as pl

from tig_data.files.lines import all_lines_match

SAMPLE_ROWS = 100
MAX_PATTERN_BYTES = 4000  # some 50 keys; far longer ones overflow the matcher's cache, and are 100 times as slow

decode_flat = msgspec.json.Decoder(dict[str, str | int | float | bool | None]).decode

# Each type, with values that it holds exactly. A column takes the first that its sample shows.
_TYPES = {
    str: (pl.String, r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-cefA-CEF][0-9a-fA-F]{3})*"'),
    float: (pl.Float64, r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,2})?"),
    int: (pl.Int64, r"0|-?[1-9][0-9]{0,17}"),
    bool: (pl.Boolean, "true|false"),
}


def read_tidy(block: bytes) -> pl.DataFrame | None:
    """A row for each line, or None if Polars might misread one."""
    try:
        return _read_tidy(block)
    except (msgspec.DecodeError, UnicodeDecodeError, pl.exceptions.PolarsError):
        return None


def _read_tidy(block: bytes) -> pl.DataFrame | None:
    seen: dict[str, set[type]] = {}
    for row in map(decode_flat, islice(io.BytesIO(block), SAMPLE_ROWS)):
        for key, value in row.items():
            seen.setdefault(key, set()).add(type(value))
    if not seen:
        return None
    types = {key: _TYPES[next((kind for kind in _TYPES if kind in kinds), str)] for key, kinds in seen.items()}
    first, *others = (
        f"{pl.escape_regex(msgspec.json.encode(key).decode())}: ?(?:null|{values})"
        for key, (_, values) in types.items()
    )
    line = r"\{" + first + "".join(f"(?:, ?{member})?" for member in others) + r"\}"
    if len(line.encode()) > MAX_PATTERN_BYTES or not all_lines_match(block, line):
        return None
    return pl.read_ndjson(block, schema={key: dtype for key, (dtype, _) in types.items()})
