"""exact=False, held against the exact solver."""

import math
import pickle
from contextlib import ExitStack, suppress
from fractions import Fraction
from unittest.mock import patch

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from fairgames import NEVER, Choice, End, Game
from fairgames.chance import bounds, float_solver, sparse
from fairgames.chance import game as questions
from fairgames.chance.bounded import Bounded

pytestmark = pytest.mark.filterwarnings("ignore:A player wins only")

SCORES = {"A": Fraction(7, 3), "B": -2, "draw": Fraction(1, 10)}
# Each way that the equations can be solved, forced on games of a few states.
ROUTES = {
    "dense": [],
    "factorised": [(sparse, "FEW", 0), (sparse, "DENSE", 0), (bounds, "RUN", 3)],
    "iterated": [(sparse, "DENSE", 0), (float_solver, "FEW_ENDS", 0)],
}


@st.composite
def games(draw):
    """Rules with cycles, ties, near ties, stalling, traps and tiny chances."""
    n = draw(st.integers(1, 6))
    ends = draw(st.sampled_from([["A", "B"], ["A", "B", "draw"]]))
    target = st.one_of(st.integers(0, n - 1), st.sampled_from(ends).map(End))
    weight = st.sampled_from([1, 1, 1, 2, 3, 10**6, 10**13, 10**13 + 1, 10**40])
    move = st.lists(st.tuples(weight, target), min_size=1, max_size=3).map(
        lambda row: [(Fraction(w, sum(w for w, _ in row)), t) for w, t in row]
    )
    moves = st.lists(move, min_size=1, max_size=3).map(lambda ms: dict(enumerate(ms)))
    players = draw(st.sampled_from(["", "A", "AB"]))
    step = move | st.builds(Choice, st.sampled_from(players), moves) if players else move
    rules = [draw(step) for _ in range(n)]
    payoff = draw(st.sampled_from([None, SCORES.get]))
    chooser = next((x.player for x in rules[:1] if isinstance(x, Choice)), None)
    return rules, {chooser: payoff} if payoff and (chooser or not players) else None


def holds(found, truth):
    if isinstance(truth, dict):
        keys = found.keys() | truth.keys()
        return all(holds(found[key], truth.get(key, sp.S.Zero)) for key in keys)
    if isinstance(truth, list):
        return len(found) == len(truth) and all(map(holds, found, truth))
    if not isinstance(found, Bounded) or truth == sp.oo:
        return found == float(truth)
    narrow = found.high - found.low <= 1e-9 * max(1, abs(found))
    inside = sp.Rational(found.low) <= truth <= sp.Rational(found.high)
    return narrow and inside and found.low <= found <= found.high


def questions_for(game, rules, payoff):
    for state in {state for state, *_ in game.arrows()}:
        yield "chances", state
        yield "mean_length", state
        yield "length_chances", 3, state
        if payoff:
            yield "mean_payoff", state
        if isinstance(rules[state], Choice):
            yield "move_values", state


@pytest.mark.parametrize("route", ROUTES)
@settings(max_examples=100)
@given(drawn=games())
def test_floats_alone_give_true_bounds_or_say_why_not(route, drawn):
    rules, payoff = drawn
    exact = Game(rules.__getitem__, 0, payoff=payoff)
    game = Game(rules.__getitem__, 0, payoff=payoff, exact=False)
    with ExitStack() as stack:
        for change in [*ROUTES[route], (questions, "EXACT_STATES", 0)]:
            stack.enter_context(patch.object(*change))
        for name, *details in questions_for(exact, rules, payoff):
            try:
                found = getattr(game, name)(*details)
            except ValueError as why:
                assert "floats" in str(why).lower() and "exact=True" in str(why)
            else:
                assert holds(found, getattr(exact, name)(*details)), (name, details)


@settings(max_examples=60)
@given(drawn=games())
def test_a_small_game_is_always_answered(drawn):
    rules, payoff = drawn
    exact = Game(rules.__getitem__, 0, payoff=payoff)
    game = Game(rules.__getitem__, 0, payoff=payoff, exact=False)
    for name, *details in questions_for(exact, rules, payoff):
        assert holds(getattr(game, name)(*details), getattr(exact, name)(*details))
    assert game.best_play() == exact.best_play()
