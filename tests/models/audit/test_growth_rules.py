"""Missing values, pruning, monotonic constraints, and drawn axes and thresholds."""

import math
import random
from decimal import Decimal, FloatOperation, localcontext
from fractions import Fraction
from itertools import product

import pytest

from partition_ref.errors import WorkLimitError
from partition_ref.gordon_olshen.scores.definitions import MissingGap
from partition_ref.models.audit import pruning
from partition_ref.models.audit.entry import audit
from partition_ref.models.criteria.best_split import gini
from tests.models.audit.trees import bundled, classifier, column, decreases, form, kinds, regressor
from tests.models.criteria.by_definition import best_cuts, scored_cuts


@pytest.mark.parametrize(
    "criterion", ["gini", "entropy", "squared_error", "absolute_error", "poisson"]
)
def test_every_cut_with_missing_values_gets_its_literal_score(criterion):
    draw = random.Random(criterion)
    for trial in range(5):
        X = [[0, 0], [1, None], *(draw.choices([0, 1, 2, None], k=2) for _ in range(5))]
        y, weights = [1, 2, *draw.choices([0, 1, 2], k=5)], draw.choices([1, 2 + trial], k=7)
        scored = list(scored_cuts(criterion, X, y, weights))
        best, cuts = best_cuts(scored)
        for cut, _, score in scored:
            ways = [(cut.last_left, cut.missing)]
            if cut.first_right is None:
                ways += ("inf", "right"), (-1, "left")
            for threshold, side in ways:
                tree = form((cut.axis, threshold, None, None), 2, criterion=criterion)
                tree["nodes"][0]["missing"] = side
                root = audit(tree, X, y, weights).nodes[0]
                assert (root.cut, root.score, root.best_score, root.best_cuts) == (
                    cut,
                    score,
                    best,
                    cuts,
                )
                assert (root.kind == "not-best") == (score < best)


def test_missing_values_in_words():
    tree = form((0, 1, "a", "b"), stopping={"max_depth": 1})
    tree["nodes"][0]["missing"] = "left"
    result = audit(tree, column(1, 2, math.nan), "aab")
    assert result.nodes[0].best_cuts == (MissingGap(0, 2, None, "right"),)
    assert (
        "x0 at 1 | 2 with missing left scores 1/9, short by 1/3 of x0 at present | missing"
        in str(result)
    )


def test_a_side_of_zeros_is_forbidden_under_poisson():
    tree = form((0, 1, None, None), criterion="poisson")
    assert "sum to 0, which poisson forbids" in audit(tree, column(1, 2), [0, 1]).describe(0)
    assert audit(form(None, criterion="poisson"), column(1, 2), [0, 1]).ok


def greedy_trees(X, y, rows):
    """Every fully grown greedy tree, as (decrease, axis, threshold, left, right) or None."""
    cuts = list(decreases(X, y, rows))
    if not cuts or not (best := max(cuts)[0]):
        return [None]
    trees = []
    for _, axis, low in (cut for cut in cuts if cut[0] == best):
        sides = ([i for i in rows if (X[i][axis] <= low) == side] for side in (True, False))
        trees += [
            (best, axis, low, *pair) for pair in product(*(greedy_trees(X, y, x) for x in sides))
        ]
    return trees


def prunings(tree):
    """Each subtree's shape, its decrease and its number of splits."""
    yield None, 0, 0
    if tree:
        for (a, x, i), (b, z, j) in product(prunings(tree[3]), prunings(tree[4])):
            yield (*tree[1:3], a, b), tree[0] + x + z, 1 + i + j


def test_just_the_cheapest_prunings_of_some_greedy_tree_pass():
    draw, seen = random.Random(1), set()
    for _ in range(14):
        X, y = [[i, draw.randrange(3)] for i in range(7)], draw.choices("ab", k=7)
        cost = draw.choice([Fraction(1, 3), Fraction(1, 2), Fraction(3, 5), Fraction(3, 4)])
        shapes, right = set(), set()
        for tree in greedy_trees(X, y, range(7)):
            profits = {shape: gain - cost * splits for shape, gain, splits in prunings(tree)}
            shapes |= set(profits)
            right |= {shape for shape in profits if profits[shape] == max(profits.values())}
        for shape in sorted(shapes, key=str)[:25]:
            result = audit(form(shape, 2, stopping={"ccp_alpha": cost / 7}), X, y)
            assert result.ok == (shape in right)
            seen |= {fault.kind for fault in result.faults} or {"ok"}
    assert seen == {"ok", "should-prune", "over-pruned"}


@pytest.mark.parametrize(
    ("make", "criterion"), [(classifier, "entropy"), (regressor, "squared_error")]
)
def test_on_and_between_the_librarys_own_pruning_path(make, criterion):
    X, y = bundled("wine")
    X, y = X[::5, :2], y[::5] if make is classifier else X[::5, 5]
    alphas = make(criterion=criterion).cost_complexity_pruning_path(X, y).ccp_alphas[-4:]
    for alpha in alphas:
        model = make(criterion=criterion, ccp_alpha=alpha).fit(X, y)
        assert audit(model, X, y).ok
        (fault, *_) = audit(model.set_params(ccp_alpha=alpha * 0.999), X, y).faults
        assert (fault.kind, float(fault.alpha)) == ("over-pruned", pytest.approx(alpha))
        model.fit(X, y)
        (fault, *_) = audit(model.set_params(ccp_alpha=alpha * 1.001), X, y).faults
        assert (fault.kind, float(fault.alpha)) == ("should-prune", pytest.approx(alpha))


def test_the_limit_on_regrowth(monkeypatch):
    monkeypatch.setattr(pruning, "MAX_REGROWN_NODES", 3)
    with pytest.raises(WorkLimitError, match="over 3 nodes may have been pruned at node 0"):
        audit(form(None, stopping={"ccp_alpha": "1e-9"}), column(*range(6)), "ababab")


def test_monotonic_constraints_by_hand():
    def judged(shape, y, signs, X=((1,), (2,), (3,), (4,))):
        return audit(form(shape, len(signs), criterion="squared_error", monotonic_cst=signs), X, y)

    stump = (0, 2, None, None)
    assert (judged(stump, [0, 0, 1, 1], [1]).ok, judged(None, [0, 0, 1, 1], [-1]).ok) == (
        True,
        True,
    )
    assert judged(stump, [0, 0, 1, 1], [-1]).nodes[0].broken == "monotonic_cst"
    assert kinds(judged(None, [1, 1, 0, 0], [-1])) == ["should-split"]
    # The best cut of all, after the first row, falls.
    assert judged(None, [9, 0, 0, 4], [1]).nodes[0].best_cuts == ((0, 3, 4),)
    # Below the middle of 1 and 9, a side whose mean is 6 is out of bounds, and one of 5 is on them.
    for y, owed, allowed in ([-4, 6], False, False), ([-3, 5], False, True), ([-2, 4], True, True):
        assert (judged(stump, [*y, 9, 9], [1]).nodes[1].kind == "should-split") == owed
        deeper = judged((0, 2, (0, 1, None, None), None), [*y, 9, 9], [1])
        assert (deeper.nodes[1].broken is None) == allowed


@pytest.mark.parametrize("criterion", ["gini", "squared_error", "absolute_error", "poisson"])
def test_the_librarys_monotonic_trees_pass_and_their_clipping_is_checked(criterion):
    X, y = bundled("diabetes")
    X, make = X[:70, :3], classifier if criterion == "gini" else regressor
    y = y[:70] > 140 if criterion == "gini" else y[:70]
    model = make(criterion=criterion, monotonic_cst=[0, 0, 1]).fit(X, y)
    assert audit(model, X, y).ok
    assert "wrong-value" in {
        x.kind for x in audit(model.set_params(monotonic_cst=None), X, y).faults
    }
    assert (
        audit(model.set_params(monotonic_cst=[0, 0, -1]), X, y).nodes[0].broken == "monotonic_cst"
    )


def test_an_impurity_about_the_clipped_value_is_right_too():
    X, y = [[1, 1], [1, 2], [2, 1], [2, 2]], [0, 6, 10, 4]
    model = regressor(monotonic_cst=[1, 0]).fit(X, y)
    for impurity, causes in (0, ["convention"]), (1, []), (2, ["search"]):
        model.tree_.impurity[3] = impurity
        assert [x.cause for x in audit(model, X, y).findings if x.node == 3] == causes


GRID = [[1, 1, 0], [2, 2, 0], [3, 1, 0], [4, 2, 0]]


def test_with_drawn_axes_a_cut_must_be_the_best_on_its_own():
    def root(shape):
        return audit(form(shape, 3, max_features=1, stopping={"max_depth": 1}), GRID, "aabb").nodes[
            0
        ]

    assert [root((i, t, None, None)).kind for i, t in [(0, 2), (1, 1), (0, 1)]] == [
        "best-on-axis",
        "best-on-axis",
        "not-best",
    ]
    assert audit(form(None, 3, max_features=1), GRID, "aabb").unjudged == (
        "which axis a node cuts, since max_features draws them",
        "whether a leaf's draw had a cut that gains anything",
    )


def test_a_leaf_is_at_fault_only_if_every_draw_finds_a_cut():
    def kind(X, **keys):
        return audit(form(None, len(X[0]), **keys), X, "aabb").nodes[0].kind

    # The second axis gains nothing. The third is constant, and counts as drawn, but is not enough.
    assert (kind(GRID, max_features=1), kind(GRID, max_features=2)) == ("leaf", "leaf")
    assert kind([[a, c] for a, _, c in GRID], max_features=1) == "should-split"
    assert kind([[a, a, b] for a, b, _ in GRID], max_features=2) == "should-split"
    X, at_random = column(1, 2, 3, 4), {"splitter": "random"}
    assert kind(X, **at_random) == "should-split"
    assert kind(X, stopping={"min_samples_leaf": 2}, **at_random) == "leaf"
    assert kind(X, stopping={"min_impurity_decrease": "1/5"}, **at_random) == "leaf"
    assert kind(column(1, 1, None, None), **at_random) == "leaf"


def test_a_random_cut_need_only_be_allowed():
    def judged(**stopping):
        return audit(
            form((0, 1, None, None), splitter="random", stopping=stopping),
            column(1, 2, 3, 4),
            "aabb",
        )

    assert kinds(judged(max_depth=1)) == ["allowed", "leaf", "leaf"]
    assert judged(min_impurity_decrease="1/5").nodes[0].broken == "min_impurity_decrease"
    assert judged(max_leaf_nodes=2).summary.endswith(
        "is random; which leaves max_leaf_nodes left unsplit."
    )


def test_a_pruned_branch_may_have_begun_with_a_cut_that_was_not_owed():
    X, y = column(8, 1, 5, 7, 3, 0, 5, 0, 7, 7), [0, 2, 3, 0, 4, 2, 3, 0, 3, 2]
    model = regressor(ccp_alpha=0.43, min_weight_fraction_leaf=0.1).fit(X, y)
    assert (model.tree_.node_count, audit(model, X, y).ok) == (1, True)


@pytest.mark.parametrize("make", [classifier, regressor])
def test_rounding_does_not_excuse_a_leaf_whose_even_split_is_allowed(make):
    sample = column(*range(6)), [0, 0, 0, 1, 1, 1], [0.1] * 6
    model = make(min_samples_split=7, min_weight_fraction_leaf=0.5).fit(*sample)
    assert [x.kind for x in audit(model.set_params(min_samples_split=2), *sample).faults] == [
        "should-split"
    ]


def test_decimals_beside_missing_values_leave_the_decimal_context_alone():
    X, tree = [[Decimal(1), None], [Decimal(2), Decimal(1)]], form((0, 1, "a", "b"), 2)
    with localcontext() as context:
        context.traps[FloatOperation] = True
        assert len(audit(tree, X, "ab").nodes[0].best_cuts) == len(gini(X, "ab").cuts) == 2
