"""Papermill, for the tests that hold the site and the page against it."""

import json
from dataclasses import asdict

import papermill
import pytest
from jupyter_client.manager import start_new_kernel
from support import ROOT

from fairgames.chapter.current_run import RUN_VARIABLE

_AFRESH = """
import os
from fairgames.chapter import figures
os.environ[{variable!r}] = {run!r}
saving = vars(figures).setdefault("_saving", figures._images)
figures._images = saving if {pictures} else lambda *_: {{"png": b""}}
get_ipython().reset(new_session=False)
"""


@pytest.fixture(scope="session")
def by_papermill():
    """Runs a chapter. All share one kernel, because its imports are slow."""

    def executed(name, values, run=None, pictures=True):
        about = json.dumps(asdict(run) if run else {})
        client = manager.client()
        client.start_channels()
        client.wait_for_ready()
        reply = client.execute_interactive(
            _AFRESH.format(variable=RUN_VARIABLE, run=about, pictures=pictures)
        )
        client.stop_channels()
        assert reply["content"]["status"] == "ok"
        path = ROOT / f"notebooks/{name}.ipynb"
        return papermill.execute_notebook(
            path, None, values, progress_bar=False, km=manager
        )

    manager, first_client = start_new_kernel()
    first_client.stop_channels()
    yield executed
    manager.shutdown_kernel(now=True)
