"""Brute force that shares no code with the package, and short ways to write a case."""

import re
from contextlib import contextmanager
from fractions import Fraction
from itertools import product

import pytest

import partition_ref as pr

# The strategies' ends are whole numbers from 0 to 3: this has each, and a point between each two.
LINE = [Fraction(i, 2) for i in range(-1, 8)]


def grid(dimension):
    return list(product(LINE, repeat=dimension))


def holds(region, x):
    """(2.02), read off the page."""
    return any(
        all(
            [a < t < b, a <= t < b, a < t <= b, a <= t <= b][r]
            for t, a, b, r in zip(x, piece.a, piece.b, piece.r, strict=True)
        )
        for piece in region.pieces
    )


def members(region):
    return {x for x in grid(len(region.a)) if holds(region, x)}


def basic(text):
    """A basic box from text such as "[0,1) {2}"."""
    sides = []
    for side in text.split():
        ends = side[1:-1].split(",")
        sides.append((ends[0], ends[-1], (side[0] in "[{") + 2 * (side[-1] in "]}")))
    return pr.BasicBox(*zip(*sides, strict=True))


def box(core, *subsides):
    return pr.Box(basic(core), map(basic, subsides))


@contextmanager
def refused(words, code=None, kind=pr.InputError):
    with pytest.raises(kind, match=re.escape(words)) as caught:
        yield caught
    assert code in (None, caught.value.code)
