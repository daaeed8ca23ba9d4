import base64
from functools import partial
from itertools import combinations

import numpy as np
import pytest
import sympy

from fairgames import Choice, End, Game, horse
from fairgames.chapter import draw, figure, layout
from fairgames.chapter.figures import FIGURE_TYPE
from fairgames.chapter.output import receiving

WAIT_OR_GO = Game(
    lambda s: Choice("A", {"wait": [(1, s)], "go": [("1/3", End("A")), ("2/3", s)]}),
    "$5",
)


def aiming(state):
    turn, aimed, other_aimed = state
    other, hit = "Bob" if turn == "Alice" else "Alice", 4 / 6 if aimed else 1 / 6
    roll = [(hit, End(turn)), (1 - hit, (other, other_aimed, False))]
    aim = [(1, (other, other_aimed, True))]
    return roll if aimed else Choice(turn, {"roll": roll, "aim": aim})


def risk(armies):
    """The shape of Risk, and chances as long as its own."""
    attack, defence = armies
    if not attack or not defence:
        return End("Attacker" if attack else "Defender")
    if min(armies) == 1:
        return [
            ("441/1296", (attack - 1, defence)),
            ("855/1296", (attack, defence - 1)),
        ]
    ways = enumerate((2890, 2611, 2275))
    return [(f"{n}/7776", (attack - lost, defence - 2 + lost)) for lost, n in ways]


def written(picture):
    return [text for text in picture.axes[0].texts if text.get_text()]


@pytest.mark.parametrize("places", [None, {"$5": (0, 0), End("A"): (2, 0)}])
def test_a_diagram_shows_every_state_and_move(places):
    picture = draw(WAIT_OR_GO, places=places)
    texts = {text.get_text(): text.get_position() for text in written(picture)}
    assert set(texts) == {r"\$5", "A", "wait: 1\ngo: 2/3", "go: 1/3"}
    assert not places or texts["A"] == (2, 0)
    assert sum(hasattr(text, "arrow_patch") for text in picture.axes[0].texts) == 2
    assert picture._repr_png_()[0].startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("game", "places"),
    [
        (Game(risk, (3, 3)), None),
        (Game(aiming, ("Alice", False, False)), None),
        (horse.game(0.5, 4), None),
        # The diagonals of a square cross just where their labels would go.
        (
            Game(lambda k: [("1/3", End(2) if k else 1), ("2/3", End(k + 2))], 0),
            {0: (0, 0), 1: (2, 0), End(2): (2, 2), End(3): (0, 2)},
        ),
    ],
)
def test_nothing_covers_anything_else(game, places):
    picture = draw(game, places=places)
    picture.draw_without_rendering()
    extents = [text.get_window_extent() for text in written(picture)]
    assert not any(a.overlaps(b) for a, b in combinations(extents, 2))
    assert all(picture.bbox.count_contains(box.corners()) == 4 for box in extents)


@pytest.mark.parametrize(
    "arrange", [layout.by_graphviz, partial(layout.at_places, places=[0j, 2 + 0j, 2j])]
)
def test_each_arrow_runs_from_its_box_through_its_label_to_the_next(arrange):
    arrows = [(0, 1), (1, 2), (2, 0), (1, 0), (2, 2)]
    sizes = dict.fromkeys([0, 1, 2, *arrows], 0.3 + 0.3j)
    centres, curves = arrange(sizes, arrows)
    assert len(curves) == len(arrows)
    for pair in arrows:
        [curve] = [x for x in curves if abs(x - centres[pair]).min() < 0.05]
        assert np.all(abs(curve[[0, -1]] - [centres[i] for i in pair]) < 0.25)


def test_a_diagram_is_cited_like_any_figure_with_its_moves_as_data():
    p, shown = sympy.Symbol("p"), []
    game = Game(lambda n: [(p, End("A")), (1 - p, n)], 0)
    with receiving(lambda bundle, _: shown.append(bundle)):
        figure("loop", draw(game), caption="Alice gets there.", alt="Two boxes.")
    record = shown[0][FIGURE_TYPE]
    assert "loop: Alice gets there." in record["citation"]
    assert {"svg", "pdf", "png", "bib"} <= set(record["files"])
    header, *moves = base64.b64decode(record["files"]["csv"]).decode().splitlines()
    assert (header, set(moves)) == (
        "state,choice,chance,next",
        {"0,,p,A", "0,,1 - p,0"},
    )


def test_without_graphviz_play_still_runs_down_the_picture(monkeypatch):
    monkeypatch.setattr(layout, "run_dot", None)
    texts = {x.get_text(): x.get_position() for x in written(draw(Game(risk, (2, 1))))}
    start, next_row = texts["(2, 1)"], [texts["(1, 1)"], texts["Attacker"]]
    assert start[1] > next_row[0][1] == next_row[1][1] > texts["Defender"][1]
    assert abs(next_row[0][0] - next_row[1][0]) == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: draw(horse.game(0.5, 6)), "at most 60 states.*has 7"),
        (lambda: draw(Game(lambda _: [("1/21", k) for k in range(21)], 0)), "and 441"),
        (lambda: draw(risk), r"takes a Game\(rules, start\)"),
        (lambda: draw(WAIT_OR_GO, names={}), "a function as names"),
        (lambda: draw(WAIT_OR_GO, places={"$5": (0, 0)}), "no position for End"),
        (lambda: draw(WAIT_OR_GO, places={"$5": 3}), r"no position for '\$5'"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
