"""John's formulas by mpmath, sharing no code with the package, and random settings."""

import csv
from fractions import Fraction
from pathlib import Path

import mpmath
from hypothesis import strategies as st

from partition_ref.exact.numbers import rational
from partition_ref.john import Setting

MP = mpmath.MPContext()
MP.dps = 70


def mpf(x):
    x = Fraction(x)
    return MP.mpf(x.numerator) / x.denominator


def holds(ball, value):
    low, high = ball.ends()
    return low <= rational(value) <= high


def radius(ball):
    low, high = ball.ends()
    return mpf(high - low) / 2


def agrees(real, value, digits=40):
    return abs(real.mpf(digits + 5) / MP.mpf(value) - 1) < 10.0**-digits


def cases(name):
    with (Path(__file__).parent.parent / "fixtures" / name).open(newline="") as file:
        rows = list(csv.DictReader(file))
    return [(row.pop("probability"), Setting(**row))[::-1] for row in rows]


def parameters(setting):
    """ρ, δ, η and ζ, straight from (2.8), (2.14), (2.18) and (2.19)."""
    first, second = (MP.mpf(n) / (n + 1) for n in (setting.n1, setting.n2))
    rho, delta = MP.sqrt(first * second), MP.sqrt(second * mpf(setting.distance_squared))
    return rho, delta, delta / MP.sqrt(2 - 2 * rho), delta / MP.sqrt(2 + 2 * rho)


def noncentral_f(setting):
    """The error as the chance that one noncentral χ² is below another, in positive terms."""
    _, _, eta, zeta = parameters(setting)
    m1, m2, half = (eta + zeta) ** 2 / 4, (eta - zeta) ** 2 / 4, MP.mpf(setting.p) / 2
    total, below, j = 0, 0, 0
    while True:
        below += MP.exp(-m1) * m1**j / MP.factorial(j)
        weight = MP.gamma(2 * half + j) / (
            MP.gamma(half + j + 1) * MP.gamma(half) * 2 ** (2 * half + j)
        )
        term = below * MP.exp(-m2) * weight * MP.hyp1f1(2 * half + j, half, m2 / 2)
        total, j = total + term, j + 1
        if j > m1 + m2 and term < total * 1e-60:
            return total


def powers_of_ten(most):
    return st.floats(0, most).map(lambda x: min(10**most, int(10**x)))


def settings_within(distances):
    sizes = st.one_of(powers_of_ten(1), powers_of_ten(4), powers_of_ten(30), st.just("inf"))
    return st.builds(
        Setting,
        st.one_of(powers_of_ten(1), powers_of_ten(12)),
        sizes,
        sizes,
        distance=distances.map(lambda x: f"{10**x:.4g}"),
    )


whole_domain = settings_within(st.one_of(st.floats(-40, 3), st.floats(-1, 3)))
