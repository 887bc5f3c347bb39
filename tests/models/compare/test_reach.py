"""Columns of whole numbers, the shared probes of a large model, and rare ties."""

import json
import math
from importlib import import_module
from itertools import product
from random import Random

import pytest

import partition_ref as pr
from partition_ref.models import doubles
from partition_ref.testing import assert_same_predictions, probes
from tests.helpers import refused
from tests.models import zoo
from tests.models.compare.test_compare import cast, changed, cut, form, gap, random_tree, recut

np = zoo.np
WHOLE = [-2.0, -1.0, 0.0, 1.0, 2.0, 3.0, math.nan]


@pytest.mark.parametrize("numbers", ["float64", "float32"])
def test_whole_numbers_against_brute_force(numbers):
    spared = 0
    for seed in range(120):
        random = Random(seed)
        one = random_tree(random, 3)
        other = changed(recut(one, random) if seed % 2 else one, random)
        a, b = form(one), form(other)
        result = pr.compare(a, b, integers=[0, "x1"], numbers=numbers)
        gaps = [abs(gap([one], [other], row)) for row in product(WHOLE, repeat=2)]
        assert result.same is (not any(gaps)), seed
        assert result.bound >= max(gaps)
        for row in (witness.row for witness in result.witnesses):
            assert gap([one], [other], row)
            assert all(x != x or x.is_integer() for x in row)
        spared += result.same and not pr.compare(a, b, numbers=numbers).same
    assert spared > 2


def test_only_the_named_columns_are_whole():
    a, b = (form(cut(0, x, 0, 1), cut(1, x, 0, 1)) for x in (1.25, 1.75))
    result = pr.compare(a, b, integers={0}, data=[[1.5, 0], [1, 1.5], [math.inf, 0], [math.nan, 0]])
    assert "with only whole numbers in ['x0']" in result.scope
    assert all(1.25 < x.row[1] <= 1.75 for x in result.witnesses)
    assert (result.same, result.data.differing, result.data.outside) == (False, (0, 1), 2)
    assert pr.compare(a, b, integers=np.arange(2)).same


def test_large_whole_numbers_are_not_all_float32s():
    a, b = (form(cut(0, 2.0**24 + x, 0, 1)) for x in (0.5, 1.5))
    result = pr.compare(a, b, integers=[0])
    assert (result.witnesses[0].row[0], result.only_on) == (2**24 + 1, "float64")
    assert pr.compare(a, b, integers=[0], numbers="float32").same


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"integers": ["age"]}, "`integers` is for the column 'age'"),
        ({"integers": [2]}, "the column of `integers`"),
        ({"integers": [True, False]}, "the column of `integers`"),
        ({"integers": "x0"}, "must be a sequence"),
        ({"integers": [0], "ranges": {0: (0.2, 0.8)}}, "holds no value"),
    ],
)
def test_bad_integers_are_refused(options, words):
    with refused(words):
        pr.compare(form(0), form(0), **options)


def test_a_conversion_that_is_right_on_counts(cli, tmp_path):
    X = np.random.default_rng(0).integers(-5, 6, (200, 2))
    model = zoo.lightgbm.LGBMRegressor(**zoo.LGB).fit(X, X[:, 0] * X[:, 1])
    zoo.need_a_current_runtime()
    (graph := tmp_path / "b").write_bytes(zoo.converters.converted(model).SerializeToString())
    model.booster_.save_model(saved := tmp_path / "a")
    assert cli("compare", saved, graph).status == 1
    assert cli("compare", saved, graph, "--integers", "0", "--integers", "x1").status == 0
    assert "--integers is for" in cli("compare", saved, graph, "--integers", "age").err


@pytest.fixture
def shared(monkeypatch):
    """Only the first tree gets rows of its own."""
    monkeypatch.setattr(import_module("partition_ref.models.compare.probes"), "THOROUGH_PROBES", 1)


def visits(model, rows):
    """For each split that a row reaches, by tree and position, the keys that it is asked about."""
    seen = {}
    for keys, (number, tree) in product(model.keys(rows), enumerate(model.trees)):
        index = 0
        while routing := tree.routings[index]:
            axis, left, _, first, second = routing
            seen.setdefault((number, index), set()).add(keys[axis])
            index = first if doubles.holds(left, keys[axis]) else second
    return seen


@pytest.mark.parametrize("name", ["forest", "xgb-sets", "lgb-zero-missing", "histogram-sets"])
def test_shared_probes_reach_every_face_that_the_thorough_ones_do(name, shared):
    model = pr.import_model(zoo.fitted(name))
    few, all_rows = (probes(model, missing=True, thorough=x) for x in (False, True))
    assert len(few) < 0.7 * len(all_rows)
    seen = visits(model, few)
    for (number, index), keys in visits(model, all_rows).items():
        left = model.trees[number].routings[index][1]
        faces = {doubles.NAN, *left, *(edge - 1 for edge in left if edge < doubles.NAN)}
        assert keys & faces <= seen[number, index]


@pytest.mark.parametrize("numbers", ["float64", "float32"])
def test_one_threshold_that_is_off_by_a_step_is_found(numbers, shared):
    random = Random(0)

    def grown(depth, axes):
        if not depth:
            return random.random()
        children = (grown(depth - 1, axes[1:]) for _ in "lr")
        return cut(axes[0], cast(random.random()), *children)

    source = form(*(grown(3, random.sample(range(8), 3)) for _ in range(30)), features=8)
    model = pr.import_model(source)
    rows = probes(model, numbers=numbers)
    assert len(rows) < 30 * 7  # There are fewer rows than splits.
    assert numbers == "float64" or all(cast(x) == x for row in rows for x in row)
    for _ in range(12):
        wrong = json.loads(json.dumps(source))
        node = random.choice([x for x in random.choice(wrong["trees"])["nodes"] if "axis" in x])
        step = np.dtype(numbers).type
        node["threshold"] = float(
            np.nextafter(step(node["threshold"]), step(random.choice([0, 1])))
        )
        with pytest.raises(AssertionError, match="probes differ"):
            assert_same_predictions(model, pr.import_model(wrong).raw, numbers=numbers)
    assert_same_predictions(model, model.raw, numbers=numbers)


def test_the_thorough_command(cli, tmp_path, shared):
    (path := tmp_path / "a").write_text(json.dumps(form(cut(0, 1, 0, 1), cut(1, 2, 0, 1))))
    for flags in [], ["--thorough"]:
        lines = cli("probes", path, *flags).out.splitlines()
        assert len(lines) - 1 == len(probes(path, thorough=bool(flags)))
    assert len(probes(path)) < len(lines) - 1


@pytest.mark.parametrize(("seed", "trees", "depth"), [(0, 3, 4), (6, 7, 4), (9, 3, 4)])
def test_a_rare_tie_among_several_classes_is_found(seed, trees, depth):
    random = np.random.default_rng(seed)
    X = random.normal(size=(400, 10))
    y = (X @ random.normal(size=(10, 4))).argmax(axis=1)
    options = {"max_depth": depth, "min_samples_leaf": 3, "random_state": seed}
    forest = zoo.ensemble.RandomForestClassifier(trees, **options).fit(X, y)
    zoo.need_a_current_runtime()
    result = pr.compare(forest, zoo.converters.converted(forest), missing=False)
    assert (bool(result), result.only_on) == (False, "ties")
    row = [*(witness.row for witness in result.witnesses), *result.tied_rows][0]
    second, best = np.sort(forest.predict_proba([row])[0])[-2:]
    assert best - second < 1e-6
