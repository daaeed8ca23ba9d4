"""Every chapter, rerun through papermill over the range and edges of its parameters."""

import re

import nbformat
import pytest
from support import CHAPTERS, PUBLISHED, ROOT

from fairgames.press import figure_files, jobs, render
from fairgames.press.execute import BadParameter, execute
from fairgames.press.folders import Refusal

NOTEBOOKS = sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("book/*.ipynb")])

# Chapter, parameters, and words that the page must then hold.
SWEEP = [
    ("horse", {"letters": 3, "make": 0.9}, "climbs towards **46/81**"),
    ("horse", {"letters": "1", "make": "0,5"}, "Alice wins 60.00%"),
    ("horse", {"letters": 50, "make": "99.99%"}, "too long to simulate"),
    ("horse", {"make": "1e-12"}, "too long to simulate"),
    ("dice", {"sides": 6}, "pick **4**"),
    ("dice", {"sides": 2}, "chance 1/2"),
    ("dice", {"sides": 1000}, "pick **618**"),
    ("lead", {"p": 0.4}, "his chance is 1,"),
    ("lead", {"p": 0, "rounds": 1}, "takes him 1 round on"),
    ("lead", {"p": "1/2", "head_start": 2, "rounds": 300}, "wait is infinite"),
    ("lead", {"p": 1}, "Bob never leads"),
    ("lead", {"p": "99%", "head_start": 50, "rounds": 10}, "nothing to simulate"),
    ("penalty", {"scores": [1, 0.5]}, "chance **1/3**"),
    ("penalty", {"scores": "0 0 0 0 0 0"}, "chance **0**"),
    ("penalty", {"scores": "1;1;0,1;0;0;0"}, "chance **1/2**"),
    ("penalty", {"scores": " ".join(["90%"] * 12)}, "chance **33/40**"),
    ("horse-strategy", {"letters": 1, "shots": 0.3}, "sets the shot 3/10"),
    ("horse-strategy", {"letters": 20, "shots": "1% 99%"}, "sets the shot 99/100"),
    ("dice-rounding", {"sides": 2}, "no difference"),
    ("dice-rounding", {"sides": 1000}, "the pick 618"),
    ("dice-three", {"sides": 3}, "be sure of 2/9"),
    ("dice-three", {"sides": 100}, "On a d100"),
    ("your-game", {"serve": 0, "goal": 2, "sides": 2}, "roll until you win"),
    ("your-game", {"serve": 1, "goal": 30, "sides": 6}, "roll until you win"),
    ("fair", {"make": 0.01, "letters": 1, "sides": 2, "p": 0}, "on a d2"),
    ("fair", {"make": 0.99, "letters": 50, "sides": 39, "p": 1}, "on a d39"),
    ("fair", {"sides": 3, "p": "1/2"}, "Best limit: 1 round"),
]


def chapter(name):
    return ROOT / "notebooks" / f"{name}.ipynb"


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_stored_clean_and_readable_in_jupyterlab(path):
    cells = nbformat.read(path, as_version=4).cells
    code = [cell for cell in cells if cell.cell_type == "code"]
    assert code[0].metadata.tags == ["parameters"] and "setup" in code[1].metadata.tags
    assert not any(cell.outputs or cell.execution_count for cell in code)
    for cell in cells:
        assert not re.search(
            r"```\{|:::|\{\w+\}`|(?m:^\(.*\)=$)",
            cell.source * (cell.cell_type != "code"),
        )


@pytest.mark.parametrize("name", CHAPTERS)
def test_published_parameters_remain_and_are_swept(name):
    assert set(PUBLISHED["parameters"][name]) <= set(jobs.parameters_of(chapter(name)))
    assert name in {swept for swept, *_ in SWEEP}


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_defaults_give_the_sites_figures_byte_for_byte(site, name):
    figures = render.figures_in(execute(chapter(name), {}, site=""))
    assert figures
    for figure in figures:
        for kind in figure["files"]:
            path = site / "figures" / f"{figure['id']}.{kind}"
            assert figure_files.file_of(figure, kind) == path.read_bytes(), path.name


@pytest.mark.parametrize(
    ("name", "parameters", "words"),
    SWEEP,
    ids=[f"{name} {values}" for name, values, _ in SWEEP],
)
def test_other_parameters(name, parameters, words):
    notebook = execute(chapter(name), parameters)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    said = [output.get("data", {}).get("text/markdown", "") for output in outputs]
    said = " ".join(
        said + [figure["caption"] for figure in render.figures_in(notebook)]
    )
    assert words in said
    assert not re.search(r"\b(nan|zoo|inf|None)\b", said)
    assert not any("Warning" in output.get("text", "") for output in outputs)


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        (
            "horse",
            {"make": 1.2},
            "make = 1.2 is not a chance.*strictly between 0 and 1",
        ),
        ("horse", {"letters": 0}, "letters = 0.*from 1 to 50"),
        ("dice", {"sides": 1}, "sides = 1.*from 2 to 1000"),
        ("lead", {"p": "abc"}, 'p = "abc".*from 0 to 1'),
        ("dice-three", {"sides": 1000}, "sides = 1000.*from 3 to 100"),
        ("penalty", {"entries": "absent.csv"}, "absent.csv"),
    ],
)
def test_a_bad_parameter_stops_at_the_top(name, parameters, message):
    with pytest.raises(BadParameter, match=message):
        execute(chapter(name), parameters)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (
            "sp.Poly(s), sp.Poly(1 - s)",
            "sp.Poly(s * (1 + sp.Rational(1, 10**30))), sp.Poly(1 - s)",
        ),
        (
            "seed = as_whole(",
            "right, slip = horse.win_chance, sp.Rational(1, 10**30)\n"
            "horse.win_chance = lambda *a: right(*a) + slip\nseed = as_whole(",
        ),
    ],
    ids=["on the page", "in the package"],
)
def test_a_slightly_wrong_formula_fails_its_notebook(tmp_path, right, wrong):
    notebook = nbformat.read(chapter("horse"), as_version=4)
    [cell] = [cell for cell in notebook.cells if right in cell.source]
    cell.source = cell.source.replace(right, wrong)
    nbformat.write(notebook, tmp_path / "horse.ipynb")
    with pytest.raises(Refusal, match="AssertionError"):
        execute(tmp_path / "horse.ipynb", {})
