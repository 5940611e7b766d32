"""Which actions each source can produce. This decides a bundle's candidates."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from tig_data.actions import BY_KEY, NONE
from tig_data.game import Game

Evidence = Literal["observed", "inferred", "unseen"]


class Source(NamedTuple):
    origin: str
    simulated: bool
    evidence: dict[str, Evidence]  # by action or category; the rest is observed

    def evidence_for(self, key: str) -> Evidence:
        return self.evidence.get(key) or self.evidence.get(BY_KEY[key].category, "observed")


SOURCES = {
    "riot": Source(
        origin="Human League of Legends matches from Riot Games' match-v5 files, which remain subject to Riot's "
        "terms. Fog of war is approximated, and labels are detected or inferred by rules.",
        simulated=False,
        evidence={
            "crystal": "inferred",
            "defense": "inferred",
            "line": "inferred",
            "jungle": "inferred",
            "grouping": "inferred",
            "recall": "inferred",
            "buff": "unseen",
            "void_spirit": "unseen",
            "crimson_raptor": "unseen",
        },
    ),
    "simulator": Source(
        origin="**Simulated** Honor of Kings matches, played by this toolkit's scripted players. A score on them "
        "measures agreement with those scripts, not with people.",
        simulated=True,
        evidence={},
    ),
}


def known_sources(names: Iterable[str | None]) -> list[Source]:
    """A manifest joins several names with a plus sign."""
    return [SOURCES[name] for joined in names for name in (joined or "").split("+") if name in SOURCES]


def candidates(game: Game, source: str | None) -> list[str]:
    """The actions that a source can produce. Of an unknown source, all that the game has."""
    known = SOURCES.get(source or "")
    return [key for key in game.actions if key == NONE or not known or known.evidence_for(key) != "unseen"]
