"""What the columns of someone's table stand for, by their headings."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from partition_ref.errors import InputError, shown
from partition_ref.exact.rounding import Rounding
from partition_ref.files.sheet import Sheet
from partition_ref.files.sheet_numbers import is_number
from partition_ref.john.quantities import QUANTITIES
from partition_ref.tables.axis import AXES
from partition_ref.tables.cells import ENDS
from partition_ref.tables.table import check_axis_names


class Meaning(NamedTuple):
    """A quantity, and its rounding if the name is that of one end of an enclosure."""

    quantity: str
    rounding: Rounding | None = None


# Case matters for these alone: Δ is the distance, and δ is (2.14).
_SYMBOLS = {
    "Δ": "distance",
    "Delta": "distance",
    "Δ2": "distancesquared",
    "Delta2": "distancesquared",
    "P": "probability",
    "ρ": "rho",
    "δ": "delta",
    "η": "eta",
    "ζ": "zeta",
}
_STUBS = {name.replace("_", ""): name for name in (*AXES, "quantity", "rounding")}
_MEANINGS = {
    f"({entry.clause})": Meaning(entry.name) for entry in reversed(list(QUANTITIES.values()))
} | {
    (name + ending).replace("_", ""): Meaning(name, rounding)
    for name in QUANTITIES
    for ending, rounding in [("", None), *ENDS.items()]
}


@dataclass
class Headings:
    """A sheet's columns by their parts, each under its heading in the file."""

    stubs: dict[str, str] = field(default_factory=dict)
    """The heading of each parameter, and of "quantity" and "rounding" if they have columns."""
    values: dict[str, Meaning | None] = field(default_factory=dict)
    """The columns to judge, with the quantity if the heading names one."""
    across: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For those of a pivoted table, a parameter and the text of its value."""
    unknown: list[str] = field(default_factory=list)


def meaning_of(name: str) -> Meaning | None:
    """The quantity with this name, symbol or clause in brackets.

    >>> meaning_of("Probability (low)"), meaning_of("(4.7)").quantity
    (Meaning(quantity='probability', rounding='down'), 'simple_bound')
    """
    key = _key(name)
    return _MEANINGS.get(key) or _MEANINGS.get(re.sub("[()]", "", key))


def headings_of(sheet: Sheet, given: Collection[str]) -> Headings:
    """Sort out a sheet's columns. `given` are the parameters whose values come from elsewhere."""
    found = Headings()
    names = list(sheet.columns)
    # A capital P is the dimension only where nothing else gives that.
    has_p = "p" in given or any(n != "P" and _key(n.partition("=")[0]) == "p" for n in names)
    for name in names:
        before, equals, after = name.partition("=")
        stub = "p" if name == "P" and not has_p else _STUBS.get(_key(before))
        if stub in AXES and equals:
            found.across[name], found.values[name] = (stub, after.strip()), None
        elif stub and stub in (*found.stubs, *given):
            raise InputError(f"{sheet.path}: the column {shown(name)} gives {stub} a second time")
        elif stub:
            found.stubs[stub] = name
        elif meaning := meaning_of(name):
            found.values[name] = meaning
        else:
            found.unknown.append(name)
    _place_unknown(found, {*found.stubs, *given})
    _check(sheet, found, {*found.stubs, *given})
    return found


def _place_unknown(found: Headings, known: set[str]) -> None:
    """Bare numbers head the one parameter that is lacking, and a lone column holds the values."""
    if found.values:
        return
    numbers = [name for name in found.unknown if is_number(name) or name.lower() == "inf"]
    lacking = [axis for axis in ("p", "n", "n1", "n2", "distance") if _completes(known, axis)]
    if numbers and lacking:
        found.across = {name: (lacking[0], name) for name in numbers}
        found.values = dict.fromkeys(numbers)
    elif len(found.unknown) == 1:
        found.values = dict.fromkeys(found.unknown)
    found.unknown = [name for name in found.unknown if name not in found.values]


def _completes(known: set[str], axis: str) -> bool:
    try:
        check_axis_names([*known, axis])
    except InputError:
        return False
    return axis not in known


def _check(sheet: Sheet, found: Headings, known: set[str]) -> None:
    present = f"{sheet.path} has the columns {', '.join(map(shown, list(sheet.columns)[:20]))}"
    for name in found.values or [""]:
        across = found.across.get(name, ("",))[0]
        if across in known:
            raise InputError(f"{sheet.path}: the column {shown(name)} gives {across} a second time")
        try:
            check_axis_names([*known, across])
        except InputError as error:
            raise InputError(f"{present}: {error}, in a column or as an option") from None
    if not found.values:
        raise InputError(f"{present}: name the one to judge after its quantity, as 'probability'")


def _key(name: str) -> str:
    bare = re.sub(r"[-\s_^\\${}#]", "", unicodedata.normalize("NFKC", name).replace("∆", "Δ"))
    return _SYMBOLS.get(bare, bare.lower())
