"""One column, sorted once. From here on the fast path needs only integer ranks."""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, chain, compress, islice
from operator import ne
from typing import Any

from partition_ref.criteria.scan import gather
from partition_ref.exact.infinity import End, Infinity
from partition_ref.samples.columns import Column
from partition_ref.trees.split import Face


class RankedAxis:
    """`order` lists the rows by rising value; `ranks[row]` numbers its value among the distinct."""

    def __init__(self, column: Column) -> None:
        values = column.sortable()
        self._holds_doubles = column.numbers != "exact"
        order = sorted(range(len(values)), key=list(values).__getitem__)
        rising = gather(values, order)
        is_new = bytes(map(ne, islice(rising, 1, None), rising))
        distinct = compress(rising, chain([1], is_new))
        self._distinct: Sequence[Any] = (
            array("d", distinct) if self._holds_doubles else list(distinct)
        )
        self.order = array("I", order)
        self.ranks = ranks = array("I", self.order)
        for row, rank in zip(order, accumulate(is_new, initial=0), strict=True):
            ranks[row] = rank
        self.size = len(self._distinct)

    @property
    def has_ties(self) -> bool:
        return self.size < len(self.order)

    def value(self, rank: int) -> Fraction:
        return Fraction(self._distinct[rank])

    def ranks_up_to(self, threshold: End) -> int:
        """How many distinct values are at or below an infinite end or a value of this column."""
        if isinstance(threshold, Infinity):
            return self.size if threshold.sign > 0 else 0
        return bisect_right(self._distinct, float(threshold) if self._holds_doubles else threshold)

    def ranks_left_of(self, face: Face) -> int:
        """How many distinct values are on the left of a face at a value of this column."""
        return self.ranks_up_to(Fraction(face.value)) - (face.relation == "<")
