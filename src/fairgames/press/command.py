"""The `fairgames` command. It exits 0 on success, 2 on bad input and 1 on failure."""

import argparse
import io
import re
import signal
import sys
from pathlib import Path

from ..chapter.citation import TITLE, VERSION
from . import jobs
from .execute import BadParameter
from .folders import Refusal


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: object) -> None:
        super().__init__(**options)  # type: ignore[arg-type]
        self.add_argument("--version", action="version", version=f"fairgames {VERSION}")
        # So that "-p p -1/2" reaches the notebook, which says what is wrong with it.
        self._negative_number_matcher = re.compile(r"-[\d.,]")

    def format_help(self) -> str:
        if self.prog.endswith(("build", "copy")):
            return super().format_help()
        lines = [super().format_help(), "chapters, and their parameters with defaults:"]
        for chapter, path in jobs.chapters().items():
            lines.append(f"  {chapter}")
            for name, about in jobs.parameters_of(path).items():
                lines.append(f"    {name} = {about['default']}: {about['help']}")
        return "\n".join(lines) + "\n"


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="fairgames",
        description=f'Build, rerun or copy the book "{TITLE}" In a folder that holds '
        "a copy of the book, build and rerun use that copy.",
    )
    commands = parser.add_subparsers(dest="command", required=True)

    build = commands.add_parser("build", help="build the whole site")
    build.add_argument(
        "--to",
        metavar="DIR",
        type=Path,
        default="_build/html",
        help="default: _build/html",
    )
    build.add_argument("--pdf", action="store_true", help=f"add {jobs.PDF} (needs TeX)")

    rerun = commands.add_parser("rerun", help="run one chapter with your own numbers")
    rerun.add_argument("chapter", metavar="CHAPTER", help="one of those listed below")
    rerun.add_argument(
        "-p",
        dest="settings",
        nargs=2,
        metavar=("NAME", "VALUE"),
        action="append",
        default=[],
        help="set a parameter; a chance may be 2/3, 0.9, 0,9 or 90%%",
    )
    rerun.add_argument(
        "--to",
        metavar="DIR",
        type=Path,
        default=".",
        help="where CHAPTER.ipynb, CHAPTER.html and figures/ go (default: here)",
    )

    copy = commands.add_parser("copy", help="copy the book's source, to edit and rerun")
    copy.add_argument("to", metavar="DIR", type=Path, help="the folder to copy it into")
    return parser


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # for consoles without UTF-8
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments = _parser().parse_args()
        folder = arguments.to.expanduser()
        if arguments.command == "build":
            jobs.build(folder, arguments.pdf)
        elif arguments.command == "rerun":
            jobs.rerun(arguments.chapter, arguments.settings, folder)
        else:
            jobs.copy(folder)
    except (Refusal, OSError) as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, BadParameter) else 1
    except KeyboardInterrupt:
        print("Interrupted. Earlier results are as they were.", file=sys.stderr)
        return 130
    return 0
