"""The result of comparing two models, and its report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from partition_ref.errors import shown
from partition_ref.exact.numbers import printable
from partition_ref.exact.real import Real
from partition_ref.models.categories import NAN_TEXT, is_text
from partition_ref.models.compare.data_rows import RowCounts
from partition_ref.models.compare.witnesses import Witness
from partition_ref.models.library_check import Library
from partition_ref.models.model import Model
from partition_ref.models.onnx_writer import obstacle, rounds_within

_EXCLUSIONS = {
    "nan": ("NaN", "Without NaN"),
    "float64": ("a double that is no float32", "On float32 values"),
    "nan or float64": ("NaN or a double that is no float32", "On float32 values without NaN"),
}
_TIES = "ties, where rounding or a tie rule decides the class"
_WITHOUT_TIES = "ties=False or --no-ties leaves those rows out."
_NOT_THE_GRAPHS_FAULT = ("tie", "sparse", "rounding")
_SHOWN = 3


class Runs(NamedTuple):
    """Which of the two models were really run."""

    libraries: tuple[str | None, ...]
    """For a and for b, the library and its version, or None."""
    excuses: tuple[str, ...]
    """For a model that was not run, or not on a frame of its category labels, the reason."""
    rows: int
    contradiction: str | None

    @staticmethod
    def of(libraries: Sequence[Library], rows: int, contradiction: str | None = None) -> "Runs":
        names = tuple(x.runner.name if x.runner else None for x in libraries)
        excuses = tuple(
            f"{x.side} was run on codes, and not on a frame of labels: {x.why_no_labels}."
            if x.runner
            else f"{x.side} was not run: {x.why_not_run}."
            for x in libraries
            if x.why_no_labels or not x.runner
        )
        return Runs(names, excuses, rows if any(names) else 0, contradiction)

    def __str__(self) -> str:
        ran = [f"{side} in {x}" for side, x in zip("ab", self.libraries, strict=True) if x]
        sentences = [f"Run on {self.rows:,} rows: {', and '.join(ran)}."] * bool(ran)
        if self.contradiction:
            sentences.append(f"The bounds may not hold, since {self.contradiction}.")
        return " ".join([*sentences, *self.excuses])


@dataclass(frozen=True, repr=False, kw_only=True)
class ModelComparison:
    """The result of `compare`. It is truthy only if `same` is True, and prints as a report."""

    same: bool | None
    """True with a proof, False with a witness, and None if there is neither."""
    witnesses: tuple[Witness, ...]
    bound: Fraction | None = None
    """A bound on the difference of the exact raw outputs. None if a model could not be read."""
    rounding: tuple[Fraction, ...] = ()
    """For each model, the most that its library's arithmetic moves a raw output."""
    tolerance: Fraction
    """With several outputs, the tolerance of the one that has the least room to spare."""
    tolerances: tuple[Fraction, ...] = ()
    """The tolerance of each raw output. It is empty if a model could not be read."""
    needed_tolerance: Fraction | None = None
    """If the trees match but rounding may exceed the tolerance, a tolerance that would cover it."""
    only_on: str | None = None
    """The only rows on which the models can differ, such as "nan or ties", if that was proved."""
    tied_rows: tuple[list[Any], ...] = ()
    """A few rows whose class rests on a tie, although the libraries were not seen to differ."""
    data: RowCounts | None = None
    scope: str
    runs: Runs
    models: tuple[Any, ...] = field(compare=False)
    """Each `Model`, or None for one that could not be read."""
    is_read_alike: bool = True
    """Whether equal raw outputs mean equal predictions."""
    leaves_match: bool = False

    def __bool__(self) -> bool:
        return self.same is True

    @property
    def class_changes(self) -> tuple[Witness, ...]:
        return tuple(witness for witness in self.witnesses if witness.classes)

    @property
    def to_export(self) -> str | None:
        """After a FAIL between a model and a graph, the side whose `export_model` would cure it."""
        are_graphs = [bool(x and x.is_graph) for x in self.models]
        if all(x.kind in _NOT_THE_GRAPHS_FAULT for x in self.witnesses) or sum(are_graphs) != 1:
            return None
        source = self.models[are_graphs[0]]
        if not source or self.runs.contradiction or obstacle(source):
            return None
        if any(is_text(own) and NAN_TEXT in own for own in source.category_labels.values()):
            return None  # No graph can tell that category from a missing value.
        return "ab"[are_graphs[0]] if rounds_within(source, source.tolerances(None)) else None

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield self._headline()
        sizes = (f"{x.library}, {len(x.trees):,} trees" if x else "not read" for x in self.models)
        yield "a: {}. b: {}.".format(*sizes)
        yield f"Compared on {self.scope}."
        yield printable(self.runs)
        if self.bound is not None:
            yield from self._bounds(self.bound, *self.models)
        if side := self.to_export:
            # Only our reading of a pipeline knows which of its columns are float32.
            place = "ab".index(side)
            source = f"result.models[{place}]" if self.models[place].float32_columns else side
            yield f'For a graph that is right, use export_model({source}, "model.onnx").'
        # Show the worst few witnesses, and then the worst of each kind not yet shown.
        seen = set()
        for number, witness in enumerate(self.witnesses):
            if (group := (witness.kind, not witness.classes)) not in seen or number < _SHOWN:
                seen.add(group)
                yield from _witness(witness)
        if self.tied_rows and self.only_on and all(x.kind != "tie" for x in self.witnesses):
            yield f"\nThe class rests on a tie at row = {self.tied_rows[0]}"

    def _bounds(self, bound: Fraction, a: Model, b: Model) -> Iterator[str]:
        gap, of_a, of_b = map(_rounded_up, (bound, *self.rounding))
        ends = min(self.tolerances), max(self.tolerances)
        least, most = (str(Real(x).decimal(3)) if x else "0" for x in ends)
        several = f"Each output has its own tolerance, from {least} to {most}."
        tolerance = f"The tolerance is {most}." if least == most else several
        yield (
            f"The exact raw outputs differ by at most {gap}. The libraries' own rounding "
            f"adds at most {of_a} in a and {of_b} in b. {tolerance}"
        )
        for side, own, other in ("a", a, b), ("b", b, a):
            if own.predicts not in (None, other.predicts):
                yield f"{side}'s predict gives {own.predicts}. The scores behind that are compared."
        if a.classes and b.classes:
            yield self._classes(bound)
            if a.has_labels != b.has_labels and {*a.classes} != {*b.classes}:
                side, labels = ("b", a.classes) if a.has_labels else ("a", b.classes)
                yield f"{side} only numbers its classes. They are taken to be {shown([*labels])}."
        elif (is_a := bool(a.classes or a.is_multilabel)) != bool(b.classes or b.is_multilabel):
            yield f"Only {'a' if is_a else 'b'} predicts classes, so they are not compared."
        if self.data:
            yield _counts(self.data, bool(a.classes and b.classes))

    def _headline(self) -> str:
        if self.same:
            alike = "are the same function" if self.leaves_match else "agree within the tolerance"
            return f"PASS: the models {alike}."
        if self.only_on == "ties":
            verdict = "FAIL: the models" if self.witnesses else "UNDECIDED: the models can"
            return f"{verdict} differ only on {_TIES}. {_WITHOUT_TIES}"
        has_ties = bool(self.only_on and self.only_on.endswith(" or ties"))
        values, elsewhere = _EXCLUSIONS.get((self.only_on or "").removesuffix(" or ties"), ("", ""))
        proved = f" {elsewhere}{' and without ties' * has_ties} they are the same function."
        if self.witnesses:
            only = f" only on rows with {values}{', or on ties' * has_ties}"
            return (
                f"FAIL: the models differ{only}.{proved}" if values else "FAIL: the models differ."
            )
        if self.leaves_match and any(x.borrows_codes for x in self.models):
            side = "ab"[self.models[1].borrows_codes]
            return (
                f"UNDECIDED: the trees match on codes, but {side} has no labels for its "
                "categories, so it would not give those codes to a frame's categories."
            )
        if self.needed_tolerance is not None:
            is_unbounded = any(x.may_overflow for x in self.models)
            reach = (
                "overflow"
                if is_unbounded
                else f"reach {_rounded_up(self.needed_tolerance)}, past the tolerance"
            )
            return f"UNDECIDED: the trees match, but the libraries' own rounding may {reach}."
        return (
            "UNDECIDED: there is no proof that the models are the same, and no row was found on "
            f"which they differ by more than rounding explains.{proved * bool(values)}"
        )

    def _classes(self, bound: Fraction) -> str:
        found = "It does at a row below." if self.class_changes else "No such row was found."
        if not self.is_read_alike:
            return f"The predicted class can change even where the raw outputs agree. {found}"
        a, b = self.models
        # Each library may be off by its rounding, and may take a near tie for a tie.
        margin = bound + sum(self.rounding) + max(a.tie_width, b.tie_width)
        where = (
            f"a's raw output is within {_rounded_up(margin)} of {a.cutoff}"
            if len(a.base) == 1
            else f"a's two largest raw outputs are within {_rounded_up(2 * margin)} of each other"
        )
        if len(a.base) > 1 and a.link.name == "logistic":
            where += ", or are so far from 0 that their probabilities round alike"
        return f"The predicted class can change only where {where}." + f" {found}" * (not self.same)


def _counts(data: RowCounts, has_classes: bool) -> str:
    text = f"Of the data's {data.rows:,} rows{', once rounded to float32' * data.is_rounded}"
    text += f", {len(data.differing):,} get different outputs"
    text += f", and {len(data.changing_class):,} a different class" * has_classes
    if data.nearly_tied:
        text += f". In {len(data.nearly_tied):,}, the class rests on a tie"
    return text + f". {data.outside:,} are outside what was compared" * bool(data.outside) + "."


def _witness(witness: Witness) -> Iterator[str]:
    yield f"\nrow = {witness.row}"
    if repr(witness.coded_row) != repr(witness.row):
        yield f"  with codes: {witness.coded_row}"
    if witness.a and witness.b:
        yield f"  raw: a gives {_outputs(witness.a)}, and b gives {_outputs(witness.b)}"
    runs = [
        f"{side} gives {list(x)}" for side, x in zip("ab", witness.predictions, strict=True) if x
    ]
    if runs:
        yield f"  run: {', and '.join(runs)}"
    if witness.classes:
        yield f"  class: a says {shown(witness.classes[0])}, and b {shown(witness.classes[1])}"
    yield f"  cause: {printable(witness.cause)}"


def _outputs(raw: Sequence[Fraction]) -> str:
    texts = ", ".join(str(Real(x).decimal(17)) if x else "0" for x in raw)
    return texts if len(raw) == 1 else f"[{texts}]"


def _rounded_up(bound: Fraction) -> str:
    return str(Real(bound).decimal(3, rounding="up")) if bound else "0"
