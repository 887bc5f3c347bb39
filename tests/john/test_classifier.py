"""The rule (5.1), and its simulation."""

import random
from fractions import Fraction
from math import comb

import pytest

from partition_ref import john
from partition_ref.data.columns import read_columns
from partition_ref.errors import InputError
from partition_ref.john import Classifier, Covariance, Setting
from partition_ref.john.simulation import confidence_interval
from tests.john.reference import MP, agrees, mpf

IDENTITY = [[1, 0], [0, 1]]


def test_the_smaller_sample_is_given_more_room():
    rule = Classifier([(0,), (10,)], [1, "inf"], [[4]])
    verdict = rule.classify(["5.5"])
    assert verdict.scores == (Fraction(121, 32), Fraction(81, 16))
    assert (verdict.population, verdict.best, verdict.tied) == (0, (0,), False)
    assert rule.predict([["5.8"], ["5.9"]]) == [0, 1]
    first, second = verdict.significance_levels
    assert first > second


def test_ties_are_reported_and_go_to_the_first():
    rule = Classifier.from_samples([[(9, 9)], [(0, 0), ("0.2", 0)], [("0.3", 0)] * 2], IDENTITY)
    assert (rule.sizes, rule.means[1]) == ((1, 2, 2), (Fraction(1, 10), 0))
    verdict = rule.classify(("0.2", 1))
    assert (verdict.population, verdict.best, verdict.tied) == (1, (1, 2), True)


@pytest.mark.parametrize("p", [1, 2, 3, 7])
def test_distances_need_no_inverse(p):
    # If x − y = zΣ, then (x − y) Σ⁻¹ (x − y)′ = zΣz′.
    draw = random.Random(p)
    root = [
        [Fraction(draw.randint(-9, 9), draw.randint(1, 5)) for _ in range(p)] for _ in range(p + 2)
    ]
    sigma = [[sum(row[i] * row[j] for row in root) for j in range(p)] for i in range(p)]
    z = [Fraction(draw.randint(-9, 9), 7) for _ in range(p)]
    x = [sum(a * b for a, b in zip(z, row, strict=True)) for row in sigma]
    expected = sum(a * b for a, b in zip(z, x, strict=True))
    assert Covariance(sigma).squared_distance([v + 1 for v in x], [1] * p) == expected


@pytest.mark.parametrize("unit", [1, 2.0**-530, 2.0**500, 2.0**-1060])
@pytest.mark.parametrize("offset", [0, 2**40])
def test_the_screen_in_doubles_assigns_rows_as_the_exact_rule_does(unit, offset):
    screen = pytest.importorskip("partition_ref.john.screen")
    draw, exact_unit = random.Random(0), Fraction(unit)
    means = [[(offset + x) * exact_unit for x in mean] for mean in [(0, 0), (2, 0), (1, 4)]]
    sigma = [[x * exact_unit**2 for x in row] for row in [(3, 0), (0, Fraction(1, 3))]]
    rule = Classifier(means, [5, 5, "inf"], sigma)
    # The first two populations tie wherever the first coordinate is 1.
    firsts = [1, 1 - 2**-52, 1 + 2**-52, 1 + 2**-12, -1, 3]
    rows = [[(offset + x) * unit for x in (draw.choice(firsts), i / 16)] for i in range(60)]
    rows.append([1e308, -1e308])
    expected = [rule.classify(x).population for x in rows]
    assert (rule.predict(rows), set(expected)) == (expected, {0, 1, 2})
    factors = [Fraction(5, 6), Fraction(5, 6), Fraction(1)]
    winners = screen.clear_winners(read_columns(rows), rule.means, rule.covariance, factors)
    assert unit != 1 or 0 < winners.count(-1) < 35


def test_arrays_and_frames():
    numpy, pandas = pytest.importorskip("numpy"), pytest.importorskip("pandas")
    rows = [[[0.5, 1], [1.5, 2]], [[4, 4.0]]]
    plain = Classifier.from_samples(rows, IDENTITY)
    assert Classifier.from_samples(map(numpy.array, rows), numpy.eye(2)) == plain
    assert Classifier.from_samples(map(pandas.DataFrame, rows), pandas.DataFrame(IDENTITY)) == plain
    assert plain.predict(pandas.DataFrame({"a": [0, 5], "b": [0, 5]})) == [0, 1]


@pytest.mark.parametrize("p", [1, 2, 3, 4, 9, 200])
@pytest.mark.parametrize("z", ["0.01", "7.5", "3000"])
def test_significance_levels(p, z):
    assert agrees(john.significance_level(z, p), MP.gammainc(p / 2, mpf(z) / 2, regularized=True))
    assert john.significance_level(0, p).exact == 1


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda: Covariance([[1, 2], [3, 9]]), "not-symmetric"),
        (lambda: Covariance([[1, 2], [2, 4]]), "not-positive-definite"),
        (lambda: Covariance([[1, 2], [2, 1]]), "not-positive-definite"),
        (lambda: Covariance([[-1, 0], [0, -1]]), "not-positive-definite"),
        (lambda: Covariance([[1, 0]]), "dimension-mismatch"),
        (lambda: Covariance([]), "out-of-range"),
        (lambda: Covariance([[1]] * 201), "out-of-range"),
        (lambda: Classifier([(0, 0)], [1], IDENTITY), "out-of-range"),
        (lambda: Classifier([(0, 0), (1, 1)], [1], IDENTITY), "dimension-mismatch"),
        (lambda: Classifier([(0, 0), (1,)], [1, 1], IDENTITY), "dimension-mismatch"),
        (lambda: Classifier([(0, 0), (1, 1)], [1, 0], IDENTITY), "out-of-range"),
        (lambda: Classifier.from_samples([[(0, 0)], []], IDENTITY), "out-of-range"),
        (lambda: john.simulate(p=1, n1=1, n2=1, distance=1, confidence=1), "out-of-range"),
        (lambda: john.simulate(p=1, n1=1, n2=1, distance=1, confidence=0), "out-of-range"),
        (lambda: john.simulate(p=1, n1=1, n2=1, distance=1, trials=0), "out-of-range"),
    ],
)
def test_bad_input(call, code):
    with pytest.raises(InputError) as caught:
        call()
    assert caught.value.code == code


@pytest.mark.parametrize(
    "cell", [(4, 1, 30, 2), (4, 30, 1, 2), (1, "inf", "inf", 1), (1, "inf", "inf", 0)]
)
def test_the_simulation_covers_the_error(cell):
    setting = Setting(*cell[:3], distance=cell[3])
    outcome = john.simulate(setting, trials=6000, seed=3)
    low, high = outcome.interval
    assert high - Fraction(1, 20) < low < outcome.estimate < high
    assert low < john.error_probability(setting) < high


def test_a_seed_fixes_the_counts_and_progress_is_reported():
    calls = []
    options = {"p": 2, "n1": 3, "n2": 3, "distance": 1, "trials": 600}
    outcome = john.simulate(**options, seed=1, progress=lambda *call: calls.append(call))
    assert outcome == john.simulate(**options, seed=1)
    assert len({john.simulate(**options, seed=seed).errors for seed in range(4)}) > 1
    assert calls == [(256, 600), (512, 600), (600, 600)]
    with pytest.raises(InputError):
        john.simulate(p=10**6, n1=1, n2=1, distance=1, trials=11)


def test_the_interval_keeps_its_level():
    trials, level = 12, Fraction(9, 10)
    intervals = [confidence_interval(k, trials, level) for k in range(trials + 1)]
    for q in (Fraction(k, 50) for k in range(51)):
        covering = (k for k, (low, high) in enumerate(intervals) if low <= q <= high)
        assert sum(comb(trials, k) * q**k * (1 - q) ** (trials - k) for k in covering) >= level
    # With no error seen, the upper end solves (1 − q)ⁿ = α/2.
    assert 0 <= intervals[0][1] - (1 - 0.05 ** (1 / 12)) < 2e-8
    assert (intervals[0][0], intervals[-1][1]) == (0, 1)
