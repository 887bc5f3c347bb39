"""Checks our reading of a model against what its real library predicts."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from partition_ref.data.columns import nearest_double
from partition_ref.data.containers import plain
from partition_ref.data.labels import Label
from partition_ref.errors import InputError, shown
from partition_ref.limits import MAX_EXACT_PROBES
from partition_ref.models.categories import is_text
from partition_ref.models.domain import stated_domain
from partition_ref.models.links import Link
from partition_ref.models.model import LARGEST, Evaluation, Model
from partition_ref.models.programs import (
    Graph,
    NotInstalled,
    Program,
    Runner,
    installed,
    library_call,
)
from partition_ref.models.rows import PastableRow
from partition_ref.models.sampling import sampled_probes

AllowedRange: TypeAlias = tuple[Fraction, Fraction]

MIN_EXACT_PROBES = 32
_NODES_PER_PROBE = 3  # Nodes of an average tree. The probes then cost about as much as the import.


class LibraryAnswer(NamedTuple):
    """What a real library gives for one row. It may give no values, or no label."""

    values: tuple[float, ...] = ()
    """The predictions, or for a classifier the probabilities."""
    label: Label | None = None

    def __str__(self) -> str:
        parts = [f"the class {shown(self.label)}"] * (self.label is not None)
        return " and ".join([*parts, *[str(list(self.values))] * bool(self.values)])


class Library:
    """A model's program, loaded if its library is installed. `side` names the model in messages."""

    def __init__(self, program: Program | None, side: str, is_checked: bool = False) -> None:
        """With `is_checked`, an ONNX graph must also pass `onnx.checker`."""
        self.side, self.why_not_run = side, "it is in the JSON form"
        self.runner: Runner | None = None
        self.took_users_rows = False
        """Whether its last run was on the table that it was offered."""
        self.why_no_labels: str | None = None
        """Why `check_labels` could not give it a frame."""
        if is_checked and isinstance(program, Graph):
            with library_call(f"{side} fails onnx's full check"):
                program.check()
        try:
            with library_call(f"{side} does not load in its own library"):
                self.runner = program() if program else None
        except NotInstalled as lacking:
            self.why_not_run = f"{lacking} is not installed"

    def answers(
        self, rows: Sequence[Sequence[float]], classes: Sequence[Label], users_rows: Any = None
    ) -> list[LibraryAnswer]:
        """The library's answer for each row, or empty answers if it is not installed.

        `users_rows` is the table that `rows` were read from. If the library accepts it, it is run
        on that table instead, so that its own conversions are tested too.
        """
        if not (self.runner and rows):
            return [LibraryAnswer()] * len(rows)
        values, labels = self._run(rows, classes, users_rows)
        return list(map(LibraryAnswer, map(tuple, values.tolist()), labels))

    def scores(self, matrix: Any, classes: Sequence[Label]) -> Any:
        """The library's values for each row, as a matrix, without the labels."""
        return self._run(matrix, classes, None)[0]

    def _run(self, rows: Any, classes: Sequence[Label], users_rows: Any) -> tuple[Any, list[Any]]:
        import numpy

        assert self.runner
        found, failure = None, f"{self.side} raises an error in {self.runner.name}"
        with library_call(failure), numpy.errstate(all="ignore"):
            if users_rows is not None and self.runner.on_users_rows:
                with suppress(Exception):  # We read more kinds of table than any one library.
                    found = self.runner.on_users_rows(users_rows)
            self.took_users_rows = found is not None
            values, labels = found or self.runner.on_matrix(numpy.array(rows, float))
            if values is None:
                values = [()] * len(rows)
            elif isinstance(values[0], Mapping):
                values = [by_class(classes, x) for x in values]
            has_labels = classes and labels is not None and numpy.size(labels) == len(rows)
            labels = plain(numpy.ravel(labels)) if has_labels else [None] * len(rows)
            return numpy.array(values, float).reshape(len(rows), -1), labels


def by_class(classes: Sequence[Label], answer: Mapping[Any, Any]) -> list[Any]:
    """The values of a mapping, in the order of `classes` if those are its keys."""
    return [answer[key] for key in (classes if {*answer} == {*classes} else answer)]


def allowed_values(
    model: Model, evaluation: Evaluation, count: int, tolerances: Sequence[Fraction] = ()
) -> list[AllowedRange]:
    """The range that rounding allows each prediction, for a library that gives `count` per row."""
    intervals = []
    for value, allowance in model.predictions(evaluation, tolerances):
        (low, high), most = value.enclosure(20), allowance.enclosure(5)[1]
        intervals.append((low - most, high + most))
    if len(model.classes) == count == 2 and len(intervals) == 1:
        # The first class gets the negated score of the second, or 1 minus its probability.
        total, (low, high) = int(model.link != Link() or bool(model.cutoff)), intervals[0]
        more = model.tie_width * model.link.slope
        intervals.insert(0, (total - high - more, total - low + more))
    return intervals


def midpoints(allowed: Sequence[AllowedRange]) -> list[float]:
    return [nearest_double((low + high) / 2) for low, high in allowed]


def is_allowed(model: Model, given: Any, allowed: AllowedRange) -> bool:
    if math.isfinite(given):
        return allowed[0] <= Fraction(plain(given)) <= allowed[1]
    return model.may_overflow or (given > 0 and allowed[1] > LARGEST[model.sums])


def misreading(model: Model, evaluation: Evaluation, answer: LibraryAnswer) -> LibraryAnswer | None:
    """The answer that our reading expects, if the library's `answer` contradicts it. Else None."""
    allowed = allowed_values(model, evaluation, len(answer.values)) if answer.values else []
    labels = (
        [] if answer.label is None else [model.classes[i] for i in model.contenders(evaluation)]
    )
    is_right = len(allowed) == len(answer.values) and (not labels or answer.label in labels)
    if is_right and all(map(partial(is_allowed, model), answer.values, allowed)):
        return None
    return LibraryAnswer(tuple(midpoints(allowed)), labels[0] if labels else None)


def contradiction(
    library: Library, row: Sequence[Any], answer: LibraryAnswer, read: LibraryAnswer
) -> str:
    assert library.runner
    return (
        f"{library.runner.name} contradicts our reading of {library.side}: it gives {answer}, "
        f"where we read {read}, at the row {PastableRow(row)}"
    )


def check_labels(
    library: Library, model: Model, rows: Sequence[list[float]], answers: Sequence[LibraryAnswer]
) -> None:
    """Raise unless the library takes a frame's labels for the codes that gave these `answers`.

    The frame lists its categories in reverse, so that its own codes are not the model's.
    """
    labels = {axis: x for axis, x in model.category_labels.items() if not is_text(x)}
    if not labels or model.is_graph or model.borrows_codes:
        return
    if model.needs_own_categories:
        library.why_no_labels = "it takes them only in its own order"
        return
    try:
        pandas = installed("pandas")
    except NotInstalled:
        library.why_no_labels = "pandas is not installed"
        return
    frame = pandas.DataFrame(rows, columns=model.axis_names)
    for axis, own in labels.items():
        codes = (len(own) - 1 - frame.iloc[:, axis]).fillna(-1).astype(int)
        frame.isetitem(axis, pandas.Categorical.from_codes(codes, own[::-1]))
    by_labels = library.answers(rows, model.classes, frame)
    if rows and not library.took_users_rows:
        library.why_no_labels = "it rejects the one that we made"
    for row, by_codes, answer in zip(rows, answers, by_labels, strict=True):
        if answer != by_codes and (read := misreading(model, next(model.evaluate([row])), answer)):
            why = contradiction(library, model.labelled(row), answer, read)
            raise InputError(f"{why} of a frame with its categories reversed", "contradicted")


def exact_probe_count(models: Sequence[Model]) -> int:
    """How many probes are worth evaluating exactly."""
    trees = [tree for model in models for tree in model.trees]
    nodes = sum(len(tree.entries) for tree in trees) // (len(trees) or 1)
    return min(MIN_EXACT_PROBES + nodes // _NODES_PER_PROBE, MAX_EXACT_PROBES)


def checked_against_library(model: Model) -> Model:
    """Return the model, or raise if its installed library contradicts our reading on a probe."""
    if (library := Library(model.program, "the model")).runner:
        domain = stated_domain([model], "float64", True, None)
        rows = sampled_probes([model], domain, domain.ordinary_rows([model]), MAX_EXACT_PROBES)
        answers = library.answers(rows, model.classes)
        for row, evaluation, answer in zip(rows, model.evaluate(rows), answers, strict=True):
            if read := misreading(model, evaluation, answer):
                message = contradiction(library, model.labelled(row), answer, read)
                raise InputError(message, "contradicted")
        check_labels(library, model, rows, answers)
    return model
