"""Points on and beside every face and in the corners of every leaf, where wrong routing shows."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from partition_ref.errors import InputError
from partition_ref.exact.numbers import items
from partition_ref.models.imported import ForkNode, ImportedTree
from partition_ref.models.precision import next_single
from partition_ref.models.sources import import_tree
from partition_ref.samples.columns import nearest_double, nearest_single
from partition_ref.trees.split import Face

_LARGEST_SINGLE = next_single(math.inf, -1)


class _Span(NamedTuple):
    """The values on one axis that reach a node: the doubles from `low` to `high`, and maybe NaN."""

    low: float
    high: float
    has_nan: bool

    def nearest(self, x: float) -> float:
        return min(max(x, self.low), self.high) if self.low <= self.high else math.nan


def probes(tree: Any, *, missing: bool = False) -> list[list[float]]:
    """Rows of doubles on and beside each split's face, and at opposite corners of each leaf.

    Any further split of a leaf parts its two corners. Each value is finite as the library holds
    it. With `missing`, each split that has a side for NaN, and each leaf, also gets a row with NaN.

    >>> fork = {"axis": 0, "relation": "<", "threshold": 1, "left": 1, "right": 2}
    >>> stump = {
    ...     "format": "partition-ref-imported-tree", "version": 1, "features": 1,
    ...     "numbers": "float64", "nodes": [fork, {}, {}],
    ... }
    >>> [x for (x,) in probes(stump) if abs(x - 1) < 1e-9]
    [0.9999999999999999, 1.0, 1.0000000000000002]
    """
    imported = import_tree(tree)
    is_single = imported.precision.numbers == "float32"
    largest = _LARGEST_SINGLE if is_single else sys.float_info.max
    # Libraries add up their input to look for NaN, and would warn if the corners overflowed.
    far = 1e30 if is_single else 1e300
    reaching = {0: [_Span(-largest, largest, missing)] * imported.dimension}
    rows: dict[tuple[float, ...], None] = {}
    for node in imported.depth_first:
        if (spans := reaching.pop(node.index, None)) is None:
            continue
        row = [span.nearest(0.0) for span in spans]
        if not isinstance(node, ForkNode):
            for end in -far, far:
                rows[tuple(span.nearest(end) for span in spans)] = None
            gaps = (math.nan if span.has_nan else x for span, x in zip(spans, row, strict=True))
            rows[tuple(gaps)] = None
            continue
        face, axis = imported.faces[node.index], node.axis
        values = sorted(set(_around(imported, face, node)))
        for value in [*values, math.nan] if missing and node.missing else values:
            rows[(*row[:axis], value, *row[axis + 1 :])] = None
        for child, span in zip(node.children, _divided(spans[axis], face, node), strict=True):
            if span.low <= span.high or span.has_nan:
                reaching[child] = [*spans[:axis], span, *spans[axis + 1 :]]
    return [list(row) for row in rows]


def assert_same_leaves(
    tree: Any, apply: Callable[[list[list[float]]], Iterable[Any]], *, missing: bool = False
) -> None:
    """Fail unless `apply(rows)` gives each probe's leaf, as a position in the tree's nodes.

    If `apply` is itself a tree of cuts on single columns, that settles every row within ±10³⁰.

    >>> leaf = {
    ...     "format": "partition-ref-imported-tree", "version": 1, "features": 1,
    ...     "numbers": "float64", "nodes": [{}],
    ... }
    >>> assert_same_leaves(leaf, lambda rows: [0 if x < 7 else 1 for (x,) in rows])
    Traceback (most recent call last):
    AssertionError: 1 of 3 probes go astray. This one belongs in leaf 0, but apply gives 1: ...
    """
    __tracebackhide__ = True
    imported = import_tree(tree)
    rows = probes(imported, missing=missing)
    theirs = items(apply([list(row) for row in rows]), "the result of apply")
    if len(theirs) != len(rows):
        raise InputError(f"apply gave {len(theirs)} leaves for {len(rows)} rows")
    wrong = [x for x in zip(rows, imported.apply(rows), theirs, strict=True) if x[1] != x[2]]
    if wrong:
        row, ours, other = wrong[0]
        raise AssertionError(
            f"{len(wrong)} of {len(rows)} probes go astray. This one belongs in leaf {ours}, but "
            f"apply gives {other}:\nX = [{row}]".replace("nan", 'float("nan")')
        )


def _divided(span: _Span, face: Face, fork: ForkNode) -> tuple[_Span, _Span]:
    last_left = nearest_double(face.value)
    if not face.is_left(last_left):
        last_left = math.nextafter(last_left, -math.inf)
    first_right = math.nextafter(last_left, math.inf)
    return (
        _Span(span.low, min(span.high, last_left), span.has_nan and fork.missing == "left"),
        _Span(max(span.low, first_right), span.high, span.has_nan and fork.missing == "right"),
    )


def _around(tree: ImportedTree, face: Face, fork: ForkNode) -> Iterator[float]:
    """The face, the stated threshold and the float32s nearest to it, each with its neighbours."""
    largest = sys.float_info.max
    centres = [max(-largest, min(nearest_double(x), largest)) for x in (face.value, fork.threshold)]
    if math.isfinite(near := nearest_single(centres[1])):
        centres += next_single(near, -1), near, next_single(near, 1)
    for centre in centres:
        for x in (math.nextafter(centre, -math.inf), centre, math.nextafter(centre, math.inf)):
            if math.isfinite(nearest_single(x) if tree.precision.numbers == "float32" else x):
                yield x
