import json
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import partition_ref as pr
from partition_ref import strategies
from partition_ref.data import containers
from partition_ref.data.columns import Column
from partition_ref.exact.draws import Draws
from partition_ref.gordon_olshen.files.tree_json import tree_json
from partition_ref.gordon_olshen.measures.discrete import Counts
from partition_ref.gordon_olshen.rules.catalogue import RULES, named_rule
from partition_ref.gordon_olshen.rules.growth import ranked_data
from partition_ref.gordon_olshen.scores import presorted
from partition_ref.gordon_olshen.scores.costs import Costs, Weighing
from partition_ref.gordon_olshen.scores.criterion import AID, KolmogorovSmirnov, Stoller
from tests.gordon_olshen.rules.slow_tree import SlowTree
from tests.helpers import holds, refused

CASES = json.loads((Path(__file__).parents[2] / "fixtures/rule-cases.json").read_text())
BY_RANK = {"1.05", "1.07", "3"}
every_rule = pytest.mark.parametrize("name", RULES)
fewer = settings(max_examples=max(1, settings().max_examples // 2))


def problems(name):
    samples = strategies.tie_free_samples() if name in BY_RANK else strategies.tied_samples()
    costs = st.fixed_dictionaries(
        {
            "prior_f": st.sampled_from([Fraction(1, 2), Fraction(1, 50), Fraction(2, 3)]),
            "losses": st.sampled_from([(1, 1), (2, 1), (1, 5)]),
        }
    )
    return st.tuples(samples, strategies.rules(name) | st.just(RULES[name]()), costs)


def fit_case(case):
    given_settings = dict(case["parameters"])
    costs = {key: given_settings.pop(key) for key in ("prior_f", "losses") if key in given_settings}
    return pr.fit(case["points"], case["labels"], named_rule(case["rule"], given_settings), **costs)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_reference_trees(case):
    tree = fit_case(case)
    reached = tree.apply(case["points"])
    leaves = [
        {"rows": [row for row, i in enumerate(reached) if i == leaf.index], "says": leaf.says}
        for leaf in tree.leaves
    ]
    assert sorted(leaves, key=str) == sorted(case["leaves"], key=str)
    assert tree.norms == tuple(map(Fraction, case["norms"]))
    verification = pr.verify(tree, case["points"], case["labels"])
    assert (verification.faults, verification.is_canonical) == ((), True)


@every_rule
@fewer
@given(data=st.data())
def test_the_fast_path_grows_the_slow_tree_and_the_definitions_confirm_it(name, data):
    sample, rule, costs = data.draw(problems(name))
    tree = pr.fit(*sample, rule, **costs)
    assert [(x.box, x.says) for x in tree.leaves] == SlowTree(*sample, rule, **costs).leaves
    verification = pr.verify(tree, *sample)
    assert (verification.faults, verification.is_canonical) == ((), True)
    assert verification.nodes_checked == len(tree.nodes)
    *_, finest = tree.partitions()
    assert finest == tree.partition
    for x in data.draw(st.lists(strategies.points(len(tree.axes)), max_size=5)):
        assert holds(tree.leaf_at(x).box, x)


@every_rule
@fewer
@given(data=st.data())
def test_the_lemma_and_the_invariances(name, data):
    (X, y), rule, costs = data.draw(problems(name))
    tree = pr.fit(X, y, rule, **costs)
    for axis in pr.certificate(tree).axes:
        assert axis.lemma_sum <= 1
        assert all(axis.norm <= b.finite <= b.paper for b in axis.bounds)
    for step in (node.step for node in tree.nodes if node.step):
        if step.cases or (step.shape != "cut" and step.reason != "best"):
            assert step.is_contracting
    order = data.draw(st.permutations(range(len(y))))
    assert pr.fit([X[i] for i in order], [y[i] for i in order], rule, **costs) == tree
    bent = [[(x - 2) ** 3 / 7 + axis for axis, x in enumerate(row)] for row in X]
    other = pr.fit(bent, y, rule, **costs)
    assert (other.predict(bent), other.norms) == (tree.predict(X), tree.norms)
    assert other.apply(bent) == tree.apply(X)


@pytest.mark.parametrize("name", ["1", "2", "4"])
def test_long_runs_of_ties_take_the_same_steps(name):
    draws = Draws(3)
    X = [[draws.below(2), 7 * draws.below(3), draws.below(150)] for _ in range(300)]
    y = "".join("FG"[draws.below(6) < row[0] + row[1] // 7 + 1] for row in X)
    verification = pr.verify(pr.fit(X, y, RULES[name](k=60)), X, y)
    assert (verification.faults, verification.is_canonical) == ((), True)


@every_rule
@fewer
@given(data=st.data())
def test_arrays_grow_the_same_tree(name, data):
    arrayed = pytest.importorskip("partition_ref.gordon_olshen.rules.arrayed")
    (X, y), rule, costs = data.draw(problems(name))
    if data.draw(st.booleans()):
        X = [list(map(float, row)) for row in X]
    plain = pr.fit(X, y, rule, **costs)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(containers, "CELLS_FOR_ARRAYS", 0)
        patch.setattr(arrayed, "_FEW_POSITIONS", 6)
        assert pr.fit(X, y, rule, **costs) == plain


def test_without_numpy_a_large_sample_grows_the_same_file(monkeypatch):
    draws = Draws(1)
    X = [[draws.below(9) / 4, draws.below(10**6), -0.0] for _ in range(11_000)]
    y = "".join("FG"[draws.below(9) < 4 * row[0]] for row in X)
    text = tree_json(pr.fit(X, y, losses=(10**400 + 1, 10**400)))
    monkeypatch.setitem(sys.modules, "numpy", None)
    assert tree_json(pr.fit(X, y, losses=(10**400 + 1, 10**400))) == text


@pytest.mark.parametrize("seed", range(30))
def test_skipping_blocks_loses_no_best_cut(seed, monkeypatch):
    draws = Draws(seed)
    X = [[i, draws.below(90), -i] for i in range(120)]
    y = "".join(draws.choice("FG") * draws.choice([1, 1, 16]) for _ in X)[:118] + "FG"
    losses = (draws.between(1, 3), 2)
    weighing = Weighing(Costs.of(losses=losses), Counts(y.count("F"), y.count("G")))
    axes = [Column(column) for column in zip(*X, strict=True)]
    cells = []
    for least in 0, 10**9:  # With arrays, and without.
        monkeypatch.setattr(containers, "CELLS_FOR_ARRAYS", least)
        cells.append(ranked_data(axes, bytes(label == "F" for label in y), weighing).root())
    for criterion, plain in [
        (Stoller(weighing.costs), pr.stoller(X, y, losses=losses)),
        (KolmogorovSmirnov(), pr.kolmogorov_smirnov(X, y)),
        (AID(), pr.aid(X, y)),
    ]:
        for cell in cells:
            found = [best[:2] for best in cell.best_candidates(criterion)]
            assert found == [gap[:2] for gap in plain.cuts]


def test_steps_say_what_they_are():
    steps = [node.step for case in CASES for node in fit_case(case).nodes if node.step]
    assert {step.shape for step in steps} == {"cut", "peel", "slab", "slice", "isolation"}
    assert all("3.03" in step.cases for step in steps if step.shape == "slab")
    X, y = [[i] for i in range(8)], "FGGGGGGG"
    reasons = {
        pr.Friedman(k=8): "best",
        pr.ForcedFriedman(k=8, p="3/4"): "clamped",
        pr.ForcedFriedman(k=8): "best",
        pr.Rule1(k=8): "small-side",
        pr.Rule1(k=8, m=0): "due",
        pr.Rule3(k=8): "schedule",
        pr.Rule4(k=8, v=1): "best",
    }
    assert {rule: pr.fit(X, y, rule).root.step.reason for rule in reasons} == reasons
    assert pr.fit(X, "FGFGFGFG", pr.Rule4(k=8, v="1/2")).root.step.reason == "weak"
    assert pr.fit(X, y, pr.Rule4(k=7)).nodes[2].step.reason == "absent"


def test_defaults():
    assert pr.Rule1().parameters(256, 3) == (32, Fraction(9, 10), 6, Fraction(1, 120))
    assert pr.Rule2().parameters(257, 3)[:2] == (33, Fraction(11, 12))
    assert pr.ForcedAID().parameters(513, 1) == (32, Fraction(9, 10), 2, Fraction(1, 160))
    assert pr.Rule1(exponent="1/2").parameters(100, 1).k == 10
    assert pr.fit([[0], [1]], "FG").rule == pr.Rule1(k=2, p="0.9", m=2)


def test_a_users_schedule_sees_only_the_path_and_the_size():
    seen = []

    def schedule(path, size):
        seen.append((path, size))
        return None if len(path) == 2 else (1 - len(path), 2)

    X = [[i, -i] for i in range(7)]
    tree = pr.fit(X, "FGFGFGF", pr.Rule3(k=3, schedule=schedule))
    assert seen == [((), 7), (((1, 1),), 5), (((1, 1), (0, 1)), 3)]
    assert [node.step.threshold for node in tree.nodes if node.step] == [-5, 1]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: pr.Rule1(k=1), "k is 1, but must be at least 2"),
        (lambda: pr.Rule1(m=-1), "m is -1"),
        (lambda: pr.Rule1(p=1), "(3.02)"),
        (lambda: pr.Rule1(exponent=0.6), "denominator"),
        (lambda: pr.Rule1(criterion="gini"), "criterion is 'gini'"),
        (lambda: pr.Rule4(v=0), "0 < v <= 1"),
        (lambda: pr.Rule4(q2=None), "q2 is None"),
        (lambda: pr.Rule3(schedule=[0]), "must be a function"),
        (lambda: named_rule("5", {}), "must be one of 1, 2, 3, 4, 1.03"),
        (lambda: named_rule("1", {"v": 1}), "rule 1 has no parameter 'v'"),
        (lambda: pr.fit([[0], [1]], "FG", pr.Rule1), "such as Rule1()"),
        (lambda: pr.fit([[0, 0], [1, 1]], "FG", pr.Rule2(p="6/7")), "1 - 1/(4d) = 0.875"),
        (lambda: pr.fit([[0], [1]], "FG", pr.Rule3(schedule=lambda *_: (0, 2))), "at most 1"),
        (lambda: pr.fit([[0, 1], [0, 2]], "FG", pr.Rule3()), "axis 0 falls among points tied at 0"),
        (lambda: pr.fit([], []), "at least one row"),
        (lambda: pr.fit([0, 1], "FG"), "row 0 of X is 0"),
        (lambda: pr.fit([[0], [1, 2]], "FG"), "row 1 of X has 2 values"),
        (lambda: pr.fit([[0.0], [float("nan")]], "FG"), "X[1][0] is nan"),
        (lambda: pr.fit([[0], ["inf"]], "FG"), "must be finite"),
        (lambda: pr.fit([[0], ["1e400"]], "FG", numbers="float64"), "too large for a float64"),
        (lambda: pr.fit([[0], [1]], "FG", numbers="double"), "numbers is 'double'"),
        (lambda: pr.fit([[0], [1]], "F"), "2 rows, but y has 1"),
        (lambda: pr.fit([[0], [1]], "FF"), "every label is 'F'"),
        (lambda: pr.fit([[0], [1]], [0, None]), "y[1] is None"),
        (lambda: pr.fit([[0], [1]], [0, float("nan")]), "y[1] is nan"),
        (lambda: pr.fit([[0], [1]], "FG", f_class="H"), "no row has the label 'H'"),
        (lambda: pr.fit([[0], [1]], "FG", rest=True), "needs `f_class`"),
        (lambda: pr.fit([[0], [1]], "FG").predict([[0, 1]]), "X has 2 columns"),
    ],
)
def test_bad_input(call, words):
    with refused(words):
        call()


def test_progress_ends_at_the_whole():
    calls = []
    pr.fit([[0], [1], [2]], "FGF", progress=lambda *call: calls.append(call))
    assert (calls[0], calls[-1]) == ((0, 3), (3, 3))
    assert calls == sorted(calls)


@pytest.mark.parametrize("name", ["1", "2", "4"])
def test_verify_takes_no_fast_path(name, monkeypatch):
    X = [[i % 4, i % 7] for i in range(40)]
    y = "".join("FG"[i % 3 == 0] for i in range(40))
    tree = pr.fit(X, y, RULES[name](k=6))
    for fast_path in (
        "boxes.basic_box.BasicBox.holds",
        "boxes.partition._check_partition",
        "rules.ranked.RankedData.__init__",
        "scores.scan.Scan.best",
    ):
        monkeypatch.setattr(f"partition_ref.gordon_olshen.{fast_path}", None)
    assert pr.verify(tree, X, y).ok


@pytest.mark.parametrize("name", ["1", "2", "4"])
def test_long_lanes_grow_the_same_tree_as_short_ones(name, monkeypatch):
    draws = Draws(5)
    X = [[draws.below(9) / 4, draws.below(10**6) / 7, -0.0] for _ in range(120)]
    y = "".join("FG"[draws.below(9) < 4 * row[0]] for row in X)
    short = pr.fit(X, y, RULES[name](k=9))
    monkeypatch.setattr(presorted, "SHORT_ORDER", 12)
    assert pr.fit(X, y, RULES[name](k=9)) == short
    assert pr.verify(short, X, y).is_canonical
