"""Read a penalty contest's entries, as spreadsheets and web forms save them."""

import codecs
import csv
import io
import os
import re
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

MOST_BYTES = 20_000_000
MOST_ENTRIES = 200_000
COLUMNS = ("name", "shoot", "defend")

_HEIGHTS = {"upper": "upper", "top": "upper", "lower": "lower", "bottom": "lower"}
_SIDES = {
    "left": "left",
    "middle": "middle",
    "centre": "middle",
    "center": "middle",
    "right": "right",
}
REGIONS = tuple(
    f"{height} {side}"
    for height in ("upper", "lower")
    for side in ("left", "middle", "right")
)
_SPELLINGS = {
    spelling: f"{_HEIGHTS[height]} {_SIDES[side]}"
    for height in _HEIGHTS
    for side in _SIDES
    for spelling in (height + side, side + height)
}
_HEADER = "a header row with the columns name, shoot and defend"


class Entry(NamedTuple):
    name: str
    shoot: str
    defend: str


@lru_cache(maxsize=1024)
def region(text: str) -> str:
    """The one of REGIONS that `text` names."""
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", str(text)).casefold())
    if letters in _SPELLINGS:
        return _SPELLINGS[letters]
    partial = letters in _HEIGHTS or letters in _SIDES
    problem = "is ambiguous" if partial else "is not a region"
    raise ValueError(
        f"{str(text)[:60]!r} {problem}. Give upper (or top) or lower (or bottom), with "
        'left, middle (or centre, center) or right, as in "upper left".'
    )


def read_entries(path: str | os.PathLike[str]) -> list[Entry]:
    """The entries in a CSV file with the columns name, shoot and defend.

    Each has a `name`, as typed, and a `shoot` and `defend` from `REGIONS`. A row that
    cannot be read is a ValueError that gives its number. At most 20 MB and 200,000
    entries.
    """
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"entries = {path!r} is not a file name. Give a CSV file.")
    try:
        return _entries(_text(Path(path).expanduser()))
    except OSError as error:
        raise ValueError(
            f"{path}: {error.strerror}. Give the path of a CSV file with {_HEADER}."
        ) from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise ValueError(
            f"the file is over the limit of {MOST_BYTES // 10**6} MB. "
            "Remove the columns other than name, shoot and defend."
        )
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError("this is a workbook, not text. Save it as CSV.")
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encodings = ["utf-32"]
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif data.count(0) > len(data) / 8:  # UTF-16 without its mark
        encodings = [
            "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
        ]
    else:
        encodings = ["utf-8", "cp1252"]
    for encoding in encodings:
        try:
            return data.decode(encoding).replace("\ufeff", "").rstrip("\x00\x1a")
        except UnicodeDecodeError:
            continue
    raise ValueError("the text is in an unknown encoding. Save it as CSV UTF-8.")


def _header(lines: list[str]) -> tuple[int, str, list[int]]:
    """The header's line, its delimiter, and the places of COLUMNS in it."""
    nearest: tuple[int, list[str]] = (0, list(COLUMNS))
    candidates = []
    for number, line in enumerate(lines[:100]):
        for delimiter in ",;\t|":
            cells = next(
                csv.reader(
                    [line[:100_000]], delimiter=delimiter, skipinitialspace=True
                ),
                [],
            )
            words = [re.findall(r"[^\W_]+", cell.casefold()) for cell in cells]
            # A form may ask "Your name" or "Where do you shoot?".
            places = [
                [i for i, cell in enumerate(words) if cell == [column]]
                or [i for i, cell in enumerate(words) if _topics(cell) == [column]]
                for column in COLUMNS
            ]
            missing = [column for column, found in zip(COLUMNS, places) if not found]
            if not missing:
                wordiness = sum(len(words[found[0]]) for found in places)
                candidates.append((wordiness > len(COLUMNS), number, delimiter, places))
            elif len(missing) < len(nearest[1]):
                nearest = number, missing
    if not candidates:
        number, missing = nearest
        raise ValueError(
            f"row {number + 1} has no column {' or '.join(map(repr, missing))}. "
            f"The file needs {_HEADER}."
        )
    _, number, delimiter, places = min(candidates)
    for column, found in zip(COLUMNS, places):
        if len(found) > 1:
            raise ValueError(
                f"row {number + 1} has {len(found)} columns that could be {column!r}. "
                f"Give that heading to just one."
            )
    return number, delimiter, [found[0] for found in places]


def _topics(words: list[str]) -> list[str]:
    return [column for column in COLUMNS if column in words]


def _entries(text: str) -> list[Entry]:
    if not text.strip():
        raise ValueError(f"the file is empty. Row 1 should be {_HEADER}.")
    lines = list(io.StringIO(text, newline=""))
    top, delimiter, places = _header(lines)
    rows = csv.reader(
        lines[top:], delimiter=delimiter, skipinitialspace=True, strict=True
    )
    entries: list[Entry] = []
    seen: dict[str, int] = {}
    number = top + 1  # of the row being read, as a spreadsheet counts them
    try:
        width = len(next(rows))
        number += 1
        for row in rows:
            if "".join(row).strip():
                entry = _entry(row, places, width)
                key = unicodedata.normalize("NFC", entry.name).casefold()
                if seen.setdefault(key, number) != number:
                    raise ValueError(
                        f"the name {entry.name!r} is also in row {seen[key]}. "
                        "Give each entrant one row and a different name."
                    )
                entries.append(entry)
                if len(entries) > MOST_ENTRIES:
                    raise ValueError(
                        f"the limit is {MOST_ENTRIES:,} entries. Split the contest."
                    )
            number += 1
    except csv.Error as error:
        raise ValueError(
            f"row {number}: {error}. Check that its quotation marks are paired."
        ) from None
    except ValueError as error:
        raise ValueError(f"row {number}: {error}") from None
    if not entries:
        raise ValueError(
            f"there are no entries below the header in row {top + 1}. "
            "Add rows such as: Otters, upper left, lower middle."
        )
    return entries


def _entry(row: list[str], places: list[int], width: int) -> Entry:
    if "".join(row[width:]).strip():
        raise ValueError(
            f"it has {len(row)} cells, but the header has {width}. Give every column "
            "a heading, and put quotation marks round a name that contains a comma."
        )
    name, *regions = (row[i].strip() if i < len(row) else "" for i in places)
    if not name or "\n" in name or "\r" in name:
        raise ValueError("it needs a name, on one line. Add one, or delete the row.")
    for i, column in enumerate(COLUMNS[1:]):
        try:
            regions[i] = region(regions[i])
        except ValueError as error:
            raise ValueError(f"under {column}, {error}") from None
    return Entry(name, *regions)
