"""The tables' error bounds, when the input is as wrong as its own bound allows."""

import random
from fractions import Fraction

import pytest

from partition_ref.lda.layers import Layer, Skew, cosine_layers

COUNT, ERROR, FINE = 7, 5, 200


def spoiled(means, draw):
    signs = draw.choice([[(-1) ** i for i in range(COUNT)], draw.choices([-1, 1], k=COUNT)])
    return Layer([x + ERROR * sign for x, sign in zip(means, signs, strict=True)], ERROR)


@pytest.mark.parametrize("seed", range(20))
def test_the_bounds_hold_for_the_worst_input(seed):
    draw = random.Random(seed)
    skew = Skew(draw.randint(2, 30), *(Fraction(draw.randint(0, 9), n) for n in (3, 9, 70)))
    starts = [[draw.randint(-999, 999) for _ in range(COUNT)] for _ in range(2)]
    # The tables are linear in their input, so a run with 200 more bits stands for the truth.
    exact = [Layer([x << FINE for x in means], 0) for means in starts]
    rough = [spoiled(means, draw) for means in starts]
    pairs = [
        *zip(cosine_layers(rough[0]), cosine_layers(exact[0]), strict=True),
        *zip(skew.layers(*rough), skew.layers(*exact), strict=True),
    ]
    assert len(pairs) == 2 * COUNT
    for found, true in pairs:
        gaps = [abs((x << FINE) - y) for x, y in zip(found.means, true.means, strict=True)]
        assert max(gaps) <= found.error << FINE
