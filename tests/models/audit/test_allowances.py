"""Each allowance for a library's rounding is the one that note 18 states, by hand."""

import math
from fractions import Fraction

import pytest

from partition_ref.models.audit.monotonic import Constraints, Leeway, PredictionRange
from partition_ref.models.audit.rounding import Losses, RoundingBounds
from partition_ref.models.audit.sample import RowWeights, TrainingSample
from partition_ref.models.criteria.amounts import Quotient
from partition_ref.models.criteria.cart import CRITERIA, numeric_responses
from partition_ref.models.criteria.responses import Responses
from tests.models.criteria.test_slack import lanes_of

U = 2.0**-53


def sample_of(name, outputs, weights=None):
    weights = RowWeights.of(weights, len(outputs[0]), None)
    if CRITERIA[name].has_classes:
        classes = tuple(tuple(sorted(set(output))) for output in outputs)
        return TrainingSample(Responses(weights.counts, outputs, True), weights, classes=classes)
    return TrainingSample(numeric_responses(CRITERIA[name], weights.counts, outputs), weights)


CLASSES, NUMBERS = [[0, 1, 2], [0, 1, 0]], [[0, 3, 3], [1, 5, 2]]


@pytest.mark.parametrize(
    ("name", "outputs", "Z", "F"),
    [
        ("gini", CLASSES, 16, 3 + 2 + 8),
        ("entropy", CLASSES, 256, 2 * (6 + 12) * (2 + math.log2(3))),
        ("squared_error", NUMBERS, 16 * 25, (2 + 6) * 25),
        ("friedman_mse", NUMBERS, 16 * 25, (2 + 12) * 25),
        ("absolute_error", NUMBERS, 32 * 5, 2 * (2 + 4) * 5),
        ("poisson", NUMBERS, 80 * 5 * (1 + math.log(5)), (6 + 24) * 5 * (1 + math.log(5))),
    ],
)
def test_the_table_and_the_theorems(name, outputs, Z, F):
    """Three rows and two outputs, with weights whose sums round."""
    sample = sample_of(name, outputs, [0.1, 0.7, 3.3])
    losses = RoundingBounds(sample, CRITERIA[name]).at(sample.responses.part([0, 1, 2]))
    epsilon, M = 4 * (6 + 4), 5 if outputs is NUMBERS else 1
    assert [x / U for x in losses] == pytest.approx([epsilon, 5 * epsilon * M, Z * epsilon, F, F])
    assert losses.of_side(2, 6) / U == pytest.approx(F + 4 * Z * epsilon * 3)
    assert losses.shortfall / U == pytest.approx(4 * Z * epsilon + 2 * F)
    assert float(losses.of_decrease(7)) / U == pytest.approx(16 * (Z * epsilon + F) * 7)


@pytest.mark.parametrize(("mean", "is_exact"), [(2**20 + 1, True), (94_906_265, False)])
def test_a_variance_is_exact_only_if_the_mean_square_is_a_double(mean, is_exact):
    """The second mean's square is just below 2⁵³, and the mean square is odd and above it."""
    sample = sample_of("squared_error", [[1, 2 * mean - 1]])
    rounding, variance = (
        RoundingBounds(sample, CRITERIA["squared_error"]),
        Quotient((mean - 1) ** 2, 1),
    )
    assert rounding.is_impurity_exact(sample.responses.part([0, 1]), variance) == is_exact


@pytest.mark.parametrize("weights", [[1, 3], [3, 1]])
@pytest.mark.parametrize(("room", "may", "must"), [(-9, 0, 0), (-7, 1, 0), (7, 1, 0), (9, 1, 1)])
def test_a_constraint_is_in_doubt_within_twice_the_lighter_sides_error(weights, room, may, must):
    """That side has a quarter of the weight, so its mean errs by 4 times the node's."""
    sample, losses = sample_of("squared_error", [[0, 100]], weights), Losses(values=1.0)
    constraints, bounds = (
        Constraints([1], sample, CRITERIA["squared_error"], 1),
        PredictionRange(-room),
    )
    sides, lanes = [sample.responses.part([row]) for row in (0, 1)], lanes_of(sample.responses)
    leeway = Leeway(losses, most=100)
    assert constraints.allows(bounds, 0, sides, leeway) == may
    kept = [len([*constraints.kept(bounds, lanes, [0], leeway, x)]) for x in (False, True)]
    assert kept == [may, must]
    assert constraints.allows(bounds, 0, sides, None) == (room > 0)
    lower, upper = constraints.below(PredictionRange(), 0, sides, losses)
    assert (lower.high, upper.low, upper.error) == (Fraction(50), 50, pytest.approx(4))


def test_a_mean_over_outputs_is_never_taken_for_exact():
    sample = sample_of("squared_error", [[0, 2], [0, 2]])
    rounding = RoundingBounds(sample, CRITERIA["squared_error"])
    assert not rounding.is_impurity_exact(sample.responses.part([0, 1]), Quotient(1, 1))
