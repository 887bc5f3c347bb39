"""Recipes for the laws. Each library changes method at sizes of its own, so these sweep all."""

from fractions import Fraction
from math import isqrt
from typing import Any

from partition_ref.exact.draws import Draws
from partition_ref.oracle.arguments import input_json
from partition_ref.oracle.operation import Draft
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.operations.laws import away
from partition_ref.oracle.stress.values import CaseDraws, text, two_to


def _degrees(values: CaseDraws, reach: int) -> Fraction:
    return values.spread(*values.choice([(-10, 0), (0, 3), (0, 6), *[(reach - 5, reach)] * 3]))


def _noncentrality(values: CaseDraws, reach: int) -> Fraction:
    if values.one_in(5):
        return Fraction(0)
    return values.spread(*values.choice([(-45, -4), (-4, 5), *[(reach - 5, reach)] * 3]))


def _deviate(values: CaseDraws, name: str) -> Fraction:
    """Mostly toward the tail that the function must not get by subtraction."""
    size = values.spread(*values.choice([(-12, -1), (-1, 2), (0, 3), (2, 4), (3, 5)]))
    toward = -1 if name.endswith("cdf") else 1 if name.endswith(("sf", "_q")) else values.sign()
    return size * (-toward if values.one_in(3) else toward)


def _far_out(values: CaseDraws, deviate: Fraction) -> Fraction:
    """Mostly 1; or else a factor that takes x much further into its tail."""
    power = values.between(4, values.choice([20, 60, 400])) if values.one_in(6) else 0
    return two_to(power if deviate > 0 else -power)


def _level(values: CaseDraws) -> Fraction:
    tiny = values.spread(values.choice([-8, -30, -60, -300, -990]), -1)
    hair = two_to(-values.between(2, values.floats.bits))
    return values.choice([tiny, tiny, tiny, 1 - hair, values.spread(-2, 0), (1 - hair) / 2])


def _root(x: Fraction) -> Fraction:
    return Fraction(isqrt(int(x * 2**120)), 2**60)


def _draft(name: str, values: CaseDraws, numbers: list[Any]) -> Draft:
    """The numbers, as floats, in the order of the operation's keys. A level replaces the last."""
    keys = OPERATIONS[name].inputs
    if "q" in keys or "alpha" in keys:
        numbers[-1] = _level(values)

    def spelled(x: Any) -> Any:
        return list(map(spelled, x)) if isinstance(x, list) else text(values.floats.nearest(x))

    sizes = [abs(x) for x in numbers[:-1] if not isinstance(x, list)]
    return Draft(
        dict(zip(keys, map(spelled, numbers), strict=True)), {"large-n": max(sizes) >= 1000}
    )


def named_law(name: str, reach: int, draws: Draws) -> Draft:
    """Degrees and noncentralities of up to 2**reach."""
    values = CaseDraws(draws, 1)
    df, nc, z = _degrees(values, reach), _noncentrality(values, reach), _deviate(values, name)
    return _law(name, values, reach, df, nc, z)


def _law(
    name: str, values: CaseDraws, reach: int, df: Fraction, nc: Fraction, z: Fraction,
    dfd: Fraction | None = None,
) -> Draft:  # fmt: skip
    """The law at about z deviations from its middle. What else it needs is drawn."""
    law = name.partition("_")[0]
    if law == "t":
        shift = values.sign() * values.floats.nearest(_root(nc))
        x = (shift + z) * (1 + z * z / df / 4) * _far_out(values, z)
        return _draft(name, values, [df, shift, -x / 16 if values.one_in(8) else x])
    if law in ("chi2", "marcum"):
        x = away(df, nc, z) * _far_out(values, z)
        return _draft(name, values, [df, nc, x] if law == "chi2" else [df / 2, _root(nc), _root(x)])
    dfd = dfd or (df if values.one_in(8) else _degrees(values, values.choice([reach, 10, 24])))
    nc2 = [_noncentrality(values, reach)] if "doubly" in name else []
    odds = away(df, nc, z * 2 / 3) / away(dfd, sum(nc2), -z * 2 / 3) * _far_out(values, z)
    if law == "f":
        return _draft(name, values, [df, dfd, nc, *nc2, odds * dfd / df])
    return _draft(name, values, [df / 2, dfd / 2, nc, *nc2, odds / (1 + odds)])


def quadratic_form(name: str, count: int, draws: Draws) -> Draft:
    """So many terms, whose weights are alike, nearly equal, or far apart, in any unit."""
    values = CaseDraws(draws, count)
    kind, z = (
        values.choice(["alike", "alike", "close", "repeated", "apart"]),
        _deviate(values, name),
    )
    step = values.hair()
    weights = [
        {
            "alike": Fraction(values.between(8, 64), 16),
            "close": 1 + values.between(0, 9) * step,
            "repeated": Fraction(values.between(1, 3)),
            "apart": values.spread(-24, 2),
        }[kind]
        for _ in range(count)
    ]
    weights[values.place(count)] *= values.choice([1, 1, 8, -1, 0 if count > 2 else 1])
    signs = values.choice([[1], [1], [1, -1], [-1]])
    unit = two_to(values.choice([0, 0, values.between(-100, 100)]))
    weights = [weight * values.choice(signs) * unit for weight in weights]
    reach = values.choice([1, 1, 4, 10])
    dfs = [values.choice([Fraction(1), values.spread(-1, reach)]) for _ in weights]
    ncs = [values.choice([0, 0, 1]) * values.spread(-4, reach) for _ in weights]
    sd = unit * values.choice([0, 0, 0, 1]) * values.spread(-10, 6)
    terms = list(zip(weights, dfs, ncs, strict=True))
    x = sum(w * away(k, nc, z / isqrt(count) * (1 if w > 0 else -1)) for w, k, nc in terms)
    return _draft(name, values, [weights, dfs, ncs, sd, x + sd * z])


def few_degrees(name: str, count: int, draws: Draws) -> Draft:
    """So many terms with hardly any degrees, so that the characteristic function falls slowly."""
    values = CaseDraws(draws, count)
    weights = [values.choice([1, 1, -1]) * values.spread(-2, 2) for _ in range(count)]
    dfs, zero = [values.spread(-7, 0) for _ in weights], Fraction(0)
    x = values.choice(weights) * values.spread(*values.choice([(-40, -8), (-8, 3)]))
    return _draft(name, values, [weights, dfs, [zero] * count, zero, x])


def slow_middle(name: str, reach: int, draws: Draws) -> Draft:
    """All degrees near 2**reach, and x near the middle, where series and fractions are slowest."""
    values = CaseDraws(draws, 1)
    df, dfd = (values.spread(reach - 2, reach) for _ in range(2))
    nc = values.choice([0, 0, 1]) * values.spread(-2, 4)
    z = values.sign() * values.spread(*values.choice([(-10, -3), (-10, -3), (-3, 1)]))
    return _law(name, values, 4, df, nc, z, dfd)


def tiny_shape(name: str, bits: int, draws: Draws) -> Draft:
    """Degrees near 2**−bits and a plain x, so that one tail is about as small as they are."""
    values, law = CaseDraws(draws, 1), name.partition("_")[0]
    tiny, plain = values.spread(-bits, 2 - bits), values.spread(-1, 4)
    nc, x = values.choice([0, 0, tiny, plain]), values.spread(-6, 0 if law == "beta" else 3)
    shapes = values.choice([[tiny, plain], [plain, tiny]]) if law in ("f", "beta") else [tiny]
    nc2 = [values.choice([0, tiny])] if "doubly" in name else []
    return _draft(name, values, [*shapes, nc, *nc2, x])


def heavy_form(name: str, reach: int, draws: Draws) -> Draft:
    """Degrees or noncentralities near 2**reach, so that x is nearly all mean, which cancels."""
    values, count = CaseDraws(draws, 1), draws.between(2, 3)
    weights = [values.sign() * values.spread(-2, 2) for _ in range(count)]
    sizes = [[values.spread(reach - 2, reach), values.spread(0, 3)] for _ in weights]
    dfs, ncs = map(list, zip(*map(draws.shuffled, sizes), strict=True))
    terms = list(zip(weights, dfs, ncs, strict=True))
    deviation = _root(Fraction(sum(2 * w * w * (k + 2 * nc) for w, k, nc in terms)))
    x = sum(w * (k + nc) for w, k, nc in terms) + _deviate(values, name) * deviation
    return _draft(name, values, [weights, dfs, ncs, Fraction(0), x])


def slight_term(name: str, bits: int, draws: Draws) -> Draft:
    """A weight or an sd that is 2**−bits of the other weight, and an x so small that it matters."""
    values = CaseDraws(draws, 1)
    slight, zero = values.spread(-bits, 1 - bits), Fraction(0)
    weight, sd = values.choice([(slight, zero), (-slight, zero), (-slight, zero), (zero, slight)])
    sign, dfs = -1 if name.endswith("sf") else 1, [values.spread(0, 2) for _ in range(2)]
    x = sign * slight * values.between(0, 3)
    return _draft(name, values, [[Fraction(sign), sign * weight], dfs, [zero] * 2, sd, x])


def as_fresh(name: str, _: int, draws: Draws) -> Draft:
    """A case as the operation draws its fresh ones."""
    draft = OPERATIONS[name].batches[0].draft(draws)
    return draft._replace(input=input_json(draft.input))


def underflowing(name: str, reach: int, draws: Draws) -> Draft:
    """For a logarithm: x is about 2**reach deviations into the tail, so the value is no double."""
    values = CaseDraws(draws, 1)
    side = -1 if name.endswith("cdf") else 1 if name.endswith("sf") else values.sign()
    z, df = side * values.spread(reach, reach + 1), values.spread(6, 14)
    scale = values.choice([Fraction(1), values.spread(-10, 10)])
    if name.startswith("normal"):
        mean = values.choice([0, 1]) * values.sign() * values.spread(-4, 4)
        return _draft(name, values, [mean, scale, mean + z * scale])
    if name.startswith("gamma"):
        return _draft(name, values, [df / 2, scale, away(df, 0, z) * scale / 2])
    nc = values.choice([0, 1]) * values.spread(-2, 8)
    return _law(name, values, 4, df, nc, z, values.spread(8, 14))


def huge_law(name: str, reach: int, draws: Draws) -> Draft:
    """Degrees of freedom near 2**reach, where log Γ has no digit left after the point."""
    values = CaseDraws(draws, 1)
    df, dfd = (values.spread(reach - 1, reach) for _ in range(2))
    nc = values.choice([0, 1]) * values.spread(-2, 6)
    return _law(name, values, 4, df, nc, values.sign() * values.spread(-1, 3), dfd)


def infinite_degrees(name: str, reach: int, draws: Draws) -> Draft:
    """t, or one part of F, with infinite degrees of freedom. Any others are up to 2**reach."""
    values = CaseDraws(draws, 1)
    df, nc, z = values.spread(0, reach), values.spread(-2, 4), _deviate(values, name)
    if name.startswith("t"):
        key, numbers = "df", [df, nc, nc + z]
    elif values.one_in(2):
        key, numbers = "dfd", [df, df, nc, away(df, nc, z) / df]
    else:
        key, numbers = "dfn", [df, df, Fraction(0), df / away(df, 0, -z)]
    return Draft({**_draft(name, values, numbers).input, key: "inf"}, {"infinite": True})


RECIPES = [
    few_degrees, named_law, quadratic_form, slow_middle, tiny_shape, heavy_form, slight_term,
    as_fresh, underflowing, huge_law, infinite_degrees,
]  # fmt: skip
