"""One self-contained HTML page for a rerun chapter."""

import base64
import re
from html import escape
from pathlib import Path

from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from ..chapter.citation import Citation
from .figure_files import Record
from .media import Html
from .outputs import markdown_to_html
from .render import markdown
from .source import ASSETS

_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}


class _Embedded(Html):
    def address(self, figure: Record, kind: str) -> str:
        kind_of_data = _TYPES.get(kind[-3:], "text/plain;charset=utf-8")
        return f"data:{kind_of_data};base64,{figure['files'][kind]}"


def page(notebook: NotebookNode, source: Path) -> str:
    text = markdown(notebook, _Embedded(""))
    # The other chapters do not travel with this page.
    text = re.sub(
        r"\[([^\[\]]+)\]\([\w./-]+\.(?:ipynb|md|csv)(?:#[\w-]+)?\)", r"\1", text
    )
    body = markdown_to_html(text, _highlighted)
    title = re.search(r"^# (.*)", text, re.MULTILINE)

    katex = (ASSETS / "katex" / "katex.min.css").read_text("utf-8")
    styles = [
        re.sub(r"src:url\((fonts/[\w-]+\.woff2)\)[^}]*", _embedded_font, katex),
        *(path.read_text("utf-8") for path in sorted(ASSETS.glob("*.css"))),
        (source / "book" / "static" / "book.css").read_text("utf-8"),
    ]
    scripts = [
        f"<script>{path.read_text('utf-8')}</script>"
        for path in [ASSETS / "katex" / "katex.min.js", *sorted(ASSETS.glob("*.js"))]
    ]
    licence = (ASSETS / "katex" / "LICENSE").read_text("utf-8")
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title[1] if title else "A chapter")} (a rerun)</title>
<link rel="icon" href="data:,">
<style>{"".join(styles)}</style></head>
<body class="alone"><main>{body}</main>
<footer>A rerun of one chapter of: {escape(Citation().text)}</footer>
<!-- Maths is typeset by KaTeX. {licence} -->
{"".join(scripts)}</body></html>
"""


def _highlighted(code: str, language: str, attributes: str) -> str:
    lexer = get_lexer_by_name("python" if language == "python" else "text")
    return highlight(code, lexer, HtmlFormatter(nowrap=True))


def _embedded_font(match: re.Match[str]) -> str:
    data = base64.b64encode((ASSETS / "katex" / match[1]).read_bytes()).decode()
    return f'src:url(data:font/woff2;base64,{data}) format("woff2")'
