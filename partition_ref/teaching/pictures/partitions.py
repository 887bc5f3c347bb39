"""A box, a partition, and a partition as it is refined (Section 2)."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from partition_ref.data.columns import Numbers, Rows
from partition_ref.errors import InputTypeError, shown
from partition_ref.exact.numbers import integer, items
from partition_ref.gordon_olshen.boxes.basic_box import Region
from partition_ref.gordon_olshen.boxes.box import as_box
from partition_ref.gordon_olshen.boxes.partition import Partition
from partition_ref.gordon_olshen.trees.tree import DecisionTree
from partition_ref.teaching.pictures.canvas import Picture, Target, axes_given, canvas, check_panels
from partition_ref.teaching.pictures.panels import draw_stages
from partition_ref.teaching.pictures.scene import Data, Stage, deepest_round, rounds_of, stage_of
from partition_ref.teaching.pictures.view import AxisName, Slice

DEFAULT_PANELS = 6


def box(
    region: Region,
    X: Rows = None,
    y: Any = None,
    *,
    axes: Iterable[AxisName] | None = None,
    at: Slice = None,
    to_scale: bool | None = None,
    ax: Target = None,
) -> Picture:
    """A box with its subsides, and the edges and corners that it holds. See `partition`.

    `region` is a `BasicBox` or a `Box`.

    >>> from partition_ref import BasicBox, plot
    >>> picture = plot.box(BasicBox(a=(0, 0), b=(2, 1), r=(1, 2)))
    """
    whole = as_box(region)
    stage = Stage("A box (2.06)" if whole.subsides else "A basic box (2.01)", [whole], [""], [None])
    data = Data.of(X, y, None, len(whole.axes))
    return draw_stages(canvas(ax, _size(5.2, 4.6, data)), [stage], data, axes, at, to_scale)


def partition(
    subject: DecisionTree[Any] | Partition,
    X: Rows = None,
    y: Any = None,
    *,
    axes: Iterable[AxisName] | None = None,
    at: Slice = None,
    depth: int | None = None,
    to_scale: bool | None = None,
    numbers: Numbers | None = None,
    ax: Target = None,
) -> Picture:
    """A partition or a tree's leaves, showing which box owns each edge and corner, with the data.

    `axes` are the two to draw, by default those most cut. `at` maps others to the values of the
    slice, by default the data's medians; a point is drawn only if it lies over its own box. A
    tree stops at `depth`, or where its boxes become too many. Unless `to_scale` is given, an axis
    is stretched, and says so, if a box would be too thin to see.
    `subject` is the partition or the tree.

    >>> from partition_ref import fit, iris, plot
    >>> picture = plot.partition(fit(*iris()), *iris(), axes=["petal length", "petal width"])
    """
    if isinstance(subject, DecisionTree):
        last = deepest_round(subject) if depth is None else integer(depth, "depth", least=0)
        stage, data = rounds_of(subject, [last])[0], Data.of_tree(subject, X, y, numbers)
    elif isinstance(subject, Partition) and depth is None:
        stage = stage_of(subject, "A partition (2.08)")
        data = Data.of(X, y, numbers, len(subject.domain.axes))
    else:
        raise InputTypeError(f"{shown(subject)} is neither a tree nor, without depth, a partition")
    return draw_stages(canvas(ax, _size(7.2, 5.6, data)), [stage], data, axes, at, to_scale)


def refinement(
    subject: DecisionTree[Any] | Iterable[Partition],
    X: Rows = None,
    y: Any = None,
    *,
    rounds: Iterable[int] | None = None,
    axes: Iterable[AxisName] | None = None,
    at: Slice = None,
    to_scale: bool | None = None,
    numbers: Numbers | None = None,
    ax: Target = None,
) -> Picture:
    """A tree's partitions round by round (4.01a), or any list of partitions. See `partition`.

    Round 0 is the whole space. By default up to six rounds are shown, or one on each of `ax`.
    `subject` is the tree or the list, and `rounds` chooses the rounds to show.

    >>> from partition_ref import fit, iris, plot
    >>> len(plot.refinement(fit(*iris()), rounds=[0, 1]).panels)
    2
    """
    if isinstance(subject, DecisionTree):
        chosen = _chosen_rounds(rounds, subject.depth, deepest_round(subject), ax)
        stages, data = rounds_of(subject, chosen, brief=True), Data.of_tree(subject, X, y, numbers)
    else:
        given = items(subject, "the partitions")
        if not (given and all(isinstance(x, Partition) for x in given)):
            raise InputTypeError(f"{shown(subject)} is neither a tree nor a list of partitions")
        last = len(given) - 1
        stages = [stage_of(given[j], f"Round {j}") for j in _chosen_rounds(rounds, last, last, ax)]
        for other in given:
            given[0].domain.comparable(other.domain, "a later partition")
        data = Data.of(X, y, numbers, len(given[0].domain.axes))
    size = _size(3.7, 3.5, data) if stages[1:] else _size(7.2, 5.6, data)
    picture = canvas(ax, size, len(stages), across=2 if len(stages) == 4 else 3)
    return draw_stages(picture, stages, data, axes, at, to_scale)


def _chosen_rounds(rounds: Iterable[int] | None, last: int, reach: int, ax: Target) -> list[int]:
    """The given rounds, checked against the `last` one; or else rounds spread from 0 to `reach`."""
    if rounds is None:
        steps = min(reach, (DEFAULT_PANELS if ax is None else len(axes_given(ax))) - 1)
        rounds = [reach * i // steps for i in range(steps)] + [reach]
    chosen = [integer(j, "a round", least=0, most=last) for j in items(rounds, "rounds")]
    check_panels(len(chosen), "rounds")
    return chosen


def _size(width: float, height: float, data: Data) -> tuple[float, float]:
    """A space of one dimension needs only a strip."""
    return width, height if len(data.names) > 1 else 2.5
