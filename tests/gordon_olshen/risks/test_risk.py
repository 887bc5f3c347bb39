from fractions import Fraction
from itertools import product
from math import prod

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

import partition_ref as pr
from partition_ref import cosine_example, strategies
from tests.helpers import basic, refused


def uniform(text):
    return pr.Uniform(basic(text))


@given(strategies.tied_samples(), strategies.rules("2"), st.data())
def test_risk_is_2_38_and_the_chance_of_a_wrong_prediction(sample, rule, data):
    tree = pr.fit(*sample, rule, prior_f="1/3", losses=(2, 1))
    F, G = (data.draw(strategies.measures(len(tree.axes))) for _ in "FG")
    cost = Fraction(2, 3)
    by_2_38 = cost + cost * sum(G(x.box) - F(x.box) for x in tree.leaves if x.says == "F")
    assert pr.risk(tree, F, G) == by_2_38 >= pr.bayes_risk(F, G, prior_f="1/3", losses=(2, 1))
    missed_f, missed_g = (
        sum(m for x, m in law.atoms.items() if tree.predict([x]) != [name])
        for law, name in ((F, "F"), (G, "G"))
    )
    assert pr.risk(tree, F, G, prior_f="1/4", losses=(4, 8)) == missed_f + 6 * missed_g


def test_normal_risks_against_mpmath():
    tree = pr.fit([[1], [2]], "FG")
    F, G = pr.Normal([0], [4]), pr.Product([pr.Normal([3], [4])])
    with mpmath.workdps(30):
        expected = (mpmath.ncdf(-0.5) + mpmath.ncdf(-1)) / 2
        assert mpmath.almosteq(pr.risk(tree, F, G).mpf(28), expected, 1e-25)
        crossing = 1.5 + 4 * mpmath.log(3) / 3
        expected = 0.75 * mpmath.ncdf(-crossing, 0, 2) + 0.25 * mpmath.ncdf(crossing, 3, 2)
        assert mpmath.almosteq(pr.bayes_risk(F, G, prior_f="3/4").mpf(28), expected, 1e-25)
    assert pr.bayes_risk(F, F, losses=(1, 3)).exact == Fraction(1, 2)
    alike = pr.fit([[1], [1], [2], [2]], "FGFG")
    assert pr.risk(alike, F, G).exact == Fraction(1, 2)
    assert pr.risk(alike, pr.Cantor(), G).exact == Fraction(1, 2)


@given(strategies.measures(2), strategies.measures(2))
def test_the_bayes_risk_of_discrete_laws(F, G):
    expected = sum(min(m, 2 * G.atoms.get(x, 0)) for x, m in F.atoms.items()) / 2
    assert pr.bayes_risk(F, G, losses=(1, 2)) == expected


@given(
    st.lists(
        strategies.basic_boxes(2, infinite=False).filter(lambda b: b.dimension == 2),
        min_size=4,
        max_size=4,
    )
)
def test_the_bayes_risk_of_step_densities(boxes):
    F, G = (
        pr.Mixture([("1/3", pr.Uniform(a)), ("2/3", pr.Uniform(b))])
        for a, b in (boxes[:2], boxes[2:])
    )
    cells = [basic(f"({i},{i + 1}) ({j},{j + 1})") for i in range(3) for j in range(3)]
    assert pr.bayes_risk(F, G) == sum(min(F(cell), G(cell)) for cell in cells) / 2


def test_atoms_lines_and_areas_do_not_compete():
    at_zero = pr.DiscreteMeasure({(0,): 1})
    line, longer = (pr.Product([at_zero, uniform(text)]) for text in ("[0,1]", "[0,4]"))
    F = pr.Mixture([("1/2", line), ("1/2", uniform("[0,1] [0,1]"))])
    G = pr.Mixture([("1/2", longer), ("1/2", pr.Product([at_zero, at_zero]))])
    assert pr.bayes_risk(F, G) == Fraction(1, 16)
    for other in pr.Normal([0], [2]), pr.Cantor(), pr.PolynomialDensity(basic("[0,1]"), {(1,): 2}):
        with refused("the Bayes risk is known for", "unsupported"):
            pr.bayes_risk(other, pr.Normal([0]))


def test_the_expected_risk_against_every_ordered_sample():
    F = pr.DiscreteMeasure({(0,): "1/2", (1,): "1/3", (2,): "1/6"})
    G = pr.DiscreteMeasure({(1,): "1/4", (2,): "3/4"})
    expected = sum(
        prod(m for _, m in drawn)
        * pr.risk(pr.fit([x for x, _ in drawn], "FFGGG", pr.Rule1(k=2), losses=(2, 1)), F, G)
        for drawn in product(*[F.atoms.items()] * 2, *[G.atoms.items()] * 3)
    )
    assert pr.expected_risk(pr.Rule1(k=2), F, G, 2, 3, losses=(2, 1)) == expected
    with refused("use learning_curve", kind=pr.WorkLimitError):
        pr.expected_risk(pr.Rule1(), F, G, 100, 100)
    with refused("two DiscreteMeasures"):
        pr.expected_risk(pr.Rule1(), F, pr.Cantor(), 1, 1)


def test_fictitious_coordinates_and_rounded_atoms():
    tree = pr.fit(
        [[0, 1], [1, 2], [1, 0], [2, 1]], "FFGG", pr.Friedman(), fictitious=[pr.Linear([1, -1])]
    )
    F = pr.DiscreteMeasure({(5, 6): "3/4", (5, 5): "1/4"})
    assert pr.risk(tree, F, pr.DiscreteMeasure({(0, 0): 1})) == Fraction(1, 8)
    with refused("needs discrete populations"):
        pr.risk(tree, F, pr.CosineLaw())
    with refused("has 1 axes"):
        pr.risk(tree, F, pr.Cantor())
    for trained, atom in (0.3, "0.3"), ("0.1", 0.1):
        with refused("only by rounding"):
            pr.risk(pr.fit([[trained], [1]], "FG"), pr.DiscreteMeasure({(atom,): 1}), pr.Cantor())


def test_a_learning_curve_falls_toward_the_bayes_risk():
    F, G = uniform("[0,2]"), uniform("[1,3]")
    small, large = pr.learning_curve(pr.Rule1(), F, G, [4, 200], repeats=6, losses=(1, 2))
    assert Fraction(1, 4) <= large.mean < Fraction(3, 10) < small.mean
    assert (small.n, len(set(large.risks)), large.mean * 6) == (4, 6, sum(large.risks))
    assert pr.learning_curve(pr.Rule1(), F, G, [4], losses=(1, 2))[0].risks == small.risks[:1]
    assert (
        pr.learning_curve(pr.Rule1(), F, G, [4], losses=(1, 2), seed=1)[0].risks != small.risks[:1]
    )


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_the_cosine_example_cube_by_cube(depth):
    n = 2**depth
    sides = [f"({Fraction(i, n)},{Fraction(i + 1, n)}]" for i in range(n)]
    cubes = [basic(" ".join(cube)) for cube in product(sides, repeat=3)]
    expected = sum(min(cosine_example.F(cube), cosine_example.G(cube)) for cube in cubes) / 2
    assert cosine_example.midpoint_risk(depth).decimal(30) == pr.Real.of(expected).decimal(30)


def test_the_cosine_example_tends_to_its_bayes_risk():
    bayes = cosine_example.bayes_risk()
    assert str(bayes.decimal(40)) == "0.3326836726951654901069648354561877720455"
    risks = [cosine_example.midpoint_risk(depth) for depth in (2, 4, 7)]
    assert (
        cosine_example.ks_risk(7)
        > risks[0]
        > risks[1]
        > risks[2]
        > bayes
        > risks[2] - Fraction(1, 10**4)
    )
    curves = cosine_example.sample_risks([60])
    assert [bayes < curves[name][0].mean < Fraction(3, 5) for name in ("1.03", "1.05")] == [
        True
    ] * 2


def test_a_learning_curve_has_a_limit_on_its_repeats():
    atom = pr.DiscreteMeasure({(0,): 1})
    with refused("repeats is"):
        pr.learning_curve(pr.Rule1(), atom, atom, sizes=[], repeats=10**30)
