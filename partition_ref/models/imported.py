"""Another library's tree, with all that the audit must know of how it was grown."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from partition_ref.criteria.costs import EVEN_PRIOR
from partition_ref.errors import InputError
from partition_ref.exact.text import printable
from partition_ref.models.precision import Comparison, Exact, Face, Precision
from partition_ref.models.stopping import Stopping
from partition_ref.samples.columns import (
    Columns,
    Rows,
    numbered_names,
    read_columns,
    without_missing,
)
from partition_ref.samples.labels import Label

Side: TypeAlias = Literal["left", "right"]

CRITERIA = ("gini", "squared_error", "ks", "stoller")
PAPER_CRITERIA = ("ks", "stoller")


class CannotJudgeError(InputError):
    """The audit has no exact verdict on this kind of tree or data, and so gives none."""

    code = "cannot-judge"


def cannot_judge(reasons: Iterable[str]) -> CannotJudgeError:
    return CannotJudgeError(f"the audit cannot judge {'; '.join(map(printable, reasons))}")


class Fork(NamedTuple):
    """A row goes to the node `left` if its value on `axis` stands in `relation` to `threshold`."""

    axis: int
    relation: Comparison
    threshold: Exact
    left: int
    right: int
    missing: Side | None = None


class Leaf(NamedTuple):
    says: Label | None = None


@dataclass(frozen=True, repr=False)
class ImportedTree:
    """What `import_tree` returns. The nodes keep the library's numbers, and the root is node 0."""

    nodes: tuple[Fork | Leaf, ...]
    dimension: int
    names: tuple[str, ...] | None = None
    criterion: str | None = None
    precision: Precision = field(default_factory=Precision)
    stopping: Stopping = field(default_factory=Stopping)
    classes: tuple[Label, ...] = ()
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

    @cached_property
    def faces(self) -> dict[int, Face]:
        """For each fork, the doubles that go left."""
        return {i: self.precision.face(fork.relation, fork.threshold) for i, fork in self.forks()}

    @property
    def labels(self) -> set[Label]:
        """Every label that the tree names."""
        said = (node.says for node in self.nodes if isinstance(node, Leaf))
        return {*self.classes, *(label for label in said if label is not None)}

    def axis_names(self, columns: Columns) -> tuple[str, ...]:
        return columns.names or self.names or numbered_names(self.dimension)

    def forks(self) -> Iterator[tuple[int, Fork]]:
        """Each fork with its position, depth first and left first."""
        waiting = [0]
        while waiting:
            if isinstance(node := self.nodes[index := waiting.pop()], Fork):
                yield index, node
                waiting += node.right, node.left

    def routed(self, columns: Columns) -> Columns:
        """Values as the faces take them: a library that works in floats meets text as doubles."""
        return read_columns(columns, "exact" if self.precision.numbers == "exact" else "float64")

    def apply(self, X: Rows) -> list[int]:
        """Each row's leaf, as a position in `nodes`. NaN goes where the library sends it."""
        filled, missing = without_missing(X)
        columns = self.routed(filled.select(self.names, self.dimension))
        if filled.names and self.names:
            axes = {filled.names.index(name): axis for axis, name in enumerate(self.names)}
            missing = {(row, axes[column]) for row, column in missing if column in axes}
        leaves = []
        for row, x in enumerate(zip(*(column.values for column in columns.columns), strict=True)):
            index = 0
            while isinstance(node := self.nodes[index], Fork):
                if (row, node.axis) not in missing:
                    is_left = self.faces[index].is_left(x[node.axis])
                elif node.missing:
                    is_left = node.missing == "left"
                else:
                    raise InputError(
                        f"row {row} (from 0) lacks a value that node {index} needs", "missing-value"
                    )
                index = node.left if is_left else node.right
            leaves.append(index)
        return leaves

    def predict(self, X: Rows) -> list[Label | None]:
        """What each row's leaf says. A leaf of a regression tree says None."""
        says = {i: node.says for i, node in enumerate(self.nodes) if isinstance(node, Leaf)}
        return [says[leaf] for leaf in self.apply(X)]

    def __repr__(self) -> str:
        return f"<ImportedTree: {len(self.nodes)} nodes on {self.dimension} axes>"
