"""All that comparing rows needs of a state: a hash, its clock, and its towers as bits.

Typed states are digested by Polars. JSON is digested as it is decoded, because making columns of it would take far
longer. The two hashes differ, so a run uses one kind throughout.
"""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import product
from typing import Any, get_args

import msgspec
import polars as pl
import xxhash

from tig_data.files.json_records import decode_json
from tig_data.files.table import match_names
from tig_data.files.text import ASIDE, compact, decode_row
from tig_data.schema.screens import STOPPED, screen
from tig_data.schema.state import Lane, Team, Tier
from tig_data.validation.leaks import state_leaks

_PARTS: dict[str, tuple[str | None, ...]] = {
    "team": get_args(Team),
    "lane": (*get_args(Lane), None),
    "tier": get_args(Tier),
}
TOWERS = list(product(*_PARTS.values()))
COLUMNS = pl.Schema({"state": pl.UInt64, "clock_ms": pl.Int64, "standing": pl.Int64, "fallen": pl.Int64})
NO_DIGEST = (None,) * len(COLUMNS)
MAX_LEARNED_KEYS = 100

_BITS = {tower: 2**number for number, tower in enumerate(TOWERS)}
_NULL = msgspec.Raw(b"null")
_SCALAR = str | int | float | bool | None

Digest = tuple[int | None, ...]


@cache
def state_type() -> Any:
    """The state's screen, but for its towers. They are half of its text and seldom change, so they are looked up."""
    fields = [("towers", msgspec.Raw, _NULL)]
    return msgspec.defstruct("State", fields, bases=get_args(screen("state"))[:1], kw_only=True) | None


def digest(state: Any, strict: bool = True) -> Digest:
    """Of a `state_type`. It raises as a screen does."""
    hashed, standing, fallen = _towers(bytes(state.towers), strict)
    state.towers = hashed
    return xxhash.xxh3_64_intdigest(msgspec.msgpack.encode(state)), state.clock_ms, standing, fallen


@lru_cache(maxsize=1024)
def _towers(text: bytes, strict: bool) -> Digest:
    towers = _towers_decoder(strict).decode(text)
    if not towers:
        return None if towers is None else 0, None, None
    bits = [0, 0]
    for tower in towers:
        bits[tower.standing] |= _BITS[tower.team, tower.lane, tower.tier]
    return xxhash.xxh3_64_intdigest(msgspec.msgpack.encode(towers)), bits[True], bits[False]


@cache
def _towers_decoder(strict: bool) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(get_args(screen("state"))[0].__annotations__["towers"], strict=strict)


def column_digests(states: pl.Series) -> pl.DataFrame:
    tower, number = pl.element().struct, pl.lit(0, pl.UInt8)
    for name, values in _PARTS.items():
        place = tower[name].cast(pl.Enum(list(filter(None, values)))).to_physical()
        number = number * len(values) + place.fill_null(len(values) - 1)
    bit, towers = pl.lit(2, pl.Int64).pow(number), pl.col("towers").list
    parts = states.struct.unnest()
    hashed = parts.with_columns(pl.col("towers").hash())
    is_new = hashed["towers"].is_first_distinct()
    bits = (
        parts.select("towers")
        .filter(is_new)
        .select(
            hashed["towers"].filter(is_new),
            standing=towers.eval(bit * tower["standing"]).list.agg(pl.element().bitwise_or()),
            fallen=towers.eval(bit * ~tower["standing"]).list.agg(pl.element().bitwise_or()),
        )
    )
    rows = hashed.select(pl.when(states.is_not_null()).then(hashed.hash_rows()).alias("state"), "clock_ms", "towers")
    return rows.join(bits, on="towers", how="left", maintain_order="left").drop("towers")


class DigestingDecoder:
    """Decodes rows as `decode_row` does, except that a faultless state comes as its digest, under ASIDE.

    It learns the keys from the rows that it meets, so that one pass of msgspec can both decode and check the rest.
    """

    def __init__(self, columns: Mapping[str, str]) -> None:
        self._columns = columns
        self._is_nested: dict[str, bool] = {}
        self._others_nested: list[str] = []
        self._state: str | None = None
        self._decoder: msgspec.json.Decoder[Any] | None = None

    def __call__(self, text: bytes) -> Any:
        try:
            if self._decoder and (row := self._digested(self._decoder.decode(text))):
                return row
        except (*STOPPED, ValueError):
            pass
        row = decode_row(text)
        if isinstance(row, dict):
            self._learn(row)
        return row

    def _digested(self, decoded: Any) -> dict[str, Any] | None:
        row = dict(zip(self._is_nested, msgspec.structs.astuple(decoded), strict=True))
        for name in self._others_nested:
            row[name] = compact(decode_json(bytes(row[name])))
        if (state := row[self._state or ""]) is not None:
            if any(state_leaks(0, state)):
                return None
            row[self._state or ""], row[ASIDE] = None, digest(state)
        return row

    def _learn(self, row: dict[str, Any]) -> None:
        known = {name: self._is_nested.get(name, False) or isinstance(cell, msgspec.Raw) for name, cell in row.items()}
        keys = self._is_nested | known
        if keys == self._is_nested or len(keys) > MAX_LEARNED_KEYS or any(re.search(r'["\\\0-\x1f]', k) for k in keys):
            return
        self._is_nested, self._state = keys, match_names(list(keys), self._columns).get("state")
        self._others_nested = [name for name, is_nested in keys.items() if is_nested and name != self._state]
        types: dict[str | None, tuple[Any, Any]] = dict.fromkeys(self._others_nested, (msgspec.Raw, _NULL))
        types[self._state] = (state_type(), None)
        fields = [(f"field{n}", *types.get(name, (_SCALAR, None))) for n, name in enumerate(keys)]
        renames = {f"field{n}": name for n, name in enumerate(keys)}
        row_type = msgspec.defstruct("Row", fields, rename=renames, forbid_unknown_fields=True, gc=False)
        self._decoder = msgspec.json.Decoder(row_type) if self._state else None
