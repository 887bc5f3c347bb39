"""Draw the pictures of the book: python proofs_notes/pictures/make.py [FOLDER [FORMAT]].

Most show a chapter's worked example. Floats here only place ink on the page.
"""

import sys
from fractions import Fraction
from itertools import pairwise
from math import exp, factorial, gamma
from pathlib import Path

import numpy as np
from matplotlib import patches, rc_context
from matplotlib.figure import Figure

import partition_ref as pr
from partition_ref import distributions, john, lda, plot
from partition_ref.teaching.pictures.canvas import Picture, standard_style

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#555555"
CLASSES = {"F": (BLUE, "^"), "G": (ORANGE, "X")}
STYLE = {"font.size": 11, "axes.titlesize": 11, "legend.frameon": False}
SEEDLINGS = [(1, 1), (2, 3), (3, 6), (4, 8), (5, 2), (6, 5), (7, 4), (8, 7)], "FFGGGFGF"


def panels(count, height=3.2, width=8):
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots(1, count, squeeze=False)[0]
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, *axes


def shade(ax, corner, width, height, colour, alpha=0.18):
    ax.add_patch(patches.Rectangle(corner, width, height, color=colour, alpha=alpha, lw=0))


def arrow(ax, tip, colour, label):
    ax.annotate("", tip, (0, 0), arrowprops={"arrowstyle": "->", "color": colour, "lw": 2})
    ax.annotate(label, tip, xytext=(4, 3), textcoords="offset points", color=colour)


def bell(x):
    return np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi)


def plant(ax, title):
    for (x, y), label in zip(*SEEDLINGS, strict=True):
        colour, marker = CLASSES[label]
        ax.plot(x, y, marker, color=colour, ms=9, clip_on=False, zorder=3)
        ax.annotate(label, (x, y), xytext=(-15, -13), textcoords="offset points", color=colour)
    ax.set(xlim=(0, 8), ylim=(0, 8), xlabel="water", ylabel="light", aspect=1)
    ax.set_title(title, pad=10)


def seedlings():
    figure, ax = panels(1, 3.8, 4.4)
    for corner in (0, 0), (4, 4):
        shade(ax, corner, 4, 4, BLUE)
    plant(ax, "F's population fills the shaded quarters")
    return figure


def two_trees():
    figure, *axes = panels(2, 3.9)
    rules = {
        "Greedy: risk 1/2": pr.Friedman(k=4),
        "Medians: risk 1/16": pr.ForcedFriedman(k=4, m=0),
    }
    for ax, (title, rule) in zip(axes, rules.items(), strict=True):
        for leaf in pr.fit(*SEEDLINGS, rule).leaves:
            ends = leaf.box.a, leaf.box.b
            low, high = (np.array([float(min(max(x, 0), 8)) for x in end]) for end in ends)
            shade(ax, low, *(high - low), BLUE, 0.18 * (leaf.says == "F"))
            ax.add_patch(patches.Rectangle(low, *(high - low), fill=False, clip_on=False))
        plant(ax, f"{title}. Shaded leaves say F")
    return figure


def cost():
    figure, left, right = panels(2)
    x = np.linspace(-3, 5, 81)
    for mean, colour, wrong in (0, BLUE, x > 1.49), (2, ORANGE, x < 1.51):
        left.plot(x, bell(x - mean), color=colour)
        left.fill_between(x, bell(x - mean), where=wrong, color=colour, alpha=0.3, lw=0)
        left.text(mean, 0.3, "G" if mean else "F", color=colour, ha="center")
    left.axvline(1.5, color="black")
    left.set(title="A boundary at 1.5, not 1; errors shaded", xlabel="measurement", yticks=[])
    sizes = [6, 8, 10, 14, 20, 30, 50, 100]
    for name, rule, p, style in [
        ("LDA, p = 10", lda, 10, "s-"),
        ("John, p = 10", john, 10, "o-"),
        ("John, p = 1", john, 1, "^-"),
    ]:
        errors = [float(rule.error_probability(p=p, n=n, distance=2)) for n in sizes]
        right.plot(sizes, errors, style, ms=4, label=name)
    right.axhline(float(pr.reals.normal_cdf(-1)), color=GREY, ls=":", label="Bayes risk")
    right.set(title="Δ = 2", xlabel="points of each class, N", ylabel="error")
    right.legend()
    return figure


def shared_line():
    figure, ax = panels(1, 3.4, 5)
    # The daughters are drawn a little apart, so that the line x₀ = 1 appears twice.
    for start, edge, bottom, colour in (-0.06, 0.94, 0, BLUE), (1.06, 1.06, 1, ORANGE):
        shade(ax, (start, 0), 1, 2, colour)
        ax.add_patch(patches.Rectangle((start, 0), 1, 2, fill=False, ls="--", color=colour))
        ax.plot([edge, edge], [bottom, bottom + 1], color=colour, lw=5, solid_capstyle="butt")
        heights = [y for y in (0.4, 0.8, 1.2, 1.6) if bottom < y < bottom + 1]
        ax.plot([edge, edge], heights, "o", color="black", ms=9)
        ax.text(start + 0.5, bottom + 0.5, "owns the\nthick line", ha="center", va="center")
    ax.set_xticks([-0.06, 1, 2.06], ["0", "1", "2"])
    ax.set(yticks=[0, 1, 2], xlabel="x₀", ylabel="x₁", title="The two daughters, drawn apart")
    return figure


def atom():
    figure, *axes = panels(2, 2.9)
    titles = "[0, 2] and (2, 4]: heavier is wider", "[0, 2) and [2, 4]: heavier is narrower"
    for ax, owner, title in zip(axes, (BLUE, ORANGE), titles, strict=True):
        bars = ax.bar([1, 2, 3], [0.05, 0.9, 0.05], 0.18, color=[BLUE, owner, ORANGE])
        ax.bar_label(bars)
        for start, colour, width in (0, BLUE, 0.95), (2, ORANGE, 0.05):
            shade(ax, (start, 0), 2, 1.05, colour, 0.12)
            text = f"mass {0.95 if colour == owner else 0.05}\nwidth {width}"
            ax.text(start + 1, 0.55, text, ha="center", color=colour)
        ax.set(title=title, xlim=(0, 4), ylim=(0, 1.05), xticks=range(5), yticks=[])
    return figure


def squares():
    figure, *axes = panels(4, 2.4)
    for ax, ends in zip(axes, [(0, 4, 8), (0, 2, 4, 6, 8), (0, 1, 8), (0, 2, 4, 8)], strict=True):
        sides = [(Fraction(a, 8), Fraction(b - a, 8)) for a, b in pairwise(ends)]
        for start, side in np.array(sides, dtype=float):
            shade(ax, (start, start), side, side, BLUE, 0.5)
        ax.spines[:].set_visible(True)
        ax.set(title=f"norm {sum(side**2 for _, side in sides)}", aspect=1, xticks=[], yticks=[])
        ax.set_xlabel("points: " + ", ".join(str(8 * side) for _, side in sides))
    return figure


def two_errors():
    figure, *axes = panels(2)
    x = np.linspace(0, 1, 50)
    uniform = pr.Uniform(pr.BasicBox.unit_cube(1))
    f, g = (np.array(uniform.sample(90, seed=seed), dtype=float) for seed in (1, 2))
    for ax, count in zip(axes, (3, 9), strict=True):
        ends = np.linspace(0, 1, count + 1)
        middles = (ends[1:] + ends[:-1]) / 2
        fs, gs = (np.histogram(points, ends)[0] for points in (f, np.sqrt(g)))
        ax.plot(x, 1 / (0.5 + x), color="black", label="true ratio f")
        ax.stairs(1 / (0.5 + middles), ends, baseline=None, color=BLUE, lw=2, label="box's mean")
        ax.plot(middles, 2 * fs / (fs + gs), "^", color=ORANGE, label="estimate")
        ax.axhline(1, color=GREY, ls=":")
        ax.set(title=f"{count} boxes; F wins above 1", xlabel="x", ylim=(0.3, 2.1))
    axes[0].legend()
    return figure


def six_points():
    return plot.tree(pr.fit([[x] for x in range(6)], "FFGFGG", pr.Rule1(k=2, p="3/4", m=2)))


def stripes():
    figure, left, middle, right = panels(3, 2.8)
    x = np.linspace(0, 1, 40)
    left.imshow(np.cos(2 * np.pi * (x + x[:, None])), extent=(0, 1, 1, 0), cmap="Oranges")
    left.set(title="G is dense where dark", xlabel="x₀", ylabel="x₁", ylim=(0, 1))
    for ax, name, g in (middle, "x₀", [1, 1]), (right, "x₂", [0.5, 1.5]):
        ax.plot([0, 1], [1, 1], color=BLUE, lw=3, label="F")
        ax.plot([0, 1], g, "--", color=ORANGE, lw=3, label="G")
        ax.set(title=f"Densities of {name} alone", xlabel=name, ylim=(0, 2))
        ax.legend(ncols=2, loc="lower center")
    return figure


def three_laws():
    figure, left, middle, right = panels(3, 2.8)
    left.stairs([1 / 2], [0, 2], color=BLUE, lw=2, label="F")
    left.stairs([1 / 3], [1, 4], color=ORANGE, lw=2, ls="--", label="G")
    shade(left, (1, 0), 1, 1 / 3, GREY, 0.3)
    left.set(title="The lesser density", ylim=(0, 0.7))
    left.legend(ncols=2, loc="upper center")
    x = np.linspace(0, 1, 41)
    middle.plot(x, 1 - 3 * x + 3 * x**2, color="black")
    middle.plot([0, 0.5, 1], [1, -0.5, 1], "o:", color=ORANGE, label="whole")
    middle.plot(x[::10], [1, 0.25, 0.25, 0.25, 1], "s--", color=BLUE, ms=4, label="halves")
    middle.axhline(0, color=GREY, lw=0.6)
    middle.set(title="Coefficients of 1 − 3x + 3x²", ylim=(-0.6, 1.4))
    middle.legend(loc="upper center")
    grid = [Fraction(i, 243) for i in range(244)]
    right.plot(grid, [pr.Cantor().marginal(0, t) for t in grid], color=BLUE)
    right.set(title="The Cantor function")
    return figure


def angle():
    figure, ax = panels(1, 4, 6.4)
    ax.fill([-2.5, 1.25, -1.25, -2.5], [-2, -2, 2, 2], color=ORANGE, alpha=0.18, lw=0)
    ax.plot([1.25, -1.25], [-2, 2], color=ORANGE)
    ax.text(-2.3, -1.7, "v here: u·v < 0,\nand the rule errs", color=ORANGE)
    ax.axhline(0, color=GREY, lw=0.6)
    arrow(ax, (2.4, 1.5), BLUE, "u")
    arrow(ax, (0.55, 1.3), GREEN, "v")
    ax.add_patch(patches.Arc((0, 0), 3, 3, theta1=0, theta2=32, color=BLUE))
    ax.text(1.55, 0.35, "t", color=BLUE)
    for mean, text, colour in (0.94, "ζ: mean of v", GREEN), (2.83, "η: mean of u", BLUE):
        ax.plot(mean, 0, "o", color=colour)
        ax.text(mean + 0.1, -0.35, text, ha="center", color=colour)
    ax.add_patch(patches.Circle((0.94, 0), 1, fill=False, ls=":", color=GREEN))
    ax.text(1.5, -1.2, "one standard\ndeviation of v", color=GREEN, va="top")
    ax.set(xlim=(-2.5, 3.8), ylim=(-2, 2), aspect=1)
    ax.set_axis_off()
    return figure


def series():
    figure, left, right = panels(2)
    odd, counts = john.Series(john.Setting(p=2, n=1, distance=1), odd_only=True), [1, 2, 3, 4]
    sums, tails = ([float(f(n)) for n in counts] for f in (odd.partial_sum, odd.tail_bound))
    left.errorbar(counts, sums, tails, fmt="o", capsize=5, color=BLUE)
    left.axhline(float(odd.total()), color=GREY, ls=":")
    left.set(title="Partial sums ± their tail bounds", xlabel="terms", xticks=counts)
    for n, marker in (1, "o"), (20, "s"), (80, "^"):
        weights = [exp(-n / 4) * (n / 4) ** (s + 0.5) / gamma(s + 1.5) for s in range(35)]
        right.plot(weights, marker=marker, ms=3, label=f"N = {n}")
    right.set(title="The weights, at Δ = 1", xlabel="term of the odd series")
    right.legend()
    return figure


def bounds():
    figure, left, right = panels(2)
    y = np.linspace(0, 2.5, 26)
    gains = [float(pr.reals.normal_cdf(x)) - 0.5 for x in y]
    left.plot(y, gains, color=BLUE, label="Φ(y) − ½")
    left.plot(y, gains[10] + bell(1) * (y - 1), "--", color=ORANGE, label="a tangent")
    left.set(title="A concave curve", xlabel="y")
    for name, function, style in [
        ("error", john.error_probability, "k-"),
        ("concavity bound", john.concavity_bound, "o"),
        ("simple bound", john.simple_bound, "--"),
    ]:
        values = [float(function(p=p, n=4, distance=2)) for p in range(1, 11)]
        right.plot(range(1, 11), values, style, ms=4, label=name)
    right.set(title="N = 4 and Δ = 2", xlabel="measurements, p")
    left.legend()
    right.legend()
    return figure


def integrand():
    figure, ax = panels(1, 3, 6)
    x = np.linspace(0, np.pi / 2, 250)
    for n, style in (1, "-"), (30, "--"), (1000, "-."):
        setting = john.Setting(p=2, n=n, distance=1)
        a, b = float(setting.sum_of_squares) / 2, float(setting.eta * setting.zeta)
        wave = np.sinc(b * np.sin(x) * np.cos(x) / np.pi)
        ax.plot(x, np.cos(x) ** 2 * np.exp(-a * np.sin(x) ** 2) * wave, style, label=f"N = {n}")
    ax.set(title="The area under each curve is I, at p = 2 and Δ = 1", xlabel="x")
    ax.legend()
    return figure


def intervals():
    figure, ax = panels(1, 2.6)
    shade(ax, (2.715, 3.2), 0.01, 3.4, GREEN)
    ax.text(2.72, 3.6, "rounds\nto 2.72", ha="center", va="center")
    for n in 4, 5, 6:
        low = sum(1 / factorial(i) for i in range(n))
        ax.plot([low, low + (n + 1) / n / factorial(n)], [n, n], "|-", color=BLUE, lw=3, ms=12)
    ax.set(ylim=(6.6, 3.2), yticks=[4, 5, 6], ylabel="terms", title="Intervals that hold e")
    return figure


def two_cuts():
    figure, *axes = panels(2, 2.3)
    points = [(x, 0) for x in range(1, 10)] + [(5, 1), (5, 2)]
    orders = {"The top first": [(5.3, "1st fails")]}
    orders["The bottom first"] = [(4.7, "1st works"), (5.3, "2nd fails")]
    for ax, (title, cuts) in zip(axes, orders.items(), strict=True):
        ax.plot(*zip(*points, strict=True), "o", color=BLUE, ms=9)
        for place, text in cuts:
            colour, side = (GREEN, "right") if place < 5 else (ORANGE, "left")
            ax.axvline(place, color=colour)
            ax.text(place, 2.4, f"  {text}  ", color=colour, ha=side)
        ax.set(title=title, xticks=range(1, 10), yticks=[], ylim=(-0.6, 3.2))
        ax.spines["left"].set_visible(False)
    return figure


def whitening():
    figure, *axes = panels(2, 3.6)
    turn = np.linspace(0, 2 * np.pi, 60)
    views = [([[2, 0], [1, 1]], "d = (2, 3)"), (np.eye(2), "Td′ = (1, 2)")]
    for ax, (matrix, name), title in zip(axes, views, ("As measured", "Whitened"), strict=True):
        for radius in 1, 2, 3:
            ax.plot(*(radius * np.dot(matrix, [np.cos(turn), np.sin(turn)])), color="silver")
        arrow(ax, np.dot(matrix, [1, 2]), BLUE, "")
        ax.text(0, 4.2, name, color=BLUE, ha="center")
        ax.set(title=f"{title}: distances 1, 2 and 3", aspect=1, xlim=(-6.5, 6.5), ylim=(-5, 5))
    return figure


def path():
    figure, left, right = panels(2)
    s = np.linspace(-3.5, 3.5, 141)
    for bend, name, style in (0, "straight", "--"), (0.6, "bent", "-"):
        t = 0.09 + 0.06 * (1j * np.sinh(s - 1j * bend) - np.sin(bend))
        left.plot(t.real, t.imag, style, label=name)
        right.semilogy(s, abs(np.exp(-12 * t) / ((1 - 6 * t) * (1 - 2 * t) * t)), style)
    left.plot([0, 1 / 6, 1 / 2], [0, 0, 0], "kx")
    left.set(
        title="Two paths; × marks an infinite value", xlabel="real part", ylabel="imaginary part"
    )
    right.legend(*left.get_legend_handles_labels(), loc="lower center")
    right.set(title="The size of the integrand", xlabel="place on the path")
    return figure


def power():
    figure, ax = panels(1, 3, 6.4)
    x = np.arange(1, 97) / 4
    for nc, colour, name in (0, BLUE, "no effect: level"), (10, ORANGE, "λ = 10: power"):
        law = distributions.chi2(df=2, nc=nc)
        density = [float(law.pdf(point)) for point in x]
        ax.plot(x, density, "--" if nc else "-", color=colour, label=f"{name} {law.sf(6):.3f}")
        ax.fill_between(x, density, where=x >= 6, color=colour, alpha=0.3, lw=0)
    ax.axvline(6, color="black", lw=1)
    ax.set(xlabel="the sum of squares; the test rejects above 6", ylabel="density", ylim=(0, 0.25))
    ax.legend()
    return figure


def turn():
    figure, left, right = panels(2, 3.6)
    for sign, colour in (1, BLUE), (-1, ORANGE):
        left.add_patch(patches.Circle([sign / np.sqrt(2)] * 2, 1, color=colour, alpha=0.25, lw=0))
    left.axline((0, 0), slope=-1, color="black", ls="--", label="best boundary")
    left.axline((0, 0), slope=-4, color=GREEN, label="turned by 31°")
    left.set(xlim=(-2.2, 3.6), ylim=(-2.2, 2.8), aspect=1, title="Two populations")
    left.legend(loc="upper right", fontsize=10)
    counts = range(2, 61, 2)
    for name, covariance, style in ("LDA", "pseudo-inverse", "-"), ("Σ known", "known", "--"):
        errors = [
            lda.error_probability(p=p, n=15, distance=2, covariance=covariance) for p in counts
        ]
        right.plot(counts, [float(error) for error in errors], style, label=name)
    right.set(title="N = 15 and Δ = 2", xlabel="measurements, p", ylabel="error")
    right.legend(loc="lower right")
    return figure


def blurred_gains():
    figure, *axes = panels(2, 3)
    for ax, offset in zip(axes, (0, 10**8), strict=True):
        y, left = offset + np.repeat([0.0, 1.0], 10), np.arange(1, 20)
        sums = np.cumsum(y)[:-1]
        seen = (sums**2 / left + (y.sum() - sums) ** 2 / (20 - left) - y.sum() ** 2 / 20) / 20
        nearer = np.minimum(left, 20 - left)
        ax.plot(left, nearer / (20 - nearer) / 4, color=BLUE, lw=2, label="exact")
        ax.plot(left, seen, "o", color=ORANGE, label="in doubles")
        ax.set(xlabel="rows on the left", ylabel="gain", xticks=[1, 5, 10, 15, 19])
        ax.set_title("Ten 0s, then ten 1s" if not offset else "The same, plus 100,000,000")
    axes[0].legend()
    return figure


def steps():
    figure, ax = panels(1, 2.8, 6)
    ax.stairs([1, 4], [0, 2, 5], baseline=None, color=BLUE, lw=3, label="A")
    ax.stairs([1, 4.25], [0, 2.5, 5], baseline=None, color=ORANGE, lw=2, ls="--", label="B")
    shade(ax, (2, 1), 0.5, 3, GREY)
    ax.set(xlabel="x", ylabel="output", ylim=(0, 5), title="In the shaded region they differ by 3")
    ax.legend()
    return figure


def corner():
    figure, ax = panels(1, 3.6, 4.4)
    shade(ax, (1, -2), 2.5, 5.5, ORANGE)
    shade(ax, (-2, 1), 5.5, 2.5, GREEN)
    for mean, colour, name in ((0, 0), BLUE, "1"), ((2, 0), ORANGE, "2"), ((0, 2), GREEN, "3"):
        ax.plot(*mean, "o", color=colour)
        ax.annotate(f"mean {name}", mean, xytext=(0, 7), textcoords="offset points", ha="center")
    ax.text(2.25, 2.25, "loses to\nboth", ha="center", va="center")
    ax.set(xlim=(-2, 3.5), ylim=(-2, 3.5), aspect=1, title="Where a point loses to a rival")
    return figure


PICTURES = {
    "00-seedlings": seedlings,
    "00-two-trees": two_trees,
    "00-cost": cost,
    "01-shared-line": shared_line,
    "02-atom": atom,
    "03-squares": squares,
    "04-two-errors": two_errors,
    "05-tree": six_points,
    "06-stripes": stripes,
    "07-three-laws": three_laws,
    "08-angle": angle,
    "09-series": series,
    "10-bounds": bounds,
    "11-integrand": integrand,
    "12-intervals": intervals,
    "13-two-cuts": two_cuts,
    "14-whitening": whitening,
    "15-path": path,
    "16-power": power,
    "17-turn": turn,
    "18-gains": blurred_gains,
    "19-steps": steps,
    "20-corner": corner,
}


def main(folder=Path(__file__).parent, suffix="svg"):
    with standard_style(), rc_context(STYLE):
        for name, draw in PICTURES.items():
            drawn = draw()
            picture = drawn if isinstance(drawn, Picture) else Picture(tuple(drawn.axes), True)
            picture.save(Path(folder) / f"{name}.{suffix}")


if __name__ == "__main__":
    main(*sys.argv[1:])
