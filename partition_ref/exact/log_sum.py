"""Sums q + Σ c log x with q, c and x rational, which compare exactly, ties included.

The logarithms of pairwise coprime integers are independent over the rationals, so such a sum is
found to be rational whenever it is. See proofs_notes/12-proved-digits.md.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import partial
from math import gcd

from partition_ref.exact import elementary
from partition_ref.exact.ball import Ball
from partition_ref.exact.constants import log_two
from partition_ref.exact.real import Operand, Real, finite_operand

Terms = Mapping[Fraction, Fraction]
"""For each x, its c."""

_ROUGH_BITS = 128
_LOG_TWO = {Fraction(2): Fraction(1)}


def log_sum(terms: Iterable[tuple[Fraction, Fraction]], in_bits: bool = False) -> Real:
    """Σ c log x over the pairs (c, x), with x > 0. The logarithms are natural, or to base 2.

    >>> log_sum([(Fraction(1), Fraction(6)), (Fraction(-1, 2), Fraction(9))], in_bits=True)
    Real(1)
    """
    constant, merged = Fraction(0), dict[Fraction, Fraction]()
    for c, x in terms:
        if in_bits:  # With no factor 2 left, a sum of logarithms is 0 or irrational here too.
            twos = _twos(x.numerator) - _twos(x.denominator)
            constant, x = constant + c * twos, x / Fraction(2) ** twos
        merged[x] = merged.get(x, 0) + c
    kept = {x: c for x, c in merged.items() if c and x != 1}
    return _number(constant, kept, in_bits, None)


class LogSum(Real):
    """One that is irrational. Sums and rational multiples of such numbers keep their form."""

    __slots__ = ("_rough", "constant", "in_bits", "terms")

    constant: Fraction
    terms: Terms
    in_bits: bool
    _rough: Ball | None
    """Around Σ c ln x, if that has been worked out."""

    def __new__(cls, constant: Fraction, terms: Terms, in_bits: bool, rough: Ball | None) -> LogSum:
        self = object.__new__(cls)
        self.exact = self._form = self._known = self._between = None
        self._is_costly = False
        self._enclose, self._operands = partial(_enclose, constant, terms, in_bits), ()
        self.constant, self.terms, self.in_bits, self._rough = constant, terms, in_bits, rough
        return self

    @finite_operand
    def __add__(self, other: Real) -> Real:
        if other.exact is not None:
            return LogSum(self.constant + other.exact, self.terms, self.in_bits, self._rough)
        if not isinstance(other, LogSum) or other.in_bits != self.in_bits:
            return super().__add__(other)
        terms = {**self.terms}
        for x, c in other.terms.items():
            if total := terms.pop(x, 0) + c:
                terms[x] = total
        rough = self._roughly() + other._roughly()
        return _number(self.constant + other.constant, terms, self.in_bits, rough)

    def __mul__(self, other: Operand) -> Real:
        for bits, factor in (self, other), (other, self):
            if isinstance(bits, LogSum) and bits.in_bits and _is_log_two(factor):
                return log_sum([(bits.constant, Fraction(2)), *bits._pairs()])
        return super().__mul__(other)

    def __truediv__(self, other: Operand) -> Real:
        if _is_log_two(other) and not (self.in_bits or self.constant):
            return log_sum(self._pairs(), in_bits=True)
        return super().__truediv__(other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __abs__(self) -> Real:
        return self * self.sign()

    def _times(self, factor: Fraction) -> Real:
        if not factor:
            return Real(0)
        terms = {x: c * factor for x, c in self.terms.items()}
        rough = self._rough and self._rough * factor
        return LogSum(self.constant * factor, terms, self.in_bits, rough)

    def _pairs(self) -> list[tuple[Fraction, Fraction]]:
        return [(c, x) for x, c in self.terms.items()]

    def _roughly(self) -> Ball:
        self._rough = self._rough or _natural_sum(self.terms, _ROUGH_BITS)
        return self._rough


def log_near_one(bits: int, x: Ball, excess: Ball) -> Ball:
    """log x, given x − 1 too: near 1 it is 2 artanh((x − 1)/(x + 1)), in which nothing cancels."""
    if excess.magnitude > -8:
        return elementary.log(x)
    return 2 * elementary.odd_series(excess / (excess + 2), 1, bits)


def _number(constant: Fraction, terms: Terms, in_bits: bool, rough: Ball | None) -> Real:
    if len(terms) > 1:
        rough = rough or _natural_sum(terms, _ROUGH_BITS)
        if not rough.sign and _cancels(terms):
            return Real(constant)
    return LogSum(constant, terms, in_bits, rough) if terms else Real(constant)


def _cancels(terms: Terms) -> bool:
    """Whether Σ c log x is 0. Common factors are drawn out until the integers are coprime."""
    waiting = [pair for x, c in terms.items() for pair in ((x.numerator, c), (x.denominator, -c))]
    coprime: dict[int, Fraction] = {}
    while waiting:
        n, c = waiting.pop()
        if n == 1 or not c:
            continue
        if m := next((m for m in coprime if gcd(m, n) > 1), None):
            shared, d = gcd(m, n), coprime.pop(m)
            waiting += (m // shared, d), (n // shared, c), (shared, c + d)
        else:
            coprime[n] = c
    return not coprime


def _enclose(constant: Fraction, terms: Terms, in_bits: bool, bits: int) -> Ball:
    total = _natural_sum(terms, bits)
    return (total / log_two(bits) if in_bits else total) + constant


def _natural_sum(terms: Terms, bits: int) -> Ball:
    logs = (
        log_near_one(bits, Ball.of(x, bits), Ball.of(x - 1, bits)) * c for x, c in terms.items()
    )
    return sum(logs, Ball.of(0, bits))


def _is_log_two(x: object) -> bool:
    return isinstance(x, LogSum) and not (x.constant or x.in_bits) and x.terms == _LOG_TWO


def _twos(n: int) -> int:
    return (n & -n).bit_length() - 1
