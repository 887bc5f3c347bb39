"""Any tree as Gordon and Olshen would see it: boxes, norms and quantile cuts."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any

from partition_ref.data.columns import Column, Columns, Numbers, Rows, read_columns
from partition_ref.data.labels import Weights, read_labels, read_outputs
from partition_ref.errors import InputError
from partition_ref.exact.numbers import Number, fraction_text, integer, printable
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.boxes.partition import Partition
from partition_ref.gordon_olshen.cuts.cases import quantile_level
from partition_ref.gordon_olshen.files.box_json import box_json
from partition_ref.gordon_olshen.rules.rule1 import Rule1
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.gordon_olshen.trees.norms import WeighedBoxes, splits_above
from partition_ref.gordon_olshen.trees.routing import leaf_finder
from partition_ref.gordon_olshen.trees.tree import DecisionTree
from partition_ref.limits import MAX_COUNT
from partition_ref.models.audit.sample import RowWeights, read_features, read_sample
from partition_ref.models.audit.wording import short_text
from partition_ref.models.criteria.cart import CRITERIA, Gini, SquaredError
from partition_ref.models.imported import ImportedTree
from partition_ref.models.readers.sources import any_tree


@dataclass(frozen=True, repr=False)
class PaperView:
    """A tree's boxes and their measures, keyed by node index. Unreachable nodes are left out."""

    names: tuple[str, ...]
    p: Fraction
    k: int
    leaves: tuple[int, ...]
    boxes: Mapping[int, Box]
    sizes: Mapping[int, int]
    masses: Mapping[int, Fraction]
    cases: Mapping[int, frozenset[str]]
    """For each split, those of (3.03), (3.04) and (3.05) that it satisfies."""
    quantile_cuts: Mapping[int, tuple[int, ...]]
    """How many of the splits above a node are quantile cuts, on each axis."""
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
    """The quantities of Proposition (4.01) for one of our trees, or any that `import_tree` takes.

    The measure gives each row its share of the weight; for a tree grown by the paper's criteria
    it is the mixture (2.22). By default k is that of Rule 1.
    `criterion` stands in for that of the `tree`.

    >>> from partition_ref import Rule1, fit, paper_view
    >>> X = [[1], [2], [3], [4]]
    >>> paper_view(fit(X, "aabb", Rule1(k=3)), X, "aabb").norms
    (Fraction(1, 2),)
    """
    model, level = any_tree(tree), quantile_level(p)
    weights: Sequence[int]
    if isinstance(model, Tree):
        if sample_weight is not None:
            raise InputError("one of our own trees weighs its rows by (2.22), and takes no weights")
        columns = Columns(tuple(map(Column, zip(*model.points(X, numbers), strict=True))))
        flags = model.classes.flags(read_labels(y, len(columns)))
        weights = [model.weighing.units[not is_f] for is_f in flags]
    else:
        columns = model.routed(read_columns(read_features(model, X, numbers)))
        weights = _weights(model, len(columns), y, sample_weight, criterion, numbers)
    sizes, masses = _contents(model, columns, weights)
    marginals = [_Marginal(column, weights) for column in columns.columns]
    boxes = model.boxes
    weighed = WeighedBoxes(boxes, masses, lambda plane: marginals[plane.axis](plane.threshold))
    cases = {
        x.index: weighed.cases(
            [i for i in (x.index, *x.children) if i in boxes], x.split.axis, level
        )
        for x in model.depth_first
        if x.split and x.index in boxes
    }
    above = [splits_above(model, axis, lambda x: bool(cases.get(x.index))) for axis in model.axes]
    leaves = tuple(leaf.index for leaf in model.leaves if leaf.index in boxes)
    k = Rule1().parameters(sizes[0], 1).k if k is None else integer(k, "k", least=1, most=MAX_COUNT)
    return PaperView(
        names=columns.names or model.axis_names,
        p=level,
        k=k,
        leaves=leaves,
        boxes=boxes,
        sizes=sizes,
        masses=masses,
        cases=cases,
        quantile_cuts={node: tuple(counts[node] for counts in above) for node in boxes},
        norms=tuple(weighed.norm(leaves, axis) for axis in model.axes),
    )


def _contents(
    tree: DecisionTree[Any], columns: Columns, weights: Sequence[int]
) -> tuple[dict[int, int], dict[int, Fraction]]:
    """For each reachable node, its count of rows of positive weight, and their share of weight."""
    sizes, totals = [0] * len(tree.nodes), [0] * len(tree.nodes)
    points = zip(*(column.sortable() for column in columns.columns), strict=True)
    for leaf, weight in zip(map(leaf_finder(tree, len(columns)), points), weights, strict=True):
        sizes[leaf] += weight > 0
        totals[leaf] += weight
    for node in tree.depth_first[:0:-1]:
        sizes[node.parent] += sizes[node.index]
        totals[node.parent] += totals[node.index]
    masses = {i: Fraction(totals[i], totals[0]) for i in tree.boxes}
    return {i: sizes[i] for i in tree.boxes}, masses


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
) -> Sequence[int]:
    """Each row's mass, as an integer. The criterion only decides how y is read and weighted."""
    kind = CRITERIA.get(
        tree.criterion or criterion or "", Gini() if tree.labels else SquaredError()
    )
    given = RowWeights.of(sample_weight, rows, numbers)
    sample = read_sample(tree, read_outputs(y, rows), given, kind, numbers)
    weights, (classes, *_) = sample.weights.counts, sample.responses.outputs
    if sample.costs is None:
        return weights
    (totals,) = sample.responses.part([row for row in range(rows) if weights[row]]).sums
    ratio = sample.costs.prior_f * totals[1] / ((1 - sample.costs.prior_f) * totals[0])
    units = ratio.numerator, ratio.denominator
    return [w * units[c] for w, c in zip(weights, classes, strict=True)]


class _Marginal:
    """The marginal distribution function Hᵢ (3.01) of a weighted column."""

    def __init__(self, column: Column, weights: Sequence[int]) -> None:
        pairs = sorted(zip(column.sortable(), weights, strict=True))
        self._values = [value for value, _ in pairs]
        self._up_to = list(accumulate((weight for _, weight in pairs), initial=0))
        self._holds_doubles = column.numbers != "exact"

    def __call__(self, end: Fraction) -> Fraction:
        # If the values are doubles then so is every threshold, and `float` loses nothing.
        count = bisect_right(self._values, float(end) if self._holds_doubles else end)
        return Fraction(self._up_to[count], self._up_to[-1])
