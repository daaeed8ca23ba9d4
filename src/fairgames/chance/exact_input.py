"""Read what a person typed as the exact number that they meant."""

import math
import re
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np
import sympy
from flint import fmpq

_DECIMAL = r"(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d{1,3})?"
_TEXT = re.compile(rf"([-+]?{_DECIMAL})\s*(?:/\s*({_DECIMAL}))?\s*(%?)")
_NOT_FINITE = (sympy.nan, sympy.oo, -sympy.oo, sympy.zoo)


def exact(value: Any) -> sympy.Expr | None:
    """`value` as an exact, finite, real SymPy expression, or None if it is not one."""
    if isinstance(value, sympy.Rational):
        return value
    if isinstance(value, sympy.Expr):
        if value.has(*_NOT_FINITE) or (value.is_number and value.is_real is False):
            return None
        if value.has(sympy.GoldenRatio):
            # SymPy does not know that φ² = φ + 1, but it can work with √5.
            value = sympy.radsimp(
                value.subs(sympy.GoldenRatio, (1 + sympy.sqrt(5)) / 2)
            )
        return value.xreplace({x: exact(float(x)) for x in value.atoms(sympy.Float)})
    if isinstance(value, Rational) and not isinstance(value, bool):
        return sympy.Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, float | np.floating) and math.isfinite(value):
        digits = np.finfo(value.dtype).nmant if isinstance(value, np.floating) else 52
        meant = _meant(fmpq(*value.as_integer_ratio()), fmpq(1, 2**digits))
        return sympy.Rational(int(meant.p), int(meant.q))
    if isinstance(value, str | Decimal) and (
        match := _TEXT.fullmatch(str(value).strip())
    ):
        if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", match[0]):
            return None  # "1,000" could be one or a thousand
        top, bottom = (Fraction(x.replace(",", ".")) for x in match.groups("1")[:2])
        return exact(top / bottom / (100 if match[3] else 1)) if bottom else None
    return None


def _meant(x: fmpq, epsilon: fmpq) -> fmpq:
    """The simple fraction behind a float whose relative precision is `epsilon`."""
    if x < 0:
        return -_meant(-x, epsilon) if x < -2 * epsilon else fmpq(0)
    if x.q == 1:
        return x
    if x <= 2 * epsilon and (256 * x / epsilon).q == 1:
        return fmpq(0)  # the crumb that 1 - 0.7 - 0.3 leaves
    # A product errs in proportion to its own size, but 1 - 0.999 in proportion to 1.
    for error in (2 * epsilon * x, 2 * epsilon):
        simplest = _simplest(max(x - error, x / 2), x + error)
        # Accept only what is too short to lie this close by accident.
        if 1000 * simplest.q**2 * error < 1:
            return simplest
        scale = 10 ** max(len(str((1 / error).floor())) - 4, 0)
        decimal = fmpq((x * scale + fmpq(1, 2)).floor(), scale)
        if decimal != 0 and abs(decimal - x) <= error:
            return decimal
    return _simplest(x * (1 - 2 * epsilon), x * (1 + 2 * epsilon))


def _simplest(low: fmpq, high: fmpq) -> fmpq:
    """The fraction with the least denominator in [low, high], by continued fraction."""
    a, b, c, d = int(low.p), int(low.q), int(high.p), int(high.q)
    top, bottom, last_top, last_bottom = 1, 0, 0, 1
    while (whole := -(-a // b)) * d > c:
        whole -= 1
        a, b, c, d = d, c - whole * d, b, a - whole * b
        top, last_top = whole * top + last_top, top
        bottom, last_bottom = whole * bottom + last_bottom, bottom
    return fmpq(whole * top + last_top, whole * bottom + last_bottom)


def as_chance(
    value: Any, name: str, *, strict: bool = False, simple: bool = False
) -> sympy.Expr:
    """`value` as an exact chance, or a ValueError that names it `name`.

    With `strict`, 0 and 1 are refused too. A symbol passes, unless `simple` asks for
    a fraction that is short enough for a whole chapter to be computed from it.
    """
    x = exact(value)
    if simple and x is not None and not (x.is_Rational and x.q <= 10**12):
        raise ValueError(
            f"{name} = {_as_typed(value)} is not a simple fraction. "
            "Give a number from 0 to 1 with at most 12 decimal places."
        )
    if x is not None:
        margins = (x, 1 - x)
        if not any(m.is_negative or (strict and m.is_zero) for m in margins):
            return x
    allowed = "strictly between 0 and 1" if strict else "from 0 to 1"
    problem = "is not allowed here" if x in (0, 1) else "is not a chance"
    raise ValueError(
        f"{name} = {_as_typed(value)} {problem}. "
        f'Give a number {allowed}, such as 0.9, "9/10" or "90%".'
    )


def as_chances(
    values: Any, name: str, least: int, most: int, **options: bool
) -> list[sympy.Expr]:
    """A list of exact chances, from a list or from text with spaces or semicolons."""
    items = values
    if isinstance(values, str):
        items = re.split(r",?[\s;]+(?!\s*%)", values.strip("[]();, \t\n"))
    items = list(items) if isinstance(items, Iterable) else [items]
    if isinstance(values, Mapping | Set) or not least <= len(items) <= most:
        raise ValueError(
            f"{name} = {_as_typed(values)} is not a list of {least} to {most} chances. "
            'Put spaces or semicolons between them, as in "0.7 0.9 0.8".'
        )
    chances = [as_chance(x, f"{name}[{i}]", **options) for i, x in enumerate(items)]
    if not all(chance.is_number for chance in chances):
        raise ValueError(f"{name} holds a symbol. Give numbers from 0 to 1.")
    return chances


def as_whole(value: Any, name: str, least: int = 0, most: int | None = None) -> int:
    """`value` as an int from `least` to `most`, or a ValueError that names it."""
    # As text, "1.000" could be one or a thousand.
    x = None if re.search(r"[.,]\d{3}", value if type(value) is str else "") else value
    x = exact(x)
    if x is not None and x.is_Integer and least <= x and (most is None or x <= most):
        return int(x)
    allowed = f"of at least {least}" if most is None else f"from {least} to {most}"
    raise ValueError(
        f"{name} = {_as_typed(value)} is not allowed. Give a whole number {allowed}."
    )


def _as_typed(value: Any) -> str:
    is_wording = isinstance(value, str) and not _TEXT.fullmatch(value)
    text = f'"{value}"' if is_wording else str(value)
    return " ".join(text.split())[:80]
