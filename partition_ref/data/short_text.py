"""A threshold for people to read: the shortest text that means the very same number."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from partition_ref.data.columns import nearest_double, nearest_single
from partition_ref.exact.numbers import fraction_text, number_text
from partition_ref.exact.real import Real

_SHORT_ENOUGH = 12
_NOTATIONS = {"fl": "the double", "fl32": "the float32"}


def short_text(value: Fraction) -> str:
    """A short decimal or ratio as it is; a long one in the shortest of its exact forms.

    fl(x) is the double nearest to x, and fl32(x) the float32. A long ratio hides its size, so
    its first digits follow it.

    >>> [short_text(Fraction(x)) for x in ("0.25", "1e-30", 0.1, 0.10000000149011612)]
    ['0.25', '1e-30', 'fl(0.1)', 'fl32(0.1)']
    >>> short_text(Fraction(10**19 + 1, 2**64))
    '10000000000000000001/2^64 ≈ 0.5421'
    """
    text = number_text(value)
    return text if len(text) <= _SHORT_ENOUGH else min(_forms(value, text), key=len)


def notation_notes(texts: str) -> list[str]:
    """Notes that explain fl and fl32, for whichever of them occurs in the text."""
    return [
        f"{name}(x) is {kind} nearest to x"
        for name, kind in _NOTATIONS.items()
        if re.search(rf"\b{name}\(-?\d", texts)
    ]


def _forms(value: Fraction, text: str) -> Iterator[str]:
    if "/" not in text:
        yield text
        mantissa, exponent = f"{Decimal(text):e}".split("e")
        yield f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}"
    ratio, bits = fraction_text(value), value.denominator.bit_length() - 1
    if len(ratio) > _SHORT_ENOUGH:
        if value.denominator == 2**bits:
            ratio = min(ratio, f"{ratio.partition('/')[0]}/2^{bits}", key=len)
        ratio += f" ≈ {Real(value).decimal(4).normalize():g}"
    yield ratio
    if (double := nearest_double(value)) == value:
        yield f"fl({double!r})"
        for digits in range(1, 10):
            # The decimal lies between these two doubles, so it rounds as both do.
            near = float(f"{double:.{digits}g}")
            sides = (math.nextafter(near, end) for end in (-math.inf, math.inf))
            if all(nearest_single(side) == double for side in sides):
                yield f"fl32({near!r})"
