"""The exercises of the lessons on John's rule and on LDA."""

from fractions import Fraction
from itertools import count
from math import comb

from partition_ref import john, lda
from partition_ref.exact.functions import sqrt
from partition_ref.exact.numbers import integer, rational
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import decimal_text
from partition_ref.john.setting import shrinkage
from partition_ref.teaching.exercises.marking import Exercise, numeric

_LARGEST_COUNT = 1000  # No count that is asked for comes near this.


def _rho(answer: object) -> str | None:
    setting, value = john.Setting(p=2, n1=4, n2=9, distance=1), rational(answer, "your answer")
    if value == setting.rho_squared:
        return None
    if value in (shrinkage(setting.n1), shrinkage(setting.n2)):
        return "That is N/(N+1) for one sample. ρ² has such a factor for each of the two."
    if abs(value**2 - setting.rho_squared) < Fraction(1, 100):
        return "That is near ρ. Square it."
    return "ρ² is the product of N/(N+1) over the two samples. Give it exactly."


def _terms(answer: object) -> str | None:
    series = john.Series(john.Setting(p=2, n1=3, n2=3, distance=2), odd_only=True)
    n = integer(answer, "your answer", least=0, most=_LARGEST_COUNT)
    fewest = next(i for i in count() if series.tail_bound(i) < Fraction(1, 10**6))
    if n == fewest:
        return None
    bound = decimal_text(series.tail_bound(n).decimal(2, rounding="up"))
    return f"At n = {n} the tail bound is {bound}: {'add more' if n < fewest else 'fewer will do'}."


def _size(answer: object) -> str | None:
    n, target = integer(answer, "your answer", least=1, most=_LARGEST_COUNT), Fraction(18, 100)
    # The error falls as N grows, so N and N − 1 settle the matter.
    error, before = (john.error_probability(p=4, n=i, distance=2) for i in (n, max(n - 1, 1)))
    if error <= target < before:
        return None
    advice = "still over 0.18" if error > target else "but a smaller N also reaches 0.18"
    return f"At N = {n} the error is about {error.decimal(places=5)}, {advice}."


def _error_with_eight(p: int) -> Real:
    return lda.error_probability(p=p, n=8, distance=2, covariance="pseudo-inverse")


def _least_lda_size(p: int, target: str) -> int:
    size = lda.least_size(p=p, distance=2, target=target).size
    assert size is not None
    return size


EXERCISES = {
    "score": numeric(
        "On a line with variance 1, one sample has size 1 and mean 0, and another has size 9 and "
        "mean 3. What is the first population's z at x = 8/5?",
        lambda: john.Classifier([[0], [3]], [1, 9], [[1]]).classify(["8/5"]).scores[0],
        "z is N/(N+1) times the squared distance from x to the sample mean.",
        {
            "441/250": "That is the second population's z. Work out the first's in the same way.",
            "64/25": "That is the squared distance. The score multiplies it by N/(N+1).",
        },
    ),
    "rho": Exercise("What is ρ² when N₁ = 4 and N₂ = 9?", _rho),
    "terms": Exercise(
        "At p = 2, N₁ = N₂ = 3 and Δ = 2, how few terms of the odd series bring the tail bound "
        "under 10⁻⁶?",
        _terms,
    ),
    "size": Exercise(
        "At p = 4 and Δ = 2, what is the least N₁ = N₂ with error at most 0.18?",
        _size,
    ),
    "known-means": numeric(
        "Two normal populations are Δ = 1 apart, and their means are known. What is the error of "
        "the best rule?",
        lambda: john.bayes_error(p=1, n=1, distance=1),
        "The boundary lies half way between the means.",
        {"0.1587": "That is Φ(−Δ). The boundary is only Δ/2 from each mean."},
        places=4,
    ),
    "zeta": numeric(
        "Both samples have size 4, and Δ = 3. What is ζ²?",
        lambda: john.Setting(p=1, n=4, distance=3).zeta ** 2,
        "With equal sizes ζ² is NΔ² over 4N + 2.",
        {"18": "That is η².", "9/4": "That is its limit for large N."},
    ),
    "distance": numeric(
        "Three independent measurements have the standard deviations 2, 5 and 10. Two "
        "populations' means differ by 2, 5 and 5. What is Δ?",
        lambda: sqrt(
            john.Covariance([[4, 0, 0], [0, 25, 0], [0, 0, 100]]).squared_distance(
                (2, 5, 5), (0, 0, 0)
            )
        ),
        "Divide each difference by its standard deviation. Then use Pythagoras.",
        {"9/4": "That is Δ². Take its root.", "5/2": "Add the squares, and take the root."},
    ),
    "covariances": numeric(
        "How many different numbers are there in the covariance matrix of 20 measurements?",
        lambda: comb(20, 2) + 20,
        "There is a variance for each measurement, and a covariance for each pair.",
        {"400": "The matrix is symmetric.", "190": "Count the variances too."},
    ),
    "peak": numeric(
        "Each sample has size 8, and Δ = 2. At which p from 10 to 18 does LDA, with the "
        "pseudo-inverse where it is needed, err most?",
        lambda: max(range(10, 19), key=_error_with_eight),
        "Try each p, with covariance set to pseudo-inverse.",
        {"16": "Two means were estimated, and each uses up one observation."},
    ),
    "lda-size": numeric(
        "With p = 5 and Δ = 2, what is the least size of each sample at which LDA errs at most "
        "0.2?",
        lambda: _least_lda_size(p=5, target="0.2"),
        "Try sizes in lda.error_probability, or ask lda.least_size.",
        {"8": "That is the size for a known Σ. LDA must estimate it."},
    ),
    "best-count": numeric(
        "Six measurements add 2, 1, 1/2, 1/4, 1/8 and 1/16 to Δ², in that order. With 8 in each "
        "sample, how many should LDA use?",
        lambda: lda.best_features([Fraction(2, 2**i) for i in range(6)], n=8).count,
        "Compare the errors with the first one, the first two, and so on.",
        {"6": "Each adds to Δ, but each must also be estimated."},
    ),
}
