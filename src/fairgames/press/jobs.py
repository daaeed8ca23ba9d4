"""The work behind the three commands. Each finishes in private, then publishes."""

import difflib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path

import nbformat
import papermill

from . import folders, render, standalone
from .execute import BadParameter, execute
from .figure_files import INDEX, files_of, index_of
from .folders import Refusal
from .source import BOOK_PARTS, PACKAGED, PDF, PDF_VARIABLE, files_under, nearest_source

TEX_PACKAGES = (
    "texlive-xetex texlive-latex-extra texlive-fonts-recommended latexmk "
    "fonts-freefont-otf xindy tex-gyre"
)


def chapters() -> dict[str, Path]:
    paths = (nearest_source() / "notebooks").glob("*.ipynb")
    return {path.stem: path for path in sorted(paths, key=lambda path: path.stem)}


def parameters_of(path: Path) -> dict[str, dict[str, str]]:
    """Each parameter's `default` and `help`."""
    return papermill.inspect_notebook(nbformat.read(path, as_version=4))


def copy(folder: Path) -> None:
    folders.publish(files_under(PACKAGED, BOOK_PARTS), folder, "copy")
    print(
        f'Copied the book to {folder}. Run "fairgames build" there to build your copy.'
    )


def rerun(chapter: str, settings: list[list[str]], folder: Path) -> None:
    paths = chapters()
    _require(chapter, paths, "There is no chapter")
    path, job, given = paths[chapter], f"rerun {chapter}", {}
    for name, value in settings:
        _require(name, parameters_of(path), f"{chapter} has no parameter")
        if name in given:
            raise BadParameter(f"{name} is set twice. Give it one value.")
        given[name] = value
    page = f"{chapter}.html"
    folders.check_free(folder, [path.name, page, INDEX], job, shared=[INDEX])

    def on_heading(heading: str) -> None:
        print(f"{chapter}: {heading}", flush=True)

    notebook = execute(path, given, on_heading=on_heading)
    figures = [{**figure, "page": page} for figure in render.figures_in(notebook)]
    files = files_of(figures)

    def index(old: bytes) -> bytes:
        others = [x for x in json.loads(old or "[]") if x["page"] != page]
        return index_of(others + figures)

    files[path.name] = nbformat.writes(notebook).encode()
    files[page] = standalone.page(notebook, nearest_source()).encode()
    folders.publish(files, folder, job, shared={INDEX: index})
    print(f"Wrote {folder / page}, with {path.name} and figures beside it.")


def build(folder: Path, pdf: bool) -> None:
    if pdf and not (shutil.which("xelatex") and shutil.which("latexmk")):
        raise Refusal(
            "The PDF needs xelatex and latexmk. Install TeX Live, MacTeX or MiKTeX; on "
            f"Debian or Ubuntu: apt-get install --no-install-recommends {TEX_PACKAGES}"
        )
    folders.check_free(folder, ["index.html", INDEX, *[PDF] * pdf], "build")
    print(f"Building the book in {nearest_source()}", flush=True)
    with tempfile.TemporaryDirectory(prefix="fairgames-") as temporary:
        work = Path(temporary)
        for name, data in files_under(nearest_source(), BOOK_PARTS).items():
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            (work / name).write_bytes(data)
        site = _jupyter_book(work, "html", pdf)
        files = files_under(site)
        if pdf:
            files[PDF] = _typeset(_jupyter_book(work, "latex", pdf))
        folders.publish(files, folder, "build")
    print(f"Open {folder / 'index.html'}" + (f" or {folder / PDF}" if pdf else ""))


def _jupyter_book(source: Path, builder: str, with_pdf: bool) -> Path:
    program = "from jupyter_book.cli.main import main; main()"
    options = ["-q", "-W", "-n", "--keep-going", "--builder", builder]
    with subprocess.Popen(
        [
            sys.executable,
            "-P",
            "-u",
            "-X",
            "utf8",
            "-c",
            program,
            "build",
            source,
            *options,
        ],
        env={**os.environ, PDF_VARIABLE: "yes" if with_pdf else ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            # The rest names a temporary folder, so it shows only on failure.
            chatter = []
            for line in process.stdout or []:
                if line.startswith("Ran "):
                    print(line, end="", flush=True)
                else:
                    chatter.append(line.replace(f"{source}{os.sep}", ""))
        except BaseException:
            process.terminate()
            raise
    if process.returncode:
        report = "".join(chatter).partition("Traceback (most recent call last)")[0]
        print(report.rstrip(), file=sys.stderr)
        raise Refusal("The build failed, as shown above. Nothing was replaced.")
    return source / "_build" / builder


def _typeset(folder: Path) -> bytes:
    print("Typesetting the PDF", flush=True)
    command = [
        "latexmk",
        "-pdf",
        "-interaction=nonstopmode",
        "-halt-on-error",
        "book.tex",
    ]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL
    )
    if done.returncode:
        print(done.stdout.decode(errors="replace")[-3000:], file=sys.stderr)
        raise Refusal(f"TeX failed, as shown above. It needs Debian's {TEX_PACKAGES}.")
    return (folder / "book.pdf").read_bytes()


def _require(name: str, known: Collection[str], complaint: str) -> None:
    if name not in known:
        close = difflib.get_close_matches(name.lower(), known, 1)
        hint = (
            f'Did you mean "{close[0]}"?'
            if close
            else f"Choose from {', '.join(known)}."
        )
        raise BadParameter(f'{complaint} "{name}". {hint}')
