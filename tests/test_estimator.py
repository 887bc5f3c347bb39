import subprocess
import sys
from fractions import Fraction

import pytest

import partition_ref as pr
from partition_ref.gordon_olshen.rules.quantile_cuts import TiedRankError
from partition_ref.models.audit.entry import audit
from tests.helpers import refused

pytest.importorskip("sklearn")

import numpy as np
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from partition_ref.estimator import PartitionClassifier

IRIS = load_iris()
X, Y = IRIS.data[50:], IRIS.target_names[IRIS.target[50:]]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("rule", "with_ties"),
    [
        *((rule, set()) for rule in ("1", "2", "4", "1.03")),
        ("3", {"check_estimators_dtypes", "check_positive_only_tag_during_fit"}),
        *(
            (rule, {"check_classifier_data_not_an_array", "check_positive_only_tag_during_fit"})
            for rule in ("1.05", "1.07")
        ),
    ],
)
def test_scikit_learns_checks_fail_only_on_ties(rule, with_ties):
    results = check_estimator(PartitionClassifier(rule), on_fail=None)
    failed = {x["check_name"]: x["exception"] for x in results if x["status"] == "failed"}
    assert set(failed) == with_ties
    assert all(isinstance(error.__cause__ or error, TiedRankError) for error in failed.values())
    assert sum(x["status"] == "passed" for x in results) > 40


BIG = [2**53 + i for i in range(4)]
THIRDS = [Fraction(1, 3) + Fraction(i, 10**30) for i in range(4)]
MIXED = {"big": BIG, "half": [0.5] * 4}


@pytest.mark.parametrize(
    ("make", "threshold"),
    [
        (lambda: np.array([BIG]).T, BIG[1]),
        (lambda: [[x, 0.5] for x in BIG], BIG[1]),
        (lambda: np.array([THIRDS], object).T, THIRDS[1]),
        (lambda: [[f"0.1000000000000000000{i}"] for i in range(4)], Fraction(10**19 + 1, 10**20)),
        (lambda: [[10**400 + i] for i in range(4)], 10**400 + 1),
        (lambda: pytest.importorskip("pandas").DataFrame(MIXED), BIG[1]),
        (lambda: pytest.importorskip("pandas").DataFrame(MIXED).convert_dtypes(), BIG[1]),
        (lambda: pytest.importorskip("polars").DataFrame(MIXED), BIG[1]),
        (lambda: pytest.importorskip("pyarrow").table(MIXED), BIG[1]),
        (lambda: np.array([(x, 0.5) for x in BIG], [("big", "i8"), ("half", "f8")]), BIG[1]),
    ],
    ids=lambda _: "",
)
def test_values_that_doubles_would_merge_stay_apart(make, threshold):
    rows, labels = make(), [0, 0, 1, 1]
    model = PartitionClassifier(k=3).fit(rows, labels)
    assert model.tree_ == pr.fit(rows, labels, pr.Rule1(k=3))
    assert model.tree_.root.step.split.planes[0] == (0, threshold)
    assert model.predict(rows).tolist() == labels


def test_labels_stay_exact():
    y = pytest.importorskip("pandas").Series([BIG[0], BIG[0], BIG[1], BIG[1]], dtype="Int64")
    rows = [[1], [2], [3], [4]]
    assert PartitionClassifier(k=3).fit(rows, y).predict(rows).tolist() == y.tolist()
    with refused("make them all of one type"):
        PartitionClassifier().fit(rows, [1, 1, "a", "a"])


@pytest.mark.parametrize(
    ("settings", "rule", "options"),
    [
        ({}, pr.Rule1(), {}),
        ({"rule": 2, "k": 9, "m": 3, "p": "0.95"}, pr.Rule2(k=9, m=3, p="0.95"), {}),
        ({"rule": pr.Rule4(k=20), "v": "0.1", "q2": True}, pr.Rule4(k=20, v="0.1", q2=True), {}),
        ({"rule": "1.03", "exponent": "0.7"}, pr.Friedman(exponent="0.7"), {}),
        (
            {"criterion": "ks"},
            pr.Rule1(criterion="ks"),
            {"prior_f": "1/4", "losses": (1, 2), "f_class": "virginica"},
        ),
    ],
)
def test_it_is_the_rules_own_tree(settings, rule, options):
    model, tree = (
        PartitionClassifier(**settings, **options).fit(X, Y),
        pr.fit(X, Y, rule, **options),
    )
    assert model.tree_ == tree
    assert model.predict(X + 0.05).tolist() == tree.predict(X + 0.05)
    assert model.apply(X).tolist() == tree.apply(X)
    assert audit(model, X, Y).ok


def test_shares_and_ties():
    sample = [[0], [0], [0]], ["a", "b", "b"]
    model = PartitionClassifier(k=9, prior_f="1/4", losses=(1, 3)).fit(*sample)
    assert model.predict_proba([[0]]).tolist() == [[0.1, 0.9]]
    for f_class, g_class in ("ab", "ba"):
        tied = PartitionClassifier(k=9, f_class=f_class).fit(*sample)
        assert tied.predict([[0]]).tolist() == [g_class]
        assert sorted(tied.predict_proba([[0]])[0]) == [0.5, 0.5 + 2**-53]


def test_an_empty_leaf_votes_g():
    model = PartitionClassifier(k=2).fit([[0], [0]], [1, 2])
    assert model.tree_.nodes[model.apply([[5]])[0]].is_empty
    assert model.predict([[5]]).tolist() == [2]
    assert model.predict_proba([[5]])[0, 0] == 0.5


def test_model_selection():
    assert cross_val_score(PartitionClassifier(), X, Y, cv=4).mean() > 0.8
    assert cross_val_score(PartitionClassifier(), X, Y, cv=2, scoring="roc_auc").mean() > 0.8
    grid = {"rule": ["1", "4"], "k": [10, 1000]}
    assert GridSearchCV(PartitionClassifier(), grid, cv=3).fit(X, Y).best_params_["k"] == 10
    for scoring in "accuracy", "roc_auc_ovr":
        scores = cross_val_score(PartitionClassifier(), IRIS.data, IRIS.target, scoring=scoring)
        assert scores.mean() > 0.9


def test_each_class_has_its_tree_against_the_rest():
    model = PartitionClassifier(k=20).fit(X, Y).fit(IRIS.data, IRIS.target)
    rule = pr.Rule1(k=20)
    trees = [pr.fit(IRIS.data, IRIS.target, rule, f_class=f, rest=True) for f in range(3)]
    assert list(model.trees_) == trees
    assert model.apply(X).T.tolist() == [tree.apply(X) for tree in trees]
    with pytest.raises(AttributeError, match="3 classes have a tree each: use trees_"):
        _ = model.tree_
    with refused("give one of its trees_"):
        audit(model, IRIS.data, IRIS.target)


# Each tree keeps 0 and 1 apart. At 0 are 1 of the 1 a, 2 of the 3 b and 1 of the 4 c.
TWO_SPOTS = [[0]] * 4 + [[1]] * 4, list("abbcbccc")


@pytest.mark.parametrize(
    ("options", "at_0", "at_1", "says"),
    [
        ({}, [12, 8, 3], [0, 4, 9], "ac"),
        ({"prior_f": "sample"}, [1, 2, 1], [0, 1, 3], "bc"),
        ({"prior_f": {"c": "1/8", "b": "3/4", "a": "1/8"}}, [4, 16, 1], [0, 8, 3], "bb"),
        ({"prior_f": [0.125, 0.75, 0.125], "losses": [5, 1, 1]}, [20, 16, 1], [0, 8, 3], "ab"),
        ({"prior_f": "sample", "losses": {"b": 3, "a": 6, "c": 1}}, [6, 6, 1], [0, 3, 3], "ab"),
    ],
)
def test_the_trees_are_combined_by_bayes_rule_and_a_tie_goes_first(options, at_0, at_1, says):
    model = PartitionClassifier(k=5, **options).fit(*TWO_SPOTS)
    shares = [[score / sum(scores) for score in scores] for scores in (at_0, at_1)]
    assert model.predict_proba([[0], [1]]).tolist() == shares
    assert model.predict([[0], [1]]).tolist() == list(says)


def test_a_lead_too_small_for_doubles_still_wins():
    model = PartitionClassifier(k=9, losses=[10**30, 10**30 + 1, 10**30])
    model.fit([[0]] * 3, ["A", "a", "b"])
    assert model.predict([[0]]).tolist() == ["a"]
    assert model.predict_proba([[0]]).tolist() == [[1 / 3, np.nextafter(1 / 3, 1), 1 / 3]]


def test_where_every_leaf_is_empty_the_priors_decide():
    model = PartitionClassifier(k=2, prior_f="sample").fit([[0]] * 4, list("abbc"))
    assert all(tree.nodes[tree.apply([[5]])[0]].is_empty for tree in model.trees_)
    assert model.predict_proba([[5]]).tolist() == [[0.25, 0.5, 0.25]]


def test_costs_go_by_label():
    costs = {"prior_f": {"a": "3/4", "b": "1/4"}, "losses": {"a": 5, "b": 2}}
    two = PartitionClassifier(f_class="b", **costs).fit([[0], [1]], ["a", "b"]).tree_.costs
    assert (two.prior_f, two.loss_f, two.loss_g) == (Fraction(1, 4), 2, 5)
    prior = pytest.importorskip("pandas").Series(TWO_SPOTS[1]).value_counts(normalize=True)
    model = PartitionClassifier(k=5, prior_f=prior).fit(*TWO_SPOTS)
    assert model.predict_proba([[0]]).tolist() == [[0.25, 0.5, 0.25]]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"f_class": "a"}, "each of the 3 classes is F in its own tree"),
        ({"prior_f": "0.3"}, "prior_f is '0.3', but y has the 3 classes ['a', 'b', 'c']"),
        ({"prior_f": [1, 1, 1]}, "the priors in prior_f add up to 3"),
        ({"losses": (1, 2)}, "losses is (1, 2), but y has the 3 classes"),
        ({"losses": (1, 0, 1)}, "a positive number for each"),
        ({"losses": {"a": 1, "b": 1, "d": 1}}, "a positive number for each"),
    ],
)
def test_parameters_that_do_not_fit_the_classes(options, words):
    with refused(words):
        PartitionClassifier(**options).fit(*TWO_SPOTS)


def test_ordered_categories_go_by_label():
    pd = pytest.importorskip("pandas")

    def frame(cells, order):
        return pd.DataFrame({"size": pd.Categorical(list(cells), list(order), ordered=True)})

    model = PartitionClassifier(k=2).fit(frame("SSMMLL", "SML"), [5, 5, 6, 6, 7, 7])
    assert model.predict(frame("LS", "LS")).tolist() == [7, 5]
    with refused("X[0][0] is 'X', which is not among", "unknown-category"):
        model.predict(frame("X", "SMLX"))


def test_a_frames_names_reach_the_tree():
    frame = pytest.importorskip("pandas").DataFrame(X, columns=list("abcd"))
    assert PartitionClassifier().fit(frame, Y).tree_.axis_names == tuple("abcd")


def test_refusals():
    with refused("y[0] is 5.1, as in a numeric response"):
        PartitionClassifier().fit(IRIS.data, IRIS.data[:, 0])
    with refused("y has one class"):
        PartitionClassifier().fit(X, np.zeros(len(X)))
    for rule in ("1", pr.Rule1()):
        with refused("rule 1 has no parameter 'v'"):
            PartitionClassifier(rule, v=1).fit(X, Y)


def test_without_the_extra_the_message_has_the_install_line():
    code = "import sys; sys.modules['numpy'] = None; import partition_ref.estimator"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'pip install ".[sklearn]"' in done.stderr


def test_unequal_costs_do_not_blind_the_default_rule():
    X, digits = pytest.importorskip("sklearn.datasets").load_digits(return_X_y=True)
    y = digits == 8

    def found(**settings):
        model = PartitionClassifier(prior_f="sample", **settings).fit(X, y)
        return model.predict(X[y]).sum()

    assert found() == found(criterion="ks") > 50 > 5 > found(criterion="stoller")
    assert PartitionClassifier().fit(X[:99], y[:99]).tree_.rule.criterion == "stoller"
