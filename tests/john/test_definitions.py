"""The formulas as the paper has them judge their fast paths."""

import ast
import inspect

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from partition_ref import john
from partition_ref.exact.real import Real
from partition_ref.exact.sums import infinite_sum
from partition_ref.john import Setting, definitions
from tests.john.reference import MP, agrees, noncentral_f

small = st.builds(
    Setting,
    st.integers(2, 30),
    st.integers(1, 6),
    st.one_of(st.integers(1, 6), st.just("inf")),
    distance=st.fractions(0, 2, max_denominator=7),
)
LITERAL = {
    "series": lambda x: definitions.series_probability(x.p, x.eta, x.zeta),
    "odd_series": lambda x: definitions.odd_series_probability(x.p, x.eta, x.zeta),
    "concavity_bound": lambda x: definitions.concavity_bound(x.p, x.w, x.zeta),
    "simple_bound": lambda x: definitions.simple_bound(x.w, x.zeta),
    "rao_bound": lambda x: definitions.rao_bound(x.p, x.w),
    "scanned_rao_bound": lambda x: definitions.rao_bound(x.p, x.w, scanned=True),
}


def same(literal, fast):
    return literal.decimal(places=22) == fast.decimal(places=22)


@pytest.mark.parametrize("name", LITERAL)
@settings(max_examples=10)
@given(setting=small)
def test_each_series_and_bound_agrees_with_its_fast_path(name, setting):
    assert same(LITERAL[name](setting), john.QUANTITIES[name].function(setting))


@settings(max_examples=30)
@given(small, st.integers(0, 40), st.fractions(0, 3, max_denominator=9))
def test_h_and_the_angle_density_agree_with_their_fast_paths(setting, s, t):
    assert same(definitions.h(s, setting.p, setting.zeta), john.h(s, setting))
    literal = definitions.angle_density(Real(t), setting.p, setting.eta)
    assert same(literal, john.angle_density(t, setting))


def test_the_literal_series_against_an_unrelated_one():
    setting = Setting(3, 2, 5, distance="1.5")
    assert agrees(LITERAL["series"](setting), noncentral_f(setting), 25)
    assert agrees(LITERAL["odd_series"](setting), noncentral_f(setting), 25)


def test_the_literal_h_where_it_cancels():
    # At p = 3, h₁ = ∫ x Φ(−ζx) dx over (−1, 1), which integration by parts gives.
    expected = (1 - 1 / MP.mpf(144)) * (MP.ncdf(-12) - 0.5) - MP.npdf(12) / 12
    assert agrees(definitions.h(1, 3, Real(12)), expected, 25)


@pytest.mark.parametrize(
    "formula",
    [
        *LITERAL.values(),
        lambda x: definitions.h(3, x.p, 3 * x.zeta),
        lambda x: definitions.angle_density(Real("1/2"), x.p, x.eta),
    ],
)
@pytest.mark.parametrize("cell", [(2, 3, 2, 2), (9, 1, 1, "1/2")])
def test_each_tail_bound_holds_from_the_first_term(monkeypatch, formula, cell):
    sums = []

    def watched(term, tail_bound):
        sums.append((term, tail_bound))
        return infinite_sum(term, tail_bound)

    monkeypatch.setattr(definitions, "infinite_sum", watched)
    formula(Setting(*cell[:3], distance=cell[3]))
    term, tail_bound = sums[0]
    terms = [float(term(n)) for n in range(70)]
    bounds = {n: bound for n in range(14) if (bound := tail_bound(n)) is not None}
    assert len(bounds) > 6
    assert all(abs(sum(terms[n:])) <= float(bound) for n, bound in bounds.items())


def test_no_definition_imports_a_fast_path():
    nodes = ast.walk(ast.parse(inspect.getsource(definitions)))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert {name for name in modules if ".john" in name} == {"partition_ref.john.setting"}
