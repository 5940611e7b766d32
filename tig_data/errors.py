"""The errors that users see, and the wording they share."""

import difflib
import importlib.util
from collections.abc import Mapping


class TigError(Exception):
    """Bad input or a failed run. The message names the place and the cause."""


class RowError(TigError):
    """A fault in one row of a table. Whoever read the table can turn `index` into a file and line."""

    def __init__(self, index: int, problem: str) -> None:
        super().__init__(f"row {index + 1}: {problem}")
        self.index = index
        self.problem = problem


def did_you_mean(word: str, spellings: Mapping[str, str]) -> str:
    """A hint that names the meaning of the nearest spelling, or nothing if none is near."""
    nearest = difflib.get_close_matches(word[:100], spellings, n=1, cutoff=0.5)
    return f"; did you mean '{spellings[nearest[0]]}'?" if nearest else ""


def require_extra(extra: str, *modules: str) -> None:
    missing = [module for module in modules if importlib.util.find_spec(module) is None]
    if missing:
        raise TigError(
            f"this needs {' and '.join(missing)}, from the '{extra}' extra. "
            f'In a clone of the project, run: pip install ".[{extra}]"'
        )
