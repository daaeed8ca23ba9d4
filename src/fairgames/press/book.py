"""Run every notebook of the book, on every build, so that no result is stale."""

import time
from pathlib import Path

import nbformat
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from .execute import execute
from .figure_files import Record, repeated_id
from .folders import Refusal
from .render import figures_in


class Book:
    def __init__(self) -> None:
        self.notebooks: dict[str, nbformat.NotebookNode] = {}
        self.figures: list[Record] = []

    def run(self, app: Sphinx, env: BuildEnvironment, names: list[str]) -> None:
        toc = list(app.config.external_site_map)
        paths = {name: Path(env.doc2path(name)) for name in toc if name in names}
        paths = {name: path for name, path in paths.items() if path.suffix == ".ipynb"}
        for number, (name, path) in enumerate(paths.items(), 1):
            started = time.monotonic()
            try:
                notebook = execute(path, {}, site=app.config.html_baseurl or "")
            except Refusal as error:
                raise SphinxError(str(error)) from None
            seconds = time.monotonic() - started
            print(
                f"Ran {name} in {seconds:.1f} s ({number} of {len(paths)})", flush=True
            )
            self.notebooks[name] = notebook
        self.figures = [
            {**figure, "page": f"{name}.html"}
            for name, notebook in self.notebooks.items()
            for figure in figures_in(notebook)
        ]
        if id := repeated_id(self.figures):
            raise SphinxError(f"Two figures have the id {id}. Rename one.")
