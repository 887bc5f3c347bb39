"""Another library's tree as Gordon and Olshen would see it: boxes, norms and quantile cuts."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any

from partition_ref.audits.report import short_text
from partition_ref.audits.sample import read_features, read_sample
from partition_ref.audits.walk import Walk
from partition_ref.boxes.basic_box import BasicBox
from partition_ref.boxes.box import Box
from partition_ref.boxes.interval import Relation
from partition_ref.boxes.partition import Partition
from partition_ref.cuts.cases import quantile_level, split_verdict
from partition_ref.exact.infinity import End, Infinity
from partition_ref.exact.numbers import Number, integer
from partition_ref.exact.text import fraction_text, printable
from partition_ref.files.box_json import box_json
from partition_ref.limits import MAX_COUNT
from partition_ref.models.imported import CRITERIA, Fork, ImportedTree
from partition_ref.models.sources import import_tree
from partition_ref.rules.rule1 import Rule1
from partition_ref.samples.columns import Column, Numbers, Rows
from partition_ref.samples.labels import Weights

_OPPOSITE: dict[str, Relation] = {"<": ">=", "<=": ">"}


@dataclass(frozen=True, repr=False)
class PaperView:
    """The mappings go by a node's position. A node that no point can reach is in none of them."""

    names: tuple[str, ...]
    p: Fraction
    k: int
    leaves: tuple[int, ...]
    boxes: Mapping[int, Box]
    sizes: Mapping[int, int]
    masses: Mapping[int, Fraction]
    cases: Mapping[int, frozenset[str]]
    """For each fork, those of (3.03), (3.04) and (3.05) that it satisfies."""
    quantile_cuts: Mapping[int, tuple[int, ...]]
    """How many of the forks above a node are quantile cuts, on each axis."""
    norms: tuple[Fraction, ...]

    @cached_property
    def partition(self) -> Partition:
        """The leaves' boxes (2.08)."""
        return Partition(self.boxes[leaf] for leaf in self.leaves)

    def mass_with_cuts(self, axis: int, m: int = 1) -> Fraction:
        """The mass of the leaves below at least m quantile cuts on an axis (4.01e)."""
        axis = self.boxes[0].checked_axis(axis)
        return self._mass_where(lambda leaf: self.quantile_cuts[leaf][axis] >= m)

    @property
    def mass_above_k(self) -> Fraction:
        """The mass of the leaves with more than k points (4.01c)."""
        return self._mass_where(lambda leaf: self.sizes[leaf] > self.k)

    def _mass_where(self, holds: Callable[[int], bool]) -> Fraction:
        return sum((self.masses[leaf] for leaf in self.leaves if holds(leaf)), Fraction(0))

    def __str__(self) -> str:
        cuts = sum(map(bool, self.cases.values()))
        lines = [
            f"Boxes: {len(self.leaves):,}. Quantile cuts at p = {fraction_text(self.p)}: {cuts:,} "
            f"of {len(self.cases):,} splits.",
            f"Mass in boxes of over k = {self.k} points (4.01c): {short_text(self.mass_above_k)}",
        ]
        for axis, (name, norm) in enumerate(zip(self.names, self.norms, strict=True)):
            lines.append(
                f"{printable(name)}: norm (3.06) {short_text(norm)}; mass under no quantile cut "
                f"(4.01e) {short_text(1 - self.mass_with_cuts(axis))}"
            )
        return "\n".join(lines)


def paper_view(
    tree: Any,
    X: Rows,
    y: Any,
    sample_weight: Weights = None,
    *,
    p: Number = Fraction(9, 10),
    k: int | None = None,
    criterion: str | None = None,
    numbers: Numbers | None = None,
) -> PaperView:
    """The quantities of Proposition (4.01) for any tree that `import_tree` takes.

    The measure gives each row its share of the weight; for a tree grown by the paper's criteria
    it is the mixture (2.22). By default k is that of Rule 1.
    """
    imported, level = import_tree(tree), quantile_level(p)
    columns = imported.routed(read_features(imported, X, numbers))
    weights = _weights(imported, len(columns), y, sample_weight, criterion, numbers)
    marginals = [_Marginal(column, weights) for column in columns.columns]
    boxes = {0: Box(BasicBox.whole_space(imported.dimension))}
    sizes, masses, total = {}, {}, sum(weights)
    for visit in Walk(imported, columns, weights):
        if visit.node in boxes:
            sizes[visit.node] = len(visit.rows)
            masses[visit.node] = Fraction(sum(map(weights.__getitem__, visit.rows)), total)
            boxes |= _daughters(imported, visit.node, boxes[visit.node])

    def width(node: int, axis: int) -> Fraction:
        return marginals[axis](boxes[node].b[axis]) - marginals[axis](boxes[node].a[axis])

    cases: dict[int, frozenset[str]] = {}
    counts = {0: (0,) * imported.dimension}
    for i, (axis, _, _, left, right, _) in (x for x in imported.forks() if x[0] in boxes):
        family = [node for node in (i, left, right) if node in boxes]
        shares, widths = [masses[x] for x in family], [width(x, axis) for x in family]
        verdict = split_verdict([boxes[x] for x in family], axis, level, shares, widths)
        cases[i] = verdict.cases if verdict else frozenset()
        below = tuple(m + (j == axis and bool(cases[i])) for j, m in enumerate(counts[i]))
        counts |= dict.fromkeys(family[1:], below)
    leaves = tuple(i for i in sizes if i not in cases)
    norms = tuple(
        sum((width(leaf, axis) * masses[leaf] for leaf in leaves), Fraction(0))
        for axis in boxes[0].axes
    )
    k = Rule1().parameters(sizes[0], 1).k if k is None else integer(k, "k", least=1, most=MAX_COUNT)
    names = imported.axis_names(columns)
    return PaperView(names, level, k, leaves, boxes, sizes, masses, cases, counts, norms)


def view_json(view: PaperView) -> dict[str, Any]:
    """The norms, and each node that has a box."""
    nodes = [
        {
            "node": node,
            "box": box_json(view.boxes[node]),
            "mass": fraction_text(view.masses[node]),
            "quantile_cuts": view.quantile_cuts[node],
            **({"cases": sorted(view.cases[node])} if node in view.cases else {}),
        }
        for node in sorted(view.boxes)
    ]
    norms = list(map(fraction_text, view.norms))
    return {"p": fraction_text(view.p), "k": view.k, "norms": norms, "boxes": nodes}


def _weights(
    tree: ImportedTree,
    rows: int,
    y: Any,
    sample_weight: Weights,
    criterion: str | None,
    numbers: Numbers | None,
) -> list[int]:
    """Each row's mass, in integers. Of the criterion, only its kind of response matters."""
    criterion = tree.criterion or criterion
    if criterion not in CRITERIA:
        criterion = "gini" if tree.labels else "squared_error"
    sample = read_sample(tree, rows, y, sample_weight, criterion, numbers not in (None, "exact"))
    if sample.costs is None:
        return sample.weights
    totals = sample.class_weights(range(rows))
    ratio = sample.costs.prior_f * totals[1] / ((1 - sample.costs.prior_f) * totals[0])
    units = ratio.numerator, ratio.denominator
    return [w * units[c] for w, c in zip(sample.weights, sample.responses, strict=True)]


def _daughters(tree: ImportedTree, index: int, box: Box) -> dict[int, Box]:
    if not isinstance(fork := tree.nodes[index], Fork):
        return {}
    relation, value = tree.faces[index]
    sides = (fork.left, relation), (fork.right, _OPPOSITE[relation])
    return {i: part for i, side in sides if (part := box.intersect(fork.axis, side, value))}


class _Marginal:
    """Hᵢ (3.01) of a weighted column."""

    def __init__(self, column: Column, weights: Sequence[int]) -> None:
        pairs = sorted(zip(column.sortable(), weights, strict=True))
        self._values = [value for value, _ in pairs]
        self._up_to = list(accumulate((weight for _, weight in pairs), initial=0))
        self._holds_doubles = column.numbers != "exact"

    def __call__(self, end: End) -> Fraction:
        if isinstance(end, Infinity):
            return Fraction(end.sign > 0)
        # Where the values are doubles, so is every face.
        count = bisect_right(self._values, float(end) if self._holds_doubles else end)
        return Fraction(self._up_to[count], self._up_to[-1])
