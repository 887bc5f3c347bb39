"""The exercises of the two lessons. The package works out each answer when it marks one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import Any

from partition_ref.boxes.basic_box import BasicBox
from partition_ref.criteria.best_split import kolmogorov_smirnov
from partition_ref.criteria.scores import ks_distance, scored_gaps
from partition_ref.cuts.cases import quantile_cut_verdict
from partition_ref.cuts.norm import norm, width
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import integer, number_text, rational
from partition_ref.exact.rounding import decimal_text
from partition_ref.john.classifier import Classifier
from partition_ref.john.probability import error_probability
from partition_ref.john.series import Series
from partition_ref.john.setting import Setting, shrinkage
from partition_ref.measures.discrete import DiscreteMeasure

_LARGEST_COUNT = 1000  # No count that is asked for comes near this.


@dataclass(frozen=True, repr=False)
class Marking:
    """A verdict on one answer. It is true if the answer is right."""

    is_right: bool
    message: str

    def __bool__(self) -> bool:
        return self.is_right

    def __repr__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Exercise:
    question: str
    hint: Callable[[Any], str | None]
    """What is amiss with an answer, without giving the right one away; None if it is right."""


def question(name: str) -> str:
    """The words of an exercise. `EXERCISES` has the names.

    >>> question("rho")
    'What is ρ² when N₁ = 4 and N₂ = 9?'
    """
    return _exercise(name).question


def mark(name: str, answer: object) -> Marking:
    """Whether an answer is right, with a hint if it is not. `...` or None is no answer yet.

    >>> mark("rho", "4/5")
    Not yet. That is N/(N+1) for one sample. ρ² has such a factor for each of the two.
    """
    exercise = _exercise(name)
    if answer is None or answer is Ellipsis:
        return Marking(False, "Not answered yet.")
    try:
        hint = exercise.hint(answer)
    except InputError as error:
        return Marking(False, f"That cannot be marked: {error}.")
    return Marking(hint is None, "Right." if hint is None else f"Not yet. {hint}")


def _exercise(name: str) -> Exercise:
    if not isinstance(name, str) or name not in EXERCISES:
        raise InputError(f"there is no exercise {shown(name)}; there are {', '.join(EXERCISES)}")
    return EXERCISES[name]


def _typed(answer: object) -> Fraction:
    """A float is taken as the decimal that was typed."""
    return rational(str(answer) if isinstance(answer, float) else answer, "the answer")


def _subside(answer: object) -> str | None:
    base = BasicBox(a=(0, 0), b=(2, 1), r=(0, 0))
    verdict = BasicBox(a=(2, 0), b=(2, "3/2"), r=(3, 3)).subside_verdict(base)
    label = str(answer).lower().strip("() ").removeprefix("2.05").strip("() ")
    if label not in verdict.conditions:
        raise InputError(f'the answer is {shown(answer)}, but must be "i", "ii" or "iii"')
    return None if label in verdict.broken else f"(2.05{label}) holds: {verdict.reason(label)}."


def _four_atoms() -> tuple[DiscreteMeasure, list[BasicBox]]:
    measure = DiscreteMeasure({(1,): "1/5", (2,): "2/5", (3,): "1/5", (4,): "1/5"})
    return measure, [BasicBox([a], [b], [2]) for a, b in [(0, 3), (0, 2), (2, 3)]]


def _least_p(answer: object) -> str | None:
    measure, (parent, lower, upper) = _four_atoms()
    p = _typed(answer)
    verdict = quantile_cut_verdict(parent, lower, upper, axis=0, p=p, measure=measure)
    if "3.03" not in verdict.cases:
        return f"With that p, (3.03e) fails: {verdict.reason('3.03e')}. Note that H(B1) < 1."
    if p * verdict.masses[0] > max(verdict.masses[1:]):
        return f"That p works, but so does a smaller one: {verdict.reason('3.03e')}."
    return None


def _norm(answer: object) -> str | None:
    measure, (_, *boxes) = _four_atoms()
    boxes.append(BasicBox([3], [4], [2]))
    value = _typed(answer)
    if value == norm(boxes, 0, measure):
        return None
    if value == sum(width(box, 0, measure) for box in boxes):
        return "That is the sum of the widths. (3.06) weighs each width by its box's mass."
    first = number_text(measure(boxes[0]))
    return f"A width is a mass and not a length: {boxes[0]} has width {first}, and weighs {first}."


def _ties(answer: object) -> str | None:
    labels = "FFGFGFGG"
    points = [(Fraction(x),) for x in range(1, len(labels) + 1)]
    listed = answer.split(",") if isinstance(answer, str) else answer
    given = set(map(_typed, listed if isinstance(listed, Iterable) else [listed]))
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


def _rho(answer: object) -> str | None:
    setting, value = Setting(p=2, n1=4, n2=9, distance=1), _typed(answer)
    if value == setting.rho_squared:
        return None
    if value in (shrinkage(setting.n1), shrinkage(setting.n2)):
        return "That is N/(N+1) for one sample. ρ² has such a factor for each of the two."
    return "By (2.8), ρ² is the product of N/(N+1) over the two samples. Give it exactly."


def _score(answer: object) -> str | None:
    rule, value = Classifier(means=[[0], [3]], sizes=[1, 9], covariance=[[1]]), _typed(answer)
    first, second = rule.classify(["8/5"]).scores
    if value == first:
        return None
    if value == second:
        return "That is the second population's z. Work out the first's in the same way."
    if value * shrinkage(rule.sizes[0]) == first:
        return "That is the squared distance. (5.1) multiplies it by N/(N+1)."
    return "z is N/(N+1) times the squared distance from x to the sample mean (5.1)."


def _terms(answer: object) -> str | None:
    series = Series(Setting(p=2, n1=3, n2=3, distance=2), odd_only=True)
    n = integer(answer, "the answer", least=0, most=_LARGEST_COUNT)
    fewest = next(i for i in count() if series.tail_bound(i) < Fraction(1, 10**6))
    if n == fewest:
        return None
    bound = decimal_text(series.tail_bound(n).decimal(2, rounding="up"))
    return f"At n = {n} the tail bound is {bound}: {'add more' if n < fewest else 'fewer will do'}."


def _size(answer: object) -> str | None:
    n, target = integer(answer, "the answer", least=1, most=_LARGEST_COUNT), Fraction(18, 100)
    # The error falls as N grows, so N and N − 1 settle the matter.
    error, before = (error_probability(p=4, n1=i, n2=i, distance=2) for i in (n, max(n - 1, 1)))
    if error <= target < before:
        return None
    advice = "still over 0.18" if error > target else "but a smaller N also reaches 0.18"
    return f"At N = {n} the error is about {error.decimal(places=5)}, {advice}."


EXERCISES = {
    "subside": Exercise(
        "{2} × [0, 3/2] is no subside of (0, 2) × (0, 1). Which condition of (2.05) fails: "
        "i, ii or iii?",
        _subside,
    ),
    "least-p": Exercise(
        "H puts 1/5, 2/5, 1/5 and 1/5 at 1, 2, 3 and 4. What is the least p for which (0, 2] and "
        "(2, 3] are a p-quantile cut of (0, 3] by (3.03)?",
        _least_p,
    ),
    "norm": Exercise(
        "H puts 1/5, 2/5, 1/5 and 1/5 at 1, 2, 3 and 4. What is the norm (3.06) of the partition "
        "(0, 2], (2, 3], (3, 4]?",
        _norm,
    ),
    "ties": Exercise(
        "The points 1 to 8 have the labels F F G F G F G G. List every threshold t at which the "
        "cut x ≤ t has the greatest Kolmogorov–Smirnov distance.",
        _ties,
    ),
    "score": Exercise(
        "On a line with variance 1, one sample has size 1 and mean 0, and another has size 9 and "
        "mean 3. What is the first population's z at x = 8/5?",
        _score,
    ),
    "rho": Exercise("What is ρ² when N₁ = 4 and N₂ = 9?", _rho),
    "terms": Exercise(
        "At p = 2, N₁ = N₂ = 3 and Δ = 2, how few terms of (4.9) bring the tail bound under 10⁻⁶?",
        _terms,
    ),
    "size": Exercise(
        "At p = 4 and Δ = 2, what is the least N₁ = N₂ with error at most 0.18?", _size
    ),
}
