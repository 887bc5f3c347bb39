"""The algebra of notes 8 to 10, on the public SymPy forms of John's formulas."""

import pytest
from sympy import (
    Matrix,
    Sum,
    cos,
    diff,
    erf,
    exp,
    expand,
    expand_log,
    factorial,
    gamma,
    integrate,
    limit,
    log,
    oo,
    pi,
    series,
    simplify,
    sin,
    sqrt,
    symbols,
    uppergamma,
)

from partition_ref.teaching import symbolic as sym
from partition_ref.teaching.symbolic import HALF, delta, eta, k, n1, n2, p, r, rho, s, t, zeta
from tests.teaching.algebra import plainly_nonnegative, same, same_product

x, y, w = symbols("x y w", positive=True)
ODD = {s: 2 * s + 1}


def in_w(formula):
    return formula.subs(eta, sqrt(2 * w))


def summand(bound):
    """Term s of a formula of the form ½ − Σ."""
    return (HALF - bound).function


# Note 8


def test_the_correlation_and_the_independence_of_u_and_v():
    # One whitened coordinate each of the two sample means and of x.
    dispersion = Matrix.diag(1 / n1, 1 / n2, 1)
    first, second = sqrt(n1 / (n1 + 1)), sqrt(n2 / (n2 + 1))
    to_y = Matrix([[first, 0, -first], [0, second, -second]])
    pair = Matrix([[1, rho], [rho, 1]])
    assert simplify(to_y * dispersion * to_y.T - pair.applyfunc(sym.in_sizes)).is_zero_matrix
    assert same(second * sym.distance, sym.DEFINITIONS[delta])
    to_uv = Matrix.diag(1 / sqrt(2 * (1 - rho)), 1 / sqrt(2 * (1 + rho))) * Matrix(
        [[-1, 1], [1, 1]]
    )
    assert simplify(to_uv * pair * to_uv.T) == Matrix.eye(2)
    assert list(to_uv * Matrix([0, delta])) == [sym.DEFINITIONS[eta], sym.DEFINITIONS[zeta]]
    u, v = to_uv * Matrix([x, y])
    assert same(y**2 - x**2, 2 * sqrt(1 - rho) * sqrt(1 + rho) * u * v)
    exponent = sym.first_pair_density.atoms(exp).pop().args[0].subs({sym.a: x, sym.b: y})
    assert same(exponent, -((u - sym.DEFINITIONS[eta]) ** 2 + (v - sym.DEFINITIONS[zeta]) ** 2) / 2)


def test_polar_coordinates():
    jacobian = Matrix([r * cos(t), (r * sin(t)) ** 2]).jacobian([r, t]).det()
    assert same(jacobian, 2 * r**2 * sin(t))
    # x stands for sin t, which is positive, and y for cos t.
    moved = sym.component_density.subs({sym.u1: r * y, sym.chi_squared: (r * x) ** 2})
    ratio = simplify(moved * 2 * r**2 * x / sym.polar_density.subs({sin(t): x, cos(t): y}))
    assert same(ratio, exp(r**2 * (1 - x**2 - y**2) / 2))


def test_integrating_out_the_length():
    moment = 2 ** ((x - 2) / 2) * gamma(x / 2)
    assert same(integrate(r ** (x - 1) * exp(-(r**2) / 2), (r, 0, oo)), moment)
    rest = simplify(sym.polar_density / (exp(eta * r * cos(t) - r**2 / 2) * r ** (p - 1)))
    term = rest * eta**s * cos(t) ** s / factorial(s) * moment.subs(x, p + s)
    assert same_product(term, sym.angle_term)


def test_the_ratio_of_the_angles_terms_falls():
    ratio = (p + s) / (2 * (s + 1) * (s + 2))
    later = sym.angle_term.subs(s, s + 2)
    assert same_product(in_w(later), in_w(sym.angle_term * 2 * eta**2 * cos(t) ** 2 * ratio))
    assert plainly_nonnegative((ratio - ratio.subs(s, s + 1)).subs(p, k + 1))


def test_the_recurrence_of_the_significance_levels():
    level = uppergamma(y / 2, x / 2) / gamma(y / 2)
    step = exp(-x / 2) * (x / 2) ** (y / 2) / gamma(y / 2 + 1)
    assert same_product(diff(level.subs(y, y + 2), x), diff(level + step, x).factor())
    assert same(level.subs(y, 1).rewrite(erf), 2 * sym.normal_cdf(-sqrt(x)))


# Note 9


@pytest.mark.parametrize(("dimension", "power"), [(2, 0), (2, 3), (3, 1), (4, 2), (5, 4)])
def test_the_beta_integral(dimension, power):
    integral = 2 * integrate(sin(t) ** (dimension - 2) * cos(t) ** power, (t, 0, pi / 2))
    assert integral == sym.beta_integral.subs({p: dimension, s: power})


def test_the_odd_expansion_is_that_of_the_normal_law():
    term = -sym.h_odd.function / sym.beta_integral.subs(s, s + 2 * k + 1)
    slope = Sum(simplify(diff(term.subs(zeta, x), x)), (k, 0, oo)).doit()
    assert same(slope, diff(sym.normal_cdf(x), x))


def test_the_terms_are_below_half_the_poisson_weights():
    ceiling = exp(-w) * w ** (s / 2) / (2 * gamma(s / 2 + 1))
    assert same_product(in_w(sym.series_weight * sym.h_even), ceiling)
    assert same_product(ceiling.subs(s, s + 2), ceiling * w / (s / 2 + 1))
    assert Sum(ceiling.subs(s, 2 * s).rewrite(factorial), (s, 0, oo)).doit() == HALF
    assert same_product(ceiling.subs(ODD), in_w(sym.bound_weight) / 2)


def test_the_ratio_that_the_alternating_sum_uses():
    term = sym.h_odd.function.subs(zeta, sqrt(2 * x))
    ratio = -x * (2 * k + 1) * (2 * k + s + 2) / ((k + 1) * (2 * k + 3) * (2 * k + p + s + 1))
    assert same_product(term.subs(k, k + 1), term * ratio)


# Note 10


def test_the_mean_cosine_is_as_printed_and_is_one_in_one_dimension():
    top = gamma((s + 2) / 2) * gamma((p + s) / 2)
    assert same_product(sym.mean_cosine, top / (gamma((s + 1) / 2) * gamma((p + s + 1) / 2)))
    assert sym.mean_cosine.subs(p, 1) == 1


def test_each_bound_follows_from_its_bound_on_h():
    weight = sym.series_weight.subs(ODD)
    concave = -weight * sym.h_lower_bound.subs(ODD)
    assert same_product(in_w(concave), in_w(summand(sym.concavity_bound)))
    rao = in_w(summand(sym.rao_bound))
    assert same_product(in_w(weight * sym.h_even.subs(s, 2 * s)), rao)
    assert same_product(in_w(sym.bound_weight / (2 * sym.mean_cosine.subs(s, 2 * s))), rao)
    assert same_product(in_w(summand(sym.scanned_rao_bound)), (2 * s + 1) * rao)
    assert same_product(rao.subs(p, 1), in_w(sym.bound_weight) / 2)


def test_the_weights_telescope_to_the_closed_form():
    weight, total = in_w(sym.bound_weight), 2 * sym.normal_cdf(eta) - 1
    assert same_product(diff(weight, w) + weight, weight.subs(s, s - 1))
    assert same(diff(in_w(total), w), weight.subs(s, -1))
    assert same(HALF - total * (sym.normal_cdf(zeta) - HALF), sym.simple_bound_closed)
    assert series(weight.subs(s, 0) - in_w(total), w, 0, 1).removeO() == 0


def test_equal_sizes():
    squares = [sym.in_sizes(mean**2).subs(n2, n1) / sym.distance**2 for mean in (eta, zeta)]
    assert same(squares[0], n1 / 2)
    assert same(squares[1], n1 / (2 * (2 * n1 + 1)))
    assert plainly_nonnegative(diff(simplify(squares[1]), n1))
    assert limit(squares[1], n1, oo) == HALF**2


def test_the_two_rational_parameters():
    eta_squared, zeta_squared = (sym.DEFINITIONS[mean] ** 2 for mean in (eta, zeta))
    total = delta**2 / (1 - rho**2)
    assert same(eta_squared + zeta_squared, total)
    assert same(eta_squared * zeta_squared, total * delta**2 / 4)
    assert same(eta_squared / 2, total * (1 + rho) / 4)


def test_the_curvature_and_slope_in_chernoffs_bound():
    cumulant = expand_log(log(sym.generating_function), force=True)
    m1, m2 = (eta + zeta) ** 2 / 4, (eta - zeta) ** 2 / 4
    poles = 2 * m1 / (1 - t) ** 3 + 2 * m2 / (1 + t) ** 3
    assert (diff(cumulant, t, 2) - p * (1 + t**2) / (1 - t**2) ** 2 - poles).cancel() == 0
    assert expand(2 * (m1 + m2) / 2**3) == (eta**2 + zeta**2) / 8
    assert diff(cumulant, t).subs(t, 0) == eta * zeta


def test_the_poisson_means_of_newtons_polynomials():
    start = symbols("s0")
    generating = exp(w * x) * (1 + x) ** -start
    # Coefficient k of this equation is (k+1) c(k+1) = (w − s₀ − k) c(k) + w c(k−1).
    assert same((1 + x) * diff(generating, x), (w - start + w * x) * generating)
    assert same(Sum(exp(-w) * w**k / factorial(k) * y**k, (k, 0, oo)).doit(), exp(w * (y - 1)))


def test_the_three_poisson_summands():
    def step(z):
        return gamma(z + HALF) / gamma(z)

    poisson = exp(-w) * w**s / factorial(s)
    assert same_product(in_w(sym.bound_weight), poisson * sqrt(w) / step(s + 1))
    assert same_product(in_w(summand(sym.scanned_rao_bound)), poisson * sqrt(w) * step(s + p / 2))
    assert same_product(step(x) * step(x + HALF), x)
