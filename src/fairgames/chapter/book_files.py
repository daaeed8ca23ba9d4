"""Where the book's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent

# A wheel carries the source inside the package; a checkout has it above src/.
PACKAGED = PACKAGE / "source" if (PACKAGE / "source").is_dir() else PACKAGE.parents[1]


def book_file(name: str) -> Path:
    """The path of the file `name` in the book folder: your copy's, if you are in one.

    >>> book_file("example-class.csv").read_text().splitlines()[0]
    'name,shoot,defend'
    """
    if not isinstance(name, str | Path):
        raise ValueError(f'name = {name!r} is no file name. Give one like "a.csv".')
    yours = nearest_source() / "book" / name
    return yours if yours.exists() else PACKAGED / "book" / name


def nearest_source(folder: Path | None = None) -> Path:
    """The copy of the book that holds `folder`, or else the installed book."""
    folder = (folder or Path()).absolute()
    for place in [folder, *folder.parents]:
        config = place / "_config.yml"
        if config.is_file() and b"fairgames.press.site" in config.read_bytes():
            return place
    return PACKAGED
