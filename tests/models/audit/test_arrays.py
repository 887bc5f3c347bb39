"""With NumPy or without, the verdicts are the same."""

import sys
from dataclasses import replace
from decimal import Context, Decimal, localcontext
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
            numbers += map(result.in_words, result.stored)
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


@pytest.mark.parametrize("numbers", ["exact", "float64"])
def test_the_decimal_context_is_left_alone(numbers, both_ways):
    X = column(*map(Decimal, ["0.1", "0.2", "1.5", "2.5"]))
    with localcontext(Context(prec=1, flags=[])) as context:
        assert both_ways(form((0, 1, "a", "b"), numbers=numbers), X, "aabb")[0][0].kind == "best"
    assert not any(context.flags.values())


def test_a_node_at_which_every_cut_ties(both_ways):
    (root,), _ = both_ways(form(None), column(*range(9), *range(9)), "a" * 9 + "b" * 9)
    assert (root.kind, len(root.best_cuts)) == ("leaf", 8)


def test_cuts_that_tie_with_other_sides_are_settled_unless_the_numbers_are_long(both_ways):
    tree = form((0, 1, None, None), criterion="squared_error", stopping={"max_depth": 1})
    for step, is_settled in (1, True), (10**9 + 1, False):
        y = [0, 0, step, 2 * step, 2 * step, 1]
        (root, *_), settled = both_ways(tree, column(*range(6)), y, [1, 1, 1, 1, 1, 0])
        assert (root.kind, root.cut[1:3], root.others[0][1:3]) == ("tied-best", (1, 2), (2, 3))
        assert settled == is_settled


@pytest.mark.parametrize("bits", range(4, 60, 4))
def test_whole_numbers_that_nearly_tie_are_not_taken_for_a_tie(bits, both_ways):
    tree = form((0, 0, None, None), criterion="squared_error", stopping={"max_depth": 1})
    for hair, kind in (-1, "best"), (1, "not-best"):
        assert both_ways(tree, column(0, 1, 2), [2**bits, 0, 2**bits + hair])[0][0].kind == kind
        weights = [2**bits, 1, 2**bits + hair]
        assert both_ways(tree, column(0, 1, 2), [1, 0, 1], weights)[0][0].kind == kind


def grown(criterion, draw, scale=1, offset=0):
    X, y = draw.integers(0, 4, (50, 3)), draw.integers(0, 3, 50)
    if criterion == "squared_error":
        y = (y + draw.integers(0, 3, 50)) * scale + offset
    make = regressor if criterion == "squared_error" else classifier
    return make(criterion=criterion).fit(X, y), X, y


@pytest.mark.parametrize("criterion", CRITERIA[:3])
def test_most_nodes_of_a_right_tree_are_not_visited(criterion, monkeypatch):
    X, y = np.random.default_rng(0).integers(0, 9, (400, 5)), np.arange(400) % 3
    make, calls = regressor if criterion == "squared_error" else classifier, []
    result = audit(make(criterion=criterion).fit(X, y), X, y, progress=lambda *x: calls.append(x))
    assert calls[-1] == (len(result.nodes),) * 2
    assert len(calls) < len(result.nodes) / 10


def test_a_node_whose_numbers_are_only_rounded_is_not_visited(both_ways):
    draw, calls = np.random.default_rng(0), []
    X, y, weights = draw.normal(size=(400, 5)), draw.normal(size=(400, 2)), 1 + draw.random(400)
    model = regressor().fit(X, y, weights)
    result = audit(model, X, y, weights, progress=lambda *x: calls.append(x))
    assert {x.kind for x in result.stored} == {"wrong-weight", "wrong-value", "wrong-impurity"}
    assert len(calls) < len({x.node for x in result.stored}) / 10
    both_ways(model, X, y, weights)


@pytest.mark.parametrize("field", ["value", "impurity", "weight"])
@pytest.mark.parametrize(("scale", "offset"), [(0.1, 0), (0.1, 1e6), (1e-5, 0), (1, 0), (1, 1e15)])
@pytest.mark.parametrize("weight", [1, 0.1])
def test_errors_on_both_sides_of_each_bound(field, scale, offset, weight, both_ways):
    draw = np.random.default_rng(3)
    X, y = draw.random((150, 2)), draw.integers(1, 9, 150) * scale + offset
    tree = import_tree(regressor().fit(X, y, weight))
    stored = list(tree.stored)
    for node, ((value,), impurity, _, own_weight) in enumerate(tree.stored[3:], 3):
        share = 2 ** draw.uniform(-53, -38)
        wrong = {
            "value": (value * (1 + share),),
            "impurity": impurity + value**2 * share,
            "weight": own_weight * (1 + share),
        }
        stored[node] = stored[node]._replace(**{field: wrong[field]})
    both_ways(replace(tree, stored=tuple(stored), weight=tree.stored[0].weight), X, y, weight)


@pytest.mark.parametrize(
    ("criterion", "scale", "offset"),
    [
        *((criterion, 1, 0) for criterion in CRITERIA[:3]),
        *(("squared_error", *x) for x in [(0.1, 0), (1, 3e7), (1e-160, 0), (1e152, 0)]),
    ],
)
def test_no_wrong_number_is_cleared(criterion, scale, offset, both_ways):
    draw = np.random.default_rng(2)
    model, X, y = grown(criterion, draw, scale, offset)
    tree = import_tree(model)
    for field in ["value", "rows", "weight", *["impurity"] * 8]:
        stored = []
        for record in tree.stored:
            old = record.value[0] if field == "value" else getattr(record, field)
            step = 2.0 ** draw.integers(-54, -42) * (scale + offset) ** 2 * draw.choice([-1, 0, 1])
            is_count = field in ("rows", "weight")
            new = old + int(draw.integers(2)) if is_count else float(old + step)
            record = record._replace(**{field: (new, *record[0][1:]) if field == "value" else new})
            stored.append(record)
        both_ways(replace(tree, stored=(tree.stored[0], *stored[1:])), X, y)


def test_a_wrong_label_a_nan_threshold_and_a_broken_limit_are_not_cleared(both_ways):
    tree, X = form((0, 2, (0, 0, "b", "b"), "c"), numbers="float64"), column(None, 1, 3, 4, 5)
    tree["nodes"][0]["missing"] = "left"
    tree["nodes"][1] |= {"threshold": "nan", "missing": "left"}
    kinds = [x.kind for x in both_ways(tree, X, "abccc")[0]]
    assert kinds == ["best", "best", "wrong-vote", "leaf", "leaf"]
    assert [x.kind for x in audit(tree, X, "abccc").stored] == ["nan-threshold"]
    for limit, number in ("max_depth", 1), ("min_samples_split", 4), ("min_samples_leaf", 2):
        tree = form((0, 2, "a", (0, 3, "b", "c")), stopping={limit: number})
        assert both_ways(tree, column(*range(5)), "aaabc")[0][2].broken == limit


@pytest.mark.parametrize("classes", [9, 40])
def test_many_classes(classes, both_ways):
    X, y = np.random.default_rng(0).integers(0, 9, (120, 3)), np.arange(120) % classes
    assert all(x.cause is None for x in both_ways(classifier().fit(X, y), X, y)[0])


def test_a_row_that_the_library_sends_elsewhere_is_not_cleared(monkeypatch):
    monkeypatch.setattr(containers, "CELLS_FOR_ARRAYS", 0)
    model = classifier().fit(X := column(0, 1, 2, 3), [0, 0, 1, 1])
    monkeypatch.setattr(model, "apply", lambda *_, **__: np.array([1, 1, 2, 1]), raising=False)
    with refused("row 3 (from 0) reaches node 2"):
        audit(model, X, [0, 0, 1, 1])


def test_more_classes_than_the_screen_takes(both_ways):
    X, y = np.arange(140)[:, None], np.arange(140) // 2
    assert all(x.cause is None for x in both_ways(classifier(max_depth=2).fit(X, y), X, y)[0])


def test_a_missing_value_that_has_no_side_is_refused():
    with refused("X[1000][0] is missing"):
        audit(form((0, 499, "a", "b")), column(*range(1000), None), "a" * 500 + "b" * 501)


def test_without_numpy(monkeypatch):
    monkeypatch.setitem(sys.modules, "numpy", None)
    assert audit(form((0, 499, "a", "b")), column(*range(1000)), "a" * 500 + "b" * 500).ok
