"""Seeded standard normal draws in integer arithmetic, the same on every machine.

The method follows Karney, "Sampling exactly from the normal distribution" (2016), with uniform
numbers of 64 bits. It only compares them, so no logarithm or square root is rounded.
"""

from fractions import Fraction

from partition_ref.exact.draws import Draws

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
