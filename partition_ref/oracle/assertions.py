"""Assertions for a Python implementation's own tests. Only `parametrize` needs pytest."""

from collections.abc import Callable, Collection
from typing import Any, Literal

from partition_ref.data.containers import plain
from partition_ref.errors import InputError, missing_extra
from partition_ref.exact.numbers import Number, point_text
from partition_ref.exact.real import Real
from partition_ref.gordon_olshen.boxes.basic_box import Region
from partition_ref.oracle.arguments import input_json
from partition_ref.oracle.cases import Case, cases, input_text
from partition_ref.oracle.judge import Level, Standard
from partition_ref.oracle.operations import operation


def assert_close(
    given: Number, true: Real | Number, *, ulps: int | None = None, digits: int | None = None
) -> None:
    """Fail unless a number is correctly rounded as a double, or within `ulps` or `digits`.

    `given` is the number to judge, against the `true` one.

    >>> from partition_ref.testing import assert_close
    >>> assert_close(0.1 + 0.2, "0.3", ulps=1)
    >>> assert_close(0.1 + 0.2, "0.3")
    Traceback (most recent call last):
    AssertionError: the value is 0.30000000000000004, not 0.3 (correctly rounded)
    """
    __tracebackhide__ = True
    if fault := Standard(Level(ulps, digits)).compare(given, Real.of(true), "the value").fault:
        raise AssertionError(fault)


def assert_same_set(first: Region, second: Region) -> None:
    """Fail, with a point that tells them apart, unless two boxes hold the same points.

    `first` and `second` are the boxes.

    >>> from partition_ref import BasicBox
    >>> from partition_ref.testing import assert_same_set
    >>> assert_same_set(BasicBox([0], [1], [2]), BasicBox([0], [1], [3]))
    Traceback (most recent call last):
    AssertionError: (0) is in [0, 1], but not in (0, 1]
    """
    __tracebackhide__ = True
    for one, other in (first, second), (second, first):
        if x := one.point_outside(other):
            raise AssertionError(f"{point_text(x)} is in {one}, but not in {other}")


def assert_answer(
    case: Case,
    output: Any = None,
    *,
    error: str | None = None,
    ulps: int | None = None,
    digits: int | None = None,
    trees: Literal["canonical", "allowed"] = "canonical",
) -> None:
    """Fail unless an output, or an error's code, is right for a case. A float is judged as one.

    `output` or `error` is the program's reply to the `case`. A real may be `ulps` off, or right to
    `digits` only. With `trees="allowed"` a tree may be any that its rule allows.

    >>> from partition_ref.testing import assert_answer, case_of
    >>> assert_answer(case_of("john_error", p=2, n1=10, n2=10, distance=2), 0.171118, digits=6)
    """
    __tracebackhide__ = True
    reply = {"output": plain(output), "error": error}
    if fault := Standard(Level(ulps, digits), trees).judge(case, reply).fault:
        about = ", ".join([case.operation.clause, *case.flags])
        raise AssertionError(f"{case.id} ({about}): {fault}\n  input: {input_text(case.input)}")


def case_of(operation_name: str, /, **given: Any) -> Case:
    """A case of your own. Its input may hold boxes, measures and numbers as Python objects.

    `operation_name` is one of the oracle's operations, and the keywords `given` are its input.

    >>> from partition_ref.testing import case_of
    >>> case_of("john_error", p=2, n1=10, n2=10, distance=0.5).input["distance"]
    '0.5'
    """
    case = Case(operation(operation_name), input_json(given))
    case.operation.check_keys(case.input)
    return case


def parametrize(
    *operations: str,
    flags: Collection[str] = (),
    doubles_only: bool = False,
    legal_only: bool = False,
    seed: int | None = None,
    count: int | None = None,
    edition: int | None = None,
) -> Callable[..., Any]:
    """A pytest mark that runs a test once for each vector, as its argument `case`.

    `doubles_only` keeps the cases that are fair to a program in doubles, and `legal_only` leaves
    out those with illegal input.

    >>> from partition_ref.testing import assert_answer, parametrize
    >>> @parametrize("subside", doubles_only=True)
    ... def test_subsides(case):
    ...     assert_answer(case, my_subside_test(**case.arguments))
    """
    try:
        import pytest
    except ImportError:
        raise missing_extra("test", "parametrize") from None
    chosen = [
        case
        for case in cases(operations, flags=flags, seed=seed, count=count, edition=edition)
        if (case.doubles or not doubles_only) and not (legal_only and case.answer.error)
    ]
    if not chosen:
        raise InputError("no case is selected, so the test could not fail")
    return pytest.mark.parametrize("case", chosen, ids=[case.id for case in chosen])
