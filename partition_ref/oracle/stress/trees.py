"""Recipes for the tree operations."""

from fractions import Fraction
from math import isqrt
from typing import Any

from partition_ref.exact.draws import Draws
from partition_ref.gordon_olshen.rules.catalogue import RULES
from partition_ref.gordon_olshen.scores.definitions import aid_gain, best_cuts
from partition_ref.oracle.operation import Draft
from partition_ref.oracle.operations.trees import BY_RANK
from partition_ref.oracle.stress import splits
from partition_ref.oracle.stress.splits import RankColumns
from partition_ref.oracle.stress.values import CaseDraws, text, two_to

_HEAVY_TIES = ["levels", "atom", "atom", "atom", "one-differs", "constant"]


def _rule(name: str) -> str:
    return name.removeprefix("tree_")


def _ties(values: CaseDraws, name: str) -> list[str]:
    if _rule(name) in BY_RANK:
        return ["none", "pair"] if values.one_in(6) else ["none"]
    return values.choice([splits.ANY_TIES, _HEAVY_TIES, _HEAVY_TIES, ["levels"], ["none"]])


def _parameters(values: CaseDraws, name: str, dimension: int, **chosen: Any) -> dict[str, Any]:
    """The rule's parameters: those `chosen`, and the rest drawn. None leaves the default."""
    settings = RULES[_rule(name)]().settings
    drawn: dict[str, Any] = {
        "m": values.choice([None, 0, 1, 2, 3, 5, 1000]),
        "v": values.choice([None, two_to(-values.between(2, 12))]),
        "q2": values.one_in(2),
        "criterion": values.choice([None, None, "ks", "stoller"]),
        "p": values.choice([None, *(Fraction(x, 32) for x in (16, 17, 20, 24, 28, 31))]),
    } | chosen
    uses_q2 = _rule(name) == "2" or ("q2" in settings and drawn["q2"])
    if uses_q2 and drawn["p"] and drawn["p"] < 1 - Fraction(1, 4 * dimension):
        drawn["p"] = 1 - two_to(-(4 * dimension - 1).bit_length())
    values.flags["defaults"] = any(drawn[key] is None for key in "kpmv" if key in settings)
    given = {key: x for key, x in drawn.items() if key in settings and x is not None}
    return {key: text(x) if isinstance(x, Fraction) else x for key, x in given.items()}


def _draft(
    values: CaseDraws, columns: RankColumns, labels: list[int], parameters: dict[str, Any],
    costs: dict[str, Any],
) -> Draft:  # fmt: skip
    size = len(labels)
    order = values.order(values.choice([*columns[:2], labels]))
    asked = values.below(
        size, min(size, 20 if len(columns) > 8 else values.choice([40, 300, 1100]))
    )
    texts = []
    for column in columns:
        # A query is a training point, with some coordinates a step off on the same scale.
        steps = values.below(6, len(asked))
        queries = [
            2 * column[row] + (x if x < 3 else 1) for row, x in zip(asked, steps, strict=True)
        ]
        texts.append(values.coordinates([2 * column[row] + 1 for row in order] + queries))
    rows = splits.rows_of(texts)
    given = {"points": rows[:size], "labels": ["FG"[labels[row]] for row in order]}
    sizes = {"large-n": size >= 1000, "large-p": len(columns) >= 100}
    return Draft(
        {**given, "parameters": parameters, **costs, "queries": rows[size:]}, values.flags | sizes
    )


def _grown(name: str, size: int, dimension: int, draws: Draws, ks: list[int | None]) -> Draft:
    values = CaseDraws(draws, 2 * size * dimension)
    columns, labels = splits.labelled_columns(values, size, dimension, _ties(values, name))
    parameters = _parameters(values, name, dimension, k=values.choice(ks))
    return _draft(values, columns, labels, parameters, splits.draw_costs(values))


def long_tree(name: str, size: int, draws: Draws) -> Draft:
    """A tree of some dozens of leaves, on `size` points and a few axes."""
    dimension = draws.choice([1, 2, 2] if size > 10_000 else [1, 2, 2, 3, 3, 4, 6])
    ks = [None, *(max(2, size // share) + draws.below(2) for share in (4, 8, 8, 16, 30))]
    return _grown(name, size, dimension, draws, ks)


def wide_tree(name: str, dimension: int, draws: Draws) -> Draft:
    """A tree on `dimension` axes. Most may be useless, so that the cuts reach the last ones."""
    size = draws.between(24, 48)
    values = CaseDraws(draws, 2 * size * dimension)
    columns, labels = splits.labelled_columns(values, size, 3, _ties(values, name))
    ties = "none" if _rule(name) in BY_RANK else values.choice(["constant", "one-differs", "none"])
    others = [values.ranks(size, ties) for _ in range(dimension - 3)]
    others.insert(values.place(dimension - 2), columns.pop())
    parameters = _parameters(values, name, dimension, k=values.choice([3, 5, 9]))
    return _draft(values, others + columns, labels, parameters, splits.draw_costs(values))


def bushy_tree(name: str, size: int, draws: Draws) -> Draft:
    """A tree with about as many nodes as points."""
    values = CaseDraws(draws, 4 * size)
    columns = [values.ranks(size, "none") for _ in range(2)]
    parameters = _parameters(values, name, 2, k=values.between(2, 3), m=4, v=two_to(-4))
    return _draft(values, columns, values.below(2, size), parameters, {})


def default_tree(name: str, size: int, draws: Draws) -> Draft:
    """A tree with default parameters, at a size where a default is about to change."""
    values = CaseDraws(draws, 4 * size)
    columns, labels = splits.labelled_columns(values, size, 2, _ties(values, name))
    values.flags["defaults"] = True
    return _draft(values, columns, labels, {}, {})


def _chain(name: str, values: CaseDraws, columns: RankColumns, labels: list[int]) -> Draft:
    depth = len(labels)
    free = {"p": 1 - two_to(-20), "v": two_to(-24), "m": values.choice([260, 70_000])}
    values.flags["large-n"] = depth >= 1000
    return _draft(values, columns, labels, _parameters(values, name, len(columns), k=2, **free), {})


def upper_chain(name: str, depth: int, draws: Draws) -> Draft:
    """A deep tree: the classes alternate, so each cut splits off only the lowest run."""
    run = 2 if _rule(name) in ("1", "2") else 1
    size = run * depth
    values, line = CaseDraws(draws, 4 * size), list(range(size))
    return _chain(name, values, [line] * values.between(1, 2), [i // run % 2 for i in line])


def lower_chain(name: str, depth: int, draws: Draws) -> Draft:
    """A deep tree: runs grow longer, so each cut splits off the highest and leaves it waiting."""
    values = CaseDraws(draws, depth * depth)
    runs = [run for run in range(depth) for _ in range(run + 2)]
    column = list(range(len(runs))) if _rule(name) in BY_RANK else runs
    return _chain(name, values, [column], [run % 2 for run in runs])


def close_cuts(name: str, size: int, draws: Draws) -> Draft:
    """A root whose two cuts nearly tie."""
    values = CaseDraws(draws, 2 * size)
    columns, labels = splits.close_counts(values, size, by_aid=_rule(name) in ("4", "1.07"))
    k = size if _rule(name) in BY_RANK else size // 3
    parameters = _parameters(values, name, 2, k=k, m=9, v=two_to(-12), p=Fraction(15, 16))
    return _draft(values, columns, labels, parameters, {})


def close_decision(name: str, size: int, draws: Draws, by_last_bit: bool = False) -> Draft:
    """Equal classes, so that ties are common, and a parameter that just misses a tie."""
    values, dimension = CaseDraws(draws, 4 * size), draws.between(1, 2)
    columns = [values.ranks(size, values.choice(_ties(values, name))) for _ in range(dimension)]
    labels = [row % 2 for row in values.permutation(size)]
    hair, side = values.hair(), values.between(0, 1)
    hair = two_to(1 - values.floats.bits - side) if by_last_bit else hair

    def beside(x: Fraction) -> Fraction:
        return (-(-x // hair) - 1 if side else x // hair + 1) * hair

    chosen: dict[str, Any] = {"k": values.between(2, 6)}
    costs: dict[str, Any] = {}
    kind = values.choice(["prior", "loss", "own", "own"])
    if kind == "own" and "v" in RULES[_rule(name)]().settings:
        points = [tuple(map(Fraction, row)) for row in zip(*columns, strict=True)]
        best = best_cuts(points, [(x, 1 - x) for x in labels], aid_gain)
        chosen["v"] = max(hair, beside(4 * best.score / size)) if best else None
    elif kind == "own":
        parts = values.choice([8, 9, 10, 12] if _rule(name) == "2" else [3, 4, 5, 6, 10])
        chosen["p"] = beside(1 - Fraction(1, parts))
    elif kind == "prior":
        costs = {"prior_f": text(beside(Fraction(1, 2)))}
    else:
        costs = {"losses": ["1", text(beside(Fraction(1)))]}
    values.flags["unequal-costs"] = bool(costs)
    return _draft(values, columns, labels, _parameters(values, name, dimension, **chosen), costs)


def closest_decision(name: str, size: int, draws: Draws) -> Draft:
    """A `close_decision` one float away from the tie, so that a product rounds onto it."""
    return close_decision(name, size, draws, by_last_bit=True)


def counted_tree(name: str, lean: int, draws: Draws) -> Draft:
    """10⁵ points in even classes and a few leaves. A small `lean` makes the AID cut too weak."""
    size = 100_000
    values = CaseDraws(draws, size)
    (column,), labels = splits.full_counts(values, size, True, lean)
    if _rule(name) in BY_RANK:
        column = [x * size + row for row, x in enumerate(column)]
        column = sorted(range(size), key=sorted(range(size), key=column.__getitem__).__getitem__)
    chosen = {"k": size // 4, "m": 9, "v": two_to(-5), "criterion": "stoller"}
    costs = {"prior_f": "0.46875", "losses": ["9", "8"]}
    values.flags["unequal-costs"] = True
    return _draft(values, [column], labels, _parameters(values, name, 1, **chosen), costs)


def heavy_point(name: str, dimension: int, draws: Draws) -> Draft:
    """Points that coincide on all `dimension` axes, so that Q2 slices every one."""
    size = draws.between(4, 9)
    values = CaseDraws(draws, 2 * size * dimension)
    parameters = _parameters(values, name, dimension, k=size, q2=True)
    values.flags["atom"] = True
    labels, costs = [i % 2 for i in range(size)], {"prior_f": "0.75"}  # Only their leaf says F.
    given, flags, _ = _draft(values, [[1] * size] * dimension, labels, parameters, costs)
    return Draft({**given, "queries": [*given["queries"], given["points"][0]]}, flags)


def lone_neighbours(name: str, dimension: int, draws: Draws) -> Draft:
    """Points that coincide, with a few F's of hardly any mass in the slice's outermost regions."""
    values = CaseDraws(draws, 1)
    points = [["1"] * dimension for _ in range(7)]
    points[0][0], points[1][0], points[2][1] = "0", "2", "2"
    parameters = _parameters(values, name, dimension, k=7, q2=True, m=0, v=Fraction(1), p=None)
    given = {"points": points, "labels": list("FFFGGGG"), "parameters": parameters}
    return Draft({**given, "prior_f": text(two_to(-12)), "queries": points}, values.flags)


def rounded_shares(name: str, size: int, draws: Draws) -> Draft:
    """A prior and a `p` such as 0.3 and 0.7, as floats, whose rounding alone breaks ties."""
    values, dimension = CaseDraws(draws, 4 * size), draws.between(1, 2)
    parts = values.choice([x for x in (3, 5, 6, 10, 10) if size % x == 0])
    prior = Fraction(values.between(1, parts - 1), parts)
    share = Fraction(values.between(parts // 2 + 1, parts - 1), parts)
    count_f = int(size * values.choice([prior, prior, Fraction(1, 2)]))
    labels = [int(row >= count_f) for row in values.permutation(size)]
    columns = [values.ranks(size, values.choice(_ties(values, name))) for _ in range(dimension)]
    p = values.choice([None, values.floats.nearest(share)])
    parameters = _parameters(values, name, dimension, k=values.between(2, 6) + size // 40, p=p)
    values.flags |= {"near-tie": True, "unequal-costs": True}
    return _draft(
        values, columns, labels, parameters, {"prior_f": text(values.floats.nearest(prior))}
    )


def rare_class_tree(name: str, size: int, draws: Draws) -> Draft:
    """A `long_tree` in which one class has a tiny prior."""
    (given, flags, _), values = long_tree(name, size, draws), CaseDraws(draws, size)
    return Draft({**given, **splits.rare_class_costs(values)}, {**flags, **values.flags})


def close_balance(name: str, size: int, draws: Draws) -> Draft:
    """The best cut is near an end, and p N is a whole number but for the rounding of `p`."""
    values = CaseDraws(draws, 2 * size)
    few = values.between(1, size // 10)
    p = values.floats.nearest(Fraction(values.between(size // 2 + 1, size - few), size))
    labels = [int(row < few) for row in range(size)][:: values.sign()]
    values.flags["near-tie"] = True
    parameters = _parameters(values, name, 1, k=size // 2, p=p, m=9)
    return _draft(values, [list(range(size))], labels, parameters, {})


def close_vote(name: str, half: int, draws: Draws) -> Draft:
    """Leaves of `half` points, where a vote is a tie or is settled by the last bit of a cost."""
    values = CaseDraws(draws, 4 * half)
    f, other = values.between(1, half - 1), values.between(1, half - 1)
    odds = Fraction((half - f) * (f + other), f * (2 * half - f - other))
    tied = [odds.numerator, odds.denominator]
    near_ties: list[list[Any]] = [
        [0.5, *tied], [0.5, *tied], [0.25, 3 * tied[0], tied[1]],
        [0.5, values.floats.nearest(odds), 1], [values.floats.nearest(odds / (1 + odds)), 1, 1],
    ]  # fmt: skip
    prior, *losses = values.choice(near_ties)
    values.flags |= {"near-tie": True, "unequal-costs": True}
    costs = {"prior_f": text(prior), "losses": list(map(text, losses))}
    labels = [int(row >= count) for count in (f, other) for row in range(half)]
    column = [row if _rule(name) in BY_RANK else row // half for row in range(2 * half)]
    # These make every rule cut once, in the middle.
    parameters = _parameters(values, name, 1, k=2 * half, m=0, v=Fraction(1), p=Fraction(31, 32))
    return _draft(values, [column], labels, parameters, costs)


def parted_tree(name: str, size: int, draws: Draws) -> Draft:
    """Equal classes that one cut nearly separates, so that products of counts are largest."""
    values, half = CaseDraws(draws, size), size // 2
    strays = [size // 50 + x for x in values.below(size // 50, 2)]
    labels = [int(row >= half) for row in range(size)]
    labels[: strays[0]], labels[-strays[1] :] = [1] * strays[0], [0] * strays[1]
    column = [row if _rule(name) in BY_RANK else 16 * row // size for row in range(size)]
    chosen = {"k": half - 9, "m": 9, "v": two_to(-2), "criterion": "ks", "p": Fraction(7, 8)}
    given = {
        "points": [[str(x)] for x in column],
        "labels": ["FG"[x] for x in labels],
        "parameters": _parameters(values, name, 1, **chosen),
        "queries": [["1"], [str(size)]],
    }
    return Draft(given, values.flags | {"large-n": True})


def crowded_leaf(name: str, size: int, draws: Draws) -> Draft:
    """One leaf has nearly all the points, and its losses outvote its larger class."""
    values, way = CaseDraws(draws, size), 1 if size % 2 else -1
    given = {
        "points": [[str(int(row > size * 9 // 10))] for row in range(size)],
        "labels": ["FG"[::way][2 * row > size] for row in range(size)],
        "parameters": _parameters(values, name, 1, k=size, v=two_to(-8)),
        "losses": ["1", "2"][::way],
        "queries": [["0"], ["1"]],
    }
    return Draft(given, values.flags | {"large-n": True, "unequal-costs": True, "atom": True})


def close_default(name: str, size: int, draws: Draws) -> Draft:
    """An AID score just beside the default threshold: above it if the size is a power of 2."""
    values = CaseDraws(draws, 2 * size)
    v = Fraction(1, 40 * (isqrt(size.bit_length() - 1) + 1))
    side, tables = 1 if size.bit_count() == 1 else -1, []
    for _ in range(200):
        f, left = (values.between(size // 4, size * 3 // 4) for _ in range(2))
        margins = f * (size - f) * left * (size - left)
        f_left = (f * left + isqrt(int(v * margins))) // size + (side > 0)
        if (gap := side * (Fraction((f_left * size - f * left) ** 2, margins) - v)) > 0:
            tables.append((gap, f, left, f_left))
    _, f, left, f_left = min(tables)
    labels = [int(row >= f_left) for row in range(left)]
    labels += [int(row >= f - f_left) for row in range(size - left)]
    values.flags |= {"near-tie": True, "defaults": True}
    columns = [[0] * size, [int(row >= left) for row in range(size)]]
    return _draft(values, columns, labels, {"k": size}, {})


def many_queries(name: str, count: int, draws: Draws) -> Draft:
    """A small tree that is asked about `count` points."""
    values = CaseDraws(draws, count)
    given = {
        "points": [[str(2 * x)] for x in values.permutation(40)],
        "labels": ["FG"[x] for x in values.below(2, 40)],
        "parameters": _parameters(values, name, 1, k=4),
        "queries": [[str(x)] for x in values.below(80, count)],
    }
    return Draft(given, values.flags)


def rounded_balance(name: str, half: int, draws: Draws) -> Draft:
    """Equal classes, and a `p` that differs from some cuts' shares only by its rounding."""
    values, size = CaseDraws(draws, 2 * half), 2 * half
    share = Fraction(values.between(half + 1, size - 2), size)
    share = values.choice([share, Fraction(7, 10), Fraction(2, 3), Fraction(19, 20)])
    columns = [values.permutation(size) for _ in range(draws.between(1, 2))]
    parameters = _parameters(values, name, len(columns), k=2, p=values.floats.nearest(share))
    values.flags["near-tie"] = True
    return _draft(values, columns, [0, 1] * half, parameters, {})


RECIPES = [
    rounded_balance,
    rounded_shares, close_balance, close_vote, parted_tree, close_default, many_queries,
    lone_neighbours, rare_class_tree, crowded_leaf,
    long_tree, wide_tree, bushy_tree, default_tree, upper_chain, lower_chain, close_cuts,
    close_decision, closest_decision, counted_tree, heavy_point,
]  # fmt: skip
