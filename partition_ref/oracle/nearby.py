"""Cases that differ from a given one in a single number."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, TypeAlias

from partition_ref.data.columns import nearest_double
from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.numbers import number_text, rational
from partition_ref.exact.real import Real
from partition_ref.oracle.cases import Case

InputPath: TypeAlias = tuple[Any, ...]
"""A key of the input, and then positions in its lists."""
Held: TypeAlias = Callable[[Fraction], Fraction]

NUMBER_KINDS = ("number", "numbers", "rows", "rows_with_nulls", "samples")


def numbers_of(case: Case) -> dict[InputPath, Fraction]:
    """The finite numbers of an input, apart from those in boxes, measures and parameters."""

    def within(place: InputPath, value: Any) -> Iterator[tuple[InputPath, Fraction]]:
        if isinstance(value, list):
            for i, part in enumerate(value):
                yield from within((*place, i), part)
        elif value is not None and not value.endswith("inf"):
            yield place, rational(value)

    keys = (key for key, kind in case.operation.input_types.items() if kind in NUMBER_KINDS)
    return dict(pair for key in keys for pair in within((key,), case.input.get(key, [])))


def changed(case: Case, place: InputPath, number: Fraction) -> Case:
    def put(parent: Any, rest: InputPath) -> Any:
        if not rest:
            return number_text(number)
        copy = parent.copy()
        copy[rest[0]] = put(parent[rest[0]], rest[1:])
        return copy

    return Case(case.operation, put(case.input, place))


def is_fair(case: Case, held: Held) -> bool:
    """Whether a port can be asked a case.

    The input must be legal, and a real answer must be within the work limits and neither underflow
    nor overflow in the port's numbers.
    """
    try:
        if case.answer.error:
            return False
        true = case.answer.outputs[0]
        return not isinstance(true, Real) or held(rational(nearest_double(true))) != 0
    except (InputError, WorkLimitError):
        return False


def plainer_numbers(x: Fraction) -> list[Fraction]:
    """Simpler numbers to try in place of x, simplest first: fewer digits, or else smaller.

    >>> [number_text(y) for y in plainer_numbers(Fraction(2718))]
    ['0', '1', '2', '2000', '32', '2700', '2560', '2048', '2716']
    """
    size = abs(x.numerator).bit_length() - x.denominator.bit_length()
    sign, two = Fraction(-1 if x < 0 else 1), Fraction(2)
    digits = len(number_text(abs(int(x))))
    units = [two ** (size - bits) for bits in (0, 3, 9)]
    units += [Fraction(10) ** max(0, digits - kept) for kept in (1, 2, 4)]
    found = {0 * sign, sign, 2 * sign, sign * two ** (size // 2)}
    found |= {int(x / unit) * unit for unit in units}

    def plainness(y: Fraction) -> tuple[int, Fraction]:
        return len(number_text(abs(y)).rstrip("0")), abs(y)

    return sorted((y for y in found if plainness(y) < plainness(x)), key=plainness)


def plainest(case: Case, fails: Callable[[Case], bool], held: Held, trials: int) -> Case:
    """Shrink a failing case, by simplifying one number at a time while it still fails."""
    before = None
    while case is not before:
        before = case
        for place, x in numbers_of(case).items():
            for y in plainer_numbers(x):
                if (trials := trials - 1) < 0:
                    return case
                if held(y) == y and fails(trial := changed(case, place, y)):
                    case = trial
                    break
    return case
