"""The regularised incomplete gamma and beta functions at rational arguments, as balls.

A rational is a pair (numerator, denominator), which need not be in lowest terms. The argument y is
x for P(a, x), and the odds x/(1 − x) for Iₓ(a, b). Where b is None, the gamma function is meant.
The proofs are in proofs_notes/12-proved-digits.md.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import accumulate, count, repeat
from typing import NamedTuple, TypeAlias

from partition_ref.exact.ball import Ball, TooWide
from partition_ref.exact.elementary import exp
from partition_ref.exact.kernel import kernel, log_gamma_in

Ratio: TypeAlias = tuple[int, int]

_LOG_TWO = math.log(2)
_MOST_FINITE_TERMS = 128
_SPARE_BITS = 16  # With these, a tail down to about 10⁻⁶ can be had as 1 less the other.


class Incomplete(NamedTuple):
    """A tail, with the step and the shape that its sum began from."""

    tail: Ball
    step: Ball
    shape: Ratio

    def slope(self) -> Ball:
        """The size of the tail's derivative with respect to log y."""
        return self.step * self.shape[0] / self.shape[1]


def step(a: Ratio, b: Ratio | None, y: Ratio, bits: int) -> Ball:
    """The fall of the lower tail as a rises by 1.

    That is xᵃe⁻ˣ/Γ(a + 1), or xᵃ(1 − x)ᵇ Γ(a + b)/(Γ(a + 1)Γ(b)).
    """
    (p, q), (n, d) = a, y
    is_huge = b is None and n >> 200 > d  # Then only e⁻ˣ is given the many more bits that it needs.
    r, s = b or ((0, 1) if is_huge else y)
    size = p // q + r // s + 2
    unit = kernel(bits + 5 + (size * (abs(n.bit_length() - d.bit_length()) + 4)).bit_length())
    total, error = log_gamma_in(unit, p + q, q)
    log_x, log_error = unit.log(n, n + d if b else d)
    total, error = p * log_x // q - total, error + size * log_error + 2
    if is_huge:
        return unit.exp(total, error, bits) * exp(
            Ball.of(-n, bits + 2 + n.bit_length() - d.bit_length()) / d
        )
    if b is None:
        return unit.exp(total - (n << unit.bits) // d, error, bits)
    log_rest, log_error = unit.log(d, n + d)
    of_sum, sum_error = log_gamma_in(unit, *((p + r, q) if q == s else (p * s + r * q, q * s)))
    of_b, b_error = log_gamma_in(unit, r, s)
    total += r * log_rest // s + of_sum - of_b
    return unit.exp(total, error + size * log_error + sum_error + b_error, bits)


def incomplete(
    a: Ratio, b: Ratio | None, y: Ratio, side: int, bits: int, longest: int
) -> Incomplete | None:
    """The lower tail, or with `side` 1 the upper. None if that takes over about `longest` terms."""
    if b is None:
        return _lower(a, b, y, bits, longest) if side < 0 else _upper_gamma(a, y, bits, longest)
    n, d = y
    if side > 0:
        a, b, n, d = b, a, d, n
    # The terms fall like xᵏ at last. For x near 1 it may be quicker to take the other tail from 1,
    # although that loses as many bits as this one has leading zeros.
    if 2 * n > 3 * d:
        p, q, log_whole = a[0] / a[1], b[0] / b[1], math.log(n + d)
        log_x, log_rest = math.log(n) - log_whole, math.log(d) - log_whole
        log_step = math.lgamma(p + q) - math.lgamma(p + 1) - math.lgamma(q)
        log_step += p * log_x + q * log_rest
        is_small = n / (n + d) * (q - 1) <= d / (n + d) * (p + 1)
        lost = max(0.0, -log_step / _LOG_TWO) if is_small else 0
        is_quicker = ((bits + lost) / -log_rest + 3 * lost) * -log_x < bits
        if is_quicker and (found := _complement(b, a, (d, n), bits, int(lost), longest)):
            return found
    return _lower(a, b, (n, d), bits, longest)


def finite_tail(a: Ratio, b: Ratio | None, y: Ratio, side: int, bits: int) -> Ball | None:
    """A tail from the finite sum that a small whole shape has, unless too many bits cancel.

    For a whole a, the upper tail is the sum of the steps at 0, 1, ..., a − 1.
    """
    n, d = y
    if b and b[1] == 1 and (a[1] > 1 or b[0] < a[0]):
        a, b, n, d, side = b, a, d, n, -side
    is_far_out = abs(n.bit_length() - d.bit_length()) > 40  # There a few terms of a series do.
    if a[1] > 1 or a[0] > min(bits, _MOST_FINITE_TERMS) or is_far_out:
        return None
    fine = bits + 8 + (side < 0) * _SPARE_BITS  # The floors of 128 terms cost 8 bits.
    if b is None:  # The first step is e⁻ˣ, and the ratios are x/(k + 1),
        unit = kernel(fine + (n // d).bit_length())
        first = unit.exp((-n << unit.bits) // d, 1, fine)
        above, rise, stride = n, 0, d
    else:  # or it is (1 − x)ᵇ, and they are x(b + k)/(k + 1).
        (r, s), size = b, b[0] // b[1] + 1
        unit = kernel(fine + (size * (max(0, n.bit_length() - d.bit_length()) + 4)).bit_length())
        log_rest, error = unit.log(d, n + d)
        first = unit.exp(r * log_rest // s, size * error + 1, fine)
        above, rise, stride = n * r, n * s, s * (n + d)
    total = one = 1 << fine
    for k in range(a[0] - 1, 0, -1):
        total = one + total * (above + (k - 1) * rise) // (k * stride)
    # Each floor lowers the sum by at most one part in 2**fine.
    upper = first * Ball(total, (a[0] * total >> fine - 1) + 1, -fine, fine)
    if side > 0:
        return upper
    lower = 1 - upper
    return lower if lower.radius << bits < lower.mid << 4 else None


def _lower(
    a: Ratio, b: Ratio | None, y: Ratio, bits: int, longest: int, after_point: bool = False
) -> Incomplete | None:
    """The sum of all the steps from a up. The bits are significant ones, or else `after_point`."""
    (p, q), (n, d) = a, y
    if b is None:  # The ratio of two steps is x/(a + 1 + k),
        shared = math.gcd(q, d)
        first, rise, below, stride = n * q // shared, 0, (p + q) * d // shared, q * d // shared
    else:  # or x(a + b + k)/(a + 1 + k).
        r, s = b  # First q becomes a denominator for b too.
        if s % q == 0:
            p, q = p * (s // q), s
        elif q % s:
            p, q = p * s, q * s
        first, rise, below, stride = n * (p + r * (q // s)), n * q, (p + q) * (n + d), q * (n + d)
    # The sum is short enough if the ratios near term `longest`, and their limit, lose the bits.
    last_fall, last_below = below - first + (stride - rise) * longest, below + stride * longest
    if last_fall * longest < bits * last_below or (stride - rise) * longest < bits * stride:
        return None
    first_step = step(a, b, y, bits)
    growth = max(0, -first_step.magnitude) if after_point else 0
    fine = bits + bits.bit_length() + 6  # The floors cost more the longer the sum is.
    total = sum_in_pairs(first, rise, below, stride, fine, growth + 6)
    return Incomplete(first_step * total, first_step, a)


def _complement(
    a: Ratio, b: Ratio | None, y: Ratio, bits: int, lost: int, longest: int
) -> Incomplete | None:
    """1 less the lower tail, which is within about 2**−lost of 1."""
    if lost > 8 * bits + 200 or not (found := _lower(a, b, y, bits + lost + 2, longest, True)):
        return None
    return Incomplete(1 - found.tail, found.step, a)


def _upper_gamma(a: Ratio, y: Ratio, bits: int, longest: int) -> Incomplete | None:
    """By the asymptotic series if that gets far enough, and otherwise from the lower tail."""
    shape, log_x = a[0] / a[1], math.log(y[0]) - math.log(y[1])
    x, log_gamma = math.exp(min(log_x, 600)), math.lgamma(shape)
    if x <= max(shape, 1):
        return _complement(a, None, y, bits, max(0, -math.frexp(shape)[1]) + 2, longest)
    log_tail = (shape - 1) * log_x - x - log_gamma
    log_least_term = log_gamma - x - (shape - 0.5) * log_x
    if log_least_term > -(bits + 4) * _LOG_TWO:
        return _complement(a, None, y, bits, max(0, int(-log_tail / _LOG_TWO)), longest)
    is_short = (x - shape + longest) * longest >= bits * x
    return _far_upper_gamma(a, y, bits) if is_short and a[0] * y[1] <= y[0] * a[1] else None


def _far_upper_gamma(a: Ratio, y: Ratio, bits: int) -> Incomplete:
    """The asymptotic series Σ (a − 1)···(a − k)/xᵏ, for x ≥ a, times xᵃ⁻¹e⁻ˣ/Γ(a)."""
    (p, q), (n, d) = a, y
    fine, below = bits + 2 * bits.bit_length() + 4, n * q
    total, term, terms, above = 0, 1 << fine, 0, (p - q) * d
    while abs(term) > terms and -above <= below:  # No ratio that is used exceeds 1 in size.
        total, term = total + term, term * above // below
        terms, above = terms + 1, above - q * d
    # Term k is within k. The rest is at most the next term times x/(x − max(0, a − 1 − k)).
    rest = (abs(term) + terms) * below // (below - max(0, above)) + 1
    series, first_step = Ball(total, terms * terms // 2 + rest, -fine, fine), step(a, None, y, bits)
    return Incomplete(first_step * series * (p * d) / below, first_step, a)


def sum_of_terms(
    numerators: Iterable[int], denominators: Iterable[int], bits: int, growth: int = 0
) -> Ball:
    """1 + r₀ + r₀r₁ + ···, for ratios ≥ 0 that never rise, and that end or fall below 1.

    The sum is cut short at a term of 2**(growth − bits), so the terms should grow by about
    `growth` bits.
    """
    total = term = 1 << bits
    least, terms, above, below = 1 << min(growth, bits - 1), 0, 0, 1
    for terms, above, below in zip(count(1), numerators, denominators):  # noqa: B007
        term = term * above // below
        total += term
        if term < least:
            break
    else:
        term = above = 0
    return _with_error(total, term, terms, below // (below - above) + 1, bits)


def sum_in_pairs(above: int, rise: int, below: int, stride: int, bits: int, growth: int) -> Ball:
    """`sum_of_terms` in half the steps, for rₖ = Aₖ/Bₖ = (above + k·rise)/(below + k·stride).

    The ratios may rise, but their limit must be below 1. With wⱼ = t₂ⱼB₀/B₂ⱼ, two terms come to
    wⱼ(A₂ⱼ + B₂ⱼ)/B₀, and that factor is linear in j. So Σ wⱼ and its partial sums are enough.
    """
    numerators = _products(above, rise) if rise else repeat(above * above)
    w, least = 1 << bits, 1 << min(growth, bits - 1)
    total = sum_of_totals = 0
    for pairs, top, bottom in zip(count(1), numerators, _products(below + stride, stride)):  # noqa: B007
        total += w
        sum_of_totals += total
        w = w * top // bottom
        if w < least:
            break
    last_above, last_below = above + 2 * pairs * rise, below + 2 * pairs * stride
    if last_above >= last_below:
        raise TooWide
    total = (total * (last_above + last_below) - sum_of_totals * 2 * (rise + stride)) // below
    reach = max(last_below // (last_below - last_above), stride // (stride - rise)) + 1
    unit = last_below // below + 1  # One unit of a w is at most so many units of its term.
    return _with_error(total, w * unit, pairs * unit + 1, reach, bits)


def _products(first: int, stride: int) -> Iterator[int]:
    """c₀c₁, c₂c₃, ... for cₖ = first + k·stride, from their differences."""
    differences = count((4 * first + 6 * stride) * stride, 8 * stride * stride)
    return accumulate(differences, initial=first * (first + stride))


def _with_error(total: int, last: int, lost: int, reach: int, bits: int) -> Ball:
    """A sum whose floors lost at most `lost` units, and whose rest is at most `last` · `reach`."""
    if lost >> bits - 1:
        raise TooWide
    error = (last + lost) * reach
    # Besides that, each unit that is lost lowers the sum by at most one part in 2**bits.
    return Ball(total, error + (lost * (total + error) >> bits - 1) + 1, -bits, bits)
