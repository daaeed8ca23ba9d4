"""Penalty kicks: one shooter against one keeper, and a contest among many."""

from collections import Counter
from collections.abc import Iterable
from os import PathLike
from typing import Any, NamedTuple

import sympy

from ..chance.exact_input import as_chances
from ..chance.zero_sum import Solution
from .entries import REGIONS, Entry, read_entries, region

__all__ = ["REGIONS", "SCORES", "Standing", "equilibrium", "read_entries", "standings"]

SCORES = ("0.7", "0.9", "0.8", "0.8", "1", "0.9")


class Standing(NamedTuple):
    """One entrant's result. Entrants with equal `net_goals` share a `rank`."""

    name: str
    net_goals: sympy.Expr
    rank: int
    shoot: str
    defend: str


def equilibrium(scores: Any = SCORES) -> Solution:
    """(chance of a goal, shooter's mix, keeper's mix) under best play.

    `scores` gives each region's chance that an unsaved shot scores, in reading order:
    two or more, zeros allowed. The default is the Riddler's goal.
    """
    chances = as_chances(scores, "scores", 2, 1000)
    ranked = sorted(range(len(chances)), key=lambda i: -chances[i])
    shooter, keeper = [sympy.S.Zero] * len(chances), [sympy.S.Zero] * len(chances)
    if chances[ranked[1]] == 0:  # the keeper guards the only region that matters
        shooter[ranked[0]] = keeper[ranked[0]] = sympy.S.One
        return sympy.S.Zero, shooter, keeper
    in_play, weight, value = 0, sympy.S.Zero, sympy.S.Zero
    while in_play < len(ranked) and chances[ranked[in_play]] > value:
        weight += 1 / chances[ranked[in_play]]
        in_play += 1
        value = (in_play - 1) / weight
    for i in ranked[:in_play]:
        shooter[i], keeper[i] = 1 / (chances[i] * weight), 1 - value / chances[i]
    return value, shooter, keeper


def standings(
    entries: Iterable[tuple[str, str, str]], scores: Any = SCORES
) -> list[Standing]:
    """The entrants, best first, by expected net goals against all the others.

    An entry is (name, region shot at, region defended), as `read_entries` gives it.
    `scores` has one chance for each of the six `REGIONS`. Ties keep their order.
    """
    chances = as_chances(scores, "scores", 2, 1000)
    if len(chances) != len(REGIONS):
        raise ValueError(
            f"scores has {len(chances)} chances, but a contest's entries name six "
            f"regions. Give six, in the order {', '.join(REGIONS)}."
        )
    if isinstance(entries, str | PathLike):
        raise ValueError("entries is a file name. Give read_entries(path) instead.")
    chance = dict(zip(REGIONS, chances))
    field = [
        Entry(name, region(shoot), region(defend)) for name, shoot, defend in entries
    ]
    shooters = Counter(entry.shoot for entry in field)
    keepers = Counter(entry.defend for entry in field)
    unguarded = sum(chance[aim] * count for aim, count in shooters.items())

    # There are only 36 different entries, so the exact arithmetic is done 36 times.
    # An entrant's kick against themselves would count both for and against, and cancel.
    counts = Counter((entry.shoot, entry.defend) for entry in field)
    net = {
        (shoot, defend): chance[shoot] * (len(field) - keepers[shoot])
        - (unguarded - chance[defend] * shooters[defend])
        for shoot, defend in counts
    }
    rank = {
        pair: 1
        + sum(count for other, count in counts.items() if net[other] > net[pair])
        for pair in counts
    }
    rows = [
        Standing(name, net[shoot, defend], rank[shoot, defend], shoot, defend)
        for name, shoot, defend in field
    ]
    return sorted(rows, key=lambda row: row.rank)
