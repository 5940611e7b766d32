"""Play a match second by second."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from tig_data.actions import BY_KEY
from tig_data.detection import Target
from tig_data.errors import TigError
from tig_data.game import Point
from tig_data.schema.state import GameState, Side
from tig_data.simulator.clockwork import tick
from tig_data.simulator.combat import Victim, settle, strike
from tig_data.simulator.observing import seated, team_states
from tig_data.simulator.orders import Order, next_move, order_for
from tig_data.simulator.players import Player
from tig_data.simulator.rules import HOK, RULES
from tig_data.simulator.world import Hero, Tower, Wave, World
from tig_data.spelling import find_action, unknown_action


class Deed(NamedTuple):
    hero: Hero
    target: Target | None  # None for standing still
    at: Point


class Match:
    """Ten players, blue's five first, each team in the order clash, jungle, mid, farm, roam."""

    def __init__(self, players: Sequence[Player], random: Random) -> None:
        self.world = World(random)
        self.players = dict(zip(self.world.heroes, players, strict=True))
        self._orders: dict[Hero, Order] = {}
        self._states: dict[Side, GameState] | None = None

    @property
    def is_over(self) -> bool:
        return self.world.winner is not None or self.world.now_s >= RULES.longest_match_s

    @property
    def states(self) -> dict[Side, GameState]:
        """What each team knows before this second's deeds."""
        self._states = self._states or team_states(self.world)
        return self._states

    def play_second(self) -> list[Deed]:
        world = self.world
        living = [hero for hero in world.heroes if hero.respawn_s is None]
        if world.now_s % RULES.decide_every_s == 0:
            self._orders = {hero: self._decide(hero) for hero in living}
        # All choose their move before any makes it, and hits land in a random order.
        moves = [(hero, next_move(self._orders[hero], hero, world)) for hero in living if hero in self._orders]
        deeds = [deed for hero, move in moves for deed in _deeds(hero, move.to, move.victim)]
        for hero, move in moves:
            hero.at = move.to
        strikes = [(hero, move.victim) for hero, move in moves if move.victim]
        world.random.shuffle(strikes)
        for hero, victim in strikes:
            strike(world, hero, victim)
        tick(world)
        settle(world)
        world.now_s += 1
        self._states = None
        return deeds

    def _decide(self, hero: Hero) -> Order:
        state = seated(self.states[hero.side], (hero.slot - 1) % 5)
        choice = self.players[hero](state)
        action = choice if choice in BY_KEY else find_action(choice)
        if action is None:
            raise TigError(f"player {hero.slot} chose an {unknown_action(choice)}")
        return order_for(action, state, hero, self.world)


def _deeds(hero: Hero, to: Point, victim: Victim | None) -> Iterator[Deed]:
    if victim is not None:
        yield Deed(hero, _target(victim), victim.at)
    elif to == hero.at:
        yield Deed(hero, None, to)
    elif HOK.in_fountain(to, hero.side) and not HOK.in_fountain(hero.at, hero.side):
        yield Deed(hero, "fountain", to)


def _target(victim: Victim) -> Target:
    if isinstance(victim, Wave):
        return "attacking_minion" if victim.besieging else "minion"
    return "hero" if isinstance(victim, Hero) else "building" if isinstance(victim, Tower) else victim.spawn.kind
