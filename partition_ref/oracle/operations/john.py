"""Operations of John's paper."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from operator import mul
from typing import Any

from partition_ref.catalogue.john import SETTING_INPUTS
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import INF, End, extended
from partition_ref.exact.real import Real
from partition_ref.john import (
    Classifier,
    Setting,
    h,
    h_lower_bound,
    pairwise_bound,
    population_error,
    union_bound,
)
from partition_ref.oracle.operation import Answer, Batch, Draft, Input, Operation
from partition_ref.oracle.operations.catalogued import catalogued

_SETTING = dict.fromkeys(SETTING_INPUTS, "number")
_POPULATIONS = {"means": "rows", "sizes": "numbers", "covariance": "rows", "population": "integer"}
_SMALL_SIZES = [1, 2, 5, 10, 20, 50]
_LARGE_SIZES: list[Any] = [1000, 10**6, 10**9, 2**100 // 4, INF]


def _classify(given: Input) -> Answer:
    """Any population with the least score is right, and the first is canonical."""
    rule = Classifier.from_samples(given["samples"], given["covariance"])
    verdict = rule.classify(given["point"])
    return Answer([{"scores": list(verdict.scores), "population": i} for i in verdict.best])


def _of_term(function: Callable[[int, Setting], Real], given: Input) -> Answer:
    return Answer([function(given["s"], Setting(**{key: given[key] for key in _SETTING}))])


def _of_populations(function: Callable[..., Real], given: Input) -> Answer:
    return Answer([function(*(given[key] for key in _POPULATIONS))])


def _draft_of(p: object, n1: object, n2: object, distance: object) -> Draft:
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


_ERRORS_BY_HAND = [
    _draft_of(*row)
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


def _draft_error(draws: Draws) -> Draft:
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
    return _draft_of(p, n1, n1 if draws.below(2) else n2, distance)


def _draft_bound(draws: Draws, least_p: int = 1) -> Draft:
    n1, n2 = draws.choice(_SMALL_SIZES), draws.choice(_SMALL_SIZES)
    distance = Fraction(draws.between(1, 12), 4) * draws.choice([1, 1, 1, 4])
    return _draft_of(max(least_p, draws.choice([1, 2, 3, 5, 10, 100])), n1, n2, distance)


def _draft_term(any_parity: bool, draws: Draws) -> Draft:
    given, flags, _ = _draft_bound(draws, least_p=2)
    s = draws.choice([0, 1, 2, 5, 20])
    s = 2 * s + (draws.below(2) if any_parity else 1)
    return Draft({"s": s, **given}, flags, s % 2)


def _draft_classify(draws: Draws) -> Draft:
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


def _draft_populations(draws: Draws) -> Draft:
    p, count = draws.between(1, 3), draws.between(2, 4)
    sizes = [Fraction(draws.choice(_SMALL_SIZES)) for _ in range(count)]
    given = {"means": _rows(draws, count, p), "sizes": sizes, "covariance": _covariance(draws, p)}
    flags = {"unequal-sizes": len(set(sizes)) > 1}
    return Draft({**given, "population": draws.below(count)}, flags, count)


def _draft_three(draws: Draws) -> Draft:
    """Known means lie on a line, and estimated ones in a plane. Small samples would be slow."""
    is_known, p = not draws.below(5), draws.choice([2, 3, 6, 12])
    sizes = [INF if is_known else Fraction(draws.choice([80, 200, 1000])) for _ in range(3)]
    means = [[*row, *[Fraction(0)] * p][:p] for row in _rows(draws, 3, 1 if is_known else 2)]
    means[1][0] += Fraction(1, 4)  # So that no two means coincide.
    means[2][0] += Fraction(1, 8)
    given = {"means": means, "sizes": sizes, "covariance": _covariance(draws, p)}
    flags = {"unequal-sizes": len(set(sizes)) > 1, "infinite": is_known}
    return Draft({**given, "population": draws.below(3)}, flags)


def _rows(draws: Draws, count: int, p: int) -> list[list[Fraction]]:
    return [[Fraction(draws.between(-6, 6), 2) for _ in range(p)] for _ in range(count)]


def _covariance(draws: Draws, p: int) -> list[list[Fraction]]:
    """LL′ + I, which is positive definite."""
    root = [[draws.between(-1, 1) for _ in range(p)] for _ in range(p)]
    return [
        [Fraction(sum(map(mul, root[i], root[j])) + (i == j)) for j in range(p)] for i in range(p)
    ]


OPERATIONS = [
    Operation(
        "john_classify", "john:5.1", "Each zᵢ, and a population with the least",
        {"samples": "samples", "covariance": "rows", "point": "numbers"},
        "classification", _classify, [Batch(_draft_classify, 80)],
    ),
    catalogued("john_error", Batch(_draft_error, 200, _ERRORS_BY_HAND)),
    *(
        Operation(
            f"john_{name}", f"john:{clause}", summary, {"s": "integer", **_SETTING}, "real",
            partial(_of_term, function), [Batch(partial(_draft_term, function is h), 40)],
        )
        for name, clause, summary, function in [
            ("h", "3.8", "hₛ(ζ)", h),
            ("h_bound", "4.2", "The lower bound on hₛ(ζ), for odd s", h_lower_bound),
        ]
    ),
    *(
        catalogued(f"john_{name}_bound", Batch(_draft_bound, 30))
        for name in ("concavity", "simple", "rao", "scanned_rao", "chernoff")
    ),
    *(
        Operation(
            f"john_{name}", "john:5.2", summary, _POPULATIONS, "real",
            partial(_of_populations, bound), [Batch(_draft_populations, 20)],
        )
        for name, summary, bound in [
            ("union_bound", "The sum of the pairwise errors", union_bound),
            ("pairwise_bound", "The largest pairwise error", pairwise_bound),
        ]
    ),
    Operation(
        "john_population_error", "john:5.1", "The error among two or three populations",
        _POPULATIONS, "real", partial(_of_populations, population_error),
        [Batch(_draft_three, 2, edition=None)],
    ),
]  # fmt: skip
