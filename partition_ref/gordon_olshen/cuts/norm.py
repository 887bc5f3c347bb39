"""Widths and norms (3.06)."""

from collections.abc import Iterable
from fractions import Fraction

from partition_ref.gordon_olshen.boxes.basic_box import Region
from partition_ref.gordon_olshen.boxes.box import as_box
from partition_ref.gordon_olshen.measures.measure import Mass, Measure, as_measure


def width(box: Region, axis: int, measure: Measure) -> Mass:
    """Hᵢ(b(B)) − Hᵢ(a(B)): the mass of aᵢ < xᵢ ≤ bᵢ in all of space, whatever r says (3.06).

    >>> from partition_ref import BasicBox, DiscreteMeasure, width
    >>> width(BasicBox([1], [2], [1]), axis=0, measure=DiscreteMeasure({(1,): "1/4", (2,): "3/4"}))
    Fraction(3, 4)
    """
    box = as_box(as_measure(measure).space.comparable(box, "the box"))
    axis = box.checked_axis(axis)
    return measure.marginal(axis, box.b[axis]) - measure.marginal(axis, box.a[axis])


def norm(boxes: Iterable[Region], axis: int, measure: Measure) -> Mass:
    """The mean width of a partition on one axis, in marginal probability (3.06).

    `boxes` are those of the partition.

    >>> from partition_ref import BasicBox, DiscreteMeasure, norm
    >>> H = DiscreteMeasure({(1,): "1/4", (2,): "3/4"})
    >>> norm([BasicBox([0], [1], [2]), BasicBox([1], [2], [2])], axis=0, measure=H)
    Fraction(5, 8)
    """
    return sum((width(box, axis, measure) * measure(box) for box in boxes), Fraction(0))
