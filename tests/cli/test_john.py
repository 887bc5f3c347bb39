import json
import subprocess
import sys

import pytest

CELL = ("john", "--p", 2, "--n1", 10, "--n2", 10, "--distance", 2)


def lines(outcome):
    assert (outcome.status, outcome.err) == (0, "")
    return dict(line.split(maxsplit=1) for line in outcome.out.splitlines())


@pytest.mark.parametrize(
    ("options", "printed"),
    [
        (("--digits", 30), "0.171118032373971565980862007597"),
        ((), "0.17111803237397156598"),
        (("--places", 4), "0.1711"),
        (("--places", 0), "0"),
        (("--digits", 4, "--rounding", "up"), "0.1712"),
        (("--digits", 6, "--quantity", "4.7", "--rounding", "up"), "0.164559"),
    ],
)
def test_one_number_is_printed_alone(cli, options, printed):
    assert cli(*CELL, *options) == (0, printed + "\n", "")


def test_json(cli):
    out = cli(
        "john", "--p", 3, "--n", "1e6", "--distance-squared", 100, "--digits", 3, "--json"
    ).out
    assert json.loads(out) == {
        "version": 1,
        "p": "3",
        "n1": "1000000",
        "n2": "1000000",
        "distance_squared": "100",
        "probability": "2.87e-7",
    }


def test_the_bounds_in_order_and_rounded_outward(cli):
    printed = lines(cli(*CELL, "--quantity", "bounds", "--quantity", "rho, 3.5", "--places", 4))
    assert list(printed.items()) == [
        ("scanned_rao_bound", "-9.7535"),
        ("rao_bound", "-0.0144"),
        ("simple_bound", "0.1645"),
        ("concavity_bound", "0.1709"),
        ("probability", "0.1711"),
        ("half_bound", "0.5000"),
        ("chernoff_bound", "0.6493"),
        ("rho", "0.9091"),
        ("series", "0.1711"),
    ]


def test_the_bounds_for_large_samples_in_odd_dimension(cli):
    options = ("--p", 3, "--n", "1e6", "--distance", 2, "--quantity", "bounds", "--places", 3)
    assert lines(cli("john", *options))["scanned_rao_bound"] == "-1000000.000"


def test_sizes_in_order_and_a_prior(cli):
    cell = ("john", "--p", 3, "--n1", 5, "--n2", 20, "--distance", 1, "--places", 5)
    assert cli(*cell).out == "0.34751\n"
    assert cli(*cell, "--prior", 0).out == "mean_probability  0.36120\n"
    assert cli(*cell, "--prior", 0, "--quantity", "mean_probability").out == "0.36120\n"


def test_the_prior_reaches_every_quantity_that_depends_on_it(cli):
    options = ("--prior", "0.1", "--places", 5, "--quantity")
    assert cli(*CELL, *options, "bayes_error").out == "0.07006\n"
    answer = json.loads(cli(*CELL, *options, "rho,bayes_error", "--json").out)
    assert [answer[key] for key in ("prior", "rho", "bayes_error")] == [
        "1/10",
        "0.90909",
        "0.07006",
    ]


@pytest.mark.parametrize(
    ("cell", "missing", "reason", "status"),
    [
        (("--p", 2, "--n", "inf", "--distance", 2), "scanned_rao_bound", "is −∞", 0),
        (("--p", 5, "--n", 500, "--distance", 1000), "concavity_bound", "too long", 3),
        (("--p", 1, "--n", "1e30", "--distance", 2), "rao_bound", "round it to places", 3),
    ],
)
def test_one_bound_does_not_hide_the_others(cli, cell, missing, reason, status):
    outcome = cli("john", *cell, "--quantity", "bounds")
    printed = dict(line.split(maxsplit=1) for line in outcome.out.splitlines())
    mark = printed.pop(missing)
    assert (outcome.status, mark[:6], reason in mark) == (status, "none: ", True)
    assert (missing in outcome.err) == bool(status)
    assert len([float(text) for text in printed.values()]) == 6
    answer = json.loads(cli("john", *cell, "--quantity", "bounds", "--json").out)
    assert (answer[missing], answer["reasons"]) == (None, {missing: mark[6:]})


def test_another_quantity_without_a_value_is_still_bad_input(cli):
    outcome = cli("john", "--p", 2, "--n", "inf", "--distance", 2, "--quantity", "eta,zeta")
    assert (outcome.status, outcome.out.split()[-2]) == (2, "zeta")
    assert "eta: η (2.18) is infinite" in outcome.err


def test_the_least_size_or_the_reason(cli):
    start = ("john", "--p", 2, "--distance", 2, "--places", 4, "--target")
    assert lines(cli(*start, "0.1712")) == {"least_size": "10", "probability": "0.1711"}
    assert lines(cli(*start, "0.1"))["least_size"] == "none"
    answer = json.loads(cli(*start, "0.1", "--json").out)
    assert answer["least_size"] is None
    assert "0.1586" in answer["reason"]


def test_a_simulation(cli):
    printed = lines(cli(*CELL, "--simulate", 1000, "--seed", 4))
    ends = [float(printed[key]) for key in ("interval_low", "probability", "interval_high")]
    assert ends[0] < int(printed["errors"]) / int(printed["trials"]) < ends[2]
    assert ends == sorted(ends)
    assert printed != lines(cli(*CELL, "--simulate", 1000))


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (("--digits", 10_001), 2, "at most 10,000"),
        (("--distance", "1e999999999"), 2, "past the limit"),
        (("--p", "two"), 2, "not a number"),
        (("--n", 3), 2, "--n alone"),
        (("--quantity", "nothing"), 2, "choose from"),
        (("--quantity", "4.7", "--prior", "0.3"), 2, "--prior is for"),
        (("--seed", 1), 2, "--seed is for"),
        (("--target", "0.2"), 2, "finds the sizes"),
        (("--distance", 1000, "--quantity", "series"), 3, "'probability'"),
        (("--simulate", "1e7"), 2, "past the limit of 10,000,000"),
        (("--prior", 2, "--quantity", "rho,bayes_error"), 2, "from 0 to 1"),
    ],
)
def test_failures_print_a_message_and_no_result(cli, options, status, message):
    words = (*CELL[1:], *options)
    merged = dict(zip(words[::2], words[1::2], strict=True))
    outcome = cli("john", *(word for pair in merged.items() for word in pair))
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err


def test_a_missing_size(cli):
    assert "--n2" in cli("john", "--p", 2, "--n1", 3, "--distance", 1).err


def test_the_command_needs_only_the_standard_library():
    script = (
        "import sys; from partition_ref.cli.main import main; main(sys.argv[1:]);"
        "print({'sympy', 'mpmath', 'numpy'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, *map(str, CELL), "--places", "2"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "0.17\nset()\n"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        # At p = 3, h₂ is half the integral of x² over [−1, 1], and a(1) is (1/3)/(1/2).
        ("--p 3 --n 10 --distance 2 --s 2", {"h": "0.3333"}),
        ("--p 3 --s 1", {"mean_cosine": "0.6667"}),
        # There h₁ = −φ(1) at ζ = 1, and (4.2) is ½ − Φ(2/3).
        (
            "--p 3 --n inf --distance 2 --s 1 --quantity 3.8,4.2",
            {"h": "-0.2420", "h_lower_bound": "-0.2476"},
        ),
        # At distance 0 the density of the angle is (sin t)/2.
        ("--p 3 --n 1 --distance 0 --t-degrees 30", {"angle_density": "0.2500"}),
        ("--p 3 --n 1 --distance 0 --t 1", {"angle_density": "0.4207"}),
        # Here w = 1, so term 0 is 1/2e.
        (
            "--p 3 --n 1 --distance 2 --s 1 --quantity partial_sum,odd_tail_bound",
            {"partial_sum": "0.1839", "odd_tail_bound": "0.2307"},
        ),
    ],
)
def test_the_formulas_in_s_and_t(cli, options, expected):
    assert lines(cli("john", *options.split(), "--places", 4)) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--n 1 --distance 1 --quantity 3.8", "h needs --s"),
        ("--s 1 --quantity h", "needs --n and --distance"),
        ("--n 1 --distance 1 --s 1 --quantity probability", "--s is for the quantities h,"),
        ("--n 1 --distance 1 --t 1 --t-degrees 1", "not both"),
        ("--n 1 --distance 1 --t-degrees 181", "from 0 to 180"),
        ("--distance 1 --s 1 --target 0.4", "--s is for --quantity"),
    ],
)
def test_a_formula_names_what_it_needs(cli, options, message):
    status, out, err = cli("john", "--p", 3, *options.split())
    assert (status, out, message in err) == (2, "", True), err


def test_a_table_marks_the_cells_where_a_formula_does_not_exist(cli):
    words = "table --p 1,3 --n inf --distance 2 --s 1,2 --quantity 4.2 --places 4 --format csv"
    cells = [line.split(",")[-1] for line in cli(*words.split()).out.splitlines()[1:]]
    assert cells == ["undefined", "undefined", "-0.2476", "undefined"]
