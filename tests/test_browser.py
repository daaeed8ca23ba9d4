"""The site and a rerun's page, in the Chromium that is on PATH."""

import pytest
import sympy as sp
from browsing import PHONE, check_reading, visit
from playwright.sync_api import expect
from support import PUBLISHED, fairgames

from fairgames import dice, horse, lead, penalty
from fairgames.chapter import percent


@pytest.mark.parametrize("address", PUBLISHED["pages"])
def test_on_a_phone_in_the_dark_from_a_file(browser, site, address):
    with visit(browser, site.as_uri(), address, color_scheme="dark", **PHONE) as page:
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        check_reading(page)


@pytest.mark.parametrize("address", PUBLISHED["pages"])
def test_on_a_desktop_in_the_light_under_a_sub_path(browser, served, address):
    with visit(browser, served, address) as page:
        check_reading(page)
        sizes = page.evaluate(
            "performance.getEntries().map(e => e.decodedBodySize ?? 0)"
        )
        assert 0 < sum(sizes) <= 3_000_000 or "gallery" in address


def test_the_contents_open_on_a_phone(browser, site):
    with visit(browser, site.as_uri(), "notebooks/horse.html", **PHONE) as page:
        page.locator("button.primary-toggle:visible").tap()
        page.locator("a:visible", has_text="Gallery").tap()
        expect(page.locator("article h1")).to_contain_text("Gallery")


def test_search_finds_the_golden_ratio(browser, site):
    with visit(browser, site.as_uri(), "search.html?q=golden+ratio") as page:
        expect(
            page.locator("#search-results a[href*='notebooks/dice.html']").first
        ).to_be_visible()


def test_the_code_link_opens_the_fold(browser, site):
    with visit(browser, site.as_uri(), "notebooks/dice.html") as page:
        page.locator("#fig-dice-best-pick").get_by_role("link", name="Code").click()
        expect(page.locator("details[open]")).to_contain_text('"dice-best-pick"')


def horse_bars(shot, letters):
    return [horse.win_chance(shot, letters), 1 - horse.win_chance(shot, letters)]


def dice_bars(die, pick):
    replies = (b for b in range(1, int(die[1:]) + 1) if b != int(pick))
    return min(dice.shares(die[1:], [pick, b]) for b in replies)


def lead_bars(p):
    bob = lead.bob_chance("2/3" if p == "66.7%" else p)
    return [1 - bob, bob]


def penalty_bars(favourite, habit):
    habit = sp.Rational(habit[:-1]) / 100
    dives = [
        habit if name == favourite else (1 - habit) / 5 for name in penalty.REGIONS
    ]
    return [
        sp.Rational(score) * (1 - dive) for score, dive in zip(penalty.SCORES, dives)
    ]


@pytest.mark.parametrize("bars", [horse_bars, dice_bars, lead_bars, penalty_bars])
def test_an_explorer_shows_the_packages_values(browser, site, bars):
    address = f"notebooks/{bars.__name__.removesuffix('_bars')}.html"
    with visit(browser, site.as_uri(), address, **PHONE) as page:
        seen = set()

        def check():
            settings = page.locator(".explorer .slider strong").all_inner_texts()
            shown = page.locator(".explorer .value").all_inner_texts()
            assert shown == [percent(chance, 2) for chance in bars(*settings)]
            seen.add(tuple(settings))

        for slider in page.locator(".explorer input").all():
            for key in ["End", "ArrowLeft", "Home", "ArrowRight", "ArrowRight"]:
                slider.press(key)
                check()
            before = slider.input_value()
            slider.tap(position={"x": 250, "y": 15})
            assert slider.input_value() != before
            check()
        assert len(seen) >= 6


def test_rolling_against_bob(browser, site):
    with visit(browser, site.as_uri(), "notebooks/dice.html") as page:
        for _ in range(3):
            page.get_by_role("button", name="Roll").press("Enter")
        expect(page.locator(".explorer .played")).to_contain_text("of 3.")


def test_without_javascript_the_figure_stands_in(browser, site):
    with visit(
        browser, site.as_uri(), "notebooks/lead.html", java_script_enabled=False
    ) as page:
        expect(page.locator(".explorer")).to_be_hidden()
        expect(page.locator("#fig-lead-paths img")).to_be_visible()


def test_a_reruns_page_needs_no_other_file(browser, site, tmp_path):
    assert fairgames("rerun", "horse", "-p", "letters", 3, cwd=tmp_path).returncode == 0
    alone = tmp_path / "alone"
    alone.mkdir()
    (tmp_path / "horse.html").rename(alone / "horse.html")
    with visit(browser, alone.as_uri(), "horse.html", **PHONE) as page:
        check_reading(page)
        expect(page.locator(".explorer")).to_be_visible()
        assert page.locator(".math").count() > 20
        assert page.locator("a[href]:not([href^='#'], [href^='data:'])").count() == 0
