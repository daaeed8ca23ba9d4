"""Give a figure its id, caption, alt text, data and files, in one call.

The files travel inside the cell's output, so a notebook writes nothing to disk.
"""

import base64
import csv
import io
import re
import textwrap
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

import sympy
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .citation import AUTHOR, LICENCE, Citation, address
from .current_run import current
from .explorer import Explorer
from .prose import plain
from .style import GREY

FIGURE_TYPE = "application/vnd.fairgames.figure+json"
CAPTION_MARK = "fairgames_caption"  # on an output that pages replace with their own


def figure(
    id: str,
    drawing: Axes | Figure,
    *,
    caption: str,
    alt: str,
    data: Mapping[str, Iterable[Any]],
    explorer: Explorer | None = None,
) -> None:
    """Show `drawing` as the figure `id`, with the plotted columns as `data`.

    The caption is plain text whose first sentence makes the figure's point.
    """
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", id):
        raise ValueError(f'{id!r} is not a figure id. Give one like "dice-best-pick".')
    picture = drawing.figure
    assert isinstance(picture, Figure)
    settings = f" with {current.settings}" if current.settings else ""
    if current.is_book:
        url = address(current.site, f"{current.page}#fig-{id}")
        citation, key = Citation(f"Figure {id}", url), f"fairgames:{id}"
    else:
        citation, key = Citation(f"Rerun of figure {id}{settings}"), f"rerun:{id}"
        # A file's name may be in a script that the font lacks.
        stamp = re.sub(r"[^ -\u017f]", "?", f"Rerun{settings}")
        stamp = textwrap.fill(stamp, 80)
        picture.supxlabel(stamp, fontsize=7.5, color=GREY, parse_math=False)

    caption, alt = " ".join(caption.split()), " ".join(alt.split())
    about = f"{caption} Computed{settings or ' by the book'}."
    table = _csv(data)
    files = {
        **_images(picture, id, about, citation.text),
        # Excel needs a byte-order mark to read anything beyond ASCII.
        "csv": table.encode("utf-8" if table.isascii() else "utf-8-sig"),
        "bib": citation.bibtex(key).encode(),
    }
    record = {
        "id": id,
        "caption": caption,
        "alt": alt,
        "parameters": current.parameters,
        "citation": citation.text,
        "size": [round(inches * 120) for inches in picture.get_size_inches()],
        "files": {kind: base64.b64encode(x).decode() for kind, x in files.items()},
        "explorer": explorer and explorer.data(),
    }
    png = base64.b64encode(files["png"]).decode()
    display(
        {"image/png": png, "text/plain": alt, FIGURE_TYPE: record},
        metadata={"image/png": {"width": 560, "alt": alt}},
        raw=True,
    )
    display(
        {"text/markdown": f"**Figure {id}.** {plain(caption)}"},
        metadata={CAPTION_MARK: True},
        raw=True,
    )


def _images(picture: Figure, id: str, about: str, citation: str) -> dict[str, bytes]:
    # No dates, so that two builds give the same bytes.
    metadata: dict[str, dict[str, Any]] = {
        "svg": {
            "Creator": AUTHOR,
            "Description": about,
            "Source": citation,
            "Rights": LICENCE,
            "Date": None,
        },
        "pdf": {
            "Author": AUTHOR,
            "Subject": about,
            "Keywords": citation,
            "CreationDate": None,
        },
        "png": {
            "Author": AUTHOR,
            "Description": about,
            "Source": citation,
            "Copyright": LICENCE,
        },
    }
    images = {}
    for kind, fields in metadata.items():
        file = io.BytesIO()
        picture.savefig(file, format=kind, dpi=300, metadata={"Title": id, **fields})
        images[kind] = file.getvalue()
    return images


def _csv(data: Mapping[str, Iterable[Any]]) -> str:
    """The columns as CSV. One that holds fractions gets a twin, NAME_exact."""
    columns: dict[str, list] = {}
    for name, given in data.items():
        values = list(given)
        decimals = {x: _cell(x) for x in set(values)}
        columns[name] = [decimals[x] for x in values]
        if any(isinstance(x, sympy.Expr | Fraction) for x in decimals):
            exact = {x: "" if x is None else str(x) for x in decimals}
            columns[f"{name}_exact"] = [exact[x] for x in values]
    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(
        [columns, *zip(*columns.values(), strict=True)]
    )
    return file.getvalue()


def _cell(x: Any) -> str:
    if isinstance(x, str):
        # Without the apostrophe a spreadsheet would run the text as a formula.
        return f"'{x}" if x.lstrip().startswith(("=", "+", "-", "@")) else x
    return "" if x is None else f"{float(x):.12g}"
