"""Whether one reply to one case is right, and if not, where it is wrong.

Every comparison is in rationals.
"""

import json
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from partition_ref.data.columns import Numbers
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import integer, number_text, rational
from partition_ref.exact.real import Real
from partition_ref.exact.rounding import decimal_text
from partition_ref.limits import MAX_CHECK_DIGITS
from partition_ref.oracle.cases import Case
from partition_ref.oracle.floats import DOUBLE, SINGLE, Floats, size_of
from partition_ref.oracle.operation import Copied

_DOUBLE_DIGITS = 17


@dataclass(frozen=True)
class Level:
    """The accuracy asked of a real: `ulps` units in the last place, or `digits` significant digits.

    With neither, the answer must round to the same float as the true value.
    """

    ulps: int | None = None
    digits: int | None = None

    def __post_init__(self) -> None:
        if self.ulps is not None and self.digits is not None:
            raise InputError("give `ulps` or `digits`, not both")
        if self.ulps is not None:
            object.__setattr__(self, "ulps", integer(self.ulps, "ulps", least=1, most=2**53))
        if self.digits is not None:
            object.__setattr__(self, "digits", integer(self.digits, "digits", 1, MAX_CHECK_DIGITS))

    def accepts(self, given: Fraction, true: Real, is_float: bool, floats: Floats) -> bool:
        if self.digits is None and self.ulps is None:
            return floats.nearest(given) == floats.nearest(true)
        if is_float and abs(given) < floats.least_normal and given == floats.nearest(true):
            return True  # A subnormal has too few digits to do better.
        if self.digits is None:
            tolerance = (self.ulps or 0) * floats.ulp(true)
        elif true.exact == 0:
            tolerance = Fraction(0)
        else:
            leading = size_of(true).decimal(1, rounding="down").adjusted()
            tolerance = Fraction(10) ** (leading + 1 - self.digits)
        # This settles most replies. To compare the real itself could take twice the digits.
        low, high = true.enclosure((self.digits or _DOUBLE_DIGITS) + 2)
        least, most = given - tolerance, given + tolerance
        return (least <= low and high <= most) or least <= true <= most

    def __str__(self) -> str:
        if self.digits is None:
            return "correctly rounded" if self.ulps is None else f"{self.ulps} ulps"
        return f"{self.digits} digits"


def _ulps_off(given: Fraction, true: Real, floats: Floats) -> Fraction:
    """An upper bound on the error in ulps, tight enough to report."""
    return max(abs(given - end) for end in true.enclosure(25)) / floats.ulp(true)


class Judgement(NamedTuple):
    fault: str | None
    ulps: Fraction | None = None
    """The largest error among the numbers that were judged at the level."""


_RIGHT = Judgement(None)


@dataclass(frozen=True)
class Standard:
    """The terms on which replies are judged.

    If the port's `numbers` are floats, even its rational answers are judged at the `level`.
    """

    level: Level = field(default_factory=Level)
    trees: Literal["canonical", "allowed"] = "canonical"
    numbers: Numbers = "exact"

    @property
    def floats(self) -> Floats:
        return SINGLE if self.numbers == "float32" else DOUBLE

    @property
    def advised(self) -> Level:
        """The level that careful code in the port's floats reaches."""
        return Level(digits=4 if self.numbers == "float32" else 9)

    def judge(self, case: Case, reply: Mapping[str, Any] | None) -> Judgement:
        if reply is None:
            return Judgement("there is no answer")
        due, error = case.answer.error, reply.get("error")
        if due or error is not None:
            got = "an answer" if error is None else f"the error {shown(error)}"
            wanted = f"the error {due!r}" if due else "an answer"
            return Judgement(None if error == due else f"got {got}, not {wanted}")
        if "output" not in reply:
            return Judgement("the reply has neither an output nor an error")
        output, output_fault = reply["output"], case.operation.output_fault
        is_tree = case.operation.output == "tree"
        if is_tree or not output_fault:
            tries = [self.compare(output, right) for right in case.answer.outputs]
            best = next((found for found in tries if not found.fault), tries[0])
            if not (best.fault and output_fault and self.trees == "allowed"):
                return best
        floats = None if self.numbers == "exact" else self.floats
        right = case.answer.outputs[0]
        # The canonical output needs no second proof. Unlike ==, the reprs tell True from 1.
        if not is_tree and repr(output) == repr(right) and (not floats or floats.holds_all(right)):
            return _RIGHT
        try:
            return Judgement(output_fault(case.input, output, floats))
        except InputError as malformed:
            return Judgement(f"output is {_spelled(output)}: {malformed}")

    def compare(self, given: Any, right: Any, place: str = "output") -> Judgement:
        """A port's output against one right output, in the form that `Answer` describes."""
        if type(right) in (str, int) and type(given) is type(right) and given == right:
            return _RIGHT  # Most values in a tree take this path, so it comes first.
        if isinstance(right, (Fraction, Real, Copied)):
            return self._compare_number(given, right, place)
        if isinstance(right, dict) and isinstance(given, Mapping):
            if absent := [key for key in right if key not in given]:
                return Judgement(f"{place} lacks {absent[0]!r}: it is {_spelled(given)}")
            return _combined([self.compare(given[k], right[k], f"{place}.{k}") for k in right])
        if isinstance(right, list):
            if not isinstance(given, (list, tuple)):
                return Judgement(f"{place} is {_spelled(given)}, not a list")
            pairs = enumerate(zip(given, right, strict=False))
            found = [self.compare(x, y, f"{place}[{i}]") for i, (x, y) in pairs]
            if len(given) != len(right):
                found.append(Judgement(f"{place} has {len(given)} entries, not {len(right)}"))
            return _combined(found)
        if isinstance(right, frozenset):
            right = sorted(right)
            given = sorted(given, key=shown) if isinstance(given, (list, tuple, Set)) else given
        is_right = isinstance(given, bool) == isinstance(right, bool) and given == right
        wanted = "an object" if isinstance(right, dict) else _spelled(right)
        return Judgement(None if is_right else f"{place} is {_spelled(given)}, not {wanted}")

    def _compare_number(self, given: Any, right: Fraction | Real | Copied, place: str) -> Judgement:
        is_float = self.numbers != "exact" or isinstance(given, float)
        try:
            value = rational(None if isinstance(given, bool) else given, place)
        except InputError:
            return Judgement(f"{place} is {_spelled(given)}, not a finite number")
        if is_float:
            # A float is printed in its shortest form, which is not its exact value.
            value = self.floats.nearest(value)
        if isinstance(right, Copied) or (isinstance(right, Fraction) and not is_float):
            exact = right.value if isinstance(right, Copied) else right
            is_right = value == exact
            return Judgement(
                None if is_right else f"{place} is {_spelled(given)}, not {number_text(exact)}"
            )
        true = Real.of(right)
        error = _ulps_off(value, true, self.floats)
        if self.level.accepts(value, true, is_float, self.floats):
            return Judgement(None, error)
        truth = decimal_text(true.decimal(max(20, (self.level.digits or 0) + 2)))
        if true.exact is not None and len(short := number_text(true.exact)) <= len(truth):
            truth = short
        return Judgement(f"{place} is {_spelled(given)}, not {truth} ({self.level})", error)


def _combined(found: list[Judgement]) -> Judgement:
    """The first fault among the judgements, with the largest of their errors."""
    if found.count(_RIGHT) == len(found):
        return _RIGHT
    errors = [ulps for _, ulps in found if ulps is not None]
    return Judgement(next((fault for fault, _ in found if fault), None), max(errors, default=None))


def _spelled(value: Any) -> str:
    """A value as JSON spells it, since most ports are not in Python; cut short."""
    try:
        text = (
            str(value) if isinstance(value, (Decimal, Fraction)) else json.dumps(value, default=str)
        )
    except (TypeError, ValueError):
        return shown(value)
    return text if len(text) <= 100 else f"{text[:97]}..."
