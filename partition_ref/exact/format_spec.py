"""Python's format specifications, laid out as for a float but rounded only once."""

import re
from collections.abc import Callable
from decimal import Decimal

from partition_ref.errors import InputError, shown

_SPEC = re.compile(
    r"(?P<align>.?[<>=^])?(?P<sign>[-+ ]?)z?(?P<zero>0?)(?P<width>[0-9]*)(?P<grouping>[,_]?)"
    r"(?:\.(?P<precision>[0-9]+))?(?P<kind>[eEfFgG%]?)",
    re.DOTALL,
)


def formatted(spec: str, decimal: Callable[..., Decimal], plain: Callable[[], str]) -> str:
    """A number as `spec` asks, given its correct roundings and the text for a bare width."""
    parts = _SPEC.fullmatch(spec)
    if parts is None:
        raise InputError(f"the format {shown(spec)} is not one of e, f, g or %, such as '.4f'")
    align, sign, zero, width, grouping, precision, kind = parts.groups("")
    if not (sign or zero or grouping or precision or kind or align.endswith("=")):
        return format(plain(), f"{align or '>'}{width}")
    value, suffix = _digits(decimal, kind or "g", int(precision or 6))
    fill, align = align[:-1] or zero or " ", align[-1:] or ("=" if zero else ">")
    room = max(1, int(width or 0) - len(suffix))
    zeros = f"0{room}" if (fill, align) == ("0", "=") else ""  # These are grouped like digits.
    text = format(value, f"{sign}{zeros}{grouping and ','}f").replace(",", grouping) + suffix
    if align != "=":
        return format(text, f"{fill}{align}{width}")
    unsigned = text.lstrip("+- ")
    return text.removesuffix(unsigned) + fill * (room + len(suffix) - len(text)) + unsigned


def _digits(decimal: Callable[..., Decimal], kind: str, precision: int) -> tuple[Decimal, str]:
    """The digits to print, with their point in place, and the exponent or % that follows them."""
    if kind in "fF":
        return decimal(places=precision), ""
    if kind == "%":
        sign, digits, _ = decimal(places=precision + 2).as_tuple()
        return Decimal((sign, digits, -precision)), "%"
    count = precision + 1 if kind in "eE" else max(1, precision)
    value = decimal(digits=count)
    (sign, digits, _), exponent = value.as_tuple(), value.adjusted()
    suffix = f"{'E' if kind.isupper() else 'e'}{exponent:+03}"
    if kind in "eE":
        return Decimal((sign, digits, -precision)), suffix
    digits = tuple(bytes(digits).rstrip(b"\0")) or (0,)
    if -4 <= exponent < count:
        return Decimal((sign, digits, exponent + 1 - len(digits))), ""
    return Decimal((sign, digits, 1 - len(digits))), suffix
