"""`Real`: a number that can be enclosed as tightly as asked, and that knows when it is exact.

Its functions (sqrt, exp, Φ and the rest) are in `partition_ref.exact.functions`.
"""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NoReturn, TypeAlias

from partition_ref.errors import InputError, PartitionRefError
from partition_ref.exact.ball import Ball
from partition_ref.exact.closed_form import ClosedForm
from partition_ref.exact.format_spec import formatted
from partition_ref.exact.numbers import Infinity, Number, extended, fraction_text, integer, rational
from partition_ref.exact.rounding import OpenInterval, decimal_text
from partition_ref.exact.tightening import Enclosed, unsettled

Operand: TypeAlias = "Real | Number"

_LARGEST_POWER = 10**18
# A power whose exact form would be longer than this is enclosed instead.
_LONGEST_EXACT_POWER_BITS = 1_000_000


class Real(Enclosed):
    """A real number, with arithmetic, order and correct rounding.

    `exact` is its value when that is known to be rational, and otherwise None. Roundings and
    comparisons tighten until they are settled, and raise `WorkLimitError` rather than guess.
    That holds for `round`, `int`, `math.floor`, `//`, `%` and `format` too.

    >>> from partition_ref.exact.functions import sqrt
    >>> (1 + sqrt(5)) / 2
    Real(≈1.6180339887498948482)
    >>> sqrt(2).decimal(digits=5, rounding="up"), sqrt(2) < Fraction(3, 2)
    (Decimal('1.4143'), True)
    >>> (sqrt(2) * sqrt(8)).exact
    Fraction(4, 1)
    >>> f"{sqrt(2):.25f}", round(sqrt(2), 3)
    ('1.4142135623730950488016887', Decimal('1.414'))
    """

    __slots__ = ("form",)

    form: ClosedForm | None

    def __new__(cls, value: Operand | ClosedForm = 0) -> Real:
        if isinstance(value, Real):
            return value
        form = value if isinstance(value, ClosedForm) else ClosedForm(rational(value))
        self = object.__new__(cls)
        self.exact = form.rational
        self.form = form if form.coefficient else ClosedForm(form.coefficient)
        self._enclose, self._operands, self._between, self._known = form.ball, (), None, None
        return self

    @staticmethod
    def of(value: Operand, name: str = "value") -> Real:
        """A Real as it is, or any finite number as an exact Real."""
        return value if isinstance(value, Real) else Real(rational(value, name))

    @staticmethod
    def enclosed_by(
        enclose: Callable[..., Ball], *operands: Real, between: OpenInterval | None = None
    ) -> Real:
        """The number that `enclose(bits, *balls of the operands)` encloses at every precision.

        `between` holds rationals that it is proved to lie strictly between. They settle
        roundings that tightening would take too long over, such as that of ½ − 10⁻¹⁰⁰⁰⁰⁰.
        """
        number = object.__new__(Real)
        number.exact = number.form = number._known = None
        number._enclose, number._operands, number._between = enclose, operands, between
        return number

    def strictly_between(self, low: Fraction, high: Fraction) -> Real:
        """The same number, with two rationals that the caller has proved to lie around it."""
        if self.exact is not None:
            return self
        return Real.enclosed_by(lambda _, ball: ball, self, between=(low, high))

    def __add__(self, other: Operand) -> Real:
        other = Real.of(other)
        if self.exact == 0 or other.exact == 0:
            return other if self.exact == 0 else self
        if self.form and other.form and (form := self.form.plus(other.form)):
            return Real(form)
        ours, theirs = self._range(), other._range()
        between = (ours[0] + theirs[0], ours[1] + theirs[1]) if ours and theirs else None
        return Real.enclosed_by(lambda _, x, y: x + y, self, other, between=between)

    def __mul__(self, other: Operand) -> Real:
        other = Real.of(other)
        if self.form and other.form:
            return Real(self.form * other.form)
        if self.exact is not None:
            return other._times(self.exact)
        if other.exact is not None:
            return self._times(other.exact)
        return Real.enclosed_by(lambda _, x, y: x * y, self, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Real:
        return self * -1

    def __pos__(self) -> Real:
        return self

    def __abs__(self) -> Real:
        if self.form:
            return self * self.sign()
        return Real.enclosed_by(lambda _, x: abs(x), self)

    def __sub__(self, other: Operand) -> Real:
        return Real(0) if other is self else self + -Real.of(other)

    def __rsub__(self, other: Operand) -> Real:
        return -self + other

    def __truediv__(self, other: Operand) -> Real:
        other = Real.of(other)
        if not other.sign():
            raise DivisionByZeroError("a Real is divided by 0")
        if other is self:
            return Real(1)
        if other.exact is not None:
            return self * (1 / other.exact)
        if other.form:
            return self * Real(other.form.inverse())
        return self * Real.enclosed_by(lambda _, x: 1 / x, other)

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
        if form := self.form:
            c, r = form.coefficient, form.radicand
            length = (c.numerator * c.denominator * r.numerator * r.denominator).bit_length() - 1
            if n * length <= _LONGEST_EXACT_POWER_BITS:
                radicand = r if n % 2 else Fraction(1)
                return Real(ClosedForm(c**n * r ** (n // 2), radicand, n * form.pi_halves))
        return Real.enclosed_by(lambda _, x: x**n, self)

    def sign(self) -> int:
        """−1, 0 or 1."""
        if self.form:
            return (self.form.coefficient > 0) - (self.form.coefficient < 0)
        if self._between and (self._between[0] >= 0 or self._between[1] <= 0):
            return 1 if self._between[0] >= 0 else -1
        for ball in self._balls(48):
            if ball.sign or not ball.radius:
                return ball.sign
        raise unsettled("a comparison")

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

    def _compare(self, other: object, holds: Callable[[int, int], bool]) -> bool:
        value = other if isinstance(other, Real) else extended(other)
        return holds(-value.sign if isinstance(value, Infinity) else (self - value).sign(), 0)

    def _times(self, factor: Fraction) -> Real:
        if factor in (0, 1):
            return self if factor else Real(0)
        ends = [factor * end for end in self._between or ()]
        between = (min(ends), max(ends)) if ends else None
        return Real.enclosed_by(lambda _, x: x * factor, self, between=between)

    def _range(self) -> OpenInterval | None:
        return self._between if self.exact is None else (self.exact, self.exact)


class OneMinus(Real):
    """1 − small, for 0 < small < 1. It keeps `small`, so `1 − it` and its log lose nothing."""

    __slots__ = ("small",)

    small: Real

    def __new__(cls, small: Real) -> OneMinus:
        self = object.__new__(cls)
        self.exact = self.form = self._known = None
        self._enclose, self._operands = lambda _, ball: 1 - ball, (small,)
        self._between, self.small = (Fraction(0), Fraction(1)), small
        return self

    def __add__(self, other: Operand) -> Real:
        return (1 + Real.of(other)) - self.small

    def __sub__(self, other: Operand) -> Real:
        return (1 - Real.of(other)) - self.small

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


def _largest(bits: int, *balls: Ball) -> Ball:
    """max(a, b) = (a + b + |a − b|)/2, unless their order is plain."""
    best = balls[0]
    for ball in balls[1:]:
        gap = ball - best
        if gap.sign >= 0:
            best = ball if gap.sign else (ball + best + abs(gap)).scaled(-1)
    return best
