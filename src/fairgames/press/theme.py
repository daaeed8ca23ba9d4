"""The site's look: its styles, its scripts and the buttons in its header."""

import os
import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from .source import ASSETS, PDF, PDF_VARIABLE, WHEEL


def configure(app: Sphinx, config: Config) -> None:
    config.html_static_path.append(str(ASSETS))
    config.templates_path.append(str(ASSETS.with_name("templates")))
    config.mathjax_path = "katex/katex.min.js"  # loaded only by pages that have maths
    config.mathjax_options = {"defer": "defer"}
    config.mathjax_inline = config.mathjax_display = ["", ""]


def trim_page(app: Sphinx, name: str, template: str, context: dict, tree: Any) -> None:
    """Drop the scripts that the book does not use, and offer the wheel and the PDF."""
    unused = re.compile("thebe|toggle|design", re.IGNORECASE)
    for kind in ("script_files", "css_files"):
        context[kind][:] = [
            asset
            for asset in context[kind]
            if not unused.search(f"{asset.filename}{asset.attributes.get('body', '')}")
        ]
    downloads = []
    if context.get("page_source_suffix") == ".ipynb":
        downloads.append((WHEEL, "package", "The package that the notebook needs"))
    if os.environ.get(PDF_VARIABLE):
        downloads.append((PDF, "book", "The whole book as a PDF"))
    for group in context.get("header_buttons", []):
        if group.get("label") == "download-buttons":
            group["buttons"][1:1] = [
                {
                    "type": "link",
                    "url": context["pathto"](file, 1),
                    "text": f"{Path(file).suffix} ({what})",
                    "tooltip": tooltip,
                    "icon": "fas fa-download",
                    "label": f"download-{what}-button",
                }
                for file, what, tooltip in downloads
            ]


def setup(app: Sphinx) -> None:
    app.connect("config-inited", configure)
    app.connect("html-page-context", trim_page, priority=900)
    app.add_css_file("katex/katex.min.css")
    app.add_js_file("page.js", defer="defer")
    app.add_js_file("explorer.js", defer="defer")
