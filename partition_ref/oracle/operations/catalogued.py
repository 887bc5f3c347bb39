"""The functions of the catalogue as operations, each with the cases that are given to it."""

from contextlib import suppress
from functools import partial

from partition_ref.catalogue import FAMILIES
from partition_ref.catalogue.family import Family, Parameter, ParameterValue, Signature
from partition_ref.errors import InputError, shown
from partition_ref.exact.draws import Draws
from partition_ref.oracle.operation import Answer, Batch, Draft, Input, Operation

SIGNATURES = {x.name: (family, x) for family in FAMILIES.values() for x in family.signatures()}
_ORDINARY_VALUES = ("1/16", "1/2", "7/8", "1", "2", "3", "10", "100")
_FRESH_CASES = 20


def catalogued(name: str, *batches: Batch) -> Operation:
    """Without any batch it has no published case, and draws fresh ones from ordinary values."""
    family, signature = SIGNATURES[name]
    parameters = {
        key: next(x for x in family.parameters if key in (x.name, *x.aliases))
        for key in signature.inputs
    }
    return Operation(
        name,
        signature.clause,
        signature.summary,
        {key: "numbers" if x.is_list else "number" for key, x in parameters.items()},
        "real",
        partial(_answer, family, signature, parameters),
        batches or [Batch(partial(_ordinary_draft, parameters), _FRESH_CASES, edition=None)],
    )


def _answer(
    family: Family, signature: Signature, parameters: dict[str, Parameter], given: Input
) -> Answer:
    for key, parameter in parameters.items():
        if isinstance(given[key], (list, dict)) and not parameter.is_list:
            raise InputError(
                f"{key} is {shown(given[key])}, but must be one number", "not-a-number"
            )
    point = {parameter.name: given[key] for key, parameter in parameters.items()}
    return Answer([family.value(signature.quantity, {**point, **signature.fixed})])


def _ordinary_draft(parameters: dict[str, Parameter], draws: Draws) -> Draft:
    given: dict[str, object] = {}
    for key, parameter in parameters.items():
        legal: list[ParameterValue] = []
        for text in _ORDINARY_VALUES:
            with suppress(InputError):
                legal.append(parameter.read(text))
        given[key] = [draws.choice(legal)] if parameter.is_list else draws.choice(legal)
    return Draft(given, {})
