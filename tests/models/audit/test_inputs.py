"""Names, weights, labels and options reach the part of the audit that needs them."""

from array import array
from fractions import Fraction
from random import Random

import pytest

from partition_ref import Rule1, fit
from partition_ref.errors import InputTypeError
from partition_ref.models.audit.entry import audit
from partition_ref.models.audit.hunting import hunt
from partition_ref.models.audit.sample import RowWeights
from partition_ref.models.audit.shrinking import Example, shrunk
from partition_ref.models.audit.view import paper_view
from partition_ref.testing import assert_invariant_under_row_order, assert_optimal
from tests.helpers import refused
from tests.models.audit.trees import classifier, column, form, kinds

X = {"u": [1, 2, 3, 4], "v": [7, 5, 8, 6]}


@pytest.mark.parametrize("name", ["ExtraTreesClassifier", "GradientBoostingClassifier"])
def test_an_ensembles_columns_and_labels_are_matched(name):
    frame, y = pytest.importorskip("pandas").DataFrame(X), [*"aabb"]
    make = getattr(pytest.importorskip("sklearn.ensemble"), name)
    model = make(n_estimators=2, random_state=0).fit(frame, y)
    result = audit(model, frame[["v", "u"]], y)
    assert (result.ok, result.members[0].names) == (True, ("u", "v"))
    assert audit(model, frame, y, strict=True).strict
    assert_optimal(model, frame[["v", "u"]], y)
    with refused("y has the label 'c'", "other-sample"):
        audit(model, frame, [*"aabc"])


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_last_stage_may_overflow():
    make = pytest.importorskip("sklearn.ensemble").GradientBoostingRegressor
    rows, y = column(0, 1), [-100, 100]
    assert audit(make(n_estimators=1, learning_rate=1e308).fit(rows, y), rows, y).ok


def test_the_weights_are_shuffled_with_the_rows():
    seen = []

    def spy(X, y, sample_weight=None):
        seen.append(sorted(zip(X, sample_weight, strict=True)))
        return classifier().fit(X, y)

    assert_invariant_under_row_order(spy, column(1, 2, 3), "aab", [4, 5, 6])
    assert seen == [[([1], 4), ([2], 5), ([3], 6)]] * 5


def test_a_sample_is_shrunk_to_the_one_output_that_fails():
    case = Example.of(column(1), [[12345, 7]])
    assert shrunk(case, lambda trial: "7" in str(trial.y)).y == [7]


@pytest.mark.parametrize(("impurity", "is_right"), [("4/9", True), ("1/2", False)])
def test_an_exact_tree_stores_its_rational_impurity_exactly(impurity, is_right):
    tree = form(None) | {"nodes": [{"impurity": impurity}]}
    assert audit(tree, column(0, 0, 0), "aab").ok == is_right


def test_a_leaf_excused_by_max_leaf_nodes_must_still_have_the_right_label():
    tree = form((0, 1, "a", "a"), stopping={"max_leaf_nodes": 2})
    assert kinds(audit(tree, column(0, 1, 2, 3, 4, 5), "aabbba"))[2] == "wrong-vote"


def test_the_view_takes_a_criterion_where_the_tree_names_none():
    """Under the paper's criteria each class has half the mass."""
    tree = form((0, 0, "a", "b"), criterion=None)
    view = paper_view(tree, column(0, 1, 2, 3, 4), "aabbb", criterion="stoller")
    assert view.masses[1] == Fraction(1, 4)


def test_shrinking_drops_weights_and_digits():
    several = shrunk(Example.of(column(1), [[1, 2]], [0.5]), lambda trial: trial.y == [[1, 2]])
    assert several.sample_weight is None
    assert shrunk(Example.of(column(1), [2.25]), lambda trial: trial.y[0] > 1).y == [2]


def test_a_hunt_takes_an_estimator_and_not_its_class():
    with refused("must be an estimator or a function", kind=InputTypeError):
        hunt(type(classifier()))


def test_the_papers_criteria_take_two_classes():
    with refused("there are 3 labels, but (1.03b) and (5.02) take two", "not-two-classes"):
        audit(form(None, criterion="stoller"), column(0, 1, 2), "abc")


def test_weights_still_match_after_a_cast_to_float32_but_not_after_a_real_change():
    draw = Random(0)
    for _ in range(50):
        weights = [10 ** draw.uniform(-3, 3) for _ in range(5)]
        given, cast = RowWeights.of(weights, 5), list(array("f", weights))
        assert given.are_proportional_to(cast)
        assert not given.are_proportional_to([cast[0] * 1.00001, *cast[1:]])


def test_bagging_without_a_bootstrap_still_draws_its_rows():
    make = pytest.importorskip("sklearn.ensemble").BaggingRegressor
    rows, y = column(0, 1, 2, 3), [1, 2, 3, 4]
    model = make(n_estimators=1, bootstrap=False, max_samples=2, random_state=0).fit(rows, y)
    assert "the draws of the rows and columns" in audit(model, rows, y).unjudged


def test_a_stage_without_curvature_takes_no_step():
    make = pytest.importorskip("sklearn.ensemble").GradientBoostingClassifier
    rows, y = column(0, 1), [0, 1]
    model = make(n_estimators=2, learning_rate=1000).fit(rows, y)
    assert (model.estimators_[1, 0].tree_.value.any(), audit(model, rows, y).ok) == (False, True)


def test_weights_are_counted_and_kept_exactly():
    assert Example.of(column(1), "a", ["1/3"]).sample_weight == [Fraction(1, 3)]
    with refused("sample_weight has 1", "dimension-mismatch"):
        audit(form(None), column(0, 0), "ab", [1])


def test_the_root_is_blamed_for_too_many_leaves():
    tree = form((0, 0, "a", (0, 1, "b", "a")), stopping={"max_leaf_nodes": 2})
    root = audit(tree, column(0, 1, 2), "aba").nodes[0]
    assert (root.node, root.rows, root.broken) == (0, 3, "max_leaf_nodes")


def test_only_poissons_impurity_may_be_infinite_where_the_responses_sum_to_zero():
    tree = form(None, numbers="float64", criterion="squared_error") | {"nodes": [{"impurity": 9}]}
    assert not audit(tree, column(0, 0), [-1, 1]).ok


def test_the_view_of_one_of_our_own_trees():
    """Each half has the mass ½ and the width ½."""
    rows = column(1, 2, 3, 4)
    assert paper_view(fit(rows, "aabb", Rule1(k=3)), rows, "aabb").norms == (Fraction(1, 2),)
