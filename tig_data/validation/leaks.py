"""What a single row must not hold: hidden enemies, the future, or accounts. Bundling refuses these too."""

import re
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
import polars as pl

from tig_data.privacy import ACCOUNT_VALUE, REDACTED, is_account_field
from tig_data.schema.faults import Fault
from tig_data.schema.screens import screen
from tig_data.schema.state import SEEN_ONLY

_TEAMS = ("allies", "enemies")
_NAME, _TARGET, _SEEN = attrgetter("name"), attrgetter("target"), attrgetter(*SEEN_ONLY)
_UNSEEN = (None,) * len(SEEN_ONLY)
_OUTCOME = re.compile(
    r"^(has|is|did|team|game|match)?(won|win|winner|winning|lost|victory|outcome|result)|label|^(next|future|final)|^action$|^skill$"
)


class Hit(NamedTuple):
    """A finding, by the row's index."""

    row: int
    rule: str
    field: str
    message: str
    other: int | None = None  # a row whose place ends the message


def schema_hit(index: int, fault: Fault) -> Hit:
    """A field that the schema lacks goes under a rule of its own if its name tells what it is."""
    name = fault.unknown_name or ""
    if is_account_field(name):
        return Hit(index, "account-details", fault.field, f"an account detail, {REDACTED}; remove the field")
    if fault.field.startswith("detections") or not _OUTCOME.search(re.sub(r"[\W_]", "", name.lower())):
        return Hit(index, "schema", fault.field, fault.message)
    return Hit(
        index, "outcome-in-state", fault.field, "the player could not know this; move it to a column beside the state"
    )


def state_leaks(index: int, state: Any) -> Iterator[Hit]:
    """Of a valid state, decoded by its screen."""
    events = state.recent_events or ()
    names = (state.main_player.name, *map(_NAME, state.allies), *map(_NAME, state.enemies), *map(_TARGET, events))
    if any(map(_is_account, names)):
        fields = ["main_player.name", *(f"{p}[{n}].name" for p in _TEAMS for n in range(len(getattr(state, p))))]
        for field, name in zip(fields + [f"recent_events[{n}].target" for n in range(len(events))], names, strict=True):
            if _is_account(name):
                yield Hit(index, "account-details", f"state.{field}", f"found {REDACTED}, expected a hero's name")
    for number, enemy in enumerate(state.enemies):
        if not enemy.visible and _SEEN(enemy) != _UNSEEN:
            shown = [name for name in SEEN_ONLY if getattr(enemy, name) is not None]
            message = f"{', '.join(shown)} given for an enemy that is not visible; set to null"
            yield Hit(index, "unseen-enemy", f"state.enemies[{number}].{shown[0]}", message)


def column_leaks(states: pl.Series) -> Iterator[Hit]:
    """Of valid, typed states. Polars finds the suspects, and `state_leaks` explains them."""
    parts, item = states.struct.unnest(), pl.element().struct
    texts = [
        pl.concat_list(pl.col("main_player").struct["name"]),
        *(pl.col(team).list.eval(item["name"]) for team in _TEAMS),
        pl.col("recent_events").list.eval(item["target"]),
    ]
    distinct = pl.concat(parts.select(each.explode().unique()).to_series() for each in texts)
    accounts = distinct.filter(distinct.str.contains(ACCOUNT_VALUE)).implode()
    signs = [each.list.eval(pl.element().is_in(accounts)) for each in texts if len(accounts[0])]
    shows = ~item["visible"] & pl.any_horizontal(item[name].is_not_null() for name in SEEN_ONLY)
    suspects = pl.any_horizontal(each.list.any() for each in (pl.col("enemies").list.eval(shows), *signs))
    for index in parts.select(suspects).to_series().arg_true():
        yield from state_leaks(index, msgspec.convert(states[index], screen("state")))


def account_hits(column: pl.Series, is_json: bool = False) -> Iterator[Hit]:
    """Of one column, as plain or JSON text."""
    texts = column.drop_nulls().unique()
    if is_account_field(column.name):
        suspects = texts
    elif is_json:
        pieces = texts.str.extract_all(r'"(?:[^"\\]|\\.)*"\s*:?').explode().drop_nulls().unique()
        telling = [piece for piece in pieces if _tells_account(piece)]
        suspects = texts.filter(texts.str.contains_any(telling)) if telling else texts.clear()
    else:
        suspects = texts.filter(texts.str.contains(ACCOUNT_VALUE))
    advice = "use the player's slot in the match" if column.name == "player_id" else "remove it"
    for index in column.is_in(suspects.implode()).arg_true():
        yield Hit(index, "account-details", column.name, f"an account detail, {REDACTED}; {advice}")


def _tells_account(piece: str) -> bool:
    text = piece.rstrip(": \t\r\n")[1:-1]
    return (piece.endswith(":") and is_account_field(text)) or re.search(ACCOUNT_VALUE, text[:500]) is not None


@lru_cache(maxsize=4096)
def _is_account(text: str | None) -> bool:
    return bool(text and re.search(ACCOUNT_VALUE, text))
