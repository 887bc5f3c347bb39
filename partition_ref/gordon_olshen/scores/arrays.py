"""The scan with NumPy, which the rules and the audit share. It only discards cuts.

It takes all the nodes of one level of a tree at once. Running sums are kept in 64-bit integers, and
each cut gets an estimate of its score with a proved margin. A cut that the margin cannot rule out
is left to exact arithmetic, so no answer depends on whether NumPy is installed. The lemmas are in
proofs_notes/18-rounding-in-trees.md.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import compress
from operator import ne
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from partition_ref.data.columns import nearest_floats
from partition_ref.gordon_olshen.scores.presorted import Levels, gather

Array: TypeAlias = Any

_ONE = 2.0**60  # In a running sum, this integer stands for 1.


class RankedColumn(NamedTuple):
    """A column's rows by rising value, the rank of each among the `distinct` values, and those.

    Rows of equal value come in any order.
    """

    order: Array
    ranks: Array
    distinct: Levels

    @staticmethod
    def of(values: Levels) -> RankedColumn:
        if (held := _machine_numbers(values)) is None:
            return _ranked_objects(list(values))
        order, is_new = held.argsort(), np.ones(len(values), bool)
        held = held[order]
        is_new[1:] = held[1:] != held[:-1]
        held = held[is_new]
        distinct: Levels = array("d", held.tobytes()) if held.dtype == float else held.tolist()
        return RankedColumn(order, is_new.cumsum(dtype=np.int32) - 1, distinct)

    def by_row(self) -> Array:
        """Each row's rank."""
        ranks = np.empty_like(self.ranks)
        ranks[self.order] = self.ranks
        return ranks


def _ranked_objects(values: list[Any]) -> RankedColumn:
    """For values that no type of NumPy's holds exactly, such as decimals.

    Equal cells of a file share one object, so each object is sorted only once. Doubles only put
    them nearly in order, after which the exact sort has little to do.
    """
    identities = np.fromiter(map(id, values), np.uintp)
    _, firsts, object_of_row = np.unique(identities, return_index=True, return_inverse=True)
    objects = gather(values, firsts.tolist())
    # The first row's object stands for its equals, so that nothing depends on their addresses.
    nearly = np.lexsort((firsts, np.asarray(nearest_floats(objects, "float64"))))
    places = sorted(nearly.tolist(), key=objects.__getitem__)
    rising, by_object = gather(objects, places), np.empty(len(places), np.int32)
    is_new = [True, *map(ne, rising[1:], rising)]
    by_object[places] = np.cumsum(is_new) - 1
    order = (by_row := by_object[object_of_row]).argsort()
    return RankedColumn(order, by_row[order], list(compress(rising, is_new)))


def _machine_numbers(values: Levels) -> Array | None:
    """The values as doubles or as 64-bit integers, if they are all of one of those types."""
    if isinstance(values, array) or all(type(x) is float for x in values):
        return np.ascontiguousarray(values, np.float64)
    with suppress(TypeError, OverflowError):
        return np.asarray(array("q", values))
    return None


class Estimates(NamedTuple):
    """For the cut at each position, a number within its node's margin of a + b × its merit.

    The constants a and b > 0 are the same for all the cuts of a node.
    """

    values: Array
    margins: Array
    spacings: Array = 0.0
    """For each node, a lower bound on b × the difference between two unequal merits."""

    @property
    def are_contenders_tied(self) -> Array:
        """For each node, whether its spacing proves that all its contenders have equal merits."""
        return self.spacings >= 8 * self.margins


class Level:
    """Some nodes that share no row, and have `sizes` rows each, none 0.

    Each line of `rows` is a lane: the nodes one after another, with each node's rows by rising
    value on some axis. `ranks` has those values' ranks. The cut at a position sends the node's rows
    up to that one to the left.
    """

    def __init__(self, rows: Array, ranks: Array, sizes: Array) -> None:
        self.rows, self.ranks, self.sizes = rows, ranks, np.asarray(sizes, np.intp)
        self.members, self.starts = rows[0], self.sizes.cumsum() - self.sizes

    @staticmethod
    def sorting(members: Array, ranks: Array, sizes: Array) -> Level:
        """From the nodes' rows, one node after another, and their ranks in each lane."""
        nodes = np.arange(len(sizes), dtype=np.int64).repeat(sizes)
        order = (ranks + (nodes << 32)).argsort(axis=1)
        return Level(members[order], np.take_along_axis(ranks, order, axis=1), sizes)

    def kept(self, masks: Sequence[Array], sizes: Array) -> Level:
        """The positions of each mask in turn. A mask picks the same rows in every lane."""
        each = [mask.ravel().nonzero()[0].reshape(len(mask), -1) for mask in masks]
        places = each[0] if len(each) == 1 else np.hstack(each)
        return Level(self.rows.take(places), self.ranks.take(places), sizes)

    def spread(self, by_node: Array) -> Array:
        """Each node's number, at each of its positions."""
        return by_node.repeat(self.sizes, axis=-1)

    def totals(self, by_member: Array, ufunc: np.ufunc = np.add) -> Array:
        """For each node, the sum of its members' numbers, or their reduction by `ufunc`."""
        return ufunc.reduceat(by_member, self.starts, axis=-1)

    def in_lanes(self, by_member: Array) -> Array:
        """Each member's number, at its position in every lane."""
        by_row = np.empty(self.members.max() + 1, by_member.dtype)
        by_row[self.members] = by_member
        return by_row.take(self.rows)

    @cached_property
    def counts(self) -> Array:
        """How many rows are on the left of each position."""
        return np.arange(1, len(self.members) + 1) - self.spread(self.starts)

    def gaps(self) -> Array:
        """Whether each position is a cut: neither between equal values, nor its node's last."""
        is_cut = np.empty(self.ranks.shape, bool)
        np.less(self.ranks[:, :-1], self.ranks[:, 1:], out=is_cut[:, :-1])
        is_cut[:, self.starts - 1] = False
        return is_cut

    def running(self, terms: Array) -> Array:
        """The exact sum on each cut's left, in the terms' own type of integer.

        In each node, the absolute terms must add up to less than 2⁶², or 2³⁰ in 32 bits.
        """
        sums = self.in_lanes(terms)
        sums[:, self.starts[1:]] -= self.totals(terms)[:-1]
        return sums.cumsum(axis=1, dtype=sums.dtype, out=sums)

    def running_shares(self, terms: Array) -> Array:
        """`running`, for doubles whose absolute values add up to at most 2 in each node."""
        sums = self.running(np.rint(terms * _ONE).astype(np.int64)).ravel()
        # The doubles overwrite the integers, since filling a new array is as slow as the sums.
        shares = sums.view(np.float64)
        shares[:] = sums
        shares *= 1 / _ONE
        return shares.reshape(self.rows.shape)

    @cached_property
    def error(self) -> Array:
        """δ of Lemma 18.7: for each node, a bound on the error of a running sum of shares."""
        return (self.sizes + 8) * 2.0**-51

    def shares(self, amounts: Array) -> Array:
        """Each member's share of its node's total, or 0 if that is 0. The amounts are whole."""
        return amounts / self.spread(np.maximum(self.totals(amounts), 1))

    def left_shares(self, weights: Array) -> Array:
        """The share of its node's weight on each cut's left. With equal weights, in one lane."""
        if weights.min() == weights.max():
            return self.counts / self.spread(self.sizes)
        return self.running_shares(self.shares(weights))

    def contenders(self, estimates: Estimates, is_allowed: Array) -> Array:
        """Whether each cut is allowed and may be its node's best. One estimated at −∞ is not."""
        values, margins, _ = estimates
        caps = is_allowed - 0.5
        caps *= np.inf  # `where` is slow on an irregular mask.
        greatest = self.totals(np.minimum(values, caps, out=caps).max(axis=0), np.maximum)
        # Each of two estimates may be off by one margin, and the third covers this subtraction.
        return is_allowed & (values > self.spread(greatest - 3 * margins))


def variance_falls(level: Level, weights: Array, outputs: Sequence[Array]) -> Estimates:
    """The fall in variance, summed over at most 64 outputs (Lemma 18.8).

    The members' weights and responses are whole numbers below 2³⁰⁰, rounded to doubles.
    """
    shares = level.shares(weights)
    centred = [y - level.spread(level.totals(shares * y)) for y in outputs]
    largest, reach = (
        level.totals(np.abs(each).max(axis=0), np.maximum) for each in (outputs, centred)
    )
    largest = np.maximum(largest, 1)
    reach = reach + level.error * largest
    error, factors = level.error * (1 + largest / reach), shares / level.spread(reach)
    falls: Array = None
    for y in centred:
        with np.errstate(under="ignore"):
            sums = level.running_shares(factors * y)
        sums *= sums
        falls = sums if falls is None else np.add(falls, sums, out=falls)
    left = level.left_shares(weights)
    falls /= left * (1 - left) + level.spread(2 * error)
    with np.errstate(all="ignore"):
        spacings = 16 / (level.totals(weights) ** 5 * reach**2)
    return Estimates(falls, 20 * len(outputs) * error, spacings)


def distances(level: Level, weights: Array, is_f: Array, f_cost: Fraction) -> Estimates:
    """The merit of a `DistanceScan` whose costs are `f_cost` and 1 − `f_cost` (Lemma 18.8)."""
    cost, of_f = float(f_cost), weights * is_f
    with np.errstate(under="ignore"):
        terms = cost * level.shares(of_f) - (1 - cost) * level.shares(weights - of_f)
    sums = level.running_shares(terms)
    sums -= cost - 0.5
    return Estimates(np.abs(sums, out=sums), 2 * level.error)
