"""Recipes for the split operations, and the labelled columns that the trees share."""

from collections.abc import Sequence
from fractions import Fraction
from math import isqrt
from typing import Any

from partition_ref.exact.draws import Draws
from partition_ref.oracle.operation import Draft
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.operations.splits import ANY_LABELS
from partition_ref.oracle.stress.values import CaseDraws, text, texts, two_to

RankColumns = list[list[int]]

ANY_TIES = ["none", "none", "none", "levels", "levels", "atom", "pair", "constant", "one-differs"]


def labelled_columns(
    values: CaseDraws, size: int, dimension: int, ties: Sequence[str], classes: int = 2
) -> tuple[RankColumns, list[int]]:
    """Columns of ranks, and classes that change at one place on one axis, apart from some noise."""
    columns = [values.ranks(size, values.choice(ties)) for _ in range(dimension)]
    axis = values.place(dimension)
    if len(set(columns[axis])) < 3 and not values.one_in(4):
        columns[axis] = values.ranks(size, ties[0])
    if dimension > 1 and values.one_in(5):  # A copy or a mirror image ties with it at every cut.
        top, is_mirrored = max(columns[axis]), values.one_in(2)
        columns[values.place(dimension)] = [top - x if is_mirrored else x for x in columns[axis]]
    levels = sorted(set(columns[axis]))
    last_left = levels[values.place(max(1, len(levels) - 1))]
    if size > 1000 and not values.one_in(4):
        last_left = levels[(len(levels) - 1) * values.between(2, 14) // 16]
    noise, flip = values.choice([0, 2, 20, 20, 60, 100]), values.between(0, 1)
    draws = zip(columns[axis], values.below(100, size), values.below(classes, size), strict=True)
    labels = [
        label if chance < noise else (label - label % 2 + ((x > last_left) ^ flip)) % classes
        for x, chance, label in draws
    ]
    if len(set(labels)) == 1:
        labels[values.place(size)] ^= 1
    values.flags["atom"] = any(len(set(column)) < size for column in columns)
    return columns, labels


def close_counts(values: CaseDraws, size: int, by_aid: bool) -> tuple[RankColumns, list[int]]:
    """Two axes with one cut each, whose unweighted scores are as close as a search can find."""
    f = size * values.between(30, 70) // 100 | 1
    g = size - f

    def merit(f_left: int, left: int) -> tuple[int, int]:
        return (f_left * size - f * left) ** 2, left * (size - left) if by_aid else 1

    f_left, g_left = f * values.between(65, 75) // 100, g * values.between(25, 35) // 100
    numerator, denominator = merit(f_left, f_left + g_left)
    rivals = []
    for left in range(size * 2 // 5, size * 3 // 5):
        root = isqrt(numerator * merit(0, left)[1] // denominator)
        near = (root + f * left + size // 2) // size
        rival_numerator, rival_denominator = merit(near, left)
        gap = abs(rival_numerator * denominator - numerator * rival_denominator)
        if gap and near <= f and 0 <= left - near <= g:
            rivals.append(((gap << 64) // rival_denominator, near, left - near))
    _, *rival = min(rivals)
    columns = [
        [0] * a + [1] * (f - a) + [0] * b + [1] * (g - b) for a, b in ((f_left, g_left), rival)
    ]
    values.flags |= {"near-tie": True, "atom": True}
    return values.draws.shuffled(columns), [0] * f + [1] * g


def draw_costs(values: CaseDraws) -> dict[str, Any]:
    if values.one_in(3):
        return {}
    values.flags["unequal-costs"] = True
    prior = Fraction(values.choice([1, 5, 11, 16, 16, 21, 31]), 32)
    losses = values.choice([(1, 1), (1, 1), (3, 2), (0.75, 1.25), (1, 7), (1, 1000), (300, 1)])
    unit = values.choice([1, 1, 1, 2.0**-20, 2**20])
    return {"prior_f": text(prior), "losses": [text(unit * loss) for loss in losses]}


def rows_of(columns: Sequence[Sequence[str]]) -> list[list[str]]:
    return list(map(list, zip(*columns, strict=True)))


def _weights(values: CaseDraws, size: int) -> Sequence[Any] | None:
    kinds = ["none", "none", "none", "whole", "whole", "one-differs", "large", "giant"]
    kinds += [] if values.is_huge else ["mostly-0", "all-bits", "wide", "scaled", "scaled"]
    kind, bits = values.choice(kinds), values.floats.bits
    values.flags["extreme"] = values.flags.get("extreme") or kind in ("giant", "wide", "scaled")
    match kind:
        case "none":
            return None
        case "whole":
            return values.below(values.choice([2, 5, 300, 70_000]), size)
        case "mostly-0":
            return [max(0, x - 24) / 4 for x in values.below(32, size)]
        case "large":
            return values.below(2 ** min(bits, values.choice([20, 31, 33, 50])), size)
        case "all-bits":
            return [x / 2**bits for x in values.below(2**bits, size)]
        case "wide":
            reach = values.choice([bits // 4, bits // 2, bits])
            return [2.0 ** (x - reach) for x in values.below(2 * reach, size)]
        case "scaled":
            unit = 2.0 ** _far_exponent(values, 2)
            return [unit * (1 + x) for x in values.below(7, size)]
    weights = [1] * size
    weights[values.place(size)] = 2 ** values.between(bits - 12, bits + 8) if kind == "giant" else 3
    return weights


def _far_exponent(values: CaseDraws, power: int) -> int:
    """An exponent e far from 0, but small enough that about 2**(e * power) is still a float."""
    reach = values.floats.top * 3 // (2 * power) if values.is_small else 45
    return values.sign() * values.between(min(20, reach), values.choice([min(60, reach), reach]))


def _responses(values: CaseDraws, labels: Sequence[int], is_signed: bool) -> list[Any]:
    """Noisy responses at two levels, often shifted or scaled to break naive sums of squares."""
    kinds = ["plain", "plain", "offset", "offset", "large", "outlier"]
    kind = values.choice(kinds + ([] if values.is_huge else ["scaled", "scaled", "all-bits"]))
    bits, size = values.floats.bits, len(labels)
    step = 2 ** {"large": min(bits - 2, values.choice([15, 31, 40])), "all-bits": bits - 2}.get(
        kind, 2
    )
    noise = values.below(step, size)
    y: list[Any] = [step * (label % 2) + x for label, x in zip(labels, noise, strict=True)]
    if is_signed and values.one_in(2):
        y = [x - step - 1 for x in y]
    if kind == "outlier":
        y[values.place(size)] = 2 ** values.between(8, bits + 4)
    offset = 2 ** values.between(bits // 3, bits - 5) if kind == "offset" else 0
    unit = {"scaled": 2.0 ** _far_exponent(values, 4), "all-bits": 1 / step}.get(kind, 1)
    values.flags["extreme"] = values.flags.get("extreme") or kind not in ("plain", "all-bits")
    return [(x + offset) * unit for x in y]


def _class_names(values: CaseDraws, count: int) -> list[str]:
    """Names that a short buffer, a comparison of one byte or a reading as numbers would merge."""
    form = values.choice(["c{}", "c{}", "{}", "{} class", "a class with a long name, no. {}"])
    if count <= 8 and values.one_in(3):
        return values.choice([
            ["1", "01", "1.0", "+1", "1e0", "10", "11", "1.00"],
            ["a", "A", "aa", "ab", "ba", "Aa", "BB", "b"],
        ])  # fmt: skip
    return [("{}" if values.is_huge else form).format(i) for i in range(count)]


def _takes_any_labels(name: str) -> bool:
    return name.removeprefix("split_").startswith(ANY_LABELS)


def _class_count(values: CaseDraws, name: str) -> int:
    return values.choice([2, 2, 3, 4, 8]) if _takes_any_labels(name) else 2


def _mirrored(values: CaseDraws, column: list[Any]) -> list[Any]:
    """Make a column symmetric if the case is a near-tie, which relies on a symmetric sample."""
    half = column[: len(column) // 2]
    return half + half[::-1] if values.flags.get("near-tie") else column


def _with_gaps(values: CaseDraws, columns: list[list[Any]], labels: list[int]) -> list[list[Any]]:
    """The columns with missing values: one, some, most, all, or those of one class."""
    size, found = len(labels), []
    gaps: list[bool] = []
    for column in columns:
        if not (gaps and values.flags.get("near-tie")):
            share, place = values.choice([0, 0, 3, 20, 20, 50, 90, 100]), values.place(size)
            chances = zip(values.below(100, size), labels, strict=True)
            only = values.choice([None, None, 0, 1])
            gaps = [x < share and only in (None, label) for x, label in chances]
            gaps[place] = gaps[place] or values.one_in(2)
            gaps = _mirrored(values, gaps)
        found.append([None if gap else x for gap, x in zip(gaps, column, strict=True)])
    values.flags["missing"] = any(None in column for column in found)
    return found


def _outputs(name: str, values: CaseDraws, labels: list[int], first: list[str]) -> list[list[str]]:
    """Further outputs: noise, the classes the other way round or with noise, or a constant."""
    size, outputs = len(labels), [first]
    counts = [1, 1, 2, 3, 4, *([8, 16, 32, 69] if size < 70 else [])]
    for _ in range(1 if size > 5000 else values.choice(counts)):
        noise = values.choice([0, 20, 100, 100])
        draws = zip(labels, values.below(100, size), values.below(5, size), strict=True)
        classes = [other if chance < noise else label ^ 1 for label, chance, other in draws]
        if _takes_any_labels(name):
            column: list[Any] = [f"c{label}" for label in classes]
        elif values.one_in(8) and not values.flags.get("near-tie"):
            column = texts(_responses(values, classes, "poisson" not in name))
        else:
            column = [str(4 * label + 1) for label in classes]
        column = column[:1] * size if values.one_in(8) else column
        outputs.insert(values.between(0, len(outputs)), _mirrored(values, column))
    return rows_of(outputs)


def _draft(
    name: str, values: CaseDraws, columns: RankColumns, labels: list[int],
    weights: Sequence[Any] | None, responses: Sequence[Any] | None = None,
) -> Draft:  # fmt: skip
    keys, order = OPERATIONS[name].inputs, values.order(values.choice([*columns[:2], labels]))
    axes = [values.coordinates(column) for column in columns]
    axes = _with_gaps(values, axes, labels) if name.endswith("missing") else axes
    if "responses" in keys:
        key, y = "responses", texts(responses or _responses(values, labels, "poisson" not in name))
        if "poisson" in name and not responses and values.one_in(3):  # So some cuts are forbidden.
            y = [x if label else "0" for x, label in zip(y, labels, strict=True)]
    else:
        names = _class_names(values, max(labels) + 1) if _takes_any_labels(name) else "FG"
        key, y = "labels", [names[label] for label in labels]
    given: dict[str, Any] = {"points": rows_of(axes)}
    given[key] = _outputs(name, values, labels, y) if name.endswith("outputs") else y
    if weights:
        given["weights"] = texts(weights)
    given = {key: [entries[row] for row in order] for key, entries in given.items()}
    given |= draw_costs(values) if "losses?" in keys else {}
    sizes = {"large-n": len(labels) >= 1000, "large-p": len(columns) >= 100}
    return Draft(given, values.flags | sizes | {"weights": bool(weights)})


def long_sample(name: str, size: int, draws: Draws) -> Draft:
    """A sample of `size` points on a few axes."""
    dimension = draws.choice([1, 1, 2] if size > 10_000 else [1, 2, 3, 5])
    values = CaseDraws(draws, size * dimension)
    columns, labels = labelled_columns(
        values, size, dimension, ANY_TIES, _class_count(values, name)
    )
    return _draft(name, values, columns, labels, _weights(values, size))


def untied_sample(name: str, size: int, draws: Draws) -> Draft:
    """A sample of `size` distinct values without weights, with one clear cut among noise."""
    values = CaseDraws(draws, size)
    cut, flip = size - size // values.choice([2, 3, 20]), values.between(0, 1)
    labels = [(i >= cut) ^ (not x) ^ flip for i, x in enumerate(values.below(16, size))]
    return _draft(name, values, [list(range(size))], labels, None)


def wide_sample(name: str, dimension: int, draws: Draws) -> Draft:
    """A small sample on `dimension` axes."""
    size = draws.between(24, 40)
    values = CaseDraws(draws, size * dimension)
    columns, labels = labelled_columns(
        values, size, dimension, ANY_TIES, _class_count(values, name)
    )
    # Some axis would be best by chance, so put the best at an index that a loop may miss.
    best = [2 * label + x for label, x in zip(labels, values.below(2, size), strict=True)]
    columns[dimension - 1 if values.one_in(2) else values.place(dimension)] = best
    return _draft(name, values, columns, labels, _weights(values, size))


def many_classes(name: str, count: int, draws: Draws) -> Draft:
    """A sample with `count` classes."""
    size = 3 * count
    values = CaseDraws(draws, 2 * size)
    labels = [*range(count), *values.below(count, size - count)]
    noises = (zip(labels, values.below(12, size), strict=True) for _ in range(2))
    columns = [[12 * label // count + x for label, x in noise] for noise in noises]
    values.flags |= {"many-classes": True, "atom": True}
    return _draft(name, values, columns, labels, values.choice([None, values.below(5, size)]))


def close_scores(name: str, size: int, draws: Draws) -> Draft:
    """A symmetric sample, whose best cuts would tie if one number were not slightly changed."""
    values, half = CaseDraws(draws, size), size // 2
    run = values.between(half // 3 + 1, half - half // 3)
    labels = [int(i >= run) ^ (i > 0 and not x) for i, x in enumerate(values.below(9, half))]
    weights: list[Any] = [1 + x for x in values.below(values.choice([1, 3]), half)]
    responses: list[Any] = [1 + 2 * label for label in labels]
    labels, weights, responses = (x + x[::-1] for x in (labels, weights, responses))
    hair = two_to(-values.between(45, 120)) if values.one_in(8) else values.hair()
    nudged = responses if "responses" in OPERATIONS[name].inputs and values.one_in(2) else weights
    nudged[values.choice([0, -1])] += values.sign() * hair
    columns = [list(range(2 * half))]
    if values.one_in(2):  # Each of the two rivals is on an axis of its own.
        columns = [[min(i, half) for i in columns[0]], [max(i, half - 1) for i in columns[0]]]
    values.flags["near-tie"] = True
    return _draft(name, values, columns, labels, weights, responses)


def close_unweighted(name: str, size: int, draws: Draws) -> Draft:
    """An unweighted sample of `size` points with two cuts whose scores nearly tie."""
    values = CaseDraws(draws, 2 * size)
    by_aid = name not in ("split_kolmogorov_smirnov", "split_stoller")
    columns, labels = close_counts(values, size, by_aid)
    given, flags, _ = _draft(name, values, columns, labels, None, labels)
    even = {key: x for key, x in given.items() if key not in ("prior_f", "losses")}
    return Draft(even, {**flags, "unequal-costs": False})


def full_counts(
    values: CaseDraws, size: int, is_even: bool, lean: int
) -> tuple[RankColumns, list[int]]:
    """A column of nine distinct values, and its labels.

    About `lean` labels in 64 follow the value. The rest are random, at odds of 1 to 1 if `is_even`
    and else 7 to 1.
    """
    column, cut = values.below(9, size), values.between(2, 5)
    draws = zip(
        column, values.below(64, size), values.below(2 if is_even else 8, size), strict=True
    )
    labels = [int(x > cut if chance < lean else other > 0) for x, chance, other in draws]
    values.flags["atom"] = True
    return [column], labels if values.one_in(2) else [1 - label for label in labels]


def even_classes(name: str, size: int, draws: Draws) -> Draft:
    """Unweighted classes of about equal size, so that the product of their counts is largest."""
    values = CaseDraws(draws, size)
    return _draft(name, values, *full_counts(values, size, True, 16), None)


def one_large_class(name: str, size: int, draws: Draws) -> Draft:
    """An unweighted sample in which one class has most of the points."""
    values = CaseDraws(draws, size)
    columns, labels = full_counts(values, size, False, 8)
    return _draft(name, values, columns, labels, None, [1 + label for label in labels])


def block_edge(name: str, left: int, draws: Draws) -> Draft:
    """The best cut has exactly `left` points on its left, as at the edge of a block in a loop."""
    size = left + draws.between(2, 9)
    labels = [int(i >= left or i == 1) for i in range(size)]
    responses = [1 + 2 * label for label in labels]
    return _draft(name, CaseDraws(draws, size), [list(range(size))], labels, None, responses)


def faint_signal(name: str, bits: int, draws: Draws) -> Draft:
    """Each value has both classes, with weights near 2**bits: the score is far below its terms."""
    levels = draws.between(2, 9)
    values = CaseDraws(draws, 2 * levels)
    column, labels = [i // 2 for i in range(2 * levels)], [0, 1] * levels
    weights = [2**bits + x for x in values.below(4, 2 * levels)]
    return _draft(name, values, [column], labels, weights, [1 + 2 * label for label in labels])


def weights_at_an_end(name: str, size: int, draws: Draws) -> Draft:
    """Weights whose sum overflows, or which are subnormal."""
    values = CaseDraws(draws, size)
    columns, labels = labelled_columns(values, size, 1, ["none"], _class_count(values, name))
    unit = two_to(values.choice([values.floats.top - 3, values.floats.finest]))
    values.flags["extreme"] = True
    weights = [unit * (1 + x) for x in values.below(7, size)]
    return _draft(name, values, columns, labels, weights, [1 + 2 * label for label in labels])


def full_costs(values: CaseDraws) -> dict[str, Any]:
    """A prior and losses with every bit in use."""
    bits = values.floats.bits
    prior, *losses = (
        text((x + 2 ** (bits - 3)) / 2**bits) for x in values.below(2 ** (bits - 1), 3)
    )
    return {"prior_f": prior, "losses": losses}


def fine_costs(name: str, size: int, draws: Draws) -> Draft:
    """A `long_sample` with costs that a narrower float would round."""
    given, flags, _ = long_sample(name, size, draws)
    return Draft({**given, **full_costs(CaseDraws(draws, size))}, {**flags, "unequal-costs": True})


def rare_class_costs(values: CaseDraws) -> dict[str, Any]:
    """A prior very near 0 or 1, and a loss that makes up for it."""
    rarity, side = two_to(values.between(10, values.floats.bits * 3 // 4)), values.sign()
    values.flags |= {"unequal-costs": True, "extreme": True}
    losses = [text(rarity * values.choice([1, 1, 2])), text(values.choice([1, 1, 3]))]
    return {"prior_f": text(side / rarity % 1), "losses": losses[::side]}


def rare_class(name: str, size: int, draws: Draws) -> Draft:
    """A `long_sample` with the `rare_class_costs`."""
    (given, flags, _), values = long_sample(name, size, draws), CaseDraws(draws, size)
    return Draft({**given, **rare_class_costs(values)}, {**flags, **values.flags})


def round_counts(name: str, count: int, draws: Draws) -> Draft:
    """Exactly `count` points are missing, or share a value and a class, so a small counter wraps.

    They belong with the lowest value, so a port that always sends missing points right fails.
    """
    values, others = CaseDraws(draws, count), draws.choice([5, 9, 40])
    has_gaps = name.endswith("missing")
    labels = [0] * count + [0 if has_gaps else draws.below(2)] + [1] * (others - 3) + [0, 1]
    points = [[None if has_gaps else "0"]] * count
    points += [[str(1 + i)] for i in range(others)]
    key = "responses" if "responses" in OPERATIONS[name].inputs else "labels"
    y: list[Any] = [("13" if key == "responses" else "FG")[label] for label in labels]
    y = [[x, x] for x in y] if name.endswith("outputs") else y
    order = values.order(labels)
    given = {"points": [points[row] for row in order], key: [y[row] for row in order]}
    return Draft(given, {"atom": True, "missing": has_gaps, "large-n": count >= 1000})


def lopsided_classes(name: str, bits: int, draws: Draws) -> Draft:
    """Dozens of classes, one with weight near 2**bits. Up to 2¹⁶, that weight is repeated rows."""
    count, is_counted = draws.choice([12, 20, 40, 70]), bits <= 16
    size = count * draws.choice([4, 20])
    values = CaseDraws(draws, size + 2**bits * is_counted)
    labels = [*range(count), *values.below(count, size - count)]
    column = [
        9 * label // count + x for label, x in zip(labels, values.below(4, size), strict=True)
    ]
    values.flags |= {"many-classes": count > 16, "atom": True, "extreme": not is_counted}
    if is_counted:
        return _draft(
            name, values, [column + values.below(5, 2**bits)], labels + [0] * 2**bits, None
        )
    weights = [1] * size
    weights[values.place(size)] = 2**bits
    return _draft(name, values, [column], labels, weights)


def responses_at_an_end(name: str, size: int, draws: Draws) -> Draft:
    """Responses as large or small as the score allows. Their sum or difference may overflow."""
    values = CaseDraws(draws, size)
    columns, labels = labelled_columns(values, size, 1, ["none"])
    power = 1 if "absolute" in name or "poisson" in name else 2
    top, bottom = values.floats.top // power - 4, values.floats.finest // power + values.floats.bits
    unit, low = two_to(values.choice([top, top, bottom])), 1 if "poisson" in name else -15
    draws_of_y = zip(labels, values.below(4, size), strict=True)
    responses = [unit * (x + (12 if label else low)) for label, x in draws_of_y]
    values.flags["extreme"] = True
    return _draft(name, values, columns, labels, None, responses)


def sloping_weights(name: str, size: int, draws: Draws) -> Draft:
    """Weights that grow with the response, so that a mean or median without them is far off."""
    values = CaseDraws(draws, size)
    column = values.below(values.choice([9, 300]), size)
    top = max(column)
    y = [1 + 8 * x // top + noise for x, noise in zip(column, values.below(8, size), strict=True)]
    step = values.choice([1, 1, 2, 3])
    return _draft(name, values, [column], [int(x > 8) for x in y], [2 ** (step * x) for x in y], y)


def long_labels(name: str, length: int, draws: Draws) -> Draft:
    """Classes whose names differ only after, or only before, `length` common characters."""
    values, padding = CaseDraws(draws, 12), ("a, b: [c] {d} " * length)[:length]
    ends = values.choice([(padding, ""), (padding, ""), ("", padding), (padding, padding)])
    labels: list[Any] = [str(i // 4 + x).join(ends) for i, x in enumerate(values.below(2, 12))]
    labels = [[x] for x in labels] if name.endswith("outputs") else labels
    return Draft({"points": [[str(i)] for i in range(12)], "labels": labels}, {})


def slight_class(name: str, bits: int, draws: Draws) -> Draft:
    """One class has 2**-bits of the weight at each value, so the other's shares nearly cancel."""
    levels = draws.between(2, 6)
    values = CaseDraws(draws, 2 * levels)
    column, labels = [i // 2 for i in range(2 * levels)], [0, 1] * levels
    sizes = zip(labels, values.below(13, 2 * levels), strict=True)
    weights = [(3 + x) * two_to(-bits * label) for label, x in sizes]
    values.flags["extreme"] = True
    return _draft(name, values, [column], labels, weights, [1 + 2 * label for label in labels])


def fainter_signal(name: str, bits: int, draws: Draws) -> Draft:
    """A signal so faint that the gains are lost in the rounding of the impurities."""
    given, flags, _ = faint_signal(name, bits, draws)
    return Draft(given, {**flags, "extreme": True})


def parted_classes(name: str, size: int, draws: Draws) -> Draft:
    """Equal classes that one cut nearly separates, so that products of counts are largest."""
    values, strays = CaseDraws(draws, size), draws.between(size // 200, size // 100)
    labels = [int(row < strays or row >= size // 2 + strays) for row in range(size)]
    return _draft(name, values, [[16 * row // size for row in range(size)]], labels, None)


RECIPES = [
    slight_class, fainter_signal, parted_classes,
    round_counts, lopsided_classes, responses_at_an_end, sloping_weights, long_labels, rare_class,
    long_sample, untied_sample, wide_sample, many_classes, close_scores, close_unweighted,
    even_classes, one_large_class, block_edge, faint_signal, weights_at_an_end, fine_costs,
]  # fmt: skip
