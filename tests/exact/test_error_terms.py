"""The kernels with no guard bits, so that a dropped or shrunken error term fails.

Where a bound is too generous for any input to break it, it is held to its formula in
proofs_notes/12-proved-digits.md.
"""

import random
from fractions import Fraction

import mpmath
import pytest

from partition_ref.exact import constants, elementary, fixed_point, special
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.numbers import rational

MP = mpmath.MPContext()
MP.dps = 120


def mpf(x):
    return MP.mpf(x.numerator) / x.denominator


def holds(ball, value):
    low, high = ball.ends()
    return low <= rational(value) <= high


def off_by(disc, value, bits):
    return abs(MP.mpc(*disc[:2]) - value * 2**bits)


def test_products_and_powers_of_discs():
    bits, one = 12, 1 << 12
    assert fixed_point.product((one + 640, 0, 640), (one + 320, 0, 320), bits) == (
        one + 640 + 320 + 50,
        0,
        640 + 320 + 50 + 3,
    )
    draw = random.Random(1)
    for _ in range(300):
        z, n = MP.expj(draw.uniform(0, 7)), draw.randint(1, 12)
        disc = (int(MP.floor(z.real * one)), int(MP.floor(z.imag * one)), 2)
        result = fixed_point.power(disc, n, bits)
        assert off_by(result, z**n, bits) <= result[2] == 5 * n - 3
        assert off_by(fixed_point.product(disc, disc, bits), z * z, bits) <= 7
    with pytest.raises(TooWide):
        fixed_point.power((one, 0, 2), 14, bits)


@pytest.mark.parametrize("bits", [6, 9, 20, 64, 200])
def test_taylor_sums_and_exponentials(bits):
    draw, one = random.Random(bits), 1 << bits
    for _ in range(150):
        x, y = -draw.randint(0, one // 3), draw.randint(-one // 3, one // 3)
        small = fixed_point.taylor_sum(x, y, bits, 1)
        assert off_by(small, MP.exp(MP.mpc(x, y) / one), bits) <= 6 <= 26 <= small[2]
        x, y = x << draw.randint(0, 4), y << draw.randint(0, 12)
        large = fixed_point.exponential(x, y, bits)
        assert off_by(large, MP.exp(MP.mpc(x, y) / one), bits) <= large[2] == 3


@pytest.fixture
def sloppy(monkeypatch):
    """Make a kernel miss by as much as it admits to, so that its caller must pass that on."""

    def spoil(module, name, units):
        kernel = getattr(module, name)

        def spoiled(*arguments):
            x, y, error = kernel(*arguments)
            return x + units, y, error + units

        monkeypatch.setattr(module, name, spoiled)

    return spoil


def test_a_kernels_error_is_passed_on(sloppy):
    sloppy(fixed_point, "taylor_sum", 10**5)
    disc = fixed_point.exponential(-1, 0, 80)
    assert 1000 < off_by(disc, MP.exp(-(MP.mpf(2) ** -80)), 80) <= disc[2]
    sloppy(elementary, "exponential", 10**9)
    assert holds(elementary.cos_sin(Ball.of(1, 80))[0], MP.cos(1))


@pytest.mark.parametrize(("k", "sign"), [(5, -1), (239, -1), (3, 1), (2, 1)])
def test_the_series_for_the_constants(k, sign):
    truth = (MP.atanh if sign > 0 else MP.atan)(MP.mpf(1) / k)
    for bits in range(4, 120):
        ball = constants.inverse_arctan(k, sign, bits)
        assert holds(ball, truth)
        assert ball.radius == 2 + sum(k**n <= 2**bits for n in range(1, 121, 2))


FUNCTIONS = [
    (elementary.exp, MP.exp),
    (elementary.log, MP.log),
    (elementary.arctan, MP.atan),
    (lambda x: elementary.cos_sin(x)[0], MP.cos),
    (lambda x: elementary.cos_sin(x)[1], MP.sin),
    (special.normal_cdf, MP.ncdf),
]


@pytest.mark.parametrize(("ours", "theirs"), FUNCTIONS)
def test_wide_and_short_balls_hold_both_ends(ours, theirs):
    draw, answered = random.Random(2), 0
    for _ in range(700):
        bits = draw.choice([4, 6, 10, 16, 30])
        mid = draw.randint(-(1 << bits), 1 << bits) // 2
        radius = draw.choice([0, 1, abs(mid) >> draw.randint(1, 9)])
        x = Ball(mid, radius, draw.choice([-2 * bits - 1, draw.randint(-3, 9) - bits]), bits)
        try:
            result = ours(x)
        except TooWide:
            continue
        answered += 1
        assert all(holds(result, theirs(mpf(end))) for end in x.ends())
    assert answered > 200


def test_tiny_and_huge_arguments_keep_their_remainders():
    cosine, sine = elementary.cos_sin(Ball(1, 0, -20, 10))
    assert holds(cosine, MP.cos(2**-20))
    assert holds(sine, MP.sin(2**-20))
    assert holds(special.normal_cdf(Ball(1, 0, -20, 10)), MP.ncdf(2**-20))
    assert special.normal_cdf(Ball.of(1000, 10)).ends()[0] < 1


def test_generous_bounds_are_those_of_the_notes(monkeypatch):
    def uncut(self, *fields):
        self.mid, self.radius, self.exponent, self.bits = fields

    def radius(ball):
        return ball.radius * Fraction(2) ** ball.exponent

    monkeypatch.setattr(Ball, "__init__", uncut)
    monkeypatch.setattr(Ball, "widened", lambda _, error: error)
    tiny = Ball(1, 0, -20, 10)
    assert [part.ends()[0] for part in elementary.cos_sin(tiny)] == [2**-40, 2**-60]
    assert special.normal_cdf(tiny).ends()[0] == 2**-21
    assert radius(special.normal_cdf(Ball.of(1000, 10))) == 2**-10
    assert [part.radius for part in elementary.cos_sin(Ball(1, 0, 0, 10))] == [3, 3]
    # At x = 5 the terms are 4096, 170, 27, 7, 2, and then 0.
    gauss = special.gauss_series(10, 12)
    assert (gauss.mid, gauss.radius) == (4302, 25 // 2 + 5 * 20 // 8 + 1)


def test_the_drift_of_the_normal_tail():
    for mid in (-4096, -256, 0):
        x = Ball(mid, 16, -8, 40)
        drift = (abs(mid) + 16 + 256) * 16 / 256**2
        if drift >= 1:
            with pytest.raises(TooWide):
                special.normal_cdf(x)
        else:
            low, high = special.normal_cdf(x).ends()
            assert (high - low) / (high + low) >= 2 * drift * 0.999


@pytest.mark.parametrize("accuracy", [0, 2, 5, 11])
def test_the_tail_of_the_odd_series(accuracy):
    x = Ball.of(Fraction(127, 256), 100)
    assert holds(elementary.odd_series(x, 1, accuracy), MP.atanh(127 / 256))
    assert holds(elementary.odd_series(x, -1, accuracy), MP.atan(127 / 256))
    with pytest.raises(TooWide):
        elementary.odd_series(Ball.of(Fraction(1, 2), 100), 1, accuracy)


@pytest.mark.parametrize("n", [3, 4, 7, 20, 101, 10**6])
def test_gauss_series_and_the_gamma_step(n):
    x = MP.mpf(n) / 2
    step = MP.gamma(x + 0.5) / MP.gamma(x)
    for bits in range(3, 90, 4):
        assert holds(special.gauss_series(n, bits), x / step**2)
        assert holds(special.gamma_step(n, bits), step)


@pytest.mark.parametrize(
    "call",
    [
        lambda: special.gauss_series(1, 20),
        lambda: special.gauss_series(2, 20),
        lambda: constants.inverse_arctan(1, -1, 20),
        lambda: fixed_point.power((1 << 20, 0, 0), 0, 20),
        lambda: fixed_point.exponential(1, 0, 20),
        lambda: fixed_point.taylor_sum(-400, 400, 10, 1),
        lambda: fixed_point.taylor_sum(-1, 1, 10, 0),
        lambda: fixed_point.taylor_sum(-1, 1, 5, 1),
    ],
)
def test_a_kernel_outside_its_proof_gives_no_ball(call):
    with pytest.raises(TooWide):
        call()


def test_a_wide_ball_far_to_the_left_is_near_zero():
    assert special.normal_cdf(Ball(-1000, 400, 0, 10)).ends() == (-(2**-10), 2**-10)
