import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from support import run

from fairgames.chance import as_chance, as_chances, as_whole


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *(
            (text, "9/10")
            for text in ["9/10", "0.9", "0,9", "90%", " 90 % ", ".9", "9e-1"]
        ),
        ("12,5%", "1/8"),
        (0.99, "99/100"),
        (1 / 3, "1/3"),
        (1 - 0.7, "3/10"),
        (0.1 + 0.2, "3/10"),
        (1 - 0.9999999, "1/10000000"),
        (1 - 0.7 - 0.3, "0"),
        (1 - 0.9 - 0.1, "0"),
        (0.123456789, "123456789/1000000000"),
        (1e-20, f"1/{10**20}"),
        (np.float32(1 / 3), "1/3"),
        (np.int64(1), "1"),
        (Decimal("0.25"), "1/4"),
        (Fraction(2, 3), "2/3"),
        (sp.Float(0.99), "99/100"),
    ],
)
def test_a_chance_means_what_was_typed(typed, meant):
    assert as_chance(typed, "p") == sp.Rational(meant)


@given(st.fractions(0, 1, max_denominator=100_000))
def test_floats_and_their_complements_come_back_exactly(x):
    assert as_chance(float(x), "p") == x
    assert as_chance(1 - float(x), "p") == 1 - x


@pytest.mark.parametrize(
    "bad",
    [
        1.2,
        -0.1,
        "abc",
        "",
        "1/0",
        "1e999999",
        "2**-1",
        None,
        True,
        [0.5],
        np.nan,
        np.inf,
        sp.I / 2,
    ],
)
def test_a_bad_chance_is_named_with_its_range(bad):
    with pytest.raises(ValueError, match="make = .* is not a chance.* from 0 to 1"):
        as_chance(bad, "make")


def test_strict_and_simple_chances():
    with pytest.raises(ValueError, match="strictly between"):
        as_chance(1, "make", strict=True)
    with pytest.raises(ValueError, match="12 decimal places"):
        as_chance("1e-40", "make", simple=True)


@pytest.mark.parametrize(
    "text", ["0.5 0.9", "0,5;0,9", "50 % 90 %", "[0.5, 0.9]", [0.5, "9/10"]]
)
def test_lists_of_chances(text):
    assert as_chances(text, "scores", 2, 6) == [sp.Rational(1, 2), sp.Rational(9, 10)]


@pytest.mark.parametrize("bad", [0, 51, 2.5, "abc", True, None, "1,000", "1.000"])
def test_a_bad_whole_number_is_named_with_its_range(bad):
    with pytest.raises(ValueError, match="letters = .* from 1 to 50"):
        as_whole(bad, "letters", 1, 50)


def test_importing_is_light_and_changes_nothing(tmp_path):
    program = (
        "import sys; before = sys.get_int_max_str_digits(); import fairgames; "
        "print({'matplotlib', 'sphinx'} & set(sys.modules), "
        "sys.get_int_max_str_digits() - before)"
    )
    assert run(sys.executable, "-c", program, cwd=tmp_path).stdout == "set() 0\n"
