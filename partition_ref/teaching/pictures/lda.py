"""The error of LDA beside John's and the Bayes risk, by the number of features and by size.

Where the estimate is singular, the curve is for a true Σ that is a multiple of I.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

from partition_ref import john, lda
from partition_ref.exact.numbers import Number, integer, rational
from partition_ref.john.setting import Setting
from partition_ref.limits import MAX_TRAINING_SIZE
from partition_ref.teaching.pictures import style
from partition_ref.teaching.pictures.canvas import Picture, Target, canvas
from partition_ref.teaching.pictures.john import curve_values, setting_label
from partition_ref.teaching.pictures.palette import palette

_STEPS = 40


def lda_by_features(
    *, values: Iterable[Number] | None = None, ax: Target = None, **keywords: Any
) -> Picture:
    """The overall errors as p takes `values`: LDA's peaks near p = N₁ + N₂ − 2, and falls again.

    The `keywords` are the sizes and the distance, which the added features leave as it is.

    >>> from partition_ref import plot
    >>> picture = plot.lda_by_features(n=5, distance=3, values=[2, 8, 12])
    """
    fixed = Setting(1, **keywords)
    peak = sum(integer(size, "a size", 1, MAX_TRAINING_SIZE) for size in (fixed.n1, fixed.n2)) - 2
    usual = {max(1, peak * i // 16) for i in range(3 * 16 + 1)} | {peak + 1, peak + 2}
    places = _places(sorted(usual) if values is None else values, "p")
    settings = [Setting(p, **keywords) for p in places]
    return _draw(ax, places, settings, "p", "number of features p").settled()


def lda_by_size(
    *, p: Number, values: Iterable[Number] | None = None, ax: Target = None, **keywords: Any
) -> Picture:
    """The errors of LDA and of John's rule as N₁ = N₂ takes `values`, over the Bayes risk.

    `keywords` give the distance, as for a `john.Setting`.

    >>> from partition_ref import plot
    >>> picture = plot.lda_by_size(p=4, distance=2, values=[2, 3, 10])
    """
    peak = (Setting(p, 1, 1, **keywords).p + 3) // 2
    usual = {round(2 * (15 * peak) ** (i / _STEPS)) for i in range(_STEPS + 1)}
    places = _places(sorted(usual | {max(2, peak - 1), peak}) if values is None else values, "n")
    settings = [Setting(p, n, n, **keywords) for n in places]
    picture = _draw(ax, places, settings, "n", "sample size N₁ = N₂")
    picture.ax.set_xscale("log")
    picture.ax.xaxis.set_major_formatter("{x:g}")
    return picture.settled()


def _places(values: Iterable[Number], name: str) -> list[int]:
    return sorted(integer(value, name, 1) for value in curve_values(values))


def _draw(
    ax: Target, places: Sequence[int], settings: Sequence[Setting], varied: str, axis_name: str
) -> Picture:
    errors = [float(lda.overall_error(x, covariance="pseudo-inverse")) for x in settings]
    singular = [x.p + 2 > rational(x.n1) + rational(x.n2) for x in settings]
    # The dotted part also takes the step that joins it to the solid part.
    dotted = [any(singular[max(0, i - 1) : i + 2]) for i in range(len(settings))]
    curves = [
        [math.nan if hidden else y for y, hidden in zip(errors, singular, strict=True)],
        [y if shown else math.nan for y, shown in zip(errors, dotted, strict=True)],
        [float(john.mean_error_probability(x)) for x in settings],
        [float(john.bayes_error(x)) for x in settings],
    ]
    picture = canvas(ax, (7.2, 4.4))
    colours = palette()
    estimated = {"color": colours.second, "linewidth": 2.5}
    looks: dict[str, dict[str, Any]] = {
        "LDA": estimated,
        "LDA by the pseudo-inverse": estimated | {"linestyle": (0, (1, 1.2))},
        "John's rule, with Σ known": {"color": colours.first, "linestyle": "--"},
        "the Bayes risk": {"color": colours.grey, "linewidth": 1},
    }
    entries = [
        (picture.ax.plot(places, heights, **look)[0], words)
        for heights, (words, look) in zip(curves, looks.items(), strict=True)
        if not all(map(math.isnan, heights))
    ]
    picture.ax.set_ylim(0, 0.52)
    style.title(picture.ax, f"What an estimate of Σ costs at {setting_label(settings[0], varied)}")
    style.label_axes(picture.ax, axis_name, "probability of error")
    style.legend(picture, entries)
    return picture
