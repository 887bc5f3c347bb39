"""Poisson mixtures of incomplete gamma or beta functions: the fast path for moderate parameters.

The notation is that of `exact/incomplete.py`, and the proofs are in
proofs_notes/16-noncentral-laws.md.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain, count, repeat
from operator import mul
from typing import TypeAlias

from partition_ref.distributions.estimates import mixture_tail
from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.incomplete import Ratio, finite_tail, incomplete, step, sum_of_terms
from partition_ref.exact.newton import Tangent
from partition_ref.exact.real import Real

Argument: TypeAlias = Ratio | Real
"""The argument y, which is a `Real` only if it is not known to be rational."""

_ROOM_BITS = 20


@dataclass(slots=True)
class PoissonMixture:
    """Σ pⱼ Iₓ(a + j, b) or Σ pⱼ P(a + j, x), with Poisson's weights pⱼ of this mean.

    With `halves`, pⱼ is Poisson's formula at j + ½. A method gives None where the contour of
    `quadratic_form.py` would be quicker.
    """

    a: Ratio
    b: Ratio | None
    mean: Ratio = (0, 1)
    halves: bool = False

    def side(self, y: Ratio) -> int:
        """1 if y is above the middle of the law, and otherwise −1."""
        (p, q), (m, k), (r, s) = self.a, self.mean, self.b or (1, 1)
        return 1 if y[0] * r * q * k > (p * k + m * q) * y[1] * s else -1

    def tail(self, y: Argument, side: int, bits: int) -> Ball | None:
        """The mixture of the lower tails, or with `side` 1 of the upper."""
        if isinstance(y, Real):
            return self._across(y, lambda centre: self.tail(centre, side, bits), bits)
        if self.mean[0]:
            return self._mixed_tail(y, side, bits)
        if ball := finite_tail(self.a, self.b, y, side, bits):
            return ball
        found = incomplete(self.a, self.b, y, side, bits, _longest(bits) * 4)
        return found and found.tail

    def slope(self, y: Ratio, bits: int) -> Ball | None:
        """The derivative of the lower tail with respect to log y. It is Σ pⱼ (a + j) Dⱼ."""
        return self._sum_of_steps(y, bits, times_shape=True)

    def slope_in_mean(self, y: Argument, bits: int) -> Ball | None:
        """The derivative of the upper tail with respect to the mean. It is Σ pⱼDⱼ."""
        if isinstance(y, Real):
            return self._across(y, lambda centre: self.slope_in_mean(centre, bits), bits)
        (p, q), (r, s) = self.a, self.b or (1, 1)
        if self.halves or p * s + r * q < q * s:  # If a + b < 1, the terms' ratios may rise.
            return None
        return self._sum_of_steps(y, bits, times_shape=False)

    def _sum_of_steps(self, y: Ratio, bits: int, times_shape: bool) -> Ball | None:
        (m, k), mode = self.mean, int(self._mode(y))
        if 2 * mode * bits > _longest(bits) ** 2:
            return None
        first = step(shape := self._shape(mode), self.b, y, bits)
        first = first * shape[0] / shape[1] if times_shape else first
        if not m:
            return first
        # The terms are summed both ways from the greatest.
        shapes, shape_step, links, link_step, _ = self._ratios(y, mode)
        shapes += 0 if times_shape else shape_step
        counts = (2 * mode + self.halves) * k
        up = sum_of_terms(
            count(2 * m * links, 2 * m * link_step),
            map(mul, count(counts + 2 * k, 2 * k), count(shapes, shape_step)),
            bits + 6,
        )
        down = sum_of_terms(
            map(mul, range(counts, k, -2 * k), count(shapes - shape_step, -shape_step)),
            count(2 * m * (links - link_step), -2 * m * link_step),
            bits + 6,
        )
        return first * self._weight(mode, bits) * (up + down - 1)

    def tangent(self, y: Ratio, side: int, bits: int, slope_bits: int) -> Tangent | None:
        """A tail as a function of log y, for Newton's method."""
        if self.mean[0]:
            value = self._mixed_tail(y, side, bits)
            slope = value and self.slope(y, slope_bits)
        elif found := incomplete(self.a, self.b, y, side, bits, _longest(bits) * 4):
            value, slope = found.tail, found.slope()
        else:
            return None
        if not (value and slope):
            return None
        return Tangent(value, slope if side < 0 else -slope, 3 * self.steepness(y))

    def central_shapes(self) -> tuple[Ratio, Ratio | None] | None:
        """a and b, if the mixture has just one term."""
        return None if self.mean[0] else (self.a, self.b)

    def steepness(self, y: Ratio) -> int:
        """A K ≥ 2 that bounds |d log slope/d log y| wherever log y is within 1/K of this."""
        (p, q), (m, k) = self.a, self.mean
        other = 2 * y[0] // y[1] if self.b is None else self.b[0] // self.b[1]
        return (p // q + other + 2) * (1 - (-m * q) // (k * p))

    def estimate(self, side: int, y: float) -> float:
        """A tail, in floating point."""
        a, b, mean = self.a, self.b, self.mean
        return mixture_tail(
            a[0] / a[1], b and b[0] / b[1], mean[0] / mean[1], self.halves / 2, y, side
        )

    def guess(self, deviate: float) -> float:
        """About log y at the quantile that is so many standard deviations from the middle."""
        a, mean = self.a[0] / self.a[1], self.mean[0] / self.mean[1]
        shape = (a + mean) ** 2 / (a + 2 * mean)  # Of the central law with the same two moments.
        if self.b is None:
            cube_root = 1 - 1 / (9 * shape) + deviate / (3 * math.sqrt(shape))
            return math.log(a + mean) + 3 * math.log(max(cube_root, 0.1))
        # The first three cumulants of the logarithm of a ratio of two gamma variables.
        first, second = 1 / shape, self.b[1] / self.b[0]
        variance = first * (1 + first / 2) + second * (1 + second / 2)
        skew = (second - first) * (deviate * deviate + 2) / 6
        skew = max(-abs(deviate), min(abs(deviate), skew / math.sqrt(variance)))
        return math.log((a + mean) * second) + math.sqrt(variance) * (deviate + skew * 0.8)

    def _mixed_tail(self, y: Ratio, side: int, bits: int) -> Ball | None:
        """Start where Poisson's weights become negligible, and go the way that the tails rise."""
        (m, k), mean, nats = self.mean, self.mean[0] / self.mean[1], 0.7 * bits + 2
        reach = math.sqrt(2 * mean * nats)
        start = max(0, int(mean - reach)) if side > 0 else int(mean + reach + nats / 3) + 1
        mode, is_extreme = self._mode(y), abs(y[0].bit_length() - y[1].bit_length()) > 4000
        if not is_extreme and start:
            start = self._nearer_start(y, mode, start, nats)
        if is_extreme or abs(mode - start) + math.sqrt(2 * mode * nats) > _longest(bits):
            return None
        found = incomplete(self._shape(start), self.b, y, side, bits + 4, _longest(bits) * 4)
        if not found:
            return None
        slope = found.slope()  # The tails and the steps are summed as multiples of this.
        first = found.tail / slope
        if abs(first.magnitude) > 8 * bits + 1000 or first.radius << 2 > first.mid:
            return None
        shapes, shape_step, links, link_step, scale = self._ratios(y, start)
        counts = (2 * start + self.halves) * k
        # Each is a ratio of neighbours: of the weights, the steps, and the weights left behind.
        if side > 0:
            weights = zip(repeat(2 * m), count(counts + 2 * k, 2 * k))
            steps = zip(chain([scale], count(links, link_step)), count(shapes, shape_step))
            last_ratio, outward = (link_step, shape_step), (counts * bool(start), 2 * m)
        else:
            weights = zip(range(counts, k, -2 * k), repeat(2 * m))
            steps = zip(
                chain([scale], count(shapes - shape_step, -shape_step)),
                count(links - link_step, -link_step),
            )
            last_ratio = shapes - (start - 1) * shape_step, links - start * link_step
            outward = 2 * m, counts + 2 * k
        total = _nested_sum(first, weights, steps, last_ratio, outward, bits + 4)
        return total * slope * self._weight(start, bits + 4)

    def _nearer_start(self, y: Ratio, mode: float, start: int, nats: float) -> int:
        """Where pⱼDⱼ is negligible, if that is nearer and both factors are falling well there."""
        a, mean = self.a[0] / self.a[1], self.mean[0] / self.mean[1]
        both = self.b and a + self.b[0] / self.b[1]
        if (both or a) > 1e12:  # Then doubles are too coarse for differences of lgamma.
            return start
        log_x = math.log(y[0]) - math.log(y[0] + y[1] if both else y[1])
        log_product = log_x + math.log(mean + 1e-300)

        def log_term(j: float) -> float:
            rising = math.lgamma(both + j) if both else 0
            return j * log_product + rising - math.lgamma(j + 1) - math.lgamma(a + j + 1)

        j, goal, way = float(start), log_term(mode) - nats - 3, 1 if start > mean else -1
        for _ in range(3):  # Newton's method, which stays on the far side.
            of_steps = log_x + math.log((both + j if both else 1) / (a + j + 1))
            of_weights = math.log((mean + 1e-300) / (j + 1))
            if max(way * of_steps, way * of_weights) > -0.05:
                break
            start = math.ceil(j) if way > 0 else int(j)
            if (excess := goal - log_term(j)) < 1 or way * (j - mode) < 1:
                break
            j = max(0, j + excess / (of_steps + of_weights))
        return start

    def _ratios(self, y: Ratio, j: int) -> tuple[int, int, int, int, int]:
        """a + j, 1, cⱼ and cⱼ₊₁ − cⱼ, times a whole scale that comes last.

        Dⱼ₊₁/Dⱼ is cⱼ/(a + j + 1), so cⱼ is x, or x(a + b + j).
        """
        (p, q), (n, d) = self._shape(j), y
        if self.b is None:
            return p * d, q * d, n * q, 0, q * d
        r, s = self.b
        shared = math.gcd(q, s)
        p, q, r = p * (s // shared), q * (s // shared), r * (q // shared)
        return p * (n + d), q * (n + d), n * (p + r), n * q, q * (n + d)

    def _shape(self, j: int) -> Ratio:
        return self.a[0] + j * self.a[1], self.a[1]

    def _weight(self, j: int, bits: int) -> Ball:
        """pⱼ, which has the same formula as a step of the gamma function."""
        return step((2 * j + 1, 2) if self.halves else (j, 1), None, self.mean, bits)

    def _mode(self, y: Ratio) -> float:
        """About the j at which pⱼ (a + j) Dⱼ is greatest."""
        (m, k), (n, d) = self.mean, y
        if not m:
            return 0
        above, below = m * n, k * (n + d if self.b else d)
        a, product = self.a[0] / self.a[1], min(above, below << 300) / below
        # It solves j(a + j − 1) = mean · cⱼ₋₁.
        a -= 1
        linear, constant = (
            (a, product) if self.b is None else (a - product, product * (a + self.b[0] / self.b[1]))
        )
        root = math.sqrt(max(0.0, linear * linear + 4 * constant))
        # The first form of the root does not cancel when a is huge.
        return max(0.0, 2 * constant / (root + linear) if linear > 1 else (root - linear) / 2)

    def _across(self, y: Real, tail: Callable[[Ratio], Ball | None], bits: int) -> Ball | None:
        """A tail or a slope at the centre of a narrow ball around y, widened to hold across it."""
        if not (rough := rough_ratio(y)):
            return None
        ball = y.tight_ball(bits + self.steepness(rough).bit_length() + 4)
        centre = ball.ratio()
        # log y is within h = 2·radius/mid of the centre's, so the tail moves by 6Kh of itself.
        if (drift := 12 * self.steepness(centre) * ball.radius) >= ball.mid:
            raise TooWide
        if not (value := tail(centre)):
            return None
        radius = value.radius + (abs(value.mid) + value.radius) * drift // ball.mid + 1
        return Ball(value.mid, radius, value.exponent, value.bits)


def half_of(value: Real) -> Ratio | None:
    """Half of a parameter, if it is rational and within reach of floating point."""
    if value.exact is None:
        return None
    numerator, denominator = value.exact.as_integer_ratio()
    if numerator >> 200 > denominator:
        return None
    return (numerator, 2 * denominator) if numerator % 2 else (numerator // 2, denominator)


def rough_ratio(y: Argument) -> Ratio | None:
    """A rational near y, or None if y is too large or too small to write as one."""
    if not isinstance(y, Real):
        return y
    ball = y.tight_ball(24)
    return ball.ratio() if abs(ball.exponent) < 100_000 else None


def _longest(bits: int) -> int:
    """So many terms of a mixture cost about as much as the contour does."""
    return 5000 + bits * bits // 6


def _nested_sum(
    first: Ball,
    weights: Iterable[Ratio],
    steps: Iterable[Ratio],
    last_ratio: Ratio,
    outward: Ratio,
    bits: int,
) -> Ball:
    """Σ wₙ Tₙ with Tₙ = `first` + d₁ + ··· + dₙ, from the ratios of the w and of the d.

    w₀ = d₀ = 1. The ratios of the w never rise. After the first, those of the d are monotone and
    tend to `last_ratio`. The ball also holds the terms before n = 0, where T is at most `first`
    and the ratios of the w are at most `outward`.
    """
    if outward[0] >= outward[1]:
        raise TooWide
    exponent = min(0, first.magnitude) - bits - 16
    middle, radius = first.fixed(exponent)
    # wₙdₙ, the term and the sum are each kept twice: rounded down, and negated to round up.
    low_product, low_term, high_term = 1 << -exponent, max(0, middle - radius), -middle - radius
    high_product, low = -low_product, low_term
    high = high_term * outward[1] // (outward[1] - outward[0])
    for n, (p, r), (e, g) in zip(count(1), weights, steps):
        above, below = p * e, r * g
        low_product, high_product = low_product * above // below, high_product * above // below
        low_term, high_term = low_term * p // r + low_product, high_term * p // r + high_product
        low, high = low + low_term, high + high_term
        if n % 4:
            continue
        if -high_term <= low >> bits + 4:
            greatest = ((p, r), (above, below), (p * last_ratio[0], r * last_ratio[1]))
            room = min((y - x << _ROOM_BITS) // y for x, y in greatest)
            # The terms left out add up to at most twice the last one, over the square of the room.
            if (
                room > 0
                and -(rest := (high_term << 2 * _ROOM_BITS + 1) // room**2) <= low >> bits - 2
            ):
                high += rest
                break
        if (excess := min(low_product, low_term).bit_length() - bits - 16) > 30:
            low_product, low_term, low = low_product >> excess, low_term >> excess, low >> excess
            high_product, high_term = high_product >> excess, high_term >> excess
            high, exponent = high >> excess, exponent + excess
    return Ball(low - high, -high - low, exponent - 1, bits + 4)
