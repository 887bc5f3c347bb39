"""Compares a model with one that can be run but not read. This can find a witness, but no proof."""

from dataclasses import replace
from fractions import Fraction

from partition_ref.errors import InputError
from partition_ref.limits import MAX_EXACT_PROBES
from partition_ref.models.categories import is_text
from partition_ref.models.compare.verdict import ModelComparison, Runs
from partition_ref.models.compare.witnesses import Witness, select_witnesses
from partition_ref.models.domain import Domain
from partition_ref.models.library_check import Library, LibraryAnswer, allowed_values, misreading
from partition_ref.models.model import Model
from partition_ref.models.programs import Estimator, Graph, RunnableOnly
from partition_ref.models.sampling import sampled_probes


def compare_unread(
    model: Model,
    refusal: RunnableOnly,
    is_first: bool,
    domain: Domain,
    given: list[list[float]],
    tolerance: Fraction | None,
    scope: str,
) -> ModelComparison:
    """Return a FAIL if a witness is found, and otherwise raise the `refusal` of the other model.

    `is_first` says that `model` is a, and `given` has rows of the user's data. The other model's
    arithmetic is unknown, so it is allowed the tolerance, plus the rounding of sums in float32.
    """
    order = 1 if is_first else -1
    own_side, other_side = ("a", "b")[::order]
    own = Library(model.program, own_side, True)
    rows = given + sampled_probes([model], domain, domain.ordinary_rows([model]), MAX_EXACT_PROBES)
    program = refusal.program
    if isinstance(program, Estimator):  # A pipeline computes in the type that it is given.
        program = replace(program, singles=domain.singles)
    try:
        other = Library(program, other_side, True)
        if is_run := other.runner and _takes_the_same_rows(model, refusal, other.runner.names):
            rows, theirs = _answers(other, model, rows)
    except InputError as error:
        raise InputError(f"{refusal}. Nor can it be run: {error}", refusal.code) from None
    if not is_run:
        raise refusal
    if all(len(x.values) == 1 and x.values[0] in model.classes for x in theirs):
        theirs = [
            LibraryAnswer(label=model.classes[model.classes.index(x.values[0])]) for x in theirs
        ]
    most = max(model.tolerances(tolerance))
    loose = replace(model, sums="float32", base_error=model.base_error + most / 2)
    found, why = [], f"the two programs disagree. {other_side} was only run, since {refusal}"
    for row, evaluation, ours, answer in zip(
        rows, model.evaluate(rows), own.answers(rows, model.classes), theirs, strict=True
    ):
        answer = answer if model.has_labels else answer._replace(label=None)
        if len(answer.values) not in (
            0,
            len(allowed_values(model, evaluation, len(answer.values))),
        ):
            raise refusal
        if (read := misreading(loose, evaluation, answer)) and not misreading(
            model, evaluation, ours
        ):
            is_changed = len(loose.contenders(evaluation)) == 1 and answer.label != read.label
            classes = (read.label, answer.label)[::order] if is_changed else None
            raws = (evaluation.raw, ())[::order]
            witness = Witness.at(model, row, *raws, "library", why, classes)
            values = (ours.values or read.values, answer.values)[::order]
            found.append(replace(witness, predictions=values))
    if not found:
        raise InputError(
            f"{refusal}. It was run on {len(rows):,} rows, and none showed a difference, but that "
            "is no proof",
            refusal.code,
        )
    return ModelComparison(
        same=False,
        witnesses=select_witnesses(found),
        tolerance=most,
        scope=scope,
        models=(model, None)[::order],
        runs=Runs.of((own, other)[::order], len(rows)),
    )


def _takes_the_same_rows(
    model: Model, refusal: RunnableOnly, names: tuple[str, ...] | None
) -> bool:
    """Whether the columns agree. With categories, only an ONNX graph is known to take our codes."""
    if any(map(is_text, model.codes)):
        return False
    if any(model.codes) and not isinstance(refusal.program, Graph):
        return False
    return not (names and model.names) or names == model.names


def _answers(
    library: Library, model: Model, rows: list[list[float]]
) -> tuple[list[list[float]], list[LibraryAnswer]]:
    """The rows that were run, and their answers.

    After an error, retry without NaN or huge values.
    """
    try:
        return rows, library.answers(rows, model.classes)
    except InputError:
        rows = [row for row in rows if all(abs(x) < 1e30 for x in row)]
        return rows, library.answers(rows, model.classes)
