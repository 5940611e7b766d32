"""The ways in which people and models write an action: key, id, or a display name of any game."""

import re
import unicodedata
from functools import cache

from tig_data.actions import ACTIONS
from tig_data.errors import did_you_mean
from tig_data.game import all_games
from tig_data.privacy import shown


def fold(text: str) -> str:
    """Drop what doesn't tell names apart: case, width, spaces, underscores and hyphens."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", text)).casefold()


@cache
def action_names() -> dict[str, str]:
    """Every folded key and display name, with its action's key."""
    names = {fold(name): a.key for a in ACTIONS for name in (a.key, a.name, a.name_zh)}
    for game in all_games():
        names |= {fold(name): key for key, pair in game.action_names.items() for name in pair}
    return names


def find_action(value: object) -> str | None:
    """The key of the action that a key, name or id stands for."""
    # A column of ids with gaps comes out of pandas as floats.
    if number := re.fullmatch(r"0*(\d{1,2})(\.0)?", str(value).strip()):
        return ACTIONS[int(number[1])].key if int(number[1]) < len(ACTIONS) else None
    return action_names().get(fold(str(value)))


def unknown_action(value: object) -> str:
    hint = did_you_mean(fold(str(value)), action_names())
    return f"unknown action {shown(value)}{hint or '; `tigdata actions` lists them'}"
