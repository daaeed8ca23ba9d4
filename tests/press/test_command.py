import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from unittest.mock import Mock

import papermill
import psutil
import pytest
from support import (
    CHAPTERS,
    KERNEL,
    code,
    contents,
    edit,
    fairgames,
    forked,
    run,
    soup,
    succeeds,
    text,
    tiny_book,
    write_notebook,
)

from fairgames import __version__, results
from fairgames.press.run import execute
from fairgames.press.run.chapters import for_the_site
from fairgames.press.run.refusal import Refusal
from fairgames.press.site.repository import launchers


def test_help_and_version(tmp_path):
    assert fairgames("--version", cwd=tmp_path).stdout == f"fairgames {__version__}\n"
    for arguments in (["--help"], ["rerun", "--help"]):
        said = fairgames(*arguments, cwd=tmp_path).stdout
        assert all(f"\n  {name}\n" in said for name in CHAPTERS)
        assert "letters = 5: " in said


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
        ("absent.ipynb", "There is no file absent.ipynb."),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(tmp_path, arguments, message):
    done = fairgames("rerun", *arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr and not list(tmp_path.iterdir())


def test_a_figure_that_did_not_change_stays_as_published(rerun_of_lead):
    figures = rerun_of_lead / "figures"
    for figure in json.loads((figures / "index.json").read_text()):
        is_changed = figure["id"] != "lead-chance"  # the curve for every p
        assert figure["parameters"]["p"] == ("3/4" if is_changed else "2/3")
        for kind in ("svg", "py", "bib"):
            text = (figures / f"{figure['id']}.{kind}").read_text("utf-8")
            assert bool(re.search(r"Rerun|p\s=\s3/4", text)) == is_changed


def test_a_rerun_records_its_parameters_and_shares_a_folder(rerun_of_lead, tmp_path):
    book = tiny_book(tmp_path / "book", "result('tiny-size', size, 'The size')")
    out, keys = tmp_path / "out", set()
    shutil.copytree(rerun_of_lead, out)
    for size in (2, 3):
        succeeds("rerun", "tiny", "-p", "size", size, "--to", out, cwd=book)
        keys.add((out / "figures/tiny-line.bib").read_text().partition(",")[0])
    assert len(keys) == 2
    named = {x["id"]: x for x in json.loads((out / "results.json").read_text())}
    assert (named["lead-bob"]["exact"], named["tiny-size"]["exact"]) == ("1/3", "3")
    assert named["lead-bob"]["citation"].count("Rerun of result lead-bob with p = 3/4")
    assert results(out / "tiny.ipynb") == {"tiny-size": 3}
    assert "lead-bob" in (out / "results.tex").read_text()
    index = json.loads((out / "figures/index.json").read_text())
    given = {figure["id"]: figure["parameters"] for figure in index}
    assert given["tiny-line"] == {"size": 3} and given["lead-paths"]["p"] == "3/4"
    for kind in ("svg", "png", "pdf", "bib"):
        data = (out / f"figures/tiny-line.{kind}").read_bytes()
        assert b"Rerun of figure tiny-line with size = 3" in data
    assert ">Rerun with size = 3<" in (out / "figures/tiny-line.svg").read_text()
    page = soup(out / "lead.html").main
    assert "Rerun with p = 3/4" in page.text
    references = page.find(id=page.find("a", string="references")["href"][1:])
    assert references.find_parent("details").text.count("References") == 1
    assert "Ryan McKenna. CC BY 4.0" in (out / "figures/lead-paths.bib").read_text()


@pytest.fixture
def fragile(tmp_path):
    """A book whose one notebook fails, dies or hangs, as its parameter says."""
    book = tiny_book(tmp_path / "book")
    write_notebook(
        book / "notebooks/tiny.ipynb",
        text("# Fragile"),
        code("fault = 'none'", "parameters"),
        code("import os, subprocess, sys, time\nassert fault != 'fails'"),
        code("if fault == 'dies': os._exit(1)\nif fault == 'exits': sys.exit()"),
        code("if fault == 'hangs': child = subprocess.Popen(['sleep', '60'])"),
        code("if fault == 'hangs': open('../../hung', 'w'), time.sleep(600)"),
    )
    return book


def test_a_failed_rerun_leaves_earlier_results(fragile):
    succeeds("rerun", "tiny", cwd=fragile)
    before = contents(fragile)
    for fault, message in [
        ("fails", "failed at `assert fault != 'fails'`. AssertionError\n"),
        ("dies", "stopped: its kernel died.\n"),
        ("exits", "SystemExit\n"),
    ]:
        done = fairgames("rerun", "tiny", "-p", "fault", fault, cwd=fragile)
        assert done.returncode == 1 and done.stderr.endswith(message)
    assert contents(fragile) == before


@pytest.mark.parametrize(
    ("command", "stop", "moment"),
    [
        ("rerun tiny", signal.SIGINT, "kernel.json"),
        ("rerun tiny", signal.SIGTERM, "hung"),
        ("build", signal.SIGINT, "hung"),
    ],
)
def test_an_interrupt_leaves_no_file_or_process(
    tmp_path, fragile, command, stop, moment
):
    edit(fragile / "notebooks/tiny.ipynb", "'none'", "'hangs'")
    before, scratch = contents(fragile), tmp_path / "scratch"
    scratch.mkdir()
    with psutil.Popen(
        [sys.executable, "-m", "fairgames", *command.split()],
        cwd=fragile,
        env={**os.environ, "TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        text=True,
        # A test run in a shell's background would hand down an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not any(tmp_path.rglob(moment)):
            assert process.poll() is None
            time.sleep(0.02)
        family = process.children(recursive=True)
        process.send_signal(stop)
        assert process.wait(60) == 130
        assert process.stderr.read().startswith("Interrupted.")
    assert family and not psutil.wait_procs(family, 30)[1]
    assert contents(fragile) == before and not list(scratch.iterdir())


def test_an_interrupt_during_start_up_prints_no_traceback(tmp_path):
    (tmp_path / "sympy.py").write_text("raise KeyboardInterrupt")
    done = run(sys.executable, "-m", "fairgames", "--version", cwd=tmp_path)
    assert (done.returncode, done.stderr[:12]) == (130, "Interrupted.")


def test_a_slow_start_is_not_called_a_dead_kernel(tmp_path, monkeypatch):
    slow = RuntimeError("Kernel didn't respond in 60 seconds")
    monkeypatch.setattr(papermill, "execute_notebook", Mock(side_effect=slow))
    monkeypatch.setattr(signal, "signal", Mock())
    path = write_notebook(tmp_path / "a.ipynb", code("1"))
    with pytest.raises(Refusal, match="could not start. .* 60 seconds"):
        execute.execute([for_the_site(path, "a", "")])


def test_a_users_files_are_never_replaced(tmp_path):
    for name in ("horse.ipynb", "_toc.yml", "index.html"):
        (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    for command in ("rerun horse", "copy .", "build --to .", "new horse"):
        done = fairgames(*command.split(), cwd=tmp_path)
        assert done.returncode == 1 and re.search("is yours|already", done.stderr)
    assert contents(tmp_path) == before


def plain_build(book):
    from jupyter_book.cli.main import main

    os.chdir(book)
    os.environ["FAIRGAMES_CACHE"] = str(book / "none")
    main(["build", "."], standalone_mode=False)


def test_builds_are_fresh_and_a_failed_one_replaces_nothing(tmp_path):
    # This file stands for the package, changing under the notebook.
    answer = tmp_path / "answer.txt"
    book = tiny_book(tmp_path / "book", f"say(open({str(answer)!r}).read())")
    site = book / "_build" / "html"
    site.mkdir(parents=True)
    (site / "CNAME").write_text("mine")
    for word, id in [("First", "line"), ("Second", "slope"), ("Third", "rise")]:
        answer.write_text(f"{word} answer")
        if word == "Third":
            succeeds("build", cwd=book)
        else:
            forked(plain_build, book)
        assert f"{word} answer" in (site / "notebooks/tiny.html").read_text("utf-8")
        assert [path.stem for path in site.glob("figures/*.png")] == [f"tiny-{id}"]
        # Sphinx must not need a changed file, so its time is put back.
        path, next_id = book / "notebooks/tiny.ipynb", {"line": "slope"}.get(id, "rise")
        was = path.stat()
        edit(path, f"tiny-{id}", f"tiny-{next_id}")
        os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert (site / "CNAME").read_text() == "mine"

    before = contents(site)
    link = "display({'text/markdown': 'A [link](absent.ipynb#nowhere).'}, raw=True)"
    for source, fault in [(link, "nowhere"), ("open('absent')", "FileNotFoundError")]:
        write_notebook(path, text("# Tiny"), code(source, "remove-input"), **KERNEL)
        done = fairgames("build", cwd=book, FAIRGAMES_CACHE=tmp_path / "none")
        assert done.returncode == 1 and fault in done.stderr
        assert contents(site) == before


@pytest.mark.skipif(execute.AT_ONCE < 2, reason="there is one core")
def test_papermill_runs_notebooks_side_by_side(tmp_path, monkeypatch):
    """Each waits for the other, so in turn the first would give up."""
    meet = """import os, time
open("{}", "w")
for _ in range(1200):
    if os.path.exists("{}"): break
    time.sleep(0.1)
else: raise TimeoutError"""
    paths = [
        write_notebook(tmp_path / f"{a}.ipynb", code(meet.format(a, b)), code("6 * 7"))
        for a, b in ("ab", "ba")
    ]
    chapters = [for_the_site(path, path.stem, "") for path in paths]
    mill = Mock(wraps=papermill.execute_notebook)
    monkeypatch.setattr(papermill, "execute_notebook", mill)
    monkeypatch.setattr(signal, "signal", Mock())
    execute.execute(chapters)
    assert mill.call_count == 2
    for chapter in chapters:
        assert chapter.notebook.cells[1].outputs[0].data == {"text/plain": "42"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("while True: print('again' * 99)", "may print 10,000,000 characters"),
        ("while True: display(1)", "show 5,000 outputs"),
        ("%absent", "`%absent`.*not found"),
        ("name = input()", "`name = input\\(\\)`.*input"),
    ],
)
def test_a_cell_that_cannot_finish_is_named(tmp_path, source, message):
    write_notebook(tmp_path / "a.ipynb", code(source))
    done = fairgames("rerun", "a.ipynb", "--to", "out", cwd=tmp_path)
    assert done.returncode == 1 and re.search(message, done.stderr)
    assert not (tmp_path / "out").exists()


def test_a_kernel_starts_with_fonts_cached_and_on_private_sockets(tmp_path):
    cached = "import glob; print(len(glob.glob('cache/fontlist*.json')), 'cached')"
    transport = "print('over', get_ipython().kernel.parent.transport)"
    write_notebook(tmp_path / "a.ipynb", code(cached), code(transport))
    command = sys.executable, "-m", "fairgames", "rerun", "a.ipynb"
    run(*command, cwd=tmp_path, MPLCONFIGDIR=tmp_path / "cache")
    words = soup(tmp_path / "a.html").main.text
    assert "1 cached" in words and ("over ipc" in words or os.name == "nt")


@pytest.mark.parametrize(
    ("repository", "binder"),
    [
        ("https://github.com/example/book", "gh/example/book"),
        ("https://gitlab.com/example/maths/book", "gl/example%2Fmaths%2Fbook"),
        ("https://git.example.org/a/b", "git/https%3A%2F%2Fgit.example.org%2Fa%2Fb"),
    ],
)
def test_only_the_services_that_can_open_a_repository_are_offered(repository, binder):
    offered, path = (
        launchers(repository, "main", "notebooks/a b.ipynb"),
        "notebooks/a%20b.ipynb",
    )
    expected = {
        "Binder": f"https://mybinder.org/v2/{binder}/main?urlpath=lab/tree/{path}"
    }
    if "github" in repository:
        colab = "https://colab.research.google.com/github/example/book/blob/main"
        expected["Colab"] = f"{colab}/{path}"
    assert offered == expected


@pytest.mark.parametrize("only", ["xelatex", "latexmk"])
def test_without_tex_the_pdf_says_what_to_install(tmp_path, only):
    (tmp_path / only).touch(0o755)
    (tmp_path / "index.html").touch()  # or else the whole book would be built
    done = fairgames("build", "--pdf", "--to", ".", cwd=tmp_path, PATH=tmp_path)
    assert done.returncode == 1 and "texlive-xetex" in done.stderr
