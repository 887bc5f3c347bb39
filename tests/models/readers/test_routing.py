"""The exact import, its probes, and the paper's view of the boxes that result."""

import math
import struct
import sys
from fractions import Fraction

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import partition_ref as pr
from partition_ref.models.audit.view import paper_view
from partition_ref.models.compare.probes import assert_same_leaves, probes
from partition_ref.models.readers.sources import import_tree
from tests.helpers import basic, refused
from tests.models.audit.trees import bundled, classifier, column, form, regressor

LARGEST_SINGLE = (2 - 2**-23) * 2.0**127
SINGLE = {"numbers": "float32", "thresholds": "float64"}


def cast(x):
    return struct.unpack("<f", struct.pack("<f", x))[0]


@given(st.floats(allow_nan=False, allow_infinity=False) | st.floats(-9, 9, width=32), st.booleans())
@example(0.0, False)
@example(0.0, True)
@example(2.0**-149, True)
@example(-(2.0**-149), False)
@example(LARGEST_SINGLE, False)
@example(-LARGEST_SINGLE, True)
@example(sys.float_info.max, False)
@example(-sys.float_info.max, True)
def test_the_face_of_a_float32_test_is_exact(threshold, is_strict):
    tree = import_tree(form((0, threshold, "l", "r", "<" if is_strict else "<="), **SINGLE))
    rows = [*probes(tree), [LARGEST_SINGLE], [-LARGEST_SINGLE]]
    lefts = [cast(x) < threshold if is_strict else cast(x) <= threshold for (x,) in rows]
    assert tree.predict(rows) == ["l" if left else "r" for left in lefts]
    if abs(threshold) < LARGEST_SINGLE:
        last = max(x for (x,), left in zip(rows, lefts, strict=True) if left)
        assert [math.nextafter(last, math.inf)] in rows


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("scale", [1, -1e-3, 1e34])
def test_every_probe_goes_where_scikit_learn_sends_it(scale):
    X, y = bundled("diabetes")
    for splitter in ("best", "random"):
        model = regressor(splitter=splitter).fit(X[:120] * scale, y[:120])
        assert_same_leaves(model, model.apply, missing=True)
        rows = probes(model)
        assert model.decision_path(rows).sum(axis=0).min() > 0
        assert not any(math.isnan(x) for row in rows for x in row)


def test_missing_values_go_where_scikit_learn_sends_them():
    pandas = pytest.importorskip("pandas")
    X, y = bundled("iris")
    X[::3, 2:] = X[y == 0, 0] = math.nan
    frame = pandas.DataFrame(X, columns=list("abcd"))
    model = classifier().fit(frame, y)
    assert import_tree(model).apply(frame[list("dcab")]) == model.apply(frame).tolist()
    assert import_tree(model).predict(X) == model.predict(frame).tolist()
    with refused("row 1 (from 0) lacks a value that node 0 needs", "missing-value"):
        import_tree(form((0, 1, "a", "b"))).apply(column(0, math.nan))


def test_the_probes_catch_a_forgotten_cast_and_a_wrong_relation():
    tree = form((0, 0.5, "a", (1, 3, "b", "c", "<")), features=2, **SINGLE)

    def apply(held, below=float.__lt__):
        return lambda rows: [
            1 if held(x) <= 0.5 else 3 if below(held(y), 3.0) else 4 for x, y in rows
        ]

    assert_same_leaves(tree, apply(cast))
    with pytest.raises(
        AssertionError, match=r"leaf 1, but apply gives 3:\nX = \[\[0.50+1, 0.0\]\]"
    ):
        assert_same_leaves(tree, apply(float))
    with pytest.raises(AssertionError, match="belongs in leaf 4, but apply gives 3"):
        assert_same_leaves(tree, apply(cast, float.__le__))
    with refused("apply gave 0 leaves for 3 rows"):
        assert_same_leaves(form("a"), lambda rows: [])


def test_a_float_library_meets_text_as_a_double():
    shape, row = (0, "0.3", "l", "r"), [["0.30000000000000001"]]
    assert import_tree(form(shape)).predict(row) == ["r"]
    assert import_tree(form(shape, numbers="float64")).predict(row) == ["l"]
    shape = (0, "0.1", "l", "r")
    assert import_tree(form(shape, **SINGLE)).predict([[0.1]]) == ["r"]
    assert import_tree(form(shape, **SINGLE | {"thresholds": "float32"})).predict([[0.1]]) == ["l"]


def test_the_papers_view_by_hand():
    X, y = [[1, 1], [2, 2], [3, 3], [4, 4]], "abbb"
    shape = (0, 2, "a", (0, 0, "a", "b"), "<")
    view = paper_view(form(shape, features=2), X, y, p="1/2", k=2)
    assert view.leaves == (1, 4)
    assert view.partition == pr.Partition(map(basic, ["(-inf,2) (-inf,inf)", "[2,inf) (-inf,inf)"]))
    # Both widths are 1/2, so (3.04) holds although 3/4 of the mass is on one side.
    assert view.cases == {0: {"3.04"}, 2: set()}
    assert str(view).splitlines() == [
        "Boxes: 2. Quantile cuts at p = 1/2: 1 of 2 splits.",
        "Mass in boxes of over k = 2 points (4.01c): 3/4",
        "x0: norm (3.06) 1/2; mass under no quantile cut (4.01e) 0",
        "x1: norm (3.06) 1; mass under no quantile cut (4.01e) 1",
    ]
    assert (view.mass_with_cuts(0, 1), view.mass_with_cuts(0, 2)) == (1, 0)
    assert paper_view(form(shape, 2), X, y, k=3).mass_above_k == 0
    assert paper_view(form(shape, 2), X, y, [5, 1, 1, 1]).masses[1] == Fraction(5, 8)
    assert paper_view(form(shape, 2, criterion="ks", prior_f="1/5"), X, y).masses[1] == Fraction(
        1, 5
    )


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_the_papers_view_agrees_with_the_definitions(criterion):
    X, y = bundled("iris")
    X, y = X[::3], y[::3]
    model = classifier(criterion=criterion).fit(X, y)
    view, H = paper_view(model, X, y, p="0.6"), pr.EmpiricalMeasure(X)
    assert view.k == 12  # 11⁸ < 50⁵ ≤ 12⁸
    assert view.norms == tuple(pr.norm(view.partition, axis, H) for axis in range(4))
    for row, leaf in zip(rows := probes(model), model.apply(rows), strict=True):
        assert view.partition.box_of(row) == view.boxes[leaf]
    counts = {0: [0] * 4}
    for node, fork in ((x.index, x) for x in import_tree(model).depth_first if x.split):
        family = (view.boxes[i] for i in (node, fork.left, fork.right))
        cases = pr.quantile_cut_cases(*family, axis=fork.axis, p="0.6", measure=H)
        assert view.cases[node] == cases
        counts[fork.left] = counts[fork.right] = below = list(counts[node])
        below[fork.axis] += bool(cases)
    assert view.quantile_cuts == {node: tuple(count) for node, count in counts.items()}
    assert {bool(cases) for cases in view.cases.values()} == {True, False}


def test_the_probes_catch_any_further_split_of_a_leaf():
    np = pytest.importorskip("numpy")
    X, y = bundled("breast_cancer")
    model = classifier(max_leaf_nodes=4).fit(X, y)
    tree, leaves = import_tree(model), model.apply(X)
    assert_same_leaves(tree, model.apply, missing=True)
    for leaf in set(leaves):
        for axis in range(X.shape[1]):
            middle = np.median(X[leaves == leaf, axis])
            for is_astray in (np.greater, np.less, lambda x, _: np.isnan(x)):

                def apply(rows, leaf=leaf, axis=axis, middle=middle, is_astray=is_astray):
                    found = model.apply(rows)
                    return np.where(
                        (found == leaf) & is_astray(np.array(rows)[:, axis], middle), 0, found
                    )

                # NaN on this axis may not reach the leaf, and then nothing is astray.
                gapped = X[leaves == leaf].copy()
                gapped[:, axis] = math.nan
                if 0 in apply(np.vstack([X, gapped])):
                    with pytest.raises(
                        AssertionError, match=f"belongs in leaf {leaf}, but apply gives 0"
                    ):
                        assert_same_leaves(tree, apply, missing=True)
                else:
                    assert_same_leaves(tree, apply, missing=True)


def test_the_probes_reach_a_leaf_that_only_nan_does():
    X, y = column(1, 2, math.nan, math.nan), [0, 0, 1, 1]
    model = classifier().fit(X, y)
    assert set(model.apply(probes(model, missing=True))) == {1, 2}
