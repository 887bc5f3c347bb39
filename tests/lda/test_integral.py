"""The error with an estimated Σ and a cutoff."""

import csv
import pickle
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest

from partition_ref import john, lda, reals
from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import TooWide
from partition_ref.exact.real import Real
from partition_ref.lda.design import Design
from partition_ref.lda.integral import ErrorIntegral
from partition_ref.lda.series import ErrorSeries
from tests.helpers import refused

ROWS = list(csv.DictReader((Path(__file__).parents[1] / "fixtures/lda-cutoffs.csv").open()))


def integral(p, n1, n2, distance, cutoff=0):
    design = Design.of(john.Setting(p, n1, n2, distance=distance), "linear", "estimated")
    return ErrorIntegral(design.setting.p, design.degrees, design.standard_form(), Real(cutoff))


@pytest.mark.parametrize("row", ROWS)
def test_the_values_of_a_double_fourier_integral(row):
    cell = {name: x for name, x in row.items() if name != "probability"}
    assert lda.error_probability(**cell).decimal(places=6) == round(Decimal(row["probability"]), 6)


@pytest.mark.parametrize("cell", [(2, 2, 2, 3), (3, 1, 9, 2), (8, 6, 4, 1), (12, 40, 15, 5)])
def test_cutoff_0_is_the_series_under_any_plan(cell):
    ours = integral(*cell)
    truth = ErrorSeries(ours.p, ours.n, ours.form).ball(80)
    for step_bits, bits in (1, 24), (6, 24), (24, 2), (9, 9), (30, 30):
        try:
            difference = ours.enclose(step_bits, bits) - truth
        except TooWide:
            continue
        assert not difference.sign
    assert difference.magnitude < -26


@pytest.mark.parametrize("tangent_squared", ["1/1000", "1/10", "2"])
@pytest.mark.parametrize("cell", [(2, 9, 9, 2, 1), (5, 1, 20, 4, -2), (3, 30, 4, 0, "1/3")])
def test_a_small_turn_changes_the_error_little(cell, tangent_squared):
    ours, square = integral(*cell), Real(tangent_squared)
    change = abs(ours.given_turn(square) - ours.given_turn(Real(0)))
    assert change < square * (1 + ours.form.zeta**2) / 8


def test_at_distance_0_the_two_errors_add_up_to_1():
    first = lda.error_probability(p=9, n1=8, n2=20, distance=0, cutoff=reals.log(4))
    second = lda.error_probability(p=9, n1=20, n2=8, distance=0, cutoff=-reals.log(4))
    assert (first + pickle.loads(pickle.dumps(second))).decimal(places=8) == 1


def test_a_small_error_that_comes_from_rare_turns():
    """At a typical turn the error is near 2⁻⁴⁰⁰. The value is that of a double Fourier integral."""
    assert str(lda.error_probability(p=2, n=3, distance=60, cutoff=1).decimal(2)) == "0.0000012"
    assert lda.error_probability(p=5, n=500, distance=2, cutoff=-100).decimal(places=6) == 0


def test_huge_samples_have_the_bayes_risk():
    error = lda.overall_error(p=5, n=10**30, distance=2, prior="0.1")
    assert error.decimal(25) == lda.bayes_risk(distance=2, prior="0.1").decimal(25)


def test_a_sample_of_one_point_is_reached_where_the_series_is_not():
    cell = {"p": 300, "n1": 1, "n2": 400, "distance": 18}
    ours = integral(*cell.values())
    assert ErrorSeries(ours.p, ours.n, ours.form).cost(24) == float("inf")
    low, high = lda.simulate(**cell, trials=2000).interval
    assert 0.1 < low < lda.error_probability(**cell) < high < 0.9


def test_scikit_learns_rule_is_what_scikit_learn_does():
    np = pytest.importorskip("numpy")
    pytest.importorskip("sklearn", "1.9.1")
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    draw, errors, sizes, shift = np.random.default_rng(1), [], (3, 7), np.array([1.0, 0.0])
    for _ in range(1200):
        X = draw.normal(size=(10, 2)) + np.repeat([0, 1], sizes)[:, None] * shift
        model = LinearDiscriminantAnalysis().fit(X, np.repeat([0, 1], sizes))
        # Given the rule, a point of the first population has a normal score.
        errors.append(float(reals.normal_cdf(model.intercept_[0] / np.hypot(*model.coef_[0]))))
    cell = {"p": 2, "n1": 3, "n2": 7, "distance": 1}
    exact = lda.error_probability(**cell, rule="scikit-learn").decimal(places=4)
    assert abs(np.mean(errors) - float(exact)) < 3 * np.std(errors) / 1200**0.5 < 0.025
    # The rule is too near that of the other divisor for a mean to tell, so check one verdict.
    groups, x = [X[:3], X[3:]], -model.intercept_[0] / model.coef_[0, 0]
    ours = lda.LinearDiscriminant(groups, priors="sizes", divisor="rows")
    points = [[x - 1e-6, 0], [x + 1e-6, 0]]
    assert ours.predict(points) == model.predict(points).tolist()
    cutoff = Fraction(8, 10) * reals.log(Fraction(7, 3))
    assert lda.error_probability(**cell, cutoff=cutoff).decimal(places=4) == exact


def test_what_has_no_exact_error_or_is_out_of_reach():
    cell = {"p": 30, "n": 10, "distance": 2}
    with refused("Use `simulate`", "no-exact-form"):
        lda.error_probability(**cell, covariance="pseudo-inverse", cutoff=1)
    with refused("scikit-learn's rule needs"):
        lda.error_probability(**cell, covariance="known", rule="scikit-learn")
    with refused("scikit-learn's rule has no `cutoff`"):
        lda.error_probability(**cell, rule="scikit-learn", cutoff=1)
    for distance, digits in (1000, 20), (2, 5000):
        with pytest.raises(WorkLimitError):
            lda.error_probability(p=4, n=500, distance=distance, cutoff=1).decimal(digits)
