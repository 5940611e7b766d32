"""The prompt. Its fixed part comes first, so that a prefix cache serves it, and the state comes last."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

import yaml

from tig_bench.compact import StateWriter
from tig_data.game import load_game
from tig_data.schema.state import GameState

Language = Literal["en", "zh"]
State = GameState | Mapping[str, Any] | str


class Prompter:
    """Prompts for one game and its candidates. Without `reasoning`, they ask for a bare name."""

    def __init__(
        self,
        game: str = "hok",
        candidates: Sequence[str] | None = None,
        language: Language = "en",
        reasoning: bool = True,
    ) -> None:
        rules, wording, chinese = load_game(game), _wording()[language], language == "zh"
        self.names = {key: rules.action_name(key, chinese) for key in candidates or rules.actions}
        opening = wording["opening"].format(game=rules.name_zh if chinese else rules.name)
        # Without a chat template, a model that has answered goes on to invent the next example.
        self.stop = f"\n\n{opening}"
        self.fixed_part = "\n".join(
            [
                opening,
                wording["candidates"].format(names=wording["separator"].join(self.names.values())),
                wording["legend"],
                wording["reason" if reasoning else "choose"],
                wording["state"],
            ]
        )
        self._cue: str = "" if reasoning else f"\n{wording['cue']}"
        self._writer = StateWriter(rules, wording["words"], chinese)

    def prompt(self, state: State) -> str:
        """The user's message, for a state given as a model, a mapping or JSON text."""
        return self.fixed_part + self._writer.text(as_state(state)) + self._cue

    def answer(self, *actions: str) -> str:
        """The answer block that names these actions."""
        return f"<answer>{', '.join(self.names[key] for key in actions)}</answer>"


def as_state(state: State) -> GameState:
    return GameState.model_validate_json(state) if isinstance(state, str) else GameState.model_validate(state)


@cache
def _wording() -> dict[str, dict[str, Any]]:
    return dict(yaml.safe_load(Path(__file__).with_name("wording.yaml").read_bytes()))
