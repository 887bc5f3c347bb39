"""`compare` against brute force over the grid of cells, with an evaluator of its own."""

import json
import math
import struct
from array import array
from copy import deepcopy
from fractions import Fraction
from itertools import product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import partition_ref as pr
from partition_ref.models import doubles
from partition_ref.models.compare import tree_pair
from partition_ref.models.fork import first_failing
from partition_ref.models.precision import next_single, single_of
from partition_ref.testing import assert_same_predictions, probes
from tests.helpers import refused


def cast(x):
    return struct.unpack("f", struct.pack("f", x))[0]


def cut(axis, threshold, left, right, relation="<=", missing="left", **more):
    test = {"axis": axis, "relation": relation, "missing": missing} | more
    return [test | {"categories" if "in" in relation else "threshold": threshold}, left, right]


def form(*trees, **more):
    """The JSON form of trees that are nested lists, with a number or a tuple at each leaf."""

    def flat(tree, nodes):
        nodes.append(node := {})
        if isinstance(tree, list):
            node |= tree[0]
            for side, child in zip(("left", "right"), tree[1:], strict=True):
                node[side] = len(nodes)
                flat(child, nodes)
        else:
            node["value"] = list(tree) if isinstance(tree, tuple) else [tree]
        return nodes

    head = {"format": "partition-ref-model", "version": 1, "features": 2, "numbers": "float64"}
    return head | {"base": [0], "trees": [{"nodes": flat(x, [])} for x in trees]} | more


def value(tree, row):
    while isinstance(tree, list):
        test, x = tree[0], row[tree[0]["axis"]]
        held = cast(x) if test.get("numbers") == "float32" else x
        if x != x:
            is_left = test["missing"] == "left"
        elif "band" in test and test["band"]["low"] <= x <= test["band"]["high"]:
            is_left = test["band"]["side"] == "left"
        elif "threshold" in test:
            is_left = held < test["threshold"] or (test["relation"], held) == (
                "<=",
                test["threshold"],
            )
        else:
            rounded = {"in": float, "floor in": math.floor, "trunc in": math.trunc}
            is_left = math.isfinite(held) and rounded[test["relation"]](held) in test["categories"]
        tree = tree[1 if is_left else 2]
    return tree


def line():
    """A double and a float32 from each cell that the random tests can make, if it has one."""
    points = {-math.inf, math.inf}
    for x in (-1.0, 0.0, 0.1, 1.0, 2.0):
        bits = struct.unpack("i", struct.pack("f", x))[0]
        steps = (struct.unpack("f", struct.pack("i", bits + i))[0] for i in (-1, 1))
        for single in steps if x else (-(2.0**-149), 2.0**-149):
            middle = (single + cast(x)) / 2
            points |= {single, middle, math.nextafter(middle, -9), math.nextafter(middle, 9)}
        points |= {x, cast(x), math.nextafter(x, -9), math.nextafter(x, 9)}
    return [*points, math.nan]


LINE = line()


def random_test(random):
    relation = random.choice(["<", "<=", "<", "<=", "in", "floor in", "trunc in"])
    values = random.choice([[0], [1], [0, 1]] if "in" in relation else [0.0, 0.1, 1.0])
    more = {"numbers": random.choice(["float32", "float64"])}
    if random.random() < 0.15:
        more["band"] = {"low": 0.0, "high": 0.0, "side": random.choice(["left", "right"])}
    side = random.choice(["left", "right"])
    return cut(random.randrange(2), values, 0, 0, relation, side, **more)[0]


def random_tree(random, depth=2):
    if depth == 0 or random.random() < 0.15:
        return random.randint(-2, 2)
    return [random_test(random), random_tree(random, depth - 1), random_tree(random, depth - 1)]


def recut(tree, random):
    """The same function, with its two top questions asked in the other order."""
    if not (isinstance(tree, list) and isinstance(tree[1], list)):
        return [random_test(random), tree, tree]
    top, (lower, one, two), right = tree
    return [lower, [top, one, right], [top, two, right]]


def changed(tree, random):
    if not isinstance(tree, list):
        return tree + 1
    tree = deepcopy(tree)
    if (part := random.choice([0, 0, 1, 2])) > 0:
        tree[part] = changed(tree[part], random)
    else:
        key = random.choice(["missing", "numbers", "relation"])
        swaps = [("left", "right"), ("float32", "float64"), ("<", "<="), ("floor in", "trunc in")]
        other = {x: y for pair in swaps for x, y in (pair, pair[::-1])}
        tree[0][key] = other.get(tree[0][key], tree[0][key])
    return tree


def negated(tree):
    return [tree[0], *map(negated, tree[1:])] if isinstance(tree, list) else -tree


def gaps(ones, others):
    """a − b on the grid. One value stands for all that no test tells apart."""

    def tests(tree):
        return [tree[0], *tests(tree[1]), *tests(tree[2])] if isinstance(tree, list) else []

    asked = [test for tree in ones + others for test in tests(tree)]
    axes = [
        {
            (
                x != x,
                cast(x) == x,
                x > 0.1,
                *(value([t, 0, 1], [x, x]) for t in asked if t["axis"] == i),
            ): x
            for x in LINE
        }.values()
        for i in range(2)
    ]
    return {row: gap(ones, others, row) for row in product(*axes)}


def gap(ones, others, row):
    return sum(value(tree, row) for tree in ones) - sum(value(tree, row) for tree in others)


def has_nan(row):
    return any(x != x for x in row)


def has_double(row):
    return any(x == x != cast(x) for x in row)


DOMAINS = [
    ({}, lambda row: True),
    ({"missing": False}, lambda row: not has_nan(row)),
    ({"numbers": "float32"}, lambda row: not has_double(row)),
    ({"ranges": {0: (None, 0.1)}}, lambda row: not row[0] > 0.1),
]
EXCUSES = {"nan": [has_nan], "float64": [has_double], "nan or float64": [has_nan, has_double]}


def test_compare_against_brute_force():
    verdicts = {True: 0, False: 0, None: 0}
    for seed in range(240):
        random = Random(seed)
        ones = [random_tree(random) for _ in range(3)]
        others = [recut(tree, random) if random.random() < 0.4 else tree for tree in ones]
        change = random.choice(["none", "one", "one", "one", "cancel"])
        if change == "one":
            others[0] = changed(others[0], random)
        elif change == "cancel":
            others += [
                extra := random_tree(random),
                negated(random.choice([extra, changed(extra, random)])),
            ]
        random.shuffle(others)
        options, is_inside = DOMAINS[seed % 4]
        result = pr.compare(form(*ones), form(*others), **options)
        differing = {row: x for row, x in gaps(ones, others).items() if x and is_inside(row)}
        verdicts[result.same] += 1
        assert (result.same is False) == bool(differing), seed
        assert result.same or change != "none", seed
        assert result.bound >= max(map(abs, differing.values()), default=0), seed
        if result.only_on:
            assert all(any(f(row) for f in EXCUSES[result.only_on]) for row in differing), seed
        for witness in result.witnesses:
            assert is_inside(witness.row), seed
            assert witness.a[0] - witness.b[0] == gap(ones, others, witness.row) != 0, seed
        assert sorted(x := [w.gap for w in result.witnesses], reverse=True) == x
    assert min(verdicts.values()) > 5


STUMP = cut(0, 1, 10, 20)
ZERO = {"low": 0, "high": 0, "side": "right"}


@pytest.mark.parametrize(
    ("other", "kind", "only_on", "x"),
    [
        (cut(0, 1, 10, 20, "<"), "relation", None, 1),
        (cut(0, 1, 10, 20, missing="right"), "nan", "nan", None),
        (cut(0, 1, 10, 20, numbers="float32"), "cast", "float64", 1 + 2**-24),
        (cut(0, 1, 10, 20, missing="right", numbers="float32"), "nan", "nan or float64", None),
        (cut(0, 1, 10, 20, band=ZERO), "zero", None, 0),
        (cut(0, 2, 10, 20), "threshold", None, None),
        (cut(0, [1], 20, 10, "in"), "category", None, None),
        (cut(1, 1, 10, 20), "shape", None, None),
        (cut(0, 1, 10, 30), "leaf", None, None),
    ],
)
def test_the_cause_is_named(other, kind, only_on, x):
    result = pr.compare(form(3, STUMP), form(other, 3))
    witness = next(w for w in result.witnesses if w.kind == kind)
    assert (result.same, result.only_on, result.bound, witness.gap) == (False, only_on, 10, 10)
    assert "a's tree 1, " in witness.cause
    assert "b's tree 0, " in witness.cause
    assert x is None or witness.row[0] == pytest.approx(x, abs=2**-24)
    assert repr(eval(repr(witness.row))) == repr(list(witness.row))
    with pytest.raises(AssertionError, match="FAIL: the models differ"):
        assert result


def test_leaves_match_only_as_far_as_storing_them_explains():
    def one(leaf, width):
        return form(cut(0, 1, leaf, 2), leaves=width, sums=width)

    stored = pr.compare(one(0.1, "float64"), one(0.1, "float32"))
    assert (stored.same, stored.bound) == (True, Fraction(cast(0.1)) - Fraction(0.1))
    assert pr.compare(one(0.1, "float64"), one(cast(0.1) - 2**-27, "float32")).same is None
    assert pr.compare(one(1.0, "float32"), one(1 - 2**-24, "float32")).same is None
    assert pr.compare(one(0.1, "float64"), one(0.1 + 1e-12, "float64")).same is False
    assert pr.compare(one(0.1, "float64"), one(0.1001, "float32")).same is False


def test_differences_that_cancel_give_no_witness():
    result = pr.compare(form(cut(0, 1, 1, 2), cut(0, 1, 5, 7)), form(cut(0, 1, 6, 9)))
    assert (result.same, result.witnesses, bool(result)) == (None, (), False)
    assert str(result).startswith("UNDECIDED")
    assert pr.compare(form(STUMP, base=[5]), form(cut(0, 1, 15, 25))).same is True
    assert pr.compare(form(STUMP, base=[5]), form(STUMP)).witnesses[0].kind == "base"


def test_many_like_trees_in_another_order():
    trees = [cut(i % 2, 1 + i / 2**20, 0, 1) for i in range(300)]
    calls = []
    assert pr.compare(form(*trees), form(*trees[::-1]), progress=lambda *x: calls.append(x))
    assert calls[-1] == (600, 600)
    others = [[test | {"missing": "right"}, *leaves] for test, *leaves in trees[:9]]
    assert pr.compare(form(*trees[:9]), form(*others[1:], others[0])).only_on == "nan"


def test_links_and_classes():
    def scores(*leaves, classes="abc"):
        return form(cut(0, 1, *leaves), base=[0, 0, 0], link="softmax", classes=list(classes))

    model = scores((3, 0, 0), (0, 2, 1))
    swapped = pr.compare(model, scores((3, 0, 0), (0, 2, 1), classes="acb"))
    assert [(w.kind, w.classes) for w in swapped.witnesses] == [("class", ("b", "c"))]
    assert pr.compare(model, model | {"link": "identity"}).witnesses[0].kind == "link"
    # Adding 1 to every score changes no probability.
    assert pr.compare(model, scores((4, 1, 1), (0, 2, 1))).same is None
    result = pr.compare(model, scores((4, 0, 0), (0, 1, 2)), data=[[0, 0], [2, 0], [math.nan, 0]])
    assert {w.classes for w in result.class_changes} == {("b", "c")}
    assert result.data == (3, (0, 1, 2), (1,), (), 0, False)
    assert "two largest raw outputs are within 2.01 of each other" in str(result)


@pytest.mark.parametrize(
    ("changes", "options", "words"),
    [
        ({"features": 3}, {}, "a has 2 columns, but b has 3"),
        ({"features": ["v", "u"]}, {}, "column 0 is 'u' in a, but 'v' in b"),
        ({"base": [0, 0]}, {}, "a has 1 outputs, but b has 2"),
        ({"codes": [["y", "x"]]}, {}, "a's codes stand for"),
        ({}, {"ranges": {"w": (0, 1)}}, "the column 'w'"),
        ({}, {"ranges": {"u": (1, 0)}}, "holds no value"),
        ({}, {"ranges": {"u": (0.1, 0.9)}, "integers": ["u"]}, "holds no value"),
        ({}, {"ranges": {"u": (0,)}}, "a least and a greatest"),
        ({}, {"numbers": "exact"}, "`numbers` is 'exact'"),
    ],
)
def test_what_cannot_be_compared(changes, options, words):
    model = form(STUMP, features=["u", "v"], codes=[["x", "y"]])
    with refused(words):
        pr.compare(model, model | changes, **options)


def test_a_walk_past_the_limit_is_a_work_limit(monkeypatch):
    monkeypatch.setattr(tree_pair, "MAX_PAIR_STEPS", 2)
    tree = cut(0, 1, cut(1, 1, 1, 2), 3)
    with refused("undecided", kind=pr.WorkLimitError):
        pr.compare(form(tree), form(recut(tree, None)))


def test_a_deep_tree_needs_no_recursion():
    fork = {"axis": 0, "relation": "<", "missing": "left"}
    nodes = [
        node
        for i in range(3000)
        for node in (fork | {"threshold": i, "left": 2 * i + 1, "right": 2 * i + 2}, {"value": [i]})
    ]
    a, b = (form(trees=[{"nodes": [*nodes, {"value": [last]}]}]) for last in (0, 1))
    assert pr.compare(a, b).witnesses[0].row[0] >= 2999


def test_a_port_is_held_to_the_whole_model():
    trees = [STUMP, cut(1, [0, 1], 1, 2, "trunc in")]

    def port(*trees):
        return lambda rows: [sum(value(tree, row) for tree in trees) for row in rows]

    assert_same_predictions(form(*trees), port(*trees), missing=True)
    for wrong in [cut(0, 1, 10, 20, "<"), trees[1]], [STUMP, cut(1, [0, 1], 1, 2, "floor in")]:
        with pytest.raises(AssertionError, match="probes differ"):
            assert_same_predictions(form(*trees), port(*wrong))
    with pytest.raises(AssertionError, match="should give"):
        assert_same_predictions(form(0.1), port(cast(0.1)))
    with pytest.raises(AssertionError, match="should give"):
        assert_same_predictions(form(0.1), port(math.nan))
    assert_same_predictions(form(0.1), port(cast(0.1)), sums="float32")
    assert_same_predictions(form(0.1, link="exp"), port(0.1), output="raw")
    assert all(cast(x) == x for row in probes(form(*trees), numbers="float32") for x in row)
    with refused("must give 1 number(s)"):
        assert_same_predictions(form(0.1), lambda rows: ["a"] * len(rows))
    with refused("nothing would be tested"):
        assert_same_predictions(form(0, classes=[0, 1]), port(1), output="class")


def test_a_ports_map_is_read_by_its_keys():
    model = form(0.25, classes=["no", "yes"], cutoff=0.5)
    assert_same_predictions(model, lambda rows: [{"yes": 0.25, "no": 0.75}] * len(rows))
    with pytest.raises(AssertionError, match="should give"):
        assert_same_predictions(model, lambda rows: [{"yes": 0.75, "no": 0.25}] * len(rows))


def test_digits_are_rounded_to_a_float32_once():
    # By way of a double, these digits land on a midpoint and are then rounded the wrong way.
    assert single_of("1.00000005960464478") == 1 + 2**-23 != cast(1.00000005960464478)


def test_a_file_of_format_version_1_still_opens(data, tmp_path):
    model = pr.import_model(data / "stored/model-1.json")
    rows = [[0.5, 2], [0.6, 3.5], [math.nan, 0], [0, 3]]
    assert model.apply(rows) == [(7, 1), (9, 2), (9, 1), (9, 2)]
    assert model.raw(rows) == [(Fraction(x, 12),) for x in (13, 4, 16, 4)]
    assert (model.names, model.classes, model.codes) == (
        ("dose", "ward"),
        ("no", "yes"),
        (("a", "b"),),
    )
    assert (str(model.link), model.cutoff) == ("logistic of 2.0 times", Fraction(1, 2))
    pr.export_model(model, tmp_path / "again.json")
    assert pr.import_model(tmp_path / "again.json") == model
    with refused("export_model, not export_tree"):
        pr.import_model(data / "stored/imported-tree-1.json")


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ({"version": 2}, "format version is 2"),
        ({"bias": 1}, "the key 'bias'"),
        ({"numbers": "float32"}, "'thresholds' is missing"),
        ({"classes": [1, 2, 3]}, "3 classes do not fit 1 outputs"),
        ({"base": []}, "at least 1"),
        ({"base": [0] * 1001}, "at most 1,000"),
        ({"root": {"surrogates": [{}]}}, "surrogate splits cannot be read exactly"),
        ({"root": {"missing": None}}, "'missing' is missing"),
        ({"root": {"left": 0}}, "reached twice"),
        ({"root": {"left": 2}}, "node 1 is not below the root"),
        ({"root": {"categories": [1]}}, "takes 'threshold', and not 'categories'"),
    ],
)
def test_a_damaged_form_is_refused(damage, words):
    model = form(STUMP, **damage)
    model["trees"][0]["nodes"][0].update(model.pop("root", {}))
    with refused(words):
        pr.import_model(model)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shared = {"features": ["dose", "=age"], "link": "logistic", "classes": ["no", "yes"]}
    trees = {"a": [cut(0, 0.1, -1, 2)], "b": [cut(0, 0.1, -1, 2, missing="right")]}
    trees["c"] = [cut(0, 0.1, -2, 4), cut(0, 0.1, 1, -2)]
    for name, own in trees.items():
        (tmp_path / name).write_text(json.dumps(form(*own, **shared)))
    (tmp_path / "data.csv").write_text("=age,y,dose\n1,u,0.1\ninf,v,NA\n3,w,\n")
    return tmp_path


def test_the_compare_command(cli, files):
    status, out, _ = cli("compare", "a", "b", "--data", "data.csv")
    assert (status, out.startswith("FAIL: the models differ only on rows with NaN.")) == (1, True)
    assert "Of the data's 3 rows, 2 get different outputs, and 2 a different class." in out
    assert (
        cli("compare", "a", "b", "--no-missing", "--range", "dose=-1:", "--range=1=:5").status == 0
    )
    assert cli("compare", "a", "c").status == 3
    assert "--range is 'dose=1'" in cli("compare", "a", "b", "--range", "dose=1").err
    assert cli("compare", "a", "data.csv").status == 2


def test_the_probes_command(cli, files):
    assert cli("probes", "a", "--missing", "-o", "rows.csv").status == 0
    header, *lines = (line.split(",") for line in (files / "rows.csv").read_text().splitlines())
    assert header[:4] == ["dose", "'=age", "expected_raw", "expected_prediction"]
    assert repr([list(map(float, x[:2])) for x in lines]) == repr(probes("a", missing=True))
    for dose, _, raw, prediction, _, label in lines:
        assert (raw, label) == (("2.0", "yes") if float(dose) > 0.1 else ("-1.0", "no"))
        assert float(prediction) == pytest.approx(1 / (1 + math.exp(-float(raw))), rel=1e-15)
    assert cli("probes", "a", "-o", "a").status == 2
    (files / "huge").write_text(json.dumps(form(900, link="exp")))
    assert ",900.0,inf," in cli("probes", "huge").out


@given(
    st.floats(allow_nan=False) | st.floats(width=32, allow_nan=False), st.sampled_from(["<", "<="])
)
def test_the_first_double_that_fails_a_float32_test(threshold, relation):
    def passes(key):
        held = array("f", [doubles.double_of(key)])[0]
        return held < threshold or (relation, held) == ("<=", threshold)

    edge = first_failing(relation, threshold, "float32")
    assert edge == doubles.NAN or not passes(edge)
    assert edge == doubles.FIRST or passes(edge - 1)
    first = doubles.double_of(doubles.on_singles((doubles.key_of(threshold), doubles.END))[0])
    assert array("f", [first])[0] == first >= threshold
    assert first == -math.inf or next_single(first, -1) < threshold


def test_a_column_on_which_nan_goes_astray_is_found_after_many_splits_on_another():
    def comb(missing):
        """NaN reaches every split on column 0, since those are side by side."""
        tree = cut(1, 0, 0, 1000, missing=missing)
        for step in range(200):
            tree = cut(2, -step, tree, cut(0, 0, 0, 1, missing=missing), missing="right")
        return form(tree, features=3)

    rows = [[0, math.nan, -500], [math.nan, 0, -100], [0, 0, -100]] * 200
    result = pr.compare(comb("left"), comb("right"), data=rows)
    assert (result.only_on, result.bound, result.witnesses[0].gap) == ("nan", 1000, 1000)
    assert result.data.differing == tuple(i for i in range(600) if i % 3 < 2)
