import pytest

from fairgames import penalty
from fairgames.games import entries

CLEAN = """name,shoot,defend
NA,upper left,lower middle
007,lower right,upper middle
Étoiles,lower middle,lower middle
"""
EXPECTED = [
    ("NA", "upper left", "lower middle"),
    ("007", "lower right", "upper middle"),
    ("Étoiles", "lower middle", "lower middle"),
]
VARIANTS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "title": "Class 4; name, shoot, and where you defend\n\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("\n", "\n\n,,\n"),
    "extra columns": "".join(f"x,{line},y\n" for line in CLEAN.splitlines()),
    "form": CLEAN.replace("name,shoot,defend", "Your name,Where do you SHOOT?,Defend:"),
    "spellings": CLEAN.replace("upper left", "Left-TOP")
    .replace("lower middle", "bottom_centre")
    .replace("upper middle", "TopCenter"),
}


def read(tmp_path, data):
    path = tmp_path / "class.csv"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return penalty.read_entries(path)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
@pytest.mark.parametrize("variant", VARIANTS)
def test_every_way_of_saving_reads_alike(tmp_path, variant, encoding):
    assert read(tmp_path, VARIANTS[variant].encode(encoding)) == EXPECTED


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "empty"),
        ("name,shoot,defend\n", "no entries below the header in row 1"),
        ("title\nname,shoot\nA,upper left\n", "row 2 has no column 'defend'"),
        ("name,shoot,shoot,defend\n", "2 columns that could be 'shoot'"),
        (
            CLEAN + "\nB,middle,top left\n",
            "row 6: under shoot, 'middle' is ambiguous.*centre",
        ),
        (
            CLEAN + "B,top left,roof\n",
            "row 5: under defend, 'roof' is not a region.*upper left",
        ),
        (CLEAN + "B,top left\n", "row 5: under defend"),
        (CLEAN + ",top left,top left\n", "row 5: it needs a name"),
        (CLEAN + "na,top left,top left\n", "row 5: the name 'na' is also in row 2"),
        (CLEAN + "B,top left,top left,more\n", "row 5: it has 4 cells"),
        (CLEAN + '"B,top left,top left\nC,top left,top left\n', "row 5.*quotation"),
        (b"PK\x03\x04", "Save it as CSV"),
    ],
)
def test_a_bad_file_is_refused_with_its_row(tmp_path, data, message):
    with pytest.raises(ValueError, match=f"class.csv: .*{message}"):
        read(tmp_path, data)


def test_a_missing_file(tmp_path):
    with pytest.raises(ValueError, match="absent.csv.*Give the path"):
        penalty.read_entries(tmp_path / "absent.csv")


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="limit of 20 MB"):
        read(tmp_path, b"x" * (entries.MOST_BYTES + 1))
    monkeypatch.setattr(entries, "MOST_ENTRIES", 2)
    with pytest.raises(ValueError, match="limit is 2 entries"):
        read(tmp_path, CLEAN)
