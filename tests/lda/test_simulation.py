"""The algebra against the rules themselves, run on normal samples in floats."""

import decimal
import math

import pytest

from partition_ref import lda
from partition_ref.exact.draws import Draws
from partition_ref.lda.simulation import chi
from tests.helpers import refused

np, stats = pytest.importorskip("numpy"), pytest.importorskip("scipy.stats")


def by_the_rule(p, n1, n2, distance, cutoff=0, trials=20_000):
    """The mean and standard error of the chance of an error, given the training samples."""
    draw = np.random.default_rng(1)
    first, second = (draw.normal(size=(trials, n, p)) for n in (n1, n2))
    second[..., 0] += distance
    means = [sample.mean(1) for sample in (first, second)]
    centred = np.concatenate([first - means[0][:, None], second - means[1][:, None]], 1)
    pooled = centred.transpose(0, 2, 1) @ centred / (n1 + n2 - 2)
    inverse = np.linalg.pinv(pooled, 1e-12, hermitian=True)
    w = np.einsum("tij,tj->ti", inverse, means[0] - means[1])
    reach = cutoff + np.sum(w * (means[0] + means[1]) / 2, 1)
    chances = stats.norm.cdf(reach / np.linalg.norm(w, axis=1))
    return chances.mean(), chances.std() / math.sqrt(trials)


@pytest.mark.parametrize("cell", [(4, 3, 9, 2), (2, 9, 1, 1), (6, 2, 4, 3), (3, 1, 2, 2)])
def test_the_series_at_unequal_sizes(cell):
    given = dict(zip(("p", "n1", "n2", "distance"), cell, strict=True))
    mean, error = by_the_rule(**given)
    assert (
        abs(float(lda.error_probability(**given, covariance="pseudo-inverse")) - mean) < 4 * error
    )


@pytest.mark.parametrize(
    "cell",
    [(1, 2, 3, 2, 2), (2, 2, 2, 3, 4), (4, 3, 5, 2, -3), (7, 2, 3, 4, 1), (3, 1, 2, 2, "0.3")],
)
def test_a_cutoff(cell):
    given = dict(zip(("p", "n1", "n2", "distance", "cutoff"), map(float, cell), strict=True))
    mean, _ = by_the_rule(*cell[:4], float(cell[4]))
    found = lda.simulate(**given, covariance="pseudo-inverse", trials=2500)
    assert found.interval[0] < mean < found.interval[1]


@pytest.mark.parametrize(
    "given",
    [
        {"p": 1000, "n1": 10**6, "n2": 600, "distance": 1, "cutoff": 0},
        {"p": 5, "n1": 2, "n2": 30, "distance": 2, "rule": "john"},
        {"p": 5, "n1": 2, "n2": 30, "distance": 2, "covariance": "known"},
    ],
)
def test_the_overall_error(given):
    low, high = lda.simulate(**given, prior="0.2", trials=2000).interval
    assert low < lda.overall_error(**given, prior="0.2") < high


def test_scikit_learns_lda_errs_as_the_series_says():
    analysis = pytest.importorskip("sklearn.discriminant_analysis")
    draw, chances = np.random.default_rng(2), []
    for _ in range(1000):
        X = draw.normal(size=(20, 10))
        X[6:, 0] += 2
        model = analysis.LinearDiscriminantAnalysis(priors=[0.5, 0.5]).fit(X, [0] * 6 + [1] * 14)
        chances.append(stats.norm.cdf(model.intercept_[0] / np.linalg.norm(model.coef_)))
    exact = float(lda.error_probability(p=10, n1=6, n2=14, distance=2))
    assert abs(np.mean(chances) - exact) < 3 * stats.sem(chances) < 0.015


@pytest.mark.parametrize("degrees", [1, 2, 3, 50, 10**9])
def test_the_law_of_chi(degrees):
    draws = Draws(degrees)
    sample = [float(chi(degrees, draws)) for _ in range(2000)]
    assert stats.kstest(sample, stats.chi(degrees).cdf).pvalue > 0.001


def test_only_the_seed_matters():
    def errors(seed):
        return lda.simulate(p=3, n=5, distance=1, cutoff=1, trials=300, seed=seed).errors

    with decimal.localcontext(decimal.Context(2, traps=[decimal.Inexact])):
        first = errors(1)
    assert first == errors(1) != errors(2)
    with refused("needs no simulation"):
        lda.simulate(p=3, n="inf", distance=1)
