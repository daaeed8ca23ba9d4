"""Which page is running, and with what parameters."""

import os
import sys
from dataclasses import dataclass, field
from typing import Any

from .prose import plain, say
from .style import use_style

# The book's build sets this to "book " and the site's address. All else is a rerun.
BUILD_VARIABLE = "FAIRGAMES_BUILD"


@dataclass
class Run:
    page: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    is_book: bool = False
    site: str = ""

    @property
    def settings(self) -> str:
        given = self.parameters.items()
        return ", ".join(f"{name} = {x}" for name, x in given if x is not None)


current = Run()


def begin(page: str, **parameters: Any) -> None:
    """Set the notebook up, and record its checked parameters for page and figures."""
    # Exact answers outgrow the 4,300 digits that Python will print.
    sys.set_int_max_str_digits(0)
    use_style()
    kind, _, current.site = os.environ.get(BUILD_VARIABLE, "").partition(" ")
    current.is_book = kind == "book"
    current.page = f"{page if '/' in page else f'notebooks/{page}'}.html"
    current.parameters = {name: _simple(x) for name, x in parameters.items()}
    if current.settings and not current.is_book:
        say(f"*Rerun with {plain(current.settings)}.*")


def _simple(value: Any) -> int | str | None:
    """`value` in a form that JSON holds and that can be passed back as a parameter."""
    if isinstance(value, list):
        return " ".join(map(str, value))
    return value if value is None or isinstance(value, int) else str(value)
