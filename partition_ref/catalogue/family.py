"""What a function of numbers declares: its parameters, its quantities and its operations."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple, TypeAlias

from partition_ref.data.containers import read_vector
from partition_ref.errors import InputError, InputTypeError, WorkLimitError, shown
from partition_ref.exact.numbers import End, Infinity, extended, items, number_text
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import Rounding
from partition_ref.limits import MAX_TABLE_PARAMETER_DIGITS

ParameterValue: TypeAlias = End | str
"""An exact number, one of a parameter's words, or the text of a list."""

_TOO_LONG = 10**MAX_TABLE_PARAMETER_DIGITS


class Parameter(NamedTuple):
    """One argument: a number that `check(text, name)` does not refuse, or else one of `words`.

    In someone else's table it may be headed by its name, its `latex` symbol or an alias.
    """

    name: str
    help: str
    latex: str
    check: Callable[[str, str], object] = extended
    words: Sequence[str] = ()
    aliases: Sequence[str] = ()
    optional: bool = False
    stands_for: Sequence[str] = ()  # The parameters that this one sets at once.
    is_list: bool = False  # Then all its numbers are one value, which is written [5 1 0.01].

    def read(self, given: object) -> ParameterValue:
        if self.is_list:
            numbers = [self._replace(is_list=False).read(x) for x in list_members(given)]
            return numbers[0] if len(numbers) == 1 else f"[{' '.join(map(value_text, numbers))}]"
        if not self.words:
            self.check(number_text(number := self.short(extended(given, self.name))), self.name)
            return number
        if (word := str(given).strip().lower()) not in self.words:
            raise InputError(f"{self.name} is {shown(given)}, but must be {_one_of(self.words)}")
        return word

    def short(self, number: End) -> End:
        """The number, unless it is too long to be written in every row."""
        if isinstance(number, Fraction) and max(map(abs, number.as_integer_ratio())) >= _TOO_LONG:
            raise InputError(
                f"a value of {self.name} is past the limit of {MAX_TABLE_PARAMETER_DIGITS:,} "
                "digits in its numerator or denominator",
                "past-limit",
            )
        return number


class FamilyQuantity(NamedTuple):
    """One value that a family gives. A bound is rounded `outward`, so that it stays a bound.

    In someone else's table it may be headed by its name, its `latex` symbol or an alias. An alias
    may be a clause, such as "(4.7)". The symbol heads its column in LaTeX, in math mode, so it
    must differ from the family's other symbols and aliases, hold no "=", and need no package.
    """

    name: str
    summary: str = ""
    outward: Rounding | None = None
    latex: str = ""
    aliases: Sequence[str] = ()


class Signature(NamedTuple):
    """A quantity as an operation of the oracle.

    Each of the `inputs` is the name or an alias of a parameter. Other parameters may be `fixed`.
    """

    name: str
    quantity: str
    inputs: Sequence[str]
    summary: str
    clause: str = ""
    fixed: Mapping[str, str] = {}


class UndefinedError(InputError):
    """Each value is legal alone, but together they define no number. A table marks the cell."""


@contextmanager
def marking_refusals() -> Iterator[None]:
    """Where each parameter is legal alone, a refusal concerns one cell, and not the whole table."""
    try:
        yield
    except InputError as error:
        if error.code == "past-limit":
            raise WorkLimitError(str(error)) from None
        raise UndefinedError(str(error), error.code) from None


@dataclass(frozen=True)
class Family(ABC):
    """Quantities that share their parameters. Workers import its class, so it needs a module."""

    name: ClassVar[str]
    parameters: ClassVar[Sequence[Parameter]]
    quantities: ClassVar[Sequence[FamilyQuantity]]
    groups: ClassVar[Mapping[str, Sequence[str]]] = {}  # Names for several quantities at once.
    counts: ClassVar[Collection[str]] = ()  # The quantities that are printed as whole numbers.
    caption: ClassVar[str | None] = None  # In LaTeX.
    command: ClassVar[str] = "dist"  # The command that prints single values.

    @abstractmethod
    def value(self, quantity: str, point: Mapping[str, ParameterValue]) -> Real:
        """One value. An infinite one raises an `InputError` with the code "not-finite"."""

    def signatures(self) -> Iterable[Signature]:
        """Its operations. By default each quantity is one, of the parameters that are required."""
        inputs = [parameter.name for parameter in self.parameters if not parameter.optional]
        for name, summary, *_ in self.quantities:
            yield Signature(f"{self.name}_{name}", name, inputs, summary)

    def extended_value(self, quantity: str, point: Mapping[str, ParameterValue]) -> Real | Infinity:
        """As `value`, but a family that knows the sign of an infinite value returns it."""
        return self.value(quantity, point)

    def check_names(self, names: Collection[str]) -> None:
        """Refuse parameters that do not make exactly one point."""
        for parameter in self.parameters:
            if not parameter.optional and parameter.name not in names:
                raise InputError(f"give `{parameter.name}`, {parameter.help}")

    def chosen(self, quantities: Sequence[str], names: Collection[str]) -> Sequence[str]:
        """The columns of a table with these parameters: those asked for, or else the usual one."""
        return quantities or [self.quantities[0].name]

    def likeliest(self, heading: str, point: Mapping[str, ParameterValue]) -> str | None:
        """The quantity that a heading such as "pvalue" suggests, though it does not settle it."""
        return None

    def rivals(self, point: Mapping[str, ParameterValue]) -> list[tuple[str, dict[str, str]]]:
        """What a cell at this point may hold: each quantity, with any parameter left unsaid."""
        return [(quantity.name, {}) for quantity in self.quantities]

    def captioned(self, quantities: Sequence[str]) -> str | None:
        """The caption of a table of these quantities."""
        summaries = ", and ".join(filter(None, (self.quantity(x).summary for x in quantities)))
        return f"{self.caption}: {summaries}" if self.caption and summaries else self.caption

    def revision(self, quantities: Collection[str], names: Collection[str]) -> str | None:
        """Goes into a journal's digest. Change it for any table whose cells are corrected."""
        return self.name

    def parameter(self, name: str) -> Parameter:
        known = {parameter.name: parameter for parameter in self.parameters}
        if name not in known:
            raise InputTypeError(f"{shown(name)} is not {_one_of(known)}: `family` is {self.name}")
        return known[name]

    def quantity(self, name: str) -> FamilyQuantity:
        """The quantity with this name, or the first with this clause."""
        key = name.strip().strip("()").replace("-", "_").lower()
        for quantity in self.quantities:
            if key == quantity.name or f"({key})" in quantity.aliases:
                return quantity
        names = ", ".join(quantity.name for quantity in self.quantities)
        raise InputError(
            f"there is no quantity {shown(name)}; choose from {names}", "unknown-quantity"
        )

    def quantity_names(self, quantities: str | Iterable[str]) -> list[str]:
        """The quantities given by name, clause or group (such as "bounds"), each once."""
        given = [quantities] if isinstance(quantities, str) else items(quantities, "quantities")
        words = [word.strip() for word in ",".join(map(str, given)).split(",")]
        names = [name for word in words for name in self.groups.get(word, [word])]
        return list(dict.fromkeys(self.quantity(name).name for name in names))

    def spelled_out(self, point: Mapping[str, ParameterValue]) -> dict[str, ParameterValue]:
        """The values in the declared order, with one that stands for several given to each."""
        given = (parameter for parameter in self.parameters if parameter.name in point)
        return {name: point[p.name] for p in given for name in p.stands_for or [p.name]}


def list_members(given: object) -> list[Any]:
    """The numbers of a list: a sequence, or text with commas or spaces between them."""
    if isinstance(given, str):
        return re.split(r"\s*[,;]\s*|\s+", given.strip().strip("[](),").strip())
    if isinstance(given, Iterable):
        return [x for member in read_vector(given, "a list") or [""] for x in list_members(member)]
    return [given]


def value_text(value: ParameterValue) -> str:
    return value if isinstance(value, str) else number_text(value)


def _one_of(names: Collection[str]) -> str:
    return f"one of {', '.join(names)}"
