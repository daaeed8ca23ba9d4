"""Check that a reader's function gives one answer for one state.

A solver asks about a state only once, so a function that rolls its own die, keeps a
count or changes a state in place would get a confident wrong answer. So the questions
are put again: all of a small game's, many times, and a sample of a large one's. A rare
roll would seldom show in that way, so the generators that are in sight are watched too.
"""

import gc
import inspect
import pickle
import random
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, cycle, islice
from time import monotonic
from typing import Any

from .messages import Refusal, at
from .rules import Choice, End
from .states import contents

FIRST, STRIDE = 12, 251  # the sample is the first few states, and then one in so many
SMALL = 3 * STRIDE  # states, up to which every answer is kept
ROUNDS = 40  # of asking again, after which a rolled six escapes once in 2,000 times
SECONDS, SHARE = 0.025, 0.02  # allowed for them: that, or this share of the work


class Determinism:
    """Stands between a solver and `function`, which `name` names in a refusal."""

    def __init__(self, function: Callable, name: str, spread: bool = False) -> None:
        """With `spread`, each question is a tuple of arguments."""
        self.function = (lambda step: function(*step)) if spread else function
        self.name, self.began = name, monotonic()
        # What to call for each question in turn.
        stride = [self._inspect] + [self.function] * (STRIDE - 1)
        self.turns = chain([self._inspect] * FIRST, [self._keep] * SMALL, cycle(stride))
        self.answers: list[tuple[Any, Any]] = []
        self.generators = _generators_in_sight(function)
        self.rolls = self._rolls()

    def ask(self, state: Any) -> Any:
        return next(self.turns)(state)

    def confirm(self, states: Iterable[Any]) -> None:
        """Refuse a function that is not deterministic. It was asked about `states`."""
        # A generator may have moved honestly: seeded by the state, or to fill a cache.
        for state in states if self._rolls() != self.rolls else ():
            if all(self._rolls_for(state) for _ in range(3)):
                raise self._refusal(f"rolled a random number for {at(state)}")
        until = monotonic() + max(SECONDS, SHARE * (monotonic() - self.began))
        rounds = ROUNDS if len(self.answers) <= FIRST + SMALL else 1
        # Going backwards puts the questions out of step with a count that cycles.
        for state, first in self.answers[::-1] * rounds:
            if not _same(first, self._answer(state)):
                raise self._refusal(f"gave two different answers for {at(state)}")
            if monotonic() > until:
                break

    def _keep(self, state: Any) -> Any:
        answer = self.function(state)
        # An iterator can be read only once, so it is asked for afresh.
        first = self._answer(state) if _is_lazy(answer) else _plain(answer)
        self.answers.append((state, first))
        return answer

    def _inspect(self, state: Any) -> Any:
        before, answer = contents(state), self._keep(state)
        if contents(state) != before:
            raise Refusal(
                f"{self.name} changed {at(state)} in place. Leave each state as it is, "
                "and build a new one for each move, as with a tuple."
            )
        return answer

    def _answer(self, state: Any) -> Any:
        try:
            return _plain(self.function(state))
        except Exception as error:  # whoever asks in earnest will report it
            return type(error)

    def _rolls(self) -> tuple:
        numpy = sys.modules.get("numpy.random")  # which is slow to import
        held = [numpy and numpy.get_state(), self.generators]
        return random.getstate(), pickle.dumps(held)

    def _rolls_for(self, state: Any) -> bool:
        self._answer(state)
        before = self._rolls()
        self._answer(state)
        return self._rolls() != before

    def _refusal(self, fault: str) -> ValueError:
        return Refusal(
            f"{self.name} {fault}. Do not roll, count or remember: put what matters in "
            "the state, and list every chance. Rules give [(1/6, End(True)), "
            "(5/6, End(False))], and a strategy gives {move: chance}."
        )


def _generators_in_sight(function: Callable) -> list:
    kinds = {random.Random}
    if numpy := sys.modules.get("numpy.random"):
        kinds |= {numpy.Generator, numpy.RandomState}
    function = inspect.unwrap(function)
    held = gc.get_referents(*getattr(function, "__closure__", None) or ())
    held += getattr(function, "__defaults__", None) or ()
    held += getattr(function, "__globals__", {}).values()
    held += getattr(getattr(function, "__self__", None), "__dict__", {}).values()
    return [x for x in held if type(x) in kinds]


def _is_lazy(answer: Any) -> bool:
    if isinstance(answer, Choice) and isinstance(answer.moves, Mapping):
        return any(map(_is_lazy, answer.moves.values()))
    return isinstance(answer, Iterator)


def _plain(answer: Any) -> Any:
    """A copy of an answer, with its moves in lists."""
    if type(answer) is list:
        return answer.copy()
    if type(answer) is End:
        return answer
    if isinstance(answer, Choice):
        return answer.player, answer.sees, _plain(answer.moves)
    if isinstance(answer, Mapping):
        return {move: _plain(moves) for move, moves in answer.items()}
    if isinstance(answer, Iterator):
        return list(islice(answer, 10_000))
    return answer


def _same(first: Any, second: Any) -> bool:
    try:  # which is quicker than `suppress`
        if first == second:
            return True
    except ValueError:  # as from an array
        pass
    return contents(first, 8) == contents(second, 8)
