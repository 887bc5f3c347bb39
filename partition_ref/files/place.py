"""Saying where in a file a fault lies."""

from collections.abc import Iterator
from contextlib import contextmanager

from partition_ref.errors import InputError


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place before the message of any `InputError` in the block, and keep its code."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}", error.code) from None
