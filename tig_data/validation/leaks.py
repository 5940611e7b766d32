"""What a single row must not hold: hidden enemies, the future, or accounts. Bundling refuses these too."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from tig_data.privacy import ACCOUNT_VALUE, REDACTED, is_account_field
from tig_data.schema.faults import Fault
from tig_data.schema.state import SEEN_ONLY

_OUTCOME = re.compile(
    r"^(has|is|did|team|game|match)?(won|win|winner|winning|lost|victory|outcome|result)|label|^(next|future|final)|^action$|^skill$"
)


class Hit(NamedTuple):
    """A finding, by the row's index in its table."""

    row: int
    rule: str
    field: str
    message: str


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


def leaky(state: pl.Expr) -> pl.Expr:
    """True for a state in which `state_hits` finds something."""
    hero = pl.element().struct
    shows = ~hero["visible"] & pl.any_horizontal(hero[name].is_not_null() for name in SEEN_ONLY)
    return pl.any_horizontal(
        _is_account(state.struct["main_player"].struct["name"]),
        state.struct["allies"].list.eval(_is_account(hero["name"])).list.any(),
        state.struct["enemies"].list.eval(shows | _is_account(hero["name"])).list.any(),
        state.struct["recent_events"].list.eval(_is_account(hero["target"])).list.any(),
    ).fill_null(False)


def state_hits(rows: pl.LazyFrame) -> Iterator[Hit]:
    """Of rows with an `index` and a valid `state`."""
    for batch in rows.select("index", "state").filter(leaky(pl.col("state"))).collect_batches(chunk_size=1000):
        for index, state in batch.iter_rows():
            texts = {"state.main_player.name": state["main_player"]["name"]}
            for part, name in (("allies", "name"), ("enemies", "name"), ("recent_events", "target")):
                texts |= {f"state.{part}[{n}].{name}": item[name] for n, item in enumerate(state[part] or ())}
            for field, text in texts.items():
                if text and re.search(ACCOUNT_VALUE, text):
                    yield Hit(index, "account-details", field, f"found {REDACTED}, expected a hero's name")
            for number, enemy in enumerate(state["enemies"]):
                if not enemy["visible"] and (shown := [name for name in SEEN_ONLY if enemy[name] is not None]):
                    message = f"{', '.join(shown)} given for an enemy that is not visible; set to null"
                    yield Hit(index, "unseen-enemy", f"state.enemies[{number}].{shown[0]}", message)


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


def _is_account(text: pl.Expr) -> pl.Expr:
    return text.str.contains(ACCOUNT_VALUE)
