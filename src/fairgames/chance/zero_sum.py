"""Games in which two players choose at the same moment."""

from collections.abc import Iterable
from typing import Any

import sympy

from .exact_input import exact
from .fields import Field, Number, field_for
from .progress import progress

Solution = tuple[sympy.Expr, list[sympy.Expr], list[sympy.Expr]]


def zero_sum(payoffs: Iterable[Iterable[Any]]) -> Solution:
    """Solve a table of payoffs to the row player: (value, row mix, column mix).

    The row player maximises. Where several mixes are best, this gives one of them. The
    result is confirmed against both players' guarantees.
    """
    table = _read(payoffs)
    field = field_for({x for row in table for x in row})
    one = field.take(sympy.S.One)
    zero = one - one
    gains = [[field.take(x) for x in row] for row in table]
    # The linear programme needs positive payoffs; a constant changes no one's play.
    lift = field.take(1 - sympy.floor(min(x for row in table for x in row)))
    rows, columns = _simplex([[x + lift for x in row] for row in gains], field, one)
    total = sum(rows, zero)
    rows, columns = [x / total for x in rows], [x / total for x in columns]
    value = one / total - lift

    def mean(mix: list[Number], line: Iterable[Number]) -> Number:
        return sum((p * x for p, x in zip(mix, line)), zero)

    margins = [mean(rows, column) - value for column in zip(*gains)]
    margins += [value - mean(columns, row) for row in gains]
    is_mix = field.sign(sum(columns, zero) - one) == 0
    if not is_mix or any(field.sign(x) < 0 for x in margins + rows + columns):
        raise ArithmeticError("The solution failed its check: a bug in fairgames.")
    give = field.give
    return give(value), [give(x) for x in rows], [give(x) for x in columns]


def _simplex(gains: list[list[Number]], field: Field, one: Number) -> tuple[list, list]:
    """Maximise sum(y) with gains @ y <= 1 and y >= 0; return the dual x, and y."""
    height, width, zero, sign = len(gains), len(gains[0]), one - one, field.sign
    table = [[*row, one] for row in gains] + [[zero - one] * width + [zero]]
    # Variables below `width` are y; the rest are the rows' slacks.
    across, down = list(range(width)), list(range(width, width + height))
    stalled = False
    with progress("Solving the table", unit="pivots") as bar:
        while entering := [j for j in range(width) if sign(table[-1][j]) < 0]:
            # The steepest column is quick. The lowest-numbered (Bland's rule) cannot
            # cycle, so it takes over while a degenerate table makes no progress.
            entering.sort(key=across.__getitem__)
            costs = {j: table[-1][j] for j in entering}
            j = entering[0] if stalled else _least(costs, field)
            leaving = sorted(range(height), key=down.__getitem__)
            room = {
                i: table[i][-1] / table[i][j] for i in leaving if sign(table[i][j]) > 0
            }
            i = _least(room, field)
            stalled = sign(room[i]) == 0

            pivot, table[i][j] = table[i][j], one
            table[i] = [x / pivot for x in table[i]]
            for k, row in enumerate(table):
                if k != i:
                    factor, row[j] = row[j], zero
                    table[k] = [x - factor * y for x, y in zip(row, table[i])]
            across[j], down[i] = down[i], across[j]
            bar.update()
    prices = dict(zip(across, table[-1]))
    levels = {variable: row[-1] for variable, row in zip(down, table)}
    return (
        [prices.get(width + i, zero) for i in range(height)],
        [levels.get(j, zero) for j in range(width)],
    )


def _least(numbers: dict[int, Number], field: Field) -> int:
    """The first key with the least number."""
    least = next(iter(numbers))
    for key, x in numbers.items():
        if field.sign(x - numbers[least]) < 0:
            least = key
    return least


def _read(payoffs: Any) -> list[list[sympy.Expr]]:
    try:
        rows = payoffs.tolist() if isinstance(payoffs, sympy.MatrixBase) else payoffs
        given = [[] if isinstance(row, str) else list(row) for row in rows]
    except TypeError:
        given = []
    if not given or not given[0] or any(len(row) != len(given[0]) for row in given):
        raise ValueError(
            "payoffs is not a rectangular table. Give a list of rows of one length, "
            "such as [[1, -1], [-1, 1]]."
        )
    table: list[list] = [[exact(x) for x in row] for row in given]
    for i, row in enumerate(table):
        for j, x in enumerate(row):
            if x is None or not x.is_number:
                raise ValueError(
                    f"payoffs[{i}][{j}] = {given[i][j]!r} is not a number. "
                    "Give every payoff a finite value, with no symbols."
                )
    return table
