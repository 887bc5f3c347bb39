"""π and log 2 as balls. The proofs are in proofs_notes/12-proved-digits.md."""

from functools import lru_cache

from partition_ref.exact.ball import Ball, TooWide


@lru_cache(maxsize=64)
def pi(bits: int) -> Ball:
    """π, by Machin's formula."""
    fine = rounded_up(bits)
    return Ball.of(16 * inverse_arctan(5, -1, fine) - 4 * inverse_arctan(239, -1, fine), bits)


@lru_cache(maxsize=64)
def root_pi(bits: int) -> Ball:
    return pi(bits).sqrt()


@lru_cache(maxsize=64)
def log_two(bits: int) -> Ball:
    """log 2 = 2 artanh(1/3)."""
    return Ball.of(2 * inverse_arctan(3, 1, rounded_up(bits)), bits)


def rounded_up(bits: int) -> int:
    """Room for one rounding per term, at a round precision so that the cache is used."""
    step = max(256, 1 << bits.bit_length() >> 4)
    return (bits + bits.bit_length() + 4 + step) // step * step


@lru_cache(maxsize=64)
def inverse_arctan(k: int, sign: int, bits: int) -> Ball:
    """Σ signⁿ/((2n+1) k^(2n+1)) for k ≥ 2: arctan(1/k) at sign −1, and artanh(1/k) at +1."""
    if k < 2:
        raise TooWide
    total, n, power = 0, 0, (1 << bits) // k
    while power:
        total += sign**n * (power // (2 * n + 1))
        n, power = n + 1, power // (k * k)
    # Each term is the floor of the true one, and those left out add up to less than 2.
    return Ball(total, n + 2, -bits, bits)
