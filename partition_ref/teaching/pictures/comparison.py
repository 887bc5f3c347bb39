"""The two papers together: a rule that knows nothing of the populations, and one that does."""

from collections.abc import Iterable

from partition_ref.data.short_text import short_text
from partition_ref.errors import InputError, counted
from partition_ref.exact.numbers import integer, items
from partition_ref.exact.planning import Progress
from partition_ref.gordon_olshen.measures.populations import Normal, distance_squared
from partition_ref.gordon_olshen.risks.bayes import bayes_risk
from partition_ref.gordon_olshen.risks.risk import learning_curve
from partition_ref.gordon_olshen.rules.rule import Rule, as_rule
from partition_ref.gordon_olshen.rules.rule1 import Rule1
from partition_ref.john.probability import mean_error_probability
from partition_ref.john.setting import Setting
from partition_ref.limits import MAX_PICTURE_COORDINATES
from partition_ref.teaching.pictures import style
from partition_ref.teaching.pictures.canvas import Picture, Target, canvas
from partition_ref.teaching.pictures.palette import palette

DEFAULT_SIZES = (10, 20, 50, 100, 200, 500, 1000, 2000)


def two_papers(
    F: Normal,
    G: Normal,
    rule: Rule | None = None,
    *,
    sizes: Iterable[int] = DEFAULT_SIZES,
    repeats: int = 5,
    seed: int = 0,
    progress: Progress | None = None,
    ax: Target = None,
) -> Picture:
    """The exact risks of a rule's trees by sample size, beside John's error and the Bayes risk.

    F and G are normal with the same variances, and equally likely. Each tree is grown on its own
    seeded sample, half from each; John's error is the exact mean over all such samples.

    >>> from partition_ref import Normal, plot
    >>> picture = plot.two_papers(Normal([0]), Normal([2]), sizes=[10, 20], repeats=1)
    """
    rule = Rule1() if rule is None else as_rule(rule)
    if not (isinstance(F, Normal) and isinstance(G, Normal) and F.variances == G.variances):
        raise InputError("John's rule needs F and G to be Normal, with the same variances")
    counts = sorted({integer(n, "a sample's size", least=2) for n in items(sizes, "sizes")})
    repeats = integer(repeats, "repeats", least=1)
    if not 0 < sum(counts) * repeats * F.dimension <= MAX_PICTURE_COORDINATES:
        raise InputError(
            f"the sizes times the repeats and the axes must be 1 to {MAX_PICTURE_COORDINATES:,}",
            "past-limit",
        )
    squared = distance_squared(F, G)
    settings = [Setting(F.dimension, n // 2, n - n // 2, distance_squared=squared) for n in counts]
    picture = canvas(ax, (6.6, 4.4))
    curve = learning_curve(rule, F, G, counts, repeats=repeats, seed=seed, progress=progress)

    panel, colours = picture.ax, palette()
    trees = [(point.n, float(risk)) for point in curve for risk in point.risks]
    (each,) = panel.plot(*zip(*trees, strict=True), "+", color=colours.grey, markersize=5)
    (mean,) = panel.plot(
        counts, [float(x.mean) for x in curve], "o-", color=colours.first, markersize=5
    )
    errors = [float(mean_error_probability(setting)) for setting in settings]
    (john,) = panel.plot(
        counts, errors, "s--", color=colours.second, markerfacecolor=colours.paper, markersize=5
    )
    bayes = panel.axhline(float(bayes_risk(F, G)), color=colours.ink, linestyle=":", linewidth=1.3)
    panel.set_xscale("log")
    panel.set_xticks(counts[:: len(counts) // 11 + 1])
    panel.xaxis.set_major_formatter("{x:,.0f}")
    panel.minorticks_off()
    style.label_axes(panel, "training points n, half from each population", "probability of error")
    distance = settings[0].distance
    apart = f"≈ {distance.decimal(4)}"
    if distance.exact is not None and len(label := short_text(distance.exact)) < 10:
        apart = f"= {label}"
    style.title(
        panel, f"{rule.title} and John's rule\non two normal laws, p = {F.dimension}, Δ {apart}"
    )
    entries = [
        (each, "exact risk of one tree"),
        (mean, f"mean of {counted(repeats, 'tree')}"),
        (john, "John's error, exact"),
        (bayes, "Bayes risk"),
    ]
    style.legend(picture, entries)
    return picture.settled()
