"""Text and tables that are computed, and so follow a notebook's parameters."""

import inspect
import re
from collections.abc import Iterable, Sequence
from typing import Any

import sympy
from IPython.display import Markdown, display


def say(text: str) -> None:
    """Show Markdown."""
    display(Markdown(inspect.cleandoc(text)))


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Show a table whose cells are Markdown or exact numbers."""
    lines = [header, ["---"] * len(header), *rows]
    cells = ([x if isinstance(x, str) else fraction(x) for x in line] for line in lines)
    say("\n".join(f"| {' | '.join(line)} |" for line in cells))


def fraction(x: Any, longest: int = 19) -> str:
    """An exact number in full if it is short, or else its first digits and "…"."""
    x = sympy.sympify(x, strict=True)
    if x.is_Rational and len(str(x)) <= longest:
        return str(x).replace("-", "−")
    if not x.is_Rational and len(sympy.latex(x)) <= 4 * longest:
        return f"${sympy.latex(x)}$"
    digits, _, power = str(x.evalf(30)).replace("-", "−").partition("e")
    shown = re.sub(r"^(−?[0.]*[\d.]{7}).*", r"\1", digits) if abs(x) < 10**5 else int(x)
    return f"{shown}…" + (f" × 10<sup>{power}</sup>" if power.startswith("−") else "")


def percent(x: Any, decimals: int = 1) -> str:
    """A chance as a percentage, which never rounds to impossible or to certain."""
    text, step = f"{100 * float(x):.{decimals}f}", 10**-decimals
    if float(text) == 0 and x > 0:
        return f"under {step:.{decimals}f}%"
    if float(text) == 100 and x < 1:
        return f"over {100 - step:.{decimals}f}%"
    return f"{text}%"


def counted(number: int, noun: str) -> str:
    """Such as "1 letter" or "5 letters"."""
    return f"{int(number):,} {noun}{'' if number == 1 else 's'}"


def plain(text: str) -> str:
    """A reader's text, made safe to put in Markdown: it is never markup or maths."""
    escaped = re.sub(r"[\\`*_\[\]<>&|$~{}]", lambda mark: f"&#{ord(mark[0])};", text)
    # JupyterLab looks for maths after it has decoded the entities.
    return re.sub(r"&#(36|92);", r"<span>\g<0></span>", " ".join(escaped.split()))
