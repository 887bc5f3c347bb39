"""Searches for rows on which a classifier's scores are tied."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice, pairwise
from operator import ne
from typing import Any

from partition_ref.models import doubles
from partition_ref.models.domain import Domain, Subdomain
from partition_ref.models.library_check import Library
from partition_ref.models.model import Evaluation, Model
from partition_ref.models.sampling import Paths

_BISECTIONS, _HALVINGS = 4, 40
_LEAVES_TRIED = 16
_NEARLY_EVEN = Fraction(1, 10**6)
_MIXED_ROWS, _MIXED_CELLS = 1500, 500_000
_TIED_GAP = 3e-7  # Probabilities this close are as good as equal in a float32.


def tied_votes(model: Model, domain: Domain, rows: Sequence[list[float]]) -> Iterator[list[float]]:
    """Rows on which a forest's votes are tied.

    Votes change a few at a time, so bisecting between rows of two classes often ends on a tie.
    """
    usable = [row for row in rows if all(abs(x) < 1e30 for x in row)][: 6 * _BISECTIONS]
    winners = [model.contenders(evaluation) for evaluation in model.evaluate(usable)]
    pairs = [
        (usable[i], usable[j]) for i, j in pairwise(range(len(usable))) if winners[i] != winners[j]
    ]
    if usable and len(pairs) < _BISECTIONS:  # One class wins most rows, so build rows for others.
        rivals = [k for k in range(len(model.classes)) if k not in winners[0]]
        subdomains = [_favouring(model, domain, k) for k in rivals[:_BISECTIONS]]
        pairs += [
            (row, domain.moved_into(row, subdomain)) for row in usable for subdomain in subdomains
        ]
    if usable and (even := _evenly_split(model, domain)):
        row = domain.moved_into(usable[0], even)
        yield from (row for x in model.evaluate([row]) if len(model.contenders(x)) > 1)
    for pair in islice(pairs, _BISECTIONS):
        if tie := _bisected(model, domain, list(pair)):
            yield tie


def _bisected(model: Model, domain: Domain, ends: list[list[float]]) -> list[float] | None:
    evaluations: list[Evaluation] = list(model.evaluate(ends))
    first, last = map(model.contenders, evaluations)
    if len(last) > 1 or first == last:
        return ends[1] if len(last) > 1 else None
    for _ in range(_HALVINGS):
        if sum(map(ne, *(evaluation.leaves for evaluation in evaluations))) < 2:
            break  # A single tree changes the class, and bisection cannot divide that step.
        middle = domain.moved_into(
            [x / 2 + y / 2 for x, y in zip(*ends, strict=True)], domain.whole
        )
        if len(winners := model.contenders(evaluation := next(model.evaluate([middle])))) > 1:
            return middle
        ends[winners != first], evaluations[winners != first] = middle, evaluation
    return None


def _favouring(model: Model, domain: Domain, rival: int) -> Subdomain:
    """A subdomain that reaches leaves with high scores for the class `rival`."""
    has_one_score = len(model.base) == 1
    choose = heapq.nsmallest if has_one_score and not rival else heapq.nlargest
    terms = model.terms[0 if has_one_score else rival]
    ranked = ((tree, choose(_LEAVES_TRIED, x, key=x.__getitem__)) for tree, x in terms)
    return _within_leaves(model, domain, ranked)


def _evenly_split(model: Model, domain: Domain) -> Subdomain:
    """For two classes, a subdomain in which each tree's leaf is itself a tie.

    That happens at a training row that occurs with both labels. The result is empty unless every
    tree has such a leaf.
    """
    if len(model.base) > 1 or not (terms := model.terms[0]):
        return {}
    even = (model.cutoff - model.base[0]) * model.denominator / len(terms)
    low, high = sorted(round(even * (1 + sign * _NEARLY_EVEN)) for sign in (-1, 1))
    tied = [(tree, [leaf for leaf, x in own.items() if low <= x <= high]) for tree, own in terms]
    return _within_leaves(model, domain, tied) if all(leaves for _, leaves in tied) else {}


def _within_leaves(
    model: Model, domain: Domain, ranked: Iterable[tuple[int, list[int]]]
) -> Subdomain:
    """Tree by tree, narrow the domain to the first of the listed leaves that is still reachable."""
    paths, subdomain = Paths(domain.without_nan()), Subdomain()
    for tree, leaves in ranked:
        for leaf in leaves:
            own = paths.subdomain(model.trees[tree], leaf) or {}
            shared = {
                axis: doubles.intersection(x, subdomain.get(axis, x)) for axis, x in own.items()
            }
            if shared and all(shared.values()):
                subdomain |= shared
                break
    return subdomain


def screened_ties(
    model: Model, library: Library, domain: Domain, rows: Sequence[list[float]]
) -> list[list[float]]:
    """Rows that the real library seems to tie, among random recombinations of the given rows.

    If leaves hold fractions and not votes, ties are isolated, and bisection would step over them.
    A forest that has none among those rows is searched further.
    """
    import numpy

    from partition_ref.models.compare.rare_ties import rare_ties

    count = min(_MIXED_ROWS, _MIXED_CELLS // max(model.dimension, len(model.trees)) + 1)
    draws = numpy.random.default_rng(0)
    pools = []
    for column in numpy.array(rows, float).T:
        usual = column[abs(column) < 1e30]
        pools.append(numpy.unique(usual if len(usual) else column))
    mixed = numpy.column_stack([draws.choice(pool, count) for pool in pools])
    # Counts and flags are mostly 0 in real rows, so half of these keep only a few other values.
    zeros = [pool[abs(pool).argmin()] for pool in pools]
    kept = float(model.dimension) ** -draws.uniform(-1, 1, (count, 1))
    mixed = numpy.where(draws.random(mixed.shape) < kept, mixed, zeros)
    # Ratings and counts lie between the thresholds, and not on them.
    is_wide = numpy.subtract(*numpy.percentile(mixed, [90, 10], axis=0)) >= 1
    is_wide &= [len(x.only) == 2 for x in model.accepts]  # An encoder may refuse other numbers.
    mixed[::3, is_wide] = mixed[::3, is_wide].round()
    gaps = leads(model, library.scores(mixed, model.classes))
    found = [] if gaps is None else mixed[gaps <= _TIED_GAP][:_BISECTIONS].tolist()
    found = [domain.moved_into(row, domain.whole) for row in found]
    if found or model.link.name != "identity" or not model.trees:
        return found
    return rare_ties(model, domain, _TIED_GAP)[:_BISECTIONS]


def leads(model: Model, scores: Any) -> Any:
    """For each row, the gap between the two best classes' scores. None if there are no scores."""
    if scores.shape[1] == 1:
        return abs(scores[:, 0] - (0.5 if model.link.name == "logistic" else float(model.cutoff)))
    scores.sort()
    return scores[:, -1] - scores[:, -2] if scores.shape[1] else None
