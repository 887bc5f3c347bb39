"""How a `Real` that is enclosed by local functions is pickled: as the call that made it."""

from __future__ import annotations

import functools
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ParamSpec

from partition_ref.exact.ball import Ball
from partition_ref.exact.real import Real

_Arguments = ParamSpec("_Arguments")


def pickled_as_call(make: Callable[_Arguments, Real]) -> Callable[_Arguments, Real]:
    """Decorate a function or method whose result holds local functions, which do not pickle."""
    name = f"{make.__module__}:{make.__qualname__}"

    @functools.wraps(make)
    def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> Real:
        number = make(*arguments, **keywords)
        if number.form:
            return number
        enclose = _Call(name, arguments, keywords, number)
        return Real.enclosed_by(enclose, between=number._between, is_costly=number._is_costly)

    return call


@dataclass
class _Call:
    """A call and its result. Only the call is pickled, and it is repeated when a ball is needed."""

    name: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    number: Real | None = None

    def __call__(self, bits: int) -> Ball:
        if self.number is None:
            self.number = pkgutil.resolve_name(self.name)(*self.arguments, **self.keywords)
        return self.number.ball(bits)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Call, (self.name, self.arguments, self.keywords)
