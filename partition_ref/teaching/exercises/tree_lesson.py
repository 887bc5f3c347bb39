"""The exercises of the lesson on trees."""

from collections.abc import Iterable
from fractions import Fraction

from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import number_text, rational
from partition_ref.exact.real import Real
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.cuts.cases import quantile_cut_verdict
from partition_ref.gordon_olshen.cuts.norm import norm
from partition_ref.gordon_olshen.measures.discrete import DiscreteMeasure
from partition_ref.gordon_olshen.rules.growth import fit
from partition_ref.gordon_olshen.rules.rule3 import Rule3
from partition_ref.gordon_olshen.scores.definitions import ks_distance, scored_gaps
from partition_ref.models.criteria.best_split import kolmogorov_smirnov
from partition_ref.teaching.exercises.marking import Exercise, numeric


def _subside(answer: object) -> str | None:
    base = BasicBox(a=(0, 0), b=(2, 1), r=(0, 0))
    verdict = BasicBox(a=(2, 0), b=(2, "3/2"), r=(3, 3)).subside_verdict(base)
    label = str(answer).lower().strip("() ").removeprefix("2.05").strip("() ")
    if label not in verdict.conditions:
        raise InputError(f'your answer is {shown(answer)}, but must be "i", "ii" or "iii"')
    return None if label in verdict.broken else f"Condition {label} holds: {verdict.reason(label)}."


def _four_atoms() -> tuple[DiscreteMeasure, list[BasicBox]]:
    measure = DiscreteMeasure({(1,): "1/5", (2,): "2/5", (3,): "1/5", (4,): "1/5"})
    return measure, [BasicBox([a], [b], [2]) for a, b in [(0, 3), (0, 2), (2, 3)]]


def _least_p(answer: object) -> str | None:
    measure, (parent, lower, upper) = _four_atoms()
    p = rational(answer, "your answer")
    verdict = quantile_cut_verdict(parent, lower, upper, axis=0, p=p, measure=measure)
    if "3.03" not in verdict.cases:
        return f"That p is too small: {verdict.reason('3.03e')}. The parent's mass is under 1."
    if p * verdict.masses[0] > max(verdict.masses[1:]):
        return f"That p works, but so does a smaller one: {verdict.reason('3.03e')}."
    return None


def _norm() -> Fraction | Real:
    measure, (_, *boxes) = _four_atoms()
    return norm([*boxes, BasicBox([3], [4], [2])], 0, measure)


def _ties(answer: object) -> str | None:
    labels = "FFGFGFGG"
    points = [(Fraction(x),) for x in range(1, len(labels) + 1)]
    listed = answer.split(",") if isinstance(answer, str) else answer
    given = {
        rational(t, "your answer") for t in (listed if isinstance(listed, Iterable) else [listed])
    }
    terms = [(int(label == "F"), int(label == "G")) for label in labels]
    scores = {gap.last_left: score for gap, score in scored_gaps(points, terms, ks_distance)}
    best = kolmogorov_smirnov(points, labels)
    right = {gap.last_left for gap in best.cuts} if best else set()
    for t in sorted(given - right):
        if t not in scores:
            return f"{number_text(t)} is no threshold: each is a sample value, but not the last."
        return f"At {number_text(t)} the distance is {scores[t]}, and another cut does better."
    if right - given:
        return f"You have {len(given)} of the best cuts, but {len(right)} tie exactly."
    return None


EXERCISES = {
    "subside": Exercise(
        "{2} × [0, 3/2] is no subside of (0, 2) × (0, 1). A subside must (i) lie in a face, (ii) "
        "stay within the ends of the box, and (iii) share a vertex with it. Which fails?",
        _subside,
    ),
    "least-p": Exercise(
        "H puts 1/5, 2/5, 1/5 and 1/5 at 1, 2, 3 and 4. What is the least p for which (0, 2] and "
        "(2, 3] are a balanced cut of (0, 3]?",
        _least_p,
    ),
    "norm": numeric(
        "H puts 1/5, 2/5, 1/5 and 1/5 at 1, 2, 3 and 4. What is the norm of the partition (0, 2], "
        "(2, 3], (3, 4]?",
        _norm,
        "A width is a mass and not a length: (0, 2] has width 0.6, and weighs 0.6.",
        {"1": "That is the sum of the widths. The norm weighs each width by its box's mass."},
    ),
    "ties": Exercise(
        "The points 1 to 8 have the labels F F G F G F G G. List every threshold t at which the "
        "cut x ≤ t has the greatest Kolmogorov–Smirnov distance.",
        _ties,
    ),
    "strip-risk": numeric(
        "F is uniform on the lower left and upper right quarters of a square, and G on the other "
        "two. The priors are 1/2. What is the risk of saying F on the left third of the square, "
        "and G elsewhere?",
        lambda: (1 - Fraction(1, 3)) / 2 + Fraction(1, 3) / 2,
        "Find each class's chance of lying in the left third.",
        {"1/3": "That is the error for a G. Average it with the error for an F."},
    ),
    "halvings": numeric(
        "Sixty-four points have different coordinates on each of two axes. Every box is halved, "
        "on axis 0 and axis 1 in turn, until it has 4 points. How many boxes are there?",
        lambda: len(fit([(i, 5 * i % 64) for i in range(64)], "FG" * 32, Rule3(k=5)).leaves),
        "Each round doubles the number of boxes.",
        {"4": "That is the number of rounds."},
    ),
}
