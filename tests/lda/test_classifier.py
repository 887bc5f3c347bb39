import math
from fractions import Fraction
from statistics import NormalDist

import pytest

from partition_ref import john, lda
from partition_ref.data.columns import read_columns
from tests.helpers import refused

SAMPLES = [[(0, 0), (2, 0), (1, 3)], [(4, 3), (6, 3)]]


@pytest.mark.parametrize("name", ["iris", "breast_cancer"])
def test_the_rules_agree_with_scikit_learn(name):
    datasets = pytest.importorskip("sklearn.datasets")
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.neighbors import NearestCentroid

    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    groups = [X[y == label] for label in sorted(set(y))]
    even = [1 / len(groups)] * len(groups)
    for ours, theirs in [
        (lda.LinearDiscriminant(groups), LinearDiscriminantAnalysis(priors=even)),
        (lda.LinearDiscriminant(groups, priors="sizes"), LinearDiscriminantAnalysis()),
        (lda.NearestCentroid(groups), NearestCentroid()),
    ]:
        assert ours.predict(X) == list(theirs.fit(X, y).predict(X))


def test_by_hand():
    # The sums of products are [[2, 0], [0, 6]] and [[2, 0], [0, 0]], on 3 degrees of freedom.
    assert lda.pooled_covariance(SAMPLES).rows == ((Fraction(4, 3), 0), (0, 2))
    verdict = lda.LinearDiscriminant(SAMPLES).classify((3, 2))
    assert (verdict.scores, verdict.best, verdict.tied) == ((Fraction(7, 2),) * 2, (0, 1), True)
    assert lda.LinearDiscriminant(SAMPLES, [[1, 0], [0, 1]]).classify((0, 0)).scores == (2, 34)
    assert lda.NearestCentroid(SAMPLES).classify((0, 0)).scores == (2, 34)


def test_a_prior_breaks_a_tie_however_slight():
    for priors, best in [("sizes", (0,)), ([10**40, 10**40 + 1], (1,)), ([3, 3], (0, 1))]:
        assert lda.LinearDiscriminant(SAMPLES, priors=priors).classify((3, 2)).best == best


def test_a_prior_moves_the_boundary_by_its_log():
    # With Σ = 1 and means 0 and 2, z₀ − z₁ = 4x − 4, which is 2 log 2 at x = 1.34657….
    rule = lda.LinearDiscriminant([[[0]], [[2]], [[9]]], [[1]], [2, 1, 2])
    assert rule.predict([["1.3465"], ["1.3466"], [8]]) == [0, 1, 2]


@pytest.mark.parametrize("unit", [1, 2.0**-530, 2.0**500, 2.0**-1060])
@pytest.mark.parametrize("offset", [0, 2**40])
@pytest.mark.parametrize("priors", [None, [2, 1, 2], [10**400 + 1, 10**400, 10**399]])
def test_the_screen_in_doubles_assigns_rows_as_the_exact_rule_does(unit, offset, priors):
    screen = pytest.importorskip("partition_ref.john.screen")
    exact_unit, means = Fraction(unit), [(0, 0), (2, 0), (1, 4)]
    groups = [[[(offset + x) * exact_unit for x in mean]] for mean in means]
    sigma = [[x * exact_unit**2 for x in row] for row in [(3, 0), (0, Fraction(1, 3))]]
    rule = lda.LinearDiscriminant(groups, sigma, priors) if priors else lda.NearestCentroid(groups)
    # z₀ − z₁ = (4x − 4)/3 in the first coordinate x. That is 2 log 2 at 1 + 1.5 log 2.
    boundary = 1 + 1.5 * math.log(2) if priors == [2, 1, 2] else 1
    firsts = [boundary + step for step in (0, 2**-51, -(2**-51), 2**-10, -(2**-10), -2, 2)]
    rows = [[(offset + x) * unit for x in (first, i / 2)] for first in firsts for i in range(9)]
    rows.append([1e308, -1e308])
    expected = [rule.classify(x).population for x in rows]
    assert (rule.predict(rows), set(expected)) == (expected, {0, 1, 2})
    terms = (rule.covariance, (), rule.priors) if priors else (None,)
    winners = screen.clear_winners(read_columns(rows), rule.means, *terms)
    assert (unit, offset) != (1, 0) or 0 < winners.count(-1) < 20


def test_no_rows_get_no_groups():
    assert lda.LinearDiscriminant(SAMPLES).predict([]) == []


def test_the_nearest_centroid_takes_any_number_of_features():
    assert lda.NearestCentroid([[[0] * 500], [[1] * 500]]).predict([["0.6"] * 500]) == [1]


def test_columns_are_matched_by_name():
    pandas = pytest.importorskip("pandas")
    first, second = (pandas.DataFrame(rows, columns=["a", "b"]) for rows in SAMPLES)
    for rule in (lda.LinearDiscriminant, lda.NearestCentroid):
        named = rule([first, second[["b", "a"]]])
        assert named.means == ((1, 1), (5, 3))
        assert named.predict(pandas.DataFrame({"b": [0], "a": [6]})) == [1]


@pytest.mark.parametrize(
    ("samples", "priors", "words"),
    [
        (SAMPLES[:1], "equal", "two or more groups"),
        ([SAMPLES[0], []], "equal", "samples[1] has no rows"),
        ([SAMPLES[0], [(1,)]], "equal", "samples[1] has 1 columns"),
        ([[(0, 0), (1, 2)], [(3, 3)]], "equal", "needs 4 rows, not 3"),
        ([[(0, 0), (1, 2)], [(3, 3), (4, 5)]], "equal", "the pooled estimate of Σ: the leading 2"),
        ([[[0] * 201], [[1] * 201]], "equal", "past the limit of 200"),
        (SAMPLES, [1, 0], "2 positive weights"),
        (SAMPLES, [1], "2 positive weights"),
        (SAMPLES, "flat", "one of equal, sizes"),
    ],
)
def test_refusals(samples, priors, words):
    with refused(words):
        lda.LinearDiscriminant(samples, priors=priors)


@pytest.mark.parametrize("solver", ["svd", "lsqr", "eigen"])
def test_scikit_learns_rule_divides_by_the_rows(solver):
    analysis = pytest.importorskip("sklearn.discriminant_analysis")
    if solver == "svd":
        pytest.importorskip("sklearn", minversion="1.9.1")
    groups, rows = [[(0,), (2,)], [(4,), (5,), (6,), (7,), (8,), (6,)]], [[3.0], [3.1], [3.2]]
    theirs = analysis.LinearDiscriminantAnalysis(solver=solver)
    theirs.fit([*groups[0], *groups[1]], [0] * 2 + [1] * 6)
    ours = lda.LinearDiscriminant(groups, priors="sizes", divisor="rows")
    assert ours.predict(rows) == theirs.predict(rows).tolist() == [0, 0, 1]
    assert lda.LinearDiscriminant(groups, priors="sizes").predict(rows) == [0, 1, 1]


def test_both_classifiers_give_one_type_of_result_but_only_johns_has_levels():
    groups = [[(0,), (2,)], [(4,), (5,), (9,)]]
    fishers = lda.LinearDiscriminant(groups).classify([1])
    assert type(fishers) is type(john.Classifier.from_samples(groups, [[1]]).classify([1]))
    with refused("only the statistics of John's rule"):
        _ = fishers.significance_levels


def test_posteriors_agree_with_scikit_learn():
    datasets = pytest.importorskip("sklearn.datasets")
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    X, y = (part[20:] for part in datasets.load_iris(return_X_y=True))
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).predict_proba(X[::13])
    rule = lda.LinearDiscriminant([X[y == k] for k in range(3)], priors="sizes", divisor="rows")
    for x, row in zip(X[::13], theirs, strict=True):
        assert [*map(float, rule.classify(x).posteriors)] == pytest.approx(row, rel=1e-8, abs=0)


def test_johns_posteriors_are_those_of_the_predictive_densities():
    verdict = john.Classifier([(0,), (3,)], [1, "inf"], [[4]]).classify([2])
    densities = [NormalDist(0, 8**0.5).pdf(2), NormalDist(3, 2).pdf(2)]
    assert [*map(float, verdict.posteriors)] == pytest.approx(
        [x / sum(densities) for x in densities]
    )
    far = john.Classifier([(0,), (3,)], [5, 5], [[1]]).classify([-1000]).posteriors[0]
    assert str(far.decimal(places=2, rounding="down")) == "0.99"
    with refused("the nearest centroid has no Σ"):
        _ = lda.NearestCentroid(SAMPLES).classify((1, 1)).posteriors


def test_a_pilots_interval_inverts_the_noncentral_f():
    stats, np = pytest.importorskip("scipy.stats"), pytest.importorskip("numpy")
    rng = np.random.default_rng(3)
    first, second = rng.normal(size=(12, 3)), rng.normal(size=(20, 3)) + 1
    gap = first.mean(axis=0) - second.mean(axis=0)
    square = gap @ np.linalg.solve((11 * np.cov(first.T) + 19 * np.cov(second.T)) / 30, gap)
    pilot = lda.Pilot([first, second])
    assert (pilot.p, pilot.n1, pilot.n2, float(pilot.distance)) == (
        3,
        12,
        20,
        pytest.approx(square**0.5),
    )
    statistic = 7.5 * square * 28 / 90
    tails = [stats.ncf.sf(statistic, 3, 28, 7.5 * float(end) ** 2) for end in pilot.interval("0.9")]
    assert tails == pytest.approx([0.05, 0.95])
    assert lda.Pilot([first, first[::-1]]).interval() == (0, 0)
    with refused("two groups, not 3"):
        lda.Pilot([first, second, first])


def test_many_rows_at_equal_priors_by_hand():
    # The means are 1 and 5, so the boundary is at 3, where the first group takes the tie.
    rule = lda.LinearDiscriminant([[(0,), (2,)], [(4,), (6,)]])
    xs = [k / 256 for k in range(2000)]
    assert rule.predict([(x,) for x in xs]) == [int(x > 3) for x in xs]
