"""exp, log, arctan, sin and cos of balls, each with its own tail bound.

The proofs are in proofs_notes/12-proved-digits.md.
"""

from math import isqrt

from partition_ref.errors import WorkLimitError
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.constants import pi
from partition_ref.exact.fixed_point import exponential
from partition_ref.exact.kernel import kernel

# exp, sin and cos need their constant to as many bits as the argument has before the point.
_LONGEST_ARGUMENT_BITS = 40_000


def exp(x: Ball) -> Ball:
    """The exponential."""
    unit = kernel(x.bits + whole_bits(x) + 6)
    return unit.exp(*x.fixed(-unit.bits), x.bits)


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
    """The natural logarithm."""
    if x.sign <= 0:
        raise TooWide
    unit = kernel(x.bits + 16 + abs(x.magnitude).bit_length())
    value, error = unit.log(x.mid, 1, x.exponent)
    # |log x − log mid| ≤ radius/(mid − radius)
    error += (x.radius << unit.bits) // (x.mid - x.radius) + 1
    return Ball(value, error, -unit.bits, x.bits)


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
