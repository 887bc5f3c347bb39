"""One label, as a tree's file and a table's file may each spell it."""

from collections.abc import Sequence

from partition_ref.errors import InputError
from partition_ref.exact.numbers import rational
from partition_ref.samples.columns import nearest_double
from partition_ref.samples.labels import Label


def matching_label(label: Label, known: Sequence[Label]) -> Label | None:
    """The known label that is equal, or else the only one with the same meaning.

    >>> matching_label(1, ["0.0", "1.0"]), matching_label(True, ["TRUE"])
    ('1.0', 'TRUE')
    """
    if label in known:
        return known[known.index(label)]
    alike = [other for other in known if _meaning(other) == _meaning(label)]
    return alike[0] if len(alike) == 1 else None


def respelled(cells: Sequence[str], known: Sequence[Label]) -> list[Label]:
    """A column of labels, with each one that matches a known label replaced by it."""
    matches = {text: matching_label(text, known) for text in set(cells)}
    return [text if (match := matches[text]) is None else match for text in cells]


def _meaning(label: Label) -> object:
    if str(label).lower() in ("true", "false"):
        return str(label).lower() == "true"
    try:
        exact = rational(label)
    except InputError:
        return label
    return exact if exact.denominator == 1 else nearest_double(exact)
