"""One structure holds the rules' trees, imported ones, categories, missing values and vectors."""

import math
from dataclasses import dataclass
from fractions import Fraction

import pytest

import partition_ref as pr
from partition_ref.exact.draws import Draws
from partition_ref.gordon_olshen.trees import routing
from partition_ref.gordon_olshen.trees.split import Plane, Split
from partition_ref.gordon_olshen.trees.tree import DecisionTree, Node
from tests.helpers import basic, grid, holds, refused
from tests.models.audit.trees import classifier, form, regressor


@dataclass(frozen=True)
class Bare(DecisionTree):
    title, axis_names = "bare", ("a", "b", "c")
    points = apply = None


def built(shape):
    """A tree from a leaf's value, or from nested lists [split, child, child, …]."""
    entries, waiting = [], [(shape, None, 0, 0)]
    while waiting:
        part, parent, region, depth = waiting.pop()
        split, *below = part if isinstance(part, list) else [None]
        if parent is not None:
            entries[parent]["children"] += (len(entries),)
        waiting += [(x, len(entries), i, depth + 1) for i, x in enumerate(below)][::-1]
        place = {"index": len(entries), "parent": parent, "region": region, "depth": depth}
        entries.append(place | {"split": split, "children": (), "value": () if split else part})
    return Bare(tuple(Node(**entry, says=None) for entry in entries))


def test_an_ensemble_of_categories_missing_values_and_vector_leaves():
    colours = built([Split.categories(0, [3, 1], missing=0), (1, 0), (0, 1)])
    sizes = built([Split.cut(1, 0.5, "<", missing=1), (10, 20), (30, 40)])

    def total(*row):
        return tuple(map(sum, zip(*(x.leaf_at(row).value for x in (colours, sizes)), strict=True)))

    assert (total(1, 0), total(2, 0.5), total(None, None)) == ((11, 20), (30, 41), (31, 40))
    with refused("lacks a value that node 0 needs", "missing-value"):
        built([Split.cut(0, 1), (), ()]).leaf_at([None])
    with pytest.raises(pr.NotABoxError):
        _ = colours.partition


ONE, TWO = Fraction(1), Fraction(2)
BY_HAND = {
    Split.cut(0, ONE): lambda x, y: int(x > 1),
    Split.cut(1, TWO, "<"): lambda x, y: int(y >= 2),
    Split.slice(Plane(0, ONE)): lambda x, y: (x >= 1) + (x > 1),
    Split.slab(Plane(0, ONE), Plane(1, TWO)): lambda x, y: int((x, y) > (1, 2)),
    Split.slice(Plane(0, ONE), Plane(1, TWO)): lambda x, y: (
        0 if x < 1 else 4 if x > 1 else 1 + (y >= 2) + (y > 2)
    ),
}


@pytest.mark.parametrize("split", BY_HAND)
def test_a_split_routes_each_point_into_the_daughter_that_holds_it(split):
    daughters = split.daughters(pr.Box(basic("(-inf,inf) (-inf,inf)")))
    for x in grid(2):
        assert [i for i, box in daughters.items() if holds(box, x)] == [BY_HAND[split](*x)]
        assert split.region(x) == BY_HAND[split](*x)
    assert Split.of(split.relation, split.planes) == split


@pytest.mark.parametrize("seed", range(20))
def test_shortcuts_reach_the_leaf_that_the_definition_does(seed, monkeypatch):
    draws, shape = Draws(seed), ()
    for step in range(150):
        # The thresholds close in on the middle, so that points leave the path all along it.
        axis, side = draws.below(3), draws.below(2)
        t = Fraction((step + draws.below(9)) * (1 if side == 0 else -1))
        missing = side if draws.below(30) else 1 - side
        split, stays = draws.choice(
            [(Split.cut(axis, t, relation, missing), side) for relation in ["<", "<="] * 9]
            + [
                (Split.categories(axis, [t, t / 2 + 1], 1), 1),
                (Split.slice(Plane(axis, t)), 2 * side),
            ]
            + [(Split.slab(Plane(axis, t), Plane((axis + 1) % 3, t)), side)] * (seed % 2)
        )
        shape = [split, *(shape if i == stays else () for i in range(split.region_count))]
    tree = built(shape)
    monkeypatch.setattr(routing, "_LONG_PATH", 4)
    assert routing._long_paths(tree)
    find, reached = routing.leaf_finder(tree, 10**6), set()
    for _ in range(300):
        size = draws.between(1, 320)
        x = [Fraction(draws.between(-size, size), 2) if draws.below(9) else None for _ in range(3)]
        try:
            leaf = tree.leaf_at(x).index
        except pr.InputError:
            with refused("lacks a value"):
                find(x)
        else:
            assert find(x) == leaf
            reached.add(leaf)
    assert len(reached) > 30


def test_a_deep_tree_asks_few_questions_of_each_row(monkeypatch):
    X, y = [[i] for i in range(300)], "FG" * 150
    grown = pr.fit(X, y, pr.Friedman(k=2))
    imported = pr.import_tree(classifier().fit(X, list(y)))
    asked, region = [], Split.region
    monkeypatch.setattr(Split, "region", lambda split, x: asked.append(x) or region(split, x))
    for tree in grown, imported:
        asked.clear()
        assert (tree.depth > 250, tree.predict(X)) == (True, list(y))
        assert len(asked) <= len(X) * math.log2(len(tree.nodes))


def test_an_imported_tree_has_boxes_and_partitions():
    tree = pr.import_tree(form((0, 2, "a", (0, 0, "never", (1, 1, "b", "c")), "<"), features=2))
    line = "(-inf,inf)"
    finest = [f"(-inf,2) {line}", "[2,inf) (-inf,1]", "[2,inf) (1,inf)"]
    assert tree.partition == pr.Partition(map(basic, finest))
    assert [len(partition) for partition in tree.partitions()] == [1, 2, 2, 3]
    assert ([leaf.says for leaf in tree.leaves], tree.depth) == (["a", "never", "b", "c"], 3)


def test_an_imported_leaf_holds_its_vector():
    X, y = [[0], [0], [0], [1]], [0, 1, 1, 2]
    assert pr.import_tree(classifier().fit(X, y)).leaf_at([0]).value == (1 / 3, 2 / 3, 0)
    assert pr.import_tree(regressor().fit(X, y)).leaf_at([1]).value == (2,)


def test_the_papers_view_takes_our_own_trees_too():
    X, y = pr.iris()
    tree = pr.fit(X, y, pr.Rule2(k=10), prior_f="1/3")
    view = pr.paper_view(tree, X, y, p=tree.parameters.p)
    H = pr.EmpiricalMixture(tree.points(X)[:50], tree.points(X)[50:], "1/3")
    assert view.norms == tuple(pr.norm(view.partition, axis, H) for axis in range(4))
    assert view.cases == {x.index: x.step.cases for x in tree.nodes if x.step}


@pytest.mark.parametrize("grower", [classifier, regressor])
def test_the_pictures_take_an_imported_tree(grower):
    pytest.importorskip("matplotlib")
    X, y = [[0, 0], [1, 0], [2, 0], [2, 1]], [7, 7, 9, 7]
    tree = pr.import_tree(grower().fit(X, y))
    texts = {text.get_text() for text in pr.plot.tree(tree).ax.texts}
    assert {f"#{leaf} → {label}" for leaf, label in zip(tree.apply(X), y, strict=True)} <= texts
    assert any(text.endswith("or missing") for text in texts)
    title = pr.plot.partition(tree, X).ax.get_title("left")
    assert title.startswith(f"An imported tree: {len(tree.leaves)} boxes")
    assert len(pr.plot.refinement(tree).panels) == 3
