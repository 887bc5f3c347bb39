"""Compares two models on the user's own rows: counts the differences, and collects witnesses."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from partition_ref.data.columns import Rows
from partition_ref.data.containers import is_sparse
from partition_ref.errors import InputError, shown
from partition_ref.models.categories import is_text
from partition_ref.models.compare.causes import WitnessKind
from partition_ref.models.compare.row_checker import (
    SUSPECTS,
    Evidence,
    RowChecker,
    labels_differ,
    suspects,
)
from partition_ref.models.domain import Domain
from partition_ref.models.doubles import key_of
from partition_ref.models.library_check import MIN_EXACT_PROBES
from partition_ref.models.model import Model
from partition_ref.models.rows import Accepts, row_blocks, with_columns_ordered

if TYPE_CHECKING:
    from partition_ref.models.compare.screen import Screen

_Rows: TypeAlias = Sequence[Sequence[float]]
"""A list of rows, or where NumPy is used a `Matrix`."""

_STARTS = 16


class RowCounts(NamedTuple):
    """How many `rows` the data have, and the indices of those whose outputs or classes differ."""

    rows: int
    differing: tuple[int, ...]
    changing_class: tuple[int, ...]
    nearly_tied: tuple[int, ...]
    """Rows whose class depends on a tie.

    They are in `changing_class` too if the real labels differ.
    """
    outside: int
    """How many rows are outside the compared domain. The other counts include them."""
    is_rounded: bool = False
    """Whether the rows were first rounded to float32, as `numbers` asks, and that changed any."""


def count_rows(checker: RowChecker, data: Rows) -> tuple[RowCounts, list[list[float]]]:
    """The counts, and a few rows to start the search for witnesses from, differing rows first."""
    judge, domain = checker.judge, checker.judge.pairing.domain
    a, b = judge.a, judge.b
    names = a.names or b.names
    readers = [replace(_reader(*pair), names=names) for pair in ((a, b), (b, a))]
    differing: list[int] = []
    changing: list[int] = []
    tied: list[int] = []
    starts: dict[int, list[float]] = {}
    done, outside, is_rounded = 0, 0, False
    screen: Screen | None = None
    for block in row_blocks(data):
        ones, others, written_rows, is_recast = _read(readers, block, done, domain)
        is_rounded |= is_recast
        _check_whole(readers[0], written_rows, done)
        given = None if is_recast else with_columns_ordered(block, names)
        answers = checker.answers(ones, others, given)
        inside = _inside(domain, written_rows)
        wanted, is_inside = {*inside[:MIN_EXACT_PROBES], *suspects(answers, inside)}, set(inside)
        judged: Sequence[int] = range(len(ones))
        if not isinstance(ones, list) and (screen := screen or _screen(checker)).is_usable:
            left_open, unlike = screen(ones, others, answers)
            first_unlike = islice(filter(is_inside.__contains__, unlike), SUSPECTS)
            judged = sorted(chosen := {*left_open, *wanted, *first_unlike})
            differing += [done + i for i in unlike if i not in chosen]
        evaluations = (
            x.evaluate([rows[i] for i in judged]) for x, rows in ((a, ones), (b, others))
        )
        examined = Counter[str]()
        for i, one, other in zip(judged, *evaluations, strict=True):
            is_left_out = not judge.counts_ties and judge.is_tie(one, other)
            changes = not is_left_out and bool(
                judge.classes(one, other) or labels_differ(answers[i])
            )
            differs_by_link = a.link != b.link and judge.predictions_differ(one, other)
            differs = differs_by_link or judge.gap_matters(one, other)
            evidence = Evidence(written_rows[i], (one, other), answers[i])
            differs = differs or checker.is_rounding_too_large(evidence)
            is_tied = judge.is_nearly_tied(one, other)
            changing += [done + i] * changes
            differing += [done + i] * (changes or differs)
            tied += [done + i] * is_tied
            if i not in is_inside:
                continue
            group = "differing" if differs else "changing" if changes else "tied" * is_tied
            group = group or "misread" * checker.is_misread_alone(evidence)
            if i in wanted or (group and examined[group] < SUSPECTS):
                input_cause = _input_cause(block, ones[i], others[i], written_rows[i], done + i)
                checker.examine(evidence._replace(input_cause=input_cause))
                examined[group] += 1
                starts[done + i] = list(written_rows[i])
        done, outside = done + len(written_rows), outside + len(written_rows) - len(inside)
    first = sorted(starts, key=set(differing).__contains__, reverse=True)[:_STARTS]
    counts = RowCounts(
        done, tuple(sorted(differing)), tuple(changing), tuple(tied), outside, is_rounded
    )
    return counts, [starts[i] for i in first]


def _check_whole(model: Model, rows: _Rows, first: int) -> None:
    """Refuse a fraction where a graph takes integers, since no option of the user's excluded it."""
    axes = [axis for axis, x in enumerate(model.accepts) if x.is_whole]
    for number, row in enumerate(rows if axes else (), first):
        for axis in (axis for axis in axes if row[axis] % 1):
            raise InputError(
                f"row {number} (from 0) has {row[axis]} in column {shown(model.axis_names[axis])}, "
                "where a graph takes only integers"
            )


def _screen(checker: RowChecker) -> "Screen":
    from partition_ref.models.compare.screen import Screen

    return Screen(checker)


def _inside(domain: Domain, rows: Any) -> list[int]:
    """The positions of the rows that are in the domain."""
    if isinstance(rows, list):
        return [i for i, row in enumerate(rows) if domain.holds(list(map(key_of, row)))]
    from partition_ref.models.compare.screen import are_inside

    return list(are_inside(domain, rows).nonzero()[0].tolist())


def _held(domain: Domain, rows: Any) -> tuple[_Rows, bool]:
    """The rows rounded to the domain's float32s, and whether that changes any."""
    if isinstance(rows, list):
        held = [[x + 0.0 for x in domain.held(row)] for row in rows]
        return held, any(y != x == x for x, y in zip(chain(*rows), chain(*held), strict=True))
    from partition_ref.models.compare.screen import on_singles

    return on_singles(rows, sorted(domain.singles))


def _reader(model: Model, other: Model) -> Model:
    """The model, restricted to the values that both models accept."""
    caster = model if model.program else other  # The JSON form does not say how a table is cast.
    return replace(
        model,
        accepts=tuple(map(Accepts.intersection, model.accepts, other.accepts)),
        dropped=_dropped_by(model, other) | _dropped_by(other, model),
        objects=caster.objects,
        preprocess=caster.preprocess,
        unwraps_categories=(other if model.is_graph else caster).unwraps_categories,
    )


def _dropped_by(model: Model, other: Model) -> frozenset[int]:
    """The model's dropped columns that the other drops too, or as a graph never splits on."""
    if model.dropped and other.is_graph and not other.category_labels.keys() & model.dropped:
        return model.dropped - {fork.axis for tree in other.trees for fork in tree.forks}
    return model.dropped & other.dropped


def _read(
    readers: Sequence[Model], block: Rows, first: int, domain: Domain
) -> tuple[Any, Any, _Rows, bool]:
    """The rows as a converts them, as b does, and as written; and whether we rounded them."""
    are_gaps = domain.has_nan and all(x.absent == "missing" for x in readers)
    written = replace(
        readers[0], absent="missing" if are_gaps else "zero", integers="float64", objects="float64"
    )
    ways = [
        (
            is_sparse(block) and x.absent,
            x.is_graph and any(map(is_text, x.codes)),
            *(x.integers, x.objects, x.casts_every_value, x.casts_by_column, x.preprocess),
        )
        for x in (*readers, written)
    ]
    read: dict[Any, _Rows] = {}
    for way, model in zip(ways, (*readers, written), strict=True):
        if way not in read:
            read[way] = model.accepted_rows(block, first)
    if is_recast := bool(domain.singles) and _held(domain, read[ways[2]])[1]:
        read = {way: _held(domain, rows)[0] for way, rows in read.items()}
    return read[ways[0]], read[ways[1]], read[ways[2]], is_recast


def _input_cause(
    block: Rows, one: Sequence[float], other: Sequence[float], written: Sequence[float], number: int
) -> tuple[WitnessKind, str] | None:
    """The cause, if the libraries convert a row of the data differently, or take a 0 for NaN."""
    for axis, (x, y) in enumerate(zip(one, other, strict=True)):
        is_absent = is_sparse(block) and (x != x or y != y) and written[axis] == 0
        if is_absent or key_of(x) != key_of(y):
            cell = f"the {'absent entry' if is_absent else 'value'} in column {axis}"
            return "sparse" if is_absent else "cast", (
                f"in row {number} (from 0) of the data, a takes {cell} for {x}, and b for {y}"
            )
    return None
