"""A game given by its rules, and the questions that it answers."""

import warnings
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import sympy

from .decisions import BestPlay
from .elimination import CLOCK, STUCK, Row, end_chances
from .estimate import Estimate
from .exact_input import as_whole
from .fields import field_for
from .graph import Graph, Option
from .progress import progress
from .rules import NEVER, End, Rules
from .simulation import simulate


class Game:
    """The game that `rules` describe, played from the state `start`.

    A state is any hashable value. `rules(state)` returns `End(outcome)`, chance moves
    `[(chance, next state), ...]`, or a `Choice`. If anyone chooses, every method
    answers for best play. Exact answers are SymPy objects. An answer with symbols holds
    wherever every chance that contains one is positive.

    Faulty rules raise a ValueError that names the state. So does a game with more than
    `max_states` states, or with fewer that are very bulky or have very many moves.
    """

    def __init__(self, rules: Rules, start: Hashable, *, max_states: int = 100_000):
        if not callable(rules):
            raise ValueError("Game(rules, start) takes a function as its rules.")
        self._graph = graph = Graph(rules, start, as_whole(max_states, "max_states", 1))
        chances = {chance for odds in graph.odds for chance in odds}
        if graph.choices:
            self._need_numbers("Best play", ", or replace each Choice by one move")
        self._field = field_for(chances)
        self._one = self._field.take(sympy.S.One)
        numbers = {chance: self._field.take(chance) for chance in chances}
        self._odds = [[numbers[chance] for chance in odds] for odds in graph.odds]
        # One state stands for all that share its outcome, which keeps rows short.
        self._merged = list(range(len(graph.states)))
        first: dict[Hashable, int] = {}
        for state, outcome in graph.outcomes.items():
            self._merged[state] = first.setdefault(outcome, state)
        self._ends = {state: outcome for outcome, state in first.items()}

    def chances(self) -> dict[Hashable, sympy.Expr]:
        """The chance of each outcome, with `NEVER` if play may go on for ever.

        An outcome that only a poor choice leads to has the chance 0.
        """
        reached = end_chances(self._rows(self._odds), 0, self._one)
        zero = self._one - self._one
        return {
            outcome: self._field.give(reached.get(end, zero))
            for end, outcome in self._labels(STUCK in reached).items()
        }

    def mean_length(self) -> sympy.Expr:
        """The mean number of moves until an `End`; `oo` if play may never end."""
        rows = self._rows(self._odds)
        for row in rows.values():
            row[CLOCK] = self._one
        reached = end_chances(rows, 0, self._one)
        if STUCK in reached:
            return sympy.oo
        return self._field.give(reached.get(CLOCK, self._one - self._one))

    def length_chances(self, up_to: int) -> list[sympy.Expr]:
        """Item k, from 0 to `up_to`, is the chance of ending after exactly k moves."""
        up_to = as_whole(up_to, "up_to", 0, 1_000_000)
        rows, zero = self._rows(self._odds), self._one - self._one
        now, lengths = {0: self._one}, []
        with progress("Counting lengths", up_to + 1, "moves") as bar:
            for _ in range(up_to + 1):
                ended = sum((now.pop(end, zero) for end in self._ends), zero)
                lengths.append(self._field.give(ended))
                later: Row = {}
                for state, chance in now.items():
                    for after, p in rows[state].items():
                        later[after] = later.get(after, zero) + chance * p
                now = later
                bar.update()
        return lengths

    def best_play(self) -> dict[Hashable, Any]:
        """A best move for every state with a `Choice`, confirmed exactly.

        Between equally good moves, play heads for an end.
        """
        return {
            self._graph.states[state]: names[self._policy[state]]
            for state, (_, names) in self._graph.choices.items()
        }

    def simulate(
        self, games: int, seed: int | None = None, *, max_moves: int = 100_000
    ) -> dict[Hashable, Estimate]:
        """Play `games` times, and give an `Estimate` of each outcome's chance.

        Plays that cannot end, or have not after `max_moves`, are cut off and counted
        under `NEVER`. One seed gives one result, for a given version of NumPy.
        """
        self._need_numbers("A simulation")
        rows = self._rows([[float(x) for x in odds] for odds in self._graph.odds])

        def rules(state: int) -> Any:
            if state in self._ends:
                return End(self._ends[state])
            return [(chance, after) for after, chance in rows[state].items()]

        played = simulate(rules, 0, games, seed, max_moves=max_moves)
        return {end: played[end] for end in self._labels(NEVER in played).values()}

    def arrows(self) -> list[tuple[Hashable, Any, sympy.Expr, Hashable]]:
        """Every move, as (state, move chosen or None, chance, next state or `End`)."""
        graph = self._graph
        names = [
            End(graph.outcomes[i]) if i in graph.outcomes else state
            for i, state in enumerate(graph.states)
        ]
        return [
            (names[state], move, chance, names[after])
            for state, options in graph.options.items()
            for move, option in zip(graph.choices.get(state, (0, [None]))[1], options)
            for after, chance in self._row(option, graph.odds).items()
        ]

    def _labels(self, endless: bool) -> dict[int, Hashable]:
        return {**self._ends, STUCK: NEVER} if endless else self._ends

    def _row(self, option: Option, odds: list[list]) -> Row:
        row: Row = {}
        for after, chance in zip(option[1], odds[option[0]]):
            after = self._merged[after]
            row[after] = row[after] + chance if after in row else chance
        return row

    def _rows(self, odds: list[list]) -> dict[int, Row]:
        """The chain that best play leaves."""
        policy = self._policy
        return {
            state: self._row(options[policy.get(state, 0)], odds)
            for state, options in self._graph.options.items()
        }

    @cached_property
    def _policy(self) -> dict[int, int]:
        graph = self._graph
        if not graph.choices:
            return {}
        side = dict(zip(graph.players, (1, -1)))
        if side.keys().isdisjoint(self._ends.values()):
            warnings.warn(
                f"A player wins only by End(own name), but the players are "
                f"{graph.players} and the outcomes {list(self._ends.values())[:9]}. "
                "Every move is as good as any other. Is a name misspelt?",
                stacklevel=4,
            )
        moves = {
            state: [self._row(option, self._odds) for option in options]
            for state, options in graph.options.items()
        }
        sides = {state: side[player] for state, (player, _) in graph.choices.items()}
        payoffs = {
            end: self._field.take(sympy.Integer(side.get(outcome, 0)))
            for end, outcome in self._ends.items()
        }
        return BestPlay(moves, sides, payoffs, self._field, self._one).policy

    def _need_numbers(self, task: str, fix: str = "") -> None:
        graph = self._graph
        symbolic = [[x for x in odds if not x.is_number] for odds in graph.odds]
        for state, options in graph.options.items():
            for index, _ in options:
                if symbolic[index]:
                    raise ValueError(
                        f"{task} needs numbers, but a move from state "
                        f"{graph.states[state]!r} has the chance {symbolic[index][0]}. "
                        f"Give each symbol a value{fix}."
                    )
