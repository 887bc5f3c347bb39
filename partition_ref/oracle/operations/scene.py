"""Random boxes and measures on a grid so small that ties, atoms and points on faces are common."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from partition_ref.errors import InputError
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import INF, End, Point
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.boxes.box import Box, NotABoxError
from partition_ref.gordon_olshen.boxes.interval import Interval, Relation
from partition_ref.gordon_olshen.measures.discrete import DiscreteMeasure
from partition_ref.gordon_olshen.trees.split import Plane, Split

_SIDES: Sequence[Sequence[Relation]] = (("<=", ">"), ("<", ">="), ("<", "=", ">"))


class Scene:
    """A space of 1 to 3 axes with five grid values, `marks`, which are usually exact doubles."""

    def __init__(self, draws: Draws, least_dimension: int = 1) -> None:
        self.draws = draws
        self.axes = range(max(least_dimension, draws.choice([1, 2, 2, 2, 3])))
        self.step = Fraction(1, draws.choice([1, 1, 1, 2, 2, 4, 3, 10]))
        self.marks = [self.step * i for i in range(-1, 4)]

    def one_in(self, times: int) -> bool:
        return not self.draws.below(times)

    def basic_box(self) -> BasicBox:
        """A basic box that is not empty, and is sometimes flat or unbounded."""
        sides: list[tuple[End, End, int]] = []
        for _ in self.axes:
            a, b = sorted(self.draws.shuffled(self.marks)[:2])
            if self.one_in(8):
                sides.append((a, a, 3))
            else:
                low, high = -INF if self.one_in(12) else a, INF if self.one_in(12) else b
                sides.append((low, high, self.draws.below(4)))
        return BasicBox(*zip(*sides, strict=True))

    def piece_near(self, core: BasicBox, lawful: bool) -> BasicBox:
        """A basic box in a face of the core and at a vertex. Unless `lawful`, it may miss both."""
        sides: list[tuple[End, End, int]] = []
        flat_axis = self.draws.choice(self.axes)
        for axis, (a, b) in enumerate(zip(core.a, core.b, strict=True)):
            inside = [x for x in self.marks if a <= x <= b]
            ends = [self.draws.choice([a, b]), self.draws.choice([a, b, *inside])]
            if axis == flat_axis:
                ends = [ends[0] if ends[0] in inside else inside[0]] * 2
            if not lawful and self.one_in(2):
                pool = self.marks if self.one_in(3) else inside[1:-1] or inside
                ends = [self.draws.choice(pool), self.draws.choice(pool)]
            low, high = sorted(ends) if ends[0] != ends[1] or ends[0] in self.marks else (a, b)
            sides.append((low, high, 3 if low == high else self.draws.below(4)))
        return BasicBox(*zip(*sides, strict=True))

    def box(self) -> Box:
        box = Box(self.basic_box())
        for _ in range(self.draws.below(5)):
            with suppress(NotABoxError):
                box = Box(box.core, [*box.subsides, self.piece_near(box.core, lawful=True)])
        return box

    def point_near(self, box: Box) -> Point:
        """A point that usually lies on a face or a corner of one of the box's pieces."""
        piece = self.draws.choice(box.pieces)
        x = []
        for axis in self.axes:
            ends = [end for end in (piece.a[axis], piece.b[axis]) if isinstance(end, Fraction)]
            stray = self.draws.choice(self.marks) + self.step / 2 * self.draws.below(2)
            x.append(self.draws.choice([*ends, *ends, piece.side(axis).member(), stray]))
        return tuple(x)

    def measure_near(self, boxes: Sequence[Box]) -> DiscreteMeasure:
        total = self.draws.choice([4, 8, 8, 16, 16, 6])
        posts = sorted({0, total, *(self.draws.below(total) for _ in range(6))})
        masses = [Fraction(high - low, total) for low, high in pairwise(posts)]
        return DiscreteMeasure([(self.point_near(self.draws.choice(boxes)), m) for m in masses])

    def parts(self, box: Box, axis: int, two_only: bool = False) -> list[Box]:
        """The parts into which a random plane on the axis cuts the box, or else the box alone."""
        t = self.draws.choice(self._marks_in(box, axis))
        sides = self.draws.choice(_SIDES[: 2 if two_only else 3])
        try:
            parts = [part for side in sides if (part := box.intersect(axis, side, t))]
        except NotABoxError:
            return [box]
        # The published cases were drawn without the parts that are boxes only after a piece is
        # split in two, so these are still skipped.
        cut = (x.narrowed(axis, Interval.where(side, t)) for x in box.pieces for side in sides)
        pieces = [piece for part in parts for piece in part.pieces]
        return parts if all(any(map(x.is_subset_of, pieces)) for x in cut if x) else [box]

    def partition(self, domain: Box) -> list[Box]:
        boxes = [domain]
        for _ in range(self.draws.between(1, 4)):
            whole = boxes.pop(self.draws.below(len(boxes)))
            boxes += self.parts(whole, self.draws.choice(self.axes))
        return boxes

    def halves(self, box: Box, axis: int) -> list[Box]:
        """Like `parts`, but at most two, which may each have some of the plane as a subside."""
        if len(self.axes) > 1 and self.one_in(2):
            other = self.draws.choice([i for i in self.axes if i != axis])
            planes = tuple(
                Plane(i, self.draws.choice(self._marks_in(box, i))) for i in (axis, other)
            )
            with suppress(NotABoxError):
                return list(Split.of("<=", planes).daughters(box).values())
        return self.parts(box, axis, two_only=True)

    def refined(self, boxes: Sequence[Box], steps: int) -> list[Box]:
        """The boxes after so many cuts into `halves`, shuffled, and some of them `rewritten`."""
        parts = list(boxes)
        for _ in range(steps):
            whole = parts.pop(self.draws.below(len(parts)))
            parts += self.halves(whole, self.draws.choice(self.axes))
        return self.draws.shuffled(map(self.rewritten, parts))

    def rewritten(self, box: Box) -> Box:
        """The same set, often with a closed face of the core moved or copied to a subside."""
        core, axis = box.core, self.draws.choice(self.axes)
        rest: Relation = ">" if self.one_in(2) else "<"
        end = (core.a if rest == ">" else core.b)[axis]
        with suppress(InputError):  # The end is infinite, or the pieces break (2.06).
            faces, inner = core.parts_in(axis, "=", end), core.parts_in(axis, rest, end)
            return Box(core if self.one_in(4) or not inner else inner[0], [*box.subsides, *faces])
        return box

    def nudged(self, piece: BasicBox) -> BasicBox:
        """The piece with one end moved to a mark, or opened, or closed. It may become empty."""
        a, b, r, axis = [*piece.a], [*piece.b], [*piece.r], self.draws.choice(self.axes)
        if self.one_in(2):
            r[axis] ^= self.draws.between(1, 2)
        else:
            kept = self.draws.choice([a, b])[axis]
            a[axis], b[axis] = sorted([kept, self.draws.choice(self.marks)])
        return BasicBox(a, b, r)

    def spoiled(self, box: Box) -> Box:
        """A box that differs from this one in a single piece, which is added, dropped or nudged."""
        while True:
            core, *others = box.pieces
            others = self.draws.shuffled(others)
            changes = [
                (core, [*others, self.piece_near(core, lawful=True)]),
                (core, others[1:]),
                (core, [*map(self.nudged, others[:1]), *others[1:]]),
                (self.nudged(core), others),
            ]
            with suppress(NotABoxError):
                if (changed := Box(*self.draws.choice(changes))) != box:
                    return changed

    def _marks_in(self, box: Box, axis: int) -> list[Fraction]:
        return [x for x in self.marks if box.a[axis] <= x <= box.b[axis]]


def shape_flags(*boxes: Box | BasicBox) -> dict[str, bool]:
    return {
        "subside": any(len(box.pieces) > 1 for box in boxes),
        "flat": any(box.dimension < len(box.axes) for box in boxes),
        "infinite": any(-INF in box.a or INF in box.b for box in boxes),
    }


def is_on_face(x: Point, box: Box) -> bool:
    on_plane = any(x[i] in (piece.a[i], piece.b[i]) for piece in box.pieces for i in box.axes)
    return on_plane and box.closure().holds(x)
