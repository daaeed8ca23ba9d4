"""What we assume of other people's packages and services."""

import ast
import json
import os
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from support import ROOT, need, run

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]

IN_THE_BROWSER = "fontTools", "runtime"  # which live/pins.toml names


def by_name(lines):
    return {canonicalize_name(r.name): r.specifier for r in map(Requirement, lines)}


DECLARED = by_name(PROJECT["dependencies"])


def sources():
    for path in (ROOT / "src").rglob("*.py"):
        yield path, path.read_text("utf-8")
    for folder in ("src", "book", "notebooks"):
        for path in (ROOT / folder).rglob("[!.]*.ipynb"):
            for cell in json.loads(path.read_text("utf-8"))["cells"]:
                if cell["cell_type"] == "code":
                    yield path, "".join(cell["source"])


def imported(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_package_that_we_import_is_declared():
    makers = packages_distributions()
    undeclared = {
        module: path.name
        for path, source in sources()
        for module in imported(source)
        if module not in {"fairgames", *IN_THE_BROWSER, *sys.stdlib_module_names}
        and DECLARED.keys().isdisjoint(map(canonicalize_name, makers.get(module, [])))
    }
    assert not undeclared


def test_every_declared_package_is_pinned_within_its_range():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [line for line in lines if "==" in line]
    versions = {name: pin.version for name, (pin,) in by_name(pins).items()}
    assert not [name for name in DECLARED if versions[name] not in DECLARED[name]]


def test_binder_names_a_python_that_we_support_and_installs_the_package():
    language, version = (ROOT / ".binder/runtime.txt").read_text().strip().split("-")
    assert language == "python" and version in SpecifierSet(PROJECT["requires-python"])
    assert "." in (ROOT / ".binder/requirements.txt").read_text().splitlines()


def test_the_citation_file_offers_no_choice_of_licence():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    book = citation["preferred-citation"]
    assert PROJECT["license"].startswith(f"{citation['license']} AND {book['license']}")
    assert citation["date-released"].startswith(str(book["year"]))


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for Python is a shell script")
@pytest.mark.parametrize(
    ("refused", "falls_back", "is_ready"),
    [("nothing", False, True), ("requirements.txt", True, True), ("pip", True, False)],
)
def test_make_falls_back_on_the_ranges(tmp_path, refused, falls_back, is_ready):
    python = tmp_path / ".venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\necho "$*"\ncase "$*" in *{refused}*) exit 1; esac\n')
    python.chmod(0o755)
    for name in ("requirements.txt", "pyproject.toml"):
        (tmp_path / name).touch()
    make = [need("make"), "--silent", "--file", ROOT / "Makefile", f"PYTHON={python}"]
    said = run(*make, ".venv/ready", cwd=tmp_path).stdout
    assert ("ranges are used" in said) == ("-e .[lab,test]" in said) == falls_back
    assert (tmp_path / ".venv/ready").exists() == is_ready


def test_the_helper_loads_nothing_of_the_press():
    names = "from fairgames import *; from fairgames.chapter import *"
    done = run(
        sys.executable, "-c", f"{names}; import sys; print(*sys.modules)", cwd=ROOT
    )
    assert "fairgames.chance" in done.stdout and "fairgames.press" not in done.stdout
