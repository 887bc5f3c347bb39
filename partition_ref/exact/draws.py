"""Seeded random draws in integers, the same on every machine and every Python.

Normal draws follow Karney, "Sampling exactly from the normal distribution" (2016), with uniform
numbers of 64 bits. They are only compared, so no logarithm or square root is rounded.
"""

import hashlib
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TypeVar

from partition_ref.exact.numbers import fraction_text, integer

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


# A draw is an odd multiple of 2**−SCALE_BITS.
SCALE_BITS = 65
_UNIFORM_BITS = SCALE_BITS - 1


def normal_draw(draws: Draws) -> Fraction:
    """A standard normal number, as the middle of its cell on a grid of step 2⁻⁶⁴.

    >>> float(normal_draw(Draws(1))) == float(normal_draw(Draws(1))) != float(normal_draw(Draws(2)))
    True
    """
    return Fraction(scaled_normal_draw(draws), 1 << SCALE_BITS)


def scaled_normal_draw(draws: Draws) -> int:
    """The same draw times 2**SCALE_BITS."""
    while True:
        # k gets weight exp(−k/2) exp(−k(k−1)/2), and then x gets exp(−x(2k+x)/2).
        k = 0
        while _chance_root_e(draws):
            k += 1
        if not all(_chance_root_e(draws) for _ in range(k * (k - 1))):
            continue
        x = draws.bits(_UNIFORM_BITS)
        if all(_chance_of_fraction(draws, k, x) for _ in range(k + 1)):
            size = (k << SCALE_BITS) + 2 * x + 1
            return size if draws.bits(1) else -size


def _chance_root_e(draws: Draws) -> bool:
    """True with chance exp(−½): a run that goes on with chance 1/(2n) at step n ends at odd n."""
    n = 1
    while not draws.below(2 * n):
        n += 1
    return n % 2 == 1


def _chance_of_fraction(draws: Draws, k: int, x: int) -> bool:
    """True with chance exp(−q), q = x(2k+x)/(2k+2): the same run, with chance q/n at step n."""
    threshold = x * ((2 * k << _UNIFORM_BITS) + x) >> _UNIFORM_BITS
    n = 1
    while draws.bits(_UNIFORM_BITS) * n * (2 * k + 2) < threshold:
        n += 1
    return n % 2 == 1
