import pytest
import sympy as sp
from support import contents

from fairgames.chance.simulation import Estimate
from fairgames.chapter import compare, fraction, percent
from fairgames.press.folders import Refusal, publish

HALF = sp.Rational(1, 2)


def test_routes_are_compared_exactly():
    with pytest.raises(AssertionError, match="disagree"):
        compare({"one": HALF, "other": HALF + sp.Rational(1, 10**60)})


def test_a_simulation_fails_only_when_it_is_far_off():
    compare({"exact": HALF}, Estimate(501_500, 1_000_000))  # outside its 95% interval
    with pytest.raises(AssertionError, match="simulation"):
        compare({"exact": HALF}, Estimate(504_000, 1_000_000))


def test_numbers_are_never_rounded_into_falsehood():
    tiny = sp.Rational(1, 3**60)
    assert [percent(x) for x in (0, tiny, 1 - tiny, 1)] == [
        "0.0%",
        "under 0.1%",
        "over 99.9%",
        "100.0%",
    ]
    assert fraction(-HALF) == "−1/2"
    assert fraction(sp.Rational(2, 3) + tiny) == "0.6666666…"
    assert fraction(tiny) == "2.35898… × 10<sup>−29</sup>"


def test_publishing_replaces_and_removes_only_its_own_files(tmp_path):
    (tmp_path / "notes").write_text("mine")
    publish({"a": b"1", "old/b": b"1", "edited": b"1"}, tmp_path, "job")
    publish({"c": b"1"}, tmp_path, "other job")
    (tmp_path / "edited").write_text("mine now")
    publish({"a": b"2"}, tmp_path, "job")
    found = contents(tmp_path)
    del found[".fairgames.json"]
    assert found == {"notes": b"mine", "a": b"2", "c": b"1", "edited": b"mine now"}


@pytest.mark.parametrize("name", ["notes", "edited", "c", "notes/inside"])
def test_one_clash_stops_the_whole_publication(tmp_path, name):
    (tmp_path / "notes").write_text("mine")
    publish({"a": b"1", "edited": b"1"}, tmp_path, "job")
    publish({"c": b"1"}, tmp_path, "other job")
    (tmp_path / "edited").write_text("mine now")
    before = contents(tmp_path)
    with pytest.raises(Refusal, match="Move it"):
        publish({"a": b"2", name: b"2"}, tmp_path, "job")
    assert contents(tmp_path) == before


def test_a_ledger_of_format_1_is_read(tmp_path):
    empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
    (tmp_path / ".fairgames.json").write_text(
        f'{{"format": 1, "files": {{"a": ["{empty}", "build"]}}}}'
    )
    (tmp_path / "a").touch()
    publish({"a": b"new"}, tmp_path, "build")
    assert (tmp_path / "a").read_bytes() == b"new"
