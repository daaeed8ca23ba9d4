"""As a reader would: new environments, and every command in the README and Rerun page.

These install from a package index, and take the repository as last committed.
"""

import os
import shlex
import shutil
import socket
import subprocess
import sys
import time
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import pytest
from support import ROOT, contents, run, snippets

pytestmark = pytest.mark.install


class Reader:
    """A new environment, and an unrelated folder to work in."""

    def __init__(self, tmp_path):
        self.home, self.folder = tmp_path / "env", tmp_path / "mon travail é"
        self.folder.mkdir()
        subprocess.run([sys.executable, "-m", "venv", self.home], check=True)
        self.bin = self.home / ("Scripts" if os.name == "nt" else "bin")
        self.path = f"{self.bin}{os.pathsep}{os.environ['PATH']}"

    def types(self, program, *arguments, **environment):
        found = shutil.which(program, path=self.path) or self.folder / program
        done = run(found, *arguments, cwd=self.folder, PATH=self.path, **environment)
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        return done.stdout

    def follows(self, page, **environment):
        for language, text in snippets(page):
            if language == "python":
                printed = self.types("python", "-c", text)
                assert printed.splitlines() == [
                    line[2:] for line in text.splitlines() if line.startswith("# ")
                ]
            elif language == "text":
                (self.folder / "class.csv").write_text(text)
            else:
                for line in text.splitlines():
                    self._obeys(shlex.split(line, comments=True), environment)

    def _obeys(self, words, environment):
        if words[0] == "cd":
            self.folder /= words[1]
        elif words[0] == "source":
            self.path = f"{(self.folder / words[1]).parent}{os.pathsep}{self.path}"
        elif words[:2] == ["jupyter", "lab"]:
            self._opens_lab(words[2])
        else:
            self.types(*words, **environment)

    def _opens_lab(self, notebook):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
        command = [self.bin / "jupyter", "lab", notebook, *options]
        url = f"http://127.0.0.1:{port}/api/contents/{os.path.basename(notebook)}?token=test"
        environment = {**os.environ, "JUPYTER_TOKEN": "test"}
        with subprocess.Popen(command, cwd=self.folder, env=environment) as lab:
            try:
                for _ in range(120):
                    try:
                        with build_opener(ProxyHandler({})).open(url) as reply:
                            assert b'"cells"' in reply.read()
                            return
                    except URLError:
                        time.sleep(0.5)
                pytest.fail("JupyterLab did not serve the notebook.")
            finally:
                lab.terminate()

    def uses_the_three_commands(self):
        before = contents(self.home)
        self.types("fairgames", "rerun", "penalty", "--to", "semaine 1")
        self.types("fairgames", "copy", "ma copie")
        self.types("fairgames", "build")
        for made in (
            "semaine 1/penalty.html",
            "ma copie/notebooks/lead.ipynb",
            "_build/html/figures/horse-make.svg",
        ):
            assert (self.folder / made).exists()
        assert contents(self.home) == before


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path)


def test_a_wheel_then_the_sites_own_wheel_and_the_rerun_page(reader, tmp_path):
    reader.types("pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    reader.types("pip", "install", *tmp_path.glob("*.whl"))
    reader.uses_the_three_commands()

    reader.types("pip", "uninstall", "--yes", "fairgames")
    shutil.copy(*reader.folder.glob("_build/html/*.whl"), reader.folder)
    reader.follows("book/rerun.md")
    for made in (
        "../week-1/horse.html",
        "../contest/penalty.html",
        "_build/html/index.html",
        "lead-60.ipynb",
        "dice-20.ipynb",
    ):
        assert (reader.folder / made).exists()


def test_a_git_url(reader):
    reader.types("pip", "install", f"git+{ROOT.as_uri()}")
    reader.uses_the_three_commands()


def test_the_oldest_versions_allowed(reader):
    uv = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        "install",
        "--python",
        reader.bin / "python",
    ]
    reader.types(
        *uv,
        "--resolution",
        "lowest-direct",
        "--compile-bytecode",
        "-r",
        ROOT / "pyproject.toml",
        "--extra",
        "lab",
    )
    reader.types("pip", "install", "--no-deps", ROOT)
    assert "numpy==2.0.0" in reader.types("pip", "freeze")
    reader.uses_the_three_commands()


def test_the_readme(reader):
    reader.types("git", "clone", ROOT, ".")
    # The README's "make test" is this suite, so here it runs just one quick file.
    reader.follows("README.md", PYTEST_ADDOPTS="-k test_numbers")
    assert (reader.folder / "_build/html/notebooks/horse.html").exists()


def test_the_citation_file_validates(reader):
    reader.types("pip", "install", "cffconvert")
    assert "valid" in reader.types(
        "cffconvert", "--validate", "-i", ROOT / "CITATION.cff"
    )
