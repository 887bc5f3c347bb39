"""Rounding excuses only what is too small to matter, and the routing is the library's own."""

import pytest

from partition_ref import CannotJudgeError, audit
from tests.audits.trees import bundled, column, form, regressor
from tests.helpers import refused

np = pytest.importorskip("numpy")
sklearn = pytest.importorskip("sklearn")
ensemble = pytest.importorskip("sklearn.ensemble")

DRAW = np.random.default_rng(0)
X = DRAW.normal(size=(2000, 3))
SIGNAL = X[:, 0] + 0.1 * DRAW.normal(size=2000)
FLOATS = {"numbers": "float64", "criterion": "squared_error"}


def causes(result):
    return {(fault.kind, fault.cause) for fault in result.faults}


@pytest.mark.parametrize("settings", [{}, {"max_leaf_nodes": 4}, {"ccp_alpha": 1e-4}])
@pytest.mark.parametrize("sentinels", [0, 20, 1000])
def test_a_blind_tree_is_at_fault_whatever_the_offset(sentinels, settings):
    """Rows whose response is 0 make the root's impurity huge, and must excuse nothing."""
    rows, y = X.copy(), 1e6 + SIGNAL
    rows[:sentinels, 1], y[:sentinels] = 99, 0
    blind = regressor(max_depth=2, **settings).fit(rows * [0, 1, 1], y)
    assert ("not-best", "precision") in causes(audit(blind, rows, y))


def test_a_stock_tree_on_unix_times_has_lost_its_precision():
    rows, times = column(*range(4)), [1_700_000_000 + x for x in (0, 1, 20, 21)]
    result = audit(regressor().fit(rows, times), rows, times)
    assert {fault.cause for fault in result.faults} == {"precision"}
    assert "Precision was lost" in str(result)
    centred = [x - times[0] for x in times]
    assert audit(regressor().fit(rows, centred), rows, centred).ok


@pytest.mark.parametrize("offset", [0, 300, 1e4])
def test_a_right_tree_on_ordinary_responses_passes(offset):
    for y in offset + SIGNAL, offset + SIGNAL.round(1), offset + np.exp(3 * SIGNAL):
        assert audit(regressor().fit(X[:700], y[:700]), X[:700], y[:700]).ok


@pytest.mark.parametrize(("step", "cause"), [(1, "rounding"), (2, "precision")])
def test_the_line_is_a_thousandth_of_the_impurity(step, cause):
    """A small leaf misses the gain step²/4. The root's variance is just under 900."""
    y = [10**9 + x for x in [0, step] + [0] * 18 + [60] * 20]
    shape = 0, 1, None, (0, 19, None, None)
    result = audit(form(shape, **FLOATS), column(*range(40)), y)
    assert [x.cause for x in result.findings if x.node == 1] == [cause]


@pytest.mark.parametrize(("stored", "ok"), [(0.27, True), (0.28, False)])
def test_a_stored_impurity_may_be_off_by_a_tenth(stored, ok):
    stump = form((0, 1, None, None), **FLOATS)
    stump["nodes"][0]["impurity"] = stored
    result = audit(stump, column(1, 2), [1e8 + 0.125, 1e8 + 1.125])
    assert causes(result) == (set() if ok else {("wrong-impurity", "precision")})


def test_responses_that_differ_only_by_rounding_are_not_worth_a_split():
    y = [0.3, 0.1 + 0.2, 0.7, 0.7]
    assert audit(form((0, 2, None, None), **FLOATS), column(1, 2, 3, 4), y).ok


def test_a_weight_that_the_sums_lose_is_lost_precision():
    sample = column(0, 1, 2), [0, 1, 2], [0.2, 0.2, 1e-17]
    assert {cause for _, cause in causes(audit(regressor().fit(*sample), *sample))} == {"precision"}
    poor = form((0, 1, None, None), stopping={"max_depth": 1}, **FLOATS)
    assert causes(audit(poor, sample[0], [0, 1, 1], [0.2, 0.2, 1e-7])) == {("not-best", "search")}


def test_the_routing_is_held_to_the_librarys_apply():
    rows, y = bundled("diabetes")
    model, forest = (
        regressor(max_depth=2).fit(rows, y),
        ensemble.ExtraTreesRegressor(2, max_depth=2),
    )
    for subject, member in (model, model), (forest.fit(rows, y), forest.estimators_[1]):
        assert audit(subject, rows, y).library == f"scikit-learn {sklearn.__version__}"
        member.apply = lambda rows, check_input, real=member.apply: real(-rows)
        with refused("but the apply of scikit-learn", kind=CannotJudgeError):
            audit(subject, rows, y)
    assert audit(form("a"), column(1), "a").library is None


def test_a_sparse_sample_is_taken_as_scikit_learn_takes_it():
    rows = pytest.importorskip("scipy.sparse").csr_matrix(np.where(X[:99] > 0, X[:99], 0))
    assert audit(regressor(max_depth=3).fit(rows, SIGNAL[:99]), rows, SIGNAL[:99]).ok
