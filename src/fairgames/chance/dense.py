"""Solve the crowded remainder of a component as one matrix equation, with FLINT."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile

import flint

Rows = dict[int, dict[int, flint.fmpq]]

ONE_SECOND = 10**9  # roughly, in states times bits of the matrix


def solve_together(inside: Rows, tick: Callable[[], object]) -> Rows:
    """For each state, the chance of leaving `inside` by each exit."""
    bits = sum(p.height_bits() for row in inside.values() for p in row.values())
    if len(inside) * bits < ONE_SECOND:
        return _solve(inside)
    # FLINT cannot be interrupted, but a process that runs it can be ended.
    with TemporaryFile() as question, TemporaryFile() as answer:
        pickle.dump(inside, question)
        question.seek(0)
        command = [sys.executable, "-P", __file__]
        with subprocess.Popen(command, stdin=question, stdout=answer) as worker:
            try:
                while worker.poll() is None:
                    tick()
                    with suppress(subprocess.TimeoutExpired):
                        worker.wait(0.5)
            finally:
                worker.kill()
        if worker.returncode:
            raise MemoryError(
                f"Solving {len(inside):,} interlinked states at once failed, most "
                "likely for want of memory. Fold the game into fewer states."
            )
        answer.seek(0)
        return pickle.load(answer)


def _solve(inside: Rows) -> Rows:
    place = {state: i for i, state in enumerate(inside)}
    exits = {after for row in inside.values() for after in row} - place.keys()
    column = {after: j for j, after in enumerate(exits)}
    left = flint.fmpq_mat(len(place), len(place))
    right = flint.fmpq_mat(len(place), len(column))
    for state, i in place.items():
        left[i, i] = 1
        for after, chance in inside[state].items():
            if after in place:
                left[i, place[after]] -= chance
            else:
                right[i, column[after]] = chance
    solved = left.solve(right)
    return {
        state: {after: solved[i, j] for after, j in column.items()}
        for state, i in place.items()
    }


if __name__ == "__main__":
    pickle.dump(_solve(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
