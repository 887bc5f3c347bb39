"""Each SymPy form against the proved numerical code."""

import subprocess
import sys
from fractions import Fraction

import mpmath
import pytest
import sympy

from partition_ref import john
from partition_ref.teaching import symbolic as sym
from tests.helpers import refused

# η is below 1, so that twelve terms of a series give more digits than are compared.
SETTINGS = [john.Setting(2, 1, 2, distance="1/2"), john.Setting(5, 3, 1, distance_squared="1/5")]
each_setting = pytest.mark.parametrize("setting", SETTINGS, ids=["p=2", "p=5"])


def value(formula, setting, terms=12, **arguments):
    """Sums are added and integrals taken here, since SymPy's own evalf is slow on them."""
    given = {getattr(sym, name): sympy.Rational(x) for name, x in arguments.items()}
    numbers = {x: sym.at(x, setting).evalf(20) for x in (sym.eta, sym.zeta)}
    return evaluated(sym.at(formula.xreplace(numbers), setting).subs(given), terms)


def evaluated(formula, terms):
    finite = formula.replace(lambda e: e == sympy.oo, lambda _: sympy.Integer(terms))
    return float(sympy.lambdify([], finite, "mpmath")())


def close(real):
    return pytest.approx(float(real), rel=1e-10)


@each_setting
@pytest.mark.parametrize("name", ["rho", "delta", "eta", "zeta", "distance"])
def test_parameters(setting, name):
    symbol, expected = getattr(sym, name), close(getattr(setting, name))
    assert float(sym.at(symbol, setting)) == expected
    assert sym.in_sizes(symbol).free_symbols <= {sym.n1, sym.n2, sym.distance}
    assert float(sym.at(sym.in_sizes(symbol), setting)) == expected


@each_setting
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("first_pair_density", {"a": "1/3", "b": "-1/2"}),
        ("other_pair_density", {"a": "1/3", "b": "-1/2"}),
        ("component_density", {"u1": "-1/3", "chi_squared": "3/2"}),
        ("polar_density", {"r": "3/2", "t": 2}),
        ("angle_density", {"t": 2}),
        ("conditional_error", {"t": 2}),
        ("h", {"s": 3}),
        ("h_lower_bound", {"s": 3}),
        ("odd_series_probability", {}),
        ("concavity_bound", {}),
        ("simple_bound", {}),
        ("rao_bound", {}),
        ("scanned_rao_bound", {}),
        ("bayes_error", {}),
    ],
)
def test_a_formula_and_the_function_of_its_name(setting, name, arguments):
    expected = getattr(john, name)(*arguments.values(), setting)
    assert value(getattr(sym, name), setting, terms=16, **arguments) == close(expected)


@pytest.mark.parametrize("name", ["error_probability", "series_probability"])
def test_the_forms_with_a_sum_and_an_integral(name):
    setting = john.Setting(3, 1, 2, distance="1/20")
    assert value(getattr(sym, name), setting, terms=7) == close(getattr(john, name)(setting))


@each_setting
def test_the_parts_of_the_series(setting):
    assert value(sym.h_even, setting, s=4) == close(john.h(4, setting))
    assert value(sym.h_odd, setting, s=3) == close(john.h(3, setting))
    assert value(sym.mean_cosine, setting, s=3) == close(john.mean_cosine(3, setting.p))
    assert value(sym.series_weight * sym.h_odd, setting, s=3) == close(john.Series(setting).term(3))
    assert value(sym.simple_bound_closed, setting) == close(john.simple_bound(setting))


@each_setting
def test_the_least_value_of_the_generating_function(setting):
    m = sympy.lambdify(sym.t, sym.at(sym.generating_function, setting), "mpmath")
    least = m(mpmath.findroot(lambda t: mpmath.diff(m, t), 0))
    assert float(least) == close(john.chernoff_bound(setting))


@pytest.mark.parametrize("name", ["odd_series_probability", "concavity_bound"])
def test_one_dimension_needs_no_limit(name):
    setting = john.Setting(1, 1, 2, distance="1/2")
    assert value(getattr(sym, name), setting) == close(john.error_probability(setting))


@pytest.mark.parametrize("name", ["angle_density", "series_probability", "h", "h_even"])
def test_a_formula_with_an_angle_is_refused_in_one_dimension(name):
    with refused("exists only for p ≥ 2"):
        sym.at(getattr(sym, name), john.Setting(1, 1, 2, distance=1))


def test_infinite_sizes():
    one_known = john.Setting(2, "inf", 3, distance=2)
    assert float(sym.at(sym.eta, one_known)) == close(one_known.eta)
    both_known = john.Setting(2, "inf", "inf", distance=2)
    assert sym.at(sym.zeta + 1 / sym.n1 + 1 / sym.n2, both_known) == 1
    with refused("η (2.18) has no value", "not-finite"):
        sym.at(sym.simple_bound, both_known)


def test_truncating_writes_out_every_infinite_sum():
    s, k = sym.s, sym.k
    double = sympy.Sum(sympy.Sum(10**s * k, (k, 1, sympy.oo)), (s, 0, sympy.oo))
    assert sym.truncated(double, 3) == (1 + 10 + 100) * (1 + 2 + 3)
    assert sym.truncated(sympy.Sum(k, (k, 1, 9)), 3).doit() == 45
    setting = john.Setting(3, 1, 1, distance_squared=Fraction(1, 10**4))
    short = sym.at(sym.truncated(sym.odd_series_probability, 2), setting)
    assert float(short) == close(john.error_probability(setting))


def test_bad_input():
    with refused("must be a SymPy expression", kind=TypeError):
        sym.in_sizes("eta")
    with refused("must be a Setting", kind=TypeError):
        sym.at(sym.eta, {"p": 2})
    with refused("terms"):
        sym.truncated(sym.rao_bound, sym.MAX_SYMBOLIC_TERMS + 1)


def test_nothing_else_imports_sympy():
    script = "import sys, partition_ref.teaching.clauses; print('sympy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
