"""The lead game: Alice wins each round with chance p, and Bob wins if he ever leads."""

from typing import Any

import flint
import sympy

from ..chance.exact_input import as_chance, as_whole
from ..chance.fields import printable, rational
from ..chance.game import Game
from ..chance.rules import End, Moves


def game(p: Any, head_start: int = 0, *, rounds: int) -> Game:
    """The game cut off after `rounds`, at most 500, when Alice is declared the winner.

    A state is (Alice's lead, rounds played).
    """
    p = as_chance(p, "p")
    q, rounds = 1 - p, as_whole(rounds, "rounds", 0, 500)

    def play_round(state: tuple[int, int]) -> End | Moves:
        lead, played = state
        if lead < 0 or played == rounds:
            return End("Bob" if lead < 0 else "Alice")
        return [(p, (lead + 1, played + 1)), (q, (lead - 1, played + 1))]

    start = as_whole(head_start, "head_start"), 0
    return Game(play_round, start, max_states=(rounds + 2) ** 2)


def bob_chance(p: Any, head_start: int = 0, rounds: int | None = None) -> sympy.Expr:
    """The chance that Bob ever leads, or leads within `rounds`.

    Alice starts `head_start` ahead, at most 100,000. `rounds` is at most 20,000, or
    2,000 if `p` is not a fraction. For a symbol and no `rounds` the answer is a
    Piecewise, since Bob is certain to lead when p ≤ 1/2.
    """
    p = as_chance(p, "p")
    drop = as_whole(head_start, "head_start", 0, 100_000) + 1
    if rounds is None:
        odds = ((1 - p) / p) ** drop if p != 0 else 1
        return printable(sympy.Piecewise((odds, p > sympy.S.Half), (1, True)))
    rounds = as_whole(rounds, "rounds", 0, 20_000 if p.is_Rational else 2000)
    # The number of ways for Bob to lead first in round 2k + drop, Alice having won k.
    ways = [
        flint.fmpz.bin_uiui(2 * k + drop, k) * drop // (2 * k + drop)
        for k in range((rounds - drop) // 2 + 1)
    ]
    pair = p * (1 - p)
    if p.is_Rational:
        total = rational(flint.fmpq_poly(ways)(flint.fmpq(pair.p, pair.q)))
    else:
        total = sympy.Add(*(int(w) * pair**k for k, w in enumerate(ways)))
    return printable((1 - p) ** drop * total)
