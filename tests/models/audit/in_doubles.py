"""scikit-learn's formulas for a node in Python's doubles, and the same quantities exactly.

Nothing here uses the package. A row is a pair (weight, responses), with a response for each output.
"""

import math
from collections import Counter
from decimal import Context
from fractions import Fraction
from functools import cache, reduce
from operator import add, sub

CLASSES = range(3)
CLASSIFIERS = "gini", "entropy"
_DIGITS = Context(prec=60)


def total(terms):
    """From left to right. The built-in `sum` is compensated from Python 3.12 on."""
    return reduce(add, terms, 0.0)


def _terms(name, row):
    """What a row adds to the sums: w, Σ w y², and for each output w y or each class's w."""
    w, ys = row
    if name in CLASSIFIERS:
        return [w, 0.0, *(w * (y == c) for y in ys for c in CLASSES)]
    return [w, total(w * y * y for y in ys), *(w * y for y in ys)]


class Side:
    """Some rows, with their sums as the library has them."""

    def __init__(self, name, rows, sums=None):
        self.name, self.rows, self.outputs = name, rows, len(rows[0][1])
        self.all_sums = sums or [
            total(x) for x in zip(*(_terms(name, x) for x in rows), strict=True)
        ]
        self.weight, self.squares, *self.sums = self.all_sums
        self.values = [s / self.weight for s in self.sums]

    def split(self, left, right, backwards=False):
        """The right sums come by subtraction. The left ones may be counted back from the total."""
        sums = Side(self.name, left).all_sums
        if backwards:
            terms = (_terms(self.name, row) for row in reversed(right))
            sums = reduce(lambda rest, x: list(map(sub, rest, x)), terms, self.all_sums)
        rest = list(map(sub, self.all_sums, sums))
        return Side(self.name, left, sums), Side(self.name, right, rest)

    def impurity(self):
        weight, outputs = self.weight, range(self.outputs)
        if self.name == "gini":
            each = (self.sums[i : i + len(CLASSES)] for i in range(0, len(self.sums), len(CLASSES)))
            found = total(1 - total(s * s for s in sums) / (weight * weight) for sums in each)
        elif self.name == "entropy":
            found = -total(p * (math.log(p) / math.log(2)) for p in self.values if p > 0)
        elif self.name == "absolute_error":
            found = total(_deviation([(y[i], w) for w, y in self.rows]) for i in outputs) / weight
        elif self.name == "poisson":
            terms = ((w, y[i], self.values[i]) for i in outputs for w, y in self.rows)
            found = total(w * (y * math.log(y / mean)) for w, y, mean in terms) / weight
        else:
            found = reduce(sub, (mean * mean for mean in self.values), self.squares / weight)
        return found / self.outputs


def score(node, left, right):
    """What the search maximizes: the node's weight times the gain, plus a constant."""
    if node.name == "squared_error":
        found = total(total(s * s for s in x.sums) / x.weight for x in (left, right))
    elif node.name == "friedman_mse":
        pairs = zip(left.sums, right.sums, strict=True)
        differences = (right.weight * a - left.weight * b for a, b in pairs)
        found = total(d * d for d in differences) / (left.weight * right.weight)
        return Fraction(found) / (exact_weight(node.rows) * node.outputs)
    elif node.name == "poisson":
        found = total(s * math.log(s / x.weight) for x in (left, right) for s in x.sums)
    else:
        return Fraction(-right.weight * right.impurity() - left.weight * left.impurity())
    return Fraction(found) / node.outputs


def quantile(pairs, level, add_up=total):
    """The first value, among pairs (value, weight), at which the weights reach this level."""
    goal, reached = level * add_up(w for _, w in pairs), 0
    return next((y for y, w in sorted(pairs) if (reached := reached + w) >= goal), max(pairs)[0])


def _deviation(pairs):
    """Σ w |y − median|, from the sums of w and w y on each side of the median."""
    median = quantile(pairs, 0.5)
    below = [(y, w) for y, w in sorted(pairs) if y < median]
    w_below, wy_below = total(w for _, w in below), total(w * y for y, w in below)
    w_above, wy_above = (
        total(w for _, w in pairs) - w_below,
        total(w * y for y, w in pairs) - wy_below,
    )
    return (wy_above - median * w_above) + (median * w_below - wy_below)


def _merged(rows, output=0):
    """The exact weight of each distinct response."""
    weights = Counter()
    for (w, ys), count in Counter(rows).items():
        weights[ys[output]] += Fraction(w) * count
    return {Fraction(y): w for y, w in weights.items()}


def exact_weight(rows):
    return sum(_merged(rows).values())


def exact_values(name, rows):
    """The mean of each output, or the share of each class in each output."""
    whole, outputs = exact_weight(rows), [_merged(rows, i) for i in range(len(rows[0][1]))]
    if name in CLASSIFIERS:
        return [weights.get(c, 0) / whole for weights in outputs for c in CLASSES]
    return [sum(w * y for y, w in weights.items()) / whole for weights in outputs]


def exact_loss(name, rows):
    """The weight times the impurity. Logarithms are good to 60 digits."""
    outputs = range(len(rows[0][1]))
    return sum(_loss(name, _merged(rows, i)) for i in outputs) / len(outputs)


def _loss(name, weights):
    whole, pairs = sum(weights.values()), weights.items()
    if name == "gini":
        return whole - sum(w * w for _, w in pairs) / whole
    if name == "entropy":
        return sum(w * _log(whole / w) for _, w in pairs) / _log(Fraction(2))
    if name == "absolute_error":
        median = quantile(pairs, Fraction(1, 2), sum)
        return sum(w * abs(y - median) for y, w in pairs)
    mean = sum(w * y for y, w in pairs) / whole
    if name == "poisson":
        return sum(w * y * _log(y) for y, w in pairs) - whole * mean * _log(mean)
    return sum(w * (y - mean) ** 2 for y, w in pairs)


@cache
def _log(x):
    return Fraction(_DIGITS.divide(x.numerator, x.denominator).ln(_DIGITS))
