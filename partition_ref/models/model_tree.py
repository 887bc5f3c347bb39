"""One tree of a model: the package's tree, with what its library calls each node."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

from partition_ref.errors import InputError, shown
from partition_ref.models.decision import Decision
from partition_ref.models.doubles import Doubles
from partition_ref.models.imported import ImportedTree, Leaf
from partition_ref.models.precision import Precision
from partition_ref.trees.split import Split
from partition_ref.trees.tree import Node


class Branch(NamedTuple):
    """A node that is no leaf, with its children as its reader numbers them."""

    decision: Decision
    left: int
    right: int


Step: TypeAlias = tuple[int, Doubles, Doubles, int, int]
"""A split's axis, the doubles that go left and right, and the positions of its two children."""


@dataclass(frozen=True, repr=False)
class ModelTree(ImportedTree):
    """A leaf's `value`, times `factor`, is added to the outputs from `output` on.

    The root is node 0, and a child comes after its parent.
    """

    decisions: tuple[Decision | None, ...] = ()
    ids: tuple[int, ...] = ()
    """The library's own number for each node."""
    output: int = 0
    factor: float = 1.0
    steps: Sequence[Step | None] = field(default=(), compare=False)
    """The splits again, as sets of doubles: the fast path, held to `leaf_at`."""

    @cached_property
    def leaf_values(self) -> dict[int, tuple[float, ...]]:
        return {x.index: x.value for x in self.nodes if not x.split}  # type: ignore[misc]

    def leaf_of(self, keys: Sequence[int]) -> int:
        """The position of the leaf that a row reaches, given the keys of its doubles."""
        steps, index = self.steps, 0
        while step := steps[index]:
            index = step[3] if bisect_right(step[1], keys[step[0]]) % 2 else step[4]
        return index

    def stated(self, index: int) -> Branch | Leaf:
        """A node, as `TreeBuilder.add` would read it."""
        node, decision = self.nodes[index], self.decisions[index]
        return Branch(decision, *node.children) if decision else Leaf(None, node.value)


class TreeBuilder:
    """Collects the trees of one model. Equal decisions share their faces."""

    def __init__(self, dimension: int) -> None:
        self.dimension = dimension
        self.trees: list[ModelTree] = []
        self._known: dict[Decision, tuple[Doubles, Doubles, Split]] = {}

    def add(
        self,
        read: Callable[[int], Branch | Leaf],
        root: int = 0,
        *,
        output: int = 0,
        factor: float = 1.0,
        name: Callable[[int], int] = int,
    ) -> None:
        """Walk a tree from its root. `name` gives the library's number for the reader's."""
        nodes: list[Node] = []
        decisions: list[Decision | None] = []
        steps: list[Step | None] = []
        seen = set()
        queue: list[tuple[int, int | None, int, int]] = [(root, None, 0, 0)]
        for index, (number, parent, region, depth) in enumerate(queue):
            entry = read(number)
            if isinstance(entry, Leaf):
                if not all(map(math.isfinite, entry.value)):
                    raise InputError(f"tree {len(self.trees)} has the leaf {shown(entry.value)}")
                split, children, value, decision, step = None, (), entry.value, None, None
            else:
                if number in seen:
                    raise InputError(
                        f"node {name(number)} of tree {len(self.trees)} is reached twice, so these "
                        "nodes are no tree"
                    )
                seen.add(number)
                decision, value, first = entry.decision, (), len(queue)
                left, right, split = self._known.get(decision) or self._learn(decision)
                children = (first, first + 1)  # type: ignore[assignment]
                step = (decision.axis, left, right, first, first + 1)
                queue += (entry.left, index, 0, depth + 1), (entry.right, index, 1, depth + 1)
            decisions.append(decision)
            steps.append(step)
            nodes.append(
                Node(
                    index=index,
                    parent=parent,
                    region=region,
                    depth=depth,
                    split=split,
                    children=children,
                    says=None,
                    value=value,
                )
            )
        if not math.isfinite(factor):
            raise InputError(f"tree {len(self.trees)} has the weight {factor}")
        self.trees.append(
            ModelTree(
                tuple(nodes),
                self.dimension,
                precision=Precision("float64"),
                cannot_judge=("a tree of an imported model",),
                decisions=tuple(decisions),
                ids=tuple([name(place[0]) for place in queue]),
                output=output,
                factor=factor,
                steps=steps,
            )
        )

    def _learn(self, decision: Decision) -> tuple[Doubles, Doubles, Split]:
        if not 0 <= decision.axis < self.dimension:
            raise InputError(
                f"tree {len(self.trees)} asks about column {decision.axis}, but the model has "
                f"{self.dimension} columns"
            )
        left, right = decision.sides()
        self._known[decision] = known = left, right, decision.split(left)
        return known
