"""Ordered categories, which a tree knows by their ranks: 0 for the lowest, then 1, 2 and so on.

The order is the one that the training data declare. Later rows are matched to it by their labels,
never by a frame's own codes, so it does not matter how their frame lists its categories.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

from partition_ref.data.cells import CellFault, UnusableCell, is_missing, read_cells
from partition_ref.data.columns import Categories, Column, Columns, Rows, read_columns, sources_of
from partition_ref.data.containers import Names, category_orders, plain
from partition_ref.data.spelling import matching_label
from partition_ref.errors import InputError, located, shown

_MISSING = CellFault(
    "which is a missing value",
    "Leave out its row, or fill in a category. One for missing values needs a place in the order "
    "when the tree is grown",
)


def read_ordered(X: Rows, known: Sequence[Categories] = (), names: Names = None) -> Columns:
    """A table as exact columns, with each ordered category replaced by its rank.

    The order is the one that X declares, unless a tree gives the `known` categories of each of its
    columns. These go by `names` if X has names too, and otherwise by position.

    >>> read_ordered([["high", 5], ["low", 6]], known=[("low", "mid", "high"), ()]).columns[0]
    Column(values=[2, 0], numbers='exact', categories=('low', 'mid', 'high'))
    """
    table = sources_of(X, "X")
    by_name = dict(zip(names, known, strict=True)) if names and table.names else None
    by_axis, columns = dict(enumerate(known)), []
    for axis, source in enumerate(table.columns):
        key: Any = table.names[axis] if table.names else axis
        with located(f"Column {shown(key)} cannot be used"):
            if known:
                order = by_name.get(key, ()) if by_name else by_axis.get(axis, ())
            else:
                order = _declared(source)
            try:
                columns.append(_ranked(source, order))
            except UnusableCell as found:
                message = found.message(f"X[{found.row}][{axis}]")
                raise InputError(message, found.fault.code) from None
    return read_columns(table._replace(columns=columns))


def checked_categories(labels: Iterable[object]) -> Categories:
    """Categories as the text by which a tree and its file know them. No two may be the same."""
    texts = tuple(map(str, labels))
    if len(set(texts)) < len(texts):
        raise InputError(f"the categories {shown(texts)} have a name twice: name each one once")
    return texts


def unknown_category(categories: Categories) -> CellFault:
    return CellFault(
        f"which is not among the ordered categories {shown(list(categories))}",
        "Give one of those by its name, or grow the tree with this one in its place among them",
        "unknown-category",
    )


def _declared(source: Any) -> Categories:
    """The order that a column declares. Numbers that are listed rising need none."""
    if isinstance(source, Column):
        return source.categories
    orders = category_orders(source)
    longest = max(orders, key=len, default=[])
    for order in orders:
        remaining = iter(longest)
        if not all(label in remaining for label in order):
            raise InputError(
                f"its chunks order their categories differently, as {shown(longest)} and "
                f"{shown(order)}. Give them all one dictionary"
            )
    with suppress(UnusableCell):
        if all(a < b for a, b in pairwise(map(Fraction, read_cells(longest, missing=False)))):
            return ()
    return checked_categories(longest)


def _ranked(source: Any, categories: Categories) -> Any:
    """A column as ranks among these categories. With none, it is left to be read as numbers."""
    if isinstance(source, Column):
        if source.categories == categories:
            return source
        own = source.categories
        source = [own[rank] for rank in source.values] if own else list(source.values)
    if not categories:
        return source
    cells, rank_of = plain(source), {label: rank for rank, label in enumerate(categories)}
    # A missing value is looked for first, since it makes pandas respell the other labels.
    for row, cell in enumerate(cells):
        if is_missing(plain(cell)):
            raise UnusableCell(_MISSING, row, cell)
    name_of, ranks = lru_cache(None, typed=True)(partial(matching_label, known=categories)), []
    for row, cell in enumerate(map(plain, cells)):
        # Text must match exactly, since "1.1" and "1.10" may be two categories.
        label = name_of(cell) if isinstance(cell, (int, float)) else str(cell)
        if label not in rank_of:
            raise UnusableCell(unknown_category(categories), row, cell)
        ranks.append(rank_of[label])
    return Column(ranks, categories=categories)
