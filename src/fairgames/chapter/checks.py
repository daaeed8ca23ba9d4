"""Put independent routes to one answer side by side, and fail if they differ."""

import math
from collections.abc import Mapping
from typing import Any

import sympy

from .prose import fraction, say, table

# A right answer misses a 95% interval for one seed in twenty, so that cannot be the
# test. By Chernoff's bound it is this surprising for under one seed in 200 million.
TOO_SURPRISING = 20


def compare(routes: Mapping[str, Any], simulated: Any = None) -> None:
    """Show exact `routes` to one chance, and a simulation's estimate of it."""
    (first, answer), *others = routes.items()
    for name, value in others:
        if value != answer and sympy.simplify(value - answer) != 0:
            raise AssertionError(
                f'The routes disagree: "{first}" gives {sympy.N(answer, 20)}, '
                f'but "{name}" gives {sympy.N(value, 20)}.'
            )
    exact = fraction(answer)
    shown = (
        exact if "…" in exact or answer in (0, 1) else f"{exact} ≈ {float(answer):.6f}"
    )
    rows = [(name, shown) for name in routes]
    remark = "The exact routes were compared as exact numbers, and are equal."
    if simulated is not None:
        if _surprise(simulated.value, float(answer)) * simulated.games > TOO_SURPRISING:
            raise AssertionError(
                f"The routes disagree: a simulation gives {simulated}, "
                f'but "{first}" gives {float(answer):.6f}.'
            )
        interval = f"95% interval {simulated.low:.4f} to {simulated.high:.4f}"
        plays = f"Simulation of {simulated.games:,} games"
        rows.append((plays, f"{simulated.value:.4f} ({interval})"))
        if simulated.low <= answer <= simulated.high:
            remark += " The simulation's interval contains their value."
        else:
            remark += " The interval just misses it, as one in twenty will."
    table(["Route", "Result"], rows)
    say(remark)


def _surprise(share: float, chance: float) -> float:
    """The Kullback–Leibler divergence of an observed share from a chance."""
    return sum(
        seen * math.log(seen / due) if due > 0 else math.inf
        for seen, due in [(share, chance), (1 - share, 1 - chance)]
        if seen > 0
    )
