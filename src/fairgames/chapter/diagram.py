"""Draw a small game as a state diagram."""

from __future__ import annotations

import hashlib
import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from fairgames.chance import End, Game

from . import layout, output
from .layout import Pair, at_places, by_graphviz, in_rows
from .style import GREY, INK, WIDTH, new_picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_STATES, MOST_ARROWS = 60, 400
Places = Mapping[Hashable, tuple[float, float]]


def draw(
    game: Game, *, names: Callable[[Any], str] = str, places: Places | None = None
) -> Figure:
    """A Matplotlib figure of `game`: a box for each state, and an arrow for each move.

    `names(state)` labels a box. `places` maps each state and `End` to (x, y) in inches.
    Without it play runs down from the start, and an `End` that many states lead to is
    repeated beside each. About 40 states are legible; the limit is 60, and 400 arrows.
    To give it a caption, files and a citation, hand it to `figure`.

    >>> duel = Game(lambda n: [("1/6", End(n)), ("5/6", 3 - n)], 1)
    >>> draw(duel, names=lambda n: f"Player {n} rolls")
    <A picture: use .show(), or .savefig("name.png")>
    """
    if not isinstance(game, Game) or not callable(names):
        raise ValueError("draw takes a Game(rules, start), and a function as names.")
    arrows = game.arrows()
    states = dict.fromkeys(x for state, _, _, after in arrows for x in (state, after))
    pairs = {(state, after) for state, _, _, after in arrows}
    if not 0 < len(states) <= MOST_STATES or len(pairs) > MOST_ARROWS:
        raise ValueError(
            f"A diagram needs a move, and has at most {MOST_STATES} states and "
            f"{MOST_ARROWS} arrows. This game has {len(states):,} and {len(pairs):,}. "
            "Draw a version with a smaller goal."
        )
    name = {x: str(x.outcome if isinstance(x, End) else names(x)) for x in states}
    if not places and not layout.run_dot:
        places = in_rows([(state, after) for state, _, _, after in arrows])

    visitors = Counter(after for _, after in pairs)
    boxes: dict[tuple, int] = {}
    labels = defaultdict(list)
    for state, move, chance, after in arrows:
        is_repeated = not places and isinstance(after, End) and visitors[after] > 3
        tail = boxes.setdefault((state, None), len(boxes))
        head = boxes.setdefault((after, tail if is_repeated else None), len(boxes))
        chosen = "" if move is None else f"{_literal(move)}: "
        labels[tail, head].append(chosen + _written(chance))
    plan = (
        [(textwrap.fill(_literal(name[x]), 24), isinstance(x, End)) for x, _ in boxes],
        {pair: "\n".join(texts) for pair, texts in labels.items()},
        [_place(x, places) for x, _ in boxes] if places else None,
    )
    moves = {
        "state": [name[state] for state, *_ in arrows],
        "choice": ["" if move is None else str(move) for _, move, *_ in arrows],
        "chance": [x if sympy.S(x).is_number else str(x) for *_, x, _ in arrows],
        "next": [name[after] for *_, after in arrows],
    }
    picture: Any = _Undrawn(plan) if output.is_page else _picture(*plan)
    # `figure` takes the moves as its data. By the plan, it knows the same diagram.
    digest = hashlib.sha256(repr(plan).encode()).hexdigest()
    vars(picture).update(moves=moves, plan=digest)
    return picture


class _Undrawn:
    """A diagram in a web page, which fetches Matplotlib only if it has to."""

    def __init__(self, plan: tuple) -> None:
        self._draw = cache(lambda: _picture(*plan))

    def __getattr__(self, name: str) -> Any:
        self.plan = None  # whoever asks may change the picture
        return getattr(self._draw(), name)

    def _ipython_display_(self) -> None:
        output.display(self._draw())


def _literal(name: Any) -> str:
    return str(name).replace("$", r"\$") or '""'


def _written(chance: Any) -> str:
    if isinstance(chance, sympy.Expr) and not chance.is_Rational:
        return f"${sympy.latex(chance)}$"
    return str(chance) if len(str(chance)) <= 15 else f"≈{float(chance):.4g}"


def _place(state: Hashable, places: Any) -> complex:
    try:
        x, y = np.asarray_chkfinite(places[state], dtype=float)
    except (LookupError, TypeError, ValueError):
        raise ValueError(
            f"places has no position for {state!r}. "
            "Give a dict with an (x, y) for each state and End."
        ) from None
    return complex(x, y)


def _picture(boxes: list, labels: dict[Pair, str], places: list | None) -> Figure:
    picture = new_picture(layout="constrained")
    axes = picture.add_subplot(aspect="equal")
    axes.set_axis_off()
    write = partial(axes.text, 0, 0, ha="center", va="center")
    texts: dict[Any, Any] = {}
    for i, (text, ended) in enumerate(boxes):
        fill, ink = (INK, "white") if ended else ("#EEF2F6", INK)
        frame = {"boxstyle": "round,pad=0.45", "fc": fill, "ec": INK}
        texts[i] = write(text, size=11, color=ink, bbox=frame)
    for pair, text in labels.items():
        texts[pair] = write(text, size=10.5, bbox={"fc": "w", "ec": "none", "pad": 1})
    sizes = {
        key: complex(*text.get_window_extent().size) / picture.dpi
        + (0.04 if key in labels else 0.15) * (1 + 1j)
        for key, text in texts.items()
    }
    arrows = list(labels)
    centres, curves = (
        at_places(sizes, arrows, places) if places else by_graphviz(sizes, arrows)
    )
    for key, text in texts.items():
        text.set_position((centres[key].real, centres[key].imag))
    head = {"arrowstyle": "-|>", "color": GREY, "shrinkA": 0, "shrinkB": 0}
    for curve in curves:
        last = max(np.flatnonzero(abs(curve - curve[-1]) > 0.09), default=0)
        axes.plot(curve.real[: last + 1], curve.imag[: last + 1], color=GREY, lw=1)
        tip, neck = ((point.real, point.imag) for point in curve[[-1, last]])
        axes.annotate("", tip, neck, arrowprops=head, size=14, zorder=2)

    corners = [
        centres[key] + side * sizes[key] for key in texts for side in (-0.5, 0.5)
    ]
    points = np.hstack([*corners, *curves])
    width = max(np.ptp(points.real) + 0.2, WIDTH - 0.1)
    middle = (points.real.min() + points.real.max()) / 2
    bottom, top = points.imag.min() - 0.1, points.imag.max() + 0.1
    axes.set(xlim=(middle - width / 2, middle + width / 2), ylim=(bottom, top))
    picture.set_size_inches(width + 0.1, top - bottom + 0.1)
    return picture
