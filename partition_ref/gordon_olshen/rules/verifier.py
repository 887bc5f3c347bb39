"""Recheck a tree against its sample, with the literal definitions and none of the fast path."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from partition_ref.data.columns import Numbers, Rows
from partition_ref.exact.numbers import Number, fraction_text
from partition_ref.exact.planning import Progress
from partition_ref.gordon_olshen.boxes.basic_box import BasicBox
from partition_ref.gordon_olshen.boxes.box import Box, is_partition
from partition_ref.gordon_olshen.cuts.cases import quantile_cut_cases
from partition_ref.gordon_olshen.cuts.norm import norm
from partition_ref.gordon_olshen.measures.discrete import DiscreteMeasure
from partition_ref.gordon_olshen.measures.measure import rational_mass
from partition_ref.gordon_olshen.rules.box_sample import PlainSample
from partition_ref.gordon_olshen.rules.growing import Choice, GrowingNode
from partition_ref.gordon_olshen.rules.node import GrownNode, Step
from partition_ref.gordon_olshen.rules.replay import (
    allows_leaf,
    growing_root,
    place_among_choices,
    plain_sample,
)
from partition_ref.gordon_olshen.rules.rule import Rule, as_rule
from partition_ref.gordon_olshen.rules.tree import Tree, as_tree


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

    >>> from partition_ref import Rule1, fit, verify
    >>> X = [[1], [2], [3], [4]]
    >>> tree = fit(X, "aabb", Rule1(k=3))
    >>> verify(tree, X, "aabb").ok, verify(tree, X, "abab").ok
    (True, False)
    """
    own = as_tree(tree).rule
    rule = own if rule is None else as_rule(rule)
    root = growing_root(tree, X, y, numbers, rule)
    faults: list[Fault] = []
    norms = [Fraction(0) for _ in tree.axes]
    waiting, checked, is_canonical = [(tree.root, root)], 0, True
    while waiting:
        node, growing = waiting.pop()
        sample = plain_sample(growing)
        found = list(_node_faults(tree, node, growing))
        rank, choice = _rank_and_choice(rule, growing, node.step)
        if rank is None:
            found.append(("rule", f"{rule.title} does not allow {_action(node.step)} here"))
        is_canonical &= rank == 0
        if node.step and choice:
            daughters = [tree.nodes[child] for child in node.children]
            samples = [sample.within(daughter.box) for daughter in daughters]
            found += _step_faults(tree, node, node.step, sample, samples)
            for x, inside in zip(daughters[::-1], samples[::-1], strict=True):
                waiting.append((x, growing.daughter(choice, x.region, x.box, inside)))
        else:
            measure = _MeasureWithin(sample)
            norms = [total + _norm_term(node.box, i, measure) for i, total in enumerate(norms)]
        faults += (Fault(node.index, *fault) for fault in found)
        checked += 1
        if progress:
            progress(checked, len(tree.nodes))
    if tuple(norms) != tree.norms:
        faults.append(Fault(0, "norm", "the tree's norms are not those of (3.06) on this sample"))
    return Verification(tuple(faults), checked, is_canonical)


class _MeasureWithin(DiscreteMeasure):
    """Ĥₙ, for sets inside one box: only that box's points need to be looked at."""

    def __init__(self, sample: PlainSample) -> None:
        self._sample, self.dimension = sample, sample.measure.dimension
        self._counts = cache(lambda piece: sample.within(piece).counts)  # Each axis asks again.

    def basic_mass(self, piece: BasicBox) -> Fraction:
        whole = self._sample.measure
        f, g = self._counts(piece)
        return whole.prior_f * f / whole.f.size + (1 - whole.prior_f) * g / whole.g.size

    def marginal(self, axis: int, threshold: Number) -> Fraction:
        return self._sample.measure.marginal(axis, threshold)


def _norm_term(box: Box, axis: int, measure: _MeasureWithin) -> Fraction:
    return rational_mass(norm([box], axis, measure))


def _node_faults(tree: Tree, node: GrownNode, growing: GrowingNode) -> Iterator[tuple[str, str]]:
    sample = plain_sample(growing)
    if node.box != growing.box:
        yield "partition", "the root's box is not the whole space (4.03a)"
    if (node.counts, node.mass) != (sample.counts, _MeasureWithin(sample)(growing.box)):
        yield "counts", f"its box holds {sample.counts.f} F and {sample.counts.g} G (2.23)"
    for_f = tree.costs.f * sample.counts.f / sample.measure.f.size
    for_g = tree.costs.g * sample.counts.g / sample.measure.g.size
    if (node.says == "F", node.is_tied) != (for_f > for_g, for_f == for_g):
        sides = f"{fraction_text(for_f)} and {fraction_text(for_g)}"
        yield "vote", f"it says {node.says}, but the two sides of (5.01) are {sides}"


def _step_faults(
    tree: Tree, node: GrownNode, step: Step, sample: PlainSample, samples: Sequence[PlainSample]
) -> Iterator[tuple[str, str]]:
    daughters = [tree.nodes[child] for child in node.children]
    boxes, measure, p = [d.box for d in daughters], _MeasureWithin(sample), tree.parameters.p
    if not is_partition(boxes, node.box):
        yield "partition", "its daughters' boxes are no partition (2.08) of its own"
    for daughter, inside in zip(daughters, samples, strict=True):
        if node.split != step.split or any(
            step.split.region(x) != daughter.region for x in inside.points
        ):
            yield "routing", f"the split does not send the points of node {daughter.index} there"
    if any(tree.marginals.get(plane) != sample.marginal(*plane) for plane in step.split.planes):
        yield "marginal", "the marginal (3.01) recorded at its threshold is not the sample's"
    cases: Iterable[str] = ()
    if len(boxes) == 2:
        cases = quantile_cut_cases(node.box, *boxes, axis=step.axis, p=p, measure=measure)
    if step.cases != frozenset(cases):
        yield "cases", f"it is labelled {sorted(step.cases)}, but satisfies {sorted(cases)}"
    contracts = norm(boxes, step.axis, measure) <= p * _norm_term(node.box, step.axis, measure)
    if step.is_contracting != contracts:
        yield "contraction", f"it is {'' if contracts else 'not '}contracting, against its label"


def _rank_and_choice(
    rule: Rule, growing: GrowingNode, step: Step | None
) -> tuple[int | None, Choice | None]:
    """The rank of a step or a leaf, None if it is not allowed; and the choice to go on by."""
    if step is None:
        return (0 if allows_leaf(rule, growing) else None), None
    return place_among_choices(rule, growing, step) or (None, Choice(step.split, step.reason))


def _action(step: Step | None) -> str:
    return f"this {step.shape} on axis {step.axis} as '{step.reason}'" if step else "a leaf"
