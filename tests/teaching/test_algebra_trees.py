"""What notes 4, 5 and 13 prove of every tree, on seeded samples full of ties."""

from fractions import Fraction

import pytest

import partition_ref as pr
from partition_ref.exact.draws import Draws


def sample(seed):
    draws = Draws(seed)
    d, n = draws.between(1, 3), draws.between(8, 30)
    rows = [[draws.choice([0, 1, 1, 1, 1, 1, 1, 2]) for _ in range(d)] for _ in range(n)]
    return rows, ["F", "G", *(draws.choice("FGG") for _ in range(n - 2))]


@pytest.mark.parametrize("rule", [pr.Rule1, pr.Rule2])
@pytest.mark.parametrize("m", [0, 1])
def test_a_live_axis_contracts_once_in_every_m_plus_d_steps(rule, m):
    owed = 0
    for seed in range(25):
        tree = pr.fit(*sample(seed), rule(k=2, m=m))
        for axis in pr.certificate(tree).axes:
            for leaf in tree.leaves:
                if leaf.box.a[axis.axis] < leaf.box.b[axis.axis]:
                    owed += (least := leaf.depth // (m + len(tree.axes)))
                    assert axis.contracting_steps[leaf.index] >= least
    assert owed


def test_the_form_of_rule_2s_boxes_and_the_mass_that_it_isolates():
    shapes = set()
    for seed in range(40):
        tree = pr.fit(*sample(seed), pr.Rule2(k=2, m=0))
        for node in tree.nodes:
            core = node.box.core
            assert all(
                a == b or r in (0, 2) for a, b, r in zip(core.a, core.b, core.r, strict=True)
            )
            for subside in node.box.subsides:
                assert subside.dimension == core.dimension - 1
                assert subside.is_disjoint_from(core)
            if node.step:
                shapes.add(node.step.shape)
                assert node.step.is_contracting
                if node.step.shape == "isolation":
                    daughters = [tree.nodes[child] for child in node.children]
                    assert any(2 * x.mass > node.mass and not x.box.dimension for x in daughters)
    assert shapes == {"cut", "peel", "slab", "slice", "isolation"}


def test_the_share_that_an_aid_cut_leaves():
    v, shares = Fraction(1, 8), []
    for seed in range(25):
        tree = pr.fit(*sample(seed), pr.Rule4(k=2, v=v))
        cuts = [node for node in tree.nodes if node.step and node.step.reason == "best"]
        least = v * min(tree.root.counts) / tree.root.counts.total
        assert len(cuts) <= 1 / v
        shares += [
            Fraction(tree.nodes[child].counts.total, node.counts.total) / least
            for node in cuts
            for child in node.children
        ]
    assert min(shares) >= 1
