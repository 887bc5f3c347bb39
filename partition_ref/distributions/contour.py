"""A tail or the density of any form, by the trapezoid rule on a hyperbola through the saddle.

The proofs are in proofs_notes/15-quadratic-forms.md.
"""

from collections.abc import Iterator
from fractions import Fraction

from partition_ref.distributions.form import Form
from partition_ref.distributions.integrand import Integrand
from partition_ref.distributions.landscape import UNIT, guard_bits
from partition_ref.distributions.path import Path, cheapest_path
from partition_ref.distributions.saddle import saddle_frame
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.constants import pi
from partition_ref.exact.elementary import exp
from partition_ref.exact.extrapolation import extrapolated_sum
from partition_ref.exact.fixed_point import exponential
from partition_ref.exact.functions import log
from partition_ref.exact.real import Real


def by_contour(form: Form, x: Real, side: int, density: bool, bits: int) -> Ball:
    """Pr(side·Q > side·x), or the density at x. That tail must not be empty, nor the density ∞."""
    integrand = Integrand(form, x, saddle_frame(form, x, side, bits), density)
    goal = bits + bits.bit_length() // 2 + 1  # The integral is near 1/√bits.
    path = cheapest_path(integrand, goal)
    step = log(Fraction(path.end, UNIT)) / (path.last + Fraction(1, 2))
    fine = goal + path.peak + path.last.bit_length() + 8
    values = _nodes(integrand, path, step, range(path.last + 1), fine)
    total = next(values).scaled(-1)
    total = sum(values, total)
    if path.extrapolated:
        size = Ball.of(Fraction(path.end, 4 * UNIT), fine)

        def later(count: int, precision: int) -> Iterator[Ball]:
            indices = range(path.last + 1, path.last + 1 + count)
            return _nodes(integrand, path, step, indices, precision)

        total += extrapolated_sum(later, integrand.power, step, size, goal + size.magnitude)
    integral = total * step.tight_ball(fine) / pi(fine)
    return Ball.of(integral.widened(Ball(1, 0, path.error, 8)) * integrand.factor(goal), bits)


def _nodes(
    integrand: Integrand, path: Path, step: Real, indices: range, bits: int
) -> Iterator[Ball]:
    """Re(exp Φ(z) · z′/i) at s = n·step for each index, to this many bits of its size."""
    farthest = UNIT << int(1.5 * indices.stop * step.estimate() + 1)
    phi = integrand.exponent(bits + guard_bits(integrand, farthest) + indices.stop.bit_length())
    fine, drop = phi.bits, phi.bits - bits
    h = step.tight_ball(fine + 32)
    growth, e = exp(h), exp(h * indices.start)
    sine, cosine, one = 2 * path.tilt * UNIT, UNIT**2 - path.tilt**2, UNIT**2 + path.tilt**2
    for _ in indices:
        up, error = e.fixed(-fine)
        if error << 2 > up:
            raise TooWide
        down, error = (1 << 2 * fine) // up, 4 * error + 4
        cosh, sinh = (up + down) >> 1, max(0, (up - down) >> 1)
        real, imag, lost = phi.at(cosh * sine // one, sinh * cosine // one, error, bits)
        # exp Φ = 2**twos · exp(Φ − twos·log 2), whose last exponent is negative even if rounded.
        twos = real // phi.log_two + 2
        lost = ((lost + abs(twos) * phi.radius) >> drop) + 3
        if lost >> bits - 1:
            raise TooWide
        a, b, rounding = exponential((real - twos * phi.log_two) >> drop, imag >> drop, bits)
        value = (a * cosh * cosine + b * sinh * sine) // one
        radius = (rounding + lost) * (up + error) + (abs(a) + abs(b)) * error + 1
        yield Ball(value, radius, twos - fine - bits, bits)
        e *= growth
