"""Every expected failure. Each has a stable `code` for programs and a message for people.

A message names an argument in backticks, as `drop` or `rest=True`. A command that has the option
shows it as its flag instead.
"""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager


class PartitionRefError(Exception):
    """The base of every error that this package raises on purpose.

    >>> from partition_ref import InputError
    >>> InputError("p is 0, but must be at least 1", "out-of-range").code
    'out-of-range'
    """

    code = "error"

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        if code is not None:
            self.code = code


class InputError(PartitionRefError, ValueError):
    """A value is malformed, out of range, or breaks a clause of a paper.

    >>> from partition_ref import rational
    >>> rational("two", "p")
    Traceback (most recent call last):
    partition_ref.errors.InputError: p is 'two', which is not a number
    """

    code = "bad-input"


class InputTypeError(InputError, TypeError):
    """A value is of a kind that has no meaning in its place."""


class WorkLimitError(PartitionRefError, ArithmeticError):
    """The answer was not settled within a stated limit, and is not guessed.

    >>> from partition_ref import reals
    >>> reals.exp(reals.log(2)) < 2
    Traceback (most recent call last):
    partition_ref.errors.WorkLimitError: a comparison is not settled ...
    """

    code = "work-limit"


class MissingExtraError(PartitionRefError, ImportError):
    """An optional dependency is not installed.

    >>> from partition_ref import MissingExtraError
    >>> issubclass(MissingExtraError, ImportError), MissingExtraError.code
    (True, 'missing-extra')
    """

    code = "missing-extra"


def missing_extra(extra: str, purpose: str) -> MissingExtraError:
    """The error for an extra that `purpose` needs, with the line that installs it."""
    return MissingExtraError(
        f"{purpose} needs the '{extra}' extra. In a clone of partition-ref, run: "
        f'pip install ".[{extra}]"'
    )


def shown(value: object) -> str:
    """A user's value, quoted and cut short enough for a message."""
    try:
        return _Shortener().repr(value)
    except ValueError:  # Python refuses to print an int of over 4,300 digits.
        return "a very long number"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun, for a message."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


class _Shortener(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxstring = self.maxother = 60

    def repr_Decimal(self, value: object, level: int) -> str:
        """A number as it is written, without the name of its type."""
        return self.repr_str(str(value), level).strip("'")

    repr_Fraction = repr_Decimal


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place before the message of any `InputError` in the block, and keep its code."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}", error.code) from None
