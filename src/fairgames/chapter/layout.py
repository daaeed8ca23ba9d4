"""Where a diagram's boxes, labels and arrows go.

An arrow is a pair of boxes' numbers, and is also the key of its label. A point or a
size is a complex number of inches, which makes curves short to write. A layout gives
the centre of every box and label, and the points along every arrow.
"""

import json
from importlib.util import find_spec
from typing import Any

import numpy as np

Pair = tuple[int, int]
_T = np.linspace(0, 1, 100)
_GRAPH = """strict digraph {nodesep=0.16 ranksep=0.26 mclimit=8
node[shape=box fixedsize=true label=""] edge[dir=none] """


def _pygraphviz(graph: str) -> bytes:
    from pygraphviz import AGraph

    return AGraph(string=graph).draw(format="json0", prog="dot")


# From DOT to JSON. A web page sets its own, and Windows on Arm has no wheel for one.
run_dot: Any = find_spec("pygraphviz") and _pygraphviz


def by_graphviz(sizes: dict[Any, complex], arrows: list[Pair]) -> tuple[dict, list]:
    """Graphviz is given sizes and no text, so the machine's fonts change nothing."""
    keys = list(sizes)
    boxes = (f'"{key}"[width={x.real} height={x.imag}]' for key, x in sizes.items())
    start = _GRAPH + " ".join(boxes)

    def laid_out(edges: list[str]) -> dict[Any, np.ndarray]:
        """The centre of each key, and the spline from one key to another."""
        found = json.loads(run_dot(f"{start} {' '.join(edges)}}}"))
        parts = dict(zip(keys, found["objects"]))
        parts |= {(keys[x["tail"]], "to", keys[x["head"]]): x for x in found["edges"]}
        return {key: _points(part["pos"]) for key, part in parts.items()}

    found = laid_out([f"{a}->{b}" for a, b in arrows])  # to learn which lead back up
    ends = {pair: sorted(pair, key=lambda i: -found[i][0].imag) for pair in arrows}
    # A label is a small box on its arrow, so that nothing else can cross it.
    through = '{}->"{pair}"[headclip=false] "{pair}"->{}[tailclip=false]'
    found = laid_out([through.format(*ends[pair], pair=pair) for pair in arrows])

    bezier = np.array([(1, 3, 3, 1)[k] * _T**k * (1 - _T) ** (3 - k) for k in range(4)])
    curves = []
    for pair, (top, bottom) in ends.items():
        path = np.hstack([found[top, "to", pair], found[pair, "to", bottom][1:]])
        parts = [path[i : i + 4] @ bezier for i in range(0, len(path) - 1, 3)]
        curves.append(np.hstack(parts)[:: 1 if top == pair[0] else -1])
    return {key: found[key][0] for key in sizes}, curves


def _points(text: str) -> np.ndarray:
    return np.array([x.split(",") for x in text.split()], float) @ (1 / 72, 1j / 72)


def in_rows(moves: list[tuple]) -> dict[Any, tuple[float, float]]:
    """Places for states, each a row below the one that first leads to it."""
    rows: dict[Any, int] = {}
    for state, after in moves:
        rows.setdefault(after, rows.setdefault(state, 0) + 1)
    levels = list(rows.values())
    return {
        state: (2 * levels[:i].count(row) - levels.count(row), -1.2 * row)
        for i, (state, row) in enumerate(rows.items())
    }


def at_places(sizes: dict, arrows: list[Pair], places: list) -> tuple[dict, list]:
    """With the boxes fixed, Graphviz would lay an arrow on the one that comes back."""
    centres: dict[Any, complex] = dict(enumerate(places))

    def inside(key: Any, points: Any, margin: complex = 0) -> Any:
        away, reach = points - centres[key], (sizes[key] + margin) / 2
        return (abs(away.real) < reach.real) & (abs(away.imag) < reach.imag)

    curves = {}
    for pair in sorted(arrows, key=lambda pair: pair[0] != pair[1]):
        tail, head = (places[i] for i in pair)
        if tail == head:  # a loop goes on the side furthest from the other arrows
            links = [
                places[i] - tail for other in arrows if pair[0] in other for i in other
            ]
            side = min(
                (1j, 1, -1, -1j),
                key=lambda d: max([-1, *((x / d).real / abs(x) for x in links if x)]),
            )
            edge = abs((sizes[pair[0]] / side).real) / 2
            choices = [tail + side * (edge + 0.16 - 0.27 * np.exp(2j * np.pi * _T))]
        else:  # bend as little as will clear the other boxes, and the way back
            bends = [0, 0.4, -0.4, 0.7, -0.7, 1, -1]
            bends = bends[1::2] if pair[::-1] in arrows else bends
            choices = [
                tail + (head - tail) * _T * (1 + 1j * b * (1 - _T)) for b in bends
            ]
        others = [i for i in range(len(places)) if i not in pair]
        curve = min(
            choices, key=lambda c: sum(inside(i, c, 0.2 + 0.2j).any() for i in others)
        )
        outside = curve[~inside(pair[0], curve) & ~inside(pair[1], curve)]
        curves[pair] = curve = outside if len(outside) > 4 else curve
        spots = [curve[len(curve) * tenths // 10] for tenths in (5, 4, 6, 3, 7, 2, 8)]
        centres[pair] = min(
            spots, key=lambda x: sum(inside(key, x, sizes[pair]) for key in centres)
        )
    return centres, list(curves.values())
