import os
import sys
from pathlib import Path

import pytest
from browsing import browser, served, warm  # noqa: F401
from filelock import FileLock
from hypothesis import settings
from support import collect_seldom, fairgames, has_tex

from fairgames.chapter.current_run import Run, current

collect_seldom()
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the workers have shared out the cores
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(trylast=True)  # once the unwanted have been left out
def pytest_collection_modifyitems(items):
    """One worker builds the site while another runs what does not need it.

    Long groups go before single tests, so that the workers end together.
    """

    def group(item):
        mark = item.get_closest_marker("xdist_group")
        return mark.args[0] if mark else item

    waiting = {group(item) for item in items if "site" in item.fixturenames}
    items.sort(key=lambda item: (group(item) in waiting, group(item) is item))
    if builder := next((x for x in items if "site" in x.fixturenames), None):
        items.remove(builder)
        items.insert(0, builder)


@pytest.fixture(autouse=True)
def no_chapter_has_begun():
    """`begin` changes these for the whole process, and so for any later test."""
    vars(current).update(vars(Run()))
    sys.set_int_max_str_digits(sys.int_info.default_max_str_digits)


def made_once(tmp_path_factory, name, *command):
    """The folder `name`, which `command` writes once for all the workers."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    folder, errors = shared / "made" / name, shared / f"{name}.errors"
    with FileLock(shared / f"{name}.lock"):
        if not errors.exists():
            done = fairgames(*command, "--to", folder, cwd=shared)
            errors.write_text(done.stderr, "utf-8")
    assert folder.exists(), errors.read_text("utf-8")
    return folder


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The whole book, with its PDF if TeX is here.

    FAIRGAMES_SITE may name one that has just been built.
    """
    if built := os.environ.get("FAIRGAMES_SITE"):
        return Path(built).resolve()
    return made_once(
        tmp_path_factory, "site", "build", "--live", *["--pdf"] * has_tex()
    )


@pytest.fixture(scope="session")
def rerun_of_lead(tmp_path_factory):
    return made_once(tmp_path_factory, "lead", "rerun", "lead", "-p", "p", "0,75")
