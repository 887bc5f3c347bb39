"""The norm (3.06) of a partition or of a tree's leaves, worked out box by box."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from partition_ref.exact.real import Real
from partition_ref.gordon_olshen.boxes.basic_box import narrow
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.boxes.interval import Interval
from partition_ref.gordon_olshen.boxes.partition import Partition
from partition_ref.gordon_olshen.cuts.norm import norm
from partition_ref.gordon_olshen.measures.discrete import Counts
from partition_ref.gordon_olshen.measures.measure import Mass, Measure
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.teaching.explanations.document import Block, Math, Phrase, TextTable, UserText
from partition_ref.teaching.explanations.notation import (
    coordinate,
    listed,
    named_region,
    number,
    ratio,
    region,
    rounded,
)

_FORMULA = Math(
    "‖Q‖ᵢ = Σ [Hᵢ(bᵢ) − Hᵢ(aᵢ)] H(B)",
    r"\lVert Q \rVert_i = \sum_{B \in Q} [H_i(b_i) - H_i(a_i)] H(B)",
)
_A, _B = Math("aᵢ", "a_i"), Math("bᵢ", "b_i")
_SLAB = Math("aᵢ < xᵢ ≤ bᵢ", r"a_i \lt x_i \le b_i")
_DEFINITION = (
    ("It adds up width times mass over the boxes: ", _FORMULA, "."),
    ("A width is the mass of the whole slab ", _SLAB, ", whichever ends the box itself holds."),
)
_WIDTH = "width ", Math("Hᵢ(bᵢ) − Hᵢ(aᵢ)", "H_i(b_i) - H_i(a_i)")
_MASS = "mass ", Math("H(B)", "H(B)")


class _Term(NamedTuple):
    """One box's part in a norm. The `cells` are its name, its set, and its two ends on the axis."""

    cells: tuple[Phrase, ...]
    at_a: Mass
    at_b: Mass
    width: Mass
    mass: Mass


def of_partition(
    parts: Partition, axes: Sequence[int], measure: Measure, digits: int
) -> Iterator[Block]:
    totals = {axis: _written(norm(parts, axis, measure), digits) for axis in axes}
    answers = listed((total, f" on axis {axis}") for axis, total in totals.items())
    yield "The norm (3.06) of this partition is ", answers, "."
    yield from _DEFINITION
    if isinstance(inside := measure(parts.domain), Fraction) and inside < 1:
        yield "The boxes hold only ", ratio(inside), " of the mass, and the rest adds nothing."
    for axis, total in totals.items():
        terms = [
            _Term(
                (i, region(box), number(box.a[axis]), number(box.b[axis])),
                measure.marginal(axis, box.a[axis]),
                measure.marginal(axis, box.b[axis]),
                _slab_mass(box, axis, measure),
                measure(box),
            )
            for i, box in enumerate(parts)
        ]
        yield from _working(f"axis {axis}", terms, total, digits)


def of_tree(tree: Tree, axis: int) -> Iterator[Block]:
    name, total = UserText(tree.axis_names[axis]), ratio(tree.norms[axis])
    yield "The norm (3.06) of the tree's leaves is ", total, " on ", name, "."
    yield from _DEFINITION
    f, g = (ratio(tree.weighing.mass(point)) for point in (Counts(1, 0), Counts(0, 1)))
    yield "H is the sample's mixture (2.22): an F point weighs ", f, ", and a G point ", g, "."
    terms = []
    for leaf in tree.leaves:
        ends = leaf.box.a[axis], leaf.box.b[axis]
        a, b = (coordinate(tree, axis, end) for end in ends)
        cells = f"#{leaf.index}", named_region(leaf.box, tree), a, b
        at_a, at_b = (tree.weighed.marginal_at(axis, end) for end in ends)
        terms.append(_Term(cells, at_a, at_b, tree.width(leaf, axis), leaf.mass))
    yield from _working(name, terms, total)


def _working(axis: Phrase, terms: Sequence[_Term], total: Math, digits: int = 1) -> Iterator[Block]:
    """A row for each box, and then their sum."""
    written = partial(_written, digits=digits)
    rows = (
        (
            *x.cells,
            (written(x.at_b), " − ", written(x.at_a), " = ", written(x.width)),
            written(x.mass),
            written(x.width * x.mass),
        )
        for x in terms
    )
    yield TextTable(("box", "set", _A, _B, _WIDTH, _MASS, "product"), rows, len(terms))
    products = listed((written(x.width * x.mass) for x in terms), " + ")
    yield "On ", axis, " the sum is ", products, " = ", total, "."


def _slab_mass(box: Box, axis: int, measure: Measure) -> Mass:
    """The width, with no subtraction: a difference of two equal `Real`s could not be rounded."""
    slab = narrow([measure.space], axis, Interval.coded(box.a[axis], box.b[axis], r=2))
    return sum(map(measure.basic_mass, slab), Fraction(0))


def _written(value: Mass, digits: int) -> Math:
    return rounded(value, digits) if isinstance(value, Real) else ratio(value)
