"""Rounding excuses only what is too small to matter, and the routing is the library's own."""

import pytest

from partition_ref import CannotJudgeError, audit
from tests.helpers import refused
from tests.models.audit.trees import bundled, column, form, regressor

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
def test_a_missed_gain_matters_from_a_thousandth_of_the_impurity(step, cause):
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


def test_the_routing_is_checked_against_the_librarys_apply():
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


UNIX_TIMES, WINDOW = 1_700_000_000 + np.arange(60.0)[:, None], np.repeat([0, 1, 1, 0], 15)


@pytest.mark.parametrize(
    "model",
    [
        ensemble.ExtraTreesClassifier(2),
        ensemble.ExtraTreesRegressor(2, min_samples_leaf=2),
        ensemble.RandomForestClassifier(2, ccp_alpha=1e-6),
        regressor(ccp_alpha=1e-6, max_leaf_nodes=8),
    ],
)
def test_draws_and_pruning_do_not_excuse_a_cut_that_cannot_be_seen(model):
    rows = np.c_[UNIX_TIMES, UNIX_TIMES + 1]
    model.set_params(random_state=0)
    assert causes(audit(model.fit(rows, WINDOW), rows, WINDOW)) == {("should-split", "precision")}
    assert audit(model.fit(rows - rows[0], WINDOW), rows - rows[0], WINDOW).ok


def test_a_forest_that_is_blind_to_the_one_useful_column_is_at_fault():
    rows, y = np.c_[UNIX_TIMES, X[:60]], np.arange(60) >= 30
    forest = ensemble.RandomForestClassifier(2, max_depth=1, random_state=0).fit(rows, y)
    assert causes(audit(forest, rows, y)) == {("not-best", "precision")}


@pytest.mark.parametrize(
    "stopping", [{}, {"ccp_alpha": 1e-3}, {"max_leaf_nodes": 4}, {"min_impurity_decrease": 1e-12}]
)
def test_a_tiny_gain_matters_if_a_great_one_lies_beyond_it(stopping):
    rows, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [1e6 + x for x in (0, 1, 1.001, 0)]
    unsplit = {**form(None, stopping=stopping, **FLOATS), "features": 2}
    assert [fault.cause for fault in audit(unsplit, rows, y).faults] == ["precision"]
    shallow = {**unsplit, "stopping": {"max_depth": 1}}
    assert [x.cause for x in audit(shallow, rows, y).findings] == ["rounding"]


def test_a_sample_is_measured_by_its_spread_and_not_by_its_size():
    rows, y = column(*range(4)), [1e14, 1e14, 1e14 + 1, 1e14 + 1]
    assert ("should-split", "precision") in causes(audit(regressor().fit(rows, y), rows, y))


def test_a_fill_value_excuses_nothing_among_the_other_rows():
    rows, y = column(*range(41)), [0.1] * 20 + [1.1] * 20 + [1e20]
    result = audit(form((0, 39, None, None), **FLOATS), rows, y)
    assert causes(result) == {("should-split", "precision")}


@pytest.mark.parametrize("fill", [2**31 - 1, 1e20])
def test_nor_does_a_fill_value_that_is_too_common_to_be_trimmed(fill):
    rows, y = column(*range(50)), [25.1] * 20 + [346.1] * 20 + [fill] * 10
    result = audit(form((0, 39, None, None), **FLOATS), rows, y)
    assert {kind for kind, _ in causes(result)} == {"should-split"}


def test_a_large_output_does_not_hide_the_other():
    y = np.c_[1.1e9 * (X[:, 0] > 0), SIGNAL + X[:, 1]]
    assert ("should-split", "precision") in causes(audit(regressor(max_depth=3).fit(X, y), X, y))


def test_outliers_that_no_cut_can_separate_excuse_nothing():
    rows, y = column(*range(200), 0, 0), [0.0] * 100 + [10.1] * 100 + [1e8, -1e8]
    assert causes(audit(form(None, **FLOATS), rows, y)) == {("should-split", "precision")}


@pytest.mark.parametrize(
    "y",
    [
        np.tanh(6 * X[:300, 0]),
        np.exp(-8 * X[:300, 0] ** 2),
        np.where(X[:300, 0] > 0, 1.5, (1000 * X[:300, 1] + 0.2) - 1000 * X[:300, 1]),
        np.where(X[:300, 0] > 2, 1.5, (1000 * X[:300, 1] + 0.2) - 1000 * X[:300, 1]),
    ],
)
def test_responses_that_are_nearly_equal_for_the_sample_raise_no_alarm(y):
    assert audit(regressor().fit(X[:300], y), X[:300], y).ok


def test_a_wrong_value_that_matters_is_not_excused_by_a_great_offset():
    y = 1e12 + (X[:, 0] > 0) + 0.05 * X[:, 1]
    stump = regressor(criterion="absolute_error", max_depth=1).fit(X, y)
    assert audit(stump, X, y).ok
    stump.tree_.value[[1, 2]] = stump.tree_.value[[2, 1]]
    assert causes(audit(stump, X, y)) == {("wrong-value", "precision")}


def test_a_monotonic_constraint_is_not_blurred_by_a_great_offset():
    rows, rising = column(*range(1000)), 1e12 + 0.1 + (np.arange(1000) >= 500)
    settings = {"monotonic_cst": [1], "stopping": {"max_depth": 1}, **FLOATS}
    assert causes(audit(form(None, **settings), rows, rising)) == {("should-split", "precision")}
    falling = audit(form((0, 499, None, None), **settings), rows, rising[::-1])
    assert causes(falling) == {("forbidden-split", "precision")}


def test_a_very_light_row_does_not_explain_a_wrong_value():
    rows, y = column(0, 1, 2), [1, 1, 1e-17]
    stock = regressor(criterion="poisson").fit(rows, y)
    assert {cause for _, cause in causes(audit(stock, rows, y))} == {"precision"}
    sample = column(0, 1, 2, 3), [0, 0, 5, 5], [0.2, 0.2, 0.2, 1e-17]
    planted = regressor().fit(*sample)
    planted.tree_.value[1] = 999
    assert causes(audit(planted, *sample)) == {("wrong-value", "search")}


def test_a_tree_with_a_factor_is_refused():
    with refused("a tree with a 'factor'", kind=CannotJudgeError):
        audit(form(None, factor="-5", **FLOATS), column(1), [1])


def test_a_best_cut_that_rounding_puts_past_a_limit_is_not_excused():
    y = np.arange(1000) < 250
    rows, weights = np.c_[y, X[:1000, 0]], np.full(1000, 0.1)
    stump = regressor(max_depth=1, min_weight_fraction_leaf=0.25).fit(rows, y, weights)
    assert stump.tree_.feature[0] == 1
    assert causes(audit(stump, rows, y * 1.0, weights)) == {("not-best", "precision")}


def test_many_small_gains_of_a_lost_branch_add_up():
    rows, y = column(*range(1200)), 2e6 + 0.3 + np.arange(1200) % 2
    assert causes(audit(form(None, **FLOATS), rows, y)) == {("should-split", "precision")}


def test_rows_that_stand_apart_from_a_constant_are_measured_by_their_own_spread():
    rows, y = column(*range(2000)), [0] * 1920 + [1.7e9] * 40 + [1.7e9 + 20] * 40
    result = audit(form((0, 1919, None, None), **FLOATS), rows, y)
    assert causes(result) == {("should-split", "precision")}
    rows, y = column(*range(200), 0, 0), [0.0] * 192 + [10.1] * 8 + [1e8, -1e8]
    assert causes(audit(form(None, **FLOATS), rows, y)) == {("should-split", "precision")}


def test_a_rounding_tie_at_the_root_hides_no_blind_spot():
    rows, y = np.c_[UNIX_TIMES[:6], [0, 1, 2, 0, 1, 2]], [0.3, 0.2, 0.1, 5.3, 5.2, 5.1]
    stump = regressor(max_features=1, max_depth=1).fit(rows, y)
    assert causes(audit(stump, rows, y)) == {("not-best", "precision")}


@pytest.mark.parametrize("loss", ["absolute_error", "quantile", "huber"])
def test_a_fill_value_does_not_excuse_a_wrong_step_of_boosting(loss):
    y = np.r_[1e20, 10 * SIGNAL[1:500]]
    model = ensemble.GradientBoostingRegressor(loss=loss, n_estimators=1, max_depth=1)
    stage = model.fit(X[:500], y).estimators_[0, 0]
    assert audit(model, X[:500], y).ok
    stage.tree_.value[stage.apply(X[:1])] = -999
    assert causes(audit(model, X[:500], y)) == {("wrong-value", "search")}


def test_each_output_is_measured_by_its_own_range():
    step = X[:, 0] > 0
    y = np.c_[1e12 + 1e4 * step + 0.1, np.where(step, 1.0, 0.1)]
    stump = regressor(criterion="absolute_error", max_depth=1).fit(X, y)
    stump.tree_.value[[1, 2], 1] = stump.tree_.value[[2, 1], 1]
    assert {kind for kind, _ in causes(audit(stump, X, y))} == {"wrong-value"}


@pytest.mark.parametrize("settings", [{"max_leaf_nodes": 12}, {"ccp_alpha": 1e-3}])
def test_columns_that_are_sums_of_decimals_raise_no_alarm_in_extra_trees(settings):
    rows = (X[:300].round(1) + X[300:600].round(1))[:, :2]
    forest = ensemble.ExtraTreesRegressor(10, random_state=0, **settings).fit(rows, SIGNAL[:300])
    assert audit(forest, rows, SIGNAL[:300]).ok


def test_a_forest_that_is_blind_below_its_root_is_at_fault():
    seconds = 60 * np.random.default_rng(1).random(600)
    rows, y = np.c_[X[:600], 1.7e9 + seconds], 3.0 * (X[:600, 0] > 0) + 2.5 * (seconds > 30)
    forest = ensemble.ExtraTreesRegressor(3, max_depth=4, random_state=0).fit(rows, y)
    assert ("not-best", "precision") in causes(audit(forest, rows, y))


@pytest.mark.parametrize("numbers", ["exact", "float32"])
def test_a_blind_spot_is_found_among_decimals_and_ratios(numbers):
    settings = {"splitter": "random", "feature_tolerance": "0.1", "criterion": "gini"}
    leaf = form(
        "a", numbers=numbers, thresholds=None if numbers == "exact" else numbers, **settings
    )
    rows = column("0.31", "0.32", "1/3", "0.34")
    assert causes(audit(leaf, rows, "abba")) == {("should-split", "precision")}


def test_draws_do_not_excuse_a_root_that_the_library_took_for_pure():
    forest = ensemble.ExtraTreesRegressor(2, min_samples_leaf=2).fit(X[:99], 1e-9 * SIGNAL[:99])
    assert causes(audit(forest, X[:99], 1e-9 * SIGNAL[:99])) == {("should-split", "precision")}


@pytest.mark.parametrize("impurity", [-1e-9, 0, 1e-30])
def test_draws_do_not_excuse_a_leaf_whose_stored_impurity_cancelled(impurity):
    settings = {"splitter": "random", "stopping": {"min_samples_leaf": 2}, **FLOATS}
    leaf = form(None, impurity_tolerance=2**-52, **settings) | {"nodes": [{"impurity": impurity}]}
    result = audit(leaf, column(*range(4)), [1e9, 1e9, 1e9 + 1, 1e9 + 1])
    assert (result.nodes[0].kind, result.nodes[0].cause) == ("should-split", "precision")


def test_a_blind_spot_is_found_beside_a_fill_value_and_in_a_few_heavy_rows():
    times, y = np.r_[1.7e9 + np.arange(600) / 1000, -(2.0**63)], np.arange(601) >= 300
    rows = np.c_[times, X[:601]]
    forest = ensemble.ExtraTreesClassifier(2, max_depth=2, random_state=0)
    assert ("not-best", "precision") in causes(audit(forest.fit(rows, y), rows, y))
    rows[20:, 0], y, weights = 0, np.arange(601) < 10, np.where(np.arange(601) < 20, 1e4, 1)
    assert not audit(forest.fit(rows, y, weights), rows, y, weights).ok


def test_the_noise_in_a_cyclic_feature_is_no_blind_spot():
    angles = 2 * np.pi * np.arange(2000) / 24
    rows, y = np.c_[np.sin(angles), np.cos(angles)], np.sin(angles) + X[:, 0]
    forest = ensemble.ExtraTreesRegressor(5, min_samples_leaf=5, random_state=0)
    assert audit(forest.fit(rows, y), rows, y).ok


def test_a_blind_spot_is_found_in_a_column_that_few_rows_have():
    times = np.where(np.arange(2000) < 80, 1.7e9 + np.arange(2000) / 2, 0)
    rows, y = np.c_[times, X], times > 1.7e9 + 30
    forest = ensemble.ExtraTreesClassifier(2, max_depth=3, random_state=0).fit(rows, y)
    assert ("not-best", "precision") in causes(audit(forest, rows, y))


def test_a_random_threshold_can_fall_between_close_values():
    rows = 1e-5 * np.random.default_rng(0).random((500, 1))
    y = rows[:, 0] > 5e-6
    forest = ensemble.ExtraTreesClassifier(3, max_depth=3, random_state=0).fit(rows, y)
    assert audit(forest, rows, y).ok


def test_random_thresholds_are_blind_in_narrow_nodes():
    pytest.importorskip("sklearn", minversion="1.8")
    logs = -8 + 1.5 * X[:, 0]
    rows, y = np.c_[10**logs, X[:, 1:]], 1 / (1 + 10 ** (-8 - logs))
    forest = ensemble.ExtraTreesRegressor(2, random_state=0).fit(rows, y)
    assert ("not-best", "precision") in causes(audit(forest, rows, y))
