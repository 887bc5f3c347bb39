"""What the columns of someone's table stand for, by their headings."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from partition_ref.catalogue.family import Family, FamilyQuantity, Parameter
from partition_ref.data.sheet import Sheet
from partition_ref.data.sheet_numbers import is_number
from partition_ref.errors import InputError, shown
from partition_ref.exact.rounding import Rounding
from partition_ref.tables.cells import ENDS
from partition_ref.tables.latex_reader import plain

INFINITE = re.compile(r"\+?(?:inf|infinity|∞|oo)", re.IGNORECASE)
_HEXADECIMAL = "_hex"
_SIDES = ("tails", "sides", "sided")
# These head a column of values, but leave its quantity open.
_OPEN = re.compile(r"expected|p\.?val(ue)?s?|pr\(>.*\)|crit(ical)?(values?)?")


class Meaning(NamedTuple):
    """A quantity, and its rounding if the name is that of one end of an enclosure."""

    quantity: str
    end: Rounding | None = None


class Headings:
    """A sheet's columns by their parts. `given` are parameters whose values come from elsewhere."""

    def __init__(self, sheet: Sheet, family: Family, given: Collection[str]) -> None:
        self.keys: dict[str, str] = {}
        """The heading of each parameter, and of "quantity" and "rounding" if they have columns."""
        self.values: dict[str, Meaning | None] = {}
        """The columns to judge, with the quantity if the heading names one."""
        self.across: dict[str, tuple[str, str]] = {}
        """For those of a pivoted table, a parameter and the text of its value."""
        self.unknown: list[str] = []
        self.family = family
        # Case matters in symbols alone: Δ is not δ.
        named: list[Parameter | FamilyQuantity] = [*family.parameters, *family.quantities]
        self._symbols = {
            _bare(plain(symbol) + ending): _bare(entry.name + ending)
            for entry in reversed(named)
            for symbol in filter(None, [entry.latex, *entry.aliases])
            for ending in ("", *ENDS)
        }
        self._words = {key.lower(): x for key, x in self._symbols.items() if len(key) > 3}
        self._meanings = {
            _bare(quantity.name + ending): Meaning(quantity.name, end)
            for quantity in family.quantities
            for ending, end in [("", None), *ENDS.items()]
        }
        self._sort(sheet, given)
        known = {*self.keys, *given}
        if not self.values:
            self._place_unknown(known)
        self._check(sheet, known)

    def meaning(self, name: str) -> Meaning | None:
        """The quantity with this name, symbol or clause: "Probability (low)", "P" or "(4.7)"."""
        return self._meanings.get(re.sub("[()]", "", self.folded(name)))

    def folded(self, name: str) -> str:
        """A heading in lower case, without spaces, and with a name in place of any symbol."""
        bare = _bare(name.removesuffix(_HEXADECIMAL))
        return (self._symbols.get(bare) or self._words.get(bare.lower(), bare)).lower()

    def _sort(self, sheet: Sheet, given: Collection[str]) -> None:
        names = [*(parameter.name for parameter in self.family.parameters), "quantity", "rounding"]
        keys = {_bare(name): name for name in names}
        # In a table of tests, "two-sided" is a value of `alternative`, and no quantity.
        words = {word for parameter in self.family.parameters for word in parameter.words}
        words = words if "alpha" in {*given, *map(self.folded, sheet.columns)} else set()
        present = {*given, *(keys.get(self.folded(n.partition("=")[0])) for n in sheet.columns)}
        for heading in sheet.columns:
            before, equals, after = heading.partition("=")
            key = keys.get(self.folded(before))
            if key is None and keys.get(heading.lower()) not in present:
                key = keys.get(heading.lower())  # P is the parameter p, if nothing else gives that.
            if key in names[:-2] and equals:
                self.across[heading], self.values[heading] = (str(key), after.strip()), None
            elif key and heading.endswith(_HEXADECIMAL) and heading[:-4] in sheet.columns:
                continue  # `vectors --csv` writes each input both ways.
            elif key and key in (*self.keys, *given):
                raise _given_twice(sheet, heading, key)
            elif key:
                self.keys[key] = heading
            elif _OPEN.fullmatch(self.folded(heading)):
                self.values[heading] = None
            elif heading.lower() in _SIDES and "alternative" in names:
                raise InputError(
                    f"{sheet.path}: head the column {shown(heading)} 'alternative', and write "
                    "greater for one tail and two-sided for two"
                )
            elif (meaning := self.meaning(heading)) and heading.lower() not in words:
                self.values[heading] = meaning
            else:
                self.unknown.append(heading)

    def _place_unknown(self, known: set[str]) -> None:
        """Bare values head the one parameter that is lacking, and a lone column holds the cells."""
        for parameter in self.family.parameters:
            if parameter.words:
                headings = [x for x in self.unknown if x.lower() in parameter.words]
            else:
                headings = [x for x in self.unknown if is_number(x) or INFINITE.fullmatch(x)]
            is_lacking = parameter.name not in known and (parameter.words or not parameter.optional)
            if headings and is_lacking and not self._fault({*known, parameter.name}):
                self.across = {heading: (parameter.name, heading) for heading in headings}
                break
        self.values = dict.fromkeys(self.across or (self.unknown if len(self.unknown) == 1 else ()))
        self.unknown = [heading for heading in self.unknown if heading not in self.values]

    def _fault(self, names: set[str]) -> InputError | None:
        try:
            self.family.check_names(names)
        except InputError as error:
            return error
        return None

    def _check(self, sheet: Sheet, known: set[str]) -> None:
        present = f"{sheet.path} has the columns {', '.join(map(shown, list(sheet.columns)[:20]))}"
        if not self.values and (bare := next(filter(is_number, self.unknown), None)):
            present += f" (if {bare} is a parameter's value, head its column NAME={bare})"
        for heading in self.values or [""]:
            across = self.across.get(heading, ("",))[0]
            if across in known:
                raise _given_twice(sheet, heading, across)
            if fault := self._fault({*known, across}):
                raise InputError(f"{present}: {fault}, in a column or as an option")
        if not self.values:
            usual = self.family.quantities[0].name
            raise InputError(f"{present}: name the one to judge after its quantity, as {usual!r}")


def _given_twice(sheet: Sheet, heading: str, name: str) -> InputError:
    return InputError(f"{sheet.path}: the column {shown(heading)} gives {name} a second time")


def _bare(name: str) -> str:
    """A name without its spaces, subscripts and LaTeX."""
    return re.sub(r"[-\s_^\\${}#]", "", unicodedata.normalize("NFKC", name).replace("∆", "Δ"))
