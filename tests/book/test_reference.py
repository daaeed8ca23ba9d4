"""The package page: every public name is on it, with its arguments."""

import doctest
import inspect
import re
from pkgutil import resolve_name

import pytest
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace
from support import ROOT, snippets

import fairgames
from fairgames import chance, chapter, dice, horse, lead, penalty
from fairgames.chapter.output import display

PAGE = "book/package.md"
EXAMPLES = "".join(f"{text}\n" for kind, text in snippets(PAGE) if kind == "pycon")


def public():
    for module in (fairgames, chapter, penalty):
        yield from (getattr(module, name) for name in module.__all__)
    for module in (dice, horse, lead):
        yield from (
            x
            for name, x in inspect.getmembers(module, inspect.isfunction)
            if x.__module__ == module.__name__ and not name.startswith("_")
        )
    yield from (x for name, x in vars(fairgames.Game).items() if name[0] != "_")
    yield from (chance.as_chance, chance.as_chances, chance.as_whole, display)


CALLABLES = {f"{x.__module__}.{x.__qualname__}": x for x in public() if callable(x)}


def check(text, name):
    """Run examples as a reader would, after the page's first lines."""
    names = {}
    exec(next(code for kind, code in snippets(PAGE) if kind == "python"), names)
    examples = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    runner = doctest.DocTestRunner(False, False, doctest.NORMALIZE_WHITESPACE)
    failed, tried = runner.run(examples)
    assert tried and not failed


@pytest.mark.parametrize("name", CALLABLES)
def test_a_docstring_names_every_argument_and_its_examples_run(name):
    text = inspect.getdoc(CALLABLES[name])
    if ">>>" in text:
        check(text, name)
    prose = re.sub(r"(?ms)^>>>.*?(\n\n|\Z)", "", text)
    words = re.findall(r"\w+", " ".join(re.findall("`([^`]*)`", prose)))
    arguments = set(inspect.signature(CALLABLES[name]).parameters) - {"self"}
    if ".Game." in name:
        arguments.discard("start")  # which the class explains, once for all
    assert not arguments - set(words)


def test_the_pages_own_examples_run():
    check(EXAMPLES, PAGE)


def test_the_page_builds_strictly_and_holds_every_name(tmp_path):
    text = re.sub(r"\]\(\.\./[^)]*\)", "]", (ROOT / PAGE).read_text("utf-8"))
    (tmp_path / "index.md").write_text(text, "utf-8")
    settings = {
        "extensions": ["myst_parser", "sphinx.ext.autodoc"],
        "autodoc_typehints": "none",
        "default_role": "code",
        "nitpicky": True,
    }
    out, complaints = tmp_path / "out", tmp_path / "complaints.txt"
    with complaints.open("w") as file, docutils_namespace():
        app = Sphinx(tmp_path, None, out, out, "dummy", settings, None, file)
        app.build()
    assert not complaints.read_text()
    shown = {
        resolve_name(name)
        for name, x in app.env.get_domain("py").objects.items()
        if x.objtype != "attribute"
    }
    assert not [name for name, x in CALLABLES.items() if x not in shown]


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: chapter.say(None), "text"),
        (lambda: chapter.plain(3), "text"),
        (lambda: chapter.table("ab", []), "header"),
        (lambda: chapter.table(["a"], None), "rows"),
        (lambda: chapter.table(["a"], [{"a": 1}]), r"rows\[0\]"),
        (lambda: chapter.table(["a"], [[None]]), "cell"),
        (lambda: chapter.fraction([1]), "x"),
        (lambda: chapter.percent(None), "x"),
        (lambda: chapter.counted(None, "game"), "number"),
        (lambda: chapter.compare([0.5, 0.5]), "routes"),
        (lambda: chapter.compare({"a": 1, "b": {}}), r"routes\['b'\]"),
        (lambda: chapter.download("a.csv", {"x": {1, 2}}), r"data\['x'\]"),
        (lambda: chapter.figure("a", None, caption="", alt="", data=[1]), "data"),
        (lambda: chapter.figure("a", None, caption=1, alt="", data={}), "caption"),
        (lambda: chapter.figure(1, None, caption="", alt="", data={}), "id"),
        (lambda: chapter.figure("a", None, caption="", alt=1, data={}), "alt"),
        (lambda: chapter.guess("Who?", "a", {"a", "b"}), "options"),
        (lambda: chapter.begin(None), "page"),
        (lambda: chapter.result("a", [1], ""), "value"),
        (lambda: chapter.result("a", 1, None), "about"),
        (lambda: chapter.book_file(None), "name"),
    ],
)
def test_a_wrong_type_is_refused_by_name(call, name):
    with pytest.raises(ValueError, match=f"^{name} = .* Give "):
        call()
