"""A search for ties that are too rare to be met by chance, in a forest whose leaves hold fractions.

It works in floats, with NumPy, and only proposes rows. Each is then examined exactly.
"""

import math
from itertools import islice, pairwise
from typing import Any

import numpy as np

from partition_ref.models import doubles
from partition_ref.models.arrays import Matrix
from partition_ref.models.domain import Domain
from partition_ref.models.model import Model

_ROWS, _CELLS, _GENERATIONS = 4000, 200_000, 24
_VALUES = 256  # The most that one column takes.
_PARENT_SHARE = 8


def rare_ties(model: Model, domain: Domain, most_lead: float) -> list[list[float]]:
    """Rows in which no class seems to lead by more than `most_lead`.

    Each generation of rows is made by changing a few values of those that came nearest to a tie. A
    small lead is no sign that a tie is near, only that one is likelier. So a row is used once, and
    rows with a lead that was met before are dropped, since they have the same leaves.
    """
    draws, leads_of = np.random.default_rng(0), _Leads(model)
    count = max(_PARENT_SHARE, min(_ROWS, _CELLS // max(model.dimension, len(model.trees))))
    pools = _values(model, domain, draws)
    sizes, pool = np.array([len(x) for x in pools]), np.concatenate(pools)
    starts, split = sizes.cumsum() - sizes, np.flatnonzero(sizes > 1)
    rows = pool[starts + draws.integers(sizes, size=(count, len(sizes)))]
    kept, kept_leads, met = rows[:0], np.empty(0), np.empty(0)
    for _ in range(_GENERATIONS):
        leads, first = np.unique(leads_of(rows), return_index=True)
        if leads[0] <= most_lead:
            return list(rows[first[leads <= most_lead]].tolist())
        is_new = ~np.isin(leads, met, assume_unique=True)
        met = np.concatenate([met, leads[is_new]])
        kept = np.concatenate([kept, rows[first[is_new]]])
        order = (kept_leads := np.concatenate([kept_leads, leads[is_new]])).argsort()
        if not (len(order) and len(split)):
            break
        parents, rest = order[: count // _PARENT_SHARE], order[count // _PARENT_SHARE : count]
        rows, kept, kept_leads = kept[draws.choice(parents, count)], kept[rest], kept_leads[rest]
        for changed in count, count // 2, count // 4:
            axes = draws.choice(split, changed)
            rows[np.arange(changed), axes] = pool[starts[axes] + draws.integers(sizes[axes])]
    return []


def _values(model: Model, domain: Domain, draws: Any) -> list[list[float]]:
    """For each column, a value of the domain between each two of its thresholds, and any NaN."""
    edges: list[set[int]] = [set() for _ in domain.columns]
    for routings in (tree.routings for tree in model.trees):
        for axis, edge in zip(routings.axes, routings.edges, strict=True):
            edges[axis].add(edge)
        for index, (left, _) in routings.sides.items():
            edges[routings.axes[index]].update(left)
    pools = []
    for axis, (own, members) in enumerate(zip(edges, domain.columns, strict=True)):
        runs = list(pairwise(sorted({doubles.FIRST, *own, doubles.NAN, doubles.END})))
        shuffled = (domain.on_grid(axis, runs[i]) for i in draws.permutation(len(runs)))
        parts = filter(None, (doubles.intersection(members, run) for run in shuffled))
        pools.append([_central(domain, axis, part) for part in islice(parts, _VALUES)])
    return pools


def _central(domain: Domain, axis: int, members: doubles.Doubles) -> float:
    """A member that is away from the ends of the set, and a float32 if possible."""
    if members[0] == doubles.NAN:
        return math.nan
    low, high = map(doubles.double_of, (members[0], members[-1] - 1))
    ends = [x for x in (low, high) if abs(x) < 1e30] or [0.0]
    middle = sum(ends) / len(ends) + (low in ends) - (high in ends)
    return domain.nearest(axis, float(np.float32(middle)), members)


class _Leads:
    """Gives roughly, for each row, the gap between the two best classes' scores."""

    def __init__(self, model: Model) -> None:
        self._model, sizes = model, [len(tree.entries) for tree in model.trees]
        self._roots = np.cumsum([0, *sizes[:-1]])
        self._leaves = np.zeros((len(model.base), sum(sizes)))
        for leaves, terms in zip(self._leaves, model.terms, strict=True):
            for tree, own in terms:
                leaves[self._roots[tree] + list(own)] = [
                    x / model.denominator for x in own.values()
                ]

    def __call__(self, rows: Any) -> Any:
        model = self._model
        nodes = np.hstack(list(model.router.leaves(Matrix(rows)))) + self._roots[:, None]
        outputs = zip(self._leaves, model.base, strict=True)
        scores = np.column_stack([x.take(nodes).sum(axis=0) + float(base) for x, base in outputs])
        if len(model.base) == 1:
            return abs(scores[:, 0] - float(model.cutoff))
        scores.sort()
        return scores[:, -1] - scores[:, -2]
