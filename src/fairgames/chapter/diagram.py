"""Draw a small game as a state diagram."""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import sympy

from .style import GREY, INK, WIDTH, new_picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_STATES = 20
Places = Mapping[Hashable, tuple[float, float]]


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
        labels[state, after].append(
            text if move is None else f"{_literal(move)}: {text}"
        )
    running = dict.fromkeys(state for state, _ in labels)
    ends = dict.fromkeys(after for _, after in labels if after not in running)
    if not 0 < len(running) + len(ends) <= MOST_STATES:
        raise ValueError(
            f"A diagram needs a move and at most {MOST_STATES} states, and this game "
            f"has {len(running) + len(ends):,}. Draw a version with a smaller goal."
        )
    places = places or _in_rows(list(labels), list(ends))
    if missing := [state for state in running | ends if state not in places]:
        raise ValueError(
            f"places has no position for {missing}. Add an (x, y) for each."
        )

    picture = new_picture(layout="constrained")
    axes = picture.add_subplot(aspect="equal")
    axes.set_axis_off()
    boxes = {}
    for state in running | ends:
        ended = state in ends
        text = textwrap.fill(_literal(state.outcome if ended else names(state)), 18)
        boxes[state] = _Box.around(text, complex(*places[state]), padding=0.1)
        look = {
            "boxstyle": "round,pad=0.45",
            "fc": INK if ended else "#EEF2F6",
            "ec": INK,
        }
        _write(axes, text, boxes[state], color="white" if ended else INK, bbox=look)

    taken = list(boxes.values())
    curves = {pair: _curve(pair, boxes, labels) for pair in labels}
    # Loops have least room for their labels, so they choose first.
    for pair in sorted(curves, key=lambda pair: pair[0] != pair[1]):
        curve = curves[pair]
        axes.plot(curve.real[:-2], curve.imag[:-2], color=GREY, linewidth=1, zorder=1)
        head = {"arrowstyle": "-|>", "color": GREY, "shrinkA": 0, "shrinkB": 0}
        tip, neck = ((point.real, point.imag) for point in curve[[-1, -4]])
        axes.annotate("", tip, neck, arrowprops=head, size=14)
        # The label goes as near the middle as it can without covering anything.
        text = "\n".join(labels[pair])
        others = np.concatenate([[], *(c for c in curves.values() if c is not curve)])
        spots = [
            _Box.around(text, curve[int(along * len(curve))], padding=0.02)
            for along in (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)
        ]
        spot = min(
            spots, key=lambda s: (sum(map(s.meets, taken)), s.holds(others).any())
        )
        taken.append(spot)
        _write(
            axes, text, spot, color=INK, bbox={"fc": "white", "ec": "none", "pad": 1.5}
        )

    corners = [box.centre + side * box.reach for box in taken for side in (-1, 1)]
    points = np.concatenate([corners, *curves.values()])
    width = max(np.ptp(points.real) + 0.4, WIDTH)
    middle = (points.real.min() + points.real.max()) / 2
    bottom, top = points.imag.min() - 0.15, points.imag.max() + 0.15
    axes.set(xlim=(middle - width / 2, middle + width / 2), ylim=(bottom, top))
    picture.set_size_inches(width, top - bottom + 0.1)
    return picture


class _Box(NamedTuple):
    """A rectangle, in inches. Points are complex numbers, which makes curves short."""

    centre: complex
    reach: complex  # from the centre to the top right corner

    @staticmethod
    def around(text: str, centre: complex, padding: float) -> _Box:
        lines = re.sub(r"\\[a-z]+|[${}^ ]", "", text).splitlines() or [""]
        reach = complex(0.05 * max(map(len, lines)), 0.085 * len(lines))
        return _Box(centre, reach + padding * (1 + 1j))

    def holds(self, points: Any, margin: complex = 0) -> Any:
        away, reach = points - self.centre, self.reach + margin
        return (abs(away.real) < reach.real) & (abs(away.imag) < reach.imag)

    def meets(self, other: _Box) -> bool:
        return bool(self.holds(other.centre, other.reach))


def _curve(pair: tuple, boxes: dict[Hashable, _Box], arrows: Collection[tuple]) -> Any:
    """The points of an arrow, from the edge of one box to the edge of the other."""
    tail, head = (boxes[state] for state in pair)
    t = np.linspace(0, 1, 200)
    if tail is head:
        # A loop goes on the side furthest from the box's other arrows.
        links = [
            boxes[s].centre - tail.centre for a in arrows if pair[0] in a for s in a
        ]
        side = min(
            (1j, 1, -1, -1j),
            key=lambda d: max([-1, *((x / d).real / abs(x) for x in links if x)]),
        )
        edge = tail.reach.imag if side.imag else tail.reach.real
        choices = [tail.centre + side * (edge + 0.16 - 0.27 * np.exp(2j * np.pi * t))]
    else:
        # Bend as little as will clear the other boxes, and the arrow that comes back.
        bends = (
            (0.2, 0.35, 0.5)
            if pair[::-1] in arrows
            else (0, 0.2, -0.2, 0.35, -0.35, 0.5, -0.5)
        )
        span = head.centre - tail.centre
        choices = [tail.centre + span * (t + 2j * bend * t * (1 - t)) for bend in bends]
    others = [box for box in boxes.values() if box is not tail and box is not head]
    curve = min(
        choices, key=lambda c: sum(b.holds(c, 0.1 + 0.1j).any() for b in others)
    )
    outside = curve[~tail.holds(curve) & ~head.holds(curve)]
    return outside if len(outside) > 4 else curve


def _literal(name: Any) -> str:
    return str(name).replace("$", r"\$") or '""'


def _write(axes: Axes, text: str, box: _Box, **look: Any) -> None:
    x, y = box.centre.real, box.centre.imag
    axes.text(x, y, text, ha="center", va="center", size=11, **look)


def _in_rows(arrows: list[tuple[Hashable, Hashable]], ends: list[Hashable]) -> Places:
    """`arrows` come nearest the start first, so one pass finds every distance."""
    depth = {arrows[0][0]: 0}
    for state, after in arrows:
        if after not in ends:
            depth.setdefault(after, depth[state] + 1)
    if len(depth) == 2:  # side by side, they leave room for long labels
        depth = dict.fromkeys(depth, 0)
    depth |= dict.fromkeys(ends, max(depth.values()) + 1)
    rows = defaultdict(list)
    for state, level in depth.items():
        rows[level].append(state)
    return {
        state: (2.2 * (i - (len(row) - 1) / 2), -1.5 * level)
        for level, row in rows.items()
        for i, state in enumerate(row)
    }
