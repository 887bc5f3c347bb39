"""The exercises of the book and the lessons. Each answer is worked out when one is marked.

Start with `marking`, which defines an exercise. The other modules list them by chapter or lesson.
"""

import numbers
from collections.abc import Iterable
from dataclasses import dataclass

from partition_ref.errors import InputError, shown
from partition_ref.teaching.exercises import (
    normal_chapters,
    normal_lessons,
    number_chapters,
    tree_chapters,
    tree_lesson,
)
from partition_ref.teaching.exercises.marking import Exercise

EXERCISES = {
    **tree_lesson.EXERCISES,
    **normal_lessons.EXERCISES,
    **tree_chapters.EXERCISES,
    **normal_chapters.EXERCISES,
    **number_chapters.EXERCISES,
}


@dataclass(frozen=True, repr=False)
class Marking:
    """A verdict on one answer. It is true if the answer is right."""

    is_right: bool
    message: str

    def __bool__(self) -> bool:
        return self.is_right

    def __repr__(self) -> str:
        return self.message


def question(name: str) -> str:
    """The words of an exercise. `EXERCISES` has the names.

    >>> from partition_ref.teaching.exercises import question
    >>> question("rho")
    'What is ρ² when N₁ = 4 and N₂ = 9?'
    """
    return _exercise(name).question


def mark(name: str, answer: object) -> Marking:
    """Whether an answer is right, with a hint if it is not. `...` or None is no answer yet.

    `name` is the exercise's, and `answer` is yours.

    >>> from partition_ref.teaching.exercises import mark
    >>> mark("rho", "4/5")
    Not yet. That is N/(N+1) for one sample. ρ² has such a factor for each of the two.

    A float is read as the decimal that it prints as. If that is wrong, the fault may be Python's
    rounding and not the reasoning, so there is no hint.

    >>> mark("norm", 9 / 25 + 1 / 25 + 1 / 25)
    Not marked: 0.43999999999999995 is a float, which Python may have rounded. Put your answer in
    quotes, as in "2/3" or "0.25".
    """
    exercise = _exercise(name)
    if answer is None or answer is Ellipsis:
        return Marking(False, "Not answered yet.")
    if isinstance(answer, Iterable) and not isinstance(answer, str):
        several, parts = True, list(answer)
    else:
        several, parts = False, [answer]
    floats = [str(part) for part in parts if _is_float(part)]
    typed = [str(part) if _is_float(part) else part for part in parts]
    try:
        hint = exercise.hint(typed if several else typed[0])
    except InputError as error:
        return Marking(False, f"That cannot be marked: {error}.")
    if not floats:
        return Marking(hint is None, "Right." if hint is None else f"Not yet. {hint}")
    if hint is None:
        return Marking(True, f"Right. The float {floats[0]} was read as that decimal.")
    return Marking(
        False,
        f"Not marked: {floats[0]} is a float, which Python may have rounded. "
        'Put your answer in quotes, as in "2/3" or "0.25".',
    )


def _is_float(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational)


def _exercise(name: str) -> Exercise:
    if not isinstance(name, str) or name not in EXERCISES:
        raise InputError(f"there is no exercise {shown(name)}; there are {', '.join(EXERCISES)}")
    return EXERCISES[name]
