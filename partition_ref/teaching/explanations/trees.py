"""A tree as a whole, a point's path to its vote, a certificate, and why a node was cut."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise
from typing import Any

from partition_ref.data.columns import Numbers, Rows
from partition_ref.data.containers import named_values, read_vector
from partition_ref.errors import InputError, counted, shown
from partition_ref.exact.numbers import rational
from partition_ref.gordon_olshen.measures.discrete import Counts
from partition_ref.gordon_olshen.rules.certificate import CAVEAT, AxisCertificate, Certificate
from partition_ref.gordon_olshen.rules.growing import REASONS, Choice, GrowingNode
from partition_ref.gordon_olshen.rules.node import GrownNode, Step, tally
from partition_ref.gordon_olshen.rules.replay import allowed_choices, growing_at, plain_sample
from partition_ref.gordon_olshen.rules.rule import Rule, as_rule
from partition_ref.gordon_olshen.rules.tree import Tree
from partition_ref.gordon_olshen.rules.verifier import Verification
from partition_ref.gordon_olshen.scores.criterion import TwoClassCriterion
from partition_ref.gordon_olshen.scores.definitions import Gap, ks_distance, scored_gaps
from partition_ref.gordon_olshen.trees.tree import axis_of
from partition_ref.teaching.explanations import norms
from partition_ref.teaching.explanations.boxes import conditions
from partition_ref.teaching.explanations.document import Block, Math, Phrase, TextTable, UserText
from partition_ref.teaching.explanations.notation import (
    branch,
    clauses,
    condition,
    coordinate,
    listed,
    named_region,
    number,
    ratio,
    region,
)

_FINITE_BOUND = Math(
    "p^m + H(leaves with under m contracting steps)",
    r"p^m + \hat H(\text{leaves with under } m \text{ contracting steps})",
)


def tree(
    fitted: Tree,
    *,
    point: Any = None,
    node: GrownNode | int | None = None,
    axis: int | str | None = None,
    X: Rows = None,
    y: Any = None,
    numbers: Numbers | None = None,
    rule: Rule | None = None,
) -> Iterator[Block]:
    if (X is None) != (y is None):
        raise InputError("give the training sample as both X and y")
    if point is not None and (node is not None or X is not None):
        raise InputError("ask about a point or about a node, and not both at once")
    if axis is not None:
        if point is not None or node is not None or X is not None:
            raise InputError("the norm on an axis needs only the tree: give no point, node or X")
        return norms.of_tree(fitted, axis_of(axis, fitted.axis_names))
    if point is not None:
        return _path(fitted, _row(fitted, point), numbers)
    if node is None and X is None:
        return _summary(fitted)
    chosen = fitted.node(0 if node is None else node)
    return _node_in_tree(fitted, chosen, X, y, numbers, as_rule(rule or fitted.rule))


def certificate(found: Certificate) -> Iterator[Block]:
    names = found.tree.axis_names
    yield "On each axis the norm (3.06) is at most ", _FINITE_BOUND, ", for every m."

    def row(axis: AxisCertificate) -> tuple[Phrase, ...]:
        steps, best = axis.contracting_steps.values(), axis.best_bounds
        span = f"{min(steps)} to {max(steps)}"
        return UserText(names[axis.axis]), ratio(axis.norm), span, best.m, ratio(best.finite)

    header = ("axis", "norm", "contracting steps per leaf", "best m", "bound")
    yield TextTable(header, map(row, found.axes), len(names))
    k, mass = found.tree.parameters.k, ratio(found.mass_above_k)
    yield f"Leaves with over k = {k} points have mass ", mass, " (4.01c)."
    yield CAVEAT


def verification(outcome: Verification) -> Iterator[Block]:
    checked = counted(outcome.nodes_checked, "node")
    yield f"The literal definitions find {counted(len(outcome.faults), 'fault')} in {checked}."
    if outcome.faults:
        rows = ((f"#{node}", check, message) for node, check, message in outcome.faults)
        yield TextTable(("node", "check", "fault"), rows, len(outcome.faults))
    elif not outcome.is_canonical:
        yield "Every step is allowed, but some are not the rule's first choice."


def _summary(tree: Tree) -> Iterator[Block]:
    leaves = counted(len(tree.leaves), "leaf", "leaves")
    yield f"{tree.heading}: {leaves}, depth {tree.depth:,}."
    yield "F is ", UserText(tree.classes.f), ", and G is ", UserText(tree.classes.g), "."
    yield from _orders(tree)
    reasons = Counter(node.step.reason for node in tree.nodes if node.step)
    for reason, count in reasons.most_common():
        yield f"{counted(count, 'step')} [{reason}]: {REASONS[reason]}."
    rows = (
        (f"#{x.index}", x.depth, _branch_to(tree, x), x.tally, _outcome(tree, x))
        for x in tree.nodes
    )
    yield TextTable(("node", "depth", "branch", "points", "outcome"), rows, len(tree.nodes))


def _orders(tree: Tree) -> Iterator[Block]:
    for name, categories in tree.features.ordered.items():
        order = listed(map(UserText, categories), " < ")
        yield UserText(name), " is ordered, with ranks from 0: ", order, "."


def _row(tree: Tree, point: Any) -> list[Any]:
    """A point's raw values in the tree's order. A mapping or a frame's row goes by name."""
    by_name = named_values(point) if tree.features.names or isinstance(point, dict) else None
    if by_name is None:
        return read_vector(point, "point")
    if missing := [name for name in tree.features.raw_names if name not in by_name]:
        raise InputError(f"the point lacks the columns {shown(missing)}, which the tree needs")
    return [by_name[name] for name in tree.features.raw_names]


def _path(tree: Tree, row: list[Any], numbers: Numbers | None) -> Iterator[Block]:
    leaf, names = tree.nodes[tree.apply([row], numbers=numbers)[0]], tree.axis_names
    x = tree.points([row], numbers)[0]
    yield f"The point reaches leaf #{leaf.index}, which says ", UserText(tree.label(leaf.says)), "."
    if moved := [
        (UserText(names[i]), " as ", number(x[i]))
        for i, v in enumerate(row)
        if not tree.categories(i) and rational(v) != x[i]
    ]:
        yield "As it did its training data, the tree reads ", listed(moved), "."

    def line(parent: GrownNode, child: GrownNode) -> tuple[Phrase, ...]:
        planes = parent.step.split.planes if parent.step else ()
        values = listed(coordinate(tree, axis, x[axis]) for axis, _ in planes)
        goes = f"#{child.index}"
        return f"#{parent.index}", values, _branch_to(tree, child), goes, child.tally

    if leaf.depth:
        rows = (line(*pair) for pair in pairwise(tree.lineage(leaf)))
        yield TextTable(("at", "its value", "satisfies", "so to", "points there"), rows, leaf.depth)
    yield from _vote(tree, leaf)


def _branch_to(tree: Tree, node: GrownNode) -> Phrase:
    split = tree.split_above(node)
    return branch(split, node.region, tree) if split else "all"


def _outcome(tree: Tree, node: GrownNode) -> Phrase:
    if node.step:
        return f"{node.step.shape} [{node.step.reason}]"
    return "says ", UserText(tree.label(node.says)), " (by a tie)" if node.is_tied else ""


_MOST_CHOICES = 5

_FOR_F = Math("π_F l_F F(B)", r"\pi_F l_F \hat F(B)")
_FOR_G = Math("π_G l_G G(B)", r"\pi_G l_G \hat G(B)")


def lone_node(node: GrownNode) -> Iterator[Block]:
    yield f"Node #{node.index} holds {node.tally}, and says {node.says}."
    yield "Its box is ", region(node.box), "."
    yield f"A node does not know its tree: explain(tree, node={node.index}) says why."


def _node_in_tree(
    tree: Tree, node: GrownNode, X: Rows, y: Any, numbers: Numbers | None, rule: Rule
) -> Iterator[Block]:
    if step := node.step:
        name = UserText(tree.axis_names[step.axis])
        yield f"Node #{node.index} is cut on ", name, f". The reason: {REASONS[step.reason]}."
    else:
        yield f"Node #{node.index} is a leaf, and says ", UserText(tree.label(node.says)), "."
    yield f"It holds {node.tally}. Its box is: ", named_region(node.box, tree), "."
    yield from _orders(tree)
    yield from _step(tree, node, step) if step else _vote(tree, node)
    if X is not None:
        yield from _what_the_rule_saw(tree, node, growing_at(tree, node, X, y, numbers, rule), rule)
    else:
        yield "Give the training sample, as X= and y=, to see what the rule chose among."


def _vote(tree: Tree, node: GrownNode) -> Iterator[Block]:
    """The two sides of (5.01)."""
    for_f, for_g = map(ratio, tree.weighing.sides(node.counts))
    outcome = "A tie goes to G" if node.is_tied else f"The greater is {node.says}'s"
    sides = _FOR_F, " = ", for_f, " against ", _FOR_G, " = ", for_g
    yield "The vote (5.01) sets ", sides, f". {outcome}: ", UserText(tree.label(node.says)), "."


def _step(tree: Tree, node: GrownNode, step: Step) -> Iterator[Block]:
    family = [node, *(tree.nodes[child] for child in node.children)]
    widths = [tree.width(x, step.axis) for x in family]
    places = ["", *(branch(step.split, x.region, tree) for x in family[1:])]
    rows = [
        (f"#{x.index}", place, x.tally, ratio(x.mass), ratio(width))
        for x, place, width in zip(family, places, widths, strict=True)
    ]
    yield TextTable(("node", "branch", "points", "mass", "width"), rows)
    kind = f"a quantile cut by {clauses(step.cases)}" if step.cases else "no quantile cut"
    effect = "contracts" if step.is_contracting else "does not contract"
    yield (
        "With p = ",
        ratio(tree.parameters.p),
        f" this {step.shape} is {kind}, and {effect} the axis.",
    )
    if verdict := tree.weighed.verdict([x.index for x in family], step.axis, tree.parameters.p):
        yield from conditions(verdict)


def _what_the_rule_saw(
    tree: Tree, node: GrownNode, growing: GrowingNode, rule: Rule
) -> Iterator[Block]:
    names, k = tree.axis_names, growing.parameters.k
    if growing.must_stop:
        why = f"it has under k = {k} points" if growing.size < k else "its box is a single point"
        yield f"No rule cuts it, since {why} (4.03b)."
        return
    if "m" in rule.settings:
        waits = [(UserText(names[i]), f" {growing.waiting.steps[i]}") for i in growing.live_axes]
        yield f"An axis is due after m = {growing.parameters.m} steps. Waited: ", listed(waits), "."
    if (criterion := rule.split_criterion) and growing.has_criterion:
        yield from _candidates(growing, criterion.with_costs(tree.costs), tree)
    elif criterion:
        yield f"The criterion is absent: {REASONS['absent']}."
    yield from _choices(node, growing, rule, tree)


def _candidates(growing: GrowingNode, criterion: TwoClassCriterion, tree: Tree) -> Iterator[Block]:
    sample = plain_sample(growing)
    scored = list(scored_gaps(sample.points, sample.terms, criterion.score))
    # The sort is stable, so equal scores stay in the order that breaks their tie.
    scored.sort(key=lambda pair: pair[1], reverse=not criterion.less_is_better)
    best = {(x.axis, x.threshold) for x in sample.best_candidates(criterion)}
    cuts = counted(len(scored), "candidate cut")
    winners = "One is best" if len(best) == 1 else f"{len(best):,} tie exactly for the best"
    yield f"It has {cuts}, ranked by {criterion.seeks}. {winners}."

    profiles = cache(sample.profile)

    def left_of(gap: Gap) -> Counts:
        return profiles(gap.axis).left_of(gap.last_left)

    rows = (
        (
            condition(tree, gap.axis, "<=", gap.last_left),
            tally(left_of(gap)),
            ratio(ks_distance(left_of(gap), sample.counts)),
            ratio(score),
            "best" if (gap.axis, gap.last_left) in best else "",
        )
        for gap, score in scored
    )
    yield TextTable(("cut", "on the left", "K-S distance", "score", ""), rows, len(scored))


def _choices(node: GrownNode, growing: GrowingNode, rule: Rule, tree: Tree) -> Iterator[Block]:
    allowed: dict[Choice, None] = {}  # Tied candidates can each lead to the same quantile cut.
    for choice in allowed_choices(rule, growing):
        allowed[choice] = None
        if len(allowed) > _MOST_CHOICES:
            break
    if not allowed:
        yield f"{rule.title} allows no step here."
        return
    some = f"first {_MOST_CHOICES} steps" if len(allowed) > _MOST_CHOICES else "steps"
    yield f"The {some} that {rule.title} allows here, in its order of preference:"
    taken = node.step and node.step.split
    rows: list[tuple[Phrase, ...]] = [
        (branch(split, 0, tree), REASONS[reason], "taken" if split == taken else "")
        for split, reason, _ in islice(allowed, _MOST_CHOICES)
    ]
    yield TextTable(("lower daughter", "why", ""), rows)
