"""With NumPy or without, the verdicts are the same."""

import sys

import pytest

from partition_ref.gordon_olshen.scores import presorted
from partition_ref.models.audit import walk
from partition_ref.models.audit.entry import audit
from tests.models.audit.trees import classifier, column, form, regressor

np = pytest.importorskip("numpy")
arrays = pytest.importorskip("partition_ref.models.criteria.arrays")


def both_ways(monkeypatch, *arguments):
    def facts():
        result = audit(*arguments)
        return [(x.kind, x.cause, x.score, x.best_score, x.cut, x.best_cuts) for x in result.nodes]

    plain, scans, scan = facts(), [], arrays.Arrays.scan
    with monkeypatch.context() as patch:
        patch.setattr(presorted, "ROWS_FOR_NUMPY", 4)
        for module in presorted, walk:
            patch.setattr(module, "SHORT_ORDER", 8)
        patch.setattr(arrays.Arrays, "scan", lambda *given: scans.append(1) or scan(*given))
        assert (facts(), bool(scans)) == (plain, True)
    return plain


@pytest.mark.parametrize("seed", range(16))
def test_right_and_wrong_trees(seed, monkeypatch):
    draw = np.random.default_rng(seed)
    X = draw.integers(0, 3 + seed, (40, 3)) / (1 if seed % 4 else 10)
    X[draw.random(X.shape) < (seed % 3 == 0) / 5] = np.nan
    y = draw.integers(0, 2 + seed, (40, 2) if seed % 5 == 1 else 40)
    make, y = (classifier, y) if seed % 2 else (regressor, y / 10 + 10 ** (seed // 2))
    weights = [None, draw.integers(0, 3, 40), draw.lognormal(0, 5, 40)][seed // 2 % 3]
    model = make(max_depth=4, min_samples_leaf=1 + seed % 3, ccp_alpha=(seed > 12) / 100).fit(
        X, y, weights
    )
    both_ways(monkeypatch, model, X, y, weights)
    model.tree_.threshold[0] = np.nanmin(X)
    both_ways(monkeypatch, model.set_params(max_depth=None), X, y, weights)


@pytest.mark.parametrize("offset", [0, 10**15, 10**60])
def test_a_rival_that_is_better_by_a_hair(offset, monkeypatch):
    tree = form((0, 0, None, None), criterion="squared_error", stopping={"max_depth": 1})
    for hair, kind in (-1, "best"), (0, "tied-best"), (1, "not-best"):
        y = [offset + value for value in [10**25, *[0] * 10, 10**25 + hair]]
        assert both_ways(monkeypatch, tree, column(*range(12)), y)[0][0] == kind


def test_a_node_at_which_every_cut_ties(monkeypatch):
    root, *_ = both_ways(monkeypatch, form(None), column(*range(9), *range(9)), "a" * 9 + "b" * 9)
    assert (root[0], len(root[-1])) == ("leaf", 8)


def test_without_numpy(monkeypatch):
    monkeypatch.setitem(sys.modules, "numpy", None)
    assert audit(form((0, 499, "a", "b")), column(*range(1000)), "a" * 500 + "b" * 500).ok
