"""Players: anything that turns a game state into a macro action."""

from collections.abc import Callable
from random import Random

from tig_data.actions import KEYS, NONE
from tig_data.schema.state import GameState
from tig_data.simulator.situation import Situation
from tig_data.simulator.tactics import options

Player = Callable[[GameState], str]

# At skill 0. Both fall to nothing at skill 1.
OVERLOOKS = 0.5
WANDERS = 0.15


def scripted_player(skill: float, random: Random) -> Player:
    """Takes the most urgent option that it notices. The unskilled overlook some, or do something aimless."""

    def choose(state: GameState) -> str:
        if random.random() < WANDERS * (1 - skill):
            return random.choice(KEYS)
        action = NONE
        for action in options(Situation(state)):
            if random.random() >= OVERLOOKS * (1 - skill):
                return action
        return action

    return choose


def random_player(random: Random) -> Player:
    return lambda state: random.choice(KEYS)
