import csv
import json
import re
import runpy
import sys
import zipfile
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit

import matplotlib
import nbformat
import pytest
import sympy as sp
import yaml
from PIL import Image
from support import CHAPTERS, PUBLISHED, ROOT, contents, forked, need, run, soup

from fairgames import __version__
from fairgames.chapter.citation import Citation, Credit
from fairgames.press.chapters import read
from fairgames.press.portable import for_jupyter, linked
from fairgames.press.source import WHEEL

pytestmark = pytest.mark.xdist_group("pages")

PDF = "who-has-the-edge.pdf"
PINS = (ROOT / "requirements.txt").read_text()


@pytest.fixture(scope="module")
def pages(site):
    paths = [*site.glob("book/*.html"), *site.glob("notebooks/*.html")]
    return {path: soup(path) for path in paths}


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
            if link.fragment.startswith("example="):
                assert link.fragment.removeprefix("example=") in str(pages[target])
                continue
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
            f"../figures/{id}.{kind}"
            for kind in ("svg", "pdf", "png", "csv", "py", "bib")
        }
        assert {a["href"] for a in plate("a")} == {f"#fig-{id}", f"#code-{id}", *files}
        assert pages[site / figure["page"]].select_one(f".fold.code #code-{id}")
        assert len(plate.img["alt"]) > 40
        assert plate.img["src"] == f"../figures/{id}.outlines.svg"
        assert "<text" not in (site / f"figures/{id}.outlines.svg").read_text("utf-8")
        assert "<text" in (site / f"figures/{id}.svg").read_text("utf-8")
        assert gallery.find("a", href=f"../{figure['page']}#fig-{id}")

        source = nbformat.read((ROOT / figure["page"]).with_suffix(".ipynb"), 4)
        who = source.metadata.get("fairgames", {}).get("puzzle")
        posed = f"Puzzle posed by {who}. " if who else ""
        point = plate.figcaption.strong.text
        citation = plate.select_one(".citation").text
        assert figure["caption"].startswith(point) and citation.startswith(
            f"The fairgames contributors (2026). Figure {id}: {point} In Who Has the "
            f"Edge? Version {__version__}. {posed}CC BY 4.0."
        )
        assert citation in unescape((site / f"figures/{id}.svg").read_text("utf-8"))
        assert citation in run(need("pdfinfo"), f"figures/{id}.pdf", cwd=site).stdout
        with Image.open(site / f"figures/{id}.png") as image:
            assert image.info["Source"] == citation
            assert round(image.info["dpi"][0]) == 300


def test_data_has_exact_beside_decimal(site, figures):
    compared = 0
    for figure in figures:
        with (site / f"figures/{figure['id']}.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        for row in rows[:: len(rows) // 20 + 1]:
            for name, exact in row.items():
                if name.endswith("_exact") and exact:
                    decimal = float(row[name.removesuffix("_exact")])
                    assert decimal == pytest.approx(float(sp.S(exact)), 1e-11, 0)
                    compared += 1
    assert compared > 300


def redraw(script):
    """Run a figure's script where the package cannot be imported."""
    sys.modules.update(
        {x: None for x in sys.modules if x.startswith(("fairg", "sympy"))}
    )
    runpy.run_path(str(script))


def test_every_figure_is_redrawn_by_its_script_from_the_zip(
    site, pages, figures, tmp_path
):
    link = pages[site / "book/gallery.html"].select_one("a[href$='.zip']")
    with zipfile.ZipFile(site / "book" / link["href"]) as archive:
        archive.extractall(tmp_path)
    folder = tmp_path / "figures"
    assert contents(folder).keys() ^ contents(site / "figures").keys() == {"all.zip"}
    for id in (figure["id"] for figure in figures):
        forked(redraw, folder / f"{id}.py")
        drawn, published = folder / f"{id}-redrawn.png", site / f"figures/{id}.png"
        with Image.open(drawn) as one, Image.open(published) as other:
            assert one.tobytes() == other.tobytes(), id


def test_every_claim_has_an_anchor_a_verdict_and_a_link(site, pages):
    claims = pages[site / "book/claims.html"].select("[id^=claim-]")
    counts = {"H": 5, "D": 11, "L": 6, "P": 4}
    names = [f"{game}{n + 1}." for game in counts for n in range(counts[game])]
    assert [claim.strong.text for claim in claims] == names
    for claim, verdict in zip(claims, claims[0].find_all_next(class_="verdict")):
        assert verdict.find_previous(id=re.compile("^claim-")) is claim
        assert verdict.find_parent("li").select("a[href*='notebooks/']"), claim["id"]
    assert claims[-1].find_next(class_="verdict")


def test_downloads_are_the_notebooks_and_no_address_is_invented(site, pages):
    config = yaml.safe_load((ROOT / "_config.yml").read_text())
    for name in CHAPTERS:
        source = f"notebooks/{name}.ipynb"
        address = config["html"]["baseurl"]
        notebook = linked(read(ROOT / source), f"notebooks/{name}", ROOT, address)
        assert read(site / "_sources" / source) == for_jupyter(notebook, address)
        for download in (f"_sources/{source}", WHEEL):
            assert pages[site / f"notebooks/{name}.html"].find(href=f"../{download}")
    has_url = "url = " in (site / "figures/horse-make.bib").read_text()
    assert has_url == bool(config["html"]["baseurl"])
    has_colab = "colab" in str(pages[site / "notebooks/horse.html"])
    assert has_colab == bool(config["repository"]["url"])


def test_the_readme_shows_the_current_figure(site):
    def drawing(path):
        svg = path.read_text("utf-8")
        if f"matplotlib=={matplotlib.__version__}\n" not in PINS:
            return re.findall("<!-- (.*) -->", svg)  # only the labels stay the same
        return svg.partition("</metadata>")[2]

    [shown] = re.findall(r'src="(docs/.*?)"', (ROOT / "README.md").read_text("utf-8"))
    current = site / "figures" / f"{Path(shown).stem}.outlines.svg"
    is_current = drawing(ROOT / shown) == drawing(current)
    assert is_current and drawing(current), f"Copy {current.name} to {shown}."


def test_the_version_is_the_same_everywhere():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == __version__
    text = "".join(
        x.read_text("utf-8") for x in [ROOT / "README.md", *ROOT.glob("book/*.md")]
    )
    assert set(re.findall(r"fairgames-[\w.-]+\.whl", text)) == {WHEEL}


@pytest.mark.parametrize("program", ["bibtex", "biber"])
def test_tex_accepts_every_entry(site, pages, tmp_path, program):
    entries = [path.read_text("utf-8") for path in site.glob("figures/*.bib")]
    entries += [
        x.text for x in pages[site / "book/cite.html"].select(".highlight-bibtex")
    ]
    awkward = r"50% of $1 & #2 is \ {x_1^2 ~ φ² ≤ −√5"
    for key, author in [("rerun:a:1", ""), ("a:2", "Year 9, 10, and 11, of Zoë & Co.")]:
        credit = Credit(author, awkward, year=2026)
        entries.append(
            Citation("Figure a", "https://example.org/a#b", awkward, credit).bibtex(key)
        )
    entries = {entry.strip() for entry in entries}
    (tmp_path / "all.bib").write_text("\n".join(entries), "utf-8")
    head, body, item = {
        "bibtex": ("", r"\bibliographystyle{plain}\bibliography{all}", r"\bibitem"),
        "biber": (
            r"\usepackage{biblatex}\addbibresource{all.bib}",
            r"\printbibliography",
            r"\entry{",
        ),
    }[program]
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}{head}\begin{{document}}\nocite{{*}}{body}\end{{document}}"
    )
    latex = [need("pdflatex"), "-halt-on-error"]
    for command in (latex, [need(program)], latex):
        done = run(*command, "paper", cwd=tmp_path)
        assert done.returncode == 0, done.stdout[-2000:]
    assert not re.search("Warning--|WARN", (tmp_path / "paper.blg").read_text("utf-8"))
    assert (tmp_path / "paper.bbl").read_text("utf-8").count(item) == len(entries)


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
    drawings = (site / f"figures/{figure['id']}.svg" for figure in figures)
    maps = sum(b"<image" in path.read_bytes() for path in drawings)
    assert len({line.split()[0] for line in images}) <= maps < len(figures) / 5
