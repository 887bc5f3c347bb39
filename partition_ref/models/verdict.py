"""The result of comparing two models, and its report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

from partition_ref.errors import shown
from partition_ref.exact.numbers import printable
from partition_ref.exact.real import Real
from partition_ref.models.model import Model
from partition_ref.models.witnesses import Witness

Limit: TypeAlias = Literal["nan", "float64", "nan or float64"]

_LIMITS: dict[Limit, tuple[str, str]] = {
    "nan": ("NaN", "Without NaN"),
    "float64": ("a double that is no float32", "On float32 values"),
    "nan or float64": ("NaN or a double that is no float32", "On float32 values without NaN"),
}
_SHOWN = 3


class RowCounts(NamedTuple):
    """Of the `rows` of the data: which have different outputs, and which different classes."""

    rows: int
    differing: tuple[int, ...]
    changing_class: tuple[int, ...]
    nearly_tied: tuple[int, ...]
    """Rounding may decide the class of these, so the libraries may differ on them too."""
    outside: int
    """How many are not among the rows compared. They are counted like the others."""


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` found. It is true only if `same` is, and prints as a report."""

    same: bool | None
    """True with a proof, False with a witness, and None if there is neither."""
    witnesses: tuple[Witness, ...]
    bound: Fraction
    """The exact raw outputs never differ by more."""
    rounding: tuple[Fraction, Fraction]
    """For each model, the most that its library's arithmetic moves a raw output."""
    only_on: Limit | None
    """If not None, the models are proved the same on every row that has no such value."""
    data: RowCounts | None
    scope: str
    models: tuple[Model, Model] = field(compare=False)
    is_read_alike: bool = True
    """Whether equal raw outputs mean equal predictions."""

    def __bool__(self) -> bool:
        return self.same is True

    @property
    def class_changes(self) -> tuple[Witness, ...]:
        return tuple(witness for witness in self.witnesses if witness.classes)

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield self._headline()
        a, b = self.models
        yield f"a: {a.library}, {len(a.trees):,} trees. b: {b.library}, {len(b.trees):,} trees."
        yield f"Compared on {self.scope}."
        yield (
            f"The exact raw outputs differ by at most {_up(self.bound)}. The libraries' own "
            f"rounding adds at most {_up(self.rounding[0])} in a and {_up(self.rounding[1])} in b."
        )
        if a.classes and b.classes:
            yield self._classes()
            if a.has_labels != b.has_labels and {*a.classes} != {*b.classes}:
                side, labels = ("b", a.classes) if a.has_labels else ("a", b.classes)
                yield f"{side} only numbers its classes. They are taken to be {shown([*labels])}."
        elif a.classes or b.classes:
            yield f"Only {'a' if a.classes else 'b'} predicts classes, so they are not compared."
        if self.data:
            yield _counts(self.data, bool(a.classes and b.classes))
        # The worst few, and the worst of any further kind.
        seen = set()
        for number, witness in enumerate(self.witnesses):
            if (sort := (witness.kind, not witness.classes)) not in seen or number < _SHOWN:
                seen.add(sort)
                yield from _witness(witness)

    def _headline(self) -> str:
        if self.same:
            return "PASS: the models are the same function."
        values, elsewhere = _LIMITS[self.only_on] if self.only_on else ("", "")
        proved = f" {elsewhere} they are the same function." * bool(values)
        if self.witnesses:
            return (
                f"FAIL: the models differ{f' only on rows with {values}' * bool(values)}.{proved}"
            )
        return (
            "UNDECIDED: there is no proof that the models are the same, and no row was found on "
            f"which they differ by more than rounding explains.{proved}"
        )

    def _classes(self) -> str:
        found = "It does at a row below." if self.class_changes else "No such row was found."
        if not self.is_read_alike:
            return f"The predicted class can change even where the raw outputs agree. {found}"
        a, b = self.models
        # Each library may be off by its rounding, and may take a near tie for a tie.
        margin = self.bound + sum(self.rounding) + max(a.tie_width, b.tie_width)
        where = (
            f"a's raw output is within {_up(margin)} of {a.cutoff}"
            if len(a.base) == 1
            else f"a's two largest raw outputs are within {_up(2 * margin)} of each other"
        )
        if len(a.base) > 1 and a.link.name == "logistic":
            where += ", or are so far from 0 that their probabilities round alike"
        return f"The predicted class can change only where {where}." + f" {found}" * (not self.same)


def _counts(data: RowCounts, has_classes: bool) -> str:
    text = f"Of the data's {data.rows:,} rows, {len(data.differing):,} get different outputs"
    text += f", and {len(data.changing_class):,} a different class" * has_classes
    if data.nearly_tied:
        text += f". In {len(data.nearly_tied):,} others, rounding may decide a near tie of classes"
    return text + f". {data.outside:,} are outside what was compared" * bool(data.outside) + "."


def _witness(witness: Witness) -> Iterator[str]:
    yield f"\nrow = {witness.row}"
    yield f"  raw: a gives {_outputs(witness.a)}, and b gives {_outputs(witness.b)}"
    if witness.classes:
        yield f"  class: a says {shown(witness.classes[0])}, and b {shown(witness.classes[1])}"
    yield f"  cause: {printable(witness.cause)}"


def _outputs(raw: Sequence[Fraction]) -> str:
    texts = ", ".join(str(Real(x).decimal(17)) if x else "0" for x in raw)
    return texts if len(raw) == 1 else f"[{texts}]"


def _up(bound: Fraction) -> str:
    return str(Real(bound).decimal(3, rounding="up")) if bound else "0"
