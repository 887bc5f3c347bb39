import csv
import random
from decimal import Decimal
from fractions import Fraction
from itertools import product
from pathlib import Path

import mpmath as mp
import pytest

import partition_ref as pr
from partition_ref import john
from partition_ref.catalogue import FAMILIES
from partition_ref.john.many_populations import _enclose_error
from partition_ref.john.triples.heights import UNBOUNDED, Sector, Span, Surface
from partition_ref.john.triples.transform import Centre, Triple, saddle
from tests.helpers import refused

ROWS = list(csv.DictReader((Path(__file__).parents[1] / "fixtures/three-populations.csv").open()))
INF = "inf"
Q = mp.ncdf(-1)


def model(p, sizes, *means):
    """Σ = I, and the first mean is 0."""
    rows = [[*mean, *[0] * p][:p] for mean in [(), *means]]
    return rows, sizes, [[int(i == j) for j in range(p)] for i in range(p)]


def model_of(row):
    sizes = [row["n1"], row["n2"], row["n3"]]
    return model(int(row["p"]), sizes, [row["a"]], [row["b"], row["c"]])


def holds(ball, value, slack=1e-10):
    low, high = ball.ends()
    return low - slack <= float(value) <= high + slack


@pytest.mark.parametrize("row", ROWS)
def test_the_values_of_a_quadrature_in_floats(row):
    found = john.population_error(*model_of(row)).decimal(places=5)
    assert found == round(Decimal(row["probability"]), 5)


@pytest.mark.parametrize(("row", "bits"), list(zip(ROWS, range(8, 32, 2), strict=True)))
def test_a_ball_of_few_bits_holds_the_value(row, bits):
    ball = john.population_error(*model_of(row)).ball(bits)
    assert holds(ball, row["probability"])
    assert ball.radius << max(0, bits - 14) <= 4 * ball.mid


@pytest.mark.parametrize("signs", list(product((1, -1), repeat=2)))
def test_every_quadrant_gives_the_same_error(signs):
    """The row 10, 20, 20, 3, 2, 1, 2.5."""
    shrinkages = Fraction(20, 21), Fraction(20, 21), Fraction(3, 4)
    triple = Triple(10, shrinkages, (Fraction(4), Fraction(29, 4), Fraction(29, 4)))
    centre = Centre(triple, (Fraction(signs[0], 9), Fraction(signs[1], 16)))
    pairs = [error.ball(40) for error in john.pairwise_errors(*model_of(ROWS[5])).values()]
    ball = _enclose_error(centre, 30, *pairs)
    assert holds(ball, ROWS[5]["probability"])
    assert ball.radius << 16 < ball.mid


def test_twenty_digits_for_known_means():
    """x loses if its first coordinate passes 1, or the sum of the two does."""
    with mp.workdps(30):
        true = 1 - mp.quad(lambda x: mp.npdf(x) * mp.ncdf(1 - x), [-mp.inf, -3, 0, 1])
        found = john.population_error(*model(2, [INF] * 3, [2], [1, 1])).decimal(20)
        assert found == Decimal(mp.nstr(true, 20, strip_zeros=False))


@pytest.mark.parametrize("is_own", [True, False])
def test_one_estimated_mean_on_a_line(is_own):
    """Given x, only one score is random. These need a bent sector."""

    def wins(x):
        if is_own:  # The sample mean, of variance 1/3, must be this near to x.
            reach = min(abs(x - 1), abs(x + 2)) * mp.sqrt(mp.mpf(4) / 3)
            return mp.ncdf(mp.sqrt(3) * (x + reach)) - mp.ncdf(mp.sqrt(3) * (x - reach))
        reach = abs(x) * mp.sqrt(mp.mpf(4) / 3)
        near = mp.ncdf(mp.sqrt(3) * (x - 1 + reach)) - mp.ncdf(mp.sqrt(3) * (x - 1 - reach))
        return (1 - near) * (x > -1)

    true = 1 - mp.quad(lambda x: mp.npdf(x) * wins(x), [-9, -2, -1, -0.5, 0, 1, 3, 9])
    sizes = [3, INF, INF] if is_own else [INF, 3, INF]
    ball = john.population_error(*model(1, sizes, [1], [-2])).ball(24)
    assert holds(ball, true)
    assert ball.radius << 11 < ball.mid


def test_at_distance_zero_the_three_chances_to_win_add_up_to_one():
    same = model(5, [1, 4, INF], [0], [0])
    total = sum(john.population_error(*same, i) for i in range(3))
    assert total.decimal(places=5) == 2
    assert john.population_error(*model(5, [4, 4, 4], [0], [0])).exact == Fraction(2, 3)


def test_a_far_rival_changes_nothing():
    pair = john.error_probability(p=3, n1=5, n2=8, distance=2).decimal(60)
    assert john.population_error(*model(3, [5, 8, 9], [2], [0, 90])).decimal(60) == pair
    assert john.population_error(*model(3, [5, 8], [2])).decimal(60) == pair


def test_known_means_on_a_line():
    assert float(john.population_error(*model(2, [INF] * 3, [2], [5]))) == pytest.approx(Q)
    assert float(john.population_error(*model(2, [INF] * 3, [2], [-2]))) == pytest.approx(2 * Q)
    pair = john.error_probability(p=2, n1=5, n2=INF, distance=2).decimal(30)
    assert john.population_error(*model(2, [5, INF, INF], [2], [2])).decimal(30) == pair


def test_the_rule_itself_on_random_draws():
    """The means coincide or lie on a line, and Σ is not I."""
    np = pytest.importorskip("numpy")
    rng, sigma, count = np.random.default_rng(1), np.array([[2, 1, 0], [1, 2, 0], [0, 0, 1]]), 10**5
    for means in [(0, 0, 0), (1, 2, 0), (1, 2, 0)], [(0, 0, 0), (1, 1, 0), (2, 2, 0)]:
        sizes = np.array([2, 7, 3])
        noise = rng.multivariate_normal([0] * 3, sigma, (count, 4))
        gaps = means + noise[:, :3] / np.sqrt(sizes)[:, None] - (means[1] + noise[:, 3:])
        z = ((gaps @ np.linalg.inv(sigma)) * gaps).sum(axis=2) * sizes / (sizes + 1)
        error = john.population_error(means, sizes, sigma, population=1)
        assert abs(float(error.decimal(places=3)) - np.mean(z.argmin(axis=1) != 1)) < 0.006


def test_in_very_many_dimensions_the_scores_are_normal():
    """Each z is then normal, with the correlations ρ⁴, so the error is that of an orthant."""
    point = {"p": 10**12, "n1": 1, "n2": 3, "n3": INF, "distance": 1}
    c12, c13, c23 = (3 / 8), 1 / 2, 3 / 4
    correlation = (1 - c12 - c13 + c23) / mp.sqrt(4 * (1 - c12) * (1 - c13))
    found = FAMILIES["populations"].value("probability", point).decimal(places=5)
    assert abs(float(found) - (3 / 4 - mp.asin(correlation) / (2 * mp.pi))) < 1e-5


@pytest.mark.parametrize("seed", range(6))
def test_a_height_bounds_the_integrand_as_stated(seed):
    """The integrand is taken from the conditional form of M, with no polynomial."""
    rng, p = random.Random(seed), 3
    shrinkages = tuple(rng.choice([Fraction(1, 2), Fraction(9, 10), Fraction(1)]) for _ in range(3))
    centre = saddle(Triple(p, shrinkages, (Fraction(4), Fraction(2), Fraction(2))))
    (u, v), bend, tilt = rng.choice([*centre.sectors()]), Fraction(seed % 2, 4), Fraction(1, 9)
    surface = Surface(Sector(centre, u, v, bend), (tilt, 0))

    def size(t2, t3):
        ts = [-t2 - t3, t2, t3]
        gs = [1 - 2 * float(1 - r) * t for r, t in zip(shrinkages, ts, strict=True)]
        b1, b2, b3 = (float(r) * t / g for r, t, g in zip(shrinkages, ts, gs, strict=True))
        d = 1 - 2 * (b1 + b2 + b3)
        power = (4 * b2 + 2 * b3 + 2 * ((2 * b2 + b3) ** 2 + b3**2) / d).real
        return abs(d * mp.fprod(gs)) ** (-p / 2) * mp.exp(power)

    c, bounded = [*map(float, centre.point)], 0
    for _ in range(40):
        spans = [Span(low := rng.randrange(-1, 6), low + rng.choice([1, 1, mp.inf])) for _ in "ab"]
        height = surface.heights(*spans)[0]
        s, b = (mp.coth(mp.exp(-x.low - rng.random() * min(4, x.high - x.low))) - 1 for x in spans)
        a, turn = s * mp.expj(2 * mp.atan(float(tilt))) - 1, mp.expj(2 * mp.atan(float(bend)))
        t2, t3 = (c[i] + 1j * turn * (a * float(u[i]) + b * float(v[i])) for i in (0, 1))
        area = float(abs(u[0] * v[1] - u[1] * v[0]))
        assert size(t2, t3) / size(*c) * area * s * (1 + b) / abs(t2 * t3) <= mp.mpf(2) ** height
        bounded += height < UNBOUNDED
    assert bounded > 20


def test_second_order_bounds_on_independent_rivals():
    corners = model(3, [INF] * 4, [2], [0, 2], [0, 0, 2])
    low, high = (float(x.decimal(places=6)) for x in john.second_order_bounds(*corners))
    assert (low, high) == pytest.approx((3 * Q - 3 * Q**2, 3 * Q - 2 * Q**2), abs=1e-6)
    assert low < 1 - (1 - Q) ** 3 < high


def test_second_order_bounds_on_a_line_are_the_error():
    low, high = john.second_order_bounds(*model(1, [INF] * 6, [2], [3], [-4], [5], [-6]))
    assert [float(low), float(high)] == pytest.approx([Q + mp.ncdf(-2)] * 2)


def test_second_order_bounds_when_many_rivals_win_at_once():
    """Five alike: each P is 1/2 and each pair's is 1/3, and the error is 4/5."""
    low, high = john.second_order_bounds(*model(2, [3] * 5, *[[0]] * 4))
    assert (low.exact, high.exact) == (Fraction(2, 3), 1)


def test_refusals():
    with refused("use `second_order_bounds`", "no-exact-form"):
        john.population_error(*model(1, [2] * 4, [1], [2], [3]))
    with refused("13 populations are past the limit of 12", "past-limit"):
        john.second_order_bounds(*model(1, [2] * 13, *[[1]] * 12))
    with refused("the same known mean"):
        john.population_error(*model(1, [INF, INF, 2], [0], [1]))
    error = john.population_error(*model(2, [5] * 3, [1], [0, 1]))
    for digits in 70, 1000:
        with refused("ask for fewer digits", kind=pr.WorkLimitError):
            error.decimal(digits)


def test_a_far_rival_beside_one_with_the_same_mean():
    error = john.population_error(*model(1, [5] * 3, [0], [60]))
    assert error.decimal(places=4, rounding="down") == Decimal("0.5")
