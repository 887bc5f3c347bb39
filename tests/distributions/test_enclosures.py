"""Containment at 2 to 30 bits against Arb, where a weak bound shows; and each bound by itself."""

import random
from fractions import Fraction
from functools import partial
from itertools import pairwise

import mpmath
import pytest
from laws_random import KINDS, misses, random_case, reference

from partition_ref import reals
from partition_ref.distributions import QuadraticForm, opposite_tail, path
from partition_ref.distributions.contour import by_contour
from partition_ref.distributions.exponent import Exponent, ScaledTerm
from partition_ref.distributions.integrand import Integrand
from partition_ref.distributions.landscape import UNIT, Arc, Landscape
from partition_ref.distributions.mixture import PoissonMixture
from partition_ref.distributions.saddle import saddle_frame
from partition_ref.distributions.small_terms import LogSeries
from partition_ref.exact import fixed_point, special
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.extrapolation import extrapolated_sum
from partition_ref.exact.numbers import rational
from partition_ref.exact.real import Real

MP = mpmath.MPContext()
MP.dps = 60


def holds(ball, value):
    low, high = ball.ends()
    return low <= rational(value) <= high


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("has_series", [True, False], ids=["usual", "no series"])
def test_every_precision_holds_arbs_value(kind, has_series, monkeypatch):
    if not has_series:
        for method in "tail", "slope", "tangent":
            monkeypatch.setattr(PoissonMixture, method, lambda *_: None)
    draw, balls = random.Random(f"{kind} {has_series}"), 0
    for _ in range(12):
        law, function, x, method = random_case(draw, kind, top=2)
        value, truth = partial(getattr(law, function), x), reference(method)
        for bits in (draw.randint(2, 8), draw.randint(9, 30), 110):
            assert not misses(value, truth, bits), (law, function, x, bits)
        ball = value().ball(24)
        balls += ball.radius << 12 < ball.mid
    assert balls >= 11  # Wide balls would hold anything.


@pytest.mark.parametrize("strip", path._STRIPS)
@pytest.mark.parametrize("flaw", ["coarse", "short"])
def test_every_strip_is_true_when_it_is_badly_planned(strip, flaw, monkeypatch):
    """The trapezoid's own error is then far above the rounding, and only its bound covers it."""
    nodes = path._Strip._nodes
    monkeypatch.setattr(path, "_STRIPS", (strip,))
    if flaw == "coarse":
        monkeypatch.setattr(path._Strip, "_nodes", lambda *given: nodes(*given) // 3)
    else:
        monkeypatch.setattr(path._Strip, "_may_end_at", lambda _, end: end >= 9 * UNIT)
    law, x = QuadraticForm([3, -1], df=2), 5 * (strip[1] > 0) - 5 * (strip[1] < 0)
    truth = 3 * MP.exp(MP.mpf(-5) / 6) / 4 if x > 0 else MP.exp(MP.mpf(x) / 2) / 4
    if not x:  # Without a drift there are no caps, so take a tail that dies by its many degrees.
        law, x, truth = QuadraticForm(1, df=40), 60, MP.gammainc(20, 30, regularized=True)
    ball = by_contour(law.form, Real(x), 1 if x > 0 else -1, False, 90)
    assert holds(ball, truth)
    if strip in ((0, 4, 9), (-9, -4, 0)):  # These suit the law, so their bounds are not idle.
        assert not holds(Ball(ball.mid, ball.radius >> 24, ball.exponent, 99), truth)


def test_the_rise_on_a_ray_past_a_strong_singularity():
    zero, a, m = (Ball.of(x, 99) for x in (0, Fraction(1, 2), 500))
    phi = Exponent(zero, zero, [ScaledTerm(a, m, zero)], [], 64)
    # At z = 4 + 2i, m/(1 − az) has the real part −250, and far above it 0.
    assert 250 <= phi.rise(4 << 64, 2 << 64) <= 251
    assert phi.rise(1 << 64, 2 << 64) <= 1


@pytest.mark.parametrize("bits", [6, 9, 16, 30, 100])
def test_the_series_of_small_terms_on_the_edge_of_its_disc(bits):
    draw, one = random.Random(bits), 1 << bits
    for least in -one >> 4, 0, one >> 4:  # With one sign, no floors cancel.
        numbers = [draw.randint(least, one >> 4) for _ in range(50)]
        for x, y in (4 * one, 0), (-4 * one, 0), (0, 4 * one), (3 * one, 2 * one):
            real, imag, error = LogSeries(numbers, 2, bits).at(x, y)
            truth = MP.fsum(MP.log(1 - a * MP.mpc(x, y) / one**2) for a in numbers)
            assert abs(MP.mpc(real, imag) - truth * one) <= error < 100 * bits + 500


@pytest.mark.parametrize(("m", "kappa"), [(10**5, 0), (0, 10**5)])
def test_the_bulge_of_many_small_terms(m, kappa):
    zero, *term = (Ball.of(x, 99) for x in (0, Fraction(1, 257), m, kappa))
    phi = Exponent(zero, zero, [ScaledTerm(*term)] * 50, [], 64)
    bulge = phi.bulge([(55 << 64, 1 << 64), (52 << 64, 1 << 64), (52 << 64, 5 << 64)])
    # The triangle lies in a disc of radius 2.5, and Φ″ is greatest at its corner z = 55 + i.
    gap = abs(1 - MP.mpc(55, 1) / 257)
    least = 50 * (kappa + 2 * m / gap) / (257 * gap) ** 2 * 2.5**2 / 2
    assert least <= bulge < 1.3 * least
    assert not phi._parts[6].terms


def test_the_opposite_tail_with_a_coarse_step(monkeypatch):
    step = opposite_tail.step_and_error
    monkeypatch.setattr(opposite_tail, "step_and_error", lambda power, bits: step(power, bits // 4))
    slope = 1 / MP.sqrt(3)
    truth = MP.ncdf(-1) - slope * MP.exp(MP.mpf(-1) / 3) * MP.ncdf(-slope)
    assert holds(opposite_tail.OppositeTail(Real(2), Real(1), Real(1), False).enclose(60), truth)


def test_a_march_bounds_what_it_leaves_out():
    values = (Ball.of(Fraction(9, 10) ** n, 60) for n in range(999))
    total, finished = opposite_tail._march(values, 10, None)
    assert (finished, holds(total, 10)) == (True, True)


def integrand_and_exponent(draw, is_long):
    count, finest = (150, 7) if is_long else (draw.randint(1, 30), 3)
    weights = [
        Fraction(draw.randint(-99, 99) or 1, 10 ** draw.randint(0, finest)) for _ in range(count)
    ]
    df = [draw.choice([1, 1, 2, Fraction(1, 3), 40]) for _ in weights]
    nc = [draw.choice([0, 3, 500]) for _ in weights]
    form, x = QuadraticForm([1, *weights], [1, *df], [0, *nc], draw.choice([0, 2])).form, 50
    frame = saddle_frame(form, Real(x), 1, 30)
    c, unit = (MP.mpf(v.numerator) / v.denominator for v in frame[:2])
    terms = [[number.mpf(60) for number in term] for term in form.terms]

    def log_integrand(t):
        parts = (
            MP.mpf(nc) * w * t / (1 - 2 * t * w) - MP.log(1 - 2 * t * w) * k / 2
            for w, k, nc in terms
        )
        return MP.fsum(parts) + (form.sd.exact.numerator * t) ** 2 / 2 - t * x - MP.log(t)

    return Integrand(
        form, Real(x), frame, False
    ), lambda z: log_integrand(c + unit * z) - log_integrand(c)


def point(e, tilt):
    s, theta = MP.log(MP.mpf(e) / UNIT), 2 * MP.atan(MP.mpf(tilt) / UNIT)
    return MP.mpc(MP.cosh(s) * MP.sin(theta), MP.sinh(s) * MP.cos(theta))


def lower_sum(exponent, points):
    """log₂ of about ∫ |exp Φ| |dz| along the points, and rather less."""
    sizes = [MP.exp(exponent(z).real) for z in points]
    steps = zip(pairwise(sizes), pairwise(points), strict=True)
    return MP.log(MP.fsum(min(ends) * abs(b - a) for ends, (a, b) in steps), 2)


@pytest.mark.parametrize("seed", range(15))
def test_the_exponent_its_branch_and_its_bounds(seed):
    draw, is_long = random.Random(seed), seed >= 12
    integrand, exponent = integrand_and_exponent(draw, is_long)
    landscape, phi = Landscape(integrand), integrand.rough
    e, tilt = UNIT * draw.choice([3, 9, 500]), draw.choice([-9, -4, 4, 9]) * UNIT // 12
    real, imag, error = phi.at(*Arc(e, e, tilt, tilt).apex(phi.bits), 2, 40)
    assert abs(MP.mpc(real, imag) - exponent(point(e, tilt)) * 2**phi.bits) <= error < 2**90
    assert any(series for parts in phi._parts.values() for *_, series in parts.groups) == is_long
    for first, second, start, stop in (Arc(e // 3, e, tilt, tilt), Arc(e, e, 0, tilt)):
        shares = [MP.mpf(i) / 40 for i in range(41)]
        points = [point(first + (second - first) * s, start + (stop - start) * s) for s in shares]
        bounds = list(landscape.cover(Arc(first, second, start, stop), 10**9))
        assert lower_sum(exponent, points) <= path._log2_of_sum(bounds)
    tilt = max(-UNIT // 3, min(UNIT // 3, tilt))
    ray = [point(e, tilt) + 1j * (1.3**k - 1) / 64 for k in range(80)]
    assert lower_sum(exponent, ray) <= landscape.remainder(e, tilt)


@pytest.mark.parametrize("bits", [8, 12, 30, 60, 190])
def test_the_complex_logarithm(bits):
    draw, one, found = random.Random(bits), 1 << bits, 0
    for _ in range(200):
        large, other = draw.randrange(one, 2 * one), draw.randrange(2 * one)
        x, y = draw.choice([(large, other), (other, large), (other, -large), (large, 0)])
        try:
            real, imag, error = fixed_point.logarithm(x, y, bits)
        except TooWide:
            continue
        assert abs(MP.mpc(real, imag) - MP.log(MP.mpc(x, y) / one) * one) <= error
        found += 1
    assert found > 100 or bits == 8


@pytest.mark.parametrize("x", ["1/1000", "1/2", "1", "7/3", "50", "1e15"])
def test_log_gamma(x):
    x = Fraction(x)
    truth = MP.loggamma(MP.mpf(x.numerator) / x.denominator)
    assert all(holds(special.log_gamma(Ball.of(x, bits)), truth) for bits in (6, 12, 30, 150))
    ball = special.log_gamma(Ball.of(x, 150))
    assert ball.radius.bit_length() + ball.exponent < max(0, ball.magnitude) - 135


@pytest.mark.parametrize("power", ["1/1000", "1", "5"])
@pytest.mark.parametrize("bits", [2, 6, 20, 100])
def test_extrapolation_with_coefficients_as_large_as_allowed(power, bits):
    """fₙ = r₀ⁿ/(1 − qⁿ/4) has cₖ = 4⁻ᵏ."""
    p, h = Real(power), Real("1/3")

    def terms(count, precision):
        values = (reals.exp(-p * h * n) / (1 - reals.exp(-h * n) / 4) for n in range(count))
        return [value.ball(precision) for value in values]

    truth = MP.fsum(4.0**-k / -MP.expm1(-(MP.mpf(p.mpf(60)) + k) / 3) for k in range(110))
    ball = extrapolated_sum(terms, p, h, Ball.of(1, 60), bits)
    assert holds(ball, truth)
    assert ball.radius.bit_length() + ball.exponent < 4 - bits
