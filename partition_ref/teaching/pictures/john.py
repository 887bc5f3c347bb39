"""John's error between its bounds (Section 4), and the density of his angle (3.4)."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from partition_ref.data.short_text import short_text
from partition_ref.errors import InputError, WorkLimitError, shown
from partition_ref.exact.numbers import Infinity, Number, items, rational
from partition_ref.exact.rounding import decimal_text
from partition_ref.john.definitions import conditional_error
from partition_ref.john.probability import error_probability
from partition_ref.john.quantities import QUANTITIES
from partition_ref.john.series import angle_density
from partition_ref.john.setting import Setting, setting_from
from partition_ref.limits import MAX_CURVE_VALUES
from partition_ref.teaching.pictures import style
from partition_ref.teaching.pictures.canvas import Picture, Target, axes_given, canvas
from partition_ref.teaching.pictures.lettering import PLAIN
from partition_ref.teaching.pictures.palette import palette

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes


_VALUES: dict[str, Sequence[Number]] = {
    "distance": [Fraction(i, 8) for i in range(41)],
    "p": range(1, 31),
    "n": [1, 2, 3, 4, 5, 7, 10, 14, 20, 30, 50, 70, 100],
}
_AXIS_NAMES = {"distance": "distance Δ", "p": "dimension p", "n": "sample size N₁ = N₂"}
_WORDS = {
    "probability": "the error P",
    "half_bound": "upper bound ½",
    "concavity_bound": "concavity bound (4.6)",
    "simple_bound": "simple bound (4.7)",
    "rao_bound": "Rao's bound (4.8)",
}
_ANGLES = 120


def john_bounds(
    setting: Setting | None = None,
    *,
    against: str = "distance",
    values: Iterable[Number] | None = None,
    ax: Target = None,
    **keywords: Any,
) -> Picture:
    """John's error among its bounds, as "distance", "p" or "n" (both sizes) takes `values`.

    The other numbers come from a `Setting`, or from its keywords. A second panel shows how far
    each lower bound falls short; given one `ax`, only the first is drawn.
    `against` names the number that varies.

    >>> from partition_ref import plot
    >>> picture = plot.john_bounds(p=2, n1=10, n2=10, values=[1, 2])
    """
    if against not in tuple(_VALUES):
        raise InputError(f"against is {shown(against)}, but must be 'distance', 'p' or 'n'")
    given = curve_values(_VALUES[against] if values is None else values)
    places = sorted(rational(value, against) for value in given)
    settings = [_varied(setting, keywords, against, value) for value in places]
    picture = canvas(ax, (4.4, 4.1), 2 if ax is None or axes_given(ax)[1:] else 1)
    across = [float(value) for value in places]
    curves = {name: [_height(name, x) for x in settings] for name in _WORDS}
    entries: list[tuple[Artist, str]] = []
    looks = _looks()
    for name, words in _WORDS.items():
        if any(map(math.isnan, curves[name])):
            words += ", where within reach"
        elif max(curves[name]) < 0:
            words += ", below 0 throughout"
        entries.append((picture.ax.plot(across, curves[name], **looks[name])[0], words))
    picture.ax.set_ylim(0, 0.52)  # A bound below 0 says nothing of a probability.
    style.title(picture.ax, f"John's error at {setting_label(settings[0], against)}")
    for panel, name in zip(picture.panels, ["probability", "P less the bound"], strict=False):
        style.label_axes(panel, _AXIS_NAMES[against], name)
        if against == "n":
            panel.set_xscale("log")
            panel.xaxis.set_major_formatter("{x:g}")
    for panel in picture.panels[1:]:
        _draw_shortfalls(panel, across, curves)
    style.legend(picture, entries)
    return picture.settled()


def angle(setting: Setting | None = None, *, ax: Target = None, **keywords: Any) -> Picture:
    """The density φ(t) of the angle (3.4), over the part of it whose area is the error (2.23).

    >>> from partition_ref import plot
    >>> picture = plot.angle(p=3, n1=2, n2=2, distance=1)
    """
    setting = setting_from(setting, keywords)
    setting.p_with_angle("the density (3.4)")
    # A narrow peak gets the whole panel, which also spares the costly far tail.
    eta = float(setting.eta)
    middle, reach = math.atan2(math.sqrt(setting.p - 1), eta), 7 / math.sqrt(eta**2 + setting.p)
    low, high = max(0, middle - reach), min(3.14159, middle + reach)
    picture = canvas(ax, (6.6, 4.2))
    across = [low + (high - low) * i / _ANGLES for i in range(_ANGLES + 1)]
    density = [float(angle_density(t, setting)) for t in across]
    errors = [
        float(conditional_error(t, setting)) * y for t, y in zip(across, density, strict=True)
    ]
    panel, colours = picture.ax, palette()
    (curve,) = panel.plot(across, density, color=colours.first, linewidth=2)
    area = panel.fill_between(
        across, errors, facecolor=colours.fill("G"), edgecolor=colours.second, linewidth=1
    )
    panel.set(xlim=(low, high), ylim=(0, None))
    if high - low > 2:
        labels = ["0", "π/4", "π/2", "3π/4", "π"]
        ticks = [i for i in range(5) if low <= i * math.pi / 4 <= high + 1e-3]
        panel.set_xticks([i * math.pi / 4 for i in ticks], [labels[i] for i in ticks], **PLAIN)
    style.label_axes(panel, "the angle t between u and its mean, in radians", "density")
    style.title(panel, f"The angle at {setting_label(setting)}")
    error = decimal_text(error_probability(setting).decimal(4))
    entries = [
        (curve, "φ(t), whose area is 1"),
        (area, f"φ(t) Φ(−ζ cos t), whose area is P ≈ {error}"),
    ]
    style.legend(picture, entries)
    return picture.settled()


def curve_values(values: Iterable[Number]) -> list[Number]:
    """The values along a curve, if they are neither too few nor too many."""
    given = items(values, "values")
    if not 2 <= len(given) <= MAX_CURVE_VALUES:
        raise InputError(
            f"a curve takes 2 to {MAX_CURVE_VALUES} values, not {len(given)}", "past-limit"
        )
    return given


def _looks() -> dict[str, dict[str, Any]]:
    colours = palette()
    return {
        "probability": {"color": colours.tint(colours.second, 0.6), "linewidth": 5},
        "half_bound": {"color": colours.grey, "linewidth": 1},
        "concavity_bound": {"color": colours.ink, "linewidth": 1.2},
        "simple_bound": {"color": colours.first, "linestyle": "--"},
        "rao_bound": {"color": colours.third, "linestyle": (0, (1, 1.2)), "linewidth": 2.2},
    }


def _height(name: str, setting: Setting) -> float:
    """A quantity's value, or NaN past a work limit, so that one bound does not hide the others."""
    try:
        return float(QUANTITIES[name].function(setting))
    except WorkLimitError:
        return math.nan


def _draw_shortfalls(ax: Axes, across: Sequence[float], curves: Mapping[str, list[float]]) -> None:
    for name in ("concavity_bound", "simple_bound", "rao_bound"):
        pairs = zip(curves["probability"], curves[name], strict=True)
        # Where a bound is P itself, as at p = 1, a logarithmic scale has no place for the gap.
        gaps = [p - bound if p - bound > 1e-12 * p else math.nan for p, bound in pairs]
        ax.plot(across, gaps, **_looks()[name])
    ax.set_yscale("log")
    style.title(ax, "How far each lower bound falls short")


def _varied(
    setting: Setting | None, keywords: dict[str, Any], name: str, value: Fraction
) -> Setting:
    """The caller's setting with one of its numbers changed, or filled in."""
    if setting is not None:
        whole = setting_from(setting, keywords)
        keywords = {field.name: getattr(whole, field.name) for field in fields(whole)}
    changes = {"n1": value, "n2": value, "n": None} if name == "n" else {name: value}
    if name == "distance":
        keywords = keywords | {"distance_squared": None}
    return setting_from(None, keywords | changes)


def setting_label(setting: Setting, but: str = "") -> str:
    """A setting's numbers for a title, leaving out the one named by `but`."""

    def text(value: int | Fraction | Infinity) -> str:
        return "∞" if isinstance(value, Infinity) else short_text(Fraction(value))

    n1, n2, distance = text(setting.n1), text(setting.n2), setting.distance.exact
    parts = {
        "p": f"p = {setting.p}",
        "n": f"N₁ = N₂ = {n1}" if n1 == n2 else f"N₁ = {n1}, N₂ = {n2}",
        "distance": f"Δ² = {text(setting.distance_squared)}"
        if distance is None
        else f"Δ = {text(distance)}",
    }
    return ", ".join(part for name, part in parts.items() if name != but)
