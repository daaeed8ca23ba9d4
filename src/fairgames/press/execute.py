"""Run a notebook through papermill, in the interpreter that is running us."""

import logging
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from ..chapter.current_run import BUILD_VARIABLE
from .folders import Refusal


class BadParameter(Refusal):
    """The notebook's set-up refused a value."""


def execute(
    path: Path,
    parameters: Mapping[str, Any],
    *,
    site: str | None = None,
    on_heading: Callable[[str], None] = lambda heading: None,
) -> NotebookNode:
    """The executed notebook. The book's own build gives `site`, if only as ""."""
    launch = [
        sys.executable,
        "-P",
        "-m",
        "ipykernel_launcher",
        "-f",
        "{connection_file}",
    ]
    quiet = ["--log-level=CRITICAL", "--InteractiveShellApp.ignore_cwd=True"]
    spec = KernelSpec(
        argv=launch + quiet,
        language="python",
        env={BUILD_VARIABLE: "rerun" if site is None else f"book {site}"},
    )

    # The blocking manager would wait for ever on a kernel that has died.
    class OwnKernel(AsyncKernelManager):
        kernel_spec = spec  # whatever kernels are registered

    def on_cell_start(cell: NotebookNode, cell_index: int) -> None:
        for line in cell.source.splitlines():
            if cell.cell_type == "markdown" and line.startswith("## "):
                on_heading(line[3:])

    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    notebook = nbformat.read(path, as_version=4)
    try:
        executed = papermill.execute_notebook(
            notebook,
            None,
            dict(parameters),
            kernel_name="python3",
            language="python",
            progress_bar=False,
            kernel_manager_class=OwnKernel,
            on_cell_start=on_cell_start,
        )
    except papermill.PapermillExecutionError as error:
        message = " ".join(str(error.evalue).split())
        setup = [
            c.source for c in notebook.cells if "setup" in c.metadata.get("tags", [])
        ]
        if error.source in setup and error.ename == "ValueError":
            raise BadParameter(message) from error
        trace = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))
        marked = re.search(r"^-+> *\d+ (.*)", trace, re.MULTILINE)
        line = (marked[1] if marked else error.source.partition("\n")[0]).strip()
        raise Refusal(
            f"{path.name} failed at `{line}`. {error.ename}: {message}".rstrip(": ")
        ) from error
    except DeadKernelError as error:
        raise Refusal(f"{path.name} stopped: its kernel died.") from error
    # papermill stops quietly at an interrupt or at sys.exit().
    if any(cell.metadata.papermill.status != "completed" for cell in executed.cells):
        raise Refusal(f"{path.name} stopped before its last cell.")
    return executed
