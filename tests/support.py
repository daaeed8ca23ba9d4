import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
CHAPTERS = sorted(path.stem for path in (ROOT / "notebooks").glob("*.ipynb"))
PUBLISHED = json.loads((ROOT / "tests" / "published.json").read_text())


def run(*command, cwd, **environment):
    return subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env={**os.environ, **{name: str(x) for name, x in environment.items()}},
        capture_output=True,
        encoding="utf-8",
        stdin=subprocess.DEVNULL,
    )


def fairgames(*arguments, **options):
    return run(sys.executable, "-m", "fairgames", *arguments, **options)


def has_tex():
    return bool(shutil.which("xelatex") and shutil.which("latexmk"))


def need(program):
    """The path of `program`. Without it the test is skipped, except in the full CI."""
    if path := shutil.which(program):
        return path
    stop = pytest.fail if os.environ.get("FAIRGAMES_REQUIRE_TOOLS") else pytest.skip
    stop(f"{program} is not on PATH")


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def snippets(page):
    """A Markdown page's fenced blocks, as (language, text)."""
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (ROOT / page).read_text("utf-8"))


def tiny_book(folder, *code):
    """A copy of the book cut down to one chapter, `tiny`, to test the machinery."""
    from nbformat import v4, write

    assert fairgames("copy", folder, cwd=folder.parent).returncode == 0
    shutil.rmtree(folder / "notebooks")
    (folder / "notebooks").mkdir()
    (folder / "_toc.yml").write_text(
        "format: jb-book\nroot: book/references\nchapters: [file: notebooks/tiny]\n"
    )
    setup = "from fairgames.press import *\nbegin('tiny', size=size)"
    plot = (
        "axes = canvas()\naxes.plot([0, int(size)])\n"
        "figure('tiny-line', axes, caption='Up.', alt='A line.', data={'y': [size]})"
    )
    cells = [
        v4.new_markdown_cell("# Tiny\n\n## A start"),
        v4.new_code_cell("size = 1  # a size", metadata={"tags": ["parameters"]}),
        v4.new_code_cell(setup, metadata={"tags": ["setup"]}),
        v4.new_markdown_cell("## Under way"),
        *map(v4.new_code_cell, (plot, *code)),
    ]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    write(notebook, folder / "notebooks" / "tiny.ipynb")
    return folder
