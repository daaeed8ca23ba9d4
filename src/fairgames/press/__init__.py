"""What a notebook needs to become a page. Nothing here knows any particular game."""

from .checks import compare
from .diagram import draw
from .explorer import Bar, Explorer, Frame
from .figures import figure
from .prose import counted, fraction, percent, plain, say, table
from .record import begin
from .source import book_file
from .style import ALICE, BOB, CAROL, GREY, INK, canvas, label, reference

__all__ = [
    "ALICE",
    "BOB",
    "CAROL",
    "GREY",
    "INK",
    "Bar",
    "Explorer",
    "Frame",
    "begin",
    "book_file",
    "canvas",
    "compare",
    "counted",
    "draw",
    "figure",
    "fraction",
    "label",
    "percent",
    "plain",
    "reference",
    "say",
    "table",
]
