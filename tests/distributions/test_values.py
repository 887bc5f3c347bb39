"""Values against the reference files, closed forms, John's error and SciPy's conventions."""

import json
from decimal import Decimal, getcontext, localcontext
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import partition_ref as pr
from partition_ref import distributions, john, reals
from partition_ref.distributions import QuadraticForm, beta, chi2, f, marcum_q, t
from tests.helpers import refused

DATA = Path(__file__).parents[1] / "fixtures"
Phi, phi, exp, sqrt = reals.normal_cdf, reals.normal_density, reals.exp, reals.sqrt


def rows(name):
    return [json.loads(line) for line in (DATA / f"{name}.jsonl").read_text().splitlines()]


def same(ours, theirs, digits=40):
    return ours.decimal(digits) == pr.Real.of(theirs).decimal(digits)


@pytest.mark.parametrize(("name", "count"), [("quadform-grid", 152), ("quadform-hard", 15)])
def test_every_reference_tail(name, count):
    assert len(rows(name)) == count
    for row in rows(name):
        law = QuadraticForm(row["weights"], row["df"], row["noncentrality"], row["sd"])
        assert getattr(law, row["tail"])(row["x"]).decimal(40) == Decimal(row["value"]), row


@pytest.mark.parametrize("row", rows("reported-tails"), ids=lambda row: row["law"])
def test_the_inputs_that_libraries_get_wrong(row):
    law = getattr(distributions, row["law"])(**row["parameters"])
    assert getattr(law, row["tail"])(row["x"]).decimal(25) == Decimal(row["value"])


@pytest.mark.parametrize("a", ["1e-5", "3", "70", "31623", "3e7"])
@pytest.mark.parametrize("gap", ["-700", "-2", "1/3", "9", "700"])
def test_one_degree_of_freedom_is_a_folded_normal(a, gap):
    a = Fraction(a)
    b = max(a + Fraction(gap), a / 1000)
    assert same(marcum_q("1/2", a, b), Phi(a - b) + Phi(-a - b))
    assert same(1 - marcum_q("1/2", a, b), Phi(b - a) - Phi(-a - b))
    assert same(chi2(1, a * a).pdf(b * b), (phi(b - a) + phi(b + a)) / (2 * b))


@pytest.mark.parametrize("a", [Fraction(1, 100), Fraction(7, 3), 10**9])
@pytest.mark.parametrize("nc", [Fraction(1, 7), 300, 10**9])
@pytest.mark.parametrize("x", [Fraction(1, 10**30), Fraction(2, 3), 1 - Fraction(1, 10**10)])
def test_a_beta_with_b_one_is_elementary(a, nc, x):
    cdf = exp(a * reals.log(x) - nc * (1 - x) / 2)
    assert same(beta(a, 1, nc).cdf(x), cdf)
    assert same(beta(1, a, nc2=nc).sf(1 - x), cdf)
    assert same(beta(a, 1, nc).pdf(x), cdf * (a / x + Fraction(nc, 2)))


@pytest.mark.parametrize("nc", ["-700", "-5", "1/1000", "8", "31623"])
@pytest.mark.parametrize("x", ["-1e6", "-3/2", "1/100", "7", "40000"])
def test_a_t_with_two_degrees_is_elementary(nc, x):
    nc, x = Fraction(nc), Fraction(x)
    slope = x / sqrt(2 + x * x)
    part = slope * exp(-nc * nc / (2 + x * x)) * Phi(nc * slope)
    assert same(t(2, nc).cdf(x), Phi(-nc) + part)
    assert same(t(2, -nc).sf(-x), Phi(-nc) + part)


@pytest.mark.parametrize(
    ("p", "n1", "n2", "distance"),
    [(1, 1, 1, 1), (2, 10, 10, 2), (3, 5, 20, 30), (50, 7, 3, "1/8"), (10**6, 10**6, 1000, 200)],
)
def test_johns_error_is_a_tail_of_a_form(p, n1, n2, distance):
    """4u·v is |u + v|² − |u − v|², for u and v with independent unit errors and parallel means."""
    setting = john.Setting(p, n1, n2, distance=distance)
    eta, zeta = setting.eta, setting.zeta
    form = QuadraticForm([1, -1], p, [(eta + zeta) ** 2 / 2, (eta - zeta) ** 2 / 2])
    assert same(form.cdf(0), john.error_probability(setting), 50)


def test_a_thousand_digits():
    assert same(chi2(1, 49).sf(400), Phi(-13) + Phi(-27), 1000)
    assert same(t(2, 3).cdf(-4), Phi(-3) - 4 / sqrt(18) * exp("-1/2") * Phi(-12 / sqrt(18)), 1000)
    slope = 1 / sqrt(3)  # For two degrees of freedom, the derivative of the tail above.
    density = 2 * exp("-1/3") * (Phi(slope) * Fraction(4, 3) + slope * phi(slope)) / sqrt(27)
    assert same(t(2, 1).pdf(1), density, 600)
    by_hand = (3 * exp("-7/6") - exp("-7/2")) / 2
    assert same(QuadraticForm([3, 1], df=2).sf(7), by_hand, 200)


def test_many_eigenvalues_with_their_rounding_noise():
    """A projection has 30 eigenvalues near 1 and the rest near 0, some of them negative."""
    basis = np.linalg.qr(np.random.default_rng(1).normal(size=(400, 30)))[0]
    weights = np.linalg.eigvalsh(basis @ basis.T)
    assert weights.min() < 0
    law = QuadraticForm(weights)
    assert abs(law.sf(300) / chi2(30).sf(300) - 1) < Fraction(1, 10**11)
    assert 0 < law.cdf(0) < Fraction(1, 10**150)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (chi2(3, 2.5), stats.ncx2(3, 2.5)),
        (f(3, 7.5, 4), stats.ncf(3, 7.5, 4)),
        (f(4, "inf"), stats.chi2(4, scale=1 / 4)),
        (beta(2.5, 0.75), stats.beta(2.5, 0.75)),
        (t(4.5, -1.25), stats.nct(4.5, -1.25)),
        (t(3), stats.t(3)),
        (QuadraticForm([], sd=3), stats.norm(scale=3)),
        (QuadraticForm([1, -1], df=2), stats.laplace(scale=2)),
    ],
)
def test_scipys_conventions(ours, theirs):
    for name in ("cdf", "sf", "pdf", "ppf", "isf"):
        for x in (0.125, 0.75):
            assert float(getattr(ours, name)(x)) == pytest.approx(getattr(theirs, name)(x), 1e-9)


def test_logarithms_keep_their_digits_near_one():
    small = 2 * Phi(-1000)
    assert same(reals.log(chi2(1).cdf(10**6)), -small)
    assert same(1 - chi2(1).cdf(10**6), small)
    assert same(reals.log(chi2(2).sf("1e30")), Fraction(-(10**30), 2) + exp(-9), 25)
    assert chi2(1).cdf(10**6).decimal(3, rounding="down") == Decimal("0.999")


def test_real_parameters():
    root = sqrt(2)
    assert same(QuadraticForm([root, 1], df=2).sf(reals.pi()), (
        root * exp(-reals.pi() / (2 * root)) - exp(-reals.pi() / 2)) / (root - 1))  # fmt: skip
    assert same(beta(reals.pi(), 1, exp(1)).cdf(1 / root), exp(
        -reals.pi() * reals.log(root) - exp(1) * (1 - 1 / root) / 2))  # fmt: skip
    assert QuadraticForm([root, -root], noncentrality=root).sf(0).exact == Fraction(1, 2)


def test_weights_come_in_any_container_and_merge():
    expected = chi2(3, 4).sf(Fraction(9, 2))
    for weights in ([2, 0, 2, 2], np.array([2.0, 0, 2, 2]), pd.Series([2, 0, 2, 2])):
        assert same(QuadraticForm(weights, noncentrality=[1, 9, 3, 0]).sf(9), expected)
    assert same(QuadraticForm(np.float64(2), df=[1, 2], noncentrality=2).sf(9), expected)


def test_the_callers_decimal_context_is_neither_used_nor_changed():
    with localcontext() as context:
        context.clear_flags()
        context.prec, context.Emax = 2, 3
        context.traps.update(dict.fromkeys(context.traps, True))
        value = QuadraticForm([3, 1], df=2).isf("1e-40").decimal(12)
        assert getcontext() is context
        assert not any(context.flags.values())
    assert value == (6 * reals.log("1.5e40")).decimal(12)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: t(0), "df is 0, but must be positive"),
        (lambda: chi2(1, -1), "nc is -1, but must not be negative"),
        (lambda: chi2(float("nan")), "df is nan"),
        (lambda: f(1, -2), "dfd is -2"),
        (lambda: t("1e-100"), "below the limit"),
        (lambda: f(1, 2, nc2=-1), "nc2 is -1"),
        (lambda: beta(1, "x"), "b is 'x'"),
        (lambda: chi2("inf"), "df is inf, but must be finite"),
        (lambda: marcum_q(1, 1, -1), "b is -1"),
        (lambda: QuadraticForm([1, "?"]), "weights[1] is '?'"),
        (lambda: QuadraticForm([1, 2], df=[1, 0]), "df[1] is 0"),
        (lambda: QuadraticForm([1, 2], df=[1]), "weights has 2, df has 1"),
        (lambda: QuadraticForm([0, 0]), "no value other than 0"),
        (lambda: QuadraticForm(1, sd=-1), "sd is -1"),
        (lambda: chi2(1).cdf(None), "x is None"),
        (lambda: chi2(1).ppf(2), "q is 2, but must be from 0 to 1"),
    ],
)
def test_a_bad_parameter_is_named(make, words):
    with refused(words):
        make()
