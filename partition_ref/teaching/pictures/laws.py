"""A law's density, and its two tails on a logarithmic scale that goes past the doubles."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING

from partition_ref.distributions.law import Law, finite, probability
from partition_ref.errors import InputError, InputTypeError, shown
from partition_ref.exact.numbers import Infinity, Number
from partition_ref.exact.real import Real
from partition_ref.teaching.pictures import style
from partition_ref.teaching.pictures.canvas import Picture, Target, canvas
from partition_ref.teaching.pictures.lettering import PLAIN
from partition_ref.teaching.pictures.palette import palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINTS = 80
_BODY = Fraction(1, 200)  # The density is drawn between the quantiles this far from 0 and 1.
_FARTHEST = Fraction(10) ** 100  # The x axis is in doubles, with room for matplotlib's margins.
_LONGEST_TITLE = 60
_LONG_NUMBER = re.compile(r"[0-9./]{12,}(?:e[-+]?[0-9]+)?")


def law(law: Law, *, smallest: Number = "1e-30", ax: Target = None) -> Picture:
    """The density, and beside it both tails down to the chance `smallest`, on a log scale.

    >>> from partition_ref import distributions, plot
    >>> picture = plot.law(distributions.chi2(df=4, nc=50), smallest="1e-1000")
    """
    if not isinstance(law, Law):
        raise InputTypeError(f"law is {shown(law)}, but must be one from `distributions`")
    least = probability(smallest, "smallest")
    if least > _BODY:
        raise InputError(
            f"smallest is {shown(smallest)}, but must be at most 0.005", "out-of-range"
        )
    middle = _end(law, Real(_BODY), -1), _end(law, Real(_BODY), 1)
    if middle[0] >= middle[1]:
        raise InputError(
            f"{_name(law)} cannot be drawn: 99% of it is past 1e100, within 1e-100 of 0, or "
            "between two doubles",
            "out-of-range",
        )
    picture = canvas(ax, (4.4, 3.7), 2)
    (body, tails), colours = picture.panels, palette()
    quartile = max(abs(_end(law, Real("1/4"), side)) for side in (-1, 1))
    across = _spread(quartile, *middle, body, widest=15)
    densities = map(law.pdf, across)
    heights = [math.nan if isinstance(y, Infinity) else 10 ** _decades(y) for y in densities]
    (density,) = body.plot(across, heights, color=colours.ink, linewidth=1.6)
    # A density that is infinite at an end of its support would flatten the rest.
    body.set_ylim(0, 1.1 * max(y for y in heights[1:-1] if y == y))
    across = sorted({*across, *_spread(quartile, _end(law, least, -1), _end(law, least, 1), tails)})
    depth = -_decades(least)

    def curve(chances: Iterable[Real]) -> list[float]:
        """A chance of 0 is put below the axis, so that the line falls to the end of the support."""
        return [-2 * depth if p.exact == 0 else _decades(p) for p in chances]

    below = [law.cdf(x) for x in across]
    (lower,) = tails.plot(across, curve(below), color=colours.first)
    (upper,) = tails.plot(across, curve(1 - p for p in below), "--", color=colours.second)
    tails.set_ylim(-depth, depth / 25)
    ticks = [int(k) for k in tails.get_yticks() if -depth - 0.01 <= k <= 0 and k == int(k)]
    tails.set_yticks(ticks, [f"1e{k}" if k else "1" for k in ticks], **PLAIN)
    style.title(body, _name(law))
    style.label_axes(body, "x", "density")
    style.label_axes(tails, "x", "chance, on a log scale")
    style.legend(picture, [(density, "pdf"), (lower, "cdf: at most x"), (upper, "sf: more than x")])
    return picture.settled()


def _name(law: Law) -> str:
    """Its repr, with long numbers rounded: a double's fraction would fill the title."""
    name = _LONG_NUMBER.sub(lambda x: f"{Real(x[0]).decimal(6).normalize():g}", repr(law))
    return name if len(name) <= _LONGEST_TITLE else f"{name[: _LONGEST_TITLE - 1]}…"


def _spread(unit: float, low: float, high: float, ax: Axes, widest: int = 300) -> list[float]:
    """Points from low to high, evenly spaced on the x scale that this sets for the panel.

    The scale is linear unless an end is over `widest` times as far from 0 as `unit`.
    """
    shares = [i / _POINTS for i in range(_POINTS + 1)]
    if max(-low, high) < widest * unit:
        ax.locator_params("x", nbins=5)
        return [low * (1 - share) + high * share for share in shares]
    if low > 0:
        ax.set_xscale("log")
        return [low ** (1 - share) * high**share for share in shares]
    ax.set_xscale("asinh", linear_width=unit)
    ax.locator_params("x", numticks=5)
    first, last = math.asinh(low / unit), math.asinh(high / unit)
    return [unit * math.sinh(first + (last - first) * share) for share in shares]


def _end(law: Law, level: Real, side: int) -> float:
    """The quantile on this side, or the farthest point that the axis can show."""
    tail, quantile = (law.sf, law.isf) if side > 0 else (law.cdf, law.ppf)
    at_zero = law.support[side > 0] == 0
    farthest = -side / _FARTHEST if at_zero else side * _FARTHEST
    return float(farthest) if tail(farthest) > level else float(finite(quantile(level)))


def _decades(value: Real) -> float:
    """The logarithm to base 10, as nearly as a picture shows it. It does not underflow."""
    if value.exact == 0:
        return -math.inf
    return value.tight_ball(16 if value.exact is None else 53).rough_log() / math.log(10)
