"""Ways up and down a tree's flat list of nodes."""

from collections.abc import Iterator, Sequence

from partition_ref.exact.numbers import Point
from partition_ref.rules.node import Node, Step


def descent(nodes: Sequence[Node], x: Point) -> Iterator[Node]:
    """The nodes whose boxes hold an exact point, from the root down to a leaf."""
    yield (node := nodes[0])
    while node.step:
        region = node.step.split.region(x)
        yield (node := next(nodes[i] for i in node.children if nodes[i].region == region))


def lineage(nodes: Sequence[Node], node: Node) -> list[Node]:
    """The nodes from the root down to this one."""
    rising = [node]
    while (parent := rising[-1].parent) is not None:
        rising.append(nodes[parent])
    return rising[::-1]


def step_into(nodes: Sequence[Node], node: Node) -> Step | None:
    """The step that made a node. The root has none."""
    return None if node.parent is None else nodes[node.parent].step
