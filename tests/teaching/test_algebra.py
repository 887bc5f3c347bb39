"""The algebra of notes 1 to 7 and 13, step by step."""

from fractions import Fraction
from itertools import combinations, product

import pytest
from sympy import (
    Rational,
    atan,
    binomial,
    cos,
    diff,
    erf,
    exp,
    expand,
    expand_trig,
    integrate,
    log,
    pi,
    sin,
    solve,
    sqrt,
    symbols,
    tan,
)

import partition_ref as pr
from partition_ref.gordon_olshen.measures.bernstein import Patch
from tests.teaching.algebra import plainly_nonnegative, same, same_product

HALF = Rational(1, 2)
a, b, c, d, t, u, v, x, y, z = symbols("a b c d t u v x y z", positive=True)


def test_the_helpers_can_say_no():
    assert not same(x, y)
    assert not same_product(2 * x, x)
    assert not plainly_nonnegative(x - y)


# Note 1


def test_an_end_of_a_blend_passes_a_point_once():
    assert solve((1 - t) * x + t * y - z, t) == [(x - z) / (x - y)]


# Note 3


def test_the_two_kinds_of_cut_contract():
    m2, m3, w2, w3 = symbols("m2 m3 w2 w3")
    assert same(m2 * w2 + m3 * w3, ((m2 + m3) * (w2 + w3) + (m2 - m3) * (w2 - w3)) / 2)
    assert same(u * v + (1 - u) * (1 - v), HALF + 2 * (u - HALF) * (v - HALF))
    # With masses p H − x and p H − y, the sum falls short of p H (w₂ + w₃).
    assert plainly_nonnegative(c * (u + v) - (c - x) * u - (c - y) * v)


def test_the_finite_bound_implies_the_papers():
    p, power, outside = symbols("p power outside")
    paper = power * (1 - outside) + outside / (1 - p)
    assert same(paper - (power + outside), outside * (p / (1 - p) - power))
    assert plainly_nonnegative((p / (1 - p) - p).subs(p, x / (1 + x)))


def test_a_gap_in_a_distribution_function_ends_in_an_atom():
    """(3.11), (3.27) and (3.28), for each law on four points with masses in sixths."""
    levels = [Fraction(i, 12) for i in range(13)]
    for sixths in (s for s in product(range(7), repeat=4) if sum(s) == 6):
        law = pr.DiscreteMeasure({(i,): Fraction(s, 6) for i, s in enumerate(sixths)})
        ranks = {law.marginal(0, point[0]): mass for point, mass in law.atoms.items()}
        assert all(sum(m for r, m in ranks.items() if r <= top) >= top for top in ranks)
        assert all(sum(m for r, m in ranks.items() if r < top) <= top for top in levels)
        for low, high in combinations(levels, 2):
            if high in ranks and not any(low < r < high for r in ranks):
                assert ranks[high] >= high - low


# Note 4


def test_the_risk_as_one_integral_and_the_two_densities():
    f, g, says_f, prior = symbols("f g T pi_F")
    assert same(c * (1 - says_f) * f + c * says_f * g, c * f + c * (g - f) * says_f)  # (2.38)
    (g,) = solve(prior * f + (1 - prior) * g - 1, g)
    assert same(g - 1, -prior / (1 - prior) * (f - 1))  # (2.39)
    assert same(f - g, (f - 1) / (1 - prior))


def test_the_error_of_a_ratio():
    assert same(u / v - x / y, ((u - x) - x / y * (v - y)) / v)  # (2.31)


def test_k_prime_is_the_geometric_mean_of_root_n_and_k():
    k_prime = x ** Rational(1, 4) * sqrt(y)
    assert same(k_prime / sqrt(x), sqrt(y / sqrt(x)))
    assert same(k_prime / y, sqrt(sqrt(x) / y))


# Note 5


def test_the_two_votes_agree_at_equal_costs():
    mixture = t * x + (1 - t) * y
    assert same(x / mixture - 1, (1 - t) * (x - y) / mixture)


def test_stollers_two_risks_are_mirror_images():
    centre, offset = (u + v) / 2, u * a - v * c - (u - v) / 2
    assert same(u * a + v * (1 - c), centre + offset)
    assert same(v * c + u * (1 - a), centre - offset)
    assert same(offset.subs(v, u), u * (a - c))


def test_the_aid_gain():
    f1, n1, f, n = symbols("f1 n1 f n")
    gain = (f1 * n - f * n1) ** 2 / (n * n1 * (n - n1))

    def squares(ones, size):
        return ones * (size - ones) / size

    assert same(gain, squares(f, n) - squares(f1, n1) - squares(f - f1, n - n1))
    assert same(gain, n1 / n * (n - n1) * (f1 / n1 - (f - f1) / (n - n1)) ** 2)


def test_booles_inequality_at_the_least_p():
    assert 1 - d * 2 * (1 - (1 - 1 / (4 * d))) == HALF


# Note 6


def test_the_cosine_law_has_uniform_marginals_and_this_mass():
    density = 1 + cos(2 * pi * (x + y))
    assert integrate(expand_trig(expand(density)), (y, 0, 1)) == 1
    wave = sin(pi * (x - a)) * sin(pi * (y - c)) * cos(pi * (a + x + c + y)) / pi**2
    mass = (x - a) * (y - c) + wave
    assert expand((diff(mass, x, y) - density).rewrite(exp)) == 0
    assert mass.subs(x, a) == mass.subs(y, c) == 0


def test_the_kolmogorov_smirnov_cut_is_the_midpoint():
    gap = (t - a) / (b - a) - integrate(z + HALF, (z, a, t)) / integrate(z + HALF, (z, a, b))
    assert same(gap, (t - a) * (b - t) / ((b - a) * (a + b + 1)))
    assert same(gap, (b - a) / (4 * (a + b + 1)) - (t - (a + b) / 2) ** 2 / ((b - a) * (a + b + 1)))
    assert (integrate(z + HALF, (z, 0, HALF)) + HALF) / 2 == Rational(7, 16)


def test_the_bayes_risk_of_the_cosine_example():
    column = integrate(c * z, (z, HALF, 1 / c)) + 3 * HALF - 1 / c
    assert same(column, 3 * HALF - c / 8 - 1 / (2 * c))
    assert integrate(c * z, (z, HALF, 3 * HALF)) == c
    turn = 2 * atan(sqrt(2))
    assert expand_trig(1 + cos(turn)) == Rational(2, 3)
    before, after = 11 * t / 8 - sin(t) / 8 - tan(t / 2) / 2, t + sin(t)
    assert same((diff(before, t) - column.subs(c, 1 + cos(t))).subs(t, 2 * u), 0)
    assert diff(after, t) == 1 + cos(t)
    total = before.subs(t, turn) - before.subs(t, 0) + after.subs(t, pi) - after.subs(t, turn)
    risk = expand_trig(total) / (2 * pi)
    assert same(risk, HALF + (3 * atan(sqrt(2)) - 5 * sqrt(2)) / (8 * pi))
    assert str(risk.evalf(30)) == str(pr.cosine_example.bayes_risk().decimal(digits=30))


# Note 7


def bernstein(coefficients, share):
    n = len(coefficients) - 1
    basis = (binomial(n, j) * share**j * (1 - share) ** (n - j) for j in range(n + 1))
    return sum(weight * term for weight, term in zip(coefficients, basis, strict=True))


@pytest.mark.parametrize("n", range(1, 5))
def test_powers_in_the_bernstein_basis(n):
    for i in range(n + 1):
        means = [
            sum(binomial(j, s) * binomial(n - j, i - s) * b**s * a ** (i - s) for s in range(i + 1))
            / binomial(n, i)
            for j in range(n + 1)
        ]
        assert expand(bernstein(means, t) - ((1 - t) * a + t * b) ** i) == 0


@pytest.mark.parametrize("n", range(1, 5))
def test_de_casteljaus_rule(n):
    old = symbols(f"beta:{n + 1}")
    lower = [sum(binomial(j, i) * old[i] for i in range(j + 1)) / 2**j for j in range(n + 1)]
    assert expand(bernstein(lower, t) - bernstein(old, t / 2)) == 0


def test_the_patches_of_the_code_are_the_polynomial():
    terms = {(0,): Fraction(3), (1,): Fraction(-2), (3,): Fraction(5)}
    whole = Patch.of(terms, (Fraction(-1),), (Fraction(2),))
    for patch in whole, *whole.halves(0):
        share = (x - patch.low[0]) / (patch.high[0] - patch.low[0])
        rebuilt = bernstein([patch.coefficients[j,] for j in range(4)], share)
        assert expand(rebuilt) == 3 - 2 * x + 5 * x**3


def test_a_repeating_tail_of_the_cantor_function():
    (found,) = solve([c * u - (a + y), c * v - (b + y)], [c, y], dict=True)
    assert same(found[c], (b - a) / (v - u))


def test_the_normal_bayes_risk_is_the_least_over_thresholds():
    def normal_cdf(point):
        return (1 + erf(point / sqrt(2))) / 2

    # F is N(Δ, 1), G is N(0, 1), and the rule says F above the threshold.
    point = symbols("point", real=True)
    log_ratio = expand(-((point - d) ** 2) / 2 + point**2 / 2)
    assert (log_ratio.subs(point, d), log_ratio.subs(point, 0)) == (d**2 / 2, -(d**2) / 2)
    assert diff(log_ratio, point) == d
    (best,) = solve(log_ratio - log(v / u), point)
    risk = u * normal_cdf(point - d) + v * normal_cdf(-point)
    assert same(expand(diff(risk, point) * exp(point**2 / 2)).subs(point, best), 0)
    assert same(best - d, (log(v / u) - d**2 / 2) / d)
    assert same(-best, (-log(v / u) - d**2 / 2) / d)
