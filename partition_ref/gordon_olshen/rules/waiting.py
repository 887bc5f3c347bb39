"""How long each axis has waited for a cut, and when a rule must cut it: (1.05b) and (4.03c).

The paper asks only that every axis gets a quantile cut "occasionally but arbitrarily often". Here
an axis is due once it has waited m steps, and the axis that has waited longest goes first.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Waiting(NamedTuple):
    """For each axis, the number of steps down to a node since the last one that ended its wait.

    Every step ends the wait of its own axis, with one exception. Under Rules 1 and 2 the best cut
    ends it only if it is balanced (3.03e), since only then is it sure to be a quantile cut.

    >>> waiting = Waiting((0, 0, 0)).after(0, True).after(1, False)
    >>> waiting.steps, waiting.longest([0, 1, 2]), waiting.is_due([0, 1, 2], m=2)
    ((1, 2, 2), [1, 2], True)
    """

    steps: tuple[int, ...]

    def after(self, axis: int, ends_wait: bool) -> Waiting:
        """The waits in the daughters of a step on this axis."""
        return Waiting(
            tuple(0 if ends_wait and i == axis else n + 1 for i, n in enumerate(self.steps))
        )

    def longest(self, axes: Sequence[int]) -> list[int]:
        """Those of these axes that have waited longest."""
        most = max(self.steps[i] for i in axes)
        return [i for i in axes if self.steps[i] == most]

    def is_due(self, axes: Sequence[int], m: int) -> bool:
        """Whether one of these axes has waited m steps."""
        return any(self.steps[i] >= m for i in axes)
