"""Reading the site and a rerun's page, in the Chromium that is on PATH."""

import json
import re
import shutil
from contextlib import contextmanager
from itertools import product
from xml.etree import ElementTree

import pytest
from browsing import PHONE, check_reading, visit
from playwright.sync_api import expect
from sphinx.cmd.build import main as sphinx_build
from support import (
    CHAPTERS,
    PUBLISHED,
    ROOT,
    need,
    run,
    soup,
    succeeds,
    text,
    write_notebook,
)

from fairgames.press.run.chapters import for_the_site
from fairgames.press.site.scenes import drawing
from fairgames.press.site.search import sections_of

DRAWINGS = sorted(ROOT.glob("book/scenes/*.svg"))
SVG = "{http://www.w3.org/2000/svg}"
FRONT = (ROOT / "book/index.ipynb").read_text("utf-8")
GAMES = re.findall(r"\*\*\[[^]]*\?\]\(\.\./notebooks/([\w-]+)\.ipynb\)\*\*", FRONT)


def scene(name):
    return drawing(for_the_site(ROOT / f"notebooks/{name}.ipynb", name, ""))


@pytest.fixture
def alone(rerun_of_lead, tmp_path_factory):
    """The address of a folder that holds a rerun's page, and nothing else."""
    folder = tmp_path_factory.mktemp("alone")
    shutil.copy(rerun_of_lead / "lead.html", folder)
    return folder.as_uri()


@pytest.fixture(params=["site", "rerun"])
def chapter(request, site, alone):
    """The same chapter in each of its two forms, as a root and an address."""
    on_site = request.param == "site"
    root = site.as_uri() if on_site else alone
    return root, f"{'notebooks/' * on_site}lead.html"


@contextmanager
def reading(*where, **options):
    """Like `visit`, with no answer waiting for a guess."""
    with visit(*where, **options) as page:
        page.evaluate("fairgames.uncover(document.querySelector('div.answer'))")
        yield page


def menu(page, name):
    return page.locator(".bar summary", has_text=name)


def style(element, name, part=None):
    read = "(e, [name, part]) => getComputedStyle(e, part)[name]"
    return element.evaluate(read, [name, part])


@pytest.mark.parametrize("address", [*PUBLISHED["pages"], "search.html?q=2/3"])
def test_a_page_reads_on_a_desktop_and_in_the_dark_on_a_phone(browser, served, address):
    with reading(browser, served, address) as page:
        check_reading(page)
        sizes = page.evaluate(
            "performance.getEntries().map(e => e.decodedBodySize ?? 0)"
        )
        assert 0 < sum(sizes) <= 3_000_000 or "gallery" in address

        page.set_viewport_size(PHONE["viewport"])
        page.emulate_media(color_scheme="dark")
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        check_reading(page, rules=["color-contrast", "scrollable-region-focusable"])


def test_a_reruns_page_needs_no_other_file(browser, alone):
    with reading(browser, alone, "lead.html", color_scheme="dark", **PHONE) as page:
        check_reading(page)
        expect(page.locator(".explorer").first).to_be_visible()
        assert page.locator(".math").count() > 20
        inward = "a[href]:not([href^='#'], [href^='data:'], [href^='https:'])"
        assert page.locator(inward).count() == 0


def test_each_chapter_opens_with_its_own_drawing(site):
    for name in CHAPTERS:
        page = (site / f"notebooks/{name}.html").read_text("utf-8")
        assert page.partition("</h1>")[2].lstrip().startswith(scene(name))
    labels = {re.search('aria-label="([^"]{40,})"', scene(x))[1] for x in CHAPTERS}
    assert len(labels) == len(CHAPTERS)


@pytest.mark.parametrize("path", DRAWINGS, ids=lambda path: path.stem)
def test_a_drawing_needs_nothing_from_a_page(path):
    root = ElementTree.parse(path).getroot()
    assert root.tag == f"{SVG}svg" and root.get("viewBox").endswith(" 400 180")
    text = path.read_text("utf-8")
    # An id or a style sheet would reach the other drawings on the front page.
    assert not re.search(r"var\(|<style| id=", text)
    # Only gold, and the black that is written on it, stay as they are in the dark.
    assert set(re.findall(r"#\w+", scene(path.stem))) <= {"#efb94b", "#222222"}


def test_a_drawing_follows_the_colours_of_the_page(browser, chapter):
    with visit(browser, *chapter) as page:
        drawing = page.get_by_role("img", name="Alice walks along a line")
        paints = """e => [...e.querySelectorAll(":not(g)")]
            .map(s => getComputedStyle(s)).flatMap(look => [look.stroke, look.fill])"""
        light = set(drawing.evaluate(paints))
        page.emulate_media(color_scheme="dark")
        expect(page.locator("body")).to_have_css("background-color", "rgb(22, 25, 30)")
        assert len(light) > 3 and light & set(drawing.evaluate(paints)) == {"none"}


def test_the_front_page_has_a_card_for_each_game(browser, site):
    with visit(browser, site.as_uri(), "book/index.html") as page:
        cards = page.locator(".cards li")
        assert cards.count() == len(GAMES) >= 7
        for card, game in zip(cards.all(), GAMES):
            expect(card.get_by_role("img")).to_be_visible()
            expect(card.get_by_role("link")).to_have_text(re.compile(r"\?$"))
            assert (
                card.get_by_role("link").get_attribute("href").endswith(f"/{game}.html")
            )
        expect(cards.nth(3).get_by_role("link")).to_be_in_viewport(ratio=1)
        cards.first.click(position={"x": 40, "y": 40})  # on its drawing
        expect(page.locator("article h1")).to_contain_text("HORSE")


def test_the_front_pages_answers_are_the_chapters(site):
    def values(element):
        tex = re.sub(
            r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r" \1/\2 ", element.get_text(" ")
        )
        return set(re.findall(r"\d+/\d+|\d+\.\d+%", tex))

    answers = soup(site / "book/index.html").select(".outputs li")
    for answer, game in zip(answers, GAMES, strict=True):
        chapter = soup(site / f"notebooks/{game}.html").article
        assert values(answer) and not values(answer) - values(chapter), game


def test_the_choice_of_dark_is_kept(browser, served):
    with visit(browser, served, "book/references.html") as page:
        page.get_by_role("button", name="Dark colours").click()
        page.locator(".turn a").first.click()
        expect(
            page.get_by_role("button", name="Dark colours", pressed=True)
        ).to_be_visible()
        assert style(page.locator("html"), "colorScheme") == "dark"


def results_for(page, query):
    page.get_by_role("searchbox").fill(query)
    page.keyboard.press("Enter")
    return page.locator("#search-results li")


@pytest.mark.parametrize(
    ("query", "game"),
    [("10802", "horse"), ("54.9%", "horse"), ("2/3", "lead"), ("assert", "lead")],
)
def test_a_result_leads_to_its_passage(browser, site, query, game):
    with visit(browser, site.as_uri(), "book/references.html", **PHONE) as page:
        page.get_by_role("link", name="Search").click()
        page.wait_for_url("**/search.html")
        links = results_for(page, query).locator(f"a[href^='notebooks/{game}.html?']")
        for link in (links.first, links.last):
            expect(link.locator("+ p mark").first).to_be_attached()
            link.click()
            passage = page.locator(".found")
            expect(passage).to_be_in_viewport()
            if query == "assert":  # far down a listing, perhaps
                expect(passage.locator("mark")).to_be_in_viewport(ratio=1)
            assert style(passage, "outlineStyle") == "solid"
            page.go_back()
            expect(page.get_by_role("searchbox")).to_have_value(query)


def test_a_result_opens_its_fold(browser, site):
    solutions = soup(site / "notebooks/lead.html").select(".solution p")
    words = max(re.findall("(?: [a-z]+)+ ", str(solutions)), key=len)
    with visit(browser, site.as_uri(), "search.html") as page:
        results_for(page, words).filter(has_text="(in a solution)").first.locator(
            "> a"
        ).click()
        expect(page.locator("details[open] .found")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("horse-make", "#fig-horse-make"),
        ("D1", "#claim-d1"),
        ("Game.move_values", "[id='fairgames.Game.move_values']"),
        ("zero_sum()", "[id='fairgames.zero_sum']"),
        ("theorem-lead", "#theorem-lead"),
    ],
)
def test_what_has_the_name_comes_first(browser, site, query, place):
    with visit(browser, site.as_uri(), "search.html") as page:
        results_for(page, query).first.locator("> a").click()
        expect(page.locator(f"{place}.found, {place} .found")).to_be_in_viewport()


def test_prose_comes_before_code_and_early_typing_is_kept(browser, served):
    sections = [
        {"address": f"{id}#a", "page": "", "heading": id, "passages": [passage]}
        for id, passage in [
            ("Listing", {"text": "golden = 1", "code": "1"}),
            ("Proof", {"text": "It is golden.", "fold": "proof"}),
            ("Story", {"text": "The golden ratio."}),
        ]
    ]
    held = []
    with visit(browser, served, "book/references.html") as page:
        page.route("**/search-index.js", lambda route: held.append(route))
        page.goto(f"{served}/search.html", wait_until="commit")
        page.get_by_role("searchbox").fill("golden")
        held[0].fulfill(body=f"window.bookSections = {json.dumps(sections)}")
        titles = page.locator("#search-results li > a")
        expect(titles).to_have_text(["Story", "Proof", "Listing"])


def test_each_name_of_the_package_is_a_click_away(browser, site):
    with visit(browser, site.as_uri(), "book/package.html", **PHONE) as page:
        names = page.get_by_role("navigation", name="Names")
        linked = names.locator("a:visible").evaluate_all("x => x.map(a => a.hash)")
        shown = page.locator("dt.sig[id]").evaluate_all("x => x.map(e => '#' + e.id)")
        kept = {"#chances", "#symbols", "#your-own-game", "#writing-a-chapter"}
        assert len(shown) > 50 and set(shown) <= set(linked)
        assert page.locator(", ".join(kept)).count() == len(kept)
        names.get_by_role("link", name="move_values").tap()
        expect(page.locator("dt:target")).to_be_in_viewport()


def test_nothing_of_ours_needs_a_safari_later_than_16_4():
    later = (
        r"light-dark\([#v]|popover|checkVisibility|groupBy|withResolvers|canParse"
        r"|fromAsync|AbortSignal\.any|@scope|@starting-style|^\s*&[ :.>]"
    )
    ours = [
        path
        for path in [*ROOT.glob("src/**/*"), *ROOT.glob("book/scenes/*")]
        if path.suffix in (".css", ".js", ".html") and ".min" not in path.suffixes
    ]
    assert len(ours) > 10
    assert not [x.name for x in ours if re.search(later, x.read_text("utf-8"), re.M)]


def test_search_matches_numbers_whole_and_takes_any_text_as_text(browser, site):
    with visit(browser, site.as_uri(), "search.html") as page:
        for query, found in [
            ("10,802", True),
            ("0802", False),
            ("84%", False),  # though 54.84% is there
            ("10802/1968", False),
            ("10802 / 19683", True),
            ("<img src=x> [(*\\", False),
            ("golden", True),
            ("x[y(z", False),
        ]:
            page.get_by_role("searchbox").fill(query)
            page.keyboard.press("Enter")
            count = page.get_by_role("status")
            expect(count).to_contain_text("Found in" if found else "Nothing found")


def test_the_index_holds_what_a_reader_reads():
    html = (
        '<section id="a"><h1>A<a class="headerlink">#</a></h1><p id="1">It is '
        '<span class="math">x</span>.</p>'
        "<script>'<p>'</script>"
        '<section id="b"><h2>B</h2>'
        '<table><tr id="2"><td><p>d6</p></td><td><p>1/2</p></td></tr></table>'
        '<details class="fold"><pre>plot()</pre></details>'
        '<details class="fold proof" id="f"><p id="3">Why.</p></details>'
        '<details class="fold solution" id="g"><div class="math">y</div></details>'
        '<div id="fig-a"><figcaption>Up.</figcaption></div>'
        '<div id="h"><pre>z</pre></div>'
        "</section></section>"
    )
    [first, second] = sections_of(html, "page.html")
    assert first["heading"] == "A"
    assert first["passages"] == [{"text": "It is \0x\0.", "id": "1"}]
    assert (second["address"], second["page"]) == ("page.html#b", "A")
    assert second["passages"] == [
        {"text": "d6; 1/2", "id": "2"},
        {"text": "Why.", "id": "3", "fold": "proof"},
        {"text": "\0y\0", "id": "g", "fold": "solution"},
        {"text": "Up.", "id": "fig-a", "of": "fig-a"},
        {"text": "z", "id": "h", "code": "1"},
    ]


def test_print_has_proofs_in_place_and_solutions_at_the_end(browser, chapter, tmp_path):
    def letters(words):
        return re.sub("[^a-z]", "", words.lower())

    def longest_words(fold):
        plain = "e => [...e.querySelectorAll('p')].flatMap(p => [...p.childNodes]).map(n => n.data ?? '')"  # noqa: E501
        return max(map(letters, fold.evaluate(plain)), key=len, default="")

    with reading(browser, *chapter) as page:
        proofs = [longest_words(fold) for fold in page.locator(".proof").all()]
        solutions = [longest_words(fold) for fold in page.locator(".solution").all()]
        before = page.locator("main").inner_html()
        page.pdf(path=tmp_path / "page.pdf")
        expect(page.locator("details[open], .solutions")).to_have_count(0)
        assert len(page.locator("main").inner_html()) == len(before)
    printed = run(need("pdftotext"), "-raw", "page.pdf", "-", cwd=tmp_path).stdout
    body, end = printed.split("Solutions\n")
    assert re.findall(r"Exercise (\d)\n", end) == [*"123456789"[: len(solutions)]]
    assert any(proofs) and any(solutions)
    assert all(words in letters(body) for words in proofs)
    for words in filter(None, solutions):
        assert words in letters(end) and words not in letters(body)


def test_the_pdf_button_prints(browser, site):
    with visit(browser, site.as_uri(), "notebooks/lead.html") as page:
        page.evaluate(
            "addEventListener('beforeprint', () => {"
            "window.printed = document.querySelector('.solutions').textContent })"
        )
        menu(page, "Download").click()
        page.get_by_role("button", name=".pdf").click()
        assert "Exercise 2" in page.wait_for_function("window.printed").json_value()


def test_copying_says_so_and_keeps_the_focus(browser, chapter):
    allowed = ["clipboard-read", "clipboard-write"]
    with reading(browser, *chapter, permissions=allowed, **PHONE) as page:
        page.evaluate("window.kept = navigator.clipboard")
        page.get_by_text("Cite this figure").first.tap()
        kinds = "pre.citation", "pre:not(.citation)"
        for has_clipboard, kind in product([True, False], kinds):
            if not has_clipboard:  # as on a school's server without https
                page.evaluate("delete Navigator.prototype.clipboard")
            box = page.locator(f".copyable:has({kind}):visible").first
            button = box.get_by_role("button")
            button.evaluate("x => { x.textContent = 'Copy' }")
            assert style(button, "opacity") == "1"
            button.tap()
            expect(button).to_have_text("Copied")
            expect(button).to_be_focused()
            copied = page.evaluate("kept.readText()")
            assert copied.strip() == box.locator("pre").text_content().strip()


def test_whatever_the_tab_key_reaches_has_a_ring(browser, chapter):
    note_rings = """() => {
        window.stops = [];
        addEventListener("focusin", ({ target }) => {
            const look = getComputedStyle(target);
            const hasRing = look.outlineStyle === "solid" &&
                parseInt(look.outlineWidth) >= 2 && !look.outlineColor.includes("rgba");
            stops.push([target.tagName, hasRing]);
        });
    }"""
    with visit(browser, *chapter) as page:
        page.evaluate(note_rings)
        controls = page.locator("a, button, summary, input, [tabindex]")
        for _ in range(controls.filter(visible=True).count()):
            page.keyboard.press("Tab")
        stops = page.evaluate("stops")
        assert {"A", "BUTTON", "SUMMARY", "INPUT"} <= {tag for tag, _ in stops}
        assert [tag for tag, has_ring in stops if not has_ring] == []


def test_the_phones_drawer_closes_when_a_link_is_followed(browser, site):
    with visit(browser, site.as_uri(), "notebooks/horse.html", **PHONE) as page:
        drawer = page.get_by_role("navigation", name="Contents")
        menu(page, "Contents").tap()
        drawer.get_by_role("link", name="Exercises").tap()
        expect(drawer).to_be_hidden()
        expect(page.get_by_role("heading", name="Exercises")).to_be_in_viewport()

        menu(page, "Contents").tap()
        drawer.get_by_role("link", name="The package").tap()
        expect(page.locator("article h1")).to_contain_text("The package")
        expect(drawer).to_be_hidden()


def test_a_menu_closes_by_key_and_by_a_tap_outside(browser, site):
    with visit(browser, site.as_uri(), "book/references.html", **PHONE) as page:
        for name, list_ in [("Contents", "#contents"), ("Download", "#downloads")]:
            menu(page, name).press("Enter")
            page.keyboard.press("Tab")
            expect(page.locator(f"{list_} :focus")).to_be_in_viewport()
            page.keyboard.press("Escape")
            expect(menu(page, name)).to_be_focused()
            expect(page.locator(list_)).to_be_hidden()
            menu(page, name).tap()
            expect(page.locator(list_)).to_be_visible()
            page.touchscreen.tap(385, 700)
            expect(page.locator(list_)).to_be_hidden()


def test_a_figure_opens_beside_a_page_that_is_a_file(browser, site):
    with reading(browser, site.as_uri(), "notebooks/lead.html") as page:
        with page.expect_popup() as beside:
            page.locator("#fig-lead-chance").get_by_role(
                "link", name="SVG"
            ).first.click()
        beside.value.wait_for_url("**/lead-chance*.svg")
        assert "notebooks/lead.html" in page.url


def test_a_served_figure_is_saved_and_its_code_link_opens_the_fold(browser, served):
    with reading(browser, served, "notebooks/dice.html") as page:
        plate = page.locator("#fig-dice-best-pick")
        with page.expect_download() as saved:
            plate.get_by_role("link", name="PNG").click()
        assert saved.value.suggested_filename == "dice-best-pick.png"
        plate.get_by_role("link", name="Code").click()
        expect(page.locator("details[open]")).to_contain_text('"dice-best-pick"')


def test_standings_and_verdicts_differ_by_more_than_colour(browser, chapter):
    late = """
        <blockquote><p><strong>Corollary (proved).</strong> <em>proved</em></p></blockquote>
        <blockquote><p><strong>Checked up to 9.</strong> <em>checked up to</em></p></blockquote>
        <blockquote><p><strong>Conjecture.</strong> <em>Conjectured</em></p></blockquote>
        <p><span class="verdict holds">A</span> <span class="verdict slip">B</span>
        <span class="verdict fails">C</span></p>
        <table><tr><th><mark>1</mark></th><th>2</th></tr></table>"""  # noqa: E501
    with visit(browser, *chapter) as page:
        expect(page.locator("blockquote.proved").first).to_contain_text("Theorem")
        page.locator("main").evaluate(
            "(e, html) => { e.innerHTML = html; fairgames.typeset(e) }", late
        )
        for selector, *look in [
            ("blockquote", "borderTopStyle"),
            ("strong", "content", "::before"),
            ("em", "content", "::before"),
            (".verdict", "content", "::before"),
        ]:
            marked = page.locator(f"main {selector}").all()
            assert len({style(element, *look) for element in marked}) == 3, selector
        assert style(page.locator("mark"), "boxShadow") != "none"
        assert style(page.locator("mark"), "backgroundColor") != "rgba(0, 0, 0, 0)"


def test_without_javascript_the_book_reads_and_its_contents_open(browser, site):
    options = {"java_script_enabled": False, "color_scheme": "dark"}
    with visit(browser, site.as_uri(), "notebooks/lead.html", **options) as page:
        expect(page.locator(".explorer:visible")).to_have_count(0)
        expect(page.locator("#fig-lead-paths img")).to_be_visible()
        expect(page.locator("article p > .math").first).to_be_visible()
        menu(page, "Contents").click()
        expect(page.locator("#contents a[href$='horse.html']")).to_be_visible()


def test_a_readers_own_chapter_has_no_drawing_whatever_its_name(tmp_path):
    write_notebook(tmp_path / "dice.ipynb", text("# My dice"))
    succeeds("rerun", "dice.ipynb", "--to", "out", cwd=tmp_path)
    page = (tmp_path / "out/dice.html").read_text("utf-8")
    assert "My dice</h1>" in page and 'class="scene"' not in page


def test_the_pdf_keeps_standings_verdicts_and_marks(tmp_path):
    (tmp_path / "conf.py").write_text(
        "from fairgames.press.site import marks\n"
        "extensions, project = ['myst_parser'], 'a'\n"
        "def setup(app):\n"
        "    app.connect('doctree-resolved', marks.mark_standings)\n"
        "    app.connect('doctree-resolved', marks.translate_tags)"
    )
    (tmp_path / "index.md").write_text(
        "# A\n\n> **Theorem (proved).** A\n\n*Checked up to* 9, *conjectured*, *so* "
        '<mark>1/2</mark> <span class="verdict fails">No.</span>\n\n<mark> alone'
        '\n\n<span class="verdict holds">A</span> <span class="verdict slip">B</span>'
    )
    assert sphinx_build(["-qb", "latex", str(tmp_path), str(tmp_path / "out")]) == 0
    tex = (tmp_path / "out" / "a.tex").read_text()
    signs = re.findall(r"checkmark|\\le\b|textbf\{\?|\{1/2\}|\\times", tex)
    assert signs == ["checkmark", r"\le", "textbf{?", "{1/2}", r"\times", "checkmark"]
    assert tex.count(r"\fcolorbox") == 7
