"""Overlaps and gaps among many basic boxes at once: the fast path for checking a partition.

The ends of all the boxes cut space into a grid, and each box is a block of whole cells.
Disjoint blocks inside a domain cover it just when they have as many cells as it has.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import prod
from operator import or_
from typing import TypeAlias

from partition_ref.boxes.basic_box import BasicBox
from partition_ref.boxes.interval import Interval
from partition_ref.exact.numbers import Point

Block: TypeAlias = tuple[range, ...]


class Grid:
    """The cells marked out by some non-empty basic boxes."""

    def __init__(self, pieces: Sequence[BasicBox]) -> None:
        self._edges = [
            sorted({edge for piece in pieces for edge in piece.side(i)}) for i in pieces[0].axes
        ]
        self._ranks = [{edge: rank for rank, edge in enumerate(edges)} for edges in self._edges]

    def first_overlap(self, pieces: Sequence[BasicBox]) -> tuple[int, int] | None:
        """The positions of two pieces that share a point, if any do."""
        blocks = [self._block(piece) for piece in pieces]
        # Bit j of meets[i] stays set while piece j, an earlier one, meets piece i on every axis.
        meets = [(1 << i) - 1 for i in range(len(blocks))]
        for axis, edges in enumerate(self._edges):
            starting, stopping = [0] * len(edges), [0] * len(edges)
            for i, block in enumerate(blocks):
                starting[block[axis].start] |= 1 << i
                stopping[block[axis].stop] |= 1 << i
            started, stopped = list(accumulate(starting, or_)), list(accumulate(stopping, or_))
            for i, block in enumerate(blocks):
                meets[i] &= started[block[axis].stop - 1] & ~stopped[block[axis].start]
        return next(((mask.bit_length() - 1, i) for i, mask in enumerate(meets) if mask), None)

    def gap(self, domain: BasicBox, disjoint: Sequence[BasicBox]) -> Point | None:
        """A point of the domain in none of the disjoint pieces, if there is one."""
        blocks = [self._block(piece) for piece in disjoint]
        suspect = self._block(domain)
        if _is_covered(suspect, blocks):
            return None
        for axis in domain.axes:
            while len(span := suspect[axis]) > 1:
                lower, upper = (
                    (*suspect[:axis], half, *suspect[axis + 1 :])
                    for half in (span[: len(span) // 2], span[len(span) // 2 :])
                )
                suspect = upper if _is_covered(lower, blocks) else lower
        return tuple(
            Interval(edges[span.start], edges[span.stop]).member()
            for edges, span in zip(self._edges, suspect, strict=True)
        )

    def _block(self, piece: BasicBox) -> Block:
        return tuple(
            range(*(ranks[edge] for edge in piece.side(i))) for i, ranks in enumerate(self._ranks)
        )


def _is_covered(target: Block, disjoint: Iterable[Block]) -> bool:
    def cells_shared(block: Block) -> int:
        spans = zip(target, block, strict=True)
        return prod(max(0, min(x.stop, y.stop) - max(x.start, y.start)) for x, y in spans)

    return sum(map(cells_shared, disjoint)) == cells_shared(target)
