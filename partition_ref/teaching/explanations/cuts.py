"""Why two boxes are a quantile cut of a third, or are not (Section 3); and a criterion's ties."""

from collections.abc import Iterator

from partition_ref.boxes.basic_box import Region
from partition_ref.criteria.scores import BestCuts
from partition_ref.cuts.cases import CASES, CutVerdict, quantile_cut_verdict
from partition_ref.cuts.construction import QuantileCut
from partition_ref.errors import InputError
from partition_ref.exact.numbers import Number
from partition_ref.exact.text import number_text
from partition_ref.measures.measure import Measure
from partition_ref.teaching.explanations.document import Block, Math, Table
from partition_ref.teaching.explanations.notation import (
    clauses,
    counted,
    number,
    ratio,
    region,
    relation,
)

_BOXES = [Math(f"B{i}", f"B_{i}") for i in (1, 2, 3)]


def cut_verdict(verdict: CutVerdict) -> Iterator[Block]:
    kind = f"{number_text(verdict.p)}-quantile cut on axis {verdict.axis}"
    cases = verdict.cases
    yield f"This is a {kind}, by {clauses(cases)}." if cases else f"This is no {kind} (3.02)."
    boxes = zip(_BOXES, verdict.boxes, verdict.masses, verdict.widths, strict=True)
    rows = [(name, region(box), number(mass), number(width)) for name, box, mass, width in boxes]
    yield Table(("box", "set", "mass", "width"), rows)
    yield from conditions(verdict)


def conditions(verdict: CutVerdict) -> Iterator[Block]:
    """Each lettered condition, and what follows for each of the three cases."""
    holds = verdict.conditions
    yield "Each condition:"
    rows = [(f"({c})", "holds" if holds[c] else "fails", verdict.reason(c)) for c in holds]
    yield Table(("condition", "verdict", "why"), rows)
    for case, needs in CASES.items():
        broken = [label for label in needs if not holds[label]]
        yield f"Case ({case}) fails on {clauses(broken)}." if broken else f"Case ({case}) holds."


def quantile_cut(
    cut: QuantileCut,
    *,
    box: Region | None = None,
    p: Number | None = None,
    measure: Measure | None = None,
) -> Iterator[Block]:
    place = relation(f"x{cut.axis}", cut.relation or "=", cut.threshold)
    opening = "The cut at " if cut.relation else "The cut that divides the plane "
    yield opening, place, f" satisfies {clauses(cut.cases)}."
    if box is not None and p is not None and measure is not None:
        verdict = quantile_cut_verdict(box, *cut.daughters, axis=cut.axis, p=p, measure=measure)
        yield from cut_verdict(verdict)
    elif box is None and p is None and measure is None:
        lower, upper = map(region, cut.daughters)
        yield "Its daughters are ", lower, " and ", upper, "."
        yield "Give box=, p= and measure= to see each condition with its numbers."
    else:
        raise InputError("to judge a cut, give all of box, p and measure")


def best_cuts(best: BestCuts) -> Iterator[Block]:
    yield "The best score is ", ratio(best.score), f", at {counted(len(best.cuts), 'cut')}."
    rows = ((gap.axis, number(gap.last_left), number(gap.first_right)) for gap in best.cuts)
    yield Table(("axis", "last on the left", "first on the right"), rows, len(best.cuts))
    if len(best.cuts) > 1:
        yield "The tie is exact. The rules take the first: the lowest axis, then the lowest value."
