"""The cases of the noncentral laws: inputs of the kinds at which libraries break."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import isqrt
from typing import Any

from partition_ref.catalogue import laws, special, studies
from partition_ref.catalogue.laws import FUNCTIONS, MOMENTS
from partition_ref.distributions.law import parameter
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import rational
from partition_ref.oracle.operation import Answer, Batch, Draft, Input, Operation
from partition_ref.oracle.operations.catalogued import SIGNATURES, catalogued

_EDITION = 2
_FRESH_CASES = 20
_FIRST_FUNCTIONS = list(FUNCTIONS)[:5]  # Those of the second edition.
_DEGREES: list[Any] = [
    Fraction(1, 8),
    Fraction(1, 2),
    1,
    1,
    2,
    3,
    Fraction(7, 2),
    10,
    30,
    301,
    20_000,
    10**7,
]
_NONCENTRALITIES: list[Any] = [
    0,
    0,
    Fraction(1, 2**30),
    Fraction(1, 2),
    5,
    28,
    79,
    81,
    500,
    3000,
    10**5,
    10**9,
]
_SHIFTS: list[Any] = [0, Fraction(1, 2**20), Fraction(1, 2), 3, 9, 22, Fraction(77, 2), 200]
_SCALES: list[Any] = [1, 1, Fraction(1, 1024), Fraction(3, 8), 15, 2**40]
_DEVIATES: list[Any] = [Fraction(1, 8), 1, 3, 8, 15, 30, 45]

# Inputs like those of public bug reports, the ends of the support, and illegal ones. Each row holds
# the law's parameters and then x or q.
_BY_HAND: dict[str, list[tuple[Any, ...]]] = {
    "chi2_cdf": [(4, 500, 5), (3, 10**9, 10**9), (1, 0, 2.0**-900), (3, 2, 0), (0, 1, 1)],
    "chi2_sf": [(1, 0, 1400), (1, 0, 1480), (2**-10, 0, 0.5), (3, 2, -1), (1, -1, 1)],
    "chi2_pdf": [(2, 0, 0), (2, 3, 0), (3, 1, 0), (3, 1, -1), (6000, 6000, 12_000)],
    "chi2_ppf": [(3, 2, 0), (3, 2, 1.5)],
    "f_cdf": [(5, 30, 28, 18), (2, 4, 0, 2)],
    "f_sf": [(1, 30, 0, 3), (10, 1, 0, 2**100), (2, 2, 0, 7)],
    "f_ppf": [(2, 2, 0, 0.875), (7, 7, 0, 0.5)],
    "beta_cdf": [(2 * 10**7, 2 * 10**7, 0, 0.4995), (2, 3, 0, 0.5), (0.5, 0.5, 0, 0.25)],
    "beta_sf": [(2, 3, 1, 1), (2, 3, 1, 1 - 2**-53)],
    "beta_pdf": [(1, 3, 0, 0), (2, 1, 4, 1)],
    "beta_doubly_cdf": [(1.5, 1.5, 500, 400, 0.25), (3, 3, 50, 50, 0.5)],
    "t_cdf": [(900, 22, -1.5), (20_000, 38.5, 2), (1, 0, 1), (8, 16, -1), (5, 3, 0)],
    "t_sf": [(1, 0, 2**600), (30, -12, 1)],
    "t_ppf": [(5, 0, 0.5), (1, 0, 0.75), (3, 0, 0.5 + 2**-50)],
    "form_sf": [
        ([5, 1, 0.01], [1] * 3, [0] * 3, 0, 300),
        ([9, 4, 2, 1, 0.5, 0.25], [1] * 6, [0] * 6, 0, 700),
        ([3, -1], [2, 3], [0, 4], 2, 59),
        ([1, 1 + 2**-52], [1, 1], [0, 0], 0, 200),
        ([3, -1], [2, 2], [0, 0], 0, 0),
        ([2, 0, 2], [1] * 3, [0, 7, 1], 0, 9),
    ],
    "form_cdf": [
        ([1, 2**-10], [1, 1], [0, 10**6], 0, 966),
        ([1, -(2**-66)], [1, 1], [0, 0], 0, 0),
        ([2, -1], [0.25, 0.25], [0, 0], 0, 0),
    ],
}  # fmt: skip


def _exact(value: Any) -> Any:
    return list(map(rational, value)) if isinstance(value, list) else rational(value)


def _draft_of(name: str, row: tuple[Any, ...], outcome: object = None) -> Draft:
    exact = list(map(_exact, row))
    given = dict(zip(SIGNATURES[name][1].inputs, exact, strict=True))
    sizes = (abs(x) for x in exact[:-1] if not isinstance(x, list))
    return Draft(given, {"large-n": max(sizes) >= 1000}, outcome)


def _draft(name: str, draws: Draws) -> Draft:
    """A point some deviations to one side of the middle, or a level."""
    side = draws.choice([-1, 1])
    deviate = side * Fraction(draws.choice(_DEVIATES))
    if "_log" in name:  # Then most values underflow, and their logarithms do not.
        deviate *= draws.choice([1, 4, 64]) if not name.endswith("cdf" if side > 0 else "sf") else 1
    family, signature = SIGNATURES[name]
    parameters, x = _DRAFTERS[family.name](draws, deviate, "nc2" in signature.inputs)
    if "q" in signature.inputs:
        # The far levels are kept from laws whose quantile would be past the doubles.
        flat = [k for x in parameters for k in (x if isinstance(x, list) else [x])]
        is_heavy = any(0 < abs(k) < 2 for k in flat)
        small = Fraction(1, 2 ** draws.choice([2, 7, 20] if is_heavy else [2, 20, 52, 200, 800]))
        x = 1 - small if side > 0 and small.denominator < 2**53 else small
    return _draft_of(name, (*parameters, x), side)


def _chi2(draws: Draws, deviate: Fraction, _: bool) -> tuple[list[Any], Fraction]:
    df, nc = draws.choice(_DEGREES), draws.choice(_NONCENTRALITIES)
    return [df, nc], short(away(df, nc, deviate))


def _f(draws: Draws, deviate: Fraction, doubly: bool) -> tuple[list[Any], Fraction]:
    parameters, odds = _odds(draws, deviate, doubly)
    return parameters, short(odds * parameters[1] / parameters[0])


def _beta(draws: Draws, deviate: Fraction, doubly: bool) -> tuple[list[Any], Fraction]:
    (dfn, dfd, *rest), odds = _odds(draws, deviate, doubly)
    x = short(odds / (1 + odds), 52)
    return [Fraction(dfn, 2), Fraction(dfd, 2), *rest], x


def _odds(draws: Draws, deviate: Fraction, doubly: bool) -> tuple[list[Any], Fraction]:
    dfn, dfd, nc = draws.choice(_DEGREES), draws.choice(_DEGREES), draws.choice(_NONCENTRALITIES)
    nc2 = draws.choice(_NONCENTRALITIES[2:]) if doubly else 0
    odds = away(dfn, nc, deviate * 2 / 3) / away(dfd, nc2, -deviate * 2 / 3)
    return [dfn, dfd, nc, *[nc2] * doubly], odds


def _t(draws: Draws, deviate: Fraction, _: bool) -> tuple[list[Any], Fraction]:
    df, nc = draws.choice(_DEGREES), draws.choice(_SHIFTS) * draws.choice([-1, 1])
    # Across 0 from the noncentrality, the usual series cancels.
    x = -nc / Fraction(16) if abs(nc) < 40 and not draws.below(4) else nc + deviate
    return [df, nc], short(x * (1 + deviate**2 / df / 4))


def _form(draws: Draws, deviate: Fraction, _: bool) -> tuple[list[Any], Fraction]:
    count, signs = draws.choice([2, 3, 5, 12, 40]), draws.choice([[1], [1, 1, -1]])
    weights = [
        Fraction(draws.choice(signs) * draws.between(1, 64), 8 << j // 2) for j in range(count)
    ]
    if not draws.below(4):
        weights[-1] = Fraction(-1, 2**55)  # As an eigenvalue routine gives a zero.
    dfs = [draws.choice([1, 1, 1, 2, 5]) for _ in weights]
    ncs = [draws.choice([0, 0, 0, Fraction(3, 2), 20]) for _ in weights]
    terms = zip(weights, dfs, ncs, strict=True)
    x = sum(w * away(k, nc, deviate * (1 if w > 0 else -1)) for w, k, nc in terms)
    return [weights, dfs, ncs, draws.choice([0, 0, 0, 2])], short(Fraction(x))


def _normal(draws: Draws, deviate: Fraction, _: bool) -> tuple[list[Any], Fraction]:
    mean, sd = draws.choice(_SHIFTS) * draws.choice([-1, 1]), draws.choice(_SCALES)
    return [mean, sd], short(mean + deviate * sd, 52)


def _gamma(draws: Draws, deviate: Fraction, _: bool) -> tuple[list[Any], Fraction]:
    shape, scale = draws.choice(_DEGREES), draws.choice(_SCALES)
    return [shape, scale], short(away(2 * shape, 0, deviate) * scale / 2)


_DRAFTERS: dict[str, Callable[[Draws, Fraction, bool], tuple[list[Any], Fraction]]] = {
    "chi2": _chi2, "f": _f, "beta": _beta, "t": _t, "form": _form, "normal": _normal,
    "gamma": _gamma,
}  # fmt: skip


def away(df: Any, nc: Any, deviate: Fraction) -> Fraction:
    """A positive value of χ²(df, nc) that is roughly so many deviations from its mean."""
    mean = Fraction(df + nc)
    spread = Fraction(isqrt(int(2 * (df + 2 * nc) * 2**20)), 2**10) / mean
    return mean * (1 + abs(deviate) * spread / 2) ** (2 if deviate > 0 else -2)


def short(x: Fraction, bits: int = 24) -> Fraction:
    """A double near x, with about this many bits."""
    unit = Fraction(2) ** (x.numerator.bit_length() - x.denominator.bit_length() - bits)
    return x // unit * unit


def _law_operation(law: str, function: str, size: int) -> Operation:
    name = f"{law}_{function}"
    by_hand = [_draft_of(name, row) for row in _BY_HAND.get(name, [])]
    return catalogued(name, Batch(partial(_draft, name), size, by_hand, _EDITION))


def _draft_marcum(draws: Draws) -> Draft:
    m = rational(draws.choice(["1/2", "1", "1", "2", "10", "135", "8192"]))
    a = rational(draws.choice([*_SHIFTS, 3000]))
    deviate = draws.choice([-1, 1]) * Fraction(draws.choice(_DEVIATES))
    b = Fraction(isqrt(int(away(2 * m, a * a, deviate) * 2**20)), 2**10)
    return Draft({"m": m, "a": a, "b": b}, {"large-n": max(m, a) >= 1000}, deviate > 0)


def _draft_power(draws: Draws) -> Draft:
    dfn, dfd = draws.choice([1, 1, 2, 3, 12, 100]), draws.choice([1, 2, 6, 20, 120, 10**5])
    nc, bits = draws.choice([Fraction(1, 2), 5, 12, 40, 300]), draws.choice([3, 5, 7, 24])
    given = {"dfn": dfn, "dfd": dfd, "nc": nc, "alpha": Fraction(1, 2**bits)}
    return Draft({key: rational(x) for key, x in given.items()}, {"large-n": dfd >= 1000}, bits)


def _draft_study(name: str, draws: Draws) -> Draft:
    """For a plan or an interval. Its statistic is often not significant."""
    law = name.partition("_")[0]
    statistics = ["1/16", "1/2", "1", "9/4", "4", "10", "60", "700"]
    options: dict[str, list[Any]] = {
        "alpha": [2**-3, 2**-5, 2**-7, 2**-24],
        "target": [0.5, 0.75, 0.875, 1 - 2**-7, 1 - 2**-20],
        "level": [0.5, 0.875, 1 - 2**-4, 1 - 2**-7, 1 - 2**-20],
        "effect": [2**-7, 2**-4, 0.125, 0.25, 0.5, 0.75, 2],
        "size": [24, 30, 50, 64, 200, 3000],
        "ratio": [1, 1, 0.25, 1.5, 3],
        "coefficients": [12, 13, 20],
        "dfn": [1, 2, 3, 12],
        "x": ["1/16", "1/4", "1/2", "7/8", "255/256"] if law == "beta" else statistics,
        **{key: [1, 2, 4, 17, 120, 5000] for key in ("df", "dfd", "a", "b")},
    }
    row = [rational(draws.choice(options[key])) for key in SIGNATURES[name][1].inputs]
    if law in ("t", "cohens") and "plan" not in name:
        row[-1] *= draws.choice([-1, 1])
    return _draft_of(name, tuple(row))


def _draft_moment(name: str, draws: Draws) -> Draft:
    """The degrees of freedom are enough for a finite variance."""
    family, signature = SIGNATURES[name]
    parameters, _ = _DRAFTERS[family.name](draws, Fraction(1), False)
    if family.name in ("t", "f"):
        parameters[-2] += 4
    return Draft(dict(zip(signature.inputs, map(_exact, parameters), strict=True)), {})


def _draft_special(name: str, draws: Draws) -> Draft:
    deviate = draws.choice([-1, 1]) * Fraction(draws.choice(_DEVIATES))
    a, b = draws.choice(_DEGREES), draws.choice(_DEGREES)
    if name.startswith("gammainc"):
        return _draft_of(name, (a, short(away(2 * a, 0, deviate) / 2)))
    if name.startswith("betainc"):
        odds = away(2 * a, 0, deviate * 2 / 3) / away(2 * b, 0, -deviate * 2 / 3)
        return _draft_of(name, (a, b, short(odds / (1 + odds), 52)))
    if name.startswith("chi2_zero"):
        nc = draws.choice(_NONCENTRALITIES[2:])
        return _draft_of(name, (nc, short(away(1, nc, deviate)) if draws.below(5) else 0))
    hair = Fraction(1, 2 ** draws.between(1, 50))
    far = 1 / hair**3 if name == "log_gamma" else Fraction(draws.between(1, 171 * 64), 64)
    return Draft({"x": draws.choice([hair**9, 1 + hair, 2 - hair, far, far])}, {})


def _later_operation(name: str) -> Operation:
    """Its published cases are stored, and these drafts supply the fresh ones."""
    family, signature = SIGNATURES[name]
    if {"level", "alpha"}.intersection(signature.inputs):
        draft = _draft_study
    elif signature.quantity in MOMENTS:
        draft = _draft_moment
    else:
        draft = _draft if family.name in _DRAFTERS and not signature.fixed else _draft_special
    return catalogued(name, Batch(partial(draft, name), _FRESH_CASES, edition=None))


def _with_positive_df(op: Operation) -> Operation:
    """A published case makes df = 0 illegal in these, so that law has operations of its own."""

    def solve(given: Input) -> Answer:
        parameter(given["df"], "df")
        return op.solve(given)

    return replace(op, solve=solve) if op.name.startswith("chi2_") and "df" in op.inputs else op


_SECOND_EDITION = [
    *(
        _law_operation(name, function, size)
        for name in ("chi2", "f", "beta", "t")
        for function, size in zip(_FIRST_FUNCTIONS, (32, 32, 16, 12, 12), strict=True)
    ),
    *(_law_operation(f"{name}_doubly", way, 8) for name in ("f", "beta") for way in ("cdf", "sf")),
    *(_law_operation("form", *x) for x in zip(_FIRST_FUNCTIONS, (16, 16, 8, 4, 4), strict=True)),
    catalogued("marcum_q", Batch(_draft_marcum, 24, edition=_EDITION)),
    catalogued("f_power", Batch(_draft_power, 16, edition=_EDITION)),
]
_LATER = [
    name
    for family in (*laws.FAMILIES, *special.FAMILIES, *studies.FAMILIES)
    for name, *_ in family.signatures()
    if all(name != op.name for op in _SECOND_EDITION)
]
OPERATIONS = list(map(_with_positive_df, [*_SECOND_EDITION, *map(_later_operation, _LATER)]))
