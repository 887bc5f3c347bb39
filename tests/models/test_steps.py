"""Preimages are held to the steps' own definitions, and those to NumPy's arithmetic."""

import math
from random import Random

import pytest

from partition_ref.models import doubles
from partition_ref.models.doubles import END, FIRST, NAN, double_of, holds, key_of
from partition_ref.models.fork import Band, Fork
from partition_ref.models.steps import TO_SINGLE, Feature, Lookup, Monotone, fork_of
from tests.helpers import refused

SPECIAL = [0.0, 5e-324, 1e-310, 1e-45, 0.1, 1.0, 3.0, 2.0**53, 3.4e38, 3.5e38, 1.7e308]


def number(draw):
    size = draw.choice([draw.choice(SPECIAL), draw.random() * 10 ** draw.randint(-3, 9)])
    return draw.choice([-1, 1]) * size


def step(draw):
    if draw.random() < 0.25:
        table = {key_of(draw.choice([math.nan, number(draw)])): number(draw) for _ in range(2)}
        return Lookup(table, draw.choice([None, None, math.nan, 0.0]))
    operation, x = draw.choice(["+", "*", "/", "max", "min", "trunc", "float32"]), number(draw)
    return Monotone(operation, abs(x) or 1.0 if operation in "*/" else x)


def some_set(draw):
    keys = [FIRST, FIRST + 1, NAN - 1, NAN, END, 0, 1, *(key_of(number(draw)) for _ in range(5))]
    return tuple(sorted(draw.sample(sorted(set(keys)), draw.choice([0, 2, 2, 4, 6]))))


def near(edges):
    return {FIRST, 0, NAN - 1, NAN} | {
        x + i for x in edges for i in (-1, 0) if FIRST <= x + i < END
    }


@pytest.mark.parametrize("seed", range(4))
def test_a_preimage_has_just_the_doubles_whose_image_is_in_the_set(seed):
    draw = Random(seed)
    for _ in range(400):
        feature = Feature(0, "float64", tuple(step(draw) for _ in range(draw.randint(1, 4))))
        found = feature.preimage(members := some_set(draw))
        assert list(found) == sorted(set(found))
        for key in near(found) | {key_of(number(draw)) for _ in range(20)}:
            assert holds(found, key) == holds(members, key_of(feature(double_of(key))))


def test_a_face_by_hand():
    # Doubles near 2⁵³ + 2 are 2 apart, and the tie at 2⁵³ + 1 goes down to the even one.
    reaching = Monotone("+", 2.0**53).preimage((key_of(2.0**53 + 2), NAN))
    assert reaching == (key_of(1.0) + 1, NAN)
    assert TO_SINGLE.preimage(doubles.between(-math.inf, 0.5))[1] == key_of(0.5 + 2**-25) + 1


def test_float32_arithmetic_is_that_of_doubles_and_then_a_cast():
    np = pytest.importorskip("numpy")
    bits = np.random.default_rng(0).integers(1, 0x7F800000, (2, 2000), dtype="uint32")
    xs, cs = bits.view("float32")
    with np.errstate(all="ignore"):
        for operation, real in ("+", xs + cs), ("*", xs * cs), ("/", xs / cs):
            pairs = zip(xs.tolist(), cs.tolist(), strict=True)
            ours = [Feature(0, "float32").computed(operation, c)(x) for x, c in pairs]
            assert ours == real.tolist()


def test_every_set_has_a_split():
    draw, relations = Random(0), set()
    for members in [some_set(draw) for _ in range(500)] + [(3, 4, 9, 10), (FIRST, 3, 4, END)]:
        fork = fork_of(0, members, 7, 8)
        assert dict(zip((fork.left, fork.right), fork.sides(), strict=True))[7] == members
        relations.add((fork.relation, bool(fork.band)))
    assert relations == {("<=", False), ("<=", True), ("in", False), ("within", False)}


def test_a_band_is_applied_after_a_cast():
    fork = Fork(0, "<=", (5.0,), 1, 2, "left", "float64", Band(0.0, 0.0, "right"))
    left, _ = Feature(0, "float64").cast("float32").pulled_back(fork).sides()
    assert [holds(left, key_of(x)) for x in (1e-60, 1e-40)] == [False, True]


@pytest.mark.parametrize(("operation", "constant"), [("*", -1.0), ("/", 0.0), ("+", math.inf)])
def test_a_step_that_is_not_monotone_is_refused(operation, constant):
    with refused("a step that computes", "unsupported-model"):
        Feature(0, "float64").computed(operation, constant)
