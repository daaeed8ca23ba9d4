"""Read and check the chances of the moves from one state."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy

from .exact_input import exact

ROUNDING = 1e-12  # floats may miss a total of 1 by this much

Place = Callable[[], str]  # names the state; called only if something is wrong


def read(given: Sequence[Any], place: Place) -> list[sympy.Expr]:
    """The chances as exact numbers. Their sum is not checked yet."""
    odds: list[Any] = [exact(chance) for chance in given]
    # "One minus the rest" leaves a crumb where the rest, read exactly, is everything.
    crumbs = [i for i, x in enumerate(given) if _could_be_crumb(x)]
    if crumbs and None not in odds:
        rest = sum(x for i, x in enumerate(odds) if i not in crumbs)
        for i in crumbs:
            odds[i] = sympy.S.Zero if rest == 1 or odds[i] < 0 else odds[i]
    for typed, chance in zip(given, odds):
        if chance is None or (chance.is_number and _is_negative(chance)):
            raise _not_a_chance(typed, place)
    return odds


def summing_to_one(
    odds: list[sympy.Expr], given: Sequence[Any], place: Place
) -> list[sympy.Expr]:
    """`odds` with any float rounding mended, and any zero in disguise made plain."""
    total = sympy.Add(*odds)
    if total != 1:
        total = sympy.cancel(total)
    if total != 1 and any(map(_has_float, given)):
        # With symbols, the error can hide in any coefficient.
        error = max(map(abs, sympy.expand(total - 1).as_coefficients_dict().values()))
        rough = any(isinstance(x, np.float32) for x in given)
        if total.is_number and error < 1e-15 and len(odds) == 2 and odds[0] != odds[1]:
            # A chance and its complement: the smaller has kept more of its digits.
            odds, total = [x if x == min(odds) else 1 - min(odds) for x in odds], 1
        elif error <= (1e-6 if rough else ROUNDING):
            odds, total = [x / total for x in odds], 1
    if total != 1 and sympy.simplify(total) != 1:
        raise ValueError(
            f"The chances from {place()} add up to {total}, not 1. "
            "List every move once, including any that changes nothing."
        )
    for chance in odds:
        if _is_negative(chance):
            raise _not_a_chance(chance, place)
    return [
        sympy.S.Zero if x.has(sympy.Add) and sympy.cancel(x) == 0 else x for x in odds
    ]


def cost(typed: Any, chance: sympy.Expr) -> int:
    """Roughly how many moves could be listed in the time that reading this took."""
    if not chance.is_Rational:
        return 1000 if chance.is_number else 100
    return (50 if isinstance(typed, float) else 5) + chance.q.bit_length() // 16


def _is_negative(x: sympy.Expr) -> bool:
    return x.p < 0 if x.is_Rational else bool(x.is_negative)  # the first is far faster


def _could_be_crumb(x: Any) -> bool:
    return isinstance(x, float) and 0 < abs(x) < ROUNDING and (x * 2**60).is_integer()


def _has_float(x: Any) -> bool:
    if isinstance(x, sympy.Expr):
        return x.has(sympy.Float)
    return isinstance(x, float | np.floating)


def _not_a_chance(typed: Any, place: Place) -> ValueError:
    return ValueError(
        f"A move from {place()} has the chance {repr(typed)[:80]}. Write each move as "
        "(chance, next state), with a number from 0 to 1 or a SymPy expression."
    )
