"""Play a game many times over, with no use of the solver."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from .elimination import STUCK, components
from .progress import progress


@dataclass(frozen=True)
class Estimate:
    """An outcome came up in `count` of `games` plays.

    `value` is its share, and `low` to `high` a 95% interval for its chance (Wilson's,
    with continuity correction, which stays honest for rare outcomes).
    """

    count: int
    games: int

    @property
    def value(self) -> float:
        return self.count / self.games

    @property
    def low(self) -> float:
        return self._bound(-1) if self.count > 0 else 0.0

    @property
    def high(self) -> float:
        return self._bound(1) if self.count < self.games else 1.0

    def _bound(self, side: int) -> float:
        z, count = NormalDist().inv_cdf(0.975), self.count + side / 2
        spread = z * math.sqrt(count * (1 - count / self.games) + z * z / 4)
        return (count + z * z / 2 + side * spread) / (self.games + z * z)

    def __repr__(self) -> str:
        return (
            f"{self.value:.4f} (95%: {self.low:.4f} to {self.high:.4f}; "
            f"{self.count:,} of {self.games:,} plays)"
        )


def play(
    rows: Mapping[int, Mapping[int, float]],
    size: int,
    games: int,
    seed: int | None,
    max_moves: int,
) -> Counter[int]:
    """How many plays from state 0 finish at each end; STUCK counts those cut off.

    Plays in the same state are interchangeable, so they move as a crowd: a binomial
    draw says how many take the first move, another how many of the rest take the
    second, and so on. A million plays then cost little more than a thousand.
    """
    first = np.zeros(size, dtype=int)  # where each state's moves start in the table
    targets: list[int] = []
    shares: list[float] = []  # the chance of a move, given none of the earlier ones
    for state, row in rows.items():
        first[state] = len(targets)
        chances = np.array(list(row.values()))
        remaining = np.cumsum(chances[::-1])[::-1]
        targets.extend(row)
        shares.extend(
            np.divide(chances, remaining, np.ones(len(row)), where=remaining > 0)
        )
    target, share = np.array(targets, dtype=int), np.array(shares)

    running = np.zeros(size, dtype=bool)
    running[list(rows)] = True
    for group in components(rows, [0]):
        members = set(group)
        if all(members.issuperset(rows[state]) for state in group):
            running[group] = False  # no way out: cut off at once

    generator = np.random.default_rng(seed)
    crowd = np.zeros(size, dtype=np.int64)
    crowd[0] = games
    active = np.flatnonzero(running[:1])
    with progress("Simulating", unit="moves") as bar:
        for _ in range(max_moves):
            if not active.size:
                break
            waiting, move, arrivals = crowd[active], first[active], []
            crowd[active] = 0
            while move.size:
                leaving = generator.binomial(waiting, share[move])
                np.add.at(crowd, target[move], leaving)
                arrivals.append(target[move[leaving > 0]])
                more = waiting > leaving
                waiting, move = (waiting - leaving)[more], move[more] + 1
            active = np.unique(np.concatenate(arrivals))
            active = active[running[active]]
            bar.update()

    counts: Counter[int] = Counter()
    for state in np.flatnonzero(crowd).tolist():
        counts[STUCK if state in rows else state] += int(crowd[state])
    return counts
