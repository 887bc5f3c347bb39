"""Whether two models are the same function. Note 19 says what the answer proves."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from partition_ref.errors import InputError, shown
from partition_ref.exact.planning import Progress
from partition_ref.models import doubles
from partition_ref.models.domain import Domain, Ranges, stated_domain
from partition_ref.models.from_xgboost import Iterations
from partition_ref.models.model import Model, Width
from partition_ref.models.model_sources import import_model
from partition_ref.models.pairing import Pairing
from partition_ref.models.verdict import Comparison, Limit, RowCounts
from partition_ref.models.witnesses import RowJudge, find_witnesses
from partition_ref.samples.columns import Rows, nearest_single
from partition_ref.samples.labels import Label

_DATA_STARTS = 16


def compare(
    a: Any,
    b: Any,
    *,
    numbers: Width = "float64",
    missing: bool = True,
    ranges: Ranges | None = None,
    data: Rows = None,
    iterations: Iterations | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Prove that two models are the same function, or find rows on which they differ.

    Each is anything that `import_model` takes. The answer is about every row of doubles that both
    accept. `numbers="float32"`, `missing=False` and `ranges={column: (low, high)}` narrow that.
    The rows of `data` on which they differ are counted.

    >>> from sklearn.tree import DecisionTreeRegressor
    >>> a = DecisionTreeRegressor().fit([[0], [2]], [10, 20])
    >>> b = DecisionTreeRegressor().fit([[0], [4]], [10, 20])
    >>> result = compare(a, b)
    >>> result.same, result.bound, result.witnesses[0].kind
    (False, Fraction(10, 1), 'threshold')
    >>> compare(a, b, ranges={0: (3, None)}).same
    True
    """
    # `iterations` settles what a file means, and must not change what an object predicts.
    a, b = (
        import_model(x, iterations=None if hasattr(x, "predict") else iterations) for x in (a, b)
    )
    _check_comparable(a, b)
    domain = stated_domain([a, b], numbers, missing, ranges)
    rows = [] if data is None else _data_keys(a, b, data, domain)
    pairing, labels = Pairing(a, b, domain, progress), (_labels(a, b), _labels(b, a))
    judge, bound = RowJudge(pairing, labels), pairing.bound()
    is_read_alike = a.link == b.link and (
        not (a.classes and b.classes) or (labels[0] == labels[1] and a.cutoff == b.cutoff)
    )
    leaves_match = pairing.bases_match() and not pairing.unproved()
    is_same = is_read_alike and (leaves_match or bound == 0)
    counts, starts = _counted(judge, rows) if rows else (None, [])
    witnesses = () if is_same else find_witnesses(judge, starts)
    return Comparison(
        same=True if is_same else False if witnesses else None,
        witnesses=witnesses,
        bound=bound,
        rounding=(a.rounding, b.rounding),
        only_on=_only_on(pairing)
        if not is_same and is_read_alike and pairing.bases_match()
        else None,
        data=counts,
        models=(a, b),
        scope=_scope(a, b, domain, missing, bool(ranges)),
        is_read_alike=is_read_alike,
    )


def _check_comparable(a: Model, b: Model) -> None:
    for noun, x, y in ("columns", a.dimension, b.dimension), ("outputs", len(a.base), len(b.base)):
        if x != y:
            raise InputError(f"a has {x} {noun}, but b has {y}", "dimension-mismatch")
    if a.names and b.names and a.names != b.names:
        # LightGBM and the converters put underscores for some characters of a name.
        ones, others = ([re.sub(r"\W", "_", name) for name in x.axis_names] for x in (a, b))
        for axis, (one, other) in enumerate(zip(ones, others, strict=True)):
            if one != other or a.names[axis] in b.names[:axis] + b.names[axis + 1 :]:
                raise InputError(
                    f"column {axis} is {shown(one)} in a, but {shown(other)} in b, so they do not "
                    "take the same rows"
                )
    if a.codes and b.codes and a.codes != b.codes and any(a.codes + b.codes):
        raise InputError(
            f"a's codes stand for the categories {shown(a.codes)}, but b's for {shown(b.codes)}"
        )


def _labels(model: Model, other: Model) -> list[Label]:
    """A file that only numbers its classes has the other's labels, unless those are its numbers."""
    borrows = not model.has_labels and len(model.classes) == len(other.classes)
    return list(
        other.classes if borrows and {*other.classes} != {*model.classes} else model.classes
    )


def _only_on(pairing: Pairing) -> Limit | None:
    """The simplest restriction under which the pairs that differ are proved to match."""
    domain, unproved = pairing.domain, pairing.unproved()

    def is_proved(narrower: Domain) -> bool:
        if narrower == domain:
            return False
        lacks_nan = not any(doubles.holds(x, doubles.NAN) for x in narrower.columns)
        if all(
            (lacks_nan and all(doubles.ONLY_NAN in x.region.values() for x in survey.partings))
            or pair.proof(narrower)
            for pair, survey in unproved
        ):
            return True
        # Trees that differ and are out of order may have been given the wrong partners.
        is_shuffled = any(pair.a.number != pair.b.number for pair, _ in unproved)
        return is_shuffled and not Pairing(pairing.a, pairing.b, narrower, None).unproved()

    if is_proved(numbers := domain.without_nan()):
        return "nan"
    if not all(map(doubles.on_singles, numbers.columns)):
        return None
    if is_proved(domain.on_singles()):
        return "float64"
    return "nan or float64" if is_proved(numbers.on_singles()) else None


def _data_keys(a: Model, b: Model, data: Rows, domain: Domain) -> list[list[int]]:
    accepts = tuple(x.also(y) for x, y in zip(a.accepts, b.accepts, strict=True))
    both = replace(a, trees=(), accepts=accepts, names=a.names or b.names, codes=a.codes or b.codes)
    rows = list(both.keys(data))
    if domain.singles:
        return [[doubles.key_of(nearest_single(doubles.double_of(x))) for x in row] for row in rows]
    return rows


def _counted(judge: RowJudge, rows: Sequence[list[int]]) -> tuple[RowCounts, list[list[float]]]:
    """The counts, and some rows of the domain for the search: first those that differ."""
    differing, changing, tied = [], [], []
    outcomes = zip(judge.a.outcomes(rows), judge.b.outcomes(rows), strict=True)
    for number, (one, other) in enumerate(outcomes):
        if changes := judge.classes(one, other):
            changing.append(number)
        elif judge.is_nearly_tied(one, other):
            tied.append(number)
        is_linked_apart = judge.a.link != judge.b.link and judge.predictions_differ(one, other)
        if changes or is_linked_apart or judge.sums_differ(one, other):
            differing.append(number)
    inside = [judge.pairing.domain.holds(keys) for keys in rows]
    order = (i for i in dict.fromkeys([*changing, *differing, *range(len(rows))]) if inside[i])
    starts = [list(map(doubles.double_of, rows[i])) for i in islice(order, _DATA_STARTS)]
    counts = RowCounts(
        len(rows), tuple(differing), tuple(changing), tuple(tied), inside.count(False)
    )
    return counts, starts


def _scope(a: Model, b: Model, domain: Domain, missing: bool, has_ranges: bool) -> str:
    """The domain in words."""
    takes_nan = [doubles.holds(members, doubles.NAN) for members in domain.columns]
    nan = "with NaN" if all(takes_nan) else "without NaN"
    if missing and not all(takes_nan):
        nan = "with NaN where both take it" if any(takes_nan) else "without NaN, which one refuses"
    words = [f"all {'float32 values' if domain.singles else 'doubles'}"]
    words += ["in the stated ranges"] * has_ranges
    if any(x.largest < math.inf for x in (*a.accepts, *b.accepts)):
        words.append("of a size that both take")
    return f"{' '.join(words)}, {nan}" + ", categories as codes" * any(a.codes + b.codes)
