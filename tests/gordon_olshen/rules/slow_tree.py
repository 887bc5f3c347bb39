"""Every rule again, as plainly as it can be written. It shares only `Box` with the package."""

from fractions import Fraction
from itertools import count
from math import ceil, floor

import partition_ref as pr


class SlowTree:
    def __init__(self, X, y, rule, prior_f=Fraction(1, 2), losses=(1, 1)):
        self.X, self.y, self.rule = X, y, rule
        self.d, self.n, self.n_f, self.n_g = len(X[0]), len(y), y.count("F"), y.count("G")
        self.weight = {"F": prior_f / self.n_f, "G": (1 - prior_f) / self.n_g}
        self.c_f, self.c_g = losses[0] * prior_f, losses[1] * (1 - prior_f)
        self.q2 = rule.name == "2" or getattr(rule, "q2", False)
        half = self.n // 2 if "." in rule.name else self.n
        self.k = rule.k or next(k for k in count(2) if k**8 >= half**5)
        self.p = rule.p or max(Fraction(9, 10), self.q2 * (1 - Fraction(1, 4 * self.d)))
        self.m = 2 * self.d if getattr(rule, "m", None) is None else rule.m
        root = next(s for s in count() if s * s >= self.n.bit_length())
        self.v = getattr(rule, "v", None) or Fraction(1, 40 * root)
        self.leaves = []
        self.grow(pr.Box(pr.BasicBox.whole_space(self.d)), 0, [0] * self.d, [0] * self.d)

    def rows(self, box):
        return [r for r in range(self.n) if self.X[r] in box]

    def mass(self, rows):
        return sum(self.weight[self.y[r]] for r in rows)

    def tally(self, rows):
        return [sum(self.y[r] == label for r in rows) for label in "FG"]

    def values(self, rows, i):
        return sorted({self.X[r][i] for r in rows})

    def left(self, rows, i, t):
        return [r for r in rows if self.X[r][i] <= t]

    def balanced(self, left, rows):
        return max(self.mass(left), self.mass(rows) - self.mass(left)) <= self.p * self.mass(rows)

    def unevenness(self, left, rows):
        return abs(2 * self.mass(left) - self.mass(rows))

    def median(self, rows, i):
        half = self.mass(rows) / 2
        return next(t for t in self.values(rows, i) if self.mass(self.left(rows, i, t)) >= half)

    def grow(self, box, depth, last, cuts):
        rows, live = self.rows(box), [i for i in range(self.d) if box.a[i] < box.b[i]]
        step = live and len(rows) >= self.k and self.step(box, rows, live, depth, last, cuts)
        if not step:
            f, g = self.tally(rows)
            says = "F" if self.c_f * f / self.n_f > self.c_g * g / self.n_g else "G"
            self.leaves.append((box, says))
            return
        i, daughters, resets = step
        last = [depth + 1 if resets and j == i else x for j, x in enumerate(last)]
        for daughter in filter(None, daughters):
            self.grow(daughter, depth + 1, last, [x + (j == i) for j, x in enumerate(cuts)])

    def step(self, box, rows, live, depth, last, cuts):
        name, N = self.rule.name, len(rows)
        old = min(live, key=lambda i: (last[i], i))
        is_aid = name in ("1.07", "4")
        candidates = [(i, t) for i in live for t in self.values(rows, i)[:-1]]
        score = self.aid_loss if is_aid else self.stoller
        present = candidates and min(self.tally(rows)) > 0
        best = present and min(candidates, key=lambda c: score(self.left(rows, *c), rows))
        left = best and self.left(rows, *best)

        def rank(i, r):
            return i, cut(box, i, sorted(self.X[row][i] for row in rows)[r - 1]), True

        def quantile(i):
            if "." in name:
                return rank(i, N // 2)
            return (
                i,
                self.local(box, rows, i, live, cuts) if self.q2 else self.q1(box, rows, i),
                True,
            )

        if name == "3":
            return rank(depth % self.d, N // 2)
        if name == "1.03":
            return best and (best[0], cut(box, *best), True)
        if is_aid:
            passes = best and -score(left, rows) >= self.v * self.n_f * self.n_g / self.n
            return (best[0], cut(box, *best), True) if passes else quantile(old)
        if depth - last[old] >= self.m or not best:
            return quantile(old)
        if name == "1.05":
            h = max(floor(self.p * N), ceil(Fraction(N, 2)))
            return rank(best[0], sorted([N - h, h, len(left)])[1])
        if self.k <= len(left) <= N - self.k:
            return best[0], cut(box, *best), self.balanced(left, rows)
        return quantile(best[0])

    def stoller(self, left, rows):
        a, c = map(Fraction, self.tally(left), self.tally(rows))
        if getattr(self.rule, "criterion", None) == "ks":
            return -abs(a - c)
        return min(self.c_f * a + self.c_g * (1 - c), self.c_g * c + self.c_f * (1 - a))

    def aid_loss(self, left, rows):
        def squares(part):
            return Fraction(self.tally(part)[0] * self.tally(part)[1], len(part))

        return squares(left) + squares([r for r in rows if r not in left]) - squares(rows)

    def q1(self, box, rows, i):
        kept = []
        for t in self.values(rows, i):
            w_left = self.mass(r for r in range(self.n) if box.a[i] < self.X[r][i] <= t)
            w_right = self.mass(r for r in range(self.n) if t < self.X[r][i] <= box.b[i])
            for sides in ("<", ">="), ("<=", ">"):
                left = [r for r in self.left(rows, i, t) if sides[0] == "<=" or self.X[r][i] < t]
                product = (2 * self.mass(left) - self.mass(rows)) * (w_left - w_right)
                roomy = 2 * min(len(left), len(rows) - len(left)) >= self.k
                if roomy and (self.balanced(left, rows) or product <= 0):
                    kept.append((self.unevenness(left, rows), len(kept), t, sides))
        return cut(box, i, *min(kept)[2:]) if kept else slices(box, i, self.median(rows, i))

    def local(self, box, rows, i, live, cuts):
        def best(lefts):
            fair = [(self.unevenness(x, rows), t) for t, x in lefts if self.balanced(x, rows)]
            return min(fair)[1] if fair else None

        t = best((t, self.left(rows, i, t)) for t in self.values(rows, i))
        if t is not None:
            return cut(box, i, t)
        t = self.median(rows, i)
        lower, slab, upper = slices(box, i, t)
        on = [r for r in rows if self.X[r][i] == t]
        below = [r for r in rows if self.X[r][i] < t]
        for j in sorted(set(live) - {i}, key=lambda j: (-cuts[j], j)):
            s = best((s, below + self.left(on, j, s)) for s in self.values(on, j))
            if s is None:
                continue
            met = any(pr.Box(side).intersect(i, "=", t) for side in box.subsides)
            if met or not box.a[i] < t < box.b[i]:
                return lower, slab, upper
            parts = zip((lower, upper), cut(slab, j, s), strict=True)
            return [pr.Box(side.core, [*side.subsides, part.core]) for side, part in parts]
        daughters = [lower, slab, upper]
        for j in (j for j in live if j != i):
            middle = len(daughters) // 2
            daughters[middle : middle + 1] = slices(daughters[middle], j, self.median(rows, j))
        return daughters


def cut(box, i, t, sides=("<=", ">")):
    return [box.intersect(i, side, t) for side in sides]


def slices(box, i, t):
    return cut(box, i, t, ("<", "=", ">"))
