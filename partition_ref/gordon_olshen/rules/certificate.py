"""What one tree shows of the quantities in Lemma (3.09) and Proposition (4.01)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

from partition_ref.exact.functions import sqrt
from partition_ref.exact.numbers import fraction_text, printable
from partition_ref.exact.real import Real
from partition_ref.gordon_olshen.rules.node import GrownNode
from partition_ref.gordon_olshen.rules.tree import Tree, as_tree
from partition_ref.gordon_olshen.trees.norms import splits_above

CAVEAT = (
    "One finite tree cannot show an asymptotic claim. These are the values, at one n, of "
    "quantities whose limits Proposition (4.01) is about."
)


class Shares(NamedTuple):
    """The lower daughter's share of a quantile cut's mass (3.21) and of its width (3.22)."""

    v: Fraction
    w: Fraction


class Bounds(NamedTuple):
    """Two bounds on the norm, for one m."""

    m: int
    finite: Fraction
    """pᵐ + Ĥ(leaves with under m contracting steps), which always holds."""
    paper: Fraction
    """(3.10) without its remainder: pᵐ Ĥ(M) + Ĥ(Mᶜ)/(1 − p)."""
    mass_with_m_cuts: Fraction
    """Ĥ(M), where M is the leaves with at least m quantile cuts: the quantity in (4.01e).

    Only steps on this axis count, not the cuts (3.05) that a flat box could take without end.
    """


@dataclass(frozen=True)
class AxisCertificate:
    """One axis of a tree. The mappings go by a node's position in the tree."""

    axis: int
    norms_by_round: tuple[Fraction, ...]
    """The norm of each of `tree.partitions()`."""
    quantile_cuts: Mapping[int, int]
    """For each leaf, how many steps above it are quantile cuts on this axis."""
    contracting_steps: Mapping[int, int]
    """For each leaf, m(B): how many steps above it contract this axis."""
    lemma_sum: Fraction
    """Σ w(B) Ĥ(B) p^(−m(B)), which the finite form of Lemma (3.09) keeps at or below 1."""
    bounds: tuple[Bounds, ...]
    """For m from 0 to the largest m(B)."""
    shares: Mapping[int, Shares]
    """For each node that has a quantile cut on this axis."""

    @property
    def norm(self) -> Fraction:
        """The quantity in (4.01e′)."""
        return self.norms_by_round[-1]

    @property
    def best_bounds(self) -> Bounds:
        return min(self.bounds, key=lambda bounds: bounds.finite)


@dataclass(frozen=True)
class Certificate:
    """The quantities of Lemma (3.09) and Proposition (4.01) for one tree, axis by axis."""

    tree: Tree
    axes: tuple[AxisCertificate, ...]
    mass_above_k: Fraction
    """Ĥ{x : #(B(x)) > k}, the quantity in (4.01c)."""
    k_prime: Real
    """n^(1/4) k^(1/2), which the argument after (4.03e) puts in the place of k."""
    mass_above_k_prime: Fraction

    def stopping_times(self, leaf: int, axis: int) -> tuple[int, ...]:
        """L₁, L₂, … (3.18) in a leaf: each j at which a quantile cut divides its box of Q⁽ʲ⁾.

        Q⁽¹⁾ is {ℝᵈ}. L₀ is 0 (3.17), and every time after these is n.
        """
        *above, _ = self.tree.lineage(self.tree.nodes[leaf])
        return tuple(node.depth + 1 for node in above if node.index in self.axes[axis].shares)

    def __str__(self) -> str:
        lines = [
            f"(4.01c) mass in leaves with over k = {self.tree.parameters.k} points: "
            f"{fraction_text(self.mass_above_k)}; with over k' = {self.k_prime}: "
            f"{fraction_text(self.mass_above_k_prime)}"
        ]
        for name, axis in zip(self.tree.axis_names, self.axes, strict=True):
            m, *best = axis.best_bounds
            finite, paper, with_cuts = map(fraction_text, best)
            cuts, steps = axis.quantile_cuts.values(), axis.contracting_steps.values()
            lines += [
                f"{printable(name)}: norm (4.01e') {fraction_text(axis.norm)}",
                f"  per leaf: {min(cuts)} to {max(cuts)} quantile cuts, "
                f"{min(steps)} to {max(steps)} contracting steps",
                f"  at m = {m}: finite bound {finite}, bound (3.10) {paper}, (4.01e) {with_cuts}",
            ]
        return "\n".join([*lines, CAVEAT])


def certificate(tree: Tree) -> Certificate:
    """The norms, cuts and bounds of a tree on each axis, in fractions.

    One finite tree cannot show an asymptotic claim: these are values at one n.

    >>> from partition_ref import Rule3, certificate, fit
    >>> axis = certificate(fit([[1], [2], [3], [4]], "FGFG", Rule3(k=2, p="1/2"))).axes[0]
    >>> print(*axis.norms_by_round, "with bound", axis.best_bounds.finite)
    1 1/2 1/4 with bound 1/4
    """
    n, k = as_tree(tree).root.counts.total, tree.parameters.k
    return Certificate(
        tree=tree,
        axes=tuple(_axis_certificate(tree, axis) for axis in tree.axes),
        mass_above_k=_total(leaf.mass for leaf in tree.leaves if leaf.counts.total > k),
        k_prime=sqrt(sqrt(n) * k),
        mass_above_k_prime=_total(
            leaf.mass for leaf in tree.leaves if leaf.counts.total**4 > n * k**2
        ),
    )


def _axis_certificate(tree: Tree, axis: int) -> AxisCertificate:
    p = tree.parameters.p
    terms = [tree.width(node, axis) * node.mass for node in tree.nodes]
    changes = [Fraction(0)] * tree.depth
    for node in tree.nodes:
        if node.children:
            changes[node.depth] += _total(terms[i] for i in node.children) - terms[node.index]
    cuts_above = splits_above(tree, axis, lambda node: bool(node.step.cases))
    steps_above = splits_above(tree, axis, lambda node: node.step.is_contracting)
    cuts, steps = ({x.index: n[x.index] for x in tree.leaves} for n in (cuts_above, steps_above))
    most = max(steps.values())
    few_cuts, few_steps = (_mass_below(tree, counts, most) for counts in (cuts, steps))
    return AxisCertificate(
        axis=axis,
        norms_by_round=tuple(accumulate(changes, initial=terms[0])),
        quantile_cuts=cuts,
        contracting_steps=steps,
        lemma_sum=_total(terms[leaf] / p**m for leaf, m in steps.items()),
        bounds=tuple(
            Bounds(m, p**m + few_steps[m], p**m * (1 - few) + few / (1 - p), 1 - few)
            for m, few in enumerate(few_cuts)
        ),
        shares={
            node.index: _shares(tree, node, axis)
            for node in tree.nodes
            if node.step and node.step.axis == axis and node.step.cases
        },
    )


def _mass_below(tree: Tree, counts: Mapping[int, int], most: int) -> list[Fraction]:
    """For m from 0 to `most`, the mass of the leaves whose count is under m."""
    mass_at: dict[int, Fraction] = defaultdict(Fraction)
    for leaf, count in counts.items():
        mass_at[count] += tree.nodes[leaf].mass
    return list(accumulate((mass_at[m] for m in range(most)), initial=Fraction(0)))


def _shares(tree: Tree, node: GrownNode, axis: int) -> Shares:
    """The paper takes a share of nothing to be 0. A box that is cut always has mass."""
    lower, width = tree.nodes[node.children[0]], tree.width(node, axis)
    return Shares(lower.mass / node.mass, width and tree.width(lower, axis) / width)


def _total(values: Iterable[Fraction]) -> Fraction:
    return sum(values, Fraction(0))
