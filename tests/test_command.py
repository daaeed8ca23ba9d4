import csv
import json
import signal
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup
from support import CHAPTERS, contents, fairgames, run, tiny_book

from fairgames import __version__


def test_help_and_version(tmp_path):
    assert fairgames("--version", cwd=tmp_path).stdout == f"fairgames {__version__}\n"
    for arguments in (["--help"], ["rerun", "--help"]):
        text = fairgames(*arguments, cwd=tmp_path).stdout
        assert (
            all(f"\n  {name}\n" in text for name in CHAPTERS) and "letters = 5" in text
        )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("hrose", 'Did you mean "horse"?'),
        (
            "horse -p leters 3",
            'horse has no parameter "leters". Did you mean "letters"?',
        ),
        ("horse -p make 1.2", "make = 1.2 is not a chance."),
        ("lead -p p -1/2", "p = -1/2 is not a chance."),
        ("lead -p p 1 -p p 0", "p is set twice."),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(tmp_path, arguments, message):
    done = fairgames("rerun", *arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr and not contents(tmp_path)


def test_a_class_contest_with_awkward_names_paths_and_kernels(tmp_path):
    names = [
        "<b>bold</b>",
        "$5 and $6",
        "a|b",
        "=1+1",
        "NA",
        "007",
        "*李*",
        "[x](y.md)",
    ]
    folder = tmp_path / "année {1} de classe"
    kernel = tmp_path / "kernels" / "python3" / "kernel.json"
    for path in (folder, kernel.parent):
        path.mkdir(parents=True)
    kernel.write_text(
        '{"argv": ["absent"], "display_name": "Other", "language": "python"}'
    )
    (folder / "sympy.py").write_text("raise ImportError")
    lines = ["name;shoot;defend", *(f"{name};top left;bottom centre" for name in names)]
    (folder / "élèves $1.csv").write_text("\n".join(lines), "utf-16")

    command = [sys.executable, "-P", "-m", "fairgames", "rerun", "penalty"]
    done = run(
        *command, "-p", "entries", "élèves $1.csv", cwd=folder, JUPYTER_PATH=tmp_path
    )
    assert (done.returncode, done.stderr) == (0, "")
    page = BeautifulSoup((folder / "penalty.html").read_text("utf-8"), "html.parser")
    standings = page.find("th", string="Rank").find_parent("table")
    assert [cell.text for cell in standings.select("td:nth-child(2)")] == names
    assert not standings.select("b, em, a, .math")
    with (folder / "figures" / "penalty-standings.csv").open(
        encoding="utf-8-sig"
    ) as file:
        saved = [row["name"] for row in csv.DictReader(file)]
    assert saved == [name.replace("=", "'=") for name in names]


def test_a_rerun_records_its_parameters_and_shares_a_folder(tmp_path):
    book, out = tiny_book(tmp_path / "book"), tmp_path / "out"
    assert (
        fairgames(
            "rerun", "lead", "-p", "p", "0,75", "--to", out, cwd=tmp_path
        ).returncode
        == 0
    )
    for size in (2, 3):
        assert (
            fairgames(
                "rerun", "tiny", "-p", "size", size, "--to", out, cwd=book
            ).returncode
            == 0
        )
    index = {
        figure["id"]: figure
        for figure in json.loads((out / "figures/index.json").read_text())
    }
    assert index["tiny-line"]["parameters"] == {"size": "3"}
    assert index["lead-paths"]["parameters"]["p"] == "3/4"
    for kind in ("svg", "png", "pdf", "bib"):
        assert (
            b"Rerun of figure tiny-line with size = 3"
            in (out / f"figures/tiny-line.{kind}").read_bytes()
        )
    assert "<!-- Rerun with size = 3 -->" in (out / "figures/tiny-line.svg").read_text()
    page = BeautifulSoup((out / "lead.html").read_text("utf-8"), "html.parser")
    assert "Rerun with p = 3/4" in page.main.text


def test_a_failed_or_interrupted_rerun_leaves_earlier_results(tmp_path):
    book = tiny_book(
        tmp_path / "book",
        "import time\ntime.sleep(600 * (size == '9'))\nassert size != '2'",
        "import os\nif size == '3': os._exit(1)",
    )
    assert fairgames("rerun", "tiny", cwd=book).returncode == 0
    before = contents(book)

    done = fairgames("rerun", "tiny", "-p", "size", 2, cwd=book)
    assert done.returncode == 1 and "assert size != '2'" in done.stderr
    done = fairgames("rerun", "tiny", "-p", "size", 3, cwd=book)
    assert done.returncode == 1
    assert done.stderr == "tiny.ipynb stopped: its kernel died.\n"
    command = [sys.executable, "-m", "fairgames", "rerun", "tiny", "-p", "size", "9"]
    for stop in (signal.SIGINT, signal.SIGTERM):
        with subprocess.Popen(
            command,
            cwd=book,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            # A test run in a shell's background would hand down an ignored Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            next(line for line in process.stdout if "Under way" in line)
            process.send_signal(stop)
            assert process.wait(60) == 130
            assert "Traceback" not in process.stderr.read()
    assert contents(book) == before


def test_a_users_files_are_never_replaced(tmp_path):
    for name in ("horse.ipynb", "_toc.yml", "index.html"):
        (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    for command in ("rerun horse", "copy .", "build --to ."):
        done = fairgames(*command.split(), cwd=tmp_path)
        assert done.returncode == 1 and "is yours" in done.stderr
    assert contents(tmp_path) == before


def test_builds_are_fresh_and_a_failed_one_replaces_nothing(tmp_path):
    # This file stands for the package, changing under the notebook.
    answer = tmp_path / "answer.txt"
    book = tiny_book(tmp_path / "book", f"say(open({str(answer)!r}).read())")
    site = book / "_build" / "html"
    plain = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    site.mkdir(parents=True)
    (site / "CNAME").write_text("mine")
    for text, command in [
        ("First", plain),
        ("Second", plain),
        ("Third", [sys.executable, "-m", "fairgames"]),
    ]:
        answer.write_text(f"{text} answer")
        done = run(*command, "build", *["."] * (command is plain), cwd=book)
        assert done.returncode == 0, done.stderr
        assert f"{text} answer" in (site / "notebooks/tiny.html").read_text("utf-8")
    assert (site / "CNAME").read_text() == "mine"

    before = contents(site)
    answer.write_text("A [broken link](absent.ipynb#nowhere).")
    done = fairgames("build", cwd=book)
    assert done.returncode == 1 and "nowhere" in done.stderr
    answer.unlink()
    done = fairgames("build", cwd=book)
    assert done.returncode == 1 and "FileNotFoundError" in done.stderr
    assert contents(site) == before


def test_the_two_addresses_reach_citations_and_buttons(tmp_path):
    book = tiny_book(tmp_path / "book")
    config = (book / "_config.yml").read_text()
    config = config.replace('baseurl: ""', "baseurl: https://example.org/edge")
    config = config.replace(' url: ""', " url: https://github.com/example/edge")
    (book / "_config.yml").write_text(config)
    done = fairgames("build", cwd=book)
    assert done.returncode == 0, done.stderr
    page = (book / "_build/html/notebooks/tiny.html").read_text("utf-8")
    assert (
        "colab.research.google.com/github/example/edge/blob/main/notebooks/tiny.ipynb"
        in page
    )
    assert "mybinder.org/v2/gh/example/edge/main" in page
    bib = (book / "_build/html/figures/tiny-line.bib").read_text()
    assert "https://example.org/edge/notebooks/tiny.html#fig-tiny-line" in bib


def test_without_tex_the_pdf_says_what_to_install(tmp_path):
    done = fairgames("build", "--pdf", cwd=tmp_path, PATH=tmp_path)
    assert done.returncode == 1 and "texlive-xetex" in done.stderr
