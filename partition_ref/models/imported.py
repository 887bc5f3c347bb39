"""Another library's tree, with all that the audit must know of how it was grown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from partition_ref.criteria.costs import EVEN_PRIOR
from partition_ref.errors import InputError
from partition_ref.exact.numbers import Point, printable
from partition_ref.models.precision import Precision
from partition_ref.samples.columns import (
    Columns,
    Numbers,
    Rows,
    numbered_names,
    read_columns,
)
from partition_ref.samples.labels import Label
from partition_ref.trees.routing import leaf_finder
from partition_ref.trees.split import Exact, Face, FaceRelation, Split
from partition_ref.trees.tree import DecisionTree, Node

Side: TypeAlias = Literal["left", "right"]
SIDES: tuple[Side, Side] = ("left", "right")


class CannotJudgeError(InputError):
    """The audit has no exact verdict on this kind of tree or data, and so gives none.

    >>> from partition_ref import audit
    >>> sampled = {
    ...     "format": "partition-ref-imported-tree", "version": 1, "features": 1, "nodes": [{}],
    ...     "numbers": "exact", "criterion": "gini", "cannot_judge": ["sampled features"],
    ... }
    >>> audit(sampled, [[1], [2]], "ab")
    Traceback (most recent call last):
    partition_ref.models.imported.CannotJudgeError: the audit cannot judge sampled features
    """

    code = "cannot-judge"


def cannot_judge(reasons: Iterable[str]) -> CannotJudgeError:
    return CannotJudgeError(f"the audit cannot judge {'; '.join(map(printable, reasons))}")


class Fork(NamedTuple):
    """A split as its library states it: go `left` if x[axis] is in `relation` to `threshold`."""

    axis: int
    relation: FaceRelation
    threshold: Exact
    left: int
    right: int
    missing: Side | None = None


class Leaf(NamedTuple):
    says: Label | None = None
    value: tuple[Exact, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class ForkNode(Node):
    """A node with the `Fork` that its library states. Its `split` has the casts folded in."""

    split: Split
    axis: int
    relation: FaceRelation
    threshold: Exact
    left: int
    right: int
    missing: Side | None


@dataclass(frozen=True)
class Stopping:
    """When a library stops splitting, with scikit-learn's names and meanings.

    By default a tree is grown until its leaves are pure. The root has depth 0.
    """

    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    """With this, the leaf whose split gains most is always split first."""
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_samples_fraction_split: Exact = Fraction(0)
    min_samples_fraction_leaf: Exact = Fraction(0)
    min_weight_fraction_leaf: Exact = Fraction(0)
    min_impurity_decrease: Exact = Fraction(0)
    """The least gain, times the node's share of all the weight."""


@dataclass(frozen=True, repr=False)
class ImportedTree(DecisionTree[Node]):
    """What `import_tree` returns. The nodes keep the library's numbers, and the root is node 0."""

    dimension: int
    names: tuple[str, ...] | None = None
    criterion: str | None = None
    precision: Precision = field(default_factory=Precision)
    stopping: Stopping = field(default_factory=Stopping)
    classes: tuple[Label, ...] = ()
    """Every label that it was fitted on, if it says."""
    class_weight: Literal["balanced"] | tuple[tuple[Label, Exact], ...] = ()
    f_class: Label | None = None
    prior_f: Fraction | Literal["sample"] = EVEN_PRIOR
    losses: tuple[Fraction, ...] = (Fraction(1), Fraction(1))
    rows: int | None = None
    """How many rows of positive weight it was fitted on, if it says."""
    weight: Exact | None = None
    """What they weighed in all, if it says."""
    cannot_judge: tuple[str, ...] = ()
    """Whatever in its growth the audit must refuse."""

    @property
    def title(self) -> str:
        return "An imported tree"

    @property
    def axis_names(self) -> tuple[str, ...]:
        return self.names or numbered_names(self.dimension)

    @cached_property
    def faces(self) -> dict[int, Face]:
        """For each split, the doubles that go left."""
        return {x.index: x.split.questions[0].faces[0] for x in self.depth_first if x.split}

    @property
    def labels(self) -> set[Label]:
        """Every label that the tree names."""
        return {*self.classes, *(leaf.says for leaf in self.leaves if leaf.says is not None)}

    def routed(self, columns: Columns) -> Columns:
        """Values as the faces take them: a library that works in floats meets text as doubles."""
        numbers: Numbers = "exact" if self.precision.numbers == "exact" else "float64"
        return read_columns(columns, numbers, missing=True)

    def points(self, X: Rows, numbers: Numbers | None = None) -> list[Point]:
        return self.routed(read_columns(X, numbers).select(self.names, self.dimension)).points()

    def apply(self, X: Rows) -> list[int]:
        """Each row's leaf, as a position in `nodes`. NaN goes where the library sends it."""
        columns = self.routed(read_columns(X, missing=True).select(self.names, self.dimension))
        points = list(zip(*(column.values for column in columns.columns), strict=True))
        leaves: list[int] = []
        try:
            leaves += map(leaf_finder(self, len(points)), points)
        except InputError as error:
            message = str(error).replace("the point", f"row {len(leaves)} (from 0)")
            raise InputError(message, error.code) from None
        return leaves

    def predict(self, X: Rows) -> list[Label | None]:
        """What each row's leaf says. A leaf of a regression tree says None."""
        return [self.nodes[leaf].says for leaf in self.apply(X)]

    def __repr__(self) -> str:
        return f"<ImportedTree: {len(self.nodes)} nodes on {self.dimension} axes>"


def linked_nodes(stated: Sequence[Fork | Leaf], precision: Precision) -> tuple[Node, ...]:
    """A library's list of nodes, with the root first, once it is known to be a tree."""
    if not stated:
        raise InputError("'nodes' is empty, but needs at least a root")
    nodes: dict[int, Node] = {}
    waiting: list[tuple[int, int | None, int, int]] = [(0, None, 0, 0)]
    while waiting:
        index, parent, region, depth = waiting.pop()
        if index in nodes:
            raise InputError(f"node {index} is reached twice, so these nodes are no tree")
        place: dict[str, Any] = {"index": index, "parent": parent, "region": region, "depth": depth}
        if isinstance(entry := stated[index], Leaf):
            nodes[index] = Node(
                **place, split=None, children=(), says=entry.says, value=entry.value
            )
            continue
        split, children = _exact_split(entry, precision), (entry.left, entry.right)
        nodes[index] = ForkNode(
            **place, split=split, children=children, says=None, **entry._asdict()
        )
        waiting += (entry.left, index, 0, depth + 1), (entry.right, index, 1, depth + 1)
    if strays := set(range(len(stated))) - nodes.keys():
        raise InputError(f"node {min(strays)} is not below the root, which is node 0")
    return tuple(nodes[index] for index in range(len(stated)))


def _exact_split(fork: Fork, precision: Precision) -> Split:
    relation, value = precision.face(fork.relation, fork.threshold)
    missing = None if fork.missing is None else SIDES.index(fork.missing)
    return Split.cut(fork.axis, value, relation, missing)
