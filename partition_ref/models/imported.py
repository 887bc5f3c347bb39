"""A tree of another library: either one tree of a `Model`, or a lone tree for the audit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import compress
from operator import not_
from typing import Any, Literal, NamedTuple, TypeAlias, cast

from partition_ref.data.columns import (
    Columns,
    Numbers,
    Rows,
    numbered_names,
    read_columns,
)
from partition_ref.data.containers import are_arrays_faster
from partition_ref.data.labels import Label
from partition_ref.errors import InputError
from partition_ref.exact.numbers import Point, printable
from partition_ref.gordon_olshen.scores.costs import EVEN_PRIOR
from partition_ref.gordon_olshen.scores.definitions import Side
from partition_ref.gordon_olshen.trees.routing import DEEP_TREE, leaf_finder
from partition_ref.gordon_olshen.trees.split import Exact, Face, Split
from partition_ref.gordon_olshen.trees.tree import DecisionTree, Node
from partition_ref.models.fork import Fork, ForkRelation
from partition_ref.models.packed import Packed
from partition_ref.models.precision import Precision
from partition_ref.models.routings import Routings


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


class Leaf(NamedTuple):
    says: Label | None = None


class NodeStatistics(NamedTuple):
    """The statistics that a library stores at a node. A float may be an infinity or NaN."""

    value: Sequence[Exact] = ()
    """For each output in turn, its prediction or the shares of its classes."""
    impurity: Exact | None = None
    rows: int | None = None
    weight: Exact | None = None


ClassWeight: TypeAlias = Literal["balanced"] | tuple[tuple[Label, Exact], ...]


class TargetColumn(NamedTuple):
    """One column of y."""

    classes: tuple[Label, ...] = ()
    """The labels that the tree was fitted on, if it records them."""
    class_weight: ClassWeight = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class ForkNode(Node):
    """A split node. Its attributes are the library's test, and `split` is the exact equivalent."""

    split: Split
    axis: int
    relation: ForkRelation
    threshold: Exact | None
    """None if it splits by `categories`."""
    categories: tuple[Exact, ...]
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
    ccp_alpha: Exact = Fraction(0)
    """The cost of a leaf in cost-complexity pruning, in the same unit."""


@dataclass(frozen=True)
class Splitter:
    """Which cuts a library tries at a node, with scikit-learn's names and meanings."""

    max_features: int | None = None
    """How many axes a node draws, or None for all. It keeps drawing until one is not constant."""
    is_random: bool = False
    """Whether a node tries just one random cut on each axis."""
    monotonic_cst: tuple[int, ...] = ()
    """For each axis: 1 if the prediction must not decrease, −1 if it must not increase, else 0."""

    @property
    def tries_every_cut(self) -> bool:
        return not (self.max_features or self.is_random)


@dataclass(frozen=True, repr=False)
class ImportedTree(DecisionTree[Node]):
    """What `import_tree` returns, and what a `Model` is made of. The root is node 0."""

    nodes: tuple[Node, ...] = field(init=False, compare=False)
    """Built on first use, since building them takes longer than a whole comparison."""
    dimension: int
    entries: Sequence[Fork | Leaf] = ()
    """The nodes as the library states them."""
    stored: Sequence[NodeStatistics] = ()
    """A record for each node, or empty if the library stores none."""
    ids: tuple[int, ...] = ()
    """The library's own number for each node, or empty if it numbers them by position."""
    first_output: int = 0
    factor: float = 1.0
    """In a model, a leaf's values times this are added to the outputs from `first_output` on."""
    names: tuple[str, ...] | None = None
    criterion: str | None = None
    precision: Precision = field(default_factory=Precision)
    stopping: Stopping = field(default_factory=Stopping)
    splitter: Splitter = field(default_factory=Splitter)
    outputs: tuple[TargetColumn, ...] = (TargetColumn(),)
    f_class: Label | None = None
    prior_f: Fraction | Literal["sample"] = EVEN_PRIOR
    losses: tuple[Fraction, ...] = (Fraction(1), Fraction(1))
    rows: int | None = None
    """How many rows of positive weight the tree was fitted on, if it records that."""
    weight: Exact | None = None
    """The total weight of those rows, if the tree records it."""
    cannot_judge: tuple[str, ...] = ()
    """The features of its training, if any, because of which the audit must refuse the tree."""

    def __post_init__(self) -> None:
        # Only the trees of a model have `ids` and no labels. There may be thousands of them.
        if self.ids and isinstance(self.entries, tuple) and not self.labels:
            vars(self)["routings"] = Routings(self.entries)
            vars(self)["entries"] = Packed(self.entries, Leaf())
            vars(self)["stored"] = Packed(self.stored, NodeStatistics())

    def __getattr__(self, name: str) -> Any:
        if name != "nodes":
            raise AttributeError(name)
        return vars(self).setdefault(name, tuple(self._linked()))

    def _linked(self) -> Iterable[Node]:
        places: dict[int, dict[str, Any]] = {0: {"parent": None, "region": 0, "depth": 0}}
        nodes: dict[int, Node] = {}
        for index in depth_first_order(self.entries):
            entry, place = self.entries[index], places.pop(index)
            place["index"] = index
            if isinstance(entry, Leaf):
                value = tuple(self.stored[index].value) if self.stored else ()
                nodes[index] = Node(**place, split=None, children=(), says=entry.says, value=value)
                continue
            children = entry.left, entry.right
            nodes[index] = ForkNode(
                **place,
                split=entry.split(),
                children=children,
                says=None,
                axis=entry.axis,
                relation=entry.relation,
                threshold=entry.values[0] if entry.is_cut else None,
                categories=() if entry.is_cut else entry.values,
                left=entry.left,
                right=entry.right,
                missing=entry.missing,
            )
            for region, child in enumerate(children):
                places[child] = {"parent": index, "region": region, "depth": place["depth"] + 1}
        return map(nodes.__getitem__, range(len(nodes)))

    @property
    def title(self) -> str:
        return "An imported tree"

    @property
    def axis_names(self) -> tuple[str, ...]:
        return self.names or numbered_names(self.dimension)

    @cached_property
    def faces(self) -> dict[int, Face]:
        """The face of each split that has exactly one, by the node's position."""
        faces = {x.index: x.split.questions[0].faces for x in self.depth_first if x.split}
        return {index: own[0] for index, own in faces.items() if len(own) == 1}

    @cached_property
    def routings(self) -> Routings:
        """Tests check this fast path against `leaf_at`."""
        return Routings(self.entries)

    @property
    def leaf_values(self) -> dict[int, Sequence[Any]]:
        """What each leaf stores, by its position."""
        stored = self.stored
        values = stored.field(0) if isinstance(stored, Packed) else [x.value for x in stored]
        return dict(compress(enumerate(values), map(not_, self.routings.kinds)))

    @cached_property
    def leaf_widths(self) -> set[int]:
        """How many values its leaves have."""
        return set(map(len, self.leaf_values.values()))

    def leaf_of(self, keys: Sequence[int]) -> int:
        """The position of the leaf that a row reaches, given the keys of its doubles."""
        return self.routings.leaf_of(keys)

    @property
    def forks(self) -> list[Fork]:
        return [entry for entry in self.entries if isinstance(entry, Fork)]

    @property
    def labels(self) -> set[Label]:
        """Every label that the tree names for its first output."""
        said = {entry.says for entry in self.entries if isinstance(entry, Leaf)}
        return {*self.outputs[0].classes, *(label for label in said if label is not None)}

    def routed(self, columns: Columns) -> Columns:
        """The columns as the splits see them: rounded to doubles, unless the library is exact."""
        numbers: Numbers = "exact" if self.precision.numbers == "exact" else "float64"
        return read_columns(columns, numbers, missing=True)

    def points(self, X: Rows, numbers: Numbers | None = None) -> list[Point]:
        return self.routed(read_columns(X, numbers).select(self.names, self.dimension)).points()

    def apply(self, X: Rows) -> list[int]:
        """Each row's leaf, as a position in `nodes`. NaN goes where the library sends it."""
        columns = self.routed(read_columns(X, missing=True).select(self.names, self.dimension))
        values = [column.values for column in columns.columns]
        leaves: list[int] = []
        if self._takes_arrays(columns):
            from partition_ref.models.arrays import Matrix, Router

            for block in Router([self.routings]).leaves(Matrix.of_columns(values)):
                leaves += block[0].tolist()
            return leaves
        points = list(zip(*values, strict=True))
        try:
            leaves += map(leaf_finder(self, len(points)), points)
        except InputError as error:
            message = str(error).replace("the point", f"row {len(leaves)} (from 0)")
            raise InputError(message, error.code) from None
        return leaves

    def _takes_arrays(self, columns: Columns) -> bool:
        """Whether the rows are many, and are doubles of which the tree refuses none."""
        return (
            self.precision.numbers != "exact"
            and are_arrays_faster(len(columns) * self.dimension)
            and 10 * len(columns) > len(self.entries)
            and all(fork.missing or columns.columns[fork.axis].is_usable for fork in self.forks)
            and not self._is_deep
        )

    @cached_property
    def _is_deep(self) -> bool:
        """Whether the tree reaches the depth `DEEP_TREE`. Unlike `depth`, it builds no `nodes`."""
        level = [0]
        for _ in range(DEEP_TREE):
            forks = (x for x in map(self.entries.__getitem__, level) if isinstance(x, Fork))
            level = [child for fork in forks for child in (fork.left, fork.right)]
        return bool(level)

    def predict(self, X: Rows) -> list[Label | None]:
        """Each row's predicted label, or None in a regression or a tree with several outputs."""
        leaves = self.apply(X)
        labels = {leaf: cast(Leaf, self.entries[leaf]).says for leaf in set(leaves)}
        return list(map(labels.__getitem__, leaves))

    def __repr__(self) -> str:
        return f"<ImportedTree: {len(self.nodes)} nodes on {self.dimension} axes>"


def depth_first_order(entries: Sequence[Fork | Leaf]) -> list[int]:
    """The positions of the nodes in preorder. Raises an `InputError` unless they form a tree."""
    if not entries:
        raise InputError("'nodes' is empty, but needs at least a root")
    order, waiting, is_reached = [], [0], bytearray(len(entries))
    while waiting:
        order.append(index := waiting.pop())
        if not 0 <= index < len(entries):
            raise InputError(f"a node has the child {index}, but there is no such node")
        if is_reached[index]:
            raise InputError(f"node {index} is reached twice, so these nodes are no tree")
        is_reached[index] = True
        if isinstance(entry := entries[index], Fork):
            waiting += entry.right, entry.left
    if len(order) < len(entries):
        raise InputError(f"node {is_reached.index(False)} is not below the root, which is node 0")
    return order
