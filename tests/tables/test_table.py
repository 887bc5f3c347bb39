import io
import pickle
from decimal import Decimal
from fractions import Fraction

import pytest

from partition_ref import tables
from partition_ref.exact.numbers import INF
from partition_ref.tables.axis import Axis
from tests.helpers import refused

ONE = {"p": 2, "n": 10, "distance": 2}


@pytest.mark.parametrize(
    ("given", "values"),
    [
        ("0:0.3:0.1", ["0", "1/10", "1/5", "3/10"]),  # Doubles would lose the last.
        ("0:1:0.4", ["0", "2/5", "4/5"]),
        ("3:1:-1", [3, 2, 1]),
        ("2:2", [2]),
        ("0:1:1", [0, 1]),
        (" 1:2 , 7;1/3", [1, 2, 7, "1/3"]),
        (range(1, 8, 3), [1, 4, 7]),
        (range(7, 1, -3), [7, 4]),
        ([0.5, "2:3", range(0), Decimal("0.1")], ["1/2", 2, 3, "1/10"]),
        (0.1, [0.1]),
    ],
)
def test_lists_and_ranges_are_exact(given, values):
    axis, expected = Axis.of("distance", given), list(map(Fraction, values))
    assert list(axis) == expected == [axis[i] for i in range(axis.size)]


@pytest.mark.parametrize(
    ("change", "words", "code"),
    [
        ({"p": "5:1"}, "cannot take one step", "bad-range"),
        ({"distance": "0:0.5:3"}, "FIRST:LAST:STEP", "bad-range"),
        ({"distance": "0.5:0.5:3"}, "FIRST:LAST:STEP", "bad-range"),
        ({"distance": "0:1:0"}, "cannot take one step", "bad-range"),
        ({"p": "1:2:3:4"}, "must be FIRST:LAST", "bad-range"),
        ({"p": []}, "p has no values", "bad-range"),
        ({"p": "1,,2"}, "p is ''", "not-a-number"),
        ({"n": "1:inf"}, "must be finite", "not-finite"),
        ({"p": "1:3:0.5"}, "p is '1.5'", "out-of-range"),
        ({"p": "0:3"}, "p is '0'", "out-of-range"),
        ({"n": "5:0:-1"}, "n is '0'", "out-of-range"),
        ({"distance": "1:1001"}, "distance is '1001'", "out-of-range"),
        ({"prior": "0:2"}, "prior is '2'", "out-of-range"),
        ({"distance": "1e-1000"}, "1,000 digits", "past-limit"),
        ({"distance": "0:1:1e-99999"}, "1,000 digits", "past-limit"),
        ({"n": "1:1e30"}, "10,000,000 cells", "past-limit"),
        ({"n": "1:5000001", "rounding": "enclosure"}, "10,000,000 cells", "past-limit"),
        ({"n": "1:1001", "pivot": "n"}, "1,000 columns", "past-limit"),
        ({"n": "1,1", "pivot": "n"}, "a value twice", None),
        ({"pivot": "n1"}, "one of p, n, distance", None),
        ({"n1": 3}, "or else `n` alone", None),
        ({"n": None, "n1": 3}, "both `n1` and `n2`", None),
        ({"distance_squared": 4}, "not both", None),
        ({"digits": 3, "places": 3}, "not both", None),
        ({"digits": 10_001}, "at most 10,000", None),
        ({"rounding": "out"}, "or enclosure", None),
        ({"quantities": "risk"}, "no quantity", "unknown-quantity"),
        ({"quantities": "rho", "prior": "1/4"}, "`prior` is for", None),
        ({"size": 3}, "'size' is not one of p, n, n1", None),
        ({"family": "qda"}, "must be one of john", None),
    ],
)
def test_a_bad_request_is_refused_before_any_work(change, words, code):
    with refused(words, code):
        tables.Table(**ONE | change)


def test_each_limit_itself_is_allowed():
    assert len(tables.Table(p=1, n="1:1e7", distance="1e-999")) == 10**7
    assert tables.Table(p=1, n="1:1000", distance=1000, pivot="n").pivot == "n"


def test_rows_take_every_combination_in_order():
    table = tables.Table(p="1:2", n1=[3, "inf"], n2=5, distance_squared="0,0")
    found = [tuple(row.parameters.values()) for row in tables.rows(table)]
    assert found == [(p, n1, 5, 0) for p in (1, 2) for n1 in (3, INF) for _ in range(2)]


@pytest.mark.parametrize(
    ("options", "cells"),
    [
        ({}, ["0.17111803237397156598"]),
        ({"digits": 4, "rounding": "up"}, ["0.1712"]),
        ({"places": 0}, ["0"]),
        ({"places": 2, "rounding": "enclosure"}, ["0.17", "0.18"]),
        ({"places": 6, "quantities": ["4.7", "simple-bound"], "rounding": "up"}, ["0.164559"]),
        (
            {"places": 2, "quantities": "bounds"},
            ["-9.76", "-0.02", "0.16", "0.17", "0.17", "0.50", "0.65"],
        ),
        (
            {"p": 3, "n": None, "n1": 5, "n2": 20, "distance": 1, "prior": 0, "places": 6},
            ["0.361199"],
        ),
    ],
)
def test_cells_are_rounded_as_asked_and_bounds_outward(options, cells):
    (row,) = tables.rows(tables.Table(**ONE | options))
    assert list(map(str, row.cells.values())) == cells


def test_a_cell_without_a_number_is_marked_and_its_neighbours_stand():
    table = tables.Table(p=1, n="inf", distance=2, quantities="series,eta,probability", places=6)
    series, eta, probability = next(tables.rows(table)).cells.values()
    assert (series.code, eta.code, probability) == ("work-limit", "not-finite", Decimal("0.158655"))


def test_the_bayes_error_takes_the_prior():
    # 0.1 Φ(−1 + ½ ln 9) + 0.9 Φ(−1 − ½ ln 9), and Φ(−1).
    table = tables.Table(**ONE, prior="0.1,0.5", quantities="bayes_error", places=5)
    assert [str(row["bayes_error"]) for row in tables.rows(table)] == ["0.07006", "0.15866"]


def test_a_bound_that_does_not_apply_leaves_the_others():
    (row,) = tables.rows(tables.Table(p=2, n="inf", distance=2, quantities="bounds", places=3))
    cells = ["not-finite", "0.000", "0.158", "0.158", "0.159", "0.500", "0.607"]
    assert list(map(str, row.cells.values())) == cells


def test_a_data_frame_of_the_rows_is_the_table():
    pandas = pytest.importorskip("pandas")
    table = tables.Table(p="1:2", n="3,inf", distance="1/3,2", quantities="probability,eta")
    tables.write(table, text := io.StringIO(), "csv")
    frame = pandas.DataFrame(tables.rows(table))
    assert frame.to_csv(index=False, lineterminator="\n") == text.getvalue()


def test_a_row_keeps_its_halves_when_it_is_pickled():
    row = pickle.loads(pickle.dumps(next(tables.rows(tables.Table(**ONE, places=2)))))
    assert row.parameters == {"p": 2, "n1": 10, "n2": 10, "distance": 2}
    assert row.cells == {"probability": Decimal("0.17")}
