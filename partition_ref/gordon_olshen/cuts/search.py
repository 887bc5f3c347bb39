"""`quantile_cut`: the paper's construction, and where subsides defeat it, our exhaustive search."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, product

from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.numbers import Number, number_text
from partition_ref.gordon_olshen.boxes.basic_box import Region, narrow
from partition_ref.gordon_olshen.boxes.box import as_box
from partition_ref.gordon_olshen.boxes.interval import (
    Interval,
    Relation,
    ends_and_midpoints,
)
from partition_ref.gordon_olshen.boxes.search import BoxSearch
from partition_ref.gordon_olshen.cuts.cases import quantile_level
from partition_ref.gordon_olshen.cuts.construction import (
    MOST_MEDIAN_BISECTIONS,
    Construction,
    QuantileCut,
)
from partition_ref.gordon_olshen.cuts.division import Division
from partition_ref.gordon_olshen.measures.measure import Measure, as_measure


class NoQuantileCutError(InputError):
    """No two boxes are a quantile cut (3.02) of this one. That takes a box with subsides.

    >>> from partition_ref import BasicBox, Box, DiscreteMeasure, quantile_cut
    >>> box = Box(BasicBox((0, 0), (2, 2), (1, 3)), [BasicBox((2, 0), (2, 1), (3, 3))])
    >>> quantile_cut(box, axis=0, p="3/4", measure=DiscreteMeasure({(2, 0): 1}))
    Traceback (most recent call last):
    partition_ref.gordon_olshen.cuts.search.NoQuantileCutError: no two boxes are ...
    """

    code = "no-quantile-cut"


def quantile_cut(box: Region, *, axis: int, p: Number, measure: Measure) -> QuantileCut:
    """An i-th p-quantile cut of the box (3.02).

    A box that is flat on the axis is cut into itself twice (3.05). Any other is cut at its least
    median, or where that is no atom, at the first midpoint of a bisection toward it that gives
    (3.03). The tie rule: (3.03) before (3.04), then the more even masses, then ≤ before <.
    Where subsides spoil those cuts, other planes are tried, and then every other pair of daughters.
    `NoQuantileCutError` is a proof that there is none; `WorkLimitError` leaves that open.

    >>> from partition_ref import BasicBox, DiscreteMeasure, quantile_cut
    >>> H = DiscreteMeasure({("1/4",): "1/2", ("3/4",): "1/2"})
    >>> cut = quantile_cut(BasicBox.unit_cube(1), axis=0, p="3/4", measure=H)
    >>> print(*cut.daughters, sorted(cut.cases))
    [0, 0.25] (0.25, 1] ['3.03', '3.04']
    """
    box = as_box(box)
    search = _Search(box, box.checked_axis(axis), quantile_level(p), as_measure(measure))
    return search.identity() or search.at_median() or search.anywhere()


class _Search(Construction):
    def anywhere(self) -> QuantileCut:
        """Try each atom, each end of a piece, and a place between each two of those.

        Between two neighbouring places no shape changes, nor any discrete mass or width.
        """
        a, b = self.box.a[self.axis], self.box.b[self.axis]
        atoms = [t for t in self.measure.marginal_atoms(self.axis) if a < t < b]
        ends = [end.value for piece in self.box.pieces for end in piece.side(self.axis)]
        places, is_discrete = ends_and_midpoints([*atoms, *ends]), self._is_discrete()
        for t in chain(places, () if is_discrete else self._beside_median()):
            for cut in self._cuts_at(t):
                return cut
        search, is_proved = BoxSearch(), is_discrete
        for t in places:
            division = Division(self.box, self.axis, t, self.p, self.measure, search)
            if daughters := division.daughters():
                plane = Interval.where("=", t)
                in_lower, in_upper = (narrow(part.pieces, self.axis, plane) for part in daughters)
                relation: Relation | None = "<=" if not in_upper else None if in_lower else "<"
                return self._judged(relation, t, daughters)
            is_proved &= division.is_exhaustive
        if not is_proved:
            raise WorkLimitError(
                "found no quantile cut, though one may exist: only a discrete measure can be "
                "searched in full. Try a larger `p`: at 1/2 the median may be irrational"
            )
        raise NoQuantileCutError(
            f"no two boxes are a quantile cut of {self.box} on axis {self.axis} with p = "
            f"{number_text(self.p)}; the remark after (3.05) that some always are is true of "
            "basic boxes"
        )

    def _beside_median(self) -> Iterator[Fraction]:
        """Where subsides spoil the cut at a median atom, the most even cuts are next to it."""
        if (atom := self._median_atom()) is not None:
            for halvings, side in product(range(MOST_MEDIAN_BISECTIONS), (-1, 1)):
                yield atom + Fraction(side, 2**halvings)

    def _is_discrete(self) -> bool:
        """Whether the marginal on this axis is all atoms."""
        jumps = self.measure.marginal_atoms(self.axis)
        return sum(self._mass_where("=", t, self.measure.space) for t in jumps) == 1
