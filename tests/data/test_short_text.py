import re
import struct
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import partition_ref as pr
from partition_ref.data.short_text import short_text
from partition_ref.models.precision import single_of


def meaning(text):
    if named := re.fullmatch(r"(fl|fl32)\((.*)\)", text):
        return Fraction((float if named[1] == "fl" else single_of)(named[2]))
    top, _, bits = text.partition(" ≈ ")[0].partition("/2^")
    return Fraction(top) / 2 ** int(bits or 0)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("1/3", "1/3"),
        ("1.25", "1.25"),
        (0.1, "fl(0.1)"),
        (5.099999904632568, "fl32(5.1)"),
        ("-1.5e-30", "-1.5e-30"),
        (10**40, "1e40"),
        (2**-20, "1/1048576"),
        (Fraction(23488103, 2**25), "23488103/2^25 ≈ 0.7"),
        ("0." + "1234567" * 6, "0." + "1234567" * 6),
    ],
)
def test_the_shortest_form(value, text):
    assert short_text(Fraction(value)) == text


@given(
    st.floats(allow_nan=False, allow_infinity=False)
    | st.floats(allow_nan=False, allow_infinity=False, width=32)
    | st.fractions()
    | st.integers(-(2**70), 2**70).map(lambda n: Fraction(n, 2**65))
)
def test_it_means_the_same_number(value):
    assert meaning(short_text(Fraction(value))) == value


def test_a_decimal_that_rounds_to_another_float32_by_way_of_a_double():
    (by_way_of_a_double,) = struct.unpack("f", struct.pack("f", 7.038531e-26))
    assert by_way_of_a_double != single_of("7.038531e-26")
    assert meaning(short_text(Fraction(by_way_of_a_double))) == by_way_of_a_double


def test_a_printed_tree():
    lines = str(pr.fit([[0.1], [0.2]], "FG")).split("\n")
    assert lines[2] == "fl(x) is the double nearest to x"
    assert lines[4].startswith("  #1 x0 <= fl(0.1):")
