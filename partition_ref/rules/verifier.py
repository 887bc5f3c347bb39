"""Recheck a tree against its sample, with the literal definitions and none of the fast path."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from partition_ref.boxes.basic_box import BasicBox
from partition_ref.boxes.box import Box
from partition_ref.boxes.partition import NotAPartitionError, Partition
from partition_ref.cuts.cases import quantile_cut_cases
from partition_ref.cuts.norm import norm
from partition_ref.exact.numbers import Number
from partition_ref.exact.text import fraction_text
from partition_ref.measures.discrete import DiscreteMeasure
from partition_ref.measures.measure import rational_mass
from partition_ref.progress import Progress
from partition_ref.rules.node import GrownNode, Step
from partition_ref.rules.plain_cell import PlainCell
from partition_ref.rules.replay import allows_leaf, place_among_choices, plain_cell, root_site
from partition_ref.rules.rule import Rule, as_rule
from partition_ref.rules.site import Choice, Site
from partition_ref.rules.tree import Tree, as_tree
from partition_ref.samples.columns import Numbers, Rows


class Fault(NamedTuple):
    node: int
    check: str
    """One of: counts, vote, partition, routing, marginal, cases, contraction, rule, norm."""
    message: str


@dataclass(frozen=True)
class Verification:
    """What `verify` found. It is true if there is no fault."""

    faults: tuple[Fault, ...]
    nodes_checked: int
    is_canonical: bool
    """Whether every step is also the rule's first choice, as in a tree from `fit`."""

    @property
    def ok(self) -> bool:
        return not self.faults

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        lines = [f"node {node}, {check}: {message}" for node, check, message in self.faults]
        return (
            "\n".join(lines) or f"The literal definitions confirm all {self.nodes_checked} nodes."
        )


def verify(
    tree: Tree,
    X: Rows,
    y: Any,
    *,
    rule: Rule | None = None,
    numbers: Numbers | None = None,
    progress: Progress | None = None,
) -> Verification:
    """Check every box, count, vote, step and label of a tree, and its norms.

    `rule` stands in for the tree's own, as it must for a loaded Rule 3 with a user's schedule.

    >>> from partition_ref import Rule1, fit
    >>> X = [[1], [2], [3], [4]]
    >>> tree = fit(X, "aabb", Rule1(k=3))
    >>> verify(tree, X, "aabb").ok, verify(tree, X, "abab").ok
    (True, False)
    """
    own = as_tree(tree).rule
    rule = own if rule is None else as_rule(rule)
    root = root_site(tree, X, y, numbers, rule)
    faults: list[Fault] = []
    norms = [Fraction(0) for _ in tree.axes]
    waiting, checked, is_canonical = [(tree.root, root)], 0, True
    while waiting:
        node, site = waiting.pop()
        cell = plain_cell(site)
        found = list(_node_faults(tree, node, site))
        rank, choice = _standing(rule, site, node.step)
        if rank is None:
            found.append(("rule", f"{rule.title} does not allow {_action(node.step)} here"))
        is_canonical &= rank == 0
        if node.step and choice:
            daughters = [tree.nodes[child] for child in node.children]
            cells = [cell.within(daughter.box) for daughter in daughters]
            found += _step_faults(tree, node, node.step, cell, cells)
            for x, inside in zip(daughters[::-1], cells[::-1], strict=True):
                waiting.append((x, site.daughter(choice, x.region, x.box, inside)))
        else:
            measure = _MeasureWithin(cell)
            norms = [total + _term(node.box, i, measure) for i, total in enumerate(norms)]
        faults += (Fault(node.index, *fault) for fault in found)
        checked += 1
        if progress:
            progress(checked, len(tree.nodes))
    if tuple(norms) != tree.norms:
        faults.append(Fault(0, "norm", "the tree's norms are not those of (3.06) on this sample"))
    return Verification(tuple(faults), checked, is_canonical)


class _MeasureWithin(DiscreteMeasure):
    """Ĥₙ, for sets inside one box: only that box's points need to be looked at."""

    def __init__(self, cell: PlainCell) -> None:
        self._cell, self.dimension = cell, cell.measure.dimension

    def basic_mass(self, piece: BasicBox) -> Fraction:
        whole = self._cell.measure
        f, g = self._cell.within(piece).counts
        return whole.prior_f * f / whole.f.size + (1 - whole.prior_f) * g / whole.g.size

    def marginal(self, axis: int, threshold: Number) -> Fraction:
        return self._cell.measure.marginal(axis, threshold)


def _term(box: Box, axis: int, measure: _MeasureWithin) -> Fraction:
    return rational_mass(norm([box], axis, measure))


def _node_faults(tree: Tree, node: GrownNode, site: Site) -> Iterator[tuple[str, str]]:
    cell = plain_cell(site)
    if node.box != site.box:
        yield "partition", "the root's box is not the whole space (4.03a)"
    if (node.counts, node.mass) != (cell.counts, _MeasureWithin(cell)(site.box)):
        yield "counts", f"its box holds {cell.counts.f} F and {cell.counts.g} G (2.23)"
    for_f = tree.costs.f * cell.counts.f / cell.measure.f.size
    for_g = tree.costs.g * cell.counts.g / cell.measure.g.size
    if (node.says == "F", node.is_tied) != (for_f > for_g, for_f == for_g):
        sides = f"{fraction_text(for_f)} and {fraction_text(for_g)}"
        yield "vote", f"it says {node.says}, but the two sides of (5.01) are {sides}"


def _step_faults(
    tree: Tree, node: GrownNode, step: Step, cell: PlainCell, cells: Sequence[PlainCell]
) -> Iterator[tuple[str, str]]:
    daughters = [tree.nodes[child] for child in node.children]
    boxes, measure, p = [d.box for d in daughters], _MeasureWithin(cell), tree.parameters.p
    try:
        Partition(boxes, domain=node.box)
    except NotAPartitionError as error:
        yield "partition", str(error)
    for daughter, inside in zip(daughters, cells, strict=True):
        if node.split != step.split or any(
            step.split.region(x) != daughter.region for x in inside.points
        ):
            yield "routing", f"the split does not send the points of node {daughter.index} there"
    if any(tree.marginals.get(plane) != cell.marginal(*plane) for plane in step.split.planes):
        yield "marginal", "the marginal (3.01) recorded at its threshold is not the sample's"
    cases: Iterable[str] = ()
    if len(boxes) == 2:
        cases = quantile_cut_cases(node.box, *boxes, axis=step.axis, p=p, measure=measure)
    if step.cases != frozenset(cases):
        yield "cases", f"it is labelled {sorted(step.cases)}, but satisfies {sorted(cases)}"
    contracts = norm(boxes, step.axis, measure) <= p * _term(node.box, step.axis, measure)
    if step.is_contracting != contracts:
        yield "contraction", f"it is {'' if contracts else 'not '}contracting, against its label"


def _standing(rule: Rule, site: Site, step: Step | None) -> tuple[int | None, Choice | None]:
    """The rank of a step or a leaf, None if it is not allowed; and the choice to go on by."""
    if step is None:
        return (0 if allows_leaf(rule, site) else None), None
    return place_among_choices(rule, site, step) or (None, Choice(step.split, step.reason))


def _action(step: Step | None) -> str:
    return f"this {step.shape} on axis {step.axis} as '{step.reason}'" if step else "a leaf"
