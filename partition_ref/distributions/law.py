"""What every law offers, given its tails and its density."""

from __future__ import annotations

from abc import ABC, abstractmethod
from decimal import Decimal
from fractions import Fraction
from functools import partial

from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.functions import log
from partition_ref.exact.guesses import guessing, roughly
from partition_ref.exact.numbers import INF, Infinity, extended
from partition_ref.exact.real import OneMinus, Operand, Real
from partition_ref.exact.roots import positive_root
from partition_ref.limits import MAX_LAW_PARAMETER

_LONGEST_RATIONAL_QUANTILE_BITS = 2000


class Law(ABC):
    """A continuous law, with SciPy's names for its functions.

    Each value is a `Real`, whose digits are proved relative to its size in both tails. Only an
    infinite density or quantile is `INF` or `-INF` instead.

    >>> from partition_ref import distributions
    >>> law = distributions.chi2(df=4, nc=500)
    >>> law.cdf(5).decimal(digits=10), law.ppf("0.05").decimal(places=6)
    (Decimal('6.817662068E-92'), Decimal('432.033431'))
    """

    support: tuple[int | Infinity, int | Infinity]
    """Its ends, of which the lower is 0 or −∞ and the upper 0, 1 or ∞."""

    def cdf(self, x: Operand) -> Real:
        """Pr(X ≤ x)."""
        return self._tail(x, -1)

    def sf(self, x: Operand) -> Real:
        """Pr(X > x), the survival function: the p-value of x."""
        return self._tail(x, 1)

    def pdf(self, x: Operand) -> Real | Infinity:
        """The density. At an end of the support, it is the limit from inside."""
        point = _point(x)
        low, high = self.support
        if isinstance(point, Infinity) or point < low or point > high:
            return Real(0)
        return self._density(point)

    def ppf(self, q: Operand) -> Real | Infinity:
        """The quantile: the x with cdf(x) = q. At q = 0 or 1, it is that end of the support."""
        return self._quantile(q, -1)

    def isf(self, q: Operand) -> Real | Infinity:
        """The x with sf(x) = q: the critical value of a test of level q."""
        return self._quantile(q, 1)

    @abstractmethod
    def smaller_tail(self, x: Real) -> tuple[int, Real]:
        """A side, and Pr(side·X > side·x), for x inside the support. It is seldom far above ½."""

    @abstractmethod
    def rational_sf(self, x: Real) -> Fraction | None:
        """Pr(X > x) for x inside the support, if it is seen to be rational."""

    @abstractmethod
    def _density(self, x: Real) -> Real | Infinity:
        """For x in the support, its ends included."""

    @abstractmethod
    def _middle(self) -> tuple[Decimal, Decimal]:
        """A typical value and its spread, for a first guess. On [0, 1] they are of the odds."""

    def _rational_degree(self) -> Fraction | None:
        """If `rational_sf` can succeed away from 0, about its degree in x."""
        return None

    def _tail(self, x: Operand, side: int) -> Real:
        point = _point(x)
        low, high = self.support
        if isinstance(point, Infinity):
            return Real(int(point.sign != side))
        if point <= low or point >= high:
            return Real(int((point <= low) == (side > 0)))
        if (exact := self.rational_sf(point)) is not None:
            return Real(exact if side > 0 else 1 - exact)
        return self.enclosed_tail(point, side)

    def enclosed_tail(self, x: Real, side: int) -> Real:
        found, tail = self.smaller_tail(x)
        return tail if found == side else OneMinus(tail)

    def _quantile(self, q: Operand, side: int) -> Real | Infinity:
        level = probability(q, "q", ends=True)
        if level.exact in (0, 1):
            end = self.support[(side > 0) == (level.exact == 0)]
            return end if isinstance(end, Infinity) else Real(end)
        if level.estimate() > 0.5:
            level, side = 1 - level, -side
        low, high = self.support
        sign = 1 if low == 0 else -1 if high == 0 else side * (self._tail(0, side) - level).sign()
        if not sign:
            return Real(0)
        place, tail = partial(self._place, sign), partial(self._tail_at_size, sign, side)
        root = positive_root(tail, level, side != sign, *self._first_guess(level, side, sign))
        if level.exact and (degree := self._rational_degree()):
            upper = level.exact if side > 0 else 1 - level.exact
            bits = 4 * upper.denominator.bit_length() // degree + 128
            ends = root.ball(min(bits, _LONGEST_RATIONAL_QUANTILE_BITS)).ends()
            if self.rational_sf(candidate := place(self._simplest_size(*ends))) == upper:
                return candidate
        return place(root).strictly_between(Fraction(0), Fraction(1)) if high == 1 else place(root)

    def _simplest_size(self, low: Fraction, high: Fraction) -> Real:
        """The one number between these at which the tail is likeliest to be rational."""
        return Real(simplest_between(low, high))

    def _place(self, sign: int, size: Real) -> Real:
        """The point of this sign and size. On [0, 1], the size is its odds."""
        return 1 / (1 + 1 / size) if self.support[1] == 1 else sign * size

    def _tail_at_size(self, sign: int, side: int, size: Real) -> Real:
        return self.enclosed_tail(self._place(sign, size), side)

    def _first_guess(self, level: Real, side: int, sign: int) -> tuple[Decimal, Decimal]:
        """For the size of the quantile, and how far off it may be as a share."""
        with guessing():
            middle, spread = self._middle()
            deviate = (-2 * roughly(log(level))).sqrt() - Decimal("1.1")
            if self.support == (-INF, INF):
                guess = max(sign * (middle + side * deviate * spread), spread / 4)
            else:
                guess = abs(middle) * (1 + deviate * spread / abs(middle)) ** (side * sign)
            return guess, min(Decimal(1), spread / guess, spread / abs(middle or guess))


def parameter(value: Operand, name: str, zero: bool = False, signed: bool = False) -> Real:
    """A parameter that must be positive, unless it may be `zero` too, or is `signed`."""
    number = Real.of(_single(value, name), name)
    if not signed and number.sign() < (0 if zero else 1):
        need = "not be negative" if zero else "be positive"
        raise InputError(f"{name} is {shown(value)}, but must {need}", "out-of-range")
    size = number if number.exact is None else number.exact
    if not -MAX_LAW_PARAMETER <= size <= MAX_LAW_PARAMETER:
        raise InputError(
            f"{name} is {shown(value)}, past the limit of {MAX_LAW_PARAMETER:,}", "past-limit"
        )
    if not (zero or signed) and size * MAX_LAW_PARAMETER < 1:
        raise InputError(
            f"{name} is {shown(value)}, below the limit of 1/{MAX_LAW_PARAMETER:,}", "past-limit"
        )
    return number


def probability(value: Operand, name: str, ends: bool = False) -> Real:
    """A number strictly between 0 and 1, or with `ends` one of those too."""
    number = Real.of(_single(value, name), name)
    if min(number.sign(), (1 - number).sign()) < (0 if ends else 1):
        span = "from 0 to 1" if ends else "strictly between 0 and 1"
        raise InputError(f"{name} is {shown(value)}, but must be {span}", "out-of-range")
    return number


def _point(x: Operand) -> Real | Infinity:
    value = x if isinstance(x, Real) else extended(_single(x, "x"), "x")
    return value if isinstance(value, Infinity) else Real(value)


def _single(value: Operand, name: str) -> Operand:
    """SciPy's functions take arrays, so say that these do not."""
    if isinstance(value, (list, tuple, range)) or getattr(value, "ndim", 0) > 0:
        raise InputTypeError(f"{name} is a sequence, but must be one number: call once for each")
    return value


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator in [low, high], for low > 0."""
    a, b, c, d = 1, 0, 0, 1
    while -(-low // 1) > high:
        whole = low // 1
        a, b, c, d = whole * a + b, a, whole * c + d, c
        low, high = 1 / (high - whole), 1 / (low - whole)
    whole = -(-low // 1)
    return Fraction(whole * a + b, whole * c + d)


def finite(value: Real | Infinity) -> Real:
    """A density or a quantile that must be finite."""
    if isinstance(value, Infinity):
        raise InputError(f"the value is {value}", "not-finite")
    return value
