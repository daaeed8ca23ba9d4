"""Turn a cell's outputs into Markdown, and Markdown into HTML.

The browser imports this too, so it needs no package but markdown-it and its plug-ins.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from typing import TYPE_CHECKING, Any

from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from ..chapter.figures import CAPTION_MARK, FIGURE_TYPE

if TYPE_CHECKING:
    from .media import Html

RAW_HTML = "{raw} html"  # a fence whose content goes into the page as it is
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_PROGRESS_BAR = re.compile(r"\r[^\r\n]*?\[\d+:\d\d[^\]\n]*\]")
_CELL_FILE = re.compile(r"[^\r\n]*ipykernel_\d+.\d+\.py:\d+: ")  # begins a warning


def markdown_to_html(
    text: str, highlight: Callable[[str, str, str], str] | None = None
) -> str:
    """HTML with its formulas marked `.math`, for page.js. HTML in `text` is kept."""
    parser = MarkdownIt("commonmark", {"highlight": highlight})
    parser.enable(["table", "strikethrough"]).use(amsmath_plugin)
    parser.use(dollarmath_plugin, double_inline=True)
    parser.add_render_rule("table_open", lambda *_: '<div class="wide"><table>\n')
    parser.add_render_rule("table_close", lambda *_: "</table></div>\n")
    environment: dict[str, Any] = {}
    tokens = parser.parse(text, environment)
    for token in tokens:
        if token.info == RAW_HTML:
            token.type = "html_block"
    return parser.renderer.render(tokens, parser.options, environment)


def as_markdown(outputs: Iterable[Mapping[str, Any]], medium: Html) -> Iterator[str]:
    for stream, run in groupby(outputs, lambda output: output.get("name")):
        if not stream:
            shown = (x for x in run if CAPTION_MARK not in x.get("metadata", {}))
            yield from filter(None, (_displayed(output, medium) for output in shown))
        elif text := _on_a_terminal("".join(x["text"] for x in run), stream):
            yield fenced(text, "text")


def fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def fenced_code(source: str) -> str:
    try:
        ast.parse(source)
    except SyntaxError:  # as at "!ls", which Sphinx would refuse to colour as Python
        return fenced(source, "ipython3")
    return fenced(source, "python")


def _on_a_terminal(text: str, stream: str) -> str:
    """The lines that would be left in view, less any progress bars."""
    text = COLOUR_CODE.sub("", text).replace("\r\n", "\n")
    if stream == "stderr":
        text = _CELL_FILE.sub("", _PROGRESS_BAR.sub("\r", text))
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    return "\n".join(line.rstrip() for line in lines).strip("\n")


def _displayed(output: Mapping[str, Any], medium: Html) -> str:
    if "traceback" in output:
        return fenced(COLOUR_CODE.sub("", "\n".join(output["traceback"])), "text")
    data = output["data"]
    if FIGURE_TYPE in data:
        return medium.figure(data[FIGURE_TYPE])
    match kind := next((kind for kind in medium.kinds if kind in data), None):
        case None:
            return ""
        case "text/markdown":
            return medium.computed_text(data[kind])
        case "text/html":
            return medium.html(data[kind])
        case "application/javascript":
            return medium.html(f"<script>{data[kind]}</script>")
        case "text/latex":
            tex = data[kind].strip()
            formula = re.fullmatch(r"(?s)\$+([^$]*)\$+|(\\begin\{.*)", tex)
            return (
                f"$$\n{(formula[1] or formula[2] or '').strip()}\n$$"
                if formula
                else tex
            )
        case "text/plain":
            return data[kind] and fenced(COLOUR_CODE.sub("", data[kind]), "text")
    about = output.get("metadata", {}).get(kind, {})
    alt = about.get("alt", "A picture drawn by the code")
    return medium.picture(kind, data[kind], alt, about.get("width"))
