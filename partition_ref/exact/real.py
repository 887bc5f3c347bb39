"""`Real`: a number that can be enclosed as tightly as asked, and that knows when it is exact.

Its functions (sqrt, exp, Φ and the rest) are in `partition_ref.exact.functions`.
"""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import Any, NoReturn, TypeAlias, TypeVar, cast

from partition_ref.errors import InputError, PartitionRefError
from partition_ref.exact.ball import Ball
from partition_ref.exact.closed_form import ClosedForm
from partition_ref.exact.format_spec import formatted
from partition_ref.exact.numbers import Infinity, Number, extended, fraction_text, integer, rational
from partition_ref.exact.rounding import OpenInterval, decimal_text
from partition_ref.exact.tightening import EXTRA_BITS, Enclosed, unsettled
from partition_ref.limits import MAX_COSTLY_COMPARISON_BITS, MAX_EXTRA_BITS

Operand: TypeAlias = "Real | Number"
"""A `Real`, or any `Number`."""
_AnyReal = TypeVar("_AnyReal", bound="Real")

ANY_CHANCE = Fraction(0), Fraction(1)
"""The open interval that holds every probability other than 0 and 1."""

_LARGEST_POWER = 10**18
# A power whose exact form would be longer than this is enclosed instead.
_LONGEST_EXACT_POWER_BITS = 1_000_000


def finite_operand(method: Callable[[Any, Real], Real]) -> Callable[[Any, Operand], Real]:
    """Give an operator its operand as a `Real`. An `Infinity` is left to its own operators."""

    def operate(self: Real, other: Operand) -> Real:
        if isinstance(other, Infinity):
            return cast(Real, NotImplemented)
        return method(self, Real.of(other))

    return operate


class Real(Enclosed):
    """A real number, with arithmetic, order and correct rounding.

    `exact` is its value when that is known to be rational, and otherwise None. Roundings and
    comparisons tighten until they are settled, and raise `WorkLimitError` rather than guess.
    That holds for `round`, `int`, `math.floor`, `//`, `%` and `format` too.

    >>> from fractions import Fraction
    >>> from partition_ref import reals
    >>> (1 + reals.sqrt(5)) / 2
    Real(≈1.6180339887498948482)
    >>> reals.sqrt(2).decimal(digits=5, rounding="up"), reals.sqrt(2) < Fraction(3, 2)
    (Decimal('1.4143'), True)
    >>> (reals.sqrt(2) * reals.sqrt(8)).exact
    Fraction(4, 1)
    >>> f"{reals.sqrt(2):.25f}", round(reals.sqrt(2), 3)
    ('1.4142135623730950488016887', Decimal('1.414'))
    """

    __slots__ = ("_form", "_is_costly")

    _form: ClosedForm | None
    _is_costly: bool
    imag = 0

    def __new__(cls, value: Operand | ClosedForm = 0) -> Real:
        self = object.__new__(cls)
        self._operands, self._between, self._known, self._is_costly = (), None, None, False
        if type(value) is not Fraction:
            if isinstance(value, Real):
                return value
            if not isinstance(value, ClosedForm):
                value = rational(value)
            elif (exact := value.rational) is not None:
                value = exact
            else:
                self.exact, self._form, self._enclose = None, value, value.ball
                return self
        self.exact, self._form, self._enclose = value, None, partial(Ball.of, value)
        return self

    @property
    def form(self) -> ClosedForm | None:
        """Its value as c · √r · π^(k/2), if it is known to be of that form."""
        return self._form if self.exact is None else ClosedForm(self.exact)

    @staticmethod
    def of(value: Operand, name: str = "value") -> Real:
        """A Real as it is, or any finite number as an exact Real."""
        return value if isinstance(value, Real) else Real(rational(value, name))

    @classmethod
    def enclosed_by(
        cls: type[_AnyReal],
        enclose: Callable[..., Ball],
        *operands: Real,
        between: OpenInterval | None = None,
        is_costly: bool = False,
    ) -> _AnyReal:
        """The number that `enclose(bits, *balls of the operands)` encloses at every precision.

        `between` holds rationals that it is proved to lie strictly between. They settle
        roundings that tightening would take too long over, such as that of ½ − 10⁻¹⁰⁰⁰⁰⁰.
        If it `is_costly`, as an integral or a root is, thousands of bits take minutes, so a
        comparison that may be of equal numbers is given up sooner.
        """
        number = object.__new__(cls)
        number.exact = number._form = number._known = None
        number._enclose, number._operands, number._between = enclose, operands, between
        number._is_costly = is_costly
        for operand in operands:
            number._is_costly |= operand._is_costly
        return number

    @staticmethod
    def image_under(
        function: Callable[..., Ball], *operands: Real, between: OpenInterval | None = None
    ) -> Real:
        """As `enclosed_by`, for a function of the balls alone, which takes their precision."""
        return Real.enclosed_by(partial(_without_bits, function), *operands, between=between)

    def strictly_between(self, low: Fraction, high: Fraction) -> Real:
        """The same number, with two rationals that the caller has proved to lie around it."""
        if self.exact is not None:
            return self
        return Real.enclosed_by(_unchanged, self, between=(low, high))

    @finite_operand
    def __add__(self, other: Real) -> Real:
        if self.exact is not None and other.exact is not None:
            return Real(self.exact + other.exact)
        if self.exact == 0 or other.exact == 0:
            return other if self.exact == 0 else self
        if self.form and other.form and (form := self.form.plus(other.form)):
            return Real(form)
        ours, theirs = self._range(), other._range()
        between = (ours[0] + theirs[0], ours[1] + theirs[1]) if ours and theirs else None
        return Real.image_under(operator.add, self, other, between=between)

    @finite_operand
    def __mul__(self, other: Real) -> Real:
        if self.exact is not None and other.exact is not None:
            return Real(self.exact * other.exact)
        if (ours := self.form) and (theirs := other.form):
            return Real(ours * theirs)
        if self.exact is not None:
            return other._times(self.exact)
        if other.exact is not None:
            return self._times(other.exact)
        return Real.image_under(operator.mul, self, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Real:
        return self * -1 if self.exact is None else Real(-self.exact)

    def __pos__(self) -> Real:
        return self

    def __abs__(self) -> Real:
        if self.form:
            return self * self.sign()
        return Real.image_under(abs, self)

    @finite_operand
    def __sub__(self, other: Real) -> Real:
        return Real(0) if other is self else self + -other

    def __rsub__(self, other: Operand) -> Real:
        return -self + other

    @finite_operand
    def __truediv__(self, other: Real) -> Real:
        if not other.sign():
            raise DivisionByZeroError("a Real is divided by 0")
        if other is self:
            return Real(1)
        if other.exact is not None:
            return self * (1 / other.exact)
        if other.form:
            return self * Real(other.form.inverse())
        return self * Real.image_under(partial(operator.truediv, 1), other)

    def __rtruediv__(self, other: Operand) -> Real:
        return Real.of(other) / self

    def __floordiv__(self, other: Operand) -> int:
        return math.floor(self / other)

    def __rfloordiv__(self, other: Operand) -> int:
        return Real.of(other) // self

    def __divmod__(self, other: Operand) -> tuple[int, Real]:
        quotient = self // other
        return quotient, self - Real.of(other) * quotient

    def __rdivmod__(self, other: Operand) -> tuple[int, Real]:
        return divmod(Real.of(other), self)

    def __mod__(self, other: Operand) -> Real:
        return divmod(self, other)[1]

    def __rmod__(self, other: Operand) -> Real:
        return Real.of(other) % self

    def __pow__(self, power: int) -> Real:
        n = integer(power, "power", -_LARGEST_POWER, _LARGEST_POWER)
        if n <= 0:
            return 1 / self**-n if n else Real(1)
        if self.exact is not None and n == 2:
            return Real(self.exact * self.exact)
        if form := self.form:
            c, r = form.coefficient, form.radicand
            length = (c.numerator * c.denominator * r.numerator * r.denominator).bit_length() - 1
            if n * length <= _LONGEST_EXACT_POWER_BITS:
                radicand = r if n % 2 else Fraction(1)
                return Real(ClosedForm(c**n * r ** (n // 2), radicand, n * form.pi_halves))
        return Real.image_under(operator.methodcaller("__pow__", n), self)

    def conjugate(self) -> Real:
        """Itself, as for every real number of Python."""
        return self

    real = property(conjugate)

    def sign(self) -> int:
        """−1, 0 or 1."""
        if (rational_part := self._form.coefficient if self._form else self.exact) is not None:
            numerator = rational_part.numerator
            return (numerator > 0) - (numerator < 0)
        if self._between and (self._between[0] >= 0 or self._between[1] <= 0):
            return 1 if self._between[0] >= 0 else -1
        for ball in self._costly_balls() if self._is_costly else self._balls(48):
            if ball.sign or not ball.radius:
                return ball.sign
        limit = MAX_COSTLY_COMPARISON_BITS if self._is_costly else MAX_EXTRA_BITS
        raise unsettled("a comparison", limit)

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __lt__(self, other: Operand) -> bool:
        return self._compare(other, operator.lt)

    def __le__(self, other: Operand) -> bool:
        return self._compare(other, operator.le)

    def __gt__(self, other: Operand) -> bool:
        return self._compare(other, operator.gt)

    def __ge__(self, other: Operand) -> bool:
        return self._compare(other, operator.ge)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            return False
        try:
            return self._compare(other, operator.eq)
        except InputError:
            # A number that cannot be read, such as SymPy's π, may well be equal.
            is_number = isinstance(other, numbers.Number) or getattr(other, "is_number", 0) is True
            if is_number and other == other:
                raise
            return NotImplemented

    def __hash__(self) -> int:
        if self.exact is None:
            raise TypeError("unhashable type: a Real that is not exact")
        return hash(self.exact)

    def __str__(self) -> str:
        if self.exact is not None:
            return fraction_text(self.exact)
        try:
            return f"≈{decimal_text(self.decimal(20))}"
        except PartitionRefError:
            return "unsettled"

    def __repr__(self) -> str:
        return f"Real({self})"

    def __format__(self, spec: str) -> str:
        return formatted(spec, self.decimal, self.__str__)

    def _sympy_(self) -> NoReturn:
        """SymPy would take the float. Refused, it leaves its operators to those of this class."""
        from sympy import SympifyError

        raise SympifyError(self, TypeError("give SymPy the Real's .exact, or its .mpf(digits)"))

    def _compare(self, other: object, holds: Callable[[Any, Any], bool]) -> bool:
        exact = other.exact if isinstance(other, Real) else other
        if self.exact is not None and type(exact) in (int, Fraction):
            return holds(self.exact, exact)
        value = other if isinstance(other, Real) else extended(other)
        return holds(-value.sign if isinstance(value, Infinity) else (self - value).sign(), 0)

    def _costly_balls(self) -> Iterator[Ball]:
        """A few enclosures. The last allows for its being as near to a rational as that is long."""
        yield from islice(self._balls(8), 1)
        yield from islice(self._balls(48), EXTRA_BITS.index(MAX_COSTLY_COMPARISON_BITS) + 1)
        terms = (step.exact for step in self._steps() if step.exact)
        longest = max((max(abs(x.numerator), x.denominator).bit_length() for x in terms), default=0)
        if longest > 48:
            yield from islice(self._balls(longest + MAX_COSTLY_COMPARISON_BITS), 1)

    def _times(self, factor: Fraction) -> Real:
        if factor in (0, 1):
            return self if factor else Real(0)
        ends = [factor * end for end in self._between or ()]
        between = (min(ends), max(ends)) if ends else None
        return Real.enclosed_by(partial(_multiple, factor), self, between=between)

    def _range(self) -> OpenInterval | None:
        return self._between if self.exact is None else (self.exact, self.exact)


# pytest.approx needs this to use the class's own arithmetic. It is not registered as a
# numbers.Real, which libraries take for leave to convert to a float.
numbers.Complex.register(Real)


class OneMinus(Real):
    """1 − small, for 0 < small < 1. It keeps `small`, so `1 − it` and its log lose nothing."""

    __slots__ = ()

    def __new__(cls, small: Real) -> OneMinus:
        return cls.enclosed_by(_complement, small, between=ANY_CHANCE)

    @property
    def small(self) -> Real:
        """What it lacks of 1."""
        return cast(Real, self._operands[0])

    @finite_operand
    def __add__(self, other: Real) -> Real:
        return (1 + other) - self.small

    @finite_operand
    def __sub__(self, other: Real) -> Real:
        return (1 - other) - self.small

    def __rsub__(self, other: Operand) -> Real:
        return (Real.of(other) - 1) + self.small


class DivisionByZeroError(InputError, ZeroDivisionError):
    """A divisor is exactly 0."""


def real_sum(terms: Iterable[Operand]) -> Real:
    """The sum of any number of terms, with the exact ones added exactly.

    >>> real_sum(["1/3", Real("1/6"), 0.5]).exact
    Fraction(1, 1)
    """
    reals = [Real.of(term) for term in terms]
    total = Real(sum(term.exact for term in reals if term.exact is not None))
    rest = [term for term in reals if term.exact is None]
    while len(rest) > 1:  # In pairs, so that the expression stays shallow.
        rest = [sum(rest[i : i + 2], Real(0)) for i in range(0, len(rest), 2)]
    return sum(rest, total)


def real_max(terms: Iterable[Operand]) -> Real:
    """The largest of one or more terms. Unlike `max`, it has no need to tell equal ones apart.

    >>> real_max(["1/3", "1/2"]).exact
    Fraction(1, 2)
    """
    reals = [Real.of(term) for term in terms]
    if not reals:
        raise InputError("there is no largest of no terms")
    exact = [term.exact for term in reals if term.exact is not None]
    rest = [term for term in reals if term.exact is None]
    if exact:
        largest = max(exact)
        rest = [x for x in rest if not (x._between and x._between[1] <= largest)] + [Real(largest)]
    if len(rest) == 1:
        return rest[0]
    ranges = [ends for term in rest if (ends := term._between)]
    between = None
    if len(ranges) == len(rest):
        between = (max(low for low, _ in ranges), max(high for _, high in ranges))
    return Real.enclosed_by(_largest, *rest, between=between)


def _without_bits(function: Callable[..., Ball], bits: int, *balls: Ball) -> Ball:
    return function(*balls)


def _unchanged(bits: int, ball: Ball) -> Ball:
    return ball


def _multiple(factor: Fraction, bits: int, ball: Ball) -> Ball:
    return ball * factor


def _complement(bits: int, ball: Ball) -> Ball:
    return 1 - ball


def _largest(bits: int, *balls: Ball) -> Ball:
    """max(a, b) = (a + b + |a − b|)/2, unless their order is plain."""
    best = balls[0]
    for ball in balls[1:]:
        gap = ball - best
        if gap.sign >= 0:
            best = ball if gap.sign else (ball + best + abs(gap)).scaled(-1)
    return best
