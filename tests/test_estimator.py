import subprocess
import sys

import pytest

import partition_ref as pr
from partition_ref.audits.auditor import audit
from tests.helpers import refused

pytest.importorskip("sklearn")

import numpy as np
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from partition_ref.estimator import PartitionClassifier

IRIS = load_iris()
X, Y = IRIS.data[50:], IRIS.target_names[IRIS.target[50:]]


@parametrize_with_checks([PartitionClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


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
