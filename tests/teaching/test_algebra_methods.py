"""The algebra of notes 11 and 12: the fast methods, and the series behind a proved digit."""

from sympy import (
    I,
    Rational,
    atan,
    atanh,
    binomial,
    cos,
    diff,
    exp,
    expand,
    expand_trig,
    factorial,
    factorial2,
    gamma,
    hyper,
    hyperexpand,
    integrate,
    log,
    oo,
    pi,
    rf,
    sin,
    sqrt,
    symbols,
    tan,
)

from partition_ref.teaching import symbolic as sym
from partition_ref.teaching.symbolic import HALF, eta, k, t, zeta
from tests.teaching.algebra import plainly_nonnegative, same, same_product

a, b, c, kappa, s, x, y = symbols("a b c kappa s x y", positive=True)
ORDER = 6

# Note 11


def test_the_generating_function_of_a_product_of_normals():
    u, v = symbols("u v", real=True)
    exponent = sym.generating_function.atoms(exp).pop().args[0]
    # Completing the square in v, then in u, leaves the exponent and the factor (1 − t²)^(−½).
    in_v = (v - zeta - t * u) ** 2
    in_u = (1 - t**2) * (u - (eta + t * zeta) / (1 - t**2)) ** 2
    joint = t * u * v - (u - eta) ** 2 / 2 - (v - zeta) ** 2 / 2
    assert (joint + in_v / 2 + in_u / 2 - exponent).cancel() == 0
    m1, m2 = (eta + zeta) ** 2 / 4, (eta - zeta) ** 2 / 4
    assert (m1 / (1 - t) + m2 / (1 + t) - (eta**2 + zeta**2) / 2 - exponent).cancel() == 0
    assert expand(((u + v) ** 2 / 2 - (u - v) ** 2 / 2) / 2) == u * v


def test_the_imaginary_axis_gives_the_real_integral():
    exponent = ((a * t**2 + b * t) / (1 - t**2)).subs(t, I * y)
    sine, cosine = sin(atan(y)), cos(atan(y))
    assert same(exponent, -a * sine**2 + I * b * sine * cosine)
    assert same(1 - (I * y) ** 2, 1 / cosine**2)
    assert same(diff(tan(x), x) / tan(x), 1 / (sin(x) * cos(x)))


def test_the_recurrences_of_the_integrals():
    weight, q = s ** (b - 1) * (1 - s) ** (c - 1) * exp(-a * s), s * (1 - s)
    assert same(diff(q * weight, s) / weight, b - (b + c) * s - a * q)
    assert same(diff(s * q * weight, s) / weight, (b + c + 1) * q - c * s - a * s * q)


def test_the_asymptotic_series_for_the_first_integral():
    front = exp(kappa * s) * (1 - s) ** kappa
    assert same((1 - s) * diff(front, s) / front, -kappa * s)
    watson = integrate(s ** (k - HALF) * exp(-a * s), (s, 0, oo))
    assert same_product(watson, sqrt(pi / a) * rf(HALF, k) / a**k)


def test_the_slope_for_long_inputs():
    assert integrate((sin(x) + 1) / pi, (x, 0, pi / 2)) < 1


def test_the_integrand_falls_along_the_contour():
    real_part = (c / (a + I * y)).as_real_imag()[0]
    assert same(real_part, c * a / (a**2 + y**2))
    assert plainly_nonnegative(-diff(real_part, y))


# Note 12


def test_the_radii_of_a_product_a_quotient_and_a_root():
    assert expand((a + x) * (b + y) - a * b) == a * y + b * x + x * y
    assert same((a + x) / (b + y) - a / b, (x - y * a / b) / (b + y))
    assert same(sqrt(x) - sqrt(a), (x - a) / (sqrt(x) + sqrt(a)))


def test_horners_error_stays_below_17():
    assert (17 + 2 * 3 + sqrt(2)) / 2 + sqrt(2) + 3 < 17
    assert Rational(1, 3) / (1 - HALF**2) == Rational(4, 9)


def test_the_constants():
    assert expand((5 + I) ** 4 * (239 - I)) == 114244 * (1 + I)
    assert 0 < 4 * atan(Rational(1, 5)) - atan(Rational(1, 239)) < 1
    assert same(2 * atanh(Rational(1, 3)).rewrite(log), log(2))
    assert same(expand_trig(tan(2 * atan(x / (1 + sqrt(1 + x**2))))), x)


def test_the_two_series_for_the_normal_law():
    density = diff(sym.normal_cdf(x), x)
    for n in range(1, 5):
        centre = density * sum(x ** (2 * j + 1) / factorial2(2 * j + 1) for j in range(n))
        assert same(diff(centre, x) / density, 1 - x ** (2 * n) / factorial2(2 * n - 1))
        tail = density / x * sum((-1) ** j * factorial2(2 * j - 1) / x ** (2 * j) for j in range(n))
        assert same(-diff(tail, x) / density, 1 - (-1) ** n * factorial2(2 * n - 1) / x ** (2 * n))


def test_gausss_series_for_a_ratio_of_gammas():
    z = x + 1
    term = rf(HALF, k) ** 2 / (factorial(k) * rf(z + 1, k))
    ratio, larger = (k + HALF) ** 2 / ((k + 1) * (k + z + 1)), (k + 1) / (k + z + 1)
    assert same_product(term.subs(k, k + 1), term * ratio)
    total = hyperexpand(hyper([HALF, HALF], [z + 1], 1))
    assert same_product(total, z * gamma(z) ** 2 / gamma(z + HALF) ** 2)
    assert plainly_nonnegative(larger - ratio)
    rest = (k + z) / (z - 1)
    assert same(rest, 1 + larger * rest.subs(k, k + 1))
    assert same_product(gamma(k + HALF) / gamma(k + 1), sqrt(pi) * binomial(2 * k, k) / 4**k)
