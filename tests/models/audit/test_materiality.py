"""The quick limits on what is negligible never excuse more than the full ones."""

from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from partition_ref.models.audit.materiality import Yardstick
from partition_ref.models.criteria.cart import SquaredError, numeric_responses

RESPONSES = st.floats(-1e30, 1e30) | st.floats(-1e-5, 1e-5) | st.sampled_from([0.0, 1.0, 1e20])
ROWS = st.lists(st.tuples(st.integers(1, 1000), RESPONSES, RESPONSES), min_size=2, max_size=30)


@given(ROWS, st.integers(1, 2), st.data())
def test_the_quick_limits_are_below_those_of_any_node(rows, outputs, data):
    criterion, (weights, *columns) = SquaredError(), zip(*rows, strict=True)
    responses = numeric_responses(criterion, weights, columns[:outputs])
    large_size = data.draw(st.integers(1, len(rows)))
    sizes = len(rows), large_size, data.draw(st.integers(1, large_size))
    root, large, node = (responses.part(range(size)) for size in sizes)
    yardstick = Yardstick(criterion, root)
    if negligible := yardstick.negligible((root, large)):
        assert yardstick.least_value <= min(negligible.values)
        loss = criterion.impurity(node).number * node.weight
        assert Fraction(yardstick.least_impurity_share) * loss <= negligible.loss


def test_a_later_stage_of_boosting_has_no_quick_limits():
    first, later = (numeric_responses(SquaredError(), [1, 1], [[0, y]]) for y in (1e-9, 1))
    root = first.part([0, 1])
    scale = Yardstick(SquaredError(), root).negligible([root])
    yardstick = Yardstick(SquaredError(), later.part([0, 1]), scale)
    assert (yardstick.least_value, yardstick.least_impurity_share) == (0, 0)
