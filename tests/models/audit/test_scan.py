"""The audit's search is held to the literal criteria."""

import random
from fractions import Fraction
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import partition_ref as pr
from partition_ref.gordon_olshen.scores import definitions as scores
from partition_ref.models.audit.entry import audit
from tests.models.audit.trees import form
from tests.models.criteria.by_definition import best_cuts, scored_cuts


def by_definition(criterion, X, y, sample_weight):
    best = best_cuts(scored_cuts(criterion, X, y, sample_weight))
    return best and scores.BestCuts(*best)


COSTS = {"prior_f": "1/3", "losses": [5, 2]}
LITERAL = {
    "gini": partial(by_definition, "gini"),
    "squared_error": partial(by_definition, "squared_error"),
    "ks": pr.kolmogorov_smirnov,
    "stoller": partial(pr.stoller, **COSTS),
}
RESPONSES = {"gini": [0, 1, 2, 5], "squared_error": [-3, 0, 0.1, Fraction(1, 3), 7]}
WEIGHTS = [0, 1, 1, 2, 0.1, Fraction(2, 7)]


def check(criterion, X, y, weights):
    """A root that is a leaf is told the best cuts; a root that cuts is measured against them."""
    best = LITERAL[criterion](X, y, sample_weight=weights)
    keys = {"features": len(X[0]), "criterion": criterion, **COSTS}
    leaf = audit(form(None, **keys), X, y, weights).nodes[0]
    if len({r for i, r in enumerate(y) if not weights or weights[i]}) == 1 or best is None:
        assert (leaf.kind, leaf.best_score) == ("leaf", None)
        return
    assert (leaf.best_score, leaf.best_cuts) == (best.score, best.cuts)
    gains = best.score < Fraction(4, 3) if criterion == "stoller" else best.score > 0
    assert leaf.kind == ("should-split" if gains else "leaf")
    for axis, threshold in [best.cuts[-1][:2], (0, X[0][0])]:
        root = audit(form((axis, threshold, None, None), **keys), X, y, weights).nodes[0]
        own = LITERAL[criterion]([[int(x[axis] > threshold)] for x in X], y, sample_weight=weights)
        if own is None:
            assert root.kind == "empty-child"
            continue
        kind = "not-best" if own.score != best.score else "tied-best" if best.cuts[1:] else "best"
        assert (root.kind, root.score, root.best_score) == (kind, own.score, best.score)
        assert (root.best_cuts, root.shortfall) == (best.cuts, abs(best.score - own.score))
        assert root.cut.last_left <= threshold < root.cut.first_right
        assert set(root.others) == set(best.cuts) - {root.cut}


@pytest.mark.parametrize("criterion", LITERAL)
@settings(max_examples=60)
@given(data=st.data())
def test_small_samples_full_of_ties(criterion, data):
    responses = st.sampled_from(RESPONSES.get(criterion, [0, 1]))
    row = st.tuples(st.integers(0, 4), st.integers(0, 2), responses, st.sampled_from(WEIGHTS))
    rows = [(1, 1, 0, 1), (2, 1, 1, 1), *data.draw(st.lists(row, max_size=10))]
    weights = [r[3] for r in rows] if data.draw(st.booleans()) else None
    check(criterion, [r[:2] for r in rows], [r[2] for r in rows], weights)


@pytest.mark.parametrize("criterion", LITERAL)
def test_samples_long_enough_to_be_screened_twice(criterion):
    draw = random.Random(1)
    for trial in range(4):
        size = draw.randint(20, 50)
        X = [[draw.randrange(200), draw.randrange(20)] for _ in range(size)]
        y = draw.choices(RESPONSES.get(criterion, [0, 1]), k=size)
        check(criterion, X, y, draw.choices(WEIGHTS, k=size) if trial % 2 else None)


def test_a_tied_cut_is_found_at_each_place():
    for size in range(1, 70):
        X, y = [[i, -i] for i in range(70)], [0] * size + [1] * (70 - size)
        root = audit(form((0, size - 1, 0, 1), features=2), X, y).nodes[0]
        assert root.others == (scores.Gap(1, -size, 1 - size),)


@pytest.mark.parametrize("weighted", [False, True])
def test_limits_on_the_sides_leave_just_the_cuts_that_keep_them(weighted):
    draw = random.Random(2)
    for _ in range(25):
        size, least_rows = draw.randint(8, 24), draw.randint(1, 4)
        share = Fraction(draw.randrange(9), 20)
        y = [0, 1, *draw.choices([0, 1, 2], k=size - 2)]
        weights = [draw.randint(1, 4) if weighted else 1 for _ in y]
        points = [(Fraction(i),) for i in range(size)]
        allowed = {
            gap: score
            for n, (gap, _, score) in enumerate(scored_cuts("gini", points, y, weights), 1)
            if min(n, size - n) >= least_rows
            and min(sum(weights[:n]), sum(weights[n:])) >= share * sum(weights)
        }
        stopping = {"min_samples_leaf": least_rows, "min_weight_fraction_leaf": share}
        leaf = audit(form(None, stopping=stopping), points, y, weights).nodes[0]
        assert leaf.best_score == max(allowed.values(), default=None)
        assert list(leaf.best_cuts) == [g for g, s in allowed.items() if s == leaf.best_score]
