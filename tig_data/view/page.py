"""What all pages share: the frame around them, and the map."""

import base64
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jinja2

from tig_data.files.outputs import new_file
from tig_data.game import OPPONENT, Game
from tig_data.privacy import redacted
from tig_data.schema.state import Enemy, GameState, Hero

HERE = Path(__file__).parent


def write_page(template: Path, title: str, data: Mapping[str, Any], output: Path, inputs: Iterable[Path]) -> None:
    """Fill a template. Its script is the .js file of the same name, and finds `data` in the constant DATA."""
    script = "\n".join(path.read_text("utf-8") for path in (HERE / "map.js", template.with_suffix(".js")))
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader([HERE, template.parent]), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = environment.get_template(template.name).render(title=title, data=data, script=script, script_digest=digest)
    with new_file(output, inputs) as path:
        path.write_text(page, encoding="utf-8", newline="\n")


def map_of(game: Game) -> dict[str, Any]:
    return game.model_dump(include={"name", "bounds", "ranges", "zones", "buildings"})


def scene(state: GameState, game: Game) -> dict[str, Any]:
    """A state as map.js draws it. The main player is the first hero; towers follow the game's buildings."""

    def hero(hero: Hero) -> list[object]:
        name = redacted(hero.name or "")[:40] or hero.role or "?"
        return [name, isinstance(hero, Enemy), hero.alive, hero.x, hero.y, hero.health_pct, hero.level]

    side_of = {"ally": state.side, "enemy": OPPONENT[state.side]}
    standing = {(side_of[tower.team], tower.lane, tower.tier): int(tower.standing) for tower in state.towers or ()}
    return {
        "side": state.side,
        "heroes": [hero(each) for each in (state.main_player, *state.allies, *state.enemies)],
        "towers": "".join(str(standing.get(building[:3], "?")) for building in game.buildings),
        "waves": [[w.team == "enemy", w.x, w.y] for w in state.minion_waves or () if None not in (w.x, w.y)],
    }
