"""Each kind of verdict, on trees small enough to judge by hand."""

import random
import subprocess
import sys
from fractions import Fraction
from functools import cache

import pytest

import partition_ref as pr
from partition_ref.gordon_olshen.scores.definitions import Gap
from partition_ref.limits import MAX_AUDIT_WEIGHT_BITS
from partition_ref.models.audit.entry import audit
from partition_ref.models.audit.wording import short_text
from partition_ref.models.imported import CannotJudgeError
from tests.helpers import refused
from tests.models.audit.trees import column, decreases, form, greedy, kinds

X = column(1, 2, 3, 4)
SINGLE = {"numbers": "float32", "thresholds": "float64"}


@pytest.mark.parametrize(
    ("shape", "y", "expected"),
    [
        ((0, 2, "a", "b"), "aabb", "best leaf leaf"),
        ((0, "2.999", "a", "b"), "aabb", "best leaf leaf"),
        ((0, 3, "a", "b", "<"), "aabb", "best leaf leaf"),
        ((0, 2, "a", "b", "<"), "aabb", "not-best leaf should-split"),
        ((0, 2, "b", "b"), "aabb", "best wrong-vote leaf"),
        ((0, 1, "a", (0, 3, "b", "a")), "abba", "tied-best leaf best leaf leaf"),
        ((0, 3, (0, 1, "a", "b"), "a"), "abba", "tied-best best leaf leaf leaf"),
        ((0, 2, (0, 1, "a", "a"), "b"), "aabb", "best pure-split leaf leaf leaf"),
        ((0, 4, "a", "a"), "aaaa", "empty-child leaf unreached"),
        ((0, 1, "a", "a", "<"), "aaaa", "empty-child unreached leaf"),
        ("a", "aaab", "should-split"),
    ],
)
def test_kinds(shape, y, expected):
    result = audit(form(shape), X, y)
    assert kinds(result) == expected.split()
    is_ok = set(expected.split()) <= {"best", "tied-best", "leaf"}
    assert result.ok == bool(result) == is_ok
    assert [v.cause for v in result.faults] == ["search"] * len(result.faults)


def test_the_report_in_words():
    result = audit(form((0, 1, "a", "a"), features=["age"]), X, "aabb")
    again = "It is wrong on the data as the library sees it, too."
    assert str(result).splitlines() == [
        "node 0 (4 rows), not-best: age at 1 | 2 scores 1/6, short by 1/3 of age at 2 | 3, "
        f"with 1/2. {again}",
        "node 2 (3 rows), should-split: it is a leaf, but age at 2 | 3 scores 4/9. "
        f"It says a; b wins. {again}",
        "2 faults in 3 nodes, by gini: 1 leaf, 1 not-best, 1 should-split.",
    ]
    assert result.describe(1) == "node 1 (1 row), leaf: no split is owed."
    tied = audit(form((0, 1, "a", "b"), features=5), [[1] * 5, [2] * 5], "ab")
    assert tied.describe(0).endswith("as does x1 at 1 | 2 or x2 at 1 | 2 or x3 at 1 | 2 or 1 more.")
    assert repr(tied) == "<Audit: No fault in 3 nodes, by gini: 2 leaf, 1 tied-best.>"
    assert short_text(Fraction(2 * 10**30 + 1, 3 * 10**30)) == "~0.666667"


def test_a_long_list_of_faults_is_cut_short():
    shape = "a"
    for threshold in range(22):
        shape = (0, threshold, shape, "a")
    lines = str(audit(form(shape), column(*range(23)), "a" * 23)).splitlines()
    assert (len(lines), lines[-2]) == (22, "... and 2 more")


def test_votes():
    same = column(0, 0, 0, 0, 0)
    for says, kind in [("a", "tied-vote"), ("b", "tied-vote"), ("c", "wrong-vote")]:
        result = audit(form(says), same, "aabbc")
        assert (kinds(result), result.nodes[0].winners) == ([kind], ("a", "b"))
        assert result.describe(0).count(f"It says {says}; a and b tie.") == 1
    assert audit(form("c"), same, "aabbc", [1, 1, 1, 1, "2.1"]).ok
    assert kinds(audit(form("c", class_weight={"c": 2}), same, "aabbc")) == ["tied-vote"]
    assert audit(form("c", class_weight="balanced"), same, "aabbc").nodes[0].winners == tuple("abc")


def test_a_tree_of_the_papers_criteria_votes_by_priors_and_losses():
    def winners(criterion=None, own="ks", **keys):
        tree = form("a", criterion=own, **keys)
        return "".join(audit(tree, column(0, 0, 0), "abb", criterion=criterion).nodes[0].winners)

    assert (winners(), winners(prior_f="sample"), winners(prior_f="2/3")) == ("ab", "b", "a")
    assert (winners(losses=[2, 1]), winners(losses=[2, 1], f_class="b")) == ("a", "b")
    assert (winners("ks", own="gini"), winners("gini"), winners("ks", own=None)) == (
        "b",
        "ab",
        "ab",
    )


def test_a_row_of_weight_0_is_not_there():
    result = audit(form((0, 1, "a", "b")), X, "aabb", iter([1, 0, 1, 1]))
    assert (result.ok, result.nodes[0].cut, result.nodes[0].rows) == (True, Gap(0, 1, 3), 3)


@pytest.mark.parametrize(
    ("parameter", "splits_up_to", "stops_from", "broken"),
    [
        ("min_samples_split", 4, 5, None),
        ("min_samples_leaf", 2, 3, None),
        ("min_samples_fraction_leaf", "1/2", "0.51", "min_samples_leaf"),
        ("max_depth", 1, 0, None),
        ("max_leaf_nodes", 2, 1, None),
        ("min_weight_fraction_leaf", "0.49", "0.51", None),
        ("min_impurity_decrease", "0.49", "0.51", None),
    ],
)
def test_each_stopping_parameter_from_both_sides(parameter, splits_up_to, stops_from, broken):
    def root(shape, value):
        return audit(form(shape, stopping={parameter: value}), X, "aabb").nodes[0]

    stump = (0, 2, "a", "b")
    assert (root(stump, splits_up_to).kind, root("a", splits_up_to).kind) == (
        "best",
        "should-split",
    )
    assert root("a", stops_from).kind == "tied-vote"
    forbidden = root(stump, stops_from)
    assert (forbidden.kind, forbidden.broken) == ("forbidden-split", broken or parameter)


def test_a_fraction_of_the_rows_is_rounded_up():
    def kind(share):
        tree = form((0, 2, "a", "b"), stopping={"min_samples_fraction_split": share})
        return audit(tree, column(1, 2, 3, 4, 5), "aabbb", [1, 1, 1, 1, 0]).nodes[0].kind

    assert (kind("0.8"), kind("0.81")) == ("best", "forbidden-split")


@pytest.mark.parametrize("numbers", ["exact", "float64"])
@pytest.mark.parametrize(
    ("parameter", "value", "left", "is_double_above"),
    [
        ("min_weight_fraction_leaf", "0.1", 1, True),
        ("min_weight_fraction_leaf", "0.3", 3, False),
        ("min_impurity_decrease", "0.32", 2, True),
        ("min_impurity_decrease", "0.42", 3, False),
    ],
)
def test_a_cut_on_a_limit_is_owed_if_it_meets_the_double_too(
    parameter, value, left, is_double_above, numbers
):
    sample = column(*[0] * left, *[1] * (10 - left)), "a" * left + "b" * (10 - left)
    keys = {"stopping": {parameter: value}, "numbers": numbers}
    assert audit(form((0, 0, "a", "b"), **keys), *sample, strict=True).ok
    assert audit(form("b", **keys), *sample).ok == (is_double_above and numbers != "exact")


def test_a_cut_that_gains_nothing_is_allowed_but_not_owed():
    sample = [[0, 0], [0, 1], [1, 0], [1, 1]], "abba"
    assert audit(form("a", features=2), *sample).ok
    assert audit(form((0, 0, (1, 0, "a", "b"), (1, 0, "b", "a")), features=2), *sample).ok


def test_a_leaf_budget_passes_just_the_trees_that_some_best_first_order_grows():
    draw, outcomes = random.Random(3), set()
    for _ in range(150):
        X = [[draw.randrange(6), draw.randrange(3)] for _ in range(16)]
        y = draw.choices("abc", k=16)
        gains, forks = {}, set()

        def pruned(shape, rows, path, X=X, y=y, gains=gains, forks=forks):
            gains[path] = max(decreases(X, y, rows), default=[0])[0]
            if not isinstance(shape, tuple) or draw.random() < len(path) / 8:
                return None
            forks.add(path)
            left = [i for i in rows if X[i][shape[0]] <= shape[1]]
            right = [i for i in rows if i not in left]
            return (
                *shape[:2],
                pruned(shape[2], left, path + "l"),
                pruned(shape[3], right, path + "r"),
            )

        @cache
        def can_finish(done, gains=gains, forks=forks):
            frontier = [p for p in gains if p not in done and (not p or p[:-1] in done)]
            best = [p for p in frontier if gains[p] == max(map(gains.get, frontier))]
            return done == forks or any(can_finish(done | {p}) for p in best if p in forks)

        shape = pruned(greedy(X, y), range(16), "")
        result = audit(form(shape, 2, stopping={"max_leaf_nodes": len(forks) + 1}), X, y)
        assert result.ok == can_finish(frozenset())
        assert {fault.kind for fault in result.faults} <= {"should-split"}
        outcomes.add(result.ok)
    assert outcomes == {True, False}


def test_lost_precision_is_told_from_a_wrong_search():
    times = column(*(1_700_000_000 + 20 * i for i in range(4)))
    leaf = audit(form("a", **SINGLE), times, "aabb")
    assert (leaf.ok, leaf.faults[0].cause) == (False, "precision")
    assert leaf.faults[0].collapsed == (Gap(0, 1_700_000_020, 1_700_000_040),)
    assert "does not tell apart 1700000020 and 1700000040." in str(leaf)
    assert audit(form("a", numbers="float64"), times, "aabb").faults[0].cause == "search"
    assert audit(form("a", **SINGLE), times, "aabb", numbers="float32").ok


@pytest.mark.parametrize(
    ("keys", "y", "cause"),
    [
        ({"feature_tolerance": 1}, "aabb", "precision"),
        ({"feature_tolerance": "0.99"}, "aabb", "search"),
        ({"impurity_tolerance": "3/8"}, "aaab", "precision"),
        ({"impurity_tolerance": "0.37"}, "aaab", "search"),
        ({"impurity_tolerance": "3/4", "criterion": "squared_error"}, [1, 1, 1, 3], "precision"),
        ({"impurity_tolerance": "0.74", "criterion": "squared_error"}, [1, 1, 1, 3], "search"),
        ({"feature_tolerance": 1, "stopping": {"max_leaf_nodes": 2}}, "aabb", "precision"),
    ],
)
def test_tolerances(keys, y, cause):
    assert [fault.cause for fault in audit(form(None, **keys), X, y).faults] == [cause]


def test_weights_are_rounded_as_the_library_rounds_them():
    sample = column(0, 0), "ab", ["0.1", "0.10000000000000000001"]
    result = audit(form("a", numbers="float64"), *sample)
    assert (result.ok, [(x.kind, x.cause) for x in result.rounding]) == (
        True,
        [("wrong-vote", "rounding")],
    )
    assert not audit(form("a"), *sample).ok
    assert not audit(form("a", numbers="float64"), *sample, numbers="float64").findings


def test_labels_match_however_a_file_spells_them():
    assert audit(form((0, 2, 0, 1.5)), X, ["0.0", "0.0", "1.50", "1.50"]).ok
    assert audit(form((0, 2, False, True)), X, ["FALSE", "FALSE", "TRUE", "TRUE"]).ok
    assert not audit(form((0, 2, "1", "01")), X, ["01", "01", "1", "1"]).ok
    with refused("the tree has the label 1, but y has ['01', '1']", "other-sample"):
        audit(form(1), X, ["01", "01", "1", "1"])


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"criterion": "twoing"}, "the criterion 'twoing'"),
        ({"criterion": "ks", "stopping": {"ccp_alpha": 1}}, "ccp_alpha under"),
        ({"criterion": "ks", "outputs": 2}, "several outputs under"),
        ({"monotonic_cst": [1], "outputs": 2}, "monotonic_cst with several outputs"),
        ({"cannot_judge": ["binned features"]}, "cannot judge binned features"),
        ({"criterion": "ks", "stopping": {"max_leaf_nodes": 2}}, "max_leaf_nodes under"),
        ({"criterion": "stoller", "stopping": {"min_impurity_decrease": 1}}, "decrease under"),
        ({"criterion": "squared_error", "class_weight": "balanced"}, "class_weight under"),
    ],
)
def test_what_cannot_be_judged_is_refused(keys, words):
    with refused(words, "cannot-judge", CannotJudgeError):
        audit(form(None, **keys), X, [0, 0, 1, 1])


@pytest.mark.parametrize(
    ("keys", "arguments", "words"),
    [
        ({"criterion": None}, (X, "aabb"), "names no criterion"),
        ({"criterion": "ks"}, (X, "aabc"), "there are 3 labels"),
        ({"criterion": "ks"}, (X, "aabb", [0, 0, 1, 1]), "one class weighs 0"),
        ({"class_weight": {"a": 0}}, (X, "aaaa"), "every row weighs 0"),
        (
            {"rows": 4},
            (X, "aabb", [0, 1, 1, 1]),
            "fitted on 4 rows of positive weight, but here are 3",
        ),
        ({"weight": "4.001"}, (X, "aabb"), "fitted with sample weights"),
        ({"classes": ["a", "z"]}, (X, "aabb"), "the label 'z'"),
        ({}, (X, "aabb", [1, 1, 1, -1]), "must not be negative"),
        ({}, (X, "aab"), "y has 3"),
        ({}, ([[1, 2]], "a"), "X has 2 columns"),
        ({}, (X, [[1, 2]] * 4), "y has 2 column(s), but the tree has 1"),
        ({"monotonic_cst": [1]}, (X, "aabc"), "more than two classes"),
        ({"nodes": [{"value": 1}]}, (X, "aabb"), "must list its 'classes'"),
        ({}, (column(1, "x"), "ab"), "X[1][0] is 'x'"),
    ],
)
def test_bad_samples(keys, arguments, words):
    with refused(words):
        audit(form(None, **keys), *arguments)


def test_the_limit_on_a_common_denominator():
    assert audit(
        form("a"), column(0, 0), "ab", [1, Fraction(1, 2 ** (MAX_AUDIT_WEIGHT_BITS - 2))]
    ).ok
    with refused("20,000 bits", "past-limit"):
        audit(form("a"), column(0, 0), "ab", [1, Fraction(1, 2 ** (MAX_AUDIT_WEIGHT_BITS - 1))])


def test_our_own_tree_goes_to_its_verifier():
    tree = pr.fit(X, "abbb", pr.Rule1(k=3))
    assert tree.root.step.threshold == 2  # A quantile cut, which is not the best split.
    assert audit(tree, X, "abbb") == pr.verify(tree, X, "abbb")
    assert (audit(tree, X, "abbb").ok, audit(tree, X, "abab").ok) == (True, False)
    for extra in ({"sample_weight": [1] * 4}, {"criterion": "gini"}):
        with refused("checked by its rule"):
            audit(tree, X, "abbb", **extra)


def test_progress():
    calls = []
    audit(form((0, 2, "a", "b")), X, "aabb", progress=lambda *call: calls.append(call))
    assert calls == [(1, 3), (2, 3), (3, 3)]


def test_the_audit_needs_no_other_library():
    heavy = "{'sklearn', 'numpy', 'pytest', 'hypothesis'}"
    code = f"import sys, partition_ref.models.audit.entry; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_label_that_the_tree_does_not_know_is_refused():
    X, stump = column(1, 2, 3, 4), (0, 2, "a", "b")
    with refused("y has the label 'c', but the tree was fitted on ['a', 'b']", "other-sample"):
        audit(form(stump, classes=["a", "b"]), X, "aabc")
    # A class that the tree was fitted on need not win any leaf.
    assert kinds(audit(form(stump, classes=["a", "b", "c"]), X, "aabc"))[2] == "should-split"
