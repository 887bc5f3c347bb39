from fractions import Fraction

import pytest

from partition_ref import john
from partition_ref.errors import InputError
from partition_ref.john import Setting
from tests.john.reference import agrees, parameters


@pytest.mark.parametrize("sizes", [(1, 1), (5, 20), (20, 5), (10**20, 10**19)])
def test_the_four_parameters(sizes):
    setting = Setting(3, *sizes, distance="1.7")
    for name, truth in zip(("rho", "delta", "eta", "zeta"), parameters(setting), strict=True):
        assert agrees(john.quantity(name).function(setting), truth)


def test_rational_parameters_are_exact():
    setting = Setting(2, 8, 8, distance=3)
    assert (setting.rho.exact, setting.eta.exact) == (Fraction(8, 9), 6)
    assert Setting(2, 8, 1, distance_squared=2).rho.exact == Fraction(2, 3)
    assert Setting(2, 8, 1, distance_squared=2).delta.exact == 1
    assert Setting(2, "inf", "inf", distance=3).zeta.exact == Fraction(3, 2)
    assert Setting(2, "inf", "inf", distance=0).eta.exact == 0
    with pytest.raises(InputError, match="infinite"):
        john.quantity("eta").function(Setting(2, "inf", "inf", distance=3))


def test_from_means():
    setting = Setting.from_means(("1", 2), (2, "0"), [[4, 0], [0, "1/3"]], n1=3, n2="inf")
    assert (
        setting
        == Setting(2, 3, "inf", distance_squared="49/4")
        == Setting(2, 3, "inf", distance=3.5)
    )


def test_the_edges_of_the_domain():
    assert Setting("1e12", "1e30", 1, distance=1000) == Setting(
        10**12, 10**30, 1, distance_squared="1e6"
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"p": 0}, "p is 0"),
        ({"p": 10**12 + 1}, "p is"),
        ({"p": "2.5"}, "whole"),
        ({"n1": 0}, "n1 is 0"),
        ({"n2": 10**30 + 1}, "n2 is"),
        ({"n2": "-inf"}, "n2 is"),
        ({"distance": "-0.1"}, "distance is"),
        ({"distance": "1000.001"}, "distance is"),
        ({"distance": float("nan")}, "not a number"),
        ({"distance": None}, "either"),
        ({"distance_squared": 1}, "either"),
        ({"distance": None, "distance_squared": 10**6 + 1}, "distance_squared is"),
    ],
)
def test_bad_settings(change, message):
    with pytest.raises(InputError, match=message):
        Setting(**{"p": 2, "n1": 3, "n2": 4, "distance": 1} | change)


def test_quantities_by_name_or_clause():
    assert john.quantity("(4.5)") is john.quantity("4.6") is john.quantity("Concavity-Bound")
    assert john.quantity("4.8").function is john.rao_bound
    with pytest.raises(InputError, match="choose from probability"):
        john.quantity("4.1")


def test_bounds_are_rounded_outward_whatever_is_asked():
    setting = Setting(3, 5, 20, distance=1)
    error = john.error_probability(setting)
    for entry in john.QUANTITIES.values():
        value = entry.function(setting)
        assert (entry.outward is not None) == entry.name.endswith("_bound")
        for asked in ("nearest", "down", "up"):
            printed = entry.decimal(setting, 5, rounding=asked)
            if entry.outward == "down":
                assert error > value > printed
            elif entry.outward == "up":
                assert error < value <= printed
            else:
                assert printed == value.decimal(5, rounding=asked)
