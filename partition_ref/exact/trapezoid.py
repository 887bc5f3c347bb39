"""The trapezoid rule on the whole line, in the logarithm of a χ or a ratio of two.

The proofs are in proofs_notes/16-noncentral-laws.md and 17-lda.md.
"""

import math
from fractions import Fraction

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.constants import pi
from partition_ref.exact.elementary import cos_sin, exp, log
from partition_ref.exact.planning import BOUND_BITS
from partition_ref.exact.real import Real

_NO_DRIFT = Real(0)


def step_and_error(power: Real, bits: int, drift: Real = _NO_DRIFT) -> tuple[Fraction, Ball]:
    """A step h, and a bound on the rule's error, which is near 2**−bits and at most ½.

    At each height θ below π/4, the size of the integrand must have an integral of at most
    c**(−power/2) · exp(drift · (1/c − 1)), where c = cos 2θ.
    """
    p, d, nats = power.estimate(), drift.estimate(), (bits + 3) * math.log(2)

    def step_at(angle: float) -> float:
        log_secant = -math.log1p(-(math.sin(2 * angle) ** 2)) / 2
        return 2 * math.pi * angle / (nats + p / 2 * log_secant + d * math.expm1(log_secant))

    angle = max((0.75 * 0.85**k for k in range(12 + int(4 * math.log1p(p + d)))), key=step_at)
    step = Fraction(step_at(angle))
    theta = Ball.of(Fraction(angle), 2 * BOUND_BITS + int(p + d).bit_length())
    cosine = cos_sin(2 * theta)[0]
    growth = drift.tight_ball(theta.bits) * (1 / cosine - 1)
    growth -= power.tight_ball(theta.bits) * log(cosine).scaled(-1)
    error = 2 * exp(growth) / (exp(2 * pi(theta.bits) * theta / step) - 1)
    if error.magnitude > -1:
        raise TooWide
    return step, error


def rest_after(before: Ball, value: Ball) -> Ball | None:
    """A bound on the later terms of a log-concave sequence, once it is seen to fall."""
    fall = before - value
    return value * value / fall if fall.sign > 0 else None  # No later ratio is above this one.
