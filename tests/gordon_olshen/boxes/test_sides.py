"""Which ends a side holds, and how sides and witnesses are written."""

from fractions import Fraction

import pytest

from partition_ref.gordon_olshen.boxes.basic_box import is_member
from partition_ref.gordon_olshen.boxes.convexity import ConvexityWitness
from tests.helpers import basic


@pytest.mark.parametrize("text", ["(0, 1)", "[0, 1)", "(0, 1]", "[0, 1]"])
def test_a_side_is_written_with_its_brackets(text):
    assert str(basic(text.replace(" ", "")).side(0)) == text


def test_a_witness_against_convexity():
    first, second, outside = ((Fraction(x), Fraction(1)) for x in (0, 2, 1))
    text = str(ConvexityWitness(first, second, outside))
    assert text == "it holds (0, 1) and (2, 1), but not (1, 1)"


@pytest.mark.parametrize(
    ("side", "members"),
    [("(1,3)", [2]), ("[1,3)", [1, 2]), ("(1,3]", [2, 3]), ("[1,3]", [1, 2, 3])],
)
def test_the_definition_of_membership_and_its_fast_path(side, members):
    box, points = basic(f"{side} [0,1]"), [(Fraction(x), y) for x in range(5) for y in (1, 2)]
    expected = [x in members and y == 1 for x, y in points]
    assert [is_member(x, box) for x in points] == list(map(box.holds, points)) == expected
