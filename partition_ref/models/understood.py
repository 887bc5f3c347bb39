"""Each reader lists what it understands. These helpers refuse anything else, and name it."""

import inspect
from collections.abc import Collection, Iterable
from typing import Any

from partition_ref.errors import InputError, shown

UNSUPPORTED = "unsupported-model"


def unreadable(what: str) -> InputError:
    return InputError(f"{what} cannot be read exactly", UNSUPPORTED)


def check_known(names: Iterable[str], known: Collection[str], noun: str) -> None:
    """`noun` says what each name is, as in "the node field"."""
    for name in names:
        if name not in known:
            raise unreadable(f"a model with {noun} {shown(name)}, which is unknown here,")


def check_parameters(estimator: Any, library: str, known: Collection[str]) -> None:
    """Refuse an estimator with a parameter that is not `known` and is not at its default."""
    defaults = {
        name: parameter.default
        for kind in reversed(type(estimator).__mro__)
        if kind.__module__.partition(".")[0] == library and "__init__" in vars(kind)
        for name, parameter in inspect.signature(vars(kind)["__init__"]).parameters.items()
        if name not in known and parameter.default is not parameter.empty
    }
    changed = (x for x in defaults if repr(getattr(estimator, x, defaults[x])) != repr(defaults[x]))
    check_known(changed, (), "the parameter")
