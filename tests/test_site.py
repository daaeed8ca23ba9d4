import csv
import json
import re
from urllib.parse import unquote, urlsplit

import pytest
import sympy as sp
import yaml
from bs4 import BeautifulSoup
from PIL import Image
from support import CHAPTERS, PUBLISHED, ROOT, need, run

from fairgames import __version__

PDF = "who-has-the-edge.pdf"


@pytest.fixture(scope="module")
def pages(site):
    paths = [*site.glob("book/*.html"), *site.glob("notebooks/*.html")]
    return {
        path: BeautifulSoup(path.read_text("utf-8"), "html.parser") for path in paths
    }


@pytest.fixture(scope="module")
def figures(site):
    return json.loads((site / "figures/index.json").read_text())


def test_published_addresses_remain_and_new_ones_are_listed(site, pages):
    found = {
        path.relative_to(site).as_posix(): sorted(
            tag["id"] for tag in page.select("[id^=fig-], [id^=theorem-], [id^=claim-]")
        )
        for path, page in pages.items()
    }
    assert found == PUBLISHED["pages"], (
        "Add to tests/published.json; never remove from it."
    )
    assert (site / "index.html").exists()


def test_every_link_inside_the_book_leads_somewhere(pages):
    for path, page in pages.items():
        for tag in page.select("a[href], link[href], img, script[src]"):
            link = urlsplit(tag.get("href") or tag["src"])
            if link.scheme:
                assert (
                    tag.name == "a"
                    or link.scheme == "data"
                    or tag.get("rel") == ["canonical"]
                )
                continue
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            assert target.exists(), (path.name, link.path)
            assert not link.fragment or pages[target].find(id=link.fragment), (
                path.name,
                link,
            )


def test_every_figure_can_be_cited(site, pages, figures):
    assert len(figures) >= 20
    gallery = pages[site / "book/gallery.html"]
    for figure in figures:
        id = figure["id"]
        assert list(figure) == ["id", "page", "caption", "parameters"]
        plate = pages[site / figure["page"]].find(id=f"fig-{id}")
        files = {
            f"../figures/{id}.{kind}" for kind in ("svg", "pdf", "png", "csv", "bib")
        }
        assert {a["href"] for a in plate("a")} == {f"#fig-{id}", f"#code-{id}", *files}
        assert len(plate.img["alt"]) > 40
        assert gallery.find("a", href=f"../{figure['page']}#fig-{id}")

        citation = (
            f"Figure {id}. In Who Has the Edge? Version {__version__}. CC BY 4.0."
        )
        assert citation in plate.text
        for kind in ("svg", "pdf", "png"):
            assert citation.encode() in (site / f"figures/{id}.{kind}").read_bytes()
        with Image.open(site / f"figures/{id}.png") as image:
            assert round(image.info["dpi"][0]) == 300


def test_data_has_exact_beside_decimal(site, figures):
    compared = 0
    for figure in figures:
        with (site / f"figures/{figure['id']}.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        for name, exact in rows[len(rows) // 2].items():
            if name.endswith("_exact") and exact:
                decimal = rows[len(rows) // 2][name.removesuffix("_exact")]
                assert float(decimal) == pytest.approx(float(sp.Rational(exact)))
                compared += 1
    assert compared > 30


def test_all_24_claims_have_a_verdict_and_a_link(site, pages):
    page = pages[site / "book/claims.html"].article
    names = [
        tag.text for tag in page.find_all("strong", string=re.compile(r"^[HDLP]\d+\.$"))
    ]
    counts = {"H": 5, "D": 10, "L": 6, "P": 3}
    assert names == [f"{game}{n + 1}." for game in counts for n in range(counts[game])]
    assert len([item for item in page("li") if "Verdict" in item.text and item.a]) == 24


def test_downloads_are_the_notebooks_and_no_address_is_invented(site, pages):
    for name in CHAPTERS:
        source = f"notebooks/{name}.ipynb"
        assert (site / "_sources" / source).read_bytes() == (ROOT / source).read_bytes()
        assert pages[site / f"notebooks/{name}.html"].select(
            ".dropdown-menu a[href$='.whl']"
        )
    config = yaml.safe_load((ROOT / "_config.yml").read_text())
    has_url = "url" in (site / "figures/horse-make.bib").read_text()
    assert has_url == bool(config["html"]["baseurl"])
    has_colab = "colab" in str(pages[site / "notebooks/horse.html"])
    assert has_colab == bool(config["repository"]["url"])


def test_the_readme_shows_the_current_figure_and_version(site):
    def labels(path):
        return re.findall("<!-- (.*) -->", path.read_text("utf-8"))

    name = "who-has-the-edge.svg"
    assert labels(ROOT / "docs" / name) == labels(site / "figures" / name) != []
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == __version__


def test_bibtex_accepts_every_entry(site, pages, tmp_path):
    entries = [path.read_text() for path in site.glob("figures/*.bib")]
    shown = [
        pre.text
        for pre in pages[site / "book/cite.html"].select(".highlight-bibtex pre")
    ]
    entries = {entry.strip() for entry in entries + shown}
    (tmp_path / "all.bib").write_text("\n".join(entries))
    (tmp_path / "all.aux").write_text(
        "\\citation{*}\n\\bibstyle{plain}\n\\bibdata{all}\n"
    )
    done = run(need("bibtex"), "all", cwd=tmp_path)
    assert done.returncode == 0 and "Warning" not in done.stdout, done.stdout
    assert (tmp_path / "all.bbl").read_text().count("\\bibitem") == len(entries)


def test_the_pdf_is_whole_and_nothing_runs_off_the_page(site, pages, figures):
    need("xelatex"), need("latexmk")
    text = run(need("pdftotext"), PDF, "-", cwd=site).stdout
    assert "??" not in text and "$" not in text
    for title in ("Proof", "Solution"):
        folds = sum(len(page("summary", string=title)) for page in pages.values())
        assert text.count(f"{title}.") == folds > 0
    assert text.count("(Figure id:") + text.count("(Figure\nid:") == len(figures)

    boxes = run(need("pdftotext"), "-bbox", PDF, "-", cwd=site).stdout
    right_margin = 595 - 68  # A4 less 2.4 cm, in points
    assert max(map(float, re.findall(r'xMax="([\d.]+)"', boxes))) < right_margin + 6
    # Only colour scales and maps are made of pixels.
    images = run(need("pdfimages"), "-list", PDF, cwd=site).stdout.splitlines()[2:]
    assert len({line.split()[0] for line in images}) <= 2
