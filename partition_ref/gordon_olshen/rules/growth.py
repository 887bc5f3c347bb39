"""The one growth loop, which every rule shares (4.03a, b)."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from partition_ref.data.categories import read_ordered
from partition_ref.data.columns import Column, Numbers, Rows, read_columns
from partition_ref.data.containers import are_arrays_faster
from partition_ref.data.labels import Classes, Label, read_labels
from partition_ref.exact.numbers import Number
from partition_ref.exact.planning import Progress
from partition_ref.gordon_olshen.measures.discrete import Counts
from partition_ref.gordon_olshen.rules.features import ColumnReading, Features
from partition_ref.gordon_olshen.rules.fictitious import Coordinate, checked_coordinates, lifted
from partition_ref.gordon_olshen.rules.growing import GrowingNode
from partition_ref.gordon_olshen.rules.listed import ListedData
from partition_ref.gordon_olshen.rules.node import NodeRecord, build_nodes
from partition_ref.gordon_olshen.rules.ranked import RankedData
from partition_ref.gordon_olshen.rules.rule import Rule, as_rule
from partition_ref.gordon_olshen.rules.rule1 import Rule1
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.gordon_olshen.scores.costs import EVEN_PRIOR, UNIT_LOSSES, Costs, Weighing
from partition_ref.gordon_olshen.trees.split import Plane


def fit(
    X: Rows,
    y: Any,
    rule: Rule | None = None,
    *,
    prior_f: Number = EVEN_PRIOR,
    losses: Iterable[Number] = UNIT_LOSSES,
    f_class: Label | None = None,
    rest: bool = False,
    fictitious: Iterable[Coordinate] = (),
    numbers: Numbers | None = None,
    progress: Progress | None = None,
) -> Tree:
    """Grow the canonical tree of a rule, Rule 1 by default, on rows X with two labels y.

    F is `f_class`, or else the label that sorts first; with `rest`, G is all the others.
    `prior_f` may be "sample". `numbers` reads X as another program's floats would hold it.
    `progress(done, total)` is called as the work goes on. A column of a frame may hold ordered
    categories, which are cut in their order.
    `fictitious` has further axes to cut (Section 5), as functions from a point to a number.

    >>> from partition_ref import Rule1, fit
    >>> print(fit([[1], [2], [3], [4]], "aabb", Rule1(k=3)))
    Rule 1 (4.03) with k = 3, p = 9/10, m = 2
    F is a, G is b
    #0 all: 2 F, 2 G; cut [small-side] (3.03) (3.04)
      #1 x0 <= 2: 2 F, 0 G -> a
      #2 x0 > 2: 0 F, 2 G -> b
    Norms (3.06): x0 1/2
    """
    rule = Rule1() if rule is None else as_rule(rule)
    sample = read_columns(read_ordered(X), numbers)
    labels = read_labels(y, len(sample))
    classes = Classes.among(labels, f_class, rest)
    is_f = classes.flags(labels)
    sizes = Counts(is_f.count(1), is_f.count(0))
    weighing = Weighing(Costs.of(prior_f, losses, sizes), sizes)
    raw = sample.columns
    coordinates = checked_coordinates(fictitious, len(raw))
    parameters = rule.parameters(sizes.total, len(raw) + len(coordinates))

    made = [lifted(x, coordinates)[len(raw) :] for x in sample.points()] if coordinates else []
    if progress:
        progress(0, sizes.total)
    data = ranked_data([*raw, *map(Column, zip(*made, strict=True))], is_f, weighing)
    root = GrowingNode.root(parameters, data.root(), len(data.axes))
    records, marginals = grow(rule, root, progress)

    readings = tuple(
        ColumnReading.learned(
            column, data.axes[i], (t for j, t in marginals if j == i), bool(coordinates)
        )
        for i, column in enumerate(raw)
    )
    features = Features(sample.names, readings, coordinates)
    nodes = build_nodes(records, marginals, weighing, parameters.p)
    return Tree(nodes, rule.filled(parameters), weighing.costs, classes, features, marginals)


def ranked_data(columns: Sequence[Column], is_f: bytes, weighing: Weighing) -> RankedData:
    """A sample on the fast path: in NumPy's arrays, if that is installed and worth its cost."""
    levels = [column.sortable() for column in columns]
    if not are_arrays_faster(len(is_f) * len(levels)):
        return ListedData(levels, is_f, weighing)
    from partition_ref.gordon_olshen.rules.arrayed import ArrayedData

    return ArrayedData(levels, is_f, weighing)


def grow(
    rule: Rule, root: GrowingNode, progress: Progress | None = None
) -> tuple[list[NodeRecord], dict[Plane, Fraction]]:
    """Take the rule's first choice at each node. Gives the nodes, and Ĥᵢ at each threshold."""
    records: list[NodeRecord] = []
    marginals: dict[Plane, Fraction] = {}
    waiting: list[tuple[int | None, GrowingNode]] = [(None, root)]
    settled = 0
    while waiting:
        parent, node = waiting.pop()
        region = node.path[-1].region if node.path else 0
        choice = None if node.must_stop else next(rule.choices(node), None)
        action = choice and (choice.split, choice.reason)
        records.append(NodeRecord(parent, region, node.box, node.sample.counts, action))
        if choice is None:
            settled += node.size
        else:
            marginals.update((plane, node.sample.marginal(*plane)) for plane in choice.split.planes)
            waiting += ((len(records) - 1, x) for x in reversed(node.daughters(choice)))
        if progress:
            progress(settled, root.size)
    return records, marginals
