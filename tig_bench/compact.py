"""A game state in few tokens: JSON that a person can still read."""

import json
from collections.abc import Mapping
from typing import Any

from tig_data.game import LANES, Game
from tig_data.schema.state import Enemy, Event, GameState, Hero, Monster, Team, Tower

MAX_EVENTS = 3
TEAMS: tuple[Team, Team] = ("ally", "enemy")
_INWARDS = ("outer", "inner", "base", "inhibitor")


class StateWriter:
    def __init__(self, game: Game, words: Mapping[str, str], chinese: bool) -> None:
        self.game, self.words = game, words
        self.terms = {**words, **(game.terms_zh if chinese else game.terms)}
        self.hero_names = game.hero_names_zh if chinese else {}

    def text(self, state: GameState) -> str:
        towers, waves, score = state.towers or [], state.minion_waves or [], state.score
        minutes, seconds = divmod(state.clock_ms // 1000, 60)
        document = {
            "time": f"{minutes}:{seconds:02}",
            "side": self.words.get(f"{state.side} side", state.side),
            "me": self._main_player(state),
            "allies": [self._hero(hero) for hero in state.allies],
            "enemies": [self._hero(hero) for hero in state.enemies],
            "towers": {team: self._towers([t for t in towers if t.team == team]) for team in TEAMS},
            "waves": {team: {w.lane: w.progress_pct for w in waves if w.team == team} for team in TEAMS},
            "monsters": self._monsters(state.monsters or []),
            "vision": [self._word(zone) for zone in state.vision or () if not self._always_seen(zone)],
            "score": {
                name: [ours, theirs]
                for (name, ours), (_, theirs) in (zip(score.ally, score.enemy, strict=True) if score else ())
                if ours is not None and theirs is not None
            },
            "events": [self._event(event) for event in (state.recent_events or [])[:MAX_EVENTS]],
        }
        return json.dumps(self._translated(document), separators=(",", ":"), ensure_ascii=False)

    def _main_player(self, state: GameState) -> dict[str, Any]:
        hero = state.main_player
        return {
            "hero": self._name(hero.name),
            "role": hero.role and self._term(hero.role),
            "lv": hero.level,
            "hp": hero.health_pct,
            "mana": hero.mana_pct,
            "unspent": hero.unspent_gold,
            "buffs": [self._term(buff) for buff in hero.buffs or ()],
            "zone": hero.zone and self._word(hero.zone),
            "xy": self._place(hero),
            "dead": None if hero.alive else hero.respawn_in_s or True,
        }

    def _hero(self, hero: Hero) -> str:
        parts = [hero.role and self._term(hero.role), self._name(hero.name)]
        if not hero.alive:
            parts += [self._word("dead"), self._seconds(hero.respawn_in_s)]
        elif isinstance(hero, Enemy) and not hero.visible:
            parts.append(self._word("unseen"))
        else:
            place = self._place(hero)
            parts += [
                None if hero.level is None else f"{self._word('lv')}{hero.level}",
                None if hero.health_pct is None else f"{self._word('hp')}{hero.health_pct}",
                hero.zone and self._word(hero.zone),
                f"({place[0]},{place[1]})" if place else None,
            ]
        return " ".join(filter(None, parts))

    def _towers(self, towers: list[Tower]) -> dict[str, Any]:
        def described(tower: Tower) -> str:
            return self._word(tower.tier) + (f" {tower.health_pct}%" if tower.health_pct not in (None, 100) else "")

        summary: dict[str, Any] = {}
        for lane in LANES:
            in_lane = sorted((t for t in towers if t.lane == lane and t.tier in _INWARDS), key=_depth)
            if in_lane:
                summary[lane] = next((described(t) for t in in_lane if t.standing), self._word("fallen"))
        # The core is mentioned once it is harmed: the nexus turrets that are left, and the crystal's health.
        if not all(guards := [tower.standing for tower in towers if tower.tier == "nexus"]):
            summary["nexus"] = sum(guards)
        for tower in towers:
            if tower.tier == "crystal" and tower.health_pct not in (None, 100):
                summary["crystal"] = f"{tower.health_pct}%"
        return summary

    def _monsters(self, monsters: list[Monster]) -> dict[str, str]:
        """Of several monsters of one name, the one that is there soonest."""
        timers: dict[str, str] = {}
        known = (monster for monster in monsters if monster.alive or monster.spawns_in_s is not None)
        for monster in sorted(known, key=lambda monster: 0 if monster.alive else monster.spawns_in_s or 0):
            team, _, place = monster.zone.partition("_")
            name = (f"{self._word(team)} " if place == "jungle" else "") + self._term(monster.kind)
            timers.setdefault(name, self._word("up") if monster.alive else self._seconds(monster.spawns_in_s))
        return dict(sorted(timers.items()))

    def _event(self, event: Event) -> str:
        target = event.target or ("hero" if event.kind == "kill" else event.kind)
        if event.kind == "kill":
            deed = f"{self._word('killed')} {self._name(event.target) or self._word(target)}"
        else:
            translate = self._term if event.kind == "monster" else self._word
            deed = " ".join([self._word("took"), *map(translate, target.split())])
        return f"-{self._seconds(event.seconds_ago)} {self._word(event.team)} {deed}"

    def _place(self, hero: Hero) -> list[int] | None:
        if hero.x is None or hero.y is None:
            return None
        low, high = self.game.bounds
        return [min(max(int(100 * (value - low) / (high - low)), 0), 99) for value in (hero.x, hero.y)]

    @staticmethod
    def _always_seen(zone: str) -> bool:
        """Towers and waves watch these zones all game, so naming them would only cost tokens."""
        return zone == "ally_base" or zone.endswith("lane")

    def _translated(self, value: Any) -> Any:
        """With keys in the prompt's language, and without what is unknown or empty."""
        if not isinstance(value, dict):
            return value
        members = ((self._word(key), self._translated(member)) for key, member in value.items())
        return {key: member for key, member in members if member not in (None, [], {})}

    def _seconds(self, seconds: int | None) -> str:
        return "" if seconds is None else f"{seconds}{self._word('s')}"

    def _name(self, name: str | None) -> str | None:
        return name and self.hero_names.get(name, name)

    def _word(self, word: str) -> str:
        return self.words.get(word) or word.replace("_", " ")

    def _term(self, word: str) -> str:
        """The game's own word for a role or monster."""
        return self.terms.get(word) or word.replace("_", " ")


def _depth(tower: Tower) -> int:
    return _INWARDS.index(tower.tier)
