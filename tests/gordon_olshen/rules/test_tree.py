import decimal
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import partition_ref as pr
from partition_ref import strategies
from partition_ref.data.columns import NUMBERS
from partition_ref.gordon_olshen.trees.split import Split
from tests.helpers import refused

LINE = [[i] for i in range(8)]


def test_labels_votes_and_density_ratios():
    tree = pr.fit(
        [[0], [0], [0], [1], [1], [1]], ["10", "9", "9", "10", "9", "9"], pr.Friedman(k=2)
    )
    assert (tree.classes.f, tree.predict([[0]])) == ("9", ["10"])
    assert [leaf.is_tied for leaf in tree.leaves] == [True, True]
    tree = pr.fit(LINE, "abbbbacc", pr.Rule3(k=8), f_class="b", rest=True, prior_f="sample")
    assert tree.predict([[0], [7]]) == ["b", "not b"]
    assert tree.density_ratios([[0], [7]]) == [Fraction(3, 2), Fraction(1, 2)]
    costly = pr.fit(LINE, "abbbbacc", pr.Rule3(k=8), f_class="b", rest=True, losses=(4, 1))
    assert costly.predict([[7]]) == ["b"]
    assert tree.predict([]) == []


def test_a_deep_outline_stops_indenting_and_gives_the_depth():
    lines = str(pr.fit([[i] for i in range(27)], "FG" * 13 + "F", pr.Friedman(k=2))).splitlines()
    starts = {line.partition("#")[0] for line in lines[2:-1]}
    assert starts == {"  " * i for i in range(25)} | {f"{'':48}(depth {i}) " for i in (25, 26)}


def test_an_empty_leaf_is_flagged_and_says_g():
    tree = pr.fit([[0], [0], [0]], "FFG", losses=(9, 1))
    assert [(x.is_empty, x.says, x.density_ratio) for x in tree.leaves] == [
        (True, "G", None),
        (False, "F", 1),
        (True, "G", None),
    ]
    assert str(tree).splitlines()[1:4] == [
        "F is F, G is G; prior of F 1/2, losses 9 and 1",
        "#0 all: 2 F, 1 G; slice [absent]",
        "  #1 x0 < 0: 0 F, 0 G -> G (empty)",
    ]


@given(strategies.tied_samples(), strategies.rules("2"), st.data())
def test_merging_keeps_the_classifier_and_drops_each_gratuitous_split(sample, rule, data):
    tree = pr.fit(*sample, rule)
    merged = tree.merged()
    queries = sample.X + data.draw(st.lists(strategies.points(len(tree.axes)), max_size=9))
    assert merged.predict(queries) == tree.predict(queries)
    assert tree.partition.refines(merged.partition)
    for node in merged.nodes:
        votes = {leaf.says for leaf in tree.leaves if leaf.box.is_subset_of(node.box)}
        assert bool(node.step) == (len(votes) == 2)


def test_the_certificate_by_hand():
    # Counts 8 -> (2, 6) -> (2, (2, 4)) -> (2, (2, (2, 2))); with p = 2/3 the first cut is uneven.
    rule = pr.Rule3(k=3, p="2/3", schedule=lambda path, size: (0, 2))
    tree = pr.fit([[i, i] for i in range(8)], "FGFGFGFG", rule)
    found = pr.certificate(tree)
    first, second = found.axes
    assert first.norms_by_round == (1, Fraction(5, 8), Fraction(3, 8), Fraction(1, 4))
    assert first.quantile_cuts == {1: 0, 3: 1, 5: 2, 6: 2}
    assert first.contracting_steps == {1: 1, 3: 2, 5: 3, 6: 3}
    assert first.lemma_sum == (Fraction(3, 2) + Fraction(9, 4) + 2 * Fraction(27, 8)) / 16
    assert first.bounds[2] == (2, Fraction(4, 9) + Fraction(1, 4), Fraction(31, 18), Fraction(1, 2))
    assert (len(first.bounds), first.best_bounds.m) == (4, 1)
    assert first.shares == {2: (Fraction(1, 3),) * 2, 4: (Fraction(1, 2),) * 2}
    assert [found.stopping_times(leaf, 0) for leaf in (1, 3, 6)] == [(), (2,), (2, 3)]
    assert (second.norms_by_round, second.shares, second.lemma_sum) == ((1, 1, 1, 1), {}, 1)
    assert "One finite tree cannot show an asymptotic claim" in str(found)
    assert "at m = 1: finite bound 2/3, bound (3.10) 5/4, (4.01e) 3/4" in str(found)


def test_the_quantities_of_4_01c():
    rule = pr.Rule3(k=9, schedule=lambda path, size: (0, 6) if size == 16 else None)
    found = pr.certificate(pr.fit([[i] for i in range(16)], "FG" * 8, rule))
    assert (found.k_prime.exact, found.mass_above_k_prime) == (6, Fraction(5, 8))
    assert found.mass_above_k == Fraction(5, 8)
    found = pr.certificate(pr.fit([[i] for i in range(16)], "FG" * 8, replace(rule, k=10)))
    assert found.mass_above_k == 0


@given(strategies.tied_samples(), strategies.rules("2"))
def test_norms_by_round_are_the_literal_norms(sample, rule):
    tree = pr.fit(*sample, rule)
    by_class = ([x for x, label in zip(*sample, strict=True) if label == c] for c in "FG")
    H = pr.EmpiricalMixture(*by_class)
    for axis in pr.certificate(tree).axes:
        assert list(axis.norms_by_round) == [pr.norm(q, axis.axis, H) for q in tree.partitions()]


def with_node(tree, index, **changes):
    nodes = list(tree.nodes)
    nodes[index] = replace(nodes[index], **changes)
    return replace(tree, nodes=tuple(nodes))


def test_the_verifier_catches_each_kind_of_fault():
    y = "FFFGGFGG"
    tree = pr.fit(LINE, y, pr.Rule1(k=3))
    step, leaf = tree.root.step, tree.leaves[0]
    plane = step.split.planes[0]
    forged = {
        "vote": with_node(tree, leaf.index, says="G"),
        "counts": with_node(tree, leaf.index, counts=(9, 9)),
        "cases": with_node(tree, 0, step=replace(step, cases=frozenset())),
        "contraction": with_node(tree, 0, step=replace(step, is_contracting=False)),
        "rule": with_node(tree, 0, step=replace(step, reason="due")),
        "routing": with_node(tree, 0, step=replace(step, split=Split.cut(*plane, "<"))),
        "partition": with_node(tree, leaf.index, box=tree.root.box),
        "marginal": replace(tree, marginals={**tree.marginals, plane: Fraction(1, 9)}),
    }
    for check, wrong in forged.items():
        found = pr.verify(wrong, LINE, y)
        assert check in {fault.check for fault in found.faults}
        assert f", {check}: " in str(found)
    assert pr.verify(forged["marginal"], LINE, y).faults[-1].check == "norm"
    for k in 2, 9:
        assert {f.check for f in pr.verify(tree, LINE, y, rule=pr.Rule1(k=k)).faults} == {"rule"}
    with refused("use the full tree"):
        pr.verify(tree.merged(), LINE, y)
    with refused("'H' is neither"):
        pr.verify(tree, LINE, "FFFGGFGH")


def test_the_verifier_allows_a_tied_cut_but_knows_it_is_not_canonical():
    X = [[0, 1], [1, 0]]
    second_axis = pr.fit([[0, 1], [0, 0]], "FG", pr.Friedman())
    found = pr.verify(second_axis, X, "FG")
    assert (found.ok, found.is_canonical) == (True, False)
    assert str(found) == "The literal definitions confirm all 3 nodes."
    tied = pr.verify(pr.fit(X, "FG", pr.Rule3()), [[0, 1], [0, 0]], "FG")
    assert (0, "rule") in {fault[:2] for fault in tied.faults}


@pytest.mark.parametrize("rule", [pr.Rule1(k=4), pr.Rule2(k=4)])
@pytest.mark.parametrize("fictitious", [[], [pr.Linear([1, 1, -1, "1/3"])]])
def test_text_and_doubles_reach_the_same_leaves(rule, fictitious):
    text, y = pr.iris()
    doubles = [[float(x) for x in row] for row in text.points()]
    for X in text, doubles:
        tree = pr.fit(X, y, rule, fictitious=fictitious)
        reached = tree.apply(text)
        assert tree.apply(doubles) == reached
        assert [reached.count(x.index) for x in tree.leaves] == [
            x.counts.total for x in tree.leaves
        ]
    assert tree.apply(text, numbers="exact") != reached
    assert pr.verify(pr.fit(text, y, pr.Rule1(), fictitious=fictitious), doubles, y).ok


@given(strategies.tied_samples(), strategies.rules("2"), st.sampled_from(NUMBERS), st.data())
def test_rows_divided_node_by_node_reach_the_leaves_of_single_points(sample, rule, numbers, data):
    pytest.importorskip("numpy")
    X = [[x / 10 for x in map(Fraction, row)] for row in sample[0]]
    tree = pr.fit(X, sample[1], rule, numbers=numbers)
    hairs = st.sampled_from([0, 0, Fraction(1, 10**30), Fraction(-1, 10**9), 10**39, -(10**400)])
    rows = [[x + data.draw(hairs) for x in row] for row in X]
    for reading in None, "exact":
        expected = [tree.leaf_at(x).index for x in tree.points(rows, reading)]
        assert tree.apply(rows, numbers=reading) == expected
        assert tree.apply(rows * 100, numbers=reading) == expected * 100  # NumPy divides so many.


def test_float32_columns_read_rows_as_float32():
    np = pytest.importorskip("numpy")
    X = np.array([[0.7], [0.8]], dtype=np.float32)
    assert type(pr.fit(X, list(np.array([1, 2]))).classes.f) is int
    for tree in pr.fit(X, np.array([1, 2])), pr.fit([["0.7"], ["0.8"]], [1, 2], numbers="float32"):
        assert tree.root.step.threshold == Fraction(11744051, 2**24)
        assert tree.predict([["0.7"], [0.7], [0.70000003], ["1e99"], ["-1e999"]]) == [1, 1, 2, 2, 1]


def test_where_the_leaf_cannot_be_told_it_refuses():
    close = "0.10000000000000000001"
    tree = pr.fit([["0.1"], [close]], "FG")
    assert tree.predict([["0.1"], [close], [0.05], [0.2], ["0.100000000000000000009"]]) == list(
        "FGFGG"
    )
    with refused("row 1 (from 0): in column 0", "ambiguous-row"):
        tree.predict([[0.05], [0.1]])
    lowest_twin = pr.fit([["0.1"], [close], [1]], "FFG", pr.Friedman())
    assert lowest_twin.features.readings[0].twins == (Fraction(1, 10),)
    plain = pr.fit([["0.1"], ["0.2"]], "FG")
    with refused("cannot tell"):
        plain.predict([[close]])
    assert plain.predict([[close]], numbers="exact") == plain.predict([[Fraction(close)]]) == ["G"]
    assert plain.predict([[close]], numbers="float64") == ["F"]
    assert plain.predict([["0.09999999999999999999"]]) == ["F"]
    thirds = pr.fit([["1/3"], ["2/3"]], "FG", fictitious=[pr.Linear([2])])
    with refused("cannot tell"):
        thirds.predict([[0.5]])
    assert pr.fit([["5/9"], ["2/3"]], "FG").predict([[5 / 9]]) == ["F"]


def test_mixed_columns_are_exact_and_leave_the_decimal_context_alone():
    with decimal.localcontext(decimal.Context(prec=2, traps=[decimal.FloatOperation])) as context:
        tree = pr.fit([[Decimal("0.1")], [0.1], [Fraction(1, 3)]], "FGG", pr.Friedman(k=2))
        assert tree.root.step.threshold == Fraction(1, 10)
        assert tree.predict([[Decimal("0.05")], [0.3]]) == ["F", "G"]
        assert not any(context.flags.values())
    assert pr.fit([[2**53 + 1], [2.0**53]], "FG").predict([[2**53 + 1]]) == ["F"]
    assert pr.fit([[1], [0.3]], "FG").features.readings[0].numbers == "float64"


def test_frames_are_matched_by_name():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"a": [1, 1, 1], "stamp": [2**60, 2**60 + 1, 2**60 + 2], "b": 0.5})
    tree = pr.fit(frame, pd.Series(["x", "y", "y"]), pr.Friedman(k=2))
    assert tree.predict(frame[["b", "stamp", "a"]].assign(other=0)) == ["x", "y", "y"]
    with refused("lacks the columns ['a']"):
        tree.predict(frame[["b", "stamp"]])
    with refused("same name"):
        pr.fit(frame[["a", "a"]], "xyy")


def test_fictitious_coordinates_are_exact():
    X, y = [[1, 1], [-1, -1], [1, -1], [-1, 1]], "FFGG"

    def product(x):
        return x[0] * x[1]

    tree = pr.fit(X, y, pr.Friedman(k=2), fictitious=[pr.Linear(["-1/2", 0]), product])
    assert tree.axis_names == ("x0", "x1", "- 0.5*x0", "product")
    assert (len(tree.leaves), tree.predict([[3, 2], [-3, 2]])) == (2, ["F", "G"])
    for wrong, words in [(lambda x: x[0] / 3.0, "must stay exact"), (1, "not a function")]:
        with refused(words):
            pr.fit(X, y, fictitious=[wrong])
    with refused("must have 2"):
        pr.fit(X, y, fictitious=[pr.Linear([1])])


def test_a_verification_is_false_if_it_has_a_fault():
    tree = pr.fit(LINE, "FFFFGGGG", pr.Rule1(k=5))
    assert pr.audit(tree, LINE, "FFFFGGGG")
    assert not pr.audit(tree, LINE, "FGFGFGFG")


def test_a_wrong_vote_is_reported_at_a_prior_too_long_for_str():
    tree = pr.fit([[0], [1]], "FG", prior_f=Fraction(1, 10**5000))
    faults = pr.verify(tree, [[0], [1]], "GF").faults
    assert any(fault.message.endswith(f"are 1/1{'0' * 5000} and 0") for fault in faults)


def test_what_is_no_tree_or_no_rule_is_named():
    atom = pr.DiscreteMeasure({(0,): 1})
    for use in pr.certificate, lambda x: pr.verify(x, LINE, "FG"), lambda x: pr.risk(x, atom, atom):
        with refused("tree is 'tree.json', but must be a Tree"):
            use("tree.json")
    with refused("rule is '1', but must be a rule"):
        pr.verify(pr.fit(LINE, "FFFFGGGG"), LINE, "FFFFGGGG", rule="1")
