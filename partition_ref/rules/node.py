"""The nodes of a tree, and the steps that divide them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from partition_ref.boxes.box import Box
from partition_ref.criteria.costs import Vote, Weighing
from partition_ref.cuts.cases import split_verdict
from partition_ref.exact.infinity import Infinity
from partition_ref.measures.empirical import Counts
from partition_ref.rules.site import Reason
from partition_ref.trees.split import Plane, Shape, Split


@dataclass(frozen=True)
class Step:
    """How a node was divided, why, and which of (3.03), (3.04), (3.05) that satisfies.

    A step is contracting if its daughters' Σ width × mass on its axis is at most p of the node's.
    """

    split: Split
    reason: Reason
    shape: Shape
    cases: frozenset[str]
    is_contracting: bool

    @property
    def axis(self) -> int:
        return self.split.planes[0].axis

    @property
    def threshold(self) -> Fraction:
        return self.split.planes[0].threshold


@dataclass(frozen=True)
class Node:
    """A box of the tree. `parent` and `children` are positions in the tree's `nodes`."""

    index: int
    parent: int | None
    region: int
    """Which region of the parent's split this is."""
    depth: int
    box: Box
    counts: Counts
    mass: Fraction
    """Ĥₙ(B)."""
    says: Vote
    is_tied: bool
    """Whether the two sides of (5.01) are equal, as they are in an empty box. It says G."""
    density_ratio: Fraction | None
    """F̂ₙ(B)/Ĥₙ(B), the estimate of dF/dH in (2.33); None in an empty box."""
    step: Step | None
    children: tuple[int, ...]

    @property
    def is_empty(self) -> bool:
        return not self.counts.total


class Record(NamedTuple):
    """What must be kept of a node. All the rest follows from a list of these, depth first."""

    parent: int | None
    region: int
    box: Box
    counts: Counts
    action: tuple[Split, Reason] | None


def width_from(marginals: Mapping[Plane, Fraction], box: Box, axis: int) -> Fraction:
    """The width (3.06) of a tree's box, each of whose ends is infinite or a threshold."""
    at_a, at_b = (
        Fraction(end.sign > 0) if isinstance(end, Infinity) else marginals[Plane(axis, end)]
        for end in (box.a[axis], box.b[axis])
    )
    return at_b - at_a


def build_nodes(
    records: Sequence[Record], marginals: Mapping[Plane, Fraction], weighing: Weighing, p: Fraction
) -> tuple[Node, ...]:
    """Work out each node's vote and each step's labels."""
    children: list[list[int]] = [[] for _ in records]
    depths = [0] * len(records)
    for index, record in enumerate(records):
        if record.parent is not None:
            children[record.parent].append(index)
            depths[index] = depths[record.parent] + 1
    masses = [weighing.mass(record.counts) for record in records]

    def step(index: int, split: Split, reason: Reason) -> Step:
        family, axis = [index, *children[index]], split.planes[0].axis
        boxes, shares = [records[i].box for i in family], [masses[i] for i in family]
        widths = [width_from(marginals, box, axis) for box in boxes]
        before, *after = (width * mass for width, mass in zip(widths, shares, strict=True))
        verdict = split_verdict(boxes, axis, p, shares, widths)
        cases = verdict.cases if verdict else frozenset()
        return Step(split, reason, split.shape(boxes[0]), cases, sum(after) <= p * before)

    return tuple(
        Node(
            index=index,
            parent=parent,
            region=region,
            depth=depths[index],
            box=box,
            counts=counts,
            mass=masses[index],
            says=weighing.vote(counts),
            is_tied=not weighing.margin(counts),
            density_ratio=counts.f / masses[index] / weighing.sizes.f if counts.total else None,
            step=action and step(index, *action),
            children=tuple(children[index]),
        )
        for index, (parent, region, box, counts, action) in enumerate(records)
    )
