"""How the book and its figures are cited."""

import re
from dataclasses import dataclass

from .. import __version__

TITLE = "Who Has the Edge?"
AUTHOR = "The fairgames contributors"
YEAR = 2026
VERSION = __version__
LICENCE = "CC BY 4.0"

_TEX = {"\\": r"\textbackslash{}", "~": r"\~{}", "^": r"\^{}", "{": "(", "}": ")"}


@dataclass(frozen=True)
class Citation:
    """Of the book, or of a `part` of it such as "Figure horse-turn"."""

    part: str = ""
    url: str = ""

    @property
    def text(self) -> str:
        within = f"{self.part}. In " if self.part else ""
        return (
            f"{AUTHOR} ({YEAR}). {within}{TITLE} Version {VERSION}. "
            f"{LICENCE}. {self.url}"
        ).strip()

    def bibtex(self, key: str) -> str:
        part = re.sub(
            r"[\\~^{}%$&#_]", lambda m: _TEX.get(m[0], rf"\{m[0]}"), self.part
        )
        fields = {
            "author": f"{{{AUTHOR}}}",
            "title": f"{{{part or TITLE}}}",
            "howpublished": part and f"In \\emph{{{TITLE}}}",
            "year": YEAR,
            "note": f"Version {VERSION}. {LICENCE}",
            "url": self.url,
        }
        lines = [f"  {name} = {{{text}}},\n" for name, text in fields.items() if text]
        return f"@misc{{{key},\n{''.join(lines)}}}\n"


def address(site: str, path: str) -> str:
    """The address of `path` on the site, or nothing while the site has none."""
    return site and f"{site.rstrip('/')}/{path}"


def first_sentence(caption: str) -> str:
    point, stop, _ = caption.partition(". ")
    return point + stop.strip()
