"""The enclosures of Σ's quadratic form, held to the literal rule and to SymPy."""

import pickle
import random
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from math import comb

import pytest
import sympy

import partition_ref as pr
from partition_ref.john import Classifier, Covariance, covariance, definitions, significance_level
from partition_ref.john.whitening import Whitening
from tests.helpers import refused

np = pytest.importorskip("numpy")


def gram(draw, p, rows, entry):
    root = [[entry(draw) for _ in range(p)] for _ in range(rows)]
    return [[sum(row[i] * row[j] for row in root) for j in range(p)] for i in range(p)]


def hilbert(p):
    return [[Fraction(1, i + j + 1) for j in range(p)] for i in range(p)]


def some_covariance(draw, p):
    """In any units, and nearly singular as often as not."""
    sigma = gram(draw, p, draw.randint(1, 2 * p), lambda d: Fraction(d.gauss(0, 1)))
    ridge = Fraction(1, 3 ** draw.choice([0, 20, 40, 300]))
    units = [Fraction(10) ** draw.randint(-20, 20) for _ in range(p)]
    return [
        [(sigma[i][j] + ridge * (i == j)) * units[i] * units[j] for j in range(p)] for i in range(p)
    ]


@pytest.mark.parametrize("seed", range(40))
def test_the_classifier_is_the_literal_rule(seed):
    draw = random.Random(seed)
    p = draw.randint(1, 6)
    sigma = some_covariance(draw, p)
    x, *means = ([Fraction(draw.gauss(0, 1)) / 7 for _ in range(p)] for _ in range(3))
    # The mirror image of a mean in x, or a point very near it.
    nudge = draw.choice([0, Fraction(1, 2**100), Fraction(1, 2**900)])
    means.append([2 * c - m + nudge for c, m in zip(x, means[0], strict=True)])
    sizes = [3, draw.choice([1, pr.INF]), 3]
    inverse = definitions.inverse(sigma)
    assert sympy.Matrix(inverse) * sympy.Matrix(sigma) == sympy.eye(p)
    scores = tuple(definitions.score(x, m, n, inverse) for m, n in zip(means, sizes, strict=True))
    verdict = Classifier(means, sizes, sigma).classify(x)
    assert verdict.best == definitions.assigned(scores)
    assert (verdict.statistics[0] < verdict.statistics[2]) == (scores[0] < scores[2])
    for z, exact in zip(verdict.statistics, scores, strict=True):
        assert z.decimal(60, rounding="up") == pr.Real(exact).decimal(60, rounding="up")
    assert verdict.scores == scores


@pytest.mark.parametrize("seed", range(30))
def test_every_enclosure_holds_the_value_and_they_narrow(seed):
    draw = random.Random(seed)
    p = draw.randint(1, 7)
    matrix = gram(draw, p, p + 1, lambda d: d.randint(-(2**40), 2**40))
    b = [draw.getrandbits(draw.choice([2, 900])) + 1 for _ in range(p)]
    value = (sympy.Matrix([b]) * sympy.Matrix(matrix).inv() * sympy.Matrix(b))[0]
    whitening = Whitening(matrix, 150)
    for step, found in enumerate(islice(whitening.enclosures(b, whitening.image(b)), 8), 1):
        assert abs(pr.rational(value) / Fraction(2) ** found.exponent - found.mid) <= found.radius
        assert found.radius << (90 * step) <= found.mid


def test_definiteness_is_that_of_the_leading_minors():
    draw, seen = random.Random(0), set()
    for _ in range(150):
        p = draw.randint(1, 5)
        sigma = gram(draw, p, draw.randint(max(1, p - 1), p), lambda d: d.randint(-9, 9))
        sigma[-1][-1] += draw.choice([-1, 0, 1]) * Fraction(1, 10 ** draw.choice([0, 30, 200]))
        minors = [sympy.Matrix(sigma)[:k, :k].det() for k in range(1, p + 1)]
        side, minor = next(((k, m) for k, m in enumerate(minors, 1) if m <= 0), (None, 1))
        seen.add(sympy.sign(minor))
        if side is None:
            assert Covariance(sigma).dimension == p
        else:
            kind = "negative" if minor else "zero"
            with refused(f"{side} × {side} block of covariance has a {kind}"):
                Covariance(sigma)
    assert seen == {-1, 0, 1}


def test_the_least_determinants_that_integers_allow():
    # By Cassini's identity the determinant is 1 for an even n, and −1 for an odd one.
    def cassini(n):
        a, b, c = (int(sympy.fibonacci(n + i)) for i in (1, 0, -1))
        return [[a, b], [b, c]]

    assert Covariance(cassini(2000)).squared_distance((0, 1), (0, 0)) == cassini(2000)[0][0]
    with refused("a negative determinant"):
        Covariance(cassini(2001))


def test_hilberts_matrix():
    # The entries of its inverse sum to p², and the last is (2p − 1) C(2p − 2, p − 1)².
    sigma = Covariance(hilbert(40))
    assert sigma.squared_distance([1] * 40, [0] * 40) == 1600
    assert sigma.squared_distance([0] * 39 + [1], [0] * 40) == 79 * comb(78, 39) ** 2


def test_a_large_covariance_of_floats():
    data = np.random.default_rng(0).normal(size=(200, 70))
    sigma = Covariance(np.cov(data.T))
    # Row i of Σ is at squared distance σᵢᵢ from 0.
    assert sigma.squared_distance(sigma.rows[5], [0] * 70) == sigma.rows[5][5]
    rule = Classifier(data[:2], [1, 1], sigma)
    d = data[2:, None] - data[:2]
    in_floats = np.einsum("nki,ij,nkj->nk", d, np.linalg.inv(np.cov(data.T)), d)
    assert rule.predict(data[2:]) == in_floats.argmin(axis=1).tolist()
    with refused("51 × 51 block", "not-positive-definite"):
        Covariance(np.cov(data[:, [*range(50), 0]].T))


def test_ties_and_boundaries_are_settled_exactly():
    # Σ⁻¹ is [[2, −1], [−1, 2]]/3, so both distances are 0.9² · 2/3, and z = 0.27.
    verdict = Classifier([("0.9", 0), (0, "0.9")], [1, 1], [[2, 1], [1, 2]]).classify((0, 0))
    z = verdict.statistics[0]
    assert verdict.best == (0, 1)
    assert z.decimal(2, rounding="down") == z.decimal(2, rounding="up") == Decimal("0.27")
    assert z == Fraction(27, 100)
    assert verdict.significance_levels[0].decimal(30) == significance_level("0.27", 2).decimal(30)
    assert {pickle.loads(pickle.dumps(verdict))} == {verdict}
    at_a_mean = Classifier([[0], [1]], [1, 1], [[3]]).classify([1])
    assert (at_a_mean.best, at_a_mean.significance_levels[1].exact) == ((1,), 1)
    far = Classifier([[0], [1]], [1, 1], [[3]]).classify(["1e4900"])
    assert (far.best, far.significance_levels[0].decimal(places=5)) == ((1,), 0)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_mirror_entries_that_rounding_parted_stand_for_their_mean(kind):
    given = np.corrcoef(np.random.default_rng(0).normal(size=(12, 50)), dtype=kind)
    assert (given != given.T).any()
    exact = np.vectorize(lambda x: Fraction(float(x)))(given)
    assert Covariance(given).rows == tuple(map(tuple, (exact + exact.T) / 2))


def test_the_gap_between_mirror_entries_from_both_sides():
    assert Covariance([[1.0, 0.0], [2**-48, 4.0]]).rows[0][1] == Fraction(1, 2**49)
    assert Covariance([[1, "0.30000000000000004"], ["0.3", 1]]).dimension == 2
    for upper, lower in (0.0, 2**-48 + 2**-100), (0.3, 0.30001), (0, Fraction(1, 10**40)):
        with refused("give (covariance + covariance.T) / 2", "not-symmetric"):
            Covariance([[1, upper], [lower, 4]])


def test_limits(monkeypatch):
    primes = iter(sympy.primerange(10**6, 2 * 10**6))
    upper = [[Fraction(1, next(primes)) for _ in range(40)] for _ in range(40)]
    with refused("would take over 6,250 bits", "past-limit"):
        Covariance([[upper[min(i, j)][max(i, j)] for j in range(40)] for i in range(40)])
    monkeypatch.setattr(covariance, "MAX_COVARIANCE_ROW_BITS", 30 * 150)
    with refused("too nearly singular", kind=pr.WorkLimitError):
        Covariance(hilbert(30))


@pytest.mark.parametrize("library", ["pandas.DataFrame", "polars.DataFrame", "pyarrow.table"])
def test_frames_are_matched_by_name(library):
    module, maker = library.split(".")
    frame = getattr(pytest.importorskip(module), maker)
    samples = [frame({"a": [0], "b": [1]}), frame({"b": [0], "a": [3]})]
    for sigma in frame({"a": [1, 0], "b": [0, 4]}), [[1, 0], [0, 4]]:
        rule = Classifier.from_samples(samples, sigma)
        assert rule.means == ((0, 1), (3, 0))
        assert rule.predict(frame({"b": [3, 0], "a": [0, 3], "note": ["x", "y"]})) == [0, 1]
        assert rule.classify(frame({"b": [3], "a": [0]})).scores[0] == Fraction(1, 2)
        assert rule.predict(frame({"a": [], "b": []})) == rule.predict([]) == []
        with refused("rows lacks the columns ['b']"):
            rule.predict(frame({"a": [0], "c": [0]}))
