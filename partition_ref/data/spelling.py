"""One label in several spellings, such as 1 and 1.0, or TRUE and True."""

from collections.abc import Collection, Sequence

from partition_ref.data.columns import nearest_double
from partition_ref.data.labels import Label, letters_of
from partition_ref.data.sheet import Sheet
from partition_ref.data.sheet_numbers import TRUTH_VALUES, CellReader, DecimalMark
from partition_ref.errors import InputError, shown
from partition_ref.exact.numbers import rational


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


def label_column(
    sheet: Sheet, name: str, rows: Sequence[int], mark: DecimalMark | None, known: Collection[str]
) -> tuple[list[str], list[str]]:
    """A column's labels, and notes on them.

    Labels that are equal as numbers get one spelling: a `known` one, or else the shortest. Words
    that differ only in case or spaces are refused if a typing error there would change a row's
    class.
    """
    cells = list(map(sheet.column(name).__getitem__, rows))
    labels = sorted(set(cells), key=lambda label: (label not in known, len(label), label))
    reader = CellReader(labels, sheet.delimiter, mark)
    spellings: dict[object, str] = {}
    changes: dict[str, str] = {}
    words: dict[str, list[str]] = {}
    for label in dict.fromkeys([*labels, *known]):
        try:
            first = spellings.setdefault(reader.value(label), label)
        except InputError:
            words.setdefault(letters_of(label), []).append(label)
        else:
            if label != first and label not in known:
                changes[label] = first
    notes = [f"{shown(new)} and {shown(old)} are one label" for old, new in changes.items()]
    # If all are alike, as the genotypes AA, Aa and aa are, they can only be meant to differ.
    are_all_alike = len(set(map(letters_of, labels))) == 1
    for alike in words.values():
        if len(alike) > 1 and (unknown := [label for label in alike if label not in known]):
            note = f"the labels {' and '.join(map(shown, alike))} differ only in case or spaces"
            if not are_all_alike and (not known or unknown != alike):
                place = sheet.place(rows[cells.index(min(unknown, key=cells.count))], name)
                raise InputError(
                    f"{place}: {note}. Spell them alike, or rename one", "alike-labels"
                )
            notes.append(f"{note}, and are kept apart")
    return [changes.get(cell, cell) for cell in cells], notes


def _meaning(label: Label) -> object:
    try:
        exact = rational(TRUTH_VALUES.get(str(label).lower(), label))
    except InputError:
        return label
    return exact if exact.denominator == 1 else nearest_double(exact)
