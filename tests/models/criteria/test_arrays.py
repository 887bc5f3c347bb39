"""Estimates on arrays are held to the definitions, within the margins of Lemmas 18.7 to 18.9."""

from decimal import Decimal
from fractions import Fraction
from itertools import accumulate, pairwise
from random import Random

import mpmath
import pytest

from partition_ref.exact.real import Real
from partition_ref.gordon_olshen.scores.costs import Costs
from partition_ref.gordon_olshen.scores.definitions import stoller_risk
from partition_ref.models.criteria import impurities
from partition_ref.models.criteria.cart import CRITERIA
from partition_ref.models.criteria.node_scans import least_distances
from partition_ref.models.criteria.responses import Responses

np = pytest.importorskip("numpy")
arrays = pytest.importorskip("partition_ref.gordon_olshen.scores.arrays")
Screen = pytest.importorskip("partition_ref.models.criteria.arrays").Screen

COSTS = Costs.of("1/3", [5, 2])
SIZES = [2, 7, 1, 9]
IMPURITIES = {
    "gini": impurities.gini_impurity,
    "entropy": impurities.entropy,
    "squared_error": impurities.variance,
    "poisson": impurities.half_poisson_deviance,
}


def gain(name, left, right):
    """By the definition, to 200 digits. None for a cut that has no score."""
    if name == "stoller":
        sums = [
            [sum(w for w, y in rows if y == c) for c in (0, 1)] for rows in (left, left + right)
        ]
        exact = -stoller_risk(COSTS, *sums)
    elif name == "poisson" and not all(any(y for _, y in side) for side in (left, right)):
        return None
    else:
        exact = impurities.fall(IMPURITIES[name], left, right)
    return Fraction(Real.of(exact).decimal(200))


def scale(name, rows):
    """The b for which an estimate is a + b × gain. That of a variance depends on rounding."""
    if name == "entropy":
        return Fraction(str(mpmath.ln2(dps=30)))
    if name == "poisson":
        return sum(w for w, _ in rows) / sum(w * y for w, y in rows)
    return 1 / (COSTS.f + COSTS.g) if name == "stoller" else None


@pytest.mark.parametrize("weight_bits", [0, 3, 70, 290])
@pytest.mark.parametrize("name", [*IMPURITIES, "stoller"])
def test_estimates_are_within_their_margins(name, weight_bits):
    draw, criterion = Random(f"{name} {weight_bits}"), CRITERIA[name].with_costs(COSTS)
    size = sum(SIZES)
    weights = [draw.randint(1, 2 ** draw.randint(0, weight_bits)) for _ in range(size)]
    if criterion.has_classes:
        y = [row % 2 if name == "stoller" else draw.randrange(3) for row in range(size)]
    else:
        y = [draw.choice([0, 1, 3**40, 3**40 + 1, draw.getrandbits(64)]) for _ in range(size)]
    ranks = np.array([draw.sample(range(size), size) for _ in range(2)])
    level = arrays.Level.sorting(np.arange(size), ranks, SIZES)
    with np.errstate(all="raise"):
        screen = Screen(Responses(weights, [y], criterion.has_classes), criterion)
        values, margins, _ = screen.estimates(level)
    for (start, stop), margin in zip(pairwise([0, *accumulate(SIZES)]), margins, strict=True):
        pairs = []
        for lane, estimates in zip(level.rows.tolist(), values.tolist(), strict=True):
            rows = [(Fraction(weights[row]), y[row]) for row in lane[start:stop]]
            for place, estimate in enumerate(estimates[start : stop - 1], 1):
                exact = gain(name, rows[:place], rows[place:])
                assert (exact is None) == (estimate == -np.inf)
                pairs += [] if exact is None else [(exact, Fraction(estimate))]
        if not pairs:
            continue
        (low, at_low), (high, at_high) = min(pairs), max(pairs)
        slope = scale(name, rows) or (high - low and max(at_high - at_low, 0) / (high - low))
        offsets = [estimate - slope * exact for exact, estimate in pairs]
        assert max(offsets) - min(offsets) <= 2 * margin
        assert at_high > max(estimate for _, estimate in pairs) - 2 * margin
        assert weight_bits > 3 or name == "squared_error" or margin < 1e-10


@pytest.mark.parametrize("name", ["gini", "entropy", "squared_error"])
def test_unequal_merits_are_a_spacing_apart(name):
    draw, criterion, ties_proved = Random(name), CRITERIA[name], 0
    for size in [3, 4, 5, 6, 9] * 4:
        weights = [draw.choice([1, 1, 1, 2]) for _ in range(size)]
        y = [0, 2, *(draw.randrange(3) for _ in range(size - 2))]
        rows = np.array([draw.sample(range(size), size) for _ in range(30)])
        screen = Screen(Responses(weights, [y], criterion.has_classes), criterion)
        estimates = screen.estimates(level := arrays.Level(rows, None, [size]))
        steps = np.diff(np.sort(estimates.values[:, :-1].ravel()))
        error = 2 * estimates.margins
        assert ((steps <= error) | (steps >= estimates.spacings - error)).all()
        if estimates.are_contenders_tied.item():
            lanes = [[(Fraction(weights[row]), y[row]) for row in lane] for lane in rows.tolist()]
            is_cut = np.broadcast_to(level.counts < size, rows.shape)
            gains = {
                (lane, at): gain(name, lanes[lane][: at + 1], lanes[lane][at + 1 :])
                for lane, at in np.argwhere(is_cut).tolist()
            }
            most = max(gains.values())
            best = [list(cut) for cut, value in gains.items() if value == most]
            assert np.argwhere(level.contenders(estimates, is_cut)).tolist() == best
            ties_proved += 1
    assert ties_proved >= 5


def test_running_sums_are_exact_up_to_their_limit_and_start_again_at_each_node():
    big = 2**61 - 1
    terms = [big, big, -big, 1 - big, 5, big, -1]
    level = arrays.Level(np.array([range(7), [1, 0, 3, 2, 4, 6, 5]]), None, [2, 2, 1, 2])
    assert level.running(np.array(terms)).tolist() == [
        [big, 2 * big, -big, 1 - 2 * big, 5, big, big - 1],
        [big, 2 * big, 1 - big, 1 - 2 * big, 5, -1, big - 1],
    ]


def test_a_cut_is_dropped_only_if_it_is_three_margins_behind_an_allowed_one():
    level = arrays.Level(np.array([range(6)]), None, [4, 2])
    estimates = arrays.Estimates(np.array([[10, 7.1, 6.9, 50, -np.inf, 0]]), np.ones(2))
    is_allowed = np.array([[True, True, True, False, True, False]])
    assert np.flatnonzero(level.contenders(estimates, is_allowed)).tolist() == [0, 1]


@pytest.mark.parametrize("weights", [[1], [3], [1, 2]])
def test_the_least_distances_are_those_of_the_definition(weights):
    draw = Random(0)
    rows = [(draw.choice(weights), draw.randint(-9, 9)) for _ in range(30)]
    expected = [
        impurities.absolute_deviation(rows[:n]) * sum(w for w, _ in rows[:n]) for n in range(1, 31)
    ]
    assert least_distances([y for _, y in rows], [w for w, _ in rows]) == expected


@pytest.mark.parametrize("seed", range(10))
def test_objects_are_ranked_exactly_even_if_they_share_a_double(seed):
    hair, draw = Fraction(1, 10**30), Random(seed)
    pool = [Decimal("0.5"), Decimal("0.50"), Fraction(1, 2), Fraction(1, 2) + hair, 1 - hair, 1]
    pool += [10**400, Decimal("2e400"), -(10**400), Decimal("1e-400"), 0]
    values = [Fraction(1, 3), *draw.choices(pool, k=draw.choice([0, 5, 60]))]
    column, distinct = arrays.RankedColumn.of(values), sorted(dict.fromkeys(values))
    assert list(map(repr, column.distinct)) == list(map(repr, distinct))
    assert column.by_row().tolist() == list(map(distinct.index, values))
    assert [values[row] for row in column.order] == sorted(values)
