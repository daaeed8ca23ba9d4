"""What every test in a browser needs. conftest.py offers the fixtures to them all."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright
from support import need

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}


@pytest.fixture(scope="module")
def browser():
    path = need("chromium")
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


def check_reading(page, rules=None):
    """Nothing is broken, too wide, or against axe's `rules` (by default, all)."""
    page.evaluate(
        "document.querySelectorAll('details').forEach(fold => fold.open = true)"
    )
    page.evaluate("document.fonts.ready")
    assert page.locator(".math").count() == page.locator(".math .katex").count()
    assert page.locator(".katex-error").count() == 0
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    # Preloading would have axe fetch the style sheets itself, and fail at it.
    options = {"preload": False, "resultTypes": ["violations"]}
    options |= {"runOnly": rules} if rules else {}
    # A formula's and a listing's thousands of spans are most of axe's time.
    context = {"exclude": [".katex-html", ".katex-mathml", ".fold.code pre > *"]}
    violations = Axe().run(page, context, options).response["violations"]
    grave = [v for v in violations if v["impact"] in ("serious", "critical")]
    assert not [
        (v["id"], v["nodes"][0]["html"], v["nodes"][0]["failureSummary"]) for v in grave
    ]
