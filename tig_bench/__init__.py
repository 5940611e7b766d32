"""The benchmark: a prompt from a game state, an answer from a completion, and a score from the answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tig_bench.answers import parse as parse
    from tig_bench.answers import score as score
    from tig_bench.prompts import Prompter as Prompter

# Imported on first use, so that `tigbench --help` is quick.
_MODULES = {"Prompter": "prompts", "parse": "answers", "score": "answers"}
__all__ = list(_MODULES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'tig_bench' has no attribute '{name}'")
        return getattr(import_module(f"tig_bench.{_MODULES[name]}"), name)
