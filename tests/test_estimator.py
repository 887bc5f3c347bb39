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
from sklearn.multiclass import OneVsRestClassifier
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
    several = OneVsRestClassifier(PartitionClassifier()).fit(IRIS.data, IRIS.target)
    assert several.score(IRIS.data, IRIS.target) > 0.9


def test_a_frames_names_reach_the_tree():
    frame = pytest.importorskip("pandas").DataFrame(X, columns=list("abcd"))
    assert PartitionClassifier().fit(frame, Y).tree_.axis_names == tuple("abcd")


def test_refusals():
    with refused("y has the classes [0, 1, 2]", "not-two-classes"):
        PartitionClassifier().fit(IRIS.data, IRIS.target)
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
