"""Operations of LDA and the nearest centroid."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from partition_ref import lda
from partition_ref.catalogue.john import SETTING_INPUTS
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import rational
from partition_ref.oracle.operation import Answer, Batch, Draft, Input, Operation
from partition_ref.oracle.operations.catalogued import catalogued

_SIZES = [2, 3, 5, 10, 20, 50, 1000, 10**6]


def _classify(train: Callable[[object], lda.NearestCentroid], given: Input) -> Answer:
    verdict = train(given["samples"]).classify(given["point"])
    return Answer([{"scores": list(verdict.scores), "population": i} for i in verdict.best])


def _draft_of(*values: object) -> Draft:
    given = {key: rational(x) for key, x in zip([*SETTING_INPUTS, "cutoff"], values, strict=False)}
    flags = {
        "large-n": max(given["n1"], given["n2"]) >= 1000,
        "large-p": given["p"] >= 100,
        "unequal-sizes": given["n1"] != given["n2"],
    }
    return Draft(given, flags)


def _draft_error(covariance: str, draws: Draws) -> Draft:
    sizes = _SIZES[:5] if covariance == "pseudo-inverse" else _SIZES
    n1 = draws.choice(sizes)
    n2 = n1 if draws.below(2) else draws.choice(sizes)
    n, distance = n1 + n2 - 2, Fraction(draws.between(1, 24), 4)
    if covariance == "known":
        p, cutoff = draws.choice([1, 2, 3, 10, 100]), Fraction(draws.between(-4, 4), 2)
        return _draft_of(p, n1, n2, distance, cutoff)
    if covariance == "pseudo-inverse":
        return _draft_of(n + draws.choice([1, 2, 3, n, 100]), n1, n2, distance)
    # The error peaks at p = n.
    return _draft_of(min(n, 1000, draws.choice([1, 2, 3, 10, n - 1, n])), n1, n2, distance)


def _draft_cutoff(draws: Draws) -> Draft:
    """With few degrees of freedom to spare, the integral would be slow."""
    n1, n2 = (draws.choice(_SIZES[4:7]) for _ in range(2))
    cutoff = Fraction(draws.between(1, 12), 4) * draws.choice([-1, 1])
    return _draft_of(
        draws.choice([1, 6, 10, 20]), n1, n2, Fraction(draws.between(2, 12), 4), cutoff
    )


def _draft_classify(draws: Draws) -> Draft:
    p = draws.between(1, 3)

    def rows(count: int) -> list[list[Fraction]]:
        return [[Fraction(draws.between(-6, 6), 2) for _ in range(p)] for _ in range(count)]

    (x,), samples = rows(1), [rows(draws.between(p + 1, 5)) for _ in range(draws.between(2, 3))]
    if is_tied := not draws.below(4):
        # The first sample's mirror image in x is just as far from it.
        samples[1:] = [[[2 * c - a for c, a in zip(x, row, strict=True)] for row in samples[0]]]
    flags = {"tie": is_tied, "unequal-sizes": len(set(map(len, samples))) > 1}
    return Draft({"samples": samples, "point": x}, flags, p)


_LDA_BY_HAND = [
    _draft_of(*row)
    for row in [
        (20, 15, 15, 2),
        (3, 10, 10, 0),
        (3, 5, 20, 0),  # Not ½: the rule leans toward the larger sample.
        (2, 2, 2, 12),  # With so poor an estimate, the error is still large.
        (4, 50, 50, 20),
        (19, 10, 10, 2),  # The estimate is singular.
    ]
]

OPERATIONS = [
    *(
        catalogued(name, Batch(partial(_draft_error, covariance), 30, by_hand, edition=2))
        for name, covariance, by_hand in [
            ("lda_error", "estimated", _LDA_BY_HAND),
            ("lda_john_error", "estimated", []),
            ("lda_pseudo_inverse_error", "pseudo-inverse", []),
            ("lda_known_error", "known", []),
        ]
    ),
    *(
        Operation(
            f"lda_{name}", "note:17", summary, {"samples": "samples", "point": "numbers"},
            "classification", partial(_classify, train), [Batch(_draft_classify, 30, edition=2)],
        )
        for name, train, summary in [
            ("classify", lda.LinearDiscriminant,
             "Each squared distance under the pooled Σ, and a population with the least"),
            ("nearest_centroid", lda.NearestCentroid, "The same, with Σ = I"),
        ]
    ),
    catalogued("lda_cutoff_error", Batch(_draft_cutoff, 2, edition=None)),
]  # fmt: skip
