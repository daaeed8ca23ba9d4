"""What building and serving the site may not assume of a machine or a host."""

import os
import sys
from urllib.parse import urlsplit

import pytest
import yaml
from support import edit, fairgames, forked, soup, tiny_book

from fairgames.press.build import build
from fairgames.press.run.refusal import Refusal
from fairgames.press.serve import listen


@pytest.fixture
def book(tmp_path):
    return tiny_book(tmp_path / "book")


def build_on_another_drive(book):
    """On Windows, no relative path leads from one drive to another."""

    def relpath(path, start=".", usual=os.path.relpath):
        ends = (os.path.abspath(end) for end in (path, start))
        knows = (
            "myst_nb" in sys._getframe(1).f_code.co_filename
        )  # it asks os.name first
        if len({end.startswith(str(book)) for end in ends}) > 1 and not knows:
            raise ValueError("path is on mount 'C:', start on mount 'D:'")
        return usual(path, start)

    def no_more_pythons(event, arguments):
        """Another would not know of the drives, and on Windows could not tidy up."""
        assert event != "subprocess.Popen" or "jupyter_book" not in str(arguments[1])

    os.chdir(book)
    os.environ["FAIRGAMES_CACHE"] = str(book / "none")
    os.path.relpath = relpath
    sys.addaudithook(no_more_pythons)
    build(book / "site", pdf=False)


def test_another_drive_a_hosts_dotfiles_and_the_stock_themes_options(book):
    (book / "host/.well-known").mkdir(parents=True)
    (book / "host/.well-known/security.txt").write_text("Contact")
    (book / "host/.htaccess").write_text("Options")
    config = yaml.safe_load((book / "_config.yml").read_text())
    config["exclude_patterns"].remove(".*")
    config["sphinx"]["config"]["html_extra_path"] = ["host"]
    # The first releases' _config.yml had the stock theme's options under `config`.
    config["repository"]["url"] = "https://github.com/a/edge"
    config["html"] |= {"announcement": "Term starts", "use_repository_button": True}
    config["sphinx"]["recursive_update"] = True
    config["sphinx"]["config"] |= {
        "html_context": {"default_mode": "auto"},
        "html_theme_options": {"navbar_persistent": [], "use_fullscreen_button": False},
    }
    (book / "_config.yml").write_text(yaml.safe_dump(config))
    forked(build_on_another_drive, book)

    hidden = {path.name for path in (book / "site").glob(".*")}
    assert hidden == {".nojekyll", ".htaccess", ".well-known", ".fairgames.json"}
    page = soup(book / "site/notebooks/tiny.html")
    assert page.select_one(".announcement").text == "Term starts"
    hosts = [urlsplit(a["href"]).netloc for a in page.select("#downloads a")]
    assert hosts == ["", "", "github.com", "mybinder.org", "colab.research.google.com"]


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("_toc.yml", "chapters:", "chapers:", "chapers"),
        ("_config.yml", "html:", "html: [", "_config.yml cannot be read"),
        ("_config.yml", "html:", "html:\n  use_issues_button: true", "repository URL"),
        (
            "notebooks/tiny.ipynb",
            "axes = canvas()",
            "raise OSError('Traceback (most recent call last), and then the cause')",
            "and then the cause\n",
        ),
    ],
    ids=["contents", "syntax", "option", "traceback"],
)
def test_a_failed_build_gives_its_cause(book, file, old, new, cause):
    edit(book / file, old, new)
    done = fairgames("build", cwd=book)
    assert done.returncode == 1 and cause in done.stderr
    assert not (book / "_build").exists()


def test_a_port_in_use_is_refused(tmp_path):
    with listen(tmp_path, 0) as first, pytest.raises(Refusal, match="is in use"):
        listen(tmp_path, first.server_port)
