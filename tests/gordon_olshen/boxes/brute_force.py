"""Every box and every quantile cut on a small grid, by methods that share nothing with the package.

An axis has the marks 0, 1, 2, …; its cell 2k is the mark k, and 2k + 1 is the gap after it. A piece
is a (first cell, last cell) for each axis, and a set is an int with one bit for each cell.
"""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, product

import partition_ref as pr
from partition_ref.gordon_olshen.boxes.search import BoxSearch

RELATIONS = {"<": [-1], "<=": [-1, 0], "=": [0], ">=": [0, 1], ">": [1]}


def ends(piece):
    return tuple((first // 2, (last + 1) // 2) for first, last in piece)


def codes(piece):
    return tuple((first % 2 == 0) + 2 * (last % 2 == 0) for first, last in piece)


def sides(a, b):
    return [(2 * a, 2 * a)] if a == b else list(product([2 * a, 2 * a + 1], [2 * b - 1, 2 * b]))


def cores(frame):
    return list(product(*(sides(a, b) for a, b in frame)))


def runs(cells):
    """Rising cells as pieces, with neighbours on the last axis joined."""
    pieces = []
    for *others, c in cells:
        row = tuple((x, x) for x in others)
        joins = pieces and pieces[-1][:-1] == row and pieces[-1][-1][1] == c - 1
        pieces.append((*row, (pieces.pop()[-1][0] if joins else c, c)))
    return pieces


def subsets(bits):
    return (sum(chosen) for size in range(len(bits) + 1) for chosen in combinations(bits, size))


class Grid:
    """So many marks on each axis. Each (axis, mark) in `infinite` stands for −∞ or ∞."""

    def __init__(self, *marks, infinite=()):
        self.frame, self.infinite = tuple((0, n - 1) for n in marks), infinite
        cells = product(*(range(2 * n - 1) for n in marks))
        real = [cell for cell in cells if all(cell[i] != 2 * mark for i, mark in infinite)]
        self.bits = {cell: 1 << position for position, cell in enumerate(real)}
        self.mask, self.subsides, self.can_cover = map(
            cache, (self._mask, self._subsides, self._can_cover)
        )

    def _mask(self, piece):
        cells = product(*(range(first, last + 1) for first, last in piece))
        return sum(self.bits.get(cell, 0) for cell in cells)

    def _subsides(self, frame):
        """(2.05): each subside of a core with these ends, with the faces that it lies in."""
        found = []
        within = [[(x, y) for x in range(a, b + 1) for y in range(x, b + 1)] for a, b in frame]
        for own in product(*within):
            faces = {(i, x) for i, (a, b) in enumerate(frame) for x in (a, b) if own[i] == (x, x)}
            faces = frozenset((i, x) for i, x in faces if frame[i][0] < frame[i][1])
            if faces and set(product(*own)) & set(product(*frame)):
                found += [(piece, faces) for piece in cores(own) if self.mask(piece)]
        return found

    def all_boxes(self):
        """(2.06): the set of every box that spans the grid, with no pruning at all."""
        states = {(self.mask(core), frozenset()) for core in cores(self.frame)}
        for piece, faces in self.subsides(self.frame):
            added = self.mask(piece)
            states |= {(mask | added, used | faces) for mask, used in states if not used & faces}
        return {mask for mask, _ in states}

    def is_box(self, mask, with_cores=None):
        """Try every core within the set, and every choice of subsides for the cells it leaves."""
        cells = [cell for cell, bit in self.bits.items() if bit & mask]
        frame = ends([(min(column), max(column)) for column in zip(*cells, strict=True)])
        return any(
            self.can_cover(frame, mask, mask & ~self.mask(core), frozenset())
            for core in with_cores or cores(frame)
            if not self.mask(core) & ~mask and ends(core) == frame
        )

    def _can_cover(self, frame, whole, left, used):
        return not left or any(
            self.can_cover(frame, whole, left & ~mask, used | faces)
            for piece, faces in self.subsides(frame)
            if (mask := self.mask(piece)) & left & -left and not mask & ~whole and not used & faces
        )

    def random_box(self, random, most):
        """A core that spans the grid, and up to so many subsides."""
        pieces, used = [random.choice(cores(self.frame))], set()
        for piece, faces in random.choices(self.subsides(self.frame), k=most):
            if not used & faces:
                pieces.append(piece)
                used |= faces
        return pieces

    def union(self, pieces):
        mask = 0
        for piece in pieces:
            mask |= self.mask(piece)
        return mask

    def basic(self, piece):
        def value(i, mark):
            return mark if (i, mark) not in self.infinite else "inf" if mark else "-inf"

        pairs = [(value(i, a), value(i, b)) for i, (a, b) in enumerate(ends(piece))]
        return pr.BasicBox(*zip(*pairs, strict=True), codes(piece))

    def box(self, pieces):
        return pr.Box(self.basic(pieces[0]), map(self.basic, pieces[1:]))

    def mask_of(self, box):
        """The cells of one of the package's boxes, whose ends must be marks."""

        def side(i, a, b, r):
            a, b = (0 if a == -pr.INF else a), (self.frame[i][1] if b == pr.INF else b)
            assert a % 1 == b % 1 == 0
            return int(2 * a) + (r in (0, 2)), int(2 * b) - (r in (0, 1))

        return self.union(tuple(map(side, p.axes, p.a, p.b, p.r)) for p in box.pieces)

    def rim(self):
        """The open core, and the cells around it."""
        inside = tuple((1, 2 * b - 1) if b else (0, 0) for _, b in self.frame)
        return inside, [cell for cell, bit in self.bits.items() if not bit & self.mask(inside)]

    def has_cut(self, pieces, atoms, p):
        """Whether any two boxes on the grid meet (3.03) or (3.04) on axis 0. Atoms are at cells."""
        whole, rest = self.union(pieces), pieces[0][1:]
        spans = [
            (a, b) for a in range(self.frame[0][1] + 1) for b in range(a, self.frame[0][1] + 1)
        ]

        def mass(mask):
            return sum(m for cell, m in atoms.items() if self.bits[cell] & mask)

        for two in combinations(spans, 2):
            own = [[(side, *rest) for side in sides(*span)] for span in two]
            if all(self.mask(x) & self.mask(y) for x, y in product(*own)):
                continue
            first, second = (whole & self.mask(self._closure(span)) for span in two)
            if first | second != whole:
                continue
            w2, w3 = (sum(m for x, m in atoms.items() if 2 * a < x[0] <= 2 * b) for a, b in two)
            for shared in subsets([bit for bit in self.bits.values() if bit & first & second]):
                b2 = first & ~second | shared
                b3 = whole & ~b2
                h2, h3 = mass(b2), mass(b3)
                weighs = max(h2, h3) <= p * (h2 + h3) or (h2 - h3) * (w2 - w3) <= 0
                if weighs and b2 and b3 and self.is_box(b2, own[0]) and self.is_box(b3, own[1]):
                    return True
        return False

    def _closure(self, span):
        return tuple((2 * a, 2 * b) for a, b in (span, *self.frame[1:]))


def check_sets(grid, rims, is_box):
    """The search, on the open core with each of these lists of cells around it."""
    counts, (inside, _) = Counter(), grid.rim()
    for cells in rims:
        pieces = [inside, *runs(cells)]
        found = BoxSearch().exactly([grid.basic(piece) for piece in pieces])
        assert bool(found) == is_box(grid.union(pieces)), cells
        assert not found or grid.mask_of(pr.Box(found[0], found[1:])) == grid.union(pieces), cells
        counts["box" if found else "no box"] += 1
    return counts


def check_intersections(grid, boxes):
    """`intersect`, at every finite mark of axis 0 and in every relation."""
    counts, halves = Counter(), {}
    for t, (relation, signs) in product(range(grid.frame[0][1] + 1), RELATIONS.items()):
        kept = (bit for x, bit in grid.bits.items() if (x[0] > 2 * t) - (x[0] < 2 * t) in signs)
        if (0, t) not in grid.infinite:
            halves[relation, t] = sum(kept)
    for pieces in boxes:
        box = grid.box(pieces)
        for (relation, t), half in halves.items():
            expected = grid.union(pieces) & half
            try:
                part = box.intersect(0, relation, t)
            except pr.NotABoxError:
                assert not grid.is_box(expected), (box, relation, t)
                counts["no box"] += 1
            else:
                assert (grid.mask_of(part) if part else 0) == expected, (box, relation, t)
                counts["box" if part else "empty"] += 1
    return counts


def check_cuts(grid, random, trials, step=1):
    """`quantile_cut` on boxes whose ends are multiples of `step`, so that daughters have more."""
    counts = Counter()
    coarse = Grid(
        *(b // step + 1 for _, b in grid.frame), infinite=[(i, x // step) for i, x in grid.infinite]
    )
    for _ in range(trials):
        pieces = [
            tuple(
                (2 * step * a + first % 2, 2 * step * b - last % 2)
                for (a, b), (first, last) in zip(ends(piece), piece, strict=True)
            )
            for piece in coarse.random_box(random, random.randint(1, 8))
        ]
        # Only atoms in the subsides can spoil a cut, and those outside the box add to the widths.
        marks = [cell for cell in grid.bits if not any(c % 2 for c in cell)]
        on_subsides = [cell for cell in marks if grid.bits[cell] & grid.union(pieces[1:])]
        cells = random.choices(on_subsides or marks, k=random.randint(1, 3))
        cells += random.choices(marks, k=random.randint(0, 2))
        atoms = {cell: Fraction(n, len(cells)) for cell, n in Counter(cells).items()}
        H = pr.DiscreteMeasure({tuple(c // 2 for c in cell): m for cell, m in atoms.items()})
        box, p = grid.box(pieces), random.choice([Fraction(1, 2), Fraction(2, 3)])
        try:
            cut = pr.quantile_cut(box, axis=0, p=p, measure=H)
        except pr.NoQuantileCutError:
            assert not grid.has_cut(pieces, atoms, p), (box, H, p)
            counts["no cut"] += 1
        else:
            assert pr.quantile_cut_cases(box, *cut.daughters, axis=0, p=p, measure=H), (box, H, p)
            counts["whole plane" if cut.relation else "divided plane"] += 1
    return counts
