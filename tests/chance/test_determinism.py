"""Rules, strategies and payoffs that would get a confident wrong answer."""

import random
import secrets
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
import pytest

from fairgames import Choice, End, Game, simulate

OWN, NUMPY = random.Random(1), np.random.default_rng(1)
ROLLS = {
    "random": lambda: random.random(),
    "numpy.random": lambda: np.random.rand(),
    "its own": lambda: OWN.random(),
    "NumPy's own": lambda: NUMPY.random(),
}


@pytest.fixture(autouse=True)
def a_busy_machine_cuts_no_check_short(monkeypatch):
    monkeypatch.setattr("fairgames.chance.determinism.SECONDS", 10)


class A(NamedTuple):
    n: int


class B(NamedTuple):
    n: int


class Box:
    def __init__(self, n=0):
        self.n = n

    @cached_property
    def next(self):
        return self.n + 1


@dataclass(unsafe_hash=True, slots=True)
class Record:
    n: int = 0


@pytest.mark.parametrize("roll", ROLLS.values(), ids=ROLLS)
@pytest.mark.parametrize("steps", [0, 100])
def test_rules_that_roll_are_refused_even_once_and_for_a_rare_event(roll, steps):
    def rules(k):
        return [(1, k + 1)] if k < steps else End(roll() < 1e-9)

    with pytest.raises(ValueError, match=f"rolled.* state {steps}.*list every chance"):
        Game(rules, 0)


def long_game(generator):
    """It rolls in one state, which the sample misses."""

    def closure(k):
        return [(1, k + 1)] if k < 2000 else End(generator.random() < 0.5)

    def default(k, own=generator):
        return [(1, k + 1)] if k < 2000 else End(own.random() < 0.5)

    class Table:
        def method(self, k):
            return [(1, k + 1)] if k < 2000 else End(self.own.random() < 0.5)

    (table := Table()).own = generator
    return closure, default, table.method


@pytest.mark.parametrize("rules", long_game(random.Random(1)))
def test_a_generator_that_the_rules_hold_is_watched_in_a_large_game(rules):
    with pytest.raises(ValueError, match="rolled.* state 2000"):
        Game(rules, 0)


class Match:
    def __init__(self, roll):
        self.roll = roll

    def rules(self, k):
        return [(1, k + 1)] if k < 12 else End("Ann" if self.roll() < 0.5 else "Bob")


@pytest.mark.parametrize(
    "roll",
    [random.Random(1).random, lambda: np.random.default_rng().random()],
    ids=["held", "inline"],
)
def test_a_generator_out_of_sight_is_caught_in_any_state_of_a_small_game(roll):
    for _ in range(20):
        with pytest.raises(ValueError, match="two different answers for state 12"):
            Game(Match(roll).rules, 0)
        with pytest.raises(ValueError, match="two different answers for state 12"):
            simulate(Match(roll).rules, 0, 100, seed=1)


def test_a_die_that_cannot_be_watched_is_caught_by_asking_again():
    with pytest.raises(ValueError, match="two different answers for state 0"):
        Game(lambda _: End(secrets.randbelow(6)), 0)


@pytest.mark.parametrize("turns", [1, 3, 20])
def test_rules_that_count_are_refused(turns):
    calls = count()

    def rules(state):
        return End("win") if next(calls) >= turns else [(0.5, 0), (0.5, End("lose"))]

    with pytest.raises(ValueError, match="two different answers.*put what matters"):
        Game(rules, 0)


@pytest.mark.parametrize("kind", [Box, Record])
@pytest.mark.parametrize("goal", [3, 1000])
def test_a_state_changed_in_place_is_refused(kind, goal):
    def rules(state):
        state[0].n += 1
        return End("win") if state[0].n > goal else [(0.5, state), (0.5, End("lose"))]

    with pytest.raises(ValueError, match="^The rules changed state .* in place"):
        Game(rules, (kind(),))


@pytest.mark.parametrize("roll", ROLLS.values(), ids=ROLLS)
def test_strategies_and_payoffs_that_roll_are_refused(roll):
    game = Game(lambda _: Choice("A", {True: End("A"), False: End("B")}), 0)
    with pytest.raises(ValueError, match="strategy of 'A' rolled.*{move: chance}"):
        game.playing({"A": lambda _: roll() < 0.5})
    with pytest.raises(ValueError, match="payoff rolled"):
        Game(End, 0, payoff=lambda _: roll())


def test_a_strategy_that_takes_turns_is_refused():
    game, turns = Game(lambda _: Choice("A", {0: End("A"), 1: End("B")}), 0), count()
    with pytest.raises(ValueError, match="strategy of 'A' gave two different"):
        game.playing({"A": lambda _: next(turns) % 2})


def test_honest_rules_pass():
    def seeded(k):
        OWN.seed(k)
        return End(OWN.randrange(1))

    def fresh(box):
        steps = ((0.5, Box(box.next)) for _ in "ab")
        return End(0) if box.n == 3 else Choice(0, {"on": steps})

    board, asked = cache(lambda k: random.randrange(1)), []
    for rules, start in [
        (seeded, 1),
        (fresh, Box()),
        (lambda k: End(board(k)), 1),
        (lambda k: asked.append(k) or End(0), 1),
        (lambda k: np.array([[1, k - 1]]) if k else End(0), 2),
        (lambda s: [(0.5, A(1)), (0.5, (1,))] if s == (0,) else End(0), A(0)),
    ]:
        assert Game(rules, start).chances() == {0: 1}


@pytest.mark.parametrize(
    ("one", "other", "steps"),
    [
        (A(0), B(0), 0),
        (A(0), B(0), 100),
        (("x", A(0)), ("x", B(0)), 0),
        (IntEnum("Suit", "CLUB").CLUB, IntEnum("Rank", "ACE").ACE, 100),
    ],
)
def test_two_kinds_of_state_that_python_would_merge(one, other, steps):
    def rules(state):
        if type(state) is not float:
            return End(repr(state))
        return [(1, state + 1)] if state < steps else [(0.5, one), (0.5, other)]

    with pytest.raises(ValueError, match="for the same.*tells them apart"):
        Game(rules, 0.5)
