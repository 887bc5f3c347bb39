"""Seeded random draws in integers, the same on every machine and every Python."""

import hashlib
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TypeVar

from partition_ref.exact.numbers import integer
from partition_ref.exact.text import fraction_text

Item = TypeVar("Item")


class Draws:
    """A stream of bits: SHA-256 of the seed, the purpose and a counter.

    The `random` module promises a stable stream for `random()` alone.

    >>> Draws(1).below(10**9) == Draws(1).below(10**9) != Draws(2).below(10**9)
    True
    """

    def __init__(self, seed: int, purpose: str = "") -> None:
        self._prefix = f"{fraction_text(integer(seed, 'seed'))}:{purpose}:".encode()
        self._blocks = 0
        self._pool = 0
        self._pooled_bits = 0

    def bits(self, count: int) -> int:
        """A uniform integer below 2**count."""
        while self._pooled_bits < count:
            block = hashlib.sha256(self._prefix + b"%d" % self._blocks).digest()
            self._pool |= int.from_bytes(block, "big") << self._pooled_bits
            self._pooled_bits += 256
            self._blocks += 1
        drawn = self._pool & ((1 << count) - 1)
        self._pool >>= count
        self._pooled_bits -= count
        return drawn

    def below(self, bound: int) -> int:
        """A uniform integer from 0 to bound − 1, by rejection."""
        if bound < 1:
            raise ValueError("there is nothing to draw from")
        while (drawn := self.bits((bound - 1).bit_length())) >= bound:
            pass
        return drawn

    def between(self, least: int, most: int) -> int:
        """A uniform integer from `least` to `most`, both included."""
        return least + self.below(most - least + 1)

    def chance(self, probability: Fraction) -> bool:
        """True with exactly this probability."""
        return self.below(probability.denominator) < probability.numerator

    def choice(self, options: Sequence[Item]) -> Item:
        """One of the options, each as likely."""
        return options[self.below(len(options))]

    def shuffled(self, members: Iterable[Item]) -> list[Item]:
        """The members in a uniformly random order."""
        order = list(members)
        for last in range(len(order) - 1, 0, -1):
            other = self.below(last + 1)
            order[last], order[other] = order[other], order[last]
        return order
