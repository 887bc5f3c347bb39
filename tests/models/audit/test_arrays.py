"""With NumPy or without, the verdicts are the same."""

import sys
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import pytest

from partition_ref import import_tree
from partition_ref.data import containers
from partition_ref.models.audit import walk
from partition_ref.models.audit.entry import audit
from tests.helpers import refused
from tests.models.audit.trees import classifier, column, form, regressor

np = pytest.importorskip("numpy")
survey = pytest.importorskip("partition_ref.models.audit.survey")


@pytest.fixture
def both_ways(monkeypatch):
    """Audits without arrays and with them. Gives the nodes, and how many the survey settled."""

    def run(*arguments, **options):
        def facts(least_cells):
            monkeypatch.setattr(containers, "CELLS_FOR_ARRAYS", least_cells)
            result = audit(*arguments, **options)
            numbers = [(x.node, x.kind, x.cause, x.position) for x in result.stored]
            return result.nodes, numbers, str(result)

        made, make = [], survey.Survey.__init__
        with monkeypatch.context() as patch:
            patch.setattr(walk, "SHORT_ORDER", 8)
            patch.setattr(survey.Survey, "__init__", lambda *x: made.append(x[0]) or make(*x))
            plain = facts(10**9)
            assert facts(0) == plain
        (only,) = made
        return plain[0], sum(map(bool, only.best_cuts))

    return run


CRITERIA = ["gini", "entropy", "squared_error", "poisson", "absolute_error"]
OPTIONS = [
    {},
    {"min_samples_leaf": 3},
    {"max_features": 1},
    {"splitter": "random"},
    {"ccp_alpha": 0.02, "max_depth": 4},
    {"min_weight_fraction_leaf": 0.1},
    {"max_leaf_nodes": 6},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("criterion", CRITERIA)
def test_right_and_wrong_trees(criterion, options, both_ways):
    draw = np.random.default_rng([CRITERIA.index(criterion), OPTIONS.index(options)])
    for weights in None, draw.integers(0, 3, 40), draw.lognormal(0, 5, 40):
        X = draw.integers(0, draw.choice([3, 8, 99]), (40, 3)) / draw.choice([1, 10])
        if criterion != "absolute_error" and draw.random() < 0.5:
            X[draw.random(X.shape) < [0.3, 0, 0.1]] = np.nan
        y = draw.integers(0, draw.choice([2, 5]), (40, 2) if draw.random() < 0.3 else 40)
        make = classifier
        if criterion not in ("gini", "entropy"):
            make, y = regressor, y / 10 + draw.choice([0, 0, 10**7])
        model = make(criterion=criterion, **options).fit(X, y, weights)
        both_ways(model, X, y, weights)
        model.tree_.threshold[0] = np.nanmin(X) - draw.integers(2)
        both_ways(model, X, y, weights)


@pytest.mark.parametrize("criterion", ["ks", "stoller"])
def test_the_papers_criteria(criterion, both_ways):
    draw = np.random.default_rng(0)
    X, y = draw.integers(0, 9, (60, 3)), draw.integers(0, 2, 60)
    tree = replace(import_tree(classifier().fit(X, y)), losses=(Fraction(3), Fraction(2)))
    nodes, settled = both_ways(tree, X, y, criterion=criterion)
    assert settled
    assert {"best", "not-best"} <= {x.kind for x in nodes}


@pytest.mark.parametrize("options", OPTIONS[:4], ids=str)
@pytest.mark.parametrize("criterion", ["squared_error", "poisson"])
def test_without_ties_the_survey_settles_every_right_split(criterion, options, both_ways):
    draw = np.random.default_rng(1)
    X, y = draw.normal(size=(80, 3)), draw.random(80)
    X[draw.random(X.shape) < [0, 0.2, 0]] = np.nan
    model = regressor(criterion=criterion, **options).fit(X, y)
    nodes, settled = both_ways(model, X, y)
    assert settled == sum(x.cut is not None and x.cause is None for x in nodes) > 10


@pytest.mark.parametrize("criterion", ["squared_error", "poisson"])
@pytest.mark.parametrize("offset", [1, 10**15, 10**60, 10**120])
def test_a_rival_that_is_better_by_a_hair(criterion, offset, both_ways):
    tree = form((0, 0, None, None), criterion=criterion, stopping={"max_depth": 1})
    for hair, kind in (-1, "best"), (0, "tied-best"), (1, "not-best"):
        y = [offset + value for value in [10**25, *[0] * 10, 10**25 + hair]]
        assert both_ways(tree, column(*range(12)), y)[0][0].kind == kind


@pytest.mark.parametrize(
    "values",
    [
        [2**63 + i for i in range(-3, 3)],
        [-(2**53) - 1, -(2**53), 0, 1, 2, 2**63 + 1],
        [Decimal(f"0.1{'0' * 30}{i}") for i in range(6)],
        [Fraction(1, 3), 0.5, 1, Decimal("1.5"), 10**400, None],
    ],
)
def test_values_that_no_array_holds(values, both_ways):
    fork = {"axis": 0, "relation": "<", "threshold": str(Fraction(values[2])), "missing": "right"}
    nodes = [{**fork, "left": 1, "right": 2}, {"says": "a"}, {"says": "b"}]
    (root, *_), settled = both_ways({**form(None), "nodes": nodes}, column(*values), "aabbbb")
    assert (root.kind, root.cut[1:3], settled) == ("best", tuple(values[1:3]), 1)


def test_a_node_at_which_every_cut_ties(both_ways):
    (root,), _ = both_ways(form(None), column(*range(9), *range(9)), "a" * 9 + "b" * 9)
    assert (root.kind, len(root.best_cuts)) == ("leaf", 8)


def test_more_classes_than_the_screen_takes(both_ways):
    X, y = np.arange(140)[:, None], np.arange(140) // 2
    assert all(x.cause is None for x in both_ways(classifier(max_depth=2).fit(X, y), X, y)[0])


def test_a_missing_value_that_has_no_side_is_refused():
    with refused("X[1000][0] is missing"):
        audit(form((0, 499, "a", "b")), column(*range(1000), None), "a" * 500 + "b" * 501)


def test_without_numpy(monkeypatch):
    monkeypatch.setitem(sys.modules, "numpy", None)
    assert audit(form((0, 499, "a", "b")), column(*range(1000)), "a" * 500 + "b" * 500).ok
