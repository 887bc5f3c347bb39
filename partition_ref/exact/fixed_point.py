"""Complex numbers of size at most 1, as two integers in units of 2**−bits.

Errors are distances in the plane, in those units. The proofs are in
proofs_notes/12-proved-digits.md.
"""

import math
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


def logarithm(x: int, y: int, bits: int) -> Disc:
    """The principal log w of w = x + iy, where x ≥ 0 and 1 ≤ max(x, |y|) < 2.

    For a guess g it is g + log(1 + r), with r = w·exp(−g) − 1. A poor guess costs only time.
    """
    if x < 0 or max(x, abs(y)).bit_length() != bits + 1:
        raise TooWide
    size, angle = _guess_of_logarithm(x, y, bits)
    a, b, error = exponential(-size, -angle, bits)
    a, b, error = ((x * a - y * b) >> bits) - (1 << bits), (x * b + y * a) >> bits, 3 * error + 2
    smallness = bits - (abs(a) + abs(b) + error).bit_length()
    if smallness < 2 or abs(angle) > 2 << bits:
        raise TooWide
    terms, c, d = bits // smallness, a, b
    for n in range(1, terms + 1):
        size, angle = size + c // n, angle + d // n
        c, d = (d * b - c * a) >> bits, -(c * b + d * a) >> bits
    # The slope of log(1 + r) is below 2, each term is within 4, and those left out are below 2.
    return size, angle, 2 * error + 4 * terms + 2


def _guess_of_logarithm(x: int, y: int, bits: int) -> tuple[int, int]:
    """From floats, or at a high precision from the logarithm at a sixth of the bits."""
    drop = max(0, bits - 52) if bits < 900 else bits - bits // 6
    near_x, near_y, scale = x >> drop, abs(y) >> drop, 1 << (bits - drop)
    if bits < 900:
        size = int(math.log(math.hypot(near_x, near_y) / scale) * scale)
        angle = int(math.atan2(near_y, near_x) * scale)
    else:
        size, angle, _ = logarithm(near_x, near_y, bits - drop)
    return max(0, size) << drop, (-angle if y < 0 else angle) << drop
