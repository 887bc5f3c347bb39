"""Numbers and results under Python's habits: approx, pickle, copy, and loops that meet infinity."""

import copy
import math
import pickle
from concurrent.futures import ProcessPoolExecutor
from decimal import Decimal
from fractions import Fraction
from multiprocessing import get_context

import mpmath
import pytest

import partition_ref as pr
from partition_ref import INF, Real, john, lda, reals, tables, testing
from partition_ref import distributions as laws
from partition_ref.john import definitions
from tests.helpers import refused

np = pytest.importorskip("numpy")

TAIL = laws.chi2(2).sf(2)  # It is 1/e.
SETTING = john.Setting(p=3, n=10, distance=2)
ROOT_TWO = reals.sqrt(2)


@pytest.mark.parametrize("kind", [float, np.float64])
def test_approx_takes_a_real_on_either_side(kind):
    near, far = kind(math.exp(-1)), kind(0.37)
    assert (near == pytest.approx(TAIL), near != pytest.approx(TAIL)) == (True, False)
    assert (far == pytest.approx(TAIL), far == pytest.approx(TAIL, rel=0.1)) == (False, True)
    assert (pytest.approx(near) == TAIL, pytest.approx(far) == TAIL) == (True, False)
    assert [near, far] != pytest.approx([TAIL, TAIL])
    assert np.array([near, near]) == pytest.approx([TAIL, TAIL], rel=1e-15, abs=0)
    assert "0.367879" in repr(pytest.approx(TAIL))


def test_no_comparison_goes_through_a_float():
    double = float(TAIL)
    assert double != pytest.approx(TAIL, rel=1e-20, abs=0)
    assert pytest.approx(laws.chi2(2).sf(2000), rel=0.1, abs=0) != 0.0
    assert not any(x == TAIL for x in (double, np.float64(double), Fraction(double)))
    assert not any(x == TAIL for x in (Decimal(double), mpmath.mpf(double)))
    assert not (np.array([double]) == TAIL).any()


def test_numpy_never_passes_a_wrong_value():
    for actual, desired in (0.5, TAIL), ([0.5], [TAIL]), (TAIL, 0.5):
        with pytest.raises((TypeError, AssertionError)):
            np.testing.assert_allclose(actual, desired)


def test_an_array_of_no_axes_is_its_number():
    assert laws.t(np.array(1)).cdf(np.array(1.0)) == Fraction(3, 4)
    assert pr.rational(np.array("0.1")) == pr.rational(np.array(Fraction(1, 10))) == Fraction(1, 10)
    with refused("is not a number"):
        pr.rational(np.array(math.nan))


def test_an_infinite_answer_works_in_a_loop_over_finite_ones():
    values = [laws.t(1).ppf(q) for q in (0, "3/4", 1)]
    assert (
        [float(x) for x in values] == [x.double("up") for x in values] == [-math.inf, 1, math.inf]
    )
    assert [str(x.decimal(digits=2)) for x in values] == ["-Infinity", "1.0", "Infinity"]
    assert [f"{x:6.2f}" for x in values] == ["  -inf", "  1.00", "   inf"]
    assert [x.mpf(5) for x in values] == [-mpmath.inf, 1, mpmath.inf]
    assert [1 - 2 * x / ROOT_TWO * ROOT_TWO for x in values] == [INF, -1, -INF]
    assert [abs(x) + TAIL > 2 for x in values] == [True, False, True]
    assert [1 / x for x in values] == [0, 1, 0]
    assert values == pytest.approx([-math.inf, 1, math.inf])
    assert max(map(laws.chi2(1).pdf, (1, 0, 2))) is INF


@pytest.mark.parametrize(
    "undefined", [lambda: INF - INF, lambda: 0 * INF, lambda: INF / INF, lambda: round(INF)]
)
def test_what_infinity_leaves_undefined_is_refused(undefined):
    with refused("has no"):
        undefined()


REALS = {
    "arithmetic": lambda: abs(1 / (ROOT_TWO + reals.exp(1)) ** 3 - reals.log(3) * 2),
    "functions": lambda: reals.arctan(reals.sin(TAIL) + reals.cos(1) + reals.sin_pi("1/7")),
    "normal": lambda: reals.normal_cdf(TAIL) + reals.normal_cdf(-3) + reals.gamma_ratio(601, 600.5),
    "upper tail": lambda: laws.chi2(3, 1).sf("0.5"),
    "quantile": lambda: laws.beta(2, 3, 1).ppf("0.3"),
    "t": lambda: laws.t("2.5", 1).sf(2) + laws.t("2.5", 1).pdf(0) + laws.t(3, 1).pdf(1),
    "form": lambda: laws.QuadraticForm([2, -1], sd=1).pdf(1),
    "noncentrality": lambda: laws.noncentrality(laws.t(10), "0.8"),
    "lda": lambda: lda.error_probability(p=3, n1=10, n2=12, distance=2),
    "series": lambda: john.Series(SETTING).total() + john.angle_density(2, SETTING),
    "definition": lambda: definitions.rao_bound(2, ROOT_TWO),
    "level": lambda: john.significance_level(3, 5),
    "distance": lambda: (
        john.Classifier.from_samples([[(0,), (3,)], [(2,)]], [[2]]).classify([1]).statistics[0]
    ),
    **{x: lambda x=x: john.QUANTITIES[x].function(SETTING) for x in john.QUANTITIES},
}


@pytest.mark.parametrize("name", REALS)
def test_a_real_can_be_tightened_after_it_is_pickled(name):
    number = REALS[name]()
    number.decimal(5)
    again = pickle.loads(pickle.dumps(number))
    assert (type(again), again.decimal(40)) == (type(number), number.decimal(40))
    assert copy.copy(number) is copy.deepcopy(number) is number


def test_a_long_sum_is_pickled_without_recursion():
    total = sum((TAIL * k for k in range(5000)), Real(0))
    assert float(pickle.loads(pickle.dumps(total))) == pytest.approx(4999 * 2500 / math.e)


def test_other_processes_can_work_out_a_law():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        tails = list(pool.map(laws.chi2(2).sf, [1, 2, "inf"]))
    assert tails == pytest.approx([math.exp(-0.5), math.exp(-1), 0])


def test_every_other_kind_of_result_survives_copying_and_pickling(tmp_path):
    tree = pytest.importorskip("sklearn.tree").DecisionTreeClassifier(criterion="entropy")
    X, y = [[x] for x in range(1500)], [x % 2 for x in range(1500)]
    deep, small = tree.fit(X, y), copy.deepcopy(tree).fit(X[:5], y[:5])
    (table := tmp_path / "table.csv").write_text("distance,P\n2,0.171118\n")
    results = [
        pr.fit(X, y, pr.Friedman(k=2)),
        pr.import_tree(deep),
        pr.import_model(deep),
        pr.compare(deep, small),
        pr.audit(small, X[:5], y[:5]),
        pr.entropy(X[:5], y[:5]),
        tables.compare(table, p=2, n=10),
        lda.LinearDiscriminant([[(0,), (3,)], [(2,), (7,)]]).classify([1]),
        laws.f(2, 3, 1),
        testing.cases("john_error")[0],
        testing.cases("john_error")[-1],
    ]
    for result in results:
        for again in copy.copy(result), copy.deepcopy(result), pickle.loads(pickle.dumps(result)):
            assert repr(again) == repr(result)


def test_equal_numbers_are_found_equal_or_given_up_early():
    assert laws.t(1).ppf("5/6") == reals.sqrt(3)
    assert laws.t(2).isf("1/40") ** 2 == Fraction(722, 39)  # (1 − 2q)²/(2q(1 − q))
    with refused("not settled with 256 extra bits", kind=pr.WorkLimitError):
        _ = laws.t(1).ppf("5/8") == ROOT_TWO - 1
    assert abs(TAIL - reals.exp(-1)) < Fraction(1, 10**200)


def test_a_density_whose_exact_form_would_be_huge_is_enclosed():
    density = laws.QuadraticForm(["1e-20", "2e-20"], df=["0.9999", "1.0001"]).pdf(0)
    assert density == pytest.approx(2e-20**-0.49995 * 4e-20**-0.50005)


def test_a_huge_effect_needs_the_least_sample():
    assert laws.f_sample_size("1e8", 3, "0.8") == 5
    # With 9 rows the power is about Pr(χ²(5) < 6.8), which is 0.76.
    assert laws.f_sample_size("1e8", 3, "0.8", alpha="1e-40") == 10
