"""Exact answers for small games of chance: the helper of *Who Has the Edge?*"""

from importlib.metadata import version

from .chance.game import Game
from .chance.rules import NEVER, Choice, End
from .chance.simulation import simulate
from .chance.zero_sum import zero_sum
from .games import dice, horse, lead, penalty

__version__ = version("fairgames")
__all__ = [
    "NEVER",
    "Choice",
    "End",
    "Game",
    "dice",
    "horse",
    "lead",
    "penalty",
    "simulate",
    "zero_sum",
]
