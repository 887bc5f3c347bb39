"""The exercises of the book's chapters on John's rule and on LDA."""

from fractions import Fraction

from partition_ref import john, lda
from partition_ref.teaching.exercises.marking import numeric

_FOUR = john.Setting(p=2, n=4, distance=2)


def _mean_squared_cosine(p: int, n: int) -> Fraction:
    a, b = Fraction(n - p + 2, 2), Fraction(p - 1, 2)
    return a / (a + b)


def _kappa_squared(n1: int, n2: int) -> Fraction:
    first, second = Fraction(1, n1), Fraction(1, n2)
    return ((second - first) / 2) ** 2 / (first + second + first * second)


EXERCISES = {
    # Chapter 8
    "score-in-a-plane": numeric(
        "Two independent measurements have variances 1 and 4. A sample of size 3 has the mean (1, "
        "2). What is its score z at the point (0, 0)?",
        lambda: (
            john.Classifier([(1, 2), (9, 9)], [3, 3], [[1, 0], [0, 4]]).classify((0, 0)).scores[0]
        ),
        "Divide each squared difference by its variance, add, and multiply by N/(N+1).",
        {
            "2": "That is the squared distance. Multiply it by N/(N+1).",
            "15/4": "Divide each squared difference by its variance.",
        },
    ),
    "eta": numeric(
        "Both samples have size 6, and Δ = 2. What is η²?",
        lambda: john.Setting(p=1, n=6, distance=2).eta ** 2,
        "Find ρ and δ² first. Then η² is δ² over 2(1 − ρ).",
        {"12/13": "That is ζ², which has 1 + ρ.", "3.464": "That is η. Square it."},
    ),
    "error-on-a-line": numeric(
        "With one measurement, both samples of size 2, and Δ = 2, what is John's error?",
        lambda: john.error_probability(p=1, n=2, distance=2),
        "Here η = 2 and ζ² = 4/5. The rule errs when u and v have opposite signs.",
        {
            "0.1587": "That is the Bayes risk, which needs the true means.",
            "0.1855": "That is Φ(−ζ). Allow for the chance that u is negative.",
        },
        places=4,
    ),
    # Chapter 9
    "even-h": numeric(
        "What is the integral h₂ when p = 5?",
        lambda: john.h(2, john.Setting(p=5, n=1, distance=1)),
        "For even s it is half of J, a ratio of gamma functions.",
        {"4/15": "That is J₂. Halve it."},
    ),
    "first-term": numeric(
        "Both samples have size 1, and Δ = 2. What is the first term T₀ of the full series, at "
        "any p?",
        lambda: john.Series(john.Setting(p=3, n=1, distance=2)).term(0),
        "An even term is half of a Poisson weight with mean w = η²/2.",
        {"0.3679": "That is the Poisson weight. Halve it."},
        places=4,
    ),
    "series-peak": numeric(
        "Both samples have size 200, and Δ = 3. The weights of the series peak near s = η². What "
        "is that?",
        lambda: john.Setting(p=2, n=200, distance=3).eta ** 2,
        "With equal sizes η² is NΔ²/2.",
        {"450": "That is w, which is half of η²."},
    ),
    # Chapter 10
    "mean-cosine": numeric(
        "What is the mean cosine a(3) when p = 3?",
        lambda: john.mean_cosine(3, p=3),
        "Use Γ(x + 1) = xΓ(x) to cancel the gamma functions.",
        {"2/3": "That is a(1)."},
    ),
    "simple-bound": numeric(
        "Both samples have size 8, Δ = 1 and p = 50. What is the simple bound?",
        lambda: john.simple_bound(p=50, n=8, distance=1),
        "It is the error at p = 1. Here η = 2 and ζ² = 4/17.",
        {"0.3085": "That is the Bayes risk."},
        places=4,
    ),
    "union": numeric(
        "Three normal populations on a line have variance 1 and the known means −2, 0 and 4. What "
        "is the union bound on the error for a point from the middle one?",
        lambda: sum(john.error_probability(p=1, n="inf", distance=d) for d in (2, 4)),
        "Add the errors against each rival alone. With known means each is Φ(−Δ/2).",
        {"0.1587": "That is the nearer rival alone."},
        places=4,
    ),
    # Chapter 11
    "sum-of-squares": numeric(
        "Both samples have size 4, and Δ = 2. What is A = η² + ζ²?",
        lambda: _FOUR.eta**2 + _FOUR.zeta**2,
        "With equal sizes η² is NΔ²/2, and ζ² is η² over 2N + 1.",
        {"40/9": "That is a, which is half of A."},
    ),
    "mean-product": numeric(
        "Both samples have size 4, and Δ = 2. What is the mean of u·v?",
        lambda: _FOUR.eta * _FOUR.zeta,
        "The vectors are independent, so take the dot product of their means.",
        {"64/9": "That is B². Take its root."},
    ),
    "second-coefficient": numeric(
        "Both samples have size 4, and Δ = 2. Expand exp(a cos²x) sinc(B sin x cos x) in powers "
        "of cos²x. What is the coefficient of cos²x?",
        lambda: (_FOUR.eta**2 + _FOUR.zeta**2) / 2 - (_FOUR.eta * _FOUR.zeta) ** 2 / 6,
        "Here a = 40/9 and B² = 64/9, and sinc y is about 1 − y²/6.",
        {"8/9": "That is for cos y. For sinc y, divide B² by 6."},
    ),
    # Chapter 14
    "along-the-grain": numeric(
        "Σ has the rows (2, 1) and (1, 2). What is the squared Mahalanobis length of (1, 1)?",
        lambda: john.Covariance([[2, 1], [1, 2]]).squared_distance((1, 1), (0, 0)),
        "The inverse of Σ has the rows (2, −1) and (−1, 2), over 3.",
        {"6": "That uses Σ. Use its inverse."},
    ),
    "against-the-grain": numeric(
        "Σ has the rows (2, 1) and (1, 2). What is the squared Mahalanobis length of (1, −1)?",
        lambda: john.Covariance([[2, 1], [1, 2]]).squared_distance((1, -1), (0, 0)),
        "The inverse of Σ has the rows (2, −1) and (−1, 2), over 3.",
        {"2/3": "The two cross terms change sign."},
    ),
    "whitening-radius": numeric(
        "With p = 2, no entry of M − I exceeds 1/1000 in size, and the whitened vector has "
        "squared length 50. What radius does the enclosure have?",
        lambda: 2 * (2 * Fraction(1, 1000)) * 50,
        "First find ε, which is p times the bound on the entries.",
        {"1/10": "The radius is 2ε times the squared length, and ε is p times 1/1000."},
    ),
    # Chapter 17
    "mean-turn": numeric(
        "With p = 5 and both samples of size 6, what is the mean of cos² α?",
        lambda: _mean_squared_cosine(p=5, n=10),
        "Here n = 10. A beta variable with the shapes a and b has the mean a/(a + b).",
        {"9/13": "n is N₁ + N₂ − 2, since two means were estimated."},
    ),
    "kappa": numeric(
        "For the linear rule with N₁ = 1 and N₂ = 2, what is κ²?",
        lambda: _kappa_squared(1, 2),
        "Work out g and s² of Section 1.",
        {"1/16": "That is g². Divide it by s²."},
    ),
    "lda-on-a-line": numeric(
        "With one measurement, both samples of size 4, and Δ = 2, what is the error of LDA with "
        "an estimated variance?",
        lambda: lda.error_probability(p=1, n=4, distance=2),
        "Does dividing by a positive number change a sign?",
        {"0.1587": "That is the Bayes risk. The means are still estimated."},
        places=4,
    ),
    # Chapter 20
    "three-alike": numeric(
        "Three populations have the same mean, and samples of the same size. What is the error?",
        lambda: john.population_error([(0,)] * 3, [5] * 3, [[1]]),
        "Each score is as likely to be the least.",
        {"1": "That is Boole's sum, which counts some points twice."},
    ),
    "rival-behind-rival": numeric(
        "With one measurement of variance 1, the known means are 0, 2 and 4. What is the error "
        "for the population at 0?",
        lambda: john.population_error([(0,), (2,), (4,)], ["inf"] * 3, [[1]]),
        "Can a point lose to the third population and not to the second?",
        {"0.1814": "That is Boole's sum, which counts some points twice."},
        places=4,
    ),
    "three-corners": numeric(
        "In three dimensions with Σ = I, the known means are at the origin and at 2 on each axis. "
        "What is the second-order upper bound on the error for the population at the origin?",
        lambda: john.second_order_bounds(
            [(0, 0, 0), (2, 0, 0), (0, 2, 0), (0, 0, 2)],
            ["inf"] * 4,
            [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
        )[1],
        "The three ways to lose are independent, and a tree on three rivals has two edges.",
        {"0.4044": "That is the error itself.", "0.4760": "That is Boole's sum."},
        places=4,
    ),
}
