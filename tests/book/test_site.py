import ast
import csv
import json
import re
import runpy
import sys
import zipfile
from fractions import Fraction
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit

import matplotlib
import nbformat
import pytest
import sympy as sp
import yaml
from PIL import Image
from support import (
    CHAPTERS,
    NOTEBOOKS,
    PUBLISHED,
    ROOT,
    contents,
    forked,
    need,
    run,
    soup,
)

from fairgames import __version__, results
from fairgames.chapter.citation import Citation, Credit
from fairgames.press.run.source import WHEEL

pytestmark = pytest.mark.xdist_group("pages")

CITED = ", ".join(
    f"[id^={x}-]" for x in ("fig", "theorem", "claim", "result", "method")
)
PDF = "who-has-the-edge.pdf"
PINS = (ROOT / "requirements.txt").read_text()

DIAGRAM = "tennis-states"  # `draw` makes it from a game, so it has no script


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
            tag["id"] for tag in page.select(CITED)
        )
        for path, page in pages.items()
    }
    assert found == PUBLISHED["pages"], (
        "Add to tests/published.json; never remove from it."
    )
    assert (site / "index.html").exists()


def links_in(site, pages):
    """Each file that points at another, with the address that it gives."""
    for path, page in pages.items():
        for tag in page.select("a[href], link[href], img, script[src], form[action]"):
            address = tag.get("href") or tag.get("src") or tag["action"]
            leads_out = tag.name == "a" or tag.get("rel") == ["canonical"]
            if not (
                leads_out and urlsplit(address).scheme or address.startswith("data:")
            ):
                yield path, address
            if address.partition("?")[0].endswith(".css"):
                sheet = path.parent / address.partition("?")[0]
                # KaTeX names older formats too, which no browser of ours asks for.
                for url in re.findall(
                    r"url\([\"']?([^\"')]+)", sheet.read_text("utf-8")
                ):
                    if not re.search(r"^data:|KaTeX.*\.(woff|ttf)$", url):
                        yield sheet, url
    front, index = site / "index.html", site / "search-index.js"
    yield front, re.search('url=(.*?)"', front.read_text("utf-8"))[1]
    for address in re.findall('"address":"(.*?)"', index.read_text("utf-8")):
        yield index, address


def test_every_link_inside_the_book_leads_somewhere(site, pages):
    pages = pages | {site / "search.html": soup(site / "search.html")}
    places = {path: {x["id"] for x in page(id=True)} for path, page in pages.items()}
    playground = site / "book/playground.html"
    examples = re.findall(r'"id": "(.*?)"', playground.read_text("utf-8"))
    places[playground] |= {f"example={id}" for id in examples}
    for path, address in set(links_in(site, pages)):
        link = urlsplit(address)
        target = (path.parent / unquote(link.path)).resolve() if link.path else path
        is_ours = not link.netloc and target.is_relative_to(site) and target.is_file()
        assert is_ours, (path.name, address)
        assert not link.fragment or link.fragment in places[target], (
            path.name,
            address,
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
            if kind != "py" or id != DIAGRAM
        }
        assert {a["href"] for a in plate("a")} == {f"#fig-{id}", f"#code-{id}", *files}
        assert pages[site / figure["page"]].find(id=f"code-{id}")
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
        entry = (site / f"figures/{id}.bib").read_text("utf-8")
        assert f"Figure {id}: {point.split()[0]}" in entry and "{2026}" in entry
        assert entry.strip() in [box.text.strip() for box in plate("pre")]
        assert citation in unescape((site / f"figures/{id}.svg").read_text("utf-8"))
        assert citation in run(need("pdfinfo"), f"figures/{id}.pdf", cwd=site).stdout
        with Image.open(site / f"figures/{id}.png") as image:
            assert image.info["Source"] == citation
            assert round(image.info["dpi"][0]) == 300


def test_every_result_theorem_and_chapter_can_be_cited(site, pages):
    listed = json.loads((site / "results.json").read_text())
    stored = {id: x for path in NOTEBOOKS for id, x in results(path).items()}
    assert {x["id"] for x in listed} == set(stored)
    assert {x["page"] for x in listed} == {f"notebooks/{x}.html" for x in CHAPTERS}
    for record in listed:
        assert record["value"] == pytest.approx(float(stored[record["id"]]))
        entry = pages[site / "book/results.html"].find(id=f"result-{record['id']}")
        assert record["standing"] in entry.text
        assert entry.find_next(class_="citation").text == record["citation"]
    for name in CHAPTERS:
        page = pages[site / f"notebooks/{name}.html"]
        assert page.h1.text[:4] in page.select_one(".how-to-run + .cite .citation").text
        for theorem in page.select("blockquote[id^=theorem-]"):
            cited = theorem.select_one(".citation").text
            assert f"Theorem {theorem['id'][8:]} (proved). In Who" in cited


def test_the_site_says_its_version_and_its_corrections(site, pages):
    for page in pages.values():
        assert page.footer.find("a", string=f"Version {__version__}")
    words = pages[site / "book/corrections.html"].article.text
    assert f"matplotlib {matplotlib.__version__}" in words and "king" in words


def test_data_has_exact_beside_decimal(site, figures):
    without = set()
    for id in (figure["id"] for figure in figures):
        with (site / f"figures/{id}.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        twins = [name for name in rows[0] if name.endswith("_exact")]
        if not twins:
            without.add(id)
        for exact, decimal in {(x[n], x[n[:-6]]) for x in rows for n in twins if x[n]}:
            parse = Fraction if re.fullmatch(r"[-\d/ ]+", exact) else sp.S
            assert float(decimal) == pytest.approx(float(parse(exact)), 1e-11, 0), id
    released = json.loads((ROOT / "tests/released.json").read_text())
    assert not without & set(released)  # which lists the figures with exact data


def redraw(scripts):
    """Run figures' scripts where the package cannot be imported."""
    sys.modules.update(
        {x: None for x in sys.modules if x.startswith(("fairg", "sympy"))}
    )
    for script in scripts:
        with matplotlib.rc_context():
            runpy.run_path(str(script))


def test_every_figure_is_redrawn_by_its_script_from_the_zip(
    site, pages, figures, tmp_path
):
    link = pages[site / "book/gallery.html"].select_one("a[href$='.zip']")
    with zipfile.ZipFile(site / "book" / link["href"]) as archive:
        archive.extractall(tmp_path)
    folder = tmp_path / "figures"
    differing = contents(folder).items() ^ contents(site / "figures").items()
    assert [name for name, _ in differing] == ["all.zip"]
    ids = [figure["id"] for figure in figures if figure["id"] != DIAGRAM]
    forked(redraw, [folder / f"{id}.py" for id in ids])
    for id in ids:
        drawn, published = folder / f"{id}-redrawn.png", site / f"figures/{id}.png"
        with Image.open(drawn) as one, Image.open(published) as other:
            assert one.tobytes() == other.tobytes(), id


def test_every_claim_has_an_anchor_a_verdict_and_a_link(site, pages):
    claims = pages[site / "book/claims.html"].select("[id^=claim-]")
    counts = {"H": 5, "D": 12, "L": 6, "P": 4}
    names = [f"{game}{n + 1}." for game in counts for n in range(counts[game])]
    assert [claim.strong.text for claim in claims] == names
    for claim, verdict in zip(claims, claims[0].find_all_next(class_="verdict")):
        assert verdict.find_previous(id=re.compile("^claim-")) is claim
        assert verdict.find_parent("li").select("a[href*='notebooks/']"), claim["id"]
    assert claims[-1].find_next(class_="verdict")


def as_code(source):
    """Without comments, and with only the words of links, which a download mends."""
    return ast.dump(ast.parse(re.sub(r"\[([^\[\]]+)\]\([\w./#-]+\)", r"\1", source)))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_download_has_the_chapters_code_and_stands_alone(site, pages, path):
    name = path.relative_to(ROOT)
    for download in (f"_sources/{name.as_posix()}", WHEEL):
        assert pages[site / name.with_suffix(".html")].find(href=f"../{download}")
    ours, theirs = (nbformat.read(x, 4).cells for x in (path, site / "_sources" / name))
    for cell, given in zip(ours, theirs[: len(ours)], strict=True):
        if cell.cell_type == "code":
            assert as_code(given.source) == as_code(cell.source)
    assert re.search(f"%pip install \\S*{WHEEL}", theirs[0].source)
    prose = "\n".join(x.source for x in theirs if x.cell_type == "markdown")
    assert not re.findall(r"\]\([\w./-]+\.(?:ipynb|md)\b", prose)
    assert prose.count("\n## References\n") == 1 or path.parent.name == "book"


@pytest.mark.parametrize(("name", "result"), [("horse", "10802"), ("lead", "2/3")])
def test_a_download_has_its_results(site, name, result):
    cells = nbformat.read(site / f"_sources/notebooks/{name}.ipynb", 4).cells
    outputs = json.dumps([cell.get("outputs") for cell in cells])
    assert result in outputs and '"image/' in outputs


def test_no_page_loads_the_stock_themes_scripts(pages):
    files = {
        x.get("src") or x["href"]
        for page in pages.values()
        for x in page.select("script[src], link")
    }
    assert not [x for x in files if re.search("thebe|button|mystnb|design|theme", x)]


def test_no_address_is_invented(site, pages):
    config = yaml.safe_load((ROOT / "_config.yml").read_text())
    address = config["html"]["baseurl"]
    entries = [path.read_text("utf-8") for path in site.glob("figures/*.bib")]
    assert {"url = " in entry for entry in entries} == {bool(address)}
    assert (site / "sitemap.xml").exists() == bool(address)
    assert ("no address yet" in pages[site / "book/cite.html"].text) != bool(address)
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
    assert f'\nversion = "{__version__}"' in (ROOT / "pyproject.toml").read_text()
    changes = (ROOT / "CHANGELOG.md").read_text("utf-8")
    assert re.search("(?m)^## (.*)", changes)[1] == __version__
    for path in [ROOT / "README.md", *ROOT.glob("book/*.md")]:
        assert not re.search(r"fairgames-\d", path.read_text("utf-8"))


@pytest.mark.parametrize("program", ["bibtex", "biber"])
def test_tex_accepts_every_entry(site, pages, tmp_path, program):
    entries = [path.read_text("utf-8") for path in site.glob("figures/*.bib")]
    entries += [
        x.text for x in pages[site / "book/cite.html"].select(".highlight-bibtex")
    ]
    folds = (x for page in pages.values() for x in page.select(".cite .citation + pre"))
    entries += [box.text for box in folds]  # of results, theorems and chapters too
    awkward = r"50% of $1 & #2 is \ {x_1^2 ~ φ² ≤ −√5"
    for key, author in [("rerun:a:1", ""), ("a:2", "Year 9, 10, and 11, of Zoë & Co.")]:
        credit = Credit([author] * bool(author), awkward, year=2026)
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
    ids = [x["id"] for x in json.loads((site / "results.json").read_text())]
    used = "".join(
        rf"{id} is $\result{{{id}}}$ or $\resultvalue{{{id}}}$.\par " for id in ids
    )
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}{head}\input{{{site}/results.tex}}"
        rf"\begin{{document}}{used}\nocite{{*}}{body}\end{{document}}"
    )
    latex = [need("pdflatex"), "-halt-on-error"]
    for command in (latex, [need(program)], latex):
        done = run(*command, "paper", cwd=tmp_path)
        assert done.returncode == 0, done.stdout[-2000:]
    assert not re.search("Warning--|WARN", (tmp_path / "paper.blg").read_text("utf-8"))
    assert (tmp_path / "paper.bbl").read_text("utf-8").count(item) == len(entries)
    words = run(need("pdftotext"), "-raw", "paper.pdf", "-", cwd=tmp_path).stdout
    assert re.search(r"horse-limit is 10802\s+19683 or 0.5487984555", words)


def test_the_pdf_is_whole_and_nothing_runs_off_the_page(site, pages, figures):
    need("xelatex"), need("latexmk")
    text = run(need("pdftotext"), PDF, "-", cwd=site).stdout
    assert not re.search(r"\?\?|\$", re.sub(r"\$\\result.*\$", "", text))
    letters = re.sub("[^a-z]", "", text)
    for heading in (x for page in pages.values() for x in page.select("article h2")):
        words = max(heading.strings, key=len)
        assert re.sub("[^a-z]", "", words) in letters, words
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
