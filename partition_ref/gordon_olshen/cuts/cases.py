"""The three cases of an i-th p-quantile cut (3.02)–(3.05), condition by condition."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from partition_ref.errors import InputError
from partition_ref.exact.numbers import Number, Point, number_text, point_text, rational
from partition_ref.gordon_olshen.boxes.basic_box import Region
from partition_ref.gordon_olshen.boxes.box import Box, as_box
from partition_ref.gordon_olshen.cuts.norm import width
from partition_ref.gordon_olshen.measures.measure import Measure, as_measure, rational_mass

CASES = {
    "3.03": ("3.03a", "3.03b", "3.03c", "3.03d", "3.03e"),
    "3.04": ("3.03a", "3.03b", "3.03c", "3.03d", "3.04e'"),
    "3.05": ("3.05a", "3.05b"),
}
_VECTORS = {"3.03b": "a", "3.03c": "b", "3.03d": "r"}


def is_balanced(first: Fraction | int, second: Fraction | int, bound: Fraction | int) -> bool:
    """(3.03e) for two masses in any one unit: neither is above the bound p H(B₁)."""
    return first <= bound and second <= bound


@dataclass(frozen=True)
class CutVerdict:
    """Whether B₂ and B₃ are a quantile cut of B₁. Each triple is in the order B₁, B₂, B₃."""

    boxes: tuple[Box, Box, Box]
    axis: int
    p: Fraction
    masses: tuple[Fraction, Fraction, Fraction]
    widths: tuple[Fraction, Fraction, Fraction]
    union_fault: Point | None
    """A point in just one of B₁ and B₂ ∪ B₃."""
    shared_point: Point | None
    """A point in both B₂ and B₃."""

    @property
    def conditions(self) -> dict[str, bool]:
        """Each lettered condition of (3.03)–(3.05). H is a mass, and w is Hᵢ(b) − Hᵢ(a)."""
        (B1, B2, B3), (H1, H2, H3), (_, w2, w3) = self.boxes, self.masses, self.widths
        i, p = self.axis, self.p
        others = [j for j in B1.axes if j != i]
        is_union, is_disjoint = self.union_fault is None, self.shared_point is None
        return {
            "3.03a": is_union and is_disjoint,
            "3.03b": all(B1.a[j] == B2.a[j] == B3.a[j] for j in others),
            "3.03c": all(B1.b[j] == B2.b[j] == B3.b[j] for j in others),
            "3.03d": all(B1.r[j] == B2.r[j] == B3.r[j] for j in others),
            "3.03e": is_balanced(H2, H3, p * H1),
            # Either daughter may be the paper's B₂.
            "3.04e'": (H3 <= H2 and w3 >= w2) or (H2 <= H3 and w2 >= w3),
            "3.05a": is_union and (is_disjoint or B2.same_set(B3)),
            "3.05b": B1.a[i] == B1.b[i],
        }

    @property
    def cases(self) -> frozenset[str]:
        """Those of "3.03", "3.04" and "3.05" whose conditions all hold. (3.02) asks for one."""
        holds = self.conditions
        return frozenset(case for case, needs in CASES.items() if all(holds[c] for c in needs))

    def reason(self, label: str) -> str:
        """The facts on which one condition holds or fails."""
        if label in _VECTORS:
            return self._vector_reason(_VECTORS[label])
        if label in ("3.03a", "3.05a"):
            return self._union_reason()
        _, mass_2, mass_3 = map(number_text, self.masses)
        _, width_2, width_3 = map(number_text, self.widths)
        masses = f"the daughters weigh {mass_2} and {mass_3}"
        return {
            "3.03e": f"{masses}, and p H(B1) = {number_text(self.p * self.masses[0])}",
            "3.04e'": f"{masses}, and their widths are {width_2} and {width_3}",
            "3.05b": f"on axis {self.axis} the parent spans {self.boxes[0].core.side(self.axis)}",
        }[label]

    def _vector_reason(self, vector: str) -> str:
        for j, entries in enumerate(zip(*(getattr(B, vector) for B in self.boxes), strict=True)):
            if j != self.axis and len(set(entries)) > 1:
                listed = ", ".join(map(number_text, entries))
                return f"on axis {j} the three boxes have {vector} = {listed}"
        return f"the three boxes have the same {vector} on every other axis"

    def _union_reason(self) -> str:
        if self.union_fault is not None:
            return f"{point_text(self.union_fault)} is in only one of B1 and the daughters' union"
        if self.shared_point is None:
            return "the daughters are disjoint, and their union is B1"
        if self.boxes[1].same_set(self.boxes[2]):
            return "both daughters are B1 itself"
        return f"the daughters differ, and both hold {point_text(self.shared_point)}"


def quantile_cut_verdict(
    parent: Region, first: Region, second: Region, *, axis: int, p: Number, measure: Measure
) -> CutVerdict:
    """Each lettered condition of (3.03), (3.04) and (3.05), for any three boxes.

    >>> from partition_ref import BasicBox, DiscreteMeasure, quantile_cut_verdict
    >>> H = DiscreteMeasure({(1,): "1/4", (2,): "3/4"})
    >>> boxes = BasicBox([0], [2], [2]), BasicBox([0], [1], [2]), BasicBox([1], [2], [2])
    >>> verdict = quantile_cut_verdict(*boxes, axis=0, p="1/2", measure=H)
    >>> verdict.conditions["3.03e"], verdict.reason("3.03e")
    (False, 'the daughters weigh 0.25 and 0.75, and p H(B1) = 0.5')
    """
    b1, b2, b3 = (as_box(box) for box in (parent, first, second))
    m1, m2, m3 = (rational_mass(as_measure(measure)(box)) for box in (b1, b2, b3))
    w1, w2, w3 = (rational_mass(width(box, axis, measure)) for box in (b1, b2, b3))
    return CutVerdict(
        boxes=(b1, b2, b3),
        axis=b1.checked_axis(axis),
        p=quantile_level(p),
        masses=(m1, m2, m3),
        widths=(w1, w2, w3),
        union_fault=b1.point_outside(b2, b3) or b2.point_outside(b1) or b3.point_outside(b1),
        shared_point=b2.common_point(b3),
    )


def quantile_cut_cases(
    parent: Region, first: Region, second: Region, *, axis: int, p: Number, measure: Measure
) -> frozenset[str]:
    """Those of "3.03", "3.04" and "3.05" that hold. With none, this is no quantile cut (3.02).

    The boxes are judged as written: (3.03d) reads r from their cores.

    >>> from partition_ref import BasicBox, DiscreteMeasure, quantile_cut_cases
    >>> H = DiscreteMeasure({(1,): "1/4", (2,): "3/4"})
    >>> boxes = BasicBox([0], [2], [2]), BasicBox([0], [1], [2]), BasicBox([1], [2], [2])
    >>> quantile_cut_cases(*boxes, axis=0, p="3/4", measure=H)
    frozenset({'3.03'})
    """
    return quantile_cut_verdict(parent, first, second, axis=axis, p=p, measure=measure).cases


def split_verdict(
    boxes: Sequence[Box],
    axis: int,
    p: Fraction,
    masses: Sequence[Fraction],
    widths: Sequence[Fraction],
) -> CutVerdict | None:
    """For a box and then daughters that are known to partition it; None unless they are two."""
    if len(boxes) != 3:
        return None
    (b1, b2, b3), (m1, m2, m3), (w1, w2, w3) = boxes, masses, widths
    return CutVerdict((b1, b2, b3), axis, p, (m1, m2, m3), (w1, w2, w3), None, None)


def quantile_level(value: Number) -> Fraction:
    """The p of (3.02)."""
    p = rational(value, "p")
    if not Fraction(1, 2) <= p < 1:
        raise InputError(f"p is {number_text(p)}, but (3.02) needs 1/2 <= p < 1", "out-of-range")
    return p
