"""The exercises of the book's chapters on proved digits, laws and models."""

from fractions import Fraction
from itertools import count
from math import factorial

from partition_ref import distributions
from partition_ref.data.columns import nearest_single
from partition_ref.exact.numbers import rational
from partition_ref.models.compare.comparison import compare
from partition_ref.models.criteria.impurities import fall, variance
from partition_ref.teaching.exercises.marking import numeric

_TWOS = [(Fraction(1), y) for y in (0, 0, 2, 2)]


def _product_radius() -> Fraction:
    ends = [(3 + Fraction(i, 10)) * (5 + Fraction(j, 5)) for i in (-1, 1) for j in (-1, 1)]
    return max(abs(end - 15) for end in ends)


def _stump(threshold: int, below: int, above: int) -> dict[str, object]:
    """A model of one tree with one cut."""
    cut = {"axis": 0, "relation": "<", "threshold": threshold, "missing": "left"}
    nodes = [{**cut, "left": 1, "right": 2}, {"value": [below]}, {"value": [above]}]
    head = {"format": "partition-ref-model", "version": 1, "features": 1, "numbers": "float64"}
    return {**head, "base": [0], "trees": [{"nodes": nodes}]}


EXERCISES = {
    # Chapter 12
    "product-radius": numeric(
        "One number is in the ball 3 ± 1/10, and another in 5 ± 1/5. What is the least radius "
        "about 15 that is sure to hold their product?",
        _product_radius,
        "Multiply the two upper ends.",
        {"11/10": "That leaves out the product of the two radii."},
    ),
    "settled-places": numeric(
        "A number is between 3.14149 and 3.14162. What is the greatest number of decimal places "
        "to which you can round it, to the nearest, with certainty?",
        lambda: max(
            n for n in range(6) if round(Fraction("3.14149"), n) == round(Fraction("3.14162"), n)
        ),
        "Round both ends, and see whether they agree.",
        {"3": "The ends share three digits, but one rounds to 3.141 and the other to 3.142."},
    ),
    "geometric-rest": numeric(
        "The series 1 + 1 + 1/2 + 1/6 + … for e is stopped after seven terms. What bound on the "
        "rest does the geometric series give?",
        lambda: Fraction(1, factorial(7)) / (1 - Fraction(1, 8)),
        "Divide the first term left out by 1 − q, where q is the ratio of the next term to it.",
        {"1/5040": "That is the first term left out. The later ones count too."},
    ),
    # Chapter 15
    "exponential-tail": numeric(
        "What is the chance that a χ² variable with 2 degrees of freedom exceeds 10?",
        lambda: distributions.chi2(2).sf(10),
        "It is exponential with mean 2.",
        {"0.9933": "That is the lower tail."},
        places=4,
    ),
    "two-weights": numeric(
        "X and Y are independent χ² variables with 2 degrees of freedom. What is the chance that "
        "2X + Y exceeds 4?",
        lambda: distributions.QuadraticForm([2, 1], df=2).sf(4),
        "Split 1/((1 − 4t)(1 − 2t)) into partial fractions.",
        {"0.3996": "That is the lower tail."},
        places=4,
    ),
    "mixed-signs": numeric(
        "X and Y are independent χ² variables with 2 degrees of freedom. What is the chance that "
        "3X − Y is positive?",
        lambda: distributions.QuadraticForm([3, -1], df=2).sf(0),
        "Given Y, the chance is exp(−Y/6). Take its mean.",
        {"1/4": "That is the chance that it is negative."},
    ),
    # Chapter 16
    "f-tail": numeric(
        "What is the chance that a central F variable with 2 and 2 degrees of freedom exceeds 3?",
        lambda: distributions.f(2, 2).sf(3),
        "It is the ratio of two independent exponential variables.",
        {"3/4": "That is the lower tail."},
    ),
    "beta-value": numeric(
        "What is the chance that a central beta variable with the shapes a = 2 and b = 3 is at "
        "most 1/2?",
        lambda: distributions.beta(2, 3).cdf("1/2"),
        "Its density is 12x(1 − x)².",
        {"5/16": "That is the upper tail."},
    ),
    "t-size": numeric(
        "How many in each of two groups give a two-sided t test at level 0.05 the power 0.8, if "
        "the means differ by one standard deviation? Use distributions.power, with "
        "distributions.t.",
        lambda: distributions.t_sample_size(1, power="0.8"),
        "With n in each group, t has 2n − 2 degrees of freedom and noncentrality √(n/2).",
        {"16": "That is the answer for a known variance. Its power is only 0.78."},
    ),
    # Chapter 18
    "shortfall": numeric(
        "Four rows, in the order of x, have the responses 0, 0, 2 and 2. A library cuts off the "
        "first row. By how much does its fall in variance miss the best?",
        lambda: fall(variance, _TWOS[:2], _TWOS[2:]) - fall(variance, _TWOS[:1], _TWOS[1:]),
        "A cut gains the product of its sides' shares, times the squared gap between their means.",
        {"1/3": "That is what the library's cut gains.", "1": "That is the best gain."},
    ),
    "exact-sum": numeric(
        "Every row has the weight 3/4. What is the most rows for which the rule of Lemma 18.1 "
        "shows that every sum of weights is exact?",
        lambda: 2**53 // 3,
        "Each weight is 3 quarters, and a double can count up to 2⁵³ quarters.",
        {str(2**53): "That would be right for weights of 1/4."},
    ),
    "weakest-link": numeric(
        "A branch has two splits. The upper one lowers the tree's impurity by 1/100, and the one "
        "below it by 7/100. Above what cost for each leaf is the upper split pruned?",
        lambda: (Fraction(1, 100) + Fraction(7, 100)) / 2,
        "The lower split cannot stay without the upper one.",
        {"1/100": "The upper split also makes the lower one possible."},
    ),
    # Chapter 19
    "moved-threshold": numeric(
        "Model A gives 1 for x < 2, and else 4. Model B gives 1 for x < 3, and else 5. What is "
        "the greatest size of their difference?",
        lambda: rational(compare(_stump(2, 1, 4), _stump(3, 1, 5)).bound),
        "The two thresholds divide the line into three regions. Look at each.",
        {"1": "That compares leaf with leaf. Look between the thresholds."},
    ),
    "paired-bound": numeric(
        "Two models have the same base and two trees each. The first pair of trees differ by "
        "between −1 and 2, and the second pair by between −3 and 1/2. What bound follows on the "
        "size of the models' difference?",
        lambda: max(abs(Fraction(-1 - 3)), abs(2 + Fraction(1, 2))),
        "Add the lower ends, add the upper ends, and take the greater size.",
        {
            "5": "That is true, but adding the ends with their signs gives less.",
            "5/2": "The difference can also be negative.",
        },
    ),
    "float32-gap": numeric(
        "A float32 has 24 binary digits. What is the least positive whole number that it cannot "
        "hold?",
        lambda: next(n for n in count(2**24 - 9) if nearest_single(n) != n),
        "Trailing zeros cost nothing, since the exponent holds them.",
        {"16777216": "That is a power of 2, which needs one digit."},
    ),
}
