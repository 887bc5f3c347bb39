"""Each method with too few terms, nodes or bits, so that one error term at a time is the largest.

The enclosure must still hold. Where a bound is generous, it is also held to its formula in the
notes, so that shrinking it fails too.
"""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import count

import pytest

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.real import Real
from partition_ref.john import Setting, bounds
from partition_ref.john.fast import contour
from partition_ref.john.fast.contour import Contour
from partition_ref.john.fast.sinc_series import SincSeries, weights
from partition_ref.john.poisson_mean import PoissonMean
from tests.john.reference import MP, holds, mpf, noncentral_f, parameters, radius

truth = cache(noncentral_f)
SMALL, MIDDLE = Setting(3, 2, 3, distance=1), Setting(12, 9, 7, distance=3)


def near(ball, value):
    return abs(mpf(ball.ends()[1]) / value - 1) < 1e-9


@pytest.mark.parametrize(
    "setting", [SMALL, MIDDLE, Setting(1, 1, 1, distance="5.000001"), Setting(90, 2, 1, distance=4)]
)
def test_the_series_of_the_sinc_cut_short(setting):
    telling = 0
    for terms in (1, 2, 3, 5, 8, 13, 21, 40, 70):
        for bits in (*range(2, 31), 150):
            with suppress(TooWide):
                ball = SincSeries(terms, bits).enclose(setting)
                assert holds(ball, truth(setting))
                telling += radius(ball) < truth(setting)
    assert telling > 80


@pytest.mark.parametrize("terms", [3, 9, 30])
def test_the_remainder_of_the_sinc_is_that_of_the_notes(terms):
    _, _, eta, zeta = parameters(MIDDLE)
    y = (eta * zeta) ** 2 / (2 * (eta**2 + zeta**2 + MIDDLE.p - 1) + 4 * terms)
    stated = (MP.e * y / terms) ** terms
    assert stated <= radius(SincSeries(terms, 400).enclose(MIDDLE)) < 3 * stated


@pytest.mark.parametrize(("p", "a"), [(1, (7, 3)), (4, (90, 1)), (400, (1, 5))])
def test_the_weights_give_the_sum_to_within_their_rounding(p, a):
    def integral(i, j):
        x, y = i + MP.mpf(0.5), j + MP.mpf(p + 1) / 2
        return MP.beta(x, y) * MP.hyp1f1(x, x + y, -MP.mpf(a[0]) / a[1])

    square = MP.mpf(3) / 4 * a[0] ** 2 / a[1] ** 2
    most = 4 * MP.exp(square / (4 * MP.mpf(a[0]) / a[1] + 2 * (p - 1)))
    for terms in 1, 2, 7:
        total = MP.fsum((-square) ** k * integral(k, k) / MP.fac(2 * k + 1) for k in range(terms))
        for scale in (*range(12), 40):
            x, y = weights(p, a, (3, 4), (), terms, scale)
            assert abs(x * integral(0, 0) + y * integral(1, 0) - total * 2**scale) < most


def generating(setting, t):
    _, _, eta, zeta = parameters(setting)
    exponent = ((eta**2 + zeta**2) * t * t / 2 + eta * zeta * t) / (1 - t * t)
    return MP.exp(exponent) * (1 - t * t) ** (-MP.mpf(setting.p) / 2)


GOOD = Contour(300, 20, 1000, 300, Fraction(-3, 4), Fraction(1, 4), 90)


@pytest.mark.parametrize("right", ["-1/10", "0", "1/100", "1/4"])
@pytest.mark.parametrize("left", ["-31/100", "-3/4"])
def test_a_coarse_step(left, right):
    for step in (60, 150, 400):
        plan = replace(
            GOOD, step=step, nodes=60_000 // step, left=Fraction(left), right=Fraction(right)
        )
        ball = plan.enclose(MIDDLE)
        assert holds(ball, truth(MIDDLE))
        period = 2 * MP.pi * 1000 / step
        points = (mpf(left), mpf(right))
        copies = sum(generating(MIDDLE, d) / MP.expm1(abs(d + mpf("0.3")) * period) for d in points)
        assert copies <= radius(ball) <= 1.01 * copies


@pytest.mark.parametrize("nodes", [1, 2, 7, 30, 150])
def test_too_few_nodes(nodes):
    for setting in (SMALL, MIDDLE):
        plan, y = replace(GOOD, nodes=nodes), MP.mpf(nodes) / 50
        assert holds(plan.enclose(setting), truth(setting))
        c = mpf("-0.3")
        size = abs(generating(setting, MP.mpc(c, y)) / generating(setting, c))
        assert radius(plan.node_sum(setting)) >= size * (2 + max(0, MP.log(2 / y, 2)))


@pytest.mark.parametrize("p", [1, 2, 5])
@pytest.mark.parametrize("bits", [12, 17, 40])
def test_the_nodes_at_few_bits(p, bits):
    setting, plan, c = Setting(p, 9, 7, distance=3), replace(GOOD, bits=bits), mpf("-0.3")
    _, _, eta, zeta = parameters(setting)
    m1, m2 = (eta + zeta) ** 2 / 4, (eta - zeta) ** 2 / 4
    first, second, spread = contour.pole_masses(setting, bits)
    assert max(abs(first - m1 * 2**bits), abs(second - m2 * 2**bits)) <= spread
    assert 2 <= spread <= 3
    for height in range(20, 3000, 70):
        t = MP.mpc(c, MP.mpf(height) / 1000)
        factor = ((1 - c * c) / (1 - t * t)) ** (MP.mpf(p) / 2)
        x, y, error = plan.power_factor(p, height, bits)
        assert abs(MP.mpc(x, y) - factor * 2**bits) <= error == (7 * p if p % 2 else 5 * p // 2) - 3
        rest = generating(setting, t) / generating(setting, c) / factor
        masses = (first + 68, second + 68, 70)
        x, y, error = plan.exponent(masses, height)
        assert abs(MP.exp(MP.mpc(x, y) / 2**bits) - rest) * 2**bits <= error == 200 + 4
        x, y, error = plan.node(p, masses, height)
        assert abs(MP.mpc(x, y) - rest * factor * 2**bits) <= error > 3 + 204
    assert holds(plan.enclose(setting), truth(setting))


@pytest.mark.parametrize("p", [1, 2, 10**12 - 1])
def test_far_nodes_are_worked_out_to_fewer_bits(p):
    setting, plan = Setting(p, 10, 10, distance=100), Contour(3000, 1, 10**4, 1, -0.5, 0, 1000)
    masses = contour.pole_masses(setting, 1000)
    with MP.workdps(350):
        c = mpf("-0.3")
        for height in (1, 30, 300, 700, 900, 1000, 1200, 5000):
            t = MP.mpc(c, MP.mpf(height) / 10**4)
            x, y, error = plan.node(p, masses, height)
            expected = generating(setting, t) / generating(setting, c) * 2**1000
            assert abs(MP.mpc(x, y) - expected) <= error < 7 * p + 30


@pytest.mark.parametrize(
    ("real", "error", "zeros"),
    [
        ("0", 9, 0),
        ("-0.69", 9, 0),
        ("-0.7", 9, 1),
        ("-0.7", 2**95, 0),
        ("-7", 2**20, 10),
        ("-1000", 9, 60),
    ],
)
def test_leading_zeros_are_taken_out_of_an_exponent(real, error, zeros):
    x, y = int(Fraction(real) * 2**100), 3**70
    (a, b, spread), bits = contour.without_leading_zeros((x, y, error), 100, 40)
    assert (bits, a <= 0) == (100 - zeros, True)
    expected = (MP.mpc(x, y) + zeros * MP.log(2) * 2**100) / 2**zeros
    assert abs(MP.mpc(a, b) - expected) + MP.mpf(error) / 2**zeros <= spread
    assert 3 <= spread - (error >> zeros) <= 5


def test_the_errors_of_the_nodes_add_up(monkeypatch):
    monkeypatch.setattr(contour, "product", lambda *_: (0, 0, 600))
    plan = replace(GOOD, step=200, nodes=3, bits=20)
    # h/max(|c|, y) is 2/3, 1/2 and 1/3; and 2 + ⌈log₂(2/0.6)⌉ = 4.
    assert plan.node_sum(MIDDLE).fixed(-20)[1] == 1 + (400 + 300 + 200) + 3 * 2 + 600 * 4


def test_chernoffs_bound_from_a_poor_point():
    _, _, eta, zeta = parameters(MIDDLE)
    least = bounds.chernoff_bound(MIDDLE).mpf(30)
    for t in (Fraction(-k, 20) for k in range(12)):
        ball, value = bounds.least_value(MIDDLE, t, 100), generating(MIDDLE, mpf(t))
        assert holds(ball, least)
        slope = MP.diff(lambda t: MP.log(generating(MIDDLE, t)), mpf(t))
        assert radius(ball) >= value * slope**2 / (2 * (12 + (eta**2 + zeta**2) / 8))


def mean_of(w, g, p=3, growth=0):
    return PoissonMean(
        Real(w), p, lambda first, bits, _: (Ball.of(g(s), bits) for s in count(first)), growth
    )


@pytest.mark.parametrize("window", [(0, 19), (0, 24), (3, 90), (12, 90), (11, 21)])
def test_a_narrow_window(window):
    # The largest g allowed, and one that is 0 throughout the window.
    assert holds(mean_of(16, lambda s: 4 * (s + 3)).by_window(*window, 200), 4 * 19)
    first, last = window
    weights = [MP.exp(-16) * 16**s / MP.factorial(s) for s in range(200)]
    outside = sum(4 * (s + 3) * weights[s] for s in range(200) if not first <= s <= last)
    ball = mean_of(16, lambda s: 0).by_window(first, last, 200)
    assert holds(ball, outside)
    inside = sum(weights[first : last + 1])
    tails = weights[first] * first / (16 - first) + weights[last] * 16 / (last - 16)
    assert radius(ball) >= 4 * (last + 3) * tails / (inside - tails) * 0.999


@pytest.mark.parametrize("terms", [1, 2, 5, 12])
def test_newtons_series_cut_short(terms):
    w = Fraction(10**6 * 3 + 1, 3)
    expected = (1 - MP.exp(-mpf(w))) / mpf(w)  # The mean of 1/(S + 1).
    mean = mean_of(w, lambda s: Fraction(1, s + 1), growth=2)
    for bits in (20, 60, 300):
        assert holds(mean.by_differences(terms, bits), expected)
    size = MP.sqrt(mpf(w)) * (2 * mpf(w) + 3) * MP.exp(2)
    remainder = 4 * (terms + 1) * size * (6 * MP.sqrt(terms / mpf(w))) ** terms
    assert remainder <= radius(mean.by_differences(terms, 300)) <= 1.001 * remainder
    with pytest.raises(TooWide):
        mean_of(999, lambda s: 1).by_differences(terms, 50)


def test_newtons_series_at_full_length_and_with_rough_values():
    w = Fraction(10**12 * 3 + 1, 3)
    assert radius(mean_of(w, lambda s: Fraction(1, s + 1)).by_differences(16, 600)) < 1e-50
    assert holds(mean_of(w, lambda s: Fraction(1, s + 1)).by_differences(16, 600), 1 / w)

    def rough(first, bits, _):
        return (Ball((1 << 150) + (-1) ** s, 1, -150, bits) for s in count(first))

    assert holds(PoissonMean(Real(w), 3, rough).by_differences(9, 600), 1)


@pytest.mark.parametrize(
    "plan",
    [
        lambda: SincSeries(0, 50).enclose(SMALL),
        lambda: SincSeries(1, 50).enclose(MIDDLE),
        lambda: replace(GOOD, left=Fraction(-1)),
        lambda: replace(GOOD, left=Fraction(-3, 10)),
        lambda: replace(GOOD, right=Fraction(-3, 10)),
        lambda: replace(GOOD, right=Fraction(1)),
        lambda: replace(GOOD, offset=0),
        lambda: replace(GOOD, step=0),
        lambda: replace(GOOD, nodes=0),
        lambda: replace(GOOD, offset=-300, unit=-1000),
        lambda: bounds.least_value(MIDDLE, Fraction(-2), 50),
        lambda: mean_of(16, lambda s: 1).by_window(17, 90, 50),
        lambda: mean_of(16, lambda s: 1).by_window(0, 5, 50),
    ],
)
def test_a_plan_outside_its_proof_gives_no_ball(plan):
    with pytest.raises(TooWide):
        plan()
