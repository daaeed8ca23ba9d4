"""Find the book's source, and pack it with the package as a wheel."""

import base64
import hashlib
import zipfile
from collections.abc import Iterable
from importlib.metadata import distribution
from pathlib import Path

from ..chapter.book_files import PACKAGE, PACKAGED
from ..chapter.citation import VERSION

ASSETS = PACKAGE / "press" / "assets"
WHEEL = f"fairgames-{VERSION}-py3-none-any.whl"
PDF = "who-has-the-edge.pdf"
PDF_VARIABLE = "FAIRGAMES_WITH_PDF"  # tells the site's build that the PDF will be there

_PARTS = [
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


def files_under(root: Path, parts: Iterable[str] = _PARTS) -> dict[str, bytes]:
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


def write_wheel(folder: Path) -> None:
    """Pack the running package, which needs neither a checkout nor a network."""
    code = files_under(PACKAGE, (p.name for p in PACKAGE.iterdir() if p != PACKAGED))
    book = files_under(PACKAGED)
    info, installed = f"fairgames-{VERSION}.dist-info", distribution("fairgames")
    files = {
        **{f"fairgames/{name}": code[name] for name in sorted(code)},
        **{f"fairgames/source/{name}": data for name, data in book.items()},
        **{
            f"{info}/licenses/{name}": book[name]
            for name in ("LICENSE", "LICENSE-TEXT")
        },
        **{
            f"{info}/{name}": (installed.read_text(name) or "").encode()
            for name in ("METADATA", "WHEEL", "entry_points.txt")
        },
    }
    record = ""
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=")
        record += f"{name},sha256={digest.decode()},{len(data)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    with zipfile.ZipFile(folder / WHEEL, "w") as wheel:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
