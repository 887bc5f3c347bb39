"""The bounds of Sections 4 and 5, Chernoff's, and the least sample size."""

from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from partition_ref import john
from partition_ref.errors import InputError, WorkLimitError
from partition_ref.john import Setting, poisson_mean
from tests.john.reference import MP, agrees, parameters, settings_within, whole_domain

LOWER = (john.scanned_rao_bound, john.rao_bound, john.simple_bound, john.concavity_bound)


def a(s, p):
    return MP.gammaprod([(s + 2) / 2, (p + s) / 2], [(s + 1) / 2, (p + s + 1) / 2])


@pytest.mark.parametrize("cell", [(1, 3, 2, 1), (2, 10, 10, 2), (3, 5, 20, 1), (10, 8, 12, 3)])
def test_each_bound_against_its_series_as_printed(cell):
    setting, p = Setting(*cell[:3], distance=cell[3]), cell[0]
    _, _, eta, zeta = parameters(setting)
    w = eta**2 / 2
    terms = (
        lambda s: MP.gammaprod([s + (p + 1) / 2], [s + p / 2, s + 1]),
        lambda s: MP.gammaprod([s + (p + 1) / 2], [s + p / 2, s + 1]) / (2 * s + 1),
        lambda s: (MP.ncdf(zeta) - 0.5) / MP.gamma(s + 1.5),
        lambda s: (MP.ncdf(zeta * a(2 * s + 1, p)) - 0.5) / MP.gamma(s + 1.5),
    )
    for bound, term in zip(LOWER, terms, strict=True):
        assert agrees(
            bound(setting), 0.5 - MP.exp(-w) * sum(w ** (s + 0.5) * term(s) for s in range(150))
        )


@pytest.mark.parametrize("n", [10**3, 10**5, 10**12, 10**30])
def test_the_scanned_bound_is_a_mean_length(n):
    setting = Setting(5, n, n, distance=2)
    with MP.workdps(120):
        w = MP.mpf(n)
        mean_length = MP.gamma(3) / MP.gamma(2.5) * MP.hyp1f1(-0.5, 2.5, -w)
        assert agrees(john.scanned_rao_bound(setting), 0.5 - MP.sqrt(w) * mean_length)


@pytest.mark.parametrize(
    ("p", "down", "up"),
    [
        (1, "-999999.500000000000000000001", "-999999.500000000000000000000"),
        (3, "-1000000.000000000000000000000", "-999999.999999999999999999999"),
        (5, "-1000000.499999750000000000001", "-1000000.499999750000000000000"),
        (7, "-1000000.999999250000375000000", "-1000000.999999250000374999999"),
    ],
)
def test_the_scanned_bound_beside_a_short_decimal(p, down, up):
    # With w = 10⁶, R is w, w + 1/2, w + 1 − 1/(4w) and w + 3/2 − 3/(4w) + 3/(8w²).
    bound = john.scanned_rao_bound(p=p, n1=10**6, n2=10**6, distance=2)
    assert [str(bound.decimal(places=21, rounding=way)) for way in ("down", "up")] == [down, up]


@pytest.mark.parametrize("p", [1, 2, 3, 4, 5, 7, 9, 41, 1001])
@pytest.mark.parametrize("w", [100, 125])
def test_the_side_of_that_decimal_where_the_gap_can_be_seen(p, w):
    with MP.workdps(400):
        half = MP.mpf(p) / 2
        length = MP.gammaprod([half + 0.5], [half]) * MP.hyp1f1(-0.5, half, -w)
        scaled = (0.5 - MP.sqrt(w) * length) * 10**20
        ends = tuple(Fraction(int(way(scaled)), 10**20) for way in (MP.floor, MP.ceil))
    bound = john.scanned_rao_bound(p=p, n1=w, n2=w, distance=2)
    assert tuple(bound.decimal(places=20, rounding=way) for way in ("down", "up")) == ends


def test_raos_bound_on_a_line_stays_below_a_half():
    bound = john.rao_bound(p=1, n1=4, n2=7, distance="1e-6000")
    assert bound.decimal(3, rounding="down") == Decimal("0.499")
    assert john.rao_bound(p=1, n1=4, n2=7, distance=0).exact == Fraction(1, 2)


def test_raos_bound_for_large_samples():
    # At p = 3 its terms are ½ + ½/(2s + 1) times the weights of (4.6), which sum to erf √w.
    for n in (10**3, 10**6):
        w = MP.mpf(n)
        # 1/(2s + 1) = ∫₀¹ x²ˢ dx, and x = 1 − y/w.
        rest = MP.quad(
            lambda y, w=w: MP.exp(-y * (2 - y / w)) * MP.erf((w - y) / MP.sqrt(w)) / (w - y),
            [0, 1, 5, 20, 80],
        )
        assert agrees(john.rao_bound(Setting(3, n, n, distance=2)), -rest / 2, 30)


@settings(max_examples=40)
@given(settings_within(st.one_of(st.floats(-30, 1), st.floats(-1, 1.2))))
def test_the_bounds_are_in_order(setting):
    assume(not setting.means_known)
    bounds = (*LOWER, john.error_probability, john.half_bound)
    chain = [f(setting).decimal(places=32) for f in bounds]  # Some are too small for digits.
    assert chain == sorted(chain)


@given(whole_domain)
def test_the_closed_bounds_hold_over_the_whole_domain(setting):
    chain = (john.simple_bound, john.error_probability, john.chernoff_bound)
    values = [f(setting).decimal(25) for f in chain]
    assert values == sorted(values)


@pytest.mark.parametrize("bound", [john.concavity_bound, john.rao_bound])
def test_the_two_ways_to_sum_a_bound_agree(monkeypatch, bound):
    values = []
    for other_way in ("_window", "_newton_terms"):
        with monkeypatch.context() as patch:
            patch.setattr(poisson_mean, other_way, lambda *_: None)
            values.append(bound(p=20_000, n1=30_000, n2=20_000, distance=2).decimal(20))
    assert values[0] == values[1]


def test_concavity_loses_little_when_the_samples_are_large():
    setting = Setting(10**9, 10**9, 10**9, distance=3)
    bound, error = john.concavity_bound(setting), john.error_probability(setting)
    assert 0 < error - bound < Fraction(1, 10**9)


def test_zero_distance_tiny_distance_and_known_means():
    for bound in LOWER:
        assert bound(p=3, n1=2, n2=2, distance=0).exact == Fraction(1, 2)
        assert bound(p=3, n1="inf", n2="inf", distance=0).exact == Fraction(1, 2)
        tiny = bound(p=3, n1=2, n2=2, distance="1e-6000")
        assert tiny.decimal(3, rounding="down") == Decimal("0.499")
    known = Setting(3, "inf", "inf", distance=2)
    assert agrees(john.concavity_bound(known), MP.ncdf(-1))
    assert agrees(john.chernoff_bound(known), MP.exp(-0.5))
    assert john.rao_bound(known).exact == 0
    assert abs(john.rao_bound(p=3, n1=10**30, n2=10**30, distance=2)) < "1e-29"
    assert john.chernoff_bound(p=3, n1=2, n2=2, distance=0).exact == 1
    assert john.chernoff_bound(p=3, n1=2, n2=2, distance="1e-6000").decimal(3, rounding="up") == 1
    with pytest.raises(InputError, match="−∞"):
        john.scanned_rao_bound(known)
    with pytest.raises(WorkLimitError, match="error_probability"):
        john.concavity_bound(p=5, n1=500, n2=500, distance=1000)


@pytest.mark.parametrize(("s", "p"), [(1, 2), (3, 3), (7, 10), (1, 5000)])
def test_the_bounds_on_h(s, p):
    setting = Setting(p, 4, 6, distance=3)
    gammas = MP.gammaprod([(p - 1) / 2, (s + 1) / 2], [(p + s) / 2])
    assert agrees(john.mean_cosine(s, p), a(s, p))
    expected = -gammas * (MP.ncdf(parameters(setting)[3] * a(s, p)) - 0.5)
    assert agrees(john.h_lower_bound(s, setting), expected)
    assert john.h_lower_bound(s, setting) < john.h(s, setting) < 0
    with pytest.raises(InputError, match="odd s"):
        john.h_lower_bound(s + 1, setting)


@pytest.mark.parametrize("cell", [(1, 1, 1, 30), (3, 10, 4, 2), (10**6, 100, 100, 9)])
def test_chernoff_is_the_least_value_of_the_generating_function(cell):
    setting = Setting(*cell[:3], distance=cell[3])
    _, _, eta, zeta = parameters(setting)

    def log_m(t):
        exponent = ((eta**2 + zeta**2) * t * t / 2 + eta * zeta * t) / (1 - t * t)
        return exponent - cell[0] / 2 * MP.log(1 - t * t)

    saddle = MP.findroot(lambda t: MP.diff(log_m, t), (-0.6, 0), solver="anderson")
    assert agrees(john.chernoff_bound(setting), MP.exp(log_m(saddle)), 55)


def test_bounds_for_three_populations():
    model = ([(0, 0), (2, 0), (0, 3)], [10, 10, 5], [[1, 0], [0, 1]])
    near = john.error_probability(p=2, n1=10, n2=10, distance=2)
    far = john.error_probability(p=2, n1=10, n2=5, distance=3)
    assert john.union_bound(*model).decimal(30) == (near + far).decimal(30)
    assert john.pairwise_bound(*model).decimal(30) == near.decimal(30)
    last = john.pairwise_errors(*model, population=2)
    assert list(last) == [0, 1]
    expected = john.error_probability(p=2, n1=5, n2=10, distance_squared=13)
    assert last[1].decimal(30) == expected.decimal(30)
    same = ([(1,)] * 4, [3] * 4, [[2]])
    assert (john.union_bound(*same), john.pairwise_bound(*same)) == (1.5, 0.5)
    with pytest.raises(InputError, match="population is 3"):
        john.union_bound(*model, population=3)
    with pytest.raises(InputError, match="always ties"):
        john.union_bound([(1,), (1,)], ["inf", "inf"], [[1]])


@pytest.mark.parametrize(
    ("p", "target"), [(2, "0.17"), (2, "0.2"), (50, "0.25"), (2, "0.158655253931457051415")]
)
def test_the_least_size_is_least(p, target):
    found = john.least_size(p=p, distance=2, target=target)
    reached, missed = (
        john.error_probability(p=p, n1=n, n2=n, distance=2) for n in (found.size, found.size - 1)
    )
    assert reached <= target < missed
    assert (found.error.decimal(30), found.reason) == (reached.decimal(30), None)


def test_targets_that_are_trivial_or_out_of_reach():
    assert john.least_size(p=2, distance=0, target="1/2").size == 1
    assert john.least_size(p=2, distance_squared=4, target=1).size == 1
    assert "distance 0" in john.least_size(p=2, distance=0, target="0.49").reason
    missed = john.least_size(p=2, distance=2, target=0)
    assert missed.size is None
    assert agrees(missed.error, MP.ncdf(-1))
    with pytest.raises(WorkLimitError, match="past the limit"):
        john.least_size(p=2, distance=2, target=MP.ncdf(-1) + 1e-40)
    for target in ("-0.1", 5):
        with pytest.raises(InputError, match="target"):
            john.least_size(p=2, distance=2, target=target)
