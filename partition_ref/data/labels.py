"""A sample's labels and weights, and which of its points are F's and which are G's."""

import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import repeat
from operator import eq
from typing import Any, TypeAlias

from partition_ref.data.containers import is_frame, read_vector, table_columns
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import Number, point, rational

Label: TypeAlias = str | int | float | bool
"""The name of a class."""
Weights: TypeAlias = Iterable[Number] | None
"""A weight for each row, or None for equal weights."""

_MOST_NUMBERED_CLASSES = 20


@dataclass(frozen=True)
class Classes:
    """The user's labels for the two populations. With `g_is_rest`, G is every label but F's."""

    f: Label
    g: Label
    g_is_rest: bool = False

    @staticmethod
    def among(labels: Iterable[Label], f_class: Label | None, rest: bool = False) -> "Classes":
        """The two classes of a sample. Unless it is named, F is the label that sorts first."""
        distinct = in_order(set(labels))
        if f_class is None and rest:
            raise InputError("one class against the rest needs `f_class` to name that class")
        if f_class is not None and f_class not in distinct:
            raise InputError(f"no row has the label {shown(f_class)}; there are {shown(distinct)}")
        if len(distinct) == 1:
            raise InputError(
                f"every label is {shown(distinct[0])}, but (2.22) needs points of two classes",
                "not-two-classes",
            )
        f = distinct[0 if f_class is None else distinct.index(f_class)]
        if rest:
            alike = [label for label in distinct if _spelling_key(label) == _spelling_key(f)]
            # If all are alike, as the genotypes AA, Aa and aa are, they are meant to differ.
            if 1 < len(alike) < len(distinct):
                raise InputError(
                    f"the labels {' and '.join(map(shown, alike))} differ only in spelling. Spell "
                    "them alike, or rename one",
                    "alike-labels",
                )
            return Classes.against_rest(f)
        if len(distinct) > 2:
            raise InputError(
                f"there are {len(distinct)} labels, {shown(distinct)}, but the rules take two. "
                + many_labels_remedy(distinct, "`f_class` and `rest=True`"),
                "not-two-classes",
            )
        return Classes(f, distinct[distinct[0] == f])

    @staticmethod
    def against_rest(f: Label) -> "Classes":
        return Classes(f, f"not {f}", g_is_rest=True)

    def flags(self, labels: Collection[Label]) -> bytes:
        """1 for each F point and 0 for each G point."""
        if not self.g_is_rest and (others := set(labels) - {self.f, self.g}):
            raise InputError(
                f"the label {shown(in_order(others)[0])} is neither {shown(self.f)} nor "
                f"{shown(self.g)}",
                "not-two-classes",
            )
        return bytes(map(eq, labels, repeat(self.f)))


def many_labels_remedy(distinct: Collection[Label], options: str) -> str:
    """What to do about over two labels. The `options` set one class against the rest.

    Fractions, or many whole numbers, are taken for a response. A few whole numbers may be either.
    """
    for_classes = (
        f"For one class against the rest, give {options}. For all the classes at once, use "
        "partition_ref.estimator.PartitionClassifier"
    )
    for_response = "make two classes of it by a threshold, or use a regression tree instead"
    try:
        are_whole = {rational(label).denominator for label in distinct} == {1}
    except InputError:
        return for_classes
    if are_whole and len(distinct) <= _MOST_NUMBERED_CLASSES:
        return f"{for_classes}. If this is a numeric response, {for_response}"
    return f"This looks like a numeric response, and the rules only classify: {for_response}"


def read_labels(y: Any, rows: int) -> list[Label]:
    """One label per row. A string counts as one letter per row."""
    labels = list(y) if isinstance(y, str) else read_vector(y, "y")
    if len(labels) != rows:
        raise InputError(f"X has {rows} rows, but y has {len(labels)} labels", "dimension-mismatch")
    for row, label in enumerate(() if set(map(type, labels)) <= {str, int, bool} else labels):
        if not isinstance(label, (str, int, float)) or label != label:
            raise InputError(
                f"y[{row}] is {shown(label)} ({type(label).__name__}), but a label must be text, "
                "an int or a float, and not missing. Turn it into one, or leave out its row"
            )
    for label in set(labels):
        if isinstance(label, int) and abs(label) > sys.float_info.max:
            raise InputError(
                f"y[{labels.index(label)}] is past the largest float: give such labels as text",
                "past-limit",
            )
    return labels


def read_outputs(y: Any, rows: int) -> list[list[Any]]:
    """The columns of a y that may have several. A string counts as one letter per row."""
    if isinstance(y, str):
        outputs = [list(y)]
    elif is_frame(y):
        outputs = [read_vector(column, "y") for column in table_columns(y, "y")[1]]
    elif (cells := read_vector(y, "y")) and isinstance(cells[0], (list, tuple)):
        outputs = [read_vector(column, "y") for column in table_columns(cells, "y")[1]]
    else:
        outputs = [cells]
    if (found := len(outputs[0]) if outputs else 0) != rows:
        raise InputError(f"X has {rows} rows, but y has {found}", "dimension-mismatch")
    return outputs


def numbered(y: Sequence[Any]) -> tuple[tuple[Label, ...], list[int]]:
    """The classes in order, and the position among them of each row's label."""
    labels = read_labels(y, len(y))
    classes = tuple(in_order(set(labels)))
    return classes, list(map({label: i for i, label in enumerate(classes)}.__getitem__, labels))


def in_order(labels: Iterable[Label]) -> list[Label]:
    """Sorted by value if all are numbers, so that a file and an array agree; else as text."""
    as_text = sorted(labels, key=lambda label: (str(label), isinstance(label, str)))
    try:
        return sorted(as_text, key=rational)
    except InputError:
        return as_text


def letters_of(label: str) -> str:
    """A label in lower case, with its spaces removed."""
    return "".join(label.casefold().split())


def _spelling_key(label: Label) -> Fraction | str:
    """A key that two spellings of one label share, such as 1 and 1.0, or a and A."""
    try:
        return rational(label)
    except InputError:
        return letters_of(str(label))


def read_weights(sample_weight: Weights, rows: int) -> Sequence[Fraction]:
    """One exact weight per row, none negative and not all 0."""
    if sample_weight is None:
        return [Fraction(1)] * rows
    weights = point(read_vector(sample_weight, "sample_weight"), "sample_weight", rows)
    if min(weights) < 0 or not any(weights):
        raise InputError("sample weights must not be negative, nor all 0", "out-of-range")
    return weights
