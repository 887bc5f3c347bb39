"""Operations that find the best cut of a training sample, and the samples that trees share."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from partition_ref.data.json_text import member
from partition_ref.errors import InputError, shown
from partition_ref.exact.draws import Draws
from partition_ref.gordon_olshen.scores.costs import EVEN_PRIOR, UNIT_LOSSES, VOTES, Costs, Vote
from partition_ref.models.criteria import best_split as criteria
from partition_ref.oracle.operation import Answer, Batch, Copied, Draft, Input, Operation

COST_KEYS = {"prior_f?": "number", "losses?": "numbers"}
ANY_LABELS = ("gini", "entropy")
_OF_RESPONSES = ("squared_error", "friedman_mse", "absolute_error", "poisson")

_CRITERIA = {
    "kolmogorov_smirnov": ("1.03", "the Kolmogorov–Smirnov distance"),
    "stoller": ("5.02", "Stoller's risk"),
    "aid": ("1.06", "the AID gain"),
    "gini": ("1.06", "the Gini gain"),
    "entropy": ("1.06", "the fall in entropy"),
    "squared_error": ("1.06", "the fall in variance"),
    "friedman_mse": ("1.06", "Friedman's improvement"),
    "absolute_error": ("1.06", "the fall in absolute error"),
    "poisson": ("1.06", "the fall in Poisson deviance"),
}
# An origin and a step. The close scales merge neighbouring values in single precision.
_PLAIN_SCALES = [(0, "1"), (-1, "1/2"), (0, "1"), (-2, "1"), (0, "1/10")]
_CLOSE_SCALES = [(1_700_000_000, "20"), (1, f"1/{2**40}"), (0, f"1/{2**30}")]


def costs_from(given: Input) -> Costs:
    return Costs.of(given.get("prior_f", EVEN_PRIOR), given.get("losses", UNIT_LOSSES))


def labels_from(given: Input, f_or_g: bool = True) -> Sequence[Vote]:
    labels = member(given, "labels", list)
    if f_or_g and (others := [label for label in labels if label not in VOTES]):
        raise InputError(f'a label is {shown(others[0])}, not "F" or "G"', "not-two-classes")
    return labels


def cost_options(given: Input) -> dict[str, Any]:
    costs = costs_from(given)
    return {"prior_f": costs.prior_f, "losses": (costs.loss_f, costs.loss_g)}


def _best_split(criterion: str, given: Input) -> Answer:
    """Any of the best cuts is right, and the one on the lowest axis and threshold is canonical."""
    options: dict[str, Any] = {"sample_weight": given.get("weights")}
    if criterion == "stoller":
        options |= cost_options(given)
    if "responses" in given:
        y = given["responses"]
    else:
        y = labels_from(given, f_or_g=criterion not in ANY_LABELS)
    best = getattr(criteria, criterion)(member(given, "points", list), y, **options)
    if best is None:
        return Answer([None])
    return Answer([{"score": best.score, **_cut_output(cut)} for cut in best.cuts])


def _cut_output(cut: criteria.AnyCut) -> dict[str, Any]:
    first_right = None if cut.first_right is None else Copied(cut.first_right)
    output = {"axis": cut.axis, "last_left": Copied(cut.last_left), "first_right": first_right}
    return output | ({"missing": cut.missing} if cut.missing else {})


def draw_costs(draws: Draws) -> dict[str, Any]:
    if draws.below(2):
        return {}
    losses = list(map(Fraction, draws.choice([(1, 1), (2, 1), (1, 3), (5, 1)])))
    return {"prior_f": Fraction(draws.choice([1, 2, 6, 7]), 8), "losses": losses}


def draw_points(
    draws: Draws, size: int, dimension: int, is_tied: bool, is_close: bool
) -> list[list[Fraction]]:
    origin, step = draws.choice(_CLOSE_SCALES if is_close else _PLAIN_SCALES)
    columns = []
    for _ in range(dimension):
        levels = draws.between(1, 5)
        ranks = (
            [draws.below(levels) for _ in range(size)] if is_tied else draws.shuffled(range(size))
        )
        columns.append([origin + Fraction(step) * rank for rank in ranks])
    return [list(row) for row in zip(*columns, strict=True)]


def _draft(criterion: str, draws: Draws) -> Draft:
    is_close, is_tied = not draws.below(6), bool(draws.below(3))
    points = draw_points(draws, draws.between(2, 10), draws.between(1, 3), is_tied, is_close)
    given: dict[str, Any] = {"points": points}
    if criterion in _OF_RESPONSES:
        origin = 0 if criterion == "poisson" else draws.choice([0, 0, 2**30])
        given["responses"] = [origin + Fraction(draws.below(4), 2) for _ in points]
    else:
        names = "abc" if criterion in ANY_LABELS else "FG"
        given["labels"] = [draws.choice(names) for _ in points]
    if not draws.below(3):
        given["weights"] = [Fraction(draws.between(i == 0, 4), 4) for i in range(len(points))]
    costs = draw_costs(draws) if criterion == "stoller" else {}
    best = _best_split(criterion, given | costs).outputs
    flags = {
        "tie": len(best) > 1,
        "atom": is_tied,
        "close-values": is_close,
        "weights": "weights" in given,
        "unequal-costs": costs,
    }
    return Draft(given | costs, flags, (best == [None], 0 in given.get("weights", [])))


def _draft_missing(criterion: str, draws: Draws) -> Draft:
    given, flags, _ = _draft(criterion, draws)
    points = [[x if draws.below(4) else None for x in row] for row in given["points"]]
    return Draft({**given, "points": points}, {**flags, "tie": False, "missing": True})


def _draft_outputs(criterion: str, draws: Draws) -> Draft:
    given, flags, _ = _draft(criterion, draws)
    key = "labels" if "labels" in given else "responses"
    outputs = [draws.shuffled(given[key]) for _ in range(draws.between(2, 3))]
    return Draft({**given, key: list(zip(*outputs, strict=True))}, {**flags, "tie": False})


def _operation(criterion: str, variant: str = "", edition: int | None = None) -> Operation:
    """A criterion's operation. The variants are separate operations, since many ports lack them."""
    name, (clause, title) = f"split_{criterion}", _CRITERIA[criterion]
    if criterion in _OF_RESPONSES:
        key, one, several = "responses", "numbers", "rows"
    else:
        key, one, several = "labels", "labels", "label_rows"
    summary, points, y, draft = {
        "": (f"A best cut by {title}", "rows", one, _draft),
        "_missing": (f"`{name}` with missing values", "rows_with_nulls", one, _draft_missing),
        "_outputs": (f"`{name}` with several outputs", "rows", several, _draft_outputs),
    }[variant]
    costs = COST_KEYS if criterion == "stoller" else {}
    inputs = {"points": points, key: y, **costs, "weights?": "numbers"}
    batches = [Batch(partial(draft, criterion), 60, edition=edition)]
    solve = partial(_best_split, criterion)
    return Operation(name + variant, clause, summary, inputs, "split", solve, batches)


_FIRST_EDITION = ("kolmogorov_smirnov", "stoller", "aid", "gini", "squared_error")
OPERATIONS = [_operation(criterion, edition=1) for criterion in _FIRST_EDITION] + [
    _operation(criterion, variant)
    for criterion in (*ANY_LABELS, *_OF_RESPONSES)
    for variant in ("", "_missing", "_outputs")
    if variant or criterion not in _FIRST_EDITION
]
