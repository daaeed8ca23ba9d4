"""Turn an executed notebook into Markdown, for the site, the PDF or a single page.

Cell tags decide what shows. "remove-input" hides a cell's code and "hide-input" folds
it. A run of cells tagged "proof" or "solution" becomes one fold, and so do the
parameters and the "setup" cell.
"""

import base64
import json
import re
from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import Any

from nbformat import NotebookNode

from ..chapter.figures import CAPTION_MARK, FIGURE_TYPE

Record = dict[str, Any]  # as figures.figure() made it
INDEX = "figures/index.json"

_FOLDS = {
    "parameters": "Parameters and set-up",
    "injected-parameters": "Parameters and set-up",
    "setup": "Parameters and set-up",
    "proof": "Proof",
    "solution": "Solution",
}
_THEOREM = re.compile(r'<a id="(theorem-[\w-]+)"></a>\s*((?:^>.*\n?)+)', re.MULTILINE)


class Html:
    """How folds and figures look on a web page whose figure files are in `folder`."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def fold(self, title: str, body: str) -> str:
        summary = f"<summary>{title}</summary>"
        return f'<details class="fold">\n{summary}\n\n{body}\n\n</details>'

    def code(self, code: str, figure_ids: list[str]) -> str:
        anchors = "".join(f'<div id="code-{id}"></div>\n\n' for id in figure_ids)
        return self.fold("Code", anchors + code)

    def address(self, figure: Record, kind: str) -> str:
        return f"{self.folder}/{figure['id']}.{kind}"

    def image(self, figure: Record) -> str:
        width, height = figure["size"]
        return (
            f'<img class="plot dark-light" src="{self.address(figure, "svg")}" '
            f'alt="{escape(figure["alt"])}" width="{width}" height="{height}">'
        )

    def figure(self, figure: Record) -> str:
        id = figure["id"]
        point, rest = split_caption(figure)

        def download(kind: str, text: str) -> str:
            target = self.address(figure, kind)
            return f'<a href="{target}" download="{id}.{kind}">{text}</a>'

        links = [f'<a href="#fig-{id}" title="Permanent link">Figure {id}</a>']
        links += [download(kind, kind.upper()) for kind in ("svg", "pdf", "png", "csv")]
        links.append(f'<a href="#code-{id}">Code</a>')
        citations = [figure["citation"], file_of(figure, "bib").decode().strip()]
        copyable = "".join(
            f'<pre class="citation">{escape(x)}</pre>' for x in citations
        )
        return _explorer(figure) + (
            f'<div class="plate" id="fig-{id}"><figure>{self.image(figure)}'
            f"<figcaption><strong>{escape(point)}</strong> {escape(rest)}</figcaption>"
            f'</figure><p class="files">{" ".join(links)}</p>'
            f'<details class="fold"><summary>Cite this figure</summary>'
            f"{copyable}<p>{download('bib', f'{id}.bib')}</p></details></div>"
        )

    def picture(self, png: str) -> str:
        return f"![A picture drawn by the code above](data:image/png;base64,{png})"


def _explorer(figure: Record) -> str:
    if not figure["explorer"]:
        return ""
    data = json.dumps(figure["explorer"], separators=(",", ":")).replace("<", r"\u003c")
    return (
        f'<div class="explorer" id="explore-{figure["id"]}" hidden>'
        f'<script type="application/json">{data}</script></div>\n\n'
    )


class Print(Html):
    """The PDF opens every fold, and leaves the plotting code to the site."""

    def fold(self, title: str, body: str) -> str:
        end = "\n\n```{raw} latex\n\\proofdone\n```" if title == "Proof" else ""
        gap = "\n\n" if body.startswith(("`", "|", "$$")) else " "
        return f"**{title}.**{gap}{body}{end}"

    def code(self, code: str, figure_ids: list[str]) -> str:
        return ""

    def figure(self, figure: Record) -> str:
        point, rest = split_caption(figure)
        return (
            f"```{{figure}} data:application/pdf;base64,{figure['files']['pdf']}\n"
            f":name: fig-{figure['id']}\n:width: 68%\n\n"
            f"**{point}** {rest} (Figure id: `{figure['id']}`.)\n```"
        )


def markdown(notebook: NotebookNode, medium: Html) -> str:
    parts, ending = [], []
    for title, run in groupby(notebook.cells, _fold_title):
        cells = list(run)
        if title != _FOLDS["setup"]:
            body = "\n\n".join(_cell(cell, medium) for cell in cells)
            inside = body.removeprefix(f"**{title}.**").lstrip()
            parts.append(medium.fold(title, inside) if title else body)
        elif "=" not in cells[0].source:
            continue  # a page with no parameters
        elif isinstance(medium, Print):
            # Unfolded at the top, they would give the answer away.
            ending.append(_fenced(f"# The parameters\n{cells[0].source}", "python"))
        else:
            # A rerun's set-up prints its parameters, and that stays in view.
            parts += [text for cell in cells for text in _outputs(cell, medium)]
            code = "\n\n".join(cell.source.strip() for cell in cells)
            parts.append(medium.fold(title, _fenced(code, "python")))
    return "\n\n".join(parts + ending) + "\n"


def figures_in(notebook: NotebookNode) -> list[Record]:
    return [figure for cell in notebook.cells for figure in _figures_in_cell(cell)]


def figure_files(figures: list[Record], others: list[Record]) -> dict[str, bytes]:
    """The contents of figures/, whose index also lists the `others` that are there."""
    files = {
        f"figures/{figure['id']}.{kind}": file_of(figure, kind)
        for figure in figures
        for kind in figure["files"]
    }
    keys = "id", "page", "caption", "parameters"
    index = [{key: figure[key] for key in keys} for figure in others + figures]
    files[INDEX] = json.dumps(index, indent=1).encode()
    return files


def file_of(figure: Record, kind: str) -> bytes:
    return base64.b64decode(figure["files"][kind])


def split_caption(figure: Record) -> tuple[str, str]:
    """The first sentence, which makes the figure's point, and the rest."""
    point, stop, rest = figure["caption"].partition(". ")
    return point + stop.strip(), rest


def _figures_in_cell(cell: NotebookNode) -> list[Record]:
    bundles = (output.get("data", {}) for output in cell.get("outputs", []))
    return [bundle[FIGURE_TYPE] for bundle in bundles if FIGURE_TYPE in bundle]


def _fold_title(cell: NotebookNode) -> str:
    return next((_FOLDS[t] for t in cell.metadata.get("tags", []) if t in _FOLDS), "")


def _cell(cell: NotebookNode, medium: Html) -> str:
    if cell.cell_type != "code":
        link = '<a id="{0}"></a>\n\n{1}\n>\n> [`{0}`](#{0})\n'
        return _THEOREM.sub(lambda m: link.format(m[1], m[2].rstrip()), cell.source)
    tags, code = cell.metadata.get("tags", []), _fenced(cell.source, "python")
    parts = list(_outputs(cell, medium))
    ids = [figure["id"] for figure in _figures_in_cell(cell)]
    if ids or "hide-input" in tags:
        parts.append(medium.code(code, ids))
    elif "remove-input" not in tags:
        parts.insert(0, code)
    return "\n\n".join(parts)


def _outputs(cell: NotebookNode, medium: Html) -> Iterator[str]:
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if CAPTION_MARK in output.get("metadata", {}) or output.get("name") == "stderr":
            continue  # stderr holds progress bars
        if FIGURE_TYPE in data:
            yield medium.figure(data[FIGURE_TYPE])
        elif "text/markdown" in data:
            yield data["text/markdown"]
        elif "text/latex" in data:
            yield f"$$\n{data['text/latex'].strip('$')}\n$$"
        elif "image/png" in data:
            yield medium.picture("".join(data["image/png"].split()))
        else:
            yield _fenced(output.get("text") or data.get("text/plain", ""), "text")


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
