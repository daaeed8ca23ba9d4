"""The Sphinx extension that makes the notebooks into the book.

Every build runs every notebook afresh, so no result can be stale. Sphinx is then given
each one as Markdown, with its folds, figures and citations in place.
"""

import json
import re
import time
from html import escape
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from ..chapter.citation import LICENCE, VERSION, YEAR, Citation, address
from . import folders, render
from .execute import execute
from .source import WHEEL, write_wheel


class Book:
    def __init__(self) -> None:
        self.notebooks: dict[str, nbformat.NotebookNode] = {}
        self.figures: list[render.Record] = []
        self.foreign: dict[Path, str | None] = {}

    def run_notebooks(
        self, app: Sphinx, env: BuildEnvironment, names: list[str]
    ) -> None:
        toc = list(app.config.external_site_map)
        paths = {name: Path(env.doc2path(name)) for name in toc if name in names}
        paths = {name: path for name, path in paths.items() if path.suffix == ".ipynb"}
        for number, (name, path) in enumerate(paths.items(), 1):
            started = time.monotonic()
            try:
                notebook = execute(path, {}, site=app.config.html_baseurl or "")
            except folders.Refusal as error:
                raise SphinxError(str(error)) from None
            seconds = time.monotonic() - started
            print(
                f"Ran {name} in {seconds:.1f} s ({number} of {len(paths)})", flush=True
            )
            self.notebooks[name] = notebook
            self.figures += [
                {**figure, "page": f"{name}.html"}
                for figure in render.figures_in(notebook)
            ]
        ids = [figure["id"] for figure in self.figures]
        if repeated := {id for id in ids if ids.count(id) > 1}:
            raise SphinxError(f"Two figures have the id {repeated.pop()}. Rename one.")

    def read_page(self, app: Sphinx, name: str, source: list[str]) -> None:
        is_html = app.builder.format == "html"
        medium = (render.Html if is_html else render.Print)(
            "../" * name.count("/") + "figures"
        )
        notebook = self.notebooks.get(name)
        text = render.markdown(notebook, medium) if notebook else source[0]
        if is_html and name.startswith("notebooks/"):
            text += _how_to_run(name)
        # Pages link in a way that JupyterLab follows too; Sphinx wants labels.
        text = re.sub(r'<a id="([\w-]+)"></a>', r"(\1)=", text)
        text = re.sub(r"\]\([\w./-]+\.(?:ipynb|md)#", "](#", text)
        if not is_html:
            text = re.sub(r"<sup>(.*?)</sup>", r"{sup}`\1`", text)
            if name == app.config.root_doc:
                # Or each of the front page's sections would become a chapter.
                text = re.sub(r"(?m)^## (.*)", r"```{rubric} \1\n```", text)
        for marker, content in self._insertions(app, medium).items():
            text = text.replace(f"<!-- {marker} -->", content)
        if notebook:
            cells = [nbformat.v4.new_markdown_cell(text)]
            metadata = {"kernelspec": notebook.metadata.kernelspec}
            text = json.dumps(nbformat.v4.new_notebook(cells=cells, metadata=metadata))
        source[0] = text

    def _insertions(self, app: Sphinx, medium: render.Html) -> dict[str, str]:
        """What replaces each <!-- marker --> in a page."""
        site, is_html = app.config.html_baseurl or "", app.builder.format == "html"

        def shown(text: str, bibtex: str) -> str:
            return f"> {text}\n\n```bibtex\n{bibtex}```"

        def citation(part: str, path: str, key: str) -> str:
            cited = Citation(part, address(site, path))
            return shown(cited.text, cited.bibtex(key))

        def card(figure: render.Record) -> str:
            id, point = figure["id"], render.split_caption(figure)[0]
            if not is_html:
                return f"- {{numref}}`fig-{id}`, `{id}`. {point}\n"
            return (
                f'<div><a href="../{figure["page"]}#fig-{id}">'
                f"{medium.image(figure)}{id}</a><p>{escape(point)}</p></div>"
            )

        cards = "".join(map(card, self.figures))
        inserted = {
            "gallery": f'<div class="gallery">{cards}</div>' if is_html else cards,
            "wheel": f'<a href="../{WHEEL}" download>{WHEEL}</a>'
            if is_html
            else f"`{WHEEL}`",
            "cite book": citation("", "", "fairgames"),
        }
        for name, notebook in self.notebooks.items():
            text = "".join(cell.source for cell in notebook.cells)
            for id in re.findall(r'<a id="theorem-([\w-]+)">', text):
                path, key = f"{name}.html#theorem-{id}", f"fairgames:theorem-{id}"
                inserted[f"cite theorem-{id}"] = citation(f"Theorem {id}", path, key)
        for figure in self.figures:
            bibtex = render.file_of(figure, "bib").decode()
            inserted[f"cite fig-{figure['id']}"] = shown(figure["citation"], bibtex)
        return inserted

    def note_foreign_files(self, app: Sphinx) -> None:
        """Files that someone else put in the site, which must not become ours."""
        site = Path(app.outdir)
        ours = {site / name for name in folders.intact(site)}
        self.foreign = {p: folders.digest(p) for p in site.rglob("*") if p not in ours}

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        if error or app.builder.format != "html":
            return
        site = Path(app.outdir)
        files = render.figure_files(self.figures, [])
        for name in folders.intact(site):
            if name.startswith("figures/") and name not in files:
                (site / name).unlink()
        (site / "figures").mkdir(exist_ok=True)
        for name, data in files.items():
            (site / name).write_bytes(data)
        write_wheel(site)
        # With a ledger, "fairgames build" can replace what "jupyter-book build" wrote.
        ledger = {
            path.relative_to(site).as_posix(): [digest, "build"]
            for path in site.rglob("*")
            if (digest := folders.digest(path)) not in (None, self.foreign.get(path))
            and path.name != folders.LEDGER
        }
        folders.write_ledger(site, ledger)


def _how_to_run(name: str) -> str:
    return (
        '\n<p class="how-to-run">To run this chapter, download '
        f'<a href="../_sources/{name}.ipynb" download>its notebook</a> and '
        f'<a href="../{WHEEL}" download>the package</a>, install that with '
        f'<code>pip install "{WHEEL}[lab]"</code>, and open the notebook in '
        "<code>jupyter lab</code>. There are "
        '<a href="../book/rerun.html">other ways</a>.</p>\n'
    )


def configure(app: Sphinx, config: Config) -> None:
    config.version = config.release = VERSION
    config.today = f"{YEAR}. Text and figures {LICENCE}"


def setup(app: Sphinx) -> dict[str, Any]:
    book = Book()
    app.setup_extension("fairgames.press.theme")
    app.setup_extension("fairgames.press.repository")
    app.connect("config-inited", configure)
    app.connect("builder-inited", book.note_foreign_files)
    app.connect("env-get-outdated", lambda app, env, *changes: list(env.found_docs))
    app.connect("env-before-read-docs", book.run_notebooks)
    app.connect("source-read", book.read_page)
    app.connect("build-finished", book.finish, priority=900)
    return {"version": VERSION, "parallel_read_safe": False}
