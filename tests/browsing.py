"""What every test in a browser needs. conftest.py offers the fixtures to them all."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from support import need

expect.set_options(timeout=30_000)  # no test is about speed

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}


@pytest.fixture(scope="module")
def browser():
    # The same engine without the browser's own windows, at under half the cost.
    path = shutil.which("chromium-headless-shell") or need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def served(site):
    """The site's address, under a sub-path of a local server."""
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}"
        server.shutdown()


@contextmanager
def visit(browser, root, address, **options):
    """Open a page; any script error or any request outside `root` fails the test."""
    faults = []

    def guard(route):
        if route.request.url.startswith(root):
            return route.continue_()
        faults.append(route.request.url)
        return route.abort()

    with browser.new_context(**options) as context:
        page = context.new_page()
        page.route("**/*", guard)
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console", lambda line: line.type == "error" and faults.append(line.text)
        )
        page.goto(f"{root}/{address}")
        yield page
    assert not faults


# Axe's time goes on the thousands of spans in formulas and listings, and on text that
# is dressed alike. So formulas and most listings lose their spans while it runs, and
# contrast is measured once for each chain of tags and classes.
_RUN_AXE = """async (rules) => {
    const fits = (box) => box.scrollWidth <= box.clientWidth;
    const formulas = [...document.querySelectorAll(".katex")]
        .filter((e) => fits(e.closest("div, main")));
    const listings = [...document.querySelectorAll("pre")].slice(4);
    const kept = [...formulas, ...listings].map((e) => [e, [...e.childNodes]]);
    formulas.forEach((e) => (e.textContent = "x"));
    listings.forEach((e) => (e.textContent = e.textContent));

    const dress = (e) => e ? `${dress(e.parentElement)} ${e.tagName}.${e.classList}` +
        (e.getAttribute("style") ?? "") : "";
    const written = [...document.body.querySelectorAll("*")].filter(
        (e) => [...e.childNodes].some((n) => n.data?.trim()) && e.checkVisibility());
    const samples = new Set(new Map(written.map((e) => [dress(e), e])).values());
    const contrast = axe._audit.getRule("color-contrast").matches;
    const matches = (e, node) => samples.has(e) && contrast(e, node);
    axe.configure({ rules: [{ id: "color-contrast", matches }] });

    // Preloading would have axe fetch the style sheets itself, and fail at it.
    const options = { preload: false, resultTypes: ["violations"] };
    const { violations } = await axe.run({ ...options, runOnly: rules ?? undefined });
    for (const [e, children] of kept) e.replaceChildren(...children);
    axe.configure({ rules: [{ id: "color-contrast", matches: contrast }] });
    return violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .map(({ id, nodes: [first] }) => [id, first.html, first.failureSummary]);
}"""


def check_reading(page, rules=None):
    """Nothing is broken, too wide, or against axe's `rules` (by default, all)."""
    page.evaluate(
        "document.querySelectorAll('details').forEach(fold => fold.open = true)"
    )
    page.evaluate("new Promise(requestAnimationFrame).then(() => document.fonts.ready)")
    assert page.locator(".math").count() == page.locator(".math .katex").count()
    assert page.locator(".katex-error").count() == 0
    page.evaluate(
        "Promise.all([...document.images].map(e => (e.loading = 'eager', e.decode())))"
    )
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    assert page.evaluate(_RUN_AXE, rules) == []
