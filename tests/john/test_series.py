"""John's own series, and the densities and integrals that lead to it."""

from decimal import Context, Decimal
from fractions import Fraction

import mpmath
import pytest

from partition_ref import john
from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.functions import pi
from partition_ref.john import Series, Setting, definitions
from partition_ref.john.series import falling_excesses
from tests.john.reference import MP, agrees, cases, holds, mpf, noncentral_f, parameters

SMALL = Setting(4, 2, 5, distance="1.5")


def test_the_small_rows_of_the_grid():
    rows = [(s, t) for s, t in cases("john-grid.csv") if s.n2 <= 50 and s.distance_squared <= 9]
    assert len(rows) == 54
    for setting, text in rows:
        expected = Context(50).plus(Decimal(text))
        assert john.series_probability(setting).decimal(50) == expected
        assert john.odd_series_probability(setting).decimal(50) == expected


@pytest.mark.parametrize(
    "cell", [(3, 1, 1, 12), (10**12, 10, 10, 1), (5, "inf", 3, 2), (2, 3, 4, 0)]
)
def test_the_series_where_it_cancels_or_degenerates(cell):
    setting = Setting(*cell[:3], distance=cell[3])
    assert john.series_probability(setting).decimal(30) == john.error_probability(setting).decimal(
        30
    )


@pytest.mark.parametrize("odd_only", [False, True])
def test_every_partial_sum_is_within_its_tail_bound(odd_only):
    for setting in (SMALL, Setting(1, 1, 1, distance=5), Setting(1, 1, 1, distance="0.1")):
        series, truth = Series(setting, odd_only), noncentral_f(setting)
        for n in range(20):
            gap = truth - series.partial_sum(n).mpf(65)
            assert abs(gap) <= MP.mpf(series.tail_bound(n).mpf(30)) + 1e-58
            assert abs(gap - series.remainder(n).mpf(65)) < 1e-55
        for bits in range(2, 30, 3):
            assert holds(series.total().ball(bits), truth)


@pytest.mark.parametrize("cell", [(2, 3, 4, 2), (3, 1, 1, 9), (8, 5, "inf", "0.3")])
def test_the_recurrence_gives_the_integrals_of_the_paper(cell):
    setting = Setting(*cell[:3], distance=cell[3])
    p, gamma = setting.p, definitions.half_gamma
    printed = [
        -definitions.h(s, p, setting.zeta) * gamma(p + s) / (gamma(p - 1) * gamma(s + 1))
        for s in range(15, 0, -2)
    ]
    for bits in 8, 20, 200:
        balls = list(falling_excesses(15, setting, bits))
        assert all(holds(x, g.mpf(70)) for x, g in zip(balls, printed, strict=True))
    assert balls[-1].radius << 150 < balls[-1].mid


@pytest.mark.parametrize("end", [9, 12, 25])
def test_a_series_that_is_cut_short_still_holds_the_error(end):
    parts = (Series(SMALL).every_second(first, end, True, 100) for first in (0, 1))
    assert holds(sum(parts), noncentral_f(SMALL))


@pytest.mark.parametrize(
    ("cell", "digits"),
    [((4, 20, 20, 3), 3000), ((5, 1500, 2000, 3), 1000), ((3, 11, 12, 36), 1000)],
)
def test_the_series_at_thousands_of_digits(cell, digits):
    setting = Setting(*cell[:3], distance=cell[3])
    expected = john.error_probability(setting).decimal(digits)
    assert john.series_probability(setting).decimal(digits) == expected
    assert john.odd_series_probability(setting).decimal(digits) == expected


def test_the_concavity_bound_at_hundreds_of_digits():
    printed = definitions.concavity_bound(SMALL.p, SMALL.w, SMALL.zeta)
    assert john.concavity_bound(SMALL).decimal(300) == printed.decimal(300)


def test_a_tiny_remainder_keeps_its_digits():
    series = Series(SMALL, odd_only=True)
    direct = sum(map(series.term, range(3000, 3012)))
    assert series.remainder(3000).decimal(25) == direct.decimal(25)


def test_the_tail_bound_is_the_geometric_series():
    w = parameters(SMALL)[2] ** 2 / 2
    seventh, eighth = (MP.exp(-w) * w ** (s / 2) / MP.gamma(s / 2 + 1) / 2 for s in (7, 8))
    assert agrees(Series(SMALL).tail_bound(7), (seventh + eighth) / (1 - w / 4.5))
    assert agrees(Series(SMALL, odd_only=True).tail_bound(3), seventh / (1 - w / 4.5))
    assert (Series(SMALL).tail_bound(0), Series(SMALL, True).tail_bound(0)) == (1, Fraction(1, 2))


@pytest.mark.parametrize("s", range(6))
def test_h_and_the_terms_against_the_integral(s):
    _, _, eta, zeta = parameters(SMALL)
    with MP.workdps(25):
        truth = MP.quad(
            lambda t: MP.sin(t) ** 2 * MP.cos(t) ** s * MP.ncdf(-zeta * MP.cos(t)), [0, MP.pi]
        )
    assert agrees(john.h(s, SMALL), truth, 20)
    assert agrees(john.h(s, SMALL), john.h_by_quadrature(s, SMALL, digits=20).value, 20)
    front = MP.exp(-(eta**2) / 2) / MP.sqrt(MP.pi) / MP.gamma(1.5) * MP.gamma((4 + s) / 2)
    term = front / MP.factorial(s) * (2 * eta**2) ** (s / 2) * truth
    assert agrees(Series(SMALL).term(s), term, 20)
    if s % 2:
        assert agrees(Series(SMALL, odd_only=True).term(s // 2), term, 20)


def test_values_on_or_beside_a_rounding_boundary():
    assert john.mean_cosine(1998, p=3).exact == Fraction(1999, 2000)
    assert Series(Setting(2, n=10**5, distance=2), odd_only=True).partial_sum(1) < Fraction(1, 2)
    far = Series(Setting(2, n=1, distance=300))
    assert far.partial_sum(1).decimal(9) == far.term(0).decimal(9)


def test_h_is_exact_where_it_is_rational():
    assert john.h(0, Setting(3, 1, 1, distance=1)).exact == 1
    assert john.h(3, Setting(4, 1, 1, distance=0)).exact == 0


@pytest.mark.parametrize(
    "call",
    [
        lambda: john.series_probability(p=3, n1=10**6, n2=10**6, distance=10),
        lambda: john.series_probability(p=3, n1=1, n2=1, distance=600),
        lambda: john.odd_series_probability(p=3, n1="inf", n2="inf", distance=1),
        lambda: john.series_probability(p=3, n=10**5, distance=4).decimal(10_000),
        lambda: john.probability_by_quadrature(Setting(3, 10**6, 10**6, distance=10)),
        lambda: john.h_by_quadrature(1, Setting(201, 1, 1, distance=1)),
    ],
)
def test_what_is_too_long_names_the_fast_route(call):
    with pytest.raises(WorkLimitError, match="error_probability"):
        call()


def test_a_density_or_an_h_that_is_too_long():
    with pytest.raises(WorkLimitError, match="30,000 terms"):
        john.h(1, Setting(3, 10, 10, distance=1000)).decimal(5)
    with pytest.raises(WorkLimitError, match="30,000 terms"):
        john.angle_density(1, Setting(3, 10**6, 10**6, distance=10))


@pytest.mark.parametrize("cell", [(2, 10, 10, 2), (200, 5, 50, 3), (3, 10, 10, 20)])
def test_quadrature_agrees_and_says_that_it_is_unproved(cell):
    setting, before = Setting(*cell[:3], distance=cell[3]), mpmath.mp.prec
    opinion = john.probability_by_quadrature(setting, digits=10)
    assert float(opinion) == pytest.approx(float(john.error_probability(setting)), rel=1e-10, abs=0)
    assert opinion.estimated_error < opinion.value * 1e-10
    assert "not proved" in str(opinion)
    assert mpmath.mp.prec == before


def test_the_pair_densities_factor_into_two_normal_laws():
    rho, delta, _, _ = parameters(SMALL)
    a, b, spread = 0.75, -0.5, MP.sqrt(1 - rho**2)
    assert agrees(
        john.first_pair_density(a, b, SMALL), MP.npdf(a) * MP.npdf(b, delta + rho * a, spread)
    )
    assert agrees(john.other_pair_density(a, b, SMALL), MP.npdf(a) * MP.npdf(b, rho * a, spread))


@pytest.mark.parametrize("p", [2, 3, 8])
@pytest.mark.parametrize("t", [0.25, 1.5, 3])
def test_each_density_follows_from_the_one_before(p, t):
    setting = Setting(p, 6, 5, distance=2)
    _, _, eta, zeta = parameters(setting)

    def polar(r):
        """(3.1), times the Jacobian 2r² sin t of (3.2)."""
        square, k = (r * MP.sin(t)) ** 2, MP.mpf(p - 1) / 2
        chi = square ** (k - 1) * MP.exp(-square / 2) / (2**k * MP.gamma(k))
        return MP.npdf(r * MP.cos(t), eta) * chi * 2 * r * r * MP.sin(t)

    component = john.component_density(2 * MP.cos(t), 4 * MP.sin(t) ** 2, setting)
    assert agrees(component, polar(2) / (8 * MP.sin(t)))
    assert agrees(john.polar_density(2, t, setting), polar(2))
    assert agrees(john.conditional_error(t, setting), MP.ncdf(-zeta * MP.cos(t)))
    with MP.workdps(25):
        truth = MP.quad(polar, [0, 2, 6, 20])
    assert agrees(john.angle_density(t, setting), truth, 18)


def test_the_angle_density_where_its_series_cancels():
    # At p = 2 it is the projected normal law folded onto [0, π], and here η = 30.
    setting = Setting(2, 200, 200, distance=3)
    assert agrees(
        john.angle_density(pi(), setting), 2 * MP.npdf(0) * (MP.npdf(30) - 30 * MP.ncdf(-30))
    )
    assert agrees(john.angle_density(pi() / 2, setting), 2 * MP.npdf(0) * MP.npdf(30))
    assert john.angle_density(0, Setting(3, 1, 1, distance=1)).exact == 0


def test_the_angle_density_where_its_argument_is_a_hidden_tie():
    # Here √2 η cos t is 0.0005 exactly. At p = 2 the density has a closed form in y = η cos t.
    setting = Setting(2, 1, "inf", distance_squared="5e-7")
    y, eta = mpf("0.0005") / MP.sqrt(2), MP.sqrt(mpf("5e-7") / (2 - MP.sqrt(2)))
    expected = MP.exp(-(eta**2) / 2) / MP.pi * (1 + y * MP.ncdf(y) / MP.npdf(y))
    assert agrees(john.angle_density(3 * pi() / 8, setting), expected)


LINE = Setting(1, 2, 2, distance=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: john.h(0, LINE), "p is 1"),
        (lambda: john.angle_density(1, LINE), "p is 1"),
        (lambda: john.polar_density(1, 1, LINE), "p is 1"),
        (lambda: john.component_density(1, 1, LINE), "p is 1"),
        (lambda: john.probability_by_quadrature(LINE), "p is 1"),
        (lambda: john.h(-1, SMALL), "s is -1"),
        (lambda: Series(SMALL).partial_sum(10_001), "n is"),
        (lambda: john.angle_density("3.1416", SMALL), "t is"),
        (lambda: john.conditional_error(-1, SMALL), "t is"),
        (lambda: john.polar_density(-1, 1, SMALL), "r is"),
        (lambda: john.component_density(1, -1, SMALL), "chi_squared is"),
        (lambda: john.component_density(1, 0, Setting(2, 1, 1, distance=1)), "chi_squared is"),
        (lambda: john.other_pair_density(0, 0, Setting(2, "inf", "inf", distance=1)), "no density"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()
