"""Each method with too few terms, nodes or bits, so that one error term at a time is the largest.

The enclosure must still hold. Where a bound is generous, it is also held to its formula in the
notes, so that shrinking it fails too.
"""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import count

import pytest

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.real import Real
from partition_ref.john import Setting, bounds
from partition_ref.john.fast import asymptotic_series, contour, power_series
from partition_ref.john.fast.asymptotic_series import AsymptoticSeries
from partition_ref.john.fast.contour import Contour
from partition_ref.john.fast.generating_function import error_from_integral
from partition_ref.john.fast.power_series import PowerSeries
from partition_ref.john.poisson_mean import PoissonMean
from tests.john.reference import MP, holds, mpf, noncentral_f, parameters, radius

truth = cache(noncentral_f)
SMALL, MIDDLE = Setting(3, 2, 3, distance=1), Setting(12, 9, 7, distance=3)
A, B_SQUARED = Fraction(7, 3), Fraction(5, 2)


def near(ball, value):
    return abs(mpf(ball.ends()[1]) / value - 1) < 1e-9


def test_shortened_coefficients_are_paid_for():
    setting = Setting(3, 2, 3, distance="1.0000001")
    _, _, eta, zeta = parameters(setting)
    seen = []

    def integral(a, b_squared):
        seen.extend([mpf(a) - (eta**2 + zeta**2) / 2, mpf(b_squared) - (eta * zeta) ** 2])
        return Ball.of(1, 100)

    ball = error_from_integral(setting, integral, 10)
    assert all(-(2**-10) < change < 0 for change in seen)
    assert radius(ball) >= eta * zeta / MP.pi * 2**-10


@pytest.mark.parametrize("setting", [SMALL, MIDDLE])
def test_the_two_series_cut_short(setting):
    for terms in (1, 2, 3, 5, 8, 13, 21, 40, 70):
        for bits in (4, 12, 150):
            for r in (Fraction(3, 2), Fraction(9)):
                assert holds(PowerSeries(terms, r, bits).enclose(setting), truth(setting))
                assert holds(AsymptoticSeries(terms, 1 / r, bits).enclose(setting), truth(setting))


def test_the_truncation_bounds_are_those_of_the_notes():
    b = MP.sqrt(mpf(B_SQUARED))
    tail = MP.exp(3 * mpf(A) + b * MP.sqrt(12)) / 3**9 * 3 / 2
    assert near(PowerSeries(9, Fraction(3), 50).tail(A, B_SQUARED), tail)
    size = MP.exp(5 * 0.25 / (2 * 0.5) + b * MP.sqrt(0.75))
    remainder = 10 * size * 2 * (9 / MP.e / (0.5 * 40)) ** 9
    plan = AsymptoticSeries(9, Fraction(1, 2), 50)
    assert near(plan.remainder(Fraction(5), Fraction(40), B_SQUARED), remainder)
    integral = plan.integral(11, Fraction(35), B_SQUARED)
    assert radius(integral) >= remainder * MP.sqrt(MP.pi / 40) / 2 * 0.999
    last_moment = MP.beta(0.5, (3 + 2 * 8 + 1) / 2) / 2
    integral = PowerSeries(9, Fraction(3), 50).integral(3, A, B_SQUARED)
    assert radius(integral) >= tail * last_moment * MP.exp(-mpf(A)) * 0.999


SUMS = [
    lambda terms, scale: power_series.weighted_sum(3, A, B_SQUARED, terms, scale),
    lambda terms, scale: asymptotic_series.moment_sum(
        Fraction(3, 2), A + 2, B_SQUARED, terms, scale
    ),
]


@pytest.mark.parametrize("total", SUMS)
def test_the_rounding_error_of_each_recurrence(total):
    for terms in range(1, 25):
        exact = Fraction(total(terms, 400), 2**400)
        for scale in range(12):
            assert abs(total(terms, scale) - exact * 2**scale) <= total(terms, None) + 1e-50


def test_the_rounding_bounds_worked_by_hand():
    # Step 1: g = 2, f = 2//3 + 2 = 2, and the total is 4.
    # Step 2: g = (14 + 10)//2 + 2 = 14, f = (28 + 8 + 14 + 4)//5 + 2 = 12; 4 + 4//6 + 2 + 12 = 18.
    # Step 3: g = (98 + 5·16)//3 + 2 = 61, f = (14·14 + 72 + 61 + 28)//7 + 2 = 53; 18 + 2 + 2 + 53.
    bounds = [power_series.weighted_sum(3, Fraction(7), Fraction(10), n, None) for n in (2, 3, 4)]
    assert bounds == [4, 18, 75]
    # Step 1: all five are 2, g = (4 + 5·12)//1 + 2 = 66, h = (4 + 8 + 66 + 4)//3 + 2 = 29.
    # Step 2, times 3/2: h = 45, 5, 5 and g = 101, 5. Then g = (101 + 10 + 5·70)//2 + 2 = 232,
    # and h = (180 + 20 + 232 + 202)//5 + 2 = 128.
    two, one, ten = Fraction(2), Fraction(1), Fraction(10)
    assert [asymptotic_series.moment_sum(two, one, ten, n, None) for n in (2, 3)] == [29, 157]


@pytest.mark.parametrize(
    ("module", "name", "plan"),
    [
        (power_series, "weighted_sum", PowerSeries(200, Fraction(8), 30)),
        (asymptotic_series, "moment_sum", AsymptoticSeries(12, Fraction(1, 8), 30)),
    ],
)
def test_a_recurrences_rounding_error_is_passed_on(monkeypatch, module, name, plan):
    setting = SMALL if module is power_series else Setting(3, 10**6, 10**6, distance="0.1")
    honest, total = replace(plan, bits=90).enclose(setting), getattr(module, name)

    def sloppy(*arguments):
        """Miss by as much as the bound admits to."""
        return total(*arguments) + 2**100 - 2**90

    monkeypatch.setattr(module, name, sloppy)
    low, high = plan.enclose(setting).ends()
    assert all(low <= end <= high for end in honest.ends())


def test_the_power_series_scales_its_rounding_error(monkeypatch):
    monkeypatch.setattr(power_series, "weighted_sum", lambda *given: 0 if given[-1] else 1000)
    # The unit is 2**−(30 + 10 − 3): the bits asked for, those of 1000, and ⌊1.44a⌋.
    expected = 1000 * 2**-37 * MP.beta(0.5, 201) / 2 * MP.exp(-mpf(A))
    assert radius(PowerSeries(200, Fraction(8), 30).integral(3, A, B_SQUARED)) >= expected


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
        lambda: PowerSeries(5, Fraction(1), 50),
        lambda: AsymptoticSeries(5, Fraction(1), 50),
        lambda: AsymptoticSeries(5, Fraction(0), 50),
        lambda: replace(GOOD, left=Fraction(-1)),
        lambda: replace(GOOD, left=Fraction(-3, 10)),
        lambda: replace(GOOD, right=Fraction(-3, 10)),
        lambda: replace(GOOD, right=Fraction(1)),
        lambda: replace(GOOD, offset=0),
        lambda: replace(GOOD, step=0),
        lambda: replace(GOOD, nodes=0),
        lambda: replace(GOOD, offset=-300, unit=-1000),
        lambda: PowerSeries(0, Fraction(2), 50),
        lambda: AsymptoticSeries(0, Fraction(1, 2), 50),
        lambda: bounds.least_value(MIDDLE, Fraction(-2), 50),
        lambda: mean_of(16, lambda s: 1).by_window(17, 90, 50),
        lambda: mean_of(16, lambda s: 1).by_window(0, 5, 50),
    ],
)
def test_a_plan_outside_its_proof_gives_no_ball(plan):
    with pytest.raises(TooWide):
        plan()
