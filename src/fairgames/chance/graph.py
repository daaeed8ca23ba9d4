"""Walk through a game's rules, check them, and number the states."""

import gc
import reprlib
import sys
from collections.abc import Container, Hashable, Iterable, Mapping
from functools import partial
from itertools import islice
from typing import Any

import sympy

from . import move_chances
from .progress import progress
from .rules import NEVER, Choice, End, Rules

# A way to leave a state: an index into Graph.odds, and the states that it leads to.
Option = tuple[int, list[int]]

# What `max_states` allows on average, so that a game with few but huge or
# many-sided states is refused in good time too.
MOVES_A_STATE = 20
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
        self._moves_left = MOVES_A_STATE * max(max_states, 10_000)
        self._known_odds: dict[tuple, tuple[int, list[int] | None]] = {}
        self._sources: list[tuple[Any, tuple]] = []
        self._numbers = {_hashable(start, "The start is"): 0}
        shared = _parts(start)
        with progress("Reading the rules") as bar:
            for number, state in enumerate(self.states):  # which grows as we go
                self._visit(number, state, rules)
                if number < 64 or number % 64 == 0:
                    bar.update(number - bar.n)
                    size = sum(map(sys.getsizeof, _parts(state, shared).values()))
                    if size * max(number, 1000) > BYTES_A_STATE * max(max_states, 1000):
                        raise self._too_large("states too bulky for")
        self._check_sums()

    def _check_sums(self) -> None:
        """Sums can be slow, so they wait until the game is known to be finite."""
        self.odds = [
            move_chances.summing_to_one(chances, given, partial(_at, state))
            for chances, (state, given) in zip(self.odds, self._sources)
        ]
        if any(0 in chances for chances in self.odds):
            for options in self.options.values():
                for index, targets in options:
                    targets[:] = [
                        t for t, x in zip(targets, self.odds[index]) if x != 0
                    ]
            self.odds = [[x for x in chances if x != 0] for chances in self.odds]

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
                f"The Choice at {_at(state)} has no moves to read. Give it a dict "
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
            index, possible = self._known_odds[chances]
        except (KeyError, TypeError):
            index, possible = self._new_odds(chances, state)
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
            raise self._too_large("too many moves, or different chances, for")
        return index, targets

    def _listed(self, moves: Any, state: Any) -> list:
        if isinstance(moves, End):
            return [(1, moves)]
        if not isinstance(moves, Iterable) or isinstance(moves, str | Mapping):
            raise _misshapen(moves, state)
        most = max(self._max_states // 2, 1000)
        try:
            moves = list(islice(moves, most + 1))
        except Exception as error:
            raise _raised(error, state) from error
        if len(moves) > most:
            raise self._too_large(f"too many moves from {_at(state)} for")
        return moves

    def _new_odds(self, chances: tuple, state: Any) -> tuple[int, list[int] | None]:
        """Number a new list of chances, and say which of them are not zero."""
        read = move_chances.read(chances, partial(_at, state))
        possible = [i for i, chance in enumerate(read) if chance != 0]
        known = len(self.odds), (possible if len(possible) < len(read) else None)
        self._known_odds[chances] = known
        self.odds.append([read[i] for i in possible])
        self._sources.append((state, chances))
        self._moves_left -= sum(map(move_chances.cost, chances, read))
        return known

    def _too_large(self, what: str) -> ValueError:
        return ValueError(
            f"The game has {what} max_states = {self._max_states:,}; the latest is "
            f"{_at(self.states[-1])}. If it is unbounded, fold together states that "
            "play alike: keep the gap between two scores rather than both (in tennis, "
            "4-4 is 3-3), and drop any history or count that no longer matters. "
            "If it is only large, raise the limit: Game(rules, start, max_states=...)."
        )


def _at(state: Any) -> str:
    try:
        return f"state {_brief.repr(state)}"
    except (ValueError, RecursionError):
        return "a state too long to print"


def _parts(state: Any, known: Container[int] = ()) -> dict[int, Any]:
    """The objects that `state` is made of, by id, apart from those `known`."""
    found: dict[int, Any] = {}
    waiting = [state]
    while waiting and len(found) < 100_000:
        part = waiting.pop()
        is_new = id(part) not in found and id(part) not in known
        if is_new and not callable(part):  # a class or a function is no part of it
            found[id(part)] = part
            waiting += gc.get_referents(part)
    return found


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
