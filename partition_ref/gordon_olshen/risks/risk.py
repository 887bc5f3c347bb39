"""The risk (2.35) of a tree, and of a rule, when the two populations are known."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement
from math import comb, factorial, floor, prod
from typing import NamedTuple

from partition_ref.data.columns import nearest_double
from partition_ref.errors import InputError, InputTypeError, WorkLimitError
from partition_ref.exact.draws import Draws
from partition_ref.exact.numbers import Number, Point, integer, items, number_text
from partition_ref.exact.planning import Progress
from partition_ref.exact.real import real_sum
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.measures.discrete import DiscreteMeasure
from partition_ref.gordon_olshen.measures.measure import Mass, Measure, as_measure, rational_mass
from partition_ref.gordon_olshen.rules.features import ColumnReading
from partition_ref.gordon_olshen.rules.fictitious import lifted
from partition_ref.gordon_olshen.rules.growth import fit
from partition_ref.gordon_olshen.rules.rule import Rule
from partition_ref.gordon_olshen.rules.tree import Tree, as_tree
from partition_ref.gordon_olshen.scores.costs import EVEN_PRIOR, UNIT_LOSSES, Costs, Vote
from partition_ref.limits import MAX_DRAWN_POINTS, MAX_ENUMERATED_CLASS_SIZE, MAX_ENUMERATED_SAMPLES


class CurvePoint(NamedTuple):
    """The exact risks of some trees, each grown on its own sample of n points."""

    n: int
    risks: tuple[Mass, ...]

    @property
    def mean(self) -> Mass:
        """Exact for these trees; as the rule's expected risk it is only an estimate."""
        return total_mass(self.risks) / len(self.risks)


def risk(
    tree: Tree,
    F: Measure,
    G: Measure,
    *,
    prior_f: Number | None = None,
    losses: Iterable[Number] | None = None,
) -> Mass:
    """(2.35) for one tree: π_F l_F F(it says G) + π_G l_G G(it says F).

    The priors and losses are the tree's own unless given.

    >>> from partition_ref import BasicBox, Rule1, Uniform, fit, risk
    >>> tree = fit([[1], [2], [3], [4]], "FFGG", Rule1(k=3))
    >>> risk(tree, F=Uniform(BasicBox([0], [3], [3])), G=Uniform(BasicBox([1], [5], [3])))
    Fraction(7, 24)
    """
    own = as_tree(tree).costs
    costs = Costs.of(
        own.prior_f if prior_f is None else prior_f,
        (own.loss_f, own.loss_g) if losses is None else losses,
    )
    F, G = _on_all_axes(tree, as_measure(F, "F")), _on_all_axes(tree, as_measure(G, "G"))
    # Merging finds the exact values that a sum of enclosures would never settle.
    return risk_of_votes([(leaf.box, leaf.says) for leaf in tree.merged().leaves], F, G, costs)


def risk_of_votes(votes: Iterable[tuple[Box, Vote]], F: Measure, G: Measure, costs: Costs) -> Mass:
    """(2.35) over a partition: π_F l_F F(B) where T = 0, and π_G l_G G(B) where T = 1."""
    pi_F, pi_G, l_F, l_G = costs.prior_f, 1 - costs.prior_f, costs.loss_f, costs.loss_g
    terms = [pi_F * l_F * F(B) if says == "G" else pi_G * l_G * G(B) for B, says in votes]
    return total_mass(terms) if F.is_rational and G.is_rational else real_sum(terms)


def expected_risk(
    rule: Rule,
    F: DiscreteMeasure,
    G: DiscreteMeasure,
    n_f: int,
    n_g: int,
    *,
    prior_f: Number = EVEN_PRIOR,
    losses: Iterable[Number] = UNIT_LOSSES,
) -> Fraction:
    """(2.35) itself: the mean risk of the rule's tree over every training sample of these sizes.

    A sample has `n_f` points of F and `n_g` of G.

    >>> from partition_ref import DiscreteMeasure, Rule1, expected_risk
    >>> F, G = DiscreteMeasure({(0,): 1}), DiscreteMeasure({(0,): "1/2", (1,): "1/2"})
    >>> expected_risk(Rule1(k=2), F, G, n_f=1, n_g=1)
    Fraction(3, 8)
    """
    if not (isinstance(F, DiscreteMeasure) and isinstance(G, DiscreteMeasure)):
        raise InputTypeError("samples can be enumerated only from two DiscreteMeasures")
    n_f, n_g = (integer(n, "a sample's size", 1, MAX_ENUMERATED_CLASS_SIZE) for n in (n_f, n_g))
    count = comb(len(F.atoms) + n_f - 1, n_f) * comb(len(G.atoms) + n_g - 1, n_g)
    if count > MAX_ENUMERATED_SAMPLES:
        raise WorkLimitError(
            f"there are over {MAX_ENUMERATED_SAMPLES:,} training samples: use learning_curve"
        )
    labels, losses, total = "F" * n_f + "G" * n_g, items(losses, "losses"), Fraction(0)
    g_samples = list(_all_samples(G, n_g))
    for f_points, f_chance in _all_samples(F, n_f):
        for g_points, g_chance in g_samples:
            tree = fit(f_points + g_points, labels, rule, prior_f=prior_f, losses=losses)
            total += f_chance * g_chance * rational_mass(risk(tree, F, G))
    return total


def learning_curve(
    rule: Rule,
    F: Measure,
    G: Measure,
    sizes: Iterable[int],
    *,
    repeats: int = 1,
    seed: int = 0,
    prior_f: Number = EVEN_PRIOR,
    losses: Iterable[Number] = UNIT_LOSSES,
    progress: Progress | None = None,
) -> list[CurvePoint]:
    """The exact risks of the rule's trees on seeded samples of each size n, ⌊π_F n⌋ of them F's.

    A sample depends only on the seed, its size and its repeat, so rules can be compared on it.

    >>> from partition_ref import DiscreteMeasure, Rule1, learning_curve
    >>> F, G = DiscreteMeasure({(0,): 1}), DiscreteMeasure({(1,): 1})
    >>> learning_curve(Rule1(), F, G, sizes=[10])
    [CurvePoint(n=10, risks=(Fraction(0, 1),))]
    """
    costs = Costs.of(prior_f, losses)
    as_measure(F, "F").space.comparable(as_measure(G, "G").space, "G")
    sizes = [integer(n, "a sample's size", 2, MAX_DRAWN_POINTS) for n in items(sizes, "sizes")]
    repeats = integer(repeats, "repeats", least=1, most=MAX_DRAWN_POINTS)

    def one_risk(n: int, repeat: int) -> Mass:
        draws, n_f = Draws(seed, f"curve {n} {repeat}"), max(1, floor(costs.prior_f * n))
        labels = "F" * n_f + "G" * (n - n_f)
        points = [(F if label == "F" else G).draw(draws) for label in labels]
        tree = fit(points, labels, rule, prior_f=prior_f, losses=(costs.loss_f, costs.loss_g))
        return risk(tree, F, G)

    curve = []
    for n in sizes:
        curve.append(CurvePoint(n, tuple(one_risk(n, repeat) for repeat in range(repeats))))
        if progress:
            progress(len(curve), len(sizes))
    return curve


def total_mass(terms: Sequence[Mass]) -> Mass:
    rational = [term for term in terms if isinstance(term, Fraction)]
    return sum(rational, Fraction(0)) if len(rational) == len(terms) else real_sum(terms)


def _all_samples(law: DiscreteMeasure, size: int) -> Iterator[tuple[list[Point], Fraction]]:
    """Each sample and its chance. No rule sees the order of the rows, so one order serves."""
    for points in combinations_with_replacement(law.atoms, size):
        chances = (law.atoms[x] ** times / factorial(times) for x, times in Counter(points).items())
        yield list(points), prod(chances, start=Fraction(factorial(size)))


def _on_all_axes(tree: Tree, law: Measure) -> Measure:
    """The law of a point with its fictitious coordinates."""
    readings, coordinates = tree.features.readings, tree.features.fictitious
    if law.dimension != len(readings):
        raise InputError(
            f"a population has {law.dimension} axes, but the tree has {len(readings)} columns",
            "dimension-mismatch",
        )
    for axis, reading in enumerate(readings):
        _refuse_near_misses(law.marginal_atoms(axis), reading)
    if not coordinates:
        return law
    if not isinstance(law, DiscreteMeasure):
        raise InputError("with fictitious coordinates, the exact risk needs discrete populations")
    return DiscreteMeasure([(lifted(x, coordinates), mass) for x, mass in law.atoms.items()])


def _refuse_near_misses(atoms: Iterable[Fraction], reading: ColumnReading) -> None:
    """An atom that `predict` would round onto a threshold may be on its other side in a box."""
    exact = {*reading.thresholds, *reading.twins}
    for atom in atoms:
        double = nearest_double(atom)
        meanings = reading.meanings(double if double == atom else atom)
        if atom not in exact and exact.intersection(meanings):
            raise InputError(
                f"a population has mass at {number_text(atom)}, which differs from a threshold of "
                "the tree only by rounding. Give both as floats, or both as exact numbers"
            )
