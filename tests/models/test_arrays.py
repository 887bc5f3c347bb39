"""The fast paths for many rows, held to the plain ones and to an evaluator of the tests' own."""

import math
import pickle
from fractions import Fraction
from itertools import product
from random import Random

import pytest

import partition_ref as pr
from partition_ref.models import model as model_module
from partition_ref.models import rows as rows_module
from partition_ref.models.compare.screen import Screen
from partition_ref.models.doubles import key_of
from partition_ref.models.fork import Fork
from partition_ref.models.imported import Leaf, NodeStatistics
from partition_ref.models.packed import Packed
from tests.helpers import refused
from tests.models import zoo
from tests.models.compare.test_compare import LINE, changed, cut, form, random_tree, recut, value

np = zoo.np
GRID = [list(row) for row in product([*LINE, -0.0], repeat=2)]


@pytest.fixture
def both_ways(monkeypatch):
    """Calls a function with NumPy on any number of rows, and then as if it were not installed."""
    monkeypatch.setattr(model_module, "WALKS_FOR_NUMPY", 0)
    monkeypatch.setattr(rows_module, "CELLS_FOR_NUMPY", 0)

    def results(function, *arguments, **options):
        fast = function(*arguments, **options)
        with monkeypatch.context() as patch:
            for module in model_module, rows_module:
                patch.setattr(module, "has_numpy", lambda: False)
            return fast, function(*arguments, **options)

    return results


def with_leaves(tree, draw):
    if isinstance(tree, list):
        return [tree[0], with_leaves(tree[1], draw), with_leaves(tree[2], draw)]
    return draw(tree)


@pytest.mark.parametrize("seed", range(12))
def test_leaves_and_sums_of_any_size(seed, both_ways):
    random = Random(seed)
    span = random.choice([0, 30, 1000])

    def leaf(_):
        return random.uniform(-1, 1) * 2.0 ** random.randint(-span, span)

    trees = [with_leaves(random_tree(random, 5), leaf) for _ in range(random.choice([1, 7, 40]))]
    model = pr.import_model(form(*trees, base=[-0.1], scale="1/3"))
    rows = random.sample(GRID, 600)
    fast, plain = both_ways(model.apply, np.array(rows))
    assert "router" in vars(model)
    assert fast == plain
    terms = [[Fraction(value(tree, row)) / 3 for tree in trees] for row in rows[:60]]
    assert model.raw(rows)[:60] == [(Fraction(-0.1) + sum(own),) for own in terms]
    fast, plain = both_ways(lambda: [(*x[:2], *x.leaves) for x in model.evaluate(rows)])
    assert fast == plain


@pytest.mark.parametrize("seed", range(24))
def test_the_leaves_of_a_lone_tree_are_those_of_its_nodes(seed):
    random, nodes = Random(seed), [{}]
    values = [-1e300, -0.1, -0.0, 5e-324, 0.1, 0.10000000149011612, 1, 3.4028235677973366e38]
    has_gaps = seed % 2
    for _ in range(seed * 2):
        leaf = random.choice([node for node in nodes if not node])
        leaf["axis"], leaf["relation"] = random.randrange(2), random.choice(["<", "<="])
        leaf["threshold"] = random.choice([*values[1:-1], "inf", "-inf", "nan"])
        leaf["left"], leaf["right"] = random.sample([len(nodes), len(nodes) + 1], 2)
        leaf["missing"] = random.choice(["left", "right", *[None] * (not has_gaps)])
        nodes += {}, {}
    head = {"format": "partition-ref-imported-tree", "version": 1, "features": 2}
    numbers = random.choice(["float32", "float64"])
    nodes = [node or {"says": i} for i, node in enumerate(nodes)]
    tree = pr.import_tree({**head, "numbers": numbers, "thresholds": "float64", "nodes": nodes})
    rows = list(product([*values, *[None] * has_gaps], repeat=2))
    leaves = [tree.leaf_at(row).index for row in rows]
    assert tree.apply(rows * 10) == tree.predict(rows * 10) == leaves * 10
    assert "routings" in vars(tree)


def test_a_very_deep_tree_takes_its_shortcuts_and_not_arrays():
    def fork(i):
        return {"axis": 0, "relation": "<=", "threshold": i, "left": 2 * i + 1, "right": 2 * i + 2}

    head = {"format": "partition-ref-imported-tree", "version": 1, "features": 1}
    nodes = [node for i in range(600) for node in (fork(i), {})]
    tree = pr.import_tree({**head, "numbers": "float64", "nodes": [*nodes, {}]})
    assert tree.apply([[float(i)] for i in range(1000)]) == [*range(1, 1200, 2), *[1200] * 400]
    assert "routings" not in vars(tree)


def test_many_rows_are_refused_where_a_lone_tree_has_no_side_for_a_gap():
    fork = {"axis": 0, "relation": "<", "threshold": 1, "left": 1, "right": 2}
    head = {"format": "partition-ref-imported-tree", "version": 1, "features": 1}
    tree = pr.import_tree({**head, "numbers": "float64", "nodes": [fork, {}, {}]})
    with refused("row 2000"):
        tree.apply([[0.0]] * 2000 + [[math.nan]])


def test_sums_of_the_longest_digits_do_not_overflow(both_ways):
    largest = [cut(0, 0, 2.0**60 - 128, -(2.0**60))] * 1023
    fast, plain = both_ways(pr.import_model(form(*largest, 1)).raw, [[0, 0], [1, 0]] * 2)
    assert fast == plain == [(1023 * (2**60 - 128) + 1,), (1 - 1023 * 2**60,)] * 2


@pytest.mark.parametrize("name", ["extra-three", "histogram-sets", "xgb-sets-three", "lgb-sets"])
def test_the_models_of_real_libraries(name, both_ways):
    model = pr.import_model(zoo.fitted(name))
    for rows in zoo.GAPPY, zoo.GAPPY.astype("float32"), np.asfortranarray(zoo.X), zoo.X.astype(int):
        for method in model.apply, model.raw:
            fast, plain = both_ways(method, rows)
            assert fast == plain


@pytest.mark.parametrize("bad", [math.nan, 1e39])
def test_a_refused_value_is_named(bad):
    rows = zoo.X.copy()
    rows[[217, 290], 3] = bad
    with refused(f"row 217 (from 0) has {bad} in column 'x3'"):
        pr.import_model(zoo.fitted("boosting")).raw(rows)


OPTIONS = [
    {},
    {"missing": False},
    {"numbers": "float32"},
    {"tolerance": 1, "ties": False},
    {"integers": [0], "ranges": {1: (0, None)}},
]


@pytest.fixture
def settled(monkeypatch):
    """For each call of the screen, how many rows it finds to agree, and how many to differ."""
    counts, screen = [], Screen.__call__

    def counted(self, ones, *rest):
        left_open, unlike = screen(self, ones, *rest)
        counts.append((len(ones) - len(left_open) - len(unlike), len(unlike)))
        return left_open, unlike

    monkeypatch.setattr(Screen, "__call__", counted)
    return counts


def test_the_counts_of_data_are_the_same_without_the_screen(both_ways, settled):
    for seed in range(40):
        random = Random(seed)
        ones = [random_tree(random) for _ in range(4)]
        head = random.choice([{}, {"classes": [0, 1]}, {"classes": [0, 1, 2], "base": [0, 0, 1]}])
        others = [recut(tree, random) if random.random() < 0.3 else tree for tree in ones]
        others[0] = changed(others[0], random)
        if len(head) == 2:
            ones, others = (
                [with_leaves(tree, lambda x: (x, 1 - x, x * x / 4)) for tree in trees]
                for trees in (ones, others)
            )
        b = form(*others[: random.choice([3, 4, 4])], **head)
        b["base"] = [x + random.choice([0, 0, 0, 0.5]) for x in b["base"]]
        options = random.choice(OPTIONS) | {"data": random.sample(GRID, 100)}
        fast, plain = both_ways(pr.compare, form(*ones, **head), b, **options)
        assert (fast.data, repr(fast)) == (plain.data, repr(plain)), seed
    assert min(map(sum, zip(*settled, strict=True))) > 300


@pytest.mark.parametrize("name", ["forest", "forest-two", "extra-three", "xgb-count", "lgb-words"])
def test_the_counts_for_real_conversions(name, both_ways, settled):
    rows = np.vstack([zoo.GAPPY[:150], pr.testing.probes(zoo.fitted(name))[:150]])
    for options in {}, {"tolerance": 1e-9}:
        fast, plain = both_ways(
            pr.compare, zoo.fitted(name), zoo.converted(name), data=rows, **options
        )
        assert (fast.data, repr(fast)) == (plain.data, repr(plain))
    assert settled[0][0] > 100


def test_packed_records_are_the_same_records():
    def fork(axis, *values):
        return Fork(axis, "<", values, 1, 2**40, "left", "float32")

    cases = [
        ((fork(0, 0.5), Leaf(), fork(3, -math.inf), Leaf()), Leaf()),
        ((fork(0, Fraction(1, 3)), fork(1, 1.0, 2.0), fork(2, math.nan)), Leaf()),
        (
            (NodeStatistics(), NodeStatistics((1.0, 2.0)), NodeStatistics((3.0, 4.0), 1)),
            NodeStatistics(),
        ),
        ((Leaf(),), Leaf()),
    ]
    for records, blank in cases:
        packed = Packed(records, blank)
        assert packed == records == packed[:] != records[1:]
        assert hash(packed) == hash(records)
        assert repr([packed[i] for i in range(len(packed))]) == repr(list(records))
        assert repr(list(pickle.loads(pickle.dumps(packed)))) == repr(list(records))
        assert list(packed.field(0)) == [record[0] for record in records]


def test_keys_in_an_array():
    from partition_ref.models.arrays import keys_of

    values = [*LINE, -0.0, -math.nan, 5e-324, -5e-324]
    assert keys_of(np.array(values)).tolist() == list(map(key_of, values))
