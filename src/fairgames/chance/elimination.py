"""Solve a chain exactly by taking its loops out.

A chain is a dict of rows, `{state: {next state: chance}}`; a state with no row is an
end. To take a state out of a loop, send everything that moved to it straight on to
where it would have gone. What is left has no loops, so one pass finishes the job:
forwards for the chance of each end, backwards for the value of each state.
"""

import heapq
from collections.abc import Iterable, Iterator, Mapping

import flint
from tqdm import tqdm

from .dense import solve_together
from .fields import Number
from .progress import progress

Row = dict[int, Number]

STUCK = -1  # the end of play that never ends
CLOCK = -2  # a row may add 1 to this "end", which then counts the moves

FEW = 4  # in a component this small, the order of elimination does not matter
CROWDED = 24  # once every state has this many neighbours, a matrix is faster,
LARGEST_MATRIX = 4000  # if it fits in memory


def components(
    successors: Mapping[int, Iterable[int]], roots: Iterable[int]
) -> list[list[int]]:
    """The groups of states that can all reach one another, those nearest the end first.

    This is Tarjan's algorithm, with a stack of its own in place of recursion.
    """
    found: list[list[int]] = []
    waiting: list[int] = []  # seen, but not yet in a component
    low: dict[int, int] = {}  # the earliest place in `waiting` that a state can reach
    finished = len(successors)
    for root in roots:
        if root in low or root not in successors:
            continue
        low[root] = 0
        waiting.append(root)
        path = [(root, 0, iter(successors[root]))]
        while path:
            state, place, afters = path[-1]
            for after in afters:
                if after in low:
                    if low[after] < low[state]:
                        low[state] = low[after]
                elif after in successors:
                    low[after] = len(waiting)
                    path.append((after, len(waiting), iter(successors[after])))
                    waiting.append(after)
                    break
            else:
                path.pop()
                if low[state] == place:
                    found.append(waiting[place:])
                    for member in waiting[place:]:
                        low[member] = finished
                    del waiting[place:]
                elif low[state] < low[path[-1][0]]:
                    low[path[-1][0]] = low[state]
    return found


def end_chances(rows: dict[int, Row], start: int, one: Number) -> Row:
    """The chance of each end that play from `start` can reach. Uses up `rows`."""
    reached = {start: one}
    for state, row in _without_loops(rows, [start], one):
        _bypass(reached, state, row)
    return reached


def state_values(rows: dict[int, Row], ends: Row, one: Number) -> Row:
    """The mean value of the end reached from each state. Uses up `rows`."""
    zero = one - one
    values = {STUCK: zero, **ends}
    for state, row in reversed(list(_without_loops(rows, list(rows), one))):
        values[state] = sum((p * values[after] for after, p in row.items()), zero)
    return values


def _without_loops(
    rows: dict[int, Row], roots: list[int], one: Number
) -> Iterator[tuple[int, Row]]:
    """Each state with a new row, leading only to ends and to states yielded later."""
    groups = components(rows, roots)
    with progress("Solving", sum(map(len, groups))) as bar:
        for group in reversed(groups):
            inside = {state: rows.pop(state) for state in group}
            if not _has_exit(inside):
                yield from ((state, {STUCK: one}) for state in group)
            elif len(inside) > FEW:
                yield from _sparsest_first(inside, one, bar)
            else:
                while inside:
                    state, row = inside.popitem()
                    _drop_self_loop(row, state, one)
                    for other in inside.values():
                        _bypass(other, state, row)
                    yield state, row
                bar.update(len(group))


def _has_exit(inside: dict[int, Row]) -> bool:
    for row in inside.values():
        for after in row:
            if after not in inside and after != CLOCK:
                return True
    return False


def _drop_self_loop(row: Row, state: int, one: Number) -> None:
    """Staying put only delays the other moves, so they share its chance."""
    if state in row:
        leaving = one - row.pop(state)
        for after in row:
            row[after] /= leaving


def _bypass(row: Row, state: int, onward: Row) -> None:
    """Send the part of `row` that moves to `state` straight on."""
    if state in row:
        chance = row.pop(state)
        for after, p in onward.items():
            row[after] = row[after] + chance * p if after in row else chance * p


def _sparsest_first(
    inside: dict[int, Row], one: Number, bar: tqdm
) -> Iterator[tuple[int, Row]]:
    """Eliminate a large component in an order that keeps rows and fractions short."""
    sources: dict[int, set[int]] = {state: set() for state in inside}
    for state, row in inside.items():
        for after in row:
            if after in sources:
                sources[after].add(state)
    # How many eliminations deep each row is. Taking shallow rows first merges a long
    # path in pairs, as in merge sort, so that few fractions ever grow long.
    depth = dict.fromkeys(inside, 0)

    def cost(state: int) -> tuple[int, int, int]:
        return max(len(inside[state]), len(sources[state])), depth[state], state

    queue = sorted(map(cost, inside))
    while inside:
        entry = neighbours, _, state = heapq.heappop(queue)
        if state not in inside or entry != cost(state):
            continue  # a newer entry is in the queue
        crowded = neighbours >= CROWDED and len(inside) <= LARGEST_MATRIX
        if crowded and isinstance(one, flint.fmpq):
            yield from solve_together(inside, lambda: bar.update(0)).items()
            bar.update(len(inside))
            return
        row, before = inside.pop(state), sources.pop(state) - {state}
        _drop_self_loop(row, state, one)
        for other in before:
            _bypass(inside[other], state, row)
            depth[other] = max(depth[other], depth[state] + 1)
        afters = {after for after in row if after in inside}
        for after in afters:
            sources[after] |= before
            sources[after].discard(state)
        for other in before | afters:
            heapq.heappush(queue, cost(other))
        bar.update()
        yield state, row
