"""A class's contest by the command, with awkward names, paths and kernels."""

import csv
import sys

import pytest
from browsing import PHONE, visit
from support import contents, run, soup

pytestmark = pytest.mark.xdist_group("contest")

MARKUP = ["<b>bold</b>", "$5 and $6", "a|b", "*李*", "[x](y.md)", "*a* $x$ | co"]
NAMES = [*MARKUP, "=1+1", "NA", "007", "W" * 50, *map(str, range(120))]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = tmp_path_factory.mktemp("contest")
    folder, kernel = home / "année {1} de classe", home / "kernels/python3/kernel.json"
    for path in (folder, kernel.parent):
        path.mkdir(parents=True)
    kernel.write_text(
        '{"argv": ["absent"], "display_name": "Other", "language": "python"}'
    )
    (folder / "sympy.py").write_text("raise ImportError")
    lines = ["name;shoot;defend", *(f"{name};top left;bottom centre" for name in NAMES)]
    (entries := folder / "élèves $1.csv").write_text("\n".join(lines), "utf-16")
    command = sys.executable, "-P", "-m", "fairgames", "rerun", "penalty"
    done = run(*command, "-p", "entries", entries, cwd=folder, JUPYTER_PATH=home)
    assert (done.returncode, done.stderr) == (0, "")
    return folder


def check_saved(path):
    with open(path, encoding="utf-8-sig") as file:
        saved = [row["name"] for row in csv.DictReader(file)]
    assert saved == [name.replace("=", "'=") for name in NAMES]


def test_names_stay_text_and_no_file_holds_the_teachers_path(folder):
    assert not [name for name, x in contents(folder).items() if b"de classe" in x]
    page = soup(folder / "penalty.html")
    standings = page.find("th", string="Rank").find_parent("table")
    assert [cell.text for cell in standings.select("td:nth-child(2)")] == NAMES[:100]
    assert not standings.select("b, em, a, .math")
    check_saved(folder / "figures/penalty-standings.csv")


def test_the_page_opens_with_standings_that_fit_a_phone(browser, folder):
    with visit(browser, folder.as_uri(), "penalty.html", **PHONE) as page:
        table = page.locator("table").first
        shown = table.locator("td:nth-child(2)").all_inner_texts()
        assert shown == NAMES[:100] and page.locator(".guess").count() == 0
        box = table.bounding_box()
        assert box["y"] < 2 * 800 and box["x"] + box["width"] <= 390
        assert table.evaluate("table => table.scrollWidth <= table.clientWidth")
        with page.expect_download() as saving:
            page.locator("a[download='standings.csv']").tap()
        check_saved(saving.value.path())
