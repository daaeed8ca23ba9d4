import os
from pathlib import Path

import pytest
from browsing import browser, served  # noqa: F401
from filelock import FileLock
from hypothesis import settings
from support import fairgames, has_tex

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The whole book, with its PDF if TeX is here, built once for all the workers.

    FAIRGAMES_SITE may name one that has just been built.
    """
    if built := os.environ.get("FAIRGAMES_SITE"):
        return Path(built).resolve()
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    folder, errors = shared / "server" / "sub-path", shared / "site.errors"
    with FileLock(shared / "site.lock"):
        if not errors.exists():
            pdf = ["--pdf"] * has_tex()
            done = fairgames("build", "--live", "--to", folder, *pdf, cwd=shared)
            errors.write_text(done.stderr, "utf-8")
    assert folder.exists(), errors.read_text("utf-8")
    return folder
