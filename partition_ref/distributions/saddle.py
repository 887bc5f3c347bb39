"""Where the contour crosses the real axis, and its scale. Any choice here gives a true answer."""

from decimal import Decimal, getcontext
from fractions import Fraction
from typing import NamedTuple

from partition_ref.distributions.form import Form
from partition_ref.errors import WorkLimitError
from partition_ref.exact.guesses import bits_before_point, guessing, roughly
from partition_ref.exact.real import Real
from partition_ref.limits import MAX_SADDLE_DIGITS


class SaddleFrame(NamedTuple):
    """The change of variable t = centre + unit·z, which leaves no singularity in |z| < 1."""

    centre: Fraction
    unit: Fraction
    lost_bits: int  # What cancels in K(centre) − centre·x, and in each 1 − 2w·centre.


def saddle_frame(form: Form, x: Real, side: int, bits: int) -> SaddleFrame:
    """The frame at the saddle of K(t) − tx − log|t| that has the sign `side`."""
    digits = 30
    while digits <= MAX_SADDLE_DIGITS:
        with guessing(digits):
            if frame := _search(form, x, side, bits):
                return frame
        digits *= 2
    raise WorkLimitError(f"x is so far out that its saddle needs over {MAX_SADDLE_DIGITS:,} digits")


def _search(form: Form, point: Real, side: int, bits: int) -> SaddleFrame | None:
    """Bisection on the tail of side·Q, or None if the block's precision is too low for it."""
    terms = [(side * roughly(w), roughly(k), roughly(nc)) for w, k, nc in form.terms]
    x, variance = side * roughly(point), roughly(form.sd) ** 2
    largest = max((w for w, _, _ in terms), default=Decimal(0))
    closeness = 2 * max(largest, Decimal(0))  # One over the first singularity, if there is one.
    mean, total_variance = form.mean_and_variance
    # The search is on r = t/(1 − closeness·t), which runs over all positive numbers.
    r = abs(x - side * mean) / total_variance + 1 / total_variance.sqrt()
    low, high, stride = Decimal(0), Decimal("inf"), Decimal(2)
    resolution = Decimal(10) ** (8 - getcontext().prec)
    farthest = 1 / (100 * resolution * closeness)  # Past this, t cannot be told from its limit.
    while low < min(farthest, high * (1 - resolution * (1 + closeness * low))):
        r = min(r, farthest)
        t = r / (1 + closeness * r)
        slope, curvature = variance * t - x - 1 / t, variance + 1 / (t * t)
        for w, k, nc in terms:
            inverse = 1 / (1 - 2 * w * t)
            tilted, shift = w * inverse, nc * inverse
            slope += tilted * (k + shift)
            curvature += 2 * tilted * tilted * (k + 2 * shift)
        low, high = (r, high) if slope < 0 else (low, r)
        if 8 * slope * slope < curvature and high <= 4 * low:
            # Over this many widths of the saddle the integrand falls by a share of the bits.
            unit = min(t, Decimal(bits).sqrt() / 2 / curvature.sqrt())
            unit = min(unit, 1 / closeness - t if closeness else t) * Decimal("0.99")
            sizes = abs(t * x) + variance * t * t + sum(k + nc + 1 for _, k, nc in terms)
            lost = bits_before_point((1 + sizes) * (1 + closeness * r) ** 2 * t / unit)
            return SaddleFrame(side * Fraction(t), Fraction(unit), lost + 16)
        if low and high.is_finite():
            r = (low * high).sqrt()
        else:
            r, stride = r * stride if low else r / stride, stride * stride
    return None
