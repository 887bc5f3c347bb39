"""Densities that are polynomials on a bounded box."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import prod

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import (
    Number,
    Point,
    integer,
    number_text,
    point,
    point_text,
    rational,
)
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox, as_region
from partition_ref.gordon_olshen.measures.bernstein import Patch, Polynomial, negative_point
from partition_ref.gordon_olshen.measures.measure import Measure
from partition_ref.limits import MAX_DENSITY_DEGREE

_DRAWN_BITS = 64


class PolynomialDensity(Measure):
    """The density Σ c · x₀^e₀ x₁^e₁ … on a box, from a mapping of exponents e to coefficients c.

    It must be nowhere negative there, and integrate to 1 unless `normalize` scales it.
    `terms` is that mapping, and the density is 0 outside `box`.

    >>> from partition_ref import BasicBox, PolynomialDensity
    >>> rising = PolynomialDensity(BasicBox.unit_cube(1), {(0,): "1/2", (1,): 1})
    >>> rising.marginal(0, "1/2")
    Fraction(3, 8)
    """

    def __init__(
        self, box: BasicBox, terms: Mapping[tuple[int, ...], Number], *, normalize: bool = False
    ) -> None:
        if not isinstance(box, BasicBox) or not isinstance(terms, Mapping):
            raise InputTypeError("a polynomial density takes a BasicBox and a mapping of terms")
        self.box, self.dimension = box, len(box.axes)
        self._low, self._high = point(box.a, "the box's a"), point(box.b, "the box's b")
        self.terms: Polynomial = {
            _exponents(powers, self.dimension): rational(c, "a coefficient")
            for powers, c in terms.items()
        }
        total = self.basic_mass(box)
        if total <= 0 or not (normalize or total == 1):
            raise InputError(
                f"the density integrates to {number_text(total)} over {box}, but (3.01) needs 1",
                "not-a-probability",
            )
        self.terms = {powers: c / total for powers, c in self.terms.items() if c}
        patch = Patch.of(self.terms, self._low, self._high)
        self._ceiling = max(patch.coefficients.values())
        if min(patch.coefficients.values()) < 0:
            self._check_sign()

    def density(self, x: Point) -> Fraction:
        """The polynomial's value at an exact point."""
        return sum((c * prod(map(pow, x, powers)) for powers, c in self.terms.items()), Fraction(0))

    def basic_mass(self, piece: BasicBox) -> Fraction:
        if (part := piece.overlap(self.box)) is None:
            return Fraction(0)
        low, high = point(part.a), point(part.b)

        def integral(a: Fraction, b: Fraction, power: int) -> Fraction:
            return (b ** (power + 1) - a ** (power + 1)) / (power + 1)

        terms = (c * prod(map(integral, low, high, powers)) for powers, c in self.terms.items())
        return sum(terms, Fraction(0))

    def draw(self, draws: Draws) -> Point:
        """By rejection under the greatest Bernstein coefficient."""
        while True:
            ends = zip(self._low, self._high, strict=True)
            x = tuple(a + (b - a) * uniform_draw(draws) for a, b in ends)
            if draws.chance(self.density(x) / self._ceiling):
                return x

    def _check_sign(self) -> None:
        if x := negative_point(Patch.of(_without_squares(self.terms), self._low, self._high)):
            raise InputError(
                f"the density is negative at or next to {point_text(x)}", "not-a-probability"
            )

    def __repr__(self) -> str:
        terms = {powers: number_text(c) for powers, c in self.terms.items()}
        return f"PolynomialDensity({self.box!r}, {terms})"


class Uniform(PolynomialDensity):
    """The constant density on a bounded box. Mixtures of these are the piecewise-constant ones.

    >>> from partition_ref import BasicBox, Uniform
    >>> Uniform(BasicBox.unit_cube(2))(BasicBox(a=(0, 0), b=("1/3", 5), r=(0, 0)))
    Fraction(1, 3)
    """

    def __init__(self, box: BasicBox) -> None:
        super().__init__(box, {(0,) * len(as_region(box, "box").axes): 1}, normalize=True)


def uniform_draw(draws: Draws) -> Fraction:
    """A uniform number in (0, 1), as the middle of its cell on a grid of step 2⁻⁶⁴."""
    return Fraction(2 * draws.bits(_DRAWN_BITS) + 1, 2 << _DRAWN_BITS)


def _exponents(powers: Iterable[int], dimension: int) -> tuple[int, ...]:
    exact = point(powers, f"the exponents {shown(powers)}", dimension)
    return tuple(integer(power, "an exponent", least=0, most=MAX_DENSITY_DEGREE) for power in exact)


def _without_squares(polynomial: Polynomial) -> Polynomial:
    """The polynomial less its squared factors, whose zeros subdivision might never get past."""
    import sympy

    symbols = sympy.symbols(f"x:{len(next(iter(polynomial)))}")
    terms = {powers: sympy.Rational(c.numerator, c.denominator) for powers, c in polynomial.items()}
    whole = sympy.Poly.from_dict(terms, *symbols, domain="QQ")
    # Divide the squares out, rather than multiply the rest: SymPy 1.12 leaves some factors out.
    for factor, times in whole.sqf_list()[1]:
        whole = whole.exquo(factor ** (times - times % 2))
    return {powers: rational(c) for powers, c in whole.terms()}
