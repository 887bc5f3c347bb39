"""The functions of `Real` numbers that the two papers need. Each takes any finite number.

At a rational argument, a result that is rational is exact.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from math import factorial, prod

from partition_ref.errors import InputError, shown
from partition_ref.exact import elementary, special
from partition_ref.exact.ball import Ball
from partition_ref.exact.closed_form import ClosedForm
from partition_ref.exact.log_sum import log_near_one, log_sum
from partition_ref.exact.numbers import Number, rational
from partition_ref.exact.real import OneMinus, Operand, Real
from partition_ref.limits import MAX_GAMMA_ARGUMENT

_CLOSED_FORM_UP_TO = 500  # Beyond this, a ratio of gammas is far cheaper to enclose.

_ZERO, _HALF, _ONE = Fraction(0), Fraction(1, 2), Fraction(1)
# The square of sin(πx), wherever it is rational on [0, ½] (Niven's theorem).
_SINE_SQUARED = {
    _ZERO: _ZERO,
    Fraction(1, 6): Fraction(1, 4),
    Fraction(1, 4): _HALF,
    Fraction(1, 3): Fraction(3, 4),
    _HALF: _ONE,
}
_ANGLE_BY_TANGENT_SQUARED = {s / (1 - s): x for x, s in _SINE_SQUARED.items() if s != 1}


def pi() -> Real:
    """π.

    >>> from partition_ref import reals
    >>> reals.pi().decimal(digits=10)
    Decimal('3.141592654')
    """
    return Real(ClosedForm(_ONE, pi_halves=2))


def sqrt(x: Operand) -> Real:
    """The square root.

    >>> from partition_ref import reals
    >>> reals.sqrt("9/4"), reals.sqrt(2)
    (Real(3/2), Real(≈1.4142135623730950488))
    """
    value = Real.of(x, "x")
    if value.sign() < 0:
        raise InputError(f"x is {shown(x)}, which has no real square root", "out-of-range")
    if value.form and (root := value.form.sqrt()):
        return Real(root)
    return Real.image_under(Ball.sqrt, value) if value else Real(0)


def exp(x: Operand) -> Real:
    """The exponential.

    >>> from partition_ref import reals
    >>> reals.exp(-1000).decimal(digits=5)
    Decimal('5.0760E-435')
    """
    value = Real.of(x, "x")
    exact = value.exact
    if exact is None:
        return Real.image_under(elementary.exp, value)
    if not exact:
        return Real(1)
    near_one = (_ONE, Fraction(3)) if 0 < exact < 1 else None
    return Real.enclosed_by(
        partial(_at_rational, elementary.exp, exact),
        between=(_ZERO, _ONE) if exact < 0 else near_one,
    )


def log(x: Operand) -> Real:
    """The natural logarithm. Sums of rational multiples of those of rationals compare exactly.

    >>> from partition_ref import reals
    >>> reals.log(2).decimal(places=6), reals.log(1), reals.log(2) + reals.log(3) == reals.log(6)
    (Decimal('0.693147'), Real(0), True)
    """
    value = Real.of(x, "x")
    if value.sign() <= 0:
        raise InputError(f"x is {shown(x)}, which has no real logarithm", "out-of-range")
    if value.exact is not None:
        return log_sum([(_ONE, value.exact)])
    if isinstance(value, OneMinus):
        return Real.enclosed_by(log_near_one, value, value - 1)
    return Real.image_under(elementary.log, value)


def arctan(x: Operand) -> Real:
    """The angle in (−π/2, π/2) with this tangent.

    >>> from partition_ref import reals
    >>> reals.arctan(1) / reals.pi()
    Real(1/4)
    """
    value = Real.of(x, "x")
    square = value.form.square if value.form else None
    if square is not None and square in _ANGLE_BY_TANGENT_SQUARED:
        return pi() * _ANGLE_BY_TANGENT_SQUARED[square] * value.sign()
    return Real.image_under(elementary.arctan, value)


def sin(x: Operand) -> Real:
    """The sine of an angle in radians.

    >>> from partition_ref import reals
    >>> reals.sin(reals.pi() / 6), reals.sin(1).decimal(places=6)
    (Real(1/2), Decimal('0.841471'))
    """
    value = Real.of(x, "x")
    turns = (value / pi()).exact
    return _circular(_sine, value) if turns is None else sin_pi(turns)


def cos(x: Operand) -> Real:
    """The cosine of an angle in radians.

    >>> from partition_ref import reals
    >>> reals.cos(reals.pi() / 3)
    Real(1/2)
    """
    value = Real.of(x, "x")
    turns = (value / pi()).exact
    return _circular(_cosine, value) if turns is None else cos_pi(turns)


def sin_pi(x: Number) -> Real:
    """sin(πx) for a rational x.

    >>> from partition_ref import reals
    >>> reals.sin_pi("7/6")
    Real(-1/2)
    """
    turns = rational(x, "x") % 2
    sign, turns = (1, turns) if turns < 1 else (-1, turns - 1)
    turns = min(turns, 1 - turns)
    if turns in _SINE_SQUARED:
        return sign * sqrt(_SINE_SQUARED[turns])
    return sign * Real.image_under(_sine, pi() * turns, between=(_ZERO, _ONE))


def cos_pi(x: Number) -> Real:
    """cos(πx) for a rational x.

    >>> from partition_ref import reals
    >>> reals.cos_pi("2/3"), reals.cos_pi("1/4") ** 2
    (Real(-1/2), Real(1/2))
    """
    return sin_pi(rational(x, "x") + _HALF)


def _circular(function: Callable[[Ball], Ball], angle: Real) -> Real:
    if angle.exact is None:
        return Real.image_under(function, angle)
    return Real.enclosed_by(partial(_at_rational, function, angle.exact), between=(-_ONE, _ONE))


def _cosine(angle: Ball) -> Ball:
    return elementary.cos_sin(angle)[0]


def _sine(angle: Ball) -> Ball:
    return elementary.cos_sin(angle)[1]


def _at_rational(function: Callable[[Ball], Ball], x: Fraction, bits: int) -> Ball:
    """exp, sin and cos lose as many bits as x has before the point, so x gets that many more."""
    return Ball.of(function(Ball.of(x, bits + int(x).bit_length())), bits)


def normal_cdf(x: Operand) -> Real:
    """Φ, the standard normal distribution function, far into both tails.

    >>> from partition_ref import reals
    >>> reals.normal_cdf(0), reals.normal_cdf(-500).decimal(digits=5)
    (Real(1/2), Decimal('1.2351E-54290'))
    """
    value = Real.of(x, "x")
    if value.exact is not None:
        top, bottom = value.exact.as_integer_ratio()
        enclose = partial(special.tail_beyond, abs(top), bottom)
        sign, is_long = top, (abs(top) | bottom) >> special.LONG_BITS
    elif value.form and (square := value.form.square):
        half_square = (square / 2).as_integer_ratio()
        enclose = partial(special.normal_tail, half_square)
        sign, is_long = value.sign(), max(half_square) >> 2 * special.LONG_BITS
    else:
        return Real.image_under(special.normal_cdf, value, between=(_ZERO, _ONE))
    if not sign:
        return Real(_HALF)
    if is_long:
        tail = Real.image_under(special.normal_cdf, -abs(value), between=(_ZERO, _HALF))
    else:
        tail = Real.enclosed_by(enclose, between=(_ZERO, _HALF))
    return tail if sign < 0 else OneMinus(tail)


def normal_density(x: Operand) -> Real:
    """The standard normal density.

    >>> from partition_ref import reals
    >>> reals.normal_density(0).decimal(places=4)
    Decimal('0.3989')
    """
    return exp(-(Real.of(x, "x") ** 2) / 2) / sqrt(2 * pi())


def normal_bayes_risk(first: Fraction, second: Fraction, distance_squared: Fraction) -> Real:
    """The least risk between two normal laws with a common Σ, a Mahalanobis distance Δ apart.

    `first` and `second` weigh the two errors: each is a prior, times a loss if there is one.
    `distance_squared` is Δ².

    >>> from fractions import Fraction
    >>> from partition_ref import reals
    >>> reals.normal_bayes_risk(Fraction(1, 10), Fraction(9, 10), Fraction(4)).decimal(places=5)
    Decimal('0.07006')
    """
    blind = min(first, second)  # The risk of the best rule that does not look at x.
    if not (blind and distance_squared):
        return Real(blind)
    distance = sqrt(distance_squared)
    if first == second:
        return 2 * first * normal_cdf(-distance / 2)
    # The log of the likelihood ratio is normal, with variance Δ² and mean ±Δ²/2.
    c, mean = log(second / first), distance_squared / 2
    risk = first * normal_cdf((c - mean) / distance) + second * normal_cdf((-c - mean) / distance)
    return risk.strictly_between(_ZERO, blind)


def gamma(x: Operand) -> Real:
    """Γ at any positive number. At a multiple of ½ up to 20,000, it is exact or a multiple of √π.

    >>> from partition_ref import reals
    >>> reals.gamma(5), reals.gamma("5/2") / reals.gamma("1/2")
    (Real(24), Real(3/4))
    >>> reals.gamma("1/3").decimal(digits=10)
    Decimal('2.678938535')
    """
    value = Real.of(x, "x").exact
    if value is None or value.denominator > 2 or not 0 < value <= MAX_GAMMA_ARGUMENT:
        return exp(log_gamma(x))
    n = int(value)
    if value == n:
        return Real(factorial(n - 1))
    return Real(ClosedForm(Fraction(prod(range(1, 2 * n, 2)), 2**n), pi_halves=1))


def log_gamma(x: Operand) -> Real:
    """The natural logarithm of Γ, at any positive number.

    >>> from partition_ref import reals
    >>> reals.log_gamma(2), reals.log_gamma("1e30").decimal(digits=10)
    (Real(0), Decimal('6.807755279E+31'))
    """
    value = Real.of(x, "x")
    if value.sign() <= 0:
        raise InputError(f"x is {shown(x)}, but must be positive", "out-of-range")
    return Real(0) if value.exact in (1, 2) else Real.image_under(special.log_gamma, value)


def gamma_ratio(x: Number, y: Number) -> Real:
    """Γ(x)/Γ(y) at positive multiples of ½, which may be huge if they are close.

    `x` is the argument above the line, and `y` the one below.

    >>> from partition_ref import reals
    >>> reals.gamma_ratio("1000000000000.5", "1e12").decimal(digits=15)
    Decimal('999999.999999875')
    """
    top, bottom = _half_integer(x), _half_integer(y)
    if top < bottom:
        return 1 / gamma_ratio(bottom, top)
    steps = int(top - bottom)
    if steps > MAX_GAMMA_ARGUMENT:
        raise InputError(f"x and y are over {MAX_GAMMA_ARGUMENT:,} apart", "past-limit")
    start, twice = top - steps, int(2 * top)
    rising = Fraction(prod(range(twice - 2 * steps, twice, 2)), 2**steps)
    if start == bottom:
        return Real(rising)
    if start <= _CLOSED_FORM_UP_TO:
        return rising * gamma(start) / gamma(bottom)
    return rising * Real.enclosed_by(partial(special.gamma_step, int(2 * bottom)))


def _half_integer(x: Number) -> Fraction:
    value = rational(x, "x")
    if value <= 0 or value.denominator > 2:
        raise InputError(f"x is {shown(x)}, but must be a positive multiple of ½", "out-of-range")
    return value
