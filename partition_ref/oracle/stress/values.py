"""Awkward numbers, columns and orders, from which the recipes build their inputs."""

import hashlib
import struct
from collections.abc import Iterable, Sequence
from fractions import Fraction
from operator import neg
from typing import Any

from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import number_text
from partition_ref.oracle.floats import DOUBLE, SINGLE

_MOST_WITH_LONG_TEXT = 400  # A number near either end of the doubles has hundreds of digits.


def text(x: int | float | Fraction) -> str:
    if isinstance(x, float):
        return f"{x:.{x.as_integer_ratio()[1].bit_length() - 1}f}"  # 2⁻ᵏ has k decimal places.
    return str(x) if isinstance(x, int) else number_text(x)


def texts(values: Sequence[Any]) -> list[str]:
    spelled = {x: text(x) for x in set(values)}
    return [spelled[x] for x in values]


def two_to(power: int) -> Fraction:
    return Fraction(2) ** power


class CaseDraws:
    """The random draws of one case, and its flags so far. Its numbers are all singles or doubles.

    `count` is roughly how many coordinates the case has. If they are many, long numbers are
    avoided.
    """

    def __init__(self, draws: Draws, count: int) -> None:
        self.draws, self.choice, self.between = draws, draws.choice, draws.between
        self.floats = draws.choice([SINGLE, DOUBLE, DOUBLE])
        self.is_small = count <= _MOST_WITH_LONG_TEXT
        self.is_huge = count > 25_000
        self.flags: dict[str, object] = {}

    def one_in(self, times: int) -> bool:
        return not self.draws.below(times)

    def sign(self) -> int:
        return self.choice([-1, 1])

    def below(self, bound: int, count: int) -> list[int]:
        """`count` integers below `bound`, drawn at once, since `Draws` would be slow."""
        stream = hashlib.shake_128(b"%d" % self.draws.bits(64)).digest(8 * count)
        return [x % bound for x in struct.unpack(f"<{count}Q", stream)]

    def permutation(self, count: int) -> list[int]:
        return sorted(range(count), key=self.below(2**30, count).__getitem__)

    def place(self, count: int) -> int:
        """An index that a loop in blocks may miss: at an end, or beside a power of 2."""
        edge = (1 << (count - 1).bit_length()) // self.choice([2, 2, 4]) - self.between(0, 1)
        anywhere = self.draws.below(count)
        last = count - 1
        place = self.choice([0, last, last, last - self.between(1, 3), edge, anywhere, anywhere])
        return max(0, place)

    def hair(self) -> Fraction:
        """A small power of 2 that can be added to 1 in these floats, with 10 bits to spare."""
        self.flags["near-tie"] = True
        most = self.floats.bits - 11
        return two_to(-self.between(self.choice([4, most - 8]), most))

    def spread(self, least: int, most: int) -> Fraction:
        """A log-uniform number from 2**least to 2**most. Some are whole numbers, or very nearly."""
        bits = self.choice([2, 5, self.floats.bits - 1])
        x: Fraction = (2**bits + self.draws.bits(bits)) * two_to(
            self.between(least, most - 1) - bits
        )
        if 1 <= x < 2**20 and self.one_in(2):
            return int(x) + (self.sign() * two_to(-30) if self.one_in(8) else Fraction(0))
        return x

    def ranks(self, count: int, ties: str) -> list[int]:
        """A column of small whole numbers, with ties of one kind."""
        if ties == "none":
            return self.permutation(count)
        if ties == "levels":
            levels = [x for x in (2, 3, 5, 12, 40, 257, 300, 1100, 5000) if x < count] or [2]
            return self.below(self.choice([*levels, count // 2 + 1]), count)
        if ties == "atom":  # As in a sparse column, most of the points share the middle value.
            rarity, levels_aside = self.choice([2, 5, 12, 40]), self.choice([1, 2, count // 4 + 1])
            column = self.below((2 * levels_aside + 1) * rarity, count)
            return [x if x <= 2 * levels_aside else levels_aside for x in column]
        column = self.permutation(count) if ties == "pair" else [1] * count
        if ties != "constant":
            column[self.place(count)] = column[0] if ties == "pair" else self.choice([0, 2])
        return column

    def scale(self, count: int) -> Sequence[int | float]:
        """`count` increasing floats, which replace the ranks 0, 1, 2 and so on."""
        bits, finest, top = self.floats.bits, self.floats.finest, self.floats.top
        ranks, centred = range(count), range(-(count // 2), count - count // 2)
        kinds = ["plain", "centred", "centred", "last-whole", "outlier"]
        kinds += [] if self.is_huge else ["close", "close", "adjacent", "scaled", "any-bits"]
        kinds += ["least", "greatest", "both-ends", "any-bits"] if self.is_small else []
        kind = self.choice(kinds)
        if kind in ("plain", "centred"):
            return ranks if kind == "plain" else centred
        self.flags["close-values" if kind in ("last-whole", "close", "adjacent") else "extreme"] = 1
        values: list[int | float]
        match kind:
            case "last-whole":
                values = [2 ** min(bits, self.choice([25, 32, 53])) - i for i in ranks]
            case "outlier":
                values = [*ranks[:-1], 2 ** self.choice([31, 32, 64, 100])]
            case "close" | "adjacent":
                gap = bits - 1 if kind == "adjacent" else self.between(12, bits - 2)
                unit = 2.0 ** self.choice([-gap, -gap, self.between(-60, 20)])
                values = [(2**gap + i) * unit for i in centred]
            case "scaled":
                unit = 2.0 ** self.choice([-60, -30, -12, 16, 32, 64])
                values = [i * unit for i in centred]
            case "least":
                values = [i * 2.0**finest for i in centred]
            case "greatest":
                values = [(2**bits - 1 - i) << top - bits for i in ranks]
            case "both-ends":
                values = [(-1) ** i * (2**bits - 1 - i) << top - bits for i in ranks]
            case _:
                values = list(self._any_bits(count))
        sign = self.sign()
        return sorted(values if sign > 0 else map(neg, values))

    def _any_bits(self, count: int) -> Iterable[float]:
        """Distinct floats of both signs, with every bit in use."""
        bits = self.floats.bits
        reach = self.choice([1, 20, self.floats.top - 4 if self.is_small else 4])
        lowest, slot = 2 ** (bits - 1), 2 ** (bits - 1) // count
        draws = zip(self.below(slot, count), self.below(4 * reach, count), strict=True)
        for i, (low_bits, code) in enumerate(draws):
            size = (lowest + i * slot + low_bits) / lowest * 2.0 ** (code // 2 - reach)
            yield -size if code % 2 else size

    def coordinates(self, ranks: Sequence[int]) -> list[str]:
        """The ranks as the text of floats in the same order. Some zeros are written "-0"."""
        scale = self.scale(max(ranks) + 1)
        spelled: Sequence[str] | dict[int, str]
        if isinstance(scale, range):
            spelled = list(map(str, scale))
        else:
            spelled = {rank: text(scale[rank] or 0) for rank in set(ranks)}
        column = list(map(spelled.__getitem__, ranks))
        if self.one_in(2):
            column[::2] = ["-0" if x == "0" else x for x in column[::2]]
        return column

    def order(self, key: Sequence[Any]) -> list[int]:
        """An order of the rows: random, or one that is a special or worst case for a sort."""
        kind = self.choice(["any", "any", "any", "rising", "falling", "nearly", "pipe", "runs"])
        if kind == "any":
            return self.permutation(len(key))
        rows = sorted(range(len(key)), key=key.__getitem__, reverse=kind == "falling")
        if kind == "nearly":
            rows.insert(self.place(len(rows)), rows.pop(len(rows) // 3))
        if kind in ("pipe", "runs"):
            return rows[::2] + rows[1::2][:: -1 if kind == "pipe" else 1]
        return rows
