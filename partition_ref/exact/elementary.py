"""π, exp, log, arctan, sin and cos of balls, each with its own tail bound.

The proofs are in proofs_notes/12-proved-digits.md.
"""

from functools import lru_cache
from math import isqrt

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.fixed_point import exponential, logarithm

# exp, sin and cos need their constant to as many bits as the argument has before the point.
_LONGEST_ARGUMENT_BITS = 40_000


def pi(bits: int) -> Ball:
    """π, by Machin's formula."""
    fine = _with_guard(bits)
    return Ball.of(16 * inverse_arctan(5, -1, fine) - 4 * inverse_arctan(239, -1, fine), bits)


def log_two(bits: int) -> Ball:
    """log 2 = 2 artanh(1/3)."""
    return Ball.of(2 * inverse_arctan(3, 1, _with_guard(bits)), bits)


def _with_guard(bits: int) -> int:
    """Room for one rounding per term, at a round precision so that the cache is used."""
    return (bits + bits.bit_length() + 260) // 256 * 256


@lru_cache(maxsize=64)
def inverse_arctan(k: int, sign: int, bits: int) -> Ball:
    """Σ signⁿ/((2n+1) k^(2n+1)) for k ≥ 2: arctan(1/k) at sign −1, and artanh(1/k) at +1."""
    if k < 2:
        raise TooWide
    total, n, power = 0, 0, (1 << bits) // k
    while power:
        total += sign**n * (power // (2 * n + 1))
        n, power = n + 1, power // (k * k)
    # Each term is the floor of the true one, and those left out add up to less than 2.
    return Ball(total, n + 2, -bits, bits)


def exp(x: Ball) -> Ball:
    """exp x = 2ᵏ exp(x − k log 2), with k chosen to make the last argument negative."""
    bits = x.bits
    constant = log_two(bits + whole_bits(x) + 4)
    x = Ball.of(x, constant.bits)
    k = (x / constant).fixed(0)[0] + 2
    rest, spread = (x - constant * k).fixed(-bits - 2)
    if rest + spread > 0:
        raise TooWide
    value, _, error = exponential(rest, 0, bits + 2)
    # Left of 0 the slope of exp is at most 1.
    return Ball(value, error + spread, k - bits - 2, bits)


def cos_sin(x: Ball) -> tuple[Ball, Ball]:
    """cos x and sin x, as the two parts of exp(ix)."""
    bits = x.bits
    if x.magnitude < -bits:
        # |cos x − 1| ≤ x² and |sin x − x| ≤ |x|³
        return Ball.of(1, bits).widened(x * x), x.widened(x * x * x)
    if x.magnitude > 3:
        turn = 2 * pi(bits + whole_bits(x))
        x = Ball.of(x, turn.bits)
        x -= turn * (x / turn).fixed(0)[0]
    fine = bits + max(0, -x.magnitude)
    angle, spread = x.fixed(-fine)
    cosine, sine, error = exponential(0, angle, fine)
    # Both slopes are at most 1.
    return Ball(cosine, error + spread, -fine, bits), Ball(sine, error + spread, -fine, bits)


def whole_bits(x: Ball) -> int:
    """The bits of x before the point, which must be within the limit."""
    if x.magnitude <= _LONGEST_ARGUMENT_BITS:
        return max(0, x.magnitude)
    if not x.sign:
        raise TooWide
    raise WorkLimitError(f"an argument of exp, sin, cos or Φ is past 2^{_LONGEST_ARGUMENT_BITS:,}")


def log(x: Ball) -> Ball:
    """log x = k log 2 + log(x/2ᵏ), with k chosen to put the last argument in [1, 2)."""
    if x.sign <= 0:
        raise TooWide
    fine = x.bits + 24
    shift = fine + 1 - x.mid.bit_length()
    value, _, error = logarithm(x.mid << shift, 0, fine)
    # |log x − log mid| ≤ radius/(mid − radius)
    error += (x.radius << fine) // (x.mid - x.radius) + 1
    twos = log_two(fine) * (x.exponent + fine - shift)
    return Ball.of(Ball(value, error, -fine, fine) + twos, x.bits)


def arctan(x: Ball) -> Ball:
    """arctan x, after halving the angle by arctan x = 2 arctan(x/(1 + √(1 + x²)))."""
    bits, halvings = x.bits, 2 + isqrt(x.bits) // 3
    x = Ball.of(x, bits + halvings + 8)
    for _ in range(halvings):
        x = x / (1 + (1 + x * x).sqrt())
    return Ball.of(odd_series(x, -1, x.bits).scaled(halvings), bits)


def odd_series(x: Ball, sign: int, accuracy: int) -> Ball:
    """Σ signⁿ x^(2n+1)/(2n+1) for |x| ≤ ½, to about `accuracy` bits."""
    if not (x.mid or x.radius):
        return x
    if x.magnitude > -1:
        raise TooWide
    total, power, step = x, x, x * x * sign
    for n in range(1, accuracy // (-2 * x.magnitude) + 1):
        power *= step
        total += power / (2 * n + 1)
    # What is left is at most the next power times (1/3)/(1 − x²) ≤ 4/9.
    return total.widened((power * step).scaled(-1))
