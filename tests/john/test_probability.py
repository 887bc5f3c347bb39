"""The error over the whole domain."""

import inspect
import pickle
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from itertools import combinations
from typing import get_args

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from partition_ref import distributions, john, rational
from partition_ref.errors import InputError
from partition_ref.john import Setting
from partition_ref.john.fast.contour import Contour
from partition_ref.john.fast.generating_function import FloatEstimate
from partition_ref.john.fast.saddle_series import SaddleSeries
from partition_ref.john.fast.sinc_series import SincSeries
from partition_ref.john.probability import Method, cheapest_plan
from tests.john.reference import MP, agrees, cases, noncentral_f, whole_domain

EYE = [[1, 0], [0, 1]]
MODES = {"nearest": ROUND_HALF_EVEN, "down": ROUND_FLOOR, "up": ROUND_CEILING}


@pytest.mark.parametrize("name", ["john-grid.csv", "john-hard.csv"])
def test_every_stored_case(name):
    for setting, text in cases(name):
        digits = len(Decimal(text).as_tuple().digits)
        if digits > 60:
            digits -= 10
        assert john.error_probability(setting).decimal(digits) == Context(digits).plus(
            Decimal(text)
        )


@pytest.mark.parametrize("cell", [(2, 3, 7, "1.5"), (9, 2, 1, 4), (40, 12, 12, "1/3")])
def test_against_the_doubly_noncentral_f(cell):
    setting = Setting(*cell[:3], distance=cell[3])
    assert agrees(john.error_probability(setting), noncentral_f(setting), 55)


@settings(max_examples=400)
@given(whole_domain, st.sampled_from([10, 60, 170]))
def test_methods_overlap_and_each_delivers_its_bits(setting, bits):
    assume(not setting.means_known)
    estimate = FloatEstimate.of(setting)
    plans = [method.plan(estimate, bits) for method in get_args(Method)]
    assert cheapest_plan(setting, bits).cost < 20_000
    ends = [plan.enclose(setting).ends() for plan in plans if plan and plan.cost < 20_000]
    for low, high in ends:
        assert 0 < high - low < low / 2 ** (bits - 5)
    for (low, high), (other_low, other_high) in combinations(ends, 2):
        assert max(low, other_low) <= min(high, other_high)


@given(whole_domain, st.integers(1, 60), st.sampled_from(sorted(MODES)))
def test_rounding_agrees_with_twice_the_precision(setting, digits, mode):
    fine = john.error_probability(setting).decimal(2 * digits + 10, rounding=mode)
    rounded = john.error_probability(setting).decimal(digits, rounding=mode)
    assert rounded == Context(digits, MODES[mode]).plus(fine)


@given(whole_domain)
def test_one_dimension_has_a_closed_form(setting):
    line = Setting(1, setting.n1, setting.n2, distance_squared=setting.distance_squared)
    assert john.error_probability(line).decimal(45) == john.simple_bound(setting).decimal(45)


def test_past_4300_digits():
    for n, distance in ((10, 1), (10**6, 10)):
        line = Setting(1, n, n, distance=distance)
        assert john.error_probability(line).decimal(4400) == john.simple_bound(line).decimal(4400)


def test_the_contour_at_hundreds_of_digits():
    line = Setting(1, 10, 10, distance=1000)
    ball = Contour.plan(FloatEstimate.of(line), 1400).enclose(line)
    assert not (difference := ball - john.simple_bound(line).ball(1500)).sign
    assert difference.magnitude < ball.magnitude - 1390


def test_the_series_about_the_saddle_at_thousands_of_digits():
    line = Setting(1, 10, 20, distance=1000)
    assert isinstance(cheapest_plan(line, 6700), SaddleSeries)
    assert john.error_probability(line).decimal(2000) == john.simple_bound(line).decimal(2000)


@pytest.mark.parametrize("cell", [(1, 1, 1, 9), (2, 1, 1, 6), (3, 4, 9, 5), (12, 2, 1, 12)])
def test_the_series_about_the_saddle_holds_under_any_plan(cell):
    setting = Setting(*cell[:3], distance=cell[3])
    truth, telling = rational(noncentral_f(setting)), 0
    for terms in 1, 2, 3, 5, 8, 20:
        for share in Fraction(1, 10), Fraction(1, 2), Fraction(9, 10):
            for bits in 2, 60:
                low, high = SaddleSeries(terms, share, bits).enclose(setting).ends()
                assert low <= truth <= high
                telling += high - low < 100 * truth
    assert telling > 5


@pytest.mark.parametrize("cell", [(1, 3, 3, 1), (4, 5, 20, 3), (7, 100, 2, 15)])
def test_the_error_is_a_tail_of_a_doubly_noncentral_f(cell):
    setting = Setting(*cell[:3], distance=cell[3])
    shifts = ((setting.eta + sign * setting.zeta) ** 2 / 2 for sign in (1, -1))
    tail = distributions.f(setting.p, setting.p, *shifts).cdf(1)
    assert tail.decimal(30) == john.error_probability(setting).decimal(30)


def test_zero_and_tiny_distances():
    for n in (1, 10**30, "inf"):
        assert john.error_probability(p=3, n1=n, n2=n, distance=0).exact == Fraction(1, 2)
        for distance in ("1e-160", "1e-5000"):
            tiny = john.error_probability(p=3, n1=n, n2=n, distance=distance)
            rounded = [str(tiny.decimal(4, rounding=mode)) for mode in ("down", "nearest", "up")]
            assert rounded == ["0.4999", "0.5000", "0.5000"]
            assert tiny < Fraction(1, 2)


def test_a_tiny_distance_that_leaves_the_error_beside_a_short_decimal():
    # Here B = 1.2Δ², and I is below π/4 by a multiple of Δ². So P is just above ½ − 0.3Δ².
    error = john.error_probability(p=2, n1=12, n2=12, distance="1e-2600")
    assert error.decimal(5201, rounding="down") == Fraction(1, 2) - Fraction(3, 10**5201)


def test_a_long_distance_slows_the_series_and_not_the_contour():
    short, long = (Setting(3, 10, 10, distance=f"100.{'3' * n}") for n in (1, 1000))
    assert isinstance(cheapest_plan(short, 3320), SincSeries)
    assert isinstance(cheapest_plan(long, 3320), Contour)


def test_infinite_sizes_are_limits():
    assert agrees(john.error_probability(p=7, n1="inf", n2=float("inf"), distance=3), MP.ncdf(-1.5))
    for n1, n2 in (("inf", 4), (4, "inf"), ("inf", "inf")):
        near = (10**30 if n == "inf" else n for n in (n1, n2))
        limit = john.error_probability(Setting(5, n1, n2, distance=2))
        assert limit.decimal(25) == john.error_probability(Setting(5, *near, distance=2)).decimal(
            25
        )


def test_long_inputs_are_not_cut_too_short():
    third = john.error_probability(p=3, n1=5, n2=9, distance="1/3").decimal(100)
    assert john.error_probability(p=3, n1=5, n2=9, distance="0." + "3" * 3000).decimal(100) == third


def test_both_directions_and_their_mean():
    setting = Setting(3, 5, 20, distance=1)
    first, second = MP.mpf("0.34751243882322997700"), MP.mpf("0.36119883385595766754")
    assert agrees(john.error_probability(setting), first, 19)
    assert agrees(john.reverse_error_probability(setting), second, 19)
    assert agrees(john.mean_error_probability(setting), (first + second) / 2, 19)
    assert agrees(john.mean_error_probability(setting, prior="0.9"), (9 * first + second) / 10, 19)
    assert agrees(john.mean_error_probability(setting, prior=1), first, 19)
    assert agrees(john.mean_error_probability(setting, prior=0), second, 19)
    for prior in ("-0.1", "1.1"):
        with pytest.raises(InputError, match="prior"):
            john.mean_error_probability(setting, prior=prior)


@pytest.mark.parametrize("prior", ["0.1", "0.5", "0.75", "1e-30"])
def test_the_bayes_error_is_the_area_under_the_lesser_density(prior):
    with MP.workdps(30):
        first = MP.mpf(prior)
        crossing = 1 + MP.log(first / (1 - first)) / 2
        area = MP.quad(
            lambda x: min(first * MP.npdf(x), (1 - first) * MP.npdf(x, 2)) / first,
            sorted([-60, -4, 0, 4, crossing, 20]),
        )
    assert agrees(john.bayes_error(p=3, n=5, distance=2, prior=prior), area * first, 20)


def test_the_bayes_error_at_its_edges():
    def risk(distance, prior):
        return john.bayes_error(p=3, n=5, distance=distance, prior=prior)

    assert str(risk(2, "0.1").decimal(places=5)) == "0.07006"
    assert [risk(2, 0).exact, risk(2, 1).exact, risk(0, "0.9").exact] == [0, 0, Fraction(1, 10)]
    for distance in ("1e-3", "1e-5000"):
        rounded = [str(risk(distance, "0.1").decimal(3, rounding=way)) for way in ("down", "up")]
        assert rounded == ["0.0999", "0.100"]
    with pytest.raises(InputError, match="prior is 2"):
        risk(2, 2)


def test_just_the_quantities_that_say_so_take_a_prior():
    setting = Setting(3, 5, 20, distance=1)
    taking = [entry for entry in john.QUANTITIES.values() if entry.takes_prior]
    assert [entry.name for entry in taking] == ["mean_probability", "bayes_error"]
    for entry in taking:
        assert entry.function(setting, prior="0.1") != entry.function(setting)


def test_n_is_both_sizes():
    setting = Setting(2, 10, 10, distance=2)
    assert Setting(2, n=10, distance=2) == Setting.from_means([0, 0], [0, 2], EYE, n=10) == setting
    for function in (john.error_probability, john.mean_error_probability, john.rao_bound):
        assert function(p=2, n=10, distance=2).decimal(9) == function(setting).decimal(9)
    assert john.simulate(p=2, n=10, distance=2, trials=50) == john.simulate(setting, trials=50)
    for sizes in ({}, {"n1": 3}, {"n2": 3}, {"n": 3, "n1": 3}, {"n": 3, "n2": 3}):
        with pytest.raises(TypeError, match="`n` alone"):
            john.error_probability(p=2, distance=2, **sizes)
    with pytest.raises(InputError, match="n is 0"):
        Setting(2, n=0, distance=2)


def test_a_setting_comes_whole_or_by_keywords():
    setting = Setting(2, 10, 10, distance=2)
    for call in (
        lambda: john.error_probability(setting, p=3),
        lambda: john.error_probability(2),
        lambda: john.error_probability(n=10, distance=2),
        lambda: john.error_probability(p=2, n1=10, n2=10, delta=2),
    ):
        with pytest.raises(TypeError, match="give a Setting"):
            call()
    assert "distance_squared" in inspect.signature(john.error_probability).parameters


def test_settings_and_quantities_can_go_to_workers():
    setting = Setting(2, 10, 11, distance=2)
    assert setting.eta > 0
    assert pickle.loads(pickle.dumps(setting)) == setting
    for entry in john.QUANTITIES.values():
        assert pickle.loads(pickle.dumps(entry)).name == entry.name
