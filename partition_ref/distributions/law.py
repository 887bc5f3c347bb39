"""What every law offers, given its tails and its density."""

from __future__ import annotations

from abc import ABC, abstractmethod
from decimal import Decimal
from fractions import Fraction
from functools import partial
from math import isfinite, nan

from partition_ref.distributions.arrays import is_many, pointwise
from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact import elementary
from partition_ref.exact.ball import Ball
from partition_ref.exact.functions import log
from partition_ref.exact.guesses import guessing, roughly
from partition_ref.exact.numbers import INF, Infinity, extended
from partition_ref.exact.real import ANY_CHANCE, OneMinus, Operand, Real
from partition_ref.exact.roots import positive_root
from partition_ref.limits import MAX_LAW_PARAMETER

_LONGEST_RATIONAL_QUANTILE_BITS = 2000
_LIMIT_AS_DOUBLE = float(MAX_LAW_PARAMETER)  # It is a little above the limit, and is allowed too.
_ZERO = Real(0)


class Law(ABC):
    """A law, with SciPy's names for its functions.

    Each value is a `Real`, whose digits are proved relative to its size in both tails. Only an
    infinite one is `INF` or `-INF` instead. For a list or an array of points, the result is a list
    or an array of that shape, with each value correctly rounded to a double.

    >>> from partition_ref import distributions
    >>> law = distributions.chi2(df=4, nc=500)
    >>> law.cdf(5).decimal(digits=10), law.ppf("0.05").decimal(places=6)
    (Decimal('6.817662068E-92'), Decimal('432.033431'))
    >>> distributions.chi2(2).logsf([3, 5000, "inf"])
    [-1.5, -2500.0, -inf]
    """

    support: tuple[int | Infinity, int | Infinity]
    """Its least and greatest values, which may be infinite."""

    @pointwise
    def cdf(self, x: Operand) -> Real:
        """Pr(X ≤ x)."""
        return self._tail(x, -1)

    @pointwise
    def sf(self, x: Operand) -> Real:
        """Pr(X > x), the survival function: the p-value of x."""
        return self._tail(x, 1)

    @pointwise
    def pdf(self, x: Operand) -> Real | Infinity:
        """The density. At an end of the support it is the limit from inside, and at an atom ∞."""
        point = _point(x)
        return _ZERO if isinstance(point, Infinity) else self.density_at(point)

    @pointwise
    def logcdf(self, x: Operand) -> Real | Infinity:
        """The natural logarithm of `cdf`, which is −∞ where that is 0."""
        return self._log_tail(x, -1)

    @pointwise
    def logsf(self, x: Operand) -> Real | Infinity:
        """The natural logarithm of `sf`, which is −∞ where that is 0."""
        return self._log_tail(x, 1)

    @pointwise
    def logpdf(self, x: Operand) -> Real | Infinity:
        """The natural logarithm of `pdf`, which is −∞ where that is 0."""
        point = _point(x)
        return -INF if isinstance(point, Infinity) else self.log_density_at(point)

    @pointwise
    def ppf(self, q: Operand) -> Real | Infinity:
        """The quantile: the least x with cdf(x) ≥ q. At 0 or 1, it is that end of the support."""
        return self._quantile(q, -1)

    @pointwise
    def isf(self, q: Operand) -> Real | Infinity:
        """The least x with sf(x) ≤ q: the critical value of a test of level q."""
        return self._quantile(q, 1)

    @abstractmethod
    def mean(self) -> Real | Infinity:
        """The mean. A t law with df ≤ 1 has none, and raises `InputError`."""

    @abstractmethod
    def var(self) -> Real | Infinity:
        """The variance. A t law with df ≤ 1 has none, and raises `InputError`."""

    @abstractmethod
    def tail_at(self, x: Real, side: int) -> Real:
        """`sf` if the side is 1, and `cdf` if it is −1."""

    @abstractmethod
    def density_at(self, x: Real) -> Real | Infinity:
        """`pdf` at a finite point."""

    @abstractmethod
    def quantile_at(self, level: Real, side: int) -> Real:
        """`isf` if the side is 1, and `ppf` if it is −1, strictly between the levels 0 and 1."""

    def log_tail_at(self, x: Real, side: int) -> Real | Infinity:
        """A law overrides this where the logarithm can be rational though the tail is not."""
        return extended_log(self.tail_at(x, side))

    def log_density_at(self, x: Real) -> Real | Infinity:
        """A law overrides this where the logarithm can be rational though the density is not."""
        return extended_log(self.density_at(x))

    def estimated_tail(self, x: Real, side: int) -> float:
        """In floating point, for a guess. It is NaN if the law has no quick way to it."""
        return nan

    def _tail(self, x: Operand, side: int) -> Real:
        point = _point(x)
        if isinstance(point, Infinity):
            return Real(int(point.sign != side))
        return self.tail_at(point, side)

    def _log_tail(self, x: Operand, side: int) -> Real | Infinity:
        point = _point(x)
        if isinstance(point, Infinity):
            return -INF if point.sign == side else _ZERO
        return self.log_tail_at(point, side)

    def _quantile(self, q: Operand, side: int) -> Real | Infinity:
        level = probability(q, "q", ends=True)
        if level.exact in (0, 1):
            end = self.support[(side > 0) == (level.exact == 0)]
            return end if isinstance(end, Infinity) else Real(end)
        return self.quantile_at(level, side)


class EnclosedLaw(Law):
    """A law that encloses its smaller tail, and has the other tail and its quantiles from that.

    The lower end of its support is 0 or −∞, and the upper end 0, 1 or ∞.
    """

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

    def _beyond_support(self, x: Real) -> int:
        """−1 at or below the lower end of the support, 1 at or above the upper, and otherwise 0."""
        low, high = self.support
        if isinstance(low, int) and x.sign() <= 0:
            return -1
        if x.exact is None or not isinstance(high, int):
            return int(isinstance(high, int) and x >= high)
        return int(x.exact.numerator >= high * x.exact.denominator)

    def tail_at(self, x: Real, side: int) -> Real:
        if place := self._beyond_support(x):
            return Real(int(place != side))
        if (exact := self.rational_sf(x)) is not None:
            return Real(exact if side > 0 else 1 - exact)
        return self.enclosed_tail(x, side)

    def enclosed_tail(self, x: Real, side: int) -> Real:
        found, tail = self.smaller_tail(x)
        return tail if found == side else OneMinus(tail)

    def density_at(self, x: Real) -> Real | Infinity:
        return _ZERO if self._beyond_support(x) and x not in self.support else self._density(x)

    def quantile_at(self, level: Real, side: int) -> Real:
        if level.estimate() > 0.5:
            level, side = 1 - level, -side
        low, high = self.support
        sign = 1 if low == 0 else -1 if high == 0 else side * (self._tail(0, side) - level).sign()
        if not sign:
            return Real(0)
        root = self._root(level, side, sign)
        if level.exact and (degree := self._rational_degree()):
            upper = level.exact if side > 0 else 1 - level.exact
            bits = min(
                4 * upper.denominator.bit_length() // degree + 73, _LONGEST_RATIONAL_QUANTILE_BITS
            )
            candidate = self._simplest_point(root.ball(bits))
            if (
                candidate
                and not self._beyond_support(candidate)
                and self.rational_sf(candidate) == upper
            ):
                return candidate
        return root.strictly_between(*ANY_CHANCE) if high == 1 else root

    def _root(self, level: Real, side: int, sign: int) -> Real:
        """The x of this sign whose tail on this side is the level, which is at most about ½."""
        tail, guess = partial(self._tail_at_size, sign, side), self._first_guess(level, side, sign)
        return self._place(sign, positive_root(tail, level, side != sign, *guess))

    def _simplest_point(self, ball: Ball) -> Real | None:
        """The one member at which the tail is likeliest to be rational, if one stands out."""
        simplest = simplest_in(ball)
        return None if simplest is None else Real(simplest)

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


def parameter(
    value: Operand, name: str, zero: bool = False, signed: bool = False, times: int = 1
) -> Real:
    """So many `times` a parameter, which must be positive unless it may be `zero` or `signed`."""
    if type(value) is int and not value and (zero or signed):
        return _ZERO
    plain = value.exact if type(value) is Real else value
    if type(plain) is int or type(plain) is Fraction or (type(plain) is float and isfinite(plain)):
        above, below = plain.as_integer_ratio()  # Most need none of the checks that follow.
        if above < below * MAX_LAW_PARAMETER and below < above * MAX_LAW_PARAMETER:
            return Real(Fraction(times * above, below) if below > 1 else Fraction(times * above))
    number = Real.of(_single(value, name), name)
    if not signed and number.sign() < (0 if zero else 1):
        need = "not be negative" if zero else "be positive"
        raise InputError(f"{name} is {shown(value)}, but must {need}", "out-of-range")
    size = number if number.exact is None else number.exact
    if not -MAX_LAW_PARAMETER <= size <= MAX_LAW_PARAMETER and abs(size) != _LIMIT_AS_DOUBLE:
        raise InputError(
            f"{name} is {shown(value)}, past the limit of {MAX_LAW_PARAMETER:,}", "past-limit"
        )
    if not (zero or signed) and size * MAX_LAW_PARAMETER < 1:
        raise InputError(
            f"{name} is {shown(value)}, below the limit of 1/{MAX_LAW_PARAMETER:,}", "past-limit"
        )
    return number if times == 1 else times * number


def positive(value: Operand, name: str) -> Real:
    """A scale, which may be of any size."""
    if (number := Real.of(_single(value, name), name)).sign() <= 0:
        raise InputError(f"{name} is {shown(value)}, but must be positive", "out-of-range")
    return number


def degrees(value: Operand, name: str) -> Real | Infinity:
    """Degrees of freedom that may be infinite."""
    is_plain = (type(value) is float and value < 1e300) or isinstance(value, (Real, int, Fraction))
    if not is_plain and extended(_single(value, name), name) == INF:
        return INF
    return parameter(value, name)


def probability(value: Operand, name: str, ends: bool = False) -> Real:
    """A number strictly between 0 and 1, or with `ends` one of those too."""
    if (type(value) is float or type(value) is Fraction) and 0 < value < 1:
        return Real(value)
    number = Real.of(_single(value, name), name)
    if min(number.sign(), (1 - number).sign()) < (0 if ends else 1):
        span = "from 0 to 1" if ends else "strictly between 0 and 1"
        raise InputError(f"{name} is {shown(value)}, but must be {span}", "out-of-range")
    return number


def _point(x: Operand) -> Real | Infinity:
    if isinstance(x, Real):
        return x
    value = extended(x, "x")
    return value if isinstance(value, Infinity) else Real(value)


def _single(value: Operand, name: str) -> Operand:
    """SciPy's functions take arrays of parameters too, so say that these do not."""
    if is_many(value):
        raise InputTypeError(f"{name} is a sequence, but must be one number: call once for each")
    return value


def simplest_in(ball: Ball) -> Fraction | None:
    """The fraction with the least denominator in a narrow ball of positive numbers.

    It is None if the ball would hold a fraction that simple by mere chance.
    """
    scale = max(0, -ball.exponent)
    low, high = ((ball.mid + side * ball.radius) << ball.exponent + scale for side in (-1, 1))
    under_low = under_high = 1 << scale
    most = ball.mid // (ball.radius + 1) >> 12
    a, b, c, d = 1, 0, 0, 1
    while low > 0 and a * c <= most:
        whole, rest = divmod(low, under_low)
        if not rest or (whole + 1) * under_high <= high:
            whole += bool(rest)
            a, c = whole * a + b, whole * c + d
            return Fraction(a, c) if a * c <= most else None
        a, b, c, d = whole * a + b, a, whole * c + d, c
        low, under_low, high, under_high = under_high, high - whole * under_high, under_low, rest
    return None


def extended_log(value: Real | Infinity) -> Real | Infinity:
    """The logarithm of a tail or a density. One that is not exact is known to be positive."""
    if isinstance(value, Infinity):
        return value
    if value.exact is None and not isinstance(value, OneMinus):
        return Real.image_under(elementary.log, value)
    return log(value) if value else -INF


def finite(value: Real | Infinity) -> Real:
    """A density or a quantile that must be finite."""
    if isinstance(value, Infinity):
        raise InputError(f"the value is {value}", "not-finite")
    return value
