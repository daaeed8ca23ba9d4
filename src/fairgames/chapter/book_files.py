"""Where the book's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent

# A wheel carries the source inside the package; a checkout has it above src/.
PACKAGED = PACKAGE / "source" if (PACKAGE / "source").is_dir() else PACKAGE.parents[1]


def book_file(name: str) -> Path:
    """The path of a file that ships in the book's `book` folder."""
    return PACKAGED / "book" / name
