"""The exercises of the book's chapters on boxes, cuts and trees."""

from collections.abc import Callable
from fractions import Fraction
from itertools import accumulate, count, pairwise
from typing import Any

from partition_ref import john
from partition_ref.exact.numbers import rational
from partition_ref.exact.real import Real
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.cuts.norm import norm, width
from partition_ref.gordon_olshen.cuts.search import quantile_cut
from partition_ref.gordon_olshen.measures.bernstein import Patch
from partition_ref.gordon_olshen.measures.discrete import DiscreteMeasure, EmpiricalMeasure
from partition_ref.gordon_olshen.measures.populations import Cantor
from partition_ref.gordon_olshen.risks import cosine_example
from partition_ref.gordon_olshen.risks.bayes import bayes_risk
from partition_ref.gordon_olshen.rules.growth import fit
from partition_ref.gordon_olshen.rules.rule1 import Rule1
from partition_ref.gordon_olshen.rules.rule3 import Rule3
from partition_ref.models.criteria.best_split import aid, kolmogorov_smirnov
from partition_ref.teaching.exercises.marking import numeric

_RAILED = Box(BasicBox((0, 0), (2, 2), (0, 0)), [BasicBox((2, 0), (2, 1), (3, 3))])


def _line(size: int) -> list[list[int]]:
    return [[x] for x in range(1, size + 1)]


def _atoms(*masses: str) -> DiscreteMeasure:
    """These masses at 1, 2, 3 and so on."""
    return DiscreteMeasure({(x,): mass for x, mass in enumerate(masses, 1)})


def _intervals(*ends: Fraction | int) -> list[BasicBox]:
    return [BasicBox([a], [b], [2]) for a, b in pairwise(ends)]


def _best(criterion: Callable[..., Any], labels: str) -> Fraction:
    return rational(criterion(_line(len(labels)), labels).score)


def _smaller_share(labels: str) -> Fraction:
    best = aid(_line(len(labels)), labels)
    assert best is not None
    share = best.cuts[0].last_left / len(labels)
    return min(share, 1 - share)


def _lower_mass() -> Fraction | Real:
    measure = _atoms("1/10", "7/10", "1/5")
    cut = quantile_cut(BasicBox([0], [4], [3]), axis=0, p="1/2", measure=measure)
    return measure(cut.daughters[0])


def _contraction(mass_share: Fraction, width_share: Fraction) -> Fraction:
    return mass_share * width_share + (1 - mass_share) * (1 - width_share)


def _risk_of_equal_boxes(number: int) -> Fraction:
    """F has the distribution function x on [0, 1], and G has x²."""
    ends = [Fraction(i, number) for i in range(number + 1)]
    return sum((min(b - a, b**2 - a**2) / 2 for a, b in pairwise(ends)), Fraction(0))


def _bernstein(*coefficients: int) -> list[Fraction]:
    """The Bernstein coefficients on [0, 1] of the polynomial with these ordinary ones."""
    terms: dict[tuple[int, ...], Fraction] = {(i,): Fraction(c) for i, c in enumerate(coefficients)}
    patch = Patch.of(terms, (Fraction(0),), (Fraction(1),))
    return [patch.coefficients[index] for index in terms]


def _slab(top: str) -> Fraction | Real:
    return cosine_example.G(BasicBox((0, 0, 0), (1, 1, top), (3, 3, 3)))


EXERCISES = {
    # Chapter 0
    "weighted-ratio": numeric(
        "A training sample has 10 F points and 40 G points. One box holds 3 of the F's and 8 of "
        "the G's. What is F's share in the box divided by G's share? The box says F if this is "
        "over 1.",
        lambda: Fraction(3, 10) / Fraction(8, 40),
        "Divide each count by the size of its own class first.",
        {"3/8": "That compares counts. The classes differ in size, so compare shares."},
    ),
    "greedy-gap": numeric(
        "The points 1 to 6 have the labels F G F F G G. What is the largest gap between the share "
        "of the F's and the share of the G's at or below a threshold?",
        lambda: _best(kolmogorov_smirnov, "FGFFGG"),
        "Walk from the left. An F adds 1/3 to the gap and a G takes 1/3 away.",
        {"4": "That is the threshold. Give the gap there."},
    ),
    "bayes-normal": numeric(
        "Two equally likely normal populations have standard deviation 2, and means 10 and 16. "
        "What is the Bayes risk?",
        lambda: john.bayes_error(p=1, n=1, distance=3),
        "Measure the distance Δ in standard deviations. The risk is Φ(−Δ/2).",
        {"0.0013": "That is Φ(−3). The boundary lies half way between the means."},
        places=4,
    ),
    # Chapter 1
    "side-code": numeric(
        "Which code r, from 0 to 3, stands for the side (2, 5]?",
        lambda: next(r for r in range(4) if str(BasicBox([2], [5], [r])) == "(2, 5]"),
        "A round bracket leaves its end out, and a square one keeps it.",
        {"1": "That keeps the lower end, and leaves out the upper."},
    ),
    "vertices": numeric(
        "How many different vertices has the basic box (0, 1) × {2} × [0, 3]?",
        lambda: len(set(BasicBox((0, 2, 0), (1, 2, 3), (0, 3, 3)).vertices())),
        "A vertex takes one end on each axis, and need not be in the box.",
        {"8": "The box is flat on one axis, where its two ends are one."},
    ),
    "points-in-box": numeric(
        "A box has the core (0, 2) × (0, 2) and the subside {2} × [0, 1]. How many of the points "
        "(1, 1), (2, 0), (2, 1), (2, 2) and (1, 0) does it hold?",
        lambda: sum(x in _RAILED for x in [(1, 1), (2, 0), (2, 1), (2, 2), (1, 0)]),
        "Try each point in the core, and then in the subside.",
        {"1": "The core holds one. The subside belongs to the box too."},
    ),
    # Chapter 2
    "width": numeric(
        "H puts 1/2, 1/4 and 1/4 at 1, 2 and 3. What is the width of [1, 2]?",
        lambda: width(BasicBox([1], [2], [3]), 0, _atoms("1/2", "1/4", "1/4")),
        "The width is the mass above the lower end, up to and with the upper end.",
        {
            "3/4": "That is the mass of the box. A width never counts the lower end.",
            "1": "That is its length. A width is a probability.",
        },
    ),
    "slab-width": numeric(
        "Four points of equal mass lie at (1, 1), (2, 5), (3, 1) and (4, 5). What is the width of "
        "(0, 3] × (0, 2] on axis 0?",
        lambda: width(
            BasicBox((0, 0), (3, 2), (2, 2)), 0, EmpiricalMeasure([(1, 1), (2, 5), (3, 1), (4, 5)])
        ),
        "Look at the first coordinates only.",
        {"1/2": "That is the box's mass. A width counts points outside the box too."},
    ),
    "atom-side": numeric(
        "H puts 1/10, 7/10 and 1/5 at 1, 2 and 3. One of the two ways to cut [0, 4] at 2 is a "
        "quantile cut for p = 1/2. What is the mass of its lower daughter?",
        _lower_mass,
        "Find the two widths, and give the atom at 2 to the narrower side.",
        {"4/5": "Then the lower daughter is both the heavier and the wider."},
    ),
    # Chapter 3
    "lopsided-norm": numeric(
        "Eight points of equal mass lie on a line. One cut leaves two of them below it. What is "
        "the norm?",
        lambda: norm(_intervals(0, 2, 8), 0, EmpiricalMeasure(_line(8))),
        "Multiply each box's width by its mass, and add.",
        {"1": "That adds the widths. Weigh each by the mass of its box."},
    ),
    "contraction": numeric(
        "A cut gives one daughter 3/4 of the parent's mass and 1/4 of its width, and the other "
        "daughter the rest. By what factor is the parent's term in the norm multiplied?",
        lambda: _contraction(Fraction(3, 4), Fraction(1, 4)),
        "Each daughter's term is its share of the mass times its share of the width.",
        {"3/16": "That is one daughter's term. Add the other's."},
    ),
    "cuts-needed": numeric(
        "With p = 9/10, how many contracting steps above every leaf are enough, by the lemma, to "
        "make the norm at most 1/10?",
        lambda: next(m for m in count() if Fraction(9, 10) ** m <= Fraction(1, 10)),
        "With m such steps above every leaf, the bound is p to the power m.",
        {"9": "Each step multiplies the bound by p. It does not subtract 1/10."},
    ),
    # Chapter 4
    "five-boxes": numeric(
        "F is uniform on [0, 1], G has the density 2x there, and the priors are 1/2. What is the "
        "risk of five boxes of equal length, if each votes by its true masses?",
        lambda: _risk_of_equal_boxes(5),
        "A box costs half of the lesser of its two masses.",
        {
            "19/25": "Multiply by the prior, 1/2.",
            "3/8": "That is the Bayes risk. The middle box straddles 1/2, and costs a little more.",
        },
    ),
    "density-ratio": numeric(
        "A box holds 3 of the 10 F points and 2 of the 20 G points. The priors are 1/2. What is "
        "its estimate of the density ratio f?",
        lambda: 2 * Fraction(3, 10) / (Fraction(3, 10) + Fraction(2, 20)),
        "Divide F's share in the box by the mean of the two classes' shares.",
        {"3": "That divides by G's share. Divide by the mixture's."},
    ),
    "default-k": numeric(
        "By default k is n to the power 5/8, rounded up. What is k divided by the square root of "
        "n, when n = 65,536, which is 2 to the power 16?",
        lambda: Fraction(Rule1().parameters(2**16, 1).k, 2**8),
        "Work with powers of 2.",
        {"1024": "That is k. Divide it by the square root of n."},
    ),
    # Chapter 5
    "ks-unequal": numeric(
        "The points 1 to 5 have the labels F G F F G. What is the Kolmogorov–Smirnov distance of "
        "the best cut?",
        lambda: _best(kolmogorov_smirnov, "FGFFG"),
        "From the left, an F adds 1/3 to the difference and a G takes 1/2 away.",
        {"4": "That is the threshold. Give the distance there."},
    ),
    "aid-gain": numeric(
        "The points 1 to 6 have the labels F F F G F G. What is the gain S of the best AID cut?",
        lambda: _best(aid, "FFFGFG"),
        "Work out S for each of the five cuts, with N = 6 and f = 4.",
        {"8/15": "That is the cut at 5. Another gains more."},
    ),
    "count-leaves": numeric(
        "Rule 3, with its default schedule and k = 3, is run on ten different points of a line. "
        "How many leaves has the tree?",
        lambda: len(fit(_line(10), "FG" * 5, Rule3(k=3)).leaves),
        "Halve each box, rounding down, until it has under k points.",
        {"4": "A box with exactly k points is still cut."},
    ),
    # Chapter 6
    "slab-mass": numeric(
        "In the cosine example, what is G's mass in the slab where x₂ is at most 1/4?",
        lambda: _slab("1/4"),
        "The cosine averages out. Integrate z + 1/2.",
        {"1/4": "That is F's mass."},
    ),
    "second-cut": numeric(
        "In the cosine example, the first cut makes the slab where x₂ is at most 1/2. What is the "
        "Kolmogorov–Smirnov distance within that slab?",
        lambda: Fraction(1, 2) - _slab("1/4") / _slab("1/2"),
        "The best cut is at 1/4. Compare the shares of the slab's own masses below it.",
        {
            "1/8": "That is the distance in the whole cube.",
            "3/32": "Divide each class's mass by its mass in the slab.",
        },
    ),
    "quarter-mass": numeric(
        "In the cosine example, what is G's mass where x₀ and x₁ are both at most 1/2?",
        lambda: cosine_example.G(BasicBox((0, 0, 0), ("1/2", "1/2", 1), (3, 3, 3))),
        "Add the area of the square to the integral of the cosine over it.",
        {
            "0.25": "That is F's mass. The cosine does not average out over half a period.",
            "0.3513": "Look at the sign of cos π.",
        },
        places=4,
    ),
    # Chapter 7
    "bayes-discrete": numeric(
        "F puts 1/2, 1/3 and 1/6 at 1, 2 and 3, and G puts 1/6, 1/3 and 1/2 there. The priors are "
        "1/2 and the losses 1. What is the Bayes risk?",
        lambda: bayes_risk(_atoms("1/2", "1/3", "1/6"), _atoms("1/6", "1/3", "1/2")),
        "At each point, the best rule pays the lesser mass times its prior.",
        {"2/3": "Multiply by the prior, 1/2."},
    ),
    "bernstein": numeric(
        "What is the middle one of the three Bernstein coefficients of 1 − x + x² on [0, 1]?",
        lambda: _bernstein(1, -1, 1)[1],
        "Write it as a sum of multiples of (1 − x)², 2x(1 − x) and x².",
        {"3/4": "That is its value at 1/2. Only the end coefficients are values."},
    ),
    "cantor": numeric(
        "What is the Cantor function at 3/4?",
        lambda: Cantor().marginal(0, "3/4"),
        "Write 3/4 in base 3, halve each digit, and read the result in base 2.",
    ),
    # Chapter 13
    "too-few-points": numeric(
        "Take the points 1, 2, 3, 4, 5, 5, 5, 6, 7, 8, 9. Over all cuts of the line in two, what "
        "is the most points that the smaller side can have?",
        lambda: max(min(n, 11 - n) for n in accumulate([1, 1, 1, 1, 3, 1, 1, 1, 1])),
        "The three 5's must stay together.",
        {"5": "That would part the 5's."},
    ),
    "aid-share": numeric(
        "The points 1 to 5 have the labels F G G G G. What share of the points is on the smaller "
        "side of the best AID cut?",
        lambda: _smaller_share("FGGGG"),
        "One cut separates the classes perfectly.",
        {"1/2": "That is the paper's v/2 at v = 1, which needs classes of equal size."},
    ),
    "equal-means": numeric(
        "At Δ = 0, what is John's error less its concavity bound?",
        lambda: (
            john.error_probability(p=2, n=3, distance=0)
            - john.concavity_bound(p=2, n=3, distance=0)
        ),
        "At Δ = 0 we have w = 0, so every weight in the bound's sum is 0.",
        {"1/2": "That is the error. Subtract the bound."},
    ),
}
