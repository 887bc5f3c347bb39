from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import example, given
from hypothesis import strategies as st

import partition_ref as pr
from partition_ref import strategies
from tests.helpers import LINE, basic, box, holds, refused

UNIT = basic("[0,1]")


def digits(real):
    return mpmath.mpf(str(real.decimal(25)))


@given(strategies.measures(2), strategies.measures(2), strategies.boxes(2))
def test_masses_and_marginals_add_up_the_atoms(F, G, region):
    H = pr.Mixture([("1/3", F), ("2/3", G)])
    atoms = [(x, m / 3) for x, m in F.atoms.items()] + [(x, 2 * m / 3) for x, m in G.atoms.items()]
    flat = pr.DiscreteMeasure(atoms)
    assert H(region) == flat(region) == sum(m for x, m in atoms if holds(region, x))
    assert (
        list(H.marginal_atoms(1))
        == list(flat.marginal_atoms(1))
        == sorted({x[1] for x, _ in atoms})
    )
    for t in [-pr.INF, *LINE, pr.INF]:
        assert H.marginal(1, t) == flat.marginal(1, t) == sum(m for x, m in atoms if x[1] <= t)


def test_overlapping_pieces_are_weighed_once():
    corner = pr.DiscreteMeasure({(0, 0): 1, (5, 5): 0})
    assert corner(box("[0,1] [0,1]", "{0} [0,1]", "[0,1] {0}")) == 1
    assert corner == eval(repr(corner), vars(pr)) != pr.DiscreteMeasure({(0, 1): 1})
    assert list(corner.atoms) == [(0, 0)]


def test_the_empirical_mixture_weighs_classes_and_not_points():
    H = pr.EmpiricalMixture([[0], [0], [3]], [[1], [4]], prior_f="1/4")
    assert (H(UNIT), H.f(UNIT), H.g(UNIT)) == (Fraction(13, 24), Fraction(2, 3), Fraction(1, 2))
    assert (H.counts(UNIT), H.count(UNIT)) == ((2, 1), 3)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: pr.DiscreteMeasure({(0,): 0.1, (1,): 0.9}), "A float means its binary value"),
        (lambda: pr.DiscreteMeasure({}), "add up to 0"),
        (lambda: pr.DiscreteMeasure({(0,): 2, (1,): -1}), "negative"),
        (lambda: pr.DiscreteMeasure({(0,): "1/2", (1, 1): "1/2"}), "must have 1"),
        (lambda: pr.EmpiricalMeasure([]), "at least one point"),
        (lambda: pr.EmpiricalMixture([[0]], [[0]], 1), "strictly between"),
        (lambda: pr.EmpiricalMixture([[0]], [[0]], 0), "strictly between"),
        (lambda: pr.Mixture([("1/2", pr.Cantor()), ("1/2", pr.CosineLaw())]), "2 axes"),
        (lambda: pr.Mixture([(1, "cantor")]), "must be a Measure"),
        (lambda: pr.Product([]), "at least one factor"),
        (lambda: pr.Normal([0], [0]), "must be positive"),
        (lambda: pr.Uniform(basic("[0,inf)")), "must be finite"),
        (lambda: pr.Uniform(basic("{0}")), "integrates to 0"),
        (lambda: pr.PolynomialDensity(UNIT, {(1,): 1}), "integrates to 0.5"),
        (lambda: pr.PolynomialDensity(UNIT, {(0,): -1, (1,): 4}), "negative at or next to (0)"),
        (lambda: pr.PolynomialDensity(UNIT, {(65,): 66}), "at most 64"),
        (lambda: pr.PolynomialDensity(basic("[0,1] [0,1]"), {(63, 64): 4160}), "monomials"),
        (lambda: pr.Cantor()(basic("[0,1] [0,1]")), "must have 1"),
    ],
)
def test_an_illegal_measure_cannot_be_built(make, words):
    with refused(words):
        make()


def test_a_polynomial_density_against_sympy():
    x, y = sympy.symbols("x y")
    square = sympy.Poly((3 * x - y - 1) ** 2 * (x + 2), x, y)
    law = pr.PolynomialDensity(basic("[-1,1] [0,2]"), dict(square.terms()), normalize=True)
    whole = sympy.integrate(square.as_expr(), (x, -1, 1), (y, 0, 2))
    part = sympy.integrate(square.as_expr(), (x, -1, sympy.Rational(1, 3)), (y, 1, 2))
    assert law(basic("(-inf,1/3) (1,7]")) == pr.rational(part / whole)
    assert law(basic("[2,3] [0,1]")) == 0


@given(st.fractions(-1, 2, max_denominator=9), st.sampled_from([-1, 1]), st.integers(0, 1))
@example(Fraction(0), -1, 1)
def test_the_sign_of_a_density_is_proved(centre, sign, axis):
    # (x − centre)² ± 1/1000 dips below 0 only within 1/31 of its centre.
    terms = {0: centre**2 + Fraction(sign, 1000), 1: -2 * centre, 2: 1}
    terms = {((power, 0), (0, power))[axis]: c for power, c in terms.items()}
    square = basic("[0,1] [0,1]")
    if sign < 0 and 0 <= centre <= 1:
        with refused("negative", "not-a-probability"):
            pr.PolynomialDensity(square, terms, normalize=True)
    else:
        assert pr.PolynomialDensity(square, terms, normalize=True)(square) == 1


def test_a_sign_that_cannot_be_proved_is_not_assumed():
    bowl = {(2, 0): 9, (1, 0): -6, (0, 2): 9, (0, 1): -6, (0, 0): 2}
    with refused("could not prove", kind=pr.WorkLimitError):
        pr.PolynomialDensity(basic("[0,1] [0,1]"), bowl, normalize=True)


@given(st.fractions(0, 1, max_denominator=1000))
def test_the_cantor_function_solves_its_functional_equations(x):
    def cantor(t):
        return pr.Cantor().marginal(0, t)

    assert cantor(x / 3) == cantor(x) / 2
    assert cantor(1 - x) == 1 - cantor(x)
    assert cantor((1 + x) / 3) == Fraction(1, 2)


def test_the_cantor_function_by_hand():
    values = {"1/4": "1/3", "1/10": "1/5", "1/12": "1/6", "2/9": "1/4", "-1": 0, "inf": 1}
    assert {t: pr.Cantor().marginal(0, t) for t in values} == {
        t: Fraction(v) for t, v in values.items()
    }
    with refused("ternary digits", kind=pr.WorkLimitError):
        pr.Cantor().marginal(0, Fraction(1, 3**20_001))


def test_normal_and_cosine_masses_against_mpmath():
    with mpmath.workdps(400):
        far = (mpmath.ncdf(41) - mpmath.ncdf(40)) * mpmath.ncdf(-2, 1, mpmath.sqrt(3))
    law = pr.Normal([0, 1], [1, 3])
    with mpmath.workdps(25):
        assert mpmath.almosteq(digits(law(basic("(40,41] (-inf,-2)"))) / far, 1, 1e-22)
        assert mpmath.almosteq(digits(law(basic("(1,inf) (-inf,inf)"))), mpmath.ncdf(-1), 1e-22)
        wave = mpmath.quad(lambda x, y: 1 + mpmath.cospi(2 * (x + y)), [0.125, 0.5], [0.25, 1])
        assert mpmath.almosteq(digits(pr.CosineLaw()(basic("(1/8,1/2) (1/4,3)"))), wave, 1e-22)
    assert (law(law.space).exact, law(basic("{0} [0,1]")).exact) == (1, 0)
    assert pr.CosineLaw()(basic("[2,3] [0,1]")).exact == 0


def test_one_irrational_part_makes_every_mass_a_real():
    atom = pr.DiscreteMeasure({(0,): 1})
    mixed = pr.Mixture([("1/2", atom), ("1/2", pr.Normal([0]))])
    assert mixed.marginal(0, 0).exact == Fraction(3, 4)
    assert mixed(basic("(0,0)")).exact == 0
    law = pr.Product([pr.CosineLaw(), mixed])
    assert law(basic("[0,1/3] [0,1] {0}")).exact == Fraction(1, 6)
    assert (law.marginal_atoms(1), law.marginal_atoms(2)) == ((), [0])


@pytest.mark.parametrize(
    "law",
    [
        pr.Product([pr.Cantor(), pr.DiscreteMeasure({(0,): "1/5", (1,): "4/5"})]),
        pr.PolynomialDensity(basic("[0,1] [-1,1]"), {(1, 2): 3}),
        pr.Mixture(
            [("1/4", pr.Uniform(basic("[0,1] [0,1]"))), ("3/4", pr.Normal([1, 0], [2, "1/4"]))]
        ),
        pr.CosineLaw(),
    ],
    ids=lambda law: type(law).__name__,
)
def test_samples_follow_their_law(law):
    sample = law.sample(1500, seed=1)
    assert law.sample(3, seed=1) == sample[:3] != law.sample(3, seed=2)
    for text in (
        "(-inf,1/4] (-inf,1/4]",
        "(1/3,2/3) (-inf,inf)",
        "(1/2,inf) (1/2,inf)",
        "[0,1/9] [0,1]",
    ):
        chance, region = float(law(basic(text))), basic(text)
        count = sum(holds(region, x) for x in sample)
        assert (count - 1500 * chance) ** 2 <= 16 * 1500 * chance * (1 - chance)


def test_what_is_no_pair_is_named():
    with refused("a (weight, measure) pair is Cantor(), but must be a sequence"):
        pr.Mixture([pr.Cantor(), pr.Cantor()])
    with refused("one of the masses is [0, 0, 1], but must be a (point, mass) pair"):
        pr.DiscreteMeasure([(0, 0, 1)])
