"""A law's functions at many points at once, as correctly rounded doubles."""

import functools
import math
import sys
from collections.abc import Callable
from fractions import Fraction
from typing import Any, Protocol, TypeVar, cast, overload

from partition_ref.data.containers import plain
from partition_ref.errors import located
from partition_ref.exact.numbers import Infinity
from partition_ref.exact.real import Operand, Real

_Value = TypeVar("_Value", bound=Real | Infinity, covariant=True)
_NUMBERS = frozenset({int, float, str, Fraction, Real})  # Most calls need no further check.


class Array(Protocol):
    """An array, a series or a frame of any library."""

    def __array__(self) -> Any: ...
    def __len__(self) -> int: ...


class Pointwise(Protocol[_Value]):
    """A method that gives a proved value for one number, and doubles for many."""

    @overload
    def __call__(self, x: list[Any] | tuple[Any, ...] | range | Array) -> Any: ...
    @overload
    def __call__(self, x: Operand) -> _Value: ...
    @overload
    def __call__(self, *, q: Any) -> Any: ...


def is_many(value: object) -> bool:
    """Whether it is a sequence or an array. An array of no axes is one number."""
    if isinstance(value, (list, tuple, range)):
        return True
    return hasattr(type(value), "__array__") and getattr(value, "ndim", 1) > 0


def pointwise(method: Callable[[Any, Operand], _Value]) -> Pointwise[_Value]:
    """Let a method of one number take a list, which gives a list, or an array, which gives one."""
    name = method.__code__.co_varnames[1]

    @functools.wraps(method)
    def call(law: object, *given: Any, **named: Any) -> Any:
        if len(given) == 1 and type(given[0]) in _NUMBERS and not named:
            return method(law, given[0])
        values = given[0] if given else named.get(name)
        if not is_many(values) or len(given) + len(named) > 1:
            return method(law, *given, **named)
        function = functools.partial(method, law)
        if isinstance(values, (list, tuple, range)):
            return _doubles(function, values, name)
        array = cast(Array, values).__array__()  # Only NumPy can have made this, so it is loaded.
        doubles = _doubles(function, array, name)
        return sys.modules["numpy"].array(doubles, dtype=float).reshape(array.shape)

    return cast(Pointwise[_Value], call)


def _doubles(function: Callable[[Operand], Real | Infinity], values: Any, place: str) -> Any:
    if is_many(values):
        return [_doubles(function, x, f"{place}[{i}]") for i, x in enumerate(plain(values))]
    with located(place):
        value = function(values)
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
