"""Many points down a deep tree: the fast path, held to `DecisionTree.leaf_at`.

Follow the child with the most nodes from each node, and the tree falls into paths, of which a
point meets at most log₂ n. On a long path, one bisection on each axis finds where it turns off.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from partition_ref.gordon_olshen.trees.split import Exact, PartialPoint, Question
from partition_ref.gordon_olshen.trees.tree import DecisionTree, Node

_LONG_PATH = 32
DEEP_TREE = 500
"""Past this depth, `leaf_finder` may be quicker than sending all the rows down together."""


def leaf_finder(tree: DecisionTree[Any], points: int) -> Callable[[PartialPoint], int]:
    """A function from a point to its leaf's position, worth its making for so many points."""
    is_worth_it = tree.depth > _LONG_PATH and points * tree.depth > 4 * len(tree.nodes)
    shortcuts = (
        {path[0].index: _Shortcut(path) for path in _long_paths(tree)} if is_worth_it else {}
    )

    def find(x: PartialPoint) -> int:
        node: Node = tree.root
        while True:
            if node.index in shortcuts:
                node = shortcuts[node.index].last_node(x)
            if not node.children:
                return node.index
            node = tree.child_for(node, x)

    return find


def _long_paths(tree: DecisionTree[Any]) -> list[list[Node]]:
    """The paths, each from its top. A split of several questions ends one."""
    sizes: dict[int, int] = {}
    rising: dict[int, list[Node]] = {}
    for node in reversed(tree.depth_first):
        sizes[node.index] = 1 + sum(sizes[child] for child in node.children)
        goes_on = node.split and len(node.split.questions) == 1
        path = rising.pop(max(node.children, key=sizes.__getitem__)) if goes_on else []
        path.append(node)
        rising[node.index] = path
    return [path[::-1] for path in rising.values() if len(path) > _LONG_PATH]


class _Shortcut:
    def __init__(self, path: Sequence[Node]) -> None:
        self._path = path
        asked: dict[int, list[tuple[int, Question, int]]] = defaultdict(list)
        for step, (node, below) in enumerate(pairwise(path)):
            assert node.split
            asked[node.split.axis].append((step, node.split.questions[0], below.region))
        self._exits = {axis: _Exits(steps, len(path) - 1) for axis, steps in asked.items()}

    def last_node(self, x: PartialPoint) -> Node:
        """The last node of the path that a point at its top reaches."""
        return self._path[min(exits.step_of(x[axis]) for axis, exits in self._exits.items())]


class _Exits:
    """For each value on one axis, the first step at which it leaves the path, or else `end`.

    `asked` has each step that asks about the axis, its question, and the region that stays on.
    """

    def __init__(self, asked: Sequence[tuple[int, Question, int]], end: int) -> None:
        # As (value, relation), faces sort in their order on the axis. They part it into cells.
        self._faces = sorted({(x, relation) for _, q, _ in asked for relation, x in q.faces})
        self._steps = [end] * (len(self._faces) + 1)
        self._missing = next((step for step, q, stays in asked if q.missing != stays), end)
        staying = list(range(len(self._steps)))
        for step, question, stays in asked:
            cells = (bisect_right(self._faces, (x, relation)) for relation, x in question.faces)
            intervals = pairwise([0, *cells, len(self._steps)])
            for region, (first, after) in zip(question.regions, intervals, strict=True):
                if region != stays:
                    leaving = slice(bisect_left(staying, first), bisect_left(staying, after))
                    for cell in staying[leaving]:
                        self._steps[cell] = step
                    del staying[leaving]

    def step_of(self, x: Exact | None) -> int:
        return self._missing if x is None else self._steps[bisect_right(self._faces, (x, "<"))]
