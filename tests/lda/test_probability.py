import csv
import math
import random
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest

import partition_ref as pr
from partition_ref import john, lda
from partition_ref.exact.ball import TooWide
from partition_ref.lda.angles import polar_moments
from partition_ref.lda.design import Design
from partition_ref.lda.series import ErrorSeries, TurnedSeries
from tests.helpers import refused

# Summed with Arb by another series, in Gegenbauer polynomials; or integrated, if Σ is known.
CELLS = list(csv.DictReader((Path(__file__).parents[1] / "fixtures/discriminants.csv").open()))
UNEQUAL = [(4, 3, 9, 2), (4, 9, 3, 2), (5, 2, 5, 1), (6, 1, 8, 3), (4, 5, 20, 0), (9, 6, 2, 3)]


def series_of(p, n1, n2, distance, n=None):
    design = Design.of(john.Setting(p, n1, n2, distance=distance), "linear", "pseudo-inverse")
    return ErrorSeries(design.setting.p, n or design.degrees, design.standard_form())


def by_quadrature(p, n1, n2, distance):
    """The mean of Φ(−X) over the length of u and the angles, by Gauss's rule in floats."""
    np, special = pytest.importorskip("numpy"), pytest.importorskip("scipy.special")

    def law(high, density, count=40):
        x, weights = np.polynomial.legendre.leggauss(count)
        x = (x + 1) * high / 2
        return x, weights * density(x) / (weights @ density(x))

    def beta(a, b):
        x, weights = law(np.pi / 2, lambda x: np.cos(x) ** (a - 1) * np.sin(x) ** (b - 1), 20)
        return np.cos(x), weights

    n, a = n1 + n2 - 2, math.sqrt(1 / n1 + 1 / n2)
    b = math.sqrt(1 + a * a / 4)
    rho = (1 / n2 - 1 / n1) / (2 * a * b)
    eta, root = distance / a, math.sqrt(1 - rho**2)
    kappa, zeta = rho / root, (distance / (2 * b) - rho * eta) / root
    if n >= p:
        cosines, chances = beta(n - p + 2, p - 1)
    else:
        pairs = zip(beta(n, p - n), beta(p - n + 2, n - 1), strict=True)
        cosines, chances = (np.outer(*pair).ravel() for pair in pairs)
    r, r_weights = law(eta + 9, lambda r: r ** (p - 1) * np.exp(-r * r / 2))
    t, t_weights = law(np.pi, lambda t: np.sin(t) ** (p - 2))
    side, side_weights = law(np.pi, lambda x: np.sin(x) ** (p - 3), 20)
    joint = np.outer(r_weights, t_weights) * np.exp(eta * np.outer(r, np.cos(t)))
    along = (kappa * r[:, None] + zeta * np.cos(t))[..., None]
    across = zeta * np.outer(np.sin(t), np.cos(side))
    errors = [
        np.sum(special.ndtr(-along * c - across * math.sqrt(1 - c * c)) @ side_weights * joint)
        for c in cosines
    ]
    return chances @ errors / joint.sum()


@pytest.mark.parametrize("cell", CELLS, ids=lambda cell: "-".join(list(cell.values())[:-1]))
def test_the_reference_values(cell):
    *given, (_, expected) = cell.items()
    assert lda.error_probability(**dict(given)).decimal(40) == Decimal(expected)


@pytest.mark.parametrize("cell", UNEQUAL)
def test_unequal_sizes_against_a_quadrature(cell):
    setting = john.Setting(*cell[:3], distance=cell[3])
    found = lda.error_probability(setting, covariance="pseudo-inverse")
    assert float(found) == pytest.approx(by_quadrature(*cell), abs=1e-10)


def by_inversion(p, n1, n2, distance, nodes=20):
    """Given c = cos α, the statistic is κc‖u‖² + u·v, with the mean of v turned by α.

    Its transform is inverted at some c, and the odd polynomial through those is averaged.
    """
    mp = mpmath.mp.clone()
    mp.dps = 40
    n, a = n1 + n2 - 2, mp.sqrt(mp.one / n1 + mp.one / n2)
    b = mp.sqrt(1 + a * a / 4)
    rho = (mp.one / n2 - mp.one / n1) / (2 * a * b)
    eta, root = distance / a, mp.sqrt(1 - rho**2)
    kappa, zeta = rho / root, (distance / (2 * b) - rho * eta) / root

    def integrand(c, s):
        t = mp.mpc(-0.3, mp.sinh(s) / 2)
        q, square = 1 - 2 * t * kappa * c - t * t, eta**2 + 2 * t * eta * zeta * c + (t * zeta) ** 2
        return -(mp.exp((square / q - eta**2) / 2) / (q ** (p / 2) * t)).real * mp.cosh(s) / 2

    def moment(k):
        laws = [(n - p + 2, p - 1)] if n >= p else [(n, p - n), (p - n + 2, n - 1)]
        return mp.fprod(mp.beta((i + k) / 2, j / 2) / mp.beta(i / 2, j / 2) for i, j in laws)

    cosines, powers = mp.linspace(0.1, 1, nodes), range(1, 2 * nodes, 2)
    midpoints = [(i + 0.5) / 32 for i in range(320)]
    values = [mp.fsum(integrand(c, s) for s in midpoints) / (32 * mp.pi) - 0.5 for c in cosines]
    polynomial = mp.lu_solve([[c**k for k in powers] for c in cosines], values)
    return pr.rational(0.5 + mp.fdot(polynomial, map(moment, powers)))


@pytest.mark.parametrize("cell", [(10, 20, 4, 2), (7, 1, 8, 3), (12, 3, 4, 2)])
def test_unequal_sizes_against_an_inverted_transform(cell):
    setting = john.Setting(*cell[:3], distance=cell[3])
    found = lda.error_probability(setting, covariance="pseudo-inverse").decimal(30)
    assert abs(Fraction(found) - by_inversion(*cell)) < Fraction(1, 10**27)


@pytest.mark.parametrize("cell", [(2, 1, 3, 1), (10, 20, 4, 2), (10, 4, 20, 5), (30, 5, 5, 3)])
def test_an_estimate_raises_the_error_of_johns_rule(cell):
    setting = john.Setting(*cell[:3], distance=cell[3])
    found = lda.error_probability(setting, rule="john", covariance="pseudo-inverse")
    assert found > john.error_probability(setting)


def test_lda_can_err_less_than_john_for_the_larger_sample():
    setting = john.Setting(10, 20, 4, distance=2)
    assert lda.error_probability(setting) < john.error_probability(setting)


@pytest.mark.parametrize("cell", [(10, 5, 1000, 12), (10, 1000, 5, 12), (2, 20, 20, 20)])
def test_the_first_plan_gives_the_bits_that_were_asked_for(cell):
    series = series_of(*cell)
    low, high = series.enclose(*series.plan(90)).ends()
    assert high - low < low / 2**90


def test_a_small_sample_at_a_large_distance_is_within_the_work_limit():
    terms, _ = series_of(1000, 12, 10**4, 40).plan(90)
    assert terms > 1000


def short_cells():
    """Each series with its true value. On 10⁵⁰ degrees of freedom, Σ is as good as known."""
    for cell in CELLS:
        rule, covariance, p, n1, n2, distance, cutoff, value = cell.values()
        if p != "1" and cutoff == "0" and Fraction(distance) <= 6 and (rule != "john" or n1 == n2):
            n = 10**50 if covariance == "known" else None
            yield series_of(p, n1, n2, distance, n), Fraction(value)


def test_unequal_sizes_tend_to_the_quadratic_form():
    cells = [(series, value) for series, value in short_cells() if series.n == 10**50]
    assert len(cells) == 16
    for series, value in cells:
        assert max(abs(end - value) for end in series.ball(140).ends()) < Fraction(1, 10**39)


def test_any_plan_gives_a_true_ball():
    draw, telling = random.Random(17), 0
    cells = [*short_cells(), *((series_of(*x), by_quadrature(*x)) for x in UNEQUAL[:5])]
    for series, value in cells:
        # Few terms try the remainder, and few bits try the rounding errors.
        plans = [(terms, 30) for terms in range(1, 9)]
        plans += [(draw.randint(1, 14), bits) for bits in range(2, 31)]
        for plan in plans:
            try:
                low, high = series.enclose(*plan).ends()
            except TooWide:
                continue
            assert low <= value <= high, (series, plan)
            telling += high - low < Fraction(1, 10)
    assert telling > 500


@pytest.mark.parametrize("cell", [(2, 2, 3), (5, 9, "0.7"), (30, 4, 5), (7, 10**6, 9)])
def test_the_two_series_agree_at_equal_sizes(cell):
    p, n, distance = cell
    turned = TurnedSeries(john.Setting(p, n=n, distance=distance), 2 * n - 2)
    truth = series_of(p, n, n, distance).ball(200)
    for bits in (*range(2, 31), 180):
        assert not (difference := truth - turned.ball(bits)).sign
    assert difference.magnitude < truth.magnitude - 170


@pytest.mark.parametrize(("p", "eta"), [(2, "1/8"), (3, "2"), (7, "0"), (6, "30")])
def test_the_polar_moments_against_their_integrals(p, eta):
    def integral(i, c):
        def over_r(t):
            x = e * mpmath.cos(t)
            radial = mpmath.gamma(p + i) * mpmath.exp(x * x / 4) * mpmath.pcfd(-p - i, -x)
            return radial * mpmath.cos(t) ** c * mpmath.sin(t) ** (p - 2)

        return mpmath.quad(over_r, [0, 0.2, 0.5, 1, mpmath.pi], method="gauss-legendre")

    e = mpmath.mpf(float(Fraction(eta)))
    cosines, lengths = polar_moments(p, pr.Real(eta), 4, 80)
    whole = integral(0, 0)
    for layer, power in ((cosines, (0, 7)), (lengths, (1, 6))):
        assert layer.means[3] / 2**80 == pytest.approx(float(integral(*power) / whole), abs=1e-10)


@pytest.mark.parametrize(("p", "eta"), [(2, "1/8"), (3, "2"), (40, "1/3"), (6, "7")])
def test_the_polar_moments_hold_johns_series_for_them(p, eta, monkeypatch):
    def integral(i, c):
        """Of rⁱ cosᶜt against the density (3.3), with exp(ηr cos t) expanded."""
        return mpmath.fsum(
            mpmath.mpf(eta) ** s
            / mpmath.factorial(s)
            * mpmath.sqrt(2) ** (i + s)
            * mpmath.gamma((p + i + s) / 2)
            * mpmath.beta((c + s + 1) / 2, (p - 1) / 2)
            for s in range(c % 2, 300, 2)
        )

    with mpmath.workdps(50):
        whole = integral(0, 0)
        truths = [
            [pr.rational(integral(i, 2 * k + 1 - i) / whole) for k in range(8)] for i in (0, 1)
        ]
    monkeypatch.setattr("partition_ref.lda.angles.bits_lost", lambda *_: 0)
    for bits in 20, 30, 60, 120:
        for ours, true in zip(polar_moments(p, pr.Real(eta), 8, bits), truths, strict=True):
            pairs = zip(ours.means, true, strict=True)
            assert max(abs(x - y * 2**bits) for x, y in pairs) <= ours.error


@pytest.mark.parametrize(("p", "eta"), [(2, "1/8"), (3, "2"), (40, "1/3"), (6, "30"), (9, "1e9")])
def test_the_polar_moments_keep_their_errors_without_guard_bits(p, eta, monkeypatch):
    fine = polar_moments(p, pr.Real(eta), 12, 300)
    monkeypatch.setattr("partition_ref.lda.angles.bits_lost", lambda *_: 0)
    for bits in 20, 30, 60, 120:
        for ours, true in zip(polar_moments(p, pr.Real(eta), 12, bits), fine, strict=True):
            pairs = zip(ours.means, true.means, strict=True)
            assert max(abs(x - (y >> 300 - bits)) for x, y in pairs) <= ours.error


@pytest.mark.parametrize(
    "cell", [(1000, 501, 501, 40), (999, 501, 501, "0.001"), (1000, 10**6, 10**6, 40)]
)
def test_the_corners_lie_between_johns_error_and_a_half(cell):
    setting = john.Setting(*cell[:3], distance=cell[3])
    known = john.error_probability(setting).decimal(15)
    assert known < lda.error_probability(setting).decimal(15) < 0.5


def test_exact_values():
    assert lda.error_probability(p=3, n=10, distance=0).exact == Fraction(1, 2)
    assert lda.error_probability(p=3, n1=4, n2=9, distance=0, rule="john").exact == Fraction(1, 2)
    assert lda.overall_error(p=3, n1=4, n2=9, distance=0).exact == Fraction(1, 2)
    blind = {"p": 3, "n": "inf", "distance": 0}
    assert lda.overall_error(**blind, prior="0.1").exact == Fraction(1, 10)
    assert lda.overall_error(**blind, prior="0.9").exact == Fraction(1, 10)
    assert lda.error_probability(p=3, n=10, distance="1e-500") < Fraction(1, 2)


def test_with_everything_known_the_priors_cutoff_gives_the_bayes_risk():
    known = {"p": 4, "n": "inf", "distance": 2, "prior": "0.1"}
    risk = lda.bayes_risk(distance=2, prior="0.1").decimal(30)
    assert (lda.overall_error(**known).decimal(30), round(risk, 5)) == (risk, Decimal("0.07006"))
    assert lda.overall_error(**known, cutoff=2) > risk


def test_the_overall_error_swaps_the_sizes_and_the_cutoff():
    setting = {"p": 3, "distance": 2, "covariance": "known"}
    other = lda.error_probability(**setting, n1=20, n2=5, cutoff="-1.5")
    first = Fraction("0.4556848010123965428136477159378240214159")
    found = lda.overall_error(**setting, n1=5, n2=20, cutoff="1.5", prior="1/4")
    assert found.decimal(35) == (first / 4 + other * Fraction(3, 4)).decimal(35)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"rule": "qda"}, "`rule` is 'qda', but must be one of linear, john"),
        ({"covariance": None}, "`covariance` is None"),
        ({"p": 19}, "N₁ + N₂ − 2 = 18 is below p = 19"),
        ({"n": 1, "covariance": "pseudo-inverse"}, "no estimate of Σ"),
        ({"cutoff": 1, "rule": "john", "covariance": "known"}, "John's rule has no `cutoff`"),
        ({"cutoff": "inf"}, "cutoff"),
    ],
)
def test_refusals(changes, words):
    with refused(words):
        lda.error_probability(**{"p": 3, "n": 10, "distance": 2} | changes)


def test_a_certain_prior_has_no_cutoff():
    with refused("the cutoff is infinite", "not-finite"):
        lda.prior_cutoff(1)


@pytest.mark.parametrize(("n1", "n2"), [(1, 1), (1, 3), (3, 1)])
@pytest.mark.parametrize(("method", "order"), [("okamoto", 2), ("deev-raudys", 1)])
def test_an_approximation_is_off_by_its_stated_order(method, order, n1, n2):
    def off(n):
        p = 5 if method == "okamoto" else n // 2
        setting = john.Setting(p, n1 * n, n2 * n, distance="2.5")
        return float(lda.approximation(method, setting)) - float(lda.error_probability(setting))

    assert off(400) / off(4000) == pytest.approx(10**order, rel=0.03)


def test_an_approximation_is_marked():
    rough = lda.approximation("okamoto", p=3, n=10, distance=2)
    assert ("approximation" in str(rough), isinstance(rough, pr.Real)) == (True, False)
    with refused("above 0"):
        lda.approximation("okamoto", p=3, n=10, distance=0)
    with refused("singular"):
        lda.approximation("deev-raudys", p=30, n=10, distance=1)
