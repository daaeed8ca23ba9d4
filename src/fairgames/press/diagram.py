"""Draw a small game as a state diagram."""

import io
import textwrap
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
import sympy
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from .style import GREY, INK, WIDTH

MOST_STATES = 20
Places = Mapping[Hashable, tuple[float, float]]


class Diagram(Figure):
    """A figure that shows itself in a notebook, without pyplot."""

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=110)
        return file.getvalue()


def draw(
    game: Any, *, names: Callable[[Any], str] = str, places: Places | None = None
) -> Figure:
    """A Matplotlib figure of a `Game` with at most 20 states: a box each, and arrows.

    `names(state)` labels a box. `places` maps each state and `End` to (x, y) in inches;
    without it, states stand in rows by their distance from the start.
    """
    labels = defaultdict(list)
    for state, move, chance, after in game.arrows():
        text = str(chance) if chance.is_Rational else f"${sympy.latex(chance)}$"
        labels[state, after].append(text if move is None else f"{move}: {text}")
    running = dict.fromkeys(state for state, _ in labels)
    ends = dict.fromkeys(after for _, after in labels if after not in running)
    if not 0 < len(running) + len(ends) <= MOST_STATES:
        raise ValueError(
            f"A diagram needs a move and at most {MOST_STATES} states, and this game "
            f"has {len(running) + len(ends):,}. Draw a version with a smaller goal."
        )
    where = places or _in_rows(list(labels), list(ends))
    at = {state: np.array(where[state], dtype=float) for state in running | ends}

    looped = [at[state] + (0, 0.55) for state, after in labels if state == after]
    corners = np.array([*at.values(), *looped])
    low, high = corners.min(axis=0), corners.max(axis=0)
    size = np.maximum(high - low + (1.8, 0.9), (WIDTH, 0))
    picture = Diagram(tuple(size), layout="constrained")
    axes = picture.add_subplot(aspect="equal")
    (left, bottom), (right, top) = (low + high - size) / 2, (low + high + size) / 2
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()

    texts_of = {
        state: textwrap.fill(str(state.outcome) if state in ends else names(state), 18)
        for state in at
    }
    boxes = {}
    for state, (x, y) in at.items():
        ended = state in ends
        boxes[state] = axes.text(
            x,
            y,
            texts_of[state],
            ha="center",
            va="center",
            fontsize=11,
            color="white" if ended else INK,
            parse_math=False,
            bbox={
                "boxstyle": "round,pad=0.45",
                "fc": INK if ended else "#EEF2F6",
                "ec": INK,
            },
        ).get_bbox_patch()
    for (state, after), texts in labels.items():
        start, end = at[state], at[after]
        if state == after:
            roof = 0.1 + 0.09 * len(texts_of[state].splitlines())
            start, end, bend = start + (-0.2, roof), end + (0.2, roof), -2.0
        else:
            # Curve away from the arrow that comes back, and from boxes in the way.
            blocked = any(_between(start, place, end) for place in at.values())
            bend = -0.3 if blocked or (after, state) in labels else 0
        _arrow(axes, start, end, bend, boxes[state], boxes[after], "\n".join(texts))
    return picture


def _arrow(
    axes: Axes, start: Any, end: Any, bend: float, tail: Any, head: Any, text: str
) -> None:
    arrow = FancyArrowPatch(
        start,
        end,
        connectionstyle=f"arc3,rad={bend}",
        arrowstyle="-|>",
        mutation_scale=14,
        color=GREY,
        patchA=tail,
        patchB=head,
        zorder=4,  # boxes know their outlines only once they are drawn
    )
    axes.add_patch(arrow)
    # Straight arrows tend to cross at their middles, so they are labelled early.
    along, (dx, dy) = (0.5 if bend else 0.42), end - start
    x, y = start + along * (end - start) + bend * np.array([dy, -dx]) / 2
    backing = {"fc": "white", "ec": "none", "pad": 1.5}
    axes.text(x, y, text, ha="center", va="center", size=10.5, bbox=backing, zorder=5)


def _between(start: Any, place: Any, end: Any) -> bool:
    first, second = np.linalg.norm(place - start), np.linalg.norm(end - place)
    return bool(first and second and first + second < np.linalg.norm(end - start) + 0.1)


def _in_rows(arrows: list[tuple[Hashable, Hashable]], ends: list[Hashable]) -> Places:
    """`arrows` come nearest the start first, so one pass finds each state's distance."""
    depth = {arrows[0][0]: 0}
    for state, after in arrows:
        if after not in ends:
            depth.setdefault(after, depth[state] + 1)
    depth |= dict.fromkeys(ends, max(depth.values()) + 1)
    rows = defaultdict(list)
    for state, level in depth.items():
        rows[level].append(state)
    return {
        state: (2.0 * (i - (len(row) - 1) / 2), -1.3 * level)
        for level, row in rows.items()
        for i, state in enumerate(row)
    }
