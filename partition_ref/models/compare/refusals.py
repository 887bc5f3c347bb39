"""Finds a category on which one model raises an error, although the other gives an answer.

Such a row is outside the domain of the proof, but it is a fault of a conversion all the same.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from partition_ref.errors import InputError, shown
from partition_ref.models import doubles
from partition_ref.models.compare.row_checker import RowChecker
from partition_ref.models.compare.witnesses import Witness
from partition_ref.models.domain import Domain
from partition_ref.models.model import Model
from partition_ref.models.rows import Accepts


def refusals(
    checker: RowChecker, domain_of: Callable[[Sequence[Model]], Domain]
) -> Iterator[Witness]:
    """For each model, a witness if it alone refuses a category. `domain_of` has the user's options.

    A graph may answer where its source does not, since every row of the source is then covered.
    """
    pairing = checker.judge.pairing
    for side, (model, other) in enumerate([checker.models, checker.models[::-1]]):
        if not any(x.lists_categories for x in model.accepts) or other.is_graph > model.is_graph:
            continue
        accepts = (
            Accepts(x.largest, not x.is_whole, is_whole=x.is_whole) if x.lists_categories else x
            for x in model.accepts
        )
        wider = domain_of([replace(model, accepts=tuple(accepts)), other])
        for axis, shared in enumerate(pairing.domain.columns):
            if refused := doubles.intersection(wider.columns[axis], doubles.complement(shared)):
                row = wider.moved_into(next(pairing.ordinary), {axis: refused})
                yield _witness(checker, side, axis, row)
                break


def _witness(checker: RowChecker, side: int, axis: int, row: list[float]) -> Witness:
    """The row as a witness, once the library of that side is seen to raise an error on it."""
    (a, b), order = checker.models, -1 if side else 1
    (model, other), (library, others) = checker.models[::order], checker.libraries[::order]
    place = f"{shown(a.labelled(row)[axis])} in column {shown((a.names or b.axis_names)[axis])}"
    try:
        library.answers([row], model.classes)
    except InputError:
        pass
    else:
        if library.runner:
            why = f"{library.side} takes {place}, against our reading"
            raise InputError(f"there is no verdict, since {why}", "contradicted")
    raws = ((), next(other.evaluate([row])).raw)[::order]
    values = ((), others.answers([row], other.classes)[0].values)[::order]
    cause = f"{library.side} raises an error on {place}, which {others.side} takes"
    return replace(Witness.at(a, row, *raws, "refusal", cause), predictions=values)
