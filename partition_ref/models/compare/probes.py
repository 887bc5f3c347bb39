"""Rows that expose wrong routing: on and beside every threshold, and in each leaf's corners."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from partition_ref.data.columns import nearest_single
from partition_ref.data.containers import plain
from partition_ref.errors import InputError
from partition_ref.exact.numbers import items
from partition_ref.models import doubles
from partition_ref.models.categories import is_text
from partition_ref.models.compare.shared_probes import shared_probes
from partition_ref.models.domain import Domain, with_known_codes
from partition_ref.models.doubles import Doubles
from partition_ref.models.fork import Fork
from partition_ref.models.imported import ImportedTree
from partition_ref.models.model import Model
from partition_ref.models.precision import Width, check_numbers, next_single
from partition_ref.models.readers.model_sources import tree_or_model
from partition_ref.models.readers.sklearn_nodes import categories_of
from partition_ref.models.readers.sources import import_tree
from partition_ref.models.rows import Accepts, PastableRow
from partition_ref.models.sampling import values_near

THOROUGH_PROBES = 5000
_LARGEST_SINGLE = next_single(math.inf, -1)


def probes(
    tree: Any, *, missing: bool = False, numbers: Width = "float64", thorough: bool = False
) -> list[list[float]]:
    """Rows of doubles on and beside each split's face, and at opposite corners of each leaf.

    `tree` is a tree or a whole model. If a port splits a leaf further, it separates that leaf's two
    corners. Each value is finite after the library's cast, and a float32 if `numbers` says so. With
    `missing`, each split that has a side for NaN, and each leaf, also gets a row with NaN.

    Unless `thorough`, only a model's first trees are probed so, until there are 5,000 rows. Each
    split of the others is reached with the nearest value on each side of its face, and with NaN, in
    rows that test many splits at once.

    >>> from partition_ref.testing import probes
    >>> fork = {"axis": 0, "relation": "<", "threshold": 1, "left": 1, "right": 2}
    >>> stump = {
    ...     "format": "partition-ref-imported-tree", "version": 1, "features": 1,
    ...     "numbers": "float64", "nodes": [fork, {}, {}],
    ... }
    >>> [x for (x,) in probes(stump) if abs(x - 1) < 1e-9]
    [0.9999999999999999, 1.0, 1.0000000000000002]
    """
    check_numbers(numbers)
    source = _tree_or_model(tree)
    if isinstance(source, Model) and numbers == "float32":
        source = source.given_as(numbers)
    trees = source.trees if isinstance(source, Model) else (source,)
    accepts = source.accepts if isinstance(source, Model) else (Accepts(),) * source.dimension
    held = {x.numbers for tree in trees for x in tree.forks} | {x.precision.numbers for x in trees}
    is_single = "float32" in (numbers, *held)
    wanted = Accepts(_LARGEST_SINGLE if is_single else sys.float_info.max, missing)
    columns = [own.intersection(wanted).members() for own in accepts]
    if isinstance(source, Model) and any(map(is_text, source.codes)):
        columns = with_known_codes(source, columns)  # No other number stands for a text.
    # Libraries add up their input to look for NaN, and would warn if the corners overflowed.
    far = nearest_single(1e30) if numbers == "float32" else 1e30 if is_single else 1e300
    rows: dict[tuple[float, ...], None] = {}
    waiting = iter(trees)
    for each in waiting:
        rows |= dict.fromkeys(_rows(each, columns, far, numbers == "float32"))
        if len(rows) >= THOROUGH_PROBES and not thorough and isinstance(source, Model):
            domain = Domain(tuple(with_known_codes(source, columns)))
            domain = domain.on_singles() if numbers == "float32" else domain
            rows |= dict.fromkeys(shared_probes(waiting, domain))
    return [list(row) for row in rows] or [[0.0] * source.dimension]


def assert_same_leaves(
    tree: Any, apply: Callable[[list[list[float]]], Iterable[Any]], *, missing: bool = False
) -> None:
    """Fail unless `apply(rows)` gives each probe's leaf, as a position in the tree's nodes.

    If `apply` is itself a tree of cuts on single columns, that settles every row within ±10³⁰.
    For a whole model, each row has a leaf in each tree, as in `Model.apply`.
    The probes are those of `tree`.

    >>> from partition_ref.testing import assert_same_leaves
    >>> leaf = {
    ...     "format": "partition-ref-imported-tree", "version": 1, "features": 1,
    ...     "numbers": "float64", "nodes": [{}],
    ... }
    >>> assert_same_leaves(leaf, lambda rows: [0 if x < 7 else 1 for (x,) in rows])
    Traceback (most recent call last):
    AssertionError: 1 of 3 probes go astray. This one belongs in leaf 0, but apply gives 1: ...
    """
    __tracebackhide__ = True
    source = _tree_or_model(tree)
    rows = probes(source, missing=missing, thorough=True)
    theirs = call_on_rows(apply, rows, "apply", "leaves")
    if isinstance(source, Model):
        theirs = [tuple(flattened(leaves)) for leaves in theirs]
    wrong = [x for x in zip(rows, source.apply(rows), theirs, strict=True) if x[1] != x[2]]
    if wrong:
        row, ours, other = wrong[0]
        raise AssertionError(
            f"{len(wrong)} of {len(rows)} probes go astray. This one belongs in leaf {ours}, but "
            f"apply gives {other}:\nX = [{PastableRow(row)}]"
        )


def call_on_rows(
    function: Callable[[list[list[float]]], Any], rows: list[list[float]], name: str, noun: str
) -> list[Any]:
    """Call a user's function on a copy of the rows, and check that it gives one answer for each."""
    given = items(plain(function([list(row) for row in rows])), f"the result of {name}")
    if len(given) != len(rows):
        raise InputError(f"{name} gave {len(given)} {noun} for {len(rows)} rows")
    return given


def flattened(answer: Any) -> list[Any]:
    """One row's answer as a flat list, whether it came as a number, an array or nested lists."""
    answer = plain(answer)
    return (
        [y for x in answer for y in flattened(x)] if isinstance(answer, list | tuple) else [answer]
    )


def _tree_or_model(source: Any) -> ImportedTree | Model:
    """Import a source.

    A lone tree with text categories becomes a `Model`, which keeps the labels.
    """
    is_tree = hasattr(source, "splitter") and not any(categories_of(source)[1])
    return import_tree(source) if is_tree else tree_or_model(source)


def _rows(
    tree: ImportedTree, columns: Sequence[Doubles], far: float, singles: bool
) -> Iterator[tuple[float, ...]]:
    nearest = cache(partial(doubles.nearest, singles=singles))
    waiting = [(0, list(columns))]
    while waiting:
        index, spans = waiting.pop()
        row = [nearest(span, 0.0) for span in spans]
        if not isinstance(fork := tree.entries[index], Fork):
            yield from (tuple(nearest(span, end) for span in spans) for end in (-far, far))
            gaps = (doubles.holds(span, doubles.NAN) for span in spans)
            yield tuple(math.nan if gap else x for gap, x in zip(gaps, row, strict=True))
            continue
        axis, near = fork.axis, values_near(fork)
        values = sorted(set(map(nearest_single, near) if singles else near))
        for value in [*values, math.nan] if fork.missing else values:
            if doubles.holds(columns[axis], doubles.key_of(value)):
                yield (*row[:axis], value, *row[axis + 1 :])
        for child, side in zip((fork.right, fork.left), fork.sides()[::-1], strict=True):
            span = doubles.intersection(spans[axis], side)
            if doubles.on_singles(span) if singles else span:
                waiting.append((child, [*spans[:axis], span, *spans[axis + 1 :]]))
