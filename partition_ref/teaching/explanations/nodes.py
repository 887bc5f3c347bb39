"""Why a node votes as it does, why it was cut, and which cuts it chose among."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from partition_ref.criteria.criterion import TwoClassCriterion
from partition_ref.criteria.scores import Gap, ks_distance, scored_gaps
from partition_ref.measures.empirical import Counts
from partition_ref.rules.node import GrownNode, Step, tally
from partition_ref.rules.replay import allowed_choices, plain_cell, site_at
from partition_ref.rules.rule import Rule
from partition_ref.rules.site import REASONS, Choice, Site
from partition_ref.rules.tree import Tree
from partition_ref.samples.columns import Numbers, Rows
from partition_ref.teaching.explanations.cuts import conditions
from partition_ref.teaching.explanations.document import Block, Math, Name, Phrase, Table
from partition_ref.teaching.explanations.notation import (
    branch,
    clauses,
    counted,
    listed,
    named_region,
    ratio,
    region,
    relation,
)

_MOST_CHOICES = 5

_FOR_F = Math("π_F l_F F(B)", r"\pi_F l_F \hat F(B)")
_FOR_G = Math("π_G l_G G(B)", r"\pi_G l_G \hat G(B)")


def lone_node(node: GrownNode) -> Iterator[Block]:
    yield f"Node #{node.index} holds {node.tally}, and says {node.says}."
    yield "Its box is ", region(node.box), "."
    yield f"A node does not know its tree: explain(tree, node={node.index}) says why."


def node_in_tree(
    tree: Tree, node: GrownNode, X: Rows, y: Any, numbers: Numbers | None, rule: Rule
) -> Iterator[Block]:
    if step := node.step:
        name = Name(tree.axis_names[step.axis])
        yield f"Node #{node.index} is cut on ", name, f". The reason: {REASONS[step.reason]}."
    else:
        yield f"Node #{node.index} is a leaf, and says ", Name(tree.label(node.says)), "."
    yield (
        f"It holds {node.tally}. Its box is: ",
        named_region(node.box, tree.axis_names),
        ".",
    )
    yield from _step(tree, node, step) if step else vote(tree, node)
    if X is not None:
        yield from _what_the_rule_saw(tree, node, site_at(tree, node, X, y, numbers, rule), rule)
    else:
        yield "Give the training sample, as X= and y=, to see what the rule chose among."


def vote(tree: Tree, node: GrownNode) -> Iterator[Block]:
    """The two sides of (5.01)."""
    for_f, for_g = map(ratio, tree.weighing.sides(node.counts))
    outcome = "A tie goes to G" if node.is_tied else f"The greater is {node.says}'s"
    sides = _FOR_F, " = ", for_f, " against ", _FOR_G, " = ", for_g
    yield "The vote (5.01) sets ", sides, f". {outcome}: ", Name(tree.label(node.says)), "."


def _step(tree: Tree, node: GrownNode, step: Step) -> Iterator[Block]:
    family = [node, *(tree.nodes[child] for child in node.children)]
    widths = [tree.width(x, step.axis) for x in family]
    places = ["", *(branch(step.split, x.region, tree.axis_names) for x in family[1:])]
    rows = [
        (f"#{x.index}", place, x.tally, ratio(x.mass), ratio(width))
        for x, place, width in zip(family, places, widths, strict=True)
    ]
    yield Table(("node", "branch", "points", "mass", "width"), rows)
    kind = f"a quantile cut by {clauses(step.cases)}" if step.cases else "no quantile cut"
    effect = "contracts" if step.is_contracting else "does not contract"
    yield (
        "With p = ",
        ratio(tree.parameters.p),
        f" this {step.shape} is {kind}, and {effect} the axis.",
    )
    if verdict := tree.weighed.verdict([x.index for x in family], step.axis, tree.parameters.p):
        yield from conditions(verdict)


def _what_the_rule_saw(tree: Tree, node: GrownNode, site: Site, rule: Rule) -> Iterator[Block]:
    names, k = tree.axis_names, site.parameters.k
    if site.is_final:
        why = f"it has under k = {k} points" if site.size < k else "its box is a single point"
        yield f"No rule cuts it, since {why} (4.03b)."
        return
    if "m" in rule.settings:
        waits = [(Name(names[i]), f" {site.depth - site.last[i]}") for i in site.live_axes]
        yield f"An axis is due after m = {site.parameters.m} steps. Waited: ", listed(waits), "."
    if (criterion := rule.split_criterion) and site.has_criterion:
        yield from _candidates(site, criterion.with_costs(tree.costs), names)
    elif criterion:
        yield f"The criterion is absent: {REASONS['absent']}."
    yield from _choices(node, site, rule, names)


def _candidates(
    site: Site, criterion: TwoClassCriterion, names: tuple[str, ...]
) -> Iterator[Block]:
    cell = plain_cell(site)
    scored = list(scored_gaps(cell.points, cell.terms, criterion.score))
    # The sort is stable, so equal scores stay in the order that breaks their tie.
    scored.sort(key=lambda pair: pair[1], reverse=not criterion.less_is_better)
    best = {(x.axis, x.threshold) for x in cell.best_candidates(criterion)}
    cuts = counted(len(scored), "candidate cut")
    winners = "One is best" if len(best) == 1 else f"{len(best):,} tie exactly for the best"
    yield f"It has {cuts}, ranked by {criterion.seeks}. {winners}."

    profiles = cache(cell.profile)

    def left_of(gap: Gap) -> Counts:
        return profiles(gap.axis).left_of(gap.last_left)

    rows = (
        (
            relation(names[gap.axis], "<=", gap.last_left),
            tally(left_of(gap)),
            ratio(ks_distance(left_of(gap), cell.counts)),
            ratio(score),
            "best" if (gap.axis, gap.last_left) in best else "",
        )
        for gap, score in scored
    )
    yield Table(("cut", "on the left", "K-S distance", "score", ""), rows, len(scored))


def _choices(node: GrownNode, site: Site, rule: Rule, names: tuple[str, ...]) -> Iterator[Block]:
    allowed: dict[Choice, None] = {}  # Tied candidates can each lead to the same quantile cut.
    for choice in allowed_choices(rule, site):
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
        (branch(split, 0, names), REASONS[reason], "taken" if split == taken else "")
        for split, reason, _ in islice(allowed, _MOST_CHOICES)
    ]
    yield Table(("lower daughter", "why", ""), rows)
