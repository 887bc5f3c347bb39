"""Finding a way to write a set as a box (2.06). proofs_notes/01-boxes.md shows none is missed."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from partition_ref.errors import WorkLimitError
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox, narrow, subtract
from partition_ref.gordon_olshen.boxes.interval import Interval
from partition_ref.gordon_olshen.boxes.subside import BoxFace

_MOST_BOX_SEARCH_STEPS = 2_000_000


@dataclass
class BoxSearch:
    """Searches that share one limit on their work. A step is one side of one basic box."""

    steps: int = 0

    def exactly(self, parts: Sequence[BasicBox]) -> list[BasicBox] | None:
        """The pieces, core first, of a box that is the union of these non-empty basic boxes."""
        return self.between(parts, parts, hull(parts).closure(), {})

    def between(
        self,
        needed: Sequence[BasicBox],
        allowed: Iterable[BasicBox],
        closure: BasicBox,
        fixed_r: Mapping[int, int],
    ) -> list[BasicBox] | None:
        """The pieces, core first, of a box that holds all of `needed` and lies within `allowed`.

        It has this closure, and on some axes these r. None means that there is no such box.
        """
        maximal = self._maximal(part for piece in allowed if (part := piece.overlap(closure)))
        stack: list[tuple[list[BasicBox], set[BoxFace], Sequence[BasicBox]]] = []
        for outer in maximal:
            core = BasicBox(closure.a, closure.b, [fixed_r.get(i, outer.r[i]) for i in outer.axes])
            if core.is_subset_of(outer):
                stack.append(([core], set(), needed))
        while stack:
            pieces, used, left = stack.pop()
            if not (left := subtract(left, pieces[-1:])):
                return pieces
            # Some further subside must hold this point, and so lie in one of its faces.
            x = max(left, key=lambda part: part.dimension).member()
            on_face = [i for i in closure.axes if x[i] in (closure.a[i], closure.b[i])]
            self._spend(len(x) * (len(left) + len(maximal)) * (len(on_face) + 1))
            for outer in (outer for outer in maximal if outer.holds(x)):
                for i in on_face:
                    (subside,) = narrow([outer], i, Interval.where("=", x[i]))
                    verdict = subside.subside_verdict(closure)
                    if not verdict.broken and used.isdisjoint(verdict.faces):
                        stack.append(([*pieces, subside], used.union(verdict.faces), left))
        return None

    def _maximal(self, parts: Iterable[BasicBox]) -> list[BasicBox]:
        """The basic boxes within the union of the parts that lie in no larger such box."""
        waiting = deque([part.side(i) for i in part.axes] for part in parts)
        found: list[list[Interval]] = []
        while waiting:
            new = waiting.popleft()
            self._spend(len(new) * (len(found) + 1))
            if not any(all(map(Interval.is_within, new, old)) for old in found):
                found = [old for old in found if not all(map(Interval.is_within, old, new))]
                waiting += (bridge for old in found for bridge in _bridges(old, new))
                found.append(new)
        return [BasicBox.of_sides(sides) for sides in found]

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _MOST_BOX_SEARCH_STEPS:
            raise WorkLimitError(
                f"{_MOST_BOX_SEARCH_STEPS:,} steps did not settle whether this box's parts can "
                "be written as boxes (2.06). Try fewer subsides, or fewer atoms in one plane"
            )


def hull(parts: Sequence[BasicBox]) -> BasicBox:
    """The least basic box that holds them all."""
    sides = (reduce(Interval.hull, (part.side(i) for part in parts)) for i in parts[0].axes)
    return BasicBox.of_sides(sides)


def _bridges(first: list[Interval], second: list[Interval]) -> Iterator[list[Interval]]:
    """The products that take the union of two sides on one axis, and their overlap on the rest."""
    shared = [x & y for x, y in zip(first, second, strict=True)]
    apart = {i for i, side in enumerate(shared) if side.is_empty}
    for i, (x, y) in enumerate(zip(first, second, strict=True)):
        if apart <= {i} and shared[i].start <= shared[i].stop and shared[i] not in (x, y):
            yield [*shared[:i], x.hull(y), *shared[i + 1 :]]
