"""Measures from frames, as they print, and at the edges of their methods."""

from fractions import Fraction
from types import SimpleNamespace

import pytest

import partition_ref as pr
from partition_ref.gordon_olshen.measures.polynomial import uniform_draw
from tests.helpers import basic, refused


def test_a_frame_is_read_by_its_rows_and_matched_by_name():
    pd = pytest.importorskip("pandas")
    f, g = pd.DataFrame({"u": [1, 1], "v": [2, 2]}), pd.DataFrame({"v": [4], "u": [3]})
    assert pr.EmpiricalMeasure(f).atoms == {(1, 2): 1}
    assert pr.EmpiricalMixture(f, g).atoms == {(1, 2): Fraction(1, 2), (3, 4): Fraction(1, 2)}


COIN = pr.DiscreteMeasure({(0,): "1/3", ("1/2",): "2/3"})
RISING = pr.PolynomialDensity(basic("[0,1]"), {(1,): 2})


@pytest.mark.parametrize(
    "measure",
    [
        COIN,
        RISING,
        pr.Cantor(),
        pr.Mixture([("1/4", COIN), ("3/4", RISING)]),
        pr.Product([COIN, RISING]),
    ],
)
def test_a_measure_prints_as_python_that_makes_it_again(measure):
    names = {name: getattr(pr, name) for name in pr.__all__ if name[0].isupper()}
    again = eval(repr(measure), names | {"Fraction": Fraction})
    assert (type(again), again.marginal(0, "1/3")) == (type(measure), measure.marginal(0, "1/3"))


def test_equal_measures_are_one_key():
    assert len({COIN, pr.DiscreteMeasure({(0.5,): "2/3", (0,): "1/3"})}) == 1


def test_a_normal_law_prints_its_means_and_variances():
    assert repr(pr.Normal(["1/3"], [2])) == "Normal(['1/3'], ['2'])"


def test_a_uniform_law_gives_a_box_its_share_of_the_volume():
    assert pr.Uniform(basic("[0,4] [1,3]"))(basic("[0,1] [1,2]")) == Fraction(1, 8)


def test_a_normal_box_far_out_on_either_side():
    right, left = (pr.Normal([0])(basic(side)) for side in ("[1000,1001]", "[-1001,-1000]"))
    assert right.decimal(9) == left.decimal(9) > 0


def test_a_draw_of_cantors_law_has_no_ternary_digit_one():
    ((x,),) = pr.Cantor().sample(1, seed=3)
    assert {int(x * 3**place) % 3 for place in range(1, 80)} == {0, 2}


def test_a_density_that_is_negative_only_inside_its_box():
    """It is (x − ⅓)² + (y − ⅓)² − 1/100, so both axes must be halved."""
    terms = {(2, 0): 1, (1, 0): "-2/3", (0, 2): 1, (0, 1): "-2/3", (0, 0): "191/900"}
    with refused("negative at"):
        pr.PolynomialDensity(basic("[0,1] [0,1]"), terms, normalize=True)


def test_a_density_may_be_zero_at_a_corner_while_its_sign_is_in_doubt():
    """x(1 − 3x + 3x²) has a negative Bernstein coefficient, and the integral ¼."""
    density = pr.PolynomialDensity(basic("[0,1]"), {(1,): 4, (2,): -12, (3,): 12})
    assert density.marginal(0, "1/2") == Fraction(3, 16)


def test_a_uniform_draw_is_the_middle_of_its_cell():
    assert uniform_draw(SimpleNamespace(bits=lambda _: 0)) == Fraction(1, 2**65)
