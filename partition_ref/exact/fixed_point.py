"""Complex numbers of size at most 1, as two integers in units of 2**−bits.

Errors are distances in the plane, in those units. The proofs are in
proofs_notes/12-proved-digits.md.
"""

from functools import lru_cache
from math import isqrt

from partition_ref.exact.ball import TooWide

# The real part, the imaginary part and the error.
Disc = tuple[int, int, int]

# Rounding in the Taylor sum costs at most 24 units, and the terms left out at most 2.
TAYLOR_ERROR = 26


def product(first: Disc, second: Disc, bits: int) -> Disc:
    """The product of two numbers whose true sizes are at most 1."""
    (a, b, r), (c, d, s) = first, second
    # |x′y′ − xy| ≤ r + s + rs, and the floors lose less than 1 + √2.
    return (a * c - b * d) >> bits, (a * d + b * c) >> bits, r + s + (r * s >> bits) + 3


def power(base: Disc, exponent: int, bits: int) -> Disc:
    """A positive whole power of a number whose true size is at most 1."""
    # While every error is below 2**(bits/2), error + 3 adds up over a product.
    error = exponent * (base[2] + 3) - 3
    if exponent < 1 or (exponent > 1 and error * error >> bits):
        raise TooWide
    a, b, _ = base
    x, y = a, b
    for digit in f"{exponent:b}"[1:]:
        x, y = (x + y) * (x - y) >> bits, x * y >> (bits - 1)
        if digit == "1":
            x, y = (x * a - y * b) >> bits, (x * b + y * a) >> bits
    return x, y, error


def exponential(x: int, y: int, bits: int) -> Disc:
    """exp(x + iy) for x ≤ 0: Taylor's series at a small fraction of the argument, squared back."""
    if x > 0:
        raise TooWide
    smallness = 2 + isqrt(bits) // 5
    halvings = max(0, (abs(x) + abs(y)).bit_length() - bits + smallness)
    guard = halvings + max(6, halvings + 12 - bits)
    fine = bits + guard
    small = taylor_sum(x << (guard - halvings), y << (guard - halvings), fine, smallness)
    a, b, error = power(small, 1 << halvings, fine)
    # The three floors lose less than 1 + √2.
    return a >> guard, b >> guard, (error >> guard) + 3


def taylor_sum(x: int, y: int, bits: int, smallness: int) -> Disc:
    """exp(z) for z = x + iy of size at most 2**−smallness ≤ ½.

    Horner's rule runs on a power of z, so that most terms cost only a short division.
    """
    largest = (1 << bits) >> smallness
    if bits < 6 or smallness < 1 or (abs(x) + abs(y) > largest and x * x + y * y > largest**2):
        raise TooWide
    terms = _terms_needed(smallness, bits)
    block = isqrt(terms // 2) + 1
    powers = [(1 << bits, 0), (x, y)]
    a, b = x, y
    for _ in range(block - 1):
        # Three long products in place of four: these are ax − by and ay + bx.
        shared = (a + b) * x
        a, b = (shared - b * (x + y)) >> bits, (shared + a * (y - x)) >> bits
        powers.append((a, b))
    x, y = a, b
    a = b = 0
    for n in range(terms, 0, -1):
        if not n % block:
            shared = (a + b) * x
            a, b = (shared - b * (x + y)) >> bits, (shared + a * (y - x)) >> bits
        c, d = powers[(n - 1) % block]
        a, b = a // n + c, b // n + d
    return a, b, TAYLOR_ERROR


@lru_cache(maxsize=1024)
def _terms_needed(smallness: int, bits: int) -> int:
    """The least n with 2**(−n · smallness)/n! ≤ 2**−bits."""
    n, divisor = 0, 1
    while divisor.bit_length() <= bits:
        n += 1
        divisor = divisor * n << smallness
    return n
