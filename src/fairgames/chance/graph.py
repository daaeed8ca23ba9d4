"""Walk through a game's rules, check them, and number the states."""

import reprlib
import sys
from collections.abc import Hashable, Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np
import sympy

from .numbers import exact
from .progress import progress
from .rules import NEVER, Choice, End, Rules

# A way to leave a state: an index into Graph.odds, and the states that it leads to.
Option = tuple[int, list[int]]

# What `max_states` allows on average, so that a game with few but huge or
# many-sided states is refused in good time too.
MOVES_A_STATE = 40
BYTES_A_STATE = 4000

_brief = reprlib.Repr()
_brief.maxtuple = _brief.maxlist = 12
_brief.maxstring = _brief.maxother = 120


class Graph:
    """Every state that play can reach, numbered from the start, which is 0."""

    def __init__(self, rules: Rules, start: Hashable, max_states: int) -> None:
        self.states: list[Any] = [start]
        self.options: dict[int, list[Option]] = {}  # of every unfinished state
        self.choices: dict[int, tuple[Hashable, list[Any]]] = {}  # player, move names
        self.outcomes: dict[int, Hashable] = {}
        self.players: list[Hashable] = []
        self.odds: list[list[sympy.Expr]] = []  # each distinct list of chances, once

        self._max_states = max_states
        self._moves_left = MOVES_A_STATE * max_states
        self._known_odds: dict[tuple, tuple[int, list[int] | None]] = {}
        self._unchecked: list[tuple[Any, tuple]] = []
        self._numbers = {_hashable(start, "The start is"): 0}
        with progress("Reading the rules") as bar:
            for number, state in enumerate(self.states):  # which grows as we go
                self._visit(number, state, rules)
                if number % 64 == 63:
                    bar.update(64)
                    if _bytes(state) * number > BYTES_A_STATE * max_states:
                        raise self._too_large("ever larger states, too large for")
        # Sums can be slow, so they wait until the game is known to be finite.
        self.odds = [
            _summing_to_one(odds, *source)
            for odds, source in zip(self.odds, self._unchecked)
        ]

    def _visit(self, number: int, state: Any, rules: Rules) -> None:
        try:
            step = state if type(state) is End else rules(state)
        except Exception as error:
            raise _raised(error, state) from error
        if isinstance(step, End):
            if step.outcome is NEVER:
                raise ValueError(
                    f"The rules end {_at(state)} in NEVER, which stands for play "
                    "that does not end. Give the outcome a name of your own."
                )
            _hashable(step.outcome, f"The outcome of {_at(state)} is")
            self.outcomes[number] = step.outcome
        elif isinstance(step, Choice):
            self._admit(step, state)
            self.choices[number] = step.player, list(step.moves)
            self.options[number] = [self._option(m, state) for m in step.moves.values()]
        else:
            self.options[number] = [self._option(step, state)]

    def _admit(self, choice: Choice, state: Any) -> None:
        if not isinstance(choice.moves, Mapping) or not choice.moves:
            raise ValueError(
                f"The Choice at {_at(state)} has no moves. Give it a dict "
                "{move: [(chance, next state), ...]}, or return End(outcome)."
            )
        if choice.player not in self.players:
            if len(self.players) == 2:
                raise ValueError(
                    f"The Choice at {_at(state)} brings in a third player, "
                    f"{choice.player!r}, after {self.players[0]!r} and "
                    f"{self.players[1]!r}. At most two can choose: fix the name, "
                    "or write that player's habits as chances."
                )
            self.players.append(
                _hashable(choice.player, f"The player at {_at(state)} is")
            )

    def _option(self, moves: Any, state: Any) -> Option:
        if type(moves) is not list:
            moves = self._listed(moves, state)
        try:
            chances, afters = zip(*moves, strict=True)
        except (TypeError, ValueError):
            raise _misshapen(moves, state) from None
        try:
            odds, possible = self._known_odds[chances]
        except (KeyError, TypeError):
            odds, possible = self._new_odds(chances, state)
        if possible is not None:
            afters = tuple(afters[i] for i in possible)

        targets, numbers, states = [], self._numbers, self.states
        for after in afters:
            try:
                target = numbers.setdefault(after, len(states))
            except TypeError:
                _hashable(after, f"A move from {_at(state)} leads to")
                raise
            if target == len(states):
                states.append(after)
            targets.append(target)
        self._moves_left -= len(targets)
        if len(states) > self._max_states:
            raise self._too_large("more states than")
        if self._moves_left < 0:
            raise self._too_large(f"more moves than {MOVES_A_STATE} times")
        return odds, targets

    def _listed(self, moves: Any, state: Any) -> list:
        if not isinstance(moves, Iterable) or isinstance(moves, str | Mapping):
            raise _misshapen(moves, state)
        try:
            moves = list(islice(moves, self._max_states + 1))
        except Exception as error:
            raise _raised(error, state) from error
        if len(moves) > self._max_states:
            raise self._too_large(f"more moves from {_at(state)} than")
        return moves

    def _new_odds(self, chances: tuple, state: Any) -> tuple[int, list[int] | None]:
        """Number a new list of chances, and say which of them are not zero."""
        odds = [exact(chance) for chance in chances]
        for given, chance in zip(chances, odds):
            if chance is None or (chance.is_number and chance.is_negative):
                raise ValueError(
                    f"A move from {_at(state)} has the chance {_brief.repr(given)}. "
                    "Write each move as (chance, next state), with a number from "
                    "0 to 1 or a SymPy expression as the chance."
                )
        possible = [i for i, chance in enumerate(odds) if chance != 0]
        known = len(self.odds), (possible if len(possible) < len(odds) else None)
        self._known_odds[chances] = known
        self.odds.append([odds[i] for i in possible])
        self._unchecked.append((state, chances))
        # New chances cost far more than known ones, and symbolic ones more again.
        self._moves_left -= sum(10 if x.is_Rational else 200 for x in self.odds[-1])
        return known

    def _too_large(self, what: str) -> ValueError:
        return ValueError(
            f"The game has {what} max_states = {self._max_states:,}; the latest is "
            f"{_at(self.states[-1])}. If it is unbounded, fold together states that "
            "play alike: keep the gap between two scores rather than both (in tennis, "
            "4-4 is 3-3), and drop any history or count that no longer matters. "
            "If it is only large, raise the limit: Game(rules, start, max_states=...)."
        )


def _summing_to_one(odds: list[sympy.Expr], state: Any, given: tuple) -> list:
    total = sympy.Add(*odds)
    if total != 1:
        total = sympy.cancel(total)
    if total != 1 and any(map(_has_float, given)):
        # With symbols, the error can hide in any coefficient.
        error = sympy.expand(total - 1).as_coefficients_dict().values()
        rough = any(isinstance(x, np.float32) for x in given)
        if all(abs(x) <= (1e-6 if rough else 1e-12) for x in error):
            odds, total = [x / total for x in odds], 1
    if total != 1 and sympy.simplify(total) != 1:
        raise ValueError(
            f"The chances from {_at(state)} add up to {total}, not 1. "
            "List every move once, including any that changes nothing."
        )
    if negative := [x for x in odds if x.is_negative]:
        raise ValueError(
            f"A move from {_at(state)} has the chance {negative[0]}, which is "
            "negative. Give a chance from 0 to 1."
        )
    return odds


def _has_float(x: Any) -> bool:
    if isinstance(x, sympy.Expr):
        return x.has(sympy.Float)
    return isinstance(x, float | np.floating)


def _at(state: Any) -> str:
    try:
        return f"state {_brief.repr(state)}"
    except ValueError:
        return "a state too long to print"


def _bytes(state: Any) -> int:
    parts = [state]
    for part in parts:
        if isinstance(part, tuple | frozenset) and len(parts) < 100_000:
            parts.extend(part)
    return sum(map(sys.getsizeof, parts))


def _hashable(value: Any, introduction: str) -> Hashable:
    try:
        hash(value)
    except TypeError:
        raise ValueError(
            f"{introduction} {_brief.repr(value)}, which is not hashable. Use a tuple "
            "in place of a list or dict, and a frozenset in place of a set."
        ) from None
    return value


def _raised(error: Exception, state: Any) -> ValueError:
    return ValueError(
        f"The rules raised {type(error).__name__} at {_at(state)}: {error}. "
        "Make them handle that state, or keep play from reaching it."
    )


def _misshapen(moves: Any, state: Any) -> ValueError:
    given = "nothing" if moves is None else _brief.repr(moves)
    return ValueError(
        f"The rules gave {given} for {_at(state)}. Return End(outcome), "
        "[(chance, next state), ...] or Choice(player, {move: such a list})."
    )
