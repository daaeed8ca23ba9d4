"""Exact numbers and the general solver. Nothing here knows any particular game."""

from .exact_input import as_chance, as_chances, as_whole

__all__ = ["as_chance", "as_chances", "as_whole"]
