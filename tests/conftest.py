import pytest
from browsing import browser, served  # noqa: F401
from hypothesis import settings
from support import fairgames, has_tex

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The whole book, built once, with its PDF if TeX is here."""
    folder = tmp_path_factory.mktemp("server") / "sub-path"
    pdf = ["--pdf"] if has_tex() else []
    done = fairgames("build", "--to", folder, *pdf, cwd=folder.parent)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # One worker takes every test that needs the site, so that it is built only once.
    for item in items:
        if "site" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("site"))
