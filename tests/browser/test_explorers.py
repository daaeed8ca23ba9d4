"""Explorers, guesses and exercises, in a browser."""

import json
import re
import sys
from contextlib import contextmanager
from fractions import Fraction
from html import unescape
from urllib.parse import quote

import pytest
import sympy
from browsing import PHONE, check_reading, done_here, reply, stubbed, take_job, visit
from playwright.sync_api import expect
from support import KERNEL, code, forked, succeeds, text, write_notebook

from fairgames import dice, horse, lead, penalty
from fairgames.chance.bounded import Bounded
from fairgames.chapter import ALICE, Bar, Explorer, Frame, ask, guess, output, percent
from fairgames.press.pages.outputs import as_html
from fairgames.press.pages.plates import explorer_html

SKIP, COMMIT = "Skip, and read on", "That is my guess"

# Fresh numbers at each call, but the same ones on each run of the tests.
SEEDED = """() => {
    let state = 1;
    Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;
}"""


@pytest.fixture
def chapter(browser, served):
    """Opens a chapter on a phone: unless `place` is given, past its guess."""

    @contextmanager
    def opened(name, place=None, **options):
        address = f"notebooks/{name}.html{place or ''}"
        with stubbed(browser, served, address, **PHONE, **options) as page:
            if place is None:
                button(page, SKIP).tap()
            yield page

    return opened


@pytest.fixture
def holding(browser, served):
    """Opens a page of the book on a phone, with only this HTML in it."""

    @contextmanager
    def opened(html, **options):
        with visit(browser, served, "book/references.html", **PHONE, **options) as page:
            fill = "(main, html) => { main.innerHTML = html; fairgames.explore(main) }"
            page.locator("main").evaluate(fill, html)
            yield page

    return opened


def control(page, role, name):
    # Looking for a role among all of a page's formulas is slow.
    boxes = page.locator(".explorer, .guess, .cover, .attempt, #my-numbers")
    return boxes.get_by_role(role, name=name, exact=True)


def button(page, name):
    return control(page, "button", name)


def output_of(function, *arguments):
    shown = []
    with output.receiving(lambda bundle, _: shown.append({"data": bundle})):
        function(*arguments)
    return as_html(shown)


def check_covered(page, is_covered):
    """The answers are out of sight, or in it. Nothing else is ever hidden."""
    boxes = page.locator("div.answer")
    expect(boxes.first.locator("p").first).to_be_visible(visible=not is_covered)
    assert page.locator(".cover:visible").count() == boxes.count() * is_covered
    seen = "all => all.map(x => x.checkVisibility() && x.offsetHeight > 0)"
    assert set(boxes.evaluate_all(seen)) == {not is_covered}
    assert all(page.locator("main h2:not(.answer *, details *)").evaluate_all(seen))


def settings(page):
    return page.locator(".explorer .slider strong").all_inner_texts()


def values(page):
    return page.locator(".explorer .value").all_inner_texts()


def slide(page, name, stop):
    """Move a slider to `stop` by the keyboard."""
    slider = control(page, "slider", name).element_handle()
    slider.press("Home")
    for _ in range(int(slider.get_attribute("max"))):
        if slider.get_attribute("aria-valuetext") == stop:
            break
        page.keyboard.press("ArrowRight")
    assert slider.get_attribute("aria-valuetext") == stop


def tally(page):
    """The (successes, tries) that the explorer has counted."""
    said = page.locator(".explorer .played").inner_text()
    return tuple(map(int, re.findall(r"(\d+) of (?:these )?(\d+)", said)[-1]))


def news_of(button, presses):
    """What the explorer says after each of many presses."""
    press = """(button, length) => {
        const news = button.closest(".explorer").querySelector(".played");
        return Array.from({ length }, () => (button.click(), news.textContent));
    }"""
    return button.evaluate(press, presses)


def horse_bars(shot, letters):
    return [horse.win_chance(shot, letters), 1 - horse.win_chance(shot, letters)]


def dice_bars(die, pick):
    replies = (b for b in range(1, int(die[1:]) + 1) if b != int(pick))
    return min(dice.shares(die[1:], [pick, b]) for b in replies)


def lead_bars(p, head_start):
    return [1 - lead.bob_chance(p, head_start), lead.bob_chance(p, head_start)]


BARS = {"horse": horse_bars, "dice": dice_bars, "lead": lead_bars}


def check_bars(page, name):
    chances = BARS[name](*settings(page))
    assert values(page) == [percent(x, 2) for x in chances]
    widths = page.locator(".explorer .track > span").evaluate_all(
        "bars => bars.map(bar => parseFloat(bar.style.width) / 100)"
    )
    assert widths == pytest.approx(list(map(float, chances)), abs=0.001)


def as_far_as_the_explorer(job):
    """Without pictures, and without the proofs and simulations that come later."""
    sys.modules["matplotlib"] = None
    cells = job["cells"]
    last = max(
        i for i, x in enumerate(cells) if re.search(r"explorer=|guess\(", x["source"])
    )
    for cell in cells[last + 1 :]:
        cell["source"] = ""
    return done_here(job)


def rerun(page, **given):
    for name, value in given.items():
        page.locator("#my-numbers").get_by_label(name, exact=True).fill(value)
    button(page, "Run with my numbers").tap()
    reply(page, forked(as_far_as_the_explorer, take_job(page)))
    expect(page.locator("#my-numbers .status")).to_contain_text("Done")


def attempt(box, text):
    """The verdict of an exercise's `box` on `text`."""
    box.locator("input").fill(text)
    box.page.keyboard.press("Enter")
    return box.get_by_role("status").inner_text()


def check_sliders(page, name):
    """They show the package's values, by key and by touch."""
    for row in page.locator(".explorer .slider").all():
        slider, seen = row.get_by_role("slider"), set()
        for key in ["End", "ArrowLeft", "Home", "ArrowRight"]:
            slider.press(key)
            check_bars(page, name)
            seen.add(tuple(settings(page)))
        assert len(seen) == 4
        for way, place in [("up", "2"), ("down", "1"), ("down", "0")]:
            before = settings(page)
            row.get_by_role("button", name=f"One step {way}").tap()
            assert slider.input_value() == place and settings(page) != before
            check_bars(page, name)
        slider.tap()
        assert slider.input_value() != "0"
        check_bars(page, name)
    spoken = page.locator(".explorer .says[role=status]").text_content()
    assert all(value in spoken for value in values(page))


# Explorers


def test_horse_shows_the_chains_values_even_after_back(chapter, served):
    with chapter("horse") as page:
        check_sliders(page, "horse")
        for shot, letters in [("99%", "5"), ("10%", "3")]:
            slide(page, "The shot goes in", shot)
            slide(page, "Letters in the word", letters)
            shots = f"takes {float(horse.mean_shots(shot, letters)):,.0f} shots"
            expect(page.locator(".explorer .says")).to_contain_text(shots)

        page.goto(f"{served}/book/references.html")
        page.go_back()
        handle = control(page, "slider", "Letters in the word").input_value()
        assert settings(page) == ["99%", str(int(handle) + 1)]
        check_bars(page, "horse")


def test_dice_are_rolled_afresh_against_both_best_replies(chapter):
    with chapter("dice") as page:
        # A pick outlasts a smaller die.
        assert settings(page) == ["d100", "51"]
        control(page, "slider", "Die").press("ArrowLeft")
        assert settings(page) == ["d20", "20"]
        page.keyboard.press("ArrowRight")
        assert settings(page) == ["d100", "51"]
        slide(page, "Your pick", "7")
        slide(page, "Die", "d12")
        assert settings(page) == ["d12", "7"]
        check_sliders(page, "dice")

        page.evaluate(SEEDED)
        slide(page, "Die", "d6")
        slide(page, "Your pick", "4")
        expect(page.locator(".explorer .says")).to_contain_text("replies, 1 and 5")
        games, wins = [], 0
        for number, said in enumerate(news_of(button(page, "Roll"), 40), 1):
            found = re.search(r"picks (\d).*roll (\d) and he rolls (\d)", said)
            reply, mine, his = map(int, found.groups())
            assert mine >= 4 or his >= reply
            won = mine >= 4 and (reply == 1 or his < 5)
            wins += won
            assert ("you win" in said) == won and f"won {wins} of {number} " in said
            games.append((reply, mine, his))
        assert {reply for reply, *_ in games} == {1, 5} and games[:20] != games[20:]
        page.evaluate("() => { Math.random = () => 0.999 }")
        button(page, "Roll").press("Enter")
        expect(page.locator(".explorer .played")).to_contain_text("6 and he rolls 6")
        page.evaluate(SEEDED)

        slide(page, "Your pick", "2")
        button(page, "Play 100 games").tap()
        news_of(button(page, "Play 100 games"), 8)
        wins, games = tally(page)
        assert games == 900 and abs(wins / games - dice_bars("d6", 2)[0]) < 0.09


def test_a_head_start_lifts_the_same_games(chapter):
    with chapter("lead") as page:
        check_sliders(page, "lead")
        page.evaluate(SEEDED)
        slide(page, "Her head start", "0")
        slide(page, "Alice wins a round", "54%")
        button(page, "Play new games").tap()
        level, picture = tally(page)[0], page.locator(".explorer .paths").inner_html()
        slide(page, "Her head start", "5")
        check_bars(page, "lead")
        assert tally(page)[0] < level
        slide(page, "Her head start", "0")
        assert page.locator(".explorer .paths").inner_html() == picture
        button(page, "Play new games").tap()
        assert page.locator(".explorer .paths").inner_html() != picture


def test_the_goal_is_played_against_the_equilibrium(chapter):
    value, aims, dives = penalty.equilibrium()
    with chapter("penalty") as page:
        page.evaluate(SEEDED)
        for role, verb, piece, theirs, mix in [
            ("the keeper", "Dive", ".keeper", "Alice's shot", aims),
            ("the shooter", "Shoot", ".ball", "Bob's dive", dives),
        ]:
            control(page, "radio", role).tap()
            assert values(page) == [percent(value, 2)] * 6
            corner = page.locator(f".goal [aria-label^='{verb}: upper right']")
            corner.tap()
            corner.press("Space")
            assert tally(page)[1] == 2 and corner.locator(piece).count() == 1

            kicks = news_of(corner, 3000)
            goals, tries = tally(page)
            assert tries == 3002 and abs(goals / tries - value) < 0.05
            for name, share in zip(penalty.REGIONS, mix):
                there = [kick for kick in kicks if f"{theirs}: {name}" in kick]
                assert abs(len(there) / len(kicks) - share) < 0.05
                assert all(("Saved" in x) == (name == "upper right") for x in there)


@pytest.mark.parametrize(
    ("name", "given", "start", "question"),
    [
        ("horse", {"make": "5/7", "letters": "12"}, ["5/7", "12"], "12 letters"),
        ("dice", {"sides": "37"}, ["d37", "19"], "a d37"),
        ("lead", {"p": "0.57", "head_start": "9"}, ["57%", "9"], "starts 9 ahead"),
        ("penalty", {"scores": "1 0.5 0.1"}, [], "region 3"),
    ],
)
def test_a_rerun_asks_afresh_and_explores_from_its_own_parameters(
    chapter, name, given, start, question
):
    with chapter(name, "") as page:
        check_covered(page, True)
        page.locator(".guess input").last.tap()
        button(page, COMMIT).tap()
        check_covered(page, False)
        verdict = page.locator(".guess").inner_text()
        rerun(page, **given)
        check_covered(page, True)
        expect(page.locator(".guess")).to_contain_text(question)
        button(page, "Show it").last.tap()
        assert settings(page) == start
        if name in BARS:
            check_bars(page, name)
        else:
            assert values(page) == ["33.33%", "33.33%", "10.00%"]
            assert page.locator(".goal button").count() == 3
        button(page, "Reset").tap()
        assert page.locator(".guess").inner_text() == verdict


def test_a_reader_who_skipped_is_not_asked_again_by_a_rerun(chapter):
    with chapter("lead") as page:
        rerun(page, p="0.57")
        check_covered(page, False)
        expect(button(page, COMMIT)).to_be_hidden()


def test_an_explorer_may_show_paths_and_sample_plays(holding):
    frames = {
        (name,): Frame(name, [Bar("A", x, ALICE)], [(ALICE, [0, 1, 2])], ["one", "two"])
        for name, x in [("low", 0.25), ("high", 0.75)]
    }
    explorer = Explorer("Try it.", {"Level": "high"}, frames, "Again", "A path.")
    with holding(explorer_html({"id": "own", "explorer": explorer.data()})) as page:
        slide(page, "Level", "low")
        assert values(page) == ["25.00%"]
        expect(page.locator(".explorer .paths")).to_have_text("A path.")
        for play in ["one", "two", "one"]:
            button(page, "Again").tap()
            expect(page.locator(".explorer .played")).to_have_text(play)


def test_a_bar_rounds_a_half_up():
    frames = {("1",): Frame("", [Bar("A", Fraction(1, 32), ALICE)])}
    assert "3.13%" in Explorer("", {"n": "1"}, frames).data()["frames"][0]["bars"][0]


def test_a_game_to_play_needs_facts_but_no_sliders():
    data = Explorer("Play.", kind="pig", facts={"goal": 7}).data()
    assert (data["kind"], data["prompt"], data["goal"]) == ("pig", "Play.", 7)
    with pytest.raises(ValueError, match="no frame"):
        Explorer("Slide.").data()


# Guess first


def test_a_skip_is_remembered_and_can_be_taken_back(chapter):
    with chapter("lead", color_scheme="dark") as page:
        check_covered(page, False)
        page.reload()
        check_covered(page, False)
        button(page, "Hide the answer and guess").tap()
        check_covered(page, True)
        check_reading(page)
        button(page, "Show it").first.press("Enter")
        expect(page.locator("div.answer").first).to_be_focused()
        check_covered(page, False)


def test_a_guess_is_judged_and_remembered(chapter):
    with chapter("dice", "") as page:
        slide(page, "Your guess", "3")
        button(page, COMMIT).press("Enter")
        verdict = page.locator(".guess :focus")
        expect(verdict).to_contain_text("The answer is 62, so you were 59 too low.")
        expect(verdict).to_contain_text(percent(dice_bars("d100", 3)[0]))
        check_covered(page, False)
        page.reload()
        expect(page.locator(".guess")).to_contain_text("You guessed 3.")
        check_covered(page, False)


def test_a_double_click_presses_only_the_button_that_was_there(holding):
    with holding(output_of(guess, "Well?", 0.5)) as page:
        button(page, COMMIT).click()
        box = button(page, "Hide the answer and guess").bounding_box()
        page.mouse.move(box["x"] + 9, box["y"] + 9)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        expect(button(page, COMMIT)).to_be_hidden()

        button(page, "Hide the answer and guess").click()
        button(page, "One step up").dblclick()
        expect(page.locator(".guess strong")).to_have_text("2%")


def test_a_choice_is_laid_out_as_its_own_goal_and_judged_against_it(chapter):
    with chapter("penalty", "") as page:
        places = [control(page, "radio", x).bounding_box() for x in penalty.REGIONS]
        xs, ys = (sorted({place[axis] for place in places}) for axis in "xy")
        assert [(x["y"], x["x"]) for x in places] == [(y, x) for y in ys for x in xs]
        assert len(xs) == 3
        button(page, COMMIT).tap()
        check_covered(page, True)
        control(page, "radio", "lower middle").tap()
        button(page, COMMIT).tap()
        expect(page.locator(".guess :focus")).to_contain_text("answer is upper left.")
        rerun(page, scores="0.9 0.9 0.9 0.9 0.6 0.9")
        expect(button(page, COMMIT)).to_be_visible()

        # Reset, with a question open, goes back to the one that was answered.
        check_covered(page, True)
        button(page, "Reset").tap()
        check_covered(page, False)


def test_a_run_with_no_question_covers_nothing_and_its_exercise_follows_it(chapter):
    with chapter("lead", "?p=0.8") as page:
        check_covered(page, True)
        published = page.locator(".attempt").all_inner_texts()
        slot = page.locator(".solution .outputs").first.get_attribute("data-cell")
        said = {x["number"]: "<p>Said.</p>" for x in take_job(page)["cells"]}
        said[int(slot)] = output_of(ask, "Her chance", Fraction(4, 5))
        cells = [{"cell": n, "outputs": [{"html": x}]} for n, x in said.items()]
        reply(page, [*cells, {"done": True}])
        check_covered(page, False)
        assert attempt(page.locator(".attempt"), "80%") == "Right, exactly."

        button(page, "Reset").tap()
        check_covered(page, True)
        assert page.locator(".attempt").all_inner_texts() == published
        button(page, SKIP).tap()
        check_covered(page, False)


def test_links_search_print_and_no_scripts_all_show_the_answer(chapter):
    with chapter("lead", "") as page:
        page.emulate_media(media="print")
        assert page.locator("div.answer img").first.evaluate("x => x.checkVisibility()")
        assert page.locator(":is(.guess, .cover, .attempt):visible").count() == 0
        page.emulate_media(media="screen")
        page.evaluate("location.hash = 'my-numbers'")
        check_covered(page, True)
        place = "#" + page.locator("div.answer .plate").first.get_attribute("id")
        words = page.locator("div.answer figcaption").first.text_content().split()[:6]
        page.evaluate("place => location.hash = place", place)
        expect(page.locator(place)).to_be_in_viewport()
        check_covered(page, False)
        page.reload()
        check_covered(page, False)
        passage = page.locator("div.answer [id^=passage]").first.get_attribute("id")
    with chapter("lead", f"?search-match=answer#{passage}") as page:
        expect(page.locator(f"#{passage}")).to_be_in_viewport()
        check_covered(page, False)
    # The browser finds these words as its own search would.
    with chapter("lead", f"#:~:text={quote(' '.join(words))}") as page:
        check_covered(page, False)
    with chapter("lead", "", java_script_enabled=False) as page:
        assert page.locator(".guess, .explorer").filter(visible=True).count() == 0
        expect(page.locator(f"{place} img")).to_be_visible()


def test_a_handout_covers_only_its_answer_and_has_no_exercise_to_try(browser, tmp_path):
    cells = [
        text("# Duel"),
        code("from fairgames.chapter import ask, guess\nguess('Well?', 6 / 11)"),
        text("It is 6/11.", "answer"),
        text("## Why"),
        code("ask('How many?', 6 * 11)", "solution"),
    ]
    write_notebook(tmp_path / "duel.ipynb", *cells, **KERNEL)
    succeeds("rerun", "duel.ipynb", "--handout", "--to", "out", cwd=tmp_path)
    with visit(browser, tmp_path.as_uri(), "out/duel.html") as page:
        check_covered(page, True)
        button(page, COMMIT).click()
        check_covered(page, False)
        assert "How many?" not in page.content()
        page.goto((tmp_path / "out/duel-answers.html").as_uri())
        expect(page.locator(".solution")).to_contain_text("66")
        assert page.locator(".attempt").count() == 0


@pytest.mark.parametrize(
    ("arguments", "option", "verdict"),
    [
        ([Fraction(5, 9)], "60%", "55.6%, so you were 4.4 points too high."),
        ([Fraction(1, 16)], "10%", "6.3%, so you were 3.7 points too high."),
        ([0.5], "49%", "50.0%, so you were 1 point too low."),
        ([Fraction(5, 9)], "56%", "could not have been closer."),
        ([[2, 9], range(1, 11)], "7", "2 or 9, so you were 2 too low."),
        ([[2, 9], range(1, 11)], "3", "2 or 9, so you were 1 too high."),
        (["<b>'", ["<b>'", "&amp;"]], "<b>'", "That is right."),
        (["<b>'", ["<b>'", "&amp;"]], "&amp;", "The answer is <b>'."),
    ],
)
def test_a_verdict_says_how_far_off_a_guess_was(arguments, option, verdict):
    html = output_of(guess, "Well?", *arguments)
    [packed] = re.findall(r'data-guess="([^"<]*)" hidden', html)
    assert dict(json.loads(unescape(packed))["verdicts"])[option].endswith(verdict)


@pytest.mark.parametrize(
    "arguments", [[62], [-0.1], [13, range(1, 7)], [[2, 13], range(1, 7)], [[], ["a"]]]
)
def test_an_answer_that_cannot_be_guessed_is_refused(arguments):
    with pytest.raises(ValueError, match="answer = "):
        guess("Well?", *arguments)


# Exercises

LONG = Fraction(2, 3) ** 200
# For each answer, how a verdict begins and what earns it.
ATTEMPTS = {
    sympy.Rational(10802, 19683): {
        "Right, exactly": ["10802/19683", " 21,604 / 39,366 "],
        "Right, to the digits": ["0.55", ".549", "0,549", "55%", "54,88 %", "5.5E-1"],
        "That is too rough": ["1", "0.5"],
        "Nearly": ["0.548", "54%"],
        "Close": ["10803/19683", "11/20"],
        "Do you mean a percentage": ["54.9"],
        "Not right": ["0", "0.50", "0.6", "0.5500", "1/2", "-0.55", "549"],
        "Give one number": ["", "half", "1/0", "1 1/2", ".", "0.5.5", "1e9999", "<b>"],
    },
    LONG: {"Right, exactly": [str(LONG)], "Close": [str(LONG + LONG**2)]},
    Fraction(10**5000 + 1, 10**5000): {"Right, to the digits": ["1.000"]},
    Fraction(1, 16): {"Right, exactly": ["6.25%"], "Right, to": ["0.063", "0.062"]},
    1260: {
        "Right, exactly": ["1260", "1,260", "1260.0", "2520/2"],
        "Not right": ["1259", "1260.1", "1300"],
    },
    0: {"Right, exactly": ["0", "0%", "0/7"], "Not right": ["0.1", "1"]},
    (sympy.sqrt(5) - 3) / 2: {
        "Right, to the digits": ["-0.382", "−0,38", "– 38.2%"],
        "Right, as far as": ["-0.381966011250105"],
        "Close": ["-13/34"],
        "Not right": ["0.382"],
    },
    0.1 + 0.2: {"Right, as far as": ["0.3", "3/10"], "Not right": ["0.300001"]},
    62.0: {"Right, as far as": ["62"], "Not right": ["61", "63"]},
    Bounded(0.53059, 0.53061): {
        "Right": ["0.5306", "0.530604", "0.531"],
        "Not right": ["0.53070"],
    },
}


def solution(*asked):
    fold = '<details class="fold solution"><summary>Solution</summary>{}</details>'
    return fold.format("".join(output_of(ask, *pair) for pair in asked))


def test_an_attempt_is_judged_to_the_digits_given(holding):
    judge = """(box, texts) => texts.map((text) => {
        box.querySelector("input").value = text;
        box.requestSubmit();
        return box.querySelector("[role=status]").textContent;
    })"""
    with holding(solution(*(("It is", x) for x in ATTEMPTS))) as page:
        boxes = page.locator(".attempt").all()
        for box, earning in zip(boxes, ATTEMPTS.values(), strict=True):
            for start, texts in earning.items():
                for typed, verdict in zip(texts, box.evaluate(judge, texts)):
                    assert verdict.startswith(start), typed


def test_an_exercise_is_tried_by_touch_above_its_closed_solution(holding):
    html = solution(("<i>Her</i> chance", Fraction(2, 3)), ("Endless", sympy.oo))
    with holding(html, color_scheme="dark") as page:
        box = page.locator(".attempt:has(+ .solution:not([open]))")
        field = control(page, "textbox", "<i>Her</i> chance")
        field.tap()
        page.keyboard.type("0.67")
        button(page, "Check").tap()
        expect(box.get_by_role("status")).to_have_text("Right, to the digits given.")

        # A run fills one cell after another while the reader types.
        field.fill("0.6")
        page.evaluate("fairgames.explore(document.body)")
        expect(field).to_be_focused()
        expect(box.get_by_role("status")).to_be_empty()
        assert attempt(box, "0.9").startswith("Not right")
        check_reading(page)


@pytest.mark.parametrize("answer", [sympy.Symbol("p"), [1], float("nan"), "0.5"])
def test_an_answer_that_is_no_number_is_refused(answer):
    with pytest.raises(ValueError, match="answer = "):
        ask("It is", answer)
