"""The nodes that a rule grows, and the steps that divide them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.measures.discrete import Counts
from partition_ref.gordon_olshen.rules.growing import Reason
from partition_ref.gordon_olshen.scores.costs import Vote, Weighing
from partition_ref.gordon_olshen.trees.norms import WeighedBoxes
from partition_ref.gordon_olshen.trees.split import Plane, Split
from partition_ref.gordon_olshen.trees.tree import Node

Shape: TypeAlias = Literal["cut", "peel", "slab", "slice", "isolation"]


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
        return self.split.axis

    @property
    def threshold(self) -> Fraction:
        return self.split.planes[0].threshold


@dataclass(frozen=True, kw_only=True)
class GrownNode(Node):
    """A node with its box, its training points and their vote."""

    says: Vote
    box: Box
    counts: Counts
    mass: Fraction
    """Ĥₙ(B)."""
    is_tied: bool
    """Whether the two sides of (5.01) are equal, as they are in an empty box. It says G."""
    density_ratio: Fraction | None
    """F̂ₙ(B)/Ĥₙ(B), the estimate of dF/dH in (2.33); None in an empty box."""
    step: Step | None

    @property
    def is_empty(self) -> bool:
        return not self.counts.total

    @property
    def tally(self) -> str:
        return tally(self.counts)

    @property
    def tie_note(self) -> str:
        """What follows a leaf's label, if it says G only for want of a winner."""
        return " (empty)" if self.is_empty else " (tied)" if self.is_tied else ""


def tally(counts: Counts) -> str:
    return f"{counts.f} F, {counts.g} G"


class NodeRecord(NamedTuple):
    """What must be kept of a node. All the rest follows from a list of these, depth first."""

    parent: int | None
    region: int
    box: Box
    counts: Counts
    action: tuple[Split, Reason] | None


def build_nodes(
    records: Sequence[NodeRecord],
    marginals: Mapping[Plane, Fraction],
    weighing: Weighing,
    p: Fraction,
) -> tuple[GrownNode, ...]:
    """Work out each node's vote and each step's labels."""
    children: list[list[int]] = [[] for _ in records]
    depths = [0] * len(records)
    for index, record in enumerate(records):
        if record.parent is not None:
            children[record.parent].append(index)
            depths[index] = depths[record.parent] + 1
    masses = {index: weighing.mass(record.counts) for index, record in enumerate(records)}
    weighed = WeighedBoxes(dict(enumerate(x.box for x in records)), masses, marginals.__getitem__)

    def step(index: int, split: Split, reason: Reason) -> Step:
        cases = weighed.cases([index, *children[index]], split.axis, p)
        before, after = (weighed.norm(nodes, split.axis) for nodes in ([index], children[index]))
        return Step(split, reason, _shape(split, records[index].box), cases, after <= p * before)

    return tuple(
        GrownNode(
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
            split=action and action[0],
            step=action and step(index, *action),
            children=tuple(children[index]),
        )
        for index, (parent, region, box, counts, action) in enumerate(records)
    )


def _shape(split: Split, box: Box) -> Shape:
    """What a split is to its box. A peel takes only subsides off it."""
    (axis, threshold), *further = split.planes
    if split.relation == "slice":
        return "isolation" if further else "slice"
    if further:
        return "slab"
    misses_core = box.subsides and not Box(box.core).intersect(axis, split.relation, threshold)
    return "peel" if misses_core else "cut"
