"""Each allowance for a library's rounding, against real float32 and float64 arithmetic.

NumPy computes what a library might, on inputs that are chosen to round badly. Fractions or mpmath
give the exact value. The worst error must be within the allowance, or a proof would be wrong. It
must also be a fair share of the allowance, or the test would show nothing.
"""

from fractions import Fraction
from functools import reduce
from operator import add
from random import Random

import mpmath
import pytest

import partition_ref as pr
from partition_ref.models.compare.pairing import Pairing
from partition_ref.models.domain import stated_domain
from partition_ref.models.links import Link
from partition_ref.models.model import ROUNDOFF
from partition_ref.testing import assert_same_predictions
from tests.models.compare.test_compare import cut, form

np = pytest.importorskip("numpy")

MP = mpmath.mp.clone()
MP.prec = 300
ROW = [0.0, 0.0]

each_format = pytest.mark.parametrize("real", [np.float32, np.float64])


def exact(x):
    if isinstance(x, MP.mpf):
        return int(MP.sign(x)) * int(x.man) * Fraction(2) ** int(x.exp)
    return Fraction(float(x))


def half_ulp(real):
    """Half the gap above 1. Added to 1, a little less is lost, and a little more is doubled."""
    return np.spacing(real(1)) / 2


def model_of(real, leaves, base=0, weight=1, **more):
    """A model whose trees are each a single leaf."""
    formats = {"leaves": real.__name__, "sums": real.__name__}
    document = form(*map(float, leaves), base=[float(base)], **formats, **more)
    for tree in document["trees"]:
        tree["weight"] = float(weight)
    return pr.import_model(document)


def sums(terms):
    """The sum in the terms' own format: sequentially in four orders, pairwise, and by threads."""
    shuffled = Random(0).sample(terms, len(terms))
    for order in terms, terms[::-1], sorted(terms, key=abs), shuffled:
        yield reduce(add, order)
    yield np.sum(np.array(terms))
    yield reduce(add, (reduce(add, terms[i::4]) for i in range(min(4, len(terms)))))


def share_used(model, results, truth):
    """The worst error of the results, as a share of the model's allowance."""
    return max(abs(exact(x) - truth) for x in results) / model.rounding


# Sums of leaves


@each_format
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("nudge", [0.999, 1.001])
def test_a_sum_in_which_every_addition_rounds_the_same_way(real, sign, nudge):
    base, leaves = real(sign), [real(sign * nudge * half_ulp(real))] * 200
    truth = exact(base) + sum(map(exact, leaves))
    assert 0.9 < share_used(model_of(real, leaves, base), sums([base, *leaves]), truth) <= 1


@each_format
def test_large_leaves_that_cancel_still_absorb_the_small_ones(real):
    leaves = [real(2**20), *[real(2**20 * half_ulp(real))] * 200, real(-(2**20))]
    assert 0.4 < share_used(model_of(real, leaves), sums(leaves), sum(map(exact, leaves))) <= 1


def means(leaves, real):
    """A forest may divide by the number of trees or multiply by its reciprocal, first or last."""
    count = real(len(leaves))
    for divide in (lambda x: x / count), (lambda x: x * (real(1) / count)):
        yield from map(divide, sums(leaves))
        yield from sums(list(map(divide, leaves)))


@each_format
def test_the_mean_of_a_large_forest(real):
    leaves = [real(1), *[real(1.001 * half_ulp(real))] * 199]
    model, truth = model_of(real, leaves, scale="1/200"), sum(map(exact, leaves)) / 200
    assert 0.9 < share_used(model, means(leaves, real), truth) <= 1


@each_format
def test_with_few_trees_the_weights_and_the_mean_round_more_than_the_additions(real):
    draw, shares = Random(0), []
    for _ in range(300):
        count, weight = draw.choice([1, 2, 3, 7]), real(draw.uniform(1, 1.1))
        leaves = [real(draw.uniform(1, 1.1)) for _ in range(count)]
        base, factor = real(draw.uniform(0, 0.01)), real(draw.uniform(1, 1.1))
        results = [x * factor + base for x in means([x * weight for x in leaves], real)]
        scale = exact(factor) / count
        truth = exact(base) + scale * exact(weight) * sum(map(exact, leaves))
        shares.append(share_used(model_of(real, leaves, base, weight, scale=scale), results, truth))
    assert 0.25 < max(shares) <= 1


@each_format
@pytest.mark.parametrize("scale", [1, 1024])
def test_products_that_underflow(real, scale):
    leaves, weight = [np.nextafter(real(0), real(1))] * 200, real(0.5)
    results = [x * real(scale) for x in sums([x * weight for x in leaves])]
    model = model_of(real, leaves, weight=weight, scale=scale)
    assert 0.2 < share_used(model, results, scale * sum(map(exact, leaves)) / 2) <= 1


def test_the_smaller_allowance_for_onnx_holds_only_if_the_base_is_added_last():
    base, leaves = np.float32(1), [np.float32(1.001 * half_ulp(np.float32))] * 201
    model, truth = model_of(np.float32, leaves, base, library="ONNX"), 1 + sum(map(exact, leaves))
    assert 0.09 < share_used(model, [x + base for x in sums(leaves)], truth) <= 1
    assert share_used(model, [reduce(add, leaves, base)], truth) > 1


# XGBoost's base


def xgboost_model(objective, base_score, leaves=(), dart_weight=None):
    leaf = {"left_children": [-1], "right_children": [-1], "parents": [0], "tree_param": {}}
    leaf |= {"split_indices": [0], "default_left": [0]}
    trees = [leaf | {"id": i, "split_conditions": [float(x)]} for i, x in enumerate(leaves)]
    forest = {"trees": trees, "tree_info": [0] * len(trees)}
    booster = {
        "name": "gbtree",
        "model": forest | {"gbtree_model_param": {"num_trees": len(trees)}},
    }
    if dart_weight:
        weights = [float(dart_weight)] * len(trees)
        booster = {"name": "dart", "gbtree": booster, "weight_drop": weights}
    sizes = {"num_class": 0, "num_feature": 2, "base_score": repr(float(base_score))}
    learner = {"gradient_booster": booster, "learner_model_param": sizes}
    return pr.import_model({"learner": learner | {"objective": {"name": objective}}})


@pytest.mark.parametrize("objective", ["binary:logistic", "count:poisson"])
def test_a_base_margin_that_is_computed_in_float32(objective):
    draw, one, shares = Random(0), np.float32(1), []
    for _ in range(150):
        small = 10 ** draw.uniform(-5.9, -0.3)
        p = np.float32(draw.choice([small, 1 - small]))
        if objective == "binary:logistic":
            margins = [-np.log(one / p - one), np.log(p / (one - p))]
            margins.append(MP.log(float(p)) - MP.log1p(-float(p)))
        else:
            margins = [np.log(p), MP.log(float(p))]
        model = xgboost_model(objective, p)
        shares += [abs(exact(x) - model.base[0]) / model.base_error for x in margins]
    assert 0.15 < max(shares) <= 1


def test_dart_adds_the_base_to_each_leaf_and_subtracts_it_again():
    base, weight = np.float32(1), np.float32(0.501)
    leaves = [np.float32(1.001 * half_ulp(np.float32))] * 200
    results = sums([base, *((x + base - base) * weight for x in leaves)])
    model = xgboost_model("reg:squarederror", base, leaves, weight)
    assert 0.7 < share_used(model, results, 1 + exact(weight) * sum(map(exact, leaves))) <= 1


# Links


def in_floats(name, x):
    """The ways in which libraries compute a link, on an array of their own format."""
    match name:
        case "identity":
            return [x]
        case "logistic":
            of_size = 1 / (1 + np.exp(-abs(x)))
            return [1 / (1 + np.exp(-x)), np.where(x < 0, 1 - of_size, of_size)]
        case "softmax":
            powers = np.exp(x - x.max())
            totals = list(sums(list(powers)))
            return [powers / t for t in totals] + [powers * (1 / t) for t in totals]
        case "exp":
            return [np.exp(x)]
        case "signed square":
            return [np.sign(x) * x * x]
        case "step":
            return [(x > 0).astype(x.dtype)]
        case "sorted":
            return [np.sort(x)]


EXACT_LINKS = {
    "identity": list,
    "logistic": lambda xs: [1 / (1 + MP.exp(-x)) for x in xs],
    "softmax": lambda xs: [1 / MP.fsum(MP.exp(y - x) for y in xs) for x in xs],
    "exp": lambda xs: list(map(MP.exp, xs)),
    "signed square": lambda xs: [MP.sign(x) * x**2 for x in xs],
    "step": lambda xs: [MP.mpf(x > 0) for x in xs],
    "sorted": sorted,
}


def link_share_used(name, raw, computed):
    """The worst share of a link's allowance, if a library's raw outputs are `computed`.

    The slope is 2, by which a float is multiplied exactly.
    """
    link, scores = Link(name, Fraction(2)), list(map(exact, raw))
    truths = list(map(exact, EXACT_LINKS[name]([2 * MP.mpf(float(x)) for x in raw])))
    for value, truth in zip(link.of(scores), truths, strict=True):
        low, high = value.enclosure(20)
        assert low - abs(truth) / 2**250 <= truth <= high + abs(truth) / 2**250
    errors = [abs(exact(x) - y) for x, y in zip(computed, scores, strict=True)]
    allowances = link.allowances(scores, errors, ROUNDOFF[raw.dtype.name])
    limits = [x.enclosure(10)[1] for x in allowances]
    return max(
        (error := abs(exact(x) - truth)) and error / limit
        for result in in_floats(name, 2 * computed)
        for x, truth, limit in zip(result, truths, limits, strict=True)
    )


@each_format
@pytest.mark.parametrize("name", ["logistic", "softmax", "exp", "signed square"])
def test_the_rounding_within_a_link(real, name):
    """The allowance is for any C library's exp, so NumPy's uses only a small part of it."""
    rows = np.random.default_rng(0).uniform(-4, 4, (40, 3)).astype(real)
    assert 0.02 < max(link_share_used(name, raw, raw) for raw in rows) <= 1


@each_format
def test_a_softmax_whose_sum_loses_every_small_class(real):
    raw = np.array([0, *[np.log(0.99 * half_ulp(real)) / 2] * 100], real)
    assert 0.8 < link_share_used("softmax", raw, raw) <= 1


@each_format
@pytest.mark.parametrize("name", EXACT_LINKS)
def test_how_far_a_link_magnifies_an_error_of_the_sum(real, name):
    draws = np.random.default_rng(0)
    rows = [np.zeros(2), *draws.uniform(-2, 2, (10, 2))]  # A probability is steepest at 0.
    shares = [
        link_share_used(name, raw.astype(real), (raw + np.array(signs) / 64).astype(real))
        for raw in rows
        for signs in ([1, -1], [-1, -1])
    ]
    assert 0.99 < max(shares) <= 1


@pytest.mark.parametrize(
    ("name", "scores"), [("exp", [-45, -50, -52, -250]), ("signed square", [1e-21, -1e-25])]
)
def test_a_prediction_that_underflows(name, scores):
    raw = np.array(scores, np.float32)
    assert 0 < link_share_used(name, raw, raw) <= 1


def test_a_port_whose_square_underflows_is_not_failed():
    model = form(cut(0, 1, 1e-25, 1), link="signed square", sums="float32")
    assert_same_predictions(
        model, lambda rows: [np.float32(1e-25 if x <= 1 else 1) ** 2 for x, _ in rows]
    )


def test_a_step_is_0_at_0():
    assert Link("step").of([Fraction(0)]) == [0]


# Ties


def tie_share_used(cases):
    """Of the greatest lead that a model treats as a tie, the share at which floats chose wrongly.

    Each case has class 1's exact lead, the model, and the arrays that libraries may choose from.
    """
    wrong, tied = [], []
    for lead, model, arrays in cases:
        # A library may break an exact tie either way.
        choices = {int(i) for x in arrays for i in np.flatnonzero(x == x.max())}
        allowed = model.contenders(next(model.evaluate([ROW])))
        assert choices <= set(allowed)
        wrong += [lead] * (choices != {1})
        tied += [lead] * (allowed != [1])
    assert allowed == [1], "the leads must end beyond the ties"
    return max(wrong) / max(tied)


def classifier(real, trees, link, slope=1):
    formats = {"leaves": real.__name__, "sums": real.__name__, "link": link, "slope": slope}
    leaves, count = [tuple(map(float, x)) for x in trees], len(trees[0])
    classes = list(range(max(count, 2)))
    return pr.import_model(form(*leaves, base=[0] * count, classes=classes, **formats))


@each_format
@pytest.mark.parametrize("slope", [1 / 64, 1, 64])
def test_unequal_scores_whose_probabilities_round_to_a_tie(real, slope):
    def case(lead):
        probabilities = in_floats("logistic", np.array([lead]) * real(slope))
        arrays = [np.append(1 - p, p) for p in probabilities]
        return exact(lead), classifier(real, [[lead]], "logistic", slope), arrays

    leads = np.arange(1, 160, dtype=real) / 4 * half_ulp(real) / real(slope)
    assert tie_share_used(map(case, leads)) > 0.015


@each_format
def test_two_sums_that_round_in_opposite_directions(real):
    u = half_ulp(real)

    def case(steps):
        trees = np.array([[1, 1 + 2 * steps * u, 0], *[[1.001 * u, 0.999 * u, 0]] * 100], real)
        lead = sum(exact(y) - exact(x) for x, y, _ in trees)
        scores = map(np.array, zip(*(sums(list(column)) for column in trees.T), strict=True))
        arrays = [p for x in scores for p in (x, *in_floats("softmax", x))]
        return lead, classifier(real, trees, "softmax"), arrays

    assert tie_share_used(map(case, range(9, 160, 10))) > 0.75


@each_format
def test_one_against_all_probabilities_tie_far_from_zero(real):
    """Class 1 always leads class 0 by 1, but their probabilities approach 1 together."""

    def case(score):
        raw = np.array([score, score + 1, 0], real)
        return np.exp(-score), classifier(real, [raw], "logistic"), in_floats("logistic", raw)

    assert tie_share_used(map(case, np.arange(45, 5, -0.5))) > 0.002


# Leaves that a converter has stored in a narrower format


def trees_match(a, b):
    """The proof alone. `compare` would follow a failed one with a long search for a witness."""
    models = pr.import_model(a), pr.import_model(b)
    return not Pairing(*models, stated_domain(models, "float64", True, None), None).unproved()


def neighbours(stored):
    return [np.nextafter(stored, type(stored)(side)) for side in (-np.inf, np.inf)]


@pytest.mark.parametrize("size", [1, 1e30, 1e-38, 1e-43])
def test_a_leaf_matches_the_float32_that_it_rounds_to_and_no_other(size):
    draw = Random(0)
    for _ in range(25):
        leaf, count = size * draw.uniform(-4, 4), draw.choice([1, 3, 7, 100])
        original = form(cut(0, 1, leaf, count), scale=f"1/{count}")
        stored = np.float32(leaf * (1 / count))
        for x in stored, *neighbours(stored):
            converted = form(cut(0, 1, float(x), 1), leaves="float32")
            assert trees_match(original, converted) == (x == stored)


def test_a_leaf_matches_its_product_with_a_rounded_weight_in_doubles():
    draw = Random(0)
    for _ in range(100):
        leaf, count = draw.uniform(1, 2), draw.randrange(3, 200, 2)
        original, stored = form(leaf, scale=f"1/{count}"), leaf * (1 / count)
        assert trees_match(original, form(stored))
        assert not trees_match(original, form(stored + 8 * np.spacing(stored)))


def test_a_base_matches_the_float32_that_it_rounds_to():
    base = 1 + 0.99 * float(half_ulp(np.float32))
    for stored, matches in (np.float32(base), True), (np.float32(1 - 2**-24), False):
        converted = form(base=[float(stored)], leaves="float32")
        assert pr.compare(form(base=[base]), converted).leaves_match == matches


def test_bases_that_are_stored_alike_must_be_equal():
    assert not pr.compare(form(base=[np.nextafter(1, 2)]), form(base=[1]))


@pytest.mark.parametrize("start", [np.float32(1), np.float32(0)])
def test_a_row_does_not_differ_just_because_every_leaf_was_rounded_down(start):
    step = float(np.spacing(start))
    leaves = [float(start) + 0.499 * step] * 50

    def differing(stored):
        converted = form(*map(float, stored), leaves="float32")
        return pr.compare(form(*leaves), converted, data=[ROW]).data.differing

    assert differing(np.float32(leaves)) == ()
    assert differing(np.float32(leaves) - np.float32(step)) == (0,)
