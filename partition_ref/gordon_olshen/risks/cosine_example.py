"""Example (1.04): marginals that hide two of the three axes. Priors are ½ and losses 1.

The formulas are derived in proofs_notes/06-cosine-example.md.
"""

from bisect import bisect_left
from collections.abc import Iterable
from fractions import Fraction

from partition_ref.exact.functions import arctan, pi, sqrt
from partition_ref.exact.numbers import integer
from partition_ref.exact.real import Real, real_sum
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.measures.combined import Product
from partition_ref.gordon_olshen.measures.polynomial import PolynomialDensity, Uniform
from partition_ref.gordon_olshen.measures.populations import CosineLaw
from partition_ref.gordon_olshen.risks.risk import CurvePoint, learning_curve
from partition_ref.gordon_olshen.rules.friedman import ForcedFriedman, Friedman
from partition_ref.limits import MAX_COSINE_DEPTH

__all__ = ["F", "G", "bayes_risk", "ks_risk", "midpoint_risk", "sample_risks"]


_SQUARE = CosineLaw()
_HEIGHT = PolynomialDensity(BasicBox.unit_cube(1), {(0,): "1/2", (1,): 1})
F = Uniform(BasicBox.unit_cube(3))
G = Product([_SQUARE, _HEIGHT])


def ks_risk(depth: int) -> Fraction:
    """The risk after `depth` rounds of (1.03) on the true laws, which only halve the third axis.

    >>> from partition_ref import cosine_example
    >>> cosine_example.ks_risk(0), cosine_example.ks_risk(1), cosine_example.ks_risk(5)
    (Fraction(1, 2), Fraction(7, 16), Fraction(7, 16))
    """
    n = _slices(depth)
    slabs = (_height_mass(Fraction(k, n), Fraction(k + 1, n)) for k in range(n))
    return sum((min(Fraction(1, n), mass) for mass in slabs), Fraction(0)) / 2


def midpoint_risk(depth: int) -> Real:
    """The risk of the best votes once every axis has been halved `depth` times.

    >>> from partition_ref import cosine_example
    >>> cosine_example.midpoint_risk(5).decimal(places=4)
    Decimal('0.3332')
    """
    n = _slices(depth)
    # The n² columns over the square take only n masses, n columns each.
    squares = (
        BasicBox((0, Fraction(j, n)), (Fraction(1, n), Fraction(j + 1, n)), (0, 0))
        for j in range(n)
    )
    return n * real_sum(_column_errors(_SQUARE.basic_mass(square), n) for square in squares) / 2


def bayes_risk() -> Real:
    """The Bayes risk, to which `midpoint_risk` falls.

    >>> from partition_ref import cosine_example
    >>> cosine_example.bayes_risk().decimal(digits=10)
    Decimal('0.3326836727')
    """
    return Fraction(1, 2) + (3 * arctan(sqrt(2)) - 5 * sqrt(2)) / (8 * pi())


def sample_risks(
    sizes: Iterable[int], *, repeats: int = 1, seed: int = 0
) -> dict[str, list[CurvePoint]]:
    """The learning curves of (1.03) and (1.05) at their defaults, on the same seeded samples.

    >>> from partition_ref import cosine_example
    >>> curves = cosine_example.sample_risks([20])
    >>> {name: curve[0].mean > cosine_example.bayes_risk() for name, curve in curves.items()}
    {'1.03': True, '1.05': True}
    """
    sizes = list(sizes)
    rules = Friedman(), ForcedFriedman()
    return {r.name: learning_curve(r, F, G, sizes, repeats=repeats, seed=seed) for r in rules}


def _slices(depth: int) -> int:
    return 1 << integer(depth, "depth", least=0, most=MAX_COSINE_DEPTH)


def _height_mass(low: Fraction, high: Fraction) -> Fraction:
    return _HEIGHT.basic_mass(BasicBox([low], [high], [3]))


def _column_errors(base: Real, n: int) -> Real:
    """Σ min(F, G) over a column's n cubes. G rises along it, so the lowest cubes say F."""
    cube = Fraction(1, n**3)

    def g_wins(k: int) -> bool:
        return base * _height_mass(Fraction(k, n), Fraction(k + 1, n)) >= cube

    saying_f = bisect_left(range(n), True, key=g_wins)
    return base * _height_mass(Fraction(0), Fraction(saying_f, n)) + (n - saying_f) * cube
