"""The Bayes risk (1.01): ∫ min(π_F l_F dF, π_G l_G dG). See proofs_notes/07-populations.md."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import TypeAlias

from partition_ref.errors import InputError
from partition_ref.exact.functions import normal_bayes_risk
from partition_ref.exact.numbers import Number, point
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.measures.combined import Mixture, Product
from partition_ref.gordon_olshen.measures.discrete import DiscreteMeasure
from partition_ref.gordon_olshen.measures.measure import Mass, Measure, as_measure
from partition_ref.gordon_olshen.measures.polynomial import PolynomialDensity
from partition_ref.gordon_olshen.measures.populations import Normal, distance_squared
from partition_ref.gordon_olshen.scores.costs import EVEN_PRIOR, UNIT_LOSSES, Costs, Vote

WeightedBox: TypeAlias = tuple[Fraction, BasicBox]
"""A mass, spread evenly over a basic box of any dimension."""


def bayes_rule(f: Fraction, g: Fraction, costs: Costs) -> Vote:
    """(1.01) at a point where F and G have the densities f and g, with the costs of Section 5.

    When π_F l_F = π_G l_G, it says F just where dF/dH > 1.
    """
    h = costs.prior_f * f + (1 - costs.prior_f) * g
    dF_dH, dG_dH = f / h, g / h
    return "F" if costs.f * dF_dH > costs.g * dG_dH else "G"


def bayes_risk(
    F: Measure, G: Measure, *, prior_f: Number = EVEN_PRIOR, losses: Iterable[Number] = UNIT_LOSSES
) -> Mass:
    """The least risk of any rule (1.01), with the costs of Section 5.

    It is known for two normal laws with the same variances, and for any laws made of atoms and
    constant densities by mixtures and products.

    >>> from partition_ref import Normal, bayes_risk
    >>> bayes_risk(Normal([0]), Normal([2])).decimal(places=6)
    Decimal('0.158655')
    """
    costs = Costs.of(prior_f, losses)
    as_measure(F, "F").space.comparable(as_measure(G, "G").space, "G")
    normal_f, normal_g = _as_normal(F), _as_normal(G)
    if normal_f and normal_g and normal_f.variances == normal_g.variances:
        return normal_bayes_risk(costs.f, costs.g, distance_squared(normal_f, normal_g))
    # Parts that lie in different points, lines or planes never compete.
    rivals: dict[object, tuple[list[WeightedBox], list[WeightedBox]]] = defaultdict(
        lambda: ([], [])
    )
    for side, law in enumerate([F, G]):
        for mass, box in _even_parts(law):
            flat = tuple(a if a == b else None for a, b in zip(box.a, box.b, strict=True))
            rivals[flat][side].append((mass, box))
    return sum((_risk_in_flat(*pair, costs) for pair in rivals.values()), Fraction(0))


def _as_normal(law: Measure) -> Normal | None:
    if not isinstance(law, Product):
        return law if isinstance(law, Normal) else None
    blocks = [normal for factor in law.factors if (normal := _as_normal(factor))]
    if len(blocks) < len(law.factors):
        return None
    return Normal([m for b in blocks for m in b.means], [v for b in blocks for v in b.variances])


def _even_parts(law: Measure) -> list[WeightedBox]:
    if isinstance(law, DiscreteMeasure):
        return [(mass, BasicBox(x, x, [3] * len(x))) for x, mass in law.atoms.items()]
    if isinstance(law, PolynomialDensity) and not any(map(any, law.terms)):
        return [(Fraction(1), law.box)]
    if isinstance(law, Mixture):
        return [(w * mass, box) for w, part in law.components for mass, box in _even_parts(part)]
    if isinstance(law, Product):
        return [_side_by_side(parts) for parts in product(*map(_even_parts, law.factors))]
    raise InputError(
        "the Bayes risk is known for discrete laws, piecewise-constant densities, and two normal "
        f"laws with the same variances; not for this {type(law).__name__}",
        "unsupported",
    )


def _side_by_side(parts: Sequence[WeightedBox]) -> WeightedBox:
    a, b, r = ([x for _, box in parts for x in getattr(box, vector)] for vector in "abr")
    return prod((mass for mass, _ in parts), start=Fraction(1)), BasicBox(a, b, r)


def _risk_in_flat(
    f_parts: Sequence[WeightedBox], g_parts: Sequence[WeightedBox], costs: Costs
) -> Fraction:
    """The rule's risk within one point, line or plane. It errs only where both laws have mass."""
    total = Fraction(0)
    for (f, f_box), (g, g_box) in product(_densities(f_parts), _densities(g_parts)):
        if (shared := f_box.overlap(g_box)) and shared.dimension == f_box.dimension:
            loss = costs.g * g if bayes_rule(f, g, costs) == "F" else costs.f * f
            total += loss * _volume(shared)
    return total


def _densities(parts: Sequence[WeightedBox]) -> list[tuple[Fraction, BasicBox]]:
    """The sum of the parts, as a constant density on each of some disjoint boxes."""
    cells: list[tuple[Fraction, BasicBox]] = []
    for mass, box in parts:
        added = mass / _volume(box)
        outside = [(old, piece) for old, cell in cells for piece in cell.without([box])]
        inside = [(old + added, piece) for old, cell in cells if (piece := cell.overlap(box))]
        new = [(added, piece) for piece in box.without(cell for _, cell in cells)]
        cells = [cell for cell in outside + inside + new if cell[1].dimension == box.dimension]
    return cells


def _volume(box: BasicBox) -> Fraction:
    """In the box's own dimension: a point has volume 1."""
    sides = zip(point(box.a), point(box.b), strict=True)
    return prod((b - a for a, b in sides if a < b), start=Fraction(1))
