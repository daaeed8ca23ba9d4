"""Find the book's source, and read its files."""

from collections.abc import Iterable
from pathlib import Path

from ..chapter.book_files import PACKAGE, PACKAGED
from ..chapter.citation import VERSION

ASSETS = PACKAGE / "press" / "assets"
WHEEL = f"fairgames-{VERSION}-py3-none-any.whl"
PDF = "who-has-the-edge.pdf"
PDF_VARIABLE = "FAIRGAMES_WITH_PDF"  # tells the site's build that the PDF will be there

BOOK_PARTS = [
    "_config.yml",
    "_toc.yml",
    "book",
    "notebooks",
    "CITATION.cff",
    "LICENSE",
    "LICENSE-TEXT",
]


def nearest_source() -> Path:
    """The working folder if it holds a copy of the book, or else the installed book."""
    config = Path("_config.yml")
    is_copy = config.is_file() and b"fairgames.press.site" in config.read_bytes()
    return Path.cwd() if is_copy else PACKAGED


def files_under(root: Path, parts: Iterable[str] = (".",)) -> dict[str, bytes]:
    """The named files and folders of `root`, without caches and other hidden files."""
    paths = (
        p for part in parts for p in [root / part, *sorted((root / part).rglob("*"))]
    )
    named = ((path.relative_to(root), path) for path in paths if path.is_file())
    return {
        name.as_posix(): path.read_bytes()
        for name, path in named
        if not any(part.startswith((".", "__pycache__")) for part in name.parts)
    }
