"""Points on and beside every face, where a wrong < or a forgotten cast shows."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from partition_ref.errors import InputError
from partition_ref.exact.numbers import items
from partition_ref.models.imported import Fork, ImportedTree
from partition_ref.models.precision import next_single
from partition_ref.models.sources import import_tree
from partition_ref.samples.columns import nearest_double, nearest_single


def probes(tree: Any, *, missing: bool = False) -> list[list[float]]:
    """Rows of doubles that reach each fork, on its face and just to either side.

    Each is finite as the library holds it. With `missing`, a fork that has a side for missing
    values also gets a row with NaN.
    """
    imported = import_tree(tree)
    rows: dict[tuple[float, ...], None] = {}
    inside = {0: (0.0,) * imported.dimension}
    for index, fork in imported.forks():
        if (base := inside.pop(index, None)) is None:
            continue
        face, axis = imported.faces[index], fork.axis
        values = sorted(set(_around(imported, index, fork)))
        for value in [*values, math.nan] if missing and fork.missing else values:
            rows[_moved(base, axis, value)] = None
        # One daughter holds the base. The other, unless it is empty, holds the face's near side.
        lefts = [x for x in values if face.is_left(x)]
        nearest = {fork.left: lefts[-1:], fork.right: values[len(lefts) :][:1]}
        inside |= {child: _moved(base, axis, x[0]) for child, x in nearest.items() if x}
        inside[fork.left if face.is_left(base[axis]) else fork.right] = base
    return [list(row) for row in rows] or [[0.0] * imported.dimension]


def assert_same_leaves(
    tree: Any, apply: Callable[[list[list[float]]], Iterable[Any]], *, missing: bool = False
) -> None:
    """Fail unless `apply(rows)` gives each probe's leaf, as a position in the tree's nodes."""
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


def _around(tree: ImportedTree, index: int, fork: Fork) -> Iterator[float]:
    """The face, the stated threshold and the float32s nearest to it, each with its neighbours."""
    largest = sys.float_info.max
    face, stated = (
        max(-largest, min(nearest_double(x), largest))
        for x in (tree.faces[index].value, fork.threshold)
    )
    centres = [face, stated]
    if math.isfinite(near := nearest_single(stated)):
        centres += next_single(near, -1), near, next_single(near, 1)
    for centre in centres:
        for x in (math.nextafter(centre, -math.inf), centre, math.nextafter(centre, math.inf)):
            if math.isfinite(nearest_single(x) if tree.precision.numbers == "float32" else x):
                yield x


def _moved(row: tuple[float, ...], axis: int, value: float) -> tuple[float, ...]:
    return (*row[:axis], value, *row[axis + 1 :])
