"""A tree that a rule grew: its norms, its predictions, and its outline as text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

from partition_ref.data.columns import Categories, Numbers, Rows
from partition_ref.data.labels import Classes, Label
from partition_ref.data.short_text import notation_notes, short_text
from partition_ref.errors import InputTypeError, shown
from partition_ref.exact.numbers import Point, fraction_text, printable
from partition_ref.gordon_olshen.boxes.box import Box
from partition_ref.gordon_olshen.rules.features import Features
from partition_ref.gordon_olshen.rules.growing import Parameters
from partition_ref.gordon_olshen.rules.node import GrownNode, NodeRecord, build_nodes
from partition_ref.gordon_olshen.rules.rule import Rule
from partition_ref.gordon_olshen.scores.costs import Costs, Vote, Weighing
from partition_ref.gordon_olshen.trees.norms import WeighedBoxes
from partition_ref.gordon_olshen.trees.split import Plane
from partition_ref.gordon_olshen.trees.tree import DecisionTree

_DEEPEST_INDENT = 24


@dataclass(frozen=True, repr=False)
class Tree(DecisionTree[GrownNode]):
    """What `fit` returns. `nodes` is flat and depth first, with the lower daughter first.

    >>> from partition_ref import Rule1, fit
    >>> tree = fit([[1], [2], [3], [4]], "aabb", Rule1(k=3))
    >>> tree.predict([[2], ["2.01"]]), tree.norms
    (['a', 'b'], (Fraction(1, 2),))
    """

    rule: Rule
    costs: Costs
    classes: Classes
    features: Features
    marginals: Mapping[Plane, Fraction] = field(hash=False)
    """Ĥᵢ(t) at each threshold, from which the widths follow without the sample."""
    is_merged: bool = False

    @property
    def title(self) -> str:
        return self.rule.title

    @property
    def axis_names(self) -> tuple[str, ...]:
        """The raw axes, then the fictitious ones."""
        return self.features.axis_names

    @property
    def parameters(self) -> Parameters:
        return self.rule.parameters(self.root.counts.total, len(self.axes))

    @property
    def weighing(self) -> Weighing:
        return Weighing(self.costs, self.root.counts)

    def label(self, says: Vote) -> Label:
        return self.classes.f if says == "F" else self.classes.g

    def categories(self, axis: int) -> Categories:
        readings = self.features.readings
        return readings[axis].categories if axis < len(readings) else ()

    def points(self, X: Rows, numbers: Numbers | None = None) -> list[Point]:
        return self.features.points(X, numbers)

    @cached_property
    def boxes(self) -> Mapping[int, Box]:
        return {node.index: node.box for node in self.nodes}

    @cached_property
    def weighed(self) -> WeighedBoxes:
        """The boxes under the empirical mixture (2.22)."""
        masses = {node.index: node.mass for node in self.nodes}
        return WeighedBoxes(self.boxes, masses, self.marginals.__getitem__)

    def width(self, node: GrownNode, axis: int) -> Fraction:
        """Ĥᵢ(b(B)) − Ĥᵢ(a(B))."""
        return self.weighed.width(node.index, axis)

    @cached_property
    def norms(self) -> tuple[Fraction, ...]:
        """The norm (3.06) of the leaves on each axis, under the empirical mixture."""
        return tuple(self.weighed.norm((x.index for x in self.leaves), i) for i in self.axes)

    def apply(self, X: Rows, *, numbers: Numbers | None = None) -> list[int]:
        """Each row's leaf, as a position in `nodes`.

        A row reaches the same leaf as text and as the nearest doubles; where the tree cannot tell
        which leaf that is, it refuses. `numbers="exact"` takes every value at its word.
        """
        return self.features.route(X, self, numbers)

    def predict(self, X: Rows, *, numbers: Numbers | None = None) -> list[Label]:
        """Each row's label, by its leaf's vote (5.01)."""
        leaves = self.apply(X, numbers=numbers)
        labels = {leaf: self.label(self.nodes[leaf].says) for leaf in set(leaves)}
        return list(map(labels.__getitem__, leaves))

    def density_ratios(self, X: Rows, *, numbers: Numbers | None = None) -> list[Fraction | None]:
        """Each row's estimate of dF/dH (2.33); None in an empty leaf."""
        return [self.nodes[leaf].density_ratio for leaf in self.apply(X, numbers=numbers)]

    def merged(self) -> Tree:
        """The same classifier without its gratuitous splits, those whose leaves all vote alike.

        See the remark after (1.07). The view has fewer cuts, so its norms may be larger.
        """
        votes = [{node.says} for node in self.nodes]
        for node in reversed(self.nodes):
            votes[node.index].update(*(votes[child] for child in node.children))
        return replace(self.pruned(lambda node: len(votes[node.index]) == 2), is_merged=True)

    def pruned(self, keeps_split: Callable[[GrownNode], bool]) -> Tree:
        """This tree with only some of its splits, and nothing below the others."""
        records: list[NodeRecord] = []
        kept: dict[int | None, int | None] = {None: None}
        for node in self.nodes:
            if node.parent in kept:
                action = None
                if node.step and keeps_split(node):
                    kept[node.index], action = len(records), (node.step.split, node.step.reason)
                records.append(
                    NodeRecord(kept[node.parent], node.region, node.box, node.counts, action)
                )
        planes = [plane for r in records if r.action for plane in r.action[0].planes]
        marginals = {plane: self.marginals[plane] for plane in planes}
        nodes = build_nodes(records, marginals, self.weighing, self.parameters.p)
        return replace(self, nodes=nodes, marginals=marginals)

    @property
    def heading(self) -> str:
        """The rule, with the settings that it used."""
        rule = self.rule
        numbers = (name for name in self.parameters._fields if name in rule.settings)
        settings = [f"{name} = {fraction_text(rule.settings[name])}" for name in numbers]
        if rule.settings.get("q2"):
            settings.append("Rule 2's quantile cut")
        if self.costs.f != self.costs.g and "criterion" in rule.settings:
            settings.append(f"criterion {rule.settings['criterion']}")
        merged = "; gratuitous splits merged" if self.is_merged else ""
        return f"{rule.title} with {', '.join(settings)}{merged}"

    def _outline(self) -> Iterator[str]:
        """The rule, the classes, a line per node, and the norms. No threshold is rounded."""
        names, costs, weights = [printable(name) for name in self.axis_names], self.costs, ""
        if costs != Costs.of():
            prior, loss_f, loss_g = map(fraction_text, (costs.prior_f, costs.loss_f, costs.loss_g))
            weights = f"; prior of F {prior}, losses {loss_f} and {loss_g}"
        yield self.heading
        yield f"F is {printable(self.classes.f)}, G is {printable(self.classes.g)}{weights}"
        for name, categories in self.features.ordered.items():
            yield f"{printable(name)} is ordered: {' < '.join(map(printable, categories))}"
        lines = [self._line(node, names) for node in self.nodes]
        yield from notation_notes(" ".join(lines))
        yield from lines
        norms = zip(names, map(fraction_text, self.norms), strict=True)
        yield "Norms (3.06): " + ", ".join(f"{name} {norm}" for name, norm in norms)

    def _line(self, node: GrownNode, names: list[str]) -> str:
        indent = "  " * min(node.depth, _DEEPEST_INDENT)
        indent += f"(depth {node.depth}) " if node.depth > _DEEPEST_INDENT else ""
        split = self.split_above(node)
        branch = ", or ".join(
            " and ".join(f"{names[i]} {sign} {self._value(i, t)}" for (i, t), sign in term)
            for term in (split.conditions(node.region) if split else ())
        )
        outcome = f" -> {printable(self.label(node.says))}{node.tie_note}"
        if step := node.step:
            cases = "".join(f" ({case})" for case in sorted(step.cases))
            outcome = f"; {step.shape} [{step.reason}]{cases}"
        return f"{indent}#{node.index} {branch or 'all'}: {node.tally}{outcome}"

    def _value(self, axis: int, threshold: Fraction) -> str:
        names = self.categories(axis)
        return printable(names[int(threshold)]) if names else short_text(threshold)

    def __str__(self) -> str:
        return "\n".join(self._outline())

    def __repr__(self) -> str:
        return f"<Tree of {self.title}: {len(self.leaves)} leaves, depth {self.depth}>"


def as_tree(value: object) -> Tree:
    if not isinstance(value, Tree):
        raise InputTypeError(f"tree is {shown(value)}, but must be a Tree")
    return value
