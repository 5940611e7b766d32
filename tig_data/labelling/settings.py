"""The settings of a relabelling, from what the user gave and the game's defaults."""

from tig_data.errors import TigError
from tig_data.game import load_game
from tig_data.priorities import Priorities, load_priorities
from tig_data.schema.documents import Labelling
from tig_data.windows import Window


def settle(priorities: Priorities, fill: str | None, overwrite: str | None, game: str | None) -> Labelling:
    """The full settings, with the game's defaults for windows that aren't given."""
    if fill is None or overwrite is None:
        defaults = load_game(game).windows
        fill, overwrite = (
            defaults.fill if fill is None else fill,
            defaults.overwrite if overwrite is None else overwrite,
        )
    windows = [Window.parse(fill), Window.parse(overwrite)]
    if len({window.in_frames for window in windows if window.size}) > 1:
        raise TigError(f"fill is {fill} and overwrite is {overwrite}; give both in frames, or both as durations")
    in_frames = any(window.in_frames for window in windows if window.size) or all(w.in_frames for w in windows)
    fill, overwrite = (str(Window(window.size, in_frames)) for window in windows)
    return Labelling(priorities=load_priorities(priorities), fill=fill, overwrite=overwrite)


def clock_column(settings: Labelling) -> str:
    return "frame" if Window.parse(settings.fill).in_frames else "time_ms"
