"""The labels of a category column, and the codes 0, 1, 2, ... by which a model knows them."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

from partition_ref.data.containers import is_null
from partition_ref.data.labels import Label
from partition_ref.errors import InputError, shown

Codes: TypeAlias = tuple[tuple[Label, ...] | None, ...]
"""For each category column, the label of each code, or None if the column uses no codes."""

OTHER_TEXT = "(any other text)"
"""The last label of a column that a pipeline or a graph takes as text. It stands for the rest."""
NAN_TEXT = "nan"
"""What a missing value is to a graph's text input. onnxruntime itself turns NaN into this."""

_LOST = "\ufffd"


def coded(
    cells: Sequence[Any], labels: Sequence[Label], place: str, declared: Sequence[Any] = ()
) -> list[float]:
    """Each cell's code, or NaN if it is missing. `declared` is a data frame's own category list."""
    present = {x for x in cells if not is_null(x) and x == x}
    if are_truncated(labels):
        labels = _restored(labels, [declared, sorted(map(str, present))], place)
    code = {label: float(i) for i, label in enumerate(labels)}
    if is_text(labels):
        others = (x for x in present - code.keys() if isinstance(x, str))
        code |= {x: math.nan if x == NAN_TEXT else code[OTHER_TEXT] for x in others}
    if unknown := sorted(present - code.keys(), key=str):
        raise InputError(
            f"{place} has the category {shown(unknown[0])}, but the model's are {shown(labels)}"
        )
    return [code.get(x, math.nan) for x in cells]


def checked_texts(
    cells: Sequence[Any], labels: Sequence[Label], place: str, is_graph: bool
) -> list[Any]:
    """A column of text, in which None is an unknown category. To a graph, so is pandas' NA."""
    present = {x for x in cells if x is None or isinstance(x, str)}
    if None in present and "None" in labels:
        raise InputError(
            f'{place} has None, which only a graph takes for the category "None". Give that text, '
            "or NaN"
        )
    if NAN_TEXT in present and not (is_graph or NAN_TEXT in labels):
        raise InputError(
            f'{place} has the text "{NAN_TEXT}", which only a graph takes for a missing value. '
            "Give NaN, or another text"
        )
    return [OTHER_TEXT if x is None or (is_graph and is_null(x)) else x for x in cells]


def is_text(labels: Sequence[Label] | None) -> bool:
    """Whether the library itself takes this column only as text, and never as codes."""
    return bool(labels and labels[-1] == OTHER_TEXT)


def are_renumbered(labels: Sequence[Label] | None) -> bool:
    """Whether the labels are numbers other than 0, 1, 2, ..., and so could be taken for codes."""
    return bool(labels and not isinstance(labels[0], str) and [*labels] != [*range(len(labels))])


def truncated_labels(stored: bytes, offsets: Iterable[int]) -> tuple[str, ...]:
    """Decode labels that XGBoost before 3.4 took from pandas, with U+FFFD for each lost character.

    XGBoost adds up the labels' lengths in characters, and then keeps only that many bytes of their
    UTF-8.

    >>> truncated_labels("Genève".encode()[:6], [0, 6])
    ('Genèv�',)
    """
    text = stored.decode(errors="ignore").ljust(len(stored), _LOST)
    return tuple(text[start:stop] for start, stop in pairwise(offsets))


def are_truncated(labels: Sequence[Label]) -> bool:
    return any(str(label).endswith(_LOST) for label in labels[-2:])


def _restored(
    truncated: Sequence[Label], guesses: Iterable[Sequence[Any]], place: str
) -> Sequence[str]:
    """The full labels: the first of the `guesses` that XGBoost would have truncated in this way."""
    for guess in guesses:
        whole = list(map(str, guess))
        data = "".join(whole).encode()
        # XGBoost counts characters in a pandas frame, and bytes in an Arrow table.
        for lengths in list(map(len, whole)), [len(label.encode()) for label in whole]:
            if truncated_labels(data[: sum(lengths)], accumulate(lengths, initial=0)) == tuple(
                truncated
            ):
                return whole
    raise InputError(
        f"XGBoost before 3.4 cuts labels that are not ASCII, and left {shown(truncated)} of those "
        f"in {place}. Give a frame with just the categories that it was fitted on, in their order"
    )
