"""Ways to have SymPy settle an identity."""

import sympy


def same(left, right):
    return sympy.simplify(left - right) == 0


def same_product(left, right):
    """For products of powers and gamma functions, whose ratio simplifies and difference may not."""
    ratio = (left / right).rewrite(sympy.gamma)
    return sympy.simplify(sympy.gammasimp(sympy.powsimp(sympy.expand_func(ratio)))) == 1


def plainly_nonnegative(expression):
    """For a ratio of polynomials in non-negative symbols: no coefficient is below 0."""
    parts = sympy.fraction(sympy.cancel(expression))
    assert all(symbol.is_nonnegative for symbol in expression.free_symbols)
    return all(c >= 0 for part in parts for c in sympy.expand(part).as_coefficients_dict().values())
