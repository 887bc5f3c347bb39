"""Inputs for the operations of John's paper."""

from fractions import Fraction
from operator import mul
from typing import Any

from partition_ref.exact.draws import Draws
from partition_ref.exact.infinity import INF, End
from partition_ref.exact.numbers import extended
from partition_ref.oracle.operations.operation import Draft

_SMALL_SIZES = [1, 2, 5, 10, 20, 50]
_LARGE_SIZES: list[Any] = [1000, 10**6, 10**9, 2**100 // 4, INF]


def _setting(p: object, n1: object, n2: object, distance: object) -> Draft:
    given = {"p": p, "n1": n1, "n2": n2, "distance": distance}
    exact: dict[str, End] = {key: extended(value) for key, value in given.items()}
    flags = {
        "large-n": max(exact["n1"], exact["n2"]) >= 1000,
        "large-p": exact["p"] >= 100,
        "unequal-sizes": exact["n1"] != exact["n2"],
        "infinite": INF in exact.values(),
        "near-half": exact["distance"] < Fraction(1, 100),
    }
    return Draft(exact, flags)


SET_ERRORS = [
    _setting(*row)
    for row in [
        (2, 10, 10, 2),
        (3, 10, 10, 0),
        (3, 10**6, 10**6, 10),  # General routines for quadratic forms return ½ here.
        (1000, 1, 1, 40),
        (3, 10, 10, 76),  # A subnormal double.
        (3, 10, 10, 100),  # Below every double.
        (10**12, 10, 10, 1),
        (0, 10, 10, 1),
        ("2.5", 10, 10, 1),
        (2, 0, 10, 1),
        (2, 10, 10, -1),
        # Found by search: each is within 1/2000 of a unit of halfway between two doubles.
        (1, 10, 10, "2079/2048"),
        (2, 10, 10, "33779/16384"),
        (3, 5, 20, "8529/8192"),
        (10, 8, 12, "24767/8192"),
        (3, 1000, 1000, "16479/8192"),
        (4, 20, 5, "197219/16384"),
    ]
]


def error(draws: Draws) -> Draft:
    p = draws.choice([1, 2, 3, 4, 7, 10] if draws.below(4) else [100, 1000, 10**6])
    n1, n2 = (draws.choice(_SMALL_SIZES if draws.below(3) else _LARGE_SIZES) for _ in range(2))
    distance = draws.choice(
        [
            Fraction(draws.between(1, 32), 8),
            Fraction(draws.between(1, 32), 8),
            Fraction(draws.between(1, 40), 10),
            Fraction(draws.between(5, 60)),
            Fraction(1, 2 ** draws.between(8, 40)),
        ]
    )
    return _setting(p, n1, n1 if draws.below(2) else n2, distance)


def bound(draws: Draws, least_p: int = 1) -> Draft:
    n1, n2 = draws.choice(_SMALL_SIZES), draws.choice(_SMALL_SIZES)
    distance = Fraction(draws.between(1, 12), 4) * draws.choice([1, 1, 1, 4])
    return _setting(max(least_p, draws.choice([1, 2, 3, 5, 10, 100])), n1, n2, distance)


def term(any_parity: bool, draws: Draws) -> Draft:
    given, flags, _ = bound(draws, least_p=2)
    s = draws.choice([0, 1, 2, 5, 20])
    s = 2 * s + (draws.below(2) if any_parity else 1)
    return Draft({"s": s, **given}, flags, s % 2)


def classify(draws: Draws) -> Draft:
    p = draws.between(1, 3)
    samples = [_rows(draws, draws.between(1, 4), p) for _ in range(draws.between(2, 3))]
    (x,), covariance = _rows(draws, 1, p), _covariance(draws, p)
    if is_tied := not draws.below(4):
        # The first sample's mirror image in x is just as far from it.
        samples[-1] = [
            [2 * c - value for c, value in zip(x, row, strict=True)] for row in samples[0]
        ]
        samples[1:-1] = []
    fault = draws.choice(["asymmetric", "indefinite", *[None] * 40])
    if fault == "asymmetric" and p > 1:
        covariance[0][-1] += Fraction(1, 4)
    elif fault:
        covariance[-1][-1] *= -1
    flags = {"tie": is_tied, "unequal-sizes": len(set(map(len, samples))) > 1}
    given = {"samples": samples, "covariance": covariance, "point": x}
    return Draft(given, {} if fault else flags, fault or p)


def populations(draws: Draws) -> Draft:
    p, count = draws.between(1, 3), draws.between(2, 4)
    sizes = [Fraction(draws.choice(_SMALL_SIZES)) for _ in range(count)]
    given = {"means": _rows(draws, count, p), "sizes": sizes, "covariance": _covariance(draws, p)}
    flags = {"unequal-sizes": len(set(sizes)) > 1}
    return Draft({**given, "population": draws.below(count)}, flags, count)


def _rows(draws: Draws, count: int, p: int) -> list[list[Fraction]]:
    return [[Fraction(draws.between(-6, 6), 2) for _ in range(p)] for _ in range(count)]


def _covariance(draws: Draws, p: int) -> list[list[Fraction]]:
    """LL′ + I, which is positive definite."""
    root = [[draws.between(-1, 1) for _ in range(p)] for _ in range(p)]
    return [
        [Fraction(sum(map(mul, root[i], root[j])) + (i == j)) for j in range(p)] for i in range(p)
    ]
