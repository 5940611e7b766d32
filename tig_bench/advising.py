"""Ask a model what to do in one state."""

from dataclasses import dataclass
from pathlib import Path

from lm_eval.api.instance import Instance

from tig_bench.answers import Answer, generated_answer
from tig_bench.models import ModelSpec, load_model
from tig_bench.prompts import Language, Prompter
from tig_data.bundle.reading import open_bundle
from tig_data.errors import TigError
from tig_data.files.inputs import PathLike, read_bytes
from tig_data.files.json_records import MAX_ARRAY_BYTES
from tig_data.game import all_games
from tig_data.schema.state import GameState
from tig_data.validation.validating import check_state

_HEADINGS = {"en": ("Action: ", "Alternative: ", "Reasoning: "), "zh": ("行动：", "备选：", "理由：")}


@dataclass(frozen=True)
class Advice:
    answer: Answer
    names: tuple[str, ...]  # of the answer's actions, in the language asked for
    completion: str
    language: Language

    def __str__(self) -> str:
        *ranks, why = _HEADINGS[self.language]
        lines = [
            f"{rank}{name} ({key})" for rank, name, key in zip(ranks, self.names, self.answer.actions, strict=False)
        ]
        lines += [why + self.answer.reasoning] if self.answer.reasoning else []
        # A model's text must not steer the terminal.
        return "".join(letter for letter in "\n".join(lines) if letter.isprintable() or letter.isspace())


def advise(
    state: GameState | PathLike,
    model: str | ModelSpec,
    language: Language = "en",
    game: str | None = None,
    bundle: PathLike | None = None,
    max_tokens: int = 1024,
) -> Advice:
    """The recommended action and the reasoning. With `bundle`, the game and candidates are that bundle's."""
    if not isinstance(state, GameState):
        if not (report := check_state(Path(state))).valid:
            raise TigError(str(report))
        state = GameState.model_validate_json(read_bytes(Path(state), MAX_ARRAY_BYTES))
    if bundle:
        manifest = open_bundle(bundle).manifest
        prompter = Prompter(manifest.game, manifest.candidates, language)
    else:
        prompter = Prompter(game or _game_of(state), language=language)
    loaded = load_model(ModelSpec(model) if isinstance(model, str) else model)
    prompt = prompter.prompt(state)
    if loaded.chat_template:
        prompt = loaded.lm.apply_chat_template([{"role": "user", "content": prompt}])
    options = {"until": [prompter.stop], "max_gen_toks": max_tokens, "do_sample": False}
    [completion] = loaded.lm.generate_until([Instance("generate_until", {}, (prompt, options), 0)])
    answer = generated_answer(prompt, completion, prompter.names)
    return Advice(answer, tuple(prompter.names[key] for key in answer.actions), completion, language)


def _game_of(state: GameState) -> str:
    """The game with the smallest map that holds all of the team."""
    places = [value for hero in (state.main_player, *state.allies) for value in (hero.x, hero.y) if value is not None]
    games = [game for game in all_games() if places and all(game.bounds[0] <= at <= game.bounds[1] for at in places)]
    if not games:
        raise TigError("the state's positions do not tell its game; name it with --game")
    return min(games, key=lambda game: game.cell_size).key
