"""A split in JSON, as both the form of a tree and the form of a model write it."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from partition_ref.data.columns import Numbers
from partition_ref.data.json_text import choice_member, member, number_json
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import integer, rational
from partition_ref.gordon_olshen.trees.split import COMPARISONS, Exact
from partition_ref.models.fork import FORK_RELATIONS, SIDES, Band, Fork
from partition_ref.models.precision import WIDTHS, float_from

FORK_KEYS = (
    *("axis", "relation", "threshold", "categories", "ends", "left", "right", "missing"),
    *("numbers", "band"),
)
_NOT_FINITE = re.compile("[+-]?(inf|infinity|nan)", re.IGNORECASE)


def check_keys(parent: object, known: Collection[str]) -> None:
    if not isinstance(parent, Mapping):
        raise InputError(f"{shown(parent)} should be an object")
    if unknown := [key for key in parent if key not in known]:
        raise InputError(f"the key {shown(unknown[0])} is not one of {', '.join(known)}")


def number_from(value: object, name: str, numbers: Numbers) -> Exact:
    """A finite number: exactly as it is written, or correctly rounded to the format `numbers`."""
    exact = rational(value, name)
    return exact if numbers == "exact" else float_from(value, name, numbers)


def extended_from(value: object, name: str, numbers: Numbers) -> Exact:
    """A number, an infinity or NaN."""
    if isinstance(value, (str, float)) and _NOT_FINITE.fullmatch(str(value)):
        return float(value)
    return number_from(value, name, numbers)


def number_text(value: Exact | str) -> str:
    return str(value) if isinstance(value, (float, str)) else number_json(value)


def fork_from(
    entry: Any, dimension: int, nodes: int, numbers: Numbers, thresholds: Numbers
) -> Fork:
    """Read a split.

    Rows are cast to `numbers`, and the split's values are rounded to `thresholds`.
    """
    if numbers == "exact" and any(entry.get(key) for key in ("categories", "numbers", "band")):
        raise InputError("'categories', 'numbers' and 'band' are for a library that holds floats")
    relation = choice_member(
        entry, "relation", COMPARISONS if numbers == "exact" else FORK_RELATIONS
    )
    key = _key_of_values(relation)
    for other in ("threshold", "categories", "ends"):
        if other != key and entry.get(other) is not None:
            raise InputError(f"the relation {relation!r} takes {key!r}, and not {other!r}")
    values = [member(entry, key, object)] if key == "threshold" else member(entry, key, list)
    band = None
    if (stated := member(entry, "band", dict, None)) is not None:
        check_keys(stated, Band._fields)
        low, high = (float_from(member(stated, end, object), end) for end in ("low", "high"))
        band = Band(low, high, choice_member(stated, "side", SIDES))
    left, right = (integer(member(entry, side, object), side, 0, nodes - 1) for side in SIDES)
    return Fork(
        integer(member(entry, "axis", object), "axis", 0, dimension - 1),
        relation,
        tuple(extended_from(x, key, thresholds) for x in values),
        left,
        right,
        None if entry.get("missing") is None else choice_member(entry, "missing", SIDES),
        numbers if entry.get("numbers") is None else choice_member(entry, "numbers", WIDTHS),
        band,
    )


def _key_of_values(relation: str) -> str:
    return (
        "threshold" if relation in COMPARISONS else "ends" if relation == "within" else "categories"
    )


def fork_json(fork: Fork, numbers: Numbers) -> dict[str, Any]:
    """A split as JSON. Its own format is left out if it is `numbers`, the document's default."""
    texts, band = list(map(number_text, fork.values)), fork.band
    members = {
        "axis": fork.axis,
        "relation": fork.relation,
        _key_of_values(fork.relation): texts[0] if fork.is_cut else texts,
        "left": fork.left,
        "right": fork.right,
        "missing": fork.missing,
        "numbers": None if fork.numbers == numbers else fork.numbers,
        "band": band and {"low": repr(band.low), "high": repr(band.high), "side": band.side},
    }
    return {key: value for key, value in members.items() if value is not None}
