"""A fast method for the far tail: the trapezoid rule on a line through the saddle of M.

P = (1/2π) ∫ M(c + iy)/(−c − iy) dy for −1 < c < 0. Nothing cancels, however small P is.
The proofs are in proofs_notes/11-john-fast-methods.md.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.constants import log_two, pi
from partition_ref.exact.elementary import exp
from partition_ref.exact.fixed_point import Disc, exponential, power, product
from partition_ref.exact.planning import BOUND_BITS, bits_of, least_enough
from partition_ref.john.fast.generating_function import FloatEstimate, generating_function
from partition_ref.john.setting import Setting

# However small a node is, it is worked out to this many bits.
_LEAST_NODE_BITS = 400


@dataclass(frozen=True)
class Contour:
    """A plan. The nodes are t = (−offset + i·j·step)/unit for |j| ≤ nodes.

    The real points −1 < left < c < right < 1 give Chernoff bounds on the rule's error.
    """

    offset: int
    step: int
    unit: int
    nodes: int
    left: Fraction
    right: Fraction
    bits: int
    cost: float = 0.0  # In microseconds, roughly.

    def __post_init__(self) -> None:
        c = Fraction(-self.offset, self.unit)
        on_the_line = self.nodes > 0 and self.step > 0 and self.unit > 0
        if not (on_the_line and -1 < self.left < c < self.right < 1 and c < 0):
            raise TooWide

    @staticmethod
    def plan(estimate: FloatEstimate, bits: int) -> Contour | None:
        """The plan for about `bits` good bits, if the integrand dies away soon enough."""
        c = min(
            estimate.saddle, -min(0.5, estimate.curvature(0) ** -0.5)
        )  # Clear of the pole at 0.
        tolerance = estimate.log_tolerance(bits) - 2
        depth = tolerance - estimate.log(c)
        (left_period, left), (right_period, right) = (
            _chernoff_point(estimate, c, side, tolerance) for side in (-1, 1)
        )
        step = 2 * math.pi / max(left_period, right_period)

        def enough(n: int) -> bool:
            return estimate.log_decay(c, n * step) <= depth - 4

        nodes = least_enough(enough, 1)
        if nodes is None:
            return None
        unit = 1 << (20 - math.frexp(min(step, -c))[1])
        lost = int(estimate.p).bit_length() + 5  # The power p/2 multiplies each rounding by p.
        fine = lost + max(lost, bits_of(depth) + nodes.bit_length() + 5)
        work = 16 + math.log2(estimate.p) / 2
        cost = 500 + nodes * work * (1 + (fine / 380) ** 1.82)
        offset = round(-c * unit)
        return Contour(offset, int(step * unit), unit, nodes, left, right, fine, cost)

    def enclose(self, setting: Setting) -> Ball:
        """John's error."""
        c = Fraction(-self.offset, self.unit)
        rule = generating_function(setting, c, self.bits) * self.node_sum(setting) / pi(self.bits)
        period = pi(self.bits + 24) * Fraction(2 * self.unit, self.step)
        if self.right > 0:
            # The copies on the right are near exp(ckT), and that much of them is known.
            rule -= 1 / (exp(period * -c) - 1)
        for point in (self.left, self.right):
            # The copies on this side add up to at most M(d)/(exp(|d − c|T) − 1).
            decay = exp(Ball.of(period, BOUND_BITS) * abs(point - c))
            rule = rule.widened(generating_function(setting, point, 16) / (decay - 1))
        return rule

    def node_sum(self, setting: Setting) -> Ball:
        """h/2 times the sum of M(t)/(−t M(c)) over all nodes, those left out included."""
        bits, offset, step = self.bits, self.offset, self.step
        masses = pole_masses(setting, bits)
        total, error = (step << bits) // (2 * offset), 1
        x, y, spread, height = 1 << bits, 0, 0, step
        for height in range(step, step * self.nodes + 1, step):
            x, y, spread = self.node(setting.p, masses, height)
            total += step * (offset * x - height * y) // (offset * offset + height * height)
            # |h/t| ≤ h/max(|c|, y), and each of the two floors loses less than 1.
            error += spread * step // max(offset, height) + 2
        # The nodes above Y add at most |M(c + iY)/M(c)| (2 + log⁺(2/Y)).
        rest = (abs(x) + abs(y) + spread) * (2 + (2 * self.unit // height).bit_length())
        return Ball(total, error + rest, -bits, bits + 8)

    def node(self, p: int, masses: tuple[int, int, int], height: int) -> Disc:
        """M(t)/M(c), in units of 2**−bits."""
        exponent, bits = self.exponent(masses, height), self.bits
        if bits > _LEAST_NODE_BITS:
            # 2ᵏ times the node, in units that are 2ᵏ times as large, is the same three integers.
            exponent, bits = without_leading_zeros(exponent, bits, _LEAST_NODE_BITS)
        x, y, error = exponential(exponent[0], exponent[1], bits)
        # Left of the imaginary axis the slope of exp is at most 1.
        return product((x, y, error + exponent[2]), self.power_factor(p, height, bits), bits)

    def exponent(self, masses: tuple[int, int, int], height: int) -> Disc:
        """m₁/(1 − t) + m₂/(1 + t), less its value at t = c. The real part is not positive."""
        first, second, spread = masses
        unit, x, y = self.unit, 0, 0
        for mass, gap, side in ((first, unit + self.offset, 1), (second, unit - self.offset, -1)):
            top, bottom = mass * unit * height, gap * (gap * gap + height * height)
            x += -top * height // bottom
            y += side * top * gap // bottom
        # Each mass is multiplied by at most 1/(1 − |c|), and the four floors lose less than 3.
        return x, y, 2 * spread * unit // (unit - self.offset) + 4

    def power_factor(self, p: int, height: int, bits: int) -> Disc:
        """q^(p/2), where q = (1 − c²)/(1 − t²) lies in the lower right quarter of the unit disc."""
        at_c = self.unit**2 - self.offset**2
        real, imaginary = at_c + height * height, 2 * self.offset * height
        norm = real * real + imaginary * imaginary
        if p % 2 == 0:
            # The two floors lose less than √2.
            q = (at_c * real << bits) // norm, (-at_c * imaginary << bits) // norm, 2
            return power(q, p // 2, bits)
        size = math.isqrt((at_c * at_c << 4 * bits) // norm)
        along = (at_c * real << 2 * bits) // norm
        # √q = √((|q| + Re q)/2) − i√((|q| − Re q)/2), and each part is off by less than 1 + √2.
        root = math.isqrt((size + along) // 2), -math.isqrt((size - along) // 2), 4
        return power(root, p, bits)


def pole_masses(setting: Setting, bits: int) -> tuple[int, int, int]:
    """m₁ and m₂ = (A ± 2B)/4 in units of 2**−bits, and a bound on the error of each."""
    fine = bits + int(setting.sum_of_squares).bit_length() + 4
    quarter = Ball.of(setting.sum_of_squares, fine).scaled(-2)
    half = Ball.of(setting.product_of_squares, fine).sqrt().scaled(-1)
    (first, r), (second, s) = (quarter + half).fixed(-bits), (quarter - half).fixed(-bits)
    return max(0, first), max(0, second), max(r, s)


def without_leading_zeros(exponent: Disc, bits: int, least: int) -> tuple[Disc, int]:
    """z + k log 2 in units of 2**(k − bits), and bits − k. Its real part is still not positive."""
    x, y, error = exponent
    constant, spread = log_two(bits).fixed(-bits)
    k = max(0, min(bits - least, (-x - error) // (constant + spread)))
    # The three floors lose less than 1 + √2.
    return ((x + k * constant) >> k, y >> k, ((error + k * spread) >> k) + 3), bits - k


def _chernoff_point(
    estimate: FloatEstimate, c: float, side: int, tolerance: float
) -> tuple[float, Fraction]:
    """The shortest period T found that hides the copies on one side, and its real point d."""
    gap = 1 - side * c
    reach = math.sqrt(2 * (estimate.log(c) - tolerance) / estimate.curvature(c))
    reaches = (reach * gap / (reach + gap * share) for share in (4, 2, 1, 0.5))
    period, point = min(
        ((estimate.log(c + side * r) - tolerance) / r, c + side * r) for r in reaches
    )
    return period, Fraction(point)
