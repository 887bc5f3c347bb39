"""Recipes for the operations on normal populations: masses, John's paper and the discriminants."""

from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import Any

from partition_ref.exact.draws import Draws
from partition_ref.oracle.operation import Draft
from partition_ref.oracle.stress.values import CaseDraws, text, texts, two_to

NumberRows = list[list[Any]]


def normal_box(_: str, dimension: int, draws: Draws) -> Draft:
    """Sides that hold nearly all the mass, and one or two that are thin or far out in a tail."""
    values = CaseDraws(draws, 4 * dimension)
    hard = {values.place(dimension), values.place(dimension)}
    sides = []
    for axis in range(dimension):
        low, high = -Fraction(values.between(4, 40), 4), Fraction(values.between(4, 40), 4)
        if axis in hard:
            low = values.choice([0, 1, 1, 1]) * Fraction(values.between(-140, 140), 4 * len(hard))
            high = low + values.choice([values.hair(), Fraction(1, 4), Fraction(3), Fraction(64)])
        unit = two_to(values.choice([0, 0, 3, values.between(-40, 40)]))
        mean = values.choice([0, values.between(-9, 9), 1000 if high - low > 0.1 else 0])
        a, b = (text((mean + x) * unit) for x in (low, high))
        if high - low > 9 and values.one_in(2):
            a, b = ("-inf", text((mean + low) * unit)) if low < -9 else (a, "inf")
        sides.append((a, b, text(mean * unit), text(unit**2 * values.choice([1, 1, 2, 3]))))
    lows, highs, means, variances = map(list, zip(*sides, strict=True))
    box = {"a": lows, "b": highs, "r": values.below(4, dimension)}
    return Draft(
        {"box": box, "means": means, "variances": variances}, {"large-p": dimension >= 100}
    )


def setting(name: str, reach: int, draws: Draws) -> Draft:
    """A dimension and training sizes of up to 2**reach, and any distance."""
    values = CaseDraws(draws, 1)
    p, n1, n2 = (int(values.spread(1, values.choice([4, reach, reach]))) for _ in range(3))
    n2 = n1 if values.one_in(3) else n2
    if name == "lda_pseudo_inverse_error":
        p += n1 + n2 - 2
    elif name in ("lda_error", "lda_john_error"):
        p = max(1, min(p, n1 + n2 - 2 - values.between(0, 2)))
    elif "john_h" not in name and values.one_in(8):
        p, n1, n2 = values.choice([(1, n1, n2), (p, 1, n2), (p, n1, 1)])
    distance = values.spread(*values.choice([(-30, -4), (-4, 1), (0, 3), (0, 3), (2, 5), (4, 6)]))
    given: dict[str, Any] = {"p": str(p), "n1": str(n1), "n2": str(n2), "distance": text(distance)}
    if "john_h" in name:
        given = {"s": int(values.spread(0, min(reach, 12))) | ("bound" in name), **given}
    if name == "lda_known_error":
        given["cutoff"] = text(values.between(-1, 1) * values.spread(-8, 6))
    flags = {"large-n": max(n1, n2) >= 1000, "large-p": p >= 100, "unequal-sizes": n1 != n2}
    return Draft(given, flags | {"near-half": distance < Fraction(1, 100)})


def _rows(values: CaseDraws, count: int, centre: Sequence[int]) -> NumberRows:
    columns = [[c + x - 8 for x in values.below(17, count)] for c in centre]
    return list(map(list, zip(*columns, strict=True)))


def _covariance(values: CaseDraws, p: int) -> NumberRows:
    """LL′ + I. It may be diagonal but for one far entry, or strongly correlated."""
    kind = values.choice(["dense", "dense", "corner", "common"])
    root = [[x - 1 for x in values.below(3, p)] for _ in range(p)]
    if kind == "corner":
        root = [[(1 + i % 3) * (i % max(1, p - 1) == j) for j in range(p)] for i in range(p)]
    common = 2 ** (values.floats.bits // 4) if kind == "common" else 0
    return [
        [sum(map(mul, root[i], root[j])) + (i == j) + common for j in range(p)] for i in range(p)
    ]


def _classification(name: str, values: CaseDraws, p: int, sizes: list[int]) -> Draft:
    """Samples about nearby centres, moved far from 0 or put in very different units."""
    centres = [[x - 20 for x in values.below(41, p)] for _ in sizes]
    samples = [_rows(values, size, centre) for size, centre in zip(sizes, centres, strict=True)]
    nearest = values.place(len(sizes))
    x: list[Any] = [c + values.choice([-1.5, 0.75, 2]) for c in centres[nearest]]
    kind = values.choice(["plain", "moved", "moved", "units", "units", "rival", "rival"])
    if kind == "rival" and name.endswith(("classify", "centroid")):
        # A mirror image in x is just as far from it, until x moves by a hair.
        samples[nearest - 1] = [
            [2 * c - a for c, a in zip(x, row, strict=True)] for row in samples[nearest]
        ]
        x[values.place(p)] += values.sign() * float(values.hair())
    offset = 2 ** values.between(4, values.floats.bits * 2 // 5) if kind == "moved" else 0
    units: list[Any] = [1] * p
    if kind == "units" and not values.is_huge:
        reach = values.floats.top // 4 if values.is_small else 30
        far = [2.0 ** (power - reach) for power in values.below(2 * reach, p)]
        units = far if values.one_in(2) else far[:1] * p
    values.flags |= {"extreme": kind in ("moved", "units"), "many-classes": len(sizes) > 16}
    values.flags |= {"large-n": max(sizes) >= 1000, "large-p": p >= 100}

    def placed(row: Sequence[Any]) -> list[str]:
        return [text((a + offset) * unit) for a, unit in zip(row, units, strict=True)]

    given: dict[str, Any] = {"samples": [list(map(placed, rows)) for rows in samples]}
    if name.endswith("bound"):
        given = {"means": [placed([c / 16 for c in centre]) for centre in centres]}
        given["sizes"] = [text(int(values.spread(0, 12))) for _ in sizes]
    if name.startswith("john"):
        sigma = _covariance(values, p)
        if name == "john_classify" and p > 1 and values.one_in(8):
            _spoil(values, sigma)
        given["covariance"] = [
            [text(sigma[i][j] * units[i] * units[j]) for j in range(p)] for i in range(p)
        ]
    given |= {"population": nearest} if name.endswith("bound") else {"point": placed(x)}
    return Draft(given, values.flags)


def _spoil(values: CaseDraws, sigma: NumberRows) -> None:
    """Make the last row of Σ a hair asymmetric, or indefinite with its diagonal left positive."""
    other = values.place(len(sigma) - 1)
    if values.one_in(2):
        sigma[-1][other] += (abs(sigma[-1][other]) + 1) * float(values.hair())
    else:
        sigma[-1][other] = sigma[other][-1] = sigma[-1][-1] + sigma[other][other]


def many_features(name: str, p: int, draws: Draws) -> Draft:
    """So many coordinates."""
    least = p + 2 if name == "lda_classify" else 1
    sizes = [least + draws.below(9) for _ in range(draws.between(2, 4))]
    return _classification(name, CaseDraws(draws, p * sum(sizes)), p, sizes)


def many_populations(name: str, count: int, draws: Draws) -> Draft:
    """So many populations, some with a single row."""
    p, sizes = draws.between(2, 4), [draws.between(1, 4) for _ in range(count)]
    return _classification(name, CaseDraws(draws, p * sum(sizes)), p, sizes)


def many_rows(name: str, size: int, draws: Draws) -> Draft:
    """One sample of so many rows."""
    p, sizes = draws.between(1, 2), draws.shuffled([size, 9, draws.between(4, 300)])
    return _classification(name, CaseDraws(draws, p * size), p, sizes)


def far_samples(name: str, p: int, draws: Draws) -> Draft:
    """Samples so far from 0 that a mean loses most of its digits, unless x is taken off first."""
    values = CaseDraws(draws, p)
    offset = values.sign() * 2 ** (values.floats.bits - values.between(8, 20))
    samples = [_rows(values, p + values.choice([2, 4, 6]), [offset + i] * p) for i in (0, 3, 7)]
    given: dict[str, Any] = {"samples": [[texts(row) for row in rows] for rows in samples]}
    if name == "john_classify":
        given["covariance"] = [texts(row) for row in _covariance(values, p)]
    return Draft(given | {"point": [text(offset + 1.25)] * p}, {"extreme": True})


def huge_setting(_: str, bits: int, draws: Draws) -> Draft:
    """Sizes near 2**bits, where 1 − ρ cancels, with a dimension so large that it matters."""
    values = CaseDraws(draws, 1)
    p, n1, n2 = (text(int(values.spread(bits - 3, bits))) for _ in range(3))
    given = {"p": p, "n1": n1, "n2": n2, "distance": text(values.spread(-1, 3))}
    return Draft(given, {"large-n": True, "large-p": True, "unequal-sizes": n1 != n2})


def huge_sizes(name: str, bits: int, draws: Draws) -> Draft:
    """Sizes near 2**bits, or just one. A huge dimension or a tiny distance makes them matter."""
    values = CaseDraws(draws, 1)
    n1, n2 = (int(values.spread(bits - 3, bits)) for _ in range(2))
    n1, n2 = values.choice([(n1, n2), (n1, n2), (n1, n2), (n1, n1), (n1, 7), (7, n2)])
    most = min(39, bits - 3)
    p = int(values.spread(*values.choice([(1, 4), (most - 9, most), (most - 2, most)])))
    tiny = values.spread(-bits // 2 - 2, -bits // 2 + 4)
    distance = values.choice(
        [values.spread(-1, 3), values.spread(-1, 3), values.spread(-24, -8), tiny]
    )
    given = {"p": str(p), "n1": str(n1), "n2": str(n2), "distance": text(distance)}
    given |= {"cutoff": "0"} if name == "lda_known_error" else {}
    flags = {"large-n": True, "large-p": p >= 100, "unequal-sizes": n1 != n2}
    return Draft(given, flags | {"near-half": distance < Fraction(1, 100)})


def nearly_singular(name: str, bits: int, draws: Draws) -> Draft:
    """A covariance whose condition number is near 2**bits, however its axes are scaled."""
    values, p = CaseDraws(draws, 1), draws.between(2, 4)
    stretch = 2 ** (bits // 2)
    direction = [values.choice([3, 5, -7, 11]) for _ in range(p)]

    def row() -> list[str]:
        along = values.between(-stretch, stretch)
        return [text(along * x + values.between(-8, 8)) for x in direction]

    given: dict[str, Any] = {"samples": [[row() for _ in range(p + 3)] for _ in range(2)]}
    if name.endswith("bound"):
        means = [texts(values.below(30, p)) for _ in range(3)]
        given = {"means": means, "sizes": ["40", "25", "90"], "population": 0}
    if name.startswith("john"):
        given["covariance"] = [
            texts([stretch**2 * x * y // 3 + 21 * (i == j) for j, y in enumerate(direction)])
            for i, x in enumerate(direction)
        ]
    return Draft(given | ({} if name.endswith("bound") else {"point": row()}), {"extreme": True})


def faint_rivals(_: str, quarters: int, draws: Draws) -> Draft:
    """One near population, and many at so many quarters, whose errors matter only together."""
    means = [["0"], ["1"], *[[text(quarters / 4)]] * draws.between(24, 40)]
    given = {"means": means, "sizes": ["1000"] * len(means), "covariance": [["1"]], "population": 0}
    return Draft(given, {"many-classes": True, "large-n": True})


def fine_samples(name: str, bits: int, draws: Draws) -> Draft:
    """Samples near 2**bits with every bit in use, so that even their sums are rounded."""
    values, p = CaseDraws(draws, 1), draws.between(1, 2)
    unit, offset = two_to(bits - 52), 2**bits

    def row(shift: int) -> list[str]:
        return [text(offset + shift + unit * x) for x in values.below(2 ** (53 - bits), p)]

    given: dict[str, Any] = {"samples": [[row(i) for _ in range(7 + 4 * i)] for i in range(3)]}
    if name == "john_classify":
        given["covariance"] = [texts(line) for line in _covariance(values, p)]
    return Draft(given | {"point": row(1)}, {"extreme": True})


def huge_dimension(name: str, bits: int, draws: Draws) -> Draft:
    """A dimension near 2**bits with small samples: the logarithms of the gammas cancel."""
    values = CaseDraws(draws, 1)
    n1, n2 = (str(values.between(2, 40)) for _ in range(2))
    p, distance = int(values.spread(bits - 2, bits)), values.spread(-1, 5)
    given: dict[str, Any] = {"p": str(p), "n1": n1, "n2": n2, "distance": text(distance)}
    given = {"s": values.choice([1, 3, 5]), **given} if "john_h" in name else given
    return Draft(given, {"large-p": True, "unequal-sizes": n1 != n2})


RECIPES = [
    fine_samples, huge_dimension,
    far_samples, huge_setting, normal_box, setting, many_features, many_populations, many_rows,
    huge_sizes, nearly_singular, faint_rivals,
]  # fmt: skip
