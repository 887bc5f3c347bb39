"""docs/limits.md has every limit, with its figure and with the error that is past it."""

import re
from fractions import Fraction
from pathlib import Path

import pytest

import partition_ref as pr
from partition_ref import distributions, john, lda, limits, reals, tables, testing
from partition_ref.data.json_text import parse_json
from partition_ref.exact.sums import infinite_sum
from partition_ref.oracle.protocol import message_from
from partition_ref.teaching import symbolic
from tests.models.audit.trees import form

PAGE = (Path(__file__).parents[1] / "docs/limits.md").read_text("utf-8")
ROWS = {name: row for *row, name in re.findall(r"^\| (.+) \| (\S+) \| `(\w+)` \|", PAGE, re.M)}
SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
CELL = {"p": 2, "n": 10, "distance": 2}
UNIT, COIN = pr.BasicBox.unit_cube, pr.DiscreteMeasure({(0,): "1/2", (1,): "1/2"})
TWO = [[0], [1]], "ab"

# What goes past each limit, given the first number beyond it. The tests of the commands and of the
# pictures go past the rest.
PAST = {
    "MAX_NUMBER_LENGTH": lambda n: pr.rational("1" * n),
    "MAX_NUMBER_EXPONENT": lambda n: pr.rational(f"1e{n}"),
    "MAX_DIGITS": lambda n: reals.pi().decimal(n),
    "MAX_EXTRA_BITS": lambda n: reals.exp(reals.log(2)) < 2,
    "MAX_DECIMAL_EXPONENT": lambda n: reals.exp(3 * n).decimal(3),
    "MAX_GAMMA_ARGUMENT": lambda n: reals.gamma_ratio(n + 1, 1),
    "MAX_SERIES_TERMS": lambda n: float(infinite_sum(lambda k: pr.Real(1), lambda k: None)),
    "MAX_SERIES_WORK": lambda n: john.concavity_bound(p=2, n=10**6, distance=900),
    "MAX_AXES": UNIT,
    "MAX_SAMPLE_VALUE_DIGITS": lambda n: pr.fit([[0], [f"1e{n - 1}"]], "ab"),
    "MAX_COUNT": lambda n: pr.Rule1(k=n),
    "MAX_JSON_NESTING": lambda n: parse_json("[" * n + "]" * n, "a file"),
    "MAX_AUDIT_WEIGHT_BITS": lambda n: pr.audit(form(None), *TWO, [1, 2**n]),
    "MAX_WEIGHTS": lambda n: distributions.QuadraticForm([1] * n),
    "MAX_LAW_PARAMETER": distributions.chi2,
    "MAX_PLANNED_SIZE": lambda n: distributions.t_plan(effect=1, size=n),
    "MAX_GROUPS": lambda n: distributions.f_plan(effect=1, size=2, groups=n),
    "MAX_SADDLE_DIGITS": lambda n: float(distributions.QuadraticForm([1, 2]).cdf(f"1e{n}")),
    "MAX_CONTOUR_WORK": lambda n: distributions.QuadraticForm([1, 2]).sf(9).decimal(10_000),
    "MAX_ROOT_EXPONENT": lambda n: float(distributions.chi2("1e-6").ppf("1/2")),
    "MAX_JOHN_DIMENSION": lambda n: john.Setting(**CELL | {"p": n}),
    "MAX_TRAINING_SIZE": lambda n: john.Setting(**CELL | {"n": n}),
    "MAX_MAHALANOBIS_DISTANCE": lambda n: john.Setting(**CELL | {"distance": n}),
    "MAX_TERM_INDEX": lambda n: john.h(n, john.Setting(**CELL)),
    "MAX_COVARIANCE_DIMENSION": lambda n: john.Covariance([[1] * n] * n),
    "MAX_COVARIANCE_ROW_BITS": lambda n: john.Covariance([[2 ** (n // 20)] * 20] * 20),
    "MAX_SIGNIFICANCE_DEGREES": lambda n: john.significance_level(1, n),
    "MAX_SIMULATED_COORDINATES": lambda n: john.simulate(**CELL | {"p": 1}, trials=n),
    "MAX_QUADRATURE_DIGITS": lambda n: john.probability_by_quadrature(john.Setting(**CELL), n),
    "MAX_LDA_WORK": lambda n: float(lda.error_probability(**CELL | {"distance": 1000})),
    "MAX_LDA_TRIALS": lambda n: lda.simulate(**CELL, trials=n),
    "MAX_PLANNED_FEATURES": lambda n: lda.best_features([1] * n, n=10),
    "MAX_DENSITY_DEGREE": lambda n: pr.PolynomialDensity(UNIT(1), {(n,): n + 1}),
    "MAX_DENSITY_MONOMIALS": lambda n: pr.PolynomialDensity(UNIT(2), {(64, 63): 65 * 64}),
    "MAX_DRAWN_POINTS": lambda n: COIN.sample(n, seed=0),
    "MAX_EXPONENT_DENOMINATOR": lambda n: pr.Rule1(exponent=Fraction(1, n)),
    "MAX_ENUMERATED_CLASS_SIZE": lambda n: pr.expected_risk(pr.Rule1(), COIN, COIN, n, 1),
    "MAX_ENUMERATED_SAMPLES": lambda n: pr.expected_risk(pr.Rule1(), COIN, COIN, 316, 316),
    "MAX_COSINE_DEPTH": pr.cosine_example.ks_risk,
    "MAX_TABLE_CELLS": lambda n: tables.Table(**CELL | {"p": f"1:{n}"}),
    "MAX_PIVOT_COLUMNS": lambda n: tables.Table(**CELL | {"p": f"1:{n}"}, pivot="p"),
    "MAX_TABLE_PARAMETER_DIGITS": lambda n: tables.Table(**CELL | {"distance": f"1e-{n}"}),
    "MAX_PROTOCOL_LINE_BYTES": lambda n: message_from(b"{}".ljust(n)),
    "MAX_FRESH_CASES": lambda n: testing.cases(count=n),
    "MAX_EXPLAINED_TERMS": lambda n: pr.explain(john.Series(john.Setting(**CELL)), terms=n),
    "MAX_SYMBOLIC_TERMS": lambda n: symbolic.truncated(symbolic.series_probability, n),
}


def test_the_page_has_each_figure():
    figures = {}
    for name, (_, figure) in ROWS.items():
        power = figure[2:].translate(SUPERSCRIPTS)
        figures[name] = 10 ** int(power) if power != figure[2:] else int(figure.replace(",", ""))
    assert figures == {name: x for name, x in vars(limits).items() if name.startswith("MAX_")}


@pytest.mark.parametrize("name", PAST)
def test_the_page_has_the_right_error(name):
    with pytest.raises(pr.WorkLimitError if "(*work*)" in ROWS[name][0] else pr.InputError):
        PAST[name](getattr(limits, name) + 1)
