from fractions import Fraction
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import partition_ref as pr
from partition_ref import strategies
from partition_ref.gordon_olshen.boxes.search import BoxSearch
from partition_ref.gordon_olshen.cuts.division import Division
from tests.gordon_olshen.boxes.brute_force import Grid, check_cuts, cores
from tests.helpers import basic, box, holds, members, refused

levels = st.sampled_from([Fraction(1, 2), Fraction(2, 3), Fraction(9, 10)])


def literal_conditions(b1, b2, b3, i, p, H):
    def mass(region):
        return sum(m for x, m in H.atoms.items() if holds(region, x))

    def width(region):
        return sum(m for x, m in H.atoms.items() if region.a[i] < x[i] <= region.b[i])

    s1, s2, s3 = map(members, (b1, b2, b3))
    j = 1 - i
    return {
        "3.03a": s1 == s2 | s3 and not s2 & s3,
        "3.03b": b1.a[j] == b2.a[j] == b3.a[j],
        "3.03c": b1.b[j] == b2.b[j] == b3.b[j],
        "3.03d": b1.r[j] == b2.r[j] == b3.r[j],
        "3.03e": mass(b2) <= p * mass(b1) and mass(b3) <= p * mass(b1),
        "3.04e'": any(mass(z) <= mass(y) and width(z) >= width(y) for y, z in [(b2, b3), (b3, b2)]),
        "3.05a": s1 == s2 | s3 and (not s2 & s3 or s2 == s3),
        "3.05b": b1.a[i] == b1.b[i],
    }


@st.composite
def triples(draw):
    parent = draw(strategies.boxes(2))
    axis, t = draw(st.integers(0, 1)), draw(st.integers(0, 3))
    related = [parent, draw(strategies.boxes(2))]
    for side in "<", "<=", ">=", ">":
        try:
            related.append(parent.intersect(axis, side, t) or parent)
        except pr.NotABoxError:
            related.append(parent)
    first, second = draw(st.sampled_from([(2, 4), (3, 5), (3, 4), (2, 5), (0, 0), (0, 1), (1, 4)]))
    return parent, related[first], related[second]


@given(triples(), st.integers(0, 1), levels, strategies.measures(2))
def test_each_condition_on_any_three_boxes(boxes, axis, p, measure):
    verdict = pr.quantile_cut_verdict(*boxes, axis=axis, p=p, measure=measure)
    c = literal_conditions(*boxes, axis, p, measure)
    shape = c["3.03a"] and c["3.03b"] and c["3.03c"] and c["3.03d"]
    cases = {
        "3.03": shape and c["3.03e"],
        "3.04": shape and c["3.04e'"],
        "3.05": c["3.05a"] and c["3.05b"],
    }
    assert verdict.conditions == c
    (h1, h2, h3), (_, w2, w3) = verdict.masses, verdict.widths
    assert (max(h2, h3) <= p * h1) == c["3.03e"]
    assert ((h2 - h3) * (w2 - w3) <= 0) == c["3.04e'"]
    assert verdict.cases == {case for case, holds in cases.items() if holds}


def test_reasons_give_the_numbers():
    H = pr.DiscreteMeasure({(1, 0): "1/4", (2, 0): "3/4"})

    def reason(label, *texts):
        boxes = map(basic, ["(0,2] [0,1]", *texts])
        return pr.quantile_cut_verdict(*boxes, axis=0, p="1/2", measure=H).reason(label)

    left, right, whole = "(0,1] [0,1]", "(1,2] [0,1]", "(0,2] [0,1]"
    assert reason("3.04e'", left, right).endswith("their widths are 0.25 and 0.75")
    assert reason("3.03a", left, right) == "the daughters are disjoint, and their union is B1"
    assert reason("3.03a", left, "(1,2) [0,1]").startswith("(2, 0.5) is in only one")
    assert reason("3.03a", left, "[1,2] [0,1]").endswith("both hold (1, 0.5)")
    assert reason("3.05a", whole, whole) == "both daughters are B1 itself"
    assert reason("3.03d", left, "(1,2] [0,1)") == "on axis 1 the three boxes have r = 3, 3, 1"
    assert "the same b" in reason("3.03c", left, right)
    quarter = pr.quantile_cut_verdict(*[basic(left)] * 3, axis=0, p="1/2", measure=H)
    assert quarter.reason("3.03e").endswith("p H(B1) = 0.125")
    assert reason("3.05b", left, right) == "on axis 0 the parent spans (0, 2]"


@given(strategies.boxes(2), st.integers(0, 1), levels, strategies.measures(2))
def test_the_construction_finds_a_cut_whenever_a_plane_gives_one(whole, axis, p, measure):
    def cases(*daughters):
        return pr.quantile_cut_cases(whole, *daughters, axis=axis, p=p, measure=measure)

    possible = set(cases(whole, whole))
    for t in (Fraction(i, 4) for i in range(-1, 14)):
        for sides in ("<", ">="), ("<=", ">"):
            try:
                parts = [whole.intersect(axis, side, t) for side in sides]
            except pr.NotABoxError:
                continue
            possible |= cases(*parts) if all(parts) else set()
    try:
        cut = pr.quantile_cut(whole, axis=axis, p=p, measure=measure)
    except pr.NoQuantileCutError:
        assert whole.subsides
        assert not possible
        return
    assert cut.cases == cases(*cut.daughters) != set()
    if cut.relation:
        assert cut.daughters[0].same_set(whole.intersect(axis, cut.relation, cut.threshold))
    assert whole.subsides or ("3.03" in cut.cases) == ("3.03" in possible)
    assert pr.norm(set(cut.daughters), axis, measure) <= p * pr.norm([whole], axis, measure)


@pytest.mark.parametrize(
    ("weights", "p", "relation", "threshold", "cases"),
    [
        ((1, 1, 1), "2/3", "<=", 1, {"3.03"}),
        ((2, 3, 1), "9/10", "<", 1, {"3.03", "3.04"}),
        ((1, 1, 2), "1/2", "<=", 1, {"3.03", "3.04"}),
        ((1, 8, 1), "1/2", "<", 1, {"3.04"}),
    ],
)
def test_the_tie_rule(weights, p, relation, threshold, cases):
    H = pr.DiscreteMeasure({(i,): Fraction(w, sum(weights)) for i, w in enumerate(weights)})
    cut = pr.quantile_cut(pr.BasicBox.whole_space(1), axis=0, p=p, measure=H)
    assert (cut.relation, cut.threshold, cut.cases) == (relation, threshold, cases)


def test_the_box_with_no_quantile_cut():
    H = pr.DiscreteMeasure({(2, 0): 1})
    with refused("true of basic boxes", kind=pr.NoQuantileCutError):
        pr.quantile_cut(box("[0,2) [0,2]", "{2} [0,1]"), axis=0, p="3/4", measure=H)
    # The shapes alone rule out every cut, so the mass may as well be spread along the subside.
    spread = pr.Product([pr.DiscreteMeasure({(2,): 1}), pr.Uniform(basic("[0,1]"))])
    with refused("no two boxes", "no-quantile-cut"):
        pr.quantile_cut(box("[0,2) [0,2]", "{2} [0,1]"), axis=0, p="3/4", measure=spread)


def test_the_brute_force_finds_a_cut_that_divides_a_plane():
    pieces = [((1, 3), (1, 1), (1, 1)), ((1, 2), (0, 0), (1, 2)), ((1, 2), (2, 2), (1, 1))]
    assert Grid(3, 2, 2).has_cut(pieces, {(2, 2, 1): 1}, Fraction(1, 2))


def test_that_box_has_none_however_it_is_written():
    grid, atoms = Grid(5, 5), {(8, 0): 1}
    whole = grid.union([((0, 7), (0, 8)), ((8, 8), (0, 4))])
    writings = [core for core in cores(grid.frame) if grid.is_box(whole, [core])]
    assert len(writings) == 8
    for core in writings:
        # The brute force reads r from the first piece, and only the union from the rest.
        assert not grid.has_cut([core, ((0, 7), (0, 8)), ((8, 8), (0, 4))], atoms, Fraction(9, 10))


@pytest.mark.parametrize(
    ("grid", "step"),
    [(Grid(5, 5), 2), (Grid(5, 5, infinite=[(1, 0)]), 2), (Grid(3, 2, 2), 1)],
    ids=["square", "infinite", "cube"],
)
def test_no_cut_is_claimed_only_where_brute_force_finds_none(grid, step):
    assert check_cuts(grid, Random(1), 200, step)["no cut"] > 3


@pytest.mark.parametrize(
    ("pieces", "atom", "relation", "upper"),
    [
        # Cut on their own, the pieces of the upper daughter are no box.
        (["(0,2) (0,2)", "[0,1] {0}", "[0,1] {2}"], (1, 1), "<", ["[1,2) (0,2)", "{1} [0,2]"]),
        # Cut on its own, the upper daughter's core has the wrong r.
        (["(0,2) (0,2)", "{2} [0,2]"], (2, 1), "<", ["{2} (0,2)", "{2} {0}", "{2} {2}"]),
        # One subside must stay whole in the lower daughter.
        (
            ["(0,2) (0,1) (0,1)", "(0,1] {0} (0,1)", "(0,1] {1} (0,1]"],
            (1, 0, "1/2"),
            None,
            ["[1,2) (0,1) (0,1)", "{1} {0} (0,1)"],
        ),
    ],
)
def test_cuts_that_no_plane_gives_piece_by_piece(pieces, atom, relation, upper):
    whole, H = box(*pieces), pr.DiscreteMeasure({atom: 1})
    cut = pr.quantile_cut(whole, axis=0, p="1/2", measure=H)
    assert (cut.relation, cut.cases, cut.daughters[1]) == (relation, {"3.04"}, box(*upper))
    assert ("divides the plane x0 = 1" in str(pr.explain(cut))) == (relation is None)


@pytest.mark.parametrize(
    ("height", "is_exhaustive"),
    [(pr.DiscreteMeasure({("1/2",): 1}), True), (pr.Uniform(basic("[0,1]")), False)],
)
def test_cells_prove_nothing_about_a_plane_whose_mass_is_spread(height, is_exhaustive):
    whole = box("(0,2) (0,1) (0,1)", "(0,1] {0} (0,1)", "(0,1] {1} (0,1]")
    H = pr.Product([pr.DiscreteMeasure({(1, 0): 1}), height])
    division = Division(whole, 0, Fraction(1), Fraction(1, 2), H, BoxSearch())
    assert pr.quantile_cut_cases(whole, *division.daughters(), axis=0, p="1/2", measure=H)
    assert division.is_exhaustive == is_exhaustive


def test_continuous_measures():
    line = pr.BasicBox.whole_space(1)
    for ends in "[1000000,1000001]", "[-1000001,-1000000]":
        far = pr.Uniform(basic(ends))
        cut = pr.quantile_cut(line, axis=0, p="3/5", measure=far)
        assert Fraction(2, 5) <= far(cut.daughters[0]) <= Fraction(3, 5)
    thirds = pr.Uniform(basic("[0,2/3]"))
    assert pr.quantile_cut(line, axis=0, p="1/2", measure=thirds).threshold == Fraction(1, 3)
    corner, spread = pr.DiscreteMeasure({(2, 0): 1}), pr.Uniform(basic("[0,2] [0,2]"))
    mixed, flagged = pr.Mixture([("3/5", corner), ("2/5", spread)]), box("[0,2) [0,2]", "{2} [0,1]")
    assert pr.quantile_cut(flagged, axis=0, p="2/3", measure=mixed).threshold == Fraction(7, 4)
    with refused("though one may exist", kind=pr.WorkLimitError):
        pr.quantile_cut(flagged, axis=0, p="1/2", measure=mixed)
    rising = pr.PolynomialDensity(basic("[0,1]"), {(1,): 2})
    with refused("may be irrational", kind=pr.WorkLimitError):
        pr.quantile_cut(line, axis=0, p="1/2", measure=rising)
    # The box's median is √½ and the whole marginal's is 0.618…: between them (3.04) holds.
    square, elsewhere = basic("[0,1] [0,1]"), pr.Uniform(basic("[0,1] [2,3]"))
    H = pr.Mixture([("1/2", pr.PolynomialDensity(square, {(1, 0): 2})), ("1/2", elsewhere)])
    cut = pr.quantile_cut(square, axis=0, p="1/2", measure=H)
    assert (cut.cases, 2 * cut.threshold**2 < 1 < cut.threshold**2 + cut.threshold) == (
        {"3.04"},
        True,
    )
    with refused("rational masses", "irrational-measure"):
        pr.quantile_cut(line, axis=0, p="3/4", measure=pr.Normal([0]))


@pytest.mark.parametrize("p", ["0.49", 1])
def test_p_is_from_a_half_up_to_one(p):
    with refused("(3.02) needs 1/2 <= p < 1", "out-of-range"):
        pr.quantile_cut(basic("[0,1]"), axis=0, p=p, measure=pr.Cantor())


def test_a_width_is_global_and_half_open():
    H = pr.DiscreteMeasure({(0, 0): "1/2", (1, 5): "1/3", (2, 0): "1/6"})
    assert pr.width(basic("[0,1) [0,1]"), 0, H) == Fraction(1, 3)
    assert pr.norm([basic("[0,1) [0,1]"), basic("[1,2] [0,1]")], 0, H) == Fraction(7, 36)


def test_a_plane_is_divided_further_where_the_wider_daughter_took_too_much():
    whole = box("(0,2) [0,1) (0,1)", "(0,1] {0} {0}", "(0,1] {1} [0,1]")
    H = pr.EmpiricalMeasure([(1, 0, 0), (1, 1, 0), (1, 1, 1), (1, 1, 1), (2, 0, 0)])
    daughters = Division(whole, 0, Fraction(1), Fraction(1, 2), H, BoxSearch()).daughters()
    assert pr.quantile_cut_cases(whole, *daughters, axis=0, p="1/2", measure=H)
