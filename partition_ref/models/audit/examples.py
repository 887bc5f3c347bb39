"""Small samples that trip up tree learners, with ties, zeros, decimals and missing values."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias

from partition_ref.models.audit.shrinking import Example

ResponseKind: TypeAlias = Literal["classes", "numbers", "amounts"]
"""Amounts are numbers that are not negative."""

RESPONSE_KINDS: tuple[ResponseKind, ...] = ("classes", "numbers", "amounts")


def drawn_example(
    below: Callable[[int], int],
    responses: ResponseKind,
    *,
    missing: bool,
    weighted: bool,
    outputs: int,
    features: int | None,
    max_size: int,
) -> Example:
    """A random sample. `below(n)` draws from 0 to n − 1, and lower draws give a simpler sample.

    Distinct values of X stay distinct in float32. Each output has at least two distinct responses.
    """

    def choice(options: Sequence[Any]) -> Any:
        return options[below(len(options))]

    def scaled(whole: int, scale: int) -> float:
        return whole if scale == 1 else whole / scale

    def column() -> list[float]:
        levels, scale = choice([2, 4, 9, 100]), choice([1, 1, 10])
        missing_sixths = choice([0, 1, 3]) if missing else 0
        return [
            math.nan if below(6) > 5 - missing_sixths else scaled(below(levels), scale)
            for _ in rows
        ]

    def output() -> list[float]:
        if responses == "classes":
            classes = choice([2, 2, 3, 5])
            values: list[float] = [below(classes) for _ in rows]
        else:
            levels, scale = choice([(3, 1), (10, 1), (100, 10), (1000, 100)])
            least = choice([0, -levels // 2]) if responses == "numbers" else 0
            zeros = choice([0, 2])
            values = [0 if below(6) < zeros else scaled(least + below(levels), scale) for _ in rows]
        return values if len(set(values)) > 1 else [*values[:-1], int(not values[0])]

    rows = range(2 + below(min(max_size, choice([6, 12, max_size])) - 1))
    X = list(map(list, zip(*(column() for _ in range(features or 1 + below(3))), strict=True)))
    y = (
        output()
        if outputs == 1
        else list(map(list, zip(*(output() for _ in range(outputs)), strict=True)))
    )
    if not weighted:
        return Example(X, y)
    weights = choice([[1, 2, 3, 8], [1, 0, 2], [0.1], [0.1, 0.2, 0.3, 0.7], [1, 0.001, 1000]])
    return Example(X, y, [weights[0], *(choice(weights) for _ in rows[1:])])
